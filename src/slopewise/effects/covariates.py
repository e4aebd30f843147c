"""A model's predictors as a reader thinks of them: age and I(age^2) are one."""

from collections.abc import Sequence
from typing import NamedTuple

from slopewise.design.design import Design
from slopewise.effects.grids import predictor_named
from slopewise.effects.model import Fitted
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name, Node, names_in


class Covariate(NamedTuple):
    """`node` is what is varied to see its effect. Its own `variables` enter `terms`.

    `joint` variables, such as I(x * z) beside x and z, are made of it and of other predictors.
    They cannot stay fixed while it alone changes, so they count as interactions.
    """

    node: Node
    variables: frozenset[int]
    terms: tuple[int, ...]
    joint: frozenset[int] = frozenset()

    def reach(self, design: Design) -> list[int]:
        """Every term that changes with it."""
        if not self.joint:
            return list(self.terms)
        moving = self.variables | self.joint
        return [at for at, term in enumerate(design.terms.terms) if moving.intersection(term)]

    def held(self, fit: Fitted) -> list[Node]:
        """What stays fixed though it reads the same column, such as a ratio or an offset."""
        terms, columns = fit.design.terms, set(names_in(self.node))
        moving = self.variables | self.joint
        others = [node for index, node in enumerate(terms.variables) if index not in moving]
        sharing = (node for node in (*others, *terms.offsets) if columns & set(names_in(node)))
        return [node for node in sharing if not isinstance(node, Name)]

    def tied(self, design: Design) -> list[Node]:
        """What stays fixed though a reader might not expect it to.

        That is any offset, and any other variable that is made from the same columns of the data.
        """
        inputs, moving = design.mask.selection.inputs, self.variables | self.joint
        own = set(inputs(names_in(self.node)))
        if not design.mask.selection.derived and all(
            isinstance(v, Name) for v in design.terms.variables
        ):
            return list(design.terms.offsets)
        others = (node for at, node in enumerate(design.terms.variables) if at not in moving)
        return [*(n for n in others if own & set(inputs(names_in(n)))), *design.terms.offsets]


def predictors_of(fit: Fitted) -> list[Covariate]:
    layout = fit.design.layout
    readers: dict[tuple[str, ...], list[int]] = {}
    for index, variable in enumerate(layout.variables):
        readers.setdefault(tuple(sorted(variable.columns)), []).append(index)
    entered: dict[int, list[int]] = {}
    for term, members in enumerate(layout.terms.terms):
        for index in members:
            entered.setdefault(index, []).append(term)

    def is_whole(columns: tuple[str, ...]) -> bool:
        """Whether the readers of one column make one predictor, which is that column's number."""
        numeric = any(
            layout.variables[index].role != "factor" for index in readers.get(columns, ())
        )
        return numeric and len(columns) == 1 and columns[0] in fit.design.ranges

    def stands_alone(name: str) -> bool:
        nodes = [layout.variables[index].node for index in readers.get((name,), ())]
        return is_whole((name,)) or nodes == [Name(name)]

    joint = {
        names: at for names, at in readers.items() if names[1:] and all(map(stands_alone, names))
    }
    found = []
    for columns, indexes in readers.items():
        if columns in joint:
            continue
        whole = is_whole(columns)
        for group in [indexes] if whole else [[index] for index in indexes]:
            node = Name(columns[0]) if whole else layout.variables[group[0]].node
            terms = sorted({term for index in group for term in entered[index]})
            shared = (k for names, at in joint.items() if columns[0] in names for k in at)
            made = frozenset(shared if len(columns) == 1 else ())
            found.append(Covariate(node, frozenset(group), tuple(terms), made))
    return found


def exposure_among(fit: Fitted, every: Sequence[Covariate], name: str) -> Covariate:
    node, variables = predictor_named(fit.design, name, "exposure"), fit.design.terms.variables
    for predictor in every:
        if node in (predictor.node, *(variables[index] for index in predictor.variables)):
            return predictor
    raise SlopewiseError(f"{name} is only part of a term. Name the whole term.", "exposure")
