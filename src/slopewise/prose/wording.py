"""Phrases for a model's outcome, predictors and effects, in their own units."""

import math
import re
from dataclasses import dataclass

import numpy as np

from slopewise.design.design import Design
from slopewise.document.numbers import brief, p_equals
from slopewise.effects.estimates import Estimate
from slopewise.formula.kinds import kind_of
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.formula.syntax import Name, Node
from slopewise.prose.intervals import rounded_sizes
from slopewise.prose.labels import label, unit
from slopewise.prose.tables import level_name

_PLURAL = re.compile(
    r"^(year|month|week|day|hour|minute|second|point|unit|beat|cup|drink|cigarette)s\b"
)


@dataclass(frozen=True)
class Wording:
    """A logged outcome's effects are ratios of geometric means, and are given as per cent."""

    design: Design
    level: float

    @property
    def outcome(self) -> str:
        return self.name(before_log(self.design.terms.outcome))

    @property
    def is_probability(self) -> bool:
        return self.design.zero_or_one or self._is_logical

    @property
    def mean(self) -> str:
        if self.is_probability:
            return f"the probability of {self.outcome}{'' if self._is_logical else ' = 1'}"
        return f"{'geometric ' if logarithm(self.design.terms.outcome) else ''}mean {self.outcome}"

    def name(self, node: Node) -> str:
        return label(node, self.design.naming)

    def evidence(self, p_value: float) -> str:
        return "evidence" if p_value < 1 - self.level else "no clear evidence"

    def value(self, node: Node, value: str | float) -> str:
        """A predictor's value, with its unit."""
        if isinstance(value, str):
            return value
        if self._is_date(node):
            return str(np.datetime64(round(value), "D"))
        return with_unit(brief(value, 7), unit(node, self.design.naming))

    def step(self, node: Node, size: float) -> str:
        """'year', '10 years', 'hour a week'"""
        units = unit(node, self.design.naming) or ("days" if self._is_date(node) else "units")
        if not math.isclose(size, 1, rel_tol=1e-6) or units.startswith("%"):
            return with_unit(brief(size), units)
        return _PLURAL.sub(r"\1", units)

    def amount(self, estimate: Estimate) -> str:
        """'0.70 kg higher'"""
        if math.isnan(estimate.estimate):
            return "not estimable"
        if not estimate.estimate:
            return "the same"
        size = with_unit(self._rounded(estimate)[0], self.units)
        return f"{size} {'higher' if estimate.estimate > 0 else 'lower'}"

    def signed(self, estimate: Estimate) -> str:
        """'−0.02 kg', as a paper prints a difference."""
        if math.isnan(estimate.estimate):
            return "not estimable"
        return with_unit(self._signed(estimate)[0], self.units)

    def signed_uncertainty(self, estimate: Estimate) -> str:
        """' (95% CI −0.14 to 0.11; p = 0.80)', to follow `signed`. Empty if there is none."""
        if not estimate.std_error > 0:
            return ""
        sign = "%" if self.units == "%" else ""
        _, low, high = (end + sign for end in self._signed(estimate))
        if estimate.side:
            return self._one_sided(
                estimate, f"{low} or more" if estimate.side > 0 else f"{high} or less"
            )
        return f" ({level_name(self.level)} {low} to {high}; {p_equals(estimate.p_value)})"

    def uncertainty(self, estimate: Estimate) -> str:
        """' (95% CI 0.09 to 1.31; p = 0.035)', to follow `amount`. Empty if there is none."""
        if not estimate.std_error > 0:
            return ""
        sign = "%" if self.units == "%" else ""
        _, low, high = (size + sign for size in self._rounded(estimate))
        if estimate.side:
            bound, size = (
                (estimate.conf_low, low) if estimate.side > 0 else (estimate.conf_high, high)
            )
            limit = "at least" if bound * estimate.side > 0 else "at most"
            return self._one_sided(estimate, f"{limit} {size} {'higher' if bound > 0 else 'lower'}")
        if estimate.conf_low < 0 < estimate.conf_high:
            span = f"{low} lower to {high} higher"
        else:
            span = f"{low} to {high}" if estimate.estimate > 0 else f"{high} to {low}"
        return f" ({level_name(self.level)} {span}; {p_equals(estimate.p_value)})"

    def _one_sided(self, estimate: Estimate, span: str) -> str:
        return f" (one-sided {level_name(self.level)} {span}; {p_equals(estimate.p_value)})"

    @property
    def _is_logical(self) -> bool:
        return kind_of(self.design.terms.outcome, self.design.mask.selection.kinds) == "logical"

    @property
    def units(self) -> str:
        """Of a difference in the outcome."""
        outcome = self.design.terms.outcome
        if self.is_probability:
            return "percentage points"
        if logarithm(outcome):
            return "%"
        units = unit(outcome, self.design.naming) or ("days" if self._is_date(outcome) else "")
        return "percentage points" if units == "%" else units  # "5% lower" would be a ratio

    def _is_date(self, node: Node) -> bool:
        return isinstance(node, Name) and self.design.mask.selection.kinds[node.name] == "date"

    def _signed(self, estimate: Estimate) -> list[str]:
        values = estimate.estimate, estimate.conf_low, estimate.conf_high
        sizes = zip(values, self._rounded(estimate), strict=True)
        return [f"−{size}" if value < 0 and size.strip("0.") else size for value, size in sizes]

    def _rounded(self, estimate: Estimate) -> list[str]:
        """The sizes of an estimate and its limits, to about two figures of the interval's width."""
        values = [estimate.estimate, estimate.conf_low, estimate.conf_high]
        if estimate.side:  # the open end is not shown, but the width decides the rounding
            values[2 if estimate.side > 0 else 1] = (
                estimate.estimate + estimate.side * estimate.width / 2
            )
        if log := logarithm(self.design.terms.outcome):
            values = [100 * math.expm1(min(value * math.log(log.base), 700)) for value in values]
        elif self.is_probability:
            values = [100 * value for value in values]
        return rounded_sizes(*values)


def with_unit(amount: str, units: str) -> str:
    return amount + units if units.startswith("%") else f"{amount} {units}".strip()
