"""Does a remedy change the conclusion? Compare the refit with the fit."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from slopewise.analyses.linear.checks.remedies import Remedy
from slopewise.analyses.linear.estimator import Estimator
from slopewise.design.design import Design
from slopewise.effects.associations import MOST_PREDICTORS, Association, association
from slopewise.effects.covariates import Covariate, exposure_among, predictors_of
from slopewise.effects.estimates import Estimate
from slopewise.formula.syntax import Node, names_in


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
    """`shifts` has any overturned coefficients first, then the rest by how far they moved.

    With an exposure, only what concerns it counts. A remedy `reshapes` if the first fit's form
    misdescribed the association, even where no test changes sides.
    """

    remedy: Remedy
    shifts: list[Shift]
    retests: list[Retest]
    reshapes: bool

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
    def matters(self) -> bool:
        return self.remedy.refit is None or self.overturns or self.resizes or self.reshapes


def sensitivity(remedy: Remedy) -> Sensitivity:
    before, after = remedy.before, remedy.refit
    if after is None:
        return Sensitivity(remedy, [], [], reshapes=False)
    design, exposure = before.fit.design, before.request.exposure
    rescaled = after.fit.design.terms.outcome != design.terms.outcome
    changed = set(names_in(*remedy.subjects))
    every = predictors_of(before.fit)
    reformed = {t for p in every if rescaled or changed & set(names_in(p.node)) for t in p.terms}
    of_interest = [exposure_among(before.fit, every, exposure)] if exposure else every
    # One column of a curve means nothing alone, and a main effect moves with its partner's form.
    whole = [p for p in of_interest if reformed.intersection(p.terms) or _is_curve(design, p)]
    apart = {term for predictor in of_interest for term in predictor.terms}
    apart -= {
        term for predictor in every if _is_curve(design, predictor) for term in predictor.terms
    }
    apart -= {term for predictor in whole for term in predictor.terms}
    shifts = [] if rescaled else list(_shifts(before, after, apart if every else {-1}))
    shifts.sort(key=lambda shift: (not shift.overturned, -shift.size))
    concerned = any(reformed.intersection(predictor.terms) for predictor in of_interest)
    reshapes = remedy.kind in ("curve", "interaction", "log") and (concerned or rescaled)
    return Sensitivity(remedy, shifts, list(_retests(before, after, whole)), reshapes)


def _is_curve(design: Design, predictor: Covariate) -> bool:
    return sum(design.layout.variables[index].width for index in predictor.variables) > 1


def _shifts(before: Estimator, after: Estimator, terms: Collection[int]) -> Iterator[Shift]:
    design, alpha = before.fit.design, 1 - before.request.level
    refitted = dict(zip(after.terms, after.coefficients.rows(), strict=True))
    columns = design.layout.columns[design.shown]
    rows = zip(columns, before.terms, before.coefficients.rows(), strict=True)
    for place, (column, name, old) in enumerate(rows):
        if column.term in terms and name in refitted and old.std_error > 0:
            new, was_clear = refitted[name], old.p_value < alpha
            is_clear = new.p_value < alpha or (new.std_error == 0 and new.estimate != 0)
            reverses = was_clear and not old.estimate * new.estimate > 0
            yield Shift(place, old, new, reverses or was_clear != is_clear)


def _retests(before: Estimator, after: Estimator, chosen: Sequence[Covariate]) -> Iterator[Retest]:
    alpha, every = 1 - before.request.level, predictors_of(after.fit)
    refitted = {predictor.node: predictor for predictor in every}
    for predictor in chosen[:MOST_PREDICTORS]:
        if predictor.node in refitted:
            p = before.test_terms(predictor.terms).p_value
            found = association(after, refitted[predictor.node], every)
            is_clear = found.test.p_value < alpha or after.fit.least_squares.exact_fit
            yield Retest(predictor.node, p, found, (p < alpha) != is_clear)
