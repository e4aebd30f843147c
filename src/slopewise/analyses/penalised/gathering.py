"""Read a model's rows into folds: as summaries or as they are, whichever takes less memory."""

import math

import numpy as np

from slopewise.analyses.linear.folds import Folds
from slopewise.design.binding import Binding
from slopewise.design.design import outcome_of
from slopewise.design.rows import Rows
from slopewise.design.sample import Sample, draw_sample
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.folded import Folded, Held, Summed
from slopewise.numerics.twofold import rounded
from slopewise.tables.holding import Need, hold, require_room

_FOLDS = Need("This penalised fit", f"Use fewer terms, or fewer {Mention('folds')}.", "formula")

MOST_COLUMNS = 200_000
# The first scan makes the folds' summaries if they come to no more than this.
_CELLS_AT_FIRST = 20_000_000


def gather(binding: Binding, folds: Folds) -> tuple[Sample, Folded]:
    """Tall data is read once."""
    widest = math.isqrt(_CELLS_AT_FIRST // folds.count)
    if folds.rows is not None:  # folds of under three rows need each row's error
        widest = min(widest, folds.rows // folds.count - 4)
    sample = draw_sample(binding, folds.split, MOST_COLUMNS, widest)
    summaries, width, rows = sample.summaries, sample.design.layout.width, sample.tally.rows
    if not summaries:
        held = min(sample.tally.n, rows * folds.count) if binding.mask.counts else rows
        require_room(min(held, width * folds.count) * width, _FOLDS)
        if held < (width + 2) * folds.count:
            return sample, _held(sample, folds)
        summaries = sample.summaries_by(folds.split)
    return sample, Summed.of([summaries[fold] for fold in range(folds.count)])


def _held(sample: Sample, folds: Folds) -> Held:
    layout = sample.design.layout

    def read(rows: Rows) -> list[tuple[Floats, Floats, Indexes]]:
        shares, found = folds.split(rows), []
        for part, matrix in layout.matrices(rows.scope, outcome_of(layout.terms, rows.scope)):
            columns = rounded(matrix.full())
            for fold, share in shares.items():
                at, weights = share.within(part)
                weights = np.ones(len(at)) if weights is None else weights
                found.append((columns.take(at, axis=1), weights, np.full(len(at), fold)))
        return found

    parts = (part for block in sample.each(read) for part in block)
    values, weights, labels = hold(parts, _FOLDS)
    origin = np.zeros(layout.width)
    if layout.terms.intercept:
        origin[1:] = values[1:] @ (weights / weights.sum())
        values -= origin[:, None]
    return Held(values, weights, labels, origin)
