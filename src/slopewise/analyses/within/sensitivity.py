"""Whether each problem that the checks found changes the conclusion, by refitting."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from slopewise.analyses.within.answers import WithinAnswers
from slopewise.analyses.within.checks import Judgement, judge
from slopewise.analyses.within.model import estimate_within
from slopewise.analyses.within.request import WithinRequest
from slopewise.document.numbers import p_equals
from slopewise.effects.associations import Association
from slopewise.errors import SlopewiseError
from slopewise.prose.intervals import estimate_text
from slopewise.prose.labels import column_labels, label

_LONGEST_HEADLINE = 130
_MOST_CHANGES = 3
_LARGE_SHIFT = 1.0  # standard errors
_LARGE_WIDENING = 1.5


class Remedy(NamedTuple):
    """`changes` is empty if the conclusion holds. `kind` is "curve", "errors" or "row"."""

    kind: str
    checks: tuple[str, ...]
    request: WithinRequest
    title: str
    changes: tuple[str, ...]

    @property
    def message(self) -> str:
        shown = "; ".join(self.changes[:_MOST_CHANGES]) or "the conclusion holds"
        return f"{self.title}, {shown}."


@dataclass(frozen=True, eq=False)
class WithinChecks:
    judgements: dict[str, Judgement]
    remedies: list[Remedy]

    @property
    def problems(self) -> list[str]:
        return [name for name, one in self.judgements.items() if one.verdict == "problem"]

    @property
    def headline(self) -> str:
        mended = {name for remedy in self.remedies for name in remedy.checks}
        change = next((remedy.message for remedy in self.remedies if remedy.changes), "")
        if 0 < len(change) <= _LONGEST_HEADLINE:
            return f"But {change[0].lower()}{change[1:]}"
        if change or set(self.problems) - mended:
            return "But the checks put this in doubt: see below."
        return "This survives the checks: see below." if self.problems else ""


def check_within(answers: WithinAnswers, request: WithinRequest) -> WithinChecks:
    judgements = judge(answers.model, request)
    served: dict[WithinRequest, list[str]] = {}
    for name, one in judgements.items():
        if one.remedy is not None:
            served.setdefault(one.remedy, []).append(name)
    remedies = []
    for changed, names in served.items():
        same_rows = changed.exclude == request.exclude
        try:
            model = estimate_within(changed, answers.model.fit.table if same_rows else None)
        except SlopewiseError:  # the problem then stands unmended
            continue
        kind, title = _described(request, changed, answers.model.unit)
        changes = tuple(_changes(answers, WithinAnswers(model), kind))
        remedies.append(Remedy(kind, tuple(names), changed, title, changes))
    return WithinChecks(judgements, sorted(remedies, key=lambda remedy: not remedy.changes))


def _described(request: WithinRequest, changed: WithinRequest, unit: str) -> tuple[str, str]:
    if changed.formula != request.formula:
        return "curve", "With the curve"
    if changed.exclude != request.exclude:
        return "row", f"Without row {changed.exclude[-1]}"
    return "errors", f"With errors clustered by {unit}" if changed.cluster else "With robust errors"


def _changes(before: WithinAnswers, after: WithinAnswers, kind: str) -> Iterator[str]:
    design, alpha = before.model.fit.design, 1 - before.request.level
    retested = {one.predictor.node: one for one in after.associations}
    for old in before.associations:
        new, name = retested.get(old.predictor.node), label(old.predictor.node, design.naming)
        for subject, was, now in _tests(old, new, name) if new else ():
            if (was < alpha) != (now < alpha):
                evidence = "evidence" if now < alpha else "no clear evidence"
                yield f"there is {evidence} for {subject} ({p_equals(now)})"
    if kind == "curve":
        yield "one slope does not describe the data"
        return
    rows = dict(zip(after.model.terms, after.model.coefficients.rows(), strict=True))
    each = zip(
        before.model.terms, column_labels(design), before.model.coefficients.rows(), strict=True
    )
    for term, name, first in each:
        second = rows.get(term, first)
        moved = abs(second.estimate - first.estimate) > _LARGE_SHIFT * first.std_error
        if moved or second.std_error > _LARGE_WIDENING * first.std_error:
            yield f"{name} is {estimate_text(second)} in place of {estimate_text(first)}"


def _tests(old: Association, new: Association, name: str) -> Iterator[tuple[str, float, float]]:
    yield name, old.test.p_value, new.test.p_value
    if old.interaction and new.interaction:
        yield f"the interaction of {name}", old.interaction.p_value, new.interaction.p_value
