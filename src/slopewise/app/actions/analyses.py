"""The study's list of analyses, and the options of the one in hand."""

from collections.abc import Mapping
from dataclasses import replace

from slopewise.app import entries
from slopewise.app.actions.kinds import Actions
from slopewise.app.actions.sources import file_of
from slopewise.app.forms import ANALYSES, arguments_of, key_for, options_for, rows_text, value_from
from slopewise.app.state import Event, Notice, State
from slopewise.app.work import Work, stamp_of
from slopewise.errors import SlopewiseError
from slopewise.request.base import field_name, is_given
from slopewise.request.options import Option
from slopewise.study.settings import IN_PLACE_OF_FILE, SHARED, Options

ACTIONS = Actions()


@ACTIONS.of_work
def _show(work: Work, index: str, _: None) -> Work:
    return replace(work, current=int(index) % len(work.study.analyses), set_aside={})


@ACTIONS.of_work
def _add(work: Work, _: str, name: str) -> Work:
    return _appended(work, entries.as_kind(work.entry, ANALYSES[name], work.dataset))


def _appended(work: Work, entry: Options) -> Work:
    return replace(work, current=len(work.study.analyses), set_aside={}).with_entry(entry)


@ACTIONS.of_work
def _move_up(work: Work, _: str, __: None) -> Work:
    """The report has the analyses in this order."""
    analyses, place = list(work.study.analyses), max(work.current - 1, 0)
    analyses.insert(place, analyses.pop(work.current))
    return replace(work, current=place).with_analyses(tuple(analyses))


@ACTIONS.of_work
def _remove(work: Work, stamp: str, _: None) -> Work:
    """Only the analysis that the user saw, however often the button is pressed."""
    analyses, at = work.study.analyses, work.current
    if not analyses[1:] or stamp != stamp_of(analyses):
        return work
    return replace(work, current=max(at - 1, 0)).with_analyses(
        (*analyses[:at], *analyses[at + 1 :])
    )


@ACTIONS.of_work
def _analysis(work: Work, _: str, name: str) -> Work:
    kind, command = ANALYSES[name], work.entry["command"]
    if kind is work.kind:
        return work
    earlier = work.set_aside.get(kind.request.command) if kind.request.command != command else None
    entry = earlier or work.entry
    if not earlier or work.with_entry(earlier).kind is not kind:
        entry = entries.as_kind(entry, kind, work.dataset)
    return replace(work, set_aside={**work.set_aside, command: work.entry}).with_entry(entry)


@ACTIONS.of_work
def _title(work: Work, of: str, text: str) -> Work:
    if of == "study":
        return replace(work, study=replace(work.study, title=text.strip() or None))
    return work.with_options(title=text.strip() or None)


@ACTIONS.of_work
def _design(work: Work, _: str, text: str) -> Work:
    return replace(work, study=replace(work.study, design=text.strip() or None))


def _spec(work: Work, name: str) -> Option:
    if (spec := options_for(work.entry).get(name)) is None:
        raise SlopewiseError(f"There is no option '{name:.40}'.")
    return spec


@ACTIONS.of_work
def _option(work: Work, name: str, typed: str | bool) -> Work:
    after = work.with_options(**{key_for(name): value_from(_spec(work, name), typed)})
    if name == "seed" and typed:
        return after
    return after.with_entry(entries.seeded(after.entry, afresh=after.kind is not work.kind))


@ACTIONS.of_work
def _argument(work: Work, key: str, text: str) -> Work:
    """One that takes many has a box for each, numbered in the key, and an empty one."""
    name, _, at = key.partition(":")
    argument = next((one for one in arguments_of(work.kind) if one.name == name), None)
    if argument is None:
        raise SlopewiseError(f"There is no option '{name:.40}'.")
    if not argument.many:
        return work.with_options(**{name: text.strip() or None})
    texts = entries.listed(work.entry.get(name))
    texts[int(at) : int(at) + 1] = [text.strip()]
    return work.with_options(**{name: list(filter(None, texts)) or None})


@ACTIONS.of_work
def _include(work: Work, key: str, text: str) -> Work:
    return _listing(work, key, text, True)


@ACTIONS.of_work
def _omit(work: Work, key: str, text: str) -> Work:
    return _listing(work, key, text, False)


def _listing(work: Work, key: str, text: str, wanted: bool) -> Work:
    """For an option that lists columns. One that takes terms has a list for each of its uses."""
    name, _, at = key.partition(":")
    spec, uses = _spec(work, name), entries.listed(work.entry.get(name))
    if spec.column == "terms":
        place = slice(int(at), int(at) + 1)
        parts = entries.parts_of("".join(uses[place]))
        uses[place] = [" + ".join(_ticked(parts, text, wanted))]
    else:
        uses = _ticked(uses, text, wanted)
    uses = list(filter(None, uses))
    return work.with_options(**{name: (uses if spec.repeats else "".join(uses)) or None})


def _ticked(texts: list[str], text: str, wanted: bool) -> list[str]:
    return [*(other for other in texts if other != text), *([text] if wanted else [])]


@ACTIONS.of_work
def _unset(work: Work, key: str, _: None) -> Work:
    """For a setting that has no control, such as one from a study written by hand."""
    return work if key == "command" else work.with_options(**{key: None})


@ACTIONS.of_work
def _at(work: Work, name: str, text: str) -> Work:
    given = work.entry.get("at")
    values = {**(given if isinstance(given, Mapping) else {}), name: text.strip()}
    return work.with_options(at={name: text for name, text in values.items() if text} or None)


@ACTIONS.of_state
def _new_rows(state: State, event: Event) -> State:
    return replace(state, work=replace(state.work, new_rows=file_of(event)))


@ACTIONS.of_work
def _drop_new_rows(work: Work, _: str, __: None) -> Work:
    return replace(work, new_rows=None)


@ACTIONS.of_state
def _adopt(state: State, event: Event) -> State:
    """A remedy is known by its command, so a second click finds it gone.

    Rows that it leaves out are left out of the study, and the page says so from then on. One that
    is another kind of analysis is added to the study, since it could not keep what this one asks.
    """
    work, answer = state.work, state.work.outcome().answer
    offered = answer.remedies if answer else []
    remedy = next((one for one in offered if stamp_of(one.text) == event.key), None)
    if answer is None or remedy is None:
        return state
    was, now = answer.result.request.to_dict(), remedy.request.to_dict()
    changes = {key: now.get(key) for key in was | now if was.get(key) != now.get(key)}
    text = "The remedy is adopted."
    if not answer.is_replaced_by(remedy):
        work = _appended(work, work.entry).with_options(title=None)
        text = f"This is analysis {work.current + 1}. The one that it came from is as it was."
    elif "exclude" in changes:
        work = work.with_data(exclude=rows_text(changes.pop("exclude") or ()))
    work = work.with_options(**changes)
    known = {*options_for(work.entry), *SHARED, *(one.name for one in arguments_of(work.kind))}
    unwanted = [k for k in work.entry if field_name(k) not in {"command", "title", *known}]
    shared = [key for key in ("data", *IN_PLACE_OF_FILE) if is_given(work.entry.get(key))]
    work = work.with_options(**dict.fromkeys((*unwanted, *shared)))
    return replace(state, work=work, notice=Notice(text, "Undo", state.work))
