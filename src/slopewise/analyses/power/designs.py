"""The tests that a study can plan for. Each is an F test, and differs in its noncentrality."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np
from scipy import special

from slopewise.analyses.power.request import PowerRequest
from slopewise.document.numbers import brief
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import counted, listing
from slopewise.numerics.arrays import Floats

# The people in each arm, or at each value of x, or else all of them as one group.
Groups = tuple[int, ...]

_NORMAL_SCORES = np.linspace(-7, 7, 141)
# Past this many times the critical value, a noncentrality gives power 1 to every digit.
_CERTAIN = 1e3
_NEARLY_ONE = 1 - 1e-9


@dataclass(frozen=True)
class PlannedTest(ABC):
    """`effect` is the option that gives the effect's size. The test `needs` and `allows` others."""

    effect: ClassVar[str]
    noun: ClassVar[str]
    needs: ClassVar[tuple[str, ...]] = ()
    allows: ClassVar[tuple[str, ...]] = ()
    # Whether the predictor is drawn from a normal population, and not set by the study.
    observed: ClassVar[bool] = False
    statistic: ClassVar[str] = "t"

    request: PowerRequest

    @property
    def shares(self) -> tuple[Fraction, ...]:
        """The groups' sizes, as multiples of the smallest."""
        return (Fraction(1),)

    @property
    def df(self) -> int:
        return 1

    @property
    def coefficients(self) -> int:
        return 2

    @property
    def largest_effect(self) -> float:
        return math.inf

    @abstractmethod
    def noncentrality(self, effect: float, groups: Groups) -> float:
        """For an observed predictor, it is per unit of Σ(x − x̄)² / var(x)."""

    @abstractmethod
    def r_noncentrality(self) -> str:
        """The same in R, from `effect`, `groups` and `n`."""

    @abstractmethod
    def method(self) -> str:
        """'a two-sided t test'"""

    def assumptions(self) -> Iterator[str]:
        yield from ()

    def sized_for(self, effect: float, power: float) -> PowerRequest:
        """What asks how many people the same study needs, for another effect and power."""
        changes: dict[str, Any] = {self.effect: effect, "n": None, "power": power}
        return replace(self.request, **changes)

    def power(self, effect: float, groups: Groups) -> float:
        n = sum(groups)
        if n <= self.coefficients or not all(groups):
            return 0
        noncentrality = np.array([self.noncentrality(effect, groups)])
        if not self.observed:
            return float(self._chance(noncentrality, n)[0])
        # Σ(x − x̄)² is χ². Averaging over its normal scores is smooth, so even steps suffice.
        squares = special.chdtri(n - 1, special.ndtr(_NORMAL_SCORES))
        chances = self._chance(noncentrality * squares, n)
        return float(np.average(chances, weights=np.exp(-(_NORMAL_SCORES**2) / 2)))

    def _chance(self, noncentrality: Floats, n: int) -> Floats:
        df_residual = n - self.coefficients
        critical = special.fdtri(self.df, df_residual, 1 - self.request.alpha)
        capped = np.minimum(noncentrality, _CERTAIN * self.df * max(critical, 1))
        # Where the chance of a miss underflows, it is NaN.
        miss: Floats = np.asarray(special.ncfdtr(self.df, df_residual, capped, critical))
        return 1 - np.nan_to_num(miss)


class TwoArms(PlannedTest):
    effect, noun = "difference", "difference in means"
    needs, allows = ("sd",), ("baseline_r", "ratio")

    @property
    def shares(self) -> tuple[Fraction, ...]:
        ratio = Fraction(self.request.ratio or 1).limit_denominator(100)
        return (Fraction(1), ratio) if ratio >= 1 else (1 / ratio, Fraction(1))

    @property
    def coefficients(self) -> int:
        return 2 if self.request.baseline_r is None else 3

    def noncentrality(self, effect: float, groups: Groups) -> float:
        left = 1 - (self.request.baseline_r or 0) ** 2
        return (effect / (self.request.sd or 1)) ** 2 / left * math.prod(groups) / sum(groups)

    def r_noncentrality(self) -> str:
        r = self.request.baseline_r
        variance = (
            f"({self.request.sd!r}^2 * (1 - {abs(r)!r}^2))" if r else f"{self.request.sd!r}^2"
        )
        return f"effect^2 / {variance} * prod(groups) / n"

    def method(self) -> str:
        if self.request.baseline_r is None:
            return "a two-sided two-sample t test"
        return "a two-sided test in an analysis of covariance"

    def assumptions(self) -> Iterator[str]:
        yield f"a standard deviation of {brief(self.request.sd)} in each arm"
        if (r := self.request.baseline_r) is not None:
            yield f"a correlation of {brief(r)} between the outcome and its baseline value"


class Correlation(PlannedTest):
    effect, noun, observed = "r", "correlation", True

    @property
    def largest_effect(self) -> float:
        return _NEARLY_ONE

    def noncentrality(self, effect: float, groups: Groups) -> float:
        return effect**2 / (1 - effect**2)

    def r_noncentrality(self) -> str:
        return "effect^2 / (1 - effect^2)"

    def method(self) -> str:
        return "a two-sided test of Pearson's r"

    def assumptions(self) -> Iterator[str]:
        yield "that the two variables are bivariate normal"


class ObservedSlope(PlannedTest):
    effect, noun, observed = "slope", "slope", True
    needs = ("sd", "sd_x")

    def noncentrality(self, effect: float, groups: Groups) -> float:
        ratio = effect * (self.request.sd_x or 1) / (self.request.sd or 1)
        return ratio * ratio

    def r_noncentrality(self) -> str:
        return f"(effect * {self.request.sd_x!r} / {self.request.sd!r})^2"

    def method(self) -> str:
        return "a two-sided t test in a linear regression"

    def assumptions(self) -> Iterator[str]:
        yield f"a residual standard deviation of {brief(self.request.sd)}"
        yield f"a normal predictor with a standard deviation of {brief(self.request.sd_x)}"


class DesignedSlope(PlannedTest):
    effect, noun = "slope", "slope"
    needs = ("sd", "x")

    @property
    def x(self) -> tuple[float, ...]:
        return self.request.x or ()

    @property
    def shares(self) -> tuple[Fraction, ...]:
        return (Fraction(1),) * len(self.x)

    def noncentrality(self, effect: float, groups: Groups) -> float:
        squares = np.dot(groups, (np.array(self.x) - np.average(self.x, weights=groups)) ** 2)
        return float(squares * (effect / (self.request.sd or 1)) ** 2)

    def r_noncentrality(self) -> str:
        x = f"rep(c({', '.join(map(repr, self.x))}), groups)"
        return f"(effect / {self.request.sd!r})^2 * (n - 1) * var({x})"

    def method(self) -> str:
        return "a two-sided t test in a linear regression"

    def assumptions(self) -> Iterator[str]:
        yield f"a residual standard deviation of {brief(self.request.sd)}"
        yield f"a predictor set at {listing(map(brief, self.x), most=12)}"


class AddedTerms(PlannedTest):
    effect, noun, statistic = "r2_change", "gain in R²", "F"
    needs: ClassVar[tuple[str, ...]] = ("r2", "tested", "predictors")

    @property
    def df(self) -> int:
        return self.request.tested or 1

    @property
    def coefficients(self) -> int:
        return (self.request.predictors or 1) + 1

    @property
    def largest_effect(self) -> float:
        return self.request.r2 or 1

    def noncentrality(self, effect: float, groups: Groups) -> float:
        return sum(groups) * effect / (1 - self.largest_effect)

    def r_noncentrality(self) -> str:
        return f"n * effect / (1 - {self.request.r2!r})"

    def method(self) -> str:
        return f"the F test of {counted(self.df, 'term')} in a linear regression"

    def assumptions(self) -> Iterator[str]:
        predictors = counted(self.coefficients - 1, "predictor")
        yield f"a full model with {predictors} and an R² of {brief(self.request.r2)}"


class AllTerms(AddedTerms):
    """With every predictor tested, the gain is the whole of R²."""

    needs, allows = ("tested", "predictors"), ("r2",)

    @property
    def largest_effect(self) -> float:
        return _NEARLY_ONE

    def noncentrality(self, effect: float, groups: Groups) -> float:
        return sum(groups) * effect / (1 - effect)

    def r_noncentrality(self) -> str:
        return "n * effect / (1 - effect)"

    def assumptions(self) -> Iterator[str]:
        yield "a model with no other predictors"

    def sized_for(self, effect: float, power: float) -> PowerRequest:
        return replace(self.request, n=None, power=power, r2_change=effect, r2=None)


_TESTS = (Correlation, TwoArms, ObservedSlope, DesignedSlope, AddedTerms)
_FOR_ANY = ("n", "power", "alpha", "dropout")


def planned_test(request: PowerRequest) -> PlannedTest:
    """The first that takes every option given. With none but n, that is a correlation."""
    given = [name for name in request.chosen() if name not in _FOR_ANY]
    fitting = [one for one in _TESTS if {one.effect, *one.needs, *one.allows}.issuperset(given)]
    if not fitting or not (given or request.n):
        mixed = f"{listing(str(Mention(name)) for name in given)} do not make one test. "
        raise SlopewiseError(
            f"{mixed if given else ''}For two arms, give {Mention('difference')} and "
            f"{Mention('sd')}. For a correlation, {Mention('r')}. For a slope, {Mention('slope')}, "
            f"{Mention('sd')}, and {Mention('sd_x')} or {Mention('x')}. For terms added to a "
            f"model, {Mention('r2_change')}, {Mention('r2')}, {Mention('tested')} and "
            f"{Mention('predictors')}."
        )
    tests_all = request.tested is not None and request.tested == request.predictors
    test = AllTerms(request) if tests_all else fitting[0](request)
    if lacking := [name for name in test.needs if name not in given]:
        named = listing(str(Mention(name)) for name in lacking)
        raise SlopewiseError(f"To plan for a {test.noun}, give {named} too.", lacking[0])
    _require_possible(request)
    return test


def _require_possible(request: PowerRequest) -> None:
    if request.tested == request.predictors and request.r2 not in (None, request.r2_change):
        raise SlopewiseError(
            f"With every predictor tested, the gain in R² is the whole of it. Leave out "
            f"{Mention('r2')}, or count the other terms too in {Mention('predictors')}.",
            "r2",
        )
    for part, whole in (("r2_change", "r2"), ("tested", "predictors")):
        if (getattr(request, part) or 0) > (getattr(request, whole) or math.inf):
            raise SlopewiseError(
                f"{Mention(part)} cannot be more than {Mention(whole)}, which is for the full "
                "model, the tested terms included.",
                part,
            )
    if request.x is not None and len(set(request.x)) < 2:
        raise SlopewiseError(f"A slope needs two or more different values in {Mention('x')}.", "x")
