"""A file's bytes, wherever they come from: disk, a gzip file or a stream."""

import gzip
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import IO, Any

from slopewise.errors import SlopewiseError
from slopewise.tables import limits
from slopewise.tables.temporary import Scratch as Scratch

_CHUNK = 1 << 20


class UnreadableError(SlopewiseError):
    """The operating system would not open a file."""


@dataclass(frozen=True)
class Content:
    """Bytes that stay the same from one read to the next, or else are refused."""

    title: str
    source: Path | bytes
    size: int
    modified: int = 0
    scratch: Scratch | None = None

    @property
    def shared(self) -> bool:
        """Whether other machines could read it."""
        return isinstance(self.source, Path) and self.scratch is None

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        if isinstance(self.source, bytes):
            yield BytesIO(self.source)
            return
        with _reading(self.source):
            file = self.source.open("rb")
        with file:
            try:
                yield file
            finally:  # a change explains any other error, too
                now = os.fstat(file.fileno())
                if (now.st_size, now.st_mtime_ns) != (self.size, self.modified):
                    raise SlopewiseError(
                        f"{self.title} changed while it was being analysed. "
                        "Run the analysis again when nothing is writing to it."
                    )

    def read(self, start: int, stop: int) -> bytes:
        with self.opened() as file, _reading(self.title):
            file.seek(start)
            return file.read(stop - start)

    def chunks(self) -> Iterator[bytes]:
        return (self.read(start, start + _CHUNK) for start in range(0, self.size, _CHUNK))


def file_content(path: Path, title: str, scratch: Scratch | None = None) -> Content:
    with _reading(path):
        if not path.is_file():  # a pipe can be read only once
            with path.open("rb") as pipe:
                return stream_content(pipe, title)
        status = path.stat()
    return Content(title, path.absolute(), status.st_size, status.st_mtime_ns, scratch)


def stream_content(stream: IO[Any], title: str) -> Content:
    def chunks() -> Iterator[bytes]:
        while chunk := stream.read(_CHUNK):
            yield chunk.encode(errors="replace") if isinstance(chunk, str) else chunk

    return spooled(chunks(), title)


def spooled(chunks: Iterable[bytes], title: str) -> Content:
    """Keep what can be read only once: in memory while it is small, or else in a private file."""
    chunks, held, size = iter(chunks), [], 0
    with _reading(title):
        for chunk in chunks:
            held.append(chunk)
            if (size := size + len(chunk)) > limits.MEMORY_BYTES // 8:
                scratch = Scratch()
                with (scratch.path / "data").open("wb") as file:
                    file.writelines(chain(held, chunks))
                return file_content(scratch.path / "data", title, scratch)
    return Content(title, b"".join(held), size)


def gunzipped(content: Content) -> Content:
    most = max(limits.MEMORY_BYTES, limits.MOST_INFLATION * content.size, _CHUNK)

    def chunks() -> Iterator[bytes]:
        with content.opened() as packed, gzip.open(packed) as file:
            try:
                while chunk := file.read(_CHUNK):
                    if file.tell() > most:
                        raise SlopewiseError(
                            f"{content.title} unpacks to over {limits.MOST_INFLATION} times its "
                            "size. Unpack it first, if it is what you meant."
                        )
                    yield chunk
            except (EOFError, gzip.BadGzipFile, zlib.error):
                raise damaged(content, "gzip file") from None

    return spooled(chunks(), content.title)


def damaged(content: Content, kind: str) -> SlopewiseError:
    return SlopewiseError(
        f"{content.title} is not a readable {kind}: it may be cut short, damaged or protected "
        "by a password.",
        "data",
    )


@contextmanager
def _reading(name: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnreadableError(f"Cannot read {name}: {error.strerror or error}.", "data") from None
