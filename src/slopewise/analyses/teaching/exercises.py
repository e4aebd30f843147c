"""Invented data for practice, chosen so that the means and slopes come out in round numbers."""

from dataclasses import dataclass
from decimal import Decimal
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.teaching.request import ExerciseRequest
from slopewise.analyses.teaching.settings import SETTINGS, Measure, Setting

_CANDIDATES = 4_000

Column: TypeAlias = tuple[Decimal, ...]
# Candidate samples, one to a row, in a measure's steps.
_Steps: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True)
class Problem:
    """`xs` has a column for each predictor, and `at` the values to predict for.

    It does not hold its seed, so no page that is made from it can give the seed away.
    """

    setting: Setting
    xs: tuple[Column, ...]
    y: Column
    at: Column
    given: str

    @property
    def is_line(self) -> bool:
        return len(self.xs) == 1

    @property
    def measures(self) -> dict[str, Measure]:
        """By column name, with the outcome last."""
        x, second, y = self.setting.x, self.setting.second, self.setting.y
        return {"x": x, "y": y} if self.is_line else {"x1": x, "x2": second, "y": y}

    @property
    def data(self) -> pl.DataFrame:
        columns = zip(self.measures, (*self.xs, self.y), strict=True)
        return pl.DataFrame({name: list(map(float, column)) for name, column in columns})

    @property
    def sums(self) -> dict[str, Decimal]:
        """Of the first predictor and the outcome."""
        pairs = list(zip(self.xs[0], self.y, strict=True))
        cells = [(x, y, x * x, y * y, x * y) for x, y in pairs]
        totals = (sum(column, Decimal(0)) for column in zip(*cells, strict=True))
        return {
            "n": Decimal(len(pairs)),
            **dict(zip(("x", "y", "xx", "yy", "xy"), totals, strict=True)),
        }

    def fit_request(self) -> FitRequest:
        data: dict[str, object] = {"data": self.data, "formula": "y ~ x1 + x2"}
        if self.is_line:
            data = {"sums": self.sums} if self.given == "sums" else {"x": self.xs[0], "y": self.y}
        if "sums" not in data:
            data["missing"] = [f"{name}=" for name in self.measures]  # a 9 is no code for a gap
        return FitRequest.make(
            **data,
            at=dict(zip(self.measures, self.at, strict=False)),
            label={name: measure.name for name, measure in self.measures.items()},
            unit={name: measure.unit for name, measure in self.measures.items()},
        )


def usual_rows(request: ExerciseRequest, rng: Generator) -> int:
    return request.n or int(rng.integers(5, 9)) + 2 * (request.predictors - 1)


def invent(request: ExerciseRequest, rng: Generator) -> Problem:
    setting = SETTINGS[rng.integers(len(SETTINGS))]
    n, draw = usual_rows(request, rng), _round_line if request.predictors == 1 else _round_plane
    while (found := draw(setting, n, rng)) is None:
        pass
    *xs, y = found
    measures = list(zip((setting.x, setting.second), xs, strict=False))
    at = tuple(measure.values([_inside(x, rng)])[0] for measure, x in measures)
    columns = tuple(measure.values(x) for measure, x in measures)
    return Problem(setting, columns, setting.y.values(y), at, request.given)


def _inside(steps: list[int], rng: Generator) -> int:
    """A value within the data that is not their mean."""
    within = range(min(steps) + 1, max(steps))
    return int(rng.choice([x for x in within if x * len(steps) != sum(steps)]))


def _deviations(values: _Steps) -> _Steps:
    deviations: _Steps = values - values.sum(axis=1, keepdims=True) // values.shape[1]
    return deviations


def _first_good(good: NDArray[np.bool_], *columns: _Steps) -> list[list[int]] | None:
    return [column[good][0].tolist() for column in columns] if good.any() else None


def _round_line(setting: Setting, n: int, rng: Generator) -> list[list[int]] | None:
    """In steps: a sample whose means are whole and whose slope ends within two decimals."""
    (x_low, x_high), (y_low, y_high) = setting.x.ends, setting.y.ends
    shape = (_CANDIDATES, n)
    x = np.sort(rng.integers(x_low, x_high + 1, shape))
    noise = rng.normal(0, abs(y_high - y_low) / 7, shape)
    y = np.rint(np.interp(x, (x_low, x_high), (y_low, y_high)) + noise).astype(np.int64)
    dx, dy = _deviations(x), _deviations(y)
    ss_xx, ss_yy, ss_xy = ((a * b).sum(axis=1) for a, b in ((dx, dx), (dy, dy), (dx, dy)))
    r = ss_xy * np.sign(y_high - y_low) / np.sqrt(np.maximum(ss_xx * ss_yy, 1))
    good = (
        (dx.sum(axis=1) == 0)
        & (dy.sum(axis=1) == 0)
        & (100 * ss_xy % np.maximum(ss_xx * int(setting.x.step), 1) == 0)
        & (r > 0.6)
        & (r < 0.98)
        & (y.min(axis=1) > 0)
        & ((np.diff(x) > 0).sum(axis=1) >= min(n - 1, 5))
    )
    return _first_good(good, x, y)


def _round_plane(setting: Setting, n: int, rng: Generator) -> list[list[int]] | None:
    """As `_round_line`, for two predictors that are correlated, though not closely."""
    shape, (y_low, y_high) = (_CANDIDATES, n), setting.y.ends
    measures = setting.x, setting.second
    x1, x2 = (
        _with_whole_mean(rng.integers(min(one.ends) + 1, max(one.ends) + 1, shape))
        for one in measures
    )
    x1.sort()
    along = [
        (x - np.mean(one.ends)) / (one.ends[1] - one.ends[0])
        for x, one in zip((x1, x2), measures, strict=True)
    ]
    rise = y_high - y_low
    mean = (y_low + y_high) / 2 + 0.75 * rise * along[0] + 0.45 * abs(rise) * along[1]
    y = _with_whole_mean(np.rint(rng.normal(mean, abs(rise) / 10)).astype(np.int64))
    d = np.stack([_deviations(column) for column in (x1, x2, y)])
    (s11, s12, s1y), (_, s22, s2y), (_, _, syy) = np.einsum("ick,jck->ijc", d, d)
    # Each slope is its numerator over the determinant.
    determinant = np.maximum(s11 * s22 - s12**2, 1)
    top1, top2 = s22 * s1y - s12 * s2y, s11 * s2y - s12 * s1y
    r_squared = (top1 * s1y + top2 * s2y) / np.maximum(determinant * syy, 1)
    good = (
        (100 * top1 % (determinant * int(setting.x.step)) == 0)
        & (100 * top2 % (determinant * int(setting.second.step)) == 0)
        & (top1 * rise > 0)
        & (top2 * (setting.second.high - setting.second.low) > 0)
        & (r_squared > 0.6)
        & (r_squared < 0.98)
        & (s12 != 0)
        & (2 * s12**2 < s11 * s22)
        & (y.min(axis=1) > 0)
        & (np.minimum(np.ptp(x1, axis=1), np.ptp(x2, axis=1)) >= 4)
    )
    return _first_good(good, x1, x2, y)


def _with_whole_mean(values: _Steps) -> _Steps:
    """With one step taken from as many of a sample's values as its total has over."""
    n = values.shape[1]
    lowered: _Steps = values - (np.arange(n) < values.sum(axis=1, keepdims=True) % n)
    return lowered
