"""A scikit-learn regressor from a formula's right side. Only this module needs scikit-learn."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from slopewise.analyses import registry
from slopewise.numerics.arrays import Floats
from slopewise.results.saving import predictions_from


class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Such as `Regressor("ns(age, 3) + sex")`. An array's columns are x0, x1 and so on.

    `options` are keywords of `slopewise.lm`, such as `{"penalty": "lasso"}`. Knots and levels are
    learned from the training rows alone. Once fitted it has `coef_`, `intercept_` and `terms_`,
    and none of the rows. A row with a gap is left out of the fit, and its prediction is NaN.
    """

    def __init__(self, terms: str = ".", options: Mapping[str, Any] | None = None) -> None:
        self.terms = terms
        self.options = options

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:  # noqa: N803
        if "each" in (self.options or {}):
            raise ValueError("each= makes several models. Use an interaction, as in 'x * group'.")
        columns = self._columns(X, reset=True)
        outcome = np.asarray_chkfinite(column_or_1d(y, dtype=np.float64, warn=True))
        name = "(outcome)" if "y" in columns else "y"
        weights = None if sample_weight is None else np.asarray(sample_weight, dtype=np.float64)
        if weights is not None and not weights.any():
            raise ValueError("Every weight is zero, so no rows are left.")
        given = {"data": columns | {name: outcome}, "weights": weights, **(self.options or {})}
        fit = registry.call("fit", formula=f"`{name}` ~ {self.terms}", **given)
        estimates = dict(fit.coefficients.select("term", pl.col("estimate").fill_null(0)).rows())
        self.predictor_ = fit.predictor
        self.intercept_ = estimates.pop("(Intercept)", 0.0)
        self.terms_, self.coef_ = list(estimates), np.array(list(estimates.values()))
        return self

    def predict(self, X: Any) -> Floats:  # noqa: N803
        check_is_fitted(self)
        found = predictions_from(self.predictor_, self._columns(X, reset=False), {})
        return found["fit"].to_numpy(writable=True)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _columns(self, table: Any, reset: bool) -> dict[str, Any]:
        names = list(getattr(table, "columns", ()))
        if names and all(isinstance(name, str) for name in names):
            validate_data(self, table, reset=reset, skip_check_array=True)
            return {name: table[name] for name in names}
        array = validate_data(
            self, table, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan",
            ensure_min_samples=2 if reset else 1,
        )  # fmt: skip
        known = getattr(self, "feature_names_in_", [f"x{k}" for k in range(array.shape[1])])
        return dict(zip(known, array.T, strict=True))
