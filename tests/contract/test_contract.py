"""What every analysis in the registry must do.

Its samples are the examples in its help that need no file, and the lines of samples/NAME.txt.
"""

import ast
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import slopewise as sw
from slopewise.analyses import registry
from slopewise.cli.command import command_for
from slopewise.document.blocks import Action
from slopewise.mentions import has_mention
from slopewise.render import terminal
from slopewise.render.formats import SUFFIXES
from slopewise.request.options import options_of
from slopewise.request.output import Output
from slopewise.results.result import is_checkable

# Where a result's JSON has the numbers that its R code must give.
TABLES = ("coefficients", "estimates", "pairs", "models", "columns")
NUMBERS = ("estimate", "std_error", "aic", "mean")
SCORES = ("rmse", "r_squared", "calibration_slope", "mae", "mean_error", "coverage")
# Runs a script as a user would, and writes out each number in whatever it shows.
SHOW_NUMBERS = """
.numbers <- function(x) {
  if (isS4(x)) x <- as.matrix(x)
  if (is.numeric(x)) as.vector(x) else if (is.list(x)) unlist(lapply(unclass(x), .numbers))
}
options(digits = 12)
for (statement in parse(commandArgs(TRUE)[1], encoding = "UTF-8")) {
  shown <- withVisible(eval(statement, globalenv()))
  if (shown$visible) {
    print(shown$value)
    cat(sprintf("%.15g", as.numeric(.numbers(shown$value))), "\\n")
  }
}
"""


def samples_of(analysis):
    in_help = re.findall(r"^slopewise (.*)$", analysis.help, re.M)
    usable = [line for line in in_help if not re.search(r"\.(csv|xlsx|json|docx|parquet)\b", line)]
    own = Path(__file__).with_name("samples") / f"{analysis.name}.txt"
    return usable + (own.read_text("utf-8").splitlines() if own.exists() else [])


SAMPLES = {analysis.name: samples_of(analysis) for analysis in registry.every()}
each_sample = pytest.mark.parametrize("line", [line for some in SAMPLES.values() for line in some])


def request_of(line):
    name, *words = shlex.split(line.removeprefix("slopewise "))
    given = command_for(name).make_context(name, words).params
    analysis, own = registry.choose(name, given)
    return analysis.request.from_command(**{k: own[k] for k in own if k not in options_of(Output)})


@cache
def result_of(line):
    result = registry.run(request_of(line))
    return result.check() if is_checkable(result) else result


@pytest.mark.parametrize("name", SAMPLES)
def test_each_analysis_has_a_sample_of_its_own(name):
    assert name in {registry.analysis_of(request_of(line)).name for line in SAMPLES[name]}


def test_editors_see_every_name_that_the_registry_exports():
    imports = ast.walk(ast.parse(Path(sw.__file__).read_text("utf-8")))
    assert set(dir(sw)) == {node.asname for node in imports if isinstance(node, ast.alias)} - {None}
    assert all(getattr(sw, name) for name in dir(sw))


@each_sample
def test_a_request_survives_the_trip_to_a_dict_and_a_command(line):
    request = request_of(line)
    as_json = json.loads(json.dumps(request.to_dict()))
    for again in (registry.request_from(as_json), request_of(request.as_command())):
        assert (again, again.data) == (request, request.data)


@each_sample
def test_its_python_gives_the_same_result(line):
    result = registry.run(request_of(line))
    again = eval(result.request.as_python(), {"sw": sw})
    if hasattr(again, "request"):
        assert again.to_dict() == result.to_dict()
    else:  # a table of predictions
        assert again.to_dicts() == result.to_dict()["predictions"]


@each_sample
def test_each_note_appears_once_and_each_shell_has_its_own_words(line):
    result = result_of(line)
    record, screen = result.to_dict(), " ".join(terminal.render(result.document()).split())
    assert len(set(result.notes)) == len(result.notes) == len(record["notes"])
    assert all(screen.count(" ".join(note["message"].split())) == 1 for note in record["notes"])
    assert result.finding is None or " ".join(record["finding"].split()) in screen
    assert not has_mention(screen + repr(result) + json.dumps(record, ensure_ascii=False))
    assert not has_mention(result.finding or "")
    assert not re.search(r"(?<![\w-])--[a-z]", repr(result))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("name", SAMPLES)
def test_every_report_format_renders(name, suffix, tmp_path):
    result = result_of(SAMPLES[name][-1])
    result.report(path := tmp_path / f"report{suffix}")
    assert path.stat().st_size > 200
    # Compressed bytes can spell a mention by chance, and hide a real one.
    text = zipfile.Path(path, "word/document.xml") if suffix == ".docx" else path
    assert not has_mention(text.read_bytes().decode(errors="ignore"))


@each_sample
def test_every_figure_is_made(line):
    result = result_of(line)
    assert all(result.gallery.figure(name).plot.panels for name in result.figures)


@each_sample
def test_every_printed_remedy_runs(line):
    for action in (block for block in result_of(line).document().blocks if type(block) is Action):
        assert result_of(action.text).request == action.request


@each_sample
def test_its_r_code_gives_the_same_numbers(line, tmp_path):
    result = result_of(line)
    if (script := result.sections().r_code) is None:
        return
    (tmp_path / "script.R").write_text(script, "utf-8")
    printed = run_r(tmp_path / "script.R")
    theirs = np.array(re.findall(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", printed), float)
    records = result.to_dict().get("each", [result.to_dict()])
    rows = [row for record in records for table in TABLES for row in record.get(table, ())]
    ours = [row[key] for row in rows for key in NUMBERS if row.get(key)]
    ours += [record["power"] for record in records if "power" in record]
    if calibration := result.to_dict().get("calibration"):
        ours += [row["found"] for row in calibration["standards"] if row["found"]]
        ends = ("estimate", "conf_low", "conf_high")
        ours += [row[key] for row in calibration["unknowns"] or () for key in ends if row[key]]
        ours += [calibration["limits"]["detection"]] if calibration["limits"] else []
    if request_of(line).chosen().keys() & {"validate", "penalty"} == {"validate"}:
        ours += [row[key] for row in result.to_dict()["validation"] for key in SCORES[:3]]
    if scores := result.to_dict().get("scores"):
        ours += [scores[key] for key in SCORES if abs(scores[key]) > 1e-12]
        ours += [row["conf_low"] for row in scores["intervals"]]
    if "imputation" in result.to_dict():
        tests = [*result.to_dict().get("tests", ()), *result.to_dict().get("models", ())]
        ours += [row["statistic"] for row in tests if row["statistic"]]
    ours = ours or [row["statistic"] for row in rows if row["statistic"]]
    assert ours
    assert [value for value in ours if not np.isclose(theirs, value, rtol=2e-5, atol=0).any()] == []


def run_r(script):
    """CI has R and its packages. Elsewhere the test is skipped without them."""
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    if not shutil.which("Rscript"):
        give_up("R is not installed")
    (runner := script.with_name("runner.R")).write_text(SHOW_NUMBERS)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        ["Rscript", runner, script],
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )
    if "there is no package called" in run.stderr:
        give_up(run.stderr)
    assert run.returncode == 0, run.stderr
    return run.stdout
