"""Made-up data for learning: samples from a stated model, and practice problems."""

from slopewise.analyses.analysis import Analysis, Form
from slopewise.analyses.teaching.request import ClassSetRequest, ExerciseRequest, SimulateRequest

_SIMULATE = """Draw samples from a stated model.

MODEL gives the outcome's mean, and random error is added to it. With --repeats, see how the
estimates vary, how often intervals hold the truth, and the power. --report draws the pictures.

\b
slopewise simulate "sbp = 6 * age" --sd 5 --x "age = 1:10" --rows sample.csv
slopewise simulate "sbp = 6 * age" --sd 5 --repeats 1000 --violate independence
"""
_EXERCISE = """Write a practice problem and its worked key.

The data is invented, and easy to work by hand. An exercise's number is its seed. With --students,
each student gets a different problem, and the seed stays with the teacher.

\b
slopewise exercise --seed 7
slopewise exercise --seed 7 --answers
slopewise exercise --seed 7 --report problem.docx --key key.docx
slopewise exercise --students 30 --predictors 2 --report sheets.docx --key key.docx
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
            "rows": "Write the problem's data.",
            **dict.fromkeys(("json", "answers", "key")),
        },
        help=_EXERCISE,
    ),
    Analysis(
        name="class_set",
        title="Class set of exercises",
        request=ClassSetRequest,
        runner="slopewise.analyses.teaching.class_set:run",
        exports=(),
        outputs=dict.fromkeys(("report", "rows", "json", "answers", "key")),
        chosen_by=("students",),
        form=Form("options", leading=("students", "predictors", "n", "given", "seed", "student")),
    ),
)
