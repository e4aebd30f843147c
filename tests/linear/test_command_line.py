"""The command, as a process."""

import json
import os
import shlex
import subprocess
import sys

import polars as pl
import pytest

import slopewise as sw
from slopewise.analyses.linear.request import FitRequest


def run(*arguments, cwd=None, stdin=None, **environment):
    command = [sys.executable, "-m", "slopewise", *map(str, arguments)]
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"} | environment
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", cwd=cwd, input=stdin, env=environment
    )


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_the_default_screen_is_short_and_narrow(encoding):
    lines = run("fit", "example:birthwt", PYTHONIOENCODING=encoding).stdout.splitlines()
    assert 30 < len(lines) <= 60
    assert max(map(len, lines)) <= 80
    assert [line[:2] for line in lines if line[1:3] == ". "] == ["1.", "2.", "3.", "4."]
    assert encoding != "ascii" or ("?" not in "".join(lines) and "\\" not in "".join(lines))


def test_json_from_standard_input_is_the_librarys(data):
    text = (data / "trial.csv").read_text()
    done = run("fit", "-", "sbp ~ age + arm", "--se", "hc3", "--json", "--no-checks", stdin=text)
    assert (
        json.loads(done.stdout) == sw.lm("sbp ~ age + arm", data / "trial.csv", se="HC3").to_dict()
    )


def test_save_rows_and_predict(tmp_path):
    run("fit", "example:estriol", "--save", "m.json", "--rows", "rows.csv", cwd=tmp_path)
    assert pl.read_csv(tmp_path / "rows.csv")["residual"].to_list() == pytest.approx(
        [0.4, -0.3, 0, -0.7, 0.6]
    )
    shown = run("predict", "m.json", "--at", "estriol=9", cwd=tmp_path).stdout
    assert "6.20" in shown
    assert "Extrapolation" in shown


def test_a_refusal_is_exit_2_and_writes_nothing(data, tmp_path):
    original = (data / "trial.csv").read_bytes()
    (tmp_path / "trial.csv").write_bytes(original)
    done = run(
        "fit", "trial.csv", "sbp ~ age", "--save", "m.json", "--rows", "./trial.csv", cwd=tmp_path
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [original]


def test_a_plain_fit_imports_nothing_heavy():
    imports = run("fit", "example:birthwt", PYTHONPROFILEIMPORTTIME="1").stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "polars.dataframe" in loaded
    assert not loaded & {
        "matplotlib",
        "pandas",
        "scipy.stats",
        "scipy.optimize",
        "docx",
        "chardet",
    }


@pytest.mark.parametrize("name", ["weight, lb", "dose=high", "a`b\\c"])
def test_a_command_keeps_names_that_look_like_separators(name):
    request = FitRequest.make(at={name: "1", "other": "a,b"}, unit={name: "kg"})
    *_, unit, _, at = shlex.split(request.as_command())
    assert FitRequest.make(at=at, unit=unit) == request


def test_a_repeated_option_is_combined_or_refused():
    twice = ["--where", "age > 20", "--where", "age < 30", "--exclude", "2", "--exclude", "4-6"]
    combined = json.loads(run("fit", "example:birthwt", "--json", *twice).stdout)
    assert (
        combined["n"]
        == sw.lm(data="example:birthwt", where="age > 20 & age < 30", exclude=[2, 4, 5, 6]).n
    )
    assert (
        "given twice" in run("fit", "example:birthwt", "--means", "race", "--means", "smoke").stderr
    )


def test_questions_are_answered_beside_another_layout():
    shown = run("fit", "example:birthwt", "--style", "r", "--means", "race").stdout
    assert "Residual standard error" in shown
    assert "Adjusted mean" in shown


def test_values_may_be_negative_but_not_absent():
    done = run("fit", "--x", "-1,0,1", "--y", "-3,0,4", "--json")
    assert json.loads(done.stdout)["coefficients"][1]["estimate"] == pytest.approx(3.5)
    assert run("fit", "example:estriol", "--where").returncode == 2
