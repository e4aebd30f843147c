"""One model, fitted to each copy and pooled.

A fit to all the copies stacked gives the orthonormal coordinates. Each copy's estimates and their
covariance are moved into those and added up, so only one copy is in hand at a time.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from slopewise.analyses.imputation.copies import Copies
from slopewise.analyses.imputation.rubin import PooledCovariance
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit, fit_sample
from slopewise.analyses.linear.request import FitRequest
from slopewise.design.accounting import row_notes
from slopewise.design.binding import Binding
from slopewise.design.sample import draw_sample
from slopewise.design.tally import Tally
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import distinct, listing
from slopewise.numerics.arrays import Floats
from slopewise.numerics.matrix import Matrix
from slopewise.numerics.solve import LeastSquares
from slopewise.numerics.twofold import Twofold, rounded
from slopewise.tables.source import Block, Piece, Table, pieces_of


@dataclass(frozen=True, eq=False, kw_only=True)
class StackedFit(LinearFit):
    """Its `sample` has every copy, to average over. Its `tally` counts the people once."""

    pooled_sigma: float
    pooled_r_squared: float

    @property
    def sigma(self) -> float:
        return self.pooled_sigma

    @property
    def r_squared(self) -> float:
        return self.pooled_r_squared

    @property
    def log_likelihood(self) -> float:
        return math.nan


class Pooled(NamedTuple):
    """`sigma_df` is the residual SD's degrees of freedom, which the gaps lower too."""

    fit: StackedFit
    covariance: PooledCovariance
    sigma_df: float


def pool(request: FitRequest, binding: Binding, copies: Copies, table: Table | None) -> Pooled:
    count = len(copies)
    pieces = [partial(_renumbered, piece, number) for number, piece in enumerate(copies.pieces)]
    stacked = fit_pieces(request, binding, pieces, table)
    totals = _Totals(stacked)
    for piece in copies.pieces:
        totals.add(Estimator.of(fit_pieces(request, binding, pieces_of(piece()), table)))
    first, effects = totals.first, np.array(totals.effects)
    squares, variances, shares = np.array(totals.measures).T
    tally = _of_one_copy(stacked.tally, first.fit.tally, count, copies.unchosen)
    fit = StackedFit(
        request,
        stacked.design,
        tally,
        stacked.summary,
        _moved(stacked.least_squares, effects.mean(axis=0), squares.mean()),
        distinct(first.fit.notes, row_notes(tally)),
        stacked.sample,
        table,
        pooled_sigma=math.sqrt(variances.mean()),
        pooled_r_squared=_pooled_share(shares),
    )
    # CR2 gives each estimate its own degrees of freedom. As for predictions, the least serves.
    own = first.predictor.covariance if first.covariance.satterthwaite else first.covariance
    between = (1 + 1 / count) * np.atleast_2d(np.cov(effects.T))
    covariance = replace(
        PooledCovariance(**vars(own), between=between, copies=count),
        meat=totals.within / count + between,
        blind=totals.blind,
    )
    spread = (1 + 1 / count) * variances.var(ddof=1)
    total = spread + 2 * variances.mean() ** 2 / max(fit.df_residual, 1)
    share = np.array(spread / total if spread > 1e-14 * total else 0)
    return Pooled(fit, covariance, float(replace(covariance, df=fit.df_residual).degrees(share)))


def fit_pieces(
    request: FitRequest, binding: Binding, pieces: Sequence[Piece], table: Table | None
) -> LinearFit:
    sample = draw_sample(replace(binding, source=replace(binding.source, pieces=pieces)))
    return fit_sample(request, sample, table)


class _Totals:
    """Each copy's `effects` along the stacked fit's axes, and the sum of their covariances."""

    first: Estimator

    def __init__(self, stacked: LinearFit) -> None:
        self.stacked, solution = stacked, stacked.solution
        # Rows of the model that pick out one axis each, once `unmixing` has mended their rounding.
        self.rows = stacked.summary.products @ rounded(solution.whitener)
        self.rows[-1] = 0
        self.unmixing = np.linalg.inv(solution.roots(Matrix.of(self.rows)))
        self.within = np.zeros((stacked.rank,) * 2)
        self.effects: list[Floats] = []
        self.measures: list[tuple[float, float, float]] = []
        self.blind: Floats | None = None

    def add(self, copy: Estimator) -> None:
        if not self.effects:
            self.first = copy
        _require_alike(copy.fit, self.first.fit, self.stacked)
        fit, covariance, solution = copy.fit, copy.covariance, copy.fit.solution
        shift = (solution.origin - self.stacked.solution.origin)[:, None]
        rows = self.rows - (Twofold.of(shift) if solution.delicate else shift) * self.rows[:1]
        roots = self.unmixing @ solution.roots(Matrix.of(rows))
        self.effects.append(self.unmixing @ solution.values(Matrix.of(rows)))
        self.measures.append((fit.rss, fit.sigma**2, fit.r_squared))
        meat = (
            np.eye(fit.rank) * covariance.variance if covariance.meat is None else covariance.meat
        )
        self.within += roots @ meat @ roots.T
        if covariance.blind is not None and self.blind is None:
            blind = covariance.blind @ roots.T
            self.blind = blind / np.linalg.norm(blind, axis=1, keepdims=True)


def _renumbered(piece: Piece, number: int) -> Block:
    """Pictures thin rows by their numbers, and should not keep the same ones of every copy."""
    block = piece()
    return Block(block.frame, block.row_numbers() + number * len(block.rows))


def _require_alike(copy: LinearFit, first: LinearFit, stacked: LinearFit) -> None:
    if copy.n != first.n:
        raise SlopewiseError(
            f"One imputation leaves {first.n:,} rows to fit and another {copy.n:,}, and Rubin's "
            f"rules need the same people in each. Check that {Mention('where')} uses no imputed "
            "column, and that every copy has the same gaps left.",
            "where",
        )
    own, every = (
        [
            name
            for name, kept in zip(fit.design.layout.names, fit.solution.kept, strict=False)
            if kept
        ]
        for fit in (copy, stacked)
    )
    if own != every:
        lacking = listing(name for name in every if name not in own)
        raise SlopewiseError(
            f"Only some of the imputations can estimate {lacking}: a level or cell has too few "
            f"observed rows. Merge levels with {Mention('levels')}, or fit a simpler model.",
            "formula",
        )


def _of_one_copy(stacked: Tally, first: Tally, count: int, unchosen: int) -> Tally:
    """With the ranges of all the copies, and each level's average size."""
    levels = {
        variable: replace(found, counts=_shared_out(found.counts, count, first.n))
        for variable, found in stacked.levels.items()
    }
    return replace(
        first, extents=stacked.extents, levels=levels, unchosen=unchosen, imputations=count
    )


def _shared_out(counts: Counter[str], copies: int, total: int) -> Counter[str]:
    """Rounded so that they still add up."""
    shares = Counter({level: size // copies for level, size in counts.items()})
    by_remainder = sorted(counts, key=lambda level: -(counts[level] % copies))
    return shares + Counter(by_remainder[: total - shares.total()])


def _moved(stacked: LeastSquares, effects: Floats, residual_squares: float) -> LeastSquares:
    """With the mean of the copies' estimates in place of its own."""
    solution, change = stacked.solution, effects - stacked.effects
    residual = solution.residual - solution.whitener @ change[:, None]
    return replace(
        stacked,
        solution=replace(solution, residual=residual),
        coefficients=stacked.coefficients + stacked.root @ change,
        effects=effects,
        residual_squares=float(residual_squares),
    )


def _pooled_share(shares: Floats) -> float:
    """R², pooled on Fisher's scale (Harel 2009)."""
    with np.errstate(divide="ignore"):
        return float(np.tanh(np.arctanh(np.sqrt(shares.clip(0, 1))).mean()) ** 2)
