"""What the requests for models share, and the options that other requests borrow from them."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Self, TypeAlias

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.base import DATA, Request
from slopewise.request.calibration import Unknowns, calibrate_option, unknown_option
from slopewise.request.options import (
    Argument,
    commas,
    decimal,
    decimals,
    each,
    number,
    one_of,
    option,
    pairs,
    proportion,
    records,
    text,
    typed_records,
)

NO_OBSERVED_POWER = (
    "Power worked out from a study's own estimate only restates its p-value, so it cannot show "
    "that a finished study was too small. The confidence interval shows which effects remain "
    "plausible."
)

TWO_SIDED_BOUND = (
    f"With {Mention('level', 0.9)}, each limit of an interval is a one-sided 95% bound."
)

WeightKind: TypeAlias = Literal["weights", "counts", "sampling_weights"]
WEIGHT_KINDS: tuple[WeightKind, ...] = ("weights", "counts", "sampling_weights")

TYPED = "Typed numbers, in place of DATA"
MODEL = "Model"
QUESTIONS = "Questions"
CHECKS = "Checks"

_ERRORS: dict[str | None, str] = {
    None: "The usual kind",
    "classical": "Classical",
    **{kind: f"Robust ({kind})" for kind in ("HC0", "HC1", "HC2", "HC3")},
    "HAC": "Newey–West (HAC)",
    **{kind: f"Clustered ({kind})" for kind in ("CR1", "CR2")},
}


def level_option(group: str) -> Any:
    return option(
        "Confidence level", group, "0.95", "The level of every interval.", proportion,
        default=0.95, choices={0.8: "80%", 0.9: "90%", 0.95: "95%", 0.99: "99%"}, hint="",
    )  # fmt: skip


def x_option() -> Any:
    return option("x", TYPED, "1,2,3", "The values of x, the predictor.", decimals)


def y_option() -> Any:
    return option("y", TYPED, "2,4,5", "The values of y, the outcome.", decimals)


def sums_option() -> Any:
    forms = "n=,x=,y=,xx=,yy=,xy= or n=,mean_x=,mean_y=,sd_x=,sd_y=,r="
    return option("Sums", TYPED, "SUMS", forms, pairs(decimal))


def weight_kind_of(request: Request) -> WeightKind | None:
    """Refuses more than one."""
    given = [kind for kind in WEIGHT_KINDS if getattr(request, kind, None)]
    if len(given) > 1:
        named = " and ".join(str(Mention(kind)) for kind in given)
        raise SlopewiseError(f"Choose one of {named}.", "weights")
    return given[0] if given else None


def counts_option() -> Any:
    return option(
        "Counts", MODEL, "COLUMN", "How many times each row occurred.", column="number",
        needs_rows=True,
    )  # fmt: skip


def sampling_weights_option() -> Any:
    return option(
        "Survey weights", MODEL, "COLUMN", "Survey weights: how many people each row stands for.",
        column="number", needs_rows=True,
    )  # fmt: skip


def cluster_option() -> Any:
    return option(
        "Clusters", MODEL, "COLUMN", "Rows that share this column's value are related.",
        column="any", needs_rows=True,
    )  # fmt: skip


def strata_option() -> Any:
    return option(
        "Survey strata", MODEL, "COLUMN",
        "A survey's strata. Any clusters are the sampling units inside them.", column="any",
        needs_rows=True,
    )  # fmt: skip


def at_option(group: str = QUESTIONS) -> Any:
    return option(
        "Predict", group, "NAME=VALUE,...",
        "Predict at these values: age=30,smoke=yes. Repeat it for other people.", records,
        default=(), combine=",".join, write=typed_records, question=True,
    )  # fmt: skip


def alternative_option(group: str, help: str, question: bool = False) -> Any:
    choices = {None: "Two-sided", "less": "One-sided: less", "greater": "One-sided: greater"}
    return option("Alternative", group, "less|greater", help, choices=choices, question=question)


def side_of(alternative: str | None) -> int:
    """The sign that a one-sided test looks for, or 0 for a two-sided test."""
    return {None: 0, "less": -1, "greater": 1}[alternative]


def inverse_option() -> Any:
    return option(
        "Inverse prediction", QUESTIONS, "Y[,Y...]",
        "Read the predictor off the fit at these outcomes.", commas(number), default=(),
        question=True,
    )  # fmt: skip


def _positive(value: Any) -> float:
    if (size := number(value)) <= 0:
        raise ValueError("numbers above 0")
    return size


def _sign(value: Any) -> object:
    return one_of("+", "-")({"positive": "+", "negative": "-", 1: "+", -1: "-"}.get(value, value))


@dataclass(frozen=True, kw_only=True)
class ModelRequest(Request):
    """A formula, and how its rows are weighed."""

    usage = (DATA, Argument("formula", "[FORMULA]"))

    formula: str | None = None

    weights: str | None = option(
        "Precision weights", MODEL, "COLUMN", "Precision weights: 1 / each row's variance.",
        column="number", needs_rows=True,
    )  # fmt: skip
    counts: str | None = counts_option()
    level: float = level_option(MODEL)

    def __post_init__(self) -> None:
        if not isinstance(self.formula, str | None):
            raise SlopewiseError("The formula comes first and is text, such as 'y ~ x'.", "formula")
        weight_kind_of(self)

    @classmethod
    def from_command(cls, **given: Any) -> Self:
        data, formula = given.get("data"), given.get("formula")
        if data and "~" in data and formula is None and given.get("x"):
            given |= {"data": None, "formula": data}
        elif data and "~" in data and formula and "~" not in formula:
            raise SlopewiseError(
                f'The data comes first: slopewise {cls.command} {formula} "{data}"'
            )
        return cls.make(**given)

    @property
    def weight_kind(self) -> WeightKind | None:
        return weight_kind_of(self)

    @property
    def label_columns(self) -> tuple[str, ...]:
        """Those that only group the rows, and are read as labels whatever they look like."""
        return ()

    @property
    def order_columns(self) -> tuple[str, ...]:
        """Those that put the rows in order."""
        return ()

    def positional(self) -> dict[str, Any]:
        implied = self.data is None and self.formula == "y ~ x"
        return {} if implied else super().positional()

    def python_arguments(self, data: str) -> list[str]:
        if self.data is None:
            return [repr(formula) for formula in self.positional().values()]
        return [repr(self.formula), data]


@dataclass(frozen=True, kw_only=True)
class ErrorsRequest(ModelRequest):
    """With a choice of standard errors."""

    sampling_weights: str | None = sampling_weights_option()
    se: str | None = option(
        "Standard errors", MODEL, "KIND",
        "Standard errors: classical, HC0 to HC3, HAC, CR1 or CR2.", choices=_ERRORS,
    )  # fmt: skip
    cluster: str | None = cluster_option()
    strata: str | None = strata_option()
    order: str | None = option(
        "Time order", CHECKS, "COLUMN", "The rows' order in time, for independence and HAC.",
        column="time", needs_rows=True,
    )  # fmt: skip

    @property
    def residual_weights(self) -> str | None:
        """The weights by whose root a residual is multiplied. Counts only repeat it."""
        return self.weights or self.sampling_weights

    @property
    def label_columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.cluster, self.strata) if name)

    @property
    def order_columns(self) -> tuple[str, ...]:
        return (self.order,) if self.order else ()


@dataclass(frozen=True, kw_only=True)
class MeanRequest(ErrorsRequest):
    """With the questions that any model of a mean can answer."""

    x: tuple[Decimal, ...] | None = x_option()
    y: tuple[Decimal, ...] | None = y_option()
    sums: tuple[tuple[str, Decimal], ...] | None = sums_option()

    at: tuple[tuple[str, str], ...] = at_option()
    inverse: tuple[float, ...] = inverse_option()
    calibrate: bool = calibrate_option()
    unknown: Unknowns = unknown_option()
    exposure: str | None = option(
        "Main exposure", QUESTIONS, "TERM", "Lead with this term, crude and adjusted.",
        question=True, column="predictor",
    )  # fmt: skip
    randomised: bool = option(
        "Randomised", QUESTIONS, None, "The exposure was randomised, so its effect is a cause.",
        question=True,
    )  # fmt: skip
    per: tuple[tuple[str, float], ...] = option(
        "Effect per step", QUESTIONS, "COLUMN=STEP", "Give an effect per step: age=10.",
        pairs(_positive), default=(), repeats=True, question=True, hint="Such as: age=10",
    )  # fmt: skip
    expect: tuple[tuple[str, str], ...] = option(
        "Expected sign", QUESTIONS, "COLUMN=+|-", "The sign that you expect of a slope.",
        pairs(_sign), default=(), repeats=True, question=True, hint="Such as: age=+",
    )  # fmt: skip
    anova: int | None = option(
        "ANOVA table", QUESTIONS, "1|2|3", "Show this type of ANOVA.", question=True,
        choices={None: "None", **{kind: f"Type {kind}" for kind in (1, 2, 3)}},
    )  # fmt: skip
    means: str | None = option(
        "Adjusted means", QUESTIONS, "FACTOR", "Adjusted means, with Tukey contrasts.",
        question=True, column="predictor",
    )  # fmt: skip
    balanced: bool = option(
        "Balanced means", QUESTIONS, None,
        "Weigh other factors' levels equally, as R and SPSS do.", question=True,
    )  # fmt: skip
    slopes: str | None = option(
        "Simple slopes", QUESTIONS, "COLUMN", "This column's slope at each value of --by.",
        question=True, column="predictor",
        hint="This predictor's slope in each group, which you choose below.",
    )  # fmt: skip
    by: str | None = option(
        "By group", QUESTIONS, "COLUMN[=VALUES]", "A factor, or a number: age=20,30,40.",
        question=True, column="predictor", hint="",
    )  # fmt: skip
    test: tuple[str, ...] = option(
        "Hypothesis", QUESTIONS, "HYPOTHESIS",
        "Such as 'a - 2 * b = 0'. Repeat it for a joint test.", each(text), default=(),
        repeats=True, question=True,
        hint="Such as: age - 2 * lwt = 0. Put ; between several for a joint test.",
    )  # fmt: skip
    alternative: str | None = alternative_option(
        QUESTIONS, "A one-sided test of the hypothesis, the exposure or the only predictor.", True
    )
