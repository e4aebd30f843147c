"""Samples from a stated model, each fitted by least squares.

Every sample has the same predictors, so one orthonormal basis fits thousands in a matrix product.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.random import Generator

from slopewise.analyses.linear.estimator import Estimator, estimate
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.residuals import FULL_LEVERAGE, Projection
from slopewise.analyses.teaching.population import Population, to_figures
from slopewise.analyses.teaching.request import SimulateRequest
from slopewise.caching import cached_property
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import spell_name
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Flags, Floats, Indexes, squares
from slopewise.numerics.distributions import t_critical
from slopewise.numerics.progress import reported
from slopewise.request.options import fresh_seed

MOST_ROWS = 1_000_000
MOST_REPEATS = 100_000
MOST_DRAWS = 200_000_000
MOST_COEFFICIENTS = 30
_DRAWS_AT_ONCE = 60_000


class Performance(NamedTuple):
    """How one coefficient's estimate, interval and test did over the samples."""

    term: str
    true_value: float
    mean_estimate: float
    sd_of_estimates: float
    mean_std_error: float
    coverage: float
    rejection_rate: float


class Fits(NamedTuple):
    """A row for each sample. `effects` are its errors' coordinates in the orthonormal basis.

    The flags say whether its intervals at the edge of the data held the true mean there, and a
    new individual.
    """

    effects: Floats
    std_errors: Floats
    held_mean: Flags
    held_individual: Flags


@dataclass(frozen=True, eq=False)
class Basis:
    """`columns` has an orthonormal row for each coefficient, and `root` maps onto those."""

    columns: Floats
    root: Floats
    mean: Floats

    @cached_property
    def true_effects(self) -> Floats:
        return self.columns @ self.mean

    @cached_property
    def misfit(self) -> Floats:
        """What the fitted terms cannot follow of the population's mean."""
        left = self.mean - self.true_effects @ self.columns
        return left if abs(left).max() > 1e-11 * abs(self.mean).max() else 0 * left

    @cached_property
    def leverage(self) -> Floats:
        return squares(self.columns, axis=0)


@dataclass(frozen=True, eq=False)
class Simulated:
    """`data` is the first sample, and `first` its fit. The request has the seed that was used."""

    request: SimulateRequest
    population: Population
    data: pl.DataFrame
    first: Estimator
    basis: Basis
    fits: Fits

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.population.notes + self.first.notes

    @cached_property
    def true_values(self) -> Floats:
        """The model's coefficients or, if the terms cannot follow it, those that come nearest."""
        root, effects = self.basis.root, self.basis.true_effects
        values = root @ effects
        dust = 1e-13 * np.linalg.norm(effects) * np.linalg.norm(root, axis=1)
        return np.where(abs(values) <= dust, 0, values)

    @cached_property
    def estimates(self) -> Floats:
        return self.true_values + self.fits.effects @ self.basis.root.T

    @cached_property
    def margins(self) -> Floats:
        return t_critical(self.request.level, self.first.fit.df_residual) * self.fits.std_errors

    @cached_property
    def covered(self) -> Flags:
        return abs(self.estimates - self.true_values) <= self.margins

    @cached_property
    def performance(self) -> list[Performance]:
        estimates = self.estimates
        columns = (
            self.true_values,
            estimates.mean(axis=0),
            estimates.std(axis=0, ddof=1) if len(estimates) > 1 else estimates[0] * np.nan,
            self.fits.std_errors.mean(axis=0),
            self.covered.mean(axis=0),
            (abs(estimates) > self.margins).mean(axis=0),
        )
        return list(map(Performance, self.first.terms, *(column.tolist() for column in columns)))

    def lines(self, rows: Indexes, samples: int) -> Floats:
        """The first few samples' fitted values at these rows."""
        effects = self.basis.true_effects + self.fits.effects[:samples]
        return effects @ self.basis.columns[:, rows]


def simulate(request: SimulateRequest) -> Simulated:
    _require_limits(request)
    if request.seed is None:
        request = replace(request, seed=fresh_seed())
    rng = np.random.default_rng(request.seed)
    population = Population.of(request, rng)
    if 0 < (request.sd or 0) < 1e-9 * abs(population.mean).max():
        raise SlopewiseError(
            f"{Mention('sd')} is too small to show beside the mean. Raise it, or use 0.", "sd"
        )
    outcome = to_figures(population.mean + population.errors(rng, 1)[0], request.sd or 0)
    data = population.predictors.with_columns(pl.Series(population.outcome, outcome))
    first = estimate(_fit_request(request, population, data))
    basis = _basis(first, population, request)
    drawn = _draws(population, rng, outcome - population.mean, request.repeats)
    batches = [_fitted(errors, basis, population, request, rng) for errors in drawn]
    fits = Fits(*map(np.concatenate, zip(*batches, strict=True)))
    return Simulated(request, population, data, first, basis, fits)


def _require_limits(request: SimulateRequest) -> None:
    if not 3 <= request.n <= MOST_ROWS:
        raise SlopewiseError(
            f"{Mention('n')} is {request.n:,}, and it runs from 3 to {MOST_ROWS:,}.", "n"
        )
    if request.repeats > (most := min(MOST_REPEATS, MOST_DRAWS // request.n)):
        raise SlopewiseError(
            f"{Mention('repeats')} is {request.repeats:,}, and with {request.n:,} rows the limit "
            f"is {most:,}.",
            "repeats",
        )
    if request.sd == 0 and (request.repeats > 1 or request.violate):
        raise SlopewiseError(
            f"With {Mention('sd', 0)} there is no error to repeat or to break. Give an SD above 0.",
            "sd",
        )


def _fit_request(
    request: SimulateRequest, population: Population, data: pl.DataFrame
) -> FitRequest:
    terms = request.terms or " + ".join(map(spell_name, population.sources))
    if "~" in (request.terms or ""):
        raise SlopewiseError(
            f"{Mention('terms')} takes only what follows the ~, such as 'age + sex'.", "terms"
        )
    return FitRequest(
        data=data,
        formula=f"{spell_name(population.outcome)} ~ {terms}",
        missing=tuple((name, ()) for name in data.columns),  # a draw of 999 is no code for a gap
        se=request.se,
        level=request.level,
        label=request.label,
        unit=request.unit,
    )


def _basis(first: Estimator, population: Population, request: SimulateRequest) -> Basis:
    fit = first.fit
    if fit.design.terms.offsets or fit.n < request.n or population.outcome in fit.design.predictors:
        message = (
            f"{Mention('terms')} needs a value in every row, and can hold neither the outcome nor "
            "an offset."
        )
        raise SlopewiseError(message, "terms")
    if len(first.terms) > (most := min(MOST_COEFFICIENTS, request.n - 1)):
        raise SlopewiseError(
            f"The fit has {len(first.terms):,} coefficients, and with {request.n:,} rows the limit "
            f"is {most}. Use fewer terms.",
            "terms",
        )
    if len(fit.solution.aliased):
        names = listing(fit.design.layout.names[at] for at in fit.solution.aliased)
        raise SlopewiseError(
            f"The other terms determine {names} in these rows. Give it other values with "
            f"{Mention('x')}.",
            "x",
        )
    projection = Projection(fit.design.layout, fit.solution)
    blocks = fit.rows_for("A simulation").each(
        lambda rows: [part.orthonormal() for part in projection.residuals(rows)]
    )
    columns = np.hstack([part for block in blocks for part in block])
    basis = Basis(columns, fit.least_squares.root[fit.design.shown], population.mean)
    if request.se == "HC3" and basis.leverage.max() > FULL_LEVERAGE:
        raise SlopewiseError(
            f"HC3 is undefined here, as one row decides a term. Raise {Mention('n')}.", "se"
        )
    return basis


def _draws(population: Population, rng: Generator, first: Floats, repeats: int) -> Iterator[Floats]:
    yield first[None]
    batch = max(1, _DRAWS_AT_ONCE // len(first))
    starts = range(1, repeats, batch)
    for done in reported(starts, len(starts)):
        yield population.errors(rng, min(batch, repeats - done))


def _fitted(
    errors: Floats, basis: Basis, population: Population, request: SimulateRequest, rng: Generator
) -> Fits:
    """The errors are fitted, not the outcomes: the mean adds the same to every sample."""
    columns, edge = basis.columns, population.edge
    effects = errors @ columns.T
    residuals = errors
    residuals -= effects @ columns
    residuals += basis.misfit
    df = request.n - len(columns)
    variances = squares(residuals, axis=1) / df
    roots = np.vstack([basis.root, columns[:, edge]])  # the coefficients, then the mean at the edge
    if request.se == "HC3":
        spreads = residuals**2 @ (roots @ columns / (1 - basis.leverage)).T ** 2
    else:
        spreads = np.outer(variances, squares(roots, axis=1))
    missed = effects @ columns[:, edge] - basis.misfit[edge]
    new = population.new_errors(rng, len(errors), edge)
    critical = t_critical(request.level, df)
    return Fits(
        effects,
        np.sqrt(spreads[:, :-1]),
        abs(missed) <= critical * np.sqrt(spreads[:, -1]),
        abs(missed - new) <= critical * np.sqrt(spreads[:, -1] + variances),
    )
