"""What R would read another way is refused."""

import pytest

import slopewise as sw

DATA = {"y": [1, 3, 2, 5, 4, 7], "x": [1, 2, 3, 4, 5, 6], "z": [1, 1, 2, 4, 4, 9]}


@pytest.mark.parametrize(
    ("term", "said"),
    [
        ("I(x - max(x, 100))", r"write pmax\(\)"),
        ("min(x, z)", r"write pmin\(\)"),
        ("I(x - mean(x, 0.2))", "takes one column"),
        ("I(x %in% z)", "takes fixed values"),
        ("I(x %in% c(1, z + 1))", "takes fixed values"),
    ],
)
def test_refusals(term, said):
    with pytest.raises(sw.SlopewiseError, match=said):
        sw.lm(f"y ~ {term}", DATA)


def test_a_statistic_is_a_fixed_value():
    fit = sw.lm("y ~ I(x %in% c(min(x), max(x, na.rm = TRUE)))", DATA)
    assert fit.coefficients["estimate"].to_list() == pytest.approx([3.5, 0.5])
