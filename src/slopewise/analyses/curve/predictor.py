"""Predictions from a curve, live or saved."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from slopewise.analyses.curve.fitting import FittedCurve
from slopewise.analyses.curve.function import Function, function_of
from slopewise.design.design import Design
from slopewise.design.new_rows import NewBlock
from slopewise.design.rows import Rows
from slopewise.design.saved import array, blank_row, number
from slopewise.effects.prediction import individual_sd, intervals
from slopewise.effects.smearing import smearing
from slopewise.errors import SlopewiseError
from slopewise.formula.kinds import kind_of
from slopewise.formula.parser import parse_expression
from slopewise.formula.syntax import spell
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class CurvePredictor:
    """Intervals are by the delta method: the curve is taken as linear in its parameters."""

    design: Design
    function: Function
    values: Floats
    root: Floats
    sigma: float
    df: int
    level: float
    smearing: float | None
    notes: tuple[Note, ...] = ()
    allows_gaps: bool = False

    @staticmethod
    def of(fit: FittedCurve) -> "CurvePredictor":
        function, values, outcome = fit.model.function, fit.point.values, fit.model.outcome

        def residuals(rows: Rows) -> Floats:
            fitted: Floats = function.table(values, function.inputs_in(rows.scope), len(rows))[0]
            return rows.scope.numbers(outcome) - fitted

        return CurvePredictor(
            fit.design,
            function,
            values,
            fit.root,
            fit.sigma,
            fit.df_residual,
            fit.request.level,
            smearing(fit.sample, residuals),
        )

    @property
    def with_gaps(self) -> "CurvePredictor":
        """For following the curve: it gives NaN where it is undefined, and refuses no row."""
        return replace(self, allows_gaps=True)

    @np.errstate(all="ignore")
    def predict(self, rows: NewBlock, level: float) -> Mapping[str, Floats]:
        inputs = self.function.inputs_in(rows.scope)
        table = self.function.table(self.values, inputs, rows.scope.height)
        fit = np.where(np.isfinite(table[0]), table[0], np.nan)
        if not self.allows_gaps and (undefined := np.isnan(fit)).any():
            raise SlopewiseError(
                f"The curve has no finite value in row {rows.row_number(int(undefined.argmax()))}, "
                f"so it cannot predict there. Check that row's {listing(self.design.predictors)}, "
                "or leave it out."
            )
        errors = self.sigma * np.linalg.norm(self.root.T @ table[1:], axis=0) + 0 * fit
        return intervals(fit, errors, individual_sd(self.design, rows, self.sigma), self.df, level)


def curve_to_json(model: CurvePredictor) -> dict[str, Any]:
    return {
        "expression": spell(model.function.expression),
        "parameters": list(model.function.parameters),
        "estimates": model.values.tolist(),
        "root": model.root.tolist(),
        **{name: getattr(model, name) for name in ("sigma", "df", "level", "smearing")},
    }


def curve_from_json(design: Design, saved: Mapping[str, Any]) -> CurvePredictor:
    """Raises ValueError, KeyError or TypeError if the parts do not fit together."""
    expression, names = parse_expression(saved["expression"]), tuple(map(str, saved["parameters"]))
    kinds: Any = {name: design.mask.selection.kinds[name] for name in design.predictors}
    if kind_of(expression, kinds | dict.fromkeys(names, "number")) != "number":
        raise ValueError("the curve is not a number")
    function = function_of(expression, names)
    function.inputs_in(blank_row(design))
    return CurvePredictor(
        design,
        function,
        array(saved["estimates"], len(names)),
        array(saved["root"], len(names), len(names)),
        number(saved["sigma"]),
        int(number(saved["df"])),
        float(saved["level"]),
        None if saved["smearing"] is None else float(saved["smearing"]),
    )
