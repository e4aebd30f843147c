"""Run the chained equations, and keep a completed copy of the rows every few sweeps."""

import math
import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from slopewise.analyses.imputation.drawing import refusals
from slopewise.analyses.imputation.drawing.columns import Column, Form
from slopewise.analyses.imputation.drawing.completion import Completion
from slopewise.analyses.imputation.drawing.predictors import predictor_steps
from slopewise.analyses.imputation.drawing.response import response_step
from slopewise.analyses.imputation.drawing.target import Target
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.progress import checkpoint, reported
from slopewise.numerics.threads import one_blas_thread
from slopewise.tables.source import Block, Piece

_FEWEST_SWEEPS, _MOST_SWEEPS = 4, 50
# A chain forgets its past at about the share of rows that have a gap, for each sweep.
_MEMORY_LEFT = 0.03
_SPACINGS_TO_SETTLE = 10
_BYTES_IN_MEMORY = 4_000_000


@dataclass(frozen=True, eq=False)
class Drawn:
    """The copies, and what Methods must say of them. `forms` has each imputed column's model."""

    copies: Sequence[Piece]
    forms: Mapping[str, Form]
    logged: Sequence[str]
    burn_in: int
    spacing: int
    seed: int


def draw_copies(
    target: Target,
    block: Block,
    arms: Mapping[str, Indexes],
    weights: Floats,
    count: int,
    seed: int,
) -> Drawn:
    """Each of `arms` is imputed by itself. Its key names it in a refusal, as " in arm drug"."""
    factors, logged = target.factors, target.logged
    columns = [
        Column.of(block.frame[name], name in factors, name in logged) for name in target.inputs
    ]
    refusals.require_values(columns)
    refusals.require_no_indicators(target, columns)
    refusals.require_modest_models(columns)
    refusals.require_no_sums([column for column in columns if column.name != target.response])
    gappy = [column for column in columns if len(column.gaps)]
    spacing = _spacing([column for column in gappy if column.name != target.response])
    forms = {column.name: column.form for column in gappy}
    store, rng = _Store(block, gappy), np.random.default_rng(seed)
    with one_blas_thread(), np.errstate(all="ignore"):
        chains = []
        for where, rows in arms.items():
            own = [column.among(rows) for column in columns]
            refusals.require_values(own, where)
            state = Completion(target, own, weights[rows], rng)
            refusals.require_defined_terms(state, Block(block.frame, block.row_numbers()[rows]))
            refusals.require_outcomes_at_each_level(state, where)
            refusals.require_enough_rows(state, where)
            chains.append((rows, _completions(state, spacing, forms)))
        filled = {column.name: column.values.copy() for column in gappy}
        for _ in reported(range(count), count):
            for rows, chain in chains:
                completed = next(chain)
                for name, values in filled.items():
                    values[rows] = completed[name]
            store.add(filled)
    return Drawn(
        [partial(store.copy, number) for number in range(count)],
        forms,
        [column.name for column in gappy if column.logged],
        spacing * _SPACINGS_TO_SETTLE,
        spacing,
        seed,
    )


def _spacing(gappy: Sequence[Column]) -> int:
    """The sweeps between copies. With complete predictors, one draw owes nothing to the last."""
    if not gappy:
        return 1
    share = max(len(column.gaps) / len(column.values) for column in gappy)
    sweeps = math.ceil(math.log(_MEMORY_LEFT) / math.log(share))
    return min(max(sweeps, _FEWEST_SWEEPS), _MOST_SWEEPS)


def _completions(
    state: Completion, spacing: int, forms: dict[str, Form]
) -> Iterator[Mapping[str, Floats]]:
    """Without end. `forms` learns which model the outcome turned out to need."""
    steps, response = predictor_steps(state), state.response

    def sweep(times: int) -> None:
        for _ in range(times):
            checkpoint()
            state.draw_line()
            for step in steps:
                step.draw()

    sweep(spacing * _SPACINGS_TO_SETTLE)
    outcomes = response_step(state) if len(response.gaps) else None
    if outcomes and (forms[response.name] != "matched"):  # as another arm's may be
        forms[response.name] = outcomes.form
    while True:
        sweep(spacing)
        filled = response.values.copy()
        if outcomes:
            filled[response.gaps] = outcomes.drawn()
        yield state.values | {response.name: filled}


class _Store:
    """The imputed cells of every copy. Past a few megabytes they go to a file with no name."""

    def __init__(self, block: Block, columns: Sequence[Column]) -> None:
        self._block, self._columns, self._lock = block, columns, threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, filled: Mapping[str, Floats]) -> None:
        for column in self._columns:
            self._file.write(filled[column.name][column.gaps].tobytes())

    def copy(self, number: int) -> Block:
        sizes = [8 * len(column.gaps) for column in self._columns]
        with self._lock:
            self._file.seek(number * sum(sizes))
            cells = [np.frombuffer(self._file.read(size)) for size in sizes]
        completed = []
        for column, drawn in zip(self._columns, cells, strict=True):
            values = column.values.copy()
            values[column.gaps] = drawn
            completed.append(column.as_series(values))
        return Block(self._block.frame.with_columns(completed), self._block.rows)
