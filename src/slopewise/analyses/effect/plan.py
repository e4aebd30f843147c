"""A request read against its table: which outcome meets which exposure, in which models."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import translate
from typing import TypeAlias

import numpy as np

from slopewise.analyses.effect.request import EffectRequest
from slopewise.analyses.linear.request import FitRequest
from slopewise.caching import cached_property
from slopewise.design.codes import require_no_codes
from slopewise.design.naming import Naming
from slopewise.design.selection import (
    Selection,
    column_or_expression,
    definitions,
    select,
    table_for,
)
from slopewise.effects.model import MeanModel
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.kinds import kind_of
from slopewise.formula.parser import parse_expression
from slopewise.formula.syntax import Call, Name, Node, names_in, spell, unwrapped
from slopewise.formula.terms import DOT, expand, mentioned
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Floats
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block, Source, Table

# The variables that one term of a model multiplies.
Term: TypeAlias = tuple[Node, ...]

# Past this many pairs of outcome and exposure, nobody reads a table of each.
MOST_TABULATED = 20
MOST_PAIRS = 1_000_000
MOST_ARMS = 10
_NO_BASELINE = Call("NA", ())
_RESHAPING = ("ns", "bs", "poly", "scale", "log", "log2", "log10")


@dataclass(frozen=True)
class Pair:
    """One outcome and one exposure. Each of `steps` has the terms that a model adds.

    `names` are the two as they were typed, for the tables of numbers.
    """

    outcome: Node
    exposure: Node
    baseline: Node | None
    steps: tuple[tuple[Term, ...], ...]
    names: dict[str, str] = field(compare=False)

    @property
    def last(self) -> int:
        return len(self.steps)

    def adjusters(self, model: int) -> list[Term]:
        """An exposure may be among the others' adjusters, but is never its own."""
        terms: list[Term] = [(self.baseline,)] if self.baseline else []
        terms += [term for step in self.steps[:model] for term in step]
        return [term for term in dict.fromkeys(terms) if term != (self.exposure,)]

    @property
    def variables(self) -> list[Node]:
        """Every model of the pair uses the rows that have all of these."""
        adjusters = (node for term in self.adjusters(self.last) for node in term)
        return list(dict.fromkeys([self.outcome, self.exposure, *adjusters]))

    def formula(self, terms: Iterable[Term]) -> str:
        spelt = (":".join(map(spell, term)) for term in dict.fromkeys(terms))
        return f"{spell(self.outcome)} ~ {' + '.join(spelt) or 1}"


@dataclass(frozen=True, eq=False)
class Plan:
    """`source` has every column that any of the models reads.

    `numbered_arms` has each exposure that was made a factor, with the column that was typed.
    A `fitter` makes models of another kind than least squares on the complete rows.
    """

    request: EffectRequest
    table: Table
    source: Source
    selection: Selection
    naming: Naming
    outcomes: Sequence[Node]
    exposures: Sequence[Node]
    baselines: Sequence[Node | None]
    steps: tuple[tuple[Term, ...], ...]
    subgroups: Sequence[Node]
    numbered_arms: Mapping[Node, Node] = field(default_factory=dict)
    fitter: Callable[[Pair, FitRequest], MeanModel] | None = None

    @property
    def size(self) -> int:
        return len(self.outcomes) * len(self.exposures)

    @property
    def is_wide(self) -> bool:
        return self.size > MOST_TABULATED

    @property
    def has_more_outcomes(self) -> bool:
        return len(self.outcomes) >= len(self.exposures)

    @property
    def adjusters(self) -> list[Node]:
        return list({node: None for step in self.steps for term in step for node in term})

    def pair(self, number: int) -> Pair:
        """They run through the first outcome's exposures, then the next's."""
        row, column = divmod(number, len(self.exposures))
        outcome, exposure = self.outcomes[row], self.exposures[column]
        baseline = self.baselines[row] if self.baselines else None
        typed = self.numbered_arms.get(exposure, exposure)
        names = {"outcome": name_of(outcome), "exposure": name_of(typed)}
        return Pair(outcome, exposure, baseline, self.steps, names)

    def name_of(self, pair: Pair) -> str:
        """What tells it from the other pairs."""
        outcome, exposure = pair.names.values()
        if len(self.exposures) == 1:
            return outcome
        return exposure if len(self.outcomes) == 1 else f"{outcome} by {exposure}"

    def is_factor(self, node: Node) -> bool:
        return kind_of(node, self.selection.kinds) in ("text", "logical")

    def as_factor(self, node: Node) -> Node:
        return node if self.is_factor(node) else Call("factor", (node,))

    @cached_property
    def per(self) -> dict[Node, float]:
        """The step that was asked for each exposure."""
        steps: dict[Node, float] = {}
        if not self.request.per:
            return steps
        slopes = {name_of(node): node for node in self.exposures if not self.is_factor(node)}
        folded = {name.casefold(): node for name, node in slopes.items()}
        for name, step in self.request.per:
            if (node := slopes.get(name) or folded.get(name.casefold())) is None:
                advice = suggestion(name, slopes, "numeric exposures") if slopes else ""
                message = f"{Mention('per')} needs an exposure that is a number, and {name} is not."
                raise SlopewiseError(f"{message} {advice}".strip(), "per")
            steps[node] = step
        return steps


def name_of(node: Node) -> str:
    """As the tables of results have it: a column's own name, or the expression as typed."""
    node = unwrapped(node)
    return node.name if isinstance(node, Name) else spell(node)


def underlying(node: Node) -> Node:
    """The column that a variable only rescales or bends, or else the variable itself."""
    match unwrapped(node):
        case Call(function, (inner, *_)) if function in _RESHAPING:
            return underlying(inner)
        case Call("^", (base, _)) as power if len(names_in(power)) == 1:
            return underlying(base)
    return node


def plan_of(request: EffectRequest, table: Table | None = None) -> Plan:
    table = table or table_for(request, _names_typed(request))

    def nodes(texts: Iterable[str]) -> list[Node]:
        derived = definitions(request)
        return [Name(t) if t in derived else column_or_expression(t, table) for t in texts]

    outcomes = nodes(request.outcome)
    exposures, subgroups = (
        [_as_variable(node) for node in nodes(texts)]
        for texts in (request.exposure, request.subgroup)
    )
    baselines = [None if n == _NO_BASELINE else _as_variable(n) for n in nodes(request.baseline)]
    steps = tuple(_terms(text, table) for text in request.adjust)
    adjusters = [node for step in steps for term in step for node in term]
    weights = nodes([getattr(request, request.weight_kind)] if request.weight_kind else [])
    named = [*outcomes, *exposures, *filter(None, baselines), *subgroups, *adjusters, *weights]
    named += map(Name, request.order_columns)
    taken = {table.find(name) or name for name in (*names_in(*named), *request.label_columns)}
    matched = _matching(request, "outcomes", table, taken)
    outcomes += matched
    exposures += (more := _matching(request, "exposures", table, taken | {n.name for n in matched}))
    _require_distinct(outcomes, exposures, baselines, adjusters)
    _require_other_columns(outcomes, "adjust", adjusters)
    _require_other_columns(outcomes, "subgroup", subgroups)
    every = [*named, *matched, *more]
    source, selection, naming = select(request, table, every, grouping=request.label_columns)
    subgroups, baselines = list(dict.fromkeys(subgroups)), baselines if any(baselines) else []
    plan = Plan(
        request, table, source, selection, naming, outcomes, exposures, baselines, steps, subgroups
    )
    for exposure in exposures:
        _require_plain(plan, exposure)
    is_by_arm = request.randomised and not (request.groups or request.curve)
    return _with_arms(plan) if is_by_arm and len(exposures) <= MOST_TABULATED else plan


def _with_arms(plan: Plan) -> Plan:
    """A trial's arms are often numbered, and a slope across their numbers would mean nothing."""
    factors = {node: plan.as_factor(node) for node in plan.exposures if _numbers_arms(plan, node)}
    if not factors:
        return plan
    require_no_codes(plan.source, plan.selection, names_in(*factors), {})  # 99 is seldom an arm

    def recoded(nodes: Iterable[Node]) -> Term:
        return tuple(factors.get(node, node) for node in nodes)

    return replace(
        plan,
        exposures=recoded(plan.exposures),
        steps=tuple(tuple(map(recoded, step)) for step in plan.steps),
        numbered_arms={factor: node for node, factor in factors.items()},
    )


def _numbers_arms(plan: Plan, node: Node) -> bool:
    """Whether it has a few values that recur. Two are compared as they are, the lower first."""
    selection = plan.selection
    if not isinstance(node, Name) or selection.kinds[node.name] != "number" or node in plan.per:
        return False

    def values(block: Block) -> tuple[Floats, int]:
        found = selection.scope(selection.chosen(block), {}).numbers(node)
        found = found[~np.isnan(found)]
        return np.unique(found)[: MOST_ARMS + 1], len(found)

    some, sizes = zip(*each_block(plan.source, values), strict=True)
    count, has_reference = len(np.unique(np.concatenate(some))), node.name in selection.references
    recur = sum(sizes) > count or bool(plan.request.counts)
    return recur and (2 if has_reference else 3) <= count <= MOST_ARMS


def _names_typed(request: EffectRequest) -> list[str]:
    """They help to find the sheet and the header. What does not parse may be a column's name."""
    names = list(request.label_columns)
    for text in (*request.outcome, *request.exposure, *request.baseline, *request.adjust):
        try:
            names += names_in(parse_expression(text))
        except SlopewiseError:
            names.append(text)
    return names


def _as_variable(node: Node) -> Node:
    """In a formula, arithmetic needs I() round it."""
    is_call = isinstance(node, Call) and node.function[0].isalpha()
    return node if is_call or isinstance(node, Name) else Call("I", (node,), (), node.span)


def _terms(text: str, table: Table) -> tuple[Term, ...]:
    if text in table.names or ("+" not in text and table.find(text) is not None):
        return ((Name(text),),)
    formula = f"1 ~ {text}"
    terms = expand(formula)
    if DOT in mentioned(formula) or terms.offsets or not terms.intercept or not terms.terms:
        raise SlopewiseError(
            f"{Mention('adjust')} takes terms to add, such as 'age + sex', not '{text}'.", "adjust"
        )
    return tuple(tuple(terms.variables[index] for index in term) for term in terms.terms)


def _matching(
    request: EffectRequest, option: str, table: Table, taken: Collection[str]
) -> list[Name]:
    """A pattern passes over the columns that have another part to play."""
    found: dict[str, None] = {}
    names = [*table.names, *definitions(request)] if getattr(request, option) else []
    for pattern in getattr(request, option):
        matches = list(filter(re.compile(translate(pattern)).match, names))
        if not (free := [name for name in matches if name not in taken]):
            which = "No column that is not already in use" if matches else "No column"
            raise SlopewiseError(
                f"{which} has a name like '{pattern}'. In {Mention(option)}, * stands for any "
                "letters and ? for one, and letter case counts.",
                option,
            )
        found |= dict.fromkeys(free)
    return [Name(name) for name in found]


def _require_distinct(
    outcomes: Sequence[Node],
    exposures: Sequence[Node],
    baselines: Sequence[Node | None],
    adjusters: Sequence[Node],
) -> None:
    for option, nodes in (("outcome", outcomes), ("exposure", exposures)):
        if len(set(nodes)) < len(nodes):
            twice = next(node for node in nodes if nodes.count(node) > 1)
            raise SlopewiseError(f"{Mention(option)} names {name_of(twice)} twice.", option)
    if baselines and len(baselines) != len(outcomes):
        raise SlopewiseError(
            f"Give one {Mention('baseline')} for each outcome, in the same order: there are "
            f"{len(baselines):,} for {len(outcomes):,}. For an outcome that has no baseline, give "
            f"{Mention('baseline', 'NA')}. One that they all share goes in "
            f"{Mention('adjust')}.",
            "baseline",
        )
    if both := set(outcomes).intersection([*exposures, *adjusters]):
        message = f"{name_of(both.pop())} is an outcome, so it cannot also be a predictor."
        raise SlopewiseError(message, "outcome")
    if both := set(exposures).intersection(baselines):
        message = f"{name_of(both.pop())} cannot be both a baseline and an exposure."
        raise SlopewiseError(message, "baseline")
    if (count := len(outcomes) * len(exposures)) > MOST_PAIRS:
        message = f"That is {count:,} pairs of outcome and exposure. The limit is {MOST_PAIRS:,}."
        raise SlopewiseError(message, "outcomes")


def _require_other_columns(outcomes: Sequence[Node], option: str, nodes: Sequence[Node]) -> None:
    """To hold an outcome fixed, in whatever form, is to take away the effect on it."""
    alone = {tuple(names): node for node in nodes if len(names := names_in(node)) == 1}
    for outcome in outcomes if alone else ():
        if node := alone.get(tuple(names_in(outcome))):
            message = f"{name_of(node)} is made from an outcome, so it cannot be in"
            raise SlopewiseError(f"{message} {Mention(option)}.", option)


def _require_plain(plan: Plan, exposure: Node) -> None:
    """An exposure must have one effect, which no other term of the model shares."""
    request, name, columns = plan.request, name_of(exposure), set(names_in(exposure))
    if not columns:
        raise SlopewiseError(f"The exposure {name} must use a column.", "exposure")
    if kind_of(exposure, plan.selection.kinds) == "basis":
        message = f"{name} is several columns. For a curve, name one and add {Mention('curve')}."
        raise SlopewiseError(message, "exposure")
    is_factor = plan.is_factor(exposure)
    for option in ("groups", "curve"):
        if is_factor and getattr(request, option):
            message = f"{Mention(option)} needs an exposure that is a number, and {name} is not."
            raise SlopewiseError(message, option)
    for term in (term for step in plan.steps for term in step if term != (exposure,)):
        has_it = any(set(names_in(node)) == columns for node in term)
        if has_it and (len(term) > 1 or not is_factor):
            raise SlopewiseError(
                f"With {':'.join(map(spell, term))} in {Mention('adjust')}, {name} has no single "
                f"effect. Use {Mention('subgroup')} for an interaction, or {Mention('curve')} for "
                "a curve.",
                "adjust",
            )
    if exposure in plan.subgroups or plan.as_factor(exposure) in plan.subgroups:
        raise SlopewiseError(f"{name} is the exposure, so it cannot make subgroups.", "subgroup")
