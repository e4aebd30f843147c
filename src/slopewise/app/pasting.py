"""Pasted cells as a plain table with headings, so that nothing is left for a reader to guess."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from slopewise.errors import SlopewiseError
from slopewise.tables.formats.dialect import separator_of
from slopewise.tables.formats.grid import is_value

SEPARATORS = {
    "": "Work it out",
    "\t": "Tabs, or one column",
    ",": "Commas",
    ";": "Semicolons",
    " ": "Spaces",
}
_ROWS_JUDGED = 50
_ONE_NUMBER = re.compile(r"[-−+]?(\d*,\d+|\d{1,3}(,\d{3})+\.\d+|\d{1,3}(\.\d{3})+,\d+)")
_BLANKS = ("", "NA", "N/A", "#N/A", ".")


@dataclass(frozen=True)
class Pasted:
    rows: Sequence[Sequence[str]]
    separator: str

    @staticmethod
    def of(text: str, separator: str = "") -> "Pasted":
        text = text.lstrip("\r\n").rstrip("\r\n ")
        if not text.strip():
            raise SlopewiseError("Paste some cells into the box first.")
        separator = separator or _separator(text)
        lines = re.sub(r"(?m)^ +| +\r?$", "", text) if separator == " " else text
        # Unless it is strict, a quotation mark that is never closed swallows the rows after it.
        reader = csv.reader(
            io.StringIO(lines, ""), delimiter=separator, skipinitialspace=True, strict=True
        )
        rows, line = list[list[str]](), 1
        try:
            for row in reader:
                rows.append(row)
                line = reader.line_num + 1
        except csv.Error:
            raise SlopewiseError(
                f"On line {line:,} of the box, a cell starts with a quotation mark and does "
                "not end with one. Take the mark out, or open the file itself."
            ) from None
        return Pasted(rows, separator)

    @property
    def seems_headed(self) -> bool:
        """Words above numbers are headings. So are words alone, unless one comes again below."""
        columns = list(zip_longest(*self.rows[:_ROWS_JUDGED], fillvalue=""))
        for first, *rest in ([cell.strip() for cell in column] for column in columns):
            is_word = first not in _BLANKS and not is_value(first)
            if is_word and 2 * sum(map(is_value, rest)) > sum(c not in _BLANKS for c in rest):
                return True
        return not any(first and (is_value(first) or first in rest) for first, *rest in columns)

    def as_file(self, is_headed: bool) -> tuple[str, str]:
        """Its text, and its separator. A semicolon stays, since it hints at a decimal comma."""
        width = max(map(len, self.rows))
        names = ["x", "y"][:width] if width < 3 else [f"x{k + 1}" for k in range(width)]
        text, mark = io.StringIO(), ";" if self.separator == ";" else "\t"
        rows = (row or [""] * width for row in self.rows)
        csv.writer(text, delimiter=mark, lineterminator="\n").writerows(
            rows if is_headed else [names, *rows]
        )
        return text.getvalue(), ";" if mark == ";" else "tab"


def _separator(text: str) -> str:
    """A spreadsheet copies with tabs, so without one, 12,5 on each line is one column."""
    if "\t" in text:
        return "\t"
    first, *rest = (line.strip() for line in text.splitlines()[: 10 * _ROWS_JUDGED])
    with_commas = [line for line in rest if "," in line]
    has_one_heading = "," not in first or _ONE_NUMBER.fullmatch(first)
    if with_commas and has_one_heading and all(map(_ONE_NUMBER.fullmatch, with_commas)):
        return "\t"
    return separator_of(text)
