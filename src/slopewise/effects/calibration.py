"""An assay's calibration: the standards read back off their own fit, and unknowns read off it.

The fit's rows are the standards, its one predictor is their known amount, and its outcome is the
instrument's reading.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.design.design import Design
from slopewise.design.new_rows import NewBlock
from slopewise.design.sample import Sample
from slopewise.effects.inverse import Trace, reading_notes
from slopewise.effects.prediction import Predictor
from slopewise.effects.replicates import Replicates, replicates
from slopewise.errors import SlopewiseError
from slopewise.formula.logarithms import logarithm
from slopewise.formula.syntax import Name
from slopewise.mentions import Mention
from slopewise.notes import Note, distinct, listing
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import f_upper, t_critical
from slopewise.request.calibration import Unknowns
from slopewise.tables.holding import Need

MOST_STANDARDS = 1_000
# ICH Q2's multiples of the SD over the slope.
DETECTION, QUANTIFICATION = 3.3, 10
_OF_STANDARDS = f"To read values off an ordinary fit, use {Mention('inverse')}."


class Limits(NamedTuple):
    """`sd` is the residual SD: with weights, that of a reading of the lowest standard."""

    detection: float
    quantification: float
    sd: float
    slope: float


@dataclass(frozen=True, eq=False)
class Calibration:
    """`standards` has `nominal`, `n`, `reading`, `found` and `recovery`, which is found / nominal.

    `unknowns` has `unknown`, `n`, `reading`, `estimate`, `conf_low`, `conf_high`, `extrapolated`
    and `below`, which names the lowest limit that the estimate does not reach. Each `reading` is a
    mean: a geometric one, if the outcome is logged.
    """

    trace: Trace
    standards: pl.DataFrame
    unknowns: pl.DataFrame | None
    limits: Limits | None
    notes: tuple[Note, ...]

    @property
    def design(self) -> Design:
        return self.trace.model.design

    @property
    def record(self) -> dict[str, object]:
        return {"standards": self.standards, "unknowns": self.unknowns, "limits": self.limits}


def calibrate(
    model: Predictor, sample: Sample, rank: int, unknowns: Unknowns, straight: bool
) -> Calibration:
    """`rank` counts the fit's parameters. Only a `straight` line has limits."""
    option = "unknown" if unknowns else "calibrate"
    trace, design, df = Trace.of(model, option), model.design, sample.tally.n - rank
    weighting = design.mask.weighting
    if trace.is_date or (weighting and weighting.kind == "sampling_weights"):
        message = f"{Mention(option)} is for standards of known amounts. {_OF_STANDARDS}"
        raise SlopewiseError(message, option)
    found = _standards(sample, option, weighted=False)
    nominal, amounts = found.settings.to_series().to_numpy(), trace.estimates(found.mean)[0]
    columns = {"nominal": nominal, "n": found.n.astype(int), "reading": as_read(design, found.mean)}
    columns |= {"found": amounts, "recovery": amounts / np.where(nominal > 0, nominal, np.nan)}
    limits = None
    if straight:
        weighed = _standards(sample, option, weighted=True) if weighting else found
        limits = _limits(trace, weighed, df)
    table, notes = _unknowns(trace, unknowns, limits, df) if unknowns else (None, ())
    return Calibration(trace, pl.DataFrame(columns, nan_to_null=True), table, limits, notes)


def is_line(design: Design) -> bool:
    """Whether a linear model's reading is straight in the amount, with neither transformed."""
    terms = design.terms
    is_plain = all(isinstance(node, Name) for node in (terms.outcome, *terms.variables))
    return is_plain and len(terms.terms) == 1 and not terms.offsets


def as_read(design: Design, outcomes: Floats) -> Floats:
    """Values of the formula's left side, with any logarithm undone."""
    log = logarithm(design.terms.outcome)
    return log.base**outcomes if log else outcomes


def _standards(sample: Sample, option: str, weighted: bool) -> Replicates:
    outcome, need = sample.design.terms.outcome, Need("A calibration", _OF_STANDARDS, option)
    found = replicates(sample, lambda rows: rows.scope.numbers(outcome), need, weighted)
    if len(found.n) > MOST_STANDARDS:
        raise SlopewiseError(
            f"{Mention(option)} takes up to {MOST_STANDARDS:,} standards, and "
            f"{sample.design.predictors[0]} has {len(found.n):,} values. {_OF_STANDARDS}",
            option,
        )
    return found


def _limits(trace: Trace, standards: Replicates, df: int) -> Limits | None:
    """None for an exact line, or one so flat that its band holds a level line throughout."""
    x = standards.settings.to_series().to_numpy()
    line = trace.at(x)
    if len(x) < 2 or not df or not (line["std_error"] > 0).any():
        return None
    if line["conf_low"].max() <= line["conf_high"].min():
        return None
    slope = float((line["fit"][-1] - line["fit"][0]) / (x[-1] - x[0]))
    squares = standards.squares.sum() + standards.weight @ (standards.mean - line["fit"]) ** 2
    sd = math.sqrt(squares / df * standards.n[0] / standards.weight[0])
    return Limits(DETECTION * sd / abs(slope), QUANTIFICATION * sd / abs(slope), sd, slope)


@dataclass(frozen=True, eq=False)
class _Averaged:
    """A model whose prediction band is for the mean of `count` readings."""

    model: Predictor
    count: int

    design = property(lambda self: self.model.design)
    level = property(lambda self: self.model.level)
    smearing = None
    notes = ()

    def predict(self, rows: NewBlock, level: float) -> Mapping[str, Floats]:
        found = self.model.predict(rows, level)
        fit = found["fit"]
        reach = np.hypot(found["conf_high"] - fit, _own_reach(found) / math.sqrt(self.count))
        return {**found, "pred_low": fit - reach, "pred_high": fit + reach}


def _own_reach(found: Mapping[str, Floats]) -> Floats:
    """The part of a prediction band's half-width that is one reading's own error."""
    whole, of_mean = (found[name] - found["fit"] for name in ("pred_high", "conf_high"))
    reach: Floats = np.sqrt((whole**2 - of_mean**2).clip(0))
    return reach


def _unknowns(
    trace: Trace, unknowns: Unknowns, limits: Limits | None, df: int
) -> tuple[pl.DataFrame, tuple[Note, ...]]:
    design, names = trace.model.design, [name for name, _ in unknowns]
    readings = [_as_outcomes(design, name, values) for name, values in unknowns]
    counts, means = np.array([len(y) for y in readings]), np.array([y.mean() for y in readings])
    x, roots = trace.estimates(means)
    ends = np.full((2, len(x)), np.nan)
    for count in np.unique(counts).tolist():
        averaged, chosen = Trace(_Averaged(trace.model, count), trace.name), counts == count
        ends[:, chosen] = averaged.limits("pred", means[chosen], x[chosen])
    below = [None] * len(x) if limits is None else [_below(limits, one) for one in x]
    low, high = trace.extent
    columns = {"unknown": names, "n": counts, "reading": as_read(design, means), "estimate": x}
    columns |= {"conf_low": ends[0], "conf_high": ends[1], "extrapolated": (x < low) | (x > high)}
    table = pl.DataFrame(columns | {"below": pl.Series(below, dtype=pl.String)}, nan_to_null=True)
    notes = distinct(
        reading_notes(trace, means, roots, list(ends) if "pred" in trace.bands else []),
        _scale_notes(design),
        _spread_notes(trace, names, readings, x, df),
        trace.model.notes,
    )
    return table, notes


def _as_outcomes(design: Design, name: str, readings: tuple[float, ...]) -> Floats:
    if (log := logarithm(design.terms.outcome)) is None:
        return np.array(readings)
    if min(readings) <= 0:
        raise SlopewiseError(
            f"Unknown {name} has a reading of {min(readings):g}, and {design.outcome} needs values "
            "above 0. Give the readings as they were measured.",
            "unknown",
        )
    logged: Floats = np.log(readings) / math.log(log.base)
    return logged


def _below(limits: Limits, amount: float) -> str | None:
    if amount < limits.detection:
        return "detection"
    return "quantification" if amount < limits.quantification else None


def _scale_notes(design: Design) -> Iterator[Note]:
    outcome = design.terms.outcome
    if not isinstance(outcome, Name) and not logarithm(outcome):
        yield Note("unknown_scale", f"{Mention('unknown')} takes its values as {design.outcome}.")


def _spread_notes(
    trace: Trace, names: list[str], readings: list[Floats], x: Floats, df: int
) -> Iterator[Note]:
    """The intervals take an unknown's readings to be as precise as the standards'."""
    means = np.array([y.mean() for y in readings])
    sds = _own_reach(trace.at(x, means)) / t_critical(trace.model.level, df)
    scattered = [
        name
        for name, y, sd in zip(names, readings, sds, strict=True)
        if len(y) > 1 and sd > 0 and f_upper(float(y.var(ddof=1) / sd**2), len(y) - 1, df) < 0.01
    ]
    if scattered:
        yield Note(
            "scattered_readings",
            f"The readings of unknown {listing(scattered)} differ far more than the standards' do, "
            "so the interval is too narrow. Check them, and give each sample its own "
            f"{Mention('unknown')}.",
        )
