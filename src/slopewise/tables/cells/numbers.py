"""Numbers, with either decimal mark and any thousands mark."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from slopewise.mentions import Mention
from slopewise.tables.cells.text import (
    MISSING,
    AmbiguousError,
    CellError,
    Conventions,
    Mark,
    as_missing,
    first,
    quoted,
    tidied,
)

_GAP = "[ '’\xa0\u2009\u202f]"
_OTHER = {".": ",", ",": "."}


def _pattern(decimal: str) -> str:
    group = f"[{_OTHER[decimal]}]"  # in threes, or in twos and a three as in India
    grouped = f"[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{2,3}})*{group}|(?:{_GAP}[0-9]{{3}})*{_GAP})"
    whole = f"(?:[0-9]+|{grouped}[0-9]{{3}})"
    return f"^[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


# Python and polars read these patterns alike.
_WRITTEN_WITH = {mark: _pattern(mark) for mark in _OTHER}
_EITHER_WAY = "^[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_MATCHES = {mark: re.compile(pattern).match for mark, pattern in _WRITTEN_WITH.items()}


def is_number(cell: str) -> bool:
    return bool(_MATCHES["."](cell) or _MATCHES[","](cell))


def number_in(cell: str, decimal: str) -> float | None:
    """The value of one cell, read with `decimal` as its mark if it can be."""
    for mark in (decimal, _OTHER[decimal]):
        if _MATCHES[mark](cell):
            bare = re.sub(f"{_GAP}|[{_OTHER[mark]}]", "", cell)
            return float(bare.replace(",", ".").replace("−", "-"))
    return None


def marks_shown(columns: Iterable[Sequence[str]]) -> set[str]:
    """The decimal marks that columns of numbers show beyond doubt, as 30,4 does and 1,234 not."""
    shown: set[str] = set()
    for column in columns:
        cells = [cell for cell in column if cell not in MISSING]
        for mark in set(_OTHER) - shown:
            proofs = sum(not _MATCHES[_OTHER[mark]](cell) for cell in cells if mark in cell)
            if proofs >= min(2, len(cells)) > 0 and all(map(_MATCHES[mark], cells)):
                shown.add(mark)
    return shown


class UnforeseenError(Exception):
    """A column's first rows are no guide to its cell at `index`. No user is shown this."""

    def __init__(self, column: str, index: int) -> None:
        super().__init__(column, index)
        self.column, self.index = column, index


@dataclass(frozen=True)
class Numbers:
    """Reads a column of numbers, whether they come as text or as numbers already.

    A `provisional` reading was chosen from the first rows, and takes only plain numbers.
    """

    conventions: Conventions
    mark: Mark
    provisional: bool = False

    def read(self, cells: pl.Series) -> pl.Series:
        values = self._parsed(cells) if cells.dtype == pl.String else cells
        if codes := missing_codes(values, self.conventions):
            return values.set(values.is_in(codes.keys()).fill_null(False), None)
        return values

    def _parsed(self, cells: pl.Series) -> pl.Series:
        """Plain numbers take one cast. Only the rest meet a pattern."""
        plain = cells.str.replace(",", ".", literal=True) if self.mark.decimal == "," else cells
        values = plain.cast(pl.Float64, strict=False)
        if self.mark.decimal == "." and values.null_count() == cells.null_count():
            return values
        odd = values.is_null() & cells.is_not_null()
        if self.mark.decimal != ".":
            odd |= cells.str.contains(".", literal=True)
        at = odd.arg_true()
        text = tidied(cells.gather(at), self.conventions.missing)
        if self.provisional:
            is_plain = text.str.contains(f"^[-+−]?[0-9]*[{self.mark.decimal or '0'}]?[0-9]+$")
            if not is_plain.all():
                raise UnforeseenError(cells.name, at[first(~is_plain)])
        if self.mark.sure and self.mark.decimal:
            found = _values(text, self.mark.decimal)
        else:
            found = _values(text, ".").fill_null(_values(text, ","))
            doubtful = text.str.contains(_EITHER_WAY)
            if self.mark.decimal:
                doubtful &= text.str.contains(",", literal=True)
            if doubtful.any():
                raise _ambiguous(cells, at[first(doubtful)])
        if (stray := found.is_null() & text.is_not_null()).any():
            raise _stray(cells, at[first(stray)], text[first(stray)], self.conventions)
        return values.scatter(at, found) if len(at) else values


@dataclass(frozen=True)
class LongIntegers:
    """Reads whole numbers, such as identifiers, that doubles would not keep apart."""

    conventions: Conventions
    dtype: pl.DataType

    @staticmethod
    def of(words: Sequence[str], conventions: Conventions) -> "LongIntegers | None":
        longest = max(map(len, words), default=0)
        if longest < 16 or not all(re.fullmatch("[0-9]{1,38}", word) for word in words):
            return None
        return LongIntegers(conventions, pl.Int64() if longest <= 18 else pl.Int128())

    def read(self, cells: pl.Series) -> pl.Series:
        text = tidied(cells, self.conventions.missing)
        values = text.cast(self.dtype, strict=False)
        if (stray := values.is_null() & text.is_not_null()).any():
            raise _stray(cells, first(stray), text[first(stray)], self.conventions)
        return values


def numbers_reading(cells: pl.Series, distinct: pl.Series, conventions: Conventions) -> Numbers:
    """The user's decimal mark, or else the one that the column shows, or else the file's."""
    if conventions.decimal:
        return Numbers(conventions, Mark(conventions.decimal, sure=True))
    marked = tidied(distinct.filter(distinct.str.contains("[.,]")), conventions.missing)
    proofs = marked.filter(~marked.str.contains(_EITHER_WAY))
    counts = {mark: proofs.str.contains(_WRITTEN_WITH[mark]).sum() for mark in _OTHER}
    if not any(counts.values()):
        return Numbers(conventions, conventions.mark)
    decimal = "." if counts["."] >= counts[","] else ","
    # One slip, such as 3,5 among 1.234 and 2.071, must not make thousands of all the others.
    grouped = marked.filter(
        marked.str.contains(_EITHER_WAY) & marked.str.contains(_OTHER[decimal], literal=True)
    )
    if len(grouped):
        text = tidied(cells, conventions.missing)
        sizes, doubtful = _values(text, decimal).abs(), text.is_in(grouped.to_list())
        if (sizes.filter(doubtful) > 20 * sizes.filter(~doubtful).drop_nulls().top_k(1)).all():
            raise _ambiguous(cells, first(doubtful))
    return Numbers(conventions, Mark(decimal, sure=True))


def missing_codes(values: pl.Series, conventions: Conventions) -> dict[float, str]:
    """The numbers said to mean missing that are among `values`, each with its spelling."""
    codes = {}
    for marker in conventions.said_missing:
        if (code := number_in(marker.strip(), conventions.decimal or ".")) is not None:
            with suppress(pl.exceptions.InvalidOperationError):  # 999 is in no column of bytes
                stored = pl.Series([code]).cast(values.dtype)[0]
                if (values.dtype.is_float() or stored == code) and (values == stored).any():
                    codes[stored] = marker
    return codes


def _values(text: pl.Series, decimal: str) -> pl.Series:
    bare = text.str.replace_all(f"{_GAP}|[{_OTHER[decimal]}]", "")
    values = bare.str.replace_many([",", "−"], [".", "-"]).cast(pl.Float64, strict=False)
    return values.set(~text.str.contains(_WRITTEN_WITH[decimal]).fill_null(False), None)


def _ambiguous(cells: pl.Series, index: int) -> AmbiguousError:
    return AmbiguousError(
        f"Column '{cells.name}' has {quoted(cells[index])}",
        index,
        "Its mark could be for decimals or for thousands. Say which is the decimal mark: "
        f"{Mention('decimal', '.')} or {Mention('decimal', ',')}",
        "decimal",
    )


def _stray(cells: pl.Series, index: int, cell: str, said: Conventions) -> CellError:
    problem = f"Column '{cells.name}' has {quoted(cell)} among its numbers"
    if is_number(cell):
        advice = (
            f"Its decimal mark is not the column's. Correct the cell, or give {Mention('decimal')}."
        )
        return CellError(problem, index, advice, "decimal")
    missing = as_missing(cells.name, [*said.codes, cell])
    if re.match("[<>≤≥]", cell):
        advice = (
            "A value beyond a limit is not a measurement. Replace it with a number, or give "
            f"{missing} to count it as missing, which can bias the fit."
        )
    else:
        advice = (
            f"Give {missing} if it means missing, put it right with {Mention('correct')}, or "
            f"leave out the row with {Mention('exclude')}."
        )
    as_text = f" If the column holds categories, give {Mention('as_text', quoted(cells.name))}."
    return CellError(problem, index, advice + as_text, "missing")
