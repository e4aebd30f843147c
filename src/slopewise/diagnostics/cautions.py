"""Cautions that come from the data, about mistakes that no test of an assumption would catch."""

import math
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from slopewise.diagnostics.evidence import Survey
from slopewise.diagnostics.profile import MOST_CODES
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import spell
from slopewise.inference.estimator import Estimator
from slopewise.inference.grids import has_two_values
from slopewise.models.linear import LinearFit
from slopewise.notes import Note, listing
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
        *_read_at_zero(fit),
        *_two_valued_outcome(fit),
        *_repeated_identifier(fit),
        *_dropped_rows_differ(survey),
        *_deciding_rows(estimator, survey),
    )


def _missing_codes(survey: Survey) -> Iterator[Note]:
    for node, (low, high) in survey.profile.others.items():
        for end in survey.fit.tally.extents[node]:
            gap = max(low - end, end - high)
            # A lone negative code among values that are never negative needs no great distance.
            if high > low and (
                gap > (high - low) / 2 or (end < 0 < low and gap > (high - low) / 10)
            ):
                yield Note(
                    "missing_code",
                    f"{spell(node)} holds {end:g}, far from its other values ({low:g} to {high:g}). "
                    f"If that means missing, add --na {end:g}.",
                )


def _codes_as_slopes(survey: Survey) -> Iterator[Note]:
    coded = [
        spell(node)
        for node, codes in survey.profile.codes.items()
        if 3 <= len(codes) <= min(MOST_CODES, survey.fit.n / 5)
        and all(map(float.is_integer, codes))
    ]
    if coded:
        yield Note(
            "codes_as_slope",
            f"{listing(coded)} {'has' if len(coded) == 1 else 'each have'} only a few whole-number "
            f"values, fitted as one slope. If those are codes for categories, use factor({coded[0]}).",
        )


def _read_at_zero(fit: LinearFit) -> Iterator[Note]:
    layout = fit.design.layout
    for index, variable in enumerate(layout.variables):
        if variable.role != "number":
            continue
        low, high = fit.tally.extents[variable.node]
        if max(low, -high) <= (high - low) / 4:
            continue
        crossed = [term for term in layout.terms.terms if len(term) > 1 and index in term]
        partners = {
            k: None for term in crossed for k in term if k != index and (k,) in layout.terms.terms
        }
        if partners:
            yield Note(
                "read_at_zero",
                f"Because of the interaction, the table's own {'row' if len(partners) == 1 else 'rows'} for "
                f"{listing(layout.variables[k].name for k in partners)} can be read only at "
                f"{variable.name} = 0, far outside the data ({low:.4g} to {high:.4g}). "
                f"Centre it: I({variable.name} - mean({variable.name})).",
            )


def _two_valued_outcome(fit: LinearFit) -> Iterator[Note]:
    outcome = fit.design.terms.outcome
    if has_two_values(fit, outcome):
        yield Note(
            "binary_outcome",
            f"{spell(outcome)} has only two values, so this is a linear probability model: its "
            "errors cannot be normal or equal in variance. Use --se HC3, or logistic regression.",
        )


def _repeated_identifier(fit: LinearFit) -> Iterator[Note]:
    """Judged from the usable rows of the first piece, so that it costs no scan."""
    if fit.request.cluster or fit.table is None:
        return
    used = {
        fit.table.find(name) for name in fit.design.mask.selection.inputs(fit.design.predictors)
    }
    for name in [name for name in fit.table.names if name not in used and _IDENTIFIER.search(name)][
        :3
    ]:
        try:
            block = fit.table.select([name], as_labels=[name]).pieces[0]()
        except SlopewiseError:  # a column that the analysis does not use never stops it
            continue
        rows = fit.rows_for("Checking").first_row_numbers()
        labels: pl.Series = (
            block.frame[name].filter(np.isin(block.row_numbers(), rows)).drop_nulls()
        )
        if 3 <= labels.n_unique() <= 0.9 * len(labels):
            yield Note(
                "repeated_identifier",
                f"{name} repeats, so some rows may come from the same subject and not be "
                f"independent. If so, add --cluster {name}.",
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
    """A row decides if leaving it out takes p across the threshold, and by a factor of 2 or more."""
    fit, alpha = estimator.fit, 1 - estimator.request.level
    if estimator.covariance.meat is not None or fit.df_residual < 10:
        return
    found = []
    for column, row, statistic in survey.evidence.tipping:
        before = estimator.coefficients[column - fit.design.shown.start].p_value
        after = float(t_two_sided(statistic, fit.df_residual - 1))
        low, high = sorted([before, after])
        if low < alpha <= high and high >= 2 * low:
            found.append((low / high, row, fit.design.layout.names[column], before, after))
    for _, row, name, before, after in sorted(found)[:1]:
        yield Note(
            "deciding_row",
            f"Row {row} decides whether {name} is significant: p = {before:.2g} with it and "
            f"{after:.2g} without. Look into that row, and see --exclude {row}.",
        )
