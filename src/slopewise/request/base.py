"""What every analysis has: data, and options on which of its rows and columns to use."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from keyword import iskeyword
from typing import Any, ClassVar, Self, TypeVar

from slopewise.errors import SlopewiseError, suggestion
from slopewise.mentions import Mention
from slopewise.quoting import shell_words
from slopewise.request import recoding, spelling
from slopewise.request.folders import current_folder, named_from
from slopewise.request.options import (
    Argument,
    Option,
    commas,
    each,
    items,
    option,
    options_of,
    pairs,
    text,
    whole,
)

ROWS = "Rows and columns"
FILE = "Reading the file"
VALUES = "Codes, levels and corrections"
LARGE = "Large data"
NAMES = "Names in the output"

DATA = Argument("data", "[DATA]")
REQUIRED_DATA = Argument("data", "DATA", required=True)

_FILE_NAMES = ("data", "model")
# How Python holds the bytes of a command line that are not text.
_UNDECODED = re.compile("[\ud800-\udfff]")

Other = TypeVar("Other", bound="Request")


def _definitions(value: object) -> object:
    if isinstance(value, Mapping):
        value = [f"`{name}` = {text(expression)}" for name, expression in value.items()]
    return each(text)(value)


def _rows(value: object) -> tuple[int, ...]:
    """'3,17' or '3-5,17'."""
    rows: list[int] = []
    for item in commas(lambda item: item)(value):
        first, _, last = str(item).partition("-")
        try:
            span = range(whole(first), whole(last or first) + 1)
        except ValueError:
            span = range(0)
        if not 0 < len(span) <= 1_000_000:
            raise ValueError("row numbers from 1 up, such as 3,17 or 1-5")
        rows += span
    return tuple(rows)


def _all_of(conditions: Sequence[str]) -> str:
    return " & ".join(f"({condition})" for condition in conditions)


def _year(value: object) -> int:
    if not 1000 <= (year := whole(value)) <= 9999:
        raise ValueError("a year in four digits")
    return year


def _header(value: object) -> int | str:
    try:
        return "none" if str(value).lower() == "none" else whole(value)
    except ValueError:
        raise ValueError("a line's number, from 1 up, or none") from None


def _sheet(value: object) -> str:
    return str(value) if isinstance(value, int) else text(value)


@dataclass(frozen=True, kw_only=True)
class Request:
    """Build one with `make`, which checks the options. Change one with `dataclasses.replace`."""

    command: ClassVar[str] = "describe"
    function: ClassVar[str] = "describe"
    usage: ClassVar[tuple[Argument, ...]] = (DATA,)
    # Options that it inherits and has no use for.
    lacks: ClassVar[frozenset[str]] = frozenset()
    # Options that users may expect of it, each with the rest of a sentence on why it has none.
    refused: ClassVar[Mapping[str, str]] = {}

    # A path, a glob, "-" for standard input, "example:NAME", or a table in memory.
    data: Any = field(default=None, compare=False, repr=False)
    # Columns that a fitted model's options name, and that its new rows may lack.
    optional_columns: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    # Where it was made, which a relative path is from.
    folder: str = field(default_factory=current_folder, compare=False, repr=False)

    where: str | None = option(
        "Keep rows where", ROWS, "EXPR", "Keep the rows where this is true: 'age >= 18'.",
        combine=_all_of, needs_rows=True, hint='Such as: age >= 18 & smoke == "no"',
    )  # fmt: skip
    derive: tuple[str, ...] = option(
        "New column", ROWS, "'NAME = EXPR'", "Add a column: 'bmi = kg / m^2'.", _definitions,
        default=(), repeats=True, needs_rows=True,
    )  # fmt: skip
    exclude: tuple[int, ...] = option(
        "Leave out rows", ROWS, "ROWS",
        "Leave out these rows: 3,17-20. Row 1 is the first below the header.", _rows, default=(),
        combine=",".join, needs_rows=True,
        hint="Such as: 3, 17. Row 1 is the first below the headings.",
    )  # fmt: skip

    missing: recoding.Codes = option(
        "Missing-value codes", VALUES, "COLUMN=CODE[,CODE]",
        "Codes for a missing value in one column: smoke=9. With none, its values are all real.",
        recoding.codes, default=(), repeats=True, write=recoding.typed_codes, needs_rows=True,
    )  # fmt: skip
    levels: recoding.Levels = option(
        "Levels", VALUES, "COLUMN=LEVELS",
        "Name, order and merge a column's levels: smoke=1:never,2:former or stage=low,mid,high.",
        recoding.levels, default=(), repeats=True, write=recoding.typed_levels, needs_rows=True,
    )  # fmt: skip
    reference: recoding.Names = option(
        "Reference level", VALUES, "COLUMN=LEVEL",
        "The level that the others are compared with: race=white.", recoding.names, default=(),
        repeats=True, write=recoding.typed_names, needs_rows=True,
    )  # fmt: skip
    rename: recoding.Names = option(
        "Rename a column", VALUES, "OLD=NEW", "Rename a column, given by its name or its number.",
        recoding.names, default=(), repeats=True, write=recoding.typed_names, needs_rows=True,
    )  # fmt: skip
    correct: recoding.Corrections = option(
        "Correct a cell", VALUES, "COLUMN:ROW=VALUE",
        "Correct one cell: age:17=45, or age:17= for a blank. The file stays as it is.",
        recoding.corrections, default=(), repeats=True, write=recoding.typed_corrections,
        needs_rows=True,
    )  # fmt: skip

    na: tuple[str, ...] | None = option(
        "Missing-value marks", FILE, "TEXT",
        "What marks a missing value, in place of NA, N/A, #N/A, NaN and '.'.", each(str),
        repeats=True,
        hint='In place of NA, N/A, #N/A, NaN and a dot. Put ; between several, or "" for none.',
    )  # fmt: skip
    case: str | None = option(
        "Letter case", FILE, "merge|keep", "Whether 'Male' and 'male' are one level.",
        choices={None: "Ask", "merge": "Merge: one level", "keep": "Keep: different levels"},
    )  # fmt: skip
    date_format: str | None = option(
        "Date format", FILE, "FORMAT",
        "day-first, month-first, or like %d/%m/%Y. For times like 12:30, h:mm or m:ss.",
        offers=("day-first", "month-first"),
    )  # fmt: skip
    latest_year: int | None = option(
        "Latest two-digit year", FILE, "YEAR",
        "The latest year that two digits can stand for. Unless given, it is next year.", _year,
    )  # fmt: skip
    decimal: str | None = option(
        "Decimal mark", FILE, ".|,", "The decimal mark.",
        choices={None: "Work it out", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"},
    )  # fmt: skip
    separator: str | None = option(
        "Separator", FILE, "CHAR", "What separates columns: ; | tab space.",
        offers=(",", ";", "tab", "space"),
    )  # fmt: skip
    encoding: str | None = option(
        "Encoding", FILE, "NAME", "A text file's encoding, such as cp1250.",
        offers=("utf-8", "cp1252"),
    )  # fmt: skip
    as_text: tuple[str, ...] = option(
        "the type “category” to", FILE, "COLUMN",
        "Read a column as categories, whatever its values look like.", each(text), default=(),
        repeats=True, column="any",
    )  # fmt: skip
    as_number: tuple[str, ...] = option(
        "the type “number” to", FILE, "COLUMN",
        "Read a column as numbers: its codes, not their labels.", each(text), default=(),
        repeats=True, column="any",
    )  # fmt: skip
    header: int | str | None = option(
        "Header line", FILE, "LINE|none",
        "The line that holds the column names, or none to call them V1, V2 and so on.", _header,
    )  # fmt: skip
    keep_rows: tuple[int, ...] = option(
        "Rows that are data", FILE, "ROWS",
        "Use these rows, though they look like totals or footnotes: 3,17.", _rows, default=(),
        combine=",".join, needs_rows=True, hint="Rows that only look like totals, such as: 3, 17.",
    )  # fmt: skip
    sheet: str | None = option(
        "Sheet", FILE, "NAME", "The sheet or SAS data set, by name or number.", _sheet, hint=""
    )
    hidden: str | None = option(
        "Hidden rows", FILE, "skip|keep", "Whether to use a sheet's hidden or filtered rows.",
        choices={None: "Ask", "skip": "Skip: only the rows in view", "keep": "Keep: every row"},
    )  # fmt: skip
    file_weight: str | None = option(
        "SPSS weight", FILE, "ignore", "Count each row once, though an SPSS file is weighted.",
        choices={None: "Count rows by it", "ignore": "Ignore: each row once"},
    )  # fmt: skip

    label: tuple[tuple[str, str], ...] = option(
        "Label", NAMES, "COLUMN=TEXT", "What to call a column: bwt='birth weight'.", pairs(text),
        default=(), repeats=True,
    )  # fmt: skip
    unit: tuple[tuple[str, str], ...] = option(
        "Unit", NAMES, "COLUMN=TEXT", "A column's unit: bwt=g.", pairs(text), default=(),
        repeats=True,
    )  # fmt: skip

    scheduler: object = option(
        "Scheduler", LARGE, "ADDRESS|local",
        "Read files on a Dask cluster, or on workers started here.", lambda given: given,
    )  # fmt: skip

    @classmethod
    def make(cls, **given: Any) -> Self:
        """A request from keywords or command-line text. `None` leaves an option at its default."""
        specs, arguments = options_of(cls), {one.name: one for one in (DATA, *cls.usage)}
        values: dict[str, Any] = {}
        for keyword, value in given.items():
            name = field_name(keyword)
            if name not in _FILE_NAMES:
                _require_unicode(value, name if name in specs else None)
            if name in arguments:
                if value is not None:
                    values[name] = tuple(items(value)) if arguments[name].many else value
            elif name in specs:
                if value is not None:
                    values[name] = read_option(name, specs[name], value)
            elif name not in cls.refused:
                advice = suggestion(name, [*arguments, *specs], "options")
                raise SlopewiseError(f"There is no option '{name}'. {advice}")
            elif is_given(value):
                raise SlopewiseError(f"{Mention(name)} {cls.refused[name]}", name)
        return cls(**values)

    @classmethod
    def from_command(cls, **given: Any) -> Self:
        """As `make`, for a command line, whose positional arguments may be out of place."""
        return cls.make(**given)

    @classmethod
    def options(cls) -> dict[str, Option]:
        """Those that a user may give."""
        return {name: spec for name, spec in options_of(cls).items() if name not in cls.lacks}

    def as_kind(self, kind: type[Other], **changes: Any) -> Other:
        """A request of another kind, with every field that the two share."""
        shared = {item.name for item in fields(self)} & {item.name for item in fields(kind)}
        return kind(**{name: getattr(self, name) for name in shared} | changes)

    @property
    def data_name(self) -> str | None:
        """The data as the user named it, or `None` for a table in memory."""
        return os.fspath(self.data) if isinstance(self.data, str | os.PathLike) else None

    @property
    def located(self) -> Any:
        """The data, named so that it is found even if the working folder has changed."""
        return named_from(self.folder, self.data)

    @property
    def edits_columns(self) -> bool:
        """Whether any column is to be read otherwise than the data has it."""
        has_codes = any(codes for _, codes in self.missing)
        return bool(has_codes or self.levels or self.rename or self.correct)

    @property
    def inputs(self) -> list[object]:
        """What it reads, which no output may replace."""
        return [sys.stdin if self.data_name == "-" else self.located]

    def positional(self) -> dict[str, Any]:
        """The arguments that were given."""
        values = {one.name: getattr(self, one.name) for one in self.usage}
        return {name: value for name, value in values.items() if is_given(value)}

    def python_arguments(self, data: str) -> list[str]:
        """The Python function's positional arguments, as source text."""
        return [data]

    def chosen(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        chosen = {
            item.name: getattr(self, item.name)
            for item in fields(self)
            if item.metadata and getattr(self, item.name) != item.default
        }
        if not isinstance(self.scheduler, str | None):  # a client cannot be written out
            del chosen["scheduler"]
        return chosen

    def questions(self) -> list[str]:
        """The options given that ask for more than the fit itself."""
        return [name for name in self.chosen() if options_of(type(self))[name].question]

    def with_questions(self, **asked: Any) -> Self:
        """The same model, with these questions in place of its own."""
        specs = options_of(type(self))
        none: dict[str, Any] = {name: spec.default for name, spec in specs.items() if spec.question}
        read = {name: read_option(name, specs[name], value) for name, value in asked.items()}
        return replace(self, **none | read)

    def require_no_rows(self, given: str) -> None:
        """Refuse any option that needs rows, when only something else was `given`."""
        for name in self.chosen():
            if options_of(type(self))[name].needs_rows:
                message = f"{Mention(name)} needs the rows, and only {given} were given."
                raise SlopewiseError(message, name)

    def to_dict(self) -> dict[str, Any]:
        """Plain values under the options' names. `registry.request_from` reads them back."""
        return spelling.as_dict(self)

    def as_command(self) -> str:
        """The command that makes this request."""
        return shell_words(self.as_words())

    def as_words(self) -> list[str]:
        return spelling.as_words(self)

    def as_python(self) -> str:
        """The call that makes this request."""
        return spelling.as_python(self)

    def python_call(self, arguments: str) -> str:
        return f"sw.{self.function}({arguments})"


def field_name(keyword: str) -> str:
    """`lambda` is a word of Python's, so its field is `lambda_`."""
    return keyword + "_" if iskeyword(keyword) else keyword


def is_given(value: object) -> bool:
    """Whether it says anything: it is not `None`, `False` or an empty list."""
    is_empty = isinstance(value, tuple | list | dict) and not value
    return value is not None and value is not False and not is_empty


def read_option(name: str, spec: Option, value: object) -> Any:
    try:
        return spec.read(value)
    except ValueError as wanted:
        message = f"{Mention(name)} takes {wanted}, not {_described(value)}."
        raise SlopewiseError(message, name) from None


def _require_unicode(value: object, option: str | None) -> None:
    if isinstance(value, dict):
        value = list(value.items())
    for item in value if isinstance(value, tuple | list) else ():
        _require_unicode(item, option)
    if isinstance(value, str) and _UNDECODED.search(value):
        shown = _UNDECODED.sub("?", value[:80])
        raise SlopewiseError(
            f"{Mention(option) if option else 'An argument'} has text that is not UTF-8: "
            f"'{shown}'. Set the terminal, or save the script, to UTF-8.",
            option,
        )


def _described(value: object) -> str:
    """A column of values is named by its type: its contents are patients' data."""
    if hasattr(value, "dtype") or hasattr(value, "columns"):
        return f"a {type(value).__name__}"
    return f"{value[0] if isinstance(value, tuple) and len(value) == 1 else value!r:.80}"
