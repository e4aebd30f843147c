"""What is said: the Finding, the tables, Methods and Results."""

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.document.blocks import Action, Table
from slopewise.render import terminal
from slopewise.results.passages import paragraphs

ARMS = {"outcome": "after", "exposure": "arm", "baseline": "before", "reference": "arm=placebo"}
TWO_ARMS = ARMS | {"randomised": True, "where": "arm != 'low'"}
SMOKING = {"outcome": "bwt", "exposure": "smoke", "adjust": ["age + lwt", "race"]}


def tables(found):
    return [block for block in found.sections().body if isinstance(block, Table)]


def results(found):
    return " ".join(paragraphs(found.sections().results, {}))


def finding_lines(found):
    return terminal.render(found.document()).split("Finding:")[1].split("\n\n")[0].splitlines()


def test_an_observational_study_reads_as_an_association():
    found = sw.effect("example:birthwt", **SMOKING)
    assert found.finding == (
        "There is evidence that smoking is associated with birth weight, adjusted for mother's "
        "age, mother's weight and race: mean difference −402 g (95% CI −617 to −186; p < 0.001) "
        "for yes vs no."
    )
    table = tables(found)[1]
    assert table.header == ["Exposure", "n", "Crude", "Model 1", "Model 2"]
    assert table.rows[1] == ["  No", "115", *["0 (reference)"] * 3]
    assert table.rows[2][:3] == ["  Yes", "74", "−284 (−495 to −73)"]
    assert "Before adjustment, the difference in mean birth weight was −284 g" in results(found)
    assert "effect" not in " ".join([results(found), *found.sections().methods]).lower()


def test_only_a_randomised_exposure_has_an_effect(trial):
    assert sw.effect(trial, **TWO_ARMS).finding.startswith("Compared with placebo, high lowers")
    assert "associated" in sw.effect(trial, **TWO_ARMS | {"randomised": False}).finding


def test_a_trials_tables_cover_everyone_randomised(trial):
    found = sw.effect(trial, randomised=True, adjust="age", **ARMS)
    first, outcomes, _ = tables(found)
    sizes = [len(trial.filter(arm=arm)) for arm in ("placebo", "high", "low")]
    assert first.header[1:] == [
        f"{name} (n = {n})"
        for name, n in zip(("placebo", "high", "low", "All"), (*sizes, 150), strict=True)
    ]
    assert not any("after" in row[0] for row in first.rows)
    randomised, analysed, missing = (np.array(row[1:], int) for row in outcomes.rows[1:4])
    assert (list(randomised), analysed.sum(), missing.sum()) == (sizes, 142, 8)
    assert outcomes.rows[-1][0] == "  Dunnett p"


def test_an_arm_with_no_outcomes_keeps_its_column(trial):
    lost = trial.with_columns(after=pl.when(pl.col("arm") != "high").then("after"))
    outcomes = tables(sw.effect(lost, randomised=True, **ARMS))[1]
    assert outcomes.header == ["Outcome", "placebo", "high", "low"]
    assert [row[2] for row in outcomes.rows[2:6:3]] == ["0", "–"]


def test_unequal_slopes_reach_the_finding_and_the_results(trial):
    steeper = pl.col("after") + (pl.col("arm") == "high") * (pl.col("before") - 140)
    found = sw.effect(trial.with_columns(steeper), **TWO_ARMS)
    assert "The effect may vary with the baseline (interaction p < 0.001)." in found.finding
    assert "At its lower quartile" in results(found)


def test_a_logged_outcome_gives_ratios_and_a_logged_exposure_doublings(trial):
    found = sw.effect(trial, outcome="log10(crp)", exposure="log(age)")
    ratio = 10 ** (found.estimates["estimate"][0] * np.log(2))
    assert f"ratio of geometric means {ratio:.2f} (95% CI" in found.finding
    assert found.finding.endswith("per doubling.")


def test_a_bend_reaches_the_finding(trial):
    found = sw.effect(trial, outcome="after", exposure="age", adjust="before + arm", curve=True)
    assert "is curved, adjusted for before and arm (non-linearity p" in found.finding
    assert "one slope describes the association only on average" in results(found)


def test_subgroups_are_quoted_only_after_a_clear_interaction(trial):
    plain = sw.effect(trial, subgroup="sex", **TWO_ARMS)
    assert "no clear evidence that the effect differed by sex" in results(plain)
    assert "sex = male" not in results(plain)
    assert "only with their tests of interaction" in results(plain)
    extra = 25 * (pl.col("arm") == "high") * (pl.col("sex") == "male")
    crossed = sw.effect(trial.with_columns(pl.col("after") + extra), subgroup="sex", **TWO_ARMS)
    assert "for sex = male" in results(crossed)
    assert "may vary with sex" in crossed.finding


def test_a_problem_reaches_the_finding_and_its_remedy_keeps_the_table(trial):
    stray = trial.with_columns(pl.col("after") + 900 * (pl.int_range(pl.len()) == 0))
    found = sw.effect(stray, outcome="after", exposure="before", adjust="sex", groups=3)
    assert "But" not in found.finding
    assert "But" in found.check().finding
    assert found.check().to_dict()["verdicts"]["outliers"] == "problem"
    remedy = next(b.request for b in found.check().document().blocks if type(b) is Action)
    assert (remedy.command, remedy.exclude, remedy.groups) == ("effect", (1,), 3)


@pytest.mark.parametrize("length", [1, 12, 60])
@pytest.mark.parametrize(
    "options",
    [
        ARMS | {"randomised": True, "adjust": "age + sex + w"},
        {"outcome": ["after", "crp"], "exposure": "age", "adjust": "arm + sex", "curve": True},
    ],
)
def test_a_finding_has_four_lines_at_most(trial, options, length):
    labels = {name: " ".join([name] * length) for name in ("after", "arm", "age", "crp")}
    assert len(finding_lines(sw.effect(trial, label=labels, **options).check())) <= 4


def test_thousands_get_a_count_and_a_volcano(omics):
    found = sw.effect(omics, outcomes="m*", exposure="x")
    count = (found.estimates["p_fdr"] < 0.05).sum()
    assert f"x is associated with {count} of 22 outcomes" in found.finding
    assert found.figures == ["volcano"]
    assert len(found.sections().results) < 8


@pytest.mark.parametrize(
    ("exposure", "code"), [("arm", "control_not_reference"), ("age", "arms_as_slope")]
)
def test_arms_that_may_be_misread_get_a_note(trial, exposure, code):
    found = sw.effect(trial, outcome="after", exposure=exposure, randomised=True)
    assert code in [note.code for note in found.notes]
