"""A request to compare two methods."""

from dataclasses import dataclass
from typing import Any

from slopewise.errors import SlopewiseError
from slopewise.request.base import REQUIRED_DATA, Request
from slopewise.request.model import level_option
from slopewise.request.options import Argument, commas, number, option

AGREEMENT = "Agreement"


def _variance_ratio(value: Any) -> float:
    if not 1e-12 <= (ratio := number(value)) <= 1e12:
        raise ValueError("a ratio of variances above 0, such as 1.5")
    return ratio


@dataclass(frozen=True, kw_only=True)
class AgreeRequest(Request):
    command = "agree"
    function = "agree"
    usage = (REQUIRED_DATA, Argument("columns", "A B", many=True))
    refused = dict.fromkeys(
        ("cluster", "within"),
        "is for several rows from one person, and these limits take each row as a different "
        "person. Keep one pair of readings from each.",
    )

    columns: tuple[str, ...] = ()

    scale: str | None = option(
        "Limits on", AGREEMENT, "difference|ratio",
        "The scale of the limits. Unless told, ratios if the spread grows with size.",
        choices={None: "Whichever fits", "difference": "Differences", "ratio": "Ratios"},
    )  # fmt: skip
    error_ratio: float = option(
        "Error variances, B / A", AGREEMENT, "1",
        "For Deming's line: the variance of B's errors over that of A's.", _variance_ratio,
        default=1,
    )  # fmt: skip
    bias_at: tuple[float, ...] = option(
        "Bias at", AGREEMENT, "VALUE[,VALUE]",
        "The bias at these readings of A, such as clinical decision levels, from Deming's line.",
        commas(number), default=(),
    )  # fmt: skip
    level: float = level_option(AGREEMENT)

    def __post_init__(self) -> None:
        if len(self.columns) != 2 or not all(isinstance(name, str) for name in self.columns):
            raise SlopewiseError(
                "Name two columns: the usual method's readings, then the new method's.", "columns"
            )

    def python_arguments(self, data: str) -> list[str]:
        return [data, *map(repr, self.columns)]
