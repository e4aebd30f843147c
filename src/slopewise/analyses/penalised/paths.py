"""The penalised coefficients along a path of λ, and the choice of λ by cross-validation.

They minimise RSS/2n + λ(α‖b‖₁ + (1 − α)‖b‖²/2s), as in glmnet (Friedman, Hastie and Tibshirani,
2010). The columns are standardised within the training rows, s is the outcome's SD there, and SDs
divide by n.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.numerics.elastic_net import solve_path
from slopewise.numerics.folded import Folded
from slopewise.numerics.quadratics import Quadratic


@dataclass(frozen=True, eq=False)
class Penalty:
    """`mix` is α. `free` flags the model columns that the user left unpenalised."""

    mix: float
    free: Flags
    intercept: bool

    @property
    def factor(self) -> float:
        """glmnet scales its penalty factors to average 1, so freeing some raises the others."""
        predictors = len(self.free) - 2
        return predictors / (predictors - int(self.free.sum()))


@dataclass(frozen=True, eq=False)
class Path:
    """`coefficients[i]` belong to `columns` at the ith λ, and all other columns have zeros.

    The constant is first. Like the columns, its coefficient is measured from the data's origin.
    """

    columns: Indexes
    coefficients: Floats

    def errors(self, outcome: int) -> tuple[Indexes, Floats]:
        """Columns, and for each λ the mix of them that is a row's error."""
        ones = np.ones((len(self.coefficients), 1))
        return np.append(self.columns, outcome), np.hstack([-self.coefficients, ones])


@dataclass(frozen=True, eq=False)
class Training:
    """Some folds, standardised, with the `free` columns regressed out of the `penalised` ones.

    `centres` and `scales` cover every model column. `regressions` is as `Gram.given` has it.
    """

    penalty: Penalty
    problem: Quadratic
    free: Indexes
    penalised: Indexes
    centres: Floats
    scales: Floats
    regressions: Floats

    @staticmethod
    def of(data: Folded, penalty: Penalty, without: Collection[int] = ()) -> "Training":
        means, mean_squares = data.moments(without)
        scales = np.sqrt((mean_squares - means**2).clip(0))
        noise = 3e-7 * np.sqrt(mean_squares) + 4e-16 * abs(means + data.origin)
        scales[scales <= noise] = 0
        centres = means if penalty.intercept else np.zeros(len(means))
        if not penalty.intercept:
            scales[-1] = np.sqrt(mean_squares[-1])
        scales[-1] = scales[-1] or 1
        varying = np.flatnonzero(scales[:-1])
        free, penalised = varying[penalty.free[varying]], varying[~penalty.free[varying]]
        order = np.concatenate([free, penalised, [len(means) - 1]])
        problem = data.standardised(without, order, centres[order], scales[order])
        regressions = np.zeros((0, len(order)))
        if len(free):
            problem, regressions = problem.given(len(free))
        return Training(penalty, problem, free, penalised, centres, scales, regressions)

    @property
    def largest_lambda(self) -> float:
        """The least λ that drops every column. Ridge has none, and borrows that of α = 0.001."""
        pull = abs(self.problem.scores).max(initial=0) * self.scales[-1]
        return float(pull / max(self.penalty.mix, 1e-3) / self.penalty.factor)

    def path(self, lambdas: Floats) -> Path:
        strengths = lambdas * self.penalty.factor / self.scales[-1]
        active, shrunk = solve_path(self.problem, strengths, self.penalty.mix)
        unshrunk = self.regressions[:, -1] - shrunk @ self.regressions[:, active].T
        columns = np.concatenate([self.free, self.penalised[active]])
        slopes = np.hstack([unshrunk, shrunk]) * (self.scales[-1] / self.scales[columns])
        constant = self.centres[-1] - slopes @ self.centres[columns]
        return Path(np.append(0, columns), np.column_stack([constant, slopes]))


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """The cross-validated mean squared error at each λ, and its standard error."""

    mse: Floats
    std_error: Floats

    @staticmethod
    def of(tests: Iterable[tuple[Floats, Floats]], n: int) -> "ErrorCurve":
        """From each fold's squared errors and their weights, for `n` observations in all.

        The standard error comes from the spread among folds or, as in cv.glmnet, among the
        observations if there are under three to a fold.
        """
        errors, weights = (list(part) for part in zip(*tests, strict=True))
        if n >= 3 * len(errors):
            errors = [(e @ w / w.sum())[:, None] for e, w in zip(errors, weights, strict=True)]
            weights, n = [w.sum(keepdims=True) for w in weights], len(errors)
        every, shares = np.hstack(errors), np.concatenate(weights)
        shares = shares / shares.sum()
        mse, size = every @ shares, every.max() or 1
        return ErrorCurve(
            mse, size * np.sqrt(((every - mse[:, None]) / size) ** 2 @ shares / (n - 1))
        )

    @property
    def best(self) -> int:
        """The place of the least error. Among ties, the largest λ."""
        return int(self.mse.argmin())

    @property
    def within_one_se(self) -> int:
        return int((self.mse <= self.mse[self.best] + self.std_error[self.best]).argmax())
