"""The covariance that a request asks for: classical, or a sandwich made by one more scan."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from slopewise.analyses.linear.covariance import Covariance
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.ordered import in_order
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.residuals import FULL_LEVERAGE, Projection, Residuals
from slopewise.analyses.linear.satterthwaite import bias_reduced
from slopewise.design.clusters import ClusterTotals, Keys, cluster_codes, merged_by_size
from slopewise.design.rows import Rows
from slopewise.design.survey import SurveyDesign, unused_design_notes
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import spell_name
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, rows_named
from slopewise.numerics.arrays import Floats

FEW_CLUSTERS = 50
_FEWEST_CLUSTERS = 4
_TOO_FEW_CLUSTERS = 5
_MOST_CR2_CLUSTERS = 2_000
_MOST_CR2_CELLS = 100_000_000


def require_consistent(request: FitRequest) -> None:
    if request.strata:
        _require_a_survey(request)
    clustered = request.se in ("CR1", "CR2")
    if clustered and not request.cluster:
        raise SlopewiseError(
            f"{Mention('se', request.se)} needs {Mention('cluster', 'COLUMN')}.", "cluster"
        )
    if request.cluster and request.se and not clustered:
        message = (
            f"{Mention('se', request.se)} ignores clusters. Use CR1 or CR2, or leave out "
            f"{Mention('cluster')}."
        )
        raise SlopewiseError(message, "se")
    if request.se == "HAC" and not request.order:
        raise SlopewiseError(
            f"{Mention('se', 'HAC')} needs {Mention('order', 'COLUMN')}, the rows' order in time.",
            "order",
        )
    if request.sampling_weights and request.se == "classical":
        raise SlopewiseError(
            "Classical errors are wrong for sampling weights. Use HC1 to HC3.", "se"
        )
    if request.order and request.counts:
        raise SlopewiseError(
            f"Rows repeated by {Mention('counts')} have no order in time.", "order"
        )


def _require_a_survey(request: FitRequest) -> None:
    survey = f"With {Mention('strata')}, the standard errors come from the survey's design"
    if request.se:
        raise SlopewiseError(f"{survey}. Leave out {Mention('se')}.", "se")
    if kind := next((kind for kind in ("weights", "counts") if getattr(request, kind)), None):
        message = f"{survey}, so give its weights as {Mention('sampling_weights')}."
        raise SlopewiseError(message, kind)
    if request.validate and request.cluster and not isinstance(request.folds, str):
        raise SlopewiseError(
            "A survey's units are numbered within strata, so they cannot be dealt into folds. "
            f"Give {Mention('folds')} a column that keeps each unit whole.",
            "folds",
        )


def covariance_of(fit: LinearFit) -> Covariance:
    request = fit.request
    classical = Covariance("classical", fit.mean_square, fit.df_residual)
    kind = request.se or ("CR" if request.cluster else "HC1" if request.sampling_weights else None)
    if kind in (None, "classical") and not request.strata:
        return classical
    fit.rows_for(f"{Mention('se', kind)}")
    if not fit.mean_square > 0:
        return classical
    projection = Projection(fit.design.layout, fit.solution)
    if request.strata:
        found = _linearised(fit, projection)
    elif request.cluster:
        found = _clustered(fit, projection, request.cluster)
    else:
        found = _newey_west(fit) if kind == "HAC" else _heteroskedastic(fit, projection, str(kind))
    if request.sampling_weights and fit.table:
        found["notes"] = (*found.get("notes", ()), *unused_design_notes(request, fit.table))
    return replace(classical, **found)


def _heteroskedastic(fit: LinearFit, projection: Projection, kind: str) -> dict[str, Any]:
    """White's sandwich. HC2 and HC3 divide each squared residual by 1 − h or its square."""
    power = {"HC2": 0.5, "HC3": 1.0}.get(kind)

    def meat(rows: Rows) -> tuple[Floats, list[tuple[int, Floats]]]:
        total = np.zeros((len(projection.whitener),) * 2)
        pinned: list[tuple[int, Floats]] = []
        for block in projection.residuals(rows):
            factors = _score_factors(block)
            if power:
                room = 1 - block.leverage
                if room.min() < 1 - FULL_LEVERAGE:
                    at = np.flatnonzero(room < 1 - FULL_LEVERAGE)
                    numbers = rows.block.row_numbers()[block.part][at].tolist()
                    pinned += zip(numbers, block.orthonormal()[:, at].T, strict=True)
                    room[at] = np.inf
                factors = factors / (room if power == 1 else np.sqrt(room))
            total += block.products(factors)
        return total, pinned

    total, pinned = fit.rows_for(kind).scan(meat, lambda a, b: (a[0] + b[0], a[1] + b[1]))
    scale = fit.n / fit.df_residual if kind == "HC1" else 1
    found = {"kind": kind, "meat": projection.whitened(total) * scale}
    if not pinned:
        return found
    numbers, directions = zip(*pinned, strict=True)
    message = (
        f"The model passes exactly through {rows_named(numbers)} (leverage 1), so {kind} gives no "
        "standard error for a term that rests on such a row, and no F test that includes one."
    )
    blind = np.array(directions) / np.linalg.norm(directions, axis=1, keepdims=True)
    return found | {"blind": blind, "notes": (Note("leverage_one", message),)}


def _linearised(fit: LinearFit, projection: Projection) -> dict[str, Any]:
    """As svyglm. Tests have the design's degrees of freedom, however many terms there are."""
    sample, request = fit.rows_for("A survey"), fit.request
    survey = SurveyDesign.of(sample.source, fit.design.mask, request.strata, request.cluster)

    def scores(rows: Rows) -> Iterator[tuple[slice, Floats]]:
        for block in projection.residuals(rows):
            yield block.part, block.orthonormal() * _score_factors(block)

    meat = survey.variance(sample.source, fit.design.mask, scores, fit.rank)
    found = {"kind": "survey", "meat": meat, "df": survey.df, "survey": survey}
    # The variance has the rank that df + 1 clusters would give it.
    return found | {"clusters": survey.df + 1, "notes": tuple(_domain_notes(fit, survey))}


def _domain_notes(fit: LinearFit, survey: SurveyDesign) -> Iterator[Note]:
    if fit.tally.unchosen or fit.tally.dropped_rows or fit.tally.weightless:
        yield Note(
            "survey_domain",
            "The rows used are a domain of the survey. Standard errors keep its strata whole: "
            f"{survey.units:,} units in {counted(len(survey.sizes), 'stratum', 'strata')}.",
        )


def _score_factors(block: Residuals) -> Floats:
    if block.weights is None:
        return block.residual
    return block.residual * (np.sqrt(block.weights) if block.repeated else block.weights)


def newey_west_lags(n: int) -> int:
    return math.floor(4 * math.pow(n / 100, 2 / 9))


def _newey_west(fit: LinearFit) -> dict[str, Any]:
    """Bartlett's weights, with no prewhitening and no small-sample factor.

    Those weights are what sums over a moving window of lags + 1 rows give when multiplied out.
    """
    lags = newey_west_lags(fit.n)
    pearson, columns = in_order(fit)
    if columns is None:
        raise SlopewiseError(
            f"The data is too large to put in order for {Mention('se', 'HAC')}.", "se"
        )
    running = np.pad(columns * pearson, ((0, 0), (lags + 1, lags))).cumsum(axis=1)
    windows = running[:, lags + 1 :] - running[:, : -lags - 1]
    return {"kind": "HAC", "meat": windows @ windows.T / (lags + 1)}


def _clustered(fit: LinearFit, projection: Projection, column: str) -> dict[str, Any]:
    def scores(rows: Rows) -> tuple[ClusterTotals, Floats]:
        keys, codes = cluster_codes(rows, column)
        totals = np.zeros((len(projection.whitener), len(keys)))
        probes = np.zeros((2, len(totals), len(totals)))
        for block in projection.residuals(rows):
            weights = 1.0 if block.weights is None else block.weights
            totals += block.columns.grouped(codes[block.part], len(keys), block.residual * weights)
            marks = _marks(keys)[codes[block.part]]
            probes += [block.products(np.sqrt(weights * m)) for m in (marks, marks**2)]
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
    first, second = map(projection.whitened, probes)
    blind = _within_one_cluster(first, second, _marks(totals.keys))
    found: dict[str, Any] = {"df": count - 1, "clusters": count, "blind": blind}
    if blind is not None:
        message = (
            f"Some terms rest on a single cluster of {column}, so they have no standard error."
        )
        found["notes"] = (Note("one_cluster", message),)
    if count < _TOO_FEW_CLUSTERS:
        message = (
            f"With only {count} clusters, these standard errors are themselves very uncertain."
        )
        found["notes"] = (*found.get("notes", ()), Note("few_clusters", message))
    if fit.request.se == "CR2" or (fit.request.se is None and count < FEW_CLUSTERS):
        return found | _bias_reduced(fit, projection, column, count)
    whitened = totals.totals @ projection.whitener
    scale = (fit.n - 1) / fit.df_residual * count / (count - 1)
    return found | {"kind": "CR1", "meat": whitened.T @ whitened * scale}


def _marks(keys: Keys) -> Floats:
    """A number between 0 and 1 for each cluster, as good as random."""
    return keys / 2.0**64


def _within_one_cluster(first: Floats, second: Floats, marks: Floats) -> Floats | None:
    """The directions of the model that are zero outside one cluster.

    Weight each row by its cluster's mark, and by the mark's square. Along such a direction, and
    no other, the mark's mean is one cluster's mark and its variance is zero.
    """
    means, directions = np.linalg.eigh(first)
    variances = np.einsum("ij,ij->j", second @ directions, directions) - means**2
    above = np.searchsorted(marks, means - 1e-8).clip(max=len(marks) - 1)
    single = (variances < 1e-9) & (abs(marks[above] - means) < 1e-8)
    return directions[:, single].T if single.any() else None


def _bias_reduced(
    fit: LinearFit, projection: Projection, column: str, count: int
) -> dict[str, Any]:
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
                stack = [stack[0] * mean_weight, stack[0] * block.precision, stack[1]]
                stack[:2] = [part / math.sqrt(mean_weight) for part in stack[:2]]
            columns = np.concatenate(stack) * (1 if block.copies is None else np.sqrt(block.copies))
            order = np.argsort(codes[block.part], kind="stable")
            present, starts = np.unique(codes[block.part][order], return_index=True)
            for code, part in zip(present, np.split(columns[:, order], starts[1:], 1), strict=True):
                totals[code] += part @ part.T
        return ClusterTotals(keys, totals)

    totals = fit.rows_for(f"{Mention('cluster')}").scan(grams).totals
    adjusted, satterthwaite = bias_reduced(totals[:, :-1, :-1], totals[:, :-1, -1], rank)
    return {
        "kind": "CR2",
        "meat": adjusted.T @ adjusted * mean_weight,
        "satterthwaite": satterthwaite,
    }
