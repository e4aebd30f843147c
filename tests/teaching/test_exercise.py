import re
import shlex
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import slopewise as sw
from slopewise.analyses.teaching.settings import SETTINGS
from slopewise.cli import slopewise


def prose(page):
    return " ".join(repr(page).split())


def test_problems_are_fresh_and_come_out_in_round_numbers():
    problems = [sw.exercise(seed, n=4 + seed % 9).problem for seed in range(90)]
    assert {problem.setting for problem in problems} == set(SETTINGS)
    assert len({(problem.xs, problem.y) for problem in problems}) == 90
    for problem in problems:
        n, x, y, xx, yy, xy = map(Fraction, problem.sums.values())
        slope = (n * xy - x * y) / (n * xx - x * x)
        assert (slope * 1000).denominator == (x / n).denominator == (10 * y / n).denominator == 1
        assert 0 < slope * (n * xy - x * y) < n * yy - y * y
        assert min(problem.xs[0]) < problem.at[0] < max(problem.xs[0])


@pytest.mark.parametrize("given", ["rows", "sums"])
@pytest.mark.parametrize("seed", range(4))
def test_the_key_answers_the_problem_and_the_problem_hides_it(seed, given):
    problem = sw.exercise(seed, given=given)
    slope, intercept = np.polyfit(problem.data["x"], problem.data["y"], 1)
    found = re.search(r"\(b\) ŷ = (\S+) (.) (\S+)x", prose(problem.key()).replace("−", "-"))
    assert [float(found[1]), float(found[2] + found[3])] == pytest.approx([intercept, slope])
    assert "ŷ" not in prose(problem)
    assert ("Σxy" in prose(problem)) == (given == "sums")
    assert all("Invented data" in prose(page) for page in (problem, problem.key()))


def test_a_problem_without_a_seed_can_be_had_again():
    problem = sw.exercise()
    assert repr(sw.exercise(problem.request.seed)) == repr(problem)


def test_the_problem_and_key_are_separate_files(tmp_path):
    problem, key = tmp_path / "problem.md", tmp_path / "key.md"
    words = ["exercise", "--seed", "7", "--report", str(problem), "--key"]
    assert "same name" in str(CliRunner().invoke(slopewise, [*words, str(problem)]).exception)
    assert not problem.exists()
    assert CliRunner().invoke(slopewise, [*words, str(key)]).exit_code == 0
    assert "Answers" in key.read_text(encoding="utf-8")
    assert "Answers" not in problem.read_text(encoding="utf-8")


def test_too_many_rows_are_refused():
    with pytest.raises(sw.SlopewiseError, match="4 to 12"):
        sw.exercise(1, n=50)


@pytest.mark.parametrize("page", ["students.md", "teaching.md"])
def test_the_manual_s_commands_run(page, tmp_path, monkeypatch):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    commands = re.findall(r"^slopewise (.+)$", text, re.MULTILINE)
    monkeypatch.chdir(tmp_path)
    assert len(commands) > 8
    for command in commands:
        run = CliRunner().invoke(slopewise, shlex.split(command, comments=True))
        assert run.exit_code == 0, (command, run.exception)


def test_a_value_that_looks_like_a_code_for_a_gap_is_real():
    problem = sw.exercise(350, predictors=2, n=12)
    with pytest.raises(sw.SlopewiseError, match="8 and 9"):
        sw.lm("y ~ x1 + x2", problem.data)
    assert problem.fit.n == 12
