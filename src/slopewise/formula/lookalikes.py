"""Expressions that could be worked out, but that R would read another way.

Only what is typed is refused. A saved model keeps the meaning that it was fitted with.
"""

from slopewise.formula.functions import STATISTICS
from slopewise.formula.kinds import listed
from slopewise.formula.syntax import Call, Name, Node, children, walk


def refuse_lookalikes(node: Node) -> None:
    for call in (inner for inner in walk(node) if isinstance(inner, Call)):
        name = call.function
        if name in STATISTICS and name != "quantile" and len(call.arguments) > 1:
            by_row = f" For each row's, write p{name}()." if name in ("min", "max") else ""
            raise call.span.refusal(f"{name}() takes one column, and sums up all its rows.{by_row}")
        for item in listed(call.arguments[1]) if name == "%in%" else ():
            if _differs_by_row(item):  # R would look for the value in every row
                raise item.span.refusal("%in% takes fixed values. To compare columns, write ==.")


def _differs_by_row(node: Node) -> bool:
    if isinstance(node, Call) and node.function in STATISTICS:
        return False
    return isinstance(node, Name) or any(map(_differs_by_row, children(node)))
