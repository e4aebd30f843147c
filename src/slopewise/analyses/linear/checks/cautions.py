"""Cautions that come from the data, about mistakes that no test of an assumption would catch."""

import math
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from slopewise.analyses.linear.checks.evidence import Survey
from slopewise.analyses.linear.checks.profile import MOST_CODES
from slopewise.analyses.linear.checks.verdicts import pinned_rows
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.effects.grids import has_two_values
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import spell
from slopewise.mentions import Mention
from slopewise.notes import Note, listing, rows_named
from slopewise.numerics.distributions import t_two_sided

_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|pid|ptid|patid|u?subjid|mrn|subj|subject|patient|participant|person|child|"
    r"animal|mouse|rat|chick|family|household)([\W_]?(id|no|nr|num|number|code))?$)|[a-z]I[dD]$"
)


def cautions(estimator: Estimator, survey: Survey) -> tuple[Note, ...]:
    fit = estimator.fit
    return (
        *_missing_codes(survey),
        *_codes_as_slopes(survey),
        *_levels_with_one_row(survey),
        *_read_at_zero(fit),
        *_two_valued_outcome(fit),
        *_repeated_identifier(fit),
        *_dropped_rows_differ(survey),
        *_deciding_rows(estimator, survey),
    )


def _missing_codes(survey: Survey) -> Iterator[Note]:
    for node, (low, high) in survey.profile.others.items():
        for end in survey.fit.tally.extents[node]:
            # A negative code among values that are never negative needs no great distance.
            far = (high - low) / (10 if end < 0 < low else 2)
            if high > low and max(low - end, end - high) > far:
                yield Note(
                    "missing_code",
                    f"{spell(node)} holds {end:g}, far from its other values ({low:g} to "
                    f"{high:g}). If that means missing, add {Mention('na', format(end, 'g'))}. "
                    f"That replaces the usual markers, so add {Mention('na', 'NA')} too if the "
                    "file has those.",
                )


def _codes_as_slopes(survey: Survey) -> Iterator[Note]:
    most = min(MOST_CODES, survey.fit.n / 5)
    coded = [
        spell(node)
        for node, codes in survey.profile.codes.items()
        if 3 <= len(codes) <= most and all(map(float.is_integer, codes))
    ]
    if coded:
        yield Note(
            "codes_as_slope",
            f"{listing(coded)} {'has' if len(coded) == 1 else 'each have'} only a few "
            "whole-number values, fitted as one slope. If those are codes for categories, use "
            f"factor({coded[0]}).",
        )


def _levels_with_one_row(survey: Survey) -> Iterator[Note]:
    said = survey.fit.request.se in ("HC2", "HC3")  # by the note on those errors
    if not said and (rows := [found.row for found in pinned_rows(survey) if not found.columns]):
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


def _two_valued_outcome(fit: LinearFit) -> Iterator[Note]:
    outcome = fit.design.terms.outcome
    if has_two_values(fit, outcome):
        yield Note(
            "binary_outcome",
            f"{spell(outcome)} has only two values, so this is a linear probability model: its "
            f"errors cannot be normal or equal in variance. Use {Mention('se', 'HC3')}, or "
            "logistic regression.",
        )


def _repeated_identifier(fit: LinearFit) -> Iterator[Note]:
    """Judged from the usable rows of the first piece, so that it costs no scan."""
    if fit.request.cluster or fit.table is None:
        return
    used = {
        fit.table.find(name) for name in fit.design.mask.selection.inputs(fit.design.predictors)
    }
    candidates = [name for name in fit.table.names if name not in used and _IDENTIFIER.search(name)]
    if not candidates:
        return
    rows = fit.rows_for("Checking").first_row_numbers()
    for name in candidates[:3]:
        try:
            block = fit.table.select([name], as_labels=[name]).pieces[0]()
        except SlopewiseError:  # a column that the analysis does not use never stops it
            continue
        labels: pl.Series = (
            block.frame[name].filter(np.isin(block.row_numbers(), rows)).drop_nulls()
        )
        if 3 <= labels.n_unique() <= 0.9 * len(labels):
            yield Note(
                "repeated_identifier",
                f"{name} repeats, so some rows may come from the same subject and not be "
                f"independent. If so, add {Mention('cluster', name)}.",
            )
            return


def _dropped_rows_differ(survey: Survey) -> Iterator[Note]:
    differing = []
    for node, (count, total, squares) in survey.profile.dropped.items():
        if count < 5:
            continue
        gap, variance = total / count, (squares - total**2 / count) / (count - 1)
        statistic = gap / math.sqrt(max(variance, 0) / count + 1 / survey.fit.n)
        if (
            abs(gap) >= 0.25
            and t_two_sided(statistic, count - 1) * len(survey.profile.dropped) < 0.05
        ):
            differing.append(
                f"{spell(node)} is {abs(gap):.1f} SD {'higher' if gap > 0 else 'lower'}"
            )
    if differing:
        yield Note(
            "dropped_rows_differ",
            f"The rows left out differ from those used: on average {listing(differing)}. "
            "The results may not describe everyone in the data.",
        )


def _deciding_rows(estimator: Estimator, survey: Survey) -> Iterator[Note]:
    """A row decides if leaving it out moves p twofold or more, and across the threshold."""
    fit, alpha = estimator.fit, 1 - estimator.request.level
    if estimator.covariance.meat is not None or fit.df_residual < 10:
        return
    found = {}
    for column, row, statistic in survey.evidence.tipping:
        before = estimator.coefficients[column - fit.design.shown.start].p_value
        after = float(t_two_sided(statistic, fit.df_residual - 1))
        low, high = sorted([before, after])
        if low < alpha and high >= max(1.4 * alpha, 2 * low):
            change = (
                f"{fit.design.layout.names[column]} (p = {before:.2g}, or {after:.2g} without it)"
            )
            found[low / high, row] = change
    if found:
        row = min(found)[1]
        terms = listing((change for (_, at), change in found.items() if at == row), most=3)
        yield Note(
            "deciding_row",
            f"Row {row} decides the significance of {terms}. Look into that row, and compare "
            f"{Mention('exclude', row)}.",
        )
