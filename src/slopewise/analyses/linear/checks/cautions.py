"""Cautions that come from the data, about mistakes that no test of an assumption would catch."""

import math
from collections.abc import Iterator, Sequence

from slopewise.analyses.linear.checks.assessment import Assessment
from slopewise.analyses.linear.checks.departures import Limited
from slopewise.analyses.linear.checks.gathering import Inspection
from slopewise.analyses.linear.checks.influential import Influential
from slopewise.analyses.linear.checks.profile import MOST_CODES
from slopewise.analyses.linear.checks.stakes import Fragility
from slopewise.analyses.linear.checks.verdicts import pinned_rows
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.document.numbers import brief, number
from slopewise.formula.syntax import Node, spell
from slopewise.mentions import Mention
from slopewise.notes import Note, listing, rows_named
from slopewise.numerics.distributions import t_two_sided
from slopewise.prose.labels import column_labels


def cautions(
    estimator: Estimator,
    assessment: Assessment,
    fragile: Sequence[Fragility],
    influential: Influential | None,
) -> tuple[Note, ...]:
    fit, inspection = estimator.fit, assessment.inspection
    if inspection is None:
        return ()
    return (
        *_codes_as_slopes(inspection),
        *_levels_with_one_row(inspection),
        *_read_at_zero(fit),
        *_limited_outcome(fit, assessment),
        *_repeated_identifier(assessment),
        *_dropped_rows_differ(inspection),
        *_deciding_row(fit, fragile),
        *_influential_rows(fit, influential),
    )


def _codes_as_slopes(inspection: Inspection) -> Iterator[Note]:
    most = min(MOST_CODES, inspection.fit.n / 5)
    coded = [
        spell(node)
        for node, codes in inspection.profile.codes.items()
        if 3 <= len(codes) <= most and all(map(float.is_integer, codes))
    ]
    if coded:
        yield Note(
            "codes_as_slope",
            f"{listing(coded)} {'has' if len(coded) == 1 else 'each have'} only a few "
            "whole-number values, fitted as one slope. If those are codes for categories, use "
            f"factor({coded[0]}).",
        )


def _levels_with_one_row(inspection: Inspection) -> Iterator[Note]:
    said = inspection.fit.request.se in ("HC2", "HC3")  # by the note on those errors
    if not said and (rows := [found.row for found in pinned_rows(inspection) if not found.columns]):
        yield Note(
            "level_with_one_row",
            f"The model passes exactly through {rows_named(rows)}: a level with one row has an "
            "estimate that rests on that row alone.",
        )


def _read_at_zero(fit: LinearFit) -> Iterator[Note]:
    layout = fit.design.layout
    crossed = [term for term in layout.terms.terms if len(term) > 1]
    alone = {term[0] for term in layout.terms.terms if len(term) == 1}
    for index in sorted({index for term in crossed for index in term}):
        variable, name = layout.variables[index], layout.variables[index].name
        low, high = fit.tally.extents[variable.node] if variable.role == "number" else (0, 0)
        partners = {k for term in crossed if index in term for k in term} & alone - {index}
        if partners and max(low, -high) > (high - low) / 4:
            names = listing(layout.variables[k].name for k in sorted(partners))
            yield Note(
                "read_at_zero",
                f"Because of the interaction, the table gives the main effect of {names} at "
                f"{name} = 0, far outside the data ({low:.4g} to {high:.4g}). To centre it, "
                f"write I({name} - mean({name})).",
            )


def _limited_outcome(fit: LinearFit, assessment: Assessment) -> Iterator[Note]:
    limit, outcome = assessment.judgements["normality"].detail, spell(fit.design.terms.outcome)
    if not isinstance(limit, Limited):
        return
    if limit.kind == "two values":
        low, high = fit.tally.extents[fit.design.terms.outcome]
        scale = "" if high - low == 1 else f" times {brief(high - low)}"
        yield Note(
            "binary_outcome",
            f"{outcome} has only two values, so this is a linear probability model. It gives "
            f"differences in proportion{scale}, needs robust errors, and can predict impossible "
            "values. Logistic regression gives odds ratios.",
        )
    else:
        yield Note(
            "many_zeros",
            f"{outcome} is 0 in {limit.zeros:.0%} of the rows. This model gives differences in its "
            "mean, needs robust errors, and can predict values below 0.",
        )


def _repeated_identifier(assessment: Assessment) -> Iterator[Note]:
    """Where that is a problem, the verdict says so."""
    if (name := assessment.subject) and "independence" not in assessment.problems:
        yield Note(
            "repeated_identifier",
            f"{name} repeats, so some rows may come from the same subject and not be "
            f"independent. If so, add {Mention('cluster', name)}.",
        )


def dropped_gaps(inspection: Inspection) -> dict[Node, float]:
    """Where the rows left out clearly differ from those used, and by how many SDs."""
    gaps = {}
    for node, (count, total, squares) in inspection.profile.dropped.items():
        if count < 5:
            continue
        gap, variance = total / count, (squares - total**2 / count) / (count - 1)
        statistic = gap / math.sqrt(max(variance, 0) / count + 1 / inspection.fit.n)
        if (
            abs(gap) >= 0.25
            and t_two_sided(statistic, count - 1) * len(inspection.profile.dropped) < 0.05
        ):
            gaps[node] = gap
    return gaps


def _dropped_rows_differ(inspection: Inspection) -> Iterator[Note]:
    differing = [
        f"{spell(node)} is {abs(gap):.1f} SD {'higher' if gap > 0 else 'lower'}"
        for node, gap in dropped_gaps(inspection).items()
    ]
    if differing:
        yield Note(
            "dropped_rows_differ",
            f"The rows left out differ from those used: on average {listing(differing)}. "
            "The results may not describe everyone in the data.",
        )


def _deciding_row(fit: LinearFit, fragile: Sequence[Fragility]) -> Iterator[Note]:
    if fragile:
        labels, first = column_labels(fit.design), fit.design.shown.start
        changes = (
            f"{labels[column - first]} (p = {p:.2g}, or {p_without:.2g} without it)"
            for _, column, p, p_without, _ in fragile
        )
        yield Note(
            "deciding_row",
            f"Row {fragile[0].row} decides the significance of {listing(changes, most=3)}. That "
            "makes the evidence fragile, and is no reason to leave the row out.",
        )


def pulled_phrase(fit: LinearFit, found: Influential, verb: str) -> str:
    """'the coefficient of income is 0.867 in place of 0.599, and that of age ...'"""
    labels, first = column_labels(fit.design), fit.design.shown.start
    return ", and that of ".join(
        f"{'' if at else 'the coefficient of '}{labels[one.column - first]} {verb} "
        f"{number(one.without, 3)} in place of {number(one.estimate, 3)}"
        for at, one in enumerate(found.pulled[:2])
    )


def _influential_rows(fit: LinearFit, found: Influential | None) -> Iterator[Note]:
    if found:
        them = "rows" if found.rows[1:] else "a row"
        yield Note(
            "influential_rows",
            f"Without {rows_named(found.rows)}, {pulled_phrase(fit, found, 'is')}. Check the data "
            f"for mistakes, but influence alone is no reason to leave {them} out.",
        )
