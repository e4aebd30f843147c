"""The verdicts in words, and what each problem means for the conclusion."""

import math
from collections.abc import Iterator, Mapping
from typing import Literal

from slopewise.diagnostics import verdicts as v
from slopewise.diagnostics.checks import Checks
from slopewise.diagnostics.classical import Test
from slopewise.diagnostics.sensitivity import Sensitivity, Shift
from slopewise.document.blocks import Block, Code, Paragraph, Status, Strong, Table, Text
from slopewise.document.numbers import brief, fixed, p_equals, percent
from slopewise.explain.labels import column_labels
from slopewise.explain.meaning import Wording, association_text
from slopewise.explain.tables import interval, level_name, matched
from slopewise.inference.estimator import Estimator
from slopewise.notes import listing

_TONES: Mapping[str, Literal["good", "warn", "bad", "plain"]] = {
    "problem": "bad",
    "minor": "warn",
    "none found": "good",
    "cannot tell": "plain",
}
_OBSTACLES = {
    "few_rows": "too few rows to show a fault",
    "no_order": "judge from the design, or give --order or --cluster",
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
_FAULTS = {
    "linearity": "curvature",
    "independence": "dependence",
    "normality": "non-normal errors",
    "equal_variance": "unequal variance",
    "outliers": "outlier",
    "collinearity": "collinearity",
}
_MOST_SHIFTS = 3
_LARGE_SAMPLE = 100


def check_name(check: str) -> str:
    return check.replace("_", " ").capitalize()


def check_headline(checks: Checks) -> str:
    """For the top of the page. Empty if there is no problem."""
    if not checks.sensitivities:
        return ""
    matters = any(map(changes_conclusion, checks.sensitivities))
    count = "a problem" if len(checks.sensitivities) == 1 else "problems"
    if matters:
        return f"But the checks found {count} that can change this: see the checks below."
    return f"The checks found {count}, but this conclusion survives the remedy."


def changes_conclusion(found: Sensitivity) -> bool:
    """A wrong form misdescribes the association, even where no test changes sides."""
    return (
        found.overturns
        or found.remedy.kind in ("curve", "interaction", "log")
        or not found.remedy.refit
    )


def check_blocks(checks: Checks) -> Iterator[Block]:
    yield verdict_table(checks)
    for found in checks.sensitivities:
        yield Paragraph(sensitivity_text(checks, found))
        if found.remedy.refit is not None and found.remedy.request != checks.estimator.request:
            request = found.remedy.request
            in_memory = request.data is not None and request.data_name is None
            yield Code(request.as_python() if in_memory else request.as_command())


def verdict_table(checks: Checks) -> Table:
    rows = [
        [
            check_name(check),
            Status(finding.verdict, _TONES[finding.verdict]),
            detail_text(checks.estimator, finding),
        ]
        for check, finding in checks.assessment.findings.items()
    ]
    return Table([], rows, "lll", footnote=tests_text(checks.assessment.tests) or None)


def tests_text(tests: Mapping[str, Test]) -> str:
    shown = [
        f"{name} {p_equals(tests[key].p_value)}"
        for key, name in _TESTS.items()
        if key in tests and tests[key].p_value >= 0
    ]
    return f"Classical tests: {'; '.join(shown)}." if shown else ""


def detail_text(estimator: Estimator, finding: v.Finding) -> str:
    design, detail = estimator.fit.design, finding.detail
    words = Wording(design, estimator.request.level)
    allowed = (
        f"; {estimator.covariance.kind} errors allow for it"
        if getattr(detail, "allowed_for", False)
        else ""
    )
    if allowed and not isinstance(detail, v.Dependence):
        allowed += ", but an individual's prediction interval does not"
    match detail:
        case v.Misfit(axes, share):
            names = [words.name(axis.node) for axis in axes]
            what = f"curved in {names[0]}" if len(names) == 1 else f"{listing(names)} interact"
            return f"{what} ({percent(share, 0 if share > 0.02 else 1)} of the residual variation)"
        case v.Dependence(clustered, correlation):
            which = "within clusters" if clustered else "from one row to the next"
            return f"residuals correlate {fixed(correlation, 2)} {which}{allowed}"
        case v.Shape(skewness, kurtosis) if (
            abs(skewness) > 0.75 or skewness**2 / 6 > kurtosis**2 / 24
        ):
            return f"residuals are skewed to the {'right' if skewness > 0 else 'left'} (skewness {fixed(skewness, 2)})"
        case v.Shape(_, kurtosis):
            return f"residuals have {'heavy' if kurtosis > 0 else 'light'} tails (excess kurtosis {fixed(kurtosis, 1)})"
        case v.Fan(along, ratio):
            fold = max(ratio, 1 / ratio)
            size = "more than 10" if fold > 10 else fixed(fold, 1)
            where = "the fitted value" if along is None else words.name(along)
            return f"the SD {'grows' if ratio > 1 else 'shrinks'} {size}-fold with {where}{allowed}"
        case v.Miscalibrated(column, ratio):
            return f"the robust SE of {_column(estimator, column)} is {fixed(ratio, 2)} times the usual one{allowed}"
        case v.Outlier(row):
            return (
                f"row {row.row} is {brief(row.observed)} where {brief(row.fitted, 3)} is predicted "
                f"({brief(row.judged, 2)} SD off, Cook's distance {brief(row.cooks_distance, 2)})"
            )
        case v.Pinned(row, columns):
            return f"row {row} alone decides the slope of {listing(_column(estimator, c) for c in columns)}"
        case v.Overlap(predictor, inflation):
            return f"the other predictors make the SE of {words.name(predictor.node)} {brief(math.sqrt(inflation), 2)} times as large"
    return _OBSTACLES.get(detail or "", "")


def _column(estimator: Estimator, column: int) -> str:
    design = estimator.fit.design
    return column_labels(design)[column - design.shown.start]


def sensitivity_text(checks: Checks, found: Sensitivity) -> Text:
    """The remedy, whether it changes the conclusion, how, and what to do."""
    estimator, remedy = checks.estimator, found.remedy
    words = Wording(estimator.fit.design, estimator.request.level)
    lead = remedy_title(words, found)
    if remedy.refit is None:
        return (Strong(f"{lead}: "), "too little is left to fit, so the conclusion rests on it.")
    cleared = [_FAULTS[check] for check in remedy.checks[0 if remedy.kind == "log" else 1 :]]
    parts = (
        [f"This {'also ' * (remedy.kind != 'log')}clears the {listing(cleared)}."]
        if cleared
        else []
    )
    if remedy.request != estimator.request:
        parts += [_answer(found), *_moves(estimator, found)]
    return (Strong(f"{lead}. "), " ".join([*parts, *_advice(estimator, found)]))


def remedy_title(words: Wording, found: Sensitivity) -> str:
    remedy, names = found.remedy, listing(map(words.name, found.remedy.subjects))
    if remedy.kind == "log":
        assert remedy.refit is not None
        rescaled = remedy.refit.fit.design.terms.outcome != words.design.terms.outcome
        logged = [words.outcome] * rescaled + [words.name(node) for node in remedy.subjects]
        return (
            f"With logarithms of {listing(logged)}"
            if len(logged) > 1
            else f"With the logarithm of {logged[0]}"
        )
    return {
        "exclude": f"Without row {remedy.request.exclude[-1:] and remedy.request.exclude[-1]}",
        "curve": f"With a curve in {names}",
        "interaction": f"With an interaction of {names}",
        "robust": f"With robust ({remedy.refit.covariance.kind if remedy.refit else 'HC3'}) errors",
        "serial": "With Newey–West errors",
        "drop": f"Without {names}",
    }[remedy.kind]


def _answer(found: Sensitivity) -> str:
    if found.overturns:
        return "The conclusion changes."
    if changes_conclusion(found):
        return "No test changes sides, but the description changes."
    moved = any(shift.size > 1 for shift in found.shifts)
    return "The conclusion holds, but the numbers move." if moved else "The conclusion holds."


def _moves(estimator: Estimator, found: Sensitivity) -> Iterator[str]:
    refit = found.remedy.refit
    assert refit is not None
    words, labels = (
        Wording(refit.fit.design, refit.request.level),
        column_labels(estimator.fit.design),
    )
    for retest in sorted(
        found.retests, key=lambda one: (not one.overturned, one.after.test.p_value)
    )[: 1 if found.remedy.kind == "interaction" else 2]:
        before = (
            f" Before, {words.name(retest.node)} had {p_equals(retest.p_before)}."
            if retest.overturned
            else ""
        )
        yield association_text(words, retest.after) + before
    notable = [shift for shift in found.shifts if shift.overturned or shift.size > 1]
    for shift in notable[:_MOST_SHIFTS] or found.shifts[: not found.retests]:
        yield _shift_text(labels[shift.index], shift, estimator.request.level)
    if len(notable) > _MOST_SHIFTS:
        yield f"{len(notable) - _MOST_SHIFTS:,} more move too."


def _shift_text(name: str, shift: Shift, level: float) -> str:
    before, after = shift.before, shift.after
    if math.isnan(after.estimate):
        return f"The coefficient of {name} cannot be estimated at all."
    old, new = matched(before.estimate, after.estimate, error=before.std_error)
    tests = f"{p_equals(after.p_value)}, was {p_equals(before.p_value).removeprefix('p ').removeprefix('= ')}"
    tests = f"; {tests}" if after.p_value >= 0 and shift.overturned else ""
    if before.estimate == after.estimate:
        return f"The {level_name(level)} of {name} was {interval(before)} and becomes {interval(after)}{tests}."
    return f"The coefficient of {name} goes from {old} to {new} ({level_name(level)} {interval(after)}{tests})."


def _advice(estimator: Estimator, found: Sensitivity) -> Iterator[str]:
    remedy = found.remedy
    if remedy.kind == "exclude":
        yield "Look into that row. Unless it is a mistake, report the fit with and without it."
    if remedy.kind == "drop":
        yield "Predictions are sound either way: only the separate coefficients are uncertain."
    if remedy.kind != "robust":
        return
    if "normality" in remedy.checks and estimator.fit.n >= _LARGE_SAMPLE:
        yield "With this many rows, non-normal errors leave the coefficients' tests sound."
    elif "normality" in remedy.checks:
        yield "With few rows, non-normal errors make every p-value approximate."
    yield "Robust errors do not mend an individual's prediction interval, which is unreliable here."
