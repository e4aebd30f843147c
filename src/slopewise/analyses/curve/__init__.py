"""Non-linear curves, by least squares."""

from slopewise.analyses.analysis import Analysis, Form
from slopewise.analyses.curve.catalogue import NAMED_CURVES
from slopewise.analyses.curve.request import CurveRequest

_NAMED = "\n".join(f"  {name + '(x)':<23} {one.expression}" for name, one in NAMED_CURVES.items())
_HELP = f"""Fit a non-linear curve by least squares.

FORMULA is one of the named curves below, or any expression with --start values.

\b
slopewise curve assay.csv "response ~ dose_response(dose)" --inverse 0.5
slopewise curve example:birthwt "bwt ~ a * lwt^b" --start a=1000,b=0.2

\b
Named curves:
{_NAMED}
"""
_TITLES = {name: curve.title for name, curve in NAMED_CURVES.items()}

ANALYSES = (
    Analysis(
        name="curve",
        title="Non-linear curve",
        request=CurveRequest,
        runner="slopewise.analyses.curve.result:run",
        exports=("curve", "CurveFit"),
        outputs={
            "rows": "Write each row's residual and influence.",
            **dict.fromkeys(("no_checks", "json", "report", "save")),
        },
        help=_HELP,
        reader="slopewise.analyses.curve.predictor:curve_from_json",
        form=Form("expression", presets=_TITLES),
    ),
)
