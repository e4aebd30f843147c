"""A request for a least-squares fit."""

from dataclasses import dataclass
from typing import Any

from slopewise.request.model import NO_OBSERVED_POWER, QUESTIONS, MeanRequest
from slopewise.request.options import option, text


def validate_option() -> Any:
    return option(
        "Cross-validation", QUESTIONS, None, "Cross-validate the predictions.", question=True,
        needs_rows=True,
    )  # fmt: skip


def folds_option(group: str) -> Any:
    return option("Folds", group, "COUNT|COLUMN", "Cross-validation folds: 10 unless told.", _folds)


def fold_columns(folds: int | str | None) -> tuple[str, ...]:
    return (folds,) if isinstance(folds, str) else ()


def _folds(value: Any) -> int | str:
    return int(value) if str(value).isdecimal() else text(value)


@dataclass(frozen=True, kw_only=True)
class FitRequest(MeanRequest):
    command = "fit"
    refused = {"power": f"is for planning, with slopewise power. {NO_OBSERVED_POWER}"}  # noqa: RUF012
    function = "lm"

    effect_sizes: bool = option(
        "Effect sizes", QUESTIONS, None,
        "Standardised coefficients, semi-partial correlations, partial eta squared and predicted "
        "R squared.", question=True,
    )  # fmt: skip
    lack_of_fit: bool = option(
        "Lack of fit", QUESTIONS, None, "Test the model's form against the spread of replicates.",
        question=True, needs_rows=True,
    )  # fmt: skip
    validate: bool = validate_option()
    folds: int | str | None = folds_option(QUESTIONS)

    @property
    def label_columns(self) -> tuple[str, ...]:
        return (*super().label_columns, *fold_columns(self.folds))
