"""Typing the plain numbers of a wide table all at once.

Alone, a column with an NA in it takes some twenty calls to polars. That is nothing for ten columns,
and many seconds for ten thousand.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl

from slopewise.numerics.arrays import EXACT
from slopewise.tables.cells.columns import Choice
from slopewise.tables.cells.numbers import Numbers, is_number
from slopewise.tables.cells.text import PADDING, Mark
from slopewise.tables.reader import Reader, Rows

_FEWEST_COLUMNS = 50


def typed_together(
    rows: Rows, reader: Reader, names: Iterable[str]
) -> tuple[Rows, dict[str, Choice]]:
    """Of these columns, read those that hold only plain numbers and missing markers."""
    conventions, frame = reader.conventions, rows.block.frame
    decimal = conventions.decimal or conventions.mark.decimal
    # The note on a code such as 999 must tell of it wherever it comes.
    is_special = (
        conventions.typed
        or conventions.date_format
        or any(map(is_number, conventions.said_missing))
    )
    if frame.width < _FEWEST_COLUMNS or is_special or not decimal:
        return rows, {}
    wanted = {name for name in names if not reader.roles[name] and name not in reader.edits}
    columns = [c for c in frame.get_columns() if c.dtype == pl.String and c.name in wanted]
    if not (columns and frame.height):
        return rows, {}
    cells = pl.concat(columns, rechunk=True).str.strip_chars(PADDING).fill_null("")

    def by_column(values: pl.Series) -> np.ndarray:
        return values.to_numpy().reshape(len(columns), frame.height)

    is_missing = cells.is_in(list(conventions.missing))
    pointed = cells.str.replace_many([",", "."], [".", ","]) if decimal == "," else cells
    numbers = by_column(pointed.cast(pl.Float64, strict=False).set(is_missing, None))
    is_valid = np.abs(numbers) < EXACT
    is_plain = (is_valid | by_column(is_missing)).all(axis=1) & is_valid.any(axis=1)
    if decimal == "," and not conventions.decimal:  # 1,2 could be ticked boxes, and 1,200 thousands
        is_sure = cells.str.contains(r"^-?0,|,[0-9]{2}$|,[0-9]{4}")
        is_plain &= by_column(is_sure).any(axis=1) | ~by_column(cells.str.contains(",")).any(axis=1)
    markers = defaultdict(set)
    marked = (is_missing & (cells != "")).arg_true()
    for index, marker in zip(marked // frame.height, cells.gather(marked), strict=True):
        markers[index].add(marker)
    plain = np.flatnonzero(is_plain).tolist()
    reading = Numbers(conventions, Mark(decimal, True) if conventions.decimal else conventions.mark)
    typed = [pl.Series(columns[at].name, numbers[at], nan_to_null=True) for at in plain]
    choices = {columns[at].name: Choice(reading, markers=frozenset(markers[at])) for at in plain}
    return rows.with_columns(typed), choices
