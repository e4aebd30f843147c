from pathlib import Path

import polars as pl
import pytest


@pytest.fixture(scope="session")
def data():
    return Path(__file__).with_name("data")


@pytest.fixture(scope="session")
def puromycin(data):
    return pl.read_csv(data / "puromycin.csv")


@pytest.fixture(scope="session")
def dnase(data):
    return pl.read_csv(data / "dnase.csv")
