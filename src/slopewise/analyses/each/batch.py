"""Least squares for every group at once. Arrays have the groups along their last axis.

Each group's cross-products about its own means are swept together (Goodnight 1979). That squares
the condition number, so a group that is anywhere near singular or exact is marked as not `sound`,
and is left to the ordinary solver.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.residuals import FULL_LEVERAGE
from slopewise.caching import cached_property
from slopewise.design.design import outcome_of
from slopewise.design.groups import Addends, CentredLayout, GroupMeans, Groups, group_numbers
from slopewise.design.rows import Rows
from slopewise.design.sample import Sample
from slopewise.effects.estimates import Estimates
from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.numerics.distributions import t_critical, t_two_sided
from slopewise.numerics.twofold import rounded

MOST_COLUMNS = 16
# The least share of a column's squares that the others, and its own mean, may leave.
_WEAKEST_PIVOT = 1e-5
_LEAST_VARIATION = 1e-16


@dataclass(frozen=True, eq=False)
class GroupProducts:
    """Each group's weighted cross-products about its means, of all columns but the constant."""

    layout: CentredLayout
    products: Floats
    log_weights: Floats

    @staticmethod
    def of(groups: Groups, sample: Sample) -> "GroupProducts":
        layout = CentredLayout.of(sample.design.layout, GroupMeans.of(groups, sample))
        size = layout.width - 1
        totals = groups.totals(sample, size * (size + 1) // 2 + 1, partial(_products, layout))
        return GroupProducts(layout, _square(totals[:-1], size), totals[-1])

    @property
    def centres(self) -> GroupMeans:
        return self.layout.centres

    @cached_property
    def means(self) -> Floats:
        return (self.centres.means + self.centres.origin[:, None])[1:]

    @cached_property
    def varies(self) -> Flags:
        """For each column and group."""
        squares = self.products.diagonal().T
        # A column of zeros has a mean of 0, but keeps the rounding of its shift to the origin.
        sizes = self.means**2 + self.centres.means[1:] ** 2
        varies: Flags = squares > _LEAST_VARIATION * sizes * self.centres.weights
        return varies


@dataclass(frozen=True, eq=False)
class Batch:
    """`inverse` is of the predictors' cross-products. `sandwich` has the intercept first."""

    sums: GroupProducts
    slopes: Floats
    inverse: Floats
    rss: Floats
    sound: Flags
    sandwich: Floats | None = None

    @property
    def n(self) -> Floats:
        return self.sums.centres.sizes

    @property
    def df(self) -> Floats:
        return self.n - len(self.slopes) - 1

    def coefficients(self, at: Indexes, level: float) -> Estimates:
        """Of these sound groups, one group after another."""
        means, slopes, df = self.sums.means[:, at], self.slopes[:, at], self.df[at]
        values = np.vstack([means[-1] - (means[:-1] * slopes).sum(axis=0), slopes])
        if self.sandwich is None:
            inverse = self.inverse[..., at]
            far = np.einsum("ig,ijg,jg->g", means[:-1], inverse, means[:-1])
            unscaled = np.vstack([1 / self.sums.centres.weights[at] + far, inverse.diagonal().T])
            variances = unscaled * self.rss[at] / df
        else:
            variances = self.sandwich[..., at].diagonal().T
        estimate, error = values.T.ravel(), np.sqrt(variances).T.ravel()
        distinct, which = np.unique(df, return_inverse=True)
        half = t_critical(level, distinct)[which].repeat(len(values)) * error
        statistic, df = estimate / error, df.repeat(len(values))
        p_value = t_two_sided(statistic, df)
        low, high, unpooled = estimate - half, estimate + half, np.full(len(df), np.nan)
        return Estimates(estimate, error, statistic, p_value, low, high, df, unpooled)

    def models(self, at: Indexes, request: FitRequest) -> dict[str, Floats]:
        """The keys of a single fit's `model`."""
        n, df, rss, count = self.n[at], self.df[at], self.rss[at], len(self.slopes)
        total = self.sums.products[-1, -1, at]
        r_squared = 1 - rss / total
        statistic = self._wald(at) if self.sandwich is not None else (total - rss) / rss * df
        statistic = statistic / (count or np.nan)
        likelihood = (self.sums.log_weights[at] - n * (np.log(2 * np.pi * rss / n) + 1)) / 2
        scale = n / self.sums.centres.weights[at] if request.sampling_weights else 1
        if request.sampling_weights:
            likelihood *= np.nan
        return {
            "sigma": np.sqrt(rss / df * scale),
            "r_squared": r_squared,
            "adj_r_squared": r_squared - (1 - r_squared) * count / df,
            "statistic": statistic,
            "df": np.full(len(at), count),
            "df_residual": df.astype(int),
            "p_value": special.fdtrc(count, df, statistic),
            "log_likelihood": likelihood,
            "aic": 2 * (count + 2) - 2 * likelihood,
            "bic": np.log(n) * (count + 2) - 2 * likelihood,
        }

    def _wald(self, at: Indexes) -> Floats:
        assert self.sandwich is not None
        covariance, slopes = self.sandwich[1:, 1:, at], self.slopes[:, at]
        inverse, sound = _swept(covariance, len(slopes))
        return np.where(sound, -np.einsum("ig,ijg,jg->g", slopes, inverse, slopes), np.nan)


def errors_of(request: FitRequest) -> str:
    """The kind of standard error, for a request with no clusters or strata."""
    return request.se or ("HC1" if request.sampling_weights else "classical")


def fit_batch(groups: Groups, sample: Sample, errors: str) -> Batch:
    """Two scans, and a third if the `errors` are HC0 to HC3."""
    sums = GroupProducts.of(groups, sample)
    count = len(sums.products) - 1
    swept, sound = _swept(sums.products, count)
    rss = swept[-1, -1]
    sound &= sums.varies.all(axis=0) & (rss > _WEAKEST_PIVOT * sums.products[-1, -1])
    sound &= sums.centres.sizes > count + 1
    batch = Batch(sums, swept[:-1, -1], -swept[:-1, :-1], rss, sound)
    if errors == "classical":
        return batch
    scores = partial(_scores, batch, {"HC2": 0.5, "HC3": 1.0}.get(errors, 0))
    totals = groups.totals(sample, (count + 1) * (count + 2) // 2 + 1, scores)
    sandwich = _square(totals[:-1], count + 1)
    if errors == "HC1":
        sandwich *= batch.n / np.maximum(batch.df, 1)
    sound = sound & (totals[-1] == 0) & (sandwich.diagonal() > 0).all(axis=1)
    return Batch(sums, batch.slopes, batch.inverse, rss, sound, sandwich)


def _swept(products: Floats, count: int) -> tuple[Floats, Flags]:
    """With the first `count` columns swept, and whether each group's pivots were all strong."""
    swept, sound = products.copy(), np.ones(products.shape[-1], bool)
    for k in range(count):
        strong = swept[k, k] > _WEAKEST_PIVOT * products[k, k]
        sound &= strong
        pivot = np.where(strong, swept[k, k], np.inf)
        ratios = swept[k] / pivot
        swept -= swept[:, k, None] * ratios
        swept[k], swept[:, k], swept[k, k] = ratios, ratios, -1 / pivot
    return swept, sound


def _centred(layout: CentredLayout, rows: Rows) -> Iterator[tuple[slice, Floats]]:
    for part, matrix in layout.matrices(rows.scope, outcome_of(layout.terms, rows.scope)):
        yield part, rounded(matrix.dense)[1:]


def _products(layout: CentredLayout, rows: Rows) -> Iterator[Addends]:
    precise = rows.weights is not None and rows.counts is None
    for part, columns in _centred(layout, rows):
        weights = None if rows.weights is None else rows.weights[part]
        logs = np.log(weights) if precise and weights is not None else None
        yield part, [*_pairwise(columns, weights), logs]


def _scores(batch: Batch, power: float, rows: Rows) -> Iterator[Addends]:
    """Products of each row's pull on its group's coefficients, then a count of pinned rows."""
    sums, numbers = batch.sums, group_numbers(rows.scope)
    for part, columns in _centred(sums.layout, rows):
        own, x = numbers[part], columns[:-1]
        pulls = np.array([(row[:, own] * x).sum(axis=0) for row in batch.inverse]).reshape(x.shape)
        share = 1 / sums.centres.weights[own]
        weights = 1.0 if rows.weights is None else rows.weights[part]
        precision = weights if rows.counts is None else 1.0
        leverage = precision * (share + (pulls * x).sum(axis=0))
        pinned = leverage > FULL_LEVERAGE
        residual = columns[-1] - (batch.slopes[:, own] * x).sum(axis=0)
        residual /= np.where(pinned, 1, 1 - leverage) ** power
        scores = np.vstack([share - (sums.means[:-1, own] * pulls).sum(axis=0), pulls])
        yield part, [*_pairwise(scores, residual**2 * weights * precision), pinned * 1.0]


def _pairwise(columns: Floats, weights: Floats | None) -> Iterator[Floats]:
    weighted = columns if weights is None else columns * weights
    return (weighted[i] * columns[j] for i, j in zip(*np.triu_indices(len(columns)), strict=True))


def _square(triangle: Floats, size: int) -> Floats:
    square, (i, j) = np.empty((size, size, triangle.shape[1])), np.triu_indices(size)
    square[i, j] = square[j, i] = triangle
    return square
