from pathlib import Path

import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def trial():
    return pl.read_csv(Path(__file__).with_name("trial.csv"))


@pytest.fixture(scope="session")
def omics():
    """22 outcomes with their own gaps, far from zero. The first three depend on x."""
    rng, n = np.random.default_rng(5), 240
    x = rng.normal(25, 4, n)
    values = rng.normal(1e4, 1, (22, n)) + np.outer(np.arange(22) < 3, x / 4)
    values[rng.random(values.shape) < 0.1] = np.nan
    columns = {
        "x": x,
        "age": np.where(np.arange(n) % 30, rng.uniform(30, 70, n), np.nan),
        "diet": rng.choice(["fish", "meat", "vegan"], n),
        "w": rng.uniform(0.3, 4, n),
        "copies": rng.integers(0, 4, n),
        "family": [f"f{row % 60}" for row in range(n)],
    }
    return pl.DataFrame(columns | {f"m{k}": v for k, v in enumerate(values)}, nan_to_null=True)
