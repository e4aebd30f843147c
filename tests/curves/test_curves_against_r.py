import json
from pathlib import Path

import pytest

import slopewise as sw

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text())


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


@pytest.mark.parametrize("case", ANSWERS, ids=lambda case: case["formula"])
def test_agrees_with_r(case, data):
    fit = sw.curve(case["formula"], data / f"{case['data']}.csv", **case["options"])
    got, want = dict(leaves(fit.check().to_dict())), dict(leaves(case["expect"]))
    for path, value in want.items():
        assert got[path] == (value if path[-1] == "term" else pytest.approx(value, rel=2e-5)), path
    assert fit.rows()["cooks_distance"].to_list() == pytest.approx(
        case["cooks_distance"], rel=1e-4, abs=1e-8
    )
