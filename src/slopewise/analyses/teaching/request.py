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

CLASS = "A class set"

MOST_ROWS, MOST_STUDENTS = 12, 500
# Too many seeds for a student to try them all, yet few enough digits for any reader of JSON.
SECRET_DIGITS = 15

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
    predictors: int = option(
        "Predictors", PROBLEM, "1|2", "One for a straight line, or two for multiple regression.",
        choices={1: "One", 2: "Two"}, default=1,
    )  # fmt: skip
    n: int | None = option(
        "Rows", PROBLEM, "ROWS", "From 4 to 12, or from 6 with two predictors.", whole
    )
    given: str = option(
        "Give", PROBLEM, "rows|sums", "Give the rows, or only their sums.",
        choices={"rows": "The rows", "sums": "Only their sums"}, default="rows",
    )  # fmt: skip

    def __post_init__(self) -> None:
        _refuse_unused(self)
        if self.n and not (fewest := 2 + 2 * self.predictors) <= self.n <= MOST_ROWS:
            raise SlopewiseError(
                f"{Mention('n')} is {self.n:,}, and this problem to work by hand has {fewest} to "
                f"{MOST_ROWS} rows. For another size, use slopewise simulate.",
                "n",
            )

    def python_arguments(self, data: str) -> list[str]:
        return []


@dataclass(frozen=True, kw_only=True)
class ClassSetRequest(ExerciseRequest):
    students: int = option(
        "Students", CLASS, "COUNT", "A different problem for each, with no seed on its sheet.",
        whole, default=0, offers=("30",),
    )  # fmt: skip
    student: int | None = option(
        "One student", CLASS, "N", "Just this student's sheet, and its key fully worked.", whole
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.students > MOST_STUDENTS:
            message = (
                f"{Mention('students')} is {self.students:,}, and the limit is {MOST_STUDENTS}."
            )
            raise SlopewiseError(f"{message} Make a set for each part of the class.", "students")
        if self.seed is not None and len(str(self.seed)) < SECRET_DIGITS:
            raise SlopewiseError(
                f"A student could guess the seed {self.seed}, and print the key. A class's seed "
                f"has {SECRET_DIGITS} digits or more. For a new set, leave out {Mention('seed')}.",
                "seed",
            )
        if self.student and self.seed is None:
            raise SlopewiseError(
                f"{Mention('student')} picks one sheet from a set that you have made. Give that "
                f"set's {Mention('seed')} too, which is at the top of its key.",
                "seed",
            )
        if (self.student or 0) > self.students:
            message = (
                f"{Mention('student')} is {self.student:,}, and the class has {self.students}."
            )
            raise SlopewiseError(f"{message} Raise {Mention('students')} to add more.", "student")
