import re
import subprocess
import sys

import docx
import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.document.blocks import Figure, Heading, Paragraph, Table, plain_text
from slopewise.document.plots import Line
from slopewise.results.output import report_document
from slopewise.tables import limits


def report(formula=None, data=None, **options):
    fit = sw.lm(formula, data, **options)
    return report_document(fit.check())


def table(document, caption):
    """Its rows by their first cell."""
    tables = (block for block in document.blocks if isinstance(block, Table))
    found = next(one for one in tables if (one.caption or "").startswith(caption))
    return {row[0].strip(): row[1:] for row in found.rows}


def section(document, heading):
    return document.blocks[document.blocks.index(Heading(heading, 2)) + 1].text


def test_a_report_opens_with_the_finding_and_has_its_sections_in_order():
    document = report(data="example:birthwt")
    assert plain_text(document.blocks[0].text).startswith("Finding:")
    assert [b.text for b in document.blocks if isinstance(b, Heading) and b.level == 1] == [
        "The sample",
        "Estimates",
        "Checks of the model",
        "For a paper",
        "Reproducing this analysis",
    ]


def test_birthweight_estimates_are_rs():
    rows = table(report(data="example:birthwt"), "Difference in mean birth weight (g)")
    assert rows["Yes"] == ["−284 (−495 to −73)", "0.009", "−402 (−617 to −186)", "<0.001"]
    assert rows["No"] == ["reference", "", "reference", ""]
    assert rows["Race"] == ["", "0.008", "", "<0.001"]


def test_crude_estimates_and_table_one_use_the_adjusted_models_rows(study):
    document, complete = report("y ~ x + m", study), study.drop_nulls("m")
    alone = table(report("y ~ x", complete), "Difference")["x, per unit"]
    assert table(document, "Difference")["x, per unit"][:2] == alone
    assert table(document, "Characteristics") == table(report("y ~ x + m", complete), "Char")


def test_an_exposure_splits_table_one_and_stands_alone_among_the_estimates():
    document = report(data="example:birthwt", exposure="smoke")
    assert table(document, "Char")["White"] == ["44 (38%)", "52 (70%)", "96 (51%)"]
    assert list(table(document, "Difference")) == ["Smoking", "No", "Yes"]
    assert "adjustment, the difference in mean birth weight was −284 g" in section(
        document, "Results"
    )


def test_a_logged_outcome_gives_ratios():
    doubling = {"y": [1, 1.01, 2, 2.02, 4, 4.04], "x": [0, 0, 1, 1, 2, 2]}
    assert table(report("log(y) ~ x", doubling), "Ratio")["x, per unit"][0].startswith("2.000 (")


def test_counts_give_the_table_one_of_repeated_rows(study):
    repeated = study[[row for row, times in enumerate(study["w"]) for _ in range(times)]]
    counted = report("y ~ x + g", study, counts="w")
    assert table(counted, "Char") == table(report("y ~ x + g", repeated), "Char")


def test_methods_and_results_account_for_every_row(study):
    options = {"where": "t >= 20", "exclude": [50, 60], "cluster": "site"}
    document = report("log(y) ~ ns(x, 3) + m * g", study, **options)
    assert section(document, "Results").startswith(
        "Of 300 observations, 2 were excluded, 20 did not meet the condition for inclusion and 28 "
        "had missing values of m, leaving 250 for analysis."
    )
    for phrase in (
        "the logarithm of y",
        "x as a natural cubic spline (knots at",
        "the interaction m × g",
        "“a” for g",
        "t ≥ 20",
        "Rows 50 and 60",
        "complete-case",
        "45 clusters of site",
    ):
        assert phrase in section(document, "Methods")


def test_a_problem_brings_its_refit(study):
    document = report("y ~ x + z", study)
    assert "sensitivity analysis with the logarithm of y" in section(document, "Results")
    slope = sw.lm("log(y) ~ x + z", study).coefficients["estimate"][2]
    assert float(table(document, "Sensitivity")["z"][0]) == pytest.approx(slope, abs=1e-4)


def test_sums_give_a_report_that_claims_no_rows():
    document = report(data="example:calories")
    assert "residuals" not in section(document, "Methods")
    assert "missing" not in section(document, "Results")
    assert len([block for block in document.blocks if isinstance(block, Figure)]) == 1


def test_a_long_table_of_coefficients_and_the_appendices_come_last(study):
    fit = sw.lm("y ~ x + site", study)
    extra = sw.describe(study, ["x"]).document()
    document = report_document(fit, [extra])
    headings = [block.text for block in document.blocks if isinstance(block, Heading)]
    assert headings[-2:] == ["Appendix: Coefficients", f"Appendix: {extra.title}"]
    assert "site (50 levels)" in table(document, "Difference")
    assert "Checks of the model" not in headings


def test_a_comparison_has_each_models_coefficients_and_test():
    result = sw.compare(["bwt ~ age", "bwt ~ age + smoke + race"], "example:birthwt")
    document = report_document(result)
    assert isinstance(document.blocks[0], Paragraph)
    assert table(document, "Coefficients")["Smoking: yes vs no"][0] == ""
    assert "F(3, 184) = 8.08" in section(document, "Results")


def test_a_streamed_file_gives_the_same_report(study, tmp_path, monkeypatch):
    study.write_csv(path := tmp_path / "study.csv")

    def contents():
        document = report("log(y) ~ poly(x, 2) * g + m", path, exposure="g")
        figures = [block.plot for block in document.blocks if isinstance(block, Figure)]
        lines = [
            x for plot in figures for p in plot.panels for x in p.layers if isinstance(x, Line)
        ]
        texts = [block for block in document.blocks if not isinstance(block, Figure)]
        del texts[-1]  # the R code, which reads a large file through a plain copy
        return texts, np.concatenate([line.y for line in lines], axis=None)

    texts, curves = contents()
    monkeypatch.setattr(limits, "MEMORY_BYTES", 0)
    monkeypatch.setattr(limits, "PIECE_BYTES", 4_000)
    assert sw.describe(path).described.selected.source.streamed
    streamed_texts, streamed_curves = contents()
    assert streamed_texts == texts
    assert streamed_curves == pytest.approx(curves, rel=1e-9)


def test_hostile_names_stay_text(study, tmp_path):
    data = study.select("y", "h", **{"50% & up_1": pl.col("x"), "<script>": pl.col("z")})
    fit = sw.lm("y ~ .", data)
    for suffix in ("html", "docx"):
        fit.report(tmp_path / f"r.{suffix}", checks=False)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    cells = {cell.text for t in docx.Document(tmp_path / "r.docx").tables for cell in t._cells}
    assert {"=1+1", "<b>", "50% & up_1"} <= cells


def test_a_report_holds_no_rows_and_no_cluster_names(study, tmp_path):
    study.write_csv(tmp_path / "study.csv")
    text = repr(report("y ~ x", tmp_path / "study.csv", cluster="site").blocks[-1])
    assert "s49" not in text
    assert str(study["x"][0])[:8] not in text


def test_a_fit_or_description_with_no_figure_never_imports_matplotlib():
    code = (
        "import sys, slopewise as sw; print(sw.lm(data='example:birthwt').check()); "
        "print(sw.describe('example:birthwt')); sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_results_give_both_predictors_of_an_interaction(study):
    results = section(report("y ~ x * h", study), "Results")
    assert "per extra unit of x, the difference in mean y was" in results
    assert "Comparing h = =1+1 with <b>, the difference in mean y was" in results
    assert "of an association with h overall (p" in results
    assert results.count("differed by") == 1


def test_effects_too_many_for_a_sentence_are_in_the_table(study):
    document = report("y ~ x * g", study, exposure="g")
    assert "the table has the estimates" in section(document, "Results")
    assert sum("(x: " in name for name in table(document, "Difference")) > 4


@pytest.mark.parametrize(
    ("outcome", "mean"),
    [("y", "mean"), ("log(y)", "geometric mean")],
)
def test_results_give_adjusted_means(outcome, mean):
    data = {"y": [1, 2, 3, 8, 10, 20, 30, 80] * 5, "g": list("aaaabbbb") * 5}
    results = section(report(f"{outcome} ~ g", data, means="g"), "Results")
    told = re.search(rf"By g, the adjusted {mean} y was (\S+) .*? for a and (\S+) ", results)
    expected = [3.5, 35] if outcome == "y" else [48**0.25, 10 * 48**0.25]
    assert [float(x) for x in told.groups()] == pytest.approx(expected, abs=0.06)


def test_results_say_which_conclusion_changed():
    x = np.append(np.linspace(-1, 1, 40), 4)
    y = np.append(np.random.default_rng(0).normal(size=40), 15)
    results = section(report("y ~ x", {"x": x, "y": y}), "Results")
    told = re.search(
        r"without one outlying observation, the conclusions changed\. "
        r"The coefficient of x was then (\S+) "
        r"\(95% CI .*?; p = .*?\), against (\S+) \(95% CI .*?; p < 0.001\) before\.",
        results,
    )
    slopes = [np.polyfit(x[:n], y[:n], 1)[0] for n in (40, 41)]
    assert [float(x.replace("−", "-")) for x in told.groups()] == pytest.approx(slopes, abs=0.06)


def every_kind(study):
    return [
        sw.lm("y ~ x", study),
        sw.lm("y ~ x + z", study, penalty="lasso"),
        sw.curve("y ~ exponential_growth(x)", study),
        sw.corr(study, ["x", "y"]),
    ]


def test_every_kind_of_report_has_the_same_headings(study, tmp_path):
    path = tmp_path / "report.md"
    for result in every_kind(study):
        result.report(path)
        lines = [line for line in path.read_text("utf-8").splitlines() if line.startswith("#")]
        at = lines.index("## For a paper")
        assert lines[at + 1 : at + 3] == ["### Methods", "### Results"]
    result.report(path, appendices=[result.steps()])
    assert "\n## Appendix: " in path.read_text("utf-8")


def test_every_kind_of_result_refuses_an_unknown_figure_alike(study):
    for result in [
        *every_kind(study),
        sw.simulate(model="sbp = 60 + 0.8 * age", sd=5, x="age = 1:10", n=30, seed=3),
    ]:
        with pytest.raises(sw.SlopewiseError, match=r"^There is no figure 'pie'\. The figures are"):
            result.plot("pie")
