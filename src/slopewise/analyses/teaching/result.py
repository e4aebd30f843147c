"""`simulate`, `exercise`, and the results that they give."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Unpack, overload

import numpy as np
import polars as pl

from slopewise.analyses import registry
from slopewise.analyses.linear.estimator import estimate
from slopewise.analyses.linear.result import Fit
from slopewise.analyses.teaching import simulation
from slopewise.analyses.teaching.exercise_pages import key_document, problem_document
from slopewise.analyses.teaching.exercises import Problem, invent
from slopewise.analyses.teaching.request import ExerciseRequest, SimulateRequest
from slopewise.analyses.teaching.simulation_figures import simulation_gallery
from slopewise.analyses.teaching.simulation_screen import simulation_document
from slopewise.caching import cached_property
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.notes import Note
from slopewise.request.options import fresh_seed
from slopewise.results.output import Page, Presented
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables.source import Table

if TYPE_CHECKING:
    from slopewise.analyses.keywords import SimulateKeywords
    from slopewise.analyses.teaching.class_set import ClassSet


def simulate(model: str, **options: "Unpack[SimulateKeywords]") -> "Simulation":
    """Draw from a stated model, such as `simulate("sbp = 6 * age", sd=5, x="age = 1:10")`.

    Keywords take the names of the options of `slopewise simulate`: `n`, `repeats` and so on.
    """
    result: Simulation = registry.call("simulate", model=model, **options)
    return result


@overload
def exercise(seed: int | None = None, *, students: int, **options: Any) -> "ClassSet": ...
@overload
def exercise(seed: int | None = None, *, students: None = None, **options: Any) -> "Exercise": ...
def exercise(seed: int | None = None, **options: Any) -> Any:
    """A practice problem on invented data, or with `students` a different one for each.

    `n` sets its rows, `given="sums"` hides them, and `predictors=2` makes it multiple regression.
    """
    return registry.call("exercise", seed=seed, **options)


def run_simulation(request: SimulateRequest, table: Table | None = None) -> "Simulation":
    return Simulation(simulation.simulate(request))


def run_exercise(request: ExerciseRequest, table: Table | None = None) -> "Exercise":
    if request.seed is None:
        request = replace(request, seed=fresh_seed())
    return Exercise(request, invent(request, np.random.default_rng(request.seed)))


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Presented):
    result: simulation.Simulated

    finding = None

    @property
    def request(self) -> SimulateRequest:
        """It has the seed, even if none was given."""
        return self.result.request

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.result.notes

    @property
    def data(self) -> pl.DataFrame:
        """The first sample."""
        return self.result.data

    @cached_property
    def fit(self) -> Fit:
        """The first sample's fit."""
        return Fit.of(self.result.first)

    @cached_property
    def estimates(self) -> pl.DataFrame:
        """A row for each coefficient of each sample."""
        result = self.result
        samples, terms = np.indices(result.estimates.shape).reshape(2, -1)
        estimates, margins = result.estimates.ravel(), result.margins.ravel()
        columns = {
            "sample": samples + 1,
            "term": pl.Series(result.first.terms).gather(terms),
            "estimate": estimates,
            "std_error": result.fits.std_errors.ravel(),
            "conf_low": estimates - margins,
            "conf_high": estimates + margins,
            "covered": result.covered.ravel(),
        }
        return pl.DataFrame(columns)

    @property
    def performance(self) -> pl.DataFrame:
        """Each coefficient's true value, and its spread, coverage and power over the samples."""
        return pl.DataFrame(plain(self.result.performance))

    def document(self) -> Document:
        return simulation_document(self.result)

    def sections(self) -> Report:
        return Report.of_handout(self.document())

    @property
    def gallery(self) -> Gallery:
        return simulation_gallery(self.result)

    def row_tables(self) -> list[pl.DataFrame]:
        return [self.data]

    def to_dict(self) -> dict[str, Any]:
        request = self.request
        record = {
            "seed": request.seed,
            "n": request.n,
            "repeats": request.repeats,
            "coefficients": self.fit.coefficients,
            "performance": self.result.performance,
            "notes": self.notes,
        }
        return dict(plain(record))


@dataclass(frozen=True, eq=False, repr=False)
class Exercise(Presented):
    """It prints as the problem alone. `key()` gives the answers. `request` has the seed."""

    request: ExerciseRequest
    problem: Problem

    finding = None
    gallery = Gallery()
    notes: ClassVar[tuple[Note, ...]] = ()

    @property
    def data(self) -> pl.DataFrame:
        return self.problem.data

    def row_tables(self) -> list[pl.DataFrame]:
        return [self.data]

    @cached_property
    def fit(self) -> Fit:
        return Fit.of(estimate(self.problem.fit_request()))

    def key(self) -> Page:
        """Short answers, then the worked solution."""
        return Page(key_document(self.request.seed, self.problem, self.fit.answers))

    def document(self) -> Document:
        return problem_document(self.request.seed, self.problem)

    def sections(self) -> Report:
        """The problem. `key().report(path)` writes the key."""
        return Report.of_handout(self.document())

    def to_dict(self) -> dict[str, Any]:
        """The seed and the data, with the keys of its fit."""
        return {"seed": self.request.seed, "data": plain(self.data), **self.fit.to_dict()}
