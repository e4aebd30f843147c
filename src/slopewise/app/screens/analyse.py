"""The Analyse screen: the study's analyses, and the pickers and results of the one in hand."""

from htmltools import HTML, Tag, TagChild, TagList, tags

from slopewise.app.dataset import ROW_CHOICES
from slopewise.app.forms import offered_as, options_for
from slopewise.app.screens.controls import Controls, button, card, onward, paused, prompt
from slopewise.app.screens.documents import Voice
from slopewise.app.screens.pickers import formula_box, kinds_for, pickers
from slopewise.app.screens.results import results
from slopewise.app.screens.rows_in_use import rows_in_use
from slopewise.app.state import Place, State
from slopewise.app.work import Work
from slopewise.document.rewording import options_in
from slopewise.errors import SlopewiseError
from slopewise.request.base import field_name
from slopewise.study.mistakes import StudyError
from slopewise.study.settings import Options, takes_data

_TO_BEGIN = {
    "terms": "Choose the outcome, then tick its predictors.",
    "columns": "Tick two variables to begin.",
    "expression": "Choose the outcome, the predictor and a curve.",
    "formulas": "Type two or more formulas of one outcome, such as: y ~ age + sex",
}


def screen(state: State, controls: Controls) -> TagList:
    work = state.work
    is_of_data = takes_data(work.kind.request)
    own = options_for(work.entry)
    columns = controls.voice.columns if is_of_data else ()
    controls.voice = Voice({**work.kind.request.options(), **own}, columns, settable=own)
    side = tags.aside(*pickers(state, controls), class_="card", aria_label="The analysis")
    main = tags.div(
        formula_box(work, controls),
        rows_in_use(work, of_analysis=True) if is_of_data else None,
        _outcome(state, controls),
        id="results",
    )
    return TagList(_list(work, controls), tags.div(side, main, class_="sided"))


def title_of(entry: Options) -> str:
    return str(entry.get("title") or offered_as(entry).title)


def _list(work: Work, controls: Controls) -> Tag:
    buttons = (
        button(
            ("show", str(at)),
            f"{at + 1}. {title_of(entry)}",
            aria_current="true" if at == work.current else None,
        )
        for at, entry in enumerate(work.study.analyses)
    )
    kinds, title = kinds_for(work.dataset), "Add an analysis"
    add = controls.adder(("add", ""), f"{title}…", kinds, aria_label=title)
    return tags.nav(*buttons, add, id="analyses", class_="pills", aria_label="The study's analyses")


def _outcome(state: State, controls: Controls) -> TagChild:
    work = state.work
    if work.lacks_data(work.current):
        text = "Open a file, type numbers or pick an example."
        if work.dataset.exists:
            text = "There is a question about how to read the file."
        return prompt("Start with some data", text, onward("data", "Go to Data"))
    if state.paused:
        return paused()
    outcome = work.outcome()
    flags = [_flag(work, key, one, controls) for key, one in outcome.flagged.items() if key != "at"]
    if outcome.answer:
        return [flags, results(state, outcome, controls)]
    if outcome.refusal:
        return [flags, _refusal(work, outcome.refusal, controls)]
    begin = _TO_BEGIN.get(work.form.asks_for, "Fill in the form.")
    return prompt("What would you like to know?", begin)


def _flag(work: Work, key: str, refusal: SlopewiseError, controls: Controls) -> Tag:
    """The reason is beside the question's control, which may be out of view."""
    name = field_name(key)
    controls.show(refusal, [("option", name)])
    spec = controls.voice.options.get(name)
    lead = tags.button(
        spec.title if spec else key, type="button", class_="link", data_leads_to=name
    )
    text = tags.span(lead, " is not answered. The message beside it says why.")
    return tags.p(text, button(("unset", key), "Remove it"), class_="notice flag")


def _refusal(work: Work, refusal: StudyError, controls: Controls) -> Tag | None:
    key, message = refusal.key, HTML(controls.voice.message(refusal))
    option = str(key[-1]) if key[2:] or key[0] == "data" else ""
    named = options_in(refusal.text)
    if len(named) == 1 and named[0] in work.form.leading and named[0] not in work.entry:
        spec = controls.voice.options[named[0]]
        if spec.column and not option:
            return prompt("What would you like to know?", f"Choose the {spec.title.lower()}.")
    if not work.entry.keys() - {"command", "title", "seed"} and named:
        return card("What would you like to know?", message, class_="prompt asking")
    if key[0] == "data" and option in ROW_CHOICES:
        controls.show(refusal, [("reading", option)])
        return card("This cannot be worked out yet", message)
    if key[0] == "columns" and str(key[1]) not in map(work.dataset.key_of, work.dataset.columns):
        return card(None, message, button(("forget", str(key[1])), "Forget this column's settings"))
    places: list[Place] = [("option", field_name(option)), ("formula", "")]
    place = controls.show(refusal, places if option != "formula" else places[1:])
    if place == ("formula", "") and (option == "formula" or option not in work.entry):
        return None
    is_stranded = key[0] == "analysis" and option in work.entry and place != places[0]
    remove = button(("unset", option), "Remove this setting") if is_stranded else None
    return card("This cannot be worked out yet", message, remove)
