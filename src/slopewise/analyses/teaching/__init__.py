"""Made-up data for learning: samples from a stated model, and practice problems."""

from slopewise.analyses.analysis import Analysis
from slopewise.analyses.teaching.request import ExerciseRequest, SimulateRequest

_SIMULATE = """Draw samples from a stated model.

MODEL gives the outcome's mean, and random error is added to it. With --repeats, see how the
estimates vary, how often intervals hold the truth, and the power. --report draws the pictures.

\b
slopewise simulate "sbp = 6 * age" --sd 5 --x "age = 1:10" --rows sample.csv
slopewise simulate "sbp = 6 * age" --sd 5 --repeats 1000 --violate independence
"""
_EXERCISE = """Write a practice problem and its worked key.

The data is invented, and easy to work by hand. An exercise's number is its seed.

\b
slopewise exercise --seed 7
slopewise exercise --seed 7 --answers
slopewise exercise --seed 7 --report problem.docx --key key.docx
"""

ANALYSES = (
    Analysis(
        name="simulate",
        title="Simulation",
        request=SimulateRequest,
        runner="slopewise.analyses.teaching.result:run_simulation",
        exports=("simulate",),
        outputs={
            "rows": "Write the sample, or the first of them.",
            **dict.fromkeys(("json", "report")),
        },
        help=_SIMULATE,
    ),
    Analysis(
        name="exercise",
        title="Exercise",
        request=ExerciseRequest,
        runner="slopewise.analyses.teaching.result:run_exercise",
        exports=("exercise",),
        outputs={
            "report": "Write the problem: .html, .docx, .pdf, .md or .tex.",
            **dict.fromkeys(("json", "answers", "key")),
        },
        help=_EXERCISE,
    ),
)
