"""R's stored answers, and the R code that a report prints."""

import io
import json
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest

import slopewise as sw
from slopewise.analyses.correlation.r_code import correlation_script

DATA = Path(__file__).with_name("invented.csv")
CASES = json.loads(DATA.with_name("answers.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: str(list(case["options"].values())))
def test_stored_answers(case):
    found = sw.corr(DATA, case["columns"], **case["options"]).to_dict()["pairs"]
    for ours, theirs in zip(found, case["pairs"], strict=True):
        assert (ours["x"], ours["y"]) == (theirs["x"], theirs["y"])
        for key in theirs.keys() - {"x", "y"}:
            floor = 1e-300 if key.startswith("p_") else 1e-12
            assert ours[key] == pytest.approx(theirs[key], rel=1e-9, abs=floor), (key, theirs)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ([DATA], {"where": "id < 200", "exclude": [3], "method": "kendall"}),
        ([DATA, "log(age)", "sex == 'm'", "twice"], {"derive": "twice = 2 * level", "rho": 0.1}),
        ([DATA, "dose", "level"], {"adjust": "ns(age, 3) * sex", "by": "site"}),
        ([DATA, "dose", "score", "level"], {"adjust": "age", "by": "sex", "method": "spearman"}),
        (["example:calories"], {}),
        ([], {"x": [1, 2, 3, 4, 5], "y": [1, 1, 2, 2, 4], "level": 0.9}),
        ([], {"r": [0.5, 0.1, -0.2], "n": [30, 40, 50]}),
    ],
)
def test_the_reports_r_code_gives_the_same_numbers(arguments, options, tmp_path):
    result = sw.corr(*arguments, **options)
    script = correlation_script(result.correlated)
    if "results" not in script:
        script += "\nresults <- with(test, data.frame(n = parameter + 2, r = estimate, p = p.value,"
        script += "low = conf.int[1], high = conf.int[2]))"
    script += '\nif (exists("p_equal")) results$p_equal <- p_equal'
    script += '\ncat("@@"); write.csv(results, row.names = FALSE)'
    (path := tmp_path / "script.R").write_text(script, encoding="utf-8")
    done = subprocess.run(["Rscript", path], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    theirs = pl.read_csv(io.StringIO(done.stdout.partition("@@")[2]))
    names = {"n": "n", "estimate": "r", "p_value": "p", "conf_low": "low", "conf_high": "high"}
    for ours, in_r in names.items():
        assert result.pairs[ours].to_list() == pytest.approx(theirs[in_r].to_list(), rel=1e-8)
    if result.differences is not None:
        p = result.differences["p_value"].to_list()
        assert p == pytest.approx(theirs["p_equal"].head(len(p)).to_list(), rel=1e-8)
