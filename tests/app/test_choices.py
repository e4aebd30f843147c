"""From events to requests, without a browser. The code that is shown must give the same result."""

import io
import json
import shlex
import shutil
from html import unescape
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import slopewise as sw
from slopewise.app import downloads
from slopewise.app.actions import apply
from slopewise.app.lessons import Play
from slopewise.app.screens.frame import page
from slopewise.app.screens.take_away import python_for
from slopewise.app.state import Event, State
from slopewise.app.uploads import with_names
from slopewise.cli import slopewise
from slopewise.examples import EXAMPLES
from slopewise.prose.game import StraightLine

ANALYSE = ("view", "screen", "analyse")


def after(state, *events):
    """Each event must be accepted, and each page must draw without a fault."""
    for event in events:
        state = apply(state, Event(*event))
        assert state.refused is None
        assert "a fault in slopewise" not in page(state, 1)
    return state


def opened(folder, frame):
    frame.write_csv(folder / "my data.csv")
    return after(State(), ("upload", "", folder / "my data.csv"), ANALYSE)


@pytest.fixture
def births(tmp_path):
    return opened(tmp_path, pl.read_csv(EXAMPLES["birthwt"].path).rename({"lwt": "weight, lb"}))


MODEL = [("outcome", "", "bwt"), ("predictor", "weight, lb", True), ("predictor", "race", True)]
CORRELATION = [("analysis", "", "correlation")]
JOURNEYS = {
    "recoded": [
        *MODEL,
        ("predictor", "ftv", True),
        ("type", "ftv", "categories"),
        ("reference", "ftv", "2"),
        ("reference", "race", "white"),
        ("interact", "", {"First": "weight, lb", "Second": "race"}),
        ("option", "means", "race"),
        ("option", "se", "HC3"),
    ],
    "derived": [
        ("derive", "", {"name": "in kg", "expression": "`weight, lb` * 0.4536"}),
        ("reading", "where", 'smoke == "no"'),
        ("reading", "exclude", "3, 17"),
        ("label", "bwt", "baby's weight, at birth"),
        ("outcome", "", "bwt"),
        ("outcome_form", "", "log"),
        ("predictor", "in kg", True),
        ("form", "in kg", "spline"),
        ("option", "weights", "weight, lb"),
    ],
    "predicted": [*MODEL, ("at", "", {"weight, lb": "120", "race": "other"})],
    "partial correlation": [
        *CORRELATION,
        ("correlate", "weight, lb", True),
        ("correlate", "bwt", True),
        ("adjust", "race", True),
    ],
    "ridge": [*MODEL, ("analysis", "", "penalised"), ("option", "penalty", "ridge")],
    "curve": [
        ("analysis", "", "curve"),
        ("shape", "y", "bwt"),
        ("shape", "x", "weight, lb"),
        ("shape", "curve", "michaelis_menten"),
        ("at", "", {"weight, lb": "120"}),
    ],
}
SUMS = {"n": "10", "x": "737.5", "y": "502", "xx": "57250.93", "yy": "27936", "xy": "38278.9"}
TYPED = {
    "numbers": ("numbers", "", {"x": "1\n2\n3\n4\n5", "y": "1, 1, 2, 2, 4"}),
    "sums": ("sums", "", SUMS),
    "an example of sums": ("example", "calories"),
}


def assert_reproduced(study):
    assert study.outcome.refusal is None
    shown, names = study.result.to_dict(), {}
    exec(python_for(study), names)
    assert names["result"].to_dict() == shown
    words = shlex.split(study.result.request.as_command())[1:]
    ran = CliRunner().invoke(slopewise, [*words, "--json"], catch_exceptions=False)
    printed = json.loads(ran.stdout)
    assert all(printed[key] == shown[key] for key in shown if key != "notes")


@pytest.mark.parametrize("journey", JOURNEYS)
def test_the_code_gives_the_same_result_on_the_users_own_file(
    births, journey, tmp_path, monkeypatch
):
    state = after(births, *JOURNEYS[journey], ("view", "screen", "take_away"))
    assert str(tmp_path) not in page(state, 1)
    assert all(state.figure(name).plot.panels for name in state.study.result.gallery.menu)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    shutil.move(tmp_path / "my data.csv", elsewhere)
    monkeypatch.chdir(elsewhere)
    assert_reproduced(state.study)


@pytest.mark.parametrize("source", TYPED)
@pytest.mark.parametrize("analysis", [[], CORRELATION], ids=["line", "correlation"])
def test_typed_numbers_and_sums_need_no_more_choices(source, analysis):
    state = after(State(), TYPED[source], ANALYSE, *analysis, ("view", "result", "steps"))
    assert "refusal" not in page(state, 1).replace('-refusal"', "")
    assert_reproduced(state.study)


def test_the_pickers_and_the_formula_follow_each_other(births):
    state = after(births, ("reference", "race", "white"), ("formula", "", "bwt ~ AGE * race"))
    race = 'relevel(race, "white")'
    assert state.study.formula == f"bwt ~ age + {race} + age:{race}"
    state = after(state, ("form", "age", "quadratic"), ("reference", "race", "black"))
    assert state.study.formula == "bwt ~ poly(age, 2) + race + poly(age, 2):race"
    assert after(state, ("predictor", "race", False)).study.formula == "bwt ~ poly(age, 2)"
    assert after(state, ("outcome", "", "age")).study.formula == "age ~ race"
    assert "age:" not in after(state, ("separate", "poly(age, 2) × race")).study.formula


def test_a_remedy_is_adopted_and_undone(tmp_path):
    x = np.arange(40.0)
    y = x + np.random.default_rng(1).normal(size=40) - 60 * (x == 11)
    state = opened(tmp_path, pl.DataFrame({"x": x, "y": y}))
    assert "Adopt this remedy" in page(state, 1)
    adopted = after(state, ("adopt", "0"))
    assert adopted.study.result.request.exclude == (12,)
    assert "Adopt this remedy" not in page(adopted, 1)
    assert after(adopted, ("undo",)).study.result.n == 40


def test_a_refused_question_leaves_the_model_standing(births):
    state = after(births, *MODEL, ("option", "test", "nonsense = 0"), ("option", "anova", "2"))
    assert "nonsense" in str(state.study.outcome.refusal)
    assert state.blamed == ("option", "test")
    assert state.study.result.n == 189


def test_a_column_that_is_removed_leaves_every_analysis(births):
    kg = ("derive", "", {"name": "kg", "expression": "bwt / 1000"})
    state = after(births, kg, *MODEL, ("predictor", "kg", True), ("correlate", "kg", True))
    study = after(state, ("underive", "kg")).study
    assert (study.formula, study.correlated) == ("bwt ~ `weight, lb` + race", ())


def test_a_question_goes_with_its_predictor(births):
    state = after(births, *MODEL, ("option", "means", "race"), ("predictor", "race", False))
    assert state.study.outcome.refusal is None


def test_a_column_with_a_stray_word_can_be_settled_either_way(tmp_path):
    stage = ["1", "2", "unknown", "1", "2", "1", "2", "1"]
    state = opened(tmp_path, pl.DataFrame({"stage": stage, "y": range(8)}))
    assert "'unknown' among its numbers" in unescape(
        page(after(state, ("view", "screen", "data")), 1)
    )
    assert after(state, ("type", "stage", "categories")).study.levels("stage") == (
        "1",
        "2",
        "unknown",
    )
    assert after(state, ("reading", "na", "'unknown'")).study.dataset.columns["stage"].missing == 1


def test_a_workbook_of_two_tables_offers_its_sheets(tmp_path):
    from xlsxwriter import Workbook

    with Workbook(tmp_path / "book.xlsx") as book:
        for name, rows in (("first", 4), ("second", 6)):
            pl.DataFrame({"x": range(rows), "y": range(rows)}).write_excel(book, name)
    state = after(State(), ("upload", "", tmp_path / "book.xlsx"))
    assert ">second</option>" in page(state, 1)
    assert after(state, ("reading", "sheet", "second")).study.result.n == 6


@pytest.mark.parametrize(
    "event",
    [
        ("numbers", "", {"x": "1 2 3", "y": "1 2"}),
        ("sums", "", SUMS | {"xx": "1"}),
        ("derive", "", {"name": "z", "expression": "age +"}),
        ("type", "race", "number"),
    ],
    ids=lambda event: event[0],
)
def test_a_refused_change_keeps_the_study(births, event):
    state = apply(births, Event(*event))
    assert "fault" not in str(state.refused.refusal)
    assert state.study is births.study


def test_downloads(births, tmp_path):
    study = after(births, *MODEL).study
    model = downloads.make(study, "model", False, tmp_path)
    (tmp_path / model.name).write_bytes(model.content)
    new = {"weight, lb": 120, "race": "white"}
    assert sw.load(tmp_path / model.name).predict(new).equals(study.result.predict(new))
    with ZipFile(io.BytesIO(downloads.make(study, ".md", True, tmp_path).content)) as archive:
        text = archive.read("my data-report.md").decode()
        assert all(name in text for name in archive.namelist() if name.endswith(".png"))
    assert "Worked" in text
    assert str(tmp_path) not in text


@pytest.mark.parametrize(
    ("cells", "heading"),
    [
        (b"1\t2\n3\t4", b"x\ty\n"),
        (b"1,5;2;-3\n", b"x1;x2;x3\n"),
        (b"1 2\n3 4", b"x y\n"),
        (b"dose\t2\n3\t4", b""),
    ],
)
def test_pasted_numbers_get_names_only_if_they_lack_them(cells, heading):
    assert with_names(cells) == heading + cells


def test_the_game_is_scored_against_least_squares():
    game = Play.of("milk").game
    assert game.best == pytest.approx((0.8, 0.65))
    assert game.sse(game.start) == pytest.approx(18.5)
    for intercept, slope in np.random.default_rng(0).normal(game.best, 0.1, (20, 2)):
        assert game.sse(StraightLine(intercept, slope)) > game.sse(game.best) == pytest.approx(1.6)
