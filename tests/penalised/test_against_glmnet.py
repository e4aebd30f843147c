import json
from pathlib import Path

import pytest

import slopewise as sw

ANSWERS = json.loads(Path(__file__).with_name("glmnet_answers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ANSWERS)
def test_coefficients_and_cross_validation_are_glmnets(name, patients):
    case = ANSWERS[name]
    fit = sw.lm(case["formula"], patients, **case["options"])
    assert fit.coefficients["term"].to_list() == list(case["coefficients"])
    expected = pytest.approx(list(case["coefficients"].values()), rel=1e-6, abs=1e-8)
    assert fit.coefficients["estimate"].to_list() == expected
    assert fit.cv.is_empty() == ("cv" not in case)
    for column, values in case.get("cv", {}).items():
        assert fit.cv[column].to_list() == pytest.approx(values, rel=1e-6)
    assert fit.penalty["lambda_1se"] == pytest.approx(case.get("lambda_1se"))
