"""Whether two methods of measuring agree."""

from slopewise.analyses.agreement.request import AgreeRequest
from slopewise.analyses.analysis import Analysis, Form

_HELP = """Compare two methods of measuring the same thing.

A is the usual method and B the new one, with a row for each person or specimen. Differences are
B - A. It gives Bland-Altman limits, Deming and Passing-Bablok lines, concordance and the ICC.

\b
slopewise agree example:peakflow wright mini
slopewise agree example:peakflow wright mini --scale ratio --error-ratio 1.5
slopewise agree example:peakflow wright mini --bias-at 250,500
"""

ANALYSES = (
    Analysis(
        name="agreement",
        title="Agreement",
        request=AgreeRequest,
        runner="slopewise.analyses.agreement.result:run",
        exports=("agree", "Agreement"),
        outputs=dict.fromkeys(("json", "report")),
        help=_HELP,
        form=Form("columns", leading=("scale",)),
    ),
)
