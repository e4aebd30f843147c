"""Minimise ½bᵀGb − cᵀb + τ‖b‖₁ + ½ρ‖b‖² along a path of penalties, by an active-set method.

Once it is known which coefficients are not zero, and their signs, they solve a linear system.
The search for them is Lawson and Hanson's for non-negative least squares, with columns joining
several at a time. It ends when the optimality conditions hold, so there is no convergence
threshold to choose: every column's pull, c − Gb − ρb, is τ·sign(b), or is within ±τ where b is 0.
"""

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.numerics.active_set import Cholesky, Woodbury
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.quadratics import Columns, Quadratic

# Penalties are solved this many at a time on the likeliest columns, then checked on all.
_STRIDE = 12
_FEWEST_CANDIDATES = 150
_LONGEST_STEP = 0.8
_MOST_ROUNDS = 100_000
# Woodbury's form divides by the ridge, and would lose too many digits to a weaker one.
_WEAKEST_WOODBURY = 1e-4


def solve_path(problem: Quadratic, strengths: Floats, mix: float) -> tuple[Indexes, Floats]:
    """Some columns, and a row of their coefficients for each strength. The others' are zero.

    The strengths must fall. A strength λ gives τ = mix·λ and ρ = (1 − mix)·λ.
    """
    if not problem.scores.any():
        return np.arange(0), np.zeros((len(strengths), 0))
    if not mix:
        return np.arange(len(problem.scores)), problem.ridge(strengths)
    steps = _bridged(strengths, abs(problem.scores).max() / mix)
    columns, path = _screened(problem, steps * mix, steps * (1 - mix))
    return columns, path[np.searchsorted(-steps, -strengths)]


def _bridged(strengths: Floats, largest: float) -> Floats:
    """With more values in any long gap, since each solution starts from the one before."""
    rungs = largest * _LONGEST_STEP ** np.arange(1, 50)
    rungs = rungs[rungs > strengths[-1]]
    next_down = strengths[np.searchsorted(-strengths, -rungs)]
    return np.unique(np.concatenate([strengths, rungs[next_down < rungs * _LONGEST_STEP]]))[::-1]


def _screened(problem: Quadratic, lassos: Floats, ridges: Floats) -> tuple[Indexes, Floats]:
    width = len(problem.scores)
    slack = 1e-11 * abs(problem.scores).max()
    if width <= _FEWEST_CANDIDATES:
        return np.arange(width), _follow(problem, lassos, ridges, np.zeros(width), slack)
    runs: list[tuple[Indexes, Floats]] = []
    last, promise, done, spare = np.zeros(width), abs(problem.scores), 0, _FEWEST_CANDIDATES
    while done < len(lassos):
        ahead = slice(done, done + _STRIDE)
        promise[last != 0] = np.inf
        count = min(width, 2 * int(np.count_nonzero(last)) + spare)
        working = np.sort(np.argpartition(-promise, count - 1)[:count])
        found = _follow(problem.taken(working), lassos[ahead], ridges[ahead], last[working], slack)
        pulls = problem.most_pull(found, working)
        overlooked = pulls > lassos[ahead, None] + slack
        overlooked[:, working] = False
        failed = overlooked.any(axis=1)
        sound = int(failed.argmax()) if failed.any() else len(failed)
        promise = pulls[-1].copy()
        if sound:
            runs.append((working, found[:sound]))
            last[working], done = found[sound - 1], done + sound
        else:
            promise[working], spare = np.inf, 2 * (spare + count)
    return _joined(runs, len(lassos))


def _joined(runs: list[tuple[Indexes, Floats]], length: int) -> tuple[Indexes, Floats]:
    runs = [(at[used], found[:, used]) for at, found in runs for used in [found.any(axis=0)]]
    columns = np.unique(np.concatenate([at for at, _ in runs]))
    path, start = np.zeros((length, len(columns))), 0
    for at, found in runs:
        path[start : start + len(found), np.searchsorted(columns, at)] = found
        start += len(found)
    return columns, path


def _follow(
    problem: Quadratic, lassos: Floats, ridges: Floats, start: Floats, slack: float
) -> Floats:
    path = np.zeros((len(lassos), len(start)))
    active, values = _system(problem, ridges[0], np.flatnonzero(start)), start[start != 0]
    for step, (lasso, ridge) in enumerate(zip(lassos.tolist(), ridges.tolist(), strict=True)):
        if ridge != active.ridge:
            active = _system(problem, ridge, active.members)
        values = _settle(problem, active, values, lasso, slack)
        path[step, active.members] = values
    return path


def _system(problem: Quadratic, ridge: float, members: Indexes) -> Cholesky | Woodbury:
    firm = ridge > _WEAKEST_WOODBURY
    if firm and isinstance(problem, Columns) and len(members) > len(problem.outcome):
        return Woodbury(problem, ridge, members)
    return Cholesky(problem, ridge, members)


def _settle(
    problem: Quadratic, active: Cholesky | Woodbury, values: Floats, lasso: float, slack: float
) -> Floats:
    """From the members' `values`, change `active` until it is optimal. Gives the new values."""
    signs, settled = np.sign(values), None
    for _ in range(_MOST_ROUNDS):
        target = active.solve(problem.scores[active.members] - lasso * signs)
        wrong = target * signs <= 0
        if wrong.any():  # go towards the target only until a coefficient reaches zero
            near, far = abs(values[wrong]), abs(target[wrong])
            reach = near / (near + far + np.finfo(float).tiny)
            values = values + reach.min() * (target - values)
            staying = ~wrong
            staying[wrong] = reach > reach.min()
            active.keep(staying)
            values, signs = values[staying], signs[staying]
            continue
        before, settled = settled, active.members.tobytes() + signs.tobytes()
        if settled == before:
            return target  # all that joined left again, so their pull was rounding error
        values, whole = target, np.zeros(len(problem.scores))
        whole[active.members] = values
        pull = problem.pull(whole)
        pull[active.members] = 0
        joining = (abs(pull) > lasso + slack + 1e-15 * (values @ signs)).nonzero()[0]
        if not len(joining):
            return values
        if len(joining) > 1:
            # Rounded, so that of two equal columns the earlier joins, as it does in glmnet.
            order = np.argsort(-abs(pull[joining]).astype(np.float32), kind="stable")
            joining = joining[order[: 16 + len(values) // 2]]
        count = active.add(joining)
        values = np.concatenate([values, np.zeros(count)])
        signs = np.concatenate([signs, np.sign(pull[joining[:count]])])
    raise SlopewiseError(
        f"The penalty is too weak to tell these columns apart. Give a larger {Mention('lambda_')}.",
        "lambda_",
    )
