"""Does a remedy change the conclusion? Compare its refit with the main model."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from slopewise.analyses.linear.checks.remedies import Remedy
from slopewise.analyses.linear.checks.stakes import of_interest, readable_terms
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.effects.associations import Association, association
from slopewise.effects.covariates import Covariate, predictors_of
from slopewise.effects.estimates import Estimate, exists
from slopewise.formula.syntax import Node


class Shift(NamedTuple):
    """A coefficient that means the same in both fits. `place` is its row in the first's table."""

    place: int
    term: int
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
    """A predictor as a whole. It is `reformed` if its coefficients changed their meaning."""

    before: Association
    after: Association
    change: Literal["test", "sign", "interaction"] | None
    reformed: bool

    @property
    def overturned(self) -> bool:
        return self.change is not None

    @property
    def node(self) -> Node:
        return self.before.predictor.node


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """`shifts` has any overturned coefficients first, then the rest by how far they moved.

    With an exposure, only what concerns it counts. A remedy `reshapes` if the main model's form
    misdescribed the association, even where no test changes sides.
    """

    remedy: Remedy
    shifts: list[Shift]
    retests: list[Retest]
    reshapes: bool

    @property
    def is_comparable(self) -> bool:
        """Whether the two fits have an estimate in common."""
        return bool(self.shifts) or any(not retest.reformed for retest in self.retests)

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
    def widening(self) -> float:
        """The most that any standard error is multiplied by."""
        ratios = (shift.after.std_error / shift.before.std_error for shift in self.shifts)
        return max(filter(exists, ratios), default=1)

    @property
    def matters(self) -> bool:
        return self.remedy.refit is None or self.overturns or self.resizes or self.reshapes


def sensitivity(main: Estimator, remedy: Remedy) -> Sensitivity:
    after = remedy.refit
    if after is None:
        return Sensitivity(remedy, [], [], reshapes=False)
    rescaled = after.fit.design.terms.outcome != main.fit.design.terms.outcome
    retests = list(_retests(main, after, rescaled))
    terms = readable_terms(main.fit) if main.fit.design.terms.terms else {-1}
    terms -= {term for one in retests if one.reformed for term in one.before.predictor.terms}
    shifts = [] if rescaled else list(_shifts(main, after, terms))
    shifts.sort(key=lambda shift: (not shift.overturned, -shift.size))
    reshapes = rescaled or any(one.reformed for one in retests)
    return Sensitivity(remedy, shifts, retests, reshapes)


def _shifts(before: Estimator, after: Estimator, terms: Collection[int]) -> Iterator[Shift]:
    design, alpha = before.fit.design, 1 - before.request.level
    refitted = dict(zip(after.terms, after.coefficients.rows(), strict=True))
    columns, is_sole = design.layout.columns[design.shown], len(of_interest(before.fit)) == 1
    rows = zip(columns, before.terms, before.coefficients.rows(), strict=True)
    for place, (column, name, old) in enumerate(rows):
        if column.term in terms and name in refitted and old.std_error > 0:
            new, was_clear = refitted[name], old.p_value < alpha
            is_clear = new.p_value < alpha or (new.std_error == 0 and new.estimate != 0)
            reverses = was_clear and not old.estimate * new.estimate > 0
            # An interaction, or a factor among several predictors, is reported by its whole test.
            is_claim = column.term >= 0 and (
                len(design.layout.spans[column.term]) == 1
                or (is_sole and len(design.terms.terms[column.term]) == 1)
            )
            yield Shift(
                place, column.term, old, new, is_claim and (reverses or was_clear != is_clear)
            )


def _retests(main: Estimator, refit: Estimator, rescaled: bool) -> Iterator[Retest]:
    alpha, own, every = 1 - main.request.level, predictors_of(main.fit), predictors_of(refit.fit)
    refitted = {predictor.node: predictor for predictor in every}
    for predictor in of_interest(main.fit):
        if (again := refitted.get(predictor.node)) is None:
            continue
        before, after = association(main, predictor, own), association(refit, again, every)
        reformed = rescaled or _form(main.fit, predictor) != _form(refit.fit, again)
        yield Retest(before, after, _change(before, after, alpha, refit.is_exact), reformed)


def _change(
    before: Association, after: Association, alpha: float, is_exact: bool
) -> Literal["test", "sign", "interaction"] | None:
    was_clear = before.test.p_value < alpha
    if was_clear != (after.test.p_value < alpha or is_exact):
        return "test"
    if was_clear and _sign(before) * _sign(after) < 0:
        return "sign"
    if (
        before.interaction
        and after.interaction
        and before.moderator == after.moderator
        and before.averaged_over == after.averaged_over
    ):
        tests = before.interaction.p_value, after.interaction.p_value
        if all(map(exists, tests)) and min(tests) < alpha <= max(tests):
            return "interaction"
    return None


def _sign(found: Association) -> float:
    """0 unless one comparison says it all."""
    return found.effects[0].estimate.estimate if len(found.effects) == found.test.df == 1 else 0


def _form(fit: LinearFit, predictor: Covariate) -> set[frozenset[Node]]:
    terms = fit.design.terms
    return {
        frozenset(terms.variables[k] for k in terms.terms[term])
        for term in predictor.reach(fit.design)
    }
