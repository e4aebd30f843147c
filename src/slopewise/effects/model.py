"""What a model of a mean must give, to have effects, means, slopes, predictions and reports.

A *row* of the model has a value for each of its design's columns, less their origin, with the
constant first and the outcome last. The mean at some values is such a row, and every effect is a
difference of rows. So a model need only estimate and test rows, which come side by side.
"""

from collections.abc import Iterator, Sequence
from typing import Protocol

from slopewise.design.design import Design
from slopewise.design.sample import Sample
from slopewise.design.tally import Tally
from slopewise.effects.estimates import Estimates, FTest
from slopewise.effects.prediction import Predictor
from slopewise.notes import Note
from slopewise.numerics.arrays import Floats
from slopewise.numerics.summary import Summary
from slopewise.numerics.twofold import Numbers
from slopewise.request.model import MeanRequest, ModelRequest


class Coordinates(Protocol):
    @property
    def origin(self) -> Floats:
        """What is taken from each column."""

    @property
    def delicate(self) -> bool:
        """Whether rows need twice the usual digits."""


class Sampled(Protocol):
    """The rows that a model of any kind was fitted to. Sums alone have no `sample`."""

    @property
    def request(self) -> ModelRequest: ...
    @property
    def design(self) -> Design: ...
    @property
    def tally(self) -> Tally: ...
    @property
    def sample(self) -> Sample | None: ...
    @property
    def n(self) -> int: ...


class Fitted(Sampled, Protocol):
    """With what it takes to make rows at chosen values, and to average over the sample."""

    @property
    def summary(self) -> Summary: ...
    @property
    def coordinates(self) -> Coordinates: ...
    @property
    def rank(self) -> int: ...
    @property
    def spans_constant(self) -> bool: ...

    def rows_for(self, purpose: str) -> Sample:
        """The sample, or a refusal that names the purpose."""

    def on(self, sample: Sample) -> "Fitted":
        """The same fit, to be averaged over other rows."""


class MeanModel(Protocol):
    @property
    def request(self) -> MeanRequest: ...
    @property
    def fit(self) -> Fitted: ...
    @property
    def notes(self) -> tuple[Note, ...]: ...
    @property
    def predictor(self) -> Predictor: ...

    @property
    def terms(self) -> list[str]:
        """The coefficients' names."""

    @property
    def coefficients(self) -> Estimates: ...
    @property
    def r_squared(self) -> float: ...
    @property
    def is_exact(self) -> bool: ...

    @property
    def overall(self) -> FTest:
        """The test that no predictor matters."""

    def estimates(self, rows: Numbers) -> Estimates:
        """NaN for a row that the data cannot estimate."""

    def test(self, rows: Numbers) -> FTest:
        """The joint test that these rows are all zero, as far as the data can estimate them.

        Rows that others imply count once.
        """

    def test_terms(self, terms: Sequence[int]) -> FTest:
        """The test of what these terms add to all the others."""

    def with_terms(self, terms: tuple[tuple[int, ...], ...]) -> "MeanModel":
        """A model of the same kind and the same rows, with an intercept and just these terms."""

    @property
    def errors_note(self) -> str | None:
        """For the foot of a table: which standard errors these are, unless the usual ones."""

    def method_sentences(self) -> Iterator[str]:
        """For Methods: what a reader must know of how it was fitted, beyond its formula."""
