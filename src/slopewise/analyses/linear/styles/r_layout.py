"""A fit in the layout, and with the rounding, of R's summary(lm())."""

import math
from collections.abc import Iterator, Sequence

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.styles.residual_summary import each_residual, residual_quartiles
from slopewise.document.numbers import brief

_DIGITS, _WIDTH = 4, 80
_SMALLEST_P = 2.0**-52
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_LEGEND = "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"


def r_summary(estimator: Estimator) -> str:
    fit = estimator.fit
    sections = [_call(fit), _residuals(fit), _coefficients(estimator), _footer(estimator)]
    texts = ("\n".join(line.rstrip() for line in section) for section in sections)
    return "\n\n".join(filter(None, texts))


def lists_residuals(fit: LinearFit) -> bool:
    return fit.df_residual <= 5


def _call(fit: LinearFit) -> Iterator[str]:
    request = fit.request
    weights = request.residual_weights
    formula = " ".join((request.formula or "y ~ x").split())
    yield "Call:"
    yield f"lm(formula = {formula}{f', weights = {weights}' if weights else ''})"


def _residuals(fit: LinearFit) -> Iterator[str]:
    if fit.sample is None:
        return
    yield ("Weighted Residuals:" if fit.request.residual_weights else "Residuals:")
    if not fit.df_residual:
        yield f"ALL {fit.n} residuals are 0: no residual degrees of freedom!"
        return
    if lists_residuals(fit):
        rows, values = zip(*each_residual(fit), strict=True)
        names = list(map(str, rows))
        texts = _column(_without_dust(values, 13), _DIGITS)  # R prints a 0 as its rounding error
    else:
        names = ["Min", "1Q", "Median", "3Q", "Max"]
        texts = _column(_without_dust(residual_quartiles(fit), _DIGITS + 1), _DIGITS)
    width = max(map(len, [*names, *texts]))
    across = _WIDTH // (width + 1)
    for start in range(0, len(names), across):
        for cells in (names, texts):
            yield " ".join(cell.rjust(width) for cell in cells[start : start + across])


def _coefficients(estimator: Estimator) -> Iterator[str]:
    found, count = estimator.coefficients, len(estimator.terms)
    values = [*found.estimate.tolist(), *found.std_error.tolist()]
    smallest = min((abs(value) for value in values if abs(value) > 0), default=1)
    places = max(1, _DIGITS - 1 - math.floor(math.log10(smallest)))
    both = _column([round(value, places) for value in values], _DIGITS)
    p_values = found.p_value.tolist()
    columns = [
        ["Estimate", *both[:count]],
        ["Std. Error", *both[count:]],
        ["t value", *_column([round(t, 3) for t in found.statistic.tolist()], _DIGITS)],
        ["Pr(>|t|)", *_p_column(p_values, _DIGITS - 1)],
    ]
    stars = ["", *(next((mark for cut, mark in _STARS if p < cut), "") for p in p_values)]
    names = ["", *estimator.terms]
    widths = [max(map(len, column)) for column in (names, *columns)]
    aliased = len(estimator.fit.solution.aliased)
    yield "Coefficients:" + (
        f" ({aliased} not defined because of singularities)" if aliased else ""
    )
    for name, mark, *cells in zip(names, stars, *columns, strict=True):
        yield " ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), mark])
    yield from ("---", _LEGEND) if any(stars) else ()


def _footer(estimator: Estimator) -> Iterator[str]:
    fit, test = estimator.fit, estimator.overall
    sigma = _column([float(f"{fit.sigma:.{_DIGITS}g}")], 7)[0]
    yield f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom"
    if dropped := fit.tally.dropped:
        yield f"  ({dropped} observation{'s' * (dropped > 1)} deleted due to missingness)"
    if fit.df_model:
        r2, adjusted, f = (
            "   NA" if math.isnan(value) else f"{value:5.{_DIGITS}g}"
            for value in (fit.r_squared, fit.adj_r_squared, test.statistic)
        )
        df = brief(test.df_residual).replace(",", "")
        yield f"Multiple R-squared:  {r2},\tAdjusted R-squared:  {adjusted}".expandtabs()
        p = _p_column([test.p_value], _DIGITS)[0]
        yield f"F-statistic: {f} on {test.df} and {df} DF,  p-value: {p}"


def _without_dust(values: Sequence[float], digits: int) -> list[float]:
    """Rounded to about `digits` figures of the largest."""
    largest = max(map(abs, values)) or 1
    return [
        round(value, math.floor(max(0, digits - math.log10(largest)) + 0.5)) for value in values
    ]


def _column(values: Sequence[float], digits: int) -> list[str]:
    """One format for all, which shows `digits` of each: plain, unless exponents are narrower."""
    known = [value for value in values if not math.isnan(value)]
    places, figures = 0, 1
    for value in known:
        mantissa, _, exponent = f"{abs(value):.{digits - 1}e}".partition("e")
        needed = max(1, len(mantissa.replace(".", "").rstrip("0")))
        places, figures = max(places, needed - 1 - int(exponent)), max(figures, needed)
    style = min(
        (f"z.{places}f", f"z.{figures - 1}e"),
        key=lambda style: max((len(format(value, style)) for value in known), default=0),
    )
    return ["NA" if math.isnan(value) else format(value, style) for value in values]


def _p_column(values: Sequence[float], digits: int) -> list[str]:
    """Those of 0.0001 and over share one format, and the smaller ones another."""
    texts: dict[float, str] = {}
    for low, high in ((1e-4, math.inf), (_SMALLEST_P, 1e-4)):
        group = [p for p in values if low <= p < high]
        texts.update(zip(group, _column(group, digits), strict=True))
    room = max(map(len, texts.values()), default=0)
    floor = "< 2.2e-16" if digits > 3 else "< 2e-16" if room > 6 else "<2e-16"
    return ["NA" if math.isnan(p) else texts.get(p, floor) for p in values]
