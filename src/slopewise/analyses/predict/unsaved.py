"""Scores for a fit that was never saved. Each kind of fit takes `score` as a method."""

from typing import TYPE_CHECKING, Any

from slopewise.results.result import Predicting

if TYPE_CHECKING:
    from slopewise.analyses.predict.result import PredictionResult


def score(result: Predicting, new: Any, **options: Any) -> "PredictionResult":
    """How well it predicts a table that has the outcome. The result has `scores` and `plot`."""
    from slopewise.analyses.predict.result import scored_result

    return scored_result(result.predictor, None, new, options)
