"""Correlations: Pearson, Spearman, Kendall and partial."""

from slopewise.analyses.analysis import Analysis, Form
from slopewise.analyses.correlation.request import CorrRequest

_HELP = """Correlations: Pearson, Spearman, Kendall and partial.

A COLUMN is a name or an expression, such as "log(dose)". With none, every numeric column is
used. Each pair uses its own complete rows.

\b
slopewise corr example:birthwt lwt bwt --adjust "age + race"
slopewise corr example:birthwt age lwt bwt --method spearman
slopewise corr --r 0.45 --n 30
"""

ANALYSES = (
    Analysis(
        name="correlation",
        title="Correlation",
        request=CorrRequest,
        runner="slopewise.analyses.correlation.result:run",
        exports=("corr", "Correlations"),
        outputs=dict.fromkeys(("json", "steps", "report")),
        help=_HELP,
        form=Form("columns", leading=("method",)),
    ),
)
