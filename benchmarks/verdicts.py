"""python -m benchmarks.verdicts [SETS]: how often the checks call a problem, by scenario and n.

Each cell is the share of simulated data sets with any `problem`, as a range over the designs.
SETS is for clean data up to 1,000 rows. Trivial flaws, whose rates lie nearest their target,
take twice as many. Real ones and larger sizes take fewer.
It exits with status 1 if a design misses a target.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import polars as pl

import slopewise as sw
from slopewise.analyses.linear.checks.assessment import assess
from slopewise.analyses.linear.checks.subjects import by_subject

SIZES = (10, 20, 30, 100, 200, 1_000, 10_000, 100_000, 1_000_000)
ROWS_EACH = 4
DESIGNS = {
    "numeric": ("y ~ x + z + u", None),
    "factor": ("y ~ x + z + g", None),
    "factor alone": ("y ~ g", None),
    "interaction": ("y ~ x * h + z", None),
    "spline": ("y ~ x + z + ns(u, 3)", None),
    "weighted": ("y ~ x + z", "w"),
}


def skewed(rng, n):
    return (rng.lognormal(size=n) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1))


def with_typo(rng, n):
    return rng.normal(size=n) + 15 * (np.arange(n) == 0)


def with_gross_residual(rng, x):
    """At the middle of x, where it has no leverage."""
    errors = rng.normal(size=len(x))
    errors[abs(x).argmin()] = 9
    return errors


def subject_effects(rng, n):
    return rng.normal(size=n)[np.arange(n) // ROWS_EACH]


def hiding(n):
    """A twentieth of the rows, but from 3 to 20 of them."""
    return np.arange(n) < np.clip(n // 20, 3, 20)


def normal(rng, d):
    return rng.normal(size=d.n)


class Scenario(NamedTuple):
    """What is added to the mean, and the errors before any weighting. `needs` is in the formula.

    `moved` changes x after the outcome is made. With `subjects`, the data has a column of them.
    If a `check` is named, only a problem with that one counts.
    """

    flaw: Callable = lambda d: 0
    errors: Callable = normal
    needs: str = "x"
    moved: Callable = lambda d: d.x
    subjects: bool = False
    exposure: str | None = None
    check: str | None = None


CLEAN = {
    "Clean": Scenario(needs=""),
    "Clean, with an identifier that repeats": Scenario(needs="", subjects=True),
    "Clean, with an exposure that does nothing": Scenario(
        lambda d: -d.x, needs="x + z", exposure="x"
    ),
}
TRIVIAL = {
    "Trivial: 0.03x², t₁₅ errors, SD e^0.05x": Scenario(
        lambda d: 0.03 * d.x**2,
        lambda rng, d: rng.standard_t(15, d.n) * np.sqrt(13 / 15) * np.exp(0.05 * d.x),
    ),
    "Trivial: 0.03x² on a weak predictor": Scenario(lambda d: 0.03 * d.x**2 - 0.95 * d.x),
}
REAL = {
    "Curve: 0.5x²": Scenario(lambda d: 0.5 * d.x**2),
    "S-curve: 2 tanh 2x": Scenario(lambda d: 2 * np.tanh(2 * d.x) - d.x),
    "Omitted interaction: 0.7xz": Scenario(lambda d: 0.7 * d.x * d.z),
    "Fan: SD e^0.5x": Scenario(errors=lambda rng, d: normal(rng, d) * np.exp(0.5 * d.x)),
    "Skew: log-normal errors": Scenario(errors=lambda rng, d: skewed(rng, d.n)),
    "Typo: one value 15 SD out": Scenario(errors=lambda rng, d: with_typo(rng, d.n)),
    "One residual of 9 SD, with no leverage": Scenario(
        errors=lambda rng, d: with_gross_residual(rng, d.x), check="outliers"
    ),
    "A slight curve, 6x²/√n, where the line is flat": Scenario(
        lambda d: 6 * d.x**2 / np.sqrt(d.n) - d.x, needs="x + z", exposure="x", check="linearity"
    ),
    "Subjects with 4 rows each, correlation 0.5": Scenario(
        errors=lambda rng, d: (normal(rng, d) + subject_effects(rng, d.n)) / np.sqrt(2),
        needs="",
        subjects=True,
        check="independence",
    ),
    "3 to 20 rows with x entered as 40": Scenario(
        lambda d: 2 * d.x, moved=lambda d: np.where(hiding(d.n), 40, d.x), check="outliers"
    ),
    "SD 2.5 times as large in the middle groups": Scenario(
        errors=lambda rng, d: normal(rng, d) * np.where(d.g % 3, 2.5, 1),
        needs="g",
        check="equal_variance",
    ),
    "An outcome with two values": Scenario(needs=""),
    "A count, about half of it zeros": Scenario(needs=""),
}
SCENARIOS = CLEAN | TRIVIAL | REAL
OBSERVED = {
    "An outcome with two values": lambda rng, y: 1.0 * (y > np.median(y)),
    "A count, about half of it zeros": lambda rng, y: rng.poisson(np.exp(y / y.std() - 0.6)),
}


def data_set(rng, n, design, name):
    (formula, weights), scenario = DESIGNS[design], SCENARIOS[name]
    x, z, u = rng.normal(size=(3, n))
    g, h = rng.permutation(np.arange(n) % 4), rng.permutation(np.arange(n) % 2)
    d = SimpleNamespace(n=n, x=x, z=z, g=g)
    w = rng.uniform(0.25, 4, n) if weights else np.ones(n)
    w *= np.mean(1 / w)  # so that the errors' variance averages 1
    parts = {
        "x": x + scenario.flaw(d),
        "z": 0.5 * z,
        "u": 0.3 * u,
        "g": 0.4 * g,
        "h": 0.5 * h * (1 + x),
    }
    y = sum(value for term, value in parts.items() if term in formula)
    y += scenario.errors(rng, d) / np.sqrt(w)
    columns = {
        "y": OBSERVED[name](rng, y) if name in OBSERVED else y,
        "x": scenario.moved(d),
        "z": z,
        "u": u,
        "w": w,
        "g": pl.Series(list("abcd")).gather(g),
        "h": pl.Series(["no", "yes"]).gather(h),
    }
    return pl.DataFrame(columns | ({"id": np.arange(n) // ROWS_EACH} if scenario.subjects else {}))


def problem_rate(cell):
    scenario, n, design, sets = cell
    rng = np.random.default_rng([list(SCENARIOS).index(scenario), n, list(DESIGNS).index(design)])
    formula, weights = DESIGNS[design]
    sets = sets if scenario in CLEAN else sets * 2 if scenario in TRIVIAL else sets // 10
    sets = max(sets * 1_000 // max(n, 1_000), 20 if scenario in CLEAN else 10)
    options = {"weights": weights, "exposure": SCENARIOS[scenario].exposure}
    if scenario in OBSERVED:
        options["missing"] = "y="  # a stray 9 is a real count
    fits = (sw.lm(formula, data_set(rng, n, design, scenario), **options) for _ in range(sets))
    models = (fit.estimator for fit in fits)
    found = (assess(model, by_subject(model.fit)).problems for model in models)
    check = SCENARIOS[scenario].check
    return np.mean([check in problems if check else bool(problems) for problems in found])


def meets_target(scenario, n, rate):
    if scenario in REAL:
        return rate >= 0.95 or n < 200
    return rate <= (0.10 if scenario in CLEAN else 0.15)


def main(sets):
    print("| Scenario | " + " | ".join(f"{n:,}" for n in SIZES) + " |\n|---|" + "--:|" * len(SIZES))
    misses = []
    with ProcessPoolExecutor() as pool:
        for scenario in SCENARIOS:
            designs = [name for name in DESIGNS if SCENARIOS[scenario].needs in DESIGNS[name][0]]
            shown = []
            for n in SIZES:
                rates = list(
                    pool.map(problem_rate, [(scenario, n, name, sets) for name in designs])
                )
                low, high = round(100 * min(rates)), round(100 * max(rates))
                shown.append(f"{low}–{high}" if high > low else f"{low}")
                pairs = zip(designs, rates, strict=True)
                misses += [
                    (scenario, n, d, r) for d, r in pairs if not meets_target(scenario, n, r)
                ]
            print(f"| {scenario} | " + " | ".join(shown) + " |", flush=True)
    for scenario, n, design, rate in misses:
        print(f"Missed: {scenario}, n = {n:,}, {design} design: {rate:.1%}")
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 500))
