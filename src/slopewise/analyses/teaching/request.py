"""Requests that make data up: a simulation, and an exercise."""

from dataclasses import dataclass
from typing import Any

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.base import Request
from slopewise.request.model import level_option
from slopewise.request.options import (
    Argument,
    each,
    number,
    one_of,
    option,
    options_of,
    seed_number,
    text,
    whole,
)

# There is no data for these to apply to.
_OF_DATA = frozenset({"data", *options_of(Request)})

POPULATION = "The population"
SAMPLING = "Sampling"
FITTING = "Fitting each sample"
PROBLEM = "The problem"

VIOLATIONS = ("linearity", "independence", "normality", "equal-variance", "outliers")


def _sd(value: Any) -> float:
    if (size := number(value)) != 0 and not 1e-50 <= size <= 1e50:
        raise ValueError("0, or a positive number between 1e-50 and 1e50")
    return size


def _violation(value: Any) -> object:
    return one_of(*VIOLATIONS)(str(value).replace("_", "-"))


def _refuse_unused(request: Request) -> None:
    given = [*(() if request.data is None else ["data"]), *request.chosen()]
    if name := next((name for name in given if name in request.lacks), None):
        message = f"{request.command} makes its own data, so it has no {Mention(name)}."
        raise SlopewiseError(message, name)


@dataclass(frozen=True, kw_only=True)
class SimulateRequest(Request):
    command = "simulate"
    function = "simulate"
    usage = (Argument("model", "MODEL", required=True),)
    lacks = _OF_DATA - {"label", "unit"}

    model: str | None = None

    sd: float | None = option(
        "SD of the errors",
        POPULATION,
        "SD",
        "The SD of the errors. 0 means no error.",
        _sd,
        hint="",
    )
    x: tuple[str, ...] = option(
        "Predictor", POPULATION, "'NAME = VALUES'",
        "A predictor: 1:10, c(2, 4, 8), uniform(20, 60), normal(50, 10) or binary(0.4).",
        each(text), default=(), repeats=True,
        hint="Its name = 1:10, c(2, 4, 8), uniform(20, 60), normal(50, 10) or binary(0.4)",
    )  # fmt: skip
    violate: str | None = option(
        "Break an assumption", POPULATION, "ASSUMPTION", f"Break one of {', '.join(VIOLATIONS)}.",
        _violation,
        choices={None: "None", **{one: one.replace("-", " ").capitalize() for one in VIOLATIONS}},
    )  # fmt: skip

    n: int = option(
        "Rows in a sample", SAMPLING, "20", "The rows in a sample.", whole, default=20, hint=""
    )
    repeats: int = option(
        "Samples", SAMPLING, "1", "How many samples to draw.", whole, default=1, hint=""
    )
    seed: int | None = option(
        "Seed", SAMPLING, "N", "The same seed gives the same draws.", seed_number
    )

    terms: str | None = option(
        "Terms to fit", FITTING, "TERMS",
        "What to fit: 'age + I(age^2)'. Each predictor, unless told.",
    )  # fmt: skip
    se: str | None = option(
        "Standard errors", FITTING, "KIND", "classical or HC3.",
        choices={None: "The usual kind", "classical": "Classical", "HC3": "Robust (HC3)"},
    )  # fmt: skip
    level: float = level_option(FITTING)

    def __post_init__(self) -> None:
        _refuse_unused(self)
        if not isinstance(self.model, str):
            raise SlopewiseError("State the model as text, such as 'sbp = 6 * age'.", "model")

    def python_arguments(self, data: str) -> list[str]:
        return [repr(self.model)]


@dataclass(frozen=True, kw_only=True)
class ExerciseRequest(Request):
    command = "exercise"
    function = "exercise"
    usage = ()
    lacks = _OF_DATA

    seed: int | None = option(
        "Seed", PROBLEM, "N", "The same seed gives the same problem.", seed_number
    )
    n: int | None = option(
        "Rows", PROBLEM, "ROWS", "From 4 to 12. It is 5 to 8 unless told.", whole
    )
    given: str = option(
        "Give", PROBLEM, "rows|sums", "Give the rows, or only their sums.",
        choices={"rows": "The rows", "sums": "Only their sums"}, default="rows",
    )  # fmt: skip

    def __post_init__(self) -> None:
        _refuse_unused(self)

    def python_arguments(self, data: str) -> list[str]:
        return []
