"""SPSS's WEIGHT BY, which a file keeps and pyreadstat does not report.

SPSS takes the weight as the number of times that a row occurred, in every procedure. So rows are
repeated as they are read, and every analysis sees the cases that SPSS would.
"""

import struct
from collections.abc import Sequence
from typing import IO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note, counted
from slopewise.request.base import Request
from slopewise.request.predict import PredictRequest
from slopewise.tables import limits
from slopewise.tables.cells.text import first, use_of
from slopewise.tables.formats.content import Content, damaged

_IGNORE = Mention("file_weight", "ignore")
_SAV_HEADER_BYTES, _POR_HEADER_BYTES = 176, 464


def weight_name(content: Content, kind: str, numeric: Sequence[str]) -> str | None:
    """The weight variable of a .sav or .por file, whose numeric variables are given in order."""
    try:
        if kind == "por":
            name = _named_in_por(content.read(0, 4_000))
            return name and next(found for found in numeric if found.upper() == name.upper())
        with content.opened() as file:
            place = _place_in_sav(file)
        return None if place is None else numeric[place]
    except (struct.error, ValueError, IndexError, StopIteration):
        raise damaged(content, "SPSS file") from None


def unused_because(request: Request, name: str) -> list[Note] | None:
    """`None` if the rows are to be repeated, or else what to say of their not being."""
    if isinstance(request, PredictRequest):
        return []
    for option in ("counts", "sampling_weights", "weights"):
        given = getattr(request, option, None)
        # Precision weights in another column apply to each of the repeated rows.
        if given and (option != "weights" or given.casefold() == name.casefold()):
            text = f"The file is weighted by {name}. Rows count only as {Mention(option)} says."
            return [Note("file_weight_replaced", text)]
    if request.file_weight == "ignore":
        return [Note("file_weight_ignored", f"The file's weight, {name}, was not used.")]
    return None


def repeats(weights: pl.Series, title: str, request: Request) -> tuple[NDArray[np.int64], Note]:
    """How often each row occurs. As in SPSS, a missing or negative weight counts as none."""
    name, values = weights.name, weights.fill_nan(None).fill_null(0).clip(lower_bound=0)
    if (uneven := values != values.round()).any():
        row = first(uneven)
        problem = f"is not a count: row {row + 1} has {values[row]:g}"
        raise _refusal(title, name, problem, "sampling_weights", request)
    if not 0 < (total := float(values.sum())) <= limits.REPEATED_ROWS:
        problem = f"counts {counted(total, 'case')}"
        problem += f", over the limit of {limits.REPEATED_ROWS:,}" if total else ""
        raise _refusal(title, name, problem, "counts", request)
    text = (
        f"The file is weighted by {name}, so each row counts that many times, as in SPSS: "
        f"{counted(total, 'case')} from {counted(len(values), 'row')}."
    )
    if "sampling_weights" in request.options():
        text += f" If those are survey weights, give {use_of('sampling_weights', name)}."
    return values.cast(pl.Int64).to_numpy(), Note("file_weight", text)


def _refusal(title: str, name: str, problem: str, option: str, request: Request) -> SlopewiseError:
    start = f"{title} is weighted by {name}, which {problem}."
    if option in request.options():
        way = f"Give {use_of(option, name)} to use it, or {_IGNORE} to count each row once."
        return SlopewiseError(f"{start} {way}", option)
    way = f"This analysis cannot use such weights. Give {_IGNORE} to count each row once."
    return SlopewiseError(f"{start} {way}", "file_weight")


def _place_in_sav(file: IO[bytes]) -> int | None:
    """How many numeric variables come before the weight. The header counts long text many times."""
    header = file.read(_SAV_HEADER_BYTES)
    order = "<" if struct.unpack("<i", header[64:68])[0] in (2, 3) else ">"
    (index,) = struct.unpack(f"{order}i", header[76:80])
    if index <= 0:
        return None
    numeric = 0
    for _ in range(index):
        record, width, labelled, codes = struct.unpack(f"{order}4i16x", file.read(32))
        if record != 2:
            raise ValueError("the weight is past the last variable")
        label = struct.unpack(f"{order}I", file.read(4))[0] if labelled else 0
        file.seek((label + 3) // 4 * 4 + 8 * abs(codes), 1)
        numeric += width == 0
    if width:
        raise ValueError("the weight is text")
    return numeric - 1


def _named_in_por(start: bytes) -> str | None:
    """After the version, date and time come tagged fields. The one tagged 6 names the weight."""
    lines = (line.ljust(80) for line in start.decode("latin-1").replace("\r", "").split("\n"))
    rest = "".join(lines)[_POR_HEADER_BYTES + 1 :]
    for _ in ("date", "time"):
        rest = _text_field(rest)[1]
    while (tag := rest[0]) in "123456":
        if tag == "6":
            return _text_field(rest[1:])[0].strip()
        rest = rest.partition("/")[2] if tag in "45" else _text_field(rest[1:])[1]
    return None


def _text_field(text: str) -> tuple[str, str]:
    """A length in base 30, a slash and that many characters; and what follows them."""
    length, _, rest = text.partition("/")
    return rest[: int(length, 30)], rest[int(length, 30) :]
