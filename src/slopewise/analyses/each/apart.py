"""What separate fits have in common, whether they are lines, correlations or curves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from slopewise.analyses.each.levels import Levels
from slopewise.analyses.each.request import EachRequest
from slopewise.caching import cached_property
from slopewise.design.naming import Naming
from slopewise.document.blocks import Action, Figure
from slopewise.errors import SlopewiseError
from slopewise.notes import Note, counted, listing

PLACE = "(place)"
SAME = pl.Schema(
    {
        "term": pl.String,
        "statistic": pl.Float64,
        "df": pl.Int64,
        "df_residual": pl.Int64,
        "p_value": pl.Float64,
    }
)
_MOST_REMARKS = 8
# The note on all the rows has these already.
_SAID_OF_ALL = ("rows_filtered", "rows_missing", "zero_weights", "pairwise_missing")


class Kind(NamedTuple):
    """The words for one level's fit and for its numbers, and whether 0 is a value to test."""

    noun: str
    term: str
    subject: str
    tests_zero: bool = True

    def subject_of(self, label: str) -> str:
        return "the intercept" if label == "Intercept" else self.subject.format(label)


class Sameness(NamedTuple):
    """For each term, the test that the levels share it. `remedy` gives one, if this has none.

    `labels` are the tested terms', where a term need not have the same one in every level.
    """

    tests: pl.DataFrame
    method: str
    remedy: Action | None = None
    labels: Mapping[str, str] | None = None

    @staticmethod
    def absent(why: str, remedy: Action | None = None) -> "Sameness":
        return Sameness(pl.DataFrame(schema=SAME), why, remedy)


@dataclass(frozen=True, eq=False)
class Apart:
    """`estimates` has each fitted level's `place`, `n`, and terms with their readable `label`.

    `lead` is the label that matters most. `alone` has the results or refusals of the levels that
    were fitted one by one. What costs time and may not be wanted is a function.
    """

    request: EachRequest
    kind: Kind
    title: str
    levels: Levels
    naming: Naming
    estimates: pl.DataFrame
    lead: str
    alone: Mapping[int, Any]
    general_notes: Sequence[Note]
    models: Callable[[], pl.DataFrame] | None
    compare: Callable[["Apart"], Sameness]
    overlay: Callable[["Apart"], Figure] | None
    methods: Callable[["Apart"], Iterator[str]]
    script: Callable[["Apart"], str]

    @property
    def unit(self) -> str:
        return self.naming.label(self.levels.column)

    @cached_property
    def places(self) -> list[int]:
        """Of the levels that were fitted."""
        return self.estimates[PLACE].unique(maintain_order=True).to_list()

    @cached_property
    def failures(self) -> dict[int, SlopewiseError]:
        return {at: one for at, one in self.alone.items() if isinstance(one, SlopewiseError)}

    @cached_property
    def same(self) -> Sameness:
        if len(self.places) < 2:
            return Sameness.absent("With one level there is nothing to compare.")
        return self.compare(self)

    @cached_property
    def labels(self) -> list[str]:
        """The terms' labels, the leading one first."""
        every = self.estimates["label"].unique(maintain_order=True)
        return sorted(every, key=lambda label: (label != self.lead, label == "Intercept"))

    def of_label(self, label: str) -> pl.DataFrame:
        return self.by_level(self.estimates.filter(pl.col("label") == label))

    @cached_property
    def tests(self) -> dict[str, dict[str, Any]]:
        """The rows of `same`, by label."""
        labels = self.same.labels or dict(self.estimates.select("term", "label").unique().rows())
        return {labels[test["term"]]: test for test in self.same.tests.to_dicts()}

    def p_same(self, label: str) -> float | None:
        return self.tests[label]["p_value"] if label in self.tests else None

    def by_level(self, table: pl.DataFrame) -> pl.DataFrame:
        """With a first column of levels in place of their places. Another yields the name."""
        table = table.rename({"level": "own_level"}, strict=False)
        levels = pl.Series("level", self.levels.labels, pl.String).gather(table[PLACE])
        return table.drop(PLACE).insert_column(0, levels)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        failed = [(at, Note("level_failed", _reason(one))) for at, one in self.failures.items()]
        remarks = [
            (at, note)
            for at, one in self.alone.items()
            if at not in self.failures
            for note in one.notes
            if note.code not in _SAID_OF_ALL and note not in self.general_notes
        ]
        return (
            *self.general_notes,
            *self._gathered(failed, f"There is no {self.kind.noun} for", "could not be fitted"),
            *self._gathered(remarks, "For", "had such notes"),
        )

    def _gathered(self, notes: list[tuple[int, Note]], lead: str, rest: str) -> Iterator[Note]:
        """Each different note once, with the levels that have it."""
        having: dict[Note, list[str]] = {}
        for place, note in notes:
            having.setdefault(note, []).append(self.levels.labels[place])
        for note, levels in list(having.items())[:_MOST_REMARKS]:
            yield Note(note.code, f"{lead} {self.unit} {listing(levels)}: {note.text}")
        if others := {k: None for some in list(having.values())[_MOST_REMARKS:] for k in some}:
            count = counted(len(others), "more level")
            yield Note("more_levels", f"{count} {rest}: {listing(others)}.")


def require_some(
    levels: Levels, estimates: Sequence[pl.DataFrame], alone: Mapping[int, Any]
) -> None:
    if not any(table.height for table in estimates):
        place, refusal = next(iter(alone.items()))
        raise SlopewiseError(
            f"No level of {levels.column} could be fitted. For {levels.labels[place]}: "
            f"{refusal.text}",
            refusal.option,
        )


def placed(table: pl.DataFrame, place: int, **columns: Any) -> pl.DataFrame:
    """One level's table, with its place and any more columns."""
    more = (pl.Series(name, values) for name, values in columns.items())
    return table.with_columns(*more, pl.lit(place, pl.Int64).alias(PLACE))


def stacked(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables, how="diagonal_relaxed").sort(PLACE, maintain_order=True)


def _reason(refusal: SlopewiseError) -> str:
    """Without the underlined formula that may follow."""
    return refusal.text.partition("\n")[0]
