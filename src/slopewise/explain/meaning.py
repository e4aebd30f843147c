"""What the estimates mean, in plain English: association, never cause."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from slopewise.design.design import Design
from slopewise.document.numbers import brief, fixed, number, p_equals, percent
from slopewise.explain.labels import label, unit
from slopewise.explain.tables import f_phrase, level_name, sentence
from slopewise.formula.kinds import kind_of
from slopewise.formula.logarithms import logarithm
from slopewise.formula.syntax import Name, Node, unwrapped
from slopewise.inference.covariance import Estimate
from slopewise.inference.effects import Association, Effect, Exposure
from slopewise.inference.estimator import Estimator
from slopewise.notes import listing

_SINGULAR = {"years": "year", "months": "month", "weeks": "week", "days": "day", "hours": "hour"}
_SINGULAR |= {"minutes": "minute", "seconds": "second", "points": "point", "units": "unit"}


@dataclass(frozen=True)
class Wording:
    """Phrases for one model's effects. A logged outcome's are ratios of geometric means."""

    design: Design
    level: float

    @property
    def outcome(self) -> str:
        log = logarithm(self.design.terms.outcome)
        return self.name(log.inner if log else self.design.terms.outcome)

    @property
    def is_probability(self) -> bool:
        return kind_of(self.design.terms.outcome, self.design.mask.selection.kinds) == "logical"

    @property
    def mean(self) -> str:
        if self.is_probability:
            return f"the probability of {self.outcome}"
        return f"{'geometric ' if logarithm(self.design.terms.outcome) else ''}mean {self.outcome}"

    def name(self, node: Node) -> str:
        return label(node, self.design.naming)

    def value(self, node: Node, value: str | float) -> str:
        """A predictor's value, with its unit."""
        if isinstance(value, str):
            return value
        if self._is_date(node):
            return str(np.datetime64(round(value), "D"))
        return with_unit(brief(value, 7), unit(node, self.design.naming))

    def step(self, node: Node, size: float) -> str:
        units = unit(node, self.design.naming) or ("days" if self._is_date(node) else "units")
        return with_unit(
            brief(size), _SINGULAR.get(units, units) if math.isclose(size, 1) else units
        )

    def _is_date(self, node: Node) -> bool:
        return isinstance(node, Name) and self.design.mask.selection.kinds[node.name] == "date"

    def difference(self, estimate: Estimate) -> str:
        """'0.70 kg higher (95% CI 0.09 to 1.31; p = 0.035)'"""
        if math.isnan(estimate.estimate):
            return "not estimable"
        size, low, high = (
            self._scaled(x) for x in (estimate.estimate, estimate.conf_low, estimate.conf_high)
        )
        (shown, *ends), units = _rounded(abs(size), low, high), self._units
        amount = (
            f"{with_unit(shown, units)} {'higher' if size > 0 else 'lower'}" if size else "the same"
        )
        if not estimate.std_error > 0:
            return amount
        if low < 0 < high:
            span = f"{ends[0].lstrip('−')} lower to {ends[1]} higher"
        else:
            span = " to ".join(end.lstrip("−") for end in (ends if size > 0 else ends[::-1]))
        return f"{amount} ({level_name(self.level)} {span}; {p_equals(estimate.p_value)})"

    @property
    def _units(self) -> str:
        outcome = self.design.terms.outcome
        if self.is_probability:
            return "percentage points"
        return "%" if logarithm(outcome) else unit(outcome, self.design.naming)

    def _scaled(self, difference: float) -> float:
        if log := logarithm(self.design.terms.outcome):
            return 100 * math.expm1(min(difference * math.log(log.base), 700))
        return 100 * difference if self.is_probability else difference

    def comparison(self, found: Association, effect: Effect) -> str:
        """'per 10 years of age', 'for yes than for no'"""
        node = found.predictor.node
        name = self.name(node)
        if found.form == "factor":
            return f"for {effect.end} than for {effect.start}"
        if found.form == "log":
            doubled = math.isclose(effect.end, 2 * effect.start)
            return f"per {'doubling of' if doubled else '10% more'} {name}"
        if found.form == "curve":
            return f"at {self.value(node, effect.end)} than at {self.value(node, effect.start)}"
        if (effect.start, effect.end) == (0, 1) and self.design.ranges.get(
            getattr(node, "name", "")
        ) == (0, 1):
            return f"at {name} = 1 than at 0"
        step = self.step(node, effect.end - effect.start)
        return f"per SD ({step}) more {name}" if found.per_sd else f"per {step} more {name}"

    def given(self, found: Association, effect: Effect) -> str:
        assert found.moderator is not None and effect.given is not None
        return f"where {self.name(found.moderator)} is {self.value(found.moderator, effect.given)}"


def with_unit(amount: str, units: str) -> str:
    return amount + units if units.startswith("%") else f"{amount} {units}".strip()


def _rounded(size: float, low: float, high: float) -> list[str]:
    """To about two figures of the interval's half-width, and at least two of the size."""
    scale = min(
        (high - low) / 2, size or math.inf, abs(low) * 10 or math.inf, abs(high) * 10 or math.inf
    )
    scale = max(scale, (high - low) / 200)
    if not 1e-4 < scale < 1e10 or not high > low:
        return [brief(value, 4) for value in (size, low, high)]
    return [fixed(value, max(0, 1 - math.floor(math.log10(scale)))) for value in (size, low, high)]


def association_text(words: Wording, found: Association) -> str:
    """One predictor's effects, and what its tests say."""
    name, clear = words.name(found.predictor.node), found.test.p_value < 1 - words.level
    if not found.test.df:
        return f"{sentence(name)} cannot be told apart from the other predictors."
    phrases = [_effect_text(words, found, effect) for effect in found.effects]
    parts = []
    if phrases:
        over = listing(map(words.name, found.averaged_over))
        lead = f"By {name}, " if found.form in ("factor", "curve") else ""
        lead += f"averaged over {over}, " if over else ""
        parts.append(sentence(f"{lead}{words.mean} is {_joined(phrases)}."))
    if found.test.p_value >= 0 and (found.test.df > 1 or not phrases):
        evidence = "evidence" if clear else "no clear evidence"
        whole = "the curve as a whole" if found.form == "curve" else f"{name} as a whole"
        parts.append(
            f"There is {evidence} of an association for {whole} ({p_equals(found.test.p_value)})."
        )
    elif found.test.p_value >= 0 and not clear:
        parts.append("That is no clear evidence of an association.")
    if found.interaction and found.interaction.p_value >= 0:
        evidence = (
            "evidence" if found.interaction.p_value < 1 - words.level else "no clear evidence"
        )
        others = listing(
            words.name(node) for node in (found.moderator, *found.averaged_over) if node
        )
        parts.append(
            f"There is {evidence} that it differs with {others} ({p_equals(found.interaction.p_value)})."
        )
    return " ".join([*parts, *_against_expectation(found)]) or f"{sentence(name)} has no test."


def _effect_text(words: Wording, found: Association, effect: Effect) -> str:
    text = f"{words.difference(effect.estimate)} {words.comparison(found, effect)}"
    return f"{text} {words.given(found, effect)}" if found.moderator else text


def _joined(phrases: Sequence[str]) -> str:
    return ", and ".join([", ".join(phrases[:-1]), phrases[-1]]) if len(phrases) > 1 else phrases[0]


def _against_expectation(found: Association) -> Iterator[str]:
    known = [
        effect.estimate.estimate for effect in found.effects if abs(effect.estimate.estimate) > 0
    ]
    agree = {(value > 0) == (found.expected == "+") for value in known}
    if found.expected and agree:
        verdict = (
            "is as"
            if agree == {True}
            else "is the opposite of what"
            if agree == {False}
            else "is only in part as"
        )
        advice = "" if all(agree) else " Check the coding, and predictors that overlap with it."
        yield f"The sign {verdict} you expected.{advice}"


def exposure_text(words: Wording, exposure: Exposure) -> str:
    if not exposure.adjustments:
        return association_text(words, exposure.adjusted)
    adjusted, crude = (
        association_text(words, found) for found in (exposure.adjusted, exposure.crude)
    )
    others = listing(map(words.name, exposure.adjustments))
    return f"Adjusted for {others}: {adjusted} Without adjustment: {crude}"


def finding(estimator: Estimator, found: Sequence[Association], total: int) -> str:
    """The answer in a sentence or two."""
    words, fit = Wording(estimator.fit.design, estimator.request.level), estimator.fit
    if not found:
        return intercept_text(estimator)
    if total == 1:
        return association_text(words, found[0])
    if fit.solved.exact_fit:
        return f"The predictors determine {words.outcome} exactly."
    if total > len(found):
        return f"The {total:,} predictors account for {percent(fit.r_squared)} of the variation in {words.outcome}."
    tested = [(words.name(one.predictor.node), one.test.p_value) for one in found]
    clear = [name for name, p in tested if p < 1 - words.level]
    unclear = [name for name, p in tested if p >= 1 - words.level]
    if not clear:
        together = (
            " on its own, though together they are"
            if estimator.overall.p_value < 1 - words.level
            else ""
        )
        return f"There is no clear evidence that {words.outcome} is associated with any predictor{together}."
    text = f"{sentence(words.outcome)} is associated with {listing(clear)}, each allowing for the rest of the model."
    return f"{text} There is no clear evidence for {listing(unclear)}." if unclear else text


def intercept_text(estimator: Estimator) -> str:
    """What the intercept is the mean of, or why it is the mean of nothing."""
    design, row = estimator.fit.design, estimator.coefficients[0]
    words, layout = Wording(design, estimator.request.level), design.layout
    if not design.terms.intercept:
        hidden = estimator.fit.solved.spans_constant
        return (
            ""
            if hidden
            else "With no intercept, the mean is forced to 0 where every predictor is 0."
        )
    log = logarithm(design.terms.outcome)
    scale = log.inner if log else design.terms.outcome
    values = [
        log.base ** min(x, 300) if log else x for x in (row.estimate, row.conf_low, row.conf_high)
    ]
    amount = with_unit(brief(values[0]), unit(scale, design.naming))
    if not layout.variables:
        span = f" ({level_name(words.level)} {brief(values[1])} to {brief(values[2])})"
        return f"{sentence(words.mean)} is {amount}{span if row.std_error > 0 else ''}."
    if any(variable.role == "basis" for variable in layout.variables) or design.terms.offsets:
        return "The intercept only anchors the model, and has no meaning by itself."
    numbers = [variable.node for variable in layout.variables if variable.role == "number"]
    extents = estimator.fit.tally.extents
    outside = [
        node
        for node in numbers
        if node in extents and not extents[node][0] <= 0 <= extents[node][1]
    ]
    if outside:
        names = listing({words.name(unwrapped(node)): None for node in outside}, most=3)
        negative = values[0] < 0 <= extents.get(design.terms.outcome, (-1, 0))[0]
        ending = "has no meaning" if negative else "is an extrapolation"
        return f"The intercept, {amount}, {ending}: a value of 0 for {names} is outside the data."
    where = [
        f"{words.name(v.node)} is {levels[0] if levels else 0}"
        for v, levels in zip(layout.variables, layout.levels, strict=True)
    ]
    caveat = "" if extents else " It has meaning only if the data reach that far."
    return f"The intercept, {amount}, is {words.mean} where {listing(where, most=4)}.{caveat}"


def error_text(estimator: Estimator) -> str:
    fit = estimator.fit
    design = fit.design
    if not fit.sigma > 0:
        return (
            "There is no random error: the fit is exact."
            if fit.sigma == 0
            else "It cannot be estimated."
        )
    words, log = Wording(design, estimator.request.level), logarithm(design.terms.outcome)
    size = with_unit(number(fit.sigma), unit(design.terms.outcome, design.naming))
    text = f"Residual SD s = {size}, on {fit.df_residual:,} degrees of freedom"
    if fit.request.weights:
        return f"{text}, for a row of weight 1. A row of weight w has SD s/√w."
    if log:
        factor = brief(log.base ** min(2 * fit.sigma, 300), 3)
        return f"{text}: about 95% of {words.outcome} values lie within a factor of {factor} of their prediction."
    within = with_unit(brief(2 * fit.sigma, 3), unit(design.terms.outcome, design.naming))
    return f"{text}: about 95% of values lie within 2s = {within} of their prediction."


def fit_text(estimator: Estimator) -> str:
    fit, test = estimator.fit, estimator.overall
    if not fit.df_model or math.isnan(fit.r_squared):
        return ""
    about = "" if fit.solved.spans_constant else " about zero (not about its mean)"
    about += " beyond the offset" if fit.design.terms.offsets else ""
    share = percent(fit.r_squared, 0 if 0.01 < fit.r_squared < 0.99 or fit.r_squared == 1 else 2)
    text = (
        f"R² = {fixed(fit.r_squared, 3)} (adjusted {fixed(fit.adj_r_squared, 3)}): the model accounts "
        f"for {share} of the variation in {label(fit.design.terms.outcome, fit.design.naming)}{about}."
    )
    return f"{text} {f_phrase(test)}." if test.p_value >= 0 else text
