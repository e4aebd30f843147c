"""An analysis's options and arguments as controls, from their declarations alone."""

from collections.abc import Iterable

from htmltools import Tag, TagChild, tags

from slopewise.app import entries
from slopewise.app.forms import arguments_of, key_for, options_for
from slopewise.app.screens.controls import Controls, chip, folded, help_of, hint, same
from slopewise.app.work import Work
from slopewise.formula.kinds import Kind
from slopewise.formula.syntax import names_in, spell_name
from slopewise.request.options import Argument, Option
from slopewise.study.settings import takes_data

_KINDS: dict[str, tuple[Kind, ...]] = {"number": ("number",), "time": ("number", "date")}


def leading(work: Work, controls: Controls) -> list[Tag]:
    shown = _shown(work)
    return [
        _option(work, name, shown[name], controls) for name in work.form.leading if name in shown
    ]


def folded_groups(work: Work, controls: Controls) -> list[Tag]:
    groups: dict[str, dict[str, Option]] = {}
    for name, spec in _shown(work).items():
        if name not in work.form.leading:
            groups.setdefault(spec.group, {})[name] = spec
    return [
        folded(
            "-".join(title.lower().split()),
            title,
            *(_option(work, name, spec, controls) for name, spec in specs.items()),
            in_use=sum(key_for(name) in work.entry for name in specs),
        )
        for title, specs in groups.items()
    ]


def arguments(work: Work, controls: Controls) -> list[TagChild]:
    """Of an analysis that has no pickers of its own."""
    return [_argument(work, one, controls) for one in arguments_of(work.kind)]


def _shown(work: Work) -> dict[str, Option]:
    """Those that the data allows, and any that is set. The values to predict at have a card."""
    dataset, own = work.dataset, work.kind.request.options()

    def is_possible(name: str, spec: Option) -> bool:
        if dataset.is_table or not takes_data(work.kind.request):
            return True
        return name in own and (dataset.has_rows or not (spec.needs_rows or spec.column))

    return {
        name: spec
        for name, spec in options_for(work.entry).items()
        if name != "at" and (key_for(name) in work.entry or is_possible(name, spec))
    }


def _option(work: Work, name: str, spec: Option, controls: Controls) -> Tag:
    value = work.entry.get(key_for(name))
    if spec.column is None:
        return controls.option(("option", name), spec, value)
    names = _names(work, spec)
    choices = {spell_name(one) if entries.takes_expression(spec) else one: one for one in names}
    if spec.repeats or spec.column == "terms":
        return _lists(name, spec, entries.listed(value), choices, controls)
    return controls.option(("option", name), spec, value, {"": "None", **choices})


def _names(work: Work, spec: Option) -> Iterable[str]:
    if spec.column == "predictor":
        return names_in(*work.model.variables) if work.model else []
    if spec.column in _KINDS:
        return work.dataset.names(*_KINDS[spec.column])
    return work.dataset.columns


def _lists(
    name: str, spec: Option, uses: list[str], choices: dict[str, str], controls: Controls
) -> Tag:
    """A list of columns. An option that repeats its terms has a list for each use, and one more."""
    lists = [uses]
    if spec.column == "terms":
        lists = [entries.parts_of(use) for use in uses] + [[]] * (spec.repeats or not uses)
    rows = []
    for at, chosen in enumerate(lists):
        key, label = f"{name}:{at}", spec.title + (f", step {at + 1}" if at else "")
        others = {text: title for text, title in choices.items() if text not in chosen}
        title = "Add a further step…" if at and not chosen else "Add…"
        menu = controls.adder(("include", key), title, others, aria_label=label, data_option=name)
        chips = (chip(choices.get(text, text), ("omit", key), text) for text in chosen)
        step = hint(f"Step {at + 1}") if chosen and lists[2:] else None
        rows.append(tags.div(step, tags.ul(*chips, class_="chips"), menu, class_="list"))
    room = controls.room(("option", name))
    return tags.fieldset(tags.legend(spec.title), *rows, room, hint(help_of(spec)))


def _argument(work: Work, argument: Argument, controls: Controls) -> TagChild:
    name, texts = argument.name, entries.listed(work.entry.get(argument.name))
    title = name.removesuffix("s" * argument.many).replace("_", " ").capitalize()
    is_column = takes_data(work.kind.request) and "FORMULA" not in argument.metavar
    fields = []
    for at, text in enumerate([*texts, ""] if argument.many else texts or [""]):
        place = ("argument", f"{name}:{at}")
        if is_column:
            choices = {"": "Choose…", **same(work.dataset.names("number"))}
            control = controls.menu(place, choices, text, data_option=name)
        else:
            control = controls.text(place, text, 1, class_="code", data_option=name)
        fields.append(controls.field(f"{title} {at + 1}" if argument.many else title, control))
    advice = hint("Empty a box to take it away.") if argument.many and not is_column else None
    return [*fields, controls.room(("option", name)), advice]
