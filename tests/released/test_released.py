"""Each release's folder has models that it saved, and what it predicted from them."""

import json
from pathlib import Path

import pytest

import slopewise as sw
from slopewise.analyses import registry

MODELS = [
    path for path in sorted(Path(__file__).parent.glob("*/*.json")) if path.stem != "predicted"
]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_saved_model_predicts_what_it_did(path):
    stored = json.loads(path.with_name("predicted.json").read_text())
    rows = sw.load(path).predict(stored["new"]).to_dicts()
    for row, old in zip(rows, stored["predictions"][path.stem], strict=True):
        for key, value in old.items():
            assert row[key] == (pytest.approx(value, rel=1e-12) if type(value) is float else value)


def test_there_is_one_of_each_kind():
    kinds = {json.loads(path.read_text())["kind"] for path in MODELS}
    assert kinds == {analysis.name for analysis in registry.every() if analysis.reader}
