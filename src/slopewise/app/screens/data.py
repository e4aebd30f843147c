"""The Data screen: how each column was read, and the changes that the user can make."""

from collections.abc import Sequence

from htmltools import HTML, Tag, TagChild, TagList, tags

from slopewise.app.dataset import MOST_CATEGORIES, Column, Dataset
from slopewise.app.options import READING
from slopewise.app.picking import AS_IT_IS, CATEGORIES, NUMBER
from slopewise.app.screens.controls import (
    Controls,
    button,
    card,
    draft,
    folded,
    hint,
    labelled,
    same,
)
from slopewise.app.screens.documents import blocks, message_html
from slopewise.app.screens.sources import examples, source_card
from slopewise.app.state import State
from slopewise.app.study import Study
from slopewise.document.blocks import Bullets, Table
from slopewise.document.numbers import ABSENT
from slopewise.errors import SlopewiseError
from slopewise.notes import counted
from slopewise.prose.columns import REFUSED
from slopewise.request.base import Request

_MOST_LISTED = 50
_MOST_PREVIEWED = 30


def screen(state: State, controls: Controls, upload_megabytes: int) -> TagList:
    sources = source_card(state, controls, upload_megabytes)
    if state.study is None:
        return _welcome(sources, state.view.get("source") != "example")
    dataset = state.study.dataset
    asked = _questions(dataset)
    return TagList(
        sources,
        _question_card(dataset, asked, controls) if asked else None,
        None if dataset.refusal else _columns_card(state, controls),
        tags.div(_derive_card(dataset, controls), _rows_card(dataset, controls), class_="pair")
        if dataset.description
        else None,
        _preview_card(dataset) if dataset.description else None,
        _reading_card(dataset, asked, controls) if dataset.is_file else None,
    )


def listed(state: State, controls: Controls, names: Sequence[str]) -> tuple[list[str], TagChild]:
    """The names to show and, if there are too many for that, a box that finds the others."""
    if len(names) <= _MOST_LISTED:
        return list(names), None
    wanted = state.view.get("find", "")
    found = [name for name in names if wanted.casefold() in name.casefold()][:_MOST_LISTED]
    box = controls.text(("view", "find"), wanted, type="search", data_live=True)
    return found, controls.field("Find a column", box, f"Showing {len(found)} of {len(names):,}.")


def reference_menu(study: Study, name: str, controls: Controls, chosen: str | None) -> Tag | None:
    levels = study.levels(name)
    if not 1 < len(levels) <= MOST_CATEGORIES or study.dataset.columns[name].kind == "logical":
        return None
    label = f"Reference level of {name}"
    return controls.menu(("reference", name), same(levels), chosen, aria_label=label)


def row_fields(dataset: Dataset, controls: Controls) -> list[Tag]:
    names = ("where", "exclude")
    return [controls.option("reading", Request, name, dataset.options) for name in names]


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
            HTML(message_html(refusal)),
            _reading_field(dataset, name, controls) if name else None,
            class_="question",
        )
        for name, refusal in asked.items()
    )
    return card(f"How should {dataset.title} be read?", *questions, id="questions")


def _columns_card(state: State, controls: Controls) -> Tag:
    study = state.studied
    dataset, description = study.dataset, study.dataset.description
    names, finder = listed(state, controls, list(dataset.columns))
    size = (
        description
        and f"{counted(description.census.n, 'row')}, {counted(len(dataset.columns), 'column')}"
    )
    onward = button(("view", "screen"), "Analyse →", value="analyse", id="onward", class_="primary")
    titles = ("Column", "Type", "Reference level", "Label", "Unit")
    table = tags.table(
        tags.thead(tags.tr(*(tags.th(title, scope="col") for title in titles))),
        *(_column_rows(study, name, dataset.columns[name], controls) for name in names),
        class_="columns",
    )
    notes = [note.text for note in description.census.notes] if description else []
    return card(
        None,
        tags.div(
            tags.h2(dataset.title),
            hint(size) if isinstance(size, str) else None,
            onward,
            class_="heading",
        ),
        finder,
        table,
        blocks([Bullets(notes)]) if notes else None,
        hint(dataset.example.credit) if dataset.example and dataset.example.credit else None,
        id="columns",
    )


def _column_rows(study: Study, name: str, column: Column, controls: Controls) -> Tag:
    coding, levels, naming = study.codings.get(name), study.levels(name), study.dataset.naming
    reference = (coding and coding.reference) or next(iter(levels), None)
    texts = [
        controls.text((control, name), given.get(name, ""), placeholder=own, aria_label=about)
        for control, given, own, about in (
            ("label", study.labels, naming.labels.get(name), f"Label of {name}"),
            ("unit", study.units, naming.units.get(name), f"Unit of {name}"),
        )
    ]
    summary = column.summary + (f"; {column.missing:,} missing" if column.missing else "")
    room = controls.room(("type", name), ("reference", name))
    if column.refusal and column.refusal.option not in READING:
        controls.show(column.refusal, [("type", name)])
    elif column.refusal:
        summary = "See the question above."
    cells = (
        _type_menu(study, name, column, controls),
        reference_menu(study, name, controls, reference),
        *texts,
    )
    head = tags.th(tags.strong(name), hint(summary), scope="row")
    return tags.tbody(tags.tr(head, *map(tags.td, cells)), tags.tr(tags.td(room, colspan=5)))


def _type_menu(study: Study, name: str, column: Column, controls: Controls) -> TagChild:
    dataset = study.dataset
    if not dataset.has_rows or (name in dataset.derived and column.kind != "number"):
        return column.type_name
    choices = {NUMBER: "number", CATEGORIES: "category"}
    chosen = (
        NUMBER if column.kind == "number" else CATEGORIES if column.kind == "text" else AS_IT_IS
    )
    if chosen == AS_IT_IS or name in dataset.roles:
        choices[AS_IT_IS] = "as first read" if chosen else column.type_name or REFUSED
    if chosen == NUMBER and study.levels(name):
        chosen = CATEGORIES
    leads = "as_text" if column.refusal else None
    return controls.menu(
        ("type", name), choices, chosen, aria_label=f"Type of {name}", data_option=leads
    )


def _reading_field(dataset: Dataset, name: str, controls: Controls) -> Tag:
    sheets = dataset.sheets if name == "sheet" else None
    return controls.option("reading", Request, name, dataset.options, sheets)


def _derive_card(dataset: Dataset, controls: Controls) -> Tag:
    made = [
        tags.li(
            tags.code(f"{name} = {expression}"),
            button(("underive", name), "×", aria_label=f"Remove {name}"),
        )
        for name, expression in dataset.derived.items()
    ]
    form = controls.form(
        ("derive", ""),
        "Add",
        labelled("Name", draft("name", id="derive-name", placeholder="bmi", data_option="derive")),
        labelled("equals", draft("expression", id="derive-expression", placeholder="kg / m^2")),
    )
    form.attrs["data-clears"] = ""
    return card(
        "Add a column",
        form,
        hint("Use + - * / ^, log(), ifelse() or cut(). Put `backticks` round a name with spaces."),
        tags.ul(*made, class_="chips"),
        controls.room(("underive", ""), *(("underive", name) for name in dataset.derived)),
    )


def _rows_card(dataset: Dataset, controls: Controls) -> Tag:
    return card("Choose rows", *row_fields(dataset, controls))


def _preview_card(dataset: Dataset) -> Tag:
    if isinstance(rows := dataset.preview, SlopewiseError):
        return card("The first rows", HTML(message_html(rows)), id="preview")
    rows = rows[:, :_MOST_PREVIEWED]
    cells = [[_cell(value) for value in row] for row in rows.iter_rows()]
    align = "".join("r" if dtype.is_numeric() else "l" for dtype in rows.dtypes)
    shown = blocks([Table(rows.columns, cells, align)]) if cells else hint("No rows are left.")
    return card("The first rows", shown, id="preview")


def _cell(value: object) -> str:
    return (
        ABSENT
        if value is None
        else f"{value:.10g}"
        if isinstance(value, float)
        else str(value)[:60]
    )


def _reading_card(dataset: Dataset, asked: dict[str, SlopewiseError], controls: Controls) -> Tag:
    names = [name for name in READING if name not in asked]
    fields = (_reading_field(dataset, name, controls) for name in names)
    in_use = sum(bool(dataset.options.get(name)) for name in names)
    title = "Sheet, missing values and other ways to read the file"
    return card(
        None,
        folded("reading", title, tags.div(*fields, class_="grid"), in_use=in_use),
        id="reading",
    )
