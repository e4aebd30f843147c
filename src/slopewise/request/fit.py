"""A request for a linear model."""

from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from typing import Any, ClassVar, Literal, TypeAlias

from slopewise.errors import SlopewiseError
from slopewise.request.base import Request, flag, options_of
from slopewise.request.options import (
    commas,
    each,
    items,
    number,
    one_of,
    option,
    pairs,
    proportion,
    text,
)

WeightKind: TypeAlias = Literal["weights", "counts", "sampling_weights"]
WEIGHT_KINDS: tuple[WeightKind, ...] = ("weights", "counts", "sampling_weights")

TYPED = "Typed numbers, in place of DATA and FORMULA"
MODEL = "Model"
QUESTIONS = "Questions"
CHECKS = "Checks"
PENALTY = "Ridge and lasso"


def decimal(value: Any) -> Decimal:
    """Exactly the number typed: 0.1 is one tenth."""
    try:
        exact = Decimal(str(value).strip().replace("−", "-"))
    except InvalidOperation:
        raise ValueError("plain numbers, such as 1234.5") from None
    if not exact.is_finite() or (exact and not -100 < exact.adjusted() < 100):
        raise ValueError("numbers between 1e-99 and 1e99 in size")
    return exact


def decimals(value: Any) -> tuple[Decimal, ...]:
    """Numbers separated by commas, or else by spaces or semicolons."""
    if isinstance(value, str):
        parts = (
            value.strip().strip(",").split(",") if "," in value else value.replace(";", " ").split()
        )
        if any(len(part.split()) > 1 or ";" in part for part in parts):
            raise ValueError("numbers with a decimal point and commas between them, like 1.5,2,3")
        value = parts
    return tuple(decimal(item) for item in items(value))


def _share(value: Any) -> float:
    if not 0 <= (share := number(value)) <= 1:
        raise ValueError("a number from 0 (ridge) to 1 (lasso)")
    return share


def _positive(value: Any) -> float:
    if (size := number(value)) <= 0:
        raise ValueError("numbers above 0")
    return size


def _folds(value: Any) -> int | str:
    return int(value) if str(value).isdecimal() else text(value)


def _sign(value: Any) -> object:
    return one_of("+", "-")({"positive": "+", "negative": "-", 1: "+", -1: "-"}.get(value, value))


@dataclass(frozen=True, kw_only=True)
class ModelRequest(Request):
    """What linear models and curves share."""

    formula: str | None = field(default=None)
    weights: str | None = option(MODEL, "COLUMN", "Precision weights: 1 / each row's variance.")
    counts: str | None = option(MODEL, "COLUMN", "How many times each row occurred.")
    level: float = option(MODEL, "0.95", "The level of every interval.", proportion, default=0.95)

    def __post_init__(self) -> None:
        if not isinstance(self.formula, str | None):
            raise SlopewiseError("The formula comes first and is text, such as 'y ~ x'.", "formula")
        given = [flag(kind) for kind in WEIGHT_KINDS if getattr(self, kind, None)]
        if len(given) > 1:
            raise SlopewiseError(f"Choose one of {' and '.join(given)}.", "weights")

    @property
    def weight_kind(self) -> WeightKind | None:
        return next((kind for kind in WEIGHT_KINDS if getattr(self, kind, None)), None)

    def arguments(self) -> list[str]:
        implied = self.data is None and self.formula == "y ~ x"
        return [self.formula] if self.formula and not implied else []

    def python_arguments(self, data: str) -> list[str]:
        return [*map(repr, self.arguments())] if self.data is None else [repr(self.formula), data]


@dataclass(frozen=True, kw_only=True)
class LinearRequest(ModelRequest):
    """What one linear model and a comparison of several share."""

    sampling_weights: str | None = option(MODEL, "COLUMN", "Survey weights. They imply --se HC1.")
    se: str | None = option(
        MODEL, "KIND", "Standard errors: classical, HC0 to HC3, HAC, CR1 or CR2.",
        one_of("classical", "HC0", "HC1", "HC2", "HC3", "HAC", "CR1", "CR2"),
    )  # fmt: skip
    cluster: str | None = option(
        MODEL, "COLUMN", "Rows that share this column's value are related."
    )
    order: str | None = option(
        CHECKS, "COLUMN", "The rows' order in time, for independence and HAC."
    )

    @property
    def residual_weights(self) -> str | None:
        """The weights by whose root a residual is multiplied. Counts only repeat it."""
        return self.weights or self.sampling_weights


@dataclass(frozen=True, kw_only=True)
class FitRequest(LinearRequest):
    command: ClassVar[str] = "fit"
    function: ClassVar[str] = "lm"

    x: tuple[Decimal, ...] | None = option(TYPED, "1,2,3", "The predictor's values.", decimals)
    y: tuple[Decimal, ...] | None = option(TYPED, "2,4,5", "The outcome's values.", decimals)
    sums: tuple[tuple[str, Decimal], ...] | None = option(
        TYPED, "SUMS", "n=,x=,y=,xx=,yy=,xy= or n=,mean_x=,mean_y=,sd_x=,sd_y=,r=", pairs(decimal)
    )

    at: tuple[tuple[str, str], ...] = option(
        QUESTIONS, "NAME=VALUE,...", "Predict at these values: age=30,smoke=yes.", pairs(str),
        default=(),
    )  # fmt: skip
    inverse: tuple[float, ...] = option(
        QUESTIONS, "Y[,Y...]", "Read the predictor off the line at these outcomes.", commas(number),
        default=(),
    )  # fmt: skip
    exposure: str | None = option(QUESTIONS, "TERM", "Lead with this term, crude and adjusted.")
    per: tuple[tuple[str, float], ...] = option(
        QUESTIONS, "COLUMN=STEP", "Give an effect per step: age=10.", pairs(_positive), default=(),
        repeats=True,
    )  # fmt: skip
    expect: tuple[tuple[str, str], ...] = option(
        QUESTIONS, "COLUMN=+|-", "The sign that you expect of a slope.", pairs(_sign), default=(),
        repeats=True,
    )  # fmt: skip
    anova: int | None = option(QUESTIONS, "1|2|3", "Show this type of ANOVA.", one_of(1, 2, 3))
    means: str | None = option(QUESTIONS, "FACTOR", "Adjusted means, with Tukey contrasts.")
    balanced: bool = option(
        QUESTIONS, None, "Weigh other factors' levels equally, as R and SPSS do.", default=False
    )
    slopes: str | None = option(QUESTIONS, "COLUMN", "This column's slope at each value of --by.")
    by: str | None = option(QUESTIONS, "COLUMN[=VALUES]", "A factor, or a number: age=20,30,40.")
    test: tuple[str, ...] = option(
        QUESTIONS, "HYPOTHESIS", "Such as 'a - 2 * b = 0'. Repeat it for a joint test.", each(text),
        default=(), repeats=True,
    )  # fmt: skip
    effect_sizes: bool = option(
        QUESTIONS, None, "Standardised coefficients, partial eta squared and predicted R squared.",
        default=False,
    )  # fmt: skip
    validate: bool = option(QUESTIONS, None, "Cross-validate the predictions.", default=False)

    penalty: str | None = option(
        PENALTY, "KIND", "lasso, ridge or elastic-net.", one_of("lasso", "ridge", "elastic-net")
    )
    lambda_: tuple[float, ...] | None = option(
        PENALTY, "1[,0.5,...]", "The penalty's strength, or several to choose from.", commas(number)
    )
    mix: float | None = option(PENALTY, "0.5", "The elastic net's share of lasso.", _share)
    folds: int | str | None = option(
        PENALTY, "COUNT|COLUMN", "Cross-validation folds: 10 unless told.", _folds
    )
    unpenalised: tuple[str, ...] = option(
        PENALTY, "TERM", "Leave this term unpenalised.", each(text), default=(), repeats=True
    )

    def questions(self) -> list[str]:
        """The options given that ask for more than the fit itself."""
        specs = options_of(FitRequest)
        return [
            k for k in self.chosen() if (spec := specs[k]) and spec.group in (QUESTIONS, CHECKS)
        ]

    def with_questions(self, asked: "FitRequest") -> "FitRequest":
        """The same model, with the questions of another request."""
        specs = options_of(FitRequest).items()
        names = [name for name, spec in specs if spec and spec.group == QUESTIONS]
        return replace(self, **{name: getattr(asked, name) for name in names})
