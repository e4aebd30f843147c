from pathlib import Path

import polars as pl
import pytest


@pytest.fixture(scope="session")
def patients():
    return pl.read_csv(Path(__file__).with_name("patients.csv"))


@pytest.fixture
def small_pieces(monkeypatch):
    """Call it, and sources are from then on cut into pieces of about this many rows."""

    def cut(rows):
        monkeypatch.setattr("slopewise.tables.source.FEWEST_ROWS_PER_PIECE", rows)
        monkeypatch.setattr("slopewise.tables.source.CELLS_PER_PIECE", 1)

    return cut
