"""Why a value is missing. A NaN with no such reason, like the log of −1, is an error."""

from slopewise.formula.functions import SIGNATURES, arguments
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Call, Name, Node, children, spell
from slopewise.formula.values import is_missing
from slopewise.numerics.arrays import Flags

_NA = Call("NA", ())


def gaps(scope: Scope, node: Node) -> dict[str, Flags]:
    """The rows where the node is rightly missing, by the column or call that is to blame."""
    return _gaps(scope, node, {})


def _gaps(scope: Scope, node: Node, derived: dict[str, dict[str, Flags]]) -> dict[str, Flags]:
    """`derived` remembers those of derived columns, which others may use many times over."""
    if isinstance(node, Name) and (name := node.name) in scope.derived:
        if name not in derived:
            derived[name] = _gaps(scope.deriving(name), scope.derived[name][0], derived)
        return dict(derived[name])
    missing = is_missing(scope.value(node))
    missing = missing[0] if missing.ndim > 1 else missing
    if not missing.any():
        return {}
    if isinstance(node, Name):
        return {node.name: missing}
    found: dict[str, Flags] = {}
    for source, applies in _sources(scope, node):
        causes = _gaps(scope, source, derived)
        if source == _NA:
            causes[spell(node)] = missing
        elif isinstance(node, Call) and node.function in ("cut", "factor"):
            causes[spell(node)] = ~is_missing(scope.value(source))  # a value outside its levels
        for cause, rows in causes.items():
            found[cause] = found.get(cause, False) | (rows & missing & applies)
    return {cause: rows for cause, rows in found.items() if rows.any()}


def _sources(scope: Scope, node: Node) -> list[tuple[Node, Flags | bool]]:
    """The arguments that give the node its value, each with the rows where it does."""
    if not isinstance(node, Call) or node.function not in SIGNATURES:
        return [(child, True) for child in children(node)]
    given = arguments(node)
    if node.function == "ifelse":
        test = scope.numbers(given["test"])
        return [(given["test"], True), (given["yes"], abs(test) > 0), (given["no"], test == 0)]
    return [(given[name], True) for name in ("x", "y") if name in given]
