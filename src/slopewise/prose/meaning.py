"""What the estimates mean, in plain English: association, never cause."""

import math
from collections.abc import Iterator

from slopewise.document.blocks import Table
from slopewise.document.numbers import brief, p_equals, p_value
from slopewise.effects.associations import Association, Effect
from slopewise.effects.estimates import exists
from slopewise.effects.grids import moments_of
from slopewise.effects.model import Fitted, MeanModel
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.formula.syntax import Node
from slopewise.notes import listing
from slopewise.prose.effect_rows import effect_measure, effect_text
from slopewise.prose.labels import unit
from slopewise.prose.tables import level_name, sentence
from slopewise.prose.wording import Wording, with_unit

# More effects than this go in a table.
MOST_IN_A_SENTENCE = 4


def association_text(words: Wording, found: Association) -> str:
    """One predictor's effects, and what its tests say."""
    name, test = words.name(found.predictor.node), found.test
    if not test.df:
        return f"The data cannot tell {name} apart from the other predictors."
    parts = list(shape_sentences(words, found))
    if is_short(found):
        parts.append(sentence(effects_text(words, found)))
    if test.p_value >= 1 - words.level and test.df == 1 and is_short(found):
        parts.append(f"That is no clear evidence of {claim_for(found)}.")
    elif exists(test.p_value) and (not is_short(found) or test.df > 1):
        whole = f"the curve in {name}" if found.form == "curve" else name
        evidence = f"{words.evidence(test.p_value)} of {claim_for(found)}"
        parts.append(f"For {whole} as a whole, there is {evidence} ({p_equals(test.p_value)}).")
    if found.bend and exists(p := found.bend.p_value):
        parts.append(f"There is {words.evidence(p)} that it is not straight ({p_equals(p)}).")
    if found.interaction and exists(p := found.interaction.p_value):
        others = moderators(words, found)
        parts.append(f"There is {words.evidence(p)} that this differs by {others} ({p_equals(p)}).")
    parts += [*apart_sentences(words, found), *_against_expectation(found)]
    return " ".join(parts) or f"There is no test of {name}."


def moderators(words: Wording, found: Association) -> str:
    """One test covers them all."""
    names = [words.name(node) for node in (found.moderator, *found.averaged_over) if node]
    return f"{', '.join(names[:-1])} or {names[-1]}" if names[1:] else names[0]


def effects_text(words: Wording, found: Association, verb: str = "is") -> str:
    """What the effects share is said once, at the start.

    In the past tense it is for a paper, which prints signed differences. So does a trial.
    """
    signed, node = verb != "is" or found.randomised, found.predictor.node
    lead = ""
    if found.fixed:
        offsets = words.design.terms.offsets
        names = (
            f"the offset {words.name(x)}" if x in offsets else words.name(x) for x in found.fixed
        )
        lead += f"with {listing(names, most=3)} held fixed, "
    if found.averaged_over:
        lead += f"averaged over {listing(map(words.name, found.averaged_over))}, "
    one_comparison = len({(effect.start, effect.end) for effect in found.effects}) == 1
    shared = one_comparison and found.moderator is not None
    if shared:
        comparison = _comparison(words, found, found.effects[0], first=True)
        if not comparison.startswith("per "):
            start, end = (words.value(node, x) for x in found.effects[0][:2])
            comparison = f"comparing {words.name(node)} = {end} with {start}"
        lead += f"{comparison}, "
    phrases = []
    for index, effect in enumerate(found.effects):
        phrase = [(words.signed if signed else words.amount)(effect.estimate)]
        if not shared:
            phrase.append(_comparison(words, found, effect, index == 0, "versus" if signed else ""))
        if found.moderator is not None and effect.given is not None:
            value = words.value(found.moderator, effect.given)
            phrase.append(f"where {words.name(found.moderator)} {verb} {value}")
        doubt = words.signed_uncertainty if signed else words.uncertainty
        phrases.append(" ".join(phrase) + doubt(effect.estimate))
    joined = f"{', '.join(phrases[:-1])}, and {phrases[-1]}" if phrases[1:] else phrases[0]
    measure = "the effect on " if found.randomised else "the difference in " if signed else ""
    return f"{lead}{measure}{words.mean} {verb} {joined}."


def _comparison(
    words: Wording, found: Association, effect: Effect, first: bool, versus: str = ""
) -> str:
    """'per extra 10 years of age', 'for smoke = yes than for no', 'for smoke = yes versus no'"""
    node = found.predictor.node
    name = words.name(node)
    if found.form == "log":
        doubled = math.isclose(effect.end, 2 * effect.start)
        return f"per {'doubling' if doubled else 'extra 10%'} of {name}"
    if found.form == "line" and not found.is_switch:
        step = words.step(node, effect.end - effect.start)
        return f"per extra {f'SD ({step})' if found.per_sd else step} of {name}"
    start, end = words.value(node, effect.start), words.value(node, effect.end)
    if (start, end) == ("FALSE", "TRUE"):
        return f"where {name} is true {versus or 'than'} where it is false"
    at = "at" if found.form == "curve" else "for"
    named = first or (found.form == "factor" and not end[:1].isalpha())
    return f"{at} {f'{name} = ' if named else ''}{end} {versus or f'than {at}'} {start}"


def effects_table(words: Wording, found: Association, caption: str) -> Table:
    rows, moderator = [], found.moderator
    for effect in found.effects:
        given = (
            [words.value(moderator, effect.given)] if moderator and effect.given is not None else []
        )
        comparison = _comparison(words, found, effect, True, "vs").removeprefix("for ")
        estimate = effect_text(words, effect, [found])
        rows.append([comparison, *given, estimate, p_value(effect.estimate.p_value)])
    measure = f"{sentence(effect_measure(words))} ({level_name(words.level)})"
    header = ["Comparison", *([words.name(moderator)] if moderator else []), measure, "p"]
    return Table(header, rows, "l" * (len(header) - 2) + "rr", caption)


def _against_expectation(found: Association) -> Iterator[str]:
    values = [effect.estimate.estimate for effect in found.effects]
    agree = [(value > 0) == (found.expected == "+") for value in values if abs(value) > 0]
    if found.expected and agree and all(agree):
        yield "The sign is as you expected."
    elif found.expected and agree:
        yield f"The sign is {'in part ' if any(agree) else ''}the opposite of what you expected."
        yield "Check the coding, and any predictors that overlap with it."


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
    doubt = " Sums cannot show whether the data reaches 0." if design.bounds else ""
    return f"The intercept gives {words.mean} where {listing(where, most=4)}: {amount}.{doubt}"


def _excludes_zero(fit: Fitted, node: Node) -> bool:
    """Sums have no range, but no value lies more than √(n − 1) SDs from the mean."""
    if node in fit.tally.extents:
        low, high = fit.tally.extents[node]
        return not low <= 0 <= high
    mean, spread = moments_of(fit, node) or (0, 0)
    return abs(mean) > spread * min(math.sqrt(fit.n - 1), 3)


def is_short(found: Association) -> bool:
    """Whether its effects fit in a sentence."""
    return 0 < len(found.effects) <= MOST_IN_A_SENTENCE


def claim_for(found: Association) -> str:
    """'an association', 'a positive effect'. Only randomisation shows a cause."""
    kind = {0: "an", 1: "a positive", -1: "a negative"}[found.side]
    return f"{kind} {'effect' if found.randomised else 'association'}"


def turns_phrase(words: Wording, found: Association) -> str:
    """'a peak near age = 52 and a trough near 80'. Empty if the curve does not turn."""
    turns, node = found.shape.turns if found.shape else (), found.predictor.node
    places = [words.value(node, turn.at) for turn in turns]
    places[:1] = [f"{words.name(node)} = {place}" for place in places[:1]]
    kinds = ("a peak" if turn.is_peak else "a trough" for turn in turns)
    return listing(f"{kind} near {place}" for kind, place in zip(kinds, places, strict=True))


def shape_sentences(words: Wording, found: Association, verb: str = "is") -> Iterator[str]:
    """Where a curve turns, and where the model holds it level."""
    if found.shape is None:
        return
    node, shape = found.predictor.node, found.shape
    if turns := turns_phrase(words, found):
        yield sentence(f"{words.mean} {'has' if verb == 'is' else 'had'} {turns}.")
    ends = {"up to": shape.flat_below, "from": shape.flat_above}
    flats = [f"{side} {words.value(node, at)}" for side, at in ends.items() if at is not None]
    allows = "allows" if verb == "is" else "allowed"
    if shape.stepped:
        yield f"The model {allows} change with {words.name(node)} only in steps."
    elif flats:
        yield f"The model {allows} no change with {words.name(node)} {' or '.join(flats)}."


def apart_sentences(words: Wording, found: Association, verb: str = "is") -> Iterator[str]:
    if not found.apart or found.moderator is None:
        return
    node, shared = found.predictor.node, f"no values of {words.name(found.moderator)}"
    share, are = ("share", "are") if verb == "is" else ("shared", "were")
    if found.form == "factor":
        first, others = found.apart[0][0], " or ".join(end for _, end in found.apart)
        groups = f"Rows where {words.name(node)} {verb} {first} {share} {shared} with {others}"
    else:
        groups = f"The two groups of {words.name(node)} {share} {shared}"
    yield f"{groups}, so they {are} not compared."
