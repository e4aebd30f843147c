"""A fit's coefficients in the layout, and with the rounding, of SAS's PROC REG."""

import math
from collections.abc import Sequence

from slopewise.analyses.linear.estimator import Estimator


def sas_table(estimator: Estimator, names: Sequence[str]) -> str:
    rows = [
        ["", "", "Parameter", "Standard", "", ""],
        ["Variable", "DF", "Estimate", "Error", "t Value", "Pr > |t|"],
    ]
    for name, row in zip(names, estimator.coefficients.rows(), strict=True):
        p = "<.0001" if row.p_value < 1e-4 else _number(row.p_value, 4)
        estimate = ["0", "0"] if math.isnan(row.estimate) else ["1", _estimate(row.estimate)]
        rows.append([name, *estimate, _estimate(row.std_error), _number(row.statistic, 2), p])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = [
        "    ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in rows
    ]
    heading = "Parameter Estimates".center(len(lines[0]))
    return "\n".join(line.rstrip() for line in (heading, "", *lines[:2], "", *lines[2:]))


def _number(value: float, decimals: int) -> str:
    return "." if math.isnan(value) else f"{value:z.{decimals}f}"


def _estimate(value: float) -> str:
    """Five decimals, unless that would hide a small value or drown a large one."""
    if value == 0:
        return "0"
    if abs(value) < 1e-6 or abs(value) >= 1e12:
        return f"{value:.5E}"
    return _number(value, 8 if abs(value) < 1e-3 else 0 if abs(value) >= 1e4 else 5)
