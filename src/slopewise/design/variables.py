"""A variable is one expression of a formula, such as age, log(dose) or factor(stage)."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from slopewise.caching import cached_property
from slopewise.design.learning import basis_width
from slopewise.design.selection import Selection
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.categories import label
from slopewise.formula.functions import arguments
from slopewise.formula.kinds import kind_of
from slopewise.formula.monomials import Monomial, monomial
from slopewise.formula.scope import Learned, setting, settings
from slopewise.formula.syntax import Call, Name, Node, names_in, spell, unwrapped
from slopewise.tables.source import level_order


@dataclass(frozen=True)
class Variable:
    """A basis has `width` columns. A factor's columns depend on its levels and on the term."""

    node: Node
    role: Literal["number", "factor", "basis"]
    width: int = 1

    @staticmethod
    def of(node: Node, selection: Selection, learned: Learned) -> "Variable":
        kind = kind_of(node, selection.kinds)
        if not isinstance(node, Name) and not names_in(node):
            raise node.span.refusal("A term must use a column.")
        if kind == "basis" and isinstance(call := unwrapped(node), Call):
            return Variable(node, "basis", basis_width(call, learned))
        return Variable(node, "factor" if kind in ("text", "logical") else "number")

    @cached_property
    def name(self) -> str:
        return spell(self.node)

    @cached_property
    def columns(self) -> list[str]:
        """The data's columns, or derived ones, that it reads."""
        return names_in(self.node)

    @cached_property
    def monomials(self) -> list[Monomial] | None:
        """Each of its columns as a product of powers, unless it is a spline or the like."""
        if self.role == "number":
            return [monomial(self.node)]
        call = unwrapped(self.node)
        if isinstance(call, Call) and call.function == "poly":
            given = arguments(call)
            if setting(given, "raw", 0):
                return [Monomial(1, Counter({given["x"]: k + 1})) for k in range(self.width)]
        return None

    def ordered(self, ranks: Mapping[str, float | None], selection: Selection) -> list[str]:
        """Levels in their order, the reference first."""
        if None in ranks.values():
            levels = sorted(ranks, key=level_order)
        else:
            levels = sorted(ranks, key=lambda level: ranks[level] or 0)
        return _relevelled(self.node, levels, selection)


def _with_reference(name: str, levels: list[str], reference: str) -> list[str]:
    if levels and reference not in levels:
        raise SlopewiseError(
            f"{name} has no level '{reference}' in the rows used. "
            + suggestion(reference, levels, "levels"),
            "reference",
        )
    return sorted(levels, key=lambda level: level != reference)


def _relevelled(node: Node, levels: list[str], selection: Selection) -> list[str]:
    node = unwrapped(node)
    if isinstance(node, Name) and node.name in selection.references:
        return _with_reference(node.name, levels, selection.references[node.name])
    call = unwrapped(selection.resolved(node))
    if not isinstance(call, Call) or call.function not in ("relevel", "factor", "as.factor"):
        return levels
    given = arguments(call)
    if call.function != "relevel":
        return levels if "levels" in given else _relevelled(given["x"], levels, selection)
    levels = _relevelled(given["x"], levels, selection)
    reference, *others = settings(given["ref"]) or [""]
    if not isinstance(reference, str):  # as in R, a number is a position
        if reference not in range(1, len(levels) + 1):
            message = f'Put the level in quotes, "{label(reference)}". A number is a position.'
            raise given["ref"].span.refusal(message)
        reference = levels[int(reference) - 1]
    if others or reference not in levels:
        advice = suggestion(reference, levels, "levels")
        raise given["ref"].span.refusal(f"{spell(given['x'])} has no level '{reference}'. {advice}")
    return [reference, *(level for level in levels if level != reference)]
