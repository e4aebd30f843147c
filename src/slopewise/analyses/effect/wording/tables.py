"""The tables of a paper: models side by side, a trial's outcomes, and subgroups."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from slopewise.analyses.effect.cohort import Arm, leaves_some_out
from slopewise.analyses.effect.contrasts import Column
from slopewise.analyses.effect.study import Study
from slopewise.analyses.effect.wording.voice import Voice, in_full
from slopewise.design.census import Numbers
from slopewise.document.blocks import Spanner, Table
from slopewise.document.numbers import ABSENT, fixed, p_value, percent
from slopewise.effects.estimates import exists
from slopewise.formula.logarithms import before_log
from slopewise.formula.syntax import Node
from slopewise.prose.effect_rows import unlogged
from slopewise.prose.labels import unit
from slopewise.prose.phrases import in_words
from slopewise.prose.table_one import mean_and_sd
from slopewise.prose.tables import level_name, sentence

Row = list[str]

P_COLUMNS = {"p_value": "p", "p_dunnett": "Dunnett p", "p_holm": "Holm p", "p_fdr": "FDR p"}
_P_NOTES = {
    "p_dunnett": "Dunnett p allows for comparing each arm with the reference.",
    "p_holm": "Holm p and FDR p (false discovery rate) allow for {} comparisons.",
}


def main_lines(study: Study, voice: Voice) -> list[dict[str, Any]]:
    """The pair's own estimates in the last model, with their adjusted p-values."""
    own = study.main.filter(**voice.found.pair.names)
    return own.with_columns(pl.col(pl.Float64).fill_null(float("nan"))).to_dicts()


def models_table(study: Study, voices: Sequence[Voice], with_tests: bool = True) -> Table:
    """One pair has its p-values under each model. Several have the last model's at the side."""
    first, several = voices[0], len(voices) > 1
    keys = _p_keys(study) if several and with_tests else []
    compared = {tuple(voice.comparisons) for voice in voices}
    is_brief = several and all(len(v.comparisons) == 1 and not v.found.grouped for v in voices)
    says_once = is_brief and len(compared) == 1 == len(study.plan.exposures)
    rows: list[Row] = []
    for voice in voices:
        tests = iter([[p_value(line[k]) for k in keys] for line in main_lines(study, voice)])
        heading = _heading(voice, voices)
        if is_brief:
            heading += "" if says_once else f", {voice.comparisons[0]}"
            cells = (voice.cell(column.estimates[0]) for column in voice.found.columns)
            rows.append([heading, f"{voice.found.n:,}", *cells, *next(tests)])
        else:
            rows += [[heading], *_as_given(voice, tests), *_in_groups(voice, tests)]
    titles, measure = model_titles(first), _measure(voices)
    measure += f" {first.compared()}" if says_once else ""
    spanners = [Spanner(f"{measure} ({level_name(first.words.level)})", 2, len(titles))]
    if keys and titles[1:]:
        spanners.append(Spanner(titles[-1], 2 + len(titles), len(keys)))
    notes = [*adjustment_notes(voices), *_shape_notes(voices), *p_notes(study, keys)]
    header = [_stub(voices), "n", *titles, *(P_COLUMNS[key] for key in keys)]
    caption = sentence(subject_of(voices))
    return _table(header, rows, caption, [*notes, *_errors_notes(voices)], spanners)


def _as_given(voice: Voice, tests: Iterator[Row]) -> Iterator[Row]:
    found = voice.found
    sizes = [f"{n:,}" for n in voice.level_sizes]
    titles = list(voice.titles(voice.levels).values())
    if titles:
        yield [f"  {titles[0]}", sizes[0], *[voice.reference] * len(found.columns)]
    names = titles[1:] or [sentence(voice.rise.text)]
    for k, (name, n) in enumerate(zip(names, sizes[1:] or [f"{found.n:,}"], strict=True)):
        cells = (voice.cell(column.estimates[k]) for column in found.columns)
        yield [f"  {name}", n, *cells, *(side := next(tests))]
    if names[1:] or not side:
        yield _p_row("p overall" if names[1:] else "p value", found.columns)


def _in_groups(voice: Voice, tests: Iterator[Row]) -> Iterator[Row]:
    if (grouped := voice.found.grouped) is None:
        return
    for k, (name, group) in enumerate(zip(voice.group_names, grouped.groups, strict=True)):
        cells = [voice.reference] * len(grouped.columns)
        if k:
            cells = [voice.cell(column.estimates[k - 1], 1) for column in grouped.columns]
        yield [f"  {name}", f"{group.n:,}", *cells, *(next(tests) if k else ())]
    yield _p_row("p for trend", grouped.columns)


def _p_row(name: str, columns: Sequence[Column]) -> Row:
    return [f"  {name}", "", *(p_value((test or some[0]).p_value) for some, test in columns)]


def outcome_table(study: Study, voices: Sequence[Voice]) -> Table:
    """One exposure's arms side by side, with their numbers and effects, as CONSORT asks."""
    first = voices[0]
    notes = [_adjusted_note(voices)] if adjustments(voices) else []
    if any(arm.missing for voice in voices for arm in voice.arms):
        lacking = "or a covariate"
        lacking = "and had it imputed" if first.found.model.fit.tally.imputations else lacking
        notes.append(f"Missing counts those who lack the outcome {lacking}.")
    if any(voice.is_ratio for voice in voices):
        notes.append("Ratios compare geometric means.")
    if study.plan.request.residual_weights:
        notes.append("The means are not weighted.")
    notes += [*p_notes(study, _p_keys(study)), *_errors_notes(voices)]
    rows = [row for voice in voices for row in _outcome_rows(study, voice)]
    header = ["Outcome", *first.titles(first.arm(arm.arm) for arm in first.arms).values()]
    by = first.exposure if study.plan.exposures[1:] else "arm"
    return _table(header, rows, f"Outcomes by {by}", notes)


def _outcome_rows(study: Study, voice: Voice) -> Iterator[Row]:
    arms, found = voice.arms, voice.found

    def row(name: str, cells: Iterable[str], reference: str = "") -> Row:
        """An arm that has nobody left to analyse has no cell among them."""
        by_arm = dict(zip(voice.levels, [reference, *cells], strict=False))
        return [f"  {name}", *(by_arm.get(arm.arm, ABSENT) for arm in arms)]

    yield [voice.capitalised(voice.titled_outcome)]
    counted = "Not excluded" if leaves_some_out(found) else "Randomised"
    counted = "Observations" if study.plan.request.cluster else counted
    yield [f"  {counted}, n", *(f"{arm.randomised:,}" for arm in arms)]
    yield ["  Analysed, n", *(f"{arm.analysed:,}" for arm in arms)]
    yield ["  Missing, n", *(f"{arm.missing:,}" for arm in arms)]
    mean = "Geometric mean (geometric SD)" if voice.is_ratio else "Mean (SD)"
    kind = "ratio" if voice.is_ratio else "difference"
    if voice.words.is_probability:
        mean, kind = "Proportion", "difference, percentage points"
    yield [f"  {mean}", *(arm_mean(voice, arm) for arm in arms)]
    kind = f"adjusted {kind}" if voice.adjusted_for(found.pair.last) else kind
    effects = map(voice.cell, found.columns[-1].estimates)
    yield row(f"{sentence(kind)} ({level_name(voice.words.level)})", effects, voice.reference)
    for key in _p_keys(study):
        name = "p value" if key == "p_value" else P_COLUMNS[key]
        yield row(name, (p_value(line[key]) for line in main_lines(study, voice)))


def arm_mean(voice: Voice, arm: Arm) -> str:
    """'3.45 (0.51)'"""
    if not arm.analysed:
        return ABSENT
    if voice.words.is_probability:
        return percent(arm.mean, 1)
    scale = max((one.sd for one in voice.arms if exists(one.sd)), default=0)
    if not voice.is_ratio:
        return "{} ({})".format(*mean_and_sd(Numbers(2, mean=arm.mean, squares=arm.sd**2), scale))
    mean, spread, typical = unlogged(voice.words, [arm.mean, arm.sd, voice.arms[0].mean]).tolist()
    shown = mean_and_sd(Numbers(mean=mean), (typical if exists(typical) else mean) * scale)[0]
    return f"{shown} ({fixed(spread, 2)})"


def subgroup_table(voice: Voice) -> Table:
    found, count = voice.found, len(voice.comparisons)
    rows = [["All", f"{found.n:,}", *map(voice.cell, found.columns[-1].estimates)]]
    for split in found.subgroups:
        name, titles, _ = voice.split(split)
        test = p_value(split.interaction.p_value)
        rows.append([voice.capitalised(name), *[""] * (count + 1), test])
        for level, n in split.sizes.items():
            rows.append([f"  {titles[level]}", f"{n:,}", *map(voice.cell, split.estimates[level])])
    notes = [_adjusted_note([voice])] if voice.adjusted_for(found.pair.last) else []
    notes.append(
        f"Only the test of interaction says whether the {voice.relation} differs between subgroups."
    )
    measure = f"{voice.heading} ({level_name(voice.words.level)})"
    comparisons = voice.comparisons if voice.levels else [sentence(voice.rise.text)]
    return _table(
        ["Subgroup", "n", *comparisons, "p for interaction"],
        rows,
        f"{sentence(subject_of([voice]))}, by subgroup",
        [*notes, *_errors_notes([voice])],
        [Spanner(measure, 2, count)],
    )


def model_titles(voice: Voice) -> list[str]:
    pair = voice.found.pair
    if voice.plan.baselines:
        return [f"Model {k}" for k in range(pair.last + 1)] if pair.last else ["Adjusted"]
    if pair.last == 1:
        return ["Crude", "Adjusted"]
    return ["Crude", *(f"Model {k + 1}" for k in range(pair.last))]


def adjustment_notes(voices: Sequence[Voice]) -> Iterator[str]:
    """What each model is adjusted for."""
    first, pair = voices[0], voices[0].found.pair
    if "Adjusted" in model_titles(first):
        yield _adjusted_note(voices)
        return
    if first.plan.baselines:
        yield f"Model 0 is adjusted for {baseline_name(voices)}."
    for number, step in enumerate(pair.steps, 1):
        also = "adds" if number > 1 or first.plan.baselines else "is adjusted for"
        yield f"Model {number} {also} {in_full(first.names(step))}."


def baseline_name(voices: Sequence[Voice]) -> str:
    plan = voices[0].plan
    baselines = set(plan.baselines if plan.is_wide else (v.found.pair.baseline for v in voices))
    if None not in baselines:
        return voices[0].baseline if len(baselines) == 1 else "the outcome at baseline"
    if plan.is_wide:
        return "any baseline value"
    own = {v.outcome: None for v in voices if v.found.pair.baseline}
    return f"the outcome at baseline ({in_full(own)} only)"


def adjustments(voices: Sequence[Voice]) -> list[str]:
    """Of the last model, in words that suit every pair."""
    first = voices[0]
    if len(voices) == 1 and not first.plan.is_wide:
        return first.adjusted_for(first.found.pair.last)
    names = first.names(term for step in first.plan.steps for term in step)
    if not first.plan.baselines:
        return names
    return [*names, baseline_name(voices)]


def p_notes(study: Study, keys: Iterable[str]) -> list[str]:
    count = study.main["p_value"].count()
    return [_P_NOTES[key].format(in_words(count)) for key in keys if key in _P_NOTES]


def _p_keys(study: Study) -> list[str]:
    return [key for key in P_COLUMNS if key in study.estimates.columns]


def _adjusted_note(voices: Sequence[Voice]) -> str:
    return f"Adjusted for {in_full(adjustments(voices))}."


def _shape_notes(voices: Sequence[Voice]) -> Iterator[str]:
    if grouped := voices[0].found.grouped:
        yield f"Q1 to Q{len(grouped.groups)} are quantile groups, each with its range."
        yield "The trend test gives each observation its group's median."
    if any(voice.is_ratio for voice in voices) and voices[1:]:
        yield "Ratios compare geometric means."


def _errors_notes(voices: Sequence[Voice]) -> list[str]:
    notes: Mapping[str | None, Voice] = {v.found.model.errors_note: v for v in reversed(voices)}
    if len(notes) == 1:
        return [note for note in notes if note]
    return [
        f"For {v.title}: {v.found.model.errors_note}" for v in voices if v.found.model.errors_note
    ]


def _heading(voice: Voice, voices: Sequence[Voice]) -> str:
    plan, parts = voice.plan, []
    if plan.outcomes[1:] and voice.is_ratio:
        is_mixed = not all(other.is_ratio for other in voices)
        parts.append(f"{voice.outcome} (ratio)" if is_mixed else voice.outcome)
    elif plan.outcomes[1:] and voice.words.is_probability:
        parts.append(f"{voice.outcome} ({voice.units})")
    elif plan.outcomes[1:]:
        parts.append(voice.titled_outcome)
    if len(plan.exposures) > 1 or not parts:
        exposure = before_log(voice.found.pair.exposure)
        units = unit(exposure, plan.naming) if voice.found.grouped else ""
        parts.append(f"{voice.exposure} ({units})" if units else voice.exposure)
    return voice.capitalised(": ".join(parts))


def _stub(voices: Sequence[Voice]) -> str:
    plan = voices[0].plan
    if len(plan.outcomes) == 1:
        return "Exposure"
    return "Outcome" if len(plan.exposures) == 1 else "Outcome and exposure"


def subject_of(voices: Sequence[Voice]) -> str:
    """'association of smoking with birth weight'"""
    first = voices[0]
    outcome = _named([voice.outcome for voice in voices], first.plan.outcomes, "outcomes", first)
    exposure = _named([v.exposure for v in voices], first.plan.exposures, "exposures", first)
    plural = "s" if voices[1:] or first.plan.is_wide else ""
    if not first.plan.request.randomised:
        return f"association{plural} of {exposure} with {outcome}"
    if len({v.exposure for v in voices}) == 1 and len(first.levels) == 2 and first.levels_speak:
        exposure = first.levels[1]
    return f"effect{plural} of {exposure} on {outcome}"


def _named(names: Sequence[str], nodes: Sequence[Node], noun: str, voice: Voice) -> str:
    """One or two by name, and more by their number."""
    names = list(dict.fromkeys(names))
    if voice.plan.is_wide and nodes[1:]:
        return f"{len(nodes):,} {noun}"
    return f"{len(names):,} {noun}" if names[2:] else " and ".join(names)


def _measure(voices: Sequence[Voice]) -> str:
    if len(voices[0].plan.outcomes) == 1:
        return voices[0].heading
    if len({voice.kind for voice in voices}) == 1:
        return sentence(voices[0].kind)
    return "Difference or ratio" if any(voice.is_ratio for voice in voices) else "Difference"


def _table(
    header: Row,
    rows: Sequence[Row],
    caption: str,
    notes: Iterable[str],
    spanners: Sequence[Spanner] = (),
) -> Table:
    full = [[*row, *[""] * (len(header) - len(row))] for row in rows]
    align, footnote = "l" + "r" * (len(header) - 1), " ".join(notes) or None
    return Table(header, full, align, caption, footnote=footnote, spanners=spanners)
