"""A whole model's analysis of variance, which SAS and SPSS print above its coefficients."""

import math
from typing import NamedTuple

from slopewise.analyses.linear.fit import LinearFit


class Part(NamedTuple):
    df: int
    squares: float

    @property
    def mean_square(self) -> float:
        return self.squares / self.df if self.df else math.nan


class Variation(NamedTuple):
    """Sampling weights are scaled to average 1, so that the error's mean square is s²."""

    model: Part
    error: Part
    total: Part
    mean: float

    @staticmethod
    def of(fit: LinearFit) -> "Variation":
        scale = fit.n / fit.summary.weight if fit.request.sampling_weights else 1
        model = Part(fit.df_model, scale * fit.model_squares if fit.df_model else 0.0)
        error = Part(fit.df_residual, scale * fit.rss)
        total = Part(model.df + error.df, model.squares + error.squares)
        mean = float(fit.summary.means[-1])
        # So far below the outcome's spread, it is the arithmetic's rounding of an exact zero.
        is_zero = abs(mean) < 1e-13 * math.sqrt(total.squares / (scale * fit.summary.weight))
        return Variation(model, error, total, 0.0 if is_zero else mean)

    @property
    def coefficient_of_variation(self) -> float:
        """s as a percentage of the mean."""
        return 100 * math.sqrt(self.error.mean_square) / self.mean if self.mean else math.nan
