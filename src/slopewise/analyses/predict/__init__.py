"""Predictions from a saved model."""

from slopewise.analyses.analysis import Analysis
from slopewise.analyses.predict.request import SavedModelRequest

_HELP = """Predict, with intervals for the mean and for an individual.

MODEL is the file that --save wrote. NEW is a table with the model's predictors. If it has
the outcome too, the model is scored there.

\b
slopewise fit example:birthwt "bwt ~ age + smoke" --save model.json
slopewise predict model.json --at age=30,smoke=yes --at age=40,smoke=no
"""

ANALYSES = (
    Analysis(
        name="predict",
        title="Prediction",
        request=SavedModelRequest,
        runner="slopewise.analyses.predict.result:run",
        exports=("load", "SavedModel"),
        outputs={"rows": "Write every prediction to a file.", "json": None, "report": None},
        help=_HELP,
    ),
)
