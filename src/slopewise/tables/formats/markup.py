"""What a sheet records beside its values, which fastexcel does not pass on."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from slopewise.tables import limits

# What a number format makes of a count of days: a time of day, a length of time, or a date.
Shown = Literal["clock", "elapsed", "date"]

# Formats that a workbook names only by number. fastexcel knows the other dates, but not these
# East Asian and Thai ones.
_BUILT_IN: dict[Shown, tuple[int, ...]] = {
    "clock": (18, 19, 20, 21, 32, 33, 75, 76),
    "elapsed": (45, 46, 47, 78, 79, 80),
    "date": (*range(27, 32), *range(34, 37), *range(50, 59), *range(71, 75), 77, 81),
}
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?!h+\]|m+\]|s+\])[^\]]*\]|am/pm|a/p')


class Area(NamedTuple):
    """Rows and columns count from 0, and the last of each is included."""

    top: int
    left: int
    bottom: int
    right: int


class Timed(NamedTuple):
    shown: Shown
    days: float


class ExtentError(Exception):
    """A sheet too large to lay out as a grid, which one far-off cell can make it."""


@dataclass
class Markup:
    """Cells are listed by column and then by row, both from 0.

    `mended` is the workbook again, if fastexcel could not read this sheet of it as it was.
    """

    hidden: list[range] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    times: dict[int, dict[int, Timed]] = field(default_factory=lambda: defaultdict(dict))
    unsaved: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    from_1904: bool = False
    mended: bytes | None = None


class Results:
    """A program that cannot calculate saves one stand-in, such as 0, for every formula's result."""

    def __init__(self) -> None:
        self._stand_ins: dict[int, list[int]] = defaultdict(list)
        self._calculated: set[int] = set()

    def add(self, row: int, column: int, like_stand_in: bool) -> None:
        if like_stand_in:
            self._stand_ins[column].append(row)
        else:
            self._calculated.add(column)

    def mark_unsaved(self, markup: Markup) -> None:
        for column in self._stand_ins.keys() - self._calculated:
            markup.unsaved[column] += self._stand_ins[column]


def shown_by(number: int, codes: dict[int, str]) -> Shown | None:
    """What a format shows, if it is one that fastexcel would misread. `codes` are the file's."""
    if number not in codes:
        return next((shown for shown, numbers in _BUILT_IN.items() if number in numbers), None)
    letters = _LITERALS.sub("", codes[number][:300].lower()).partition(";")[0]
    if re.search(r"\[[hms]", letters):
        return "elapsed"
    if "y" in letters or "mmm" in letters or not re.search("[hs]", letters):
        return None
    if "d" in letters:  # days with no month, as in d "days" h:mm
        return None if "m" in re.sub("h[^a-z]*m+|m+[^a-z]*s", "", letters) else "elapsed"
    return "clock" if "h" in letters else "elapsed"


def check_extent(height: int, width: int) -> None:
    if height * width > limits.SHEET_CELLS:
        raise ExtentError(f"{column_letters(width - 1)}{height}")


def column_letters(index: int) -> str:
    """0 is A and 26 is AA."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)
