"""A study as text, and commands that write themselves into one."""

import json
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import slopewise as sw
from slopewise.study import files
from slopewise.study.toml_text import line_of

TEXT = st.text("ab \"'\\#[]{}=.\n\t\x7fé😀", max_size=6)
VALUES = st.recursive(
    TEXT | st.booleans() | st.integers() | st.floats(allow_nan=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)
TABLES = st.dictionaries(TEXT, VALUES, max_size=3)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(TABLES, st.dictionaries(TEXT, TABLES, max_size=2), st.lists(TABLES, max_size=2), TEXT)
def test_any_study_survives_the_trip_to_text(data, columns, analyses, title):
    study = sw.Study(data, columns, (*analyses, {"last": 1}), title)
    text = study.to_toml()
    assert sw.Study.from_toml(text) == study
    assert line_of(text, ("analysis", len(analyses), "last")) == text.count("\n")


def test_lines_are_not_misled_by_strings_comments_or_sub_tables():
    text = "a = '''\n[[x]]\n'''  # [\n[[x]]\n[[x]]\nb = [\n  \"]\",\n]\n[x.c]\nd = 1"
    assert [line_of(text, ("x", 1, *key)) for key in ("", "b", "cd", "z")] == [5, 6, 10, 5]


@pytest.mark.parametrize(
    "line",
    [
        "describe paper/births.csv age --by race --levels race=white,black,other --as-text ftv",
        "fit paper/births.csv 'w ~ age' --rename bwt=w --correct age:2= --missing ftv= --na x",
        "fit paper/births.csv 'bwt ~ age + lwt' --penalty lasso --lambda 1,2 --exclude 3-5",
        "effect paper/births.csv --outcome bwt --exposure smoke --adjust age --where 'age > 17'",
        "curve example:birthwt 'bwt ~ a * lwt^b' --start a=1000,b=0.2",
        "fit --sums n=10,x=737.5,y=502,xx=57250.93,yy=27936,xy=38278.9",
        "exercise",
    ],
)
def test_a_command_writes_a_study_that_gives_its_numbers(line, paper, command):
    (paper.parent / "else [where]").mkdir()
    alone = command(*shlex.split(line), "--json", "--study", "else [where]/s.toml")
    again = json.loads(command("run", "else [where]/s.toml", "--json").stdout)
    assert again["analyses"] == [json.loads(alone.stdout)]


def test_a_saved_model_is_found_from_the_studys_folder(paper, command):
    sw.lm("bwt ~ age", "paper/births.csv").save("model.json")
    alone = command("predict", "model.json", "--at", "age=30", "--json", "--study", "paper/s.toml")
    result = sw.run("paper/s.toml")
    assert result.to_dict()["analyses"] == [json.loads(alone.stdout)]
    assert list(result.checksums) == ["../model.json"]


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_adding_keeps_every_byte_and_runs_as_the_study_will(mark, ending, paper, command):
    top = (
        f"{mark}# Mine\nversion=1\n[data]\nfile = './births.csv'  # raw\nwhere = 'age >= 18'\n\n"
        "[[analysis]]\ncommand = 'describe'\n# by = 'smoke'\n"
    )
    bottom = "\n# Names\n[columns.bwt]\nlabel = 'weight'"
    (path := paper / "s.toml").write_bytes((top + bottom).replace("\n", ending).encode())
    words = ("fit", "paper/births.csv", "bwt ~ age", "--label", "bwt=weight", "--no-checks")
    shown = command(*words, "--json", "--study", "paper/s.toml")
    assert json.loads(shown.stdout)["n"] == 164
    assert "apply to it too: where." in " ".join(shown.stderr.split())
    added = '\n[[analysis]]\ncommand = "fit"\nformula = "bwt ~ age"\n'
    content = path.read_bytes()
    assert content.startswith((top + added + bottom).replace("\n", ending).encode())
    assert "already" in command(*words, "--study", "paper/s.toml").stderr
    assert path.read_bytes() == content


def test_one_commands_rows_and_file_are_not_the_next_ones(paper):
    sw.add_to_study("s.toml", sw.describe("paper/births.csv", where="age > 30", label="age=A"))
    sw.add_to_study("s.toml", sw.describe("paper/births.csv"))
    sw.add_to_study("s.toml", sw.describe("example:estriol"))
    assert [one.n for one in sw.run("s.toml").analyses] == [20, 189, 5]


def test_nothing_is_written_for_a_refused_command_or_over_another_file(paper, command):
    (paper / "project.toml").write_text("[project]\n")
    before = {path: path.read_bytes() for path in paper.iterdir()}
    for formula, name, said in [
        ("bwt ~ nothing", "s.toml", "no column"),
        ("bwt ~ age", "births.csv", "ends in .toml"),
        ("bwt ~ age", "project.toml", "version = 1"),
    ]:
        with pytest.raises(sw.SlopewiseError, match=said):
            command("fit", "paper/births.csv", formula, "--study", f"paper/{name}")
    with pytest.raises(sw.SlopewiseError, match="data in a file"):
        sw.add_to_study("paper/s.toml", sw.describe({"a": [1, 2]}))
    assert {path: path.read_bytes() for path in paper.iterdir()} == before


def test_an_edit_made_meanwhile_is_kept(write):
    file = files.StudyFile.open(name := write(""))
    edited = Path(write("# newer")).read_text()
    with pytest.raises(sw.SlopewiseError, match="edited meanwhile"):
        file.save(file.study.with_analysis(0, {"command": "describe"}), ())
    assert Path(name).read_text() == edited
