"""Inverse prediction: read a predictor off a line or curve, as from an assay's standard curve.

The estimate is where the curve meets the outcome, and each interval is where its band does. For a
straight line those are Fieller's limits.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from slopewise.caching import cached_property
from slopewise.design.design import Design
from slopewise.design.new_rows import Flagged, NewBlock
from slopewise.design.selection import Selection
from slopewise.effects.prediction import Predictor
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name, names_in, spell
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.tables.source import Block

_POINTS = 400
_FURTHEST = 1e9  # times the range of the data
_MOST_NOTES = 8


@dataclass(frozen=True, eq=False)
class Inverse:
    """`table` has `outcome`, `estimate`, `conf_low`, `conf_high`, `pred_low`, `pred_high` and
    `extrapolated`. The pred limits are for one new reading, and the conf limits for a known mean.
    `bands` says which of the two the model can give.
    """

    design: Design
    level: float
    table: pl.DataFrame
    bands: tuple[str, ...]
    notes: tuple[Note, ...]


def invert(model: Predictor, outcomes: Iterable[float]) -> Inverse:
    """`outcomes` are on the scale of the formula's left side, as predictions are."""
    trace, y = Trace.of(model, "inverse"), np.array(list(outcomes), dtype=float)
    x, roots = trace.estimates(y)
    columns = {"outcome": y, "estimate": x}
    for band in ("conf", "pred"):
        columns[f"{band}_low"], columns[f"{band}_high"] = trace.limits(band, y, x)
    low, high = trace.extent
    table = pl.DataFrame({**columns, "extrapolated": (x < low) | (x > high)}, nan_to_null=True)
    ends = [columns[f"{band}_{end}"] for band in trace.bands for end in ("low", "high")]
    notes = (*reading_notes(trace, y, roots, ends), *_scale_notes(trace), *model.notes)
    return Inverse(model.design, model.level, table, trace.bands, notes)


@dataclass(frozen=True, eq=False)
class Trace:
    """A model of one numeric predictor, followed along that predictor."""

    model: Predictor
    name: str

    @staticmethod
    def of(model: Predictor, option: str) -> "Trace":
        """`option` is the one that asked for it."""
        design = model.design
        if len(design.predictors) != 1:
            raise SlopewiseError(
                f"{Mention(option)} reads one predictor off a line or curve, and this model "
                f"has {listing(design.predictors) or 'none'}. Fit one alone, using "
                f"{Mention('where')} if need be.",
                option,
            )
        (name,) = design.predictors
        if name not in design.ranges or any(design.layout.levels):
            message = (
                f"{Mention(option)} needs a line or curve, and this model has categories of {name}."
            )
            raise SlopewiseError(message, option)
        return Trace(model, name)

    @property
    def extent(self) -> tuple[float, float]:
        return self.model.design.ranges[self.name]

    @property
    def is_date(self) -> bool:
        return self.model.design.mask.selection.kinds[self.name] == "date"

    def shown(self, x: float, figures: int) -> str:
        return date_text(x) if self.is_date and np.isfinite(x) else f"{x:.{figures}g}"

    @cached_property
    def _selection(self) -> Selection:
        fitted = self.model.design.mask.selection
        return Selection(fitted.kinds, {k: v for k, v in fitted.derived.items() if k != self.name})

    @cached_property
    def weighed_by(self) -> set[str]:
        """The columns that a new row's precision weight comes from."""
        weighting = self.model.design.mask.weighting
        if weighting is None or weighting.kind != "weights":
            return set()
        return set(self._selection.inputs(names_in(weighting.node)))

    @cached_property
    def _given(self) -> list[str]:
        """The predictor, and the outcome too if the weights come from it, as 1 / y^2 does."""
        outcome = self.model.design.terms.outcome
        weighs = isinstance(outcome, Name) and outcome.name in self.weighed_by
        return [self.name, *(names_in(outcome) if weighs else ())]

    @property
    def knows_weights(self) -> bool:
        return self.weighed_by <= set(self._given)

    @property
    def bands(self) -> tuple[str, ...]:
        """The widest first."""
        if np.isnan(self.on_grid["conf_low"]).all():
            return ()
        return ("pred", "conf") if self.knows_weights else ("conf",)

    @np.errstate(all="ignore")
    def at(self, x: Floats, y: Floats | float = np.nan) -> Mapping[str, Floats]:
        """The model's predictions, with NaN where it is undefined."""
        design = self.model.design
        columns = dict(zip(self._given, np.broadcast_arrays(x, y), strict=False))
        block = Block(pl.DataFrame(columns), range(1, len(x) + 1))
        scope = self._selection.scope(block, design.mask.learned)
        defined = np.ones(len(x), dtype=bool)
        for node in (*design.terms.variables, *design.terms.offsets):
            defined &= np.isfinite(np.atleast_2d(scope.numbers(node))).all(axis=0)
        if not defined.all():
            scope = self._selection.scope(block.filter(defined), design.mask.learned)
        weighting, weights = design.mask.weighting, None
        if weighting and self.weighed_by and self.knows_weights:
            weights = scope.numbers(weighting.node)
        rows = NewBlock(block, defined, scope, weights, np.zeros(scope.height, bool), Flagged())
        results = {}
        for name, values in self.model.predict(rows, self.model.level).items():
            results[name] = np.full(len(x), np.nan)
            results[name][defined] = values
        return results

    @cached_property
    def grid(self) -> Floats:
        """Through the data, and beyond for as long as the curve keeps its direction.

        Past a turn or a pole it is no longer the curve that the data showed.
        """
        low, high = self.extent
        steps = (high - low) * np.geomspace(1 / _FURTHEST, _FURTHEST, _POINTS)
        parts = [np.linspace(low, high, _POINTS), low - steps, high + steps]
        if low >= 0:  # doses crowd towards 0, where their logarithms end
            parts.append(np.geomspace((low or high) / _FURTHEST, high, _POINTS, endpoint=False))
        x = np.unique(np.concatenate(parts))
        fit = self.at(x)["fit"]
        first, last = np.searchsorted(x, self.extent)
        return x[first - _steady(fit[first::-1]) : last + _steady(fit[last:]) + 1]

    @cached_property
    def on_grid(self) -> Mapping[str, Floats]:
        return self.at(self.grid)

    def crossings(self, y: float) -> Indexes:
        """The grid's cells where the curve meets y: those within the data, if there are any."""
        signs, (low, high) = np.sign(self.on_grid["fit"] - y), self.extent
        cells = np.flatnonzero(
            (signs[:-1] * signs[1:] < 0) | ((signs[1:] == 0) & (signs[:-1] != 0))
        )
        within = cells[(self.grid[cells + 1] >= low) & (self.grid[cells] <= high)]
        return within if len(within) else cells

    def estimates(self, y: Floats) -> tuple[Floats, list[Floats]]:
        """Where the curve meets each y, or NaN unless it does just once. Then all its meetings."""
        crossings = [self.crossings(value) for value in y]
        counts = [len(cells) for cells in crossings]
        owners = np.repeat(np.arange(len(y)), counts)
        cells = np.concatenate([np.zeros(0, dtype=int), *crossings])
        roots = self.meeting("fit", y[owners], self.grid[cells], self.grid[cells + 1])
        found = np.split(roots, np.cumsum(counts)[:-1])[: len(y)]
        return np.array([one[0] if len(one) == 1 else np.nan for one in found]), found

    def meeting(self, column: str, y: Floats, one: Floats, other: Floats) -> Floats:
        """Where `column` of the predictions equals y, between `one` and `other`."""
        from scipy.optimize.elementwise import find_root

        def miss(x: Floats, *y: Floats) -> Floats:
            return self.at(x, *y)[column] - y[0]

        if not len(y):
            return y
        ends = np.minimum(one, other), np.maximum(one, other)
        found = find_root(miss, ends, args=(y,))
        return np.where(found.success, found.x, np.nan)

    def limits(self, band: str, y: Floats, x: Floats) -> Floats:
        """How far each way from x the band still holds y. NaN if it does to the curve's end."""
        if self.bands and not (self.on_grid["std_error"] > 0).any():  # an exact fit
            return np.array([x, x])
        limits = np.full((2, len(y)), np.nan)
        brackets: dict[str, list[tuple[int, int, float, float]]] = {"low": [], "high": []}
        for index in np.flatnonzero(np.isfinite(x)).tolist():
            for edge, side, inner, outer in self._exits(band, y[index], x[index]):
                brackets[edge].append((side, index, inner, outer))
        for edge, found in brackets.items():
            if found:
                sides, at, inners, outers = map(np.array, zip(*found, strict=True))
                limits[sides, at] = self.meeting(f"{band}_{edge}", y[at], inners, outers)
        return limits

    def _exits(self, band: str, y: float, x: float) -> Iterator[tuple[str, int, float, float]]:
        """Where y first leaves the band, below x (side 0) and above it (side 1).

        Each has the band's edge that y crosses, the side, and points inside and outside the band.
        """
        edges = self.at(self.grid, y) if self._given[1:] else self.on_grid
        over = edges[f"{band}_low"] > y
        outside = np.flatnonzero(over | (edges[f"{band}_high"] < y))
        after = int(np.searchsorted(self.grid[outside], x))
        if after > 0:
            end = outside[after - 1]
            yield "low" if over[end] else "high", 0, min(x, self.grid[end + 1]), self.grid[end]
        if after < len(outside):
            end = outside[after]
            inner = max(x, self.grid[max(end - 1, 0)])
            yield "low" if over[end] else "high", 1, inner, self.grid[end]


def date_text(days: float) -> str:
    return str(np.datetime64(round(days), "D"))


def _steady(values: Floats) -> int:
    """How many steps the values take before they turn back or become undefined."""
    with np.errstate(invalid="ignore"):
        steps = np.diff(values)
        real = np.where(abs(steps) > 1e-12 * abs(values[1:]), np.sign(steps), 0)
    direction = next(iter(real[real != 0]), 0)
    stops = np.flatnonzero((real * direction < 0) | ~np.isfinite(steps))
    return int(stops[0]) if len(stops) else len(steps)


def _unread(trace: Trace, y: Floats, found: Sequence[Floats]) -> Iterator[Note]:
    outcome, (low, high) = trace.model.design.outcome, trace.extent
    if beyond := [f"{value:.6g}" for value, x in zip(y, found, strict=True) if not len(x)]:
        fit = trace.on_grid["fit"][(trace.grid >= low) & (trace.grid <= high)]
        yield Note(
            "unreachable",
            f"The fitted curve does not reach {outcome} = {listing(beyond)}, so {trace.name} "
            "cannot be read there. Over the data it runs from "
            f"{np.nanmin(fit):.4g} to {np.nanmax(fit):.4g}.",
        )
    several = [(value, x) for value, x in zip(y, found, strict=True) if len(x) > 1]
    for value, x in several[:_MOST_NOTES]:
        yield Note(
            "ambiguous",
            f"The fitted curve meets {outcome} = {value:.6g} more than once, where {trace.name} "
            f"is {listing(trace.shown(one, 4) for one in x)}. Use {Mention('where')} to fit one "
            "side of its turn.",
        )


def reading_notes(
    trace: Trace, y: Floats, roots: Sequence[Floats], ends: Sequence[Floats]
) -> Iterator[Note]:
    """`roots` are where the curve meets each y, and `ends` are the limits of its intervals."""
    yield from _unread(trace, y, roots)
    design, (low, high) = trace.model.design, trace.extent
    read = {at: found[0] for at, found in enumerate(roots) if len(found) == 1}
    if values := listing(f"{y[at]:.6g}" for at, x in read.items() if x < low or x > high):
        limit = "the sums allow only " if design.bounds else ""
        yield Note(
            "extrapolation",
            f"Extrapolation: for {design.outcome} = {values}, {trace.name} lies outside the fitted "
            f"data ({limit}{trace.shown(low, 6)} to {trace.shown(high, 6)}), "
            "where the model may not hold.",
        )
    if values := listing(f"{y[at]:.6g}" for at in read if any(np.isnan(end[at]) for end in ends)):
        yield Note(
            "open_interval",
            f"For {design.outcome} = {values}, the interval of {trace.name} is open: the curve is "
            "too flat there, or too uncertain, to set both limits.",
        )
    if design.mask.weighting and not trace.knows_weights:
        yield Note(
            "no_weight",
            f"The interval for one reading needs its weight, {spell(design.mask.weighting.node)}. "
            f"Weights that are computed from the predictor, such as 1 / {trace.name}^2, give one.",
        )


def _scale_notes(trace: Trace) -> Iterator[Note]:
    design = trace.model.design
    if not isinstance(design.terms.outcome, Name):
        yield Note("inverse_scale", f"{Mention('inverse')} takes its values as {design.outcome}.")
    if trace.is_date:
        message = (
            f"In {Mention('json')} and Python, {Mention('inverse')} gives {trace.name} in days "
            "since 1970-01-01."
        )
        yield Note("inverse_days", message)
