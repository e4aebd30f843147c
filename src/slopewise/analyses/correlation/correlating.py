"""Answer a request for correlations from whatever it gives: data, typed numbers, sums or r."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from slopewise.analyses.correlation import fisher
from slopewise.analyses.correlation.coefficients import (
    FEWEST_ROWS,
    NEITHER,
    Measured,
    kendall,
    pairs_of,
    pearson,
    spearman,
)
from slopewise.analyses.correlation.columns import (
    Columns,
    bind_columns,
    name_of,
    with_scales_as_numbers,
)
from slopewise.analyses.correlation.linearised import by_design, standard_errors
from slopewise.analyses.correlation.partial import partial_correlations
from slopewise.analyses.correlation.request import CorrRequest
from slopewise.design.accounting import require_some_rows, row_notes
from slopewise.design.naming import Naming
from slopewise.design.sums import Sums
from slopewise.design.tally import Tally
from slopewise.design.typed import typed_frame, with_example_sums
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name, Node
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, listing
from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.numerics.pairwise import Pairwise, every_pair
from slopewise.numerics.rounding import DOUBLE
from slopewise.numerics.threads import blas_threads_for
from slopewise.tables.source import Table

_XY = (Name("x"), Name("y"))
_NAMED = 8
# Beyond this many rows, ties make little difference to a p-value.
_SMALL_SAMPLE = 50


class Pairs(NamedTuple):
    """An entry for each pair of variables in each group. `x`, `y` and `group` are positions."""

    group: Indexes
    x: Indexes
    y: Indexes
    n: Floats
    df: Floats
    estimate: Floats
    statistic: Floats
    p_value: Floats
    conf_low: Floats
    conf_high: Floats
    p_holm: Floats
    tied: Flags


class RegressionLine(NamedTuple):
    """The least-squares line of the second variable on the first: b = r·s_y/s_x."""

    mean_x: float
    mean_y: float
    sd_x: float
    sd_y: float
    slope: float

    @staticmethod
    def of(mean_x: float, mean_y: float, sd_x: float, sd_y: float, r: float) -> "RegressionLine":
        return RegressionLine(mean_x, mean_y, sd_x, sd_y, r * sd_y / sd_x)

    @property
    def intercept(self) -> float:
        found = self.mean_y - self.slope * self.mean_x
        return found if abs(found) > DOUBLE * (abs(self.mean_y) + self.sd_y) else 0.0


class Moments(NamedTuple):
    """Of the two variables in pair `at`, over the rows that have both."""

    at: int
    means: Floats
    sds: Floats


@dataclass(frozen=True, eq=False)
class Correlated:
    """`groups` is empty without --by. `parts` has each group's rows, or all of them as one part.

    There are no `columns` or `parts` when only sums, or r and n, were given.
    `rows` counts those that have their group and adjustments, and `dropped` those that do not.
    `moments` are those of each part's strongest pair.
    """

    request: CorrRequest
    nodes: Sequence[Node]
    naming: Naming
    groups: Sequence[str]
    pairs: Pairs
    differences: fisher.Differences | None
    notes: tuple[Note, ...]
    columns: Columns | None = None
    parts: Sequence[Columns] = ()
    rows: int = 0
    dropped: int = 0
    line: RegressionLine | None = None
    moments: Sequence[Moments] = ()

    @property
    def names(self) -> list[str]:
        return [name_of(node) for node in self.nodes]

    def correlations(self, group: int = 0) -> Floats:
        """The matrix. A variable that has no correlation with any other has none with itself."""
        chosen = self.pairs.group == group
        x, y = self.pairs.x[chosen], self.pairs.y[chosen]
        matrix = np.full((len(self.nodes),) * 2, math.nan)
        matrix[x, y] = matrix[y, x] = self.pairs.estimate[chosen]
        np.fill_diagonal(matrix, np.where(np.isnan(matrix).all(axis=0), np.nan, 1))
        return matrix

    @property
    def statistic(self) -> str:
        """The symbol of what `pairs.statistic` holds."""
        request = self.request
        if request.design_options:
            return "t"
        if request.rho or request.method == "kendall":
            return "z"
        return "S" if request.method == "spearman" and not request.adjust else "t"


def correlate(request: CorrRequest, table: Table | None = None) -> Correlated:
    request = with_example_sums(request)
    if request.data is None and request.columns:
        raise SlopewiseError("Typed numbers and sums have no columns to name.", "columns")
    if request.sums is not None:
        return _from_sums(request, Sums.of(dict(request.sums)))
    if request.r and request.n:
        return _from_r(request, request.r, request.n)
    if request.typed:
        frame = typed_frame(request.x, request.y)
        framed = replace(request, data=frame, x=None, y=None)
        return _from_rows(request, bind_columns(framed))
    if request.method != "pearson":
        request, table = with_scales_as_numbers(request, table)
    return _from_rows(request, bind_columns(request, table))


def _from_r(request: CorrRequest, r: Sequence[float], n: Sequence[int]) -> Correlated:
    if min(n) < FEWEST_ROWS:
        message = f"Too few rows: n is {min(n)}, and a correlation needs {FEWEST_ROWS} or more."
        raise SlopewiseError(message, "n" if request.n else "sums")
    found = pearson(np.array(n, float), np.array(r), np.full(len(r), NEITHER)).sided(request.side)
    groups = [f"group {k + 1}" for k in range(len(r))] if len(r) > 1 else []
    return _tested(request, _XY, Naming().told(request, ("x", "y")), groups, found, ())


def _from_sums(request: CorrRequest, sums: Sums) -> Correlated:
    if sums.ss_yy is None:
        raise SlopewiseError("A correlation needs yy, the sum of y², as well.", "sums")
    size = math.sqrt(sums.ss_xy**2 / (sums.ss_xx * sums.ss_yy))
    r = size if sums.ss_xy >= 0 else -size
    sd_x, sd_y = (math.sqrt(squares / (sums.n - 1)) for squares in (sums.ss_xx, sums.ss_yy))
    line = RegressionLine.of(float(sums.mean_x), float(sums.mean_y), sd_x, sd_y, r)
    return replace(_from_r(request, [r], [sums.n]), line=line)


def _from_rows(request: CorrRequest, columns: Columns) -> Correlated:
    overall, groups = columns.grouped() if columns.by else (None, {})
    parts = list(groups.values()) or [columns]
    measured, known = [], np.zeros(len(columns.nodes))
    moments: list[Moments] = []
    for place, part in enumerate(parts):
        tally, sums, found = _measure(request, part)
        measured.append(found)
        moments += _strongest_moments(sums, found, place * len(found.n))
        known += sums.n.diagonal()
    require_some_rows(tally := overall or tally, columns.source.notes)
    columns.require_no_codes(tally)
    notes = (*columns.notes, *row_notes(tally), *_missing_notes(columns.names, known, tally.n))
    if groups:
        found = Measured._make(np.concatenate(arrays) for arrays in zip(*measured, strict=True))
    correlated = _tested(request, columns.nodes, columns.naming, list(groups), found, notes)
    line = None
    is_plain = request.method == "pearson" and not request.adjust and not columns.survey
    if len(found.n) == 1 and is_plain:
        (mean_x, mean_y), (sd_x, sd_y) = moments[0].means.tolist(), moments[0].sds.tolist()
        line = RegressionLine.of(mean_x, mean_y, sd_x, sd_y, float(found.estimate[0]))
    return replace(
        correlated,
        columns=columns,
        parts=parts,
        rows=tally.n,
        dropped=tally.dropped,
        line=line,
        moments=moments,
    )


def _strongest_moments(sums: Pairwise, found: Measured, first: int) -> Iterator[Moments]:
    if not np.isnan(found.estimate).all():
        at = int(np.nanargmax(abs(found.estimate)))
        x, y = (side[at] for side in every_pair(len(sums.n)))
        both = [x, y], [y, x]
        sds = sums.spread[both] / math.sqrt(found.n[at] - 1)
        yield Moments(first + at, sums.origin[both] + sums.offset[both], sds)


def _measure(request: CorrRequest, columns: Columns) -> tuple[Tally, Pairwise, Measured]:
    """The sums count observations, and so leave out a survey's weights."""
    if request.adjust or request.method == "pearson":
        tally, sums = (columns.unweighted() if request.sampling_weights else columns).summed()
        if request.adjust:
            found = partial_correlations(columns, sums, tally.n, request.method == "spearman")
            return tally, sums, found.sided(request.side)
        n, r, constant = pairs_of(sums)
        if not columns.survey:
            return tally, sums, pearson(n, r, constant).sided(request.side)
        weighted = columns.summed()[1] if request.sampling_weights else sums
        pairs, nodes = every_pair(len(sums.n)), columns.nodes
        errors = standard_errors(
            columns, weighted, lambda rows: np.array([rows.scope.numbers(node) for node in nodes])
        )
        found = pearson(n, np.where(np.isnan(r), np.nan, weighted.r[pairs]), constant)
        return tally, sums, by_design(found, errors[pairs], columns.survey).sided(request.side)
    tally, values = columns.held()
    of_ranks = spearman if request.method == "spearman" else kendall
    with blas_threads_for(*values.T.shape):
        sums = Pairwise.of(values)
        return tally, sums, of_ranks(values, sums, request.side)


def _tested(
    request: CorrRequest,
    nodes: Sequence[Node],
    naming: Naming,
    groups: Sequence[str],
    found: Measured,
    notes: tuple[Note, ...],
) -> Correlated:
    count, r = len(groups) or 1, found.estimate
    x, y = (np.tile(at, count) for at in every_pair(len(nodes)))
    group = np.repeat(np.arange(count), len(r) // count)
    statistic, p = found.statistic, found.p_value
    df = found.df if request.design_options else math.inf
    if request.rho:
        statistic, p = fisher.against(request.rho, r, found.z_error, df, request.side)
    limits = fisher.interval(r, found.z_error, request.level, df, request.side)
    tied = found.tied & (not request.rho)
    pairs = Pairs(group, x, y, found.n, found.df, r, statistic, p, *limits, fisher.holm(p), tied)
    differences = None
    if groups:
        shape = (count, -1)
        differences = fisher.differences(
            r.reshape(shape), found.z_error.reshape(shape), request.level
        )
    correlated = Correlated(request, nodes, naming, groups, pairs, differences, ())
    undefined = list(_undefined_notes(correlated, found.constant))
    if np.isnan(r).all():
        reasons = [note.text for note in (*undefined, *notes) if note.code != "not_numeric"]
        raise SlopewiseError(
            " ".join([*reasons, f"Check the columns, and any {Mention('where')}."]), "columns"
        )
    return replace(correlated, notes=(*notes, *undefined, *_limit_notes(correlated)))


def _missing_notes(names: Sequence[str], known: Floats, rows: int) -> Iterator[Note]:
    if lacking := [
        f"{name} ({rows - count:,.0f}, {1 - count / rows:.1%})"
        for name, count in zip(names, known, strict=True)
        if count < rows
    ]:
        used = "Each pair uses its own" if len(names) > 2 else "The correlation uses the"
        message = f"Of {rows:,} rows, some lack {listing(lacking)}. {used} complete rows."
        yield Note("pairwise_missing", message)


def _undefined_notes(correlated: Correlated, constant: Indexes) -> Iterator[Note]:
    pairs, names = correlated.pairs, correlated.names
    if (few := pairs.n < FEWEST_ROWS).any():
        yield Note(
            "too_few_rows",
            f"Too few rows: a correlation needs {FEWEST_ROWS} complete ones, so there is none for "
            f"{_named(correlated, few)}.",
        )
    flat = np.unique(constant[constant != NEITHER])
    for variable in flat[:_NAMED]:
        yield Note(
            "constant",
            f"{names[variable]} is constant in the rows used for "
            f"{_named(correlated, constant == variable)}: with no variation there is no "
            "correlation.",
        )
    if len(flat) > _NAMED:
        others = listing(names[variable] for variable in flat[_NAMED:])
        yield Note("constant", f"The same goes for {others}.")


def _limit_notes(correlated: Correlated) -> Iterator[Note]:
    """Why a correlation that exists lacks its test or interval, or has only a rough one."""
    pairs, method = correlated.pairs, correlated.request.method
    if (perfect := abs(pairs.estimate) == 1).any():
        what = "values" if method == "pearson" else "ranks"
        lacks = "test or interval" if np.isnan(pairs.p_value[perfect]).any() else "interval"
        yield Note(
            "perfect",
            f"The correlation is exact for {_named(correlated, perfect)}: the {what} lie on a "
            f"straight line, to within rounding, so there is no {lacks}.",
        )
    if (short := (abs(pairs.estimate) < 1) & np.isnan(pairs.conf_low)).any():
        yield Note("no_interval", f"Too few rows for an interval: {_named(correlated, short)}.")
    if (rough := pairs.tied & (pairs.n < _SMALL_SAMPLE) & ~np.isnan(pairs.p_value)).any():
        message = f"With tied values, the p-value is approximate for {_named(correlated, rough)}."
        yield Note("ties", message)


def _named(correlated: Correlated, chosen: Flags) -> str:
    """'age with bwt and lwt with bwt (smoke: yes)'"""
    pairs, names, groups = correlated.pairs, correlated.names, correlated.groups
    if len(chosen) > _NAMED and chosen.all():
        return f"all {counted(len(chosen), 'pair')}"
    words = [
        f"{names[pairs.x[at]]} with {names[pairs.y[at]]}"
        + (f" ({groups[pairs.group[at]]})" if groups else "")
        for at in np.flatnonzero(chosen)[:_NAMED]
    ]
    return listing(words, int(chosen.sum()))
