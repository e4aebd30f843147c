"""From events to studies, without a browser."""

import io
import json
import re
from dataclasses import replace
from html import unescape
from zipfile import ZipFile

import polars as pl
import pytest

import slopewise as sw
from slopewise.analyses import registry
from slopewise.app import downloads, typed
from slopewise.app.actions import apply
from slopewise.app.entries import with_name
from slopewise.app.forms import ANALYSES, options_for
from slopewise.app.pasting import Pasted
from slopewise.app.screens.frame import page
from slopewise.app.screens.take_away import python_for
from slopewise.app.server import _opened
from slopewise.app.state import Event, State
from slopewise.app.work import stamp_of
from slopewise.examples import EXAMPLES

BIRTHS = pl.read_csv(EXAMPLES["birthwt"].path).rename({"lwt": "weight, lb"})
MODEL = [("outcome", "", "bwt"), ("predictor", "weight, lb", True), ("predictor", "race", True)]
SUMS = {"n": "10", "x": "737.5", "y": "502", "xx": "57250.93", "yy": "27936", "xy": "38278.9"}


def after(state, *events):
    """Each event must be accepted, and each page must draw without a fault."""
    for event in events:
        state = apply(state, Event(*event))
        assert state.refused is None
        assert "a fault in slopewise" not in page(state.viewing(screen="analyse"))
    return state


@pytest.fixture
def upload(tmp_path_factory):
    def uploading(state, content, name="my data.csv"):
        path = tmp_path_factory.mktemp("upload") / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return apply(state, Event("upload", file=path))

    return uploading


@pytest.fixture
def births(upload):
    return after(upload(State(), BIRTHS.write_csv()), *MODEL)


def test_every_analysis_is_in_the_menu_or_behind_an_option():
    for one in registry.every():
        if one.name not in (*ANALYSES, "predict"):
            assert set(one.chosen_by) <= options_for({"command": one.request.command}).keys()


@pytest.mark.parametrize(
    "event",
    [
        ("numbers", "", {"x": "1\n2\n3\n4\n5", "y": "1, 1, 2, 2, 4"}),
        ("sums", "", SUMS),
        ("example", "calories"),
    ],
    ids=lambda event: event[0],
)
@pytest.mark.parametrize("kind", ["linear", "correlation"])
def test_typed_numbers_and_sums_need_no_more_choices(event, kind, upload, tmp_path):
    state = after(State(), event, ("label", "x", "dose"), ("analysis", "", kind))
    result, names = state.work.answer.result, {}
    assert "dose" in result.finding
    exec(python_for(result), names)
    assert names["result"].to_dict() == result.to_dict()
    again = upload(State(), *reversed(downloads.make(state, "work", tmp_path)))
    assert again.work.answer.result.to_dict() == result.to_dict()


def test_the_pickers_and_the_formula_follow_each_other(births):
    def formula(*events):
        return after(state, *events).work.entry["formula"]

    state = after(births, ("formula", "", "bwt ~ AGE * race"), ("form", "age", "quadratic"))
    assert formula() == "bwt ~ poly(age, 2) + race + poly(age, 2):race"
    assert formula(("predictor", "race", False)) == "bwt ~ poly(age, 2)"
    assert formula(("outcome", "", "age")) == "age ~ race"
    assert formula(("separate", "poly(age, 2) × race")) == "bwt ~ poly(age, 2) + race"
    assert formula(("type", "age", "categories")) == "bwt ~ age + race + age:race"
    there_and_back = (
        ("analysis", "", "correlation"),
        ("label", "age", "a"),
        ("analysis", "", "linear"),
    )
    assert formula(*there_and_back) == formula()


def test_a_new_name_is_followed_everywhere(births):
    state = after(
        births,
        ("derive", "", {"name": "heavy", "expression": "`weight, lb` > 130"}),
        ("reading", "where", '`weight, lb` < 200 & race != "other"'),
        ("option", "weights", "`weight, lb`"),
        ("option", "per", "`weight, lb`=10"),
        ("option", "means", "race"),
        ("at", "race", "white"),
        ("at", "weight, lb", "120"),
        ("unit", "weight, lb", "lb"),
    )
    renamed = after(state, ("rename", "weight, lb", "w"), ("rename", "race", "ethnic group"))
    assert not renamed.work.outcome().flagged
    was, now = (one.work.answer.result for one in (state, renamed))
    assert now.coefficients["estimate"].equals(was.coefficients["estimate"])
    assert now.prediction.table["fit"].equals(was.prediction.table["fit"])
    assert with_name('log(log) + a.log == "log"', "log", "b c") == 'log(`b c`) + a.log == "log"'


def test_a_remedy_that_is_gone_is_not_adopted_again(upload):
    state = upload(
        State(),
        pl.DataFrame(
            {"x": range(30), "y": [k + k % 3 + 60 * (k == 11) for k in range(30)]}
        ).write_csv(),
    )
    adopt = "adopt", stamp_of(state.work.answer.remedies[0].text)
    assert after(state, adopt, adopt).work.study.data["exclude"] == "12"


@pytest.mark.parametrize(("value", "read"), [("1.234", "1.234"), ("4,5", "4.5"), ("", "")])
def test_a_correction_is_read_as_shown_in_a_file_of_decimal_commas(upload, value, read):
    state = upload(State(), "x;y\n1;2,5\n2;3,25\n3;4,5\n4;7\n")
    state = after(state, ("cell", "", {"row": "2", "column": "y", "value": value}))
    assert state.work.dataset.grid.row(2, ["y"]) == [read]


def test_a_copy_keeps_a_rows_settings_only_while_that_row_is_the_same(births, upload):
    correction = "cell", "", {"row": "5", "column": "age", "value": "30"}
    state = after(births, correction, ("leave_out", "", "2"), ("leave_out", "", "150"))
    copy = upload(state, BIRTHS.filter(pl.int_range(189) != 99).write_csv())
    assert (copy.work.study.data["exclude"], copy.work.entry) == ("2", state.work.entry)
    assert copy.work.study.columns == {"age": {"correct": {"5": "30"}}}
    assert "row 150" in copy.notice.text


def test_columns_that_share_a_name_are_told_apart_in_a_copy_too(upload):
    rows = "a,b,b\n1,2,3\n2,4,1\n3,5,9\n4,1,1\n"
    state = after(upload(State(), rows), ("follow", "rename", "3=c"), ("formula", "", "a ~ c"))
    assert upload(state, rows + "5,2,2\n").work.answer.result.n == 5


def test_an_option_that_a_variant_lacks_is_flagged_with_the_reason(births):
    state = after(births, ("option", "validate", True), ("option", "within", "ftv"))
    assert "own intercept" in str(state.work.outcome().flagged["validate"])
    assert state.work.answer.result.request.within == "ftv"


def test_a_labelled_column_can_be_recoded(upload, tmp_path):
    import pyreadstat

    frame = pl.DataFrame({"g": [1.0, 2, 3] * 4, "y": [float(k * k % 7) for k in range(12)]})
    labels = {"g": {1: "never", 2: "former", 3: "current"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    state = upload(State(), (tmp_path / "a.sav").read_bytes(), "a.sav")
    state = after(state, ("level", "1:g", "ever"), ("level", "2:g", "ever"))
    state = after(state, ("cell", "", {"row": "1", "column": "g", "value": "ever"}))
    assert state.work.dataset.columns["g"].summary == "never (3) and ever (9)"


def test_a_column_with_a_stray_word_can_be_settled_either_way(upload):
    stage = ["1", "2", "unknown", "1", "2", "1", "2", "1"]
    state = upload(State(), pl.DataFrame({"stage": stage, "y": range(8)}).write_csv())
    assert "'unknown' among its numbers" in unescape(page(state))
    as_text, as_gap = ("follow", "as_text", "'stage'"), ("missing", "stage", "unknown")
    assert after(state, as_text).work.dataset.columns["stage"].levels == ("1", "2", "unknown")
    assert after(state, as_gap).work.dataset.columns["stage"].missing == 1


@pytest.mark.parametrize(
    "event",
    [
        ("numbers", "", {"x": "1 2 3", "y": "1 2"}),
        ("sums", "", SUMS | {"xx": "1"}),
        ("derive", "", {"name": "z", "expression": "age +"}),
        ("type", "race", "number"),
        ("rename", "age", "race"),
        ("cell", "", {"row": "190", "column": "age", "value": "1"}),
    ],
    ids=lambda event: event[0],
)
def test_a_refused_change_keeps_the_study(births, event):
    state = apply(births, Event(*event))
    assert "fault" not in str(state.refused.refusal)
    assert state.work is births.work
    assert "refusal" in page(apply(state, Event("view", "screen", "learn")))


def test_downloads(births, tmp_path):
    model = downloads.make(births, "model", tmp_path)
    (tmp_path / model.name).write_bytes(model.content)
    new, result = {"weight, lb": 120, "race": "white"}, births.work.answer.result
    assert sw.load(tmp_path / model.name).predict(new).equals(result.predict(new))
    assert pl.read_csv(downloads.make(births, "rows", tmp_path).content).height == 189
    with ZipFile(io.BytesIO(downloads.make(births, ".md", tmp_path).content)) as archive:
        text = archive.read("my data-report.md").decode()
        assert all(name in text for name in archive.namelist() if name.endswith(".png"))
    assert str(births.work.folder) not in text


def test_a_report_of_several_analyses_keeps_a_class_sets_seed_secret(births):
    state = after(births, ("add", "", "class_set"), ("option", "students", "2"))
    blocks = downloads.report(state).blocks
    assert state.work.answer.result.sections().body[-1] in blocks
    assert str(state.work.entry["seed"]) not in repr(blocks)


def test_the_design_opens_the_methods(births):
    assert "We weighed babies." in repr(
        downloads.report(after(births, ("design", "", "We weighed babies.")))
    )


def saved_work(study, members=(), **manifest):
    content = io.BytesIO()
    said = {"version": 1, "study_sha256": "", "current": 0, "new_rows": None} | manifest
    with ZipFile(content, "w", compression=8) as archive:
        archive.writestr("slopewise.json", json.dumps(said))
        archive.writestr("study.toml", f"version = 1\n{study}")
        for name, text in dict(members).items():
            archive.writestr(name, text)
    return content.getvalue()


FIT = '[[analysis]]\ncommand = "fit"\nformula = "b ~ secret"\n'


@pytest.mark.parametrize(
    ("study", "said"),
    [
        ("[data]\nfile = 'PATH'\n" + FIT, "without its data"),
        (FIT + "data = 'PATH'", "data of its own"),
        ("[[analysis]]\ncommand = 'predict'\nmodel = 'PATH'", "no form"),
        ("[data]\nfile = 'example:milk'\nscheduler = 'local'\n" + FIT, "no key 'scheduler'"),
        ("[[analysis]]\ncommand = 'fit'\nformula = 3", "not text"),
    ],
)
def test_a_strangers_work_can_name_no_file(study, said, upload, tmp_path):
    (path := tmp_path / "mine.csv").write_text("secret,b\n1,2\n2,3\n3,5\n")
    state = upload(State(), saved_work(study.replace("PATH", str(path))), "work.zip")
    assert said in str(state.refused.refusal)


def test_saved_work_is_unpacked_only_in_its_folder_and_within_the_limit(upload):
    study, rows = "[data]\nfile = '../../a.csv'\n" + FIT, "secret,b\n1,2\n2,3\n3,5\n"
    state = upload(State(), saved_work(study, {"../../a.csv": rows}), "work.zip")
    assert [path.name for path in state.work.folder.iterdir()] == ["_._.._a.csv"]
    assert state.work.answer.result.n == 3
    for content, said in [
        (saved_work(study, {"../../a.csv": rows * 99_999}), "limit of 1 MB"),
        (saved_work(study, version=2), "later slopewise"),
        (saved_work(study, {"../../a.csv": rows}, current=[]), "damaged"),
    ]:
        assert said in str(upload(State(upload_megabytes=1), content, "w.zip").refused.refusal)


def test_a_study_file_applies_to_the_data_that_is_open(births, upload):
    study = "version = 1\n[data]\nfile = 'x.csv'\n[[analysis]]\ncommand = 'fit'\n"
    study += "formula = 'bwt ~ age'\nper = {age = 10}"
    state = upload(births, study, "study.toml")
    assert state.work.answer.result.n == 189
    assert 'value="age=10"' in page(state)


@pytest.mark.parametrize(
    ("text", "is_headed", "width"),
    [
        ("dose\t2\n3\t4", True, 2),
        ("sex\tarm\nF\tA\nM\tA", True, 2),
        ("F\tA\nM\tB\nF\tB", False, 2),
        ("NA\t2\n3\t4\n5\t6", False, 2),
        ("weight\n12,5\n13,5", True, 1),
        ("x,y\n1,2\n2,4", True, 2),
        ("1.5,2\n2.5,4", False, 2),
        ("1,5;2;-3\n2;3;4", False, 3),
        (" 1  2\n10 20\n11 21", False, 2),
    ],
)
def test_a_paste_is_judged_by_its_cells(text, is_headed, width):
    pasted = Pasted.of(text)
    assert (pasted.seems_headed, set(map(len, pasted.rows))) == (is_headed, {width})


@pytest.mark.parametrize(
    "text", ["1, 2,\n3, 1200.5", "1,2,3\n1200.5", "1 2 3\n1,200.5", "1;2 3\t1200.5"]
)
def test_numbers_may_be_laid_out_in_any_way(text):
    assert typed.numbers("x", text) == "1, 2, 3, 1200.5"


@pytest.mark.parametrize("text", ["12,5\n13,5", "120,135,142\n150,160,170", "1,200.5\n3,4,5"])
def test_a_number_that_could_be_several_is_refused(text):
    with pytest.raises(sw.SlopewiseError, match=f"box for x, {text.split()[0]} could be"):
        typed.numbers("x", text)


def test_a_class_sets_secret_seed_never_passes_to_an_exercise_which_prints_it():
    state = after(State(), ("analysis", "", "class_set"))
    assert len(state.work.answer.result.problems) == 30
    secret = state.work.entry["seed"]
    assert after(state, ("option", "students", "3")).work.entry["seed"] == secret
    for event in ("option", "students", ""), ("analysis", "", "exercise"), ("add", "", "exercise"):
        assert after(state, event).work.answer.result.request.seed != secret


def test_a_remedy_of_another_kind_is_added_and_the_trial_is_kept(upload):
    rows = [f"{k % 2},{k},{(k % 2) * k + k * 7 % 5}" for k in range(60)]
    choices = {"outcome": "y", "exposure": "arm", "baseline": "x"}
    trial = after(
        upload(State(), "\n".join(["arm,x,y", *rows])),
        ("analysis", "", "effect"),
        *(("include", f"{name}:0", column) for name, column in choices.items()),
        ("option", "randomised", True),
        ("title", "analysis", "Primary outcome"),
    )
    assert "Add this as an analysis" in page(trial.viewing(screen="analyse"))
    remedy = trial.work.answer.remedies[0]
    work = after(trial, ("adopt", stamp_of(remedy.text))).work
    assert work.study.analyses[0] == trial.work.entry
    assert (work.current, work.entry.get("title")) == (1, None)
    assert work.answer.result.request == remedy.request


def test_a_copy_keeps_one_analysis_own_rows_only_while_they_are_the_same(births, upload):
    own = births.work.with_options(exclude=[3, 150], correct={"age": {"4": "30", "151": "31"}})
    copy = upload(replace(births, work=own), pl.concat([BIRTHS[:99], BIRTHS[100:]]).write_csv())
    assert "rows 150 and 151" in copy.notice.text
    assert (copy.work.entry["exclude"], copy.work.entry["correct"]) == ("3", {"age": {"4": "30"}})
    assert copy.work.answer.result.n == 187


def test_analyses_and_variables_can_be_put_in_another_order(births):
    state = after(
        births,
        ("add", "", "describe"),
        *(("column", name, True) for name in ("age", "race")),
        ("reverse",),
        ("move_up",),
    )
    assert [one["command"] for one in state.work.study.analyses] == ["describe", "fit"]
    assert state.work.entry["columns"] == ["race", "age"]


def test_among_many_columns_a_search_finds_labels_and_hides_no_choice(upload):
    wide = pl.DataFrame({f"c{k}": [(k + 3) * row % 11 for row in range(9)] for k in range(80)})
    state = after(
        upload(State(), wide.write_csv()),
        ("label", "c70", "waist"),
        ("formula", "", "c0 ~ c75"),
        ("view", "find", "c9"),
    ).viewing(screen="analyse")
    assert all(f'id="predictor-c{k}"' in page(state) for k in (1, 75))
    found = re.findall(r'id="predictor-(c\d+)"', page(state.viewing(find_variable="Waist")))
    assert found == ["c70", "c75"]


def test_a_row_of_units_is_settled_by_leaving_it_out(upload):
    state = upload(
        State(), "age,hb\nyears,g/dL\n" + "".join(f"{40 + k},{k % 3}.5\n" for k in range(9))
    )
    assert "has its unit" in page(state)
    state = after(state, ("reading", "exclude", "1"))
    assert state.work.dataset.names("number") == ["age", "hb"]
    assert state.work.dataset.chosen.selected.naming.unit("hb") == "g/dL"
    assert "has its unit" not in page(state)


def test_a_form_that_is_half_filled_asks_for_the_rest(births):
    state = after(births, ("add", "", "effect"), ("include", "outcome:0", "bwt"))
    assert "Choose the exposure." in page(state.viewing(screen="analyse"))


def test_a_named_curve_can_be_fitted_for_each_level(births):
    formula = "bwt ~ michaelis_menten(`weight, lb`)"
    events = ("analysis", "", "curve"), ("formula", "", formula), ("option", "each", "smoke")
    direct = sw.curve(formula, BIRTHS, each="smoke")
    assert after(births, *events).work.answer.result.finding == direct.finding


def test_a_file_that_is_saved_over_gives_nothing_until_it_is_opened_again(upload, tmp_path):
    BIRTHS.write_csv(path := tmp_path / "my data.csv")
    state = after(_opened(State(), str(path), tmp_path), *MODEL, ("leave_out", "", "3"))
    BIRTHS[1:].write_csv(path)
    shown = page(state.viewing(screen="analyse"))
    assert "has changed on disk" in shown
    assert 'id="finding"' not in shown
    with pytest.raises(sw.SlopewiseError, match="has changed on disk"):
        downloads.make(state, ".md", tmp_path)
    again = upload(state, path.read_bytes())
    assert "row 3" in again.notice.text
    assert (again.out_of_date, again.work.answer.result.n) == (None, 188)


@pytest.mark.parametrize("later", ["y", '"y"'])
def test_a_stray_quotation_mark_in_a_paste_swallows_no_rows(later):
    with pytest.raises(sw.SlopewiseError, match="On line 2 of the box"):
        Pasted.of(f'a\tb\n1\t"x\n2\t{later}\n3\tz')
    assert Pasted.of('a\tb\n5\'11"\t"two\nlines"').rows[1] == ["5'11\"", "two\nlines"]
