"""Answers that are known without R."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import slopewise as sw
from slopewise.analyses.correlation import correlating as analysis
from slopewise.analyses.correlation.columns import bind_columns
from slopewise.numerics.pairwise import Pairwise
from slopewise.tables.source import Block

DATA = pl.read_csv(Path(__file__).with_name("invented.csv"))
METHODS = ("pearson", "spearman", "kendall")


def only_pair(*arguments, **options):
    (pair,) = sw.corr(*arguments, **options).pairs.drop("x", "y").to_dicts()
    return pair


def exact_r(x, y):
    rows = [(Fraction(a), Fraction(b)) for a, b in zip(x, y, strict=True) if a == a and b == b]

    def centred(i, j):
        first, second = sum(row[i] for row in rows), sum(row[j] for row in rows)
        return len(rows) * sum(row[i] * row[j] for row in rows) - first * second

    if not (bottom := centred(0, 0) * centred(1, 1)):
        return None
    return math.sqrt(centred(0, 1) ** 2 / bottom) * (1 if centred(0, 1) > 0 else -1)


values = st.one_of(st.just(math.nan), st.integers(-3, 3).map(float), st.sampled_from([1e13, -1e9]))


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    rows=st.lists(st.tuples(values, values, values), min_size=2, max_size=14),
    cut=st.integers(0, 14),
    scale=st.sampled_from([1, 2.0**-600, 2.0**600]),
    origin=st.sampled_from([0, 1e14]),
)
def test_merged_sums_match_exact_arithmetic(rows, cut, scale, origin):
    columns = (np.array(rows).T + origin) * scale
    sums = Pairwise.of(columns[:, :cut]) + Pairwise.of(columns[:, cut:])
    for i, j in combinations(range(3), 2):
        if (r := exact_r(columns[i], columns[j])) is None:
            assert sums.constant[i, j] or sums.constant[j, i]
        else:
            assert sums.r[i, j] == pytest.approx(r, abs=1e-13)


@pytest.mark.parametrize("size", [1, 7])
@pytest.mark.parametrize(
    "options",
    [
        *({"method": method} for method in METHODS),
        {"adjust": "age + site", "by": "sex"},
        {"adjust": "age + site", "method": "spearman"},
    ],
    ids=str,
)
def test_any_block_size_gives_the_same_answer(options, size, monkeypatch):
    def in_pieces(*given):
        columns = bind_columns(*given)
        (whole,) = (piece() for piece in columns.source.pieces)
        blocks = [Block.slice(whole, start, size) for start in range(0, len(whole.rows), size)]
        pieces = [lambda block=block: block for block in blocks]
        return replace(columns, source=replace(columns.source, pieces=pieces))

    arguments = DATA.head(60), "dose", "level", "score"
    whole = sw.corr(*arguments, **options)
    monkeypatch.setattr(analysis, "bind_columns", in_pieces)
    cut = sw.corr(*arguments, **options)
    assert_frame_equal(cut.pairs, whole.pairs, rel_tol=1e-10, abs_tol=1e-13)
    assert cut.notes == whole.notes


def test_many_rows_in_several_pieces_match_numpy():
    columns = np.random.default_rng(0).normal(size=(3, 20_000)).cumsum(axis=1)
    columns[0, ::7] = columns[1, :9_000] = np.nan
    frame = pl.DataFrame(dict(zip("abc", columns, strict=True)), nan_to_null=True)
    complete = (frame.select(pair).drop_nulls().to_numpy() for pair in combinations("abc", 2))
    expected = [np.corrcoef(rows.T)[0, 1] for rows in complete]
    assert sw.corr(frame).pairs["estimate"].to_list() == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("change", [lambda x: x * 1e-170, lambda x: x * 1e170, lambda x: x + 1e15])
def test_units_and_origin_change_nothing(method, change):
    x, y = np.array([3.0, 9, 14, 2, 30, 21, 8]), [2, 1, 5, 3, 8, 4, 4]
    plain = only_pair({"x": x, "y": y}, method=method)
    assert only_pair({"x": change(x), "y": y}, method=method) == pytest.approx(plain, rel=1e-12)


@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_an_exact_p_is_the_share_of_orders_as_extreme(method):
    found = [only_pair(x=range(4), y=order, method=method) for order in permutations(range(4))]
    sizes = np.abs([pair["estimate"] for pair in found])
    for pair in found:
        assert pair["p_value"] == pytest.approx((sizes >= abs(pair["estimate"]) - 1e-9).mean())


def test_rows_typed_numbers_sums_and_r_agree():
    rows = only_pair("example:milk")
    assert only_pair(x="4,6,10,12", y="3,5.5,6.5,9") == pytest.approx(rows)
    assert only_pair(sums="n=4,x=32,y=24,xx=296,yy=162.5,xy=218") == pytest.approx(rows)
    assert only_pair(r=rows["estimate"], n=4) == pytest.approx(rows)


def test_the_course_example_from_sums():
    result = sw.corr("example:calories").to_dict()
    assert result["pairs"][0]["estimate"] == pytest.approx(0.449154, abs=5e-7)
    assert result["pairs"][0]["p_value"] == pytest.approx(0.193, abs=5e-4)
    assert result["line"] == pytest.approx({"intercept": 17.805028, "slope": 0.439254}, abs=5e-7)


def test_the_line_and_t_are_the_regressions():
    result, fit = sw.corr(DATA, "dose", "level"), sw.lm("level ~ dose", DATA)
    assert list(result.to_dict()["line"].values()) == pytest.approx(fit.coefficients["estimate"])
    assert result.pairs["statistic"][0] == pytest.approx(fit.coefficients["statistic"][1])


@pytest.mark.parametrize("method", METHODS)
def test_a_limit_of_the_interval_is_just_rejected(method):
    low = only_pair(DATA, "dose", "level", method=method)["conf_low"]
    assert only_pair(DATA, "dose", "level", method=method, rho=low)["p_value"] == pytest.approx(
        0.05
    )


def test_a_repeated_term_costs_no_degree_of_freedom():
    once = only_pair(DATA, "dose", "level", adjust="age")
    assert only_pair(DATA, "dose", "level", adjust="age + I(12 * age)") == pytest.approx(once)


@pytest.mark.parametrize(
    ("by", "conditions"),
    [
        ("site", {name: f"site == '{name}'" for name in ("north", "south", "West")}),
        ("age > 50", {"FALSE": "age <= 50", "TRUE": "age > 50"}),
        ("round(age / 100)", {"0": "age < 50", "1": "age > 50"}),
    ],
)
def test_a_group_is_a_where(by, conditions):
    grouped = sw.corr(DATA, "dose", "level", by=by, where="id > 99").pairs
    assert grouped["group"].to_list() == list(conditions)
    for row, where in zip(
        grouped.drop("group", "x", "y").to_dicts(), conditions.values(), strict=True
    ):
        alone = only_pair(DATA, "dose", "level", where=f"id > 99 & {where}")
        assert row | {"p_holm": 0} == pytest.approx(alone | {"p_holm": 0})


def test_two_groups_are_compared_on_fishers_scale():
    result = sw.corr(r=[0.2, 0.6], n=[53, 28])
    (first, second), (found,) = result.pairs.to_dicts(), result.differences.to_dicts()
    z = (math.atanh(0.6) - math.atanh(0.2)) / math.sqrt(1 / 50 + 1 / 25)
    assert (found["statistic"], found["p_value"]) == pytest.approx((z, math.erfc(z / 2**0.5)))
    assert found["conf_low"] == pytest.approx(
        0.4 - math.hypot(0.6 - second["conf_low"], first["conf_high"] - 0.2)
    )


@pytest.mark.parametrize("method", METHODS)
def test_intervals_cover_about_as_often_as_they_claim(method):
    """A hundred groups of 30 rows a draw, each bivariate normal with correlation 0.6."""
    truth = {"spearman": 6 / math.pi * math.asin(0.3), "kendall": 2 / math.pi * math.asin(0.6)}
    rng, covered = np.random.default_rng(4), []
    for _ in range(8):
        x, noise = rng.normal(size=(2, 3_000))
        data = {"x": x, "y": 0.6 * x + 0.8 * noise, "g": np.arange(3_000) % 100}
        pairs, value = sw.corr(data, by="g", method=method).pairs, truth.get(method, 0.6)
        covered += ((pairs["conf_low"] < value) & (pairs["conf_high"] > value)).to_list()
    assert 0.925 < np.mean(covered) < 0.975
