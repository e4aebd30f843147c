"""Uploaded and pasted data, each kept under its own name in a folder of its own."""

import re
import shutil
from pathlib import Path
from tempfile import mkdtemp

from starlette.requests import ClientDisconnect, Request

from slopewise.errors import SlopewiseError

# As a file's name, this reads well in any message that names the file.
PASTED = "the pasted table"

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[-~.]')
_LONGEST_NAME = 200  # bytes


async def receive(request: Request, parent: Path, megabytes: int) -> Path:
    """The request's body as a file. It is refused by its stated length, before any is written."""
    name, length = request.query_params.get("name"), request.headers.get("content-length")
    if length is None or "transfer-encoding" in request.headers:
        raise SlopewiseError("The upload did not say how large it is. Try another browser.")
    if int(length) > megabytes * 1_000_000:
        raise SlopewiseError(
            f"This is over the limit of {megabytes:,} MB for an upload. Start the app with the "
            "file, and it is read where it is, at any size: slopewise app FILE"
        )
    path = Path(mkdtemp(dir=parent), file_name(name) if name else PASTED)
    try:
        with path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
    except (OSError, ClientDisconnect) as error:
        shutil.rmtree(path.parent, ignore_errors=True)
        why = getattr(error, "strerror", "it was cut short")
        raise SlopewiseError(f"The upload could not be kept: {why}. Try again.") from None
    return path


def file_name(given: str) -> str:
    """The user's own name for the file, unless that could mean a path, an example or an option."""
    return _NOT_IN_A_NAME.sub("_", given.encode()[-_LONGEST_NAME:].decode(errors="ignore"))
