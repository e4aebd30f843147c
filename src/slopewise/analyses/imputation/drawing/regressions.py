"""The two regressions of the chained equations. Each draws its parameters, given completed data."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from slopewise.numerics.arrays import Flags, Floats, Indexes

# Lets a column that others determine stay in place. Its share of a fitted value is nothing.
_RIDGE = 1e-10
_LEAST_PIVOT = 1e-4
_MOST_STEPS = 50
# The squared distance from the mode, in standard errors for each parameter, that is close enough.
_CLOSE = 0.01
_INTERCEPT_SD = 100.0
# So that a value for each class in each row stays in the cache.
ROWS_AT_A_TIME = 8_000


class Line(NamedTuple):
    """The columns times `residual` give the last one's residual, whose SD is `sigma`."""

    residual: Floats
    sigma: float


def independent(products: Floats) -> Flags:
    """Which columns add something to those before them."""
    flags: Flags = _factored(products)[0].diagonal() > _LEAST_PIVOT
    return flags


def draw_line(products: Floats, rows: int, rng: Generator) -> Line:
    """From the posterior of the last column's normal regression on the others (Rubin 1987)."""
    lower, lengths = _factored(products)
    rank = (lower.diagonal()[:-1] > _LEAST_PIVOT).sum()
    sigma = lower[-1, -1] / np.sqrt(rng.chisquare(rows - rank))
    return _line(
        lower, lengths, lower[-1, :-1] + sigma * rng.standard_normal(len(lower) - 1), sigma
    )


def best_line(products: Floats, rows: int) -> Line:
    """By least squares."""
    lower, lengths = _factored(products)
    return _line(lower, lengths, lower[-1, :-1], lower[-1, -1] / rows**0.5)


def unscaled_covariance(products: Floats) -> Floats:
    """(XᵀX)⁻¹. A coefficient that the rows cannot estimate has a vast variance."""
    lower, lengths = _factored(products)
    root = np.linalg.inv(lower) / lengths
    covariance: Floats = root.T @ root
    return covariance


def _line(lower: Floats, lengths: Floats, effects: Floats, sigma: float) -> Line:
    coefficients = np.linalg.solve(lower[:-1, :-1].T, effects)
    return Line(np.append(-coefficients, 1) * lengths[-1] / lengths, sigma * lengths[-1])


def _factored(products: Floats) -> tuple[Floats, Floats]:
    lengths = np.sqrt(products.diagonal())
    lengths[lengths == 0] = 1
    scaled = products / lengths / lengths[:, None]
    np.fill_diagonal(scaled, scaled.diagonal() + _RIDGE)
    return np.asarray(np.linalg.cholesky(scaled), float), lengths


class Logit:
    """P(class k | z) ∝ exp(aₖ + sₖᵀBz), where sₖ is class k's column of `scores`.

    Indicator scores make it multinomial. One row of the classes' values makes it an ordered model
    that has the normal and Poisson regressions as special cases, with any shape of histogram.
    A normal prior with SD `spread` keeps B finite where a predictor tells the class perfectly.
    """

    def __init__(self, scores: Floats, sizes: Floats, predictors: int, spread: float) -> None:
        self.scores, slopes = scores, len(scores) * predictors
        self.parameters = np.append(np.log(sizes / sizes.sum()), np.zeros(slopes))
        self.precision = np.repeat([_INTERCEPT_SD**-2, spread**-2], [len(sizes), slopes])

    def log_odds(self, z: Floats, parameters: Floats | None = None) -> Floats:
        """A row for each class. `z` has one for each predictor."""
        intercepts, slopes = np.split(
            self.parameters if parameters is None else parameters, [self.scores.shape[1]]
        )
        odds: Floats = self.scores.T @ (slopes.reshape(len(self.scores), len(z)) @ z)
        odds += intercepts[:, None]
        return odds

    def draw(self, z: Floats, classes: Indexes, rng: Generator) -> None:
        """By the Bayesian bootstrap: the mode under random weights, from Newton's steps.

        A normal approximation to the posterior would make a rare class far too common.
        """
        weights = rng.standard_exponential(len(classes))
        sizes = np.bincount(classes, weights, self.scores.shape[1])
        totals = np.append(sizes, (self.scores[:, classes] * weights) @ z.T)
        parts = [
            (z[:, start : start + ROWS_AT_A_TIME], weights[start : start + ROWS_AT_A_TIME])
            for start in range(0, len(weights), ROWS_AT_A_TIME)
        ]

        def at(parameters: Floats) -> tuple[float, Floats, tuple[Floats, ...]]:
            """The log posterior, its gradient, and each part's probabilities of the classes."""
            logs, expected, shares = zip(
                *(self._expectations(*part, parameters) for part in parts), strict=True
            )
            pull = self.precision * parameters
            return (
                (totals - pull / 2) @ parameters - sum(logs),
                totals - sum(expected) - pull,
                shares,
            )

        height, gradient, shares = at(self.parameters)
        for _ in range(_MOST_STEPS):
            each = (self._information(*part, own) for part, own in zip(parts, shares, strict=True))
            information = sum(each, np.diag(self.precision))
            step = np.linalg.solve(information, gradient)
            while (found := at(self.parameters + step))[0] < height - 1e-6:
                step /= 2
            self.parameters, (height, gradient, shares) = self.parameters + step, found
            if gradient @ np.linalg.solve(information, gradient) < _CLOSE * len(step):
                return

    def _expectations(
        self, z: Floats, weights: Floats, parameters: Floats
    ) -> tuple[float, Floats, Floats]:
        """The log of the normalising sums, the expected statistics, and the probabilities."""
        shares = self.log_odds(z, parameters)
        shares -= (largest := shares.max(axis=0))
        shares /= (sums := np.exp(shares, out=shares).sum(axis=0))
        expected = np.append(shares @ weights, (self.scores @ shares * weights) @ z.T)
        return weights @ (largest + np.log(sums)), expected, shares

    def _information(self, z: Floats, weights: Floats, shares: Floats) -> Floats:
        """The covariance of the sufficient statistics."""
        scores, count, weighted = self.scores, len(shares), shares * weights
        spans = [slice(count + k * len(z), count + (k + 1) * len(z)) for k in range(len(scores))]
        means, totals = scores @ shares, weighted @ z.T
        upper = np.zeros((len(self.precision),) * 2)
        upper[:count, :count] = np.diag(weighted.sum(axis=1)) - weighted @ shares.T
        for one, span in enumerate(spans):
            upper[:count, span] = scores[one][:, None] * totals - (weighted * means[one]) @ z.T
            covariances = (scores[one] * scores[one:]) @ shares - means[one] * means[one:]
            for covariance, other in zip(covariances * weights, spans[one:], strict=True):
                upper[span, other] = (z * covariance) @ z.T
        information: Floats = np.triu(upper) + np.triu(upper, 1).T
        return information


def draw_rows(log_weights: Floats, rng: Generator) -> Indexes:
    """For each column, a row with probability in proportion to its weight."""
    totals = np.exp(log_weights - log_weights.max(axis=0)).cumsum(axis=0)
    rows: Indexes = (totals < rng.random(totals.shape[1]) * totals[-1]).sum(axis=0)
    return rows
