"""Each column as it was read, with its type, names, missing-value codes and levels."""

from collections.abc import Collection, Sequence

from htmltools import Tag, TagChild, tags

from slopewise.app.dataset import MOST_CATEGORIES, Column, Dataset
from slopewise.app.forms import READING
from slopewise.app.picking import AS_IT_IS, CATEGORIES, NUMBER
from slopewise.app.screens.controls import Controls, button, card, hint, identifier, onward, same
from slopewise.app.state import State
from slopewise.design.inventory import Described
from slopewise.document.blocks import Bullets
from slopewise.notes import counted
from slopewise.prose.columns import REFUSED

_MOST_LISTED = 50
_MOST_EDITED_LEVELS = 100
_TITLES = ("Column", "Type", "Reference level", "Label", "Unit")


def found(state: State, names: Sequence[str], chosen: Collection[str] = ()) -> list[str]:
    """Those to show, of any number: by name or label, with the `chosen` kept in view."""
    if len(names) <= _MOST_LISTED:
        return list(names)
    wanted, label = state.view.get(_search(state), "").casefold(), state.work.dataset.naming.label
    exact = [name for name in names if name.casefold() == wanted]
    matching = (name for name in names if wanted in f"{name}\n{label(name)}".casefold())
    listed = list(dict.fromkeys([*exact, *matching]))[:_MOST_LISTED]
    return [*listed, *[name for name in chosen if name not in listed][:_MOST_LISTED]]


def finder(state: State, controls: Controls, names: Sequence[str]) -> Tag | None:
    if len(names) <= _MOST_LISTED:
        return None
    key = _search(state)
    box = controls.text(("view", key), state.view.get(key, ""), type="search", data_live=True)
    return controls.field(
        "Find a column", box, f"Showing {len(found(state, names))} of {len(names):,}."
    )


def _search(state: State) -> str:
    """Data and Table share one, since each leads to the other's columns."""
    return "find_variable" if state.screen == "analyse" else "find"


def reference_menu(
    dataset: Dataset, name: str, levels: Sequence[str], controls: Controls
) -> Tag | None:
    """`levels` are those of the rows in use. A reference that is not among them has no effect."""
    if not 1 < len(levels) <= MOST_CATEGORIES or dataset.columns[name].kind == "logical":
        return None
    said = dict(dataset.settings.reference).get(name)
    chosen, label = said if said in levels else levels[0], f"Reference level of {name}"
    return controls.menu(("reference", name), same(levels), chosen, aria_label=label)


def columns_card(state: State, controls: Controls) -> Tag:
    dataset = state.work.dataset
    names, rows = list(dataset.columns), dataset.whole
    size, notes = None, []
    if isinstance(rows, Described):
        size = hint(f"{counted(rows.census.n, 'row')}, {counted(len(names), 'column')}")
        notes = [note.text for note in rows.notes]
    table = tags.table(
        tags.thead(tags.tr(*(tags.th(title, scope="col") for title in _TITLES), tags.td())),
        *(_column_rows(state, name, controls) for name in found(state, names)),
        class_="columns",
    )
    return card(
        None,
        tags.div(tags.h2(dataset.title), size, onward("analyse", "Analyse →"), class_="heading"),
        finder(state, controls, names),
        table,
        controls.voice.blocks([Bullets(notes)]) if notes else None,
        hint(dataset.example.credit) if dataset.example and dataset.example.credit else None,
        id="columns",
    )


def _column_rows(state: State, name: str, controls: Controls) -> Tag:
    dataset = state.work.dataset
    column, settings, own = dataset.columns[name], dataset.settings, dataset.own_naming
    texts = [
        controls.text((control, name), given.get(name, ""), placeholder=usual, aria_label=about)
        for control, given, usual, about in (
            ("label", dict(settings.label), own.labels.get(name), f"Label of {name}"),
            ("unit", dict(settings.unit), own.units.get(name), f"Unit of {name}"),
        )
    ]
    summary = column.summary + (f"; {column.missing:,} missing" if column.missing else "")
    room = controls.room(("type", name), ("reference", name))
    if column.refusal and column.refusal.option not in READING:
        controls.show(column.refusal, [("type", name)])
    elif column.refusal:
        summary = "See the question above."
    is_open = dataset.is_table and state.view.get("column") == name
    more = button(
        ("view", "column"),
        "Close" if is_open else "Edit",
        value="" if is_open else name,
        id=identifier(("edit", name)),
        aria_label=f"Edit {name}",
        aria_expanded=str(is_open).lower(),
    )
    cells = (
        _type_menu(dataset, name, column, controls),
        reference_menu(dataset, name, column.levels, controls),
        *texts,
    )
    head = tags.th(tags.strong(name), hint(summary), scope="row")
    editor = _editor(dataset, name, controls) if is_open else None
    return tags.tbody(
        tags.tr(
            head,
            *(
                tags.td(cell, data_title=title)
                for cell, title in zip(cells, _TITLES[1:], strict=True)
            ),
            tags.td(more if dataset.is_table else None),
        ),
        tags.tr(tags.td(room, editor, colspan=len(_TITLES) + 1)),
    )


def _type_menu(dataset: Dataset, name: str, column: Column, controls: Controls) -> TagChild:
    if not dataset.is_table or name in dataset.derived:
        return column.type_name
    choices = {NUMBER: "number", CATEGORIES: "category"}
    chosen = {"number": NUMBER, "text": CATEGORIES}.get(column.kind or "", AS_IT_IS)
    if chosen == AS_IT_IS or name in (*dataset.settings.as_text, *dataset.settings.as_number):
        choices[AS_IT_IS] = "as first read" if chosen else column.type_name or REFUSED
    return controls.menu(("type", name), choices, chosen, aria_label=f"Type of {name}")


def _editor(dataset: Dataset, name: str, controls: Controls) -> Tag:
    fields = [controls.field("Column name", controls.text(("rename", name), name))]
    if name in dataset.derived:
        return tags.div(tags.div(*fields), id="editor")
    said = dict(dataset.settings.missing).get(name)
    codes = controls.text(("missing", name), ", ".join(filter(None, said or ())))
    are_real = said is not None and (not said or "" in said)
    fields += [
        controls.field("Missing-value codes", codes, "For this column alone, such as: 9, 99"),
        controls.tick(("all_real", name), "Every other value is real", are_real),
    ]
    return tags.div(tags.div(*fields), _levels(dataset, name, controls), id="editor")


def _levels(dataset: Dataset, name: str, controls: Controls) -> Tag | None:
    levels = dataset.named_levels(name)
    if dataset.columns[name].kind not in ("text", None) or not levels:
        return None
    if len(levels) > _MOST_EDITED_LEVELS:
        return hint(f"Levels can be named and ordered when there are up to {_MOST_EDITED_LEVELS}.")
    places = [("level", f"{at}:{name}") for at in range(len(levels))]
    rows = [
        tags.li(
            tags.span(value),
            controls.text(place, level, aria_label=f"Name of {value}"),
            button(
                ("raise_level", name),
                "↑",
                value=value,
                aria_label=f"Move {value} up",
                disabled=place == places[0],
            ),
        )
        for place, (value, level) in zip(places, levels.items(), strict=True)
    ]
    is_set = name in dict(dataset.settings.levels)
    reset = button(("reset_levels", name), "Reset", class_="link") if is_set else None
    return tags.fieldset(
        tags.legend("Levels, in order", reset),
        tags.ul(*rows, class_="levels"),
        controls.room(*places, ("raise_level", name)),
        hint("Give two values the same name to merge them."),
    )
