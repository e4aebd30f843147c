"""The user's work: a study, and where its file is. Every screen is derived from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import blake2s
from pathlib import Path
from typing import Any

from slopewise.analyses.analysis import Analysis, Form
from slopewise.app import entries
from slopewise.app.dataset import Dataset
from slopewise.app.forms import ANALYSES, form_of, offered_as
from slopewise.app.memo import Memo
from slopewise.app.outcomes import Answer, Outcome, outcome_of
from slopewise.app.refusals import attempt
from slopewise.caching import cached_property
from slopewise.errors import SlopewiseError
from slopewise.formula.terms import Terms
from slopewise.study.settings import Options, takes_data
from slopewise.study.study import Study

_BLANK = Study(analyses=({"command": next(iter(ANALYSES.values())).request.command},))
_SPARE_OUTCOMES = 4  # so that a few steps of Undo need no refit


@dataclass(frozen=True)
class Work:
    """The study always has an analysis, and `current` is the one in hand.

    `new_rows` is a file to predict for. `other_sheets` has the work on the workbook's other sheets,
    and `set_aside` what the analysis in hand was before its kind was changed, by command.
    """

    study: Study = _BLANK
    folder: Path | None = None
    current: int = 0
    new_rows: Path | None = None
    other_sheets: tuple["Work", ...] = ()
    set_aside: Mapping[str, Options] = field(default_factory=dict, compare=False)
    memo: Memo = field(default_factory=Memo, compare=False, repr=False)

    def __eq__(self, other: object) -> bool:
        """By its text, since the order of a column's levels counts."""
        return repr(self) == repr(other)

    @cached_property
    def dataset(self) -> Dataset:
        return Dataset(self.study, self.folder, self.memo)

    @property
    def entry(self) -> Options:
        return self.study.analyses[self.current]

    @property
    def kind(self) -> Analysis:
        return offered_as(self.entry)

    @property
    def form(self) -> Form:
        return form_of(self.kind)

    @cached_property
    def model(self) -> Terms | None:
        """The terms of the formula in hand, if they can be read."""
        if self.form.asks_for != "terms" or not (formula := self.entry.get("formula")):
            return None
        found = attempt(lambda: self.dataset.terms(formula))
        return None if isinstance(found, SlopewiseError) else found

    def lacks_data(self, index: int) -> bool:
        needs_data = takes_data(offered_as(self.study.analyses[index]).request)
        return needs_data and (not self.dataset.exists or self.dataset.refusal is not None)

    def outcome(self, index: int | None = None) -> Outcome:
        index = self.current if index is None else index
        entry, most = self.study.analyses[index], len(self.study.analyses) + _SPARE_OUTCOMES
        if self.lacks_data(index) or not entries.is_ready(entry, self.dataset):
            return Outcome()
        untitled = {name: value for name, value in entry.items() if name != "title"}
        return self.memo.recall(
            "outcome", self.stamp(index), lambda: outcome_of(self.dataset, untitled), most
        )

    @property
    def answer(self) -> Answer:
        outcome = self.outcome()
        if outcome.answer is None:
            raise outcome.refusal or SlopewiseError("Finish the analysis first.")
        return outcome.answer

    def stamp(self, index: int | None = None) -> str:
        """It changes whenever an analysis's result may."""
        study = self.study
        entry = {**study.analyses[self.current if index is None else index], "title": None}
        return stamp_of((self.folder, study.data, study.columns, sorted(entry.items())))

    def with_data(self, **settings: Any) -> "Work":
        return replace(self, study=replace(self.study, data=changed(self.study.data, settings)))

    def with_column(self, name: str, **settings: Any) -> "Work":
        key, columns = self.dataset.key_of(name), self.study.columns
        said = changed(columns.get(key, {}), settings)
        return replace(
            self, study=replace(self.study, columns=changed(columns, {key: said or None}))
        )

    def with_entry(self, entry: Options) -> "Work":
        return replace(self, study=self.study.with_analysis(self.current, entry))

    def with_options(self, **settings: Any) -> "Work":
        return self.with_entry(changed(self.entry, settings))

    def with_analyses(self, analyses: tuple[Options, ...]) -> "Work":
        return replace(self, study=replace(self.study, analyses=analyses), set_aside={})


def changed(options: Options, settings: Options) -> dict[str, Any]:
    """A setting of `None` is taken away."""
    return {name: value for name, value in {**options, **settings}.items() if value is not None}


def stamp_of(values: object) -> str:
    return blake2s(ascii(values).encode(), digest_size=8).hexdigest()
