"""Requests with --impute or --imputations: which options they take, and why not the others."""

from dataclasses import dataclass
from typing import Any

from slopewise.analyses.compare.request import CompareRequest
from slopewise.analyses.effect.request import EffectRequest
from slopewise.analyses.linear.request import FitRequest
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.model import TWO_SIDED_BOUND, ErrorsRequest
from slopewise.request.options import each, number, option, seed_number, text

MISSING = "Missing values"
MOST_COPIES = 1_000

_ELSEWHERE = f"Impute with a model that has them, and pool that file with {Mention('imputations')}."
_RELATED = (
    "The imputation model takes rows as independent, so it would dilute what related rows share "
    f"and make the errors too small. {_ELSEWHERE}"
)
_DESIGN = (
    "Imputations that ignore a survey's weights, strata and units bias its estimates and their "
    f"errors. {_ELSEWHERE}"
)
_SERIES = (
    "The imputation model takes rows as independent, so it would weaken their dependence in time."
)
_LEAK = (
    "Imputed values were drawn with every outcome in view, so held-out rows would look better "
    "predicted than new ones will be."
)
_NO_ROWS = "Typed numbers and sums have no gaps. Give the data as a file."

_NOT_IMPUTED = {
    "cluster": _RELATED,
    **dict.fromkeys(("sampling_weights", "strata"), _DESIGN),
    "counts": (
        "Everyone in a row would get the same imputed value, which overstates what is known. Give "
        "each person a row."
    ),
    "order": _SERIES,
}
_NOT_POOLED = {
    **dict.fromkeys(
        ("calibrate", "unknown"), "A standard checks the assay only if it was measured."
    ),
    "alternative": f"Pooled tests are all two-sided. {TWO_SIDED_BOUND}",
    "lack_of_fit": "Imputed values are drawn from the model, so they would hide its lack of fit.",
    **dict.fromkeys(("validate", "folds"), _LEAK),
    **dict.fromkeys(("x", "y", "sums"), _NO_ROWS),
    "effect_sizes": (
        "Sums of squares differ from one imputation to the next, and Rubin's rules do not pool "
        "their ratios. For a standardised slope, fit scale(y) ~ scale(x)."
    ),
}
_NO_POOLING = "does not go with multiple imputation."
_OTHER_FITS = {
    "penalty": f"{_NO_POOLING} Penalised estimates have no standard errors for Rubin's rules to "
    "pool, and each imputation would keep different terms.",
    "within": f"{_NO_POOLING} Values imputed without each person's own intercept would dilute the "
    "changes within people. With few levels, put factor(COLUMN) in the formula instead.",
    "each": f"{_NO_POOLING} Each level needs its own imputation model, so choose one at a time "
    f"with {Mention('where')}.",
}


def _count(value: Any) -> int:
    if isinstance(value, bool) or number(value) not in range(2, MOST_COPIES + 1):
        raise ValueError(f"a number of imputations from 2 to {MOST_COPIES:,}, such as 20")
    return int(number(value))


@dataclass(frozen=True, kw_only=True)
class PoolingRequest(ErrorsRequest):
    """What any command takes to pool its models over imputations."""

    impute: int | None = option(
        "Imputations", MISSING, "M", "Fill the gaps M times, and pool the fits.", _count,
        needs_rows=True, hint="To use the rows with gaps too, fill them this many times: 20, say.",
    )  # fmt: skip
    auxiliary: tuple[str, ...] = option(
        "Auxiliary variables", MISSING, "TERMS",
        "More predictors of the gaps, for the imputation alone.", each(text), default=(),
        repeats=True, column="terms",
    )  # fmt: skip
    seed: int = option(
        "Seed", MISSING, "N", "Another seed gives other imputations.", seed_number, default=1
    )
    imputations: str | None = option(
        "Imputation number", MISSING, "COLUMN",
        "The data is imputed already, and this column numbers its stacked copies.", column="any",
        needs_rows=True,
    )  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        chosen = self.chosen()
        for name in ("impute", "auxiliary", "seed") if self.imputations else ():
            if name in chosen:
                raise SlopewiseError(
                    f"{Mention(name)} is for making imputations, and {Mention('imputations')} "
                    "says that the data has them already.",
                    name,
                )
        pooling = Mention("impute" if self.impute else "imputations")
        reasons = _NOT_POOLED | (_NOT_IMPUTED if self.impute else {})
        for name in (name for name in chosen if name in reasons):
            message = f"{Mention(name)} does not go with {pooling}. {reasons[name]}"
            raise SlopewiseError(message, name)

    @property
    def label_columns(self) -> tuple[str, ...]:
        return (*super().label_columns, *([self.imputations] if self.imputations else []))


@dataclass(frozen=True, kw_only=True)
class PooledRequest(PoolingRequest, FitRequest):
    lacks = frozenset(_NOT_POOLED)
    refused = FitRequest.refused | _OTHER_FITS


@dataclass(frozen=True, kw_only=True)
class PooledCompareRequest(PoolingRequest, CompareRequest):
    pass


@dataclass(frozen=True, kw_only=True)
class PooledEffectRequest(PoolingRequest, EffectRequest):
    pass
