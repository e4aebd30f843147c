import shutil

import pytest
from click.testing import CliRunner

from slopewise.cli import slopewise
from slopewise.examples import EXAMPLES


@pytest.fixture
def paper(tmp_path, monkeypatch):
    """The folder "paper", which has births.csv. The working folder is the one above it."""
    (folder := tmp_path / "paper").mkdir()
    shutil.copy(EXAMPLES["birthwt"].path, folder / "births.csv")
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def write(paper):
    """Write a study whose first three lines name the data, and give its name."""

    def write(text, file="births.csv"):
        (paper / "study.toml").write_text(f"version = 1\n[data]\nfile = '{file}'\n{text}", "utf-8")
        return "paper/study.toml"

    return write


@pytest.fixture
def command():
    return lambda *words: CliRunner().invoke(slopewise, words, catch_exceptions=False)
