from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from slopewise.tables import source


@pytest.fixture(scope="session")
def study():
    """Invented data with every kind of column. `m` has gaps, and `w` has zeros."""
    rng, n = np.random.default_rng(1), 300
    x, z, g = rng.gamma(2, 2, n) + 0.1, rng.normal(size=n), rng.choice(["a", "B", "c"], n)
    return pl.DataFrame(
        {
            "y": np.exp(1 + 0.1 * x + 0.3 * z + 0.2 * (g == "c") + rng.normal(0, 0.3, n)),
            "x": x,
            "z": z,
            "g": g,
            "h": rng.choice(["<b>", "=1+1"], n),
            "m": [None if row % 10 == 0 else rng.normal() for row in range(n)],
            "w": rng.integers(0, 4, n),
            "site": [f"s{row % 50}" for row in range(n)],
            "t": np.arange(n),
            "ill": rng.random(n) < 0.4,
            "day": [date(2020, 1, 1) + timedelta(int(k)) for k in rng.integers(0, 3000, n)],
        }
    )


@pytest.fixture
def in_pieces(monkeypatch):
    """Call it to have later analyses cut their rows into pieces, as they would a large file's."""
    return lambda: monkeypatch.setattr(source, "FEWEST_ROWS_PER_PIECE", 16)
