"""A request for predictions from a saved model."""

from dataclasses import dataclass
from typing import ClassVar

from slopewise.request.base import Request
from slopewise.request.options import option, pairs, proportion

PREDICTION = "Prediction"


@dataclass(frozen=True, kw_only=True)
class PredictRequest(Request):
    """`data` holds the new rows."""

    command: ClassVar[str] = "predict"

    at: tuple[tuple[str, str], ...] = option(
        PREDICTION, "NAME=VALUE,...", "One new row, in place of NEW: age=30,smoke=yes.", pairs(str),
        default=(),
    )  # fmt: skip
    level: float | None = option(
        PREDICTION, "0.95", "The intervals' level, if not the fit's.", proportion
    )
