"""`simulate`, `exercise`, and the results that they give."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from slopewise.api.linear import Fit
from slopewise.api.output import Page, PathLike, as_html, as_text, plain, write_report
from slopewise.document.blocks import Document
from slopewise.errors import SlopewiseError
from slopewise.explain.exercise import key_document, problem_document
from slopewise.explain.figures.names import figure_named
from slopewise.explain.simulation import simulation_document
from slopewise.explain.simulation_figures import simulation_figures
from slopewise.inference import simulation
from slopewise.inference.answers import answer
from slopewise.inference.estimator import estimate
from slopewise.models.exercises import Problem, invent
from slopewise.models.fitting import typed_frame
from slopewise.notes import Note
from slopewise.request.fit import FitRequest
from slopewise.request.teaching import ExerciseRequest, SimulateRequest

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def simulate(model: str, **options: Any) -> "Simulation":
    """Draw from a stated model, such as `simulate("sbp = 6 * age", sd=5, x="age = 1:10")`.

    Keywords take the names of the options of `slopewise simulate`: `n`, `repeats` and so on.
    """
    return Simulation(simulation.simulate(SimulateRequest.make(model=model, **options)))


def exercise(seed: int | None = None, **options: Any) -> "Exercise":
    """A practice problem on invented data. `n` sets its rows, and `given="sums"` hides them."""
    return Exercise(invent(ExerciseRequest.make(seed=seed, **options)))


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    result: simulation.Simulated

    __repr__ = as_text
    _repr_html_ = as_html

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
        return Fit(answer(self.result.first))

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

    def plot(self, name: str | None = None) -> "Figure":
        """A matplotlib figure: "lines" or, with repeats, "distribution" or "intervals"."""
        from slopewise.render.figures import draw

        if not (figures := simulation_figures(self.result)):
            raise SlopewiseError("A figure needs a single predictor, or repeats.", "repeats")
        return draw(figures[figure_named(name or next(iter(figures)), figures)].plot)

    def document(self) -> Document:
        return simulation_document(self.result)

    def report(self, path: PathLike) -> None:
        write_report(self.document(), path, ())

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
class Exercise:
    """It prints as the problem alone. `key()` gives the answers."""

    problem: Problem

    __repr__ = as_text
    _repr_html_ = as_html

    @property
    def request(self) -> ExerciseRequest:
        """It has the seed, even if none was given."""
        return self.problem.request

    @property
    def data(self) -> pl.DataFrame:
        return typed_frame(FitRequest(x=self.problem.x, y=self.problem.y))

    @cached_property
    def fit(self) -> Fit:
        return Fit(answer(estimate(self.problem.fit_request())))

    def key(self) -> Page:
        """Short answers, then the worked solution."""
        return Page(key_document(self.problem, self.fit.answers))

    def document(self) -> Document:
        return problem_document(self.problem)

    def report(self, path: PathLike) -> None:
        """Write the problem. `key().report(path)` writes the key."""
        write_report(self.document(), path, ())

    def to_dict(self) -> dict[str, Any]:
        """The seed and the data, with the keys of its fit."""
        return {"seed": self.request.seed, "data": plain(self.data), **self.fit.to_dict()}
