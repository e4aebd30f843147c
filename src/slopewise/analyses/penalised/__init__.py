"""Ridge, the lasso and the elastic net."""

from slopewise.analyses.analysis import Analysis, Form
from slopewise.analyses.penalised.request import PenalisedRequest
from slopewise.mentions import Mention

_NO_FORMULAS = (
    f"{Mention('steps')}, {Mention('style')} and {Mention('rows')} rest on least squares' "
    "formulas for errors and leverage, which do not hold for a penalised fit."
)

ANALYSES = (
    Analysis(
        name="penalised",
        title="Ridge and lasso",
        request=PenalisedRequest,
        runner="slopewise.analyses.penalised.result:run",
        exports=("PenalisedFit",),
        outputs=dict.fromkeys(("no_checks", "json", "report", "save")),
        chosen_by=("penalty",),
        no_other_outputs=_NO_FORMULAS,
        reader="slopewise.analyses.penalised.predictor:penalised_from_json",
        form=Form("terms", leading=("penalty",)),
    ),
)
