"""Which of a fit's options go with a penalty, and why the others cannot."""

from slopewise.errors import SlopewiseError
from slopewise.request.base import flag
from slopewise.request.fit import FitRequest

_NO_ERRORS = (
    "needs standard errors, and penalised coefficients have no valid ones: they are shrunk on "
    "purpose, by an amount that the same data chose. Leave out --penalty to test and estimate."
)
_NO_EFFECTS = (
    "asks about an effect, and a penalised model estimates none fairly: it shrinks all terms, "
    "which then adjust only in part. Leave out --penalty, or use --unpenalised TERM to keep a "
    "term in a model for prediction."
)
_REASONS = {
    **dict.fromkeys(("se", "level", "anova", "test", "inverse"), _NO_ERRORS),
    **dict.fromkeys(("exposure", "per", "expect", "effect_sizes"), _NO_EFFECTS),
    **dict.fromkeys(("means", "balanced", "slopes", "by"), _NO_EFFECTS),
    "order": "serves standard errors and checks that a penalised fit does not have. To keep "
    "neighbours in time out of each other's training rows, give --folds a column of periods.",
    "sums": "gives no rows to hold out or to standardise. Give the data, or leave out --penalty.",
}


def require_sensible(request: FitRequest) -> None:
    for name in request.chosen():
        if name in _REASONS:
            raise SlopewiseError(f"{flag(name)} {_REASONS[name]}", name)
    if request.data is not None and (request.x is not None or request.y is not None):
        raise SlopewiseError("Give either a file and formula, or --x and --y.", "data")
    if request.mix is not None and request.penalty != "elastic-net":
        raise SlopewiseError(
            f"--mix goes with --penalty elastic-net. For {request.penalty} it is always "
            f"{1 if request.penalty == 'lasso' else 0}.",
            "mix",
        )
    if request.lambda_ is not None and min(request.lambda_, default=-1) < 0:
        raise SlopewiseError("--lambda takes numbers that are 0 or more.", "lambda_")


def mix_of(request: FitRequest) -> float:
    """The lasso's share of the penalty."""
    if request.mix is not None:
        return request.mix
    return {"lasso": 1.0, "ridge": 0.0, "elastic-net": 0.5}[str(request.penalty)]
