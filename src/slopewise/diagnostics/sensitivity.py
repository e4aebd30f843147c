"""Does a remedy change the conclusion? Compare the refit with the fit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from slopewise.diagnostics.remedies import Remedy
from slopewise.formula.syntax import Node, names_in
from slopewise.inference.covariance import Estimate
from slopewise.inference.effects import Association, associations
from slopewise.inference.estimator import Estimator


class Shift(NamedTuple):
    """A coefficient that means the same in both fits. `place` is its row in the first's table."""

    place: int
    before: Estimate
    after: Estimate
    overturned: bool

    @property
    def distance(self) -> float:
        """How far it moved, in the first fit's standard errors."""
        return abs(self.after.estimate - self.before.estimate) / self.before.std_error

    @property
    def size(self) -> float:
        """Its distance, or the log of the change in its standard error if that is more."""
        if not self.after.std_error > 0:
            return math.inf
        return max(self.distance, abs(math.log(self.after.std_error / self.before.std_error)))


class Retest(NamedTuple):
    """A predictor whose coefficients changed their meaning, judged by its test as a whole."""

    node: Node
    p_before: float
    after: Association
    overturned: bool


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """`shifts` has any overturned coefficients first, then the rest by how far they moved."""

    remedy: Remedy
    shifts: list[Shift]
    retests: list[Retest]

    @property
    def overturns(self) -> bool:
        """Whether some test changes sides, or some clear estimate changes sign."""
        return any(shift.overturned for shift in self.shifts) or any(
            retest.overturned for retest in self.retests
        )

    @property
    def resizes(self) -> bool:
        """Whether some estimate moves by more than its standard error."""
        return any(shift.distance > 1 for shift in self.shifts)

    @property
    def reshapes(self) -> bool:
        """A wrong form misdescribes the association, even where no test changes sides."""
        return self.remedy.kind in ("curve", "interaction", "log")

    @property
    def matters(self) -> bool:
        return self.remedy.refit is None or self.overturns or self.resizes or self.reshapes


def sensitivity(remedy: Remedy) -> Sensitivity:
    before, after = remedy.before, remedy.refit
    if after is None:
        return Sensitivity(remedy, [], [])
    design = before.fit.design
    rescaled = after.fit.design.terms.outcome != design.terms.outcome
    changed = set(design.predictors if rescaled else names_in(*remedy.subjects))
    shifts = [] if rescaled else list(_shifts(before, after, changed))
    shifts.sort(key=lambda shift: (not shift.overturned, -shift.size))
    return Sensitivity(remedy, shifts, list(_retests(before, after, changed)) if changed else [])


def _shifts(before: Estimator, after: Estimator, changed: set[str]) -> Iterator[Shift]:
    """The intercept counts only if it is all there is."""
    design, alpha = before.fit.design, 1 - before.request.level
    layout, refitted = design.layout, dict(zip(after.terms, after.coefficients.rows(), strict=True))
    rows = zip(layout.columns[design.shown], before.terms, before.coefficients.rows(), strict=True)
    for place, (column, name, old) in enumerate(rows):
        if column.picks:
            same_meaning = not any(
                changed & set(v.columns) for v in layout.variables_of(column.term)
            )
        else:
            same_meaning = not layout.spans
        if same_meaning and name in refitted and old.std_error > 0:
            new, was_clear = refitted[name], old.p_value < alpha
            is_clear = new.p_value < alpha or (new.std_error == 0 and new.estimate != 0)
            reverses = was_clear and not old.estimate * new.estimate > 0
            yield Shift(place, old, new, reverses or was_clear != is_clear)


def _retests(before: Estimator, after: Estimator, changed: set[str]) -> Iterator[Retest]:
    alpha = 1 - before.request.level
    earlier = {found.predictor.node: found.test.p_value for found in associations(before)}
    for found in associations(after):
        node = found.predictor.node
        if node in earlier and changed.intersection(names_in(node)):
            is_clear = found.test.p_value < alpha or after.fit.solved.exact_fit
            yield Retest(node, earlier[node], found, (earlier[node] < alpha) != is_clear)
