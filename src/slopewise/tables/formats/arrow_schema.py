"""What pandas and R record in an Arrow schema, and polars does not pass on.

Schemas and arrays are pyarrow's, and are known here by their methods.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from slopewise.tables.cells.numbers import is_number, number_in
from slopewise.tables.source import level_order


@dataclass(frozen=True)
class Declared:
    """`names` has "" for an index with no name. A named range is an index that is not stored."""

    names: list[str]
    categories: frozenset[int] = frozenset()
    ranges: dict[str, range] = field(default_factory=dict)


def declared_in(schema: Any, height: int) -> Declared:
    """`categories` are the positions of the columns whose author gave them levels."""
    metadata = schema.metadata or {}
    categorical, unnamed, ranges = _from_pandas(metadata.get(b"pandas", b""))
    categories = frozenset(
        position
        for position, column in enumerate(schema)
        if column.name in categorical
        or getattr(column.type, "ordered", False)
        or (b"r" in metadata and hasattr(column.type, "index_type"))
    )
    names = ["" if name in unnamed else name for name in schema.names]
    # A tool that drops rows may leave the metadata as it was.
    fitting = {name: r for name, r in ranges.items() if len(r) == height and name not in names}
    return Declared(names, categories, fitting)


def _from_pandas(text: bytes) -> tuple[set[str], set[str], dict[str, range]]:
    """The categorical columns, the unnamed indexes, and the named ranges."""
    try:
        about = json.loads(text)
        columns = about["columns"]
        return (
            {column["field_name"] for column in columns if column["pandas_type"] == "categorical"},
            {column["field_name"] for column in columns if column["name"] is None},
            {
                str(index["name"]): range(index["start"], index["stop"], index["step"])
                for index in about["index_columns"]
                if isinstance(index, dict) and index["name"] is not None
            },
        )
    except (ValueError, TypeError, KeyError, RecursionError):  # pandas did not write this
        return set(), set(), {}


def categories_of(values: Any, column: Any) -> list[object]:
    """A dictionary array's values in order, with pandas' intervals as pandas prints them."""
    found: list[Any] = values.dictionary.to_pylist()
    if not (found and isinstance(found[0], dict) and set(found[0]) == {"left", "right"}):
        return found
    about = str((column and column.metadata) or "")
    closed = getattr(values.type.value_type, "closed", None) or next(
        (side for side in ("left", "both", "neither") if f'"closed": "{side}"' in about), "right"
    )
    opening, closing = "(["[closed in ("left", "both")], ")]"[closed in ("right", "both")]
    return [f"{opening}{span['left']}, {span['right']}{closing}" for span in found]


def one_order(orders: Sequence[list[str]]) -> list[str]:
    """The levels of several lists, in the order of one that has them all, or else sorted."""
    every = {level for order in orders for level in order}
    if len(fullest := max(orders, key=len)) == len(every):
        return fullest
    if all(map(is_number, every)):
        return sorted(every, key=lambda level: number_in(level, ".") or 0)
    return sorted(every, key=level_order)
