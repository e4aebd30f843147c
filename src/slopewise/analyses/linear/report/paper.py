"""Methods and Results paragraphs, in the past tense and ready to paste into a paper."""

from collections.abc import Iterator

from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.checks.sensitivity import Sensitivity, Shift
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.wording.checks import check_name, remedy_title
from slopewise.document.numbers import brief, fixed, p_equals, percent
from slopewise.effects.answers import Answers
from slopewise.effects.estimates import exists
from slopewise.notes import counted, listing
from slopewise.prose.labels import column_labels, label, unit
from slopewise.prose.meaning import MOST_IN_A_SENTENCE, effects_text
from slopewise.prose.methods import closing_sentence, fitting_sentences
from slopewise.prose.paper_results import estimate_phrase, finding_sentences
from slopewise.prose.tables import sentence
from slopewise.prose.wording import Wording, with_unit

_MOST_CHANGES = 4


def method_sentences(
    answers: Answers[Estimator], checks: Checks | None, with_crude: bool
) -> Iterator[str]:
    yield from fitting_sentences(answers, with_crude)
    if checks and checks.assessment.survey:
        yield "Linearity, normality, equal variance and outliers were assessed from the residuals."
        if any(refits(checks)):
            yield "Sensitivity analyses were chosen afterwards, for the problems found."
    yield closing_sentence(answers.request.level)


def result_sentences(answers: Answers[Estimator], checks: Checks | None) -> Iterator[str]:
    fit = answers.model.fit
    yield from finding_sentences(answers)
    about_the_mean = fit.spans_constant and not fit.design.terms.offsets
    if fit.df_model and fit.sigma > 0 and about_the_mean:
        yield _variance_explained(fit)
    if checks:
        yield from _checked(checks)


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


def _checked(checks: Checks) -> Iterator[str]:
    if checks.assessment.survey is None:
        return
    by_verdict: dict[str, list[str]] = {}
    for check, finding in checks.assessment.judgements.items():
        by_verdict.setdefault(finding.verdict, []).append(check_name(check).lower())
    unknown = [name for name in by_verdict.get("cannot tell", ()) if name != "independence"]
    if problems := by_verdict.get("problem"):
        yield f"The checks of the model found a problem with {listing(problems)}."
    elif not unknown:
        yield f"The checks of the model found no {'serious ' * ('minor' in by_verdict)}problem."
    if unknown:
        yield f"There were too few observations to assess {listing(unknown)}."
    for change, found, refit in refits(checks):
        yield f"In a sensitivity analysis {change}, {_consequence(found)}."
        changes = list(_changes(found, Wording(refit.fit.design, refit.request.level)))
        yield from changes[:_MOST_CHANGES]
        if rest := len(changes[_MOST_CHANGES:]):
            yield f"{counted(rest, 'other result')} changed too."


def _changes(found: Sensitivity, words: Wording) -> Iterator[str]:
    """What `_consequence` refers to: the tests that changed sides, or else the form or sizes."""
    labels = column_labels(found.remedy.before.fit.design)
    for retest in (one for one in found.retests if one.overturned):
        name, p = words.name(retest.node), retest.after.test.p_value
        before = f"{p_equals(retest.p_before)} before"
        if exists(p):
            evidence = f"{words.evidence(p)} of an association with {name}"
            yield f"There was then {evidence} ({p_equals(p)}, against {before})."
        else:
            yield f"There was then no test of {name} ({before})."
    if found.reshapes and not found.overturns:
        subjects = [one.after for one in found.retests if one.node in found.remedy.subjects]
        lead = "In that model, "
        for one in subjects or [one.after for one in found.retests]:
            if 0 < len(one.effects) <= MOST_IN_A_SENTENCE:
                yield sentence(lead + effects_text(words, one, "was"))
                lead = ""
    for shift in found.shifts:
        if shift.overturned if found.overturns else shift.distance > 1:
            yield _shifted(words, labels[shift.place], shift)


def _shifted(words: Wording, name: str, shift: Shift) -> str:
    before, after = (
        estimate_phrase(words, row, tested=True) for row in (shift.before, shift.after)
    )
    return f"The coefficient of {name} was then {after}, against {before} before."


def _consequence(found: Sensitivity) -> str:
    if found.overturns:
        return "the conclusions changed"
    if found.reshapes:
        return "the same predictors mattered, but the form of the association changed"
    if found.resizes:
        return "the conclusions held, but the size of the estimates changed"
    return "the conclusions held"
