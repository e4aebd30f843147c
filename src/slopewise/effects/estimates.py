"""The shapes of an estimate and a test, whatever model they come from."""

import math
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import one_sided, t_critical, t_two_sided


class Estimate(NamedTuple):
    """NaN stands for a value that does not exist. Only pooled ones have a `fraction_missing`."""

    estimate: float
    std_error: float
    statistic: float
    p_value: float
    conf_low: float
    conf_high: float
    df: float
    fraction_missing: float = math.nan

    @property
    def side(self) -> int:
        """The sign that its test looks for, if that is one-sided: its interval is open that way."""
        return int(self.conf_high == math.inf) - int(self.conf_low == -math.inf)

    @property
    def width(self) -> float:
        """Of its interval or, if that is open, twice that of the closed part."""
        if self.side:
            return 2 * abs(self.estimate - (self.conf_low if self.side > 0 else self.conf_high))
        return self.conf_high - self.conf_low


@dataclass(frozen=True, eq=False)
class Estimates:
    """The one shape of coefficients, means, contrasts, slopes and effects."""

    estimate: Floats
    std_error: Floats
    statistic: Floats
    p_value: Floats
    conf_low: Floats
    conf_high: Floats
    df: Floats
    fraction_missing: Floats

    @staticmethod
    def of(estimate: Floats, std_error: Floats, df: Floats | float, level: float) -> "Estimates":
        statistic = estimate / np.where(std_error > 0, std_error, np.nan)
        half = t_critical(level, df) * std_error
        p_value = t_two_sided(statistic, df)
        dfs, unpooled = (np.full(len(estimate), value, dtype=float) for value in (df, np.nan))
        return Estimates(
            estimate, std_error, statistic, p_value, estimate - half, estimate + half, dfs, unpooled
        )

    def sided(self, side: int, level: float, only: int | None = None) -> "Estimates":
        """With one-sided tests and intervals for the sign `side`: for all, or `only` for one."""
        if not side:
            return self
        chosen = (self.std_error > 0) & (only is None or np.arange(len(self)) == only)
        bound = self.estimate - side * t_critical(2 * level - 1, self.df) * self.std_error
        low, high = (bound, math.inf) if side > 0 else (-math.inf, bound)
        p_value = one_sided(self.p_value, side * self.estimate > 0)
        return replace(
            self,
            p_value=np.where(chosen, p_value, self.p_value),
            conf_low=np.where(chosen, low, self.conf_low),
            conf_high=np.where(chosen, high, self.conf_high),
        )

    def __len__(self) -> int:
        return len(self.estimate)

    def __getitem__(self, index: int) -> Estimate:
        return Estimate(*(float(getattr(self, name)[index]) for name in Estimate._fields))

    def rows(self) -> list[Estimate]:
        columns = (getattr(self, field.name).tolist() for field in fields(self))
        return [Estimate(*row) for row in zip(*columns, strict=True)]


class FTest(NamedTuple):
    statistic: float
    df: int
    df_residual: float
    p_value: float


def exists(value: float) -> bool:
    """NaN stands for a value that does not."""
    return not math.isnan(value)
