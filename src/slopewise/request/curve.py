"""A request for a non-linear curve."""

from dataclasses import dataclass
from typing import ClassVar

from slopewise.request.fit import MODEL, QUESTIONS, ModelRequest
from slopewise.request.options import commas, number, one_of, option, pairs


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
