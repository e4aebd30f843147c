"""What the estimates mean, in plain English: association, never cause."""

import math
from collections.abc import Iterator, Sequence

from slopewise.document.numbers import brief, fixed, number, p_equals, percent
from slopewise.explain.labels import label, unit
from slopewise.explain.tables import f_phrase, level_name, sentence
from slopewise.explain.wording import Wording as Wording
from slopewise.explain.wording import with_unit as with_unit
from slopewise.formula.logarithms import logarithm
from slopewise.formula.syntax import Name, Node
from slopewise.inference.effects import Association, Effect, Exposure
from slopewise.inference.estimator import Estimator
from slopewise.inference.grids import moments_of
from slopewise.models.linear import LinearFit
from slopewise.notes import listing


def association_text(words: Wording, found: Association) -> str:
    """One predictor's effects, and what its tests say."""
    name, test = words.name(found.predictor.node), found.test
    if not test.df:
        return f"The data cannot tell {name} apart from the other predictors."
    parts = [sentence(effects_text(words, found))] if found.effects else []
    if test.p_value >= 1 - words.level and test.df == 1 and parts:
        parts.append("That is no clear evidence of an association.")
    elif test.p_value >= 0 and (not parts or (test.df > 1 and not found.interaction)):
        whole = f"the curve in {name}" if found.form == "curve" else name
        evidence = f"{words.evidence(test.p_value)} of an association ({p_equals(test.p_value)})"
        parts.append(f"For {whole} as a whole, there is {evidence}.")
    if found.interaction and (p := found.interaction.p_value) >= 0:
        others = listing(words.name(x) for x in (found.moderator, *found.averaged_over) if x)
        parts.append(f"There is {words.evidence(p)} that this differs by {others} ({p_equals(p)}).")
    return " ".join([*parts, *_against_expectation(found)]) or f"There is no test of {name}."


def effects_text(words: Wording, found: Association, verb: str = "is") -> str:
    """What the effects share is said once, at the start."""
    over = listing(map(words.name, found.averaged_over))
    lead = f"averaged over {over}, " if over else ""
    one_comparison = len({(effect.start, effect.end) for effect in found.effects}) == 1
    shared = one_comparison and found.moderator is not None
    if shared:
        lead += f"{_comparison(words, found, found.effects[0], first=True)}, "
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


def finding(estimator: Estimator, found: Sequence[Association], total: int) -> str:
    """The answer in a sentence or two. `found` covers the first of `total` predictors."""
    words, fit = Wording(estimator.fit.design, estimator.request.level), estimator.fit
    if not found:
        return intercept_text(estimator)
    if total == 1:
        return association_text(words, found[0])
    if fit.solved.exact_fit:
        return f"The predictors determine {words.outcome} exactly."
    tested = [(words.name(one.predictor.node), one.test.p_value) for one in found]
    clear = [name for name, p in tested if p < 1 - words.level]
    unclear = [name for name, p in tested if p >= 1 - words.level]
    if total > len(found) or not clear + unclear:
        share = f"{percent(fit.r_squared)} of the variation in {_left_side(fit)}"
        return f"The {total:,} predictors account for {share}."
    if not clear:
        text = f"There is no clear evidence that {words.outcome} is associated with any predictor"
        together = estimator.overall.p_value < 1 - words.level
        return f"{text} on its own, though together they are." if together else f"{text}."
    text = (
        f"Allowing for the other predictors, {words.outcome} is associated with {listing(clear)}."
    )
    return f"{text} There is no clear evidence for {listing(unclear)}." if unclear else text


def intercept_text(estimator: Estimator) -> str:
    """What the intercept is the mean of, or why it is the mean of nothing."""
    fit, row = estimator.fit, estimator.coefficients[0]
    design, layout = fit.design, fit.design.layout
    if not design.terms.intercept:
        forced = "With no intercept, the mean is forced to 0 where every predictor is 0."
        return "" if fit.solved.spans_constant else forced
    words, log = Wording(design, estimator.request.level), logarithm(design.terms.outcome)
    ends = (row.estimate, row.conf_low, row.conf_high)
    value, low, high = (brief(log.base ** min(x, 300) if log else x) for x in ends)
    amount = with_unit(value, unit(log.inner if log else design.terms.outcome, design.naming))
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


def _excludes_zero(fit: LinearFit, node: Node) -> bool:
    """Sums have no range, but no value lies more than √(n − 1) SDs from the mean."""
    if node in fit.tally.extents:
        low, high = fit.tally.extents[node]
        return not low <= 0 <= high
    mean, spread = moments_of(fit, node) or (0, 0)
    return abs(mean) > spread * min(math.sqrt(fit.n - 1), 3)


def error_text(estimator: Estimator) -> str:
    fit, design = estimator.fit, estimator.fit.design
    if fit.sigma == 0:
        return "There is no random error: the fit is exact."
    if math.isnan(fit.sigma):
        return "The residual SD cannot be estimated: see the notes."
    units = unit(design.terms.outcome, design.naming)
    size = with_unit(number(fit.sigma), units)
    text = f"Residual SD s = {size}, on {fit.df_residual:,} degrees of freedom"
    if fit.request.weights:
        return f"{text}, for a row of weight 1. A row of weight w has SD s/√w."
    if log := logarithm(design.terms.outcome):
        within = f"a factor of {brief(log.base ** min(2 * fit.sigma, 300), 3)}"
    else:
        within = f"2s = {with_unit(brief(2 * fit.sigma, 3), units)}"
    return f"{text}: about 95% of values should lie within {within} of their prediction."


def fit_text(estimator: Estimator) -> str:
    fit, test, share = estimator.fit, estimator.overall, estimator.fit.r_squared
    if not fit.df_model or math.isnan(share):
        return ""
    about = "" if fit.solved.spans_constant else " about zero (not about its mean)"
    about += " beyond the offset" if fit.design.terms.offsets else ""
    decimals = 0 if 0.01 < share < 0.99 or share == 1 else 2
    adjusted = f" (adjusted {fixed(fit.adj_r_squared, 3)})" if fit.df_residual else ""
    text = (
        f"R² = {fixed(share, 3)}{adjusted}: the model accounts for {percent(share, decimals)} of "
        f"the variation in {_left_side(fit)}{about}."
    )
    return f"{text} {f_phrase(test)}." if test.p_value >= 0 else text


def _left_side(fit: LinearFit) -> str:
    return label(fit.design.terms.outcome, fit.design.naming)
