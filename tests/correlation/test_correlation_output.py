"""What is refused, what is noted, and what people read."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import slopewise as sw
from slopewise.cli import slopewise
from slopewise.render.figures import picture

DATA = Path(__file__).with_name("invented.csv")
X, Y = [1.0, 2, 3, 4, 5, 6], [2.0, 1, 4, 3, 7, 5]
METHODS = ("pearson", "spearman", "kendall")


def words(result):
    return " ".join(repr(result).split())


def note(result, code):
    return " ".join(one.message for one in result.notes if one.code == code)


@pytest.mark.parametrize(
    ("arguments", "options", "says"),
    [
        ([DATA, "dose"], {}, "two or more"),
        ([DATA, "dose", "DOSE"], {}, "named twice"),
        ([DATA, "dose", "levl"], {}, "Did you mean 'level'"),
        ([DATA, "dose", "the level"], {}, "no column 'the level'"),
        ([DATA, "dose", "site"], {}, "site is text"),
        ([DATA, "dose", "log(noise)"], {}, r"log\(noise\) has no finite value in row \d"),
        ([DATA, "dose", "level"], {"where": "id < 0"}, "No rows are left"),
        ([DATA, "dose", "level"], {"where": "id < 0", "method": "spearman"}, "No rows are left"),
        ([DATA, "dose", "level"], {"where": "id < 3"}, "Too few rows"),
        ([DATA, "dose", "level"], {"by": "id"}, "from 2 to 100 groups"),
        ([DATA, "dose", "level"], {"adjust": "age", "method": "kendall"}, "method='spearman'"),
        ([DATA, "dose", "level"], {"adjust": "ns(age, 3)", "method": "spearman"}, "any rising"),
        ([DATA, "dose", "level"], {"adjust": "0 + age"}, "terms to hold fixed"),
        ([DATA, "dose", "level"], {"adjust": "age + noise", "where": "id < 5"}, "5 or more"),
        ([DATA, "dose", "age"], {"adjust": "sex + age"}, "age is also in adjust="),
        ([DATA, "dose", "id + age / 3"], {"adjust": "age + sex + id"}, "by age and id,"),
        ([DATA, "dose", "log(age)"], {"adjust": "age", "method": "spearman"}, "determined by age"),
        ([{"x": X, "y": [0.3, 0.1 + 0.2] * 3}], {}, "y is constant"),
        ([{"x": X, "y": [*Y[:5], math.inf]}], {}, "row 6"),
        ([{"x": X, "y": list("abcdef")}], {}, "only x is numeric"),
        ([X, Y], {}, "x= and y="),
        ([], {}, "Give just one of"),
        ([], {"x": X, "y": Y[1:]}, "one y for each x"),
        ([], {"r": 1.2, "n": 9}, "from -1 to 1"),
        ([], {"r": 0.2}, "one n= for each r="),
        ([], {"r": 0.2, "n": 2}, "3 or more"),
        ([], {"sums": "n=4,x=32,y=24,xx=296,xy=218"}, "needs yy"),
        (["example:calories"], {"method": "kendall"}, "needs the rows"),
    ],
)
def test_refusals(arguments, options, says):
    with pytest.raises(sw.SlopewiseError, match=says):
        sw.corr(*arguments, **options)


@pytest.mark.skipif(not hasattr(os, "sysconf"), reason="the memory's size is unknown")
def test_only_ranks_need_room(monkeypatch):
    expected = sw.corr(DATA).pairs
    monkeypatch.setattr(os, "sysconf", lambda name: 100)
    assert sw.corr(DATA).pairs.equals(expected)
    with pytest.raises(sw.SlopewiseError, match="in memory"):
        sw.corr(DATA, method="spearman")


@pytest.mark.parametrize("options", [*({"method": m} for m in METHODS), {"adjust": "w"}], ids=str)
def test_a_matrix_names_its_undefined_pairs(options):
    data = {
        "x": X,
        "w": [5, 1, 2, 9, 4, 4],
        "flat": [0.1] * 4 + [7, 9],
        "y": [*Y[:4], None, None],
        "few": [None] * 4 + [1, 2],
    }
    result = sw.corr(data, "x", "flat", "y", "few", **options)
    defined = result.pairs.drop_nulls("estimate")
    assert defined.select("x", "y").rows() == [("x", "flat"), ("x", "y")]
    assert defined["p_holm"].min() == min(1, 2 * defined["p_value"].min())
    assert "flat is constant in the rows used for flat with y" in note(result, "constant")
    assert "x with few" in note(result, "too_few_rows")
    assert result.matrix["few"].null_count() == 4
    assert "nan" not in words(result)


def test_a_straight_line_is_exact_and_has_no_test():
    result = sw.corr({"celsius": [x / 7 for x in X], "other": [32 - 1.8 * x / 7 for x in X]})
    assert result.pairs.row(0)[2:] == (6, -1, None, None, None, None, None)
    assert "straight line" in note(result, "perfect")


def test_three_pairs_have_a_test_but_no_interval():
    result = sw.corr(x=X[:3], y=Y[:3])
    assert result.pairs.null_count().row(0) == (0, 0, 0, 0, 0, 0, 1, 1, 0)
    assert note(result, "no_interval")


def test_no_names_means_the_numeric_columns_that_are_not_spoken_for():
    result = sw.corr(DATA, adjust="age", derive=["twice = 2 * noise + dose", "old = age > 50"])
    assert result.matrix.columns == ["variable", "id", "dose", "level", "noise", "score", "twice"]
    assert "site, sex and old" in note(result, "not_numeric")
    assert "level (60, 4.3%)" in note(result, "pairwise_missing")


def test_the_milk_example_says_why_its_test_and_interval_disagree():
    assert "p = 0.044, yet the interval includes 0" in words(sw.corr("example:milk"))
    estriol = words(sw.corr("example:estriol"))
    assert "yet the interval" not in estriol
    assert "−0.1 + 0.7 × estriol" in estriol
    assert "set by design" in estriol


def test_a_wide_matrix_shows_its_strongest_pairs():
    data = {f"v{k}": [math.sin(k * row) for row in range(40)] for k in range(1, 21)}
    assert "The 30 strongest of 190" in words(sw.corr(data))


@pytest.mark.parametrize("arguments", [["example:calories"], ["--x=1,2,3,4,5", "--y=1,1,2,2,4"]])
def test_steps_reach_the_same_r(arguments):
    run = CliRunner().invoke
    (pair,) = json.loads(run(slopewise, ["corr", *arguments, "--json"]).stdout)["pairs"]
    steps = run(slopewise, ["corr", *arguments, "--steps"]).stdout
    assert "Worked solution" in steps
    assert str(pair["estimate"])[:5] in steps


def test_steps_are_not_for_kendall_s_tau():
    with pytest.raises(sw.SlopewiseError, match="Leave out method="):
        sw.corr(DATA, "dose", "level", method="kendall").steps()


@pytest.mark.parametrize("name", ["scatter", "heatmap", "intervals"])
@pytest.mark.parametrize("columns", [["x", "y"], ["x", "y", "flat"]])
def test_figures_bear_empty_groups_and_constant_columns(name, columns):
    data = {"x": X, "y": [*Y[:4], None, None], "flat": [2] * 6, "g": list("aaaabb")}
    plot = sw.corr(data, columns, by="g").gallery.figure(name).plot
    assert picture(plot, "png", 30).startswith(b"\x89PNG")


def test_a_report_accounts_for_the_rows_and_keeps_text_as_text(tmp_path):
    options = {"by": "sex", "method": "spearman", "exclude": [1], "label": {"dose": "<b>dose"}}
    sw.corr(DATA, "dose", "level", **options).report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<b>dose" not in page
    for expected in ("Of 1,399 observations", "was excluded", "Edgeworth", "cor.test", "<figure"):
        assert expected in page


def test_the_command_imports_only_what_it_uses():
    code = (
        "import sys; from slopewise.cli import slopewise; "
        "slopewise(['corr', 'example:birthwt', '--method=spearman'], standalone_mode=False); "
        "sys.exit(any(name in sys.modules for name in ('scipy.stats', 'matplotlib', 'pandas')))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_json_is_the_same_record_however_it_is_cut(tmp_path, monkeypatch):
    monkeypatch.setattr("slopewise.results.json_text._ROWS_AT_ONCE", 4)
    rows = [f"{x},{y},{x * y},1,{g}" for g in "éz" for x, y in zip(X, Y, strict=True)]
    (path := tmp_path / "odd.csv").write_text("\n".join(["µg,𝛽\\,c,flat,g", *rows]), "utf-8")
    printed = CliRunner().invoke(slopewise, ["corr", str(path), "--by", "g", "--json"]).stdout
    assert printed.isascii()
    assert json.loads(printed) == sw.corr(path, by="g").to_dict()
