"""An analysis's results: its document in cards, its plots, its steps and its predictions."""

from collections.abc import Mapping, Sequence

from htmltools import HTML, Tag, TagChild, tags

from slopewise.app import predicting
from slopewise.app.outcomes import Answer, Outcome
from slopewise.app.refusals import attempt
from slopewise.app.screens.controls import (
    Controls,
    button,
    card,
    download,
    hint,
    same,
    tabs,
)
from slopewise.app.screens.documents import Voice, figure
from slopewise.app.state import State
from slopewise.app.work import Work, stamp_of
from slopewise.design.design import Design
from slopewise.document.blocks import Action, Block, Bullets, Document, Figure, Heading, Table
from slopewise.document.numbers import brief
from slopewise.document.rewording import options_in
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import names_in
from slopewise.prose.predictions import prediction_blocks
from slopewise.results.result import Result, has_key, is_worked, predicts

_MOST_PREDICTION_FIELDS = 40
_VIEWS = {"": "Results", "plots": "Plots", "steps": "Worked steps", "answers": "Answers"}


def results(state: State, outcome: Outcome, controls: Controls) -> list[TagChild]:
    work, result = state.work, state.work.answer.result
    plots = result.gallery.menu
    has_steps = is_worked(result) and result.has_steps
    offered = {"": True, "plots": bool(plots), "steps": has_steps, "answers": has_key(result)}
    titles = {name: title for name, title in _VIEWS.items() if offered[name]}
    view = chosen if (chosen := state.view.get("result", "")) in titles else ""
    onward = button(("view", "screen"), "Report →", value="take_away", id="onward")
    bar = tags.div(tabs(("view", "result"), titles, view, "Results", "tabs"), onward, class_="bar")
    content: TagChild
    if view == "plots":
        plot = chosen if (chosen := state.view.get("plot", "")) in plots else next(iter(plots))
        menu = tabs(("view", "plot"), plots, plot, "Plots", "pills")
        content = card(None, menu, figure(plot, work.stamp()))
    elif view:
        content = [_worked(state, controls), _prediction_card(work, outcome, controls)]
    else:
        content = _cards(work, outcome, list(plots), controls)
    return [bar, tags.div(content, id=f"result-{view}", class_="cards")]


def _working(result: Result, derived: bool) -> Document:
    if has_key(result):
        return result.key().document()
    assert is_worked(result)
    return result.steps(derivation=derived).document()


def _worked(state: State, controls: Controls) -> TagChild:
    derived = bool(state.view.get("derivation"))
    document = attempt(lambda: _working(state.work.answer.result, derived))
    if isinstance(document, SlopewiseError):
        return card(None, HTML(controls.voice.message(document)))
    tick = controls.tick(("view", "derivation"), "Derive the normal equations too", derived)
    (_, lead), *sections = _sections(document.blocks)
    blocks, has_derivation = controls.voice.blocks, "derivation" in state.work.kind.outputs
    return [
        card(document.title, blocks(lead), tick if has_derivation else None),
        *(card(heading.text, blocks(content)) for heading, content in sections),
    ]


def _cards(work: Work, outcome: Outcome, plots: list[str], controls: Controls) -> list[TagChild]:
    """A card for each section, with any plot that its key names.

    The main plot follows the first table, and the notes come last.
    """
    answer = work.answer
    content = answer.document.blocks
    content = _without_prediction(content) if predicts(answer.result) else content
    sections = _sections([block for block in content if not (plots and isinstance(block, Figure))])
    with_table = (at for at, (_, content) in enumerate(sections) if Table in map(type, content))
    main, cards = next(with_table, 0), list[TagChild]()
    for at, (heading, content) in enumerate(sections):
        names = plots[:1] if at == main else []
        names += [heading.key] if heading.key in plots[1:] else []
        parts = [_shown(answer, block, controls.voice) for block in content]
        parts += [figure(name, work.stamp()) for name in names]
        if at:
            cards.append(card(heading.text, parts))
        else:
            cards.append(card(answer.document.title, parts, id="finding", role="status"))
    before_notes = -1 if sections[-1][0].key == "notes" else len(cards)
    cards.insert(before_notes, _prediction_card(work, outcome, controls))
    return cards


def _shown(answer: Answer, block: Block, voice: Voice) -> TagChild:
    """A remedy is a button, in place of its command."""
    if not isinstance(block, Action):
        return voice.blocks([block])
    if block not in answer.remedies:
        return hint(f"Seed {answer.entry['seed']}.") if "seed" in answer.entry else None
    title = "Adopt this remedy" if answer.is_replaced_by(block) else "Add this as an analysis"
    return tags.p(button(("adopt", stamp_of(block.text)), title, class_="primary", data_once=True))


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


def _prediction_card(work: Work, outcome: Outcome, controls: Controls) -> Tag | None:
    """It asks for just what the model needs: of a lasso, the terms that it kept."""
    result, voice = work.answer.result, Voice(controls.voice.options)
    if not predicts(result):
        return _stranded_values(outcome, voice)
    design, at = result.predictor.design, work.entry.get("at")
    given = {name: str(value) for name, value in at.items()} if isinstance(at, Mapping) else {}
    names = list(design.predictors) if len(design.predictors) <= _MOST_PREDICTION_FIELDS else []
    fields = (
        _prediction_field(work, design, name, given.get(name, ""), controls) for name in names
    )
    answer: TagChild = None
    if result.prediction:
        notes = [note.text for note in result.prediction.notes if note.code == "extrapolation"]
        answer = voice.blocks([*prediction_blocks(result.prediction), Bullets(notes)])
        inputs = ", ".join(f"{design.naming.label(k)} = {given[k]}" for k in names if k in given)
        answer = [tags.h3(f"At {inputs}") if inputs else None, answer]
    elif not all(map(given.get, names)):
        answer = hint("Give each predictor a value, for a prediction with its intervals.")
    elif "at" in outcome.flagged:
        answer = _stranded_values(outcome, voice)
    form = tags.div(*fields, class_="fields narrow")
    return card("Predict", form, answer, _new_rows(work, controls), id="prediction")


def _stranded_values(outcome: Outcome, voice: Voice) -> Tag | None:
    if "at" not in outcome.flagged:
        return None
    clear = button(("unset", "at"), "Clear the values to predict at")
    return tags.div(HTML(voice.message(outcome.flagged["at"])), clear)


def _prediction_field(work: Work, design: Design, name: str, given: str, controls: Controls) -> Tag:
    fitted = zip(design.layout.variables, design.layout.levels, strict=True)
    own = (one for v, one in fitted if v.role == "factor" and names_in(v.node) == [name])
    column, levels, place = work.dataset.columns.get(name), next(own, ()), ("at", name)
    if column and column.levels:
        choices = [level for level in column.levels if level in levels] or column.levels
        menu = controls.menu(place, same(choices), given, data_option="at")
        return controls.field(design.naming.label(name), menu)
    ends = design.ranges.get(name)
    is_date = column is not None and column.kind == "date"
    span = "2024-01-31" if is_date else ends and " to ".join(map(brief, ends))
    box = controls.text(place, given, placeholder=span, data_option="at")
    return controls.field(design.naming.titled(name), box)


def _new_rows(work: Work, controls: Controls) -> Tag:
    chooser = tags.label(
        tags.input(type="file", id="new_rows", class_="unseen"),
        tags.span("Predict for a file of new rows…", class_="link"),
        class_="chooser",
    )
    shown: list[TagChild] = [chooser, controls.room(("new_rows", ""))]
    if work.new_rows:
        found, drop = predicting.shown_for(work), button(("drop_new_rows", ""), "Remove")
        shown.append(tags.div(tags.h3(work.new_rows.name), drop, class_="heading"))
        if isinstance(found, SlopewiseError):
            shown.append(HTML(Voice().message(found)))
        else:
            result, document = found
            every = download("predictions", "Download every prediction", data_option="report")
            plot = figure(predicting.FIGURE, stamp_of((work.stamp(), work.new_rows)))
            shown += [Voice().blocks(document.blocks), every, plot if result.gallery.menu else None]
    return tags.div(*shown, id="new-rows")
