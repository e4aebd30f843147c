"""Each predictor's association with the outcome, as differences that a reader can picture.

A predictor is all the variables that read one column: age and I(age^2) are one predictor.
Every effect is a difference between two predictions, so coding and centring cannot change it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from slopewise.effects.estimates import Estimate, FTest
from slopewise.effects.grids import (
    compared_rows,
    is_straight,
    levels_of,
    predictor_named,
    typical_values,
)
from slopewise.effects.model import Fitted, MeanModel
from slopewise.errors import SlopewiseError
from slopewise.formula.logarithms import logarithm
from slopewise.formula.syntax import Call, Name, Node, names_in, spell, unwrapped
from slopewise.mentions import Mention

MOST_PREDICTORS = 30
MOST_LEVELS = 8

# A line is read per step, a logarithm per multiple, a curve between values, a factor by level.
Form = Literal["line", "log", "curve", "factor"]


class Covariate(NamedTuple):
    """`node` is what is varied to see its effect. `terms` are all those that it enters."""

    node: Node
    variables: frozenset[int]
    terms: tuple[int, ...]

    def held(self, fit: Fitted) -> list[Node]:
        """What stays fixed though it reads the same column, such as a ratio or an offset."""
        terms, columns = fit.design.terms, set(names_in(self.node))
        others = [node for index, node in enumerate(terms.variables) if index not in self.variables]
        sharing = (node for node in (*others, *terms.offsets) if columns & set(names_in(node)))
        return [node for node in sharing if not isinstance(node, Name)]


class Effect(NamedTuple):
    """The mean outcome at `end` minus that at `start`, with the moderator at `given` if any."""

    start: Any
    end: Any
    given: str | float | None
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class Association:
    """`test` covers every term that the predictor enters, and `interaction` those it shares.

    Effects are split by `moderator`, and averaged over the sample's values of `averaged_over`.
    """

    predictor: Covariate
    form: Form
    effects: Sequence[Effect]
    test: FTest
    per_sd: bool = False
    moderator: Node | None = None
    averaged_over: tuple[Node, ...] = ()
    interaction: FTest | None = None
    expected: str | None = None


@dataclass(frozen=True, eq=False)
class Exposure:
    """`crude` is from a model of the exposure alone, on the same rows."""

    adjusted: Association
    crude: Association
    adjustments: tuple[Node, ...]


def predictors_of(fit: Fitted) -> list[Covariate]:
    layout = fit.design.layout
    readers: dict[tuple[str, ...], list[int]] = {}
    for index, variable in enumerate(layout.variables):
        readers.setdefault(tuple(sorted(variable.columns)), []).append(index)
    entered: dict[int, list[int]] = {}
    for term, members in enumerate(layout.terms.terms):
        for index in members:
            entered.setdefault(index, []).append(term)
    found = []
    for columns, indexes in readers.items():
        numeric = any(layout.variables[index].role != "factor" for index in indexes)
        whole = numeric and len(columns) == 1 and columns[0] in fit.design.ranges
        for group in [indexes] if whole else [[index] for index in indexes]:
            node = Name(columns[0]) if whole else layout.variables[group[0]].node
            terms = sorted({term for index in group for term in entered[index]})
            found.append(Covariate(node, frozenset(group), tuple(terms)))
    return found


def associations(model: MeanModel) -> list[Association]:
    """For the first `MOST_PREDICTORS`. Nobody reads more sentences than that."""
    every = predictors_of(model.fit)
    return [association(model, predictor, every) for predictor in every[:MOST_PREDICTORS]]


def association(model: MeanModel, predictor: Covariate, every: Sequence[Covariate]) -> Association:
    fit, node = model.fit, predictor.node
    partners = [p for p in every if p != predictor and set(p.terms) & set(predictor.terms)]
    shared = [term for term in predictor.terms if any(term in p.terms for p in partners)]
    moderator = partners[0].node if len(partners) == 1 else None
    givens = _values(fit, moderator) if moderator else []
    if not 0 < len(givens) <= MOST_LEVELS or set(names_in(node)) & set(names_in(moderator or node)):
        moderator, givens = None, []
    step = _option_for(fit, node, model.request.per)
    form, pairs = _comparisons(fit, predictor, step)
    expected = _option_for(fit, node, model.request.expect)
    return Association(
        predictor,
        form,
        list(_effects(model, predictor, pairs, moderator, givens)),
        model.test_terms(predictor.terms),
        _own_sd(fit, predictor) is not None and step is None,
        moderator,
        tuple(partner.node for partner in partners if partner.node != moderator),
        model.test_terms(shared) if shared else None,
        expected,
    )


def exposure_among(fit: Fitted, every: Sequence[Covariate], name: str) -> Covariate:
    node, variables = predictor_named(fit.design, name, "exposure"), fit.design.terms.variables
    for predictor in every:
        if node in (predictor.node, *(variables[index] for index in predictor.variables)):
            return predictor
    raise SlopewiseError(f"{name} is only part of a term. Name the whole term.", "exposure")


def exposure(model: MeanModel, name: str) -> Exposure:
    every = predictors_of(model.fit)
    chosen = exposure_among(model.fit, every, name)
    adjusted = association(model, chosen, every)
    others = tuple(predictor.node for predictor in every if predictor != chosen)
    return Exposure(adjusted, crude(model, adjusted) if others else adjusted, others)


def crude(model: MeanModel, adjusted: Association) -> Association:
    """The same comparisons, from a model with this predictor alone on the same rows."""
    predictor = adjusted.predictor
    model.fit.rows_for("A crude estimate")
    alone = model.with_terms(tuple((index,) for index in sorted(predictor.variables)))
    pairs = list({(effect.start, effect.end): None for effect in adjusted.effects})
    return replace(
        adjusted,
        effects=list(_effects(alone, predictor, pairs, None, [])),
        test=alone.overall,
        moderator=None,
        averaged_over=(),
        interaction=None,
    )


def require_known(model: MeanModel) -> None:
    """Refuse a --per or --expect that would quietly apply to nothing."""
    fit = model.fit
    for option in ("per", "expect"):
        for name, _ in getattr(model.request, option):
            node = predictor_named(fit.design, name, option)
            if option == "per" and levels_of(fit.design, node):
                raise SlopewiseError(
                    f"{Mention('per')} needs a number, and {name} is a factor.", option
                )


def _option_for(fit: Fitted, node: Node, pairs: Sequence[tuple[str, Any]]) -> Any:
    for name, value in pairs:
        if names_in(predictor_named(fit.design, name, "per")) == names_in(node):
            return value
    return None


def _values(fit: Fitted, node: Node) -> Sequence[str] | Sequence[float]:
    if levels := levels_of(fit.design, node):
        return levels
    return typical_values(fit, node) if _is_number(fit, node) else []


def _is_number(fit: Fitted, node: Node) -> bool:
    return isinstance(node, Name) or all(
        v.role == "number" for v in fit.design.layout.variables if v.node == node
    )


def _own_sd(fit: Fitted, predictor: Covariate) -> float | None:
    """The SD that the formula divides by, if the predictor is just scale(x)."""
    call = unwrapped(fit.design.terms.variables[min(predictor.variables)])
    if len(predictor.variables) > 1 or not isinstance(call, Call) or call.function != "scale":
        return None
    plain = call.arguments == (predictor.node,) and not call.keywords
    return fit.design.mask.learned[spell(call)][1] if plain else None


def _comparisons(
    fit: Fitted, predictor: Covariate, step: float | None
) -> tuple[Form, list[tuple[Any, Any]]]:
    node = predictor.node
    if levels := levels_of(fit.design, node):
        return "factor", [(levels[0], level) for level in levels[1:] if len(levels) <= MOST_LEVELS]
    if not _is_number(fit, node):
        return "curve", []
    low, high = fit.tally.extents.get(node, (0.0, math.inf))
    if fit.sample is None or is_straight(fit, node, predictor.held(fit)):
        step = step or _own_sd(fit, predictor) or _natural_step(high - low)
        return "line", [(low, low + step)]
    logs = [logarithm(fit.design.terms.variables[index]) for index in predictor.variables]
    if len(logs) == 1 and logs[0] and logs[0].inner == node and not step:
        return "log", [(low, low * (2 if high >= 2 * low else 1.1))]
    values = typical_values(fit, node)
    return "curve", [(value, value + step) for value in values[:-1]] if step else list(
        pairwise(values)
    )


def _natural_step(width: float) -> float:
    """One unit, unless that is more than the data spans or a speck beside it."""
    if 1 <= width < 1e5 or not 0 < width < math.inf:
        return 1.0
    return float(10.0 ** math.floor(math.log10(width / (2 if width < 1 else 10))))


def _effects(
    model: MeanModel,
    predictor: Covariate,
    pairs: Sequence[tuple[Any, Any]],
    moderator: Node | None,
    givens: Sequence[Any],
) -> Iterator[Effect]:
    cases = [(start, end, given) for given in givens or [None] for start, end in pairs]
    if not cases:
        return
    node = predictor.node
    settings = {node: [value for start, end, _ in cases for value in (start, end)]}
    if moderator:
        settings[moderator] = np.repeat([given for *_, given in cases], 2).tolist()
    rows = compared_rows(model.fit, settings, node, predictor.held(model.fit))
    rows[-1] = 0  # offsets are held too
    for case, estimate in zip(
        cases, model.estimates(rows[:, 1::2] - rows[:, ::2]).rows(), strict=True
    ):
        yield Effect(*case, estimate)
