"""The Data screen: where the data comes from, how it is read, and which rows are used."""

from htmltools import HTML, Tag, TagList, tags

from slopewise.app.dataset import ROW_CHOICES, Dataset
from slopewise.app.forms import READING
from slopewise.app.screens.columns import columns_card
from slopewise.app.screens.controls import (
    Controls,
    button,
    card,
    draft,
    draft_menu,
    folded,
    hint,
    labelled,
    same,
)
from slopewise.app.screens.sources import examples, source_card
from slopewise.app.state import State
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import spell, spell_name
from slopewise.study.settings import SHARED, key_for

_SIGNS = {
    "+": " + ",
    "−": " - ",
    "×": " * ",
    "÷": " / ",
    "²": "^2",
    "(": "(",
    ")": ")",
    "log": "log(",
}
_TESTS = {"=": " == ", "≠": " != ", "<": " < ", "≥": " >= ", "and": " & ", "or": " | "}


def screen(state: State, controls: Controls) -> TagList:
    sources, dataset = source_card(state, controls), state.work.dataset
    if not dataset.exists:
        return _welcome(sources, state.view.get("source") != "example")
    asked = _questions(dataset)
    has_rows = dataset.has_rows and (not dataset.refusal or "derive" in dataset.study.data)
    return TagList(
        sources,
        _question_card(dataset, asked, controls) if asked else None,
        None if dataset.refusal else columns_card(state, controls),
        tags.div(_derive_card(dataset, controls), _rows_card(dataset, controls), class_="pair")
        if has_rows
        else None,
        _reading_card(dataset, asked, controls) if dataset.is_file else None,
    )


def row_fields(dataset: Dataset, controls: Controls) -> list[Tag]:
    where, exclude = (_reading_field(dataset, name, controls) for name in ROW_CHOICES)
    if isinstance(refusal := dataset.chosen, SlopewiseError) and not dataset.refusal:
        name = str(key_for(refusal, dataset.study.data, ("",))[-1])
        given = [name for name in ROW_CHOICES if name in dataset.study.data]
        controls.show(refusal, [("reading", one) for one in (name, *given)])
    return [where, exclude]


def _welcome(sources: Tag, with_examples: bool) -> TagList:
    lead = tags.div(
        tags.h2("From your data to a finished report"),
        tags.p(
            "Regression and correlation, checked and explained. Your data stays on this computer."
        ),
        class_="welcome",
    )
    offer = card("Or try an example", examples(), id="examples") if with_examples else None
    return TagList(lead, sources, offer)


def _questions(dataset: Dataset) -> dict[str, SlopewiseError]:
    """Each option that would settle how to read the file, with its first refusal."""
    refusals = [dataset.refusal, *(column.refusal for column in dataset.columns.values())]
    return {
        refusal.option if refusal.option in READING else "": refusal
        for refusal in reversed(refusals)
        if refusal and (refusal.option in READING or refusal is dataset.refusal)
    }


def _question_card(dataset: Dataset, asked: dict[str, SlopewiseError], controls: Controls) -> Tag:
    questions = (
        tags.div(
            HTML(controls.voice.message(refusal)),
            _reading_field(dataset, name, controls) if name else None,
            class_="question",
        )
        for name, refusal in asked.items()
    )
    present = dataset.bare.columns if dataset.refusal else {}
    strays = [
        button(("forget", name), f"Forget the settings of {name}")
        for name in dataset.study.columns
        if present and name not in (*present, *dataset.derived)
    ]
    offers = tags.div(*strays, class_="offers")
    return card(f"How should {dataset.file} be read?", *questions, offers, id="questions")


def _reading_field(dataset: Dataset, name: str, controls: Controls) -> Tag:
    sheets = dataset.sheets if name == "sheet" else None
    choices = {"": "Work it out", **same(sheets)} if sheets else None
    return controls.option(("reading", name), SHARED[name], dataset.study.data.get(name), choices)


def _builder(dataset: Dataset, box: str, signs: dict[str, str], purpose: str) -> Tag:
    """The page's script puts each choice into the box, at the cursor."""
    columns = {spell_name(name): name for name in dataset.names()}
    menu = draft_menu("", {"": "Insert a column…", **columns}, "", aria_label=f"Column {purpose}")
    del menu.attrs["data-name"]
    keys = (tags.button(sign, type="button", value=text) for sign, text in signs.items())
    return tags.div(menu, *keys, class_="offers builder", data_builds=box)


def _derive_card(dataset: Dataset, controls: Controls) -> Tag:
    made = [
        tags.li(
            tags.code(f"{name} = {spell(node)}"),
            button(("underive", name), "×", aria_label=f"Remove {name}", data_once=True),
        )
        for name, node in dataset.derived.items()
    ]
    form = controls.form(
        ("derive", ""),
        "Add",
        labelled("Name", draft("name", id="derive-name", placeholder="bmi", data_option="derive")),
        labelled("equals", draft("expression", id="derive-expression", placeholder="kg / m^2")),
    )
    return card(
        "Add a column",
        form,
        _builder(dataset, "derive-expression", _SIGNS, "for the new one"),
        hint("You can also type sqrt(), ifelse() or cut()."),
        tags.ul(*made, class_="chips"),
        controls.room(("underive", ""), *(("underive", name) for name in dataset.derived)),
    )


def _rows_card(dataset: Dataset, controls: Controls) -> Tag:
    where, exclude = row_fields(dataset, controls)
    where.append(_builder(dataset, "reading-where", _TESTS, "for the condition"))
    return card("Choose rows", where, exclude)


def _reading_card(dataset: Dataset, asked: dict[str, SlopewiseError], controls: Controls) -> Tag:
    names = [name for name in READING if name not in asked]
    fields = (_reading_field(dataset, name, controls) for name in names)
    in_use = sum(name in dataset.study.data for name in names)
    title = "Sheet, missing values and other ways to read the file"
    return card(
        None,
        folded("reading", title, tags.div(*fields, class_="grid"), in_use=in_use),
        id="reading",
    )
