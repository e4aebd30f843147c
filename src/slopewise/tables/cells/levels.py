"""Categories: their levels, and the spellings that may or may not be one level."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl

from slopewise.caching import cached_property
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.tables.cells.numbers import number_in
from slopewise.tables.cells.text import (
    NONE_MISSING,
    PADDING,
    CellError,
    Conventions,
    as_missing,
    first,
    name_key,
    quoted,
    tidied,
    tidy,
)
from slopewise.tables.source import level_order

# With more values a column is an identifier, and stays String.
MOST_LEVELS = 100_000


@dataclass(frozen=True)
class Levels:
    """Reads a column whose every value is known. `levels` maps each to its level, or to None."""

    levels: Mapping[str, str | None]
    dtype: pl.Enum

    def read(self, cells: pl.Series) -> pl.Series:
        if all(value == level for value, level in self.levels.items()):
            return _cast(cells, self.dtype)
        codes = _cast(cells, pl.Enum(list(self.levels))).to_physical()
        return pl.Series(cells.name, list(self.levels.values()), self.dtype).gather(codes)


@dataclass(frozen=True)
class Named:
    """Reads a column by the user's list, which maps values to levels in their order.

    A cell may also hold a level's own name. Any other is refused, so that no row is lost unseen.
    If `numbered`, each level becomes its place in the list, from 1.
    """

    conventions: Conventions
    names: Mapping[str, str]
    numbered: bool = False

    def read(self, cells: pl.Series) -> pl.Series:
        text = cells.cast(pl.String)
        values = text.drop_nulls().unique(maintain_order=True)
        levels = pl.Series([self._level(value, text) for value in values], dtype=pl.String)
        dtype = pl.Enum(list(dict.fromkeys(self.names.values())))
        named = text.replace_strict(values, levels, default=None).cast(pl.String).cast(dtype)
        return named.to_physical().cast(pl.Float64) + 1 if self.numbered else named

    def markers(self, cells: pl.Series) -> frozenset[str]:
        """Those of the markers for a missing value that the cells hold."""
        words = map(tidy, cells.cast(pl.String).drop_nulls().unique().head(MOST_LEVELS))
        keys = {self._key(word) for word in words} - self._known.keys()
        return frozenset(m for m in self.conventions.missing if m and self._key(m) in keys)

    @cached_property
    def _known(self) -> dict[object, str]:
        own = {self._key(name): name for name in self.names.values()}
        return own | {self._key(value): name for value, name in self.names.items()}

    def _key(self, value: str) -> object:
        """1, 01 and 1.0 are one value, unless the list tells them apart."""
        word = tidy(value)
        if word.lower() in ("true", "false"):
            return word.upper()
        if self._has_lookalikes or (number := number_in(word, ".")) is None:
            return name_key(word) if self.conventions.case == "merge" else word
        return number

    @cached_property
    def _has_lookalikes(self) -> bool:
        numbers = [x for value in self.names if (x := number_in(value, ".")) is not None]
        return len(set(numbers)) < len(numbers) or any(abs(x) >= 2**53 for x in numbers)

    def _level(self, value: str, text: pl.Series) -> str | None:
        key = self._key(value)
        if key in map(self._key, self.conventions.codes):
            return None
        if key in self._known or key in map(self._key, self.conventions.missing):
            return self._known.get(key)
        word = tidy(value).removesuffix(".0")
        raise CellError(
            f"Column '{text.name}' has {quoted(word)}, which {Mention('levels')} does not list,",
            first(text == value),
            f"Add it, or give {as_missing(text.name, [word])} if it means missing.",
            "levels",
        )


@dataclass(frozen=True)
class Text:
    """Reads any cells as tidy text. Among `codes` such as EU and SA, NA may be one more."""

    conventions: Conventions
    codes: bool = False
    respelt: Mapping[str, str] = field(default_factory=dict)

    def read(self, cells: pl.Series) -> pl.Series:
        cells = cells.cast(pl.String)
        if self.codes:
            _refuse_code_na(cells)
        missing = self.conventions.missing
        text = cells if _are_tidy(cells, missing) else tidied(cells, missing)
        return text.replace(self.respelt) if self.respelt else text


@dataclass(frozen=True)
class Booleans:
    conventions: Conventions

    def read(self, cells: pl.Series) -> pl.Series:
        if cells.dtype == pl.Boolean:
            return cells
        text = tidied(cells, self.conventions.missing).str.to_lowercase()
        if (stray := ~text.is_in(["true", "false"])).any():
            cell = cells[first(stray)]
            raise CellError(
                f"Column '{cells.name}' has {quoted(cell)} among TRUE and FALSE",
                first(stray),
                f"Correct the cell, give {as_missing(cells.name, [tidy(cell)])} if it means "
                f"missing, or {Mention('as_text', quoted(cells.name))} if it is a third category.",
                "missing",
            )
        return text == "true"


def are_codes(words: Collection[str], conventions: Conventions) -> bool:
    """Whether NA would look like one of these values, unless the user has said what NA is."""
    said = conventions.na is not None or "NA" in conventions.codes
    return not said and all(re.fullmatch("[A-Z]{2}", w) for w in words or [""])


def levels_reading(
    cells: pl.Series, values: list[str], conventions: Conventions
) -> tuple[Levels, list[Note]]:
    """The levels of a whole column with these distinct `values`. An Enum keeps its order."""
    declared = isinstance(cells.dtype, pl.Enum)
    missing = (
        conventions.missing
        if conventions.na is not None or not declared
        else {"", *conventions.codes}
    )
    levels = {value: None if (word := tidy(value)) in missing else word for value in values}
    words = list(dict.fromkeys(filter(None, levels.values())))
    if "NA" in missing and are_codes(words, conventions):
        _refuse_code_na(cells)
    respelt: dict[str, str] = {}
    notes: list[Note] = []
    if twins := twins_among(words):
        if conventions.case == "merge":
            respelt, notes = merged(cells.name, counts_of(cells, conventions))
        elif conventions.case is None and not declared:
            text = tidied(cells, conventions.missing)
            rarest = min(twins[0], key=lambda word: (text == word).sum())
            raise twins_error(cells.name, twins[0], rarest, first(text == rarest))
    order = [word for word in words if word not in respelt]
    dtype = pl.Enum(order if declared else sorted(order, key=level_order))
    levels = {value: word and respelt.get(word, word) for value, word in levels.items()}
    return Levels(levels, dtype), notes


def twins_among(words: Iterable[str]) -> list[list[str]]:
    """Groups of levels that differ only in letter case, spacing or a final full stop."""
    groups = defaultdict(list)
    for word in words:
        groups[name_key(word).removesuffix(".")].append(word)
    twins = (sorted(group, key=level_order) for group in groups.values() if len(group) > 1)
    return sorted(twins)


def twins_error(name: str, twins: list[str], odd: str, index: int) -> CellError:
    others = listing(quoted(twin) for twin in twins if twin != odd)
    return CellError(
        f"Column '{name}' has {others}, and also {quoted(odd)}",
        index,
        f"Give {Mention('case', 'merge')} if they are one level, or {Mention('case', 'keep')} if "
        "they are different levels.",
        "case",
    )


def counts_of(cells: pl.Series, conventions: Conventions) -> dict[str, int]:
    text = tidied(cells.cast(pl.String), conventions.missing).drop_nulls()
    return dict(text.alias("level").value_counts().iter_rows())


def merged(name: str, counts: Mapping[str, int]) -> tuple[dict[str, str], list[Note]]:
    """What --case merge makes of each twin: the commonest spelling among them."""
    respelt: dict[str, str] = {}
    for twins in twins_among(counts):
        usual = max(twins, key=counts.__getitem__)
        respelt |= {twin: usual for twin in twins if twin != usual}
    changes = listing(f"{quoted(odd)} as {quoted(usual)}" for odd, usual in respelt.items())
    return respelt, [Note("levels_merged", f"In {name}, read {changes}.")] if respelt else []


def _refuse_code_na(cells: pl.Series) -> None:
    if (found := cells.cast(pl.String).str.strip_chars() == "NA").any():
        raise CellError(
            f"Column '{cells.name}' has 'NA' among other two-letter codes",
            first(found),
            f"Give {NONE_MISSING} if NA is a category, or {Mention('na', 'NA')} if it means "
            "missing.",
            "na",
        )


def _cast(cells: pl.Series, dtype: pl.Enum) -> pl.Series:
    if len(cells) < 100_000:
        return cells.cast(dtype)
    # Only the streaming engine shares one column's cast among the cores.
    return cells.to_frame().lazy().cast(dtype).collect(engine="streaming").to_series()


def _are_tidy(cells: pl.Series, missing: Collection[str]) -> bool:
    """Only a value with a space at one end, or a letter beyond ASCII, can need any work."""
    has_runs = cells.head(64).rle_id().n_unique() < 32  # as a person's visits do
    cells = cells.filter(cells.ne_missing(cells.shift())) if has_runs else cells
    whole = cells.str.join("").item()  # far quicker to search than each cell
    if whole.isascii() and not any(space in whole for space in PADDING):
        return not cells.is_in(list(missing)).any()
    distinct = cells.unique()
    odd = distinct.filter(distinct.str.contains("^ | $|[^ -~]") | distinct.is_in(list(missing)))
    return tidied(odd, frozenset(missing)).equals(odd)
