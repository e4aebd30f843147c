"""Questions put in Python to a fitted model of a mean. A result's class takes these as methods."""

from collections.abc import Sequence
from typing import Any, Protocol

import polars as pl

from slopewise.effects.answers import Answers
from slopewise.effects.model import MeanModel
from slopewise.request.options import items
from slopewise.results.records import asked_frames, hypothesis_record


class Askable(Protocol):
    def asking(self, **questions: Any) -> Answers[MeanModel]:
        """The same model's answers to these questions, in place of its own."""


def means(result: Askable, factor: str, *, balanced: bool = False) -> pl.DataFrame:
    """Adjusted means."""
    return _table(result, "means", means=factor, balanced=balanced)


def contrasts(result: Askable, factor: str, *, balanced: bool = False) -> pl.DataFrame:
    """The differences between adjusted means, with Tukey's adjustment."""
    return _table(result, "contrasts", means=factor, balanced=balanced)


def slopes(result: Askable, of: str, by: str, *, balanced: bool = False) -> pl.DataFrame:
    """Simple slopes. `by` is a factor, or a number with optional values: "age=20,30"."""
    return _table(result, "slopes", slopes=of, by=by, balanced=balanced)


def inverse(result: Askable, *outcomes: float) -> pl.DataFrame:
    """Read the one predictor off the line at these outcomes, with intervals."""
    return _table(result, "inverse", inverse=outcomes)


def test(result: Askable, *hypotheses: str | Sequence[str]) -> dict[str, Any]:
    """The F test that all the hypotheses hold, such as "age - 2 * lwt = 0"."""
    equations = [one for given in hypotheses for one in items(given)]
    return hypothesis_record(result.asking(test=equations))


def _table(result: Askable, name: str, **questions: Any) -> pl.DataFrame:
    return asked_frames(result.asking(**questions))[name]
