"""The covariance that a request asks for: classical, or a sandwich made by one more scan."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from slopewise.analyses.linear.clustered import clustered, within_one_unit
from slopewise.analyses.linear.covariance import Covariance
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.ordered import in_order
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.residuals import FULL_LEVERAGE, Projection, Residuals
from slopewise.design.rows import Rows
from slopewise.design.survey import SurveyDesign, unused_design_notes
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, rows_named
from slopewise.numerics.arrays import Floats


def require_consistent(request: FitRequest) -> None:
    if request.strata:
        _require_a_survey(request)
    is_clustered = request.se in ("CR1", "CR2")
    if is_clustered and not request.cluster:
        raise SlopewiseError(
            f"{Mention('se', request.se)} needs {Mention('cluster', 'COLUMN')}.", "cluster"
        )
    if request.cluster and request.se and not is_clustered:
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
        found = clustered(fit, projection, request.cluster)
    else:
        found = _newey_west(fit) if kind == "HAC" else _heteroskedastic(fit, projection, str(kind))
    if request.sampling_weights and fit.table:
        return replace(found, notes=(*found.notes, *unused_design_notes(request, fit.table)))
    return found


def _heteroskedastic(fit: LinearFit, projection: Projection, kind: str) -> Covariance:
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
    found = Covariance(kind, fit.mean_square, fit.df_residual, projection.whitened(total) * scale)
    if not pinned:
        return found
    numbers, directions = zip(*pinned, strict=True)
    message = (
        f"The model passes exactly through {rows_named(numbers)} (leverage 1), so {kind} gives no "
        "standard error for a term that rests on such a row, and no F test that includes one."
    )
    blind = np.array(directions) / np.linalg.norm(directions, axis=1, keepdims=True)
    return replace(found, blind=blind, notes=(Note("leverage_one", message),))


def _linearised(fit: LinearFit, projection: Projection) -> Covariance:
    """As svyglm. Tests have the design's degrees of freedom, however many terms there are."""
    sample, request = fit.rows_for("A survey"), fit.request
    survey = SurveyDesign.of(sample.source, fit.design.mask, request.strata, request.cluster)

    def scores(rows: Rows) -> Iterator[tuple[slice, Floats]]:
        for block in projection.residuals(rows):
            yield block.part, block.orthonormal() * _score_factors(block)

    meat = survey.variance(sample.source, fit.design.mask, scores, fit.rank)
    blind = None
    if survey.cluster and np.linalg.eigvalsh(meat).min(initial=np.inf) < 1e-9 * fit.mean_square:
        blind = within_one_unit(fit, projection, survey)
    return Covariance(
        "survey",
        fit.mean_square,
        survey.df,
        meat,
        blind,
        clusters=survey.df + 1,  # so many would give the variance its rank
        notes=tuple(_survey_notes(fit, survey, blind is not None)),
        survey=survey,
    )


def _survey_notes(fit: LinearFit, survey: SurveyDesign, is_partly_blind: bool) -> Iterator[Note]:
    if is_partly_blind:
        yield Note(
            "one_cluster",
            f"Some terms rest on one unit of {survey.cluster}, so they have no standard error.",
        )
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


def _newey_west(fit: LinearFit) -> Covariance:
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
    return Covariance("HAC", fit.mean_square, fit.df_residual, windows @ windows.T / (lags + 1))
