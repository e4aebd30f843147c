"""Where the data comes from, and how its file is read."""

from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from slopewise.app import entries, likeness, saving, typed
from slopewise.app.actions.kinds import Actions
from slopewise.app.dataset import ROW_CHOICES
from slopewise.app.forms import READING, offered_as, value_from
from slopewise.app.lessons import GAMES
from slopewise.app.pasting import SEPARATORS, Pasted
from slopewise.app.state import Event, Notice, State
from slopewise.app.uploads import PASTED
from slopewise.app.work import Work
from slopewise.errors import SlopewiseError
from slopewise.examples import PREFIX
from slopewise.notes import rows_named
from slopewise.study.settings import SHARED, takes_data

ACTIONS = Actions()


def file_of(event: Event) -> Path:
    if not isinstance(event.file, Path):
        raise event.file or SlopewiseError("The upload did not arrive. Try again.")
    return event.file


def opening_file(state: State, path: Path, parent: Path) -> State:
    """Saved work is unpacked below `parent`."""
    if not saving.is_saved(path):
        return opening(state, _blank(state, path.parent).with_data(file=path.name))
    work = saving.reopened(path, parent, state.work, state.upload_megabytes)
    return replace(_showing(state, work), saved=work.study).viewing(screen="analyse")


def opening(state: State, new: Work) -> State:
    """A corrected copy keeps the settings, and other data keeps none. The user can overrule it."""
    old, fresh = state.work, _begun(new)
    kept = None
    if _has_settings(old) and not new.dataset.example:
        kept = likeness.on_data_of(old, new, can_compare=not state.out_of_date)
    if kept is not None and likeness.is_copy(old.dataset, kept.dataset):
        text = "This looks like a corrected copy, so your settings and analyses are kept."
        if lost := sorted(likeness.numbered_rows(old) - likeness.numbered_rows(kept)):
            text += f" It may differ in {rows_named(lost)}, now used as the copy has it."
        return replace(state, work=kept, notice=Notice(text, "Start afresh", fresh))
    # A file that asks how to read it is opened, so that the page can put its question.
    if (refusal := new.dataset.refusal) and refusal.option not in READING:
        raise refusal
    if not old.dataset.exists:
        planned = [one for one in old.study.analyses if not takes_data(offered_as(one).request)]
        fresh = fresh.with_analyses((*fresh.study.analyses, *planned))
    text = "These are other values under the same headings, so nothing is kept from before."
    notice = Notice(text, "Use the earlier settings", kept) if kept else None
    return replace(_showing(state, fresh), notice=notice)


def _blank(state: State, folder: Path | None = None) -> Work:
    return Work(folder=folder, memo=state.work.memo)


def _begun(work: Work) -> Work:
    return work.with_entry(entries.first_for(work.dataset))


def _has_settings(work: Work) -> bool:
    study, dataset = work.study, work.dataset
    is_as_opened = study.analyses == (entries.first_for(dataset),) and not study.columns
    has_more = study.data.keys() - {"file", "x", "y", "sums", "separator", "header"}
    return dataset.exists and not dataset.example and (bool(has_more) or not is_as_opened)


def _showing(state: State, work: Work) -> State:
    view = {
        name: state.view[name] for name in ("screen", "source", "summary") if name in state.view
    }
    lessons = replace(state.lessons, points=next(iter(GAMES)))
    return replace(state, work=work, view=view, lessons=lessons)


@ACTIONS.of_state
def _upload(state: State, event: Event) -> State:
    path = file_of(event)
    return opening_file(state, path, path.parent)


@ACTIONS.of_state
def _paste(state: State, event: Event) -> State:
    path, headings, separator = file_of(event), event.value["headings"], event.value["separator"]
    pasted = Pasted.of(path.read_text("utf-8"), separator if separator in SEPARATORS else "")

    def as_work(is_headed: bool) -> Work:
        text, mark = pasted.as_file(is_headed)
        folder = Path(mkdtemp(dir=path.parent))
        (folder / PASTED).write_text(text, "utf-8", newline="")
        header = 1 if is_headed and not pasted.seems_headed else None
        return _blank(state, folder).with_data(file=PASTED, separator=mark, header=header)

    is_headed = headings == "yes" if headings else pasted.seems_headed
    after = opening(state, as_work(is_headed))
    if headings or is_headed or after.notice:
        return after
    notice = Notice("The first row is taken as data.", "It has the headings", _begun(as_work(True)))
    return replace(after, notice=notice)


@ACTIONS.of_state
def _example(state: State, event: Event) -> State:
    return opening(state, _blank(state).with_data(file=PREFIX + event.key))


@ACTIONS.of_state
def _numbers(state: State, event: Event) -> State:
    given = {box: typed.numbers(box, event.value[box]) for box in "xy"}
    return opening(state, _blank(state).with_data(**given))


@ACTIONS.of_state
def _sums(state: State, event: Event) -> State:
    return opening(state, _blank(state).with_data(sums=typed.sums(event.value)))


@ACTIONS.of_work
def _reading(work: Work, name: str, text: str) -> Work:
    """A wrong one is kept with its refusal, so that no result can pass for what was asked."""
    if name not in (*READING, *ROW_CHOICES):
        raise SlopewiseError(f"There is no option '{name}'.")
    value = value_from(SHARED[name], text)
    if name == "sheet" and not work.dataset.refusal:
        return _on_sheet(work, value)
    after = work.with_data(**{name: value})
    if name not in ROW_CHOICES:
        _ = after.dataset.settings  # which refuses a value that the option never takes
    is_unbegun = work.dataset.refusal and work.study.analyses == Work().study.analyses
    return _begun(after) if is_unbegun else after


def _on_sheet(work: Work, sheet: str | None) -> Work:
    """Another sheet is other data. The work on this one waits for the user to come back."""
    sheets = (replace(work, other_sheets=()), *work.other_sheets)
    new = Work(folder=work.folder, memo=work.memo).with_data(file=work.dataset.file, sheet=sheet)
    for at, other in enumerate(sheets):
        was = other.study.data.get("sheet")
        if was == sheet or (None in (was, sheet) and _is_same_sheet(other, new)):
            rest = (*sheets[:at], *sheets[at + 1 :])
            return replace(other, other_sheets=rest).with_data(sheet=sheet)
    return replace(_begun(new), other_sheets=sheets)


def _is_same_sheet(one: Work, other: Work) -> bool:
    """For a sheet that was found without being named."""
    first, second = one.dataset.bare, other.dataset
    return first.columns == second.columns and likeness.is_copy(first, second)
