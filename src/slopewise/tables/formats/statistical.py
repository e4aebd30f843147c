"""SPSS, Stata and SAS files, with their value labels and codes for missing values."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
import pyreadstat
from numpy.typing import NDArray

from slopewise.errors import SlopewiseError, suggestion
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.request.base import Request
from slopewise.tables.cells import labelled
from slopewise.tables.cells.edits import edits_of
from slopewise.tables.cells.numbers import Numbers, missing_codes
from slopewise.tables.cells.text import (
    Conventions,
    Mark,
    name_key,
    quoted,
    tidy,
)
from slopewise.tables.formats import spss_weight, stored_times, transport
from slopewise.tables.formats.content import Content, damaged
from slopewise.tables.formats.units import without_units
from slopewise.tables.source import Block, Counting
from slopewise.tables.store import Columns, Extract, Heading, HeldPart, RowError, numbered

_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}


class StatisticalStore:
    def __init__(self, content: Content, kind: str, request: Request) -> None:
        self._content, self._kind, self._request = content, kind, request
        declared = {"user_missing": True} if kind == "sav" else {}
        self._about = self._read(metadataonly=True, **declared)[1]
        said = {name: tidy(v) for name, v in self._about.column_names_to_labels.items() if v}
        labels, units = without_units(said)
        self._repeats, counting, notes = self._weighting()
        names = self._about.column_names
        self._request = _renaming_by_name(request, names)
        self.heading = Heading(
            content.title,
            names,
            typed=True,
            notes=notes,
            labels=labels,
            units=units,
            counting=counting,
        )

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
                message = f"Read {codes} as missing in {name}, as the file declares."
                notes += [Note("declared_missing", message)] * cells.has_nulls()
            labels = {
                code: tidy(label)
                for code, label in about.variable_value_labels.get(column, {}).items()
                if isinstance(code, str) == (cells.dtype == pl.String)  # not Stata's .a to .z
                and not any(r["lo"] <= code <= r["hi"] for r in ranges)
            }
            try:
                cells, more = labelled.decoded(cells, labels, column, self._request)
                cells, on_times = self._timed(cells, column)
            except RowError as error:
                raise error.placed(self.heading.title) from None
            decoded.append(cells)
            notes += [*more, *on_times]
        block, weightless = numbered(pl.DataFrame(decoded)), []
        if self._repeats is not None:
            rows = np.repeat(block.row_numbers(), self._repeats)
            weightless = block.row_numbers()[self._repeats == 0].tolist()
            block = Block(block.frame[rows - 1], rows)
        return Extract([HeldPart(block, self.heading.title)], notes=notes, left_out=weightless)

    def height(self) -> int:
        return self._about.number_rows or len(self._read(usecols=self.heading.names[:1])[0])

    def _weighting(self) -> tuple[NDArray[np.int64] | None, Counting, list[Note]]:
        if _PROGRAMS[self._kind] != "SPSS":
            return None, Counting(), []
        types = self._about.readstat_variable_types
        numeric = [name for name in self._about.column_names if types[name] != "string"]
        if not (name := spss_weight.weight_name(self._content, self._kind, numeric)):
            return None, Counting(), []
        if (notes := spss_weight.unused_because(self._request, name)) is not None:
            return None, Counting(), notes
        weights = self._read(usecols=[name])[0][name].cast(pl.Float64)
        repeats, note = spss_weight.repeats(weights, self._content.title, self._request)
        return repeats, Counting(file_weight=name), [note]

    def _timed(self, cells: pl.Series, column: str) -> tuple[pl.Series, list[Note]]:
        """Dates and times, where the format says so. Codes are among the stored numbers."""
        request, names = self._request, {name_key(column), name_key(cells.name)}
        format = self._about.original_variable_types.get(column)
        count = stored_times.count_of(_PROGRAMS[self._kind], format)
        if not count or not cells.dtype.is_numeric() or names & {*map(name_key, request.as_number)}:
            return cells, []
        edits = edits_of(request, column)
        conventions = Conventions(request.na, codes=edits.codes or ())
        found = listing(map(quoted, missing_codes(cells, conventions).values()))
        notes = [Note("missing_markers", f"Read as missing: {found} in {cells.name}.")]
        cells = Numbers(conventions, Mark()).read(cells)
        times, more = stored_times.as_times(cells, count, edits)
        return times, (notes if found else []) + more

    def _read(self, **options: Any) -> tuple[pl.DataFrame, Any]:
        if self._request.encoding:
            options["encoding"] = self._request.encoding
        read = getattr(pyreadstat, f"read_{self._kind}")
        with self._content.opened() as file, warnings.catch_warnings(action="ignore"):
            try:
                frame, about = read(
                    file, output_format="polars", disable_datetime_conversion=True, **options
                )
            except Exception as error:  # a damaged file fails in many ways
                if isinstance(error, UnicodeError) or "encoding" in str(error):
                    message = (
                        f"The text in {self._content.title} is in another encoding than it says. "
                        f"Give {Mention('encoding')}, such as cp1252."
                    )
                    raise SlopewiseError(message, "encoding") from None
                raise damaged(self._content, f"{_PROGRAMS[self._kind]} file") from None
        return frame, about


def transport_store(content: Content, request: Request, needs: Collection[str]) -> StatisticalStore:
    """The data set that was asked for, or else the only one with the needed columns."""
    sets = transport.data_sets(content)
    if request.sheet is not None:
        names = {str(at): name for at, name in enumerate(sets, 1)} | {name_key(n): n for n in sets}
        if name_key(request.sheet) not in names:
            advice = suggestion(request.sheet, sets, "data sets")
            raise SlopewiseError(f"There is no data set {quoted(request.sheet)}. {advice}", "sheet")
        return StatisticalStore(sets[names[name_key(request.sheet)]], "xport", request)
    stores = {name: StatisticalStore(one, "xport", request) for name, one in sets.items()}
    wanted = set(map(name_key, needs))
    matches = {n: len(wanted & {*map(name_key, s.heading.names)}) for n, s in stores.items()}
    best = [name for name in stores if matches[name] == max(matches.values())]
    if len(best) > 1:
        raise SlopewiseError(
            f"{content.title} holds the data sets {listing(map(quoted, sets))}. Choose one with "
            f"{Mention('sheet')}.",
            "sheet",
        )
    store = stores[best[0]]
    if len(stores) > 1:
        chosen = Note("sheet_chosen", f"Read {store.heading.title}.")
        store.heading = replace(store.heading, notes=[chosen])
    return store


def _renaming_by_name(request: Request, names: Sequence[str]) -> Request:
    """Codes are found by a column's name, so it must be known which one has each new name."""
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    usable = {k: name for k, name in numbered.items() if k not in request.optional_columns}
    return replace(
        request, rename=tuple((usable.get(old, old), new) for old, new in request.rename)
    )


def _code(code: object) -> str:
    return str(code).removesuffix(".0")
