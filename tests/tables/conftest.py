from dataclasses import dataclass

import polars as pl
import pytest

from slopewise.errors import SlopewiseError
from slopewise.request.base import Request
from slopewise.tables import limits
from slopewise.tables.opening import open_table
from slopewise.tables.scan import each_block
from slopewise.tables.source import Source


@dataclass
class Reading:
    source: Source
    frame: pl.DataFrame
    rows: list[int]

    def __getitem__(self, name):
        cells = self.frame[name]
        return (cells.fill_nan(None) if cells.dtype.is_float() else cells).to_list()

    @property
    def columns(self):
        return {name: self[name] for name in self.source.schema}

    @property
    def notes(self):
        return " ".join(note.message for note in self.source.notes)

    def levels(self, name):
        return self.source.schema[name].categories.to_list()


@pytest.fixture(scope="session")
def read():
    """Open, select and scan. `names` are separated by spaces; without them, every column."""

    def read(data, names="", as_labels=(), **options):
        table = open_table(Request.make(data=data, **options), names.split())
        source = table.select(names.split() or table.names, as_labels)
        blocks = list(each_block(source, lambda block: block))
        for block in blocks:
            assert {name: block.frame.schema[name] for name in source.schema} == source.schema
        rows = [int(row) for block in blocks for row in block.rows]
        return Reading(source, pl.concat(block.frame for block in blocks), rows)

    return read


@pytest.fixture(scope="session")
def refusal(read):
    def refusal(*arguments, **options):
        with pytest.raises(SlopewiseError) as caught:
            read(*arguments, **options)
        return str(caught.value)

    return refusal


@pytest.fixture
def file(tmp_path):
    def file(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return file


@pytest.fixture
def streaming(monkeypatch):
    """Stream everything, in pieces of a dozen rows or so."""
    monkeypatch.setattr(limits, "MEMORY_BYTES", 0)
    monkeypatch.setattr(limits, "PIECE_BYTES", 150)
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 5)
