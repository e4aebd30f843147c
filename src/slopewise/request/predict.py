"""A request for predictions from any model."""

from dataclasses import dataclass

from slopewise.request.base import Request
from slopewise.request.model import at_option
from slopewise.request.options import option, proportion

PREDICTION = "Prediction"


@dataclass(frozen=True, kw_only=True)
class PredictRequest(Request):
    """`data` holds the new rows."""

    at: tuple[tuple[str, str], ...] = at_option(PREDICTION)
    level: float | None = option(
        "Confidence level",
        PREDICTION,
        "0.95",
        "The intervals' level, if not the fit's.",
        proportion,
    )
