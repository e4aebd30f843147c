"""The Take away screen: the report, the saved model, and the code that makes them again."""

from htmltools import Tag, TagChild, tags

from slopewise.app.screens.analyse import needs_data
from slopewise.app.screens.controls import Controls, button, card, hint, prompt
from slopewise.app.state import State
from slopewise.app.study import Study
from slopewise.app.uploads import PASTED
from slopewise.results.result import is_checkable

_FORMATS = {
    ".docx": ("Word", "To edit, with real tables and equations"),
    ".pdf": ("PDF", "To print or hand in"),
    ".html": ("Web page", "One file that opens offline"),
    ".md": ("Markdown", "Zipped with its pictures"),
    ".tex": ("LaTeX", "Zipped with its pictures"),
}


def screen(state: State, controls: Controls) -> Tag:
    if state.study is None or state.study.dataset.refusal:
        return needs_data()
    study = state.study
    if (document := study.outcome.document) is None:
        back = button(
            ("view", "screen"), "Go to Analyse", value="analyse", id="onward", class_="primary"
        )
        return prompt("There are no results yet", "Finish the analysis, then come back.", back)
    steps = controls.tick(("view", "with_steps"), "Include the worked steps", state.with_steps)
    tiles = tags.div(*(_download(kind, *words) for kind, words in _FORMATS.items()), class_="tiles")
    report = card(
        "The report", hint(document.title), tiles, _room(), steps if study.has_steps else None
    )
    model = card(
        "The saved model",
        tags.div(
            _download("model", "Model", "To predict later: slopewise predict"), class_="tiles"
        ),
        _room(),
    )
    return tags.div(report, _code_card(study), model if study.design else None, class_="cards")


def python_for(study: Study) -> str:
    result = study.result
    shown = "result.check()" if is_checkable(result) else "result"
    return f"import slopewise as sw\n\nresult = {result.request.as_python()}\nprint({shown})"


def _download(kind: str, title: str, about: str) -> Tag:
    return tags.button(tags.strong(title), tags.span(about), type="button", data_download=kind)


def _room() -> Tag:
    """The page's script puts a download's refusal here."""
    return tags.div(class_="room")


def _code_card(study: Study) -> Tag:
    dataset = study.dataset
    where: TagChild = None
    if dataset.pasted:
        save = tags.button(
            f"Save them as {PASTED}", type="button", class_="link", data_download="pasted"
        )
        where = hint(
            "These read the cells that you pasted. ", save, ", and run them in its folder."
        )
    elif dataset.folder:
        where = hint(f"Run them in the folder that holds {dataset.title}.")
    return card(
        "Do it again, with code",
        where,
        _room(),
        _copyable("command", "Command line", study.result.request.as_command()),
        _copyable("python", "Python", python_for(study)),
    )


def _copyable(name: str, title: str, code: str) -> Tag:
    copy = tags.button("Copy", type="button", data_copies=name, aria_label=f"Copy for {title}")
    return tags.div(
        tags.div(tags.h3(title), copy, class_="heading"),
        tags.pre(code, id=name, tabindex=0),
        class_="copyable",
    )
