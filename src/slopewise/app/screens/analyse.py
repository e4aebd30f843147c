"""The Analyse screen: the pickers, and beside them the result's document with its controls."""

from collections.abc import Sequence

from htmltools import HTML, Tag, TagChild, tags

from slopewise.app.refusals import attempt
from slopewise.app.screens.controls import (
    Controls,
    button,
    card,
    draft,
    draft_menu,
    identifier,
    labelled,
    prompt,
    same,
    tabs,
)
from slopewise.app.screens.documents import blocks, figure, message_html
from slopewise.app.screens.pickers import formula_box, pickers
from slopewise.app.state import Place, State
from slopewise.app.study import Study
from slopewise.design.design import Design
from slopewise.document.blocks import (
    Action,
    Block,
    Bullets,
    Document,
    Heading,
    Table,
)
from slopewise.document.numbers import brief
from slopewise.document.rewording import options_in
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import names_in
from slopewise.prose.predictions import prediction_blocks

_MOST_PREDICTION_FIELDS = 40
_FORMULAS = (("formula", ""), ("curve", ""))
_TO_BEGIN = {
    "terms": "Choose the outcome, then tick its predictors.",
    "columns": "Tick two or more variables.",
    "expression": "Choose the outcome, the predictor and a curve.",
}


def screen(state: State, controls: Controls) -> Tag:
    if state.study is None or state.study.dataset.refusal:
        return needs_data()
    study = state.study
    side = tags.aside(*pickers(state, controls), class_="card", aria_label="The analysis")
    formula = formula_box(study, controls)
    result, document, refusal = study.outcome
    shown = _results(state, document, controls) if document else None
    place = _place(refusal, state.blamed, controls) if refusal else None
    if refusal and (place is None or result is None) and place not in _FORMULAS:
        shown = [_pointer(refusal, place), shown]
    begin = _TO_BEGIN[study.form.asks_for]
    waiting = None if study.is_ready else prompt("What would you like to know?", begin)
    main = tags.div(formula, shown, waiting, id="results")
    return tags.div(side, main, class_="sided")


def needs_data() -> Tag:
    onward = button(("view", "screen"), "Go to Data", value="data", id="onward", class_="primary")
    return prompt("Start with some data", "Open a file, type numbers or pick an example.", onward)


def _place(refusal: SlopewiseError, blamed: Place | None, controls: Controls) -> Place | None:
    option = refusal.option or ""
    others = [("option", option), ("reading", option), (option, ""), *_FORMULAS]
    return controls.show(refusal, [blamed, *others])


def _pointer(refusal: SlopewiseError, place: Place | None) -> Tag:
    if place is None:
        return card(None, HTML(message_html(refusal)))
    lead = tags.button("Show me", type="button", data_leads_to=identifier(place))
    text = "The message beside the control says why. Your data and choices are kept."
    return prompt("This cannot be worked out yet", text, lead)


def _results(state: State, document: Document, controls: Controls) -> list[TagChild]:
    study = state.studied
    with study.dataset.at_hand():
        plots = study.result.gallery.menu
    titles = {"": "Results", "plots": "Plots", "steps": "Worked steps"}
    offered = {"": True, "plots": bool(plots), "steps": study.has_steps}
    titles = {name: title for name, title in titles.items() if offered[name]}
    view = chosen if (chosen := state.view.get("result", "")) in titles else ""
    onward = button(("view", "screen"), "Report →", value="take_away", id="onward")
    bar = tags.div(tabs(("view", "result"), titles, view, "Results", "tabs"), onward, class_="bar")
    undo = tags.p("The remedy is adopted.", button(("undo", ""), "Undo"), class_="notice")
    content: TagChild
    if view == "steps":
        content = _steps(state, controls)
    elif view == "plots":
        plot = chosen if (chosen := state.view.get("plot", "")) in plots else next(iter(plots))
        content = card(
            None, tabs(("view", "plot"), plots, plot, "Plots", "pills"), figure(plot, study.stamp)
        )
    else:
        content = _cards(study, document, list(plots), controls)
    return [
        bar,
        undo if state.undo else None,
        tags.div(content, id=f"result-{view}", class_="cards"),
    ]


def _steps(state: State, controls: Controls) -> TagChild:
    study, derived = state.studied, bool(state.view.get("derivation"))
    document = attempt(lambda: study.steps(derived))
    if isinstance(document, SlopewiseError):
        return card(None, HTML(message_html(document)))
    tick = controls.tick(("view", "derivation"), "Derive the normal equations too", derived)
    (_, lead), *sections = _sections(document.blocks)
    return [
        card(document.title, blocks(lead), tick if "derivation" in study.kind.outputs else None),
        *(card(heading.text, blocks(content)) for heading, content in sections),
        _prediction_card(study, controls),
    ]


def _cards(
    study: Study, document: Document, plots: list[str], controls: Controls
) -> list[TagChild]:
    """A card for each section, with any plot that its key names.

    The main plot follows the first table, and the notes come last.
    """
    sections = _sections(_without_prediction(document.blocks))
    with_table = (at for at, (_, content) in enumerate(sections) if Table in map(type, content))
    main, cards = next(with_table, 0), list[TagChild]()
    for at, (heading, content) in enumerate(sections):
        names = plots[:1] if at == main else []
        names += [heading.key] if heading.key in plots else []
        parts = [_shown(study, block) for block in content]
        parts += [figure(name, study.stamp) for name in names]
        if at:
            cards.append(card(heading.text, parts))
        else:
            cards.append(card(document.title, parts, id="finding", role="status"))
    before_notes = -1 if sections[-1][0].key == "notes" else len(cards)
    cards.insert(before_notes, _prediction_card(study, controls))
    return cards


def _sections(content: Sequence[Block]) -> list[tuple[Heading, list[Block]]]:
    """The first has no title."""
    sections: list[tuple[Heading, list[Block]]] = [(Heading(""), [])]
    for block in content:
        if isinstance(block, Heading) and block.level == 1:
            sections.append((block, []))
        else:
            sections[-1][1].append(block)
    return sections


def _without_prediction(content: Sequence[Block]) -> list[Block]:
    """The prediction is shown under its form, which also takes the place of advice on asking."""
    kept, key = list[Block](), ""
    for block in content:
        key = block.key if isinstance(block, Heading) else key
        if isinstance(block, Bullets):
            block = Bullets([item for item in block.items if "at" not in options_in(item)])
        if key != "prediction":
            kept.append(block)
    return kept


def _prediction(study: Study) -> list[Block]:
    found = study.prediction
    return list(prediction_blocks(found)) if found else []


def _prediction_card(study: Study, controls: Controls) -> Tag | None:
    design = study.design
    if design is None or not 0 < len(study.predictors) <= _MOST_PREDICTION_FIELDS:
        return None
    fields = (_prediction_field(study, design, name) for name in study.predictors)
    form = controls.form(("at", ""), "Predict", *fields, style="narrow")
    return card("Predict", form, blocks(_prediction(study)), id="prediction")


def _prediction_field(study: Study, design: Design, name: str) -> Tag:
    column, given = study.dataset.columns.get(name), study.at.get(name, "")
    levels, field = study.levels(name), identifier(("at", name))
    if levels and column:
        fitted = zip(design.layout.variables, design.layout.levels, strict=True)
        seen = next((set(found) for v, found in fitted if names_in(v.node) == [name]), set())
        choices = [level for level in levels if level in seen] or levels
        return labelled(design.naming.label(name), draft_menu(name, same(choices), given, id=field))
    ends = design.ranges.get(name)
    is_date = column is not None and column.kind == "date"
    span = "2024-01-31" if is_date else ends and " to ".join(map(brief, ends))
    return labelled(
        design.naming.titled(name), draft(name, id=field, placeholder=span, value=given)
    )


def _shown(study: Study, block: Block) -> TagChild:
    """A remedy is a button, in place of its command."""
    if not isinstance(block, Action):
        return blocks([block])
    place = ("adopt", str(study.remedies.index(block)))
    return tags.p(button(place, "Adopt this remedy", class_="primary"))
