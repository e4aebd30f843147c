"""What the user has chosen to do with the data, as a request and its result."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from slopewise.analyses import registry
from slopewise.analyses.analysis import Analysis, Form
from slopewise.app.dataset import Dataset
from slopewise.app.options import form_options, keywords
from slopewise.app.picking import Coding
from slopewise.app.refusals import attempt
from slopewise.design.design import Design
from slopewise.document.blocks import Action, Document, Figure
from slopewise.effects.prediction import Predicted
from slopewise.errors import SlopewiseError
from slopewise.formula.parser import parse_formula
from slopewise.formula.syntax import Node, names_in, spell, spell_name
from slopewise.formula.terms import Terms
from slopewise.results.result import Result, is_checkable, is_worked, predicts

ANALYSES = {analysis.name: analysis for analysis in registry.every() if analysis.form}

_stamps = count()


class Outcome(NamedTuple):
    """With both a result and a refusal, the model stands but a question about it was refused."""

    result: Result | None = None
    document: Document | None = None
    refusal: SlopewiseError | None = None


@dataclass(frozen=True, eq=False)
class Study:
    """`options` has each analysis's options as typed. `stamp` tells the page of any change.

    `picked` is what the pickers show: the last `formula` that could be read. `shape` has
    the pickers' y, x and named curve, from which they write the formula `curve`.
    """

    dataset: Dataset
    analysis: str = next(iter(ANALYSES))
    formula: str = ""
    picked: Terms | None = None
    curve: str = ""
    shape: Mapping[str, str] = field(default_factory=dict)
    correlated: tuple[str, ...] = ()
    adjusted: tuple[str, ...] = ()
    options: Mapping[str, Mapping[str, str | bool]] = field(default_factory=dict)
    at: Mapping[str, str] = field(default_factory=dict)
    codings: Mapping[str, Coding] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    stamp: int = field(init=False, default_factory=_stamps.__next__)

    def on(self, dataset: Dataset) -> "Study":
        """With this data, and with the obvious model if there is one and none is chosen yet."""
        study, numbers = replace(self, dataset=dataset), dataset.names("number")
        if self.formula or dataset.refusal:
            return study
        if dataset.example:
            study = study.typing(dataset.example.formula)
        elif len(numbers) == 2 == len(dataset.columns):
            x, y = reversed(numbers) if numbers[0] == "y" else numbers
            study = study.typing(f"{spell_name(y)} ~ {spell_name(x)}")
        used = names_in(*study.picked.variables, study.picked.outcome) if study.picked else []
        used = [name for name in used if name in numbers]
        shape = dict(zip("xy", used, strict=True)) if len(used) == 2 else {}
        return replace(study, correlated=self.correlated or tuple(used), shape=self.shape or shape)

    def typing(self, formula: str) -> "Study":
        model = attempt(lambda: self.dataset.terms(formula))
        picked = self.picked if isinstance(model, SlopewiseError) else model
        return replace(self, formula=formula, picked=picked if formula else None)

    def picking(self, model: Terms) -> "Study":
        return replace(self, formula=model.spelt(), picked=model)

    def coded(self, name: str) -> Node:
        """A column as the formula must write it, to have its chosen type and reference level."""
        return self.codings.get(name, Coding()).of(name)

    def levels(self, name: str) -> tuple[str, ...]:
        column = self.dataset.columns.get(name)
        return self.codings.get(name, Coding()).levels or (column.levels if column else ())

    @property
    def kind(self) -> Analysis:
        return ANALYSES[self.analysis]

    @property
    def form(self) -> Form:
        assert self.kind.form is not None
        return self.kind.form

    @property
    def stated(self) -> str:
        """The formula of the analysis in hand."""
        return self.curve if self.form.asks_for == "expression" else self.formula

    @property
    def typed(self) -> Mapping[str, str | bool]:
        """The options of the analysis in hand."""
        specs = self.kind.request.options()
        first = {name: next(iter(specs[name].choices or [""])) for name in self.kind.chosen_by}
        return {**first, **self.options.get(self.analysis, {})}

    def setting(self, **options: str | bool) -> "Study":
        return replace(self, options={**self.options, self.analysis: {**self.typed, **options}})

    @property
    def is_ready(self) -> bool:
        """Whether enough has been chosen for there to be something to work out."""
        if self.dataset.refusal:
            return False
        if self.form.asks_for == "columns":
            return len(self.correlated) > 1
        return bool(self.stated)

    @cached_property
    def outcome(self) -> Outcome:
        if not self.is_ready:
            return Outcome()
        with self.dataset.at_hand():
            whole = attempt(lambda: self._outcome(self._keywords()))
            if not isinstance(whole, SlopewiseError):
                return whole
            bare = {k: v for k, v in self._keywords().items() if not self._is_question(k)}
            model = attempt(lambda: self._outcome(bare)) if bare != self._keywords() else whole
        if isinstance(model, SlopewiseError):
            return Outcome(refusal=model)
        return model._replace(refusal=whole)

    @property
    def result(self) -> Result:
        if self.outcome.result is None:
            raise self.outcome.refusal or SlopewiseError("Choose an analysis first.")
        return self.outcome.result

    @property
    def design(self) -> Design | None:
        """That of a result that can predict."""
        result = self.outcome.result
        return result.predictor.design if predicts(result) else None

    @property
    def prediction(self) -> Predicted | None:
        result = self.outcome.result
        return result.prediction if predicts(result) else None

    @property
    def has_steps(self) -> bool:
        result = self.outcome.result
        return is_worked(result) and result.has_steps

    @property
    def remedies(self) -> list[Action]:
        blocks = self.outcome.document.blocks if self.outcome.document else ()
        return [block for block in blocks if isinstance(block, Action)]

    def steps(self, derivation: bool) -> Document:
        result = self.result
        assert is_worked(result)
        with self.dataset.at_hand():
            return result.steps(derivation=derivation).document()

    def figure(self, name: str) -> Figure:
        with self.dataset.at_hand():
            return self.result.gallery.figure(name)

    def _outcome(self, given: Mapping[str, Any]) -> Outcome:
        result = self.kind.run(self.kind.request.make(**given), self.dataset.table)
        checked = result.check() if is_checkable(result) else result
        return Outcome(result, checked.document())

    def _keywords(self) -> dict[str, Any]:
        given = self.dataset.keywords | keywords(self.kind.request, self.typed)
        given |= {"label": dict(self.labels), "unit": dict(self.units)}
        predictors = self.predictors
        for name, spec in form_options(self.kind).items():
            if spec.column == "terms":
                given[name] = " + ".join(spell(self.coded(one)) for one in self.adjusted) or None
            elif spec.column == "number" and name in given:  # which would be read as an expression
                given[name] = spell_name(given[name])
            elif spec.column == "predictor" and given.get(name) not in predictors:
                given.pop(name, None)  # a question about a predictor goes when the predictor does
        if self.form.asks_for == "columns":
            columns = tuple(map(spell_name, self.correlated))
            if set(columns) == {"x", "y"} and not ("data" in given and self.dataset.has_rows):
                columns = ()  # typed numbers and sums take no names
            return given | {"columns": columns}
        if predictors and all(self.at.get(name) for name in predictors):
            given["at"] = {name: self.at[name] for name in predictors}
        return given | {"formula": self.stated}

    @cached_property
    def predictors(self) -> list[str]:
        if self.form.asks_for != "expression":
            return names_in(*self.picked.variables, *self.picked.offsets) if self.picked else []
        try:
            named = names_in(parse_formula(self.curve).predictors)
        except SlopewiseError:
            return []
        return [name for name in named if name in self.dataset.columns]

    def _is_question(self, name: str) -> bool:
        spec = self.kind.request.options().get(name)
        return spec is not None and spec.question
