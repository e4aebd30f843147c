import re
import zipfile

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import slopewise as sw
from slopewise.cli import slopewise
from slopewise.results.output import report_document

from .marking import check_every_line, prose

SEED = 314159265358979


def least_squares(data, *names):
    matrix = np.column_stack([np.ones(data.height), *(data[name] for name in names)])
    coefficients, (sse,), *_ = np.linalg.lstsq(matrix, data["y"].to_numpy(), rcond=None)
    return coefficients, sse


def numbers(text):
    text = text.replace("− ", "-").replace("−", "-").replace(",", "")
    return list(map(float, re.findall(r"-?\d+(?:\.\d+)?", text)))


@pytest.mark.parametrize("seed", range(7))
def test_a_two_predictor_key_answers_its_problem(seed):
    problem = sw.exercise(seed, predictors=2, n=6 + seed, given="sums")
    data, key = problem.data, problem.key().document()
    answers = {letter[1]: text for letter, text in key.blocks[2].rows}
    (coefficients, sse), (_, reduced) = least_squares(data, "x1", "x2"), least_squares(data, "x1")
    assert numbers(answers["b"]) == pytest.approx(coefficients)
    assert coefficients == pytest.approx(coefficients.round(3))
    assert numbers(answers["d"])[0] == pytest.approx(sse)
    f = float(re.search(r"\) = ([\d.]+)", answers["f"])[1])
    assert f == pytest.approx((reduced - sse) / sse * (data.height - 3), abs=0.0051)
    at = [1, *map(float, problem.problem.at)]
    assert numbers(answers["g"])[0] == pytest.approx(coefficients @ at)
    assert check_every_line(key) > 45
    given = numbers(re.search(r"Σx₂y = (\S+)", repr(problem))[1])
    assert given == pytest.approx([(data["x2"] * data["y"]).sum()])


@pytest.mark.parametrize("predictors", [1, 2])
def test_each_student_has_their_own_problem_and_its_answers(predictors):
    made = sw.exercise(SEED, students=12, predictors=predictors)
    sheets = made.data.partition_by("student", include_key=False)
    assert len({str(sheet.rows()) for sheet in sheets}) == 12
    assert len({sheet.height for sheet in sheets}) == 1
    equations = re.findall(r"\(b\) ŷ = (.*?) \(c\)", prose(made.key().document()))
    for sheet, equation in zip(sheets, equations, strict=True):
        assert numbers(equation) == pytest.approx(least_squares(sheet, *sheet.columns[:-1])[0])


def test_a_latecomer_or_a_reprint_changes_no_problem():
    larger = sw.exercise(SEED, students=5).data
    assert sw.exercise(SEED, students=3).data.equals(larger.filter(pl.col("student") <= 3))
    one = sw.exercise(SEED, students=5, student=4)
    assert one.data.equals(larger.filter(student=4))
    assert check_every_line(one.key().document()) > 15
    assert str(SEED) not in repr(one.key())


def test_the_seed_is_on_the_key_and_on_nothing_that_students_get(tmp_path):
    sheets, key, rows = (tmp_path / name for name in ("sheets.docx", "key.md", "rows.csv"))
    files = ["--report", sheets, "--key", key, "--rows", rows]
    run = CliRunner().invoke(slopewise, ["exercise", "--students", "3", *map(str, files)])
    seed = re.search(r"--seed (\d{15})", run.stdout)[1]
    assert seed in key.read_text("utf-8")
    with zipfile.ZipFile(sheets) as word:
        handed_out = b"".join(map(word.read, word.namelist())) + rows.read_bytes()
        assert word.read("word/document.xml").count(b"pageBreakBefore") == 2
    assert seed.encode() not in handed_out
    again = sw.exercise(seed, students=3)
    assert again.data.equals(pl.read_csv(rows))
    assert "ŷ" not in prose(report_document(again))
    assert sw.exercise(students=1).request.seed != int(seed)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"students": 30, "seed": 2027}, "could guess the seed 2027"),
        ({"students": 501}, "limit is 500"),
        ({"students": 3, "student": 2}, "at the top of its key"),
        ({"students": 3, "student": 4, "seed": SEED}, "the class has 3"),
        ({"student": 2, "seed": SEED}, "goes with students"),
        ({"predictors": 2, "n": 5}, "6 to 12"),
    ],
)
def test_refusals(options, why):
    with pytest.raises(sw.SlopewiseError, match=why):
        sw.exercise(**options)
