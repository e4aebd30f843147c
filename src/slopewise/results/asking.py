"""Questions put in Python to a fitted model of a mean. A result's class takes these as methods."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from slopewise.effects.answers import Answers
from slopewise.effects.model import MeanModel
from slopewise.errors import SlopewiseError
from slopewise.request.base import read_option
from slopewise.request.model import MeanRequest
from slopewise.request.options import items, options_of
from slopewise.results.noted import NotedFrame, noted
from slopewise.results.records import asked_frames, hypothesis_record


class Askable(Protocol):
    def asking(self, **questions: Any) -> Answers[MeanModel]:
        """The same model's answers to these questions, in place of its own."""


def means(result: Askable, factor: str, *, balanced: bool = False) -> NotedFrame:
    """Adjusted means."""
    return _table(result, "means", means=factor, balanced=balanced)


def contrasts(result: Askable, factor: str, *, balanced: bool = False) -> NotedFrame:
    """The differences between adjusted means, with Tukey's adjustment."""
    return _table(result, "contrasts", means=factor, balanced=balanced)


def slopes(result: Askable, of: str, by: str, *, balanced: bool = False) -> NotedFrame:
    """Simple slopes. `by` is a factor, or a number with optional values: "age=20,30"."""
    return _table(result, "slopes", slopes=of, by=by, balanced=balanced)


def inverse(result: Askable, *outcomes: Any) -> NotedFrame:
    """Read the one predictor off the line at these outcomes, with intervals."""
    return _table(result, "inverse", inverse=outcomes_in(outcomes))


def outcomes_in(given: Iterable[Any]) -> tuple[float, ...]:
    """From inverse(2, 3), inverse([2, 3]) or inverse("2,3")."""
    spec = options_of(MeanRequest)["inverse"]
    if outcomes := tuple(one for some in given for one in read_option("inverse", spec, some)):
        return outcomes
    raise SlopewiseError("Give the outcomes to read the predictor at, such as inverse(2, 3).")


def test(result: Askable, *hypotheses: str | Sequence[str]) -> dict[str, Any]:
    """The F test that all the hypotheses hold, such as "age - 2 * lwt = 0"."""
    equations = [one for given in hypotheses for one in items(given)]
    return hypothesis_record(result.asking(test=equations))


def _table(result: Askable, name: str, **questions: Any) -> NotedFrame:
    answers = result.asking(**questions)
    return noted(asked_frames(answers)[name], answers.own_notes)
