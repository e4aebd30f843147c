"""What the app's users type, which the library must take as it comes."""

import pytest

import slopewise as sw


@pytest.mark.parametrize("formula", ["rate ~ exponential_decay(t)", "y ~ exponential_decay(rate)"])
def test_a_column_may_be_named_as_a_curves_parameter(formula):
    t, y = [0, 1, 2, 3, 4, 5], [10.1, 6.0, 3.8, 2.2, 1.3, 0.9]
    usual = sw.curve("y ~ exponential_decay(t)", {"t": t, "y": y})
    found = sw.curve(formula, {"t": t, "y": y, "rate": y if formula.startswith("rate") else t})
    assert found.finding.count("half-life") == usual.finding.count("half-life") > 0
    assert found.rows()["fitted"].to_list() == pytest.approx(usual.rows()["fitted"].to_list())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("y = 2 + 3x", "y = 2 + 3 * x"), ("y = 1e1 + .5 x1 - 2(x1)", "y = 10 + 0.5 * x1 - 2 * x1")],
)
def test_a_population_may_be_stated_as_in_a_textbook(typed, meant):
    assert sw.simulate(typed, sd=1, seed=1).data.equals(sw.simulate(meant, sd=1, seed=1).data)


def test_a_study_may_hold_typed_numbers():
    data = {"x": [1, 2, 3, 4, 5], "y": [1, 1, 2, 2, 4]}
    study = sw.Study(data, {"y": {"unit": "kg"}}, ({"command": "fit"}, {"command": "corr"}))
    line, correlation = sw.run(sw.Study.from_toml(study.to_toml())).analyses
    assert "0.70 kg higher" in line.finding
    assert "r = 0.90" in correlation.finding
    with pytest.raises(sw.SlopewiseError, match="needs a table"):
        sw.run(study.with_analysis(0, {"command": "describe"}))
