"""Standard errors that allow for clusters: CR1, or CR2 where they are few."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from slopewise.analyses.linear.covariance import Covariance
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.residuals import Projection, Residuals
from slopewise.analyses.linear.satterthwaite import Satterthwaite, bias_reduced
from slopewise.design.clusters import ClusterTotals, Keys, cluster_codes, merged_by_size
from slopewise.design.rows import Rows
from slopewise.design.survey import SurveyDesign
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import spell_name
from slopewise.mentions import Mention
from slopewise.notes import Note, counted
from slopewise.numerics.arrays import Floats, Indexes

FEW_CLUSTERS = 50
_FEWEST_CLUSTERS = 4
_TOO_FEW_CLUSTERS = 5
_MOST_CR2_CLUSTERS = 2_000
_MOST_CR2_CELLS = 100_000_000


def clustered(fit: LinearFit, projection: Projection, column: str) -> Covariance:
    def scores(rows: Rows) -> tuple[ClusterTotals, Floats]:
        keys, codes = cluster_codes(rows, column)
        totals = np.zeros((len(projection.whitener), len(keys)))
        probes = np.zeros((2, len(totals), len(totals)))
        for block in projection.residuals(rows):
            weights = 1.0 if block.weights is None else block.weights
            totals += block.columns.grouped(codes[block.part], len(keys), block.residual * weights)
            probes += _probes(block, keys, codes)
        return ClusterTotals(keys, totals.T), probes

    totals, probes = merged_by_size(
        fit.rows_for(f"{Mention('cluster')}").each(scores),
        lambda a, b: (a[0] + b[0], a[1] + b[1]),
        lambda found: len(found[0].keys),
    )
    count = len(totals.keys)
    if count < _FEWEST_CLUSTERS:
        raise SlopewiseError(
            f"{column} has {counted(count, 'value')} in the rows used, and errors cannot be "
            f"estimated from fewer than {_FEWEST_CLUSTERS} clusters. If this is a survey whose "
            f"units are numbered within strata, add {Mention('strata', 'COLUMN')}. Otherwise put "
            f"factor({spell_name(column)}) in the formula.",
            "cluster",
        )
    blind = _within_one_cluster(projection, probes, totals.keys)
    notes = tuple(_notes(column, count, blind is not None))
    found = Covariance("CR1", fit.mean_square, count - 1, blind=blind, clusters=count, notes=notes)
    if fit.request.se == "CR2" or (fit.request.se is None and count < FEW_CLUSTERS):
        meat, satterthwaite = _bias_reduced(fit, projection, column, count)
        return replace(found, kind="CR2", meat=meat, satterthwaite=satterthwaite)
    whitened = totals.totals @ projection.whitener
    scale = (fit.n - 1) / fit.df_residual * count / (count - 1)
    return replace(found, meat=whitened.T @ whitened * scale)


def _notes(column: str, count: int, is_partly_blind: bool) -> Iterator[Note]:
    if is_partly_blind:
        yield Note(
            "one_cluster",
            f"Some terms rest on a single cluster of {column}, so they have no standard error.",
        )
    if count < _TOO_FEW_CLUSTERS:
        yield Note(
            "few_clusters",
            f"With only {count} clusters, these standard errors are themselves very uncertain.",
        )


def _marks(keys: Keys) -> Floats:
    """A number between 0 and 1 for each cluster, as good as random."""
    return keys / 2.0**64


def within_one_unit(fit: LinearFit, projection: Projection, survey: SurveyDesign) -> Floats | None:
    """By one more scan, the directions of the model that are zero outside one of the units."""

    def probes(rows: Rows) -> Floats:
        keys, codes = cluster_codes(rows, str(survey.cluster), survey.strata)
        none = np.zeros((2, len(projection.whitener), len(projection.whitener)))
        return sum((_probes(block, keys, codes) for block in projection.residuals(rows)), none)

    return _within_one_cluster(projection, fit.rows_for("A survey").scan(probes), survey.unit_keys)


def _probes(block: Residuals, keys: Keys, codes: Indexes) -> Floats:
    weights = 1.0 if block.weights is None else block.weights
    marks = _marks(keys)[codes[block.part]]
    return np.array([block.products(np.sqrt(weights * m)) for m in (marks, marks**2)])


def _within_one_cluster(projection: Projection, probes: Floats, keys: Keys) -> Floats | None:
    """The directions of the model that are zero outside one cluster.

    Weight each row by its cluster's mark, and by the mark's square. Along such a direction, and
    no other, the mark's mean is one cluster's mark and its variance is zero.
    """
    (first, second), marks = map(projection.whitened, probes), _marks(keys)
    means, directions = np.linalg.eigh(first)
    variances = np.einsum("ij,ij->j", second @ directions, directions) - means**2
    above = np.searchsorted(marks, means - 1e-8).clip(max=len(marks) - 1)
    single = (variances < 1e-9) & (abs(marks[above] - means) < 1e-8)
    return directions[:, single].T if single.any() else None


def _bias_reduced(
    fit: LinearFit, projection: Projection, column: str, count: int
) -> tuple[Floats, Satterthwaite]:
    rank = fit.solution.rank
    size = 2 * rank if fit.request.weight_kind in ("weights", "sampling_weights") else rank
    if count > _MOST_CR2_CLUSTERS or count * size**2 > _MOST_CR2_CELLS:
        raise SlopewiseError(
            f"{count:,} clusters with {rank:,} coefficients are too many for CR2. Use "
            f"{Mention('se', 'CR1')}.",
            "se",
        )
    mean_weight = fit.summary.weight / fit.n

    def grams(rows: Rows) -> ClusterTotals:
        keys, codes = cluster_codes(rows, column)
        totals = np.zeros((len(keys), size + 1, size + 1))
        for block in projection.residuals(rows):
            stack = [block.orthonormal(), block.residual[None]]
            if size > rank:  # balanced, so that the size of the weights does not matter
                scaled = stack[0] / math.sqrt(mean_weight)
                stack[:1] = [scaled * mean_weight, scaled * block.precision]
            columns = np.concatenate(stack) * (1 if block.copies is None else np.sqrt(block.copies))
            order = np.argsort(codes[block.part], kind="stable")
            present, starts = np.unique(codes[block.part][order], return_index=True)
            for code, part in zip(present, np.split(columns[:, order], starts[1:], 1), strict=True):
                totals[code] += part @ part.T
        return ClusterTotals(keys, totals)

    totals = fit.rows_for(f"{Mention('cluster')}").scan(grams).totals
    adjusted, satterthwaite = bias_reduced(totals[:, :-1, :-1], totals[:, :-1, -1], rank)
    return adjusted.T @ adjusted * mean_weight, satterthwaite
