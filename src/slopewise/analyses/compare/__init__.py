"""Linear models compared on the same rows."""

from slopewise.analyses.analysis import Analysis, Form
from slopewise.analyses.compare.request import CompareRequest

_HELP = """Compare linear models of one outcome, on the rows that they can all use.

\b
slopewise compare example:birthwt "bwt ~ age" "bwt ~ age + smoke + race"
slopewise compare example:birthwt "bwt ~ age" "bwt ~ age + lwt" --steps
"""

ANALYSES = (
    Analysis(
        name="compare",
        title="Comparison of models",
        request=CompareRequest,
        runner="slopewise.analyses.compare.result:run",
        exports=("compare", "Comparison"),
        outputs=dict.fromkeys(("json", "report", "steps", "style", "explain")),
        help=_HELP,
        form=Form("formulas"),
    ),
)
