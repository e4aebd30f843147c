"""Predictions from a pooled fit, live or saved. Each row has its own degrees of freedom."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from slopewise.analyses.imputation.rubin import PooledCovariance
from slopewise.analyses.linear.predictor import LinearPredictor, linear_from_json, linear_to_json
from slopewise.design.design import Design
from slopewise.design.new_rows import NewBlock
from slopewise.design.saved import array, require
from slopewise.effects.prediction import individual_sd
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import t_critical


@dataclass(frozen=True, eq=False)
class PooledPredictor(LinearPredictor):
    """`df_residual` is that of σ, which the gaps lower too."""

    covariance: PooledCovariance

    def predict(self, rows: NewBlock, level: float) -> Mapping[str, Floats]:
        found, solution = dict(super().predict(rows, level)), self.solution
        shares = np.zeros(rows.scope.height)
        for part, matrix in self.design.layout.matrices(rows.scope, None, solution.delicate):
            shares[part] = self.covariance.shares(solution.roots(matrix.shifted(solution.origin)))
        fit = found["fit"]
        mean = t_critical(level, self.covariance.degrees(shares)) * found["std_error"]
        sd = individual_sd(self.design, rows, self.sigma)
        one = np.hypot(mean, t_critical(level, self.df_residual) * sd)
        limits = {"conf_low": -mean, "conf_high": mean, "pred_low": -one, "pred_high": one}
        return found | {name: fit + reach for name, reach in limits.items()}


def pooled_to_json(model: PooledPredictor) -> dict[str, Any]:
    pooling = {"copies": model.covariance.copies, "between": model.covariance.between.tolist()}
    return linear_to_json(model) | {"pooling": pooling}


def pooled_from_json(design: Design, saved: Mapping[str, Any]) -> PooledPredictor:
    """Raises ValueError, KeyError or TypeError if the parts do not fit together."""
    model, copies = linear_from_json(design, saved), int(saved["pooling"]["copies"])
    rank = model.solution.rank
    require(copies > 1 and model.covariance.meat is not None, "it pools nothing")
    between = array(saved["pooling"]["between"], rank, rank)
    covariance = PooledCovariance(**vars(model.covariance), between=between, copies=copies)
    return replace(PooledPredictor(**vars(model)), covariance=covariance)
