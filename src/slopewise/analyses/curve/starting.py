"""Starting values for named curves: try a grid, solving for the linear parameters at each point."""

import math
from collections.abc import Mapping

import numpy as np

from slopewise.analyses.curve.function import function_of
from slopewise.analyses.curve.model import Model, Use
from slopewise.analyses.curve.search import Bounds
from slopewise.analyses.curve.surface import Surface
from slopewise.errors import SlopewiseError
from slopewise.formula.derivatives import derivative
from slopewise.formula.syntax import Name, Node, names_in, spell, unwrapped
from slopewise.mentions import Mention
from slopewise.notes import listing
from slopewise.numerics.arrays import Floats

_MOST_ROWS = 200
_MOST_TRIALS = 2_000


def starting_values(
    model: Model, surface: Surface, given: Mapping[str, float], bounds: Bounds
) -> Floats:
    names = model.parameters
    for use in model.uses:
        _require_doses(use, surface)
    if len(given) == len(names):
        return np.array([given[name] for name in names])
    few = surface.thinned(_MOST_ROWS)
    trials = {name: np.array([value]) for name, value in given.items()}
    for use in model.uses:
        for name, parameter in use.own.items():
            if name not in trials and parameter.trials:
                trials[name] = parameter.trials(_distinct(use.counted, name, few))
    linear = [name for name in names if name not in trials]
    _require_linear(model, linear)
    grid = bounds.clipped(_grid([trials.get(name, np.zeros(1)) for name in names]))
    with np.errstate(all="ignore"):
        grid, misfits = _solved(few, grid, [names.index(name) for name in linear], bounds)
    for use in model.uses:
        if use.curve.usual and len(use.own.keys() - given.keys()) == len(use.slots):
            values = {slot.name: grid[:, names.index(name)] for name, slot in use.own.items()}
            misfits = np.where(use.curve.usual(values), misfits, np.inf)
    best: Floats = grid[misfits.argmin()]
    return best


def _distinct(x: Node, parameter: str, surface: Surface) -> Floats:
    values: Floats = np.unique(surface.known.get(unwrapped(x), np.nan))
    if len(values := values[np.isfinite(values)]) < 2:
        raise SlopewiseError(
            f"There is no way to guess {parameter} from {spell(x)}, which must be data with two "
            f"values or more. Check it, or add {Mention('start', parameter + '=...')}",
            "start",
        )
    return values


def _require_doses(use: Use, surface: Surface) -> None:
    doses = surface.known.get(unwrapped(use.x), 0)
    if use.curve.name == "dose_response" and (least := np.min(doses)) < 0:
        x = spell(use.x)
        raise SlopewiseError(
            f"dose_response() takes the dose itself, but {x} goes down to {least:.4g}. If it is a "
            f"logarithm, write dose_response(10^{x if isinstance(use.x, Name) else f'({x})'}), or "
            f"dose_response(exp({x})) for a natural one.",
            "formula",
        )


def _require_linear(model: Model, names: list[str]) -> None:
    """A named curve's linear parameters may not be so in a larger formula, as under a logarithm."""
    if model.whole and len(model.whole.own) == len(model.whole.slots):
        return
    slopes = (derivative(model.function.expression, name) for name in names)
    if tangled := [name for name in names_in(*slopes) if name in names]:
        example = ",".join(f"{name}=..." for name in tangled)
        message = (
            f"In this formula, {listing(tangled)} cannot be guessed. Add "
            f"{Mention('start', example)}"
        )
        raise SlopewiseError(message, "start")


def _grid(axes: list[Floats]) -> Floats:
    """Every combination, one in each row, or a fixed sample of them."""
    if math.prod(map(len, axes)) > _MOST_TRIALS:
        choose = np.random.default_rng(0).choice
        return np.transpose([choose(axis, _MOST_TRIALS) for axis in axes])
    grid = np.empty((1, 0))
    for axis in axes:
        grid = np.column_stack([grid.repeat(len(axis), axis=0), np.tile(axis, len(grid))])
    return grid


def _solved(
    surface: Surface, grid: Floats, linear: list[int], bounds: Bounds
) -> tuple[Floats, Floats]:
    """Each row with its best linear parameters, and its share of the outcome left unexplained."""
    function = surface.function
    wanted = function_of(function.expression, function.parameters, tuple(linear))
    known = surface.known
    roots = 1 if surface.roots is None else surface.roots
    shape = (len(grid), surface.rows)
    curve, *slopes = wanted(grid.T[:, :, None], [known[node] for node in wanted.inputs])
    residuals = np.broadcast_to((surface.outcome - curve) * roots, shape)
    if linear:
        columns = np.stack([np.broadcast_to(slope * roots, shape) for slope in slopes], axis=1)
        lengths = abs(columns).max(axis=2)
        columns = np.nan_to_num(columns / lengths[:, :, None])
        # The ridge keeps every trial solvable, even one whose columns coincide.
        products = columns @ columns.mT + 1e-12 * surface.rows * np.eye(len(linear))
        steps = np.linalg.solve(products, columns @ residuals[:, :, None])[:, :, 0] / lengths
        before, grid = grid[:, linear], grid.copy()
        grid[:, linear] += np.nan_to_num(steps)
        grid = bounds.clipped(grid)
        residuals = residuals - (((grid[:, linear] - before) * lengths)[:, None] @ columns)[:, 0]
    misfits = np.linalg.norm(residuals, axis=1) / surface.length
    return grid, np.where(np.isnan(misfits), np.inf, misfits)
