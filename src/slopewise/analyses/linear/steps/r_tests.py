"""The test and interval of a correlation: Pearson's or Spearman's, plain or partial."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from slopewise.analyses.linear.steps.lines import (
    Quantity,
    line,
    rough,
    statistic,
    total,
)
from slopewise.analyses.linear.steps.t_tests import Z_STAR, limits_line, t_tail
from slopewise.analyses.linear.steps.working import Inferred
from slopewise.document.blocks import Block, Equation, Paragraph
from slopewise.numerics.distributions import normal_quantile
from slopewise.numerics.exact import root


class WorkedCorrelation(NamedTuple):
    """`held` is the number of columns held fixed, each of which costs a degree of freedom."""

    r: Quantity
    n: int
    level: float
    held: int = 0
    ranked: bool = False
    side: int = 0

    @property
    def df(self) -> int:
        return self.n - 2 - self.held

    @property
    def test(self) -> Inferred:
        error = root((1 - self.r.value**2) / self.df)
        return Inferred(self.r.value, error, self.df, self.level, self.side)

    @property
    def z(self) -> Fraction:
        """Fisher's z = atanh(r)."""
        size = abs(self.r.value)
        return Fraction(math.copysign(math.log1p(2 * size / (1 - size)) / 2, self.r.value))

    @property
    def critical(self) -> Fraction:
        return Fraction(float(-normal_quantile((1 - self.level) / (1 if self.side else 2))))

    @property
    def limits(self) -> tuple[Fraction, Fraction]:
        widening = 1 + self.r.value**2 / 2 if self.ranked else Fraction(1)
        half = self.critical * root(widening / (self.df - 1))
        return Fraction(math.tanh(self.z - half)), Fraction(math.tanh(self.z + half))


def t_equation(found: WorkedCorrelation) -> Equation:
    template = f"{{r}} * sqrt(({{n}} - {2 + found.held}) / (1 - {{r}}^2))"
    t = line(statistic("t", found.test.t), template, r=found.r, n=total("n", found.n))
    return Equation([t, t_tail(found.test)])


def interval_blocks(found: WorkedCorrelation) -> Iterator[Block]:
    if found.df < 2:
        yield Paragraph(f"An interval for r needs at least {4 + found.held} pairs.")
        return
    left = f"{{n}} - {3 + found.held}"
    reach = f"* sqrt((1 + {{r}}^2 / 2) / ({left}))" if found.ranked else f"/ sqrt({left})"
    z = rough("z_r" if found.held else "z", found.z)  # z is then what is held fixed
    operands = {"z": z, "c": rough(Z_STAR, found.critical, 4), "n": total("n", found.n)}
    wider = " For ranks, its standard error is Bonett and Wright's." if found.ranked else ""
    yield Paragraph(
        "For an interval, Fisher's transformation takes r to a scale on which it is nearly normal, "
        f"and tanh takes the limits back.{wider}"
    )
    template = f"tanh({{z}} ± {{c}} {reach})"
    yield Equation(
        [
            line(z, "0.5 * ln((1 + {r}) / (1 - {r}))", r=found.r),
            limits_line("CI", found.test, found.limits, template, r=found.r, **operands),
        ]
    )
