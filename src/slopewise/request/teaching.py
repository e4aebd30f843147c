"""Requests that make data up: a simulation, and an exercise."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, ClassVar

from slopewise.errors import SlopewiseError
from slopewise.request.base import Request, flag, options_of
from slopewise.request.options import each, number, one_of, option, proportion, text, whole

POPULATION = "The population"
SAMPLING = "Sampling"
FITTING = "Fitting each sample"
PROBLEM = "The problem"

VIOLATIONS = ("linearity", "independence", "normality", "equal-variance", "outliers")
# There is no data for these to apply to.
NOT_FOR_EXERCISES = frozenset(options_of(Request))
NOT_FOR_SIMULATIONS = NOT_FOR_EXERCISES - {"label", "unit"}


def _seed(value: Any) -> int:
    if not str(value).isdecimal() or len(str(value)) > 20:
        raise ValueError("a whole number from 0 up, of at most 20 digits")
    return int(value)


def _sd(value: Any) -> float:
    if (size := number(value)) != 0 and not 1e-50 <= size <= 1e50:
        raise ValueError("0, or a positive number between 1e-50 and 1e50")
    return size


def _violation(value: Any) -> object:
    return one_of(*VIOLATIONS)(str(value).replace("_", "-"))


def fresh_seed() -> int:
    """Short enough to copy from a screen."""
    return secrets.randbelow(1_000_000)


def _refuse_unused(request: Request, unused: Collection[str]) -> None:
    given = [*(() if request.data is None else ["data"]), *request.chosen()]
    if name := next((name for name in given if name in unused), None):
        raise SlopewiseError(
            f"{request.command} makes its own data, so it has no {flag(name)}.", name
        )


@dataclass(frozen=True, kw_only=True)
class SimulateRequest(Request):
    command: ClassVar[str] = "simulate"
    function: ClassVar[str] = "simulate"

    model: str | None = field(default=None)
    sd: float | None = option(POPULATION, "SD", "The SD of the errors. 0 means no error.", _sd)
    x: tuple[str, ...] = option(
        POPULATION, "'NAME = VALUES'",
        "A predictor: 1:10, c(2, 4, 8), uniform(20, 60), normal(50, 10) or binary(0.4).",
        each(text), default=(), repeats=True,
    )  # fmt: skip
    violate: str | None = option(
        POPULATION, "ASSUMPTION", f"Break one of {', '.join(VIOLATIONS)}.", _violation
    )
    n: int = option(SAMPLING, "20", "The rows in a sample.", whole, default=20)
    repeats: int = option(SAMPLING, "1", "How many samples to draw.", whole, default=1)
    seed: int | None = option(SAMPLING, "N", "The same seed gives the same draws.", _seed)
    terms: str | None = option(
        FITTING, "TERMS", "What to fit: 'age + I(age^2)'. Each predictor, unless told."
    )
    se: str | None = option(FITTING, "KIND", "classical or HC3.", one_of("classical", "HC3"))
    level: float = option(FITTING, "0.95", "The level of every interval.", proportion, default=0.95)

    def __post_init__(self) -> None:
        _refuse_unused(self, NOT_FOR_SIMULATIONS)
        if not isinstance(self.model, str):
            raise SlopewiseError("State the model as text, such as 'sbp = 6 * age'.", "model")

    def arguments(self) -> list[str]:
        return [str(self.model)]

    def python_arguments(self, data: str) -> list[str]:
        return [repr(self.model)]


@dataclass(frozen=True, kw_only=True)
class ExerciseRequest(Request):
    command: ClassVar[str] = "exercise"
    function: ClassVar[str] = "exercise"

    seed: int | None = option(PROBLEM, "N", "The same seed gives the same problem.", _seed)
    n: int | None = option(PROBLEM, "ROWS", "From 4 to 12. It is 5 to 8 unless told.", whole)
    given: str = option(
        PROBLEM, "rows|sums", "Give the rows, or only their sums.", one_of("rows", "sums"),
        default="rows",
    )  # fmt: skip

    def __post_init__(self) -> None:
        _refuse_unused(self, NOT_FOR_EXERCISES)

    def python_arguments(self, data: str) -> list[str]:
        return []
