"""The Finding: the fullest wording of the answer that fits in four lines, with any warning."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from slopewise.analyses.effect.checking import Checked
from slopewise.analyses.effect.shapes import Curve
from slopewise.analyses.effect.study import Study
from slopewise.analyses.effect.wording.leading import discoveries, pairs_estimated
from slopewise.analyses.effect.wording.tables import adjustments, main_lines
from slopewise.analyses.effect.wording.voice import Voice
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.wording.checks import check_headline
from slopewise.document.blocks import single_stops
from slopewise.document.numbers import brief, p_equals
from slopewise.effects.estimates import exists
from slopewise.notes import listing
from slopewise.prose.finding import basis_of, fits
from slopewise.prose.tables import sentence

_MOST_QUOTED = 3


class Finding(NamedTuple):
    text: str
    warning: str

    @property
    def whole(self) -> str:
        return single_stops(f"{self.text} {self.warning}".strip())


def finding_of(study: Study, voices: Sequence[Voice], checked: Checked, caution: str) -> Finding:
    """What is said of the adjusters gives way first, then the warning's details, then the rest."""
    if study.plan.is_wide:
        answers = _of_thousands(study, voices[0])
    else:
        answers = _of_several(study, voices) if voices[1:] else _of_one(study, voices[0])
    warnings = [caution] if caution else list(_warnings(voices, checked))
    adjusted = list(_adjusted(voices))
    tally = min((voice.found.model.fit.tally for voice in voices), key=lambda tally: tally.n)
    bases = [""] if study.plan.is_wide else basis_of(study.plan.request, tally)
    wordings = (
        Finding(f"{answer.replace(_ADJUSTED, clause)} {basis}".strip(), warning)
        for answer in answers
        for warning, clause, basis in product(warnings, adjusted, bases)
    )
    last_resort = Finding("The estimates are in the table below.", warnings[-1])
    return next((finding for finding in wordings if fits(*finding)), last_resort)


# Stands in an answer for the clause on adjustment. No column's name can hold it.
_ADJUSTED = "\0"


def _adjusted(voices: Sequence[Voice]) -> Iterator[str]:
    if names := adjustments(voices):
        yield f", adjusted for {listing(names)}"
        yield ", after adjustment"
    else:
        yield "" if voices[0].plan.request.randomised else ", before any adjustment"


def _warnings(voices: Sequence[Voice], checked: Checked) -> Iterator[str]:
    doubted = {
        v: text for v in voices if v.found in checked if (text := check_headline(checked[v.found]))
    }
    if not doubted:
        yield ""
        return
    if voices[0].plan.size == 1:
        yield doubted[voices[0]]
    if not (serious := [voice for voice in doubted if _is_serious(checked[voice.found])]):
        yield "The checks found a problem, but this holds: see below."
        return
    if voices[0].plan.size > 1:
        names = listing((voice.title for voice in serious), most=_MOST_QUOTED)
        yield f"But the checks put the result for {names} in doubt: see below."
    elif problems := checked[voices[0].found].assessment.problems:
        names = listing(problem.replace("_", " ") for problem in problems)
        yield f"But the checks question {names}: see below."
    yield "But the checks raise a doubt: see below."


def _is_serious(checks: Checks) -> bool:
    """Anything but problems whose refits leave the answer as it was."""
    if checks.limit or checks.fragile or any(n.code == "missing_code" for n in checks.notes):
        return True
    return not checks.sensitivities or any(one.matters for one in checks.sensitivities)


def _of_one(study: Study, voice: Voice) -> Iterator[str]:
    found = voice.found
    estimates = found.columns[-1].estimates
    if not any(exists(one.estimate) for one in estimates):
        yield f"The data cannot tell {voice.exposure} from the terms adjusted for."
        return
    if found.curve and voice.is_clear(found.curve.nonlinearity.p_value):
        yield from _of_curve(voice, found.curve)
        return
    if estimates[1:]:
        overall = f" (overall {p_equals(found.p_value)})" if exists(found.p_value) else ""
        claim = f"{_claim(voice)}{_ADJUSTED}{overall}."
        answers = [f"{claim} {_contrasts(voice)}"] if len(estimates) <= _MOST_QUOTED else []
        answers.append(claim)
    else:
        size = f"{voice.kind} {voice.phrase(estimates[0])}"
        is_said = voice.levels and voice.plan.request.randomised
        compared = "" if is_said else f" {voice.compared(named=False)}"
        answers = [f"{_claim(voice)}{_ADJUSTED}: {size}{compared}."]
        answers.append(f"{sentence(size)} {voice.compared(named=False)}{_ADJUSTED}.")
    for answer, rider in product(answers, _riders([voice])):
        yield f"{answer} {rider}".strip()


def _of_curve(voice: Voice, curve: Curve) -> Iterator[str]:
    """One slope would misdescribe it, so the curve's two ends take its place."""
    exposure, test = voice.found.pair.exposure, p_equals(curve.nonlinearity.p_value)
    subject = (
        f"{voice.relation} of {voice.exposure} {'on' if voice.plan.request.randomised else 'with'}"
    )
    claim = f"The {subject} {voice.outcome} is curved{_ADJUSTED} (non-linearity {test})."
    ends = (
        f"{voice.phrase(curve.at_knots[k], 1, '')} at {voice.value(exposure, curve.knots[k])}"
        for k in (0, -1)
    )
    median = voice.value(exposure, curve.median)
    sizes = f"Against the median, {median}, the {voice.kind} is {listing(ends)}."
    for answer, rider in product([f"{claim} {sizes}", claim], _riders([voice], with_bends=False)):
        yield f"{answer} {rider}".strip()


def _claim(voice: Voice) -> str:
    """Only a randomised exposure is said to change anything."""
    found, exposure, outcome = voice.found, voice.exposure, voice.outcome
    is_clear, is_trial = voice.is_clear(found.p_value), voice.plan.request.randomised
    if not exists(found.p_value):
        return f"There is no test of {exposure} against {outcome}"
    rises = found.columns[-1].estimates[0].estimate > 0
    if is_trial and len(voice.levels) == 2:
        control, treated = map(voice.arm, voice.levels)
        if is_clear:
            return f"Compared with {control}, {treated} {'raises' if rises else 'lowers'} {outcome}"
        claim = f"{treated} changes {outcome} compared with {control}"
    elif is_trial:
        claim = f"{exposure} affects {outcome}"
    elif found.curve and not is_clear and voice.is_clear(found.curve.test.p_value):
        return f"There is no clear straight-line association of {exposure} with {outcome}"
    else:
        claim = f"{exposure} is associated with {outcome}"
    return f"There is {voice.words.evidence(found.p_value)} that {claim}"


def _contrasts(voice: Voice) -> str:
    named = voice.arm if voice.plan.request.randomised else str
    each = zip(voice.levels[1:], voice.found.columns[-1].estimates, strict=True)
    sizes = (f"{voice.phrase(one, test='')} for {named(level)}" for level, one in each)
    return f"Against {named(voice.levels[0])}, the {voice.kind} is {listing(sizes)}."


def _riders(voices: Sequence[Voice], with_bends: bool = True) -> Iterator[str]:
    """What one number hides: a bend, or an effect that depends on something else."""
    first, curves = voices[0], [voice.found.curve for voice in voices if with_bends]
    is_bent = any(curve and first.is_clear(curve.nonlinearity.p_value) for curve in curves)
    moderators = [
        (voice.split(split).name, split.interaction.p_value)
        for voice in voices
        for split in voice.found.subgroups
    ]
    moderators += [("the baseline", v.found.slopes.test.p_value) for v in voices if v.found.slopes]
    clear = {name: p for name, p in moderators if first.is_clear(p)}
    parts = ["is curved"] if is_bent else []
    parts += [f"may vary with {listing(clear, most=_MOST_QUOTED)}"] if clear else []
    if not parts:
        yield ""
    elif voices[1:]:
        yield f"At least one {first.relation} {' or '.join(parts)}."
    else:
        if len(clear) == 1:
            yield f"The {first.relation} {parts[-1]} (interaction {p_equals(*clear.values())})."
        yield f"The {first.relation} {parts[-1]}."


def _of_several(study: Study, voices: Sequence[Voice]) -> Iterator[str]:
    clear = [v for v in voices if any(v.is_clear(x["p_holm"]) for x in main_lines(study, v))]
    claim = _share(voices[0], len(clear), len(voices))
    lead = f"With Holm's correction, {claim}{_ADJUSTED}"
    answers = [f"{lead}: {listing(voice.title for voice in clear)}."] if clear else []
    if len(clear) == 1 and len(estimates := clear[0].found.columns[-1].estimates) == 1:
        holm = f"Holm {p_equals(main_lines(study, clear[0])[0]['p_holm'])}"
        size = f"{clear[0].phrase(estimates[0], test=holm)} {clear[0].compared(named=False)}"
        answers.insert(0, f"{answers[0][:-1]}, with a {clear[0].kind} of {size}.")
    for answer, rider in product([*answers, f"{lead}."], _riders(voices)):
        yield f"{answer} {rider}".strip()


def _of_thousands(study: Study, voice: Voice) -> Iterator[str]:
    count, rate = discoveries(study, "p_fdr"), brief(100 * (1 - voice.words.level))
    claim = _share(voice, count, pairs_estimated(study))
    lead = f"At a false discovery rate of {rate}%, {claim}{_ADJUSTED}."
    if count:
        strict = discoveries(study, "p_holm")
        holm = f"Holm's correction leaves {format(strict, ',') if strict else 'none'}."
        yield f"{lead} {holm} The clearest is {voice.title}."
    yield lead


def _share(voice: Voice, count: int, total: int) -> str:
    """'age is associated with 2 of 4 outcomes'"""
    plan, is_trial = voice.plan, voice.plan.request.randomised
    share = f"{count:,} of {total:,}" if count else f"any of the {total:,}"
    share = {(0, 2): "either of the two", (2, 2): "both"}.get((count, total), share)
    if len(plan.exposures) == 1:
        subject = voice.exposure
        if is_trial and len(voice.levels) == 2:
            subject = "{1}, compared with {0},".format(*map(voice.arm, voice.levels))
        claim = f"{subject} {'affects' if is_trial else 'is associated with'} {share} outcomes"
    elif len(plan.outcomes) == 1:
        verb = "is affected by" if is_trial else "is associated with"
        claim = f"{voice.outcome} {verb} {share} exposures"
    else:
        evidence = "evidence" if count else "no clear evidence"
        return f"there is {evidence} of {share} {voice.relation}s"
    return claim if count else f"there is no clear evidence that {claim}"
