"""What every kind of column shares: tidying a cell, missing markers, and refusing a cell."""

from collections.abc import Iterable
from dataclasses import dataclass
from unicodedata import normalize

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.recoding import typed_codes

NONE_MISSING = Mention("na", '""')

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "."})
# White space, with the invisible characters that exports and web pages leave beside a value.
PADDING = " \t\r\n\v\f\0\x1a\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


class CellError(SlopewiseError):
    """A refusal of the cell at `index` of a column. The table adds which row and file that is."""

    def __init__(self, problem: str, index: int, advice: str, option: str | None = None) -> None:
        super().__init__(f"{problem}. {advice}", option)
        self.problem, self.index, self.advice = problem, index, advice

    def at(self, index: int) -> "CellError":
        return CellError(self.problem, index, self.advice, self.option)


class AmbiguousError(CellError):
    """The cell can be read in two ways. More rows might settle which."""


@dataclass(frozen=True)
class Mark:
    """The decimal mark: shown by the data or the user (`sure`), merely usual, or unknown."""

    decimal: str | None = "."
    sure: bool = False


@dataclass(frozen=True)
class Conventions:
    """How this table writes its values, by the user's word and by the file's own evidence.

    In a `typed` table, such as a data frame, a column is text because its author made it so.
    `codes` mean missing in the column at hand, as well as the table's markers.
    """

    na: tuple[str, ...] | None = None
    case: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    mark: Mark = Mark()
    typed: bool = False
    latest_year: int | None = None
    codes: tuple[str, ...] = ()

    @property
    def missing(self) -> frozenset[str]:
        markers = MISSING if self.na is None else frozenset(["", *map(tidy, self.na)])
        return markers.union(map(tidy, self.codes)) if self.codes else markers

    @property
    def said_missing(self) -> tuple[str, ...]:
        """The user's own markers and codes."""
        return (*(self.na or ()), *self.codes)


def tidy(cell: str) -> str:
    """The cell without padding, and with its accents composed."""
    return normalize("NFC", cell.strip(PADDING))


def tidied(cells: pl.Series, missing: frozenset[str]) -> pl.Series:
    """`tidy` of each cell, or null where that is a missing marker."""
    cells = cells.str.strip_chars(PADDING)
    if cells.str.len_bytes().sum() != cells.str.len_chars().sum():
        cells = cells.str.normalize("NFC")
    marked = cells.is_in(list(missing))
    return cells.set(marked.fill_null(False), None) if marked.any() else cells


def name_key(name: str) -> str:
    """Equal for names that differ only in padding, letter case or how accents are composed."""
    return " ".join(normalize("NFKC", name.strip(PADDING)).casefold().split())


def first(mask: pl.Series) -> int:
    """The index of the first true value."""
    return int(mask.arg_true()[0])


def as_missing(column: str, codes: Iterable[str]) -> Mention:
    """The option that makes these codes missing in a column."""
    return use_of("missing", *typed_codes(((column, tuple(codes)),)))


def use_of(option: str, typed: str) -> Mention:
    """An option with a value that came from cells, and so may be of any length and any letters."""
    return Mention(option, "".join(c if c.isprintable() else " " for c in typed[:300]))


def quoted(cell: object) -> str:
    """A cell as a message shows it: short, on one line, and with no control characters."""
    text = "".join(c if c.isprintable() else " " for c in str(cell)[:61]).strip()
    return f"'{text[:57]}...'" if len(text) > 60 else f"'{text}'"
