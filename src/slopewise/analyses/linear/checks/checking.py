"""All the checks of a fit: verdicts, tests, the refits that its problems call for, and cautions."""

from dataclasses import dataclass

from slopewise.analyses.linear.checks.assessment import Assessment, assess
from slopewise.analyses.linear.checks.cautions import cautions
from slopewise.analyses.linear.checks.departures import Limited
from slopewise.analyses.linear.checks.influential import Influential, influential_rows
from slopewise.analyses.linear.checks.remedies import remedies
from slopewise.analyses.linear.checks.sensitivity import Sensitivity, sensitivity
from slopewise.analyses.linear.checks.stakes import Fragility, fragilities
from slopewise.analyses.linear.checks.subjects import by_subject
from slopewise.analyses.linear.estimator import Estimator
from slopewise.mentions import Mention
from slopewise.notes import Note
from slopewise.numerics.threads import blas_threads_for


@dataclass(frozen=True, eq=False)
class Checks:
    estimator: Estimator
    assessment: Assessment
    sensitivities: list[Sensitivity]
    fragile: list[Fragility]
    notes: tuple[Note, ...]
    influential: Influential | None = None

    @property
    def limit(self) -> Limited | None:
        detail = self.assessment.judgements["normality"].detail
        return detail if isinstance(detail, Limited) else None


def check(estimator: Estimator) -> Checks:
    with blas_threads_for(estimator.fit.tally.rows, estimator.fit.rank):
        return _checks(estimator)


def _checks(estimator: Estimator) -> Checks:
    assessment = assess(estimator, by_subject(estimator.fit))
    refits = [sensitivity(estimator, remedy) for remedy in remedies(estimator, assessment)]
    fragile, influential = [], None
    # A test that a remedy supersedes is not worth calling fragile.
    if assessment.inspection and not any(
        one.matters or one.remedy.kind == "cluster" for one in refits
    ):
        fragile = fragilities(assessment.inspection, estimator.covariance)
        if "outliers" not in assessment.problems:
            influential = influential_rows(assessment.inspection)
    notes = cautions(estimator, assessment, fragile, influential)
    if estimator.fit.sample is None:
        message = (
            "Linearity, independence, normality, equal variance and outliers are checked on the "
            f"residuals, which need the rows. Give them with {Mention('x')} and {Mention('y')}, "
            "or in a file."
        )
        notes = (Note("checks_need_rows", message),)
    return Checks(estimator, assessment, refits, fragile, notes, influential)
