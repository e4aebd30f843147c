"""Planning a study: its size, its power, or the smallest effect that it can detect."""

from slopewise.analyses.analysis import Analysis
from slopewise.analyses.power.request import PowerRequest

_HELP = """Plan a study: how many people, or how much power.

Give the effect that matters, to find n. Add --n to find the power instead. Give --n and no
effect, to find the smallest that can be detected. --report draws the power curve.

\b
slopewise power --difference 5 --sd 15 --baseline-r 0.6 --dropout 0.1
slopewise power --r 0.3
slopewise power --slope 0.5 --sd 12 --sd-x 8 --n 100
slopewise power --r2 0.25 --tested 2 --predictors 6 --n 150
"""

ANALYSES = (
    Analysis(
        name="power",
        title="Sample size and power",
        request=PowerRequest,
        runner="slopewise.analyses.power.result:run",
        exports=("power", "Power"),
        outputs=dict.fromkeys(("json", "report")),
        help=_HELP,
    ),
)
