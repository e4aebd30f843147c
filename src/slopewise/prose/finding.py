"""The Finding: the answer in at most four lines. The details come further down the page."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import product

from slopewise.design.tally import Tally
from slopewise.document.numbers import p_equals, percent
from slopewise.effects.answers import Answers
from slopewise.effects.associations import Association, Exposure
from slopewise.effects.estimates import exists
from slopewise.effects.model import MeanModel
from slopewise.formula.syntax import Node
from slopewise.mentions import Mention, as_flag, worded
from slopewise.notes import listing
from slopewise.prose.calibration import calibration_findings
from slopewise.prose.labels import label
from slopewise.prose.meaning import (
    association_text,
    claim_for,
    effects_text,
    intercept_text,
    is_short,
    moderators,
    turns_phrase,
)
from slopewise.prose.tables import sentence
from slopewise.prose.wording import Wording
from slopewise.request.base import Request
from slopewise.tables import limits

_LINES, _COLUMNS = 4, 80
# With any of these options, --impute would be refused.
_NOT_IMPUTED = {
    *("cluster", "sampling_weights", "strata", "counts", "order", "within", "each"),
    *("validate", "effect_sizes", "lack_of_fit", "alternative", "calibrate", "unknown"),
}


def finding_text(answers: Answers[MeanModel], warning: str = "") -> str:
    """The fullest wording that leaves room for the `warning` that follows it."""
    wordings, bases = list(_wordings(answers)), basis_of(answers.request, answers.model.fit.tally)
    every = (f"{text} {basis}".strip() for text, basis in product(wordings, bases))
    return next((text for text in every if fits(text, warning)), wordings[-1])


def bare_finding(answers: Answers[MeanModel]) -> str:
    """With no word of the gaps, for a fit that is one of several."""
    wordings = list(_wordings(answers))
    return next((text for text in wordings if fits(text, "")), wordings[-1])


def basis_of(request: Request, tally: Tally) -> list[str]:
    """What a Finding says of the gaps, from the fullest wording to the briefest."""
    if tally.imputations:
        return [f"This pools {tally.imputations:,} imputations.", ""]
    if 10 * tally.n >= 9 * (total := tally.n + tally.dropped):
        return [""]
    share = max(100 * tally.n // total, 1)
    if _NOT_IMPUTED & request.chosen().keys() or total > limits.IMPUTED_ROWS:
        return [f"Only {share}% of the rows are complete.", f"{share}% of rows are complete."]
    # A rule of thumb: as many imputations as the percentage of rows that have gaps.
    offer = Mention("impute", max(20, math.ceil((100 - share) / 10) * 10))
    return [
        f"Only {share}% of the rows are complete: to use them all, add {offer}.",
        f"{share}% of rows are complete: try {offer}.",
    ]


def fits(text: str, warning: str) -> bool:
    """Whether they make a Finding of at most four lines."""
    # A terminal keeps "p = 0.035" on one line.
    line = re.sub(r" ([=<>]) ", r"_\1_", worded(f"Finding: {text} {warning}", as_flag))
    return len(textwrap.wrap(line, _COLUMNS, break_on_hyphens=False)) <= _LINES


def _wordings(answers: Answers[MeanModel]) -> Iterator[str]:
    """From the fullest to the briefest."""
    model, found = answers.model, answers.associations
    words, total = Wording(model.fit.design, model.request.level), answers.predictor_count
    if answers.calibration and (findings := calibration_findings(answers.calibration)):
        yield from findings
    elif answers.exposure and answers.exposure.adjustments:
        yield from _of_exposure(words, answers.exposure)
    elif not found:
        yield intercept_text(model)
    elif total == 1:
        yield from _of_one(words, found[0])
    elif model.is_exact:
        yield f"The predictors determine {words.outcome} exactly."
    elif total > len(found) or not any(exists(one.test.p_value) for one in found):
        left_side = label(model.fit.design.terms.outcome, model.fit.design.naming)
        share = f"{percent(model.r_squared)} of the variation in {left_side}"
        yield f"The {total:,} predictors account for {share}."
    else:
        yield from _of_several(words, found, model.overall.p_value)


def _of_one(words: Wording, found: Association) -> Iterator[str]:
    yield association_text(words, found)
    if is_short(found) and found.test.df == 1:
        yield sentence(effects_text(words, found))
    yield sentence(_gist(words, found))


def _of_exposure(words: Wording, exposure: Exposure) -> Iterator[str]:
    found, others = exposure.adjusted, exposure.adjustments
    leads = [f"Adjusted for {listing(map(words.name, others))}, "]
    leads += [f"Adjusted for {len(others)} other predictors, "] if len(others) > 1 else []
    if is_short(found) and found.test.df == 1:
        text, crude = effects_text(words, found), exposure.crude.effects[0].estimate
        if found.test.p_value >= 1 - words.level:
            text += f" That is no clear evidence of {claim_for(found)}."
        before = words.signed(crude) if found.randomised else words.amount(crude)
        yield f"{leads[0]}{text} Before adjustment it is {before}."
        yield from (lead + text for lead in leads)
        yield leads[-1] + effects_text(words, found)
    yield from (lead + _gist(words, found) for lead in leads)


def _gist(words: Wording, found: Association) -> str:
    """Whether there is an association, with its shape or direction but none of its estimates."""
    name, p = words.name(found.predictor.node), found.test.p_value
    if not exists(p):
        return f"there is no test of {name}: see below."
    if found.side:
        claim = (
            f"{claim_for(found)} of {name} {'on' if found.randomised else 'with'} {words.outcome}"
        )
        return f"there is {words.evidence(p)} of {claim} (one-sided {p_equals(p)})."
    link = (
        f"{name} affects {words.outcome}"
        if found.randomised
        else f"{words.outcome} is associated with {name}"
    )
    if p >= 1 - words.level:
        return f"there is no clear evidence that {link} ({p_equals(p)})."
    parts = [f"there is evidence that {link} ({p_equals(p)})"]
    if turns := turns_phrase(words, found):
        parts.append(f", with {turns}")
    elif found.form != "factor" and (direction := _direction(found)):
        overall = "on the whole " if found.bend else ""
        parts.append(f": {overall}it {direction} as {name} rises")
    if found.interaction and exists(p := found.interaction.p_value):
        differs = f"this differs by {moderators(words, found)} ({p_equals(p)})"
        is_clear = p < 1 - words.level
        parts.append(
            f", and that {differs}"
            if is_clear and len(parts) == 1
            else f". There is {words.evidence(p)} that {differs}"
        )
    return "".join(parts) + "."


def _direction(found: Association) -> str | None:
    """If every comparison goes the same way."""
    values = [effect.estimate.estimate for effect in found.effects]
    if values and all(value > 0 for value in values):
        return "rises"
    return "falls" if values and all(value < 0 for value in values) else None


def _of_several(words: Wording, found: Sequence[Association], overall: float) -> Iterator[str]:
    alpha = 1 - words.level
    tested = [(words.name(one.predictor.node), one.test.p_value) for one in found]
    clear = [name for name, p in tested if p < alpha]
    moderating = {
        words.name(node)
        for one in found
        if one.interaction and one.interaction.p_value < alpha
        for node in (one.moderator, *one.averaged_over)
        if node
    }
    unclear = [name for name, p in tested if p >= alpha and name not in moderating]
    untested = [name for name, p in tested if not exists(p)]
    gaps = [f"There is no test of {listing(untested, most=3)}: see the notes."] if untested else []
    if not clear:
        ending = " on its own, though together they are." if overall < alpha else "."
        which = "any predictor that has a test" if untested else "any predictor"
        linked = f"{words.outcome} is associated with {which}"
        yield " ".join([f"There is no clear evidence that {linked}{ending}", *gaps])
        return
    lead = f"Allowing for the other predictors, {words.outcome} is associated with"
    crossed = list(_interactions(words, found))
    rest = [f"There is no clear evidence for {listing(unclear)}."] if unclear else []
    yield " ".join([f"{lead} {listing(clear)}.", *crossed, *rest, *gaps])
    yield " ".join([f"{lead} {listing(clear)}.", *crossed])
    some = ["Some of these depend on one another."] if crossed else []
    yield " ".join([f"{lead} {listing(clear)}.", *some])
    yield " ".join([f"{lead} {len(clear)} of the {len(found)}.", *some])


def _interactions(words: Wording, found: Sequence[Association]) -> Iterator[str]:
    """Each clear one, from the side of the first of its predictors."""
    told: set[Node] = set()
    for one in found:
        others = [node for node in (one.moderator, *one.averaged_over) if node]
        p = one.interaction.p_value if one.interaction else math.nan
        if p < 1 - words.level and not told.issuperset(others):
            told.add(one.predictor.node)
            by, name = moderators(words, one), words.name(one.predictor.node)
            yield f"The association with {name} differs by {by} ({p_equals(p)})."
