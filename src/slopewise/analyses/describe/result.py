"""`describe`, and the description that it gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from slopewise.analyses import registry
from slopewise.analyses.describe.screen import description_document
from slopewise.caching import cached_property
from slopewise.design import inventory
from slopewise.design.census import Categories, Column, Numbers
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.mentions import Mention, as_flag, as_keyword, worded
from slopewise.notes import Note
from slopewise.prose.columns import columns_of, summary_text, type_name
from slopewise.request.describe import DescribeRequest
from slopewise.results.output import PathLike, Presented
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables.source import Table
from slopewise.tables.writing import write_rows

if TYPE_CHECKING:
    from slopewise.analyses.keywords import DescribeKeywords

_NUMBERS = ("mean", "sd", "min", "q1", "median", "q3", "max")
_SUMMARY: dict[str, Any] = {
    "n": pl.Int64,
    "missing": pl.Int64,
    **dict.fromkeys(_NUMBERS, pl.Float64),
    "levels": pl.List(pl.String),
    "counts": pl.List(pl.Int64),
    "shares": pl.List(pl.Float64),
}


def describe(
    data: Any, columns: str | Sequence[str] = (), **options: "Unpack[DescribeKeywords]"
) -> "Description":
    """Show how each column was read, or only those in `columns`. `by` makes it a Table 1.

    Keywords take the names of the options of `slopewise describe`: `derive`, `where` and so on.
    """
    names = (columns,) if isinstance(columns, str) else tuple(map(str, columns))
    result: Description = registry.call("describe", data=data, columns=names, **options)
    return result


def run(request: DescribeRequest, table: Table | None = None) -> "Description":
    return Description(request, inventory.describe(request, request.columns, request.by, table))


@dataclass(frozen=True, eq=False, repr=False)
class Description(Presented):
    """What a table holds. Dates' numbers are days since 1970-01-01."""

    request: DescribeRequest
    described: inventory.Described

    finding = None

    @property
    def n(self) -> int:
        return self.described.census.n

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.described.notes

    @cached_property
    def columns(self) -> pl.DataFrame:
        """A row for each column. One that was refused has no `type`, and its refusal as `summary`.

        `option` then names the option that would settle it, if one would.
        """
        return self._columns(as_keyword)

    def _columns(self, word: Callable[[Mention], str]) -> pl.DataFrame:
        naming, rows = self.described.selected.naming, []
        for name, column in columns_of(self.described):
            row = {"column": name, "label": naming.labels.get(name), "unit": naming.units.get(name)}
            if column is None:
                refusal = self.described.refusals[name]
                rows.append(row | {"summary": worded(refusal.text, word), "option": refusal.option})
            else:
                told = {"type": type_name(column), "summary": summary_text(column)}
                rows.append(row | told | _summary(column, column.overall))
        first = dict.fromkeys(("column", "type", "summary"), pl.String)
        return pl.DataFrame(
            rows, first | _SUMMARY | dict.fromkeys(("label", "unit", "option"), pl.String)
        )

    @cached_property
    def groups(self) -> pl.DataFrame:
        """Table 1's numbers: a row for each column in each group of `by`."""
        census = self.described.census
        rows = [
            {"column": name, "group": group, **_summary(column, found)}
            for name, column in columns_of(self.described)
            if column and column.node != census.by
            for group, found in zip(census.groups, column.groups, strict=True)
        ]
        return pl.DataFrame(rows, {"column": pl.String, "group": pl.String} | _SUMMARY)

    def rows(self) -> pl.DataFrame:
        """The table as it was read, with its derived columns."""
        return pl.concat(self.row_tables(), how="vertical_relaxed")

    def write_rows(self, path: PathLike) -> None:
        """Write `rows()` as .csv, .tsv or .parquet, a piece at a time."""
        write_rows(path, self.row_tables(), self.request.inputs)

    def row_tables(self) -> Iterator[pl.DataFrame]:
        return inventory.tables_of(self.described)

    @property
    def gallery(self) -> Gallery:
        from slopewise.analyses.describe.report import description_gallery

        return description_gallery(self.described)

    def sections(self) -> Report:
        from slopewise.analyses.describe.report import description_report

        return description_report(self.described)

    def document(self) -> Document:
        return description_document(self.described)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise describe --json` prints."""
        groups = {"groups": self.groups} if self.request.by else {}
        return dict(
            plain({"n": self.n, "columns": self._columns(as_flag), **groups, "notes": self.notes})
        )


def _summary(column: Column, found: Numbers | Categories) -> dict[str, Any]:
    row: dict[str, Any] = {"n": found.n, "missing": found.missing}
    if isinstance(found, Numbers) and found.n:
        values = (found.mean, found.sd, found.low, *found.quartiles, found.high)
        row |= zip(_NUMBERS, plain(values), strict=True)
    elif isinstance(found, Categories) and found.counts is not None and column.levels:
        row |= {"levels": column.levels, "counts": [found.counts[x] for x in column.levels]}
        row["shares"] = plain([found.share(level) for level in column.levels])
    return row
