"""A report on correlations, with Methods and Results paragraphs to paste into a paper."""

from collections.abc import Iterator

import numpy as np

from slopewise.analyses.correlation import screen, wording
from slopewise.analyses.correlation.coefficients import (
    MOST_FOR_EXACT_KENDALL,
    MOST_FOR_SPEARMAN_SERIES,
)
from slopewise.analyses.correlation.correlating import Correlated
from slopewise.analyses.correlation.figures import correlation_figures
from slopewise.analyses.correlation.r_code import correlation_script
from slopewise.document.blocks import Block
from slopewise.document.numbers import brief, fixed
from slopewise.effects.estimates import exists
from slopewise.notes import listing
from slopewise.numerics.ranks import MOST_COUNTED
from slopewise.prose.methods import SOFTWARE
from slopewise.prose.phrases import level_percent
from slopewise.prose.tables import level_name
from slopewise.results.report import Report

_MOST_ROWS = 300
_COEFFICIENTS = {
    "pearson": "Pearson's correlation coefficient (r)",
    "spearman": "Spearman's rank correlation coefficient (ρ)",
    "kendall": "Kendall's rank correlation coefficient (τ-b)",
}
_ERRORS = {
    "pearson": "",
    "spearman": ", with Bonett and Wright's standard error",
    "kendall": ", with Fieller, Hartley and Pearson's standard error",
}


def correlation_report(correlated: Correlated) -> Report:
    body: list[Block] = [
        screen.finding_block(correlated),
        *correlation_figures(correlated),
        *screen.table_blocks(correlated, _MOST_ROWS, captioned=True),
        *screen.line_blocks(correlated),
        *screen.remark_blocks(correlated),
    ]
    methods, results = list(_methods(correlated)), list(_results(correlated))
    return Report(screen.title(correlated), body, methods, results, correlation_script(correlated))


def _methods(correlated: Correlated) -> Iterator[str]:
    request, names = correlated.request, wording.labels(correlated)
    among = "between" if len(names) == 2 else "between each pair of"
    within = f", within each level of {wording.group_label(correlated)}," if request.by else ""
    given = "" if correlated.columns else ", from summary statistics"
    yield (
        f"The association {among} {listing(names, most=30)}{within} was measured by "
        f"{_COEFFICIENTS[request.method]}{given}."
    )
    if request.adjust:
        ranks = ", with every numeric variable first ranked" if request.method != "pearson" else ""
        yield (
            "Partial correlations were found from the residuals of linear regressions on "
            f"{wording.adjustments(correlated.columns)}{ranks}."
        )
    if columns := correlated.columns:
        yield from wording.data_sentences(request, columns)
    if any(note.code in ("rows_missing", "pairwise_missing") for note in correlated.notes):
        yield "Each correlation used the observations that were complete for it; none were imputed."
    kind = "one-sided " if request.side else ""
    yield (
        f"The {kind}{level_percent(request.level)} confidence intervals (CI) used "
        f"Fisher's z transformation{_ERRORS[request.method]}."
    )
    sides = "Two-sided p-values"
    if request.side:
        claim = f"the correlation {wording.against(correlated)}"
        sides = f"One-sided p-values, for the alternative that {claim},"
    yield f"{sides} came from {_test(correlated)}."
    if len(correlated.groups) == 2:
        yield "The groups were compared on Fisher's z scale, with Zou's interval for a difference."
    elif correlated.groups:
        yield "The groups were compared by a χ² test of equality on Fisher's z scale."
    if len(correlated.pairs.n) > 1:
        yield "P-values are given both as they stand and with Holm's adjustment for multiple tests."
    yield SOFTWARE


def _test(correlated: Correlated) -> str:
    request, pairs = correlated.request, correlated.pairs
    if request.rho:
        return f"a test on that scale against a correlation of {brief(request.rho)}"
    if request.design_options:
        return "a t test on that scale"
    if correlated.statistic == "t":
        return "the t distribution"
    untied = pairs.n[~pairs.tied & ~np.isnan(pairs.p_value)]
    if request.method == "kendall":
        uses = {
            "the exact distribution": (untied <= MOST_FOR_EXACT_KENDALL).any(),
            "the normal approximation": pairs.tied.any() or (untied > MOST_FOR_EXACT_KENDALL).any(),
        }
    else:
        series = (untied > MOST_COUNTED) & (untied <= MOST_FOR_SPEARMAN_SERIES)
        uses = {
            "the exact distribution": (untied <= MOST_COUNTED).any(),
            "an Edgeworth series": series.any(),
            "the t approximation": pairs.tied.any() or (untied > MOST_FOR_SPEARMAN_SERIES).any(),
        }
    ways = [way for way, used in uses.items() if used]
    return " or ".join(ways) + (", as sample size and ties allowed" if len(ways) > 1 else "")


def _results(correlated: Correlated) -> Iterator[str]:
    n, found = correlated.pairs.n, correlated.differences
    rows = correlated.rows + correlated.dropped
    used = n.reshape(len(correlated.groups) or 1, -1).sum(axis=0)
    if used.min() < used.max():
        yield (
            f"Of {rows:,} observations, from {used.min():,.0f} to {used.max():,.0f} were complete "
            "for each pair of variables."
        )
    elif used[0] < rows:
        yield (
            f"Of {rows:,} observations, {rows - used[0]:,.0f} had missing values, which left "
            f"{used[0]:,.0f}."
        )
    else:
        yield f"There were {used[0]:,.0f} observations."
    yield wording.for_a_paper(correlated)
    if warning := wording.warning(correlated, past=True):
        yield warning
    if found and len(n) == 2 and exists(found.p_value[0]):
        first, second = correlated.groups
        yield (
            f"The difference, {second} minus {first}, was {fixed(found.estimate[0], 2)} "
            f"({level_name(correlated.request.level)} "
            f"{wording.limits(found.conf_low[0], found.conf_high[0], 2)})."
        )
