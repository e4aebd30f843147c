"""Folds for cross-validation. They are shuffled, yet the same on every run and for any pieces.

Few observations or clusters are dealt like cards, so that the folds are of near-equal size. Many
are placed by a hash, which needs no list of them and evens out by itself.
"""

import heapq
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from slopewise.design.rows import Mask, Rows
from slopewise.design.sample import Share
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name
from slopewise.mentions import Mention
from slopewise.notes import Note, counted
from slopewise.numerics.arrays import SCATTERING, Floats, Indexes
from slopewise.tables.source import Source, level_order

USUAL_FOLDS = 10
MOST_FOLDS = 1_000
# Up to this many observations or clusters to a fold are dealt.
_MOST_DEALT = 500

Keys = NDArray[np.uint64]


class Folding(Protocol):
    """What a request says of its folds."""

    @property
    def folds(self) -> int | str | None: ...
    @property
    def cluster(self) -> str | None: ...


@dataclass(frozen=True, eq=False)
class Folds:
    """It holds no data, so a scan can send it to a worker.

    `column` groups the rows, if anything does, and `dealt` is then each label's fold. Otherwise
    `copies[i, k]` is how many observations of the row numbered `numbers[i]` were dealt to fold k.
    `rows` is the number of usable rows, where they were few enough to count beforehand.
    """

    count: int
    rows: int | None = None
    column: str | None = None
    dealt: Mapping[str, int] | None = None
    numbers: NDArray[np.int64] | None = None
    copies: NDArray[np.int32] | None = None
    notes: tuple[Note, ...] = ()

    def split(self, rows: Rows) -> dict[int, Share]:
        if self.count == 1:
            return {0: Share(np.arange(len(rows)), rows.weights)}
        numbers = rows.block.row_numbers()
        if self.column is not None:
            folds = self._of_labels(rows, self.column)
        elif self.numbers is not None and self.copies is not None:
            copies = self.copies[np.searchsorted(self.numbers, numbers)]
            if rows.counts is not None:
                return _shares_of_copies(copies.T)
            folds = copies.argmax(axis=1)
        elif rows.counts is not None:
            return _shares_of_copies(self._scattered(numbers, rows.counts))
        else:
            folds = self._hashed(numbers)
        order = np.argsort(folds.astype(np.int16), kind="stable")
        ends = np.bincount(folds, minlength=self.count).cumsum()
        return {
            fold: Share(at, None if rows.weights is None else rows.weights[at])
            for fold, at in enumerate(np.split(order, ends[:-1]))
        }

    def _of_labels(self, rows: Rows, column: str) -> Indexes:
        coded = rows.scope.categories(Name(column))
        if self.dealt is not None:
            return coded.recoded(self.dealt, 0)
        return self._hashed(_checksums(coded.labels))[coded.codes]

    def _hashed(self, keys: NDArray[np.int64]) -> Indexes:
        return (_scrambled(keys) % np.uint64(self.count)).astype(np.intp)

    def _scattered(self, numbers: NDArray[np.int64], counts: Floats) -> Iterator[Floats]:
        """For each fold, how many of each row's observations fall in it: a multinomial draw."""
        from scipy.stats import binom

        for fold in range(self.count - 1):
            chance = ((_scrambled(numbers * self.count + fold) >> np.uint64(12)) + 0.5) / 2.0**52
            taken = np.asarray(binom.ppf(chance, counts, 1 / (self.count - fold)))
            counts = counts - taken
            yield taken
        yield counts


def folds_for(request: Folding, source: Source, mask: Mask) -> Folds:
    """It reads only as far as it takes to see that there are too many units to deal."""
    blocks = (mask.rows(piece()) for piece in source.pieces)
    if isinstance(request.folds, str):
        return _from_column(blocks, request.folds, request.cluster)
    wanted = USUAL_FOLDS if request.folds is None else request.folds
    if not 2 <= wanted <= MOST_FOLDS:
        raise SlopewiseError(
            f"{Mention('folds')} takes 2 to {MOST_FOLDS:,} folds, not {wanted}.", "folds"
        )
    most = _MOST_DEALT * min(max(wanted, USUAL_FOLDS), 4 * USUAL_FOLDS)
    if request.cluster:
        return _of_clusters(blocks, request, wanted, most)
    return _of_observations(blocks, request, wanted, most)


def _of_observations(blocks: Iterable[Rows], request: Folding, wanted: int, most: int) -> Folds:
    numbers, sizes, total = [], [], 0.0
    for rows in blocks:
        numbers.append(rows.block.row_numbers())
        sizes.append(np.ones(len(rows)) if rows.counts is None else rows.counts)
        if (total := total + sizes[-1].sum()) > most:
            return Folds(wanted)
    count, notes = _possible(request, wanted, int(total), "row")
    owners = np.repeat(np.arange(sum(map(len, sizes))), np.concatenate(sizes).astype(np.intp))
    shuffled = owners[np.argsort(_scrambled(np.arange(len(owners))))]
    copies = np.zeros((sum(map(len, sizes)), count), dtype=np.int32)
    np.add.at(copies, (shuffled, np.arange(len(owners)) % count), 1)
    return Folds(count, len(copies), numbers=np.concatenate(numbers), copies=copies, notes=notes)


def _of_clusters(blocks: Iterable[Rows], request: Folding, wanted: int, most: int) -> Folds:
    """The largest clusters are dealt first, each to the fold that is then the smallest."""
    assert request.cluster is not None
    sizes, seen = Counter[str](), 0
    for rows in blocks:
        sizes.update(_sizes(rows, request.cluster))
        seen += len(rows)
        if len(sizes) > most:
            return Folds(wanted, column=request.cluster)
    count, notes = _possible(request, wanted, len(sizes), "cluster")
    luck = dict(zip(sizes, _scrambled(_checksums(sizes)).tolist(), strict=True))
    loads, dealt = [(0, fold) for fold in range(count)], {}
    for label in sorted(sizes, key=lambda label: (-sizes[label], luck[label], label)):
        load, dealt[label] = loads[0]
        heapq.heapreplace(loads, (load + sizes[label], dealt[label]))
    return Folds(count, seen, request.cluster, dealt, notes=notes)


def _from_column(blocks: Iterable[Rows], column: str, cluster: str | None) -> Folds:
    labels, seen, homes = set[str](), 0, dict[str, str]()
    for rows in blocks:
        labels.update(_sizes(rows, column))
        seen += len(rows)
        if len(labels) > MOST_FOLDS:
            message = f"{column} has over {MOST_FOLDS:,} values, the limit for folds."
            raise SlopewiseError(
                f"{message} To keep groups together, use {Mention('cluster')}.", "folds"
            )
        if cluster:
            _require_whole_clusters(rows, cluster, column, homes)
    if len(labels) == 1:
        message = f"{column} has one value in the rows used, and cross-validation needs two folds."
        raise SlopewiseError(message, "folds")
    dealt = {label: fold for fold, label in enumerate(sorted(labels, key=level_order))}
    return Folds(max(len(dealt), 1), seen, column, dealt)


def _require_whole_clusters(rows: Rows, cluster: str, column: str, homes: dict[str, str]) -> None:
    """`homes` has the fold of each cluster seen so far, and gains this block's."""
    clusters, folds = (rows.scope.categories(Name(name)) for name in (cluster, column))
    for pair in np.unique(clusters.codes * len(folds.labels) + folds.codes).tolist():
        one, fold = divmod(pair, len(folds.labels))
        name, label = clusters.labels[one], folds.labels[fold]
        if homes.setdefault(name, label) != label:
            raise SlopewiseError(
                f"{cluster} {name} has rows in folds {homes[name]} and {label} of {column}, so it "
                f"would help to predict itself. Leave out {Mention('folds')} to keep each cluster "
                "in one fold.",
                "folds",
            )


def _possible(request: Folding, wanted: int, units: int, unit: str) -> tuple[int, tuple[Note, ...]]:
    """The number of folds. With no rows at all, the scan that follows has the better refusal."""
    if units >= wanted:
        return wanted, ()
    if units == 1 and request.cluster:
        message = (
            f"{request.cluster} has one value in the rows used, so no cluster can be held out."
        )
        raise SlopewiseError(message, "cluster")
    if request.folds and units > 1:
        message = f"{wanted} folds need {wanted} {unit}s, and there are {units}."
        raise SlopewiseError(f"{message} Use {Mention('folds', units)} or fewer.", "folds")
    message = f"With only {counted(units, unit)}, each is a fold of its own."
    return max(units, 1), (Note("few_folds", message),)


def _sizes(rows: Rows, column: str) -> dict[str, int]:
    coded = rows.scope.categories(Name(column))
    totals = np.bincount(coded.codes, rows.counts, len(coded.labels))
    return {coded.labels[code]: int(totals[code]) for code in np.flatnonzero(totals).tolist()}


def _shares_of_copies(copies: Iterable[NDArray[np.int32] | Floats]) -> dict[int, Share]:
    return {
        fold: Share(np.flatnonzero(taken), taken[taken > 0].astype(float))
        for fold, taken in enumerate(copies)
    }


def _checksums(labels: Iterable[str]) -> NDArray[np.int64]:
    return np.array([zlib.crc32(label.encode()) for label in labels], dtype=np.int64)


def _scrambled(keys: NDArray[np.int64]) -> Keys:
    """For a key k, the kth number of the SplitMix64 generator from seed 0, on any machine."""
    bits: Keys = (keys.astype(np.uint64) + np.uint64(1)) * SCATTERING
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
