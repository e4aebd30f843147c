import json
from pathlib import Path

import polars as pl
import pytest

from slopewise.tables import limits


@pytest.fixture(scope="session")
def visits():
    return pl.read_csv(Path(__file__).with_name("visits.csv"))


@pytest.fixture(scope="session")
def in_r():
    return json.loads(Path(__file__).with_name("answers.json").read_text())


@pytest.fixture
def streamed(visits, tmp_path, monkeypatch):
    """The same rows, shuffled and with text for names, in a file that is read in many pieces."""
    monkeypatch.setattr(limits, "MEMORY_BYTES", 0)
    monkeypatch.setattr(limits, "PIECE_BYTES", 2_500)
    frame = visits.sample(fraction=1, shuffle=True, seed=1).with_columns(id=pl.format("p{}", "id"))
    frame.write_csv(path := tmp_path / "visits.csv")
    return path, frame
