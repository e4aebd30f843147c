"""The data's columns as the imputation sees them: which model suits each, and what it can hold."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from slopewise.caching import cached_property
from slopewise.formula.values import Coded, Value, column_value
from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.tables.source import level_order

Form = Literal["normal", "matched", "ordered", "nominal"]

MOST_CLASSES = 12
# So many rows at the least or greatest value show that the scale ends there.
_PILE = 3
# A normal model suits a number whose mean is this many SDs from its bounds: 1% lies beyond.
_ROOM = 2.33
# Skewness and excess kurtosis matter from these sizes, if they are three standard errors too.
_LEAST_SKEW, _LEAST_KURTOSIS = 0.4, 0.7


@dataclass(frozen=True, eq=False)
class Column:
    """`values` are numbers or the codes of `coding`, with NaN in the gaps.

    Models take a number on its *scale*, which is its logarithm if it is `logged`. It `goes_on`
    beyond its observed values on these sides, −1 or 1, although they seem to end.
    """

    name: str
    values: Floats
    coding: Coded | None
    dtype: pl.DataType
    logged: bool = False
    form: Form = "nominal"
    bounds: tuple[float, float] = (-np.inf, np.inf)
    whole: bool = False
    goes_on: tuple[int, ...] = ()

    @staticmethod
    def of(series: pl.Series, is_factor: bool, logged: bool) -> "Column":
        value = column_value(series)
        if isinstance(value, Coded):
            value = in_order(value)
            codes = np.where(value.missing(), np.nan, value.codes)
            return Column(series.name, codes, value, series.dtype)
        column = Column(series.name, value, None, series.dtype)
        observed = column.observed
        if is_factor or len(np.unique(observed)) <= 2 or not np.isfinite(observed).all():
            return column
        whole, logged = bool((observed % 1 == 0).all()), logged and observed.min() > 0
        low, high = _bounds(observed)
        low = max(low, 1) if whole and logged else low
        column = replace(column, logged=logged, form="normal", bounds=(low, high), whole=whole)
        return column if column._looks_normal() else replace(column, form="ordered")

    @cached_property
    def gaps(self) -> Indexes:
        return np.flatnonzero(np.isnan(self.values))

    @cached_property
    def observed(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @property
    def has_few_values(self) -> bool:
        return len(np.unique(self.observed)) <= min(MOST_CLASSES, len(self.observed) / 2)

    def among(self, rows: Indexes) -> "Column":
        return replace(self, values=self.values[rows])

    def on_scale(self, values: Floats) -> Floats:
        return np.log(values) if self.logged else values

    def from_scale(self, scaled: Floats) -> Floats:
        values = np.exp(scaled) if self.logged else scaled
        return values.round() if self.whole else values

    def allows(self, values: Floats) -> Flags:
        return (self.bounds[0] <= values) & (values <= self.bounds[1])

    def as_value(self, values: Floats) -> Value:
        """As a formula takes them."""
        return replace(self.coding, codes=values.astype(np.intp)) if self.coding else values

    def as_predictors(self, values: Floats) -> Floats:
        """Centred dummies, or the number in SDs. A row for each."""
        if self.form == "nominal":
            levels, shares = self._levels
            dummies: Floats = (values == levels[1:, None]) - shares[1:, None]
            return dummies
        centre, spread = self.moments
        return ((self.on_scale(values) - centre) / spread)[None]

    def as_series(self, values: Floats) -> pl.Series:
        """In the type that the column was read in, or a wider one."""
        series = pl.Series(self.name, values, nan_to_null=True)
        if self.coding:
            labels = pl.Series(self.name, self.coding.labels, self.dtype)
            return labels.gather(series.cast(pl.Int64))
        if isinstance(self.dtype, pl.Datetime):
            return (series * 86_400e6).cast(pl.Int64).cast(pl.Datetime("us")).cast(self.dtype)
        if self.dtype.is_integer():
            return series.cast(pl.Int64)
        return (series.cast(pl.Int32) if self.dtype == pl.Date else series).cast(self.dtype)

    @property
    def width(self) -> int:
        """As predictors."""
        return len(self._levels[0]) - 1 if self.form == "nominal" else 1

    @cached_property
    def moments(self) -> tuple[float, float]:
        scaled = self.on_scale(self.observed)
        return float(scaled.mean()), float(scaled.std()) or 1.0

    @cached_property
    def _levels(self) -> tuple[Floats, Floats]:
        levels, counts = np.unique(self.observed, return_counts=True)
        return levels, counts / counts.sum()

    @np.errstate(divide="ignore")
    def _looks_normal(self) -> bool:
        (centre, spread), (low, high) = self.moments, self.on_scale(np.array(self.bounds))
        scores = self.as_predictors(self.observed)[0]
        skew, kurtosis, error = (scores**3).mean(), (scores**4).mean() - 3, (6 / len(scores)) ** 0.5
        has_shape = abs(skew) < max(_LEAST_SKEW, 3 * error)
        has_shape &= abs(kurtosis) < max(_LEAST_KURTOSIS, 6 * error)
        has_room = min(centre - low, high - centre) > _ROOM * spread
        return bool(has_room and has_shape and not self.has_few_values)


def in_order(coded: Coded) -> Coded:
    """Text comes with its labels in any order, and the same seed must give the same draws."""
    ranks = dict(zip(coded.labels, coded.ranks or [0] * len(coded.labels), strict=True))
    labels = sorted(ranks, key=lambda label: (ranks[label], level_order(label)))
    codes = coded.recoded({label: code for code, label in enumerate(labels)}, len(labels))
    return Coded(codes, labels, coded.ranks and [ranks[label] for label in labels])


def _bounds(observed: Floats) -> tuple[float, float]:
    """An end where values pile up; or else 0, and 1 or 100 for what looks like a share."""
    least, most = float(observed.min()), float(observed.max())
    low, high = -np.inf, np.inf
    if least >= 0:
        low, high = 0, next((top for top in (1, 100) if 0.9 * top < most <= top), np.inf)
    piled = [(observed == end).sum() >= _PILE for end in (least, most)]
    return least if piled[0] else low, most if piled[1] else high
