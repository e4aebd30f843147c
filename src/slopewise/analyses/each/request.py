"""Requests with --each. They take the options of the analysis that each level gets."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from slopewise.analyses.correlation.request import CORRELATION, CorrRequest
from slopewise.analyses.curve.request import CurveRequest
from slopewise.analyses.linear.request import FitRequest
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.base import Request
from slopewise.request.model import MODEL
from slopewise.request.options import option

_EACH = Mention("each")
_TYPED = frozenset({"x", "y", "sums", "r", "n"})


def _each_option(group: str, what: str) -> Any:
    help = f"{what} for each value of this column, side by side."
    return option("For each", group, "COLUMN", help, column="any", needs_rows=True)


def _require_a_table(request: Request) -> None:
    for name in _TYPED.intersection(request.chosen()):
        message = f"{Mention(name)} gives no column of groups for {_EACH}. Give the data as a file."
        raise SlopewiseError(message, name)


def _require_two_sides(alternative: str | None) -> None:
    if alternative:
        raise SlopewiseError(
            f"{Mention('alternative')} gives the direction of one estimate, and {_EACH} asks "
            f"whether several differ, in any direction. Choose one level with {Mention('where')}.",
            "alternative",
        )


@dataclass(frozen=True, kw_only=True)
class EachFitRequest(FitRequest):
    lacks = _TYPED | {"alternative"}
    refused = {  # noqa: RUF012
        "penalty": f"would shrink each level's coefficients by a different amount, so with {_EACH} "
        f"they could not be compared. Fit one level at a time with {Mention('where')}.",
        "within": f"does not go with {_EACH}, since one model gives each group's slope within "
        f"people and tests their difference too. Fit 'y ~ x * group' with {Mention('within')}.",
    }

    each: str | None = _each_option(MODEL, "A separate fit")

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_a_table(self)
        _require_two_sides(self.alternative)

    @property
    def label_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*super().label_columns, str(self.each))))


@dataclass(frozen=True, kw_only=True)
class EachCorrRequest(CorrRequest):
    lacks = _TYPED | {"by", "alternative"}
    refused = {  # noqa: RUF012
        "within": f"pools the levels into one correlation, and {_EACH} keeps them apart. For one "
        f"group's repeated-measures correlation, choose it with {Mention('where')}.",
    }

    each: str | None = _each_option(CORRELATION, "Separate correlations")

    def __post_init__(self) -> None:
        _require_a_table(self)
        _require_two_sides(self.alternative)
        super().__post_init__()
        if self.by:
            raise SlopewiseError(f"{Mention('by')} and {_EACH} both make groups. Give one.", "by")


@dataclass(frozen=True, kw_only=True)
class EachCurveRequest(CurveRequest):
    each: str | None = _each_option(MODEL, "A separate curve")


EachRequest: TypeAlias = EachFitRequest | EachCorrRequest | EachCurveRequest
