"""Run the chained equations, and keep a completed copy of the rows every few sweeps."""

import tempfile
import threading
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from slopewise.analyses.imputation.drawing import refusals
from slopewise.analyses.imputation.drawing.columns import Column, Form
from slopewise.analyses.imputation.drawing.completion import Completion
from slopewise.analyses.imputation.drawing.predictors import predictor_steps
from slopewise.analyses.imputation.drawing.response import response_step
from slopewise.analyses.imputation.drawing.settling import settle
from slopewise.analyses.imputation.drawing.target import Target
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.progress import checkpoint, reported
from slopewise.numerics.threads import one_blas_thread
from slopewise.tables.source import Block, Piece

_BYTES_IN_MEMORY = 4_000_000


@dataclass(frozen=True, eq=False)
class Drawn:
    """The copies, and what Methods must say of them. `forms` has each imputed column's model."""

    copies: Sequence[Piece]
    forms: Mapping[str, Form]
    logged: Sequence[str]
    multinomial: Sequence[str]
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
            chains.append(_Chain(state, rows, where))
        filled = {column.name: column.values.copy() for column in gappy}
        spacing = max(chain.spacing for chain in chains)
        for _ in reported(range(count), count):
            for chain in chains:
                chain.sweep(spacing)
                chain.fill(filled)
            store.add(filled)
    if own_forms := [chain.outcomes.form for chain in chains if chain.outcomes]:
        forms[target.response] = "matched" if "matched" in own_forms else own_forms[0]
    return Drawn(
        [partial(store.copy, number) for number in range(count)],
        forms,
        [column.name for column in gappy if column.logged],
        [column.name for column in gappy if column.width > 1],
        min(chain.burn_in for chain in chains),
        spacing,
        seed,
    )


class _Chain:
    """The chained equations of one arm's `rows`, run until they have settled."""

    def __init__(self, state: Completion, rows: Indexes, where: str) -> None:
        self.state, self.rows, self.steps = state, rows, predictor_steps(state)
        self.burn_in, self.spacing = settle(state, self.sweep, where)
        self.outcomes = response_step(state) if len(state.response.gaps) else None

    def sweep(self, times: int) -> None:
        for _ in range(times):
            checkpoint()
            self.state.draw_line()
            for step in self.steps:
                step.draw()

    def fill(self, columns: Mapping[str, Floats]) -> None:
        for name, values in columns.items():
            values[self.rows] = self.state.values[name]
        if self.outcomes:
            response = self.state.response
            columns[response.name][self.rows[response.gaps]] = self.outcomes.drawn()


class _Store:
    """The imputed cells of every copy. Past a few megabytes they go to a file with no name."""

    def __init__(self, block: Block, columns: Sequence[Column], cells: bytes = b"") -> None:
        self._block, self._columns, self._lock = block, columns, threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._file.write(cells)

    def __reduce__(self) -> tuple[type["_Store"], tuple[Block, Sequence[Column], bytes]]:
        with self._lock:
            self._file.seek(0)
            return _Store, (self._block, self._columns, self._file.read())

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
