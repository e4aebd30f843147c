"""A paper's Results, in the past tense."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from slopewise.analyses.effect.checking import Checked
from slopewise.analyses.effect.cohort import leaves_some_out
from slopewise.analyses.effect.study import Study
from slopewise.analyses.effect.wording.leading import discoveries, pairs_estimated
from slopewise.analyses.effect.wording.methods import GROUP_NAMES
from slopewise.analyses.effect.wording.tables import adjustments, arm_mean, main_lines
from slopewise.analyses.effect.wording.voice import Voice, in_full
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.checks.sensitivity import Sensitivity
from slopewise.analyses.linear.report.diagnostics import dropped_sentences
from slopewise.analyses.linear.report.paper import check_sentences
from slopewise.document.numbers import brief, p_equals
from slopewise.effects.estimates import Estimate, exists
from slopewise.formula.logarithms import before_log
from slopewise.notes import counted
from slopewise.prose.labels import unit
from slopewise.prose.paper_results import sample_sentence
from slopewise.prose.phrases import in_words
from slopewise.prose.tables import sentence
from slopewise.prose.wording import with_unit
from slopewise.results.passages import NEW_PARAGRAPH, Cite

_MOST_QUOTED = 6
_ADJUSTED_P = {"p_value": "", "p_dunnett": "Dunnett ", "p_holm": "Holm-adjusted "}


class Exhibits(NamedTuple):
    """The captions of the tables and figures that Results cites. The last two are by pair."""

    sample: str | None
    estimates: Sequence[str | None]
    curves: Mapping[Voice, str]
    subgroups: Mapping[Voice, str]


def result_passage(
    study: Study, voices: Sequence[Voice], checked: Checked, exhibits: Exhibits
) -> Iterator[str | Cite]:
    """A paragraph on the sample, one for each pair, and one on the checks."""
    first = voices[0]
    if study.plan.is_wide:
        yield from _of_thousands(study, first)
        yield from _for_each(voices, checked, lambda _, checks: dropped_sentences(checks))
    else:
        analysed = {tuple(_analysed(voice, "Each analysis")) for voice in voices}
        is_shared = len(analysed) == 1 and len(voices) > 1
        yield from _sample(voices)
        yield from analysed.pop() if is_shared else ()
        yield from _for_each(voices, checked, lambda _, checks: dropped_sentences(checks))
        yield Cite([exhibits.sample], "Characteristics of the sample are given in")
        for voice in voices:
            yield NEW_PARAGRAPH
            yield from () if is_shared else _analysed(voice, f"The analysis of {voice.outcome}")
            yield from _arms(voice)
            yield from _estimates(study, voice)
            yield Cite(exhibits.estimates)
            yield from _groups(voice)
            yield from curve_sentences(voice)
            yield Cite([exhibits.curves.get(voice)])
            yield from baseline_sentences(voice)
            if voice.found.subgroups and not voices[1:]:
                yield NEW_PARAGRAPH
            yield from _subgroups(voice)
            yield Cite([exhibits.subgroups.get(voice)])
    if count := study.tests.filter(kind="interaction").height:
        many = f"; the {in_words(count)} tests were not adjusted for multiplicity" * (count > 1)
        yield f"Subgroup estimates should be read only with their tests of interaction{many}."
    if not study.plan.is_wide:
        yield NEW_PARAGRAPH
    yield from _for_each(
        voices, checked, lambda voice, checks: check_sentences(checks, partial(_refitted, voice))
    )


def _sample(voices: Sequence[Voice]) -> Iterator[str]:
    first = voices[0]
    fit = first.found.model.fit
    if first.arms and len(first.plan.exposures) == 1:
        count = sum(arm.randomised for arm in first.arms)
        shares = in_full(f"{arm.randomised:,} to {first.arm(arm.arm)}" for arm in first.arms)
        lead = "After the exclusions in Methods" if leaves_some_out(first.found) else "In all"
        if first.plan.request.cluster:  # a row may be one visit, or one of a randomised ward
            yield f"{lead}, there were {counted(count, 'observation')}, assigned {shares}."
        elif leaves_some_out(first.found):
            yield f"{lead}, {counted(count, 'participant')} remained, assigned {shares}."
        else:
            yield f"{lead}, {counted(count, 'participant')} were randomised: {shares}."
    elif len({voice.found.n for voice in voices}) == 1:
        yield sample_sentence(fit)
    else:
        sizes = in_full(f"{voice.found.n:,} for {voice.title}" for voice in voices)
        yield f"Of {fit.n + fit.tally.dropped:,} observations, the analysis included {sizes}."


def _analysed(voice: Voice, analysis: str) -> Iterator[str]:
    arms = [arm for arm in voice.arms if arm.analysed]
    if voice.found.model.fit.tally.imputations and any(arm.missing for arm in arms):
        shares = in_full(f"{arm.missing:,} assigned to {voice.arm(arm.arm)}" for arm in arms)
        yield f"Values of {voice.outcome} were imputed for {shares}."
    elif arms and any(arm.missing for arm in voice.arms):
        where = "remaining with" if leaves_some_out(voice.found) else "assigned to"
        shares = in_full(
            f"{arm.analysed:,} of the {arm.randomised:,} {where} {voice.arm(arm.arm)}"
            for arm in voice.arms
        )
        yield f"{analysis} included {shares}; the others had missing values."


def _arms(voice: Voice) -> Iterator[str]:
    if not (arms := [arm for arm in voice.arms if arm.analysed]):
        return
    units = unit(before_log(voice.found.pair.outcome), voice.plan.naming)
    spread = "geometric SD" if voice.is_ratio else "SD"

    def mean(text: str) -> str:
        value, _, sd = text.partition(" (")
        return (
            f"{with_unit(value, units)} ({spread} {sd}"
            if sd[:1].isdigit()
            else with_unit(value, units)
        )

    means = (f"{mean(arm_mean(voice, arm))} with {voice.arm(arm.arm)}" for arm in arms)
    yield f"{sentence(voice.words.mean)} was {in_full(means)}."


def _estimates(study: Study, voice: Voice) -> Iterator[str]:
    found = voice.found
    names, lines = voice.adjusted_for(found.pair.last), main_lines(study, voice)
    is_trial, is_alone = voice.plan.request.randomised, voice.plan.size == 1
    last = _sizes(voice, found.columns[-1].estimates, [_tests(line) for line in lines])
    lead = f"After adjustment for {in_full(names)}," if names else ""
    if is_trial and len(voice.levels) == 2:
        control, treated = map(voice.arm, voice.levels)
        size = voice.phrase(found.columns[-1].estimates[0], test=_tests(lines[0]))
        kind = f"{'an adjusted' if names else 'a'} {voice.kind}"
        yield f"Compared with {control}, the effect of {treated}, as {kind}, was {size}."
    elif is_trial:
        kind = f"{'an adjusted' if names else 'a'} {voice.kind}"
        of = f" of {voice.exposure}" if voice.plan.exposures[1:] else ""
        yield f"The effect{of} on {voice.outcome}, as {kind}, was {last}."
    elif names and is_alone and found.pair.last and not found.pair.baseline:
        crude = _sizes(voice, found.columns[0].estimates, [""] * len(lines))
        yield f"Before adjustment, the {voice.measure} was {crude}."
        brief_last = _sizes(voice, found.columns[-1].estimates, [_tests(x) for x in lines], False)
        yield f"{lead} it was {brief_last}."
    elif is_alone:
        yield sentence(f"{lead} the {voice.measure} was {last}.".strip())
    else:
        yield f"The {'adjusted ' * bool(names)}{voice.measure} was {last}."
    if (test := found.columns[-1].test) and exists(test.p_value):
        between = "arms" if is_trial else f"categories of {voice.exposure}"
        evidence = f"{voice.words.evidence(test.p_value)} of a difference between {between}"
        yield f"Overall, there was {evidence} ({p_equals(test.p_value)})."


def _tests(line: Mapping[str, float]) -> str:
    given = ((name, line[key]) for key, name in _ADJUSTED_P.items() if key in line)
    return "; ".join(f"{name}{p_equals(p)}" for name, p in given if exists(p))


def _sizes(
    voice: Voice, estimates: Sequence[Estimate], tests: Sequence[str], in_words: bool = True
) -> str:
    """Each estimate with what it compares, which a lone one needs only `in_words`."""
    if len(estimates) > _MOST_QUOTED:
        return f"as tabulated for the {len(voice.levels):,} levels of {voice.exposure}"
    sizes = [voice.phrase(one, test=test) for one, test in zip(estimates, tests, strict=False)]
    if not sizes[1:]:
        return f"{sizes[0]} {voice.compared()}" if in_words else sizes[0]
    is_trial = voice.plan.request.randomised
    reference, *others = map(voice.arm, voice.levels) if is_trial else voice.levels
    each = in_full(f"{size} for {x}" for size, x in zip(sizes, others, strict=True))
    if not in_words:
        return each
    which = "" if is_trial else f", the reference category of {voice.exposure}"
    return f"{each}, each compared with {reference}{which}"


def _groups(voice: Voice) -> Iterator[str]:
    if (grouped := voice.found.grouped) is None:
        return
    estimates, trend = grouped.columns[-1]
    group = GROUP_NAMES.get(len(grouped.groups), "groups").removesuffix("s")
    test = f"p for trend{p_equals(trend.p_value)[1:]}" if trend and exists(trend.p_value) else ""
    adjusted = "adjusted " * bool(voice.adjusted_for(voice.found.pair.last))
    yield (
        f"For the highest {group} of {voice.exposure} compared with the lowest, the "
        f"{adjusted}{voice.kind} was {voice.phrase(estimates[-1], 1, test)}."
    )


def curve_sentences(voice: Voice) -> Iterator[str]:
    if (curve := voice.found.curve) is None:
        return
    overall, bend = curve.test.p_value, curve.nonlinearity.p_value
    if not exists(overall) or not exists(bend):
        yield "The spline could not be tested."
        return
    exposure, words = voice.found.pair.exposure, voice.words
    link = "and" if voice.is_clear(overall) == voice.is_clear(bend) else "but"
    yield (
        f"With a spline, there was {words.evidence(overall)} of an {voice.relation} "
        f"({p_equals(overall)}) {link} "
        f"{words.evidence(bend)} of non-linearity ({p_equals(bend)})."
    )
    if voice.is_clear(bend):
        ends = (
            f"{voice.phrase(curve.at_knots[k], 1, '')} at the {name} percentile "
            f"({voice.value(exposure, curve.knots[k])})"
            for k, name in ((0, "5th"), (-1, "95th"))
        )
        yield (
            f"Compared with the median {voice.exposure} ({voice.value(exposure, curve.median)}), "
            f"the {voice.kind} was {in_full(ends)}, so one slope describes the "
            f"{voice.relation} only on average."
        )


def baseline_sentences(voice: Voice) -> Iterator[str]:
    slopes, baseline = voice.found.slopes, voice.found.pair.baseline
    if slopes is None or baseline is None or not exists(p := slopes.test.p_value):
        return
    test = f"p for unequal slopes{p_equals(p)[1:]}"
    depended = f"{voice.words.evidence(p)} that the effect depended on {voice.baseline}"
    yield f"There was {depended} ({test})."
    if voice.is_clear(p) and len(slopes.estimates) > 1:
        for name, (at, some) in zip(("lower", "upper"), slopes.estimates.items(), strict=True):
            sizes = _sizes(voice, some, [""] * len(some), in_words=False)
            yield f"At its {name} quartile ({voice.value(baseline, at)}), the effect was {sizes}."


def _subgroups(voice: Voice) -> Iterator[str]:
    """A subgroup's own estimates are quoted only after an interaction that is clear."""
    unclear, relation = [], voice.relation
    for split in voice.found.subgroups:
        (name, _, phrases), p = voice.split(split), split.interaction.p_value
        test = f"p for interaction{p_equals(p)[1:]}"
        if not exists(p):
            yield f"The interaction with {name} could not be tested."
        elif not voice.is_clear(p):
            unclear.append(f"{name} ({test})")
        else:
            sizes = ""
            if len(voice.comparisons) == 1 and len(split.sizes) <= _MOST_QUOTED:
                each = split.estimates.items()
                sizes = in_full(f"{voice.phrase(e[0], test='')} for {phrases[k]}" for k, e in each)
                sizes = f": the {voice.kind} was {sizes}"
            yield f"There was evidence that the {relation} differed by {name} ({test}){sizes}."
    if unclear:
        either = " or ".join(filter(None, [", ".join(unclear[:-1]), unclear[-1]]))
        yield f"There was no clear evidence that the {relation} differed by {either}."


def _of_thousands(study: Study, voice: Voice) -> Iterator[str]:
    plan, total = study.plan, pairs_estimated(study)
    fewest, most = study.main["n"].drop_nulls().sort()[[0, -1]]
    sizes = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    of = "" if total == plan.size else f" of {plan.size:,}"
    yield f"In all, {total:,}{of} {voice.relation}s were estimated, each in {sizes} observations."
    rate, terms = f"{brief(100 * (1 - plan.request.level))}%", adjustments([voice])
    lead = f"After adjustment for {in_full(terms)}, " if terms else "Of these, "
    found, strict = (discoveries(study, key) for key in ("p_fdr", "p_holm"))
    count = f"{found:,} {'was' if found == 1 else 'were'}" if found else "none was"
    holm = f", and {format(strict, ',') if strict else 'none'} by Holm's method" if found else ""
    yield f"{lead}{count} significant at a false discovery rate of {rate}{holm}."
    if found:
        estimates = voice.found.columns[-1].estimates
        size = _sizes(voice, estimates, [_tests(line) for line in main_lines(study, voice)])
        yield f"The least p-value was for {voice.title}, where the {voice.kind} was {size}."
        yield "Having been chosen for its p-value, that estimate is likely to be too large."


def _refitted(voice: Voice, found: Sensitivity) -> str:
    """The exposure's estimate in a sensitivity analysis, if it is still the one coefficient."""
    main, *others = voice.found.columns[-1].estimates
    if others or found.reshapes or len(found.shifts) != 1:
        return ""
    shift, step = found.shifts[0], voice.found.step
    if not math.isclose(step * shift.before.estimate, main.estimate, rel_tol=1e-6):
        return ""
    after = shift.after._replace(
        estimate=step * shift.after.estimate,
        conf_low=step * shift.after.conf_low,
        conf_high=step * shift.after.conf_high,
    )
    adjusted = "adjusted " * bool(voice.adjusted_for(voice.found.pair.last))
    per = "" if voice.levels else f" {voice.rise.text}"
    return f"the {adjusted}{voice.kind} was {voice.phrase(after)}{per}"


def _for_each(
    voices: Sequence[Voice], checked: Checked, say: Callable[[Voice, Checks], Iterable[str]]
) -> Iterator[str]:
    """Pairs whose checks read the same share their sentences."""
    said: dict[tuple[str, ...], list[str]] = {}
    for voice in (voice for voice in voices if voice.found in checked):
        said.setdefault(tuple(say(voice, checked[voice.found])), []).append(voice.title)
    for sentences, titles in said.items():
        own = list(sentences)
        if own and voices[0].plan.size > 1:
            analysis = "analyses" if titles[1:] else "analysis"
            own[0] = f"In the {analysis} of {in_full(titles)}, {_continuing(own[0])}"
        yield from own


def _continuing(text: str) -> str:
    """A sentence as the rest of another. An abbreviation that starts it keeps its capitals."""
    return text[0].lower() + text[1:] if text[1:2].islower() else text
