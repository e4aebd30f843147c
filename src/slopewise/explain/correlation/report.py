"""A report on correlations, with Methods and Results paragraphs to paste into a paper."""

from collections.abc import Iterator, Sequence

from slopewise.document.blocks import Block, Document
from slopewise.document.numbers import brief, fixed
from slopewise.explain.correlation import prose, screen
from slopewise.explain.correlation.figures import correlation_figures
from slopewise.explain.correlation.r_code import correlation_script
from slopewise.explain.phrases import level_percent
from slopewise.explain.report.sections import (
    SOFTWARE,
    appendix_blocks,
    closing_blocks,
    paper_blocks,
)
from slopewise.explain.tables import level_name
from slopewise.models.correlation.analysis import Analysis
from slopewise.models.correlation.coefficients import (
    MOST_FOR_EXACT_KENDALL,
    MOST_FOR_SPEARMAN_SERIES,
)
from slopewise.notes import counted, listing
from slopewise.numerics.ranks import MOST_COUNTED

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


def correlation_report(analysis: Analysis, appendices: Sequence[Document] = ()) -> Document:
    blocks: list[Block] = [
        screen.finding_block(analysis),
        *correlation_figures(analysis),
        *screen.table_blocks(analysis, _MOST_ROWS),
        *screen.line_blocks(analysis),
        *screen.remark_blocks(analysis),
        *paper_blocks(_methods(analysis), _results(analysis)),
        *closing_blocks(analysis.notes, analysis.request, correlation_script(analysis)),
        *appendix_blocks(appendices),
    ]
    return Document(screen.title(analysis), blocks)


def _methods(analysis: Analysis) -> Iterator[str]:
    request, names = analysis.request, prose.labels(analysis)
    among = "between" if len(names) == 2 else "between each pair of"
    within = f", within each level of {prose.group_label(analysis)}," if request.by else ""
    given = "" if analysis.columns else ", from summary statistics"
    yield (
        f"The association {among} {listing(names, most=30)}{within} was measured by "
        f"{_COEFFICIENTS[request.method]}{given}."
    )
    if request.adjust:
        ranks = ", with every numeric variable first ranked" if request.method != "pearson" else ""
        yield (
            "Partial correlations were found from the residuals of linear regressions on "
            f"{prose.adjustments(analysis)}{ranks}."
        )
    yield from (f"The variable {definition} was derived." for definition in request.derive)
    if request.where:
        yield f"The analysis was restricted to observations where {request.where}."
    if request.exclude:
        rows = sorted(set(request.exclude))
        yield f"The analysis excluded {counted(len(rows), 'row')} of the data ({listing(rows)})."
    if any(note.code in ("rows_missing", "pairwise_missing") for note in analysis.notes):
        yield "Each correlation used the observations that were complete for it; none were imputed."
    yield (
        f"The {level_percent(request.level)} confidence intervals (CI) used "
        f"Fisher's z transformation{_ERRORS[request.method]}."
    )
    yield f"Two-sided p-values came from {_test(analysis)}."
    if len(analysis.groups) == 2:
        yield "The groups were compared on Fisher's z scale, with Zou's interval for a difference."
    elif analysis.groups:
        yield "The groups were compared by a χ² test of equality on Fisher's z scale."
    if len(analysis.pairs.n) > 1:
        yield "P-values are given both as they stand and with Holm's adjustment for multiple tests."
    yield SOFTWARE


def _test(analysis: Analysis) -> str:
    request, pairs = analysis.request, analysis.pairs
    if request.rho:
        return f"a test on that scale against a correlation of {brief(request.rho)}"
    if analysis.statistic == "t":
        return "the t distribution"
    untied = pairs.n[~pairs.tied & (pairs.p_value >= 0)]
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


def _results(analysis: Analysis) -> Iterator[str]:
    n, found, rows = analysis.pairs.n, analysis.differences, analysis.rows + analysis.dropped
    used = n.reshape(len(analysis.groups) or 1, -1).sum(axis=0)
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
    yield prose.finding(analysis, most=3, with_n=len(n) > 1)
    if found and len(n) == 2 and found.p_value[0] >= 0:
        first, second = analysis.groups
        yield (
            f"The difference, {second} minus {first}, is {fixed(found.estimate[0], 2)} "
            f"({level_name(analysis.request.level)} "
            f"{prose.limits(found.conf_low[0], found.conf_high[0], 2)})."
        )
