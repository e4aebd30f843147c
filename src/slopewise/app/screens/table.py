"""The Table screen: every row, numbered as in messages. The page's script fetches those in view."""

import json
from collections.abc import Mapping
from typing import Any

from htmltools import Tag, tags

from slopewise.app.forms import excluded
from slopewise.app.screens.columns import finder, found
from slopewise.app.screens.controls import (
    Controls,
    card,
    chip,
    draft,
    draft_menu,
    hint,
    labelled,
    onward,
    prompt,
    same,
)
from slopewise.app.screens.rows_in_use import rows_in_use
from slopewise.app.state import State
from slopewise.app.work import stamp_of
from slopewise.notes import counted

_PAGE = 100
_MOST_CORRECTIONS_SHOWN = 100


def screen(state: State, controls: Controls) -> Tag:
    dataset = state.work.dataset
    if not dataset.has_rows or dataset.refusal:
        text = "Open a file, paste cells, type numbers or pick an example that has rows."
        return prompt("There is no table yet", text, onward("data", "Go to Data"))
    every = list(dataset.columns)
    names, height = found(state, every), dataset.grid.height
    form = controls.form(
        ("cell", ""),
        "Correct",
        labelled("Row", draft("row", id="cell-row", inputmode="numeric")),
        labelled("Column", draft_menu("column", same(names), "", id="cell-column")),
        labelled("Value", draft("value", id="cell-value", data_option="correct")),
        tags.button("Leave out row", type="button", id="leave-out"),
    )
    controls.rooms["leave_out", ""] = controls.rooms["cell", ""]
    corrections = [
        chip(f"{name}, row {row}: {value or 'blank'}", ("restore", f"{row}:{name}"))
        for name, cells in dataset.settings.correct
        for row, value in cells
    ]
    about = {
        "height": height,
        "page": _PAGE,
        "names": names,
        "numeric": [dataset.columns[name].kind == "number" for name in names],
        "corrected": {name: list(dict(cells)) for name, cells in dataset.settings.correct},
        "excluded": excluded(dataset.study.data),
        "stamp": stamp_of((dataset.stamp, names)),
    }
    grid = tags.div(id="grid", tabindex=0, data_grid=json.dumps(about), aria_label="The rows")
    size = hint(f"{counted(height, 'row')}. Click a cell to correct it. Your file stays as it is.")
    return card(
        None,
        tags.div(tags.h2(dataset.title), size, onward("analyse", "Analyse →"), class_="heading"),
        rows_in_use(state.work),
        finder(state, controls, every),
        form,
        grid,
        tags.ul(*corrections[-_MOST_CORRECTIONS_SHOWN:], class_="chips", aria_label="Corrections"),
    )


def rows(state: State, asked: Mapping[str, str]) -> dict[str, Any]:
    """A page of rows, or else the place of the row that has some number."""
    dataset = state.work.dataset
    if "number" in asked:
        return {"place": dataset.grid.place_of(int(asked["number"]))}
    names = found(state, list(dataset.columns))
    page = dataset.grid.rows(int(asked["page"]) * _PAGE, _PAGE, names)
    return {"stamp": stamp_of((dataset.stamp, names)), "rows": page}
