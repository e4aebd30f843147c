"""A request for a non-linear curve."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from slopewise.errors import SlopewiseError
from slopewise.request.base import flag
from slopewise.request.fit import MODEL, QUESTIONS, ModelRequest
from slopewise.request.options import commas, number, one_of, option, pairs

_UNRELATED = (
    "A curve takes its rows as independent. Fit each subject's rows with --where and compare their "
    "estimates, or fit a spline, as in slopewise fit DATA 'y ~ ns(x, 4)', which takes this option."
)
_CLASSICAL = (
    "A curve's intervals assume that its errors' variance is equal, or as --weights say. Take the "
    "logarithm of both sides, or fit a spline, as in slopewise fit DATA 'y ~ ns(x, 4)', which "
    "takes this option."
)
# Options of a linear fit that a curve lacks, and why.
LINEAR_ONLY = {
    "cluster": _UNRELATED,
    "order": _UNRELATED,
    "se": _CLASSICAL,
    "sampling_weights": "Survey weights need robust errors, which only slopewise fit gives.",
}


@dataclass(frozen=True, kw_only=True)
class CurveRequest(ModelRequest):
    command: ClassVar[str] = "curve"
    function: ClassVar[str] = "curve"

    start: tuple[tuple[str, float], ...] = option(
        MODEL, "NAME=VALUE,...", "Each parameter's starting value. Named curves need none.",
        pairs(number), default=(),
    )  # fmt: skip
    lower: tuple[tuple[str, float], ...] = option(
        MODEL, "NAME=VALUE,...", "The least that a parameter may be: bottom=0.", pairs(number),
        default=(),
    )  # fmt: skip
    upper: tuple[tuple[str, float], ...] = option(
        MODEL, "NAME=VALUE,...", "The most that a parameter may be: top=100.", pairs(number),
        default=(),
    )  # fmt: skip
    intervals: str = option(
        MODEL, "profile|wald", "The parameters' intervals. Wald's are quicker, and less accurate.",
        one_of("profile", "wald"), default="profile",
    )  # fmt: skip

    at: tuple[tuple[str, str], ...] = option(
        QUESTIONS, "NAME=VALUE,...", "Predict at these values: dose=5.", pairs(str), default=()
    )
    inverse: tuple[float, ...] = option(
        QUESTIONS, "Y[,Y...]", "Read the predictor off the curve at these outcomes.",
        commas(number), default=(),
    )  # fmt: skip

    @classmethod
    def make(cls, **given: Any) -> Self:
        for name, why in LINEAR_ONLY.items():
            if given.pop(name, None) is not None:
                raise SlopewiseError(f"{flag(name)} does not apply to a curve. {why}", name)
        return super().make(**given)
