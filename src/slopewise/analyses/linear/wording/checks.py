"""The checks on a page: what they add to the Finding, and their own section."""

import math
from collections.abc import Iterator, Sequence

from slopewise.analyses.linear.checks import departures as v
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.checks.masking import Masked
from slopewise.analyses.linear.checks.sensitivity import Retest, Sensitivity
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.wording.departures import (
    USUAL_MODELS,
    check_name,
    column_label,
    detail_text,
    limit_phrase,
    tests_text,
    verdict_status,
)
from slopewise.analyses.linear.wording.remedies import MUCH_WIDER, most_telling, sensitivity_text
from slopewise.document.blocks import Action, Block, Paragraph, Table, Text
from slopewise.document.numbers import brief, p_equals
from slopewise.effects.answers import Answers, answer
from slopewise.effects.estimates import exists
from slopewise.mentions import as_flag, worded
from slopewise.notes import counted, listing, rows_named
from slopewise.prose.finding import basis_of, finding_text
from slopewise.prose.meaning import claim_for, effects_text, moderators
from slopewise.prose.wording import Wording

# Characters. The rest of the Finding's four lines are the main result's.
_ROOM = 145


def checked_finding(answers: Answers[Estimator], checks: Checks | None) -> tuple[str, str]:
    """The Finding's text, and the warning that follows it."""
    if checks is None:
        return finding_text(answers), ""
    preface, found = _preface(checks), checks.sensitivities
    if found and isinstance(found[0].remedy.cause, v.Limited) and (refit := found[0].remedy.refit):
        preface, answers = f"{preface} This finding uses robust errors.", answer(refit)
        found = [one for one in found[1:] if one.matters]
    basis = worded(basis_of(answers.request, answers.model.fit.tally)[-1], as_flag)
    warning = _warning(checks, found, _ROOM - len(preface) - len(basis))
    text = finding_text(answers, f"{preface} {warning}".strip())
    return f"{preface} {text}".strip(), warning


def check_headline(checks: Checks) -> str:
    """All that the checks add, to follow a Finding that another analysis words."""
    preface = _preface(checks)
    return f"{preface} {_warning(checks, checks.sensitivities, _ROOM - len(preface))}".strip()


def _warning(checks: Checks, refits: Sequence[Sensitivity], room: int) -> str:
    wordings = list(_headlines(checks, refits)) or [""]
    return next((text for text in wordings if len(text) <= room), wordings[-1])


def _preface(checks: Checks) -> str:
    """What must be known before the result is read. Usually nothing."""
    if (limit := checks.limit) is None:
        return ""
    outcome = _words(checks.estimator).outcome
    return f"As {outcome} {limit_phrase(limit)}, {USUAL_MODELS[limit.kind]} is usual."


def _headlines(checks: Checks, refits: Sequence[Sensitivity]) -> Iterator[str]:
    """From the fullest wording to the briefest. There is none if all is well."""
    found = max(refits, key=_gravity, default=None)
    request = checks.estimator.request
    if found and (request.calibrate or request.unknown):  # which rest on more than the slope
        fault = _fault(_words(checks.estimator), found)
        yield f"But {fault}, which puts the calibration in doubt: see below."
        yield "But the checks doubt this: see below."
    elif found and (found.matters or found.remedy.kind == "cluster"):
        yield from _of_remedy(checks, found)
    elif checks.fragile and (tipped := checks.fragile[0]).is_claim:
        name = column_label(checks.estimator, tipped.column)
        for subject in (name, "one test"):
            yield (
                f"But this is fragile: without row {tipped.row} alone, {subject} has "
                f"{p_equals(tipped.p_without)}."
            )
    elif found:
        fault = _fault(_words(checks.estimator), found)
        if found.remedy.kind == "drop":
            yield f"Note that {fault}, which widens its interval: see below."
        elif found.widening >= MUCH_WIDER:
            yield f"But {fault}, and this is less precise than it seems: see below."
        elif found.is_comparable:
            yield f"The conclusion holds, though {fault}: see below."
        yield "The checks found a problem: see below."


def _gravity(found: Sensitivity) -> tuple[bool, ...]:
    """Leaving a predictor out answers another question, so that comes last."""
    return (
        found.remedy.kind == "cluster",
        found.matters and found.remedy.kind != "drop",
        found.overturns or not found.remedy.refit,
        found.matters,
    )


def _of_remedy(checks: Checks, found: Sensitivity) -> Iterator[str]:
    remedy = found.remedy
    fault = _fault(_words(checks.estimator), found)
    others = [one for one in checks.sensitivities if one is not found and one.remedy.kind != "drop"]
    has_more = not found.overturns and any(one.overturns for one in others)
    ending = " Other problems can change this." if has_more else ""
    if remedy.kind in ("curve", "interaction") and found.reshapes and not found.overturns:
        yield f"But {fault}, so one estimate does not describe the association: see below.{ending}"
    for outcome in _outcomes(found, remedy.refit) if remedy.refit else ():
        yield f"But {fault}. {_mended(checks, found)}, {outcome.removesuffix('.')}.{ending}"
    changes = found.overturns or has_more or not remedy.refit
    effect = "can change this conclusion" if changes else "affects the estimates"
    yield f"But {fault}, which {effect}: see below."
    yield f"But {fault}: see below."
    yield "But the checks doubt this: see below."


def _fault(words: Wording, found: Sensitivity) -> str:
    remedy = found.remedy
    if (rows := remedy.rows) and not isinstance(remedy.cause, v.Pinned):
        which = rows_named(rows) if len(rows) <= 4 else counted(len(rows), "row")
        return f"{which} {'are outliers' if rows[1:] else 'is an outlier'}"
    match remedy.cause:
        case v.Misfit() if remedy.kind == "log":
            return "a straight line fits this scale poorly"
        case v.Misfit(axes):
            names = listing(words.name(axis.predictor.node) for axis in axes)
            return f"{names} interact" if axes[1:] else f"the trend with {names} is curved"
        case v.Dependence(cluster):
            return (
                f"rows with the same {cluster} are alike"
                if cluster
                else "successive rows are related"
            )
        case v.Shape(skewness):
            return f"the residuals {'are skewed' if abs(skewness) > 0.75 else 'have heavy tails'}"
        case v.Limited():
            return "the errors are not normal"
        case v.Outlier() | Masked():
            return "some rows lie far from the fit"
        case v.Pinned(row):
            return f"row {row} alone decides a slope"
        case v.Overlap(predictor):
            return f"{words.name(predictor.node)} overlaps with other predictors"
    return "the spread is unequal"


def _mended(checks: Checks, found: Sensitivity) -> str:
    """A later remedy includes the earlier ones."""
    remedy = found.remedy
    them = "them" if remedy.rows[1:] else "it"
    if remedy.before is not checks.estimator and remedy.rows:
        return f"In a refit without {them}"
    if remedy.before is not checks.estimator and remedy.kind != "drop":
        return "In a model that allows for it"
    if remedy.kind == "drop":
        return f"Without {listing(map(_words(checks.estimator).name, remedy.subjects))}"
    return {
        "log": "With logarithms",
        "exclude": f"Without {them}",
        "cluster": "Clustered",
        "robust": "With robust errors",
    }.get(remedy.kind, "Allowing for that")


def _outcomes(found: Sensitivity, refit: Estimator) -> Iterator[str]:
    """What the refit says, from the fullest wording to the briefest."""
    words = _words(refit)
    for retest in most_telling(found)[:1]:
        after, name = retest.after, words.name(retest.node)
        if retest.change == "interaction" and after.interaction:
            p = after.interaction.p_value
            both = f"{name} and {moderators(words, after)}"
            yield f"there is {words.evidence(p)} that {both} interact ({p_equals(p)})"
            return
        kind = found.remedy.kind
        is_the_answer = kind == "cluster" or (kind == "log" and len(found.retests) == 1)
        is_news = retest.overturned or len(found.retests) == 1 or not found.reshapes
        if is_news and len(after.effects) == after.test.df == 1:
            yield effects_text(words, after)
            if len(found.retests) == 1 and _compares_alike(retest):
                estimate = after.effects[0].estimate
                yield f"it is {words.amount(estimate)}{words.uncertainty(estimate)}"
        if retest.change == "sign":
            yield f"the association with {name} is reversed"
        elif exists(p := after.test.p_value) and (
            retest.overturned or not found.matters or is_the_answer
        ):
            still = "" if retest.overturned else "still "
            claim = f"for {name}"
            if after.form in ("line", "log") and len(after.effects) == 1 and p < 1 - words.level:
                way = "rise" if after.effects[0].estimate.estimate > 0 else "fall"
                claim = f"of a {way} with {name}"
            elif after.side:
                claim = f"of {claim_for(after)} for {name}"
            test = f"there is {still}{words.evidence(p)} {claim} ({p_equals(p)})"
            if not retest.overturned and found.widening >= MUCH_WIDER:
                yield f"{test}, but intervals are up to {brief(found.widening, 2)} times as wide"
            yield test
    if not found.overturns and found.matters:
        change = "form" if found.reshapes else "size"
        yield f"no test changes in significance, but the estimates change in {change}"


def _compares_alike(retest: Retest) -> bool:
    """Leaving rows out can change a predictor's range, and with it the step of its effect."""
    if retest.reformed or len(retest.before.effects) != 1:
        return False
    before, after = retest.before.effects[0], retest.after.effects[0]
    if retest.after.form == "line":
        return math.isclose(before.end - before.start, after.end - after.start, rel_tol=1e-6)
    return (before.start, before.end) == (after.start, after.end)


def _words(estimator: Estimator) -> Wording:
    return Wording(estimator.fit.design, estimator.request.level)


def check_blocks(checks: Checks) -> Iterator[Block]:
    yield verdict_table(checks)
    for found in checks.sensitivities:
        yield Paragraph(sensitivity_text(checks, found))
        if found.remedy.refit not in (None, found.remedy.before):
            yield Action.of(found.remedy.request)


def verdict_table(checks: Checks) -> Table:
    judgements = checks.assessment.judgements
    details = {check: detail_text(checks.estimator, one) for check, one in judgements.items()}
    if found := checks.influential:
        pulls = f"{rows_named(found.rows)} {'are' if found.rows[1:] else 'is'} influential"
        details["outliers"] = f"{details['outliers']}, but {pulls}: see the notes".lstrip(", ")
    rows: list[list[Text]] = [
        [check_name(check), verdict_status(judgement.verdict), details[check]]
        for check, judgement in judgements.items()
    ]
    return Table([], rows, "lll", footnote=tests_text(checks.assessment.tests) or None)
