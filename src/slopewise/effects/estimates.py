"""The shapes of an estimate and a test, whatever model they come from."""

import math
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import t_critical, t_two_sided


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
