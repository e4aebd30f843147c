"""Does a remedy change the conclusion? Compare the refit with the fit."""

from dataclasses import dataclass
from typing import NamedTuple

from slopewise.diagnostics.remedies import Remedy
from slopewise.formula.syntax import Node, names_in
from slopewise.inference.covariance import Estimate
from slopewise.inference.effects import Association, associations
from slopewise.inference.estimator import Estimator


class Shift(NamedTuple):
    """A coefficient that means the same in both fits. `index` is its place in the first."""

    index: int
    before: Estimate
    after: Estimate
    overturned: bool

    @property
    def size(self) -> float:
        """The furthest that either end of its interval moved, in the smaller standard error."""
        moves = (
            self.after.conf_low - self.before.conf_low,
            self.after.conf_high - self.before.conf_high,
        )
        error = min(self.before.std_error, self.after.std_error)
        return (
            max(map(abs, moves)) / error if error > 0 and self.after.std_error > 0 else float("inf")
        )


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
        return any(item.overturned for item in (*self.shifts, *self.retests))


def sensitivity(estimator: Estimator, remedy: Remedy) -> Sensitivity:
    if (refit := remedy.refit) is None:
        return Sensitivity(remedy, [], [])
    design, alpha = estimator.fit.design, 1 - estimator.request.level
    rescaled = refit.fit.design.terms.outcome != design.terms.outcome
    changed = set(design.predictors if rescaled else names_in(*remedy.subjects))
    after, layout, shifts = (
        dict(zip(refit.terms, refit.coefficients.rows(), strict=True)),
        design.layout,
        [],
    )
    for index, (name, before) in enumerate(
        zip(estimator.terms, estimator.coefficients.rows(), strict=True)
    ):
        term = layout.columns[index + design.shown.start].term
        if (term < 0 and layout.spans) or name not in after or not before.std_error > 0:
            continue
        if (term < 0 and not rescaled) or (
            term >= 0
            and changed.isdisjoint(c for v in layout.variables_of(term) for c in v.columns)
        ):
            now = after[name]
            reversed_ = before.p_value < alpha and not before.estimate * now.estimate > 0
            exact = now.std_error == 0 and now.estimate != 0
            shifts.append(
                Shift(
                    index,
                    before,
                    now,
                    reversed_ or (before.p_value < alpha) != (exact or now.p_value < alpha),
                )
            )
    shifts.sort(key=lambda shift: (not shift.overturned, -shift.size))
    retests = []
    if changed:
        earlier = {one.predictor.node: one.test.p_value for one in associations(estimator)}
        for one in associations(refit):
            node = one.predictor.node
            if node in earlier and changed.intersection(names_in(node)):
                clear = one.test.p_value < alpha or refit.fit.solved.exact_fit
                retests.append(Retest(node, earlier[node], one, (earlier[node] < alpha) != clear))
    return Sensitivity(remedy, shifts, retests)
