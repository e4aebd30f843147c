"""A request for a study's size, its power or its smallest detectable effect."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.base import Request
from slopewise.request.model import NO_OBSERVED_POWER
from slopewise.request.options import (
    Argument,
    Reader,
    commas,
    number,
    option,
    options_of,
    whole,
)

MOST_PEOPLE = 10**9

GOAL = "The goal"
ARMS = "Two arms"
LINE = "A correlation or a slope"
TERMS = "Terms added to a model"


def _such_that(holds: Callable[[float], bool], wanted: str, read: Reader = number) -> Reader:
    def checked(value: Any) -> Any:
        if not holds(found := read(value)):
            raise ValueError(wanted)
        return found

    return checked


_effect = _such_that(lambda v: 1e-50 < abs(v) < 1e50, "a number other than 0")
_spread = _such_that(lambda v: 1e-50 < v < 1e50, "a number above 0")
_share = _such_that(lambda v: 0 < v < 1, "a share between 0 and 1, such as 0.25")
_count = _such_that(lambda v: v <= MOST_PEOPLE, f"a whole number up to {MOST_PEOPLE:,}", whole)


@dataclass(frozen=True, kw_only=True)
class PowerRequest(Request):
    command = "power"
    function = "power"
    usage = (Argument("finished", " ", many=True),)
    lacks = frozenset({"data", *options_of(Request)})
    refused = dict.fromkeys(
        ("estimate", "p_value"), f"would come from a finished study. {NO_OBSERVED_POWER}"
    )

    # A file or a fit, which is taken only to say why it cannot be.
    finished: tuple[object, ...] = ()

    n: int | None = option("People", GOAL, "N", "How many will be recruited, in all.", _count)
    power: float | None = option(
        "Power", GOAL, "0.8", "The chance of finding the effect, if it is there.",
        _such_that(lambda v: 0 < v <= 0.9999, "a chance up to 0.9999, such as 0.8"),
    )  # fmt: skip
    alpha: float = option(
        "Significance level", GOAL, "0.05", "The two-sided significance level.",
        _such_that(lambda v: 1e-10 <= v <= 0.5, "a level from 1e-10 to 0.5, such as 0.05"),
        default=0.05,
    )  # fmt: skip
    dropout: float = option(
        "Dropout", GOAL, "0.1", "The share of people who will give no outcome.",
        _such_that(lambda v: 0 <= v <= 0.95, "a share from 0 to 0.95: for 10%, 0.1"), default=0,
    )  # fmt: skip

    difference: float | None = option(
        "Difference", ARMS, "SIZE", "The smallest difference in means that matters.", _effect
    )
    sd: float | None = option(
        "SD of the outcome", ARMS, "SD",
        "The outcome's SD within an arm or, for a slope, about the line.", _spread,
    )  # fmt: skip
    baseline_r: float | None = option(
        "Correlation with baseline", ARMS, "R",
        "The outcome's correlation with a baseline value that is adjusted for.",
        _such_that(lambda v: abs(v) < 1, "a correlation between -1 and 1"),
    )  # fmt: skip
    ratio: float | None = option(
        "Allocation ratio", ARMS, "2", "People in the second arm for each in the first.",
        _such_that(lambda v: 0.01 <= v <= 100, "a number from 0.01 to 100: for 1:2, 2"),
    )  # fmt: skip

    r: float | None = option(
        "Correlation", LINE, "R", "The smallest correlation that matters.",
        _such_that(lambda v: 0 < abs(v) < 1, "a correlation between -1 and 1, other than 0"),
    )  # fmt: skip
    slope: float | None = option(
        "Slope", LINE, "SIZE", "The smallest slope that matters, per unit of x.", _effect
    )
    sd_x: float | None = option(
        "SD of x", LINE, "SD", "The predictor's SD, if it is observed.", _spread
    )
    x: tuple[float, ...] | None = option(
        "Values of x", LINE, "0,5,10", "The predictor's values, if you set them, used equally.",
        commas(_such_that(lambda v: abs(v) < 1e50, "numbers, such as 0,5,10")),
    )  # fmt: skip

    r2_change: float | None = option(
        "R² change", TERMS, "SHARE", "The R² that the tested terms add.", _share
    )
    r2: float | None = option("R²", TERMS, "SHARE", "The full model's R².", _share)
    tested: int | None = option(
        "Terms tested", TERMS, "N", "How many coefficients are tested together.", _count
    )
    predictors: int | None = option(
        "Predictors", TERMS, "N", "The full model's coefficients, without its intercept.", _count
    )

    def __post_init__(self) -> None:
        if self.finished or self.data is not None:
            raise SlopewiseError(f"power plans a study, and takes no data. {NO_OBSERVED_POWER}")
        if name := next((name for name in self.chosen() if name in self.lacks), None):
            raise SlopewiseError(f"power takes no data, so it has no {Mention(name)}.", name)
        if self.wanted_power <= self.alpha:
            raise SlopewiseError(
                f"{Mention('power')} must be above {Mention('alpha')}, which is the chance of a "
                "significant result with no effect at all.",
                "power",
            )

    @property
    def wanted_power(self) -> float:
        return self.power or 0.8

    def python_arguments(self, data: str) -> list[str]:
        return []
