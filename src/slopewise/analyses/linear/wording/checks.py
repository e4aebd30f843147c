"""The verdicts in words, and what each problem means for the conclusion."""

import math
from collections.abc import Iterator, Mapping
from typing import Literal

from slopewise.analyses.linear.checks import verdicts as v
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.checks.classical import Test
from slopewise.analyses.linear.checks.sensitivity import Sensitivity, Shift
from slopewise.analyses.linear.estimator import Estimator
from slopewise.document.blocks import Action, Block, Paragraph, Status, Strong, Table, Text
from slopewise.document.numbers import brief, fixed, p_equals, percent
from slopewise.effects.estimates import exists
from slopewise.mentions import Mention
from slopewise.notes import listing, rows_named
from slopewise.prose.intervals import matched
from slopewise.prose.labels import column_labels
from slopewise.prose.meaning import association_text
from slopewise.prose.tables import level_name
from slopewise.prose.wording import Wording

TONES: Mapping[str, Literal["good", "warn", "bad", "plain"]] = {
    "problem": "bad",
    "minor": "warn",
    "none found": "good",
    "cannot tell": "plain",
}
_OBSTACLES = {
    "few_rows": "too few rows to show a fault",
    "no_order": f"judge from the design, or give {Mention('order')} or {Mention('cluster')}",
    "no_cluster_test": "the clusters are single rows, or terms of the model",
    "no_rows": "needs the rows",
    "no_error": "an exact fit leaves no residuals",
}
_TESTS = {
    "reset": "RESET",
    "durbin_watson": "Durbin–Watson",
    "shapiro_wilk": "Shapiro–Wilk",
    "breusch_pagan": "Breusch–Pagan",
    "outlier": "Bonferroni outlier",
}
_MOST_SHIFTS = 3
_LARGE_SAMPLE = 50


def check_name(check: str) -> str:
    return check.replace("_", " ").capitalize()


def check_headline(checks: Checks) -> str:
    """For the top of the page. Empty if there is no problem."""
    found = checks.sensitivities
    count = "a problem" if len(checks.assessment.problems) == 1 else "problems"
    if any(note.code == "missing_code" for note in checks.notes):
        return "But some values look like codes for missing, which can change this: see the notes."
    if any(one.overturns or not one.remedy.refit for one in found):
        return f"But the checks found {count} that can change this conclusion: see below."
    if any(one.reshapes for one in found):
        return "But the checks found that another form describes the data better: see below."
    if any(one.resizes for one in found):
        return f"But the checks found {count} that can change the size of this: see below."
    return f"The checks found {count}, but the conclusion survives: see below." if found else ""


def check_blocks(checks: Checks) -> Iterator[Block]:
    yield verdict_table(checks)
    for found in checks.sensitivities:
        yield Paragraph(sensitivity_text(checks, found))
        if found.remedy.refit not in (None, found.remedy.before):
            yield Action.of(found.remedy.request)


def verdict_table(checks: Checks) -> Table:
    rows: list[list[Text]] = [
        [
            check_name(check),
            Status(judgement.verdict, TONES[judgement.verdict]),
            detail_text(checks.estimator, judgement),
        ]
        for check, judgement in checks.assessment.judgements.items()
    ]
    return Table([], rows, "lll", footnote=tests_text(checks.assessment.tests) or None)


def tests_text(tests: Mapping[str, Test]) -> str:
    shown = [
        f"{name} {p_equals(tests[key].p_value)}"
        for key, name in _TESTS.items()
        if key in tests and exists(tests[key].p_value)
    ]
    return f"Classical tests: {'; '.join(shown)}." if shown else ""


def detail_text(estimator: Estimator, judgement: v.Judgement) -> str:
    detail = judgement.detail
    if detail is None or isinstance(detail, str):
        return _OBSTACLES.get(detail or "", "")
    text = _departure(estimator, detail)
    if isinstance(detail, v.Dependence | v.Fan | v.Miscalibrated) and detail.allowed_for:
        text += f"; {estimator.covariance.kind} errors allow for it"
        if not isinstance(detail, v.Dependence):
            text += ", but an individual's prediction interval does not"
    return text


def _departure(estimator: Estimator, detail: v.Detail) -> str:
    name = Wording(estimator.fit.design, estimator.request.level).name
    match detail:
        case v.Misfit(axes, share):
            names = listing(name(axis.node) for axis in axes)
            what = f"curved in {names}" if len(axes) == 1 else f"{names} interact"
            return f"{what} ({percent(share, 0 if share > 0.02 else 1)} of the residual variation)"
        case v.Dependence(clustered, correlation):
            which = "within clusters" if clustered else "from one row to the next"
            return f"residuals correlate {fixed(correlation, 2)} {which}"
        case v.Shape(skewness, kurtosis):
            if abs(skewness) > 0.75 or (kurtosis < 2 and 4 * skewness**2 > kurtosis**2):
                side = "right" if skewness > 0 else "left"
                return f"residuals are skewed to the {side} (skewness {fixed(skewness, 2)})"
            tails = "heavy" if kurtosis > 0 else "light"
            return f"residuals have {tails} tails (excess kurtosis {fixed(kurtosis, 1)})"
        case v.Fan(along, ratio):
            fold = max(ratio, 1 / ratio)
            size = "more than 10" if fold > 10 else fixed(fold, 1)
            where = "the fitted value" if along is None else name(along)
            return f"the SD {'grows' if ratio > 1 else 'shrinks'} {size}-fold with {where}"
        case v.Miscalibrated(column, ratio):
            term = _column(estimator, column)
            return f"the robust SE of {term} is {fixed(ratio, 2)} times the classical one"
        case v.Outlier(row):
            size = brief(row.judged, 2) if row.judged < 1e4 else "over 10,000"
            return (
                f"row {row.row} is {brief(row.observed)} where {brief(row.fitted, 3)} is predicted "
                f"(studentised residual {size}, Cook's distance {brief(row.cooks_distance, 2)})"
            )
        case v.Pinned(number, columns):
            terms = listing(_column(estimator, column) for column in columns)
            return f"row {number} alone decides the slope of {terms}"
        case v.Overlap(predictor, inflation):
            times = brief(math.sqrt(inflation), 2)
            return f"overlap with the others multiplies the SE of {name(predictor.node)} by {times}"


def _column(estimator: Estimator, column: int) -> str:
    design = estimator.fit.design
    return column_labels(design)[column - int(design.shown.start)]


def sensitivity_text(checks: Checks, found: Sensitivity) -> Text:
    """The remedy, whether it changes the conclusion, how, and what to do."""
    remedy = found.remedy
    lead = remedy_title(Wording(remedy.before.fit.design, remedy.request.level), found)
    if remedy.before not in (checks.estimator, remedy.refit):
        lead = f"{lead} as well"
    if remedy.refit is None:
        return Strong(f"{lead}: "), "that model cannot be fitted to these data."
    parts = []
    if len(remedy.checks) > 1 or remedy.kind == "log":
        problems = listing(check_name(check).lower() for check in remedy.checks)
        parts.append(
            f"This answers the {problems} {'checks' if len(remedy.checks) > 1 else 'check'}."
        )
    if remedy.refit is not remedy.before:
        parts += [_answer(found), *_moves(found, remedy.refit)]
    return Strong(f"{lead}. "), " ".join([*parts, *_advice(found)])


def remedy_title(words: Wording, found: Sensitivity) -> str:
    remedy, refit = found.remedy, found.remedy.refit
    names = [words.name(node) for node in remedy.subjects]
    match remedy.kind:
        case "log":
            if refit and refit.fit.design.terms.outcome != remedy.before.fit.design.terms.outcome:
                names.insert(0, words.outcome)
            return f"With {'logarithms' if len(names) > 1 else 'the logarithm'} of {listing(names)}"
        case "exclude":
            return f"Without {rows_named(remedy.rows)}"
        case "curve":
            return f"With a curve in {listing(names)}"
        case "interaction":
            return f"With an interaction of {listing(names)}"
        case "robust" if refit is remedy.before:
            return f"The robust ({remedy.before.covariance.kind}) errors are already in use"
        case "robust":
            return f"With robust ({refit.covariance.kind if refit else 'HC3'}) errors"
        case "serial":
            return "With Newey–West errors"
        case "drop":
            return f"Without {listing(names)}"


def _answer(found: Sensitivity) -> str:
    if found.overturns:
        return "The conclusion changes."
    if found.reshapes:
        return "No test changes sides, but the estimates read differently."
    if found.resizes:
        return "No test changes sides, but the size changes."
    return "The conclusion holds."


def _moves(found: Sensitivity, refit: Estimator) -> Iterator[str]:
    level = refit.request.level
    words, labels = Wording(refit.fit.design, level), column_labels(found.remedy.before.fit.design)
    retests = sorted(
        found.retests,
        key=lambda one: (
            not one.overturned,
            one.node not in found.remedy.subjects,
            one.after.test.p_value,
        ),
    )
    retests = [one for one in retests if one.overturned or found.reshapes or not found.shifts]
    for retest in retests[: 2 if found.remedy.kind == "log" else 1]:
        yield association_text(words, retest.after)
        if retest.overturned:
            yield f"Before, {words.name(retest.node)} had {p_equals(retest.p_before)}."
    notable = [shift for shift in found.shifts if shift.overturned or shift.size > 1]
    for shift in notable[:_MOST_SHIFTS] or ([] if retests else found.shifts[:1]):
        yield _shift_text(labels[shift.place], shift, level)
    if len(notable) > _MOST_SHIFTS:
        yield f"{len(notable) - _MOST_SHIFTS:,} more move too."


def _shift_text(name: str, shift: Shift, level: float) -> str:
    before, after = shift.before, shift.after
    if math.isnan(after.estimate):
        return f"The coefficient of {name} cannot be estimated at all."
    error = 10 * min(before.std_error, 10 * after.std_error or math.inf)
    values = (before.estimate, after.estimate, before.conf_low, before.conf_high)
    old, new, *ends = matched(*values, after.conf_low, after.conf_high, error=error)
    was, now = " to ".join(ends[:2]), " to ".join(ends[2:])
    tests = f"{p_equals(before.p_value)} becomes {p_equals(after.p_value)}"
    tests = f"; {tests}" if shift.overturned and exists(after.p_value) else ""
    if before.estimate == after.estimate:
        return f"The {level_name(level)} of {name} was {was} and is now {now}{tests}."
    return (
        f"The coefficient of {name} was {old} and is now {new} ({level_name(level)} {now}{tests})."
    )


def _advice(found: Sensitivity) -> Iterator[str]:
    remedy = found.remedy
    if remedy.kind == "exclude":
        yield (
            "Look into that row. Unless it is a mistake, report the fit with and without it."
            if len(remedy.rows) == 1
            else "Look into those rows. Unless they are mistakes, report the fit both ways."
        )
    if remedy.kind == "drop":
        yield "Predictions are sound either way: only the separate coefficients are uncertain."
    if remedy.kind != "robust":
        return
    if "normality" in remedy.checks and remedy.before.fit.n >= _LARGE_SAMPLE:
        yield "With this many rows, non-normal errors leave the coefficients' tests sound."
    elif "normality" in remedy.checks:
        yield "With few rows, non-normal errors make every p-value approximate."
    yield "An individual's prediction interval stays unreliable: robust errors do not mend it."
