"""Requests with --within: which options they take, and why not the others."""

from dataclasses import dataclass
from typing import Any

from slopewise.analyses.correlation.request import CORRELATION, CorrRequest
from slopewise.analyses.linear.request import FitRequest
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.base import Request
from slopewise.request.model import MODEL, TWO_SIDED_BOUND
from slopewise.request.options import option

_WITHIN = Mention("within")
_NO_INTERCEPT = (
    f"needs a person's own intercept, and {_WITHIN} absorbs those. For people in general, use "
    f"{Mention('cluster')} in its place."
)
_NO_ORDER = (
    f"takes all the rows as one series in time, and with {_WITHIN} each person has their own. "
    f"{Mention('cluster')} allows for any dependence among a person's rows."
)
_NO_ROWS = f"gives no column of people for {_WITHIN}. Give the data as a file."
_TWO_SIDED = f"does not go with {_WITHIN}, whose tests are all two-sided. {TWO_SIDED_BOUND}"
_FIT_REASONS = {
    "alternative": _TWO_SIDED,
    "lack_of_fit": (
        f"takes rows with the same predictors as replicates, and with {_WITHIN} they differ by "
        "person. With few levels, put factor(COLUMN) in the formula instead."
    ),
    **dict.fromkeys(("at", "inverse", "calibrate", "unknown", "validate", "folds"), _NO_INTERCEPT),
    **dict.fromkeys(("x", "y", "sums"), _NO_ROWS),
    "order": _NO_ORDER,
    "strata": (
        f"takes each row as one sampled person, and with {_WITHIN} people have several. Keep "
        f"{Mention('sampling_weights')} and {Mention('cluster')}, with units numbered across all "
        "the strata, which errs on the cautious side."
    ),
    "effect_sizes": (
        f"measures by the whole sample's variation, and {_WITHIN} sets most of that aside. "
        f"{Mention('anova', 2)} gives each term's sum of squares within people."
    ),
}
_CORR_REASONS = {
    "alternative": _TWO_SIDED,
    **dict.fromkeys(
        ("counts", "sampling_weights", "strata", "cluster"),
        f"has no place in the repeated-measures correlation. Fit 'y ~ x' with {_WITHIN}, whose "
        "slope takes weights and clusters.",
    ),
    **dict.fromkeys(("x", "y", "sums", "r", "n"), _NO_ROWS),
    "by": (
        f"compares groups of independent pairs, and with {_WITHIN} there are none. Choose one "
        f"group with {Mention('where')}, or fit 'y ~ x * group' with {_WITHIN}."
    ),
}


def _within_option(group: str, help: str) -> Any:
    return option("Within", group, "COLUMN", help, column="any", needs_rows=True)


def _refuse_lacking(request: Request, reasons: dict[str, str]) -> None:
    for name in request.chosen():
        if name in reasons:
            raise SlopewiseError(f"{Mention(name)} {reasons[name]}", name)


@dataclass(frozen=True, kw_only=True)
class WithinRequest(FitRequest):
    lacks = frozenset(_FIT_REASONS)
    refused = {  # noqa: RUF012
        "penalty": f"makes a model for predicting new people, and {_WITHIN} absorbs the "
        f"intercepts that a prediction needs. Use {Mention('cluster')} with the penalty, to keep "
        "each person's rows in one fold.",
    }

    within: str | None = _within_option(
        MODEL, "Repeated measures: each value of this column, such as a person, has an intercept."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        _refuse_lacking(self, _FIT_REASONS)
        if self.se == "HAC":
            raise SlopewiseError(f"{Mention('se', 'HAC')} {_NO_ORDER}", "se")

    @property
    def label_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*super().label_columns, str(self.within))))


@dataclass(frozen=True, kw_only=True)
class WithinCorrRequest(CorrRequest):
    lacks = frozenset(_CORR_REASONS)

    within: str | None = _within_option(
        CORRELATION, "The repeated-measures correlation, within each value of this column."
    )

    def __post_init__(self) -> None:
        _refuse_lacking(self, _CORR_REASONS)
        super().__post_init__()
        if self.method != "pearson":
            raise SlopewiseError(
                f"{Mention('method', self.method)} has no repeated-measures form with an accepted "
                f"test. For skewed values, correlate their logarithms, or use {Mention('each')}.",
                "method",
            )
