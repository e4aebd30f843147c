"""A separate line, correlation or curve for each level of a column, shown side by side."""

from slopewise.analyses.analysis import Analysis
from slopewise.analyses.each.request import EachCorrRequest, EachCurveRequest, EachFitRequest
from slopewise.mentions import Mention

_ONE_MODEL = (
    f"A saved model, another program's layout and a full worked solution are for one model, and "
    f"{Mention('each')} fits several. Choose one level with {Mention('where')} instead."
)
_RUNNER = "slopewise.analyses.each.result:run"
_OF_A_MODEL = dict.fromkeys(("rows", "no_checks", "json", "report"))

ANALYSES = (
    Analysis(
        name="each",
        title="A regression for each level",
        request=EachFitRequest,
        runner=_RUNNER,
        exports=("Each",),
        outputs=_OF_A_MODEL | {"steps": None},
        chosen_by=("each",),
        no_other_outputs=_ONE_MODEL,
    ),
    Analysis(
        name="each_correlation",
        title="Correlations for each level",
        request=EachCorrRequest,
        runner=_RUNNER,
        exports=(),
        outputs=dict.fromkeys(("json", "report")),
        chosen_by=("each",),
        no_other_outputs=_ONE_MODEL,
    ),
    Analysis(
        name="each_curve",
        title="A curve for each level",
        request=EachCurveRequest,
        runner=_RUNNER,
        exports=(),
        outputs=_OF_A_MODEL,
        chosen_by=("each",),
        no_other_outputs=_ONE_MODEL,
    ),
)
