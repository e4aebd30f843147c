"""Minimise ½bᵀGb − cᵀb + τ‖b‖₁ + ½ρ‖b‖² along a path of penalties, by an active-set method.

Once it is known which coefficients are not zero, and their signs, they solve a linear system.
The search for them is Lawson and Hanson's for non-negative least squares, with columns joining
several at a time. It ends when the optimality conditions hold, so there is no convergence
threshold to choose: every column's pull, c − Gb − ρb, is τ·sign(b), or is within ±τ where b is 0.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.numerics.active_set import System, system_for
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.progress import checkpoint
from slopewise.numerics.quadratics import Quadratic

# Penalties are solved this many at a time on the likeliest columns, then checked on all.
_STRIDE = 16
_FEWEST_CANDIDATES = 150
_LONGEST_STEP = 0.8
_MOST_ROUNDS = 100_000
# With so few columns, most of a lasso's steps change none, and are quicker taken together.
_WIDEST_COASTING = 30
_TINY = np.finfo(float).tiny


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
    width, slack = len(problem.scores), 1e-11 * abs(problem.scores).max()
    members, values, walk = np.arange(0), np.zeros(0), None
    runs: list[tuple[Indexes, Floats]] = []
    promise, done, spare = abs(problem.scores), 0, _FEWEST_CANDIDATES
    if width <= spare:
        active = system_for(problem.taken(np.arange(width)), ridges[0], members)
        return np.arange(width), _Walk(active, values, slack).along(lassos, ridges)
    while done < len(lassos):
        promise[members] = np.inf
        count = min(width, 2 * len(members) + spare)
        working = np.sort(np.argpartition(-promise, count - 1)[:count])
        among, places = problem.taken(working), np.searchsorted(working, members)
        walk = walk or _Walk(system_for(among, ridges[done], places), values, slack)
        walk.active.problem, walk.active.members = among, places
        ahead = slice(done, done + _STRIDE)
        found = walk.along(lassos[ahead], ridges[ahead])
        used = found.any(axis=0)
        at, found = working[used], found[:, used]
        sound, promise = _checked(problem.most_pull(found, at), working, lassos[ahead] + slack)
        runs.append((at, found[:sound]))
        done += sound
        if sound == len(found):
            members, values = working[walk.active.members], walk.values
        elif sound:  # start afresh from the last solution that holds
            last = found[sound - 1]
            members, values, walk = at[last != 0], last[last != 0], None
        else:
            promise[working], spare, walk = np.inf, 2 * (spare + count), None
    return _joined(runs, len(lassos))


def _checked(pulls: NDArray[np.floating], working: Indexes, limits: Floats) -> tuple[int, Floats]:
    """How many solutions hold for the columns outside `working` too, and each column's promise.

    That is the pull which it is heading for. Those that were overlooked have the most.
    """
    steps = len(limits)
    promise = 3.0 * pulls[:, -1] - 2.0 * pulls[:, -min(4, steps)]
    pulls[working] = 0
    overlooked, failed = np.divmod(np.flatnonzero(pulls > limits.astype(pulls.dtype)), steps)
    promise[overlooked] = promise.max()
    return int(failed.min(initial=steps)), promise.astype(float)


def _joined(runs: list[tuple[Indexes, Floats]], length: int) -> tuple[Indexes, Floats]:
    runs = [(at[used], found[:, used]) for at, found in runs for used in [found.any(axis=0)]]
    columns = np.unique(np.concatenate([at for at, _ in runs]))
    path, start = np.zeros((length, len(columns))), 0
    for at, found in runs:
        path[start : start + len(found), np.searchsorted(columns, at)] = found
        start += len(found)
    return columns, path


@dataclass
class _Walk:
    """One solution after another, each found from the last. `values` are the active columns'.

    A pull may pass its limit by `slack`, which is rounding error.
    """

    active: System
    values: Floats
    slack: float

    def along(self, lassos: Floats, ridges: Floats) -> Floats:
        problem, step = self.active.problem, 0
        path = np.zeros((len(lassos), len(problem.scores)))
        coasts = len(problem.scores) <= _WIDEST_COASTING and not ridges.any()
        while step < len(lassos):
            checkpoint()
            if ridges[step] != self.active.ridge:
                self.active = self.active.with_ridge(float(ridges[step]))
            self._settle(float(lassos[step]))
            path[step, self.active.members] = self.values
            step += 1
            if coasts and step < len(lassos):
                step += self._coast(lassos[step:], path[step:])
        return path

    def _coast(self, lassos: Floats, path: Floats) -> int:
        """Fill `path` for as long as no column joins or leaves, and say how far that is."""
        problem, members, signs = self.active.problem, self.active.members, np.sign(self.values)
        targets = self.active.solve((problem.scores[members] - lassos[:, None] * signs).T).T
        whole = np.zeros(path.shape)
        whole[:, members] = targets
        excess = abs(problem.pull(whole)) - (lassos + self.slack)[:, None]
        excess[:, members] = -targets * signs
        changes = np.flatnonzero(excess >= 0)
        count = int(changes[0]) // excess.shape[1] if len(changes) else len(lassos)
        if count:
            path[:count], self.values = whole[:count], targets[count - 1]
        return count

    def _settle(self, lasso: float) -> None:
        """Change the active columns until they are optimal."""
        active, problem, values = self.active, self.active.problem, self.values
        signs, settled = np.sign(values), None
        for _ in range(_MOST_ROUNDS):
            target = active.solve(problem.scores[active.members] - lasso * signs)
            wrong = (target * signs <= 0).nonzero()[0]
            if len(wrong):  # go towards the target only until a coefficient reaches zero
                near, far = abs(values[wrong]), abs(target[wrong])
                reach = near / (near + far + _TINY)
                least = reach[reach.argmin()]
                staying = np.ones(len(values), dtype=bool)
                staying[wrong] = reach > least
                active.keep(staying)
                values, signs = (values + least * (target - values))[staying], signs[staying]
                continue
            self.values = target
            before, settled = settled, active.members.tobytes() + signs.tobytes()
            if settled == before:
                return  # all that joined left again, so their pull was rounding error
            whole = np.zeros(len(problem.scores))
            whole[active.members] = target
            pull = problem.pull(whole)
            pull[active.members] = 0
            joining = (abs(pull) > lasso + self.slack + 1e-15 * target.dot(signs)).nonzero()[0]
            if not len(joining):
                return
            if len(joining) > 1:
                # Rounded, so that of two equal columns the earlier joins, as it does in glmnet.
                order = (-abs(pull[joining])).astype(np.float32).argsort(kind="stable")
                joining = joining[order[: 16 + len(target) // 2]]
            count = active.add(joining)
            values = np.concatenate([target, np.zeros(count)])
            signs = np.concatenate([signs, np.sign(pull[joining[:count]])])
        raise SlopewiseError(
            "The penalty is too weak to tell these columns apart. Give a larger "
            f"{Mention('lambda_')}.",
            "lambda_",
        )
