"""Thousands of outcomes or exposures, sharing their scans.

It gives the numbers that each pair's own models would, and leaves any doubtful pair to those.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import special

from slopewise.analyses.effect.contrasts import term_in
from slopewise.analyses.effect.fitting import Models, relearned
from slopewise.analyses.effect.panels import Panel, Scores
from slopewise.analyses.effect.plan import Pair, Plan, name_of
from slopewise.analyses.effect.sweeping import Summaries, Swept, sweep
from slopewise.analyses.linear.clustered import FEW_CLUSTERS
from slopewise.analyses.linear.robust import require_consistent
from slopewise.design.binding import bind, terms_of
from slopewise.design.clusters import cluster_codes
from slopewise.design.layout import Layout, layout_of
from slopewise.design.tally import Tally
from slopewise.effects.estimates import Estimates
from slopewise.formula.syntax import Name, Node, names_in
from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.results.plain import ESTIMATE_COLUMNS
from slopewise.tables.holding import Need, budget, require_room
from slopewise.tables.scan import each_block, scan

_LEVERAGE_POWERS = {"HC0": 0, "HC1": 0, "HC2": 0.5, "HC3": 1}
_HIGH_LEVERAGE = 1 - 1e-5
# A cluster with this much of an estimate may be all that it rests on.
_DECISIVE_SHARE = 0.25
_NEED = Need("Sharing the work of these models", "Analyse fewer columns at a time.", "outcomes")


class Screened(NamedTuple):
    """Lines of the results, with the number of their `pair`, for the pairs that are `done`."""

    estimates: pl.DataFrame
    tests: pl.DataFrame
    done: Indexes


class _Errors(NamedTuple):
    covariance: Floats
    df: Floats
    sound: Flags


def screen(plan: Plan) -> Iterator[Screened]:
    """A panel of the outcomes for each exposure or, if there are more exposures, the reverse."""
    request, of_outcomes = plan.request, plan.has_more_outcomes
    if request.groups or request.curve or request.subgroup:
        return
    if plan.fitter or request.strata or request.se in ("HAC", "CR2"):
        return
    if request.baseline and (of_outcomes or request.randomised):
        return
    many = plan.outcomes if of_outcomes else plan.exposures
    kinds = plan.selection.kinds
    # An exposure that is also an adjuster has other models than the rest.
    apart = {*plan.selection.derived, *names_in(*plan.adjusters)}
    plain = {
        place: node.name
        for place, node in enumerate(many)
        if isinstance(node, Name) and kinds[node.name] == "number" and node.name not in apart
    }
    if not plain:
        return
    places, names = np.array(list(plain)), list(plain.values())
    for one in range(len(plan.exposures if of_outcomes else plan.outcomes)):
        count = len(plan.exposures)
        numbers = places * count + one if of_outcomes else one * count + places
        yield from _screened(plan, plan.pair(int(numbers[0])), names, numbers)


def _panel(plan: Plan, pair: Pair, names: list[str]) -> Panel | None:
    """There is none if the shared columns leave too few rows, or a factor with one level."""
    of_outcomes, models = plan.has_more_outcomes, Models.of_pair(plan, pair)
    terms = [*([(pair.exposure,)] if of_outcomes else []), *pair.adjusters(pair.last)]
    request = models.request(terms)
    require_consistent(request)
    binding = bind(request, models.table, terms_of(request, models.table))
    needed = tuple(node for node in binding.mask.needed if not of_outcomes or node != pair.outcome)
    mask = relearned(replace(binding.mask, needed=needed), binding.source, models.shared)
    variables = binding.variables
    tally = scan(binding.source, lambda b: Tally.of(mask.rows(b), variables, mask.counts), add)
    if tally.n < 2 or any(len(found.counts) < 2 for found in tally.levels.values()):
        return None
    levels = {
        variable: tuple(
            x for x in variable.ordered(found.ranks, mask.selection) if x in found.counts
        )
        for variable, found in tally.levels.items()
    }
    layout = layout_of(binding.terms, variables, tuple(levels.get(v, ()) for v in variables))
    return Panel(replace(mask, selection=plan.selection), layout, names, of_outcomes)


def _screened(plan: Plan, pair: Pair, names: list[str], numbers: Indexes) -> Iterator[Screened]:
    if (panel := _panel(plan, pair, names)) is None:
        return
    layout, own = panel.layout, panel.width - 1
    wanted = _columns(layout, [pair.exposure]) if panel.outcomes else [own]
    if plan.request.randomised and len(wanted) > 1:  # each has its own Dunnett's test
        return
    require_room(panel.width**2 * len(names) * (pair.last + 2), _NEED)
    added = [
        [
            term
            for term in pair.adjusters(model)
            if not model or term not in pair.adjusters(model - 1)
        ]
        for model in range(pair.last + 1)
    ]
    steps = [[column for term in terms for column in _columns(layout, term)] for terms in added]
    summaries = scan(plan.source, panel.summaries, add)
    with np.errstate(all="ignore"):
        models = list(sweep(summaries.products, own if panel.outcomes else own - 1, wanted, steps))
        errors = _errors(plan, panel, summaries, models, wanted)
    sound = np.all([one.sound & (one.df > 0) for one in errors], axis=0)
    if not sound.any():
        return
    levels = layout.levels[0][1:] if panel.outcomes else ()
    named = pl.DataFrame({"pair": numbers, "name": names, "n": summaries.n.round().astype(int)})
    named = named.filter(sound).rename({"name": "outcome" if panel.outcomes else "exposure"})
    shared = "exposure" if panel.outcomes else "outcome"
    named = named.with_columns(pl.lit(pair.names[shared]).alias(shared))
    steps_asked = {name_of(node): step for node, step in plan.per.items()}
    per = named["exposure"].replace_strict(steps_asked, default=1.0).to_numpy()
    estimates, tests = [], [pl.DataFrame()]
    for number, (model, error) in enumerate(zip(models, errors, strict=True)):
        keys = named.with_columns(model=pl.lit(number, pl.Int64))
        values, covariance = -model.residual[wanted][:, sound], error.covariance[..., sound]
        for k, level in enumerate(levels or [None]):
            found = Estimates.of(
                values[k] * per,
                np.sqrt(covariance[k, k]) * per,
                error.df[sound],
                plan.request.level,
            )
            columns = {key: getattr(found, key) for key in ESTIMATE_COLUMNS}
            estimates.append(keys.with_columns(contrast=pl.lit(level, pl.String), **columns))
        if len(wanted) > 1:
            tests.append(keys.drop("n").hstack(_overall(values, covariance, error.df[sound])))
    yield Screened(pl.concat(estimates), pl.concat(tests, how="diagonal"), numbers[sound])


def _columns(layout: Layout, term: Sequence[Node]) -> list[int]:
    return list(layout.spans[term_in(layout.terms, term)])


def _overall(values: Floats, covariance: Floats, df: Floats) -> pl.DataFrame:
    count = len(values)
    inverse = np.linalg.pinv(covariance.transpose(2, 0, 1), hermitian=True)
    statistic = np.einsum("aj,jab,bj->j", values, inverse, values) / count
    tests = {"statistic": statistic, "df_residual": df}
    tests["p_value"] = special.fdtrc(count, df, statistic)
    return pl.DataFrame(tests).with_columns(kind=pl.lit("overall"), df=pl.lit(count, pl.Int64))


def _errors(
    plan: Plan, panel: Panel, summaries: Summaries, models: Sequence[Swept], wanted: Sequence[int]
) -> list[_Errors]:
    request, n = plan.request, summaries.n
    if request.cluster:
        return _clustered(plan, panel, summaries, models, wanted)
    kind = request.se or ("HC1" if request.sampling_weights else "classical")
    if kind == "classical":
        return [
            _Errors(
                m.inverse[np.ix_(wanted, wanted)] * m.squares / (n - m.rank), n - m.rank, m.sound
            )
            for m in models
        ]
    work = partial(panel.scores, models, summaries.origin, wanted, _LEVERAGE_POWERS[kind])
    scores = scan(plan.source, work, lambda a, b: list(map(Scores.merged, a, b)))
    return [
        _Errors(
            found.covariance * (n / (n - model.rank) if kind == "HC1" else 1),
            n - model.rank,
            model.sound & (found.leverage < _HIGH_LEVERAGE),
        )
        for model, found in zip(models, scores, strict=True)
    ]


def _clustered(
    plan: Plan, panel: Panel, summaries: Summaries, models: Sequence[Swept], wanted: Sequence[int]
) -> list[_Errors]:
    """CR1. With few clusters the usual errors are CR2, which each pair works out for itself."""
    n, found = summaries.n, []
    mask, column = panel.mask, panel.mask.labels[0]
    keys = each_block(plan.source, lambda block: cluster_codes(mask.rows(block), column)[0])
    clusters = len(reduce(np.union1d, keys))
    fits = clusters * len(models) * len(wanted) * 2 * len(n) <= budget()
    fewest = 5 if plan.request.se == "CR1" else FEW_CLUSTERS
    if clusters < fewest or not fits:
        return [_Errors(n, n, np.zeros(len(n), bool))]
    work = partial(panel.cluster_scores, models, summaries.origin, wanted)
    totals = scan(plan.source, work, add).totals
    for number, model in enumerate(models):
        scores, parts = totals[:, number, :, 0], totals[:, number, :, 1]
        count = (totals[..., 1, :] > 0).any(axis=(1, 2)).sum(axis=0)
        spread = (parts.max(axis=0) < _DECISIVE_SHARE * parts.sum(axis=0)).all(axis=0)
        scale = (n - 1) / (n - model.rank) * count / (count - 1)
        covariance = np.einsum("gaj,gbj->abj", scores, scores) * scale
        found.append(_Errors(covariance, count - 1.0, model.sound & spread & (count >= fewest)))
    return found
