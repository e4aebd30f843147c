"""Changes to the table: its columns, their levels and its cells."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from slopewise.app import entries, typed
from slopewise.app.actions.kinds import Actions
from slopewise.app.forms import excluded, rows_text
from slopewise.app.mentions import FOLLOWED
from slopewise.app.picking import CATEGORIES, NUMBER
from slopewise.app.refusals import attempt, sound
from slopewise.app.state import Event, State
from slopewise.app.work import Work, changed
from slopewise.errors import SlopewiseError
from slopewise.formula.parser import parse_expression
from slopewise.formula.syntax import names_in, spell_name
from slopewise.request.base import Request
from slopewise.request.options import decimal, whole

ACTIONS = Actions()


def _readable(before: Work, after: Work, name: str = "") -> Work:
    """Refuses a change that would spoil the table, or a column that could be read."""
    if after.dataset.refusal and not before.dataset.refusal:
        raise after.dataset.refusal
    was, now = before.dataset.columns.get(name), after.dataset.columns.get(name)
    if was and now and now.refusal and not was.refusal:
        raise now.refusal
    return after


def _require(work: Work, name: str) -> None:
    if name not in work.dataset.columns:
        raise SlopewiseError(f"There is no column '{name:.80}'.")


@ACTIONS.of_work
def _label(work: Work, name: str, text: str) -> Work:
    _require(work, name)
    return work.with_column(name, label=text.strip() or None)


@ACTIONS.of_work
def _unit(work: Work, name: str, text: str) -> Work:
    _require(work, name)
    return work.with_column(name, unit=text.strip() or None)


@ACTIONS.of_work
def _reference(work: Work, name: str, level: str) -> Work:
    _require(work, name)
    return work.with_column(name, reference=level)


@ACTIONS.of_work
def _type(work: Work, name: str, kind: str) -> Work:
    """Numbers become categories by a list of their levels, which keeps their order."""
    _require(work, name)
    if work.dataset.columns[name].kind == {NUMBER: "number", CATEGORIES: "text"}.get(kind, ""):
        return work
    after = work.with_column(name, **dict.fromkeys(("as_text", "as_number", "levels", "reference")))
    read = _readable(work, after).dataset.columns[name].kind
    if kind == CATEGORIES and read == "number":
        analyses = (entries.as_categories(one, name, work.dataset) for one in work.study.analyses)
        after = after.with_column(name, levels=after.dataset.values_of(name))
        after = after.with_analyses(tuple(analyses))
    elif kind == CATEGORIES and read != "text":
        after = after.with_column(name, as_text=True)
    elif kind == NUMBER and read != "number":
        after = after.with_column(name, as_number=True)
    return _readable(work, after, name if kind else "")


@ACTIONS.of_state
def _rename(state: State, event: Event) -> State:
    """Every formula, condition and option follows."""
    work, old, new = state.work, event.key, " ".join(event.value.split())
    _require(work, old)
    if not new or (new != old and new in work.dataset.columns):
        raise SlopewiseError("Give a name that no other column has.")
    study, key = work.study, work.dataset.key_of(old)
    if old in work.dataset.derived:
        columns = {new if name == old else name: said for name, said in study.columns.items()}
        after = replace(work, study=replace(study, columns=columns))
    else:
        after = work.with_column(old, rename=None if new == key else new)
    for option in ("where", "derive"):
        texts = [entries.with_name(t, old, new) for t in entries.listed(study.data.get(option))]
        is_one = isinstance(study.data.get(option), str)
        after = after.with_data(**{option: texts[0] if is_one else texts or None})
    after = after.with_analyses(tuple(entries.renamed(one, old, new) for one in study.analyses))
    return replace(state, work=_readable(work, after)).viewing(column=new)


@ACTIONS.of_work
def _missing(work: Work, name: str, text: str) -> Work:
    said = dict(work.dataset.settings.missing).get(name)
    codes = [code.strip() for code in text.replace(";", ",").split(",") if code.strip()]
    return _with_codes(work, name, codes, said is not None and (not said or "" in said))


@ACTIONS.of_work
def _all_real(work: Work, name: str, wanted: bool) -> Work:
    codes = dict(work.dataset.settings.missing).get(name, ())
    return _with_codes(work, name, list(filter(None, codes)), wanted)


def _with_codes(work: Work, name: str, codes: list[str], rest_are_real: bool) -> Work:
    _require(work, name)
    said = [*codes, ""] if rest_are_real else codes or None
    return _readable(work, work.with_column(name, missing=said))


@ACTIONS.of_work
def _follow(work: Work, option: str, value: str) -> Work:
    """Make the change that a message offers."""
    if option not in FOLLOWED:
        raise SlopewiseError(f"There is no option '{option:.40}'.")
    if option.startswith("as_"):
        name = value[1:-1] if value[0] == value[-1] in "'\"" else value
        return _type(work, name, CATEGORIES if option == "as_text" else NUMBER)
    ((name, given),) = getattr(Request.make(**{option: value}), option)
    said = given if option == "rename" else list(given) or [""]
    return _readable(work, work.with_column(name, **{option: said}))


@ACTIONS.of_work
def _level(work: Work, key: str, text: str) -> Work:
    """Two values with one name are one level."""
    at, _, name = key.partition(":")
    levels = list(work.dataset.named_levels(name).items())
    value, old = levels[int(at)]
    levels[int(at)] = value, (new := text.strip() or value)
    if dict(work.dataset.settings.reference).get(name) == old not in dict(levels).values():
        work = work.with_column(name, reference=new)
    return _readable(work, work.with_column(name, levels=dict(levels)), name)


@ACTIONS.of_work
def _raise_level(work: Work, name: str, value: str) -> Work:
    levels = work.dataset.named_levels(name)
    order = list(levels)
    at = order.index(value)
    order.insert(max(at - 1, 0), order.pop(at))
    return _readable(work, work.with_column(name, levels={k: levels[k] for k in order}), name)


@ACTIONS.of_work
def _reset_levels(work: Work, name: str, _: None) -> Work:
    after = _readable(work, work.with_column(name, levels=None, reference=None))
    return _type(after, name, CATEGORIES)


@ACTIONS.of_work
def _derive(work: Work, _: str, given: Mapping[str, str]) -> Work:
    name, expression = given["name"].strip(), given["expression"].strip()
    if not name or not expression:
        raise SlopewiseError("Give the new column a name, and say how to work it out.")
    parse_expression(expression)
    made = [*entries.listed(work.study.data.get("derive")), f"{spell_name(name)} = {expression}"]
    return _readable(work, work.with_data(derive=made))


@ACTIONS.of_work
def _underive(work: Work, name: str, _: None) -> Work:
    derived, study = work.dataset.derived, work.study
    users = [other for other, node in derived.items() if name in names_in(node)]
    if users or any(name in entries.names_of(t) for t in entries.listed(study.data.get("where"))):
        user = users[0] if users else "The choice of rows"
        raise SlopewiseError(f"{user} uses {name}, so remove that first.")
    texts = zip(derived, entries.listed(study.data.get("derive")), strict=True)
    after = replace(work, study=replace(study, columns=changed(study.columns, {name: None})))
    analyses = tuple(entries.without_column(one, name, work.dataset) for one in study.analyses)
    kept = [text for other, text in texts if other != name]
    return after.with_data(derive=kept or None).with_analyses(analyses)


@ACTIONS.of_work
def _forget(work: Work, key: str, _: None) -> Work:
    """Drop the settings of a column that the data no longer has."""
    return replace(
        work, study=replace(work.study, columns=changed(work.study.columns, {key: None}))
    )


@ACTIONS.of_work
def _cell(work: Work, _: str, given: Mapping[str, str]) -> Work:
    name, text, dataset = given["column"], given["value"].strip(), work.dataset
    row = _row(work, given["row"])
    _require(work, name)
    if name in dataset.derived:
        raise SlopewiseError(f"{name} is worked out from other columns. Correct one of those.")
    if work.study.is_typed:
        values = [str(value) for value in getattr(dataset.settings, name)]
        values[row - 1] = typed.number("the value", text)
        return work.with_data(**{name: ", ".join(values)})
    if dataset.grid.row(row, [name]) == [text]:
        return work
    values_by_level = {v: k for k, v in dict(dataset.settings.levels).get(name, ())[::-1]}
    text = values_by_level.get(text, text)
    found = attempt(lambda: _corrected(work, name, row, text))
    if "." in text and not _reads_as(found, name, row, text):
        # The table shows a decimal point, and the file may have a comma.
        with_comma = attempt(lambda: _corrected(work, name, row, text.replace(".", ",")))
        found = with_comma if _reads_as(with_comma, name, row, text) else found
    return sound(found)


def _reads_as(work: Work | SlopewiseError, name: str, row: int, number: str) -> bool:
    if isinstance(work, Work) and work.dataset.columns[name].kind == "number":
        with suppress(ValueError):
            return decimal((work.dataset.grid.row(row, [name]) or [""])[0]) == decimal(number)
    return False


def _corrected(work: Work, name: str, row: int, text: str | None) -> Work:
    cells = dict(work.dataset.settings.correct).get(name, ())
    said: dict[str, Any] = changed({str(n): value for n, value in cells}, {str(row): text})
    after = work.with_column(name, correct=said or None)
    return _readable(work, after, "" if text is None else name)


@ACTIONS.of_work
def _restore(work: Work, key: str, __: None) -> Work:
    row, _, name = key.partition(":")
    return _corrected(work, name, int(row), None)


@ACTIONS.of_work
def _leave_out(work: Work, _: str, number: str) -> Work:
    """Or put back a row that is left out."""
    rows = sorted(set(excluded(work.study.data)) ^ {_row(work, number)})
    return work.with_data(exclude=rows_text(rows))


def _row(work: Work, number: str) -> int:
    with suppress(ValueError):
        if work.dataset.grid.place_of(whole(number)) is not None:
            return whole(number)
    raise SlopewiseError("Choose a cell of the table first, or give the number of its row.")
