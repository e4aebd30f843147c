"""Find the least sum of squares: scipy's trust regions from afar, then Gauss–Newton steps.

A search that watches the sum of squares stops with half the digits, since the sum is flat at its
minimum. The closing steps watch the *offset* instead: the part of the residuals that the curve's
slopes could still explain (Bates and Watts 1981). It is the distance left, in standard errors,
times σ.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from slopewise.analyses.curve.surface import Point, Surface
from slopewise.numerics.arrays import Flags, Floats
from slopewise.numerics.progress import checkpoint

_MOST_STEPS = 100
# A long search of many rows is no likelier to end well than a short one, and takes minutes.
_MOST_ROWS_EVALUATED = 100_000_000
_CONVERGED = 1e-3  # standard errors
# Below this singular value, fewer than half the digits of a standard error are left.
SINGULAR = 1e-8


class Bounds(NamedTuple):
    """A parameter whose bounds are equal is held there."""

    lower: Floats
    upper: Floats

    def clipped(self, values: Floats) -> Floats:
        return np.minimum(np.maximum(values, self.lower), self.upper)

    def holding(self, index: int, value: float) -> "Bounds":
        lower, upper = self.lower.copy(), self.upper.copy()
        lower[index] = upper[index] = value
        return Bounds(lower, upper)

    def free(self, point: Point) -> Flags:
        """All but the parameters that press against a bound."""
        rising = point.slopes[0] > 0
        free: Flags = np.where(rising, point.values < self.upper, point.values > self.lower)
        return free


_Map = Callable[[Floats], Floats]
_Method = Callable[[_Map, _Map, Floats, Bounds], None]


class Found(NamedTuple):
    point: Point
    converged: bool


@dataclass(frozen=True, eq=False)
class Search:
    """`precision` is the distance to aim for, in standard errors. `effort` limits evaluations."""

    surface: Surface
    bounds: Bounds
    precision: float = 1e-9
    effort: int = 5_000

    def least(self, start: Point, near: bool) -> Found:
        """From a start that is `near` the answer, plain Gauss–Newton steps usually suffice."""
        with np.errstate(all="ignore"):
            best = self._closed(start) if near else Found(start, False)
            for method in (self._marquardt, self._reflective):
                if best.converged and not is_singular(best.point):
                    break
                found = self._closed(self._best_seen(method, start))
                best = found if found.point.size <= best.point.size + self._noise else best
            if not best.converged and self.surface.function.has_corners:
                return self._cornered(best.point)
        return best

    @property
    def _noise(self) -> float:
        return self.surface.rounding

    def step(self, point: Point) -> tuple[Floats, float]:
        """The Gauss–Newton step and its offset."""
        columns = point.slopes * (self.bounds.free(point) / point.lengths)
        step = np.linalg.lstsq(columns, point.residuals)[0]
        return step / point.lengths, math.hypot(*(columns @ step))

    def _within(self, errors: float, point: Point, offset: float) -> bool:
        return offset <= errors * point.size / math.sqrt(max(self.surface.df, 1)) + self._noise

    def _closed(self, point: Point) -> Found:
        step, offset = self.step(point)
        for _ in range(min(_MOST_STEPS, self._evaluations // 3)):
            checkpoint()
            if self._within(self.precision, point, offset):
                break
            after = self.surface.at(self.bounds.clipped(point.values + step))
            if after.size > point.size + self._noise:
                break
            step, next_offset = self.step(after)
            if next_offset >= offset and after.size > point.size - self._noise:
                break
            point, offset = after, next_offset
        return Found(point, self._within(_CONVERGED, point, offset))

    def _best_seen(self, method: _Method, start: Point) -> Point:
        """Run scipy on the parameters that may move, in units of their starting sizes."""
        moving = self.bounds.lower < self.bounds.upper
        scale = np.where(start.values == 0, start.size / start.lengths, abs(start.values))[moving]
        best = last = start

        def at(scaled: Floats) -> Point:
            nonlocal best, last
            values = start.values.copy()
            values[moving] = scaled * scale
            if not np.array_equal(values, last.values):
                last = self.surface.at(self.bounds.clipped(values))
                best = last if last.size < best.size else best
            return last

        if moving.any() and start.size > self._noise:
            method(
                lambda scaled: at(scaled).residuals / start.size,
                lambda scaled: at(scaled).slopes[:, moving] * (-scale / start.size),
                start.values[moving] / scale,
                Bounds(*(ends[moving] / scale for ends in self.bounds)),
            )
        return self._snapped(best)

    @property
    def _evaluations(self) -> int:
        return min(self.effort, max(50, _MOST_ROWS_EVALUATED // self.surface.rows))

    def _marquardt(self, residuals: _Map, slopes: _Map, start: Floats, bounds: Bounds) -> None:
        """MINPACK's Levenberg–Marquardt. It is quick, but knows no bounds."""
        from scipy.optimize import leastsq

        if np.isinf(bounds).all():
            limits: dict[str, Any] = {"ftol": 1e-14, "xtol": 1e-14, "maxfev": self._evaluations}
            leastsq(residuals, start, Dfun=slopes, full_output=True, **limits)

    def _reflective(self, residuals: _Map, slopes: _Map, start: Floats, bounds: Bounds) -> None:
        from scipy.optimize import least_squares

        limits: dict[str, Any] = {"ftol": 1e-15, "xtol": 1e-15, "gtol": None}
        # It begins by moving off any bound, and stops if the curve is undefined there.
        with suppress(ValueError, np.linalg.LinAlgError):
            least_squares(
                residuals, start, slopes, bounds, max_nfev=self._evaluations // 2, **limits
            )

    def _snapped(self, point: Point) -> Point:
        """scipy approaches a bound and never reaches it."""
        values = point.values
        for ends in self.bounds:
            values = np.where(abs(values - ends) * point.lengths < 1e-7 * point.size, ends, values)
        snapped = point if np.array_equal(values, point.values) else self.surface.at(values)
        return snapped if snapped.size < math.inf else point

    def _cornered(self, point: Point) -> Found:
        """At a corner, as where two lines meet at a row, the slopes cannot show a minimum."""
        from scipy.optimize import minimize

        moving = self.bounds.lower < self.bounds.upper
        sigma = point.size / math.sqrt(max(self.surface.df, 1))
        axes = np.linalg.pinv(point.slopes * (moving / point.lengths)) * sigma
        axes = np.linalg.qr(axes.T).R.T / point.lengths[:, None]

        def at(errors: Floats) -> Point:
            return self.surface.at(self.bounds.clipped(point.values + axes @ errors))

        simplex = 0.1 * np.eye(len(axes) + 1, len(axes), -1)
        options = {"initial_simplex": simplex, "xatol": _CONVERGED, "maxfev": self._evaluations}
        result = minimize(  # type: ignore[call-overload]
            lambda errors: at(errors).size / sigma,
            simplex[0],
            method="Nelder-Mead",
            options=options,
        )
        return Found(at(result.x), bool(result.success))


def weakest_directions(point: Point) -> tuple[Floats, Floats]:
    """The singular values of J with unit columns, least first, and their directions in rows."""
    _, sizes, directions = np.linalg.svd(point.slopes / point.lengths, full_matrices=False)
    return sizes[::-1], directions[::-1]


def is_singular(point: Point) -> bool:
    return bool(weakest_directions(point)[0][0] < SINGULAR)
