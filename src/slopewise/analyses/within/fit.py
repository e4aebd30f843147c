"""Least squares with an intercept for each level, which is absorbed and never made a column."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from slopewise.analyses.linear.fit import LinearFit, exactness_notes
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.within.request import WithinRequest
from slopewise.caching import cached_property
from slopewise.design.binding import bind, terms_of
from slopewise.design.design import weighted_blocks
from slopewise.design.groups import CentredLayout, GroupMeans, Groups, only_rounding
from slopewise.design.layout import Layout
from slopewise.design.rows import Rows
from slopewise.design.sample import Sample, Summaries, draw_sample
from slopewise.design.typed import opened
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Node
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, listing
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.rounding import DOUBLE, Rounding
from slopewise.numerics.solve import LeastSquares, Solution, solve
from slopewise.numerics.summary import Summary
from slopewise.tables.source import Table

_ALIASES_NAMED = 10
_MANY_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Absorption:
    """A sample's columns less their levels' means, and the `sample` of what is left."""

    groups: Groups
    layout: CentredLayout
    sample: Sample

    @staticmethod
    def of(groups: Groups, sample: Sample) -> "Absorption":
        whole = sample.summary
        layout = CentredLayout.of(sample.design.layout, GroupMeans.of(groups, sample))
        products = _by_difference(sample, layout.centres)
        if products is None:
            products = sample.scan(partial(_products, layout))
        flat = only_rounding(products.diagonal(), whole.products.diagonal(), _raw_squares(whole))
        products[flat] = products[:, flat] = products[0, 1:] = products[1:, 0] = 0
        layout = replace(layout, flat=np.flatnonzero(flat))
        summaries: Summaries = {None: Summary(products, np.zeros(layout.width))}
        design = replace(sample.design, layout=layout)
        return Absorption(groups, layout, replace(sample, design=design, summaries=summaries))

    @property
    def column(self) -> str:
        return self.groups.column

    @property
    def sizes(self) -> Floats:
        return self.layout.centres.sizes

    @cached_property
    def levels(self) -> int:
        return int(np.count_nonzero(self.sizes))

    @property
    def flat(self) -> Indexes:
        assert self.layout.flat is not None
        return self.layout.flat

    def solved(self, whole: Sample) -> LeastSquares:
        """A centred column keeps the rounding errors of the larger numbers that it came from."""
        summary, width = self.sample.summary, self.layout.width
        squares = summary.products.diagonal()
        growth = np.sqrt(_raw_squares(whole.summary) / np.where(squares > 0, squares, np.inf))
        precision = np.maximum(whole.rounding().relative, DOUBLE) * growth
        powers = [{}, *({column: 1} for column in range(1, width))]
        rounding = Rounding(powers, precision.tolist(), np.arange(width) < width - 1)
        rescan = partial(self.sample.exact_products, summary)
        return solve(summary, True, rounding, whole.tally.rows, rescan)

    def notes(self) -> Iterator[Note]:
        if alone := int((self.sizes == 1).sum()):
            yield Note(
                "single_rows",
                f"{alone:,} of the {self.levels:,} levels of {self.column} "
                f"{'has' if alone == 1 else 'have'} just one row, which shows no change and adds "
                "nothing to the estimates.",
            )


@dataclass(frozen=True, eq=False, kw_only=True)
class AbsorbedFit(LinearFit):
    """`design` and `summary` are of the columns as they stand, and `least_squares` of the centred.

    So R² is the share of the variation within levels, and the F test is of the terms alone.
    """

    absorption: Absorption

    @property
    def coordinates(self) -> Solution:
        return replace(self.solution, origin=self.summary.origin)

    @property
    def df_residual(self) -> int:
        return self.n - self.df_model - self.absorption.levels

    @property
    def aic(self) -> float:
        return 2 * self._parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return math.log(self.n) * self._parameters - 2 * self.log_likelihood

    @property
    def _parameters(self) -> int:
        return self.n - self.df_residual + 1

    @cached_property
    def centred(self) -> "AbsorbedFit":
        """For scans of its residuals."""
        return self._through(self.absorption.layout)

    @cached_property
    def levered(self) -> "AbsorbedFit":
        """As `centred`, with leverages that count each row's share of its own intercept.

        That is w/W for a level of weight W, which a constant of √(ΣW/W) gives. A lone row is
        left at 0: it has no residual, and no slope rests on it.
        """
        centres = self.absorption.layout.centres
        weights = np.where(centres.sizes > 1, centres.weights, np.inf)
        constants = np.sqrt(self.summary.weight / weights)
        return self._through(replace(self.absorption.layout, constants=constants))

    def _through(self, layout: Layout) -> "AbsorbedFit":
        design = replace(self.design, layout=layout)
        sample = replace(self.absorption.sample, design=design)
        return replace(self, design=design, sample=sample, summary=sample.summary)


def fit_within(
    request: WithinRequest, table: Table | None = None, also: Sequence[Node] = ()
) -> AbsorbedFit:
    request, table = opened(request, None, None, table)
    terms = replace(terms_of(request, table), intercept=True)
    if not terms.terms:
        message = f"{Mention('within')} absorbs the mean, so the formula needs a predictor."
        raise SlopewiseError(message, "formula")
    binding = bind(request, table, terms, also)
    groups = Groups.of(str(request.within), binding.source, binding.mask)
    sample = draw_sample(groups.numbered(binding))
    fit = absorb(request, groups, sample, table)
    _require_something_within(fit)
    return fit


def absorb(request: FitRequest, groups: Groups, sample: Sample, table: Table | None) -> AbsorbedFit:
    absorption = Absorption.of(groups, sample)
    least_squares = absorption.solved(sample)
    design, tally = sample.design, sample.tally
    notes = (
        *sample.notes,
        *absorption.notes(),
        *_alias_notes(absorption, least_squares.solution),
        *exactness_notes(least_squares, tally.n),
    )
    return AbsorbedFit(
        request, design, tally, sample.summary, least_squares, notes, sample, table,
        absorption=absorption,
    )  # fmt: skip


def _products(layout: Layout, rows: Rows) -> Floats:
    return Summary.of(weighted_blocks(layout, rows), np.zeros(layout.width, bool)).products


def _raw_squares(summary: Summary) -> Floats:
    squares: Floats = summary.products.diagonal() + summary.origin**2 * summary.weight
    return squares


def _require_something_within(fit: AbsorbedFit) -> None:
    absorption, layout = fit.absorption, fit.design.layout
    column, instead = absorption.column, Mention("cluster", absorption.column)
    if absorption.levels == fit.n:
        message = (
            f"No value of {column} has two usable rows, so nothing changes within one. Give the "
            "column that repeats for a person's rows, with one row for each measurement."
        )
    elif layout.width - 1 in absorption.flat:
        message = (
            f"The outcome {fit.design.outcome} never changes within any {column}, so there is "
            f"nothing to explain. Keep one row for each {column}, and leave out "
            f"{Mention('within')}."
        )
    elif not fit.df_model:
        message = (
            f"No predictor changes within any {column}, so the intercepts absorb "
            f"{listing(layout.term_names)}. To compare one {column} with another, use {instead} "
            f"in place of {Mention('within')}."
        )
    elif fit.df_residual < 1:
        message = (
            f"Too few rows: {counted(absorption.levels, 'intercept')} and "
            f"{counted(fit.df_model, 'other coefficient')} leave none of the {fit.n:,} to "
            "estimate the error. Use fewer terms."
        )
    else:
        return
    raise SlopewiseError(message, "within")


def _alias_notes(absorption: Absorption, solution: Solution) -> Iterator[Note]:
    layout, column = absorption.layout, absorption.column
    flat = set(absorption.flat.tolist())
    whole = [term for term, span in enumerate(layout.spans) if flat.issuperset(span)]
    covered = {at for term in whole for at in layout.spans[term]}
    names = [layout.term_names[term] for term in whole]
    names += [layout.names[at] for at in solution.aliased if at in flat - covered]
    if names:
        verb, them = ("changes", "it") if len(names) == 1 else ("change", "them")
        yield Note(
            "absorbed",
            f"{listing(names)} never {verb} within any {column}, so the intercepts absorb {them}: "
            f"the other estimates allow for {them}, but there is none for {them}. To compare one "
            f"{column} with another, use {Mention('cluster', column)} in place of "
            f"{Mention('within')}.",
        )
    tied = [(index, at) for index, at in enumerate(solution.aliased) if at not in flat]
    for index, at in tied[:_ALIASES_NAMED]:
        others = listing(layout.names[other] for other in solution.determinants(index) if other)
        message = f"within each {column} it moves in step with {others}"
        yield Note("aliased", f"{layout.names[at]} has no estimate, because {message}.")
    if more := len(tied[_ALIASES_NAMED:]):
        yield Note("aliased", f"The same goes for {counted(more, 'more column')}.")


def _by_difference(sample: Sample, centres: GroupMeans) -> Floats | None:
    """Within is total less between. That spares large data a scan, if it loses at most a digit."""
    if sample.tally.rows < _MANY_ROWS:
        return None
    total = sample.summary.products
    within: Floats = total - (centres.means * centres.weights) @ centres.means.T
    return within if (within.diagonal() > 0.1 * total.diagonal()).all() else None
