"""The pickers, which rewrite the formula or the columns of the analysis in hand."""

from collections.abc import Mapping
from dataclasses import replace

from slopewise.app import entries, picking
from slopewise.app.actions.kinds import Actions
from slopewise.app.picking import OUTCOME_FORMS, PREDICTOR_FORMS
from slopewise.app.work import Work
from slopewise.errors import SlopewiseError
from slopewise.formula.parser import parse_formula
from slopewise.formula.syntax import Call, Name, names_in, spell, spell_name
from slopewise.formula.terms import Terms

ACTIONS = Actions()


@ACTIONS.of_work
def _formula(work: Work, _: str, text: str) -> Work:
    after = work.with_options(formula=text.strip() or None)
    return after.with_entry(entries.with_own_values(after.entry))


def _picked(work: Work, model: Terms) -> Work:
    return _formula(work, "", model.spelt())


def _model(work: Work) -> Terms:
    if work.model is None:
        raise SlopewiseError("Choose the outcome first.")
    return work.model


@ACTIONS.of_work
def _outcome(work: Work, _: str, name: str) -> Work:
    if work.model and names_in(work.model.outcome) == [name]:
        return work
    return _picked(work, picking.with_outcome(work.model, Name(name)))


@ACTIONS.of_work
def _outcome_form(work: Work, _: str, form: str) -> Work:
    model = _model(work)
    return _picked(work, replace(model, outcome=OUTCOME_FORMS[form].of(names_in(model.outcome)[0])))


@ACTIONS.of_work
def _predictor(work: Work, name: str, wanted: bool) -> Work:
    model = picking.without(_model(work), name)
    return _picked(work, picking.adding(model, (Name(name),)) if wanted else model)


@ACTIONS.of_work
def _every_predictor(work: Work, _: str, wanted: bool) -> Work:
    model = _model(work)
    taken = set(names_in(model.outcome, *model.variables))
    others = [(Name(name),) for name in work.dataset.names() if name not in taken]
    return _picked(
        work, picking.adding(model, *others) if wanted else picking.with_terms(model, ())
    )


@ACTIONS.of_work
def _form(work: Work, name: str, form: str) -> Work:
    return _picked(work, picking.entering_as(_model(work), name, PREDICTOR_FORMS[form].of(name)))


@ACTIONS.of_work
def _interact(work: Work, _: str, pair: Mapping[str, str]) -> Work:
    readers = picking.readers(model := _model(work))
    if len(readers.keys() & pair.values()) < 2:
        raise SlopewiseError("Choose two different predictors.")
    return _picked(work, picking.adding(model, tuple(readers[name][0] for name in pair.values())))


@ACTIONS.of_work
def _separate(work: Work, name: str, _: None) -> Work:
    model = _model(work)
    kept = (term for term in picking.terms_in(model) if picking.term_name(term) != name)
    return _picked(work, picking.with_terms(model, kept))


@ACTIONS.of_work
def _column(work: Work, name: str, wanted: bool) -> Work:
    texts = entries.listed(work.entry.get("columns"))
    kept = [text for text in texts if text not in (name, spell_name(name))]
    if wanted:
        kept.append(name if work.form.asks_for == "names" else spell_name(name))
    return work.with_options(columns=kept or None)


@ACTIONS.of_work
def _reverse(work: Work, _: str, __: None) -> Work:
    return work.with_options(columns=entries.listed(work.entry.get("columns"))[::-1] or None)


@ACTIONS.of_work
def _shape(work: Work, part: str, value: str) -> Work:
    """Each menu changes its own part of a curve's formula, and leaves the rest as it was typed."""
    formula, presets = work.entry.get("formula", ""), work.form.presets
    try:
        sides = parse_formula(formula)
    except SlopewiseError:
        if part != "y":
            raise SlopewiseError("Choose the outcome first.") from None
        return _formula(work, "", f"{spell_name(value)} ~ 1")
    y, right = sides.outcome, sides.predictors
    named = right if isinstance(right, Call) and right.function in presets else None
    if part == "y":
        y = Name(value)
    elif part == "x":
        x = Name(value)
        right = replace(named, arguments=(x, *named.arguments[1:])) if named else x
    else:
        columns = [Name(name) for name in names_in(right) if name in work.dataset.columns]
        if not (given := (named.arguments if named else ()) or columns):
            raise SlopewiseError("Choose the predictor first.")
        right = Call(value, (given[0],))
    if part == "curve" or not (named or part == "y"):  # its parameters are now other ones
        work = work.with_options(start=None, lower=None, upper=None)
    return _formula(work, "", f"{spell(y)} ~ {spell(right)}")
