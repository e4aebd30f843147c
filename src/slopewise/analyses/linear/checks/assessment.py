"""Judge one fit: its verdicts, with the classical tests beneath them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from slopewise.analyses.linear.checks.additions import Test
from slopewise.analyses.linear.checks.classical import classical_tests
from slopewise.analyses.linear.checks.departures import Judgement, Obstacle
from slopewise.analyses.linear.checks.gathering import Inspection, inspected
from slopewise.analyses.linear.checks.independence import cluster_test, durbin_watson
from slopewise.analyses.linear.checks.subjects import are_subjects
from slopewise.analyses.linear.checks.verdicts import CHECKS, collinearity, judge
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit

_TESTS = ("shapiro_wilk", "breusch_pagan", "reset", "outlier")


@dataclass(frozen=True, eq=False)
class Assessment:
    """There is no `inspection` of a fit from sums, or of one with no error.

    `subject` is a column that the request did not name, but that seems to identify subjects.
    """

    judgements: Mapping[str, Judgement]
    tests: Mapping[str, Test]
    inspection: Inspection | None = None
    subject: str | None = None

    @property
    def problems(self) -> list[str]:
        return [
            check for check, judgement in self.judgements.items() if judgement.verdict == "problem"
        ]


def assess(estimator: Estimator, by_subject: Sequence[LinearFit] = ()) -> Assessment:
    """`by_subject` has the same model, clustered by each column that may identify subjects."""
    fit = estimator.fit
    if fit.sample is None or not fit.mean_square > 0:
        obstacle: Obstacle = "no_rows" if fit.sample is None else "no_error"
        judgements = dict.fromkeys(CHECKS, Judgement("cannot tell", obstacle))
        return Assessment(
            judgements | {"collinearity": collinearity(fit)}, dict.fromkeys(_TESTS, Test())
        )
    grouped = max(filter(_has_subjects, map(inspected, by_subject)), key=_likeness, default=None)
    found = grouped if grouped and grouped.fit.n == fit.n else inspected(fit)
    tests = classical_tests(found)
    if fit.request.order:
        tests["durbin_watson"] = durbin_watson(fit)
    serial, covariance = tests.get("durbin_watson"), estimator.covariance
    judgements = judge(found, serial, covariance, grouped or found)
    return Assessment(judgements, tests, found, grouped.fit.request.cluster if grouped else None)


def _has_subjects(found: Inspection) -> bool:
    if found.clusters is None or not are_subjects(len(found.clusters.keys), found.fit.tally.rows):
        return False
    return not math.isnan(_likeness(found))


def _likeness(found: Inspection) -> float:
    """What clustering adds to the variance of a mean. Of nested groupings, the widest adds most."""
    assert found.clusters is not None
    return (found.fit.n / len(found.clusters.keys) - 1) * cluster_test(found.fit, found.clusters)[1]
