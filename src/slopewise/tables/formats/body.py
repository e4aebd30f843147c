"""The rows below a header, as numbers and labels, and how far each row looks like the others."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import polars as pl

from slopewise.caching import cached_property
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.tables.cells.text import MISSING
from slopewise.tables.formats.agreement import Written
from slopewise.tables.formats.grid import Grid, Kind, Row, cell_at, is_value, row_at

# A row is "apart" if its label does not belong in its column, and "alike" if nothing marks it.
Look = Literal["apart", "unsure", "alike"]

_MOST_NUMBER_COLUMNS = 12
_MOST_LABEL_COLUMNS = 4
_NUMBERS_JUDGED = 500_000
_USUAL_ROWS = 60
_FOOT_ROWS = 8
_FRACTION = {mark: re.compile(f"[{mark}]([0-9]*)") for mark in ".,"}
_EXPONENT = re.compile(r"[0-9][eE]([-+]?[0-9]{1,2})$")


@dataclass(frozen=True)
class Body:
    """`indices` are the grid's rows that may be data. A row's `place` is its position in them."""

    grid: Grid
    indices: Indexes
    kinds: Sequence[Kind]
    decimal: str
    _looks: dict[int, Look] = field(default_factory=dict)
    _written: dict[int, Written] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.indices)

    def row(self, place: int) -> Row:
        return row_at(self.grid, int(self.indices[place]))

    @cached_property
    def numbers(self) -> Floats:
        """A column for each of the first columns of values."""
        other = "." if self.decimal == "," else ","
        bare = pl.all().str.replace_all(f"[{other} '’\xa0\u202f%$€£]", "")
        values = bare.str.replace_many([",", "−"], [".", "-"]).cast(pl.Float64, strict=False)
        text = pl.DataFrame([self._columns[at] for at in self._of_numbers])
        numbers = text.select(values).to_numpy()
        return np.where(np.isfinite(numbers), numbers, np.nan)

    @property
    def labels(self) -> list[pl.Series]:
        """The columns in which a summary's label could be: the first, and the first of text."""
        return [self._columns[at] for at in self._of_labels]

    def written(self, place: int) -> Written:
        if place not in self._written:
            row, values = self.row(place), self.numbers[place]
            decimals = np.array([self._decimals(cell_at(row, at)) for at in self._of_numbers])
            rounding = 0.5 * 10.0**-decimals + 1e-12 * np.fmax(abs(values), 0)
            self._written[place] = Written(values, rounding)
        return self._written[place]

    def label(self, place: int) -> str:
        """The row's first word, if a row of data would not have it too."""
        row = self.row(place)
        cells = ((at, cell_at(row, at)) for at in self._of_labels)
        return next((cell for at, cell in cells if self._is_new_word(at, cell)), "")

    def look(self, place: int) -> Look:
        if place not in self._looks:
            self._looks[place] = self._judged(place)
        return self._looks[place]

    def _judged(self, place: int) -> Look:
        row = self.row(place)
        words = [(at, cell) for at in self._of_labels if self._is_word(cell := cell_at(row, at))]
        if any(self._patterns.get(at) == _pattern(cell) for at, cell in words):
            return "alike"
        has_holes = any(not cell_at(row, at) for at in self._always_filled)
        new = [(at, cell) for at, cell in words if self._is_new_word(at, cell)]
        if not new:
            return "unsure" if has_holes or self._has_more_decimals(row) else "alike"
        is_foreign = any(self._is_foreign(at, cell) for at, cell in new)
        after_gap = place > 0 and self.indices[place - 1] < self.indices[place] - 1
        is_spaced_out = self.indices[-1] - self.indices[0] > 1.5 * len(self)
        is_set_off = has_holes or (after_gap and not is_spaced_out)
        return "apart" if is_foreign or (is_set_off and len(words) == 1) else "unsure"

    @property
    def has_names(self) -> bool:
        """Whether each row has a name of its own, so that a new word is no new category."""
        columns = ([cell_at(row, at) for row in self._usual] for at in self._of_labels)
        return any(len(set(cells)) == len(cells) and not is_value(cells[0]) for cells in columns)

    def _is_word(self, cell: str) -> bool:
        return cell not in MISSING and not is_value(cell) and any(map(str.isalpha, cell))

    def _is_new_word(self, column: int, cell: str) -> bool:
        return self._is_word(cell) and (self._columns[column] == cell).sum() == 1

    def _is_foreign(self, column: int, cell: str) -> bool:
        """A word among numbers or dates, or among identifiers such as P01 that it is not like."""
        if column not in self._patterns and self.kinds[column] == "text":
            return False
        usual = _outline(self._patterns.get(column, ""))

        def is_unusual(other: str) -> bool:
            return self._is_word(other) and _outline(_pattern(other)) != usual

        # Identifiers may change their form part of the way down, as from 99 to A1.
        last = [_pattern(other) for other in self._columns[column].tail(2 * _FOOT_ROWS)]
        is_a_series = last.count(_pattern(cell)) > 2
        return is_unusual(cell) and not is_a_series and not all(map(is_unusual, last))

    def _has_more_decimals(self, row: Row) -> bool:
        def has_more(at: int) -> bool:
            own = self._decimals(cell_at(row, at))
            return own > 0 and all(self._decimals(cell_at(r, at)) < own for r in self._usual)

        return any(map(has_more, self._of_numbers))

    def _decimals(self, cell: str) -> int:
        digits = _FRACTION[self.decimal].search(cell)
        exponent = _EXPONENT.search(cell)
        return min(len(digits[1]) if digits else 0, 15) - (int(exponent[1]) if exponent else 0)

    @cached_property
    def _usual(self) -> list[Row]:
        """Some rows that are neither the first nor among the last."""
        count = min(_USUAL_ROWS, max(len(self) - _FOOT_ROWS, len(self) // 2, 2))
        if len(self.row(0)) > 1_000:
            count = min(count, 4)
        return [self.row(place) for place in range(1, min(count + 1, len(self)))]

    @cached_property
    def _always_filled(self) -> list[int]:
        judged = sorted({*self._of_labels, *self._of_numbers})
        return [at for at in judged if all(cell_at(row, at) for row in self._usual)]

    @cached_property
    def _patterns(self) -> dict[int, str]:
        """For a column of identifiers with digits, what nearly all of them look like."""
        patterns = {}
        for at in self._of_labels:
            cells = [cell_at(row, at) for row in self._usual]
            [(pattern, count)] = Counter(map(_pattern, cells)).most_common(1)
            is_usual = count >= 0.8 * len(cells) and len(set(cells)) == len(cells)
            if self.kinds[at] == "text" and "0" in pattern and is_usual:
                patterns[at] = pattern
        return patterns

    @cached_property
    def _of_numbers(self) -> list[int]:
        most = min(_MOST_NUMBER_COLUMNS, max(3, _NUMBERS_JUDGED // len(self)))
        return [at for at, kind in enumerate(self.kinds) if kind == "value"][:most]

    @cached_property
    def _of_labels(self) -> list[int]:
        first = next(at for at, kind in enumerate(self.kinds) if kind != "empty")
        texts = [at for at, kind in enumerate(self.kinds) if kind == "text"]
        return sorted({*range(max(0, first - 1), first + 1), *texts[:_MOST_LABEL_COLUMNS]})

    @cached_property
    def _columns(self) -> dict[int, pl.Series]:
        positions = sorted({*self._of_labels, *self._of_numbers})
        columns = (cells.gather(self.indices) for cells in self.grid.columns(positions))
        return dict(zip(positions, columns, strict=True))


def _pattern(cell: str) -> str:
    """'P0' for P17."""
    return re.sub(r"\d+", "0", cell)


def _outline(pattern: str) -> str:
    return re.sub(r"[^\W\d]+", "a", pattern)
