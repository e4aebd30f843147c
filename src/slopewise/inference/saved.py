"""A linear predictor as JSON, to the last bit."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from slopewise.design.design import Design
from slopewise.inference.covariance import Covariance
from slopewise.inference.prediction import LinearPredictor
from slopewise.numerics.arrays import Floats
from slopewise.numerics.solve import Solution
from slopewise.numerics.twofold import Numbers, Twofold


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
    smearing = None if saved["smearing"] is None else float(saved["smearing"])
    sigma, df, level = (number(saved[name]) for name in ("sigma", "df_residual", "level"))
    return LinearPredictor(design, solution, covariance, sigma, df, level, smearing)


def known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def number(saved: float | None) -> float:
    return math.nan if saved is None else float(saved)


def array(saved: object, *shape: int) -> Floats:
    values = np.array(saved, dtype=float).reshape(shape)
    if not np.isfinite(values).all():
        raise ValueError("a number is missing")
    return values


def _map_to_json(table: Numbers) -> dict[str, Any]:
    if isinstance(table, Twofold):
        return {"high": table.high.tolist(), "low": table.low.tolist()}
    return {"high": table.tolist(), "low": None}


def _map(saved: Mapping[str, Any], *shape: int) -> Numbers:
    high = array(saved["high"], *shape)
    return high if saved["low"] is None else Twofold(high, array(saved["low"], *shape))
