"""The R code of a report, run in R if it is installed, gives the same estimates and errors."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pyreadstat
import pytest

import slopewise as sw
from slopewise.analyses.compare.r_code import comparison_script
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.report.r_code import fit_script
from slopewise.prose.r.syntax import r_name, r_script, r_string

ATTACK = '"); stop("ran"); ("'
CASES = {
    "example": (None, "example:birthwt", {"exclude": [3, 17]}),
    "small example": (None, "example:estriol", {}),
    "sums": (None, "example:calories", {}),
    "means": (None, None, {"sums": "n=10,mean_x=1,mean_y=2,sd_x=1,sd_y=3,r=-0.4"}),
    "typed": ("y ~ log(x)", None, {"x": "1,2,3,5", "y": "2,4,5,9"}),
    "another case": ("Y ~ X * G + ill", "study.csv", {"exclude": [2, 9], "where": "m > -1"}),
    "dot": ("y ~ . - m - t", "study.csv", {}),
    "counts": ("y ~ ns(x, 3) + poly(m, 2) + g", "study.csv", {"counts": "w"}),
    "weights": ("y ~ scale(x) + bs(z, 4) + m", "study.csv", {"weights": "w", "se": "HC3"}),
    "survey": ("ill ~ 0 + g / x + offset(z)", "study.csv", {"sampling_weights": "1 / x"}),
    "CR1": ("y ~ x + m", "study.csv", {"cluster": "site"}),
    "CR2": ("y ~ x + g", "study.csv", {"cluster": "w"}),
    "HAC": ("y ~ x + z", "study.csv", {"order": "m", "se": "HAC"}),
    "aliased": ("y ~ x + I(2 * x) + cut(z, 3)", "study.csv", {}),
    "timestamps": ("y ~ I(1.7e9 + t) + x", "study.csv", {}),
    "derived": (
        "y ~ day + k",
        "study.csv",
        {
            "derive": ['j = ifelse(m > mean(m), g, "Z")', 'k = relevel(j, "c")'],
            "where": 'day >= "2020-06-01" & j != h',
        },
    ),
    "hostile": ("y ~ `if` + `a\\`b` + `50% & up_1` + h", "hostile.csv", {}),
    "workbook": ("y ~ x + g + m", "study.xlsx", {"exclude": [4]}),
    "SPSS": ("y ~ x + stage + m", "study.sav", {}),
    "Parquet": ("Y ~ x + h + day + ill", "study.parquet", {"exclude": [4]}),
    "edited": (
        "y ~ dose + g + w",
        "study.csv",
        {
            "rename": "x=dose",
            "correct": ["dose:3=1.25", "y:4="],
            "missing": "w=2",
            "levels": "w=0:few,1:few,3:many",
            "reference": ["g=B", "w=many"],
        },
    ),
    "edited example": ("bwt ~ race", "example:birthwt", {"levels": "race=white,black:other"}),
    "references": (
        "y ~ factor(w) + ill + g",
        "study.csv",
        {"reference": ["w=2", "ill=TRUE", "g=c"]},
    ),
    "reference of a number": ("y ~ factor(w) + x:w", "study.csv", {"reference": "w=2"}),
    "last digits": (
        "y ~ I(dose == 0.3) + factor(id)",
        "digits.parquet",
        {"where": "id != 900000000000000002"},
    ),
    "semicolons": ("y ~ x + g", "european.csv", {}),
}
PRINT = """
found <- if (!exists("tests")) {
  if (exists("fit")) coef(summary(fit))[, 1:2] else cbind(estimate, std_error)
} else if (is.data.frame(tests)) cbind(tests$beta, tests$SE) else unclass(tests)[, 1:2]
"""


@pytest.fixture(scope="module")
def folder(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("r")
    study.write_csv(path / "study.csv")
    dose, who = (pl.row_index() % 5 / 10).cast(pl.Float32), pl.row_index().cast(pl.Int64) % 4
    study.select("y", dose=dose, id=who + 900000000000000001).write_parquet(path / "digits.parquet")
    study.write_parquet(path / "study.parquet")
    study.write_excel(path / "study.xlsx")
    study.write_csv(path / "european.csv", separator=";", decimal_comma=True)
    hostile = {"if": "x", "a`b": "z", "50% & up_1": pl.col("g").replace({"a": ATTACK, "B": "É\\"})}
    study.select("y", "h", **hostile).write_csv(path / "hostile.csv")
    labels = {"stage": {0: "none", 1: "mild", 2: "bad", 3: "awful"}}
    spss = study.select("y", "x", "m", stage="w")
    pyreadstat.write_sav(spss, path / "study.sav", variable_value_labels=labels)
    return path


def fitted(folder, case):
    formula, data, options = CASES[case]
    in_folder = data and not data.startswith("example:")
    return sw.lm(formula, folder / data if in_folder else data, **options)


@pytest.fixture(scope="module")
def in_r(folder):
    """What each script leaves in `found`. One R session runs them all, each in a fresh scope."""
    wanted = "stopifnot(sapply(c('clubSandwich', 'haven', 'lmtest', 'readxl'), requireNamespace))"
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    scripts = {case: fit_script(fitted(folder, case).estimator) + PRINT for case in CASES}
    result = sw.compare(["y ~ x", "y ~ x + m + g"], folder / "study.csv").compared
    compared = comparison_script(result, Estimator.of(result.models[0].fit))
    scripts["compare"] = compared + "\nfound <- anova(model1, model2)$F[2]"
    lines = [f"tryCatch({wanted}, error = function(e) quit(status = 7))"]
    for number, (case, script) in enumerate(scripts.items()):
        (folder / f"{number}.R").write_text(script, "utf-8")
        lines.append(f'try({{source("{number}.R", scope <- new.env(), encoding = "UTF-8")')
        lines.append(f'cat("{case}:", sprintf("%.15g", scope$found), "\\n")}})')
    (folder / "all.R").write_text("\n".join(lines), "utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        ["Rscript", "all.R"], cwd=folder, env={**os.environ, "PATH": path}, capture_output=True
    )
    if run.returncode == 7:
        pytest.skip("R lacks clubSandwich, haven, lmtest or readxl")
    print(run.stderr.decode())
    pairs = (line.split(":") for line in run.stdout.decode().splitlines())
    return {case: [float(word) for word in numbers.split()] for case, numbers in pairs}


@pytest.mark.parametrize("case", CASES)
def test_r_gives_the_same_coefficients(folder, in_r, case):
    table = fitted(folder, case).coefficients.drop_nulls("estimate")
    assert in_r[case] == pytest.approx([*table["estimate"], *table["std_error"]], rel=1e-6)


def test_r_compares_models_on_the_same_rows(folder, in_r):
    models = sw.compare(["y ~ x", "y ~ x + m + g"], folder / "study.csv").models
    assert in_r["compare"] == pytest.approx([models["statistic"][1]])


@pytest.mark.parametrize(
    ("case", "reader"),
    [
        ("dot", "read.csv("),
        ("workbook", "readxl::"),
        ("SPSS", "haven::"),
        ("semicolons", 'system2("slopewise"'),
    ],
)
def test_r_reads_the_file_itself_unless_it_would_read_it_differently(folder, case, reader):
    script = fit_script(fitted(folder, case).estimator)
    assert reader in script
    assert ("system2" in script) == ("system2" in reader)


def test_text_cannot_leave_its_quotes():
    assert r_string('a"\\\n\u202e') == r'"a\"\\\U{a}\U{202e}"'
    assert [r_name(name) for name in ("age", "if", "_x", "a`\n")] == [
        "age",
        "`if`",
        "`_x`",
        r"`a\`\x0a`",
    ]
    long = r_string("a, b + " * 30)
    assert r_script([f"x <- c({long}, {long})"]) == f"x <- c({long},\n  {long})"


def test_a_table_in_memory_is_written_out_first(study):
    script = fit_script(sw.lm("Y ~ x", study, exclude=[3]).estimator)
    assert "# sw.describe(data, ['Y', 'x'], exclude=[3]).write_rows('data.csv')" in script
