"""R code for what R would do differently to a column: its reference level, and its last digits."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from slopewise.design.codes import measured
from slopewise.design.selection import Selection
from slopewise.formula.functions import COMPARISONS
from slopewise.formula.syntax import Call, Name, Node, names_in, unwrapped, walk
from slopewise.numerics.arrays import EXACT
from slopewise.prose.r.syntax import r_name, r_string
from slopewise.tables.scan import each_block
from slopewise.tables.source import Source

_FACTORS = ("factor", "as.factor")


def long_identifiers(source: Source, selection: Selection, nodes: Sequence[Node]) -> list[str]:
    """Columns that R must hold as text, since its numbers would not keep them apart."""
    whole = [k for k, dtype in source.schema.items() if dtype in (pl.Int64, pl.UInt64, pl.Int128)]
    told_apart = set(names_in(*_expressions(selection, nodes))) - set(measured(nodes, selection))
    if not (names := [name for name in whole if name in told_apart]):
        return []
    is_long = (pl.col(names).cast(pl.Float64) >= EXACT).any()
    found = pl.concat(each_block(source, lambda block: block.frame.select(is_long)))
    return [name for name in names if found[name].any()]


def r_single_precision(
    source: Source, selection: Selection, nodes: Sequence[Node]
) -> Iterator[str]:
    """Without this, a single-precision 0.3 is not 0.3 in R."""
    calls = _calls(
        _expressions(selection, nodes), (*COMPARISONS, "%in%", "cut", "round", *_FACTORS)
    )
    for name in names_in(*calls):
        if source.schema.get(name) == pl.Float32:
            yield f"data${r_name(name)} <- signif(data${r_name(name)}, 7)"


def r_reference(name: str, selection: Selection) -> Iterator[str]:
    """For a column of text, as soon as it is a factor."""
    if name in selection.references and selection.kinds[name] == "text":
        yield _relevelled(name, selection)


def r_numeric_references(selection: Selection, nodes: Sequence[Node]) -> Iterator[str]:
    """For numbers and truth values that the model takes as categories."""
    wrapped = [call.arguments[0] for call in _calls(nodes, _FACTORS) if len(call.arguments) == 1]
    for name, level in selection.references.items():
        kind, node = selection.kinds[name], Name(name)
        uses = sum(inner == node for one in nodes for inner in walk(one))
        as_factor = wrapped.count(node) + (kind == "logical") * list(map(unwrapped, nodes)).count(
            node
        )
        if kind == "text" or not as_factor:
            continue
        if as_factor == uses:
            yield _relevelled(name, selection)
            continue
        # It is a number too, so only factor() of it can have the reference.
        yield "factor <- as.factor <- local({\n  usual <- factor\n  function(x, ...) {"
        yield f"    if (!identical(substitute(x), quote({r_name(name)}))) usual(x, ...)"
        yield f"    else relevel(usual(x, ...), {r_string(level)})\n  }}\n}})"


def _relevelled(name: str, selection: Selection) -> str:
    column = f"data${r_name(name)}"
    return f"{column} <- relevel(factor({column}), {r_string(selection.references[name])})"


def _expressions(selection: Selection, nodes: Sequence[Node]) -> list[Node]:
    derived = (node for node, _ in selection.derived.values())
    return [*nodes, *derived, *(selection.where[:1] if selection.where else ())]


def _calls(nodes: Iterable[Node], functions: Sequence[str]) -> list[Call]:
    inner = (call for node in nodes for call in walk(node))
    return [call for call in inner if isinstance(call, Call) and call.function in functions]
