"""A mistake is named by its line and key, before any row is read."""

import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import slopewise as sw
from slopewise.analyses import registry
from slopewise.examples import FOLDER
from slopewise.study.checking import Checker
from slopewise.tables.table import StoredTable

FIT = '[[analysis]]\ncommand = "fit"\nformula = "bwt ~ age"\n'  # lines 4 to 6
SECOND = FIT + "[[analysis]]\n"


@pytest.fixture(autouse=True)
def no_rows(monkeypatch):
    monkeypatch.setattr(StoredTable, "select", lambda *_: pytest.fail("Rows were read."))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (FIT + "se = HC3", "line 7: this is not valid TOML.*straight quotes"),
        (FIT + 'se = "HC9"', "line 7, analysis 1, se: .*not 'HC9'"),
        (FIT + 'clustr = "age"', "line 7, analysis 1, clustr: .*Did you mean 'cluster'"),
        (FIT + 'cluster = "site"', "line 7, analysis 1, cluster: There is no column 'site'"),
        (FIT + "per = { agee = 10 }", "line 7, analysis 1, per: .*Did you mean 'age'"),
        (FIT.replace("~ age", "~ ln(age)"), "line 6, analysis 1, formula: .*Did you mean 'log'"),
        (FIT + "level = true", "line 7, analysis 1, level: "),
        (FIT + "lambda = 1", "analysis 1: 'lambda' goes with 'penalty'"),
        (FIT + 'scheduler = "local"', "line 7, .*no key 'scheduler'"),
        (FIT + 'report = "a.docx"', "line 7, .*no key 'report'"),
        (FIT + 'folder = ".."', "line 7, .*no key 'folder'"),
        ('scheduler = "local"\n' + FIT, "line 4, data.scheduler: .*no key 'scheduler'"),
        ('where = [\n"agee > 1",\n]\n' + FIT, "line 4, data.where: .*Did you mean 'age'"),
        ('derive = "a = open(age)"\n' + FIT, "line 4, data.derive: .*open"),
        ("[columns.smok]\nmissing = [9]\n" + FIT, "line 4, columns.smok: .*Did you mean 'smoke'"),
        ('[columns.smok]\nrename = "s"\n' + FIT, "line 5, columns.smok.rename: .*no column"),
        ('[columns.age]\nlable = "A"\n' + FIT, "line 5, columns.age.lable: .*mean 'label'"),
        (SECOND + 'command = "cor"', "line 8, analysis 2, command: .*Did you mean 'corr'"),
        (SECOND + 'by = "age"', "line 7, analysis 2, command: Each analysis needs a command"),
        (SECOND + 'command = "fit"', "line 7, analysis 2, formula: .*needs the key 'formula'"),
        (SECOND + 'command = "fit"\nformula = "bwt ~ lw"', "line 9, analysis 2, formula: .*'lw'"),
        (SECOND + 'command = "corr"\ncolumns = ["age", "lw"]', "line 9, analysis 2, .*'lw'"),
        (SECOND + 'command = "corr"\ncolumns = [1]', "line 9, .*a list of text"),
        (FIT.replace("[[analysis]]", "[analysis]"), "line 4, analysis: .*double brackets"),
        ("[[analyses]]", "line 4, analyses: .*Did you mean 'analysis'"),
        ("", r"There is no \[\[analysis\]\]"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("a." * 20_000 + "a = 1", "nested too deeply"),
        ("#" * 1_000_000, "too long"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_is_named(write, text, said):
    name = write(text)
    before = Path(name).read_text()
    with pytest.raises(sw.SlopewiseError, match=f"^paper/study.toml.*{said}"):
        sw.run(name)
    assert Path(name).read_text() == before


def test_every_mistake_is_named_at_once_and_a_shared_one_once(write):
    with pytest.raises(sw.SlopewiseError) as refused:
        sw.run(write(f'where = "agee > 1"\n{FIT}{FIT}{FIT}se = 1\nanova = 9'))
    lines = [message.split(",")[1] for message in str(refused.value).split("\n\n")]
    assert lines == [" line 4", " line 14", " line 15"]


@pytest.mark.parametrize(
    ("file", "said"),
    [("birth.csv", "Did you mean 'births.csv'"), ("-", "no file -"), (".", "is a folder")],
)
def test_the_data_is_an_ordinary_file(write, file, said):
    with pytest.raises(sw.SlopewiseError, match=f"line 3, data.file: .*{said}"):
        sw.run(write(FIT, file=file))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="There are no named pipes.")
def test_a_pipe_is_not_waited_for(write, paper):
    os.mkfifo(paper / "pipe.csv")
    with pytest.raises(sw.SlopewiseError, match="not an ordinary file"):
        sw.run(write(FIT, file="pipe.csv"))


@pytest.mark.parametrize("file", [r"\\server.invalid\a.csv", "https://server.invalid/a.csv"])
def test_an_address_makes_no_request(file):
    with pytest.raises(sw.SlopewiseError, match="nothing from a network"):
        sw.Study({"file": file}).data_request()


@pytest.mark.parametrize(("text", "said"), [("version = 2\nnew = 1", "later"), ("", "version = 1")])
def test_the_version_is_asked_for_first(text, said):
    with pytest.raises(sw.SlopewiseError, match=said):
        sw.Study.from_toml(text)


WORDS = st.sampled_from(["", "age", "bwt ~ age", "age=1", "a b", "lasso", "(", "\0"])
VALUES = st.recursive(
    WORDS | st.booleans() | st.sampled_from([0, 2, -1.5, 10**30, float("nan")]) | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)


@st.composite
def entries(draw):
    kind = draw(st.sampled_from([analysis.request for analysis in registry.every()]))
    arguments = {one.name: draw(WORDS) for one in kind.usage if one.name != "data"}
    keys = st.sampled_from([*arguments, *kind.options(), "data"])
    return {"command": kind.command, **arguments, **draw(st.dictionaries(keys, VALUES, max_size=2))}


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(entries())
def test_any_values_are_ready_or_are_named_as_mistakes(entry):
    found = Checker(sw.Study({"file": "birthwt.csv"}, analyses=(entry,)), FOLDER).check(0)
    if isinstance(found, list):
        assert {mistake.key[0] for mistake in found} <= {"analysis", "data"}
    else:
        assert found.request.command == entry["command"]
