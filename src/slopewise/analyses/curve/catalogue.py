"""The named curves, which find their own starting values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats


class Parameter(NamedTuple):
    """`trials` gives values worth trying, from the predictor's distinct values in order.

    A parameter without them enters the curve linearly, and is solved for.
    In `unit` and `meaning`, x is the predictor and y the outcome.
    """

    name: str
    unit: Literal["x", "y", ""]
    meaning: str
    trials: Callable[[Floats], Floats] | None = None


class Period(NamedTuple):
    """A half-life or doubling time: log 2 over the rate that `rate` makes of a parameter."""

    name: str
    parameter: str
    rate: Callable[[Floats], Floats] = np.positive


class Oddity(NamedTuple):
    """Values at which a curve is not what its name and its parameters' meanings say.

    `holds` takes the values in order, and `text` has a place for each parameter's name.
    """

    code: str
    holds: Callable[..., bool]
    text: str


@dataclass(frozen=True)
class NamedCurve:
    """`expression` is in x and the parameters. `phrase` is what a paper calls the curve.

    Where two sets of values draw the same curve, `usual` is true of the one to report.
    """

    name: str
    title: str
    phrase: str
    expression: str
    parameters: tuple[Parameter, ...]
    usual: Callable[[Mapping[str, Any]], Any] | None = None
    period: Period | None = None
    oddity: Oddity | None = None

    @property
    def has_origin(self) -> bool:
        """Whether it matters where x is 0. A curve with a midpoint can lie anywhere."""
        return all(parameter.name != "xmid" for parameter in self.parameters)


def _amounts(x: Floats) -> Floats:
    """From below the least dose to above the greatest, evenly in the logarithm."""
    sizes = abs(x[x != 0])
    return np.geomspace(sizes.min() / 4, sizes.max() * 4, 24)


def _places(x: Floats) -> Floats:
    """Among the values, however they bunch, and a little beyond them."""
    among = np.interp(np.linspace(0, len(x) - 1, 14), np.arange(len(x)), x)
    return np.concatenate([among, x[0] + np.ptp(x) * np.linspace(-0.3, 1.3, 10)])


def _rates(x: Floats) -> Floats:
    """From nearly straight over the whole range to nearly finished between the first values."""
    fastest = max(30 / np.ptp(x), 1 / (x[1] - x[0]))
    return np.geomspace(0.1 / np.ptp(x), fastest, 30)


def _either_way(values: Floats) -> Floats:
    return np.concatenate([values, -values])


def _signed_rates(x: Floats) -> Floats:
    return _either_way(_rates(x))


def _widths(x: Floats) -> Floats:
    return _either_way(1 / _rates(x)[8::3])


def _hill_slopes(_: Floats) -> Floats:
    return _either_way(np.geomspace(0.3, 10, 8))


_LIMIT = "the limit that {y} approaches"
_HALF_LIMIT = "the {x} at which {y} is half of its limit"
_INITIAL = "{y} where {x} is 0"
_WIDTH = "the step in {x} from halfway to 73% of the way"
_POLE = Oddity(
    "negative_constant",
    lambda _, constant: constant < 0,
    "{1} is negative: the curve has a pole, and does not rise from 0 to level off. Try another "
    "shape.",
)
_SWAPPED = Oddity(
    "swapped_plateaus",
    lambda bottom, top, *_: bottom > top,
    "The plateaus are the other way round: {0} is the upper and {1} the lower, so {3} is "
    "positive if the curve falls.",
)


def _negative_rate(meaning: str) -> Oddity:
    return Oddity("negative_rate", lambda *given: given[-1] < 0, f"The rate is negative: {meaning}")


_CURVES = (
    NamedCurve(
        "michaelis_menten",
        "Michaelis–Menten",
        "Michaelis–Menten",
        "Vmax * x / (Km + x)",
        (Parameter("Vmax", "y", _LIMIT), Parameter("Km", "x", _HALF_LIMIT, _amounts)),
        oddity=_POLE,
    ),
    NamedCurve(
        "dose_response",
        "Dose–response",
        "log-logistic",
        "bottom + (top - bottom) / (1 + (EC50 / x)^hill)",
        (
            Parameter("bottom", "y", "the lower plateau of {y}"),
            Parameter("top", "y", "the upper plateau of {y}"),
            Parameter(
                "EC50", "x", "the {x} at which {y} is halfway between the plateaus", _amounts
            ),
            Parameter("hill", "", "the Hill slope, negative if the curve falls", _hill_slopes),
        ),
        usual=lambda values: values["bottom"] <= values["top"],
        oddity=_SWAPPED,
    ),
    NamedCurve(
        "exponential_growth",
        "Exponential growth",
        "exponential growth",
        "initial * exp(rate * x)",
        (
            Parameter("initial", "y", _INITIAL),
            Parameter("rate", "", "the relative growth per unit of {x}", _signed_rates),
        ),
        period=Period("doubling time", "rate"),
        oddity=_negative_rate("the curve decays. exponential_decay() gives its half-life."),
    ),
    NamedCurve(
        "exponential_decay",
        "Exponential decay",
        "exponential decay",
        "initial * exp(-rate * x)",
        (
            Parameter("initial", "y", _INITIAL),
            Parameter("rate", "", "the relative loss per unit of {x}", _signed_rates),
        ),
        period=Period("half-life", "rate"),
        oddity=_negative_rate("the curve grows. exponential_growth() gives its doubling time."),
    ),
    NamedCurve(
        "exponential_plateau",
        "Exponential approach to a plateau",
        "asymptotic exponential",
        "plateau + (initial - plateau) * exp(-rate * x)",
        (
            Parameter("initial", "y", _INITIAL),
            Parameter("plateau", "y", _LIMIT),
            Parameter("rate", "", "how fast the gap closes, per unit of {x}", _signed_rates),
        ),
        period=Period("half-life", "rate"),
        oddity=_negative_rate("the curve gets ever steeper, and approaches no plateau."),
    ),
    NamedCurve(
        "SSmicmen",
        "Michaelis–Menten",
        "Michaelis–Menten",
        "Vm * x / (K + x)",
        (Parameter("Vm", "y", _LIMIT), Parameter("K", "x", _HALF_LIMIT, _amounts)),
        oddity=_POLE,
    ),
    NamedCurve(
        "SSlogis",
        "Logistic curve",
        "logistic",
        "Asym / (1 + exp((xmid - x) / scal))",
        (
            Parameter("Asym", "y", _LIMIT),
            Parameter("xmid", "x", _HALF_LIMIT, _places),
            Parameter("scal", "x", _WIDTH, _widths),
        ),
    ),
    NamedCurve(
        "SSfpl",
        "Four-parameter logistic curve",
        "logistic",
        "A + (B - A) / (1 + exp((xmid - x) / scal))",
        (
            Parameter("A", "y", "the plateau of {y} at one end"),
            Parameter("B", "y", "the plateau of {y} at the other end"),
            Parameter("xmid", "x", "the {x} at which {y} is halfway between the plateaus", _places),
            Parameter("scal", "x", _WIDTH, _widths),
        ),
        usual=lambda values: values["scal"] > 0,
    ),
    NamedCurve(
        "SSasymp",
        "Asymptotic regression",
        "asymptotic exponential",
        "Asym + (R0 - Asym) * exp(-exp(lrc) * x)",
        (
            Parameter("Asym", "y", _LIMIT),
            Parameter("R0", "y", _INITIAL),
            Parameter("lrc", "", "the logarithm of the rate", lambda x: np.log(_rates(x))),
        ),
        period=Period("half-life", "lrc", np.exp),
    ),
)
NAMED_CURVES: Mapping[str, NamedCurve] = {curve.name: curve for curve in _CURVES}
