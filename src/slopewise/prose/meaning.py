"""What the estimates mean, in plain English: association, never cause."""

import math
from collections.abc import Iterator, Sequence

from slopewise.document.blocks import Table
from slopewise.document.numbers import brief, p_equals, percent
from slopewise.effects.associations import Association, Effect, Exposure
from slopewise.effects.estimates import exists
from slopewise.effects.grids import moments_of
from slopewise.effects.model import Fitted, MeanModel
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.formula.syntax import Name, Node
from slopewise.notes import listing
from slopewise.prose.labels import label, unit
from slopewise.prose.tables import level_name, sentence
from slopewise.prose.wording import Wording, with_unit

# More effects than this go in a table.
MOST_IN_A_SENTENCE = 4


def association_text(words: Wording, found: Association) -> str:
    """One predictor's effects, and what its tests say."""
    name, test = words.name(found.predictor.node), found.test
    if not test.df:
        return f"The data cannot tell {name} apart from the other predictors."
    parts = (
        [sentence(effects_text(words, found))]
        if 0 < len(found.effects) <= MOST_IN_A_SENTENCE
        else []
    )
    if test.p_value >= 1 - words.level and test.df == 1 and parts:
        parts.append("That is no clear evidence of an association.")
    elif exists(test.p_value) and (not parts or (test.df > 1 and not found.interaction)):
        whole = f"the curve in {name}" if found.form == "curve" else name
        evidence = f"{words.evidence(test.p_value)} of an association ({p_equals(test.p_value)})"
        parts.append(f"For {whole} as a whole, there is {evidence}.")
    if found.interaction and exists(p := found.interaction.p_value):
        others = _moderators(words, found)
        parts.append(f"There is {words.evidence(p)} that this differs by {others} ({p_equals(p)}).")
    return " ".join([*parts, *_against_expectation(found)]) or f"There is no test of {name}."


def _moderators(words: Wording, found: Association) -> str:
    """One test covers them all."""
    names = [words.name(node) for node in (found.moderator, *found.averaged_over) if node]
    return f"{', '.join(names[:-1])} or {names[-1]}" if names[1:] else names[0]


def effects_text(words: Wording, found: Association, verb: str = "is") -> str:
    """What the effects share is said once, at the start."""
    over = listing(map(words.name, found.averaged_over))
    lead = f"averaged over {over}, " if over else ""
    one_comparison = len({(effect.start, effect.end) for effect in found.effects}) == 1
    shared = one_comparison and found.moderator is not None
    if shared:
        comparison = _comparison(words, found, found.effects[0], first=True)
        if not comparison.startswith("per "):
            start, end = (words.value(found.predictor.node, x) for x in found.effects[0][:2])
            comparison = f"comparing {words.name(found.predictor.node)} = {end} with {start}"
        lead += f"{comparison}, "
    phrases = []
    for index, effect in enumerate(found.effects):
        phrase = [words.amount(effect.estimate)]
        if not shared:
            phrase.append(_comparison(words, found, effect, first=index == 0))
        if found.moderator is not None and effect.given is not None:
            value = words.value(found.moderator, effect.given)
            phrase.append(f"where {words.name(found.moderator)} {verb} {value}")
        phrases.append(" ".join(phrase) + words.uncertainty(effect.estimate))
    joined = f"{', '.join(phrases[:-1])}, and {phrases[-1]}" if phrases[1:] else phrases[0]
    return f"{lead}{words.mean} {verb} {joined}."


def _comparison(words: Wording, found: Association, effect: Effect, first: bool) -> str:
    """'per extra 10 years of age', 'for smoke = yes than for no'"""
    node = found.predictor.node
    name = words.name(node)
    if found.form == "log":
        doubled = math.isclose(effect.end, 2 * effect.start)
        return f"per {'doubling' if doubled else 'extra 10%'} of {name}"
    is_switch = isinstance(node, Name) and words.design.ranges.get(node.name) == (0, 1)
    if found.form == "line" and not (is_switch and (effect.start, effect.end) == (0, 1)):
        step = words.step(node, effect.end - effect.start)
        return f"per extra {f'SD ({step})' if found.per_sd else step} of {name}"
    start, end = words.value(node, effect.start), words.value(node, effect.end)
    if (start, end) == ("FALSE", "TRUE"):
        return f"where {name} is true than where it is false"
    at = "at" if found.form == "curve" else "for"
    named = first or (found.form == "factor" and not end[:1].isalpha())
    return f"{at} {f'{name} = ' if named else ''}{end} than {at} {start}"


def effects_table(words: Wording, found: Association, caption: str) -> Table:
    rows = []
    for effect in found.effects:
        given = (
            [words.value(found.moderator, effect.given)]
            if found.moderator and effect.given is not None
            else []
        )
        amount = words.amount(effect.estimate) + words.uncertainty(effect.estimate)
        rows.append([_comparison(words, found, effect, first=True), *given, amount])
    header = [
        "Comparison",
        *([words.name(found.moderator)] if found.moderator else []),
        sentence(words.mean),
    ]
    return Table(header, rows, "l" * len(header), caption)


def _against_expectation(found: Association) -> Iterator[str]:
    values = [effect.estimate.estimate for effect in found.effects]
    agree = [(value > 0) == (found.expected == "+") for value in values if abs(value) > 0]
    if found.expected and agree and all(agree):
        yield "The sign is as you expected."
    elif found.expected and agree:
        yield f"The sign is {'in part ' if any(agree) else ''}the opposite of what you expected."
        yield "Check the coding, and any predictors that overlap with it."


def exposure_text(words: Wording, exposure: Exposure) -> str:
    adjusted = association_text(words, exposure.adjusted)
    if not exposure.adjustments:
        return adjusted
    others = listing(map(words.name, exposure.adjustments))
    crude = association_text(words, exposure.crude)
    return f"Adjusted for {others}: {adjusted} Crude, with no adjustment: {crude}"


def finding(model: MeanModel, found: Sequence[Association], total: int) -> str:
    """The answer in a sentence or two. `found` covers the first of `total` predictors."""
    words, fit = Wording(model.fit.design, model.request.level), model.fit
    if not found:
        return intercept_text(model)
    if total == 1:
        return association_text(words, found[0])
    if model.is_exact:
        return f"The predictors determine {words.outcome} exactly."
    tested = [(words.name(one.predictor.node), one.test.p_value) for one in found]
    clear = [name for name, p in tested if p < 1 - words.level]
    unclear = [name for name, p in tested if p >= 1 - words.level]
    if total > len(found) or not clear + unclear:
        left_side = label(fit.design.terms.outcome, fit.design.naming)
        share = f"{percent(model.r_squared)} of the variation in {left_side}"
        return f"The {total:,} predictors account for {share}."
    if clear:
        linked = f"{words.outcome} is associated with {listing(clear)}"
        parts = [f"Allowing for the other predictors, {linked}."]
        parts += _interactions(words, found)
        parts += [f"There is no clear evidence for {listing(unclear)}."] if unclear else []
    else:
        together = model.overall.p_value < 1 - words.level
        ending = " on its own, though together they are." if together else "."
        which = "any predictor" if len(unclear) == total else "any predictor that has a test"
        linked = f"{words.outcome} is associated with {which}"
        parts = [f"There is no clear evidence that {linked}{ending}"]
    if untested := [name for name, p in tested if math.isnan(p)]:
        parts.append(f"There is no test of {listing(untested)}: see the notes.")
    return " ".join(parts)


def _interactions(words: Wording, found: Sequence[Association]) -> Iterator[str]:
    """Each clear one, from the side of the first of its predictors."""
    told: set[Node] = set()
    for one in found:
        others = [node for node in (one.moderator, *one.averaged_over) if node]
        p = one.interaction.p_value if one.interaction else math.nan
        if p < 1 - words.level and not told.issuperset(others):
            told.add(one.predictor.node)
            by = _moderators(words, one)
            name = words.name(one.predictor.node)
            yield f"The association with {name} differs by {by} ({p_equals(p)})."


def intercept_text(model: MeanModel) -> str:
    """What the intercept is the mean of, or why it is the mean of nothing."""
    fit, row = model.fit, model.coefficients[0]
    design, layout = fit.design, fit.design.layout
    if not design.terms.intercept:
        forced = "With no intercept, the mean is forced to 0 where every predictor is 0."
        return "" if fit.spans_constant else forced
    words, log = Wording(design, model.request.level), logarithm(design.terms.outcome)
    ends = (row.estimate, row.conf_low, row.conf_high)
    value, low, high = (brief(log.base ** min(x, 300) if log else x) for x in ends)
    amount = with_unit(value, unit(before_log(design.terms.outcome), design.naming))
    if design.terms.offsets or any(variable.role == "basis" for variable in layout.variables):
        return "The intercept only anchors the model, and has no meaning by itself."
    if not layout.variables:
        span = f" ({level_name(words.level)} {low} to {high})" if row.std_error > 0 else ""
        return f"{sentence(words.mean)} is {amount}{span}."
    numbers = [variable.node for variable in layout.variables if variable.role == "number"]
    if outside := [words.name(node) for node in numbers if _excludes_zero(fit, node)]:
        why = f"0 lies outside the data for {listing(outside, most=3)}"
        if not log and row.estimate < 0 <= fit.tally.extents.get(design.terms.outcome, (-1, 0))[0]:
            return f"The intercept, {amount}, has no meaning: it is negative, and {why}."
        return f"The intercept is an extrapolation, with no meaning by itself: {why}."
    pairs = zip(layout.variables, layout.levels, strict=True)
    where = [f"{words.name(v.node)} is {levels[0] if levels else 0}" for v, levels in pairs]
    return f"The intercept gives {words.mean} where {listing(where, most=4)}: {amount}."


def _excludes_zero(fit: Fitted, node: Node) -> bool:
    """Sums have no range, but no value lies more than √(n − 1) SDs from the mean."""
    if node in fit.tally.extents:
        low, high = fit.tally.extents[node]
        return not low <= 0 <= high
    mean, spread = moments_of(fit, node) or (0, 0)
    return abs(mean) > spread * min(math.sqrt(fit.n - 1), 3)
