"""Both ways of counting concordant pairs, beside scipy's on each pair's own rows."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import kendalltau

import slopewise as sw
from slopewise.numerics import kendall


def assorted(rows):
    """Columns with ties, gaps, both and neither, and one that never varies."""
    rng = np.random.default_rng(rows)
    values = rng.normal(size=(8, rows)) + rng.normal(size=rows)
    values[::2] = values[::2].round()
    values[:4][rng.random((4, rows)) < 0.15] = np.nan
    values[5] = -values[7]
    return {f"v{k}": column for k, column in enumerate([*values, np.ones(rows)])}


@pytest.mark.parametrize("by_signs", [True, False])
@pytest.mark.parametrize(
    ("rows", "alternative"), [(9, None), (30, "less"), (49, None), (56, "greater"), (301, None)]
)
def test_every_pair_is_as_scipy_has_it(monkeypatch, by_signs, rows, alternative):
    monkeypatch.setattr(kendall, "_is_quicker_by_signs", lambda *shape: by_signs)
    monkeypatch.setattr(kendall, "_SIGNS_AT_ONCE", 1)
    data = assorted(rows)
    found = sw.corr(data, method="kendall", alternative=alternative).pairs.to_dicts()
    for pair, (x, y) in zip(found, combinations(data.values(), 2), strict=True):
        both = ~np.isnan(x + y)
        x, y = x[both], y[both]
        if len(set(x)) == 1 or len(set(y)) == 1:
            assert pair["estimate"] is pair["p_value"] is None
            continue
        method = "exact" if len(set(x)) == len(set(y)) == len(x) < 50 else "asymptotic"
        tau, p = kendalltau(x, y, method=method, alternative=alternative or "two-sided")
        assert pair["estimate"] == pytest.approx(tau, abs=1e-14)
        assert pair["p_value"] == pytest.approx(p, rel=1e-10, abs=0)
