"""Every pair of a request, estimated."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from slopewise.analyses.effect import records
from slopewise.analyses.effect.cohort import leaves_some_out
from slopewise.analyses.effect.estimating import Estimated, estimate_pair
from slopewise.analyses.effect.fitting import Models
from slopewise.analyses.effect.plan import Plan
from slopewise.analyses.effect.screening import screen
from slopewise.analyses.effect.subgroups import require_few_levels
from slopewise.effects.grids import has_two_values
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name, spell
from slopewise.notes import Note, distinct, listing
from slopewise.numerics.threads import one_blas_thread
from slopewise.tables.cells.text import use_of

_CONTROLS = ("placebo", "control", "sham", "standard", "usual care", "standard care", "vehicle")


@dataclass(frozen=True, eq=False)
class Study:
    """Of a wide plan's `pairs`, only the one with the least p-value is kept."""

    plan: Plan
    pairs: Sequence[Estimated]
    estimates: pl.DataFrame
    tests: pl.DataFrame
    notes: tuple[Note, ...]

    @property
    def main(self) -> pl.DataFrame:
        return self.estimates.filter(records.is_main(self.plan))


def study_of(plan: Plan) -> Study:
    require_few_levels(plan)
    if plan.is_wide:
        return _wide(plan)
    pairs = [_estimated(plan, number) for number in range(plan.size)]
    estimates = (line for found in pairs for line in records.estimate_records(found))
    tests = (line for found in pairs for line in records.test_records(found))
    return Study(
        plan,
        pairs,
        records.with_multiplicity(plan, records.frame_of(estimates, records.ESTIMATES)),
        records.frame_of(tests, records.TESTS),
        tuple(
            named_notes(
                plan,
                {one: (*one.model.notes, *one.notes(), *_trial_notes(plan, one)) for one in pairs},
            )
        ),
    )


def _estimated(plan: Plan, number: int) -> Estimated:
    return estimate_pair(Models.of_pair(plan, plan.pair(number)))


def named_notes(plan: Plan, each: Mapping[Estimated, Sequence[Note]]) -> Iterator[Note]:
    """A note that is not true of every pair names those that it is true of."""
    for note in distinct(*each.values()):
        names = [plan.name_of(found.pair) for found, notes in each.items() if note in notes]
        is_common = len(names) == plan.size
        yield note if is_common else Note(note.code, f"For {listing(names)}: {note.text}")


def _trial_notes(plan: Plan, found: Estimated) -> Iterator[Note]:
    """Arms that may not be compared as their codes meant, or as they were randomised."""
    request, levels = plan.request, list(found.sizes)
    exposure = plan.numbered_arms.get(found.pair.exposure, found.pair.exposure)
    if not request.randomised or not isinstance(exposure, Name):
        return
    name = exposure.name
    if leaves_some_out(found):
        message = (
            "If rows were left out for anything that happened after randomisation, the arms that "
            "remain may differ in more than their treatment."
        )
        yield Note("trial_exclusions", message)
    if found.pair.exposure in plan.numbered_arms:
        message = (
            f"The values of {name} are compared as arms, each with {levels[0]}. For the slope of "
            f"a dose, add {use_of('per', f'{name}=1')}."
        )
        yield Note("numbered_arms", message)
    elif not (levels or exposure in plan.per or has_two_values(found.model.fit, exposure)):
        message = (
            f"{name} is a number, so its effect is a slope, as for a dose. To compare arms, use "
            f"{use_of('exposure', f'factor({spell(exposure)})')}."
        )
        yield Note("arms_as_slope", message)
    controls = [level for level in levels if level.casefold() in _CONTROLS]
    if controls and levels[0] not in controls and name not in plan.selection.references:
        message = (
            f"Arms are compared with the first, '{levels[0]}'. If '{controls[0]}' is the control, "
            f"add {use_of('reference', f'{name}={controls[0]}')}."
        )
        yield Note("control_not_reference", message)


def _wide(plan: Plan) -> Study:
    """A pair that cannot be fitted has a line with no numbers, and the others go on."""
    waiting, estimates, tests = np.ones(plan.size, bool), [], []
    with one_blas_thread():
        panels = list(screen(plan))
    for screened in panels:
        waiting[screened.done] = False
        estimates.append(screened.estimates)
        tests.append(screened.tests)
    lines: list[records.Record] = []
    test_lines: list[records.Record] = []
    refusals: dict[int, SlopewiseError] = {}
    for number in np.flatnonzero(waiting).tolist():
        try:
            found = _estimated(plan, number)
            _require_reference(found)
        except SlopewiseError as refusal:
            refusals[number], pair = refusal, plan.pair(number)
            lines.append({**pair.names, "pair": number, "model": pair.last})
        else:
            lines += (line | {"pair": number} for line in records.estimate_records(found))
            test_lines += (line | {"pair": number} for line in records.test_records(found))
    if len(refusals) == plan.size:
        raise refusals[0]
    every = _in_order(estimates, lines, records.ESTIMATES)
    main = every.filter(records.is_main(plan) & pl.col("n").is_not_null())
    leading = _estimated(plan, main["pair"][main["p_value"].arg_min() or 0])
    if not main["p_value"].count():
        reasons = " ".join(note.text for note in (*leading.notes(), *leading.model.notes))
        raise SlopewiseError(f"None of these models gives a test. {reasons}".strip(), "adjust")
    return Study(
        plan,
        [leading],
        records.with_multiplicity(plan, every.drop("pair")),
        _in_order(tests, test_lines, records.TESTS).drop("pair"),
        distinct(_wide_notes(plan, leading, main["n"], refusals)),
    )


def _require_reference(found: Estimated) -> None:
    """In a file of estimates, nothing would show that one pair has another reference."""
    fit = found.model.fit
    for variable, tally in fit.tally.levels.items():
        if variable.node == found.pair.exposure:
            first = variable.ordered(tally.ranks, fit.design.mask.selection)[0]
            if first not in found.sizes:
                message = f"No row is left at '{first}', which the other levels are compared with."
                raise SlopewiseError(message, "reference")


def _in_order(
    frames: Iterable[pl.DataFrame], lines: Iterable[records.Record], schema: pl.Schema
) -> pl.DataFrame:
    own = records.frame_of(lines, pl.Schema({**schema, "pair": pl.Int64()}))
    every = pl.concat([own, *frames], how="diagonal")
    return every.sort("pair", maintain_order=True).fill_nan(None)


def _wide_notes(
    plan: Plan, leading: Estimated, sizes: pl.Series, refusals: Mapping[int, SlopewiseError]
) -> Iterator[Note]:
    yield from plan.source.notes
    common = {"rows_filtered", "zero_weights", "few_clusters", plan.request.weight_kind}
    yield from (note for note in leading.model.notes if note.code in common)
    tally, (fewest, most) = leading.model.fit.tally, sizes.sort()[[0, -1]]
    if fewest < (total := tally.n + tally.dropped):
        used = f"{fewest:,}" if fewest == most else f"from {fewest:,} to {most:,}"
        yield Note("rows_missing", f"Each model uses its own complete rows: {used} of {total:,}.")
    if refusals:
        names = [plan.name_of(plan.pair(number)) for number in refusals]
        reason = next(iter(refusals.values())).text.splitlines()[0]
        message = f"There is no estimate for {listing(names)}. For {names[0]}: {reason}"
        yield Note("not_estimated", message)
