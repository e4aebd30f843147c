"""python -m benchmarks.verdicts [SETS]: how often the checks call a problem, by scenario and n.

Each cell is the share of simulated data sets with any `problem`, as a range over the designs.
SETS is for clean and trivial data up to 1,000 rows. Plainer cases take fewer, down to 20.
It exits with status 1 if a design misses a target.
"""

import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import polars as pl

import slopewise as sw
from slopewise.analyses.linear.checks.assessment import assess

SIZES = (10, 20, 30, 100, 200, 1_000, 10_000, 100_000)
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


# For each scenario: what is added to the mean, and the errors before any weighting.
CLEAN = {"Clean": (lambda x, z: 0, lambda rng, x: rng.normal(size=len(x)))}
NORMAL = CLEAN["Clean"][1]
TRIVIAL = {
    "Trivial: 0.03x², t₁₅ errors, SD e^0.05x": (
        lambda x, z: 0.03 * x**2,
        lambda rng, x: rng.standard_t(15, len(x)) * np.sqrt(13 / 15) * np.exp(0.05 * x),
    ),
    "Trivial: 0.03x² on a weak predictor": (lambda x, z: 0.03 * x**2 - 0.95 * x, NORMAL),
}
REAL = {
    "Curve: 0.5x²": (lambda x, z: 0.5 * x**2, NORMAL),
    "S-curve: 2 tanh 2x": (lambda x, z: 2 * np.tanh(2 * x) - x, NORMAL),
    "Omitted interaction: 0.7xz": (lambda x, z: 0.7 * x * z, NORMAL),
    "Fan: SD e^0.5x": (lambda x, z: 0, lambda rng, x: NORMAL(rng, x) * np.exp(0.5 * x)),
    "Skew: log-normal errors": (lambda x, z: 0, lambda rng, x: skewed(rng, len(x))),
    "Typo: one value 15 SD out": (lambda x, z: 0, lambda rng, x: with_typo(rng, len(x))),
}
SCENARIOS = CLEAN | TRIVIAL | REAL


def data_set(rng, n, design, scenario):
    formula, weights = DESIGNS[design]
    flaw, errors = SCENARIOS[scenario]
    x, z, u = rng.normal(size=(3, n))
    g, h = rng.permutation(np.arange(n) % 4), rng.permutation(np.arange(n) % 2)
    w = rng.uniform(0.25, 4, n) if weights else np.ones(n)
    w *= np.mean(1 / w)  # so that the errors' variance averages 1
    parts = {"x": x + flaw(x, z), "z": 0.5 * z, "u": 0.3 * u, "g": 0.4 * g, "h": 0.5 * h * (1 + x)}
    mean = sum(value for name, value in parts.items() if name in formula)
    levels = {"g": pl.Series(list("abcd")).gather(g), "h": pl.Series(["no", "yes"]).gather(h)}
    return pl.DataFrame(
        {"y": mean + errors(rng, x) / np.sqrt(w), "x": x, "z": z, "u": u, "w": w, **levels}
    )


def problem_rate(cell):
    scenario, n, design, sets = cell
    rng = np.random.default_rng([list(SCENARIOS).index(scenario), n, list(DESIGNS).index(design)])
    formula, weights = DESIGNS[design]
    sets = max(sets // (5 if scenario in REAL else 1) * 1_000 // max(n, 1_000), 20)
    fits = (
        sw.lm(formula, data_set(rng, n, design, scenario), weights=weights) for _ in range(sets)
    )
    return np.mean([bool(assess(fit.estimator).problems) for fit in fits])


def meets_target(scenario, n, rate):
    if scenario in REAL:
        return rate >= 0.95 or n < 200
    return rate <= (0.10 if scenario in CLEAN else 0.15)


def main(sets):
    print("| Scenario | " + " | ".join(f"{n:,}" for n in SIZES) + " |\n|---|" + "--:|" * len(SIZES))
    misses = []
    with ProcessPoolExecutor() as pool:
        for scenario in SCENARIOS:
            designs = [name for name in DESIGNS if scenario in CLEAN or "x" in DESIGNS[name][0]]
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
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1_000))
