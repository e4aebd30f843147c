"""Everything that is worked out of two methods' readings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from slopewise.analyses.agreement import indices, lines
from slopewise.analyses.agreement.limits import (
    Limits,
    differences_of,
    drift,
    growth_of_spread,
    is_clear,
    stray,
)
from slopewise.analyses.agreement.lines import MethodLine
from slopewise.analyses.agreement.readings import Readings, read
from slopewise.analyses.agreement.request import AgreeRequest
from slopewise.caching import cached_property
from slopewise.document.numbers import brief
from slopewise.effects.estimates import Estimate
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import spell
from slopewise.formula.values import number_label
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Floats
from slopewise.tables.source import Table


@dataclass(frozen=True, eq=False)
class Compared:
    """`spread_grows` is of the differences. The limits that are reported may be `on_ratios`."""

    request: AgreeRequest
    readings: Readings
    spread_grows: bool
    on_ratios: bool
    deming: MethodLine
    passing_bablok: MethodLine
    concordance: Estimate
    icc: Estimate
    r: float

    @property
    def n(self) -> int:
        return len(self.readings.a)

    @property
    def lines(self) -> dict[str, MethodLine]:
        return {"Passing–Bablok": self.passing_bablok, "Deming": self.deming}

    @cached_property
    def gaps(self) -> Floats:
        """The differences or, on ratios, those of the logarithms."""
        a, b = self.readings.a, self.readings.b
        return differences_of(np.log(a), np.log(b)) if self.on_ratios else differences_of(a, b)

    def limits(self, without: int | None = None) -> Limits:
        """`without` is a row's number, which several pairs have if the file is weighted."""
        gaps = self.gaps if without is None else self.gaps[self.readings.rows != without]
        found = Limits.of(gaps, self.request.level)
        return found.as_ratios() if self.on_ratios else found

    @cached_property
    def stray(self) -> int | None:
        return stray(self.gaps, self.request.level)

    @cached_property
    def drift(self) -> int:
        a, b = self.readings.a, self.readings.b
        return drift(np.log(a) + np.log(b) if self.on_ratios else a + b, self.gaps)

    def terms(self) -> Iterator[tuple[str, Estimate]]:
        differences = Limits.of(
            differences_of(self.readings.a, self.readings.b), self.request.level
        )
        yield from zip(("bias", "lower_limit", "upper_limit"), differences, strict=True)
        if self.on_ratios:
            yield from zip(("ratio", "lower_ratio", "upper_ratio"), self.limits(), strict=True)
        for name, line in (("deming", self.deming), ("passing_bablok", self.passing_bablok)):
            yield from ((f"{name}_intercept", line.intercept), (f"{name}_slope", line.slope))
        yield from (("concordance", self.concordance), ("icc", self.icc))
        for at, bias in zip(self.request.bias_at, self.deming.biases, strict=True):
            yield f"bias_at_{number_label(at)}", bias


def compare_methods(request: AgreeRequest, table: Table | None) -> Compared:
    readings = read(request, table)
    a, b, level = readings.a, readings.b, request.level
    _require_in_range(request.bias_at, readings)
    growth = growth_of_spread(a, b)
    spread_grows, on_ratios = is_clear(growth, len(a)), request.scale == "ratio"
    if on_ratios:
        _require_positive(readings)
    elif spread_grows and request.scale is None and min(a.min(), b.min()) > 0:
        on_ratios = abs(growth_of_spread(np.log(a), np.log(b))) < growth
    return Compared(
        request,
        readings,
        spread_grows,
        on_ratios,
        lines.deming(a, b, request.error_ratio, level, request.bias_at),
        lines.passing_bablok(a, b, level),
        indices.concordance(a, b, level),
        indices.intraclass(a, b, level),
        indices.correlation(a, b),
    )


def _require_in_range(values: Sequence[float], readings: Readings) -> None:
    low, high = readings.a.min(), readings.a.max()
    for value in values:
        if not low <= value <= high:
            raise SlopewiseError(
                f"{spell(readings.mask.needed[0])} runs from {brief(low)} to {brief(high)}, so "
                f"these pairs say nothing of the bias at {number_label(value)}. Give "
                f"{Mention('bias_at')} readings in that range.",
                "bias_at",
            )


def _require_positive(readings: Readings) -> None:
    for node, values in zip(readings.mask.needed, (readings.a, readings.b), strict=True):
        if values[at := int(values.argmin())] <= 0:
            raise SlopewiseError(
                f"Ratios need readings above 0, and {spell(node)} is {brief(values[at])} in row "
                f"{readings.rows[at]}. Use {Mention('scale', 'difference')}, or leave such rows "
                f"out with {Mention('where')}.",
                "scale",
            )
