"""Fit a curve, or refuse it: a search that fails is never a result."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from slopewise.analyses.curve.dates import date_advice, date_notes, first_days
from slopewise.analyses.curve.model import Model, model_of, require_parameters
from slopewise.analyses.curve.observations import Observations, observe
from slopewise.analyses.curve.request import CurveRequest
from slopewise.analyses.curve.search import SINGULAR, Bounds, Found, Search, weakest_directions
from slopewise.analyses.curve.starting import starting_values
from slopewise.analyses.curve.surface import HUGE, Point, Surface
from slopewise.analyses.linear.fit import log_likelihood
from slopewise.caching import cached_property
from slopewise.design.design import Design
from slopewise.design.sample import Sample
from slopewise.design.tally import Tally
from slopewise.errors import SlopewiseError
from slopewise.formula.scope import numeric_settings
from slopewise.formula.syntax import Name, Node, names_in
from slopewise.formula.values import number_label
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Flags, Floats
from slopewise.tables.source import Table

# Of more rows than this, a sample leads the search close to the answer first.
_SAMPLE_ROWS = 8_000


@dataclass(frozen=True, eq=False)
class FittedCurve:
    request: CurveRequest
    model: Model
    observations: Observations
    bounds: Bounds
    point: Point

    @property
    def sample(self) -> Sample:
        return self.observations.sample

    @property
    def design(self) -> Design:
        return self.sample.design

    @property
    def tally(self) -> Tally:
        return self.sample.tally

    @property
    def surface(self) -> Surface:
        return self.observations.surface

    @property
    def n(self) -> int:
        return self.surface.n

    @property
    def df_residual(self) -> int:
        return self.surface.df

    @property
    def rss(self) -> float:
        return self.point.size**2 if self.point.size > 2 * self.surface.rounding else 0.0

    @property
    def sigma(self) -> float:
        return math.sqrt(self.rss / self.df_residual)

    @property
    def log_likelihood(self) -> float:
        return log_likelihood(self.rss, self.tally)

    @property
    def aic(self) -> float:
        return 2 * (len(self.point.values) + 1) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return math.log(self.n) * (len(self.point.values) + 1) - 2 * self.log_likelihood

    @cached_property
    def root(self) -> Floats:
        """T, where the estimates' covariance is σ²TTᵀ = σ²(JᵀJ)⁻¹, as in R's nls."""
        sizes, directions = weakest_directions(self.point)
        return np.ascontiguousarray(directions.T / sizes / self.point.lengths[:, None])

    @cached_property
    def fitted(self) -> Floats:
        surface = self.surface
        return np.array(surface.function.table(self.point.values, surface.inputs, surface.rows)[0])

    @property
    def at_bound(self) -> Flags:
        found: Flags = (self.point.values == np.array(self.bounds)).any(axis=0)
        return found

    @cached_property
    def oddity(self) -> Note | None:
        """If a named curve's estimates do not mean what they usually do."""
        if (whole := self.model.whole) is None or (oddity := whole.curve.oddity) is None:
            return None
        estimates = dict(zip(self.model.parameters, self.point.values.tolist(), strict=True))
        values = [_slot_value(node, estimates) for node in whole.slots.values()]
        names = [node.name if isinstance(node, Name) else k for k, node in whole.slots.items()]
        return Note(oddity.code, oddity.text.format(*names)) if oddity.holds(*values) else None

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.observations.notes, *self._own_notes())

    def _own_notes(self) -> Iterator[Note]:
        yield from date_notes(self.model, self.observations, self.point.values)
        if not self.rss:
            yield Note("exact_fit", "The fit is exact, so the standard errors are 0.")
        if self.oddity:
            yield self.oddity
        for index in np.flatnonzero(self.at_bound):
            yield Note(
                "at_bound",
                f"{self.model.parameters[index]} is at its bound of "
                f"{number_label(self.point.values[index])}, and the data would take it further. "
                "Standard errors and bands ignore the bound, so they are only a rough guide.",
            )


def _slot_value(node: Node, estimates: Mapping[str, float]) -> float:
    """A parameter's estimate or fixed value. An expression in its place has no one value."""
    if isinstance(node, Name):
        return estimates[node.name]
    return math.nan if names_in(node) else numeric_settings(node)[0]


def fit_curve(request: CurveRequest, table: Table | None = None) -> FittedCurve:
    if request.formula is None or request.data is None:
        raise SlopewiseError(
            "Give the data and a formula, such as: slopewise curve assay.csv "
            '"response ~ dose_response(dose)".',
            "formula",
        )
    given = dict(request.start)
    model = model_of(request.formula, tuple(given))
    observations = observe(request, model, table)
    if days := first_days(model, observations):
        model = model_of(request.formula, tuple(given), days)
        observations = observe(request, model, observations.table)
    surface, bounds = observations.surface, _bounds(request, model.parameters)
    start, near = starting_values(model, surface, given, bounds), len(given) < len(bounds.lower)
    if surface.rows > 2 * _SAMPLE_ROWS:
        start, near = _from_sample(surface, bounds, start, near)
    return fit_from(request, model, observations, bounds, start, near)


def fit_from(
    request: CurveRequest,
    model: Model,
    observations: Observations,
    bounds: Bounds,
    start: Floats,
    near: bool = True,
) -> FittedCurve:
    first = observations.surface.at(start)
    if first.size == math.inf:
        raise _undefined(model, observations, start)
    search = Search(observations.surface, bounds)
    found = search.least(first, near)
    _require_answer(model, observations, search, found)
    return FittedCurve(request, model, observations, bounds, found.point)


def _from_sample(
    surface: Surface, bounds: Bounds, start: Floats, near: bool
) -> tuple[Floats, bool]:
    few = surface.thinned(_SAMPLE_ROWS)
    if (first := few.at(start)).size == math.inf:
        return start, near
    found = Search(few, bounds, precision=1e-3).least(first, near)
    defined = found.converged and surface.at(found.point.values).size < math.inf
    return (found.point.values, True) if defined else (start, near)


def _bounds(request: CurveRequest, names: tuple[str, ...]) -> Bounds:
    lower, upper = dict(request.lower), dict(request.upper)
    require_parameters("lower", lower, names)
    require_parameters("upper", upper, names)
    ends = [(lower.get(name, -math.inf), upper.get(name, math.inf)) for name in names]
    for name, (low, high) in zip(names, ends, strict=True):
        if low >= high:
            raise SlopewiseError(
                f"The lower bound of {name} must be below its upper bound. To fix a parameter, "
                "write the number in the formula, as in dose_response(dose, bottom = 0).",
                "lower",
            )
        if not low <= (start := dict(request.start).get(name, low)) <= high:
            message = f"{name} starts at {number_label(start)}, outside its bounds. Move it inside."
            raise SlopewiseError(message, "start")
    return Bounds(*np.transpose(ends))


def _spelt(model: Model, values: Floats) -> str:
    return listing(f"{name} = {x:.4g}" for name, x in zip(model.parameters, values, strict=True))


def _undefined(model: Model, observations: Observations, start: Floats) -> SlopewiseError:
    surface = observations.surface
    wrong = ~(abs(model.function.table(start, surface.inputs, surface.rows)) < HUGE / 1e10)
    which = int(wrong.any(axis=1).argmax())
    at = int(wrong[which].argmax())
    what = f"The curve's slope in {model.parameters[which - 1]}" if which else "The curve"
    there = listing(f"{k} is {number_label(x[at])}" for k, x in observations.predictors.items())
    row = observations.row_numbers[at]
    return SlopewiseError(
        f"{what} has no finite value in row {row}{f', where {there},' if there else ''} when it "
        f"starts from {_spelt(model, start)}. Try other values for {Mention('start')}, or correct "
        f"the row, or leave it out with {Mention('exclude', row)}."
        f"{date_advice(model, observations)}",
        "start",
    )


def _require_answer(model: Model, observations: Observations, search: Search, found: Found) -> None:
    point, names = found.point, np.array(model.parameters)
    sizes, directions = weakest_directions(point)
    if found.converged and sizes[0] >= SINGULAR:
        return
    if len(idle := names[~point.slopes.any(axis=0)]):
        fault = f"The data cannot estimate {listing(idle)}: the curve is the same at nearby values."
    elif sizes[0] < SINGULAR:
        tangled = names[abs(directions[sizes < SINGULAR]).max(axis=0) > 0.01]
        fault = f"The data cannot tell {listing(tangled)} apart: many values draw the same curve."
    else:
        moves = abs(search.step(point)[0]) * point.lengths
        fault = (
            f"The fit did not converge: {listing(names[moves >= 0.1 * moves.max()])} kept moving."
        )
    raise SlopewiseError(
        f"{fault} The search ended at {_spelt(model, point.values)}. Plot the data, and give "
        f"{Mention('start')} values that draw a curve near them. If the data do not show all of "
        "this shape, such as its plateau, use a simpler curve, or write a known value into the "
        f"formula.{date_advice(model, observations)}",
        "start",
    )
