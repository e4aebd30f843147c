"""The Take away screen: the report, the saved work, and the code that makes the results again."""

from htmltools import Tag, TagChild, tags

from slopewise.app import saving
from slopewise.app.downloads import has_steps_in_report
from slopewise.app.outcomes import Outcome
from slopewise.app.screens.analyse import title_of
from slopewise.app.screens.controls import (
    Controls,
    button,
    card,
    download,
    hint,
    onward,
    paused,
    prompt,
)
from slopewise.app.state import State
from slopewise.app.uploads import PASTED
from slopewise.app.work import Work
from slopewise.notes import counted
from slopewise.results.result import Result, has_key, has_rows, is_checkable, is_worked, predicts

_FORMATS = {
    ".docx": ("Word", "To edit, with real tables and equations"),
    ".pdf": ("PDF", "To print or hand in"),
    ".html": ("Web page", "One file that opens offline"),
    ".md": ("Markdown", "Zipped with its pictures"),
    ".tex": ("LaTeX", "Zipped with its pictures"),
}


def screen(state: State, controls: Controls) -> Tag:
    work = state.work
    if state.paused:
        return paused()
    outcomes = [work.outcome(at) for at in range(len(work.study.analyses))]
    if any(outcome.answer for outcome in outcomes):
        report = _report_card(state, outcomes, controls)
    else:
        text = "Finish an analysis, then come back."
        report = prompt("There are no results yet", text, onward("analyse", "Go to Analyse"))
    own = _analysis_card(work) if outcomes[work.current].answer else None
    return tags.div(report, _work_card(state), own, class_="cards")


def python_for(result: Result) -> str:
    shown = "result.check()" if is_checkable(result) else "result"
    return f"import slopewise as sw\n\nresult = {result.request.as_python()}\nprint({shown})"


def _tile(kind: str, title: str, about: str) -> Tag:
    return download(kind, tags.strong(title), tags.span(about))


def _report_card(state: State, outcomes: list[Outcome], controls: Controls) -> Tag:
    study = state.work.study
    lines = (
        _line(title_of(entry), one) for entry, one in zip(study.analyses, outcomes, strict=True)
    )
    results = [outcome.answer.result for outcome in outcomes if outcome.answer]
    is_handout = all(map(has_key, results)) and not study.design
    design = controls.field(
        "Design",
        controls.text(("design", ""), study.design or "", 2, data_paragraphs=True),
        "Who was studied, where and when, and why any were left out. It opens the Methods. With a "
        "design, or several analyses, the report is laid out as a paper.",
    )
    has_steps = any(is_worked(result) and result.has_steps for result in results)
    wanted = has_steps_in_report(state)
    derivation = ", with the derivation" if state.view.get("derivation") else ""
    steps = controls.tick(("view", "with_steps"), f"Include the worked steps{derivation}", wanted)
    tiles = (_tile(kind, *words) for kind, words in _FORMATS.items())
    return card(
        "The sheets to hand out" if is_handout else "The report",
        tags.ol(*lines, id="contents"),
        controls.field("Title", controls.text(("title", "study"), study.title or "")),
        None if is_handout else design,
        tags.div(*tiles, class_="tiles", data_option="report"),
        steps if has_steps else None,
    )


def _line(title: str, outcome: Outcome) -> Tag:
    if outcome.answer is None:
        return tags.li(title, tags.strong(" is unfinished, and is left out."))
    lacks = f" Without {counted(len(outcome.flagged), 'question')} that it could not answer."
    about = hint(outcome.answer.document.title)
    return tags.li(title, tags.strong(lacks) if outcome.flagged else None, about)


def _work_card(state: State) -> Tag:
    work = state.work
    is_whole = not work.dataset.is_file or saving.holds_data(work, state.upload_megabytes)
    about = "The data and the study, in one file" if is_whole else "The study, without its data"
    how = (
        "Open it under Data to carry on." if is_whole else "To carry on, open the data, then this."
    )
    close = button(("close", ""), "Close this work", class_="link", data_confirms=True)
    return card(
        "Your work",
        tags.div(_tile("work", "Saved work", about), class_="tiles"),
        hint(f"{how} Unzipped, it runs again with: slopewise run study.toml"),
        hint(close, " to have the app delete its copies of your data now."),
    )


def _analysis_card(work: Work) -> Tag:
    result, dataset = work.answer.result, work.dataset
    tiles = [
        _tile("model", "Model", "To predict with later") if predicts(result) else None,
        _tile("rows", "Rows", "A CSV file of its numbers") if has_rows(result) else None,
        _tile("key", "Key", "The worked answers, in Word") if has_key(result) else None,
    ]
    where: TagChild = None
    if result.request.data and dataset.is_file:
        is_pasted = dataset.file == PASTED
        folder = (
            "your saved work, unzipped" if is_pasted else f"the folder that holds {dataset.file}"
        )
        where = hint(f"Run this code in {folder}.")
    return card(
        f"{work.current + 1}. {title_of(work.entry)}",
        tags.div(*tiles, class_="tiles"),
        where,
        _copyable("command", "Command line", result.request.as_command()),
        _copyable("python", "Python", python_for(result)),
    )


def _copyable(name: str, title: str, code: str) -> Tag:
    copy = tags.button("Copy", type="button", data_copies=name, aria_label=f"Copy for {title}")
    return tags.div(
        tags.div(tags.h3(title), copy, class_="heading"),
        tags.pre(code, id=name, tabindex=0),
        class_="copyable",
    )
