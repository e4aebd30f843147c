"""R's answers, stored by answers.R."""

import json
from pathlib import Path

import pytest

import slopewise as sw

CASES = json.loads(Path(__file__).with_name("answers.json").read_text("utf-8"))


@pytest.mark.parametrize("rows_per_piece", [None, 9])
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['formula']} {case['options']}")
def test_gives_rs_answer(case, rows_per_piece, trial, in_pieces, assert_holds):
    if rows_per_piece:
        in_pieces(rows_per_piece)
    expect = case["expect"]
    fit = sw.lm(case["formula"], trial, **(case["options"] or {}))
    got = (fit.check() if "tests" in expect else fit).to_dict()
    if "rows" in expect:
        got["rows"] = fit.rows().head(12).to_dicts()
    # R finds Tukey's quantile to four figures only.
    assert_holds(got, expect, 1e-4 if "contrasts" in expect else 1e-8)
