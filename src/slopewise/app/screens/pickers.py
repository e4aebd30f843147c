"""The controls that state an analysis."""

from collections.abc import Sequence

from htmltools import Tag, TagChild, tags

from slopewise.app import entries, picking
from slopewise.app.dataset import ROW_CHOICES, Dataset
from slopewise.app.forms import ANALYSES
from slopewise.app.picking import OUTCOME_FORMS, PREDICTOR_FORMS, form_in
from slopewise.app.screens import fields
from slopewise.app.screens.columns import finder, found, reference_menu
from slopewise.app.screens.controls import Controls, button, chip, draft_menu, folded, hint, same
from slopewise.app.screens.data import row_fields
from slopewise.app.state import State
from slopewise.app.work import Work, stamp_of
from slopewise.formula.syntax import Node, names_in, spell_name
from slopewise.formula.terms import Terms
from slopewise.results.result import predicts
from slopewise.study.settings import takes_data

_MOST_IN_ORDER = 20


def kinds_for(dataset: Dataset) -> dict[str, str]:
    """The titles of the analyses that can be made of this data, or that need none."""
    needed = "x" if dataset.has_rows else "sums"
    return {
        name: one.title
        for name, one in ANALYSES.items()
        if dataset.is_table
        or not dataset.exists
        or not takes_data(one.request)
        or needed in one.request.options()
    }


def pickers(state: State, controls: Controls) -> list[TagChild]:
    work, dataset = state.work, state.work.dataset
    kinds = controls.menu(("analysis", ""), kinds_for(dataset), work.kind.name)
    shown: list[TagChild] = [controls.field("Analysis", kinds)]
    if not work.lacks_data(work.current):
        shown += [_stating(state, controls), fields.folded_groups(work, controls)]
        if takes_data(work.kind.request) and dataset.has_rows:
            in_use = sum(name in work.study.data for name in ROW_CHOICES)
            shown.append(folded("rows", "Rows", row_fields(dataset, controls), in_use=in_use))
    if work.study.analyses[1:]:
        title = controls.text(("title", "analysis"), work.entry.get("title", ""))
        place = ("remove", stamp_of(work.study.analyses))
        remove = button(place, "Remove this analysis", id="remove", class_="link", data_once=True)
        move = button(("move_up", ""), "Move it earlier", class_="link") if work.current else None
        shown.append(tags.div(controls.field("Its title", title), remove, move, class_="own"))
    return shown


def formula_box(work: Work, controls: Controls) -> Tag | None:
    if work.form.asks_for not in ("terms", "expression") or not work.dataset.has_rows:
        return None
    advice, formula = "Your choices write it here. Or type it.", work.entry.get("formula", "")
    box = controls.text(("formula", ""), formula, 1, class_="code", placeholder=advice)
    return tags.div(controls.field("Formula", box), id="formula-bar")


def _stating(state: State, controls: Controls) -> list[TagChild]:
    work = state.work
    if takes_data(work.kind.request) and not work.dataset.has_rows:
        return [hint("Sums give the straight line of y on x, and their correlation.")]
    leading = fields.leading(work, controls)
    match work.form.asks_for:
        case "terms":
            return [
                leading,
                _outcome(work, controls),
                _predictors(state, work.model, controls) if work.model else None,
                _interactions(work.model, controls) if work.model else None,
            ]
        case "expression":
            return [leading, _curve(work, controls)]
        case "columns":
            return [_columns(state, controls) if work.dataset.is_table else None, leading]
        case "names":
            return [leading, _columns(state, controls)]
    return [fields.arguments(work, controls), leading]


def _outcome(work: Work, controls: Controls) -> Tag:
    node = work.model.outcome if work.model else None
    name = next(iter(names_in(node)), "") if node else ""
    menu = controls.menu(("outcome", ""), same(work.dataset.names("number", "logical")), name)
    form = (
        None
        if node is None
        else controls.menu(
            ("outcome_form", ""),
            {key: form.title for key, form in OUTCOME_FORMS.items()},
            form_in(node, name, OUTCOME_FORMS),
            aria_label="Scale of the outcome",
        )
    )
    return tags.div(
        tags.label("Outcome", for_="outcome"),
        tags.div(menu, form, class_="beside"),
        controls.room(("outcome", ""), ("outcome_form", "")),
        class_="field",
    )


def _predictors(state: State, model: Terms, controls: Controls) -> Tag:
    work, readers = state.work, picking.readers(model)
    outcome = names_in(model.outcome)
    names = [name for name in work.dataset.names() if name not in outcome]
    rows = [
        tags.li(
            controls.tick(("predictor", name), _captioned(work, name), name in readers),
            _entry_menus(state, name, readers[name], controls) if name in readers else None,
            controls.room(("predictor", name), ("form", name), ("reference", name)),
        )
        for name in found(state, names, [name for name in names if name in readers])
    ]
    place = ("every_predictor", "")
    every = tags.span(
        button(place, "All", value=True, class_="link", aria_label="Use every predictor"),
        button(place, "None", value=False, class_="link", aria_label="Use no predictor"),
    )
    legend = tags.legend("Predictors", every if len(names) > 2 else None)
    return tags.fieldset(
        legend, controls.room(place), finder(state, controls, names), tags.ul(*rows, class_="picks")
    )


def _captioned(work: Work, name: str) -> TagChild:
    label = work.dataset.naming.label(name)
    return name if label == name else [name, tags.small(label)]


def _entry_menus(state: State, name: str, nodes: Sequence[Node], controls: Controls) -> Tag:
    """How a chosen column enters the model: a number's form, and a category's reference level."""
    dataset, node = state.work.dataset, nodes[0] if len(nodes) == 1 else None
    column, form, menu = dataset.columns[name], None, None
    chosen = form_in(node, name, PREDICTOR_FORMS)
    if column.kind == "number":
        forms = {key: form.title for key, form in PREDICTOR_FORMS.items()}
        form = controls.menu(("form", name), forms, chosen, aria_label=f"Form of {name}")
    if chosen is not None:
        levels = _fitted_levels(state, node) or column.levels
        menu = reference_menu(dataset, name, levels, controls)
    return tags.span(form, menu and tags.span(tags.span("vs"), menu), class_="entry")


def _fitted_levels(state: State, node: Node | None) -> Sequence[str]:
    """A level may be lost to the gaps in another column."""
    answer = None if state.paused else state.work.outcome().answer
    if answer is None or not predicts(answer.result):
        return ()
    layout = answer.result.predictor.design.layout
    fitted = zip(layout.variables, layout.levels, strict=True)
    return next((levels for one, levels in fitted if one.node == node and one.role == "factor"), ())


def _interactions(model: Terms, controls: Controls) -> Tag | None:
    names = list(picking.readers(model))
    if len(names) < 2:
        return None
    crossed = [picking.term_name(term) for term in picking.terms_in(model) if len(term) > 1]
    chips = (chip(name, ("separate", name)) for name in crossed[:50])
    first, second = (
        draft_menu(
            side, same(names), names[at], id=f"pair-{side}", aria_label=f"{side} of the pair"
        )
        for at, side in enumerate(("First", "Second"))
    )
    form = controls.form(("interact", ""), "Add", first, tags.span("×"), second, style="pairing")
    return tags.fieldset(tags.legend("Interactions"), form, tags.ul(*chips, class_="chips"))


def _columns(state: State, controls: Controls) -> Tag:
    work, are_names = state.work, state.work.form.asks_for == "names"
    names = work.dataset.names() if are_names else work.dataset.names("number", "logical", "date")
    chosen = entries.listed(work.entry.get("columns"))
    spellings = {spell_name(name): name for name in names} | same(names)
    ticked = [spellings[text] for text in chosen if text in spellings]
    rows = (
        tags.li(controls.tick(("column", name), _captioned(work, name), name in ticked))
        for name in found(state, names, ticked)
    )
    reverse = button(("reverse", ""), "Reverse", class_="link")
    order = hint(f"In the order ticked: {', '.join(chosen)}. ", reverse)
    typed = (chip(text, ("column", text), False) for text in chosen if text not in spellings)
    return tags.fieldset(
        tags.legend("Variables"),
        hint("With none ticked, all are used.") if are_names else None,
        finder(state, controls, names),
        tags.ul(*rows, class_="picks"),
        tags.ul(*typed, class_="chips"),
        order if 1 < len(chosen) <= _MOST_IN_ORDER else None,
        controls.room(("option", "columns")),
    )


def _curve(work: Work, controls: Controls) -> list[Tag]:
    dataset, presets = work.dataset, work.form.presets
    shape = entries.Shape.of(work.entry.get("formula", ""), presets)
    first_names: dict[str, str] = {}  # some presets have a second name
    for name in (*presets, *filter(None, [shape.curve])):
        if presets[name] not in first_names or name == shape.curve:
            first_names[presets[name]] = name
    menus = (
        ("y", "Outcome", same(dataset.names("number"))),
        ("x", "Predictor", same(dataset.names("number", "date"))),
        ("curve", "Curve", {name: title for title, name in first_names.items()}),
    )
    return [
        controls.field(title, controls.menu(("shape", part), names, getattr(shape, part)))
        for part, title, names in menus
    ]
