"""The controls that state an analysis."""

from collections.abc import Sequence

from htmltools import Tag, TagChild, tags

from slopewise.app import picking
from slopewise.app.options import READING, form_options
from slopewise.app.picking import CATEGORIES, OUTCOME_FORMS, PREDICTOR_FORMS, Coding, form_of
from slopewise.app.screens.controls import Controls, button, draft_menu, folded, hint, same
from slopewise.app.screens.data import listed, reference_menu, row_fields
from slopewise.app.state import State
from slopewise.app.study import ANALYSES, Study
from slopewise.formula.kinds import Kind
from slopewise.formula.syntax import Node, names_in
from slopewise.formula.terms import Terms

_KINDS: dict[str, tuple[Kind, ...]] = {"number": ("number",), "time": ("number", "date")}


def pickers(state: State, controls: Controls) -> list[TagChild]:
    study = state.studied
    dataset, form = study.dataset, study.form
    is_typed = "data" not in dataset.origin or not dataset.has_rows
    titles = {
        name: analysis.title
        for name, analysis in ANALYSES.items()
        if not is_typed or "sums" in analysis.request.options()
    }
    found: list[TagChild] = [
        controls.field("Analysis", controls.menu(("analysis", ""), titles, study.analysis))
    ]
    leading = [_option(study, name, controls) for name in form.leading if dataset.has_rows]
    if not dataset.has_rows:
        found.append(hint("Sums give the straight line of y on x, and their correlation."))
    elif form.asks_for == "columns":
        found += _columns(state, leading, controls)
    elif form.asks_for == "expression":
        found += [*leading, *_curve(study, controls)]
    else:
        found += [*leading, *_regression(state, controls)]
    for title, names in _folded_options(study).items():
        fields = [_option(study, name, controls) for name in names]
        in_use = sum(bool(study.typed.get(name)) for name in names)
        found.append(folded(title.split()[0].lower(), title, fields, in_use=in_use))
    if dataset.has_rows:
        in_use = sum(bool(text) for name, text in dataset.options.items() if name not in READING)
        found.append(folded("rows", "Rows", row_fields(dataset, controls), in_use=in_use))
    return found


def formula_box(study: Study, controls: Controls) -> Tag | None:
    if study.form.asks_for == "columns" or not study.dataset.has_rows:
        return None
    control = "curve" if study.form.asks_for == "expression" else "formula"
    advice = "Your choices write it here. Or type it, and press Enter."
    box = controls.text((control, ""), study.stated, 1, class_="code", placeholder=advice)
    return tags.div(controls.field("Formula", box), id="formula-bar")


def _option(study: Study, name: str, controls: Controls) -> Tag:
    column, typed = form_options(study.kind)[name].column, study.typed
    names = None
    if column == "predictor":
        names = study.predictors
        typed = typed if typed.get(name) in names else {}
    elif column == "any":
        names = list(study.dataset.columns)
    elif column:
        names = study.dataset.names(*_KINDS[column])
    return controls.option("option", study.kind.request, name, typed, names)


def _regression(state: State, controls: Controls) -> list[TagChild]:
    study = state.studied
    model = study.picked
    return [
        _outcome(study, controls),
        _predictors(state, model, controls) if model else None,
        _interactions(model, controls) if model else None,
    ]


def _outcome(study: Study, controls: Controls) -> Tag:
    node = study.picked.outcome if study.picked else None
    name = next(iter(names_in(node)), "") if node else ""
    menu = controls.menu(("outcome", ""), same(study.dataset.names("number", "logical")), name)
    form = (
        None
        if node is None
        else controls.menu(
            ("outcome_form", ""),
            {key: form.title for key, form in OUTCOME_FORMS.items()},
            form_of(node, name, OUTCOME_FORMS),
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
    study, readers = state.studied, picking.readers(model)
    outcome = names_in(model.outcome)
    names = [name for name in study.dataset.names() if name not in outcome]
    shown, finder = listed(state, controls, names)
    rows = [
        tags.li(
            controls.tick(("predictor", name), _captioned(study, name), name in readers),
            _entry_menus(study, name, readers[name], controls) if name in readers else None,
            controls.room(("predictor", name), ("form", name), ("reference", name)),
        )
        for name in shown
    ]
    place = ("every_predictor", "")
    every = tags.span(
        button(place, "All", value=True, class_="link", aria_label="Use every predictor"),
        button(place, "None", value=False, class_="link", aria_label="Use no predictor"),
    )
    legend = tags.legend("Predictors", every if len(names) > 2 else None)
    return tags.fieldset(legend, controls.room(place), finder, tags.ul(*rows, class_="picks"))


def _captioned(study: Study, name: str) -> TagChild:
    label = study.labels.get(name) or study.dataset.naming.label(name)
    return name if label == name else [name, tags.small(label)]


def _entry_menus(study: Study, name: str, nodes: Sequence[Node], controls: Controls) -> Tag:
    """How a chosen column enters the model: a number's form, and a category's reference level."""
    node, levels = nodes[0] if len(nodes) == 1 else None, study.levels(name)
    coding, form = study.codings.get(name, Coding()), None
    is_number = study.dataset.columns[name].kind == "number"
    is_categories = not is_number or (node is not None and picking.is_categories(node))
    if is_number:
        forms = {key: form.title for key, form in PREDICTOR_FORMS.items()}
        chosen = CATEGORIES if is_categories else form_of(node, name, PREDICTOR_FORMS)
        forms[CATEGORIES] = "categories"
        form = controls.menu(("form", name), forms, chosen, aria_label=f"Form of {name}")
    reference = (coding.reference or levels[0]) if levels and node == coding.of(name) else None
    menu = reference_menu(study, name, controls, reference) if is_categories else None
    return tags.span(form, menu and tags.span(tags.span("vs"), menu), class_="entry")


def _interactions(model: Terms, controls: Controls) -> Tag | None:
    names = list(picking.readers(model))
    if len(names) < 2:
        return None
    crossed = [picking.term_name(term) for term in picking.terms_in(model) if len(term) > 1]
    chips = (
        tags.li(tags.code(name), button(("separate", name), "×", aria_label=f"Remove {name}"))
        for name in crossed[:50]
    )
    first, second = (
        draft_menu(
            side, same(names), names[at], id=f"pair-{side}", aria_label=f"{side} of the pair"
        )
        for at, side in enumerate(("First", "Second"))
    )
    form = controls.form(("interact", ""), "Add", first, tags.span("×"), second, style="pairing")
    return tags.fieldset(tags.legend("Interactions"), form, tags.ul(*chips, class_="chips"))


def _columns(state: State, leading: Sequence[Tag], controls: Controls) -> list[TagChild]:
    study = state.studied
    shown, finder = listed(state, controls, study.dataset.names())
    numbers = set(study.dataset.names("number", "logical", "date"))

    def ticks(control: str, names: Sequence[str], chosen: Sequence[str]) -> Tag:
        rows = (
            tags.li(
                controls.tick((control, n), _captioned(study, n), n in chosen),
                controls.room((control, n)),
            )
            for n in names
        )
        return tags.ul(*rows, class_="picks", data_option=control)

    variables = ticks("correlate", [name for name in shown if name in numbers], study.correlated)
    others = [name for name in shown if name not in study.correlated or name in study.adjusted]
    adjust = ticks("adjust", others, study.adjusted)
    return [
        tags.fieldset(tags.legend("Variables"), finder, variables),
        *leading,
        folded("adjust", "Adjust for", adjust, in_use=len(study.adjusted)) if others else None,
    ]


def _curve(study: Study, controls: Controls) -> list[TagChild]:
    numbers = same(study.dataset.names("number"))
    first_names: dict[str, str] = {}  # some presets have a second name
    for name, title in study.form.presets.items():
        first_names.setdefault(title, name)
    curves = {name: title for title, name in first_names.items()}
    menus = (("y", "Outcome", numbers), ("x", "Predictor", numbers), ("curve", "Curve", curves))
    fields = [
        controls.field(title, controls.menu(("shape", part), names, study.shape.get(part, "")))
        for part, title, names in menus
    ]
    return list(fields)


def _folded_options(study: Study) -> dict[str, list[str]]:
    """By group, those that have no place of their own and that the data allows."""
    groups: dict[str, list[str]] = {}
    for name, spec in form_options(study.kind).items():
        is_placed = name in study.form.leading or spec.column == "terms"
        if not is_placed and (study.dataset.has_rows or not (spec.needs_rows or spec.column)):
            groups.setdefault(spec.group, []).append(name)
    return groups
