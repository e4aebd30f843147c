"""A request for a penalised fit: which of a fit's options it takes, and why not the others."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from slopewise.analyses.linear.request import fold_columns, folds_option, validate_option
from slopewise.errors import SlopewiseError
from slopewise.examples import example_named
from slopewise.mentions import Mention
from slopewise.request.model import (
    ModelRequest,
    at_option,
    cluster_option,
    sampling_weights_option,
    x_option,
    y_option,
)
from slopewise.request.options import commas, each, number, option, text

_NO_ERRORS = (
    "needs standard errors, and penalised coefficients have no valid ones: they are shrunk on "
    f"purpose, by an amount that the same data chose. Leave out {Mention('penalty')} to test and "
    "estimate."
)
_NO_EFFECTS = (
    "asks about an effect, and a penalised model estimates none fairly: it shrinks all terms, "
    f"which then adjust only in part. Leave out {Mention('penalty')}, or use "
    f"{Mention('unpenalised', 'TERM')} to keep a term in a model for prediction."
)
_REASONS = {
    **dict.fromkeys(
        ("se", "anova", "test", "inverse", "alternative", "lack_of_fit", "calibrate", "unknown"),
        _NO_ERRORS,
    ),
    **dict.fromkeys(("exposure", "per", "expect", "effect_sizes"), _NO_EFFECTS),
    **dict.fromkeys(("means", "balanced", "slopes", "by"), _NO_EFFECTS),
    "order": (
        "serves standard errors and checks that a penalised fit does not have. To keep neighbours "
        f"in time out of each other's training rows, give {Mention('folds')} a column of periods."
    ),
    "strata": "serves a survey's standard errors, which a penalised fit does not have. Its weights "
    "alone decide the coefficients.",
    "sums": (
        "gives no rows to hold out or to standardise. Give the data, or leave out "
        f"{Mention('penalty')}."
    ),
}


PENALTY = "Ridge and lasso"


def _share(value: Any) -> float:
    if not 0 <= (share := number(value)) <= 1:
        raise ValueError("a number from 0 (ridge) to 1 (lasso)")
    return share


@dataclass(frozen=True, kw_only=True)
class PenalisedRequest(ModelRequest):
    command = "fit"
    function = "lm"
    lacks = frozenset({"level"})
    refused = _REASONS

    sampling_weights: str | None = sampling_weights_option()
    cluster: str | None = cluster_option()
    x: tuple[Decimal, ...] | None = x_option()
    y: tuple[Decimal, ...] | None = y_option()
    at: tuple[tuple[str, str], ...] = at_option()
    validate: bool = validate_option()

    penalty: str | None = option(
        "Penalty", PENALTY, "KIND", "lasso, ridge or elastic-net.",
        choices={"lasso": "Lasso", "ridge": "Ridge", "elastic-net": "Elastic net"},
    )  # fmt: skip
    lambda_: tuple[float, ...] | None = option(
        "Strength, λ", PENALTY, "1[,0.5,...]", "The penalty's strength, or several to choose from.",
        commas(number),
    )  # fmt: skip
    mix: float | None = option(
        "Share of lasso", PENALTY, "0.5", "The elastic net's share of lasso.", _share
    )
    folds: int | str | None = folds_option(PENALTY)
    unpenalised: tuple[str, ...] = option(
        "Unpenalised terms", PENALTY, "TERM", "Leave this term unpenalised.", each(text),
        default=(), repeats=True, hint="Put ; between several.",
    )  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        if "level" in self.chosen():
            raise SlopewiseError(f"{Mention('level')} {_NO_ERRORS}", "level")
        if (example := example_named(self.data)) and example.sums:
            raise SlopewiseError(f"{Mention('sums')} {_REASONS['sums']}", "sums")
        if self.data is not None and (self.x is not None or self.y is not None):
            message = f"Give either a file and formula, or {Mention('x')} and {Mention('y')}."
            raise SlopewiseError(message, "data")
        if self.mix is not None and self.penalty != "elastic-net":
            raise SlopewiseError(
                f"{Mention('mix')} goes with {Mention('penalty', 'elastic-net')}. For "
                f"{self.penalty} it is always {1 if self.penalty == 'lasso' else 0}.",
                "mix",
            )
        if self.lambda_ is not None and min(self.lambda_, default=-1) < 0:
            message = f"{Mention('lambda_')} takes numbers that are 0 or more."
            raise SlopewiseError(message, "lambda_")

    @property
    def label_columns(self) -> tuple[str, ...]:
        return (*([self.cluster] if self.cluster else []), *fold_columns(self.folds))

    @property
    def lasso_share(self) -> float:
        if self.mix is not None:
            return self.mix
        return {"lasso": 1.0, "ridge": 0.0, "elastic-net": 0.5}[str(self.penalty)]
