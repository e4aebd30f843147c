"""What every analysis has: data, and options on which of its rows and columns to use."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import Any, ClassVar, Self

from slopewise.errors import SlopewiseError, suggestion
from slopewise.request.options import (
    Option,
    commas,
    each,
    one_of,
    option,
    pair_name,
    pairs,
    text,
    whole,
)

ROWS = "Rows and columns"
FILE = "Reading the file"
LARGE = "Large data"
NAMES = "Names in the output"

_OPTIONS: dict[type, dict[str, Option | None]] = {}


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


def _sheet(value: object) -> str:
    return str(value) if isinstance(value, int) else text(value)


@dataclass(frozen=True, kw_only=True)
class Request:
    """Build one with `make`, which checks the options. Change one with `dataclasses.replace`."""

    command: ClassVar[str] = "describe"
    function: ClassVar[str] = "describe"

    # A path, a glob, "-" for standard input, "example:NAME", or a table in memory.
    data: Any = field(default=None, compare=False, repr=False)

    where: str | None = option(ROWS, "EXPR", "Keep the rows where this is true: 'age >= 18'.")
    derive: tuple[str, ...] = option(
        ROWS, "'NAME = EXPR'", "Add a column: 'bmi = kg / m^2'.", _definitions, default=(),
        repeats=True,
    )  # fmt: skip
    exclude: tuple[int, ...] = option(
        ROWS, "ROWS", "Leave out these rows: 3,17-20. Row 1 is the first below the header.",
        _rows, default=(),
    )  # fmt: skip

    na: tuple[str, ...] | None = option(
        FILE, "TEXT", "What marks a missing value, in place of NA, N/A, #N/A, NaN and '.'.",
        each(str), repeats=True,
    )  # fmt: skip
    case: str | None = option(
        FILE, "merge|keep", "Whether 'Male' and 'male' are one level.", one_of("merge", "keep")
    )
    date_format: str | None = option(FILE, "FORMAT", "day-first, month-first, or like %d/%m/%Y.")
    decimal: str | None = option(FILE, ".|,", "The decimal mark.", one_of(".", ","))
    separator: str | None = option(FILE, "CHAR", "What separates columns: ; | tab space.")
    encoding: str | None = option(FILE, "NAME", "A text file's encoding, such as cp1250.")
    as_text: tuple[str, ...] = option(
        FILE, "COLUMN", "Read a column as categories, whatever its values look like.", each(text),
        default=(), repeats=True,
    )  # fmt: skip
    as_number: tuple[str, ...] = option(
        FILE, "COLUMN", "Read a column as numbers: its codes, not their labels.", each(text),
        default=(), repeats=True,
    )  # fmt: skip
    header: int | None = option(FILE, "LINE", "The line that holds the column names.", whole)
    sheet: str | None = option(FILE, "NAME", "The sheet to read, by name or number.", _sheet)

    label: tuple[tuple[str, str], ...] = option(
        NAMES, "COLUMN=TEXT", "What to call a column: bwt='birth weight'.", pairs(text),
        default=(), repeats=True,
    )  # fmt: skip
    unit: tuple[tuple[str, str], ...] = option(
        NAMES, "COLUMN=TEXT", "A column's unit: bwt=g.", pairs(text), default=(), repeats=True
    )

    scheduler: object = option(
        LARGE, "ADDRESS|local", "Read files on a Dask cluster, or on workers started here.",
        lambda given: given,
    )  # fmt: skip

    @classmethod
    def make(cls, **given: Any) -> Self:
        """A request from keywords or command-line text. `None` leaves an option at its default."""
        specs = options_of(cls)
        values = {}
        for keyword, value in given.items():
            name = keyword + "_" if keyword + "_" in specs else keyword
            if name not in specs:
                advice = suggestion(name, specs, "options")
                raise SlopewiseError(f"There is no option '{name}'. {advice}")
            if value is None:
                continue
            spec = specs[name]
            try:
                values[name] = spec.read(value) if spec else value
            except ValueError as wanted:
                message = f"{flag(name)} takes {wanted}, not {_described(value)}."
                raise SlopewiseError(message, name) from None
        return cls(**values)

    @property
    def data_name(self) -> str | None:
        """The data as the user named it, or `None` for a table in memory."""
        return os.fspath(self.data) if isinstance(self.data, str | os.PathLike) else None

    def arguments(self) -> list[str]:
        """The command's arguments after the data."""
        return []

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

    def as_command(self) -> str:
        """The command that makes this request."""
        data = [] if self.data is None else [self.data_name or "DATA"]
        words = ["slopewise", self.command, *data, *self.arguments()]
        for name, value in self.chosen().items():
            spec = options_of(type(self))[name]
            assert spec is not None
            for use in value if spec.repeats else [value]:
                words += [flag(name), _typed(use, spec)] if spec.metavar else [flag(name)]
        return " ".join(map(_quoted, words))

    def as_python(self) -> str:
        """The call that makes this request."""
        data = "None" if self.data is None else repr(self.data_name) if self.data_name else "data"
        keywords = [f"{name}={_plain(value)!r}" for name, value in self.chosen().items()]
        return f"sw.{self.function}({', '.join([*self.python_arguments(data), *keywords])})"


def options_of(kind: type[Request]) -> dict[str, Option | None]:
    """Each field's option, or `None` for a positional argument."""
    if kind not in _OPTIONS:
        _OPTIONS[kind] = {item.name: item.metadata.get("option") for item in fields(kind)}
    return _OPTIONS[kind]


def flag(name: str) -> str:
    """The command-line spelling of a field: `lambda_` is --lambda."""
    return "--" + name.rstrip("_").replace("_", "-")


def _described(value: object) -> str:
    """A column of values is named by its type: its contents are patients' data."""
    if hasattr(value, "dtype") or hasattr(value, "columns"):
        return f"a {type(value).__name__}"
    return f"{value[0] if isinstance(value, tuple) and len(value) == 1 else value!r:.80}"


def _typed(value: object, spec: Option) -> str:
    if isinstance(value, tuple) and spec.repeats:
        return f"{pair_name(value[0])}={_typed(value[1], spec)}"
    if isinstance(value, tuple):
        parts = (
            f"{pair_name(v[0])}={v[1]}" if isinstance(v, tuple) else _typed(v, spec) for v in value
        )
        return ",".join(parts)
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if not isinstance(value, tuple):
        return value
    if value and isinstance(value[0], tuple):
        return {name: _plain(item) for name, item in value}
    return [_plain(item) for item in value]


def _quoted(word: str) -> str:
    """Double quotes where they are safe, since Windows' shell knows no others."""
    if shlex.quote(word) == word or set(word) & set('"$`\\!'):
        return shlex.quote(word)
    return f'"{word}"'
