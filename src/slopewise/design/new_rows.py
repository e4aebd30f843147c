"""Rows to predict for: read as the fit's were, and checked against what the fit saw."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from slopewise.design.design import Design
from slopewise.design.rows import Mask
from slopewise.design.selection import Selection, definitions, reading_as, select, table_for
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.kinds import Kind, Kinds
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Name, Node, names_in
from slopewise.formula.values import Coded
from slopewise.mentions import Mention
from slopewise.notes import Note, listing, rows_named
from slopewise.numerics.arrays import Flags, Floats
from slopewise.request.base import Request
from slopewise.request.options import split_records
from slopewise.tables.source import Block, Source, Table

_ROWS_NAMED = 8
_STANDS_FOR = (("number", "logical"), ("logical", "number"), ("text", "number"))
_KIND_NAMES = {"number": "numbers", "logical": "TRUE or FALSE", "date": "dates", "text": "text"}


@dataclass(frozen=True)
class Flagged:
    """The rows that deserve a note, by the note's code and the column that it is about."""

    rows: Mapping[tuple[str, str], tuple[int, tuple[int, ...]]] = field(default_factory=dict)

    def __add__(self, other: "Flagged") -> "Flagged":
        merged = dict(self.rows)
        for key, (count, first) in other.rows.items():
            before, earlier = merged.get(key, (0, ()))
            merged[key] = before + count, (earlier + first)[:_ROWS_NAMED]
        return Flagged(merged)

    def notes(self, design: Design) -> Iterator[Note]:
        for (code, name), (count, first) in self.rows.items():
            rows = rows_named(first, count)
            if code == "no_prediction":
                yield Note(code, f"There is no prediction for {rows}, where {name} is missing.")
                continue
            low, high = (
                _shown(end, design.mask.selection.kinds[name]) for end in design.ranges[name]
            )
            span = f"the sums allow only {low} to {high}" if design.bounds else f"{low} to {high}"
            message = f"{name} in {rows} lies outside the fitted data ({span})"
            yield Note(code, f"Extrapolation: {message}, where the model may not hold.")


@dataclass(frozen=True, eq=False)
class NewBlock:
    """`scope` holds the `complete` rows of `block`. `weights` is NaN where none is given."""

    block: Block
    complete: Flags
    scope: Scope
    weights: Floats | None
    extrapolated: Flags
    flagged: Flagged

    def table(self, results: Mapping[str, Floats]) -> pl.DataFrame:
        """Every row with its predictors, then `results`, which cover the complete rows."""
        columns: dict[str, Any] = {"row": self.block.row_numbers()}
        taken = {*results, "row", "extrapolated"}
        for column in self.block.frame:
            columns[column.name + ("_given" if column.name in taken else "")] = column
        for name, values in results.items():
            columns[name] = np.full(len(self.complete), np.nan)
            columns[name][self.complete] = values
        columns["extrapolated"] = np.zeros(len(self.complete), dtype=bool)
        columns["extrapolated"][self.complete] = self.extrapolated
        return pl.DataFrame(columns, nan_to_null=True)

    def row_number(self, at: int) -> int:
        """Of the `at`th complete row."""
        return int(self.block.row_numbers()[self.complete][at])


@dataclass(frozen=True, eq=False)
class NewRows:
    """It holds no data, so `screen` can run on a worker."""

    design: Design
    mask: Mask
    columns: Sequence[str]
    weighted: bool

    def screen(self, block: Block) -> NewBlock:
        block = self.mask.selection.chosen(block)
        self._require_truth_values(block)
        rows = replace(self.mask, selection=replace(self.mask.selection, where=None)).rows(block)
        gaps = rows.screened.gaps
        complete = ~reduce(np.logical_or, gaps.values(), np.zeros(len(block.rows), dtype=bool))
        self._require_known_levels(rows.scope, rows.block)
        outside = {}
        for name, (low, high) in self.design.ranges.items():
            values = rows.scope.numbers(Name(name))
            outside[name] = (values < low) | (values > high)
        flagged = {("no_prediction", name): _first(block, at) for name, at in gaps.items()}
        flagged |= {
            ("extrapolation", k): _first(rows.block, v) for k, v in outside.items() if v.any()
        }
        beyond = reduce(np.logical_or, outside.values(), np.zeros(len(rows), dtype=bool))
        weighting = self.design.mask.weighting
        weights = rows.scope.numbers(weighting.node) if weighting and self.weighted else None
        shown = Block(block.frame.select(self.columns), block.rows)
        return NewBlock(shown, complete, rows.scope, weights, beyond, Flagged(flagged))

    def _require_truth_values(self, block: Block) -> None:
        """1 and 0 may stand for TRUE and FALSE. No other number does."""
        for name in self.columns:
            column = block.frame[name]
            if self.mask.selection.kinds[name] != "logical" or not column.dtype.is_numeric():
                continue
            values = column.cast(pl.Float64).fill_nan(None)
            if len(others := (~values.is_in([0.0, 1.0])).arg_true()):
                raise SlopewiseError(
                    f"{name} held TRUE or FALSE in the fit, but it is {values[others[0]]:g} in row "
                    f"{block.rows[others[0]]}. Give TRUE or FALSE, or 1 or 0."
                )

    def _require_known_levels(self, scope: Scope, block: Block) -> None:
        layout = self.design.layout
        for variable, levels in zip(layout.variables, layout.levels, strict=True):
            if variable.role != "factor":
                continue
            value: Coded = scope.categories(variable.node)
            if (unseen := value.recoded(dict.fromkeys(levels, 0), 1)).any():
                at = int(unseen.argmax())
                label = value.labels[value.codes[at]]
                raise SlopewiseError(
                    f"{variable.name} is '{label}' in row {block.rows[at]}, a level that the "
                    f"fit never saw and so cannot predict. {suggestion(label, levels, 'levels')}"
                )


def new_table(design: Design, request: Request) -> Table:
    fitted = design.mask.selection
    return table_for(reading_as(request, fitted), fitted.inputs(design.predictors))


def offers(design: Design, request: Request, table: Table, node: Node) -> bool:
    """Whether the new rows have all that an expression of the fit's needs."""
    names = _reading(design, request, table).inputs(names_in(node))
    return all(_offers(table, request, name) for name in names)


def _reading(design: Design, request: Request, table: Table) -> Selection:
    """A column that the fit derived is derived again, unless the new data has it."""
    fitted = design.mask.selection
    derived = {k: v for k, v in fitted.derived.items() if not _offers(table, request, k)}
    return Selection(fitted.kinds, derived)


def open_new(
    design: Design, request: Request, table: Table | None = None, also: Sequence[Node] = ()
) -> tuple[Source, NewRows]:
    """`table` saves opening the data again. A complete row has values for `also` too."""
    fitted, table = design.mask.selection, table or new_table(design, request)
    request = reading_as(request, fitted)
    reading = _reading(design, request, table)
    derived, needs = reading.derived, reading.inputs([*design.predictors, *names_in(*also)])
    weighting = design.mask.weighting
    by_weight = reading.inputs(names_in(weighting.node)) if weighting else []
    weighted = bool(weighting and weighting.kind == "weights") and all(
        _offers(table, request, name) for name in by_weight
    )
    names = list(dict.fromkeys([*needs, *(by_weight if weighted else [])]))
    if lacking := [name for name in names if not _offers(table, request, name)]:
        raise SlopewiseError(
            f"A prediction needs {listing(lacking)}. What was given: {listing(table.names)}.", "at"
        )
    texts = [name for name in names if fitted.kinds[name] == "text"]
    # A model with no predictors still needs some column, to know how many rows there are.
    read = names or list(table.names[:1])
    source, given, _ = select(
        request, table, [Name(name) for name in read], texts if names else read
    )
    coded = [n for n in names if (fitted.kinds[n], given.kinds[n]) == ("number", "text")]
    if set(coded) - set(request.as_number) and request.data_name not in (None, "-"):
        # The fit used the codes behind value labels.
        return open_new(design, replace(request, as_number=(*request.as_number, *coded)), also=also)
    _require_kinds(names, fitted.kinds, given.kinds)
    logical = {name: "logical" for name in names if fitted.kinds[name] == "logical"}
    kinds: Any = {**{name: fitted.kinds[name] for name in derived}, **given.kinds, **logical}
    selection = Selection(kinds, {**given.derived, **derived}, given.where)
    needed = (*design.terms.variables, *design.terms.offsets, *also)
    columns = [name for name in read if name in source.schema]
    return source, NewRows(design, Mask(selection, design.mask.learned, needed), columns, weighted)


def typed_row(design: Design, values: Iterable[tuple[str, str]]) -> pl.DataFrame:
    """The rows that --at describes: one for each person."""
    rows = [_one_row(design, person.items()) for person in split_records(values)]
    for place, row in enumerate(rows[1:], 2):
        if set(row.columns) != set(rows[0].columns):
            raise SlopewiseError(
                f"In {Mention('at')}, person 1 has {listing(rows[0].columns)}, but person {place} "
                f"has {listing(row.columns)}. Give every value for each person.",
                "at",
            )
    return pl.concat(rows, how="diagonal")


def _one_row(design: Design, values: Iterable[tuple[str, str]]) -> pl.DataFrame:
    kinds = {name.casefold(): kind for name, kind in design.mask.selection.kinds.items()}
    columns = []
    for name, text in values:
        if (kind := kinds.get(name.casefold())) is None:
            advice = suggestion(name, design.predictors, "predictors")
            raise SlopewiseError(f"The model has no predictor '{name}'. {advice}", "at")
        try:
            columns.append(_typed(pl.Series(name, [text]), kind))
        except pl.exceptions.PolarsError:
            wanted = "a date like 2024-01-31" if kind == "date" else _KIND_NAMES[kind]
            raise SlopewiseError(f"{name} takes {wanted}, not '{text}'.", "at") from None
    return pl.DataFrame(columns)


def _typed(text: pl.Series, kind: Kind) -> pl.Series:
    if kind == "logical":
        return text.str.to_uppercase().replace_strict(
            {"TRUE": True, "FALSE": False, "1": True, "0": False}
        )
    if kind == "date":
        return text.str.to_datetime("%Y-%m-%d" if len(text[0]) <= 10 else None)
    return text.cast(pl.Float64) if kind == "number" else text


def _offers(table: Table, request: Request, name: str) -> bool:
    return table.find(name) is not None or name in definitions(request)


def _require_kinds(names: Iterable[str], fitted: Kinds, given: Kinds) -> None:
    for name in names:
        was, now = fitted[name], given[name]
        if was != now and (was, now) not in _STANDS_FOR:
            raise SlopewiseError(
                f"{name} held {_KIND_NAMES[was]} in the fit, but here it holds {_KIND_NAMES[now]}."
            )


def _first(block: Block, flags: Flags) -> tuple[int, tuple[int, ...]]:
    at = np.flatnonzero(flags)
    return len(at), tuple(int(block.rows[index]) for index in at[:_ROWS_NAMED])


def _shown(value: float, kind: Kind) -> str:
    return str(np.datetime64(int(value), "D")) if kind == "date" else f"{value:.6g}"
