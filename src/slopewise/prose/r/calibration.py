"""A calibration in R, for a script that has left an lm or nls model in `fit`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from slopewise.effects.calibration import DETECTION, QUANTIFICATION, Calibration
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.formula.syntax import Name
from slopewise.prose.r.data import r_weights
from slopewise.prose.r.syntax import r_expression, r_name
from slopewise.request.calibration import Unknowns


class Spread(NamedTuple):
    """R for the mean's gradient in the coefficients, at the list `at`, and for their covariance."""

    gradient: str
    covariance: str


def r_calibration(found: Calibration, unknowns: Unknowns, spread: Spread | None) -> Iterator[str]:
    """The amounts and the limits and, given the fit's `spread`, each unknown's interval."""
    design, name = found.design, r_name(found.trace.name)
    kinds = design.mask.selection.kinds
    reading, log = r_expression(design.terms.outcome, kinds), logarithm(design.terms.outcome)
    low, high = _search_range(found)
    yield "# The calibration. An amount is NA unless the fit crosses that reading."
    yield f"miss <- function(x, y) predict(fit, list({name} = x))[[1]] - y"
    yield f"ends <- c({low:.15g}, {high:.15g})"
    yield "amount <- function(y) if (miss(ends[1], y) * miss(ends[2], y) > 0) NA else"
    yield "  uniroot(miss, ends, y = y, tol = 1e-14)$root"
    yield f"readings <- na.omit(with(data, data.frame(nominal = {name}, reading = {reading})))"
    yield "standards <- aggregate(reading ~ nominal, readings, mean)"
    yield "standards$found <- sapply(standards$reading, amount)"
    yield "transform(standards, recovery = ifelse(nominal > 0, found / nominal, NA))"
    if unknowns:
        listed = (f"{r_name(one)} = c({', '.join(map(repr, values))})" for one, values in unknowns)
        outcome = "y" if log is None else f"log(y, {log.base!r})"
        yield f"unknowns <- list({', '.join(listed)})"
        yield f"sapply(unknowns, function(y) amount(mean({outcome})))"
        if spread and "pred" in found.trace.bands:
            yield from _intervals(found, spread, outcome)
    if found.limits:
        sd = "sigma(fit)"
        if design.has_precision_weights:
            x = "model.frame(fit)[[2]]"
            sd += f" / sqrt(mean(weights(fit)[{x} == min({x})]))"
        multiples = f"c(detection = {DETECTION}, quantification = {QUANTIFICATION})"
        yield f"{multiples} * {sd} / abs(tail(coef(fit), 1))"


def _intervals(found: Calibration, spread: Spread, outcome: str) -> Iterator[str]:
    design, name, weight = found.design, r_name(found.trace.name), "1"
    if design.has_precision_weights:
        given, log = f"{name} = x", logarithm(design.terms.outcome)
        if isinstance(reading := before_log(design.terms.outcome), Name):
            given += f", {r_name(reading.name)} = {f'{log.base!r}^y' if log else 'y'}"
        weight = f"with(list({given}), {r_weights(design.mask)})"
    yield "# An interval ends where the prediction band for the mean of n readings leaves it."
    yield f"gradient <- function(at) {spread.gradient}"
    yield "outside <- function(x, y, n) {"
    yield f"  g <- gradient(list({name} = x))"
    yield f"  of_fit <- drop(g %*% {spread.covariance} %*% t(g))"
    yield f"  reach <- sqrt(of_fit + sigma(fit)^2 / n / {weight})"
    share = f"{(1 + found.trace.model.level) / 2:.15g}"
    yield f"  abs(miss(x, y)) - qt({share}, df.residual(fit)) * reach\n}}"
    yield "limit <- function(way, y, n) tryCatch(error = function(why) NA,"
    yield "  uniroot(outside, amount(y) + c(0, 1e-9) * diff(ends), y = y, n = n,"
    yield "    extendInt = way, tol = 1e-14)$root)"
    ways = 'c(low = "downX", high = "upX")'
    yield f"sapply(unknowns, function(y) sapply({ways}, limit, mean({outcome}), length(y)))"


def _search_range(found: Calibration) -> tuple[float, float]:
    """Just beyond every amount, and still where the fit keeps its direction."""
    grid, amounts = found.trace.grid, [*found.trace.extent, *found.standards["found"].drop_nulls()]
    if found.unknowns is not None:
        amounts += found.unknowns["estimate"].drop_nulls().to_list()
    places = grid.searchsorted([min(amounts), max(amounts)]) + np.array([-2, 1])
    low, high = grid.take(places, mode="clip")
    return low, high
