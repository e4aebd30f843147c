"""Each working survives a calculator, and arrives at the numbers that are reported."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import slopewise as sw
from slopewise.document.blocks import Table

from .marking import check_every_line, close, prose, read, results


def people(n, seed=0):
    rng = np.random.default_rng(seed)
    z, e, u = rng.normal(size=(3, n))
    columns = {
        "x": (z + u).round(3),
        "y": (2000 - 30 * z + 20 * u + 25 * e).round(1),
        "z": z.round(1),
        "tied": rng.integers(1, 5, n),
        "g": np.resize(["a", "b"], n),
        "b": np.resize([0, 0, 1, 1], n),
        "f": rng.integers(1, 4, n),
    }
    return pl.DataFrame(columns).with_columns(pl.Series("y", columns["y"]).scatter(1, None))


def require_shown(document, start, *values):
    shown = results(document, start)[-1].split(" to ")
    assert all(close(read(repr(v)), text) for v, text in zip(values, shown, strict=True)), shown


@pytest.mark.parametrize("n", [12, 45])
@pytest.mark.parametrize(
    ("x", "options"),
    [
        ("x", {"method": "spearman"}),
        ("tied", {"method": "spearman"}),
        ("x", {"method": "spearman", "counts": "f"}),
        ("x", {"adjust": "z"}),
        ("x", {"adjust": "g", "counts": "f", "level": 0.9}),
        ("x", {"adjust": "z + g + I(2 * z)"}),
        ("x", {"adjust": "poly(z, 2)", "counts": "f"}),
        ("tied", {"adjust": "z", "method": "spearman"}),
        ("x", {"adjust": "z + g", "method": "spearman", "counts": "f"}),
    ],
)
def test_a_correlation_s_working_reaches_its_result(n, x, options):
    result = sw.corr(people(n), x, "y", **options)
    pair, document = result.pairs.row(0, named=True), result.steps().document()
    assert check_every_line(document) >= 4
    require_shown(document, ("r_s =", "r_(xy"), pair["estimate"])
    require_shown(document, ("95% CI", "90% CI"), pair["conf_low"], pair["conf_high"])
    if "the one to report" in prose(document):
        assert f"gives p = {pair['p_value']:.3f}" in prose(document)
    elif pair["p_value"] > 1e-4:
        require_shown(document, "p = ", pair["p_value"])


def test_the_ranks_shown_are_those_of_the_rows_used():
    data = people(9)
    page = sw.corr(data, "tied", "y", method="spearman", exclude=4).steps()
    table = next(block for block in page.document().blocks if isinstance(block, Table))
    numbers, x, _, u, *_ = zip(*table.rows, strict=True)
    assert numbers == tuple("1356789")
    assert list(map(int, x)) == data["tied"][[0, 2, 4, 5, 6, 7, 8]].to_list()
    assert list(map(float, u)) == stats.rankdata(list(map(int, x))).tolist()


def test_ranks_in_one_order_have_no_t():
    text = prose(sw.corr(x=[1, 2, 3, 4], y=[9, 4, 2, 1], method="spearman").steps().document())
    assert "(6 × 20) / (4 × (4² − 1)) = −1" in text
    assert "no t and no interval" in text
    assert "p = 0.083" in text  # 2 of the 24 orders


@pytest.mark.parametrize("held", ["z", "z + g"])
def test_the_worked_semi_partial_is_the_fit_s(held):
    sizes = sw.lm(f"y ~ x + {held}", people(12), effect_sizes=True).to_dict()["effect_sizes"]
    document = sw.corr(people(12), "x", "y", adjust=held).steps().document()
    require_shown(document, "sr = ", sizes["semi_partial"][1]["estimate"])


@pytest.mark.parametrize("options", [{}, {"weights": "f"}, {"counts": "f"}])
@pytest.mark.parametrize(
    "formulas",
    [["y ~ x", "y ~ x + z"], ["y ~ x + z * g", "y ~ x + z", "y ~ 1"], ["y ~ offset(x)", "y ~ x"]],
)
def test_the_partial_f_test_reaches_the_comparison_s(formulas, options):
    result = sw.compare(formulas, people(14), **options)
    document, last = result.steps().document(), result.models.row(-1, named=True)
    assert check_every_line(document) >= 4
    require_shown(document, "F = ", last["statistic"])
    if last["r_squared_change"] is not None:
        require_shown(document, "ΔR²", abs(last["r_squared_change"]))
    assert ("that coefficient's t" in prose(document)) == (formulas[0] == "y ~ x")


@pytest.mark.parametrize(
    ("larger", "options", "why"),
    [
        ("y ~ x + z", {"se": "HC3"}, "Wald's"),
        ("y ~ z", {}, "lies within"),
        ("y ~ x + I(2 * y)", {}, "fits exactly"),
    ],
)
def test_a_comparison_with_no_partial_f_test_says_why(larger, options, why):
    result = sw.compare(["y ~ x", larger], people(12), **options)
    assert not result.has_steps
    with pytest.raises(sw.SlopewiseError, match=why):
        result.steps()


@pytest.mark.parametrize("options", [{}, {"weights": "f"}, {"counts": "f"}])
@pytest.mark.parametrize(("terms", "group"), [("x * g", "g"), ("b * x", "b"), ("x * c", "c")])
def test_two_separate_lines_give_the_interaction_s_test(terms, group, options):
    options = options | {"derive": "c = b + 1"}
    together = sw.lm(f"y ~ {terms}", people(15), **options)
    crossed = together.coefficients.row(-1, named=True)
    for result in (together, sw.lm("y ~ x", people(15), each=group, **options)):
        document = result.steps().document()
        assert check_every_line(document) >= 15
        require_shown(document, "d = ", crossed["estimate"])
        require_shown(document, "t = d", crossed["statistic"])
        require_shown(document, "95% CI = d", crossed["conf_low"], crossed["conf_high"])


@pytest.mark.parametrize(
    ("terms", "options"), [("x * z", {}), ("g * b", {}), ("x + g", {}), ("x * g", {"se": "HC3"})]
)
def test_other_models_have_no_two_slopes(terms, options):
    page = sw.lm(f"y ~ {terms}", people(15), **options).steps()
    assert "two slopes" not in prose(page.document())


def test_more_than_two_lines_are_not_worked():
    with pytest.raises(sw.SlopewiseError, match="takes two levels"):
        sw.lm("y ~ x", people(30), each="f").steps()
