"""Repeated measures: fits and correlations in which each person is their own control."""

from slopewise.analyses.analysis import Analysis
from slopewise.analyses.within.request import WithinCorrRequest, WithinRequest
from slopewise.mentions import Mention

_NO_INTERCEPTS = (
    f"{Mention('save')}, {Mention('steps')} and {Mention('style')} need every coefficient, and "
    f"{Mention('within')} absorbs the intercepts. With few levels, put factor(COLUMN) in the "
    "formula instead."
)

ANALYSES = (
    Analysis(
        name="within",
        title="Repeated measures",
        request=WithinRequest,
        runner="slopewise.analyses.within.result:run",
        exports=("WithinFit",),
        outputs=dict.fromkeys(("rows", "no_checks", "json", "report")),
        chosen_by=("within",),
        no_other_outputs=_NO_INTERCEPTS,
    ),
    Analysis(
        name="within_correlation",
        title="Repeated-measures correlation",
        request=WithinCorrRequest,
        runner="slopewise.analyses.within.correlation.result:run",
        exports=("WithinCorrelations",),
        outputs=dict.fromkeys(("json", "report")),
        chosen_by=("within",),
        no_other_outputs=f"{Mention('steps')} are for Pearson's r of independent pairs.",
    ),
)
