"""Who was studied: everyone's characteristics, and the numbers in each arm of a trial."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from slopewise.analyses.effect.estimating import Estimated
from slopewise.analyses.effect.plan import Plan, underlying
from slopewise.analyses.effect.shapes import people, unweighted_census
from slopewise.design.census import MOST_GROUPS, Census, Numbers, take_census
from slopewise.design.rows import Mask
from slopewise.effects.grids import has_two_values
from slopewise.effects.model import MeanModel
from slopewise.formula.syntax import Call, Node


class Arm(NamedTuple):
    """The mean and SD are of those analysed, unweighted, on the scale of the outcome as typed.

    In a pooled model, those whose outcome is `missing` are analysed too.
    """

    arm: str
    randomised: int
    analysed: int
    missing: int
    mean: float
    sd: float


def mask_needing(plan: Plan, model: MeanModel, needed: Sequence[Node]) -> Mask:
    """For the plan's source: the rows that have `needed`, and any weight and cluster."""
    mask = model.fit.design.mask
    weights = [mask.weighting.node] if mask.weighting else []
    return replace(mask, selection=plan.selection, needed=(*needed, *weights))


def categories_of(found: Estimated) -> Node | None:
    """The exposure as the columns of a table, if it has few enough values."""
    exposure = found.pair.exposure
    if found.sizes:
        return exposure if len(found.sizes) <= MOST_GROUPS else None
    # The values of log(dose) or scale(dose) are not those of the column that names them.
    is_pair = underlying(exposure) == exposure and has_two_values(found.model.fit, exposure)
    return Call("factor", (exposure,)) if is_pair else None


def leaves_some_out(found: Estimated) -> bool:
    """Whether the user excluded rows, which then count in no arm."""
    fit = found.model.fit
    excluded = fit.design.mask.selection.counting.excluded(fit.request.exclude)
    return bool(excluded or fit.tally.unchosen)


def randomised_census(plan: Plan, found: Estimated, nodes: Sequence[Node]) -> Census:
    """Of everyone who has an arm, whatever else they lack."""
    exposure = found.pair.exposure
    mask = replace(mask_needing(plan, found.model, [exposure]), labels=())
    if not mask.counts:
        mask = replace(mask, needed=(exposure,), weighting=None)
    return take_census(plan.source, mask, nodes, categories_of(found))


def arms_of(plan: Plan, found: Estimated) -> list[Arm]:
    """There are none unless the exposure was randomised, and has a few values."""
    if not plan.request.randomised or (by := categories_of(found)) is None:
        return []
    as_number = Call("as.numeric", (found.pair.outcome,))  # TRUE and FALSE then have a mean
    used = unweighted_census(found.model, [as_number], by)
    outcomes = dict(zip(used.groups, used.columns[0].groups, strict=True))
    arms = []
    everyone = randomised_census(plan, found, [as_number] if plan.fitter else [])
    for at, (name, count) in enumerate(everyone.groups.items()):
        outcome = outcomes.get(name, Numbers())
        assert isinstance(outcome, Numbers)
        analysed = people(found.model, outcome.n)
        seen = everyone.columns[0].groups[at].n if plan.fitter else analysed
        arms.append(Arm(str(name), count, analysed, count - seen, outcome.mean, outcome.sd))
    return arms
