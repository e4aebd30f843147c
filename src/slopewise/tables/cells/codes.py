"""Numbers that stand for a missing value, such as 999 or −1, told by their form and their place.

A code is typed to be unlike any measurement. So it has a code's form, it is among the column's
greatest or least values, and there is a gap between it and the rest. The more telling its form,
or the more often it comes, the less of a gap is needed.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from slopewise.numerics.arrays import Floats

_WHOLE = [
    *(10**size - less for size in range(2, 12) for less in (1, 2, 3, 4)),  # 99 and 996
    *(int(figure * size) for figure in "78" for size in range(2, 12)),
    *(int("6" * size) for size in range(3, 12)),
]
_DECIMAL = [
    float(f"{figure * size}.{figure * places}{last}")
    for figure, last in ("99", "98", "88")
    for size in range(1, 8)
    for places in range(4)
    if size + places > 1 or figure == "9"
]
# In single precision, a longer one would be a round number such as 100000.
_SINGLE = np.array([code for code in _DECIMAL if len(str(code)) <= 8], np.float32).tolist()
_SIZES = {*_WHOLE, *_DECIMAL, *_SINGLE}
_CODES = frozenset({*_SIZES, *(-size for size in _SIZES), *range(-9, 0), 7, 8, 9})
# 7 and 8 are codes only in the company of a greater one.
_OUTERMOST = _CODES - {7, 8}
_MOST_CODES = 5  # at one end of a column
_KEPT = 14  # distinct values at each end
_ENOUGH_ROWS = 8  # with fewer, only a wide gap means anything
_ENOUGH_COUNTS = 15  # with fewer, the tail of a count may well skip from 2 to 7 and 9


def written(value: float) -> str:
    """In single precision, 99.99 is 99.98999786."""
    return f"{value:.0f}" if value % 1 == 0 else f"{value:.7g}"


def has_code_form(value: float) -> bool:
    return value in _CODES


def may_end_in_code(low: float, high: float) -> bool:
    """All that most columns are ever asked."""
    return (high in _OUTERMOST and high > 0) or (low in _OUTERMOST and low < 0)


@dataclass(frozen=True)
class Ends:
    """A column's least and greatest values with their counts, and how many values it has."""

    counts: Counter[float]
    n: int

    @staticmethod
    def of(values: Floats) -> "Ends":
        found = pl.Series("value", values[np.isfinite(values)]).value_counts()
        if found.height > 2 * _KEPT:
            ends = found.bottom_k(_KEPT, by="value"), found.top_k(_KEPT, by="value")
            return Ends(Counter(dict(pl.concat(ends).iter_rows())), int(found["count"].sum()))
        return Ends(Counter(dict(found.iter_rows())), int(found["count"].sum()))

    def __add__(self, other: "Ends") -> "Ends":
        counts = self.counts + other.counts
        for value in sorted(counts)[_KEPT:-_KEPT]:
            del counts[value]
        return Ends(counts, self.n + other.n)

    def leave_room(self, low: float, high: float) -> bool:
        """Whether a column that has these values, among others, could have a code at an end."""
        ends = [end for end in (low, high) if may_end_in_code(end, end)]
        plain = [value for value in self.counts if not has_code_form(value)]
        return any(not _is_crowded(end, plain) for end in ends)

    def codes(self) -> list[float]:
        values = sorted(self.counts)
        return sorted({*self._at_start(values), *self._at_start(values[::-1])})

    def _at_start(self, values: Sequence[float]) -> Sequence[float]:
        """`values` run from one end inwards."""
        if len(values) < 3 or (values[0] < 0) != (values[0] < values[1]):
            return ()
        if not may_end_in_code(values[0], values[0]):
            return ()
        if _is_crowded(values[0], (value for value in values if not has_code_form(value))):
            return ()
        while len(values) > 3 and abs(values[-1]) >= 99 and has_code_form(values[-1]):
            values = values[:-1]  # a code at the far end would stretch the range
        for size in range(min(_MOST_CODES, len(values) - 2), 0, -1):
            codes, rest = values[:size], values[size:]
            same_sign = all(code * codes[0] > 0 for code in codes)
            if same_sign and all(map(has_code_form, codes)) and _Gap(self, codes, rest).is_wide():
                return codes
        return ()


def _is_crowded(end: float, plain: Iterable[float]) -> bool:
    if -10 < end < 0:
        return any(value < 0 for value in plain)
    return any(abs(end - value) <= max(3 * (end % 1 == 0), 0.03 * abs(end)) for value in plain)


class _Gap:
    """Between `codes` and the `rest`, which run on inwards from them."""

    def __init__(self, ends: Ends, codes: Sequence[float], rest: Sequence[float]) -> None:
        self.counts, self.codes, self.rest = ends.counts, codes, rest
        self.times = sum(ends.counts[code] for code in codes)
        self.n = ends.n - self.times
        self.width, self.range = abs(codes[-1] - rest[0]), abs(rest[0] - rest[-1])
        near = rest[: _KEPT - _MOST_CODES]
        self.step = abs(near[0] - near[-1]) / (len(near) - 1)
        self.whole = all(value % 1 == 0 for value in rest)

    def is_wide(self) -> bool:
        code = self.codes[-1]
        if self.n < _ENOUGH_ROWS:
            return self.n >= 4 and abs(code) >= 99 and self.width > 3 * self.range
        if self._ends_a_scale():
            return True
        if code < 0 <= self.rest[0]:
            return self._is_below_zero_alone()
        if abs(code) < 9.5:
            return False
        figures = written(abs(code)).replace(".", "")
        is_heaped = self.times >= 3 and self.times > 2 * self.counts[self.rest[0]]
        if len(figures) > 2:
            if not self.whole and sum(written(x).endswith("99") for x in self.rest[:5]) > 1:
                return False  # prices
            return self.width > self.range / 3 or (self.times > 1 and self.width > 3 * self.step)
        if self.width < 10:
            return False
        if figures == "99" or len(self.codes) > 1:
            return self.width > 0.75 * self.range or (is_heaped and self.width > 4 * self.step)
        return self.width > (self.range if is_heaped else 4 * self.range)

    def _ends_a_scale(self) -> bool:
        """As 9 ends 1, 2, 3. A count thins out towards its end, and a scale does not."""
        are_strays = self.times == len(self.codes) > 1 and self.codes[0] > 0
        if are_strays and self.n < _ENOUGH_COUNTS and min(self.rest) == 0 and self.range > 1:
            return False
        is_scale = self.whole and self.range == len(self.rest) - 1 and 0 <= min(self.rest) <= 1
        usual = self.n / 20 if self.times > len(self.codes) else self.n / len(self.rest) / 2
        is_used = self.counts[self.rest[0]] >= max(2, usual)
        is_clear = self.width >= (2 if self.codes[-1] < 0 or len(self.codes) > 1 else 4)
        return is_scale and is_used and is_clear and self.range <= 10

    def _is_below_zero_alone(self) -> bool:
        """The rest are never negative, so a negative code needs no great distance.

        What must be ruled out is a tail that thins out and happens to cross zero.
        """
        code, least, greatest = self.codes[-1], self.rest[0], self.rest[-1]
        if self.width > self.range and len(self.rest) > 2:
            return True
        is_usual = len(self.codes) == 1 and code in (-1, -9)
        is_heaped = self.times > 2 * self.counts[least] + len(self.codes) - 1
        if code <= -10 or code % 1 or (code == -9 and self.times > 1):
            return len(self.rest) > 2
        if is_usual and self.width > 12 and least > 0:
            return True
        if not self.whole:
            fractions = sum(value % 1 != 0 for value in self.rest)
            is_measured = (greatest > 3 or least > 0) and fractions >= max(6, len(self.rest) / 2)
            return is_measured and (is_usual or self.times > len(self.codes))
        if self.width == 1:
            has_floor = self.counts[0] > 2 * self.counts[1] + 3 or (is_heaped and self.times > 3)
            return is_usual and greatest >= 10 and has_floor
        if self.width > 3 * self.step and self.width > self.range / 3:
            return is_usual or self.times > len(self.codes)
        has_floor = is_usual and self.counts[least] >= max(3, self.n / 20)
        if is_usual and is_heaped and len(self.rest) > 6:
            return True
        return self.width > 1.5 * self.step and (has_floor or (is_heaped and self.times > 2))


def labelled_apart(labelled: Iterable[float], scale: Iterable[float]) -> list[float]:
    """The `labelled` values that lie apart from the rest of `scale`, whatever their labels say.

    `scale` has every value that occurs or has a label. A label makes a smaller gap enough.
    """
    named, values, found = set(labelled), sorted(set(scale)), list[float]()
    for _ in ("the low end", "the high end"):
        for size in range(min(2 * _MOST_CODES, len(values) - 2), 0, -1):
            codes, rest = values[:size], values[size:]
            if named.issuperset(codes) and _is_off_scale(codes, rest, named):
                found, values = [*found, *codes], rest
                break
        values = values[::-1]
    return sorted(found)


def _is_off_scale(codes: Sequence[float], rest: Sequence[float], named: set[float]) -> bool:
    gap, is_low = abs(codes[-1] - rest[0]), codes[0] < rest[0]
    if is_low and codes[-1] >= 0:
        return False
    if is_low and rest[0] >= 0 and -codes[0] not in rest[-1:] and all(map(has_code_form, codes)):
        return True  # unless the scale is balanced about zero
    scale = [value for value in rest if not (abs(value) >= 77 and has_code_form(value))] or rest
    steps = np.abs(np.diff(scale[:10])) if len(scale) > 1 else np.zeros(1)
    span = abs(scale[0] - scale[-1])
    if all(map(has_code_form, codes)):
        return bool(gap > (steps.max() if named.issuperset(rest) else max(1, span / 20)))
    return bool(len(codes) == 1 and steps.min() == steps.max() and gap > 2 * span > 0)
