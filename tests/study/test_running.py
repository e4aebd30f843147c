"""A study gives what its commands give, from any folder and in any year."""

import datetime
import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

import slopewise as sw
from slopewise import examples
from slopewise.study.checking import Checker
from slopewise.tables import opening
from slopewise.tables.cells import dates

HERE = Path(__file__).parent
FIT = '[[analysis]]\ncommand = "fit"\nformula = "bwt ~ age"\n'


def in_year(monkeypatch, year):
    class Date(datetime.date):
        @classmethod
        def today(cls):
            return cls(year, 6, 1)

    monkeypatch.setattr(dates, "date", Date)


@pytest.mark.parametrize("year", [2027, 2060])
def test_a_file_of_version_1_keeps_its_numbers(year, monkeypatch):
    in_year(monkeypatch, year)
    result = sw.run(HERE / "version-1.toml", checks=False)
    _, fit, _, simulation = result.analyses
    from_r = [113.193880092271, -7.865854727606, -0.315301588818, 0.396205332143]  # version-1.R
    assert fit.coefficients["estimate"].to_list() == pytest.approx(from_r, rel=1e-10)
    assert simulation.fit.coefficients["estimate"][1] == pytest.approx(2.1075478452078085)
    assert (result.notes, result.recorded_in) == ((), None)


def test_each_analysis_has_the_json_of_its_own_command(write, command):
    name = write(
        'where = ["age >= 18"]\n[columns.ftv]\nmissing = [6]\nlabel = "visits"\n'
        '[[analysis]]\ncommand = "fit"\nformula = "bwt ~ ftv"\nwhere = "lwt < 200"\n'
        '[[analysis]]\ncommand = "corr"\nx = [1, 2, 4]\ny = [2, 3, 9]\n'
    )
    fit, typed = json.loads(command("run", name, "--json").stdout)["analyses"]
    os.chdir("paper")
    own = ("--where", "age >= 18", "--where", "lwt < 200", "--missing", "ftv=6")
    alone = command("fit", "births.csv", "bwt ~ ftv", *own, "--label", "ftv=visits", "--json")
    assert fit == json.loads(alone.stdout)
    assert typed == sw.corr(x=[1, 2, 4], y=[2, 3, 9]).to_dict()


def test_an_analysis_adds_to_the_settings_that_it_shares():
    study = sw.Study(
        {"file": "a.csv", "exclude": [1], "na": ["x"]},
        {"age": {"correct": {3: 20}, "label": "A"}, "bmi": {"label": "B"}},
        (
            {"command": "describe", "exclude": "2", "na": "y", "correct": "age:4=30"},
            {"command": "describe", "derive": "bmi = kg / m^2", "label": {"age": "C"}},
        ),
    )
    first, second = study.request(0), study.request(1)
    assert (first.exclude, first.na, first.label) == ((1, 2), ("y",), (("age", "A"),))
    assert first.correct == (("age", ((3, "20"), (4, "30"))),)
    assert dict(second.label) == {"age": "C", "bmi": "B"}


def test_the_data_is_opened_once_unless_it_is_read_differently(write, monkeypatch):
    opened, store = [], opening.file_store
    monkeypatch.setattr(opening, "file_store", lambda *given: opened.append(1) or store(*given))
    name = write(f'{FIT}{FIT}where = "age > 20"\n{FIT}exclude = [1]\n')
    assert [one.n for one in sw.run(name, checks=False).analyses] == [189, 120, 188]
    assert len(opened) == 2


def test_an_open_table_needs_no_folder_and_a_wrong_analysis_spoils_no_other(paper):
    entries = (
        {"command": "fit"},
        {"command": "fit", "formula": "bwt ~ age"},
        {"command": "describe", "data": str(paper / "births.csv")},
    )
    study = sw.Study({"file": "births.csv"}, analyses=entries)
    table = opening.open_table(study.data_request(paper))
    [incomplete], ready, [elsewhere] = map(Checker(study, table=table).check, range(3))
    assert incomplete.key == ("analysis", 0, "formula")
    assert ready.table is table
    assert ready.request.as_command() == 'slopewise fit births.csv "bwt ~ age"'
    assert elsewhere.key == ("analysis", 2, "data")


def test_the_first_run_records_the_checksum_and_a_change_is_told(write, paper, command):
    name = write(f"{FIT}# my last word")
    before, data = Path(name).read_text(), paper / "births.csv"
    assert "Recorded in paper/study.toml.lock" in command("run", name, "--no-checks").stderr
    assert hashlib.sha256(data.read_bytes()).hexdigest() in Path(f"{name}.lock").read_text()
    assert sw.run(name, checks=False).recorded_in is None
    data.write_text(data.read_text().replace("2523", "2524"))
    for _ in range(2):
        changed = command("run", name, "--json", "--no-checks")
        assert [note["code"] for note in json.loads(changed.stdout)["notes"]] == ["data_changed"]
        assert "births.csv has changed" in changed.stderr
    assert "has changed" in sw.run(name, checks=False).report_document().blocks[0].text[1]
    assert Path(name).read_text() == before
    sw.add_to_study(name, sw.describe(data))
    assert [note.code for note in sw.run(name, checks=False).notes] == ["data_changed"]
    sw.run(name, checks=False, record=True)
    assert "# my last word" in Path(name).read_text()
    assert hashlib.sha256(data.read_bytes()).hexdigest() in Path(name).read_text()
    assert sw.run(name, checks=False).notes == ()


def test_a_new_file_among_a_patterns_is_a_change(write, paper):
    name = write(FIT, file="b*.csv")
    sw.run(name, checks=False)
    shutil.copy(paper / "births.csv", paper / "b2.csv")
    assert [note.code for note in sw.run(name, checks=False).notes] == ["data_changed"]


def test_seeds_and_two_digit_years_are_recorded(write, paper, monkeypatch):
    (paper / "d.csv").write_text("y,born\n1,13/01/29\n2,14/02/75\n4,15/03/01\n3,16/04/20\n")
    name = write(
        '[[analysis]]\ncommand = "simulate"\nmodel = "y = x"\nsd = 1\n'
        '[[analysis]]\ncommand = "fit"\nformula = "y ~ born"\n',
        file="d.csv",
    )
    in_year(monkeypatch, 2027)
    first = sw.run(name, checks=False).to_dict()
    in_year(monkeypatch, 2035)
    assert sw.run(name, checks=False).to_dict() == first
    another = '[[analysis]]\ncommand = "describe"\n[[analysis]]'
    Path(name).write_text(Path(name).read_text().replace("[[analysis]]", another, 1))
    assert sw.run(name, checks=False).to_dict()["analyses"][1:] == first["analyses"]


def test_a_study_whose_lock_cannot_be_written_still_runs_and_says_so(write, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    name = write(FIT)
    monkeypatch.setattr(Path, "replace", refuse)
    assert [note.code for note in sw.run(name, checks=False).notes] == ["not_recorded"]


def test_another_file_by_the_locks_name_is_never_replaced(write, paper):
    name, lock = write(FIT), paper / "study.toml.lock"
    lock.write_text("my notes")
    with pytest.raises(sw.SlopewiseError, match=r"study\.toml\.lock is damaged"):
        sw.run(name)
    assert lock.read_text() == "my notes"
    lock.unlink()
    lock.symlink_to(paper / "elsewhere")
    with pytest.raises(sw.SlopewiseError, match="is a link"):
        sw.run(name)


def test_a_study_that_ships_runs_by_name_and_is_never_written(write, paper, monkeypatch, command):
    before = Path(write(FIT)).read_text()
    monkeypatch.setattr(examples, "FOLDER", paper)
    assert json.loads(command("run", "example:study", "--json").stdout)["analyses"][0]["n"] == 189
    assert (paper / "study.toml").read_text() == before
    with pytest.raises(sw.SlopewiseError, match="Did you mean 'study'"):
        sw.run("example:stud")


def test_no_report_replaces_the_data(write, paper, command):
    shutil.copy(paper / "births.csv", paper / "births.md")
    name = write('[[analysis]]\ncommand = "describe"\ncolumns = "race"', file="births.md")
    with pytest.raises(sw.SlopewiseError, match="is an input"):
        command("run", name, "--report", "paper/births.md")
    with pytest.raises(sw.SlopewiseError, match="is an input"):
        sw.run(name).report("paper/births.md")


def test_a_drawn_seed_stays_with_its_own_analysis(write):
    simulation = '[[analysis]]\ncommand = "simulate"\nmodel = "y = x"\nsd = 1\n'
    name = write(f"{simulation}seed = 1\n{simulation}")
    assert sw.run(name).study == sw.run(name).study
