"""Copies from a file that is imputed already, as SPSS, mice, Stata and SAS stack them."""

from functools import partial

import numpy as np
import polars as pl

from slopewise.analyses.imputation.copies import Copies, joined
from slopewise.design.selection import Selection
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Flags, Indexes
from slopewise.tables.holding import Need, require_room
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block, Source, Table

# In Stata's mlong style a copy has only the rows with gaps, which this column marks in copy 0.
_STATA_MARK = "_mi_miss"
_MOST_COPIES = 10_000
_HELD = Need("Pooling", "Keep fewer imputations in the file.", "imputations")


def unstack(source: Source, selection: Selection, table: Table, column: str) -> Copies:
    block = _whole(source)
    numbers = selection.scope(block, {}).categories(Name(column))
    if (unknown := numbers.missing()).any():
        raise SlopewiseError(
            f"{column} is missing in row {block.rows[int(unknown.argmax())]}, which is therefore "
            "in no imputation.",
            "imputations",
        )
    order = np.argsort(numbers.codes, kind="stable")
    codes, starts = np.unique(numbers.codes[order], return_index=True)
    each = zip(codes, np.split(order, starts[1:]), strict=True)
    rows = {numbers.labels[code]: at for code, at in sorted(each, key=lambda one: one[1][0])}
    first = next((rows.pop(label) for label in list(rows) if _is_original(label)), None)
    _require_copies(column, {label: len(at) for label, at in rows.items()})
    height = len(next(iter(rows.values())))
    shares_rows = first is not None and len(first) != height
    if first is not None and shares_rows:
        shared = first[_whole_in_stata(table)[first]] if table.find(_STATA_MARK) else first[:0]
        if len(shared) + height != len(first):
            raise _unequal(column, {"0": len(first), next(iter(rows)): height})
        rows = {label: np.append(shared, at) for label, at in rows.items()}

    def copy(at: Indexes) -> Block:
        return selection.chosen(Block(block.frame[at], block.row_numbers()[at]))

    pieces = [partial(copy, at) for at in rows.values()]
    unchosen = len(next(iter(rows.values()))) - len(pieces[0]().rows)
    original = None if first is None else copy(first)
    return Copies(pieces, original, unchosen, shares_rows=shares_rows)


def _whole(source: Source) -> Block:
    blocks, rows = [], 0
    for block in each_block(source, lambda block: block):
        blocks.append(block)
        require_room((rows := rows + len(block.rows)) * len(source.schema), _HELD)
    return joined(blocks, source)


def _is_original(label: str) -> bool:
    """SPSS labels its copy 0 "Original data"."""
    return label in ("0", "0.0") or label.casefold().startswith("original")


def _whole_in_stata(table: Table) -> Flags:
    marks = _whole(table.select([_STATA_MARK])).frame.to_series()
    return (marks.cast(pl.Float64, strict=False) == 0).fill_null(False).to_numpy()


def _require_copies(column: str, sizes: dict[str, int]) -> None:
    if not 2 <= len(sizes) <= _MOST_COPIES:
        raise SlopewiseError(
            f"Pooling takes from 2 to {_MOST_COPIES:,} imputations, and {column} numbers "
            f"{len(sizes):,}, apart from copy 0. To make them, use {Mention('impute', 20)}.",
            "imputations",
        )
    if len(set(sizes.values())) > 1:
        raise _unequal(column, sizes)


def _unequal(column: str, sizes: dict[str, int]) -> SlopewiseError:
    fewest, most = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
    return SlopewiseError(
        f"Every imputation must hold the same people, but {column} is {most} in {sizes[most]:,} "
        f"rows and {fewest} in {sizes[fewest]:,}. Check that it numbers the copies, and that any "
        f"{Mention('exclude')} names a person's row in each of them.",
        "imputations",
    )
