"""Judge one fit: its verdicts, with the classical tests beneath them."""

from collections.abc import Mapping
from dataclasses import dataclass

from slopewise.analyses.linear.checks.classical import Test, classical_tests, gains
from slopewise.analyses.linear.checks.evidence import Survey, survey
from slopewise.analyses.linear.checks.independence import durbin_watson
from slopewise.analyses.linear.checks.verdicts import (
    CHECKS,
    Judgement,
    Obstacle,
    collinearity,
    judge,
)
from slopewise.analyses.linear.estimator import Estimator

_TESTS = ("shapiro_wilk", "breusch_pagan", "reset", "outlier")


@dataclass(frozen=True, eq=False)
class Assessment:
    """There is no `survey` of a fit from sums, or of one with no error."""

    judgements: Mapping[str, Judgement]
    tests: Mapping[str, Test]
    survey: Survey | None = None

    @property
    def problems(self) -> list[str]:
        return [
            check for check, judgement in self.judgements.items() if judgement.verdict == "problem"
        ]


def assess(estimator: Estimator) -> Assessment:
    fit = estimator.fit
    if fit.sample is None or not fit.mean_square > 0:
        obstacle: Obstacle = "no_rows" if fit.sample is None else "no_error"
        judgements = dict.fromkeys(CHECKS, Judgement("cannot tell", obstacle))
        return Assessment(
            judgements | {"collinearity": collinearity(fit)}, dict.fromkeys(_TESTS, Test())
        )
    found = survey(fit)
    reset, *others = gains(found)
    tests = classical_tests(found, reset)
    if fit.request.order:
        tests["durbin_watson"] = durbin_watson(fit)
    return Assessment(
        judge(found, others, tests.get("durbin_watson"), estimator.covariance), tests, found
    )
