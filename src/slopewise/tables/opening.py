"""From a request's data to a table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, suggestion
from slopewise.examples import example_named
from slopewise.request.base import Request
from slopewise.tables.paths import files_named
from slopewise.tables.source import Block, Source, Table, level_order, pieces_of


@dataclass(frozen=True)
class FrameTable:
    frame: pl.DataFrame
    request: Request

    @property
    def names(self) -> Sequence[str]:
        return self.frame.columns

    def find(self, name: str) -> str | None:
        if name in self.names:
            return name
        found = [known for known in self.names if known.casefold() == name.casefold()]
        return found[0] if len(found) == 1 else None

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> Source:
        columns = []
        for name in names:
            if (found := self.find(name)) is None:
                advice = suggestion(name, self.names, "columns")
                raise SlopewiseError(f"There is no column '{name}'. {advice}")
            column = self.frame[found].alias(name)
            if column.dtype in (pl.String, pl.Categorical):
                levels = sorted(column.drop_nulls().unique(), key=level_order)
                column = column.cast(pl.Enum(levels))
            columns.append(column)
        block = Block(pl.DataFrame(columns), range(1, self.frame.height + 1))
        if self.request.exclude:
            block = block.filter(~np.isin(block.row_numbers(), self.request.exclude))
        example = example_named(self.request.data)
        about = {n: example.columns[n] for n in names if n in example.columns} if example else {}
        labels = {name: label for name, (label, _) in about.items()}
        units = {name: unit for name, (_, unit) in about.items() if unit}
        return Source(block.frame.schema, pieces_of(block), (), labels, units)


def open_table(request: Request, needs: Collection[str] = ()) -> Table:
    if request.data_name is None:
        return FrameTable(pl.DataFrame(request.data, strict=False), request)
    if not (files := files_named(request.data)):
        raise SlopewiseError(f"There is no file {request.data_name}.", "data")
    if files[0].suffix == ".parquet":
        return FrameTable(pl.read_parquet(files), request)
    missing = ["NA", "N/A", "#N/A", "NaN", "."]
    frame = pl.read_csv(files[0], null_values=missing, infer_schema_length=None)
    return FrameTable(frame, request)
