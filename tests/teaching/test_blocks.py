"""R² change by block, and semi-partial correlations."""

import numpy as np
import polars as pl
import pytest

import slopewise as sw

BIRTHS = "example:birthwt"
BLOCKS = ["bwt ~ age", "bwt ~ age + lwt", "bwt ~ age + lwt + race + smoke"]


def semi_partials(formula, data=BIRTHS, **options):
    sizes = sw.lm(formula, data, effect_sizes=True, **options).to_dict()["effect_sizes"]
    return {row["term"]: row["estimate"] for row in sizes["semi_partial"]}


def test_a_block_s_change_is_its_share_of_the_sum_of_squares():
    result = sw.compare(BLOCKS, BIRTHS)
    squares = sw.lm(BLOCKS[-1], BIRTHS).anova(1)["sum_sq"].to_numpy()
    first, lwt, race, smoke, _ = squares / squares.sum()
    assert result.models["r_squared"][0] == pytest.approx(first)
    assert result.models["r_squared_change"].to_list() == pytest.approx([None, lwt, race + smoke])
    assert f"for model 2 (a change of {lwt:.3f})" in " ".join(result.sections().results)


@pytest.mark.parametrize("other", ["bwt ~ 0 + age + lwt", "bwt ~ age + offset(lwt)"])
def test_shares_of_different_totals_have_no_change(other):
    result = sw.compare(["bwt ~ age", other], BIRTHS)
    assert result.models["r_squared_change"].null_count() == 2
    assert "another total" in " ".join(repr(result).split())


@pytest.mark.parametrize("options", [{}, {"weights": "ftv + 1"}, {"se": "HC3"}])
def test_a_squared_semi_partial_is_what_the_column_adds_to_r_squared(options):
    added = sw.compare(BLOCKS[:2], BIRTHS, **options).models["r_squared_change"][1]
    assert semi_partials("bwt ~ lwt + age", **options)["lwt"] ** 2 == pytest.approx(added)


def test_a_semi_partial_is_the_correlation_with_a_residual():
    x, z, e = np.random.default_rng(1).normal(size=(3, 30))
    data = pl.DataFrame({"x": 1e6 + x + z, "z": z, "y": z - x + e})
    left = x - np.polyval(np.polyfit(z, x, 1), z)
    found = semi_partials("y ~ x + z + I(2 * z)", data)
    assert found["x"] == pytest.approx(np.corrcoef(left, data["y"])[0, 1])
    assert found["(Intercept)"] is found["I(2 * z)"] is None
    assert set(semi_partials("y ~ 0 + x + z", data).values()) == {None}
