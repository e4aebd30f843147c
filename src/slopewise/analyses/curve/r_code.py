"""A curve as an R script for nls."""

from collections.abc import Iterator, Sequence

from slopewise.analyses.curve.fitting import FittedCurve
from slopewise.effects.calibration import Calibration
from slopewise.formula.syntax import unwrapped
from slopewise.numerics.arrays import Floats
from slopewise.prose.r.calibration import Spread, r_calibration
from slopewise.prose.r.data import r_sample, r_weights
from slopewise.prose.r.syntax import r_expression, r_name, r_script

_SPREAD = Spread(
    "attr(numericDeriv(formula(fit)[[3]], names(coef(fit)), "
    'list2env(c(at, coef(fit)))), "gradient")',
    "vcov(fit)",
)


def curve_script(fit: FittedCurve, calibration: Calibration | None = None) -> str:
    """It leaves the model in `fit`."""
    request, found = fit.request, fit.observations
    lines = [
        *r_sample(request, found.table, found.sample),
        f"fit <- nls({', '.join(nls_arguments(fit))})",
        "summary(fit)",
    ]
    if fit.rss and request.intervals == "profile":
        lines.append(f"try(confint(fit, level = {request.level}))")
    if calibration:
        lines += r_calibration(calibration, request.unknown, _SPREAD)
    return r_script(lines)


def nls_arguments(fit: FittedCurve) -> Iterator[str]:
    """nls() needs a close start, so it gets the estimates."""
    mask, names = fit.design.mask, fit.model.parameters
    kinds = dict(mask.selection.kinds)
    kinds |= dict.fromkeys(names, "number")
    sides = (fit.model.outcome, unwrapped(fit.model.function.expression))
    bounded = bool(fit.request.lower or fit.request.upper)
    yield " ~ ".join(r_expression(side, kinds) for side in sides)
    yield "data"
    yield f"start = {_vector(names, fit.point.values, 15 if bounded else 7)}"
    if weights := r_weights(mask):
        yield f"weights = {weights}"
    if bounded:
        lower, upper = (_vector(names, ends, 15) for ends in fit.bounds)
        yield from ('algorithm = "port"', f"lower = {lower}", f"upper = {upper}")
    if not fit.rss:
        yield "control = list(scaleOffset = 1)"


def _vector(names: Sequence[str], values: Floats, digits: int) -> str:
    numbers = (f"{value:.{digits}g}".replace("inf", "Inf") for value in values.tolist())
    pairs = (f"{r_name(name)} = {number}" for name, number in zip(names, numbers, strict=True))
    return f"c({', '.join(pairs)})"
