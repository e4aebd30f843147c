"""Refuse a file of stacked imputations that is taken for one sample of so many times the people."""

from collections.abc import Collection
from functools import partial
from operator import or_

from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import spell_name
from slopewise.mentions import Mention
from slopewise.request.base import Request
from slopewise.tables.scan import scan
from slopewise.tables.source import Block, Table

# What SPSS, mice, Stata and SAS call the column that numbers the copies.
COPY_COLUMNS = ("Imputation_", ".imp", "_mi_m", "_Imputation_")
# What they keep beside it, which is no measurement.
BOOKKEEPING = (".id", "_mi_id", "_mi_miss")
_POOLING_COMMANDS = ("fit", "compare", "effect")
_MOST_COUNTED = 10_000


def require_one_copy(request: Request, table: Table, in_condition: Collection[str]) -> None:
    """A request that names the column in an option, or `in_condition`, knows what it is."""
    if type(request) is Request or request.command == "predict":  # they only take rows one by one
        return
    for column in filter(table.names.__contains__, COPY_COLUMNS):
        options = [getattr(request, name, None) for name in ("imputations", "each", "by")]
        if column in (table.find(name) for name in (*options, *in_condition) if name):
            continue
        found = scan(table.select([column], [column]), partial(_labels, column), or_)
        if len(found) > 1:
            raise _refusal(request, column, len(found), min(found, key=_originals_first))


def _labels(column: str, block: Block) -> set[str]:
    return set(map(str, block.frame[column].drop_nulls().unique().head(_MOST_COUNTED)))


def _originals_first(label: str) -> tuple[bool, str]:
    return not label.casefold().startswith(("0", "original")), label


def _refusal(request: Request, column: str, copies: int, first: str) -> SlopewiseError:
    value = first.removesuffix(".0") if first.replace(".", "").isdecimal() else f"'{first}'"
    one = Mention("where", f"{spell_name(column)} == {value}")
    way_out = f"Choose one copy, as with {one}."
    if request.command in _POOLING_COMMANDS:
        way_out = f"Pool them with {Mention('imputations', column)}, or choose one, as with {one}."
    return SlopewiseError(
        f"The data stacks {copies:,} copies of its rows from a multiple imputation, numbered in "
        f"{column}. Taken as one sample, each person would count {copies:,} times. {way_out}",
        "imputations" if request.command in _POOLING_COMMANDS else "where",
    )
