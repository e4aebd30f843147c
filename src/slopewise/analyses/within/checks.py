"""Checks of an absorbed fit. As elsewhere, a problem needs both evidence and a size that matters.

They are made from residuals within levels, which are tied to one another: a level's two rows have
opposite ones. So the evidence counts the residual degrees of freedom, and not the rows.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.influence import Gauge
from slopewise.analyses.within.model import WithinModel, estimate_within
from slopewise.analyses.within.request import WithinRequest
from slopewise.design.rows import Rows
from slopewise.document.numbers import brief, fixed, p_equals, percent
from slopewise.effects.grids import has_two_values, moments_of
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name, Node, names_in, spell
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import chi_squared_upper, t_two_sided
from slopewise.prose.labels import column_labels, label

Verdict = Literal["problem", "minor", "none found", "cannot tell"]

_EVIDENCE = 0.01
_ENOUGH_DF = 25
_FEWEST_DF = 8
_FEWEST_LEVELS = 8
_MOST_SQUARES = 10
_LARGE_BEND = 0.03  # of the residual variation
_LARGE_ERROR_RATIO = 1.25
_LARGE_SPREAD_RATIO = 1.5
_LARGE_SKEWNESS, _LARGE_KURTOSIS = 1.0, 3.0
# Beyond this many degrees of freedom, errors of any shape leave the slopes' intervals sound.
_LARGE_SAMPLE = 100


class Judgement(NamedTuple):
    """`remedy` is a changed request, for a problem that one would mend."""

    verdict: Verdict
    reason: str = ""
    remedy: WithinRequest | None = None


class _Residuals(NamedTuple):
    """Cross-products of 1, the fitted value, the standardised residual and its square."""

    products: Floats
    largest: float
    row: int

    def merged(self, other: "_Residuals") -> "_Residuals":
        extreme = max(self, other, key=lambda one: abs(one.largest))
        return extreme._replace(products=self.products + other.products)


@dataclass(frozen=True, eq=False)
class _Checker:
    model: WithinModel
    request: WithinRequest

    def unremarkable(self) -> Judgement:
        if self.model.fit.df_residual < _ENOUGH_DF:
            return Judgement("cannot tell", "too few rows to show a fault")
        return Judgement("none found")

    def linearity(self) -> Judgement:
        """Refit with the square of each number that enters as a straight line."""
        fit = self.model.fit
        if not (squares := dict(self._squares())):
            return self.unremarkable()
        try:
            curved = estimate_within(self._adding(*squares.values()), fit.table)
        except SlopewiseError:
            return Judgement("cannot tell", "too few rows to fit a curve")
        known = curved.fit.design.layout.own_columns
        added = [column for node, column in known.items() if node not in fit.design.terms.variables]
        p_values = np.nan_to_num(curved.coefficients.p_value[added], nan=1) * len(added)
        if not len(added) or p_values[worst := int(p_values.argmin())] >= _EVIDENCE:
            return self.unremarkable()
        at, least_squares = added[worst], curved.fit.least_squares
        gain = least_squares.coefficients[at] ** 2 / (least_squares.root[at] ** 2).sum()
        share, node = gain / (gain + curved.fit.rss), list(squares)[worst]
        reason = (
            f"a curve in {label(node, fit.design.naming)} accounts for {percent(share, 1)} of "
            f"what is left ({p_equals(p_values[worst])})"
        )
        if share < _LARGE_BEND:
            return Judgement("minor", reason)
        return Judgement("problem", reason, self._adding(squares[node]))

    def _squares(self) -> Iterator[tuple[Node, str]]:
        fit = self.model.fit
        layout = fit.design.layout
        read = [name for variable in layout.variables for name in variable.columns]
        straight = [
            node
            for node, column in layout.own_columns.items()
            if fit.solution.kept[column]
            and all(read.count(name) == 1 for name in names_in(node))
            and not has_two_values(fit, node)
        ]
        for node in straight[:_MOST_SQUARES]:
            mean, spread = moments_of(fit, node) or (0, 1)
            centre = round(mean, -math.floor(math.log10(spread))) if abs(mean) > 10 * spread else 0
            base = spell(node)
            if centre:
                base = f"({base} {'+' if centre < 0 else '-'} {abs(centre):.15g})"
            elif not isinstance(node, Name):
                base = f"({base})"
            yield node, f"I({base}^2)"

    def _adding(self, *terms: str) -> WithinRequest:
        return replace(self.request, formula=" + ".join([str(self.request.formula), *terms]))

    def independence(self) -> Judgement:
        """People's own slopes, or runs in time, make errors by person larger than the usual."""
        model, fit = self.model, self.model.fit
        if self.request.cluster:
            return Judgement("none found", "the clustered errors allow for it")
        if (levels := int((fit.absorption.sizes > 1).sum())) < _FEWEST_LEVELS:
            return Judgement("cannot tell", f"too few levels of {model.unit} to compare")
        remedy = replace(self.request, cluster=fit.absorption.column, se=None)
        clustered = WithinModel.over(replace(fit, request=replace(remedy, se="CR1")))
        ratios = np.nan_to_num(clustered.slopes.std_error / model.slopes.std_error)
        ratio, name = ratios.max(), column_labels(fit.design)[1 + ratios.argmax()]
        p_value = fit.df_model * chi_squared_upper((levels - 1) * ratio**2, levels - 1)
        if p_value >= _EVIDENCE or ratio < 1.1:
            return self.unremarkable()
        reason = (
            f"errors are related within each {model.unit}: clustered, the SE of "
            f"{name} is {fixed(ratio, 1)} times as large"
        )
        if ratio < _LARGE_ERROR_RATIO:
            return Judgement("minor", reason)
        return Judgement("problem", reason, remedy)

    def normality(self, found: _Residuals) -> Judgement:
        df, moments = self.model.fit.df_residual, found.products / found.products[0, 0]
        skewness = moments[2, 3] / moments[2, 2] ** 1.5
        kurtosis = moments[3, 3] / moments[2, 2] ** 2 - 3
        if chi_squared_upper(df * (skewness**2 / 6 + kurtosis**2 / 24), 2) >= _EVIDENCE / 10:
            return self.unremarkable()
        reason = f"skewness {fixed(skewness, 1)} and excess kurtosis {fixed(kurtosis, 1)}"
        if df > _LARGE_SAMPLE:
            return Judgement("minor", f"{reason}; with this many rows the slopes are sound")
        is_large = abs(skewness) > _LARGE_SKEWNESS or kurtosis > _LARGE_KURTOSIS
        return Judgement("problem" if is_large else "minor", reason)

    def equal_variance(self, found: _Residuals) -> Judgement:
        """Koenker's test along the fitted values, sized between their 10th and 90th centiles."""
        moments = found.products / found.products[0, 0]
        spread = moments - np.outer(moments[0], moments[0])
        if not spread[1, 1] * spread[3, 3] > 0:
            return self.unremarkable()
        r_squared = spread[1, 3] ** 2 / (spread[1, 1] * spread[3, 3])
        if chi_squared_upper(self.model.fit.df_residual * r_squared, 1) >= _EVIDENCE:
            return self.unremarkable()
        slope = spread[1, 3] / math.sqrt(spread[1, 1]) / moments[0, 3]
        ratio = math.exp(1.28 * abs(slope))
        way = "rises" if slope > 0 else "falls"
        reason = f"the SD {way} about {brief(ratio, 2)}-fold along the fitted values"
        if self.model.covariance.meat is not None:
            return Judgement("minor", f"{reason}; {self.model.covariance.kind} errors allow for it")
        if ratio < _LARGE_SPREAD_RATIO:
            return Judgement("minor", reason)
        enough = self.model.fit.absorption.levels >= _FEWEST_LEVELS
        robust = replace(self.request, cluster=self.request.within, se=None)
        return Judgement("problem", reason, robust if enough else replace(self.request, se="HC2"))

    def outliers(self, found: _Residuals) -> Judgement:
        fit = self.model.fit
        if found.products[0, 0] * t_two_sided(found.largest, fit.df_residual - 1) >= _EVIDENCE:
            return self.unremarkable()
        reason = f"row {found.row} is {fixed(abs(found.largest), 1)} SDs from its fitted value"
        remedy = replace(self.request, exclude=(*self.request.exclude, found.row))
        return Judgement("problem", reason, remedy)


def judge(model: WithinModel, request: WithinRequest) -> dict[str, Judgement]:
    names = ("linearity", "independence", "normality", "equal_variance", "outliers")
    if model.is_exact or model.fit.df_residual < _FEWEST_DF:
        why = "an exact fit leaves no residuals" if model.is_exact else "too few rows"
        return dict.fromkeys(names, Judgement("cannot tell", why))
    checker, found = _Checker(model, request.with_questions()), _residuals(model)
    judgements = (
        checker.linearity(),
        checker.independence(),
        checker.normality(found),
        checker.equal_variance(found),
        checker.outliers(found),
    )
    asked = {name: getattr(request, name) for name in request.questions()}
    return {
        name: one._replace(remedy=one.remedy and replace(one.remedy, **asked))
        for name, one in zip(names, judgements, strict=True)
    }


def _residuals(model: WithinModel) -> _Residuals:
    fit = model.fit.levered
    gauge, centre = Gauge.of(fit, np.zeros(0, np.intp)), model.fit.summary.means[-1]

    def of_rows(rows: Rows) -> _Residuals:
        total = _Residuals(np.zeros((4, 4)), 0.0, 0)
        for influence in gauge.influence(rows) if len(rows) else ():
            block = influence.block
            free = influence.free & (block.leverage > 0)
            residual = np.where(free, influence.standardized, 0)
            columns = np.stack(
                [free, block.outcome - block.residual - centre, residual, residual**2]
            )
            columns *= free if block.copies is None else free * np.sqrt(block.copies)
            at = int(abs(residual).argmax())
            largest = float(np.nan_to_num(influence.studentized[at]))
            row = int(rows.block.rows[block.part.start + at])
            total = total.merged(_Residuals(columns @ columns.T, largest, row))
        return total

    return fit.rows_for("The checks").scan(of_rows, _Residuals.merged)
