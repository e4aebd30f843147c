from pathlib import Path

import polars as pl
import pytest

from slopewise.tables import source

DATA = Path(__file__).with_name("data")


@pytest.fixture(scope="session")
def data():
    return DATA


@pytest.fixture(scope="session")
def trial():
    return pl.read_csv(DATA / "trial.csv")


@pytest.fixture
def in_pieces(monkeypatch):
    """Call it with a size, to have tables in memory scanned in pieces of about that many rows."""

    def cut(rows):
        monkeypatch.setattr(source, "FEWEST_ROWS_PER_PIECE", rows)
        monkeypatch.setattr(source, "CELLS_PER_PIECE", 1)

    return cut


@pytest.fixture(scope="session")
def assert_holds():
    """Checks that `got` has all of `want`, with numbers equal to a relative `rel`."""

    def check(got, want, rel, where=""):
        if isinstance(want, dict):
            for key, value in want.items():
                check(got[key], value, rel, f"{where}.{key}")
        elif isinstance(want, list):
            assert len(got) == len(want), where
            for index, pair in enumerate(zip(got, want, strict=True)):
                check(*pair, rel, f"{where}[{index}]")
        elif isinstance(want, float | int):
            assert got == pytest.approx(want, rel=rel, abs=1e-13), where
        else:
            assert got == want, where

    return check
