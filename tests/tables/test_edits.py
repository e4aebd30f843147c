"""Codes, levels, references, renames and corrections, all without touching the file."""

import json
import shlex
from datetime import date

import polars as pl
import pytest

import slopewise as sw
from slopewise.request.base import Request

TEXT = (
    "y,smoke,Age (y),arm\n1,1,30,b\n3,2,41,a\n2,3,35,c\n5,9,52,a\n4,1,4O,b\n7,2,60,c\n6,3,44,a\n"
    "9,1,NA,b\n8,2,58,c\n"
)
EDITS = {
    "missing": {"smoke": [9]},
    "levels": {"smoke": {1: "never", 2: "ever", 3: "ever"}},
    "rename": {"Age (y)": "age"},
    "correct": {"age": {5: 40}},
}
CLEAN = pl.DataFrame(
    {
        "y": [1, 3, 2, 4, 7, 6, 8],
        "ever": [0, 1, 1, 0, 1, 1, 1],
        "age": [30, 41, 35, 40, 60, 44, 58],
    }
)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "study.csv").write_text(TEXT)
    return path


def estimates(fit):
    return {row["term"]: row["estimate"] for row in fit.to_dict()["coefficients"]}


@pytest.mark.parametrize("word", ["plain", "a,b", "a:b", "a=b", "`", "a\\`b", "-1", "1,5 µg"])
def test_the_options_survive_json_and_the_command_line(word):
    request = Request.make(
        missing={word: [word, 9], "real": [], "both": [99, ""]},
        levels={word: {word: "x", 2: word}, "stage": ["low", word]},
        reference={word: word},
        rename={word: word},
        correct={word: {3: word, 4: None}},
    )
    plain = json.loads(json.dumps(request.to_dict()))
    del plain["command"]
    assert Request.make(**plain) == request
    words, typed = shlex.split(request.as_command())[2:], {}
    for flag, use in zip(words[::2], words[1::2], strict=True):
        typed.setdefault(flag[2:], []).append(use)
    assert Request.make(**typed) == request


def test_an_edited_file_fits_as_a_clean_one(file):
    fit = sw.lm("y ~ smoke + age", file, **EDITS)
    expected = estimates(sw.lm("y ~ ever + age", CLEAN))
    assert list(estimates(fit)) == ["(Intercept)", "smokeever", "age"]
    assert list(estimates(fit).values()) == pytest.approx(list(expected.values()))
    notes = {note.code: note.message for note in fit.notes}
    assert notes["cells_corrected"] == "Corrected age in row 5 to '40'."
    assert notes["missing_markers"] == "Read as missing: '9' in smoke; 'NA' in age."
    assert file.read_text() == TEXT


@pytest.mark.parametrize(
    ("formula", "reference", "terms"),
    [
        ("y ~ arm", "arm=b", ["arma", "armc"]),
        ("y ~ factor(arm)", "ARM=c", ["factor(arm)a", "factor(arm)b"]),
        ("y ~ factor(smoke)", {"smoke": 3}, [f"factor(smoke){k}" for k in (1, 2, 9)]),
    ],
)
def test_a_reference_reorders_levels_and_keeps_the_names(file, formula, reference, terms):
    assert list(estimates(sw.lm(formula, file, reference=reference)))[1:] == terms


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"levels": "smoke=1:never,2:former,3:current"}, "'9', which .* in row 4"),
        ({"reference": "arm=z"}, "arm has no level 'z'"),
        ({"missing": "smoek=9"}, "Did you mean 'smoke'"),
        ({"rename": "arm=smoke"}, "'smoke' in study.csv already"),
        ({"correct": "y:99=1"}, "only 9 rows"),
        ({"correct": "y=1"}, "as in age:17=45"),
    ],
)
def test_an_edit_that_cannot_hold_is_refused(file, options, words):
    with pytest.raises(sw.SlopewiseError, match=words):
        sw.lm("y ~ smoke + arm", file, **options)


def test_streamed_rows_are_edited_as_held_ones(file, request):
    held = sw.lm("y ~ smoke + age", file, **EDITS)
    request.getfixturevalue("streaming")
    streamed = sw.lm("y ~ smoke + age", file, **EDITS)
    assert estimates(streamed) == pytest.approx(estimates(held))
    assert streamed.notes == held.notes


def test_a_typed_table_is_corrected_and_left_as_it_was():
    frame = pl.DataFrame({"n": [1, 2], "ill": [True, False], "day": [date(2024, 1, 1)] * 2})
    cells = {"n": {1: 2.5, 2: None}, "ill": {2: True}, "day": {2: "2023-12-31"}}
    rows = sw.describe(frame, correct=cells).rows().rows()
    assert rows == [(2.5, True, date(2024, 1, 1)), (None, True, date(2023, 12, 31))]
    assert frame["n"].to_list() == [1, 2]


def test_a_slope_has_no_reference(file):
    with pytest.raises(sw.SlopewiseError, match=r"write factor\(smoke\)"):
        sw.lm("y ~ smoke", file, reference="smoke=2", missing="smoke=9")


def test_methods_tell_of_every_edit(file, tmp_path):
    for result in (sw.lm("y ~ smoke + age", file, **EDITS), sw.corr(file, "y", "age", **EDITS)):
        result.report(tmp_path / "paper.md")
        paper = " ".join((tmp_path / "paper.md").read_text("utf-8").split())
        assert "We corrected age in row 5 to '40'." in paper
        assert "These codes were read as missing: 9 in smoke." in paper
        assert "The categories of smoke were “never” (1) and “ever” (2, 3)." in paper


def test_a_saved_model_reads_new_rows_as_it_read_its_own(file, tmp_path):
    fit = sw.lm("y ~ smoke + age", file, **EDITS)
    fit.save(tmp_path / "model.json")
    assert "correct" not in (tmp_path / "model.json").read_text()
    model, known = sw.load(tmp_path / "model.json"), estimates(fit)
    expected = known["(Intercept)"] + known["smokeever"] + 50 * known["age"]
    coded = model.predict({"smoke": [3, 9], "Age (y)": [50, 50]})["fit"].to_list()
    assert coded == [pytest.approx(expected), None]
    assert model.predict({"smoke": ["ever"], "age": [50]})["fit"][0] == pytest.approx(expected)


def test_a_reference_level_with_no_rows_left_is_told_of():
    said = {"reference": "race=white", "where": "race != 'white'"}
    fit = sw.lm("bwt ~ race", "example:birthwt", **said)
    assert "The reference level of race is 'black', not 'white'." in [n.text for n in fit.notes]
    assert sw.describe("example:birthwt", "race", **said).notes[-1].code == "reference_absent"


@pytest.mark.parametrize("formula", ["Verbal-IQ ~ age", "age ~ Verbal-IQ", "y ~ age + age-group"])
def test_a_name_that_needs_backticks_is_shown_in_them(formula):
    data = dict.fromkeys(["y", "age", "Verbal-IQ", "age-group"], (1, 2, 4))
    with pytest.raises(sw.SlopewiseError, match=r"in backticks: `(Verbal-IQ|age-group)`"):
        sw.lm(formula, data)
