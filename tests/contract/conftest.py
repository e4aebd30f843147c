"""Invented files that the samples name, in the folder where every command of the contract runs."""

import numpy as np
import polars as pl
import pytest

import slopewise as sw


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder, rng, n = tmp_path_factory.mktemp("contract"), np.random.default_rng(3), 120
    x, z, g = rng.gamma(2, 2, n) + 0.5, rng.normal(size=n), rng.choice(["a", "b", "c"], n)
    y = 10 + x + 2 * z + (g == "c") + rng.normal(size=n)
    pl.DataFrame(
        {
            "y": y,
            "skewed": np.exp(0.3 * x + rng.normal(0, 0.5, n)),
            "stray": y + 15 * (np.arange(n) == 6),
            "rate": 20 * x / (2 + x) * np.exp(rng.normal(0, 0.15, n)),
            "x": x,
            "twin": x + rng.normal(0, 0.1, n),
            "z": z,
            "gappy": [None if row % 9 == 0 else value for row, value in enumerate(z + x)],
            "g": g,
            "arm": rng.choice(["drug", "placebo"], n),
            "w": rng.uniform(0.2, 5, n),
            "copies": rng.integers(1, 4, n),
            "site": [f"s{row % 12}" for row in range(n)],
            "fold": np.arange(n) % 5,
        }
    ).write_csv(folder / "study.csv")
    sw.lm("log(y) ~ x + g", folder / "study.csv", se="HC3").save(folder / "model.json")
    imputed = sw.lm("y ~ gappy + g", folder / "study.csv", weights="w", impute=3)
    imputed.rows().write_csv(folder / "stacked.csv")
    return folder


@pytest.fixture(autouse=True)
def among_the_files(files, monkeypatch):
    monkeypatch.chdir(files)
