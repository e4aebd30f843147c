"""A saved model on new rows: its scores, several people at once, and words for a paper."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import slopewise as sw
from slopewise.analyses import registry
from slopewise.cli import slopewise
from slopewise.tables import source

X = np.arange(40.0)
WOBBLE = np.tile([1.0, -1, -1, 1], 10)  # uncorrelated with X


@pytest.fixture
def saved(tmp_path):
    def save(fit):
        fit.save(tmp_path / "model.json")
        return sw.load(tmp_path / "model.json")

    return save


@pytest.fixture
def line(saved):
    """It predicts y = x."""
    return saved(sw.lm("y ~ x", {"x": X, "y": X + WOBBLE}))


def command(*words, **more):
    result = CliRunner().invoke(slopewise, [*map(str, words), "--json"], **more)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("piece", [None, 7])
@pytest.mark.parametrize(
    ("case", "formula", "options"),
    [
        ("plain", "sbp ~ age + bmi + arm", {}),
        ("logged", "log(sbp) ~ ns(age, 3)", {}),
        ("logged", "level ~ ns(age, 3)", {"derive": "level = log(sbp)"}),
        ("weights", "sbp ~ age", {"weights": "w"}),
        ("counts", "sbp ~ age", {"counts": "times"}),
    ],
)
def test_scores_are_rs(case, formula, options, piece, r, trial, saved, monkeypatch):
    model = saved(sw.lm(formula, trial[:80], **options))
    if piece:
        monkeypatch.setattr(source, "FEWEST_ROWS_PER_PIECE", piece)
        monkeypatch.setattr(source, "CELLS_PER_PIECE", 1)
    scores, want = model.score(trial[80:]).scores, dict(r[case])
    for ours, theirs in zip(scores["intervals"], want.pop("intervals"), strict=True):
        assert {end: ours[end] for end in theirs} == pytest.approx(theirs, rel=1e-8)
    assert {name: scores[name] for name in want} == pytest.approx(want, rel=1e-8)


def test_curves_and_penalised_fits_are_scored_too(dnase, trial, saved):
    curve = sw.curve("density ~ dose_response(conc)", dnase)
    scores = saved(curve).score(dnase).scores
    assert scores["rmse"] ** 2 * scores["n"] == pytest.approx(curve.model["rss"])
    ridge = sw.lm("sbp ~ age + dose", trial, penalty="ridge", validate=True)
    scores = saved(ridge).score(trial).scores
    assert scores["rmse"] == pytest.approx(ridge.validation["apparent_rmse"][0])
    assert scores["coverage"] is None


@pytest.mark.parametrize(
    ("y", "phrase"),
    [
        (X + WOBBLE, "RMSE) is 1, and it accounts for 99.26% of the variation. There is no clear"),
        (X + 5 + WOBBLE, "Its predictions are 5 too low on average."),
        (X - 5 + WOBBLE, "Its predictions are 5 too high on average."),
        (19.5 + (X - 19.5) * 0.7 + WOBBLE, "are too extreme (calibration slope 0.70)."),
        (19.5 + (X - 19.5) * 2 + WOBBLE, "are too near the mean (calibration slope 2.00)."),
        (39 - X + WOBBLE, "own mean would. Its predictions are in the wrong direction"),
    ],
)
def test_the_finding_names_the_fault(line, y, phrase):
    assert phrase in line.score({"x": X, "y": y}).finding


def test_the_command_scores_a_pipe_and_counts_what_it_leaves_out(line):
    record = command("predict", line.path, "-", input="x,y\n1,2\n2,1\n3,4\n4,\n,3\n5,4\n")
    assert (record["n"], record["scores"]["n"], record["scores"]["n_dropped"]) == (6, 4, 2)
    assert record["scores"]["rmse"] == pytest.approx(1)
    assert "unscored_rows" in [note["code"] for note in record["notes"]]


@pytest.mark.parametrize("cells", [("", "", "", ""), ("2", "<5", "3", "4"), ("1", "", "", "")])
def test_a_faulty_outcome_costs_the_scores_and_not_the_predictions(line, cells, tmp_path):
    (new := tmp_path / "new.csv").write_text(
        "x,y\n" + "".join(f"{x},{y}\n" for x, y in enumerate(cells))
    )
    record = command("predict", line.path, new)
    assert [row["fit"] for row in record["predictions"]] == pytest.approx([0, 1, 2, 3], abs=1e-9)
    assert "scores" not in record
    assert "not_scored" in [note["code"] for note in record["notes"]]
    with pytest.raises(sw.SlopewiseError, match="not scored"):
        line.score(new)


def test_rows_without_the_outcome_cannot_be_scored(line):
    with pytest.raises(sw.SlopewiseError, match="need the outcome, y"):
        line.score({"x": X})


def test_one_prediction_for_everyone_has_no_calibration_line(line):
    result = line.score({"x": [3, 3, 3, 3], "y": [1, 2, 5, 8]})
    assert (result.scores["calibration_slope"], result.scores["mean_error"]) == (
        None,
        pytest.approx(1),
    )
    assert "slope was" not in " ".join(result.sections().results)


def test_the_plot_has_the_rows_and_their_groups(line):
    (panel,) = line.score({"x": X, "y": 2 * X + WOBBLE}).gallery.figure().plot.panels
    rows, _, fitted, groups = panel.layers
    assert np.allclose([rows.x, rows.y], [X, 2 * X + WOBBLE])
    assert np.allclose(fitted.y, [0, 78])
    assert np.allclose(groups.x, [4.5, 14.5, 24.5, 34.5])


def test_at_takes_several_people(trial, saved):
    fit = sw.lm("sbp ~ age + sex", trial)
    want = fit.predict({"age": [30, 40], "sex": ["F", "M"]})["fit"].to_list()
    words = ("--at", "age=30", "--at", "sex=F", "--at", "sex=M,age=40")
    record = command("predict", saved(fit).path, *words)
    assert [row["fit"] for row in record["predictions"]] == want
    people = [{"age": 30, "sex": "F"}, {"age": 40, "sex": "M"}]
    asked = sw.lm("sbp ~ age + sex", trial, at=people)
    assert asked.prediction.table["fit"].to_list() == want
    assert registry.request_from(asked.request.to_dict() | {"data": trial}) == asked.request
    assert "At age = 30 and sex = F:" in repr(asked.steps())
    with pytest.raises(sw.SlopewiseError, match="person 2 has age"):
        fit.predict(at="age=30,sex=F,age=40")


@pytest.mark.parametrize("options", [{}, {"penalty": "lasso"}])
def test_a_paper_tells_of_the_validation(trial, options):
    fit = sw.lm("sbp ~ age + dose", trial, validate=True, folds=5, **options)
    report, scores = fit.sections(), fit.validation.row(0, named=True)
    assert "cross-validation over 5 folds drawn at random: each" in " ".join(report.methods)
    assert (
        f"RMSE was {scores['rmse']:.2f} (apparent {scores['apparent_rmse']:.2f}), R² was "
        f"{scores['r_squared']:.2f} (apparent {scores['apparent_r_squared']:.2f}) and the "
        f"calibration slope was {scores['calibration_slope']:.2f}."
    ) in " ".join(report.results)


@pytest.mark.parametrize(
    "fit",
    [
        lambda data: sw.lm("y ~ x", data),
        lambda data: sw.lm("y ~ x", data, impute=2),
        lambda data: sw.lm("y ~ x + I(x^2)", data, penalty="ridge", lambda_=0.1),
        lambda data: sw.curve("y ~ a + b * x", data, start={"a": 0, "b": 1}),
    ],
)
def test_a_fit_scores_as_its_saved_model_does(fit, saved):
    live, new = fit({"x": X, "y": X + WOBBLE}), {"x": X, "y": 2 * X - WOBBLE}
    assert live.score(new, where="x > 3").scores == saved(live).score(new, where="x > 3").scores


def test_results_give_each_person_that_was_asked_about():
    fit = sw.lm(
        "log(y) ~ x", {"x": X, "y": np.exp(1 + (X + WOBBLE) / 10)}, at={"x": 50}, unit="y=g"
    )
    assert (
        "For x = 50, the predicted geometric mean y was 403 g (95% CI 368 to 443; 95% prediction "
        "interval 321 to 506; an extrapolation)."
    ) in fit.sections().results
