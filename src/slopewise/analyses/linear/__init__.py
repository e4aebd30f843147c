"""Least squares: the fit, its errors and checks, and all that is said of it."""

from slopewise.analyses.analysis import Analysis, Form
from slopewise.analyses.linear.request import FitRequest

_HELP = """Fit a linear model, check it and say what it means.

DATA is a file, a glob of files, - for standard input, or one of example:birthwt,
example:estriol, example:milk and example:calories. FORMULA is as in R.

\b
slopewise fit example:birthwt "bwt ~ age + lwt + race + smoke"
slopewise fit --x 1,2,3,4,5 --y 1,1,2,2,4
"""

ANALYSES = (
    Analysis(
        name="linear",
        title="Linear regression",
        request=FitRequest,
        runner="slopewise.analyses.linear.result:run",
        exports=("lm", "Fit", "CheckedFit"),
        outputs={
            "rows": "Write each row's residual and influence.",
            **dict.fromkeys(("no_checks", "json", "report", "save")),
            **dict.fromkeys(("steps", "derivation", "style", "explain")),
        },
        help=_HELP,
        reader="slopewise.analyses.linear.predictor:linear_from_json",
        form=Form("terms"),
    ),
)
