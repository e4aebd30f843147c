import json
from pathlib import Path

import polars as pl
import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def r():
    """What answers.R found."""
    return json.loads((HERE / "answers.json").read_text())


@pytest.fixture(scope="session")
def trial():
    return pl.read_csv(HERE.parent / "linear/data/trial.csv")


@pytest.fixture(scope="session")
def dnase():
    return pl.read_csv(HERE.parent / "curves/data/dnase.csv")
