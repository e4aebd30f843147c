"""Everything that was asked about one outcome and one exposure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from slopewise.analyses.effect import shapes
from slopewise.analyses.effect.contrasts import (
    Column,
    column_of,
    correlation_of,
    effect_rows,
    level_sizes,
)
from slopewise.analyses.effect.fitting import Models
from slopewise.analyses.effect.multiplicity import dunnett
from slopewise.analyses.effect.plan import Pair, name_of
from slopewise.analyses.effect.subgroups import (
    BaselineSlopes,
    Subgroups,
    baseline_slopes,
    subgroups,
)
from slopewise.effects.estimates import exists
from slopewise.effects.model import MeanModel
from slopewise.errors import SlopewiseError
from slopewise.formula.kinds import kind_of
from slopewise.formula.syntax import names_in, spell
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, listing

MOST_LEVELS = 50


@dataclass(frozen=True, eq=False)
class Estimated:
    """`model` is the last. `sizes` has a factor's levels, and a slope is for a rise of `step`."""

    pair: Pair
    model: MeanModel
    step: float
    sizes: Mapping[str, int]
    columns: Sequence[Column]
    grouped: shapes.Grouped | None
    curve: shapes.Curve | None
    subgroups: Sequence[Subgroups]
    slopes: BaselineSlopes | None
    dunnett: Sequence[float]

    @property
    def n(self) -> int:
        return self.model.fit.n

    @property
    def contrasts(self) -> Sequence[str | None]:
        return list(self.sizes)[1:] or [None]

    @property
    def p_value(self) -> float:
        """Of the exposure as a whole, in the last model."""
        estimates, test = self.columns[-1]
        return (test or estimates[0]).p_value

    def notes(self) -> Iterator[Note]:
        """Those that the last model does not give."""
        exposure = self.pair.names["exposure"]
        if not all(exists(one.estimate) for one in self.columns[-1].estimates):
            message = (
                f"The terms adjusted for determine {exposure}, or some of its levels, so the data "
                "cannot tell its effect from theirs."
            )
            yield Note("exposure_aliased", message)
        for found in self.subgroups:
            name = name_of(found.column)
            if lost := self.n - sum(found.sizes.values()):
                message = f"The subgroups of {name} leave out {counted(lost, 'row')} without it."
                yield Note("subgroup_missing", message)
            levels = found.estimates.items()
            if empty := [k for k, some in levels if not all(exists(e.estimate) for e in some)]:
                message = (
                    f"Where {name} is {listing(empty)}, too few values of {exposure} occur for "
                    "every effect to be estimated."
                )
                yield Note("subgroup_empty", message)


def estimate_pair(models: Models) -> Estimated:
    plan, pair = models.plan, models.pair
    request, exposure, step = plan.request, pair.exposure, plan.per.get(pair.exposure, 1.0)
    # By its column, so that the name still holds if a remedy changes its form.
    column, *others = names_in(exposure)
    last = models.last(exposure, spell(exposure) if others else column)
    sample, sizes = last.fit.rows_for("An effect"), level_sizes(last, exposure)
    if len(sizes) > MOST_LEVELS:
        raise SlopewiseError(
            f"{name_of(exposure)} has {len(sizes):,} levels, and an exposure can have "
            f"{MOST_LEVELS}. If they are numbers, add {Mention('as_number', name_of(exposure))}.",
            "exposure",
        )
    if not sizes and len(set(last.fit.tally.extents[exposure])) == 1:
        message = f"{name_of(exposure)} is the same in every row used, so it compares nothing."
        raise SlopewiseError(message, "exposure")
    columns = [column_of(model, exposure, step) for model in models.series(last, exposure)]
    slopes, adjusted = None, []
    if request.randomised and pair.baseline:
        is_number = kind_of(pair.baseline, plan.selection.kinds) == "number"
        slopes = baseline_slopes(models, pair.baseline, step) if is_number else None
    if request.randomised and len(sizes) > 2:
        correlation = correlation_of(last, effect_rows(last, exposure))
        adjusted = [dunnett(one.statistic, correlation, one.df) for one in columns[-1].estimates]
    return Estimated(
        pair,
        last,
        step,
        sizes,
        columns,
        shapes.grouped(models, sample, request.groups) if request.groups else None,
        shapes.curve(models, sample) if request.curve else None,
        [subgroups(models, column, step) for column in plan.subgroups],
        slopes,
        adjusted,
    )
