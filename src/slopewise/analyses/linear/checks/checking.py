"""All the checks of a fit: verdicts, tests, the refits that its problems call for, and cautions."""

from dataclasses import dataclass

from slopewise.analyses.linear.checks.assessment import Assessment, assess
from slopewise.analyses.linear.checks.cautions import cautions
from slopewise.analyses.linear.checks.remedies import remedies
from slopewise.analyses.linear.checks.sensitivity import Sensitivity, sensitivity
from slopewise.analyses.linear.estimator import Estimator
from slopewise.mentions import Mention
from slopewise.notes import Note


@dataclass(frozen=True, eq=False)
class Checks:
    estimator: Estimator
    assessment: Assessment
    sensitivities: list[Sensitivity]
    notes: tuple[Note, ...]


def check(estimator: Estimator) -> Checks:
    assessment = assess(estimator)
    refits = [sensitivity(remedy) for remedy in remedies(estimator, assessment)]
    notes = cautions(estimator, assessment.survey) if assessment.survey else ()
    if estimator.fit.sample is None:
        message = (
            "Linearity, independence, normality, equal variance and outliers are checked on the "
            f"residuals, which need the rows. Give them with {Mention('x')} and {Mention('y')}, "
            "or in a file."
        )
        notes = (Note("checks_need_rows", message),)
    return Checks(estimator, assessment, refits, notes)
