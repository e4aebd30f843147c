"""A request for an exposure's effect on an outcome."""

from dataclasses import dataclass
from typing import Any, ClassVar

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.base import REQUIRED_DATA
from slopewise.request.model import ErrorsRequest
from slopewise.request.options import Argument, each, number, option, pairs, text

STUDY = "The study"
MOST_GROUPS = 10


def _several(title: str, metavar: str, help: str, **more: Any) -> Any:
    return option(title, STUDY, metavar, help, each(text), default=(), repeats=True, **more)


def _groups(value: Any) -> int:
    if number(value) not in range(2, MOST_GROUPS + 1):
        raise ValueError(f"a whole number from 2 to {MOST_GROUPS}")
    return int(number(value))


def _step(value: Any) -> float:
    if number(value) <= 0:
        raise ValueError("numbers above 0")
    return number(value)


@dataclass(frozen=True, kw_only=True)
class EffectRequest(ErrorsRequest):
    command = "effect"
    function = "effect"
    usage: ClassVar[tuple[Argument, ...]] = (REQUIRED_DATA,)  # type: ignore[assignment]

    outcome: tuple[str, ...] = _several(
        "Outcome",
        "EXPR",
        "A column or an expression. Repeat it for several.",
        column="number",
        hint="",
    )
    outcomes: tuple[str, ...] = _several(
        "Outcomes named like", "PATTERN", "Every column with such a name: 'm*'."
    )
    exposure: tuple[str, ...] = _several(
        "Exposure",
        "EXPR",
        "The treatment or risk factor. Repeat it for several.",
        column="any",
        hint="The treatment or risk factor.",
    )
    exposures: tuple[str, ...] = _several(
        "Exposures named like", "PATTERN", "Every column with such a name: 'snp*'."
    )
    adjust: tuple[str, ...] = _several(
        "Adjust for",
        "TERMS",
        "Add a model with these terms too: 'age + sex'.",
        column="terms",
        hint="Each step is a model, with the steps before it too.",
    )
    baseline: tuple[str, ...] = _several(
        "Baseline",
        "EXPR",
        "The outcome at the start, for every model. One for each outcome, or NA.",
        column="number",
    )
    randomised: bool = option("Randomised", STUDY, None, "The exposure was randomised.")
    per: tuple[tuple[str, float], ...] = option(
        "Effect per step", STUDY, "COLUMN=STEP", "Give an exposure's effect per step: age=10.",
        pairs(_step), default=(), repeats=True, hint="Such as: age=10",
    )  # fmt: skip
    groups: int | None = option(
        "Quantile groups", STUDY, "K", "Also the exposure in K groups, with a trend test.", _groups
    )
    curve: bool = option(
        "Curve", STUDY, None, "Also the exposure as a spline, with a test of non-linearity."
    )
    subgroup: tuple[str, ...] = _several(
        "Subgroups", "COLUMN", "The effect at each level, with an interaction test.", column="any"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("outcome", "exposure"):
            if not getattr(self, name) and not getattr(self, f"{name}s"):
                message = f"Name the {name} with {Mention(name, 'COLUMN')}."
                raise SlopewiseError(message, name)

    def python_arguments(self, data: str) -> list[str]:
        return [data]
