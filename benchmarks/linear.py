"""Linear fits on tables in memory, standard errors included. The Rscript on PATH needs fixest."""

import warnings
from contextlib import contextmanager

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race, fastest, formula_for, numeric_frame, r_peer, with_factors

FIXEST = """
fit <- fixest::feols({}, data, vcov = {}, lean = TRUE, fixef.rm = "none", notes = FALSE)
fixest::se(fit)[["x0"]]
"""


def ours(frame, formula=None, **options):
    formula = formula or formula_for(frame)
    return lambda: sw.lm(formula, frame, **options).coefficients


def checked(frame):
    def work():
        found = sw.lm(formula_for(frame), frame).check()
        return found.verdicts, found.tests, found.vif

    return work


def polars_ds(frame, **options):
    """Its expression is built once, outside the timing."""
    import polars_ds as pds

    report = pds.lin_reg_report(*frame.columns[1:], target="y", add_bias=True, **options)
    return lambda: frame.select(report)


@contextmanager
def fixed_effects_peers(frame, formula, cluster=None):
    """pyfixest and fixest by name, each as lean as it can be. They give x0's standard error."""
    import pyfixest

    table, vcov = frame.to_pandas(), {"CRV1": cluster} if cluster else "iid"
    lean = {"lean": True, "copy_data": False, "store_data": False, "fixef_rm": "none"}
    code = FIXEST.format(formula, f"~{cluster}" if cluster else '"iid"')
    with r_peer(frame, code, "fixest::setFixest_nthreads(0)") as fixest:
        yield {
            "pyfixest": lambda: pyfixest.feols(formula, table, vcov, **lean).se()["x0"],
            "fixest": fixest,
        }


def against_polars_ds(title, shapes, target, work=ours, **options):
    for rows, columns in shapes:
        frame = numeric_frame(rows, columns)
        peer = polars_ds(frame, **options)
        yield Race(f"{title}: {rows:,} × {columns}", work(frame), "polars-ds", peer, target)


def checks():
    shapes = (1_000_000, 20), (1_700_000, 12), (600_000, 35)
    yield from against_polars_ds("Fit and all checks, against a fit alone", shapes, 0.6, checked)


def tall():
    yield from against_polars_ds("Tall", [(2_000_000, 20), (4_000_000, 9), (1_200_000, 32)], 3)


def wide():
    yield from against_polars_ds("Wide", [(100_000, 200), (60_000, 320), (220_000, 130)], 2)


def hc3():
    shapes = (1_000_000, 20), (2_500_000, 8), (600_000, 35)
    yield from against_polars_ds("HC3", shapes, 2, lambda f: ours(f, se="HC3"), std_err="hc3")


def small():
    yield from against_polars_ds("Small, per call", [(200, 5), (60, 3), (700, 9)], 1)


def absorbing(rows, columns, levels, target):
    """The peers absorb every factor, and so estimate none of its coefficients."""
    numbers = numeric_frame(rows, columns)
    frame = with_factors(numbers, **levels)
    with fixed_effects_peers(frame, f"{formula_for(numbers)} | {' + '.join(levels)}") as peers:
        name, peer = fastest(peers)
        assert np.isclose(ours(frame)()["std_error"][1], peer(), rtol=1e-5)
        counts = " + ".join(f"{count:,}" for count in levels.values())
        title = f"Factors: {rows:,} rows, {columns} numbers, {counts} levels"
        yield Race(title, ours(frame), name, peer, target)


def factors():
    yield from absorbing(1_000_000, 8, {"a": 5, "b": 12, "c": 300}, 4)
    yield from absorbing(1_400_000, 5, {"a": 3, "b": 40, "c": 150}, 4)
    yield from absorbing(700_000, 13, {"a": 9, "b": 25, "c": 420}, 4)


def ill_conditioned():
    """polars-ds is no peer here, since it solves the normal equations."""
    import statsmodels.formula.api as smf

    frame = numeric_frame(1_000_000, 10)
    formula = formula_for(frame) + " + year + I(year**2) + I(year**3)"
    year = np.random.default_rng(2).uniform(1995, 2025, frame.height)
    frame = frame.with_columns(year=year, y=pl.col("y") + ((year - 2008) / 10) ** 3)
    title, table = "Ill-conditioned: 1M rows, cubic in year + 10", frame.to_pandas()
    warnings.filterwarnings("ignore", "The design matrix is rank-deficient")  # the peer's view
    yield Race(
        title, ours(frame, formula), "statsmodels", lambda: smf.ols(formula, table).fit().bse, 2
    )


def small_checks():
    import statsmodels.formula.api as smf
    from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset

    frame = numeric_frame(200, 5)
    formula, table = formula_for(frame), frame.to_pandas()

    def peer():
        fit = smf.ols(formula, table).fit()
        exog = fit.model.exog
        het_breuschpagan(fit.resid, exog), linear_reset(fit), fit.get_influence().cooks_distance
        return np.linalg.inv(np.corrcoef(exog[:, 1:].T)).diagonal()

    yield Race("Fit and all checks: 200 × 5", checked(frame), "statsmodels", peer, 2)


WORKLOADS = {
    work.__name__: work
    for work in (checks, tall, wide, hc3, factors, small, ill_conditioned, small_checks)
}
