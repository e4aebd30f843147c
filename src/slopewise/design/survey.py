"""A survey's design, and variances by linearisation, as in R's survey package.

Units are drawn with replacement within strata. With zₕᵢ the total score of unit i of the nₕ in
stratum h, and Tₕ their sum, the variance of the scores' total is Σ nₕ/(nₕ − 1) (Σ zzᵀ − TTᵀ/nₕ).

The design is that of every row. A row that an analysis leaves out scores 0, so a unit with no rows
left still counts in nₕ. That is what makes the rest a *domain*, and not a smaller survey.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add

import numpy as np

from slopewise.design.clusters import ClusterTotals, Keys, cluster_codes, label_keys
from slopewise.design.rows import Mask, Rows
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.request.base import Request
from slopewise.tables.scan import scan
from slopewise.tables.source import Block, Source, Table

# As NHANES, BRFSS, NHIS, MEPS, DHS and others name them.
_DESIGN_NAMES = {
    "strata": re.compile(r"(.*_)?p?strat(a|um)?(_.*)?|sdmvstra|_ststr|varstr|v02[23]", re.I),
    "cluster": re.compile(r"(.*_)?(p|var|sdmv)?psu(_.*)?|v021", re.I),
}

# A slice of a block's rows, and their scores side by side.
Scores = Callable[[Rows], Iterable[tuple[slice, Floats]]]


@dataclass(frozen=True, eq=False)
class SurveyDesign:
    """With no `strata` there is one stratum, and with no `cluster` each row is a unit.

    `stratum_keys` are sorted, and go with `names` and `sizes`, the units in each. `unit_keys`
    are the clusters', also sorted, and `unit_strata` has the place of each one's stratum.
    """

    strata: str | None
    cluster: str | None
    stratum_keys: Keys
    names: Sequence[str]
    sizes: Floats
    unit_keys: Keys
    unit_strata: Indexes

    @staticmethod
    def of(source: Source, mask: Mask, strata: str | None, cluster: str | None) -> "SurveyDesign":
        labels = tuple(name for name in (strata, cluster) if name)
        everyone = Mask(replace(mask.selection, where=None), mask.learned, (), labels=labels)
        found = scan(source, partial(_Units.of, everyone, strata, cluster), add)
        keys = np.array(sorted(found.names), dtype=np.uint64)
        places = np.searchsorted(keys, found.strata)
        sizes = np.bincount(places, None if cluster else found.rows, len(keys)).astype(float)
        names = [found.names[key] for key in keys.tolist()]
        return SurveyDesign(strata, cluster, keys, names, sizes, found.keys, places)

    @property
    def units(self) -> int:
        return int(self.sizes.sum())

    @property
    def df(self) -> int:
        return self.units - len(self.sizes)

    def variance(self, source: Source, mask: Mask, scores: Scores, width: int) -> Floats:
        """Of the total of `width` scores over the rows that the mask keeps."""
        totals = partial(self._totals, mask, scores, width)
        by_group, squares = scan(source, totals, lambda a, b: (a[0] + b[0], a[1] + b[1]))
        if self.cluster:
            places = self.unit_strata[np.searchsorted(self.unit_keys, by_group.keys)]
            scaled = by_group.totals * np.sqrt(self._inflation[places, None])
            squares = scaled.T @ scaled
        else:
            places = np.searchsorted(self.stratum_keys, by_group.keys)
        self._require_two_units(places)
        if self.cluster and len(places) == 1:
            raise SlopewiseError(
                f"The rows used all lie in one unit of {self.cluster}, and a survey's errors come "
                "from how its units differ. Choose a wider group of people.",
                "cluster",
            )
        sums = np.zeros((len(self.sizes), width))
        np.add.at(sums, places, by_group.totals)
        sums *= np.sqrt(self._inflation / self.sizes)[:, None]
        return squares - sums.T @ sums

    @property
    def _inflation(self) -> Floats:
        return self.sizes / np.maximum(self.sizes - 1, 1)

    def _totals(
        self, mask: Mask, scores: Scores, width: int, block: Block
    ) -> tuple[ClusterTotals, Floats]:
        """Each cluster's total score. Without clusters, each stratum's, and the rows' own Σzzᵀ."""
        rows = mask.rows(block)
        keys, codes = _groups(rows, self.strata, self.cluster)
        totals, squares = np.zeros((width, len(keys))), np.zeros((width, width))
        for part, values in scores(rows) if len(rows) else ():
            totals += [np.bincount(codes[part], one, len(keys)) for one in values]
            if not self.cluster:
                inflation = self._inflation[np.searchsorted(self.stratum_keys, keys)]
                scaled = values * np.sqrt(inflation)[codes[part]]
                squares += scaled @ scaled.T
        return ClusterTotals(keys, totals.T), squares

    def _require_two_units(self, used: Indexes) -> None:
        if not len(lonely := np.unique(used[self.sizes[used] < 2])):
            return
        if not self.strata:
            raise SlopewiseError(
                "The survey has one sampling unit, so it has no errors.", "cluster"
            )
        raise SlopewiseError(
            f"Where {self.strata} is {listing(self.names[at] for at in lonely)}, there is only "
            "one sampling unit, which gives no variance. Merge such a stratum with a similar one, "
            f"using {Mention('levels')}.",
            "strata",
        )


def _groups(rows: Rows, strata: str | None, cluster: str | None) -> tuple[Keys, Indexes]:
    """The clusters or, if there are none, the strata."""
    if cluster:
        return cluster_codes(rows, cluster, strata)
    if strata:
        return cluster_codes(rows, strata)
    return np.zeros(min(len(rows), 1), np.uint64), np.zeros(len(rows), np.intp)


@dataclass(frozen=True, eq=False)
class _Units:
    """For each of `_groups`: its key, its stratum's key and its rows."""

    keys: Keys
    strata: Keys
    rows: Floats
    names: Mapping[int, str]

    @staticmethod
    def of(mask: Mask, strata: str | None, cluster: str | None, block: Block) -> "_Units":
        rows = mask.rows(block)
        keys, codes = _groups(rows, strata, cluster)
        sizes = np.bincount(codes, minlength=len(keys)).astype(float)
        if not strata:
            return _Units(keys, np.zeros_like(keys), sizes, {0: ""})
        first = np.unique(codes, return_index=True)[1]
        own, coded = label_keys(rows.scope, strata)[first], rows.scope.categories(Name(strata))
        names = {
            key: coded.labels[code]
            for key, code in zip(own.tolist(), coded.codes[first].tolist(), strict=True)
        }
        return _Units(keys, own, sizes, names)

    def __add__(self, other: "_Units") -> "_Units":
        both = np.concatenate([self.keys, other.keys])
        keys, first, codes = np.unique(both, return_index=True, return_inverse=True)
        strata = np.concatenate([self.strata, other.strata])[first]
        rows = np.bincount(codes, np.concatenate([self.rows, other.rows]), len(keys))
        return _Units(keys, strata, rows.astype(float), {**self.names, **other.names})


def unused_design_notes(request: Request, table: Table) -> Iterator[Note]:
    """For a weighted analysis of a file that seems to have the rest of its design too."""
    advice = [
        str(Mention(option, name))
        for option, pattern in _DESIGN_NAMES.items()
        if not getattr(request, option)
        and (name := next(filter(pattern.fullmatch, table.names), None))
    ]
    if advice:
        yield Note(
            "design_missing",
            "The data seems to record more of the survey's design, without which standard errors "
            f"can be far too small. If so, add {' and '.join(advice)}.",
        )
