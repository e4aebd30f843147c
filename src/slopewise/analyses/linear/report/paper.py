"""Methods and Results paragraphs, in the past tense and ready to paste into a paper."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat

from slopewise.analyses.linear.answers import FitAnswers
from slopewise.analyses.linear.checks.cautions import pulled_phrase
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.checks.departures import Limited
from slopewise.analyses.linear.checks.sensitivity import Sensitivity, Shift
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.report.diagnostics import (
    dropped_sentences,
    remaining_sentences,
    verdict_sentences,
)
from slopewise.analyses.linear.wording import lack_of_fit
from slopewise.analyses.linear.wording.departures import (
    USUAL_MODELS,
    column_label,
    limit_phrase,
)
from slopewise.analyses.linear.wording.remedies import (
    MUCH_WIDER,
    most_telling,
    remedy_title,
    retest_before,
)
from slopewise.analyses.linear.wording.validation import validation_methods, validation_results
from slopewise.document.numbers import brief, fixed, p_equals, percent
from slopewise.notes import counted
from slopewise.prose.calibration import calibration_methods, calibration_results
from slopewise.prose.inverse import inverse_results
from slopewise.prose.labels import column_labels, label, unit
from slopewise.prose.meaning import effects_text, is_short
from slopewise.prose.methods import closing_sentence, fitting_sentences
from slopewise.prose.paper_results import association_sentences, estimate_phrase, finding_sentences
from slopewise.prose.phrases import in_words
from slopewise.prose.sides import alternative_claim
from slopewise.prose.tables import sentence
from slopewise.prose.wording import Wording, with_unit

POST_HOC = "Sensitivity analyses were chosen post hoc, after checks of the residuals."

_MOST_CHANGES = 4


def method_sentences(found: FitAnswers, checks: Checks | None, with_crude: bool) -> Iterator[str]:
    answers = found.general
    yield from fitting_sentences(answers, with_crude)
    if found.lack_of_fit:
        yield lack_of_fit.METHOD
    if answers.calibration:
        yield from calibration_methods(answers.calibration)
    if found.validation:
        yield from validation_methods(found.validation)
    if checks and checks.assessment.inspection:
        yield "Linearity, normality, equal variance and outliers were assessed from the residuals."
        if any(refits(checks)):
            yield POST_HOC
    yield closing_sentence(answers.request.level, alternative_claim(answers.model))


def result_sentences(found: FitAnswers, checks: Checks | None) -> Iterator[str]:
    answers, fit = found.general, found.estimator.fit
    yield from finding_sentences(answers)
    about_the_mean = fit.spans_constant and not fit.design.terms.offsets
    if fit.df_model and fit.sigma > 0 and about_the_mean:
        yield _variance_explained(fit)
    if found.lack_of_fit:
        yield lack_of_fit.lack_of_fit_sentence(fit, found.lack_of_fit, "was")
    if answers.inverse:
        yield from inverse_results(answers.inverse)
    if answers.calibration:
        yield from calibration_results(answers.calibration)
    if found.validation:
        yield from validation_results(found.validation)
    if checks:
        yield from check_sentences(checks)
        yield from dropped_sentences(checks)


def refits(checks: Checks) -> Iterator[tuple[str, Sensitivity, Estimator]]:
    """Each remedy that was fitted, with a phrase such as 'without row 17'."""
    for found in checks.sensitivities:
        before, refit = found.remedy.before, found.remedy.refit
        if refit is not None and refit is not before:
            title = remedy_title(Wording(before.fit.design, before.request.level), found)
            title += "" if before is checks.estimator else " as well"
            yield title[0].lower() + title[1:], found, refit


def _variance_explained(fit: LinearFit) -> str:
    outcome, naming = fit.design.terms.outcome, fit.design.naming
    details = f"adjusted R² = {fixed(fit.adj_r_squared, 2)}"
    if not fit.request.weights:
        details += f"; residual SD {with_unit(brief(fit.sigma, 3), unit(outcome, naming))}"
    share = percent(fit.r_squared, 1)
    return (
        f"The model accounted for {share} of the variance in {label(outcome, naming)} ({details})."
    )


def check_sentences(
    checks: Checks, quote: Callable[[Sensitivity], str] = lambda _: ""
) -> Iterator[str]:
    """`quote` may give a sensitivity analysis's own estimate, as a clause."""
    if checks.assessment.inspection is None:
        return
    main = checks.estimator
    if limit := checks.limit:
        words = Wording(main.fit.design, main.request.level)
        measure = "proportion (risk differences)" if words.is_probability else "its mean"
        yield (
            f"As {words.outcome} {limit_phrase(limit)}, {USUAL_MODELS[limit.kind]} would be more "
            f"usual; the estimates here are differences in {measure}."
        )
    yield from verdict_sentences(checks)
    for change, found, refit in _with_their_errors(list(refits(checks))):
        if found.remedy.kind == "exclude":
            count, also = len(found.remedy.rows), " as well" * change.endswith(" as well")
            change = f"without {in_words(count)} outlying observation{'s' * (count > 1)}{also}"
        if clause := quote(found):
            yield f"In a sensitivity analysis {change}, {clause}; {_consequence(found)}."
            continue
        yield f"In a sensitivity analysis {change}, {_consequence(found)}."
        changes = list(_changes(main, found, Wording(refit.fit.design, refit.request.level)))
        yield from changes[:_MOST_CHANGES]
        if rest := len(changes[_MOST_CHANGES:]):
            yield f"The sensitivity analysis also covered {counted(rest, 'other result')}."
    yield from remaining_sentences(checks)
    if influential := checks.influential:
        which, them = "One observation was", "it"
        if influential.rows[1:]:
            which, them = f"{sentence(in_words(len(influential.rows)))} observations were", "them"
        yield f"{which} influential: without {them}, {pulled_phrase(main.fit, influential, 'was')}."
    for one in checks.fragile[:_MOST_CHANGES]:
        yield (
            f"The test of {column_label(main, one.column)} turned on one observation "
            f"({p_equals(one.p_value)} with it, and {p_equals(one.p_without)} without)."
        )


def _with_their_errors(
    steps: Sequence[tuple[str, Sensitivity, Estimator]],
) -> list[tuple[str, Sensitivity, Estimator]]:
    """A reshaped model that then got robust errors is reported once, with those errors."""
    told: list[tuple[str, Sensitivity, Estimator]] = []
    for change, found, refit in steps:
        if told and found.remedy.kind == "robust" and told[-1][1].reshapes:
            change = f"{told.pop()[0]} and {change.removeprefix('with ').removesuffix(' as well')}"
        told.append((change, found, refit))
    return told


def _changes(main: Estimator, found: Sensitivity, words: Wording) -> Iterator[str]:
    """What `_consequence` refers to: the tests that changed sides, or else the form or sizes."""
    labels, remedy = column_labels(main.fit.design), found.remedy
    in_full = remedy.kind == "cluster" or isinstance(remedy.cause, Limited)
    shifts = [shift for shift in found.shifts if not in_full and _is_notable(found, shift)]
    covered = {shift.term for shift in shifts}
    leads = chain(["In that model, "], repeat(""))
    for retest in most_telling(found):
        if in_full or (retest.overturned and covered.isdisjoint(retest.before.predictor.terms)):
            told = list(association_sentences(words, [retest.after], next(leads)))
            if retest.overturned:
                told.append(f"In the main model, {retest_before(words, retest)}.")
                leads = chain(["In the sensitivity analysis, "], repeat(""))
            yield " ".join(told) or f"There was then no test of {words.name(retest.node)}."
    if found.reshapes and not found.overturns and not in_full:
        reformed = [one for one in found.retests if one.reformed]
        for one in [one for one in reformed if one.node in remedy.subjects] or reformed:
            if is_short(one.after):
                yield sentence(next(leads) + effects_text(words, one.after, "was"))
    yield from (_shifted(words, labels[shift.place], shift) for shift in shifts)


def _is_notable(found: Sensitivity, shift: Shift) -> bool:
    is_wider = shift.after.std_error >= MUCH_WIDER * shift.before.std_error
    return shift.overturned if found.overturns else shift.distance > 1 or is_wider


def _shifted(words: Wording, name: str, shift: Shift) -> str:
    before, after = (
        estimate_phrase(words, row, tested=True) for row in (shift.before, shift.after)
    )
    return f"The coefficient of {name} was then {after}, against {before} before."


def _consequence(found: Sensitivity) -> str:
    if found.overturns:
        return "the conclusions changed"
    if found.reshapes:
        return "no test changed in significance, but the estimates took another form"
    if found.resizes:
        return "no test changed in significance, but the size of the estimates changed"
    if not found.is_comparable:
        return "no estimate could be compared with the main model's"
    if found.widening >= MUCH_WIDER:
        return "no test changed in significance, but the estimates were less precise"
    return "the conclusions were unchanged"
