"""Each predictor's association with the outcome, as differences that a reader can picture.

Every effect is a difference between two predictions, so coding and centring cannot change it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from slopewise.design.design import Design
from slopewise.effects.cases import (
    Case,
    Form,
    cases_of,
    form_of,
    is_one_number,
    moderator_of,
    own_sd,
    pairs_of,
    partners_of,
)
from slopewise.effects.claims import claims
from slopewise.effects.covariates import Covariate, exposure_among, predictors_of
from slopewise.effects.estimates import Estimate, FTest
from slopewise.effects.grids import (
    compared_rows,
    has_two_values,
    levels_of,
    predictor_named,
)
from slopewise.effects.model import Fitted, MeanModel
from slopewise.effects.shapes import Shape, shape_of
from slopewise.effects.sides import sided_predictor
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name, Node, names_in
from slopewise.mentions import Mention
from slopewise.request.model import side_of

MOST_PREDICTORS = 30


class Effect(NamedTuple):
    """The mean outcome at `end` minus that at `start`, with the moderator at `given` if any."""

    start: Any
    end: Any
    given: str | float | None
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class Association:
    """`test` is that the predictor changes no prediction, `interaction` that its effect is the same
    whatever the others are, and `bend` that a curve is straight.

    Effects are split by `moderator`, and averaged over the sample's values of `averaged_over`.
    Groups that are `apart` share no values of the moderator, and so are not compared. `fixed` has
    the offsets and related variables that stay as they are. With a `side`, the test and the effect
    are one-sided, for that sign. A number `is_switch` if its one step is from code to code.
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
    bend: FTest | None = None
    shape: Shape | None = None
    apart: tuple[tuple[Any, Any], ...] = ()
    fixed: tuple[Node, ...] = ()
    randomised: bool = False
    side: int = 0
    is_switch: bool = False


@dataclass(frozen=True, eq=False)
class Exposure:
    """`crude` is from a model of the exposure alone, on the same rows."""

    adjusted: Association
    crude: Association
    adjustments: tuple[Node, ...]


def associations(model: MeanModel) -> list[Association]:
    """For the first `MOST_PREDICTORS`. Nobody reads more sentences than that."""
    every = predictors_of(model.fit)
    return [association(model, predictor, every) for predictor in every[:MOST_PREDICTORS]]


def association(model: MeanModel, predictor: Covariate, every: Sequence[Covariate]) -> Association:
    fit, node, request = model.fit, predictor.node, model.request
    step, partners = _option_for(fit, node, request.per), partners_of(fit, predictor, every)
    form = form_of(fit, predictor, step)
    tests = claims(model, predictor, form == "curve" and is_one_number(fit, node))
    moderator, givens = moderator_of(fit, node, partners)
    shape = None
    if form == "curve" and is_one_number(fit, node):
        bends = tests.bend or tests.association
        is_clear = bends.p_value < 1 - request.level or model.is_exact
        shape = shape_of(model, predictor, seek_turns=is_clear and not partners)
    pairs = pairs_of(fit, predictor, form, shape, step)
    is_randomised = request.randomised and predictor == _exposure_of(model, every)
    per_sd = step is None and own_sd(fit, predictor) is not None
    if is_randomised and form == "line" and not (step or per_sd) and has_two_values(fit, node):
        pairs = [fit.tally.extents[node]]  # two arms, however they are numbered
    cases = cases_of(fit, node, form, pairs, moderator, givens)
    compared = {(start, end) for start, end, _ in cases}
    is_sided = len(cases) == 1 and predictor == sided_predictor(fit, request)
    side = side_of(request.alternative) if is_sided else 0
    effects = list(_effects(model, predictor, cases, moderator, side))
    return Association(
        predictor,
        form,
        effects,
        _sided(tests.association, effects, side),
        per_sd=per_sd,
        moderator=moderator,
        averaged_over=tuple(partner for partner in partners if partner != moderator),
        interaction=tests.interaction,
        expected=_option_for(fit, node, request.expect),
        bend=tests.bend,
        shape=shape,
        apart=() if shape else tuple(pair for pair in pairs if pair not in compared),
        fixed=tuple(predictor.tied(fit.design)),
        randomised=is_randomised,
        side=side,
        is_switch=form == "line" and step is None and _is_switch(fit, node, pairs[0]),
    )


def _is_switch(fit: Fitted, node: Node, pair: tuple[float, float]) -> bool:
    spans_all = isinstance(node, Name) and pair == fit.design.ranges.get(node.name)
    return spans_all and (pair == (0, 1) or has_two_values(fit, node))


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
    alone = model.with_terms(_own_terms(model.fit.design, predictor))
    pairs = [*((one.start, one.end) for one in adjusted.effects), *adjusted.apart]
    if adjusted.shape and adjusted.moderator:
        pairs = list(pairwise(adjusted.shape.stops))
    cases = [(start, end, None) for start, end in dict.fromkeys(pairs)]
    effects = list(_effects(alone, predictor, cases, None, adjusted.side))
    return Association(
        predictor,
        adjusted.form,
        effects,
        _sided(alone.overall, effects, adjusted.side),
        per_sd=adjusted.per_sd,
        expected=adjusted.expected,
        fixed=model.fit.design.terms.offsets,
        randomised=adjusted.randomised,
        side=adjusted.side,
        is_switch=adjusted.is_switch,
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


def _effects(
    model: MeanModel, predictor: Covariate, cases: Sequence[Case], moderator: Node | None, side: int
) -> Iterator[Effect]:
    if not cases:
        return
    node = predictor.node
    settings = {node: [value for start, end, _ in cases for value in (start, end)]}
    if moderator:
        settings[moderator] = np.repeat([given for *_, given in cases], 2).tolist()
    rows = compared_rows(model.fit, settings, node, predictor.held(model.fit))
    rows[-1] = 0  # offsets are held too
    estimates = (
        model.estimates(rows[:, 1::2] - rows[:, ::2]).sided(side, model.request.level).rows()
    )
    yield from (Effect(*case, estimate) for case, estimate in zip(cases, estimates, strict=True))


def _sided(test: FTest, effects: Sequence[Effect], side: int) -> FTest:
    return test._replace(p_value=effects[0].estimate.p_value) if side else test


def _own_terms(design: Design, predictor: Covariate) -> tuple[tuple[int, ...], ...]:
    """The predictor's terms, with the other predictors taken out of them."""
    terms = (design.terms.terms[term] for term in predictor.terms)
    own = (tuple(index for index in term if index in predictor.variables) for term in terms)
    return tuple(sorted(set(own), key=lambda term: (len(term), term)))


def _exposure_of(model: MeanModel, every: Sequence[Covariate]) -> Covariate | None:
    name = model.request.exposure
    return exposure_among(model.fit, every, name) if name else None
