"""SPSS, Stata and SAS files, with their value labels and codes for missing values."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Any

import polars as pl
import pyreadstat

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.request.base import Request
from slopewise.tables.cells.numbers import Numbers
from slopewise.tables.cells.text import (
    NONE_MISSING,
    Conventions,
    Mark,
    first,
    name_key,
    quoted,
    tidy,
)
from slopewise.tables.formats.content import Content, damaged
from slopewise.tables.store import Columns, Extract, Heading, HeldPart, RowError, numbered

_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_MEANS_MISSING = re.compile(
    r"\b(missing|unknown|refus\w+|declined|skipped|n/?a|d/?k|don['’]?t know|do not know"
    r"|no (answer|response|data)|inapplicable|not (asked|answered|applicable|ascertained"
    r"|available|done|known|measured|recorded|stated))\b",
    re.IGNORECASE,
)


class StatisticalStore:
    def __init__(self, content: Content, kind: str, request: Request) -> None:
        self._content, self._kind, self._request = content, kind, request
        if kind == "xport" and content.size % 80:  # the format has no row count to check
            raise damaged(content, "SAS file")
        declared = {"user_missing": True} if kind == "sav" else {}
        self._about = self._read(metadataonly=True, **declared)[1]
        labels = {name: tidy(v) for name, v in self._about.column_names_to_labels.items() if v}
        self.heading = Heading(content.title, self._about.column_names, typed=True, labels=labels)

    def extract(self, columns: Columns) -> Extract:
        spelt = {name: self.heading.names[position] for name, position in columns.items()}
        frame, about = self._read(usecols=list(dict.fromkeys(spelt.values())))
        decoded, notes = [], []
        for name, column in spelt.items():
            cells = frame[column].alias(name)
            if about.readstat_variable_types[column] == "float" and cells.dtype.is_float():
                cells = cells.cast(pl.Float32)
            if ranges := self._about.missing_ranges.get(column, ()):
                codes = listing(" to ".join(dict.fromkeys(map(_code, r.values()))) for r in ranges)
                message = f"The file declares {codes} missing in {name}."
                notes += [Note("declared_missing", message)] * cells.has_nulls()
            labels = {
                code: tidy(label)
                for code, label in about.variable_value_labels.get(column, {}).items()
                if isinstance(code, str) == (cells.dtype == pl.String)  # not Stata's .a to .z
                and not any(r["lo"] <= code <= r["hi"] for r in ranges)
            }
            try:
                cells, more = _decoded(cells, labels, column, self._request)
            except RowError as error:
                raise error.placed(self.heading.title) from None
            decoded.append(cells)
            notes += more
        return Extract([HeldPart(numbered(pl.DataFrame(decoded)), self.heading.title)], notes=notes)

    def height(self) -> int:
        return self._about.number_rows or len(self._read(usecols=self.heading.names[:1])[0])

    def _read(self, **options: Any) -> tuple[pl.DataFrame, Any]:
        if self._request.encoding and self._kind != "por":
            options["encoding"] = self._request.encoding
        read = getattr(pyreadstat, f"read_{self._kind}")
        with self._content.opened() as file, warnings.catch_warnings(action="ignore"):
            try:
                frame, about = read(file, output_format="polars", **options)
            except Exception as error:  # a damaged file fails in many ways
                if isinstance(error, UnicodeError) or "encoding" in str(error):
                    message = (
                        f"The text in {self._content.title} is in another encoding than it says. "
                        f"Give {Mention('encoding')}, such as cp1252."
                    )
                    raise SlopewiseError(message, "encoding") from None
                raise damaged(self._content, f"{_PROGRAMS[self._kind]} file") from None
        return frame, about


def _decoded(
    cells: pl.Series, labels: Mapping[Any, str], column: str, request: Request
) -> tuple[pl.Series, list[Note]]:
    """Levels in code order, unless only a few of a measurement's values have labels."""
    text = cells.dtype == pl.String
    if not labels or not (text or cells.dtype.is_numeric()):
        return cells, []
    if text:
        cells = cells.set(cells.is_in(["", *(request.na or ())]).fill_null(False), None)
    else:
        cells = Numbers(Conventions(na=request.na), Mark()).read(cells.fill_nan(None))
    codes = cells.drop_nulls().unique().sort().to_list()
    labelled = [code for code in codes if labels.get(code)]
    meaningful = [code for code in labelled if not _MEANS_MISSING.search(labels[code])]
    as_number = name_key(column) in map(name_key, request.as_number)
    categories = len(labelled) == len(codes) or 3 * len(meaningful) >= 2 * len(codes)
    if text or (categories and meaningful and not as_number):
        return _as_levels(cells, codes, labels), []
    if request.na is not None:
        return cells, []
    return _without_gaps(cells, {code: labels[code] for code in labelled}, meaningful)


def _as_levels(cells: pl.Series, present: list[Any], labels: Mapping[Any, str]) -> pl.Series:
    """A label that no row has is a level too, so that the files of one study agree."""
    codes = sorted({*present, *(c for c in labels if not _MEANS_MISSING.search(labels[c]))})
    names = {code: labels.get(code) or _code(code) for code in codes}
    uses = Counter(names.values())
    names = {c: name if uses[name] == 1 else f"{name} ({_code(c)})" for c, name in names.items()}
    old, new = pl.Series(present, dtype=cells.dtype), [names[code] for code in present]
    return cells.replace_strict(old, new, default=None, return_dtype=pl.Enum(list(names.values())))


def _without_gaps(
    cells: pl.Series, labels: Mapping[float, str], meaningful: list[float]
) -> tuple[pl.Series, list[Note]]:
    """A measurement whose 999 is labelled 'not asked' has a gap there, declared or not."""
    measured = cells.filter(~cells.is_in(list(labels))).drop_nulls()
    for code in meaningful if len(measured) else ():
        low, high = measured.sort()[[0, -1]]
        if code < 0 <= low or (code > 2 * high and re.fullmatch(r"(9+[6-9]|88+)", _code(code))):
            raise RowError(
                f"Column '{cells.name}' has {_code(code)}, labelled {quoted(labels[code])},",
                first(cells == code) + 1,
                None,
                f"Give {Mention('na', _code(code))} if that means missing, or {NONE_MISSING} if "
                "it is a value.",
                "na",
            )
    if not (gaps := [code for code in labels if code not in meaningful]):
        return cells, []
    codes = listing(f"{_code(code)} ({quoted(labels[code])})" for code in gaps)
    note = Note("labelled_missing", f"Read {codes} as missing in {cells.name}.")
    return cells.set(cells.is_in(gaps).fill_null(False), None), [note]


def _code(code: object) -> str:
    return str(code).removesuffix(".0")
