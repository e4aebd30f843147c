"""Invented data for practice, chosen so that the line comes out in round numbers."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.teaching.request import ExerciseRequest
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.options import fresh_seed

FEWEST_ROWS, MOST_ROWS = 4, 12
_CANDIDATES = 4_000


class Measure(NamedTuple):
    """It is recorded in multiples of `step`. `low` and `high` are typical ends of its range."""

    name: str
    unit: str
    step: str
    low: float
    high: float


class Setting(NamedTuple):
    """The mean of `y` runs from its `low` to its `high` as `x` does. A fall has them reversed."""

    subjects: str
    x: Measure
    y: Measure


SETTINGS = (
    Setting("newborn babies", Measure("age", "days", "1", 1, 12),
            Measure("systolic pressure", "mmHg", "1", 66, 88)),
    Setting("adults at a screening clinic", Measure("age", "years", "5", 20, 75),
            Measure("systolic pressure", "mmHg", "1", 112, 146)),
    Setting("office workers", Measure("exercise", "hours a week", "1", 0, 11),
            Measure("resting heart rate", "beats/min", "1", 82, 60)),
    Setting("newborn babies", Measure("gestation", "weeks", "1", 31, 42),
            Measure("birthweight", "kg", "0.1", 1.8, 3.8)),
    Setting("schoolchildren", Measure("age", "years", "1", 5, 16),
            Measure("forced expiratory volume", "L", "0.1", 1.3, 3.7)),
    Setting("patients in a dose-finding trial", Measure("dose", "mg", "5", 5, 60),
            Measure("fall in blood pressure", "mmHg", "1", 5, 24)),
    Setting("patients after knee surgery", Measure("time since surgery", "days", "1", 1, 14),
            Measure("pain score", "points", "1", 68, 24)),
    Setting("pregnant women", Measure("iron treatment", "weeks", "1", 1, 12),
            Measure("haemoglobin", "g/dL", "0.1", 9.6, 12.2)),
    Setting("older adults", Measure("age", "years", "2", 60, 90),
            Measure("grip strength", "kg", "1", 36, 20)),
    Setting("adults in a diet survey", Measure("fibre intake", "g/day", "2", 10, 40),
            Measure("LDL cholesterol", "mmol/L", "0.1", 4.2, 2.6)),
    Setting("infants", Measure("age", "months", "1", 1, 12),
            Measure("weight", "kg", "0.1", 4.8, 10.0)),
    Setting("adults with diabetes", Measure("fasting glucose", "mmol/L", "1", 5, 16),
            Measure("HbA1c", "mmol/mol", "1", 42, 90)),
)  # fmt: skip


@dataclass(frozen=True)
class Problem:
    """`at` is the x to predict for. The request has the seed that was used."""

    request: ExerciseRequest
    setting: Setting
    x: tuple[Decimal, ...]
    y: tuple[Decimal, ...]
    at: Decimal

    @property
    def sums(self) -> dict[str, Decimal]:
        pairs = list(zip(self.x, self.y, strict=True))
        cells = [(x, y, x * x, y * y, x * y) for x, y in pairs]
        totals = (sum(column, Decimal(0)) for column in zip(*cells, strict=True))
        return {
            "n": Decimal(len(pairs)),
            **dict(zip(("x", "y", "xx", "yy", "xy"), totals, strict=True)),
        }

    def fit_request(self) -> FitRequest:
        x, y = self.setting.x, self.setting.y
        data = {"sums": self.sums} if self.request.given == "sums" else {"x": self.x, "y": self.y}
        return FitRequest.make(
            **data,
            at={"x": self.at},
            label={"x": x.name, "y": y.name},
            unit={"x": x.unit, "y": y.unit},
        )


def invent(request: ExerciseRequest) -> Problem:
    if request.n and not FEWEST_ROWS <= request.n <= MOST_ROWS:
        raise SlopewiseError(
            f"{Mention('n')} is {request.n:,}, and a problem to work by hand has {FEWEST_ROWS} to "
            f"{MOST_ROWS} rows. For a larger data set, use slopewise simulate.",
            "n",
        )
    if request.seed is None:
        request = replace(request, seed=fresh_seed())
    rng = np.random.default_rng(request.seed)
    setting = SETTINGS[rng.integers(len(SETTINGS))]
    n = request.n or int(rng.integers(5, 9))
    while (found := _round_sample(setting, n, rng)) is None:
        pass
    xs, ys = found
    inside = [x for x in range(xs[0] + 1, xs[-1]) if x * n != sum(xs)]
    x_step, y_step = Decimal(setting.x.step), Decimal(setting.y.step)
    x, y = tuple(x * x_step for x in xs), tuple(y * y_step for y in ys)
    return Problem(request, setting, x, y, int(rng.choice(inside)) * x_step)


def _round_sample(setting: Setting, n: int, rng: Generator) -> tuple[list[int], list[int]] | None:
    """In steps: a sample whose means are whole and whose slope ends within two decimals."""
    (x_low, x_high), (y_low, y_high) = (
        (round(one.low / float(one.step)), round(one.high / float(one.step)))
        for one in (setting.x, setting.y)
    )
    shape = (_CANDIDATES, n)
    x = np.sort(rng.integers(x_low, x_high + 1, shape))
    noise = rng.normal(0, abs(y_high - y_low) / 7, shape)
    y = np.rint(np.interp(x, (x_low, x_high), (y_low, y_high)) + noise).astype(np.int64)
    dx, dy = (values - values.sum(axis=1, keepdims=True) // n for values in (x, y))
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
    return (x[good][0].tolist(), y[good][0].tolist()) if good.any() else None
