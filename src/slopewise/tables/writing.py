"""Files that slopewise writes: whole or not at all, and never over an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.tables.overwriting import require_replaceable
from slopewise.tables.temporary import removed_after

# What a spreadsheet would run as a formula. A plain negative number is harmless.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


@contextmanager
def replacing(
    path: str | os.PathLike[str], inputs: Iterable[object] = (), *, model: bool = False
) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, and move it to `path` if all goes well.

    `inputs` are the analysis's data and model files, as the user named them. A saved `model`
    may have any name, so the name does not say what kind of file it may replace.
    """
    with _beside(path, inputs, model) as (temporary, target):
        yield temporary
        temporary.replace(target)


def write_rows(
    path: str | os.PathLike[str], frames: Iterable[pl.DataFrame], inputs: Iterable[object] = ()
) -> None:
    """Write frames of one schema as they come: Parquet if the suffix says so, or else CSV."""
    suffix = Path(path).suffix.lower()
    if suffix not in ("", ".csv", ".tsv", ".txt", ".parquet", ".pq"):
        raise SlopewiseError(
            f"Cannot write rows as {suffix}. Give a name that ends in .csv, .tsv or .parquet."
        )
    with replacing(path, inputs) as temporary:
        if suffix in (".parquet", ".pq"):
            _write_parquet(temporary, frames)
        else:
            _write_text(temporary, frames, "\t" if suffix == ".tsv" else ",")


def _write_text(path: Path, frames: Iterable[pl.DataFrame], separator: str) -> None:
    with path.open("wb") as file:
        for index, frame in enumerate(frames):
            if index == 0:
                names = pl.DataFrame([frame.columns], orient="row")
                _inert(names).write_csv(file, include_header=False, separator=separator)
            _inert(frame).write_csv(file, include_header=False, separator=separator)


def _inert(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with an apostrophe before any text that a spreadsheet would run."""
    text = (pl.selectors.string() | pl.selectors.enum() | pl.selectors.categorical()).as_expr()
    text = text.cast(pl.String)
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_PLAIN_NUMBER)
    return frame.with_columns(pl.when(runs).then("'" + text).otherwise(text).name.keep())


def _write_parquet(path: Path, frames: Iterable[pl.DataFrame]) -> None:
    """polars cannot append to Parquet."""
    from pyarrow import parquet

    tables = (frame.to_arrow() for frame in frames)
    first = next(tables, pl.DataFrame().to_arrow())
    with path.open("wb") as file, parquet.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def require_writable(
    path: str | os.PathLike[str], inputs: Iterable[object] = (), *, model: bool = False
) -> None:
    """Refuse what `replacing` would, before there is anything to write."""
    with _beside(path, inputs, model):
        pass


@contextmanager
def _beside(
    path: str | os.PathLike[str], inputs: Iterable[object], model: bool
) -> Iterator[tuple[Path, Path]]:
    """An empty temporary file, and the file that it may replace."""
    shown = os.fspath(path)
    # Writing to a link changes the file that it points to, as it does in any other program.
    target = Path(os.path.realpath(os.path.expanduser(shown)))  # noqa: PTH111
    temporary = target.parent / f".slopewise-{secrets.token_hex(6)}{Path(shown).suffix}"
    try:
        if not target.parent.is_dir():
            raise SlopewiseError(f"Cannot write {shown}: there is no folder {Path(shown).parent}.")
        with removed_after(temporary):
            temporary.touch(exist_ok=False)
            if target.exists():
                require_replaceable(shown, target, inputs, model)
                shutil.copymode(target, temporary)
            yield temporary, target
    except OSError as error:
        raise SlopewiseError(f"Cannot write {shown}: {error.strerror or error}.") from None
