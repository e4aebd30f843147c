"""The Finding warns when one row or a curve makes its r."""

from pathlib import Path

import numpy as np
import pytest

import slopewise as sw
from slopewise.tables import source

ANSCOMBE = Path(__file__).parents[1] / "linear" / "data" / "anscombe.csv"


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        (("x2", "y2"), "a curve accounts for 100% of the variation in y2, and a line for 67%."),
        (("x3", "y3"), "r turns on row 3, an outlier: without it, r = 1.00"),
        (("x4", "y4"), "row 8 alone makes r"),
    ],
)
def test_anscombes_faults_are_in_the_finding_and_the_results(columns, words):
    found = sw.corr(ANSCOMBE, *columns)
    assert words in found.finding
    past = (
        words.replace("accounts", "accounted").replace("turns", "turned").replace("makes", "made")
    )
    assert past in " ".join(found.sections().results)


def test_sound_data_is_seldom_doubted():
    assert "But" not in sw.corr(ANSCOMBE, "x1", "y1").finding
    sets = np.random.default_rng(1).normal(size=(200, 2, 20))
    assert sum("But" in sw.corr({"x": x, "y": x / 2 + e}).finding for x, e in sets) <= 10


def test_the_row_is_found_in_any_piece_and_group(monkeypatch):
    monkeypatch.setattr(source, "FEWEST_ROWS_PER_PIECE", 30)
    x, y = np.random.default_rng(1).normal(size=(2, 200))
    x[151], y[151], x[3] = 12, 12, np.nan
    data = {"x": x, "y": y, "g": ["a", "b"] * 100}
    r = sw.corr(data, "x", "y", where="g == 'b'", exclude=152).pairs["estimate"][0]
    told = f"for g = b, r turns on row 152, an outlier: without it, r = {r:.2f}".replace("-", "−")
    assert told in sw.corr(data, "x", "y", by="g").finding


def test_a_u_shape_is_seen_either_way_round():
    x, e = np.random.default_rng(1).uniform(-1, 1, size=(2, 200))
    data = {"x": x, "y": x**2 + e / 5}
    for columns in ("xy", "yx"):
        assert "of the variation in y," in sw.corr(data, *columns).finding
