"""Running one analysis of a study, so that a refused question costs only its own answer."""

from collections.abc import Collection, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache

from slopewise.analyses import registry
from slopewise.app.dataset import Dataset
from slopewise.app.forms import key_for, options_for
from slopewise.app.refusals import attempt
from slopewise.document.blocks import Action, Document
from slopewise.errors import SlopewiseError
from slopewise.numerics.threads import one_blas_thread
from slopewise.results.result import Result, is_checkable
from slopewise.study.checking import Checker, Ready
from slopewise.study.mistakes import StudyError
from slopewise.study.settings import Options


@dataclass(frozen=True, eq=False)
class Answer:
    """`entry` is what was run: the analysis without any questions that were refused."""

    entry: Options
    result: Result
    checked: Result
    document: Document

    @property
    def remedies(self) -> list[Action]:
        actions = (block for block in self.document.blocks if isinstance(block, Action))
        return [action for action in actions if action.request != self.result.request]

    def is_replaced_by(self, remedy: Action) -> bool:
        return type(remedy.request) is type(self.result.request)


@dataclass(frozen=True, eq=False)
class Outcome:
    """With no answer and no refusal, too little has been chosen. `flagged` is by question."""

    answer: Answer | None = None
    refusal: StudyError | None = None
    flagged: Mapping[str, StudyError] = field(default_factory=dict)


def outcome_of(dataset: Dataset, entry: Options) -> Outcome:
    @cache
    def run(*dropped: str) -> Answer | StudyError:
        return _answer(dataset, _without(entry, dropped))

    specs = options_for(entry).items()
    asked = [key_for(name) for name, spec in specs if spec.question and key_for(name) in entry]
    flagged: dict[str, StudyError] = {}
    while isinstance(found := run(*flagged), StudyError):
        left = [name for name in asked if name not in flagged]
        if not left:
            return Outcome(refusal=found, flagged=flagged)
        if found.key[-1] in left:
            flagged[str(found.key[-1])] = found
        elif isinstance(model := run(*flagged, *left), StudyError):
            return Outcome(refusal=model, flagged=flagged)
        else:
            causes = (name for name in left if str(run(*flagged, name)) != str(found))
            flagged[next(causes, left[0])] = found
    return Outcome(found, flagged=flagged)


def _without(entry: Options, names: Collection[str]) -> Options:
    return {name: value for name, value in entry.items() if name not in names}


def _answer(dataset: Dataset, entry: Options) -> Answer | StudyError:
    checker = Checker(replace(dataset.study, analyses=(entry,)), dataset.folder, dataset.table)

    def answer() -> Answer:
        if not isinstance(ready := checker.check(0), Ready):
            if ready[0].key[-1] in registry.choose(entry["command"], entry)[0].request.lacks:
                registry.request_from({**entry, "data": dataset.file})  # which says why it does
            raise ready[0]
        if any(one not in (None, ready.request.located) for one in ready.request.inputs):
            raise SlopewiseError("The app reads only the data that you open in it.")
        result = registry.run(*ready)
        checked = result.check() if is_checkable(result) else result
        return Answer(entry, result, checked, checked.document())

    with one_blas_thread() if dataset.is_small else nullcontext():
        found = attempt(answer)
    if isinstance(found, SlopewiseError) and not isinstance(found, StudyError):
        return checker.blamed(found, 0)
    return found
