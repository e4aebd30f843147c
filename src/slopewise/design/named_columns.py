"""Columns that are typed alone, outside a formula: each a name, or else an expression."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from slopewise.design.selection import column_or_expression, definitions
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.parser import parse_expression
from slopewise.formula.syntax import Node, names_in
from slopewise.request.base import Request
from slopewise.tables.source import Table


def columns_in(texts: Iterable[str]) -> Iterator[str]:
    """Until the table is open, there is no telling a column's name from an expression."""
    for text in texts:
        yield text
        with suppress(SlopewiseError):
            yield from names_in(parse_expression(text))


def named_column(text: str, request: Request, table: Table) -> Node:
    try:
        return column_or_expression(text, table)
    except SlopewiseError:
        if any(mark in text for mark in "()+*/^<>=`"):
            raise
    advice = suggestion(text, [*table.names, *definitions(request)], "columns")
    raise SlopewiseError(f"There is no column '{text}'. {advice}", "columns")
