"""A request for a non-linear curve."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from slopewise.mentions import Mention
from slopewise.request.calibration import Unknowns, calibrate_option, unknown_option
from slopewise.request.model import MODEL, ModelRequest, at_option, inverse_option
from slopewise.request.options import number, option, pairs

SEARCH = "Starting values and bounds"

_UNRELATED = (
    f"A curve takes its rows as independent. Fit each subject's rows with {Mention('where')} and "
    'compare their estimates, or fit a spline, as in slopewise fit DATA "y ~ ns(x, 4)", which '
    "takes this option."
)
_CLASSICAL = (
    f"A curve's intervals assume that its errors' variance is equal, or as {Mention('weights')} "
    'say. Take the logarithm of both sides, or fit a spline, as in slopewise fit DATA "y ~ ns(x, '
    '4)", which takes this option.'
)
# Options of a linear fit that a curve lacks, and why.
_LINEAR_ONLY = {
    "cluster": _UNRELATED,
    "order": _UNRELATED,
    "se": _CLASSICAL,
    "strata": "A survey's strata need design-based errors, which only slopewise fit gives.",
    "sampling_weights": "Survey weights need robust errors, which only slopewise fit gives.",
}


@dataclass(frozen=True, kw_only=True)
class CurveRequest(ModelRequest):
    command = "curve"
    function = "curve"
    refused: ClassVar[Mapping[str, str]] = {
        name: f"does not apply to a curve. {why}" for name, why in _LINEAR_ONLY.items()
    }

    start: tuple[tuple[str, float], ...] = option(
        "Starting values", SEARCH, "NAME=VALUE,...",
        "Each parameter's starting value. Named curves need none.", pairs(number), default=(),
        combine=",".join, hint="Such as: a=1, b=2. Named curves need none.",
    )  # fmt: skip
    lower: tuple[tuple[str, float], ...] = option(
        "Lower bounds", SEARCH, "NAME=VALUE,...", "The least that a parameter may be: bottom=0.",
        pairs(number), default=(),
    )  # fmt: skip
    upper: tuple[tuple[str, float], ...] = option(
        "Upper bounds", SEARCH, "NAME=VALUE,...", "The most that a parameter may be: top=100.",
        pairs(number), default=(),
    )  # fmt: skip
    intervals: str = option(
        "Intervals", MODEL, "profile|wald",
        "The parameters' intervals. Wald's are quicker, and less accurate.",
        choices={"profile": "Profile", "wald": "Wald"}, default="profile",
    )  # fmt: skip

    at: tuple[tuple[str, str], ...] = at_option()
    inverse: tuple[float, ...] = inverse_option()
    calibrate: bool = calibrate_option()
    unknown: Unknowns = unknown_option()
