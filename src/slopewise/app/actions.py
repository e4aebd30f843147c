"""What each control does: from a state and an event, the next state."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from slopewise.app import picking
from slopewise.app.dataset import Dataset
from slopewise.app.lessons import GAMES, Play, Sampling
from slopewise.app.options import READING, form_options, text_for
from slopewise.app.picking import (
    AS_IT_IS,
    CATEGORIES,
    NUMBER,
    OUTCOME_FORMS,
    PREDICTOR_FORMS,
    Coding,
)
from slopewise.app.refusals import attempt
from slopewise.app.state import Event, Refused, State
from slopewise.app.study import ANALYSES, Study
from slopewise.errors import SlopewiseError
from slopewise.examples import PREFIX
from slopewise.formula.syntax import Name, names_in, spell_name
from slopewise.formula.terms import Terms
from slopewise.request.options import decimal

Handler = Callable[[State, str, Any], State]
Edit = Callable[[Study, str, Any], Study]

_ACTIONS: dict[str, Handler] = {}


def apply(state: State, event: Event) -> State:
    """An event that is refused leaves the data and every choice as they were."""
    before = replace(state, refused=None, serial=event.serial)
    after = attempt(lambda: _ACTIONS[event.control](before, event.key, event.value))
    if isinstance(after, SlopewiseError):
        return replace(before, refused=Refused(event, after))
    if after.study is None or after.study is before.study:
        return after
    after = replace(after, undo=before.study if event.control == "adopt" else None)
    if after.screen != "analyse" or before.study is None:
        return replace(after, blamed=None)
    is_new = str(after.studied.outcome.refusal) != str(before.study.outcome.refusal)
    return replace(after, blamed=event.place) if is_new else after


def _action(action: Handler) -> Handler:
    """The function's name is its control's."""
    _ACTIONS[action.__name__.removeprefix("_")] = action
    return action


def _edit(edit: Edit) -> Edit:
    """An action that changes only the study."""
    _ACTIONS[edit.__name__.removeprefix("_")] = lambda state, key, value: replace(
        state, study=edit(state.studied, key, value)
    )
    return edit


@_action
def _view(state: State, key: str, value: str | bool) -> State:
    state = state.viewing(**{key: str(value or "")})
    if state.screen != "learn":
        return state
    return replace(
        state, play=state.play or Play.of("estriol"), sampling=state.sampling or Sampling()
    )


# Where the data comes from. The page cannot name a file: a Path comes only from `Tab.handle`.


@_action
def _upload(state: State, _: str, received: Path | SlopewiseError | None) -> State:
    if not isinstance(received, Path):
        raise received or SlopewiseError("The upload did not arrive. Try again.")
    return _opening(state, Dataset.uploaded(received))


_ACTIONS["paste"] = _upload


@_action
def _example(state: State, name: str, _: None) -> State:
    return _opening(state, Dataset.named(PREFIX + name))


@_action
def _numbers(state: State, _: str, typed: Mapping[str, str]) -> State:
    if not (typed["x"].strip() and typed["y"].strip()):
        raise SlopewiseError("Give the values of both x and y.")
    return _opening(state, Dataset("Typed numbers", {"x": typed["x"], "y": typed["y"]}))


@_action
def _sums(state: State, _: str, typed: Mapping[str, str]) -> State:
    sums = {name: text for name, text in typed.items() if text.strip()}
    return _opening(state, Dataset("Typed sums", {"sums": sums}))


def _opening(state: State, dataset: Dataset) -> State:
    """A file that asks how to read it is opened, so that the page can put its question."""
    if dataset.refusal and dataset.refusal.option not in READING:
        raise dataset.refusal
    if state.study and "data" not in {**dataset.origin, **state.study.dataset.origin}:
        named = replace(Study(dataset), labels=state.study.labels, units=state.study.units)
        return replace(state, study=named.on(dataset))  # the same problem, with a slip corrected
    return state.opening(dataset)


# Rows and columns


@_edit
def _reading(study: Study, name: str, text: str) -> Study:
    if name not in (*READING, "where", "exclude"):
        raise SlopewiseError(f"There is no option '{name}'.")
    dataset = replace(study.dataset, options={**study.dataset.options, name: text.strip()})
    if name == "sheet" and study.dataset.refusal is None:  # another sheet is other data
        fresh = replace(dataset, options={name: text.strip()}, derived={}, roles={})
        return Study(fresh).on(fresh)
    return _on(study, dataset, asks=name in READING)


@_edit
def _derive(study: Study, _: str, typed: Mapping[str, str]) -> Study:
    name, expression = typed["name"].strip(), typed["expression"].strip()
    if not name or not expression:
        raise SlopewiseError("Give the new column a name, and say how to work it out.")
    return _on(study, replace(study.dataset, derived={**study.dataset.derived, name: expression}))


@_edit
def _underive(study: Study, name: str, _: None) -> Study:
    derived = {other: text for other, text in study.dataset.derived.items() if other != name}
    study = replace(
        _on(study, replace(study.dataset, derived=derived)),
        correlated=_ticked(study.correlated, name, False),
        adjusted=_ticked(study.adjusted, name, False),
        codings={other: coding for other, coding in study.codings.items() if other != name},
    )
    if study.picked and name in names_in(study.picked.outcome):
        return study.typing("")
    return study.picking(picking.without(study.picked, name)) if study.picked else study


def _on(study: Study, dataset: Dataset, asks: bool = False) -> Study:
    """If the change `asks`, it may answer one question about the file only to raise the next."""
    refusal = dataset.refusal
    if refusal and not (asks and study.dataset.refusal):
        raise refusal
    return study.on(dataset)


@_edit
def _type(study: Study, name: str, kind: str) -> Study:
    """Numbers become categories in the formula, which keeps their order. Others are read anew."""
    dataset = study.dataset
    if name in dataset.roles:
        dataset = replace(dataset, roles=_with_text(dataset.roles, name, ""))
    read = dataset.columns[name].kind
    if kind != AS_IT_IS and read != "number" and (kind, read) != (CATEGORIES, "text"):
        role = "as_number" if kind == NUMBER else "as_text"
        dataset = replace(dataset, roles={**dataset.roles, name: role})
        if refusal := dataset.refusal or dataset.columns[name].refusal:
            raise refusal
    levels = dataset.values_of(name) if kind == CATEGORIES and read == "number" else ()
    return _coding(_on(study, dataset), name, Coding(levels))


@_edit
def _reference(study: Study, name: str, level: str) -> Study:
    reference = None if level == study.levels(name)[0] else level
    return _coding(study, name, replace(study.codings.get(name, Coding()), reference=reference))


def _coding(study: Study, name: str, coding: Coding) -> Study:
    study = replace(study, codings={**study.codings, name: coding})
    if study.picked is None or name not in picking.readers(study.picked):
        return study
    return study.picking(picking.entering_as(study.picked, name, coding.of(name)))


@_edit
def _label(study: Study, name: str, text: str) -> Study:
    return replace(study, labels=_with_text(study.labels, name, text))


@_edit
def _unit(study: Study, name: str, text: str) -> Study:
    return replace(study, units=_with_text(study.units, name, text))


def _with_text(texts: Mapping[str, str], name: str, text: str) -> dict[str, str]:
    return {key: value for key, value in {**texts, name: text.strip()}.items() if value}


# The model


@_edit
def _analysis(study: Study, _: str, name: str) -> Study:
    if name not in ANALYSES:
        raise SlopewiseError(f"There is no analysis '{name}'.")
    return replace(study, analysis=name)


@_edit
def _formula(study: Study, _: str, text: str) -> Study:
    """A column's chosen type and reference level hold in a typed formula too."""
    typed = study.typing(text.strip())
    if typed.picked is None or typed.picked is study.picked:  # empty, or not understood
        return typed
    coded = picking.swapping(
        typed.picked, lambda n: study.coded(n.name) if isinstance(n, Name) else n
    )
    return typed if set(coded.variables) == set(typed.picked.variables) else typed.picking(coded)


@_edit
def _outcome(study: Study, _: str, name: str) -> Study:
    return study.picking(picking.with_outcome(study.picked, Name(name)))


@_edit
def _outcome_form(study: Study, _: str, form: str) -> Study:
    model = _model(study)
    return study.picking(replace(model, outcome=OUTCOME_FORMS[form].of(names_in(model.outcome)[0])))


@_edit
def _predictor(study: Study, name: str, wanted: bool) -> Study:
    model = picking.without(_model(study), name)
    return study.picking(picking.adding(model, (study.coded(name),)) if wanted else model)


@_edit
def _every_predictor(study: Study, _: str, wanted: bool) -> Study:
    model = _model(study)
    taken = set(names_in(model.outcome, *model.variables))
    others = [(study.coded(name),) for name in study.dataset.names() if name not in taken]
    return study.picking(
        picking.adding(model, *others) if wanted else picking.with_terms(model, ())
    )


@_edit
def _form(study: Study, name: str, form: str) -> Study:
    if form == CATEGORIES:
        return _coding(study, name, Coding(study.dataset.values_of(name)))
    study = _coding(study, name, Coding())
    return study.picking(picking.entering_as(_model(study), name, PREDICTOR_FORMS[form].of(name)))


@_edit
def _interact(study: Study, _: str, pair: Mapping[str, str]) -> Study:
    if len(set(pair.values())) < 2:
        raise SlopewiseError("Choose two different predictors.")
    readers = picking.readers(model := _model(study))
    return study.picking(picking.adding(model, tuple(readers[name][0] for name in pair.values())))


@_edit
def _separate(study: Study, name: str, _: None) -> Study:
    model = _model(study)
    kept = (term for term in picking.terms_in(model) if picking.term_name(term) != name)
    return study.picking(picking.with_terms(model, kept))


def _model(study: Study) -> Terms:
    if study.picked is None:
        raise SlopewiseError("Choose the outcome first.")
    return study.picked


@_edit
def _option(study: Study, name: str, value: str | bool) -> Study:
    if name not in form_options(study.kind):
        raise SlopewiseError(f"There is no option '{name}'.")
    return study.setting(**{name: value.strip() if isinstance(value, str) else value})


@_edit
def _at(study: Study, _: str, typed: Mapping[str, str]) -> Study:
    if lacking := [name for name, text in typed.items() if not text.strip()]:
        raise SlopewiseError(f"Give a value for {lacking[0]}.")
    return replace(study, at={name: text.strip() for name, text in typed.items()})


@_edit
def _adopt(study: Study, index: str, _: None) -> Study:
    before, remedy = study.result.request, study.remedies[int(index)].request
    if remedy.exclude != before.exclude:
        study = _reading(study, "exclude", ", ".join(map(str, remedy.exclude)))
    if (formula := remedy.positional().get("formula")) != before.positional().get("formula"):
        is_curve = study.form.asks_for == "expression"
        study = _curve(study, "", formula or "") if is_curve else study.typing(formula or "")
    changed = (k for k in form_options(study.kind) if getattr(remedy, k) != getattr(before, k))
    return study.setting(**{name: text_for(remedy, name) for name in changed})


@_action
def _undo(state: State, _: str, __: None) -> State:
    return replace(state, study=state.undo or state.study)


@_edit
def _correlate(study: Study, name: str, wanted: bool) -> Study:
    return replace(study, correlated=_ticked(study.correlated, name, wanted))


@_edit
def _adjust(study: Study, name: str, wanted: bool) -> Study:
    return replace(study, adjusted=_ticked(study.adjusted, name, wanted))


def _ticked(names: tuple[str, ...], name: str, wanted: bool) -> tuple[str, ...]:
    return (*(other for other in names if other != name), *([name] if wanted else []))


@_edit
def _curve(study: Study, _: str, text: str) -> Study:
    return replace(study, curve=text.strip(), shape={**study.shape, "curve": ""})


@_edit
def _shape(study: Study, part: str, value: str) -> Study:
    shape = {**study.shape, part: value}
    y, curve, x = (shape.get(name) for name in ("y", "curve", "x"))
    formula = f"{spell_name(y)} ~ {curve}({spell_name(x)})" if y and curve and x else study.curve
    return replace(study, shape=shape, curve=formula)


# The lessons


@_action
def _game(state: State, _: str, name: str) -> State:
    return replace(state, play=Play.of(name, state.study)) if name in GAMES else state


@_action
def _line(state: State, part: str, value: str) -> State:
    assert state.play is not None
    try:
        line = state.play.line._replace(**{part: float(decimal(value))})
    except ValueError as wanted:
        raise SlopewiseError(f"The {part} takes {wanted}.") from None
    return replace(state, play=replace(state.play, line=line))


_ACTIONS["slide"] = _line


@_action
def _drag(state: State, _: str, handles: Mapping[str, list[float]]) -> State:
    assert state.play is not None
    line = state.play.game.through(np.array(handles["x"]), np.array(handles["y"]))
    return replace(state, play=replace(state.play, line=line))


@_action
def _reveal(state: State, _: str, wanted: bool) -> State:
    return replace(state, play=state.play and replace(state.play, revealed=wanted))


@_action
def _population(state: State, name: str, text: str) -> State:
    """With no option named, it only draws again."""
    typed = (state.sampling or Sampling()).typed
    sampling = Sampling({**typed, name: text.strip()} if name in (*typed, "violate") else typed)
    if isinstance(sampling.outcome, SlopewiseError):  # kept, since two fields may need changing
        return replace(state, sampling=sampling, blamed=("population", name))
    return replace(state, sampling=sampling)
