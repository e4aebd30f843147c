"""JSON text in pieces, so that a table of millions of rows never becomes Python objects."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from slopewise.results.result import Result, has_long_tables

_ROWS_AT_ONCE = 50_000
_NEEDS_ESCAPE = re.compile("[^ -~]+")


def record_of(result: Result) -> dict[str, Any]:
    """What to give `json_pieces`."""
    return result.framed_record() if has_long_tables(result) else result.to_dict()


def json_pieces(value: Any) -> Iterator[str]:
    """Of plain values, and polars frames among them, which become lists of records."""
    if isinstance(value, pl.DataFrame):
        yield "["
        for at, rows in enumerate(value.iter_slices(_ROWS_AT_ONCE)):
            yield ("," if at else "") + _escaped(rows.write_json()[1:-1])
        yield "]"
        return
    try:
        yield json.dumps(value, allow_nan=False)
    except TypeError:  # there is a frame somewhere inside
        if isinstance(value, dict):
            yield from _listed("{}", ((f"{json.dumps(key)}: ", v) for key, v in value.items()))
        elif isinstance(value, list):
            yield from _listed("[]", (("", item) for item in value))
        else:
            raise


def _listed(brackets: str, items: Iterable[tuple[str, Any]]) -> Iterator[str]:
    yield brackets[0]
    for at, (label, item) in enumerate(items):
        yield (", " if at else "") + label
        yield from json_pieces(item)
    yield brackets[1]


def _escaped(text: str) -> str:
    """In printable ASCII, as `json.dumps` writes, so that any terminal or pipe can carry it."""
    if text.isascii() and "\x7f" not in text:
        return text
    return _NEEDS_ESCAPE.sub(lambda found: json.dumps(found[0])[1:-1], text)
