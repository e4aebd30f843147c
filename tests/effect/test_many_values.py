"""An exposure with too many different values to keep whole."""

import numpy as np
import pytest

import slopewise as sw


def test_a_curves_knots_and_median_are_the_exact_quantiles():
    x, noise = np.random.default_rng(0).normal(size=(2, 5_000))
    found = sw.effect({"x": x, "y": x + noise}, outcome="y", exposure="x", curve=True)
    curve = found.study.pairs[0].curve
    shares = [0.05, 0.35, 0.65, 0.95, 0.5]
    assert [*curve.knots, curve.median] == pytest.approx(np.quantile(x, shares), rel=1e-12)
