"""Every pair of a request, estimated."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from slopewise.analyses.effect import records
from slopewise.analyses.effect.estimating import Estimated, estimate_pair
from slopewise.analyses.effect.fitting import Models
from slopewise.analyses.effect.plan import Plan
from slopewise.analyses.effect.subgroups import require_few_levels
from slopewise.notes import Note, distinct


@dataclass(frozen=True, eq=False)
class Study:
    plan: Plan
    pairs: Sequence[Estimated]
    estimates: pl.DataFrame
    tests: pl.DataFrame
    notes: tuple[Note, ...]


def study_of(plan: Plan) -> Study:
    require_few_levels(plan)
    pairs = [estimate_pair(Models(plan, pair, pair.variables)) for pair in plan.pairs()]
    estimates = (line for found in pairs for line in records.estimate_records(found))
    tests = (line for found in pairs for line in records.test_records(found))
    return Study(
        plan,
        pairs,
        records.with_multiplicity(plan, records.frame_of(estimates, records.ESTIMATES)),
        records.frame_of(tests, records.TESTS),
        distinct(*((*found.model.notes, *found.notes()) for found in pairs)),
    )
