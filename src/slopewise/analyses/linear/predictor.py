"""Predictions from a least-squares fit, live or saved. It saves as JSON, to the last bit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from slopewise.analyses.linear.covariance import Covariance
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.residuals import Projection
from slopewise.design.design import Design, offset_of
from slopewise.design.new_rows import NewBlock
from slopewise.design.saved import array, known, number
from slopewise.effects.estimates import Estimates
from slopewise.effects.prediction import individual_sd, intervals
from slopewise.effects.smearing import smearing
from slopewise.errors import SlopewiseError
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import t_critical
from slopewise.numerics.solve import Solution
from slopewise.numerics.twofold import Numbers, Twofold


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    design: Design
    solution: Solution
    covariance: Covariance
    sigma: float
    df_residual: float
    level: float
    smearing: float | None

    @staticmethod
    def of(fit: LinearFit, covariance: Covariance, coefficients: Estimates) -> "LinearPredictor":
        if covariance.satterthwaite is not None:
            # Each row's own degrees of freedom would need every cluster's sums in the saved file.
            dfs = coefficients.df[np.isfinite(coefficients.std_error)]
            covariance = replace(covariance, satterthwaite=None, df=dfs.min(initial=covariance.df))
        projection = Projection(fit.design.layout, fit.solution)
        return LinearPredictor(
            fit.design,
            fit.solution,
            covariance,
            fit.sigma,
            fit.df_residual,
            fit.request.level,
            smearing(fit.sample, projection.whole_residuals),
        )

    @property
    def notes(self) -> tuple[Note, ...]:
        if self.covariance.kind == "classical":
            return ()
        message = (
            f"{self.covariance.kind} errors protect the interval for the mean. An individual's "
            "interval still assumes normal errors of equal variance."
        )
        return (Note("individual_interval", message),)

    def predict(self, rows: NewBlock, level: float) -> Mapping[str, Floats]:
        solution, scope = self.solution, rows.scope
        fit, errors = np.zeros((2, scope.height))
        for part, matrix in self.design.layout.matrices(scope, None, solution.delicate):
            matrix = matrix.shifted(solution.origin)
            if not (estimable := solution.estimable(matrix)).all():
                raise self._not_estimable(rows.row_number(part.start + int(estimable.argmin())))
            fit[part] = solution.values(matrix)
            errors[part] = self.covariance.std_errors(solution.roots(matrix))
        fit += offset_of(self.design.terms, scope)
        # σ has the residuals' degrees of freedom, however few the clusters leave to the mean.
        df = self.covariance.df
        sigma = self.sigma * float(t_critical(level, self.df_residual) / t_critical(level, df))
        return intervals(fit, errors, individual_sd(self.design, rows, sigma), df, level)

    def _not_estimable(self, row: int) -> SlopewiseError:
        names = listing(self.design.layout.names[column] for column in self.solution.aliased)
        return SlopewiseError(
            f"The model cannot estimate row {row}: it needs the coefficient of {names}, which the "
            "fitted data could not give. Leave the row out, or fit a simpler model."
        )


def linear_to_json(model: LinearPredictor) -> dict[str, Any]:
    solution, covariance = model.solution, model.covariance
    return {
        "level": model.level,
        "sigma": known(model.sigma),
        "df_residual": model.df_residual,
        "smearing": model.smearing,
        "solution": {
            "origin": solution.origin.tolist(),
            "lengths": solution.lengths.tolist(),
            "kept": solution.kept.tolist(),
            **{
                name: _map_to_json(getattr(solution, name))
                for name in ("residual", "whitener", "null")
            },
        },
        "covariance": {
            "kind": covariance.kind,
            "variance": known(covariance.variance),
            "df": known(covariance.df),
            "meat": None if covariance.meat is None else covariance.meat.tolist(),
            "blind": None if covariance.blind is None else covariance.blind.tolist(),
        },
    }


def linear_from_json(design: Design, saved: Mapping[str, Any]) -> LinearPredictor:
    """Raises ValueError, KeyError or TypeError if the parts do not fit together."""
    width, parts, errors = design.layout.width, saved["solution"], saved["covariance"]
    kept = array(parts["kept"], width).astype(bool)
    rank, aliased = int(kept.sum()), 1 + np.flatnonzero(~kept[1:-1])
    solution = Solution(
        array(parts["origin"], width),
        kept,
        aliased,
        _map(parts["residual"], width, 1),
        _map(parts["whitener"], width, rank),
        _map(parts["null"], width, len(aliased)),
        array(parts["lengths"], width),
    )
    covariance = Covariance(
        str(errors["kind"]),
        number(errors["variance"]),
        number(errors["df"]),
        None if errors["meat"] is None else array(errors["meat"], rank, rank),
        None if errors["blind"] is None else array(errors["blind"], -1, rank),
    )
    factor = None if saved["smearing"] is None else float(saved["smearing"])
    sigma, df, level = (number(saved[name]) for name in ("sigma", "df_residual", "level"))
    return LinearPredictor(design, solution, covariance, sigma, df, level, factor)


def _map_to_json(table: Numbers) -> dict[str, Any]:
    if isinstance(table, Twofold):
        return {"high": table.high.tolist(), "low": table.low.tolist()}
    return {"high": table.tolist(), "low": None}


def _map(saved: Mapping[str, Any], *shape: int) -> Numbers:
    high = array(saved["high"], *shape)
    return high if saved["low"] is None else Twofold(high, array(saved["low"], *shape))
