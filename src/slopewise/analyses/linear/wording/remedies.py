"""What each remedy means for the conclusion."""

import math
from collections.abc import Iterator, Sequence

from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.checks.departures import Limited
from slopewise.analyses.linear.checks.sensitivity import Retest, Sensitivity, Shift
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.wording.departures import check_name, detail_text
from slopewise.document.blocks import Strong, Text
from slopewise.document.numbers import p_equals
from slopewise.effects.estimates import exists
from slopewise.notes import counted, listing, rows_named
from slopewise.prose.intervals import matched
from slopewise.prose.labels import column_labels
from slopewise.prose.meaning import association_text
from slopewise.prose.tables import level_name
from slopewise.prose.wording import Wording

MUCH_WIDER = 1.5
_MOST_SHIFTS = 3
_LARGE_SAMPLE = 50


def sensitivity_text(checks: Checks, found: Sensitivity) -> Text:
    """The remedy, whether it changes the conclusion, how, and what to do."""
    remedy = found.remedy
    lead = remedy_title(Wording(remedy.before.fit.design, remedy.request.level), found)
    if remedy.before not in (checks.estimator, remedy.refit):
        lead = f"{lead} as well"
    if remedy.refit is None and remedy.kind == "drop":
        return Strong("Overlap. "), "No other term can be left out without changing the exposure."
    if remedy.refit is None:
        return Strong(f"{lead}: "), "that model cannot be fitted to these data."
    parts = []
    if len(remedy.checks) > 1 or remedy.kind == "log":
        problems = listing(check_name(check).lower() for check in remedy.checks)
        parts.append(
            f"This answers the {problems} {'checks' if len(remedy.checks) > 1 else 'check'}."
        )
    if remedy.refit is not remedy.before:
        parts += [_answer(found), *_moves(checks.estimator, found, remedy.refit)]
        if remedy.kind == "cluster" and (lost := remedy.before.fit.n - remedy.refit.fit.n):
            parts.append(
                f"That leaves out {counted(lost, 'row')} with no {remedy.request.cluster}."
            )
    if left := own_problems(found):
        parts.append(
            f"That fit has {'problems' if left[1:] else 'a problem'} of its own: {'; '.join(left)}."
        )
    return Strong(f"{lead}. "), " ".join([*parts, *_advice(found)])


def own_problems(found: Sensitivity) -> list[str]:
    """The reasons for the problems that the remedy's own fit has."""
    refit, left = found.remedy.refit, found.remedy.left
    if refit is None or left is None:
        return []
    return [detail_text(refit, left.judgements[check]) for check in left.problems]


def most_telling(found: Sensitivity) -> list[Retest]:
    """Tests that changed sides, then what the remedy reshaped, then what it moved most."""
    moved = [shift.term for shift in found.shifts]

    def order(one: Retest) -> tuple[bool, bool, int, float]:
        places = (k for k, term in enumerate(moved) if term in one.before.predictor.terms)
        is_subject = one.node in found.remedy.subjects
        return (
            not one.overturned,
            not is_subject,
            min(places, default=len(moved)),
            one.after.test.p_value,
        )

    return sorted(found.retests, key=order)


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
        case "cluster":
            return f"With errors clustered by {remedy.request.cluster}"
        case "drop":
            return f"Without {listing(names)}"


def _answer(found: Sensitivity) -> str:
    if found.overturns:
        return "The conclusion changes."
    if found.reshapes:
        return "No test changes in significance, but the estimates take another form."
    if found.resizes:
        return "No test changes in significance, but the estimates change in size."
    if not found.is_comparable:
        return "The two fits have no estimate in common."
    if found.widening >= MUCH_WIDER:
        return "No test changes in significance, but the estimates are less precise."
    return "The conclusion holds."


def _moves(main: Estimator, found: Sensitivity, refit: Estimator) -> Iterator[str]:
    level = refit.request.level
    words, labels = Wording(refit.fit.design, level), column_labels(main.fit.design)
    notable = [shift for shift in found.shifts if shift.overturned or shift.size > 1]
    shown = {shift.term for shift in notable if shift.overturned}
    retests = [
        one
        for one in most_telling(found)
        if (one.overturned or one.reformed or not found.shifts)
        and shown.isdisjoint(one.before.predictor.terms)
    ]
    # An interaction's test belongs to both of its predictors, and is told once.
    told = min(2, sum(one.overturned and one.change != "interaction" for one in retests))
    for retest in retests[: max(1, told)]:
        yield association_text(words, retest.after)
        if retest.overturned:
            yield f"In the main model, {retest_before(words, retest)}."
    for shift in notable[:_MOST_SHIFTS] or ([] if retests else found.shifts[:1]):
        yield _shift_text(labels[shift.place], shift, level)
    if len(notable) > _MOST_SHIFTS:
        yield f"{len(notable) - _MOST_SHIFTS:,} more move too."


def retest_before(words: Wording, retest: Retest) -> str:
    """The test that was overturned: the predictor's own, or else its interaction's."""
    before, name = retest.before, words.name(retest.node)
    if retest.change == "interaction" and before.interaction:
        return f"the interaction had {p_equals(before.interaction.p_value)}"
    if retest.change == "sign":
        return f"the association with {name} ran the other way"
    return f"{name} had {p_equals(before.test.p_value)}"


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
    name_of_interval = f"{'one-sided ' if after.side else ''}{level_name(level)}"
    if before.estimate == after.estimate:
        return f"The {name_of_interval} of {name} was {was} and is now {now}{tests}."
    return (
        f"The coefficient of {name} was {old} and is now {new} ({name_of_interval} {now}{tests})."
    )


def advice_on_rows(rows: Sequence[int]) -> str:
    if len(rows) == 1:
        return "Look into that row. Unless it is a mistake, report the fit with and without it."
    return "Look into those rows. Unless they are mistakes, report the fit both ways."


def _advice(found: Sensitivity) -> Iterator[str]:
    remedy = found.remedy
    if remedy.kind == "exclude":
        yield advice_on_rows(remedy.rows)
    if remedy.kind == "drop":
        yield (
            "Overlap widens intervals, but biases nothing and leaves predictions sound. Keep a "
            "confounder all the same: leaving it out changes the question."
        )
    if remedy.kind == "cluster":
        yield "Report clustered errors: the main fit counts every row as a separate subject."
    if remedy.kind != "robust":
        return
    if isinstance(remedy.cause, Limited):
        yield "An individual's prediction interval does not suit such an outcome."
        return
    if "outliers" in remedy.checks:
        yield "The largest residuals are the end of a long tail: check them, but keep them in."
    if (
        "normality" in remedy.checks
        and (remedy.before.covariance.clusters or remedy.before.fit.n) >= _LARGE_SAMPLE
    ):
        yield "In a sample this large, non-normal errors leave the coefficients' tests sound."
    elif "normality" in remedy.checks:
        yield "In a small sample, non-normal errors make every p-value approximate."
    yield "An individual's prediction interval stays unreliable: robust errors do not mend it."
