"""Labelled controls, each with room beside it for a refusal.

The page's script sends an event for any element with `data-control`. Keys and menus' values are
JSON, so that a name comes back as it went, whatever characters it holds.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from zlib import crc32

from htmltools import HTML, Tag, TagAttrValue, TagChild, tags

from slopewise.app.screens.documents import message_html
from slopewise.app.state import Place, Refused
from slopewise.errors import SlopewiseError
from slopewise.request.base import Request
from slopewise.request.options import Option, options_of

_VERBATIM = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}


def identifier(place: Place) -> str:
    control, key = place
    tail = key if key.isascii() and key.isidentifier() else f"{crc32(ascii(key).encode()):x}"
    return f"{control}-{tail}" if key else control


def wired(place: Place) -> dict[str, TagAttrValue]:
    return {"id": identifier(place), "data-control": place[0], "data-key": json.dumps(place[1])}


def button(place: Place, *label: TagChild, value: object = None, **attributes: TagAttrValue) -> Tag:
    """Buttons for one place differ by their `value`."""
    wires = wired(place) | {"value": json.dumps(value), "type": "button"}
    if value is not None:
        wires["id"] = f"{wires['id']}-{value}"
    return tags.button(wires | attributes, *label)


def tabs(place: Place, titles: Mapping[str, str], chosen: str, label: str, style: str) -> Tag:
    buttons = (
        button(place, title, value=name, aria_current="true" if name == chosen else None)
        for name, title in titles.items()
    )
    return tags.nav(*buttons, class_=style, aria_label=label)


def card(title: TagChild, *content: TagChild, **attributes: TagAttrValue) -> Tag:
    return tags.section({"class": "card"}, title and tags.h2(title), *content, **attributes)


def folded(name: str, title: str, *content: TagChild, in_use: int = 0) -> Tag:
    count = tags.span(f"{in_use} set", class_="count") if in_use else None
    return tags.details(tags.summary(title, count), tags.div(*content), id=f"more-{name}")


def hint(*text: TagChild) -> Tag:
    return tags.p(*text, class_="hint")


def prompt(title: str, text: TagChild, *content: TagChild) -> Tag:
    """In place of something that cannot be shown yet."""
    return card(title, tags.p(text), *content, class_="prompt")


def draft(name: str, *, id: str, rows: int = 0, **attributes: TagAttrValue) -> Tag:
    """A form's field. The page alone keeps its text, until the form is sent."""
    attributes |= {"id": id, "data-name": json.dumps(name), **_VERBATIM}
    return tags.textarea(attributes, rows=rows) if rows else tags.input(attributes, type="text")


def draft_menu(name: str, choices: Mapping[str, str], chosen: str, **more: TagAttrValue) -> Tag:
    return tags.select(_choices(choices, chosen), data_name=json.dumps(name), **more)


def labelled(title: TagChild, control: Tag, *after: TagChild) -> Tag:
    return tags.div(tags.label(title, for_=control.attrs["id"]), control, *after, class_="field")


def same(names: Iterable[str]) -> dict[str, str]:
    """A menu whose values are their own names."""
    return {name: name for name in names}


def _menu_of(spec: Option) -> dict[str, str]:
    """The empty value leaves the option at its default."""
    choices = (spec.choices or {}).items()
    return {"" if value == spec.default else str(value): title for value, title in choices}


def _choices(choices: Mapping[str, str], chosen: str | None) -> HTML:
    """As text, since a tag for each of thousands of columns would take seconds."""
    options = (
        f'<option value="{escape(json.dumps(value))}"{" selected" * (value == chosen)}>'
        f"{escape(title)}</option>"
        for value, title in choices.items()
    )
    return HTML("".join(options))


@dataclass
class Controls:
    """The controls of one screen. It remembers each, so that a refusal can be put beside it."""

    refused: Refused | None = None
    placed: dict[Place, Tag] = field(default_factory=dict)
    rooms: dict[Place, Tag] = field(default_factory=dict)

    def text(self, place: Place, value: str, rows: int = 0, **attributes: TagAttrValue) -> Tag:
        """Text that was refused stays, to be corrected."""
        if self.refused and self.refused.event.place == place:
            value = str(self.refused.event.value)
        attributes |= wired(place) | _VERBATIM | {"value": value}
        box = (
            tags.textarea(attributes, rows=rows)
            if rows
            else tags.input({"type": "text", **attributes})
        )
        return self.placed.setdefault(place, box)

    def menu(
        self, place: Place, choices: Mapping[str, str], chosen: str | None, **more: TagAttrValue
    ) -> Tag:
        """If `chosen` is not among the choices, the menu says so and offers them."""
        other = None
        if chosen not in choices:
            title = "Choose…" if chosen == "" else "as typed" if chosen is None else chosen
            other = tags.option(title, value="null", selected=True, disabled=True)
        menu = tags.select(wired(place), other, _choices(choices, chosen), **more)
        return self.placed.setdefault(place, menu)

    def tick(self, place: Place, name: TagChild, ticked: bool, **more: TagAttrValue) -> Tag:
        box = self.placed[place] = tags.input(wired(place), type="checkbox", checked=ticked, **more)
        return tags.label(box, tags.span(name), class_="tick")

    def form(self, place: Place, verb: str, *fields: TagChild, style: str = "") -> Tag:
        send = tags.button(verb, type="submit", class_="primary")
        return tags.form(
            wired(place), tags.div(*fields, send, class_=f"fields {style}"), self.room(place)
        )

    def room(self, *places: Place) -> Tag:
        """Where a refusal from any of these controls will be shown."""
        room = tags.div(class_="room", id=f"{identifier(places[0])}-refusal")
        self.rooms |= dict.fromkeys(places, room)
        return room

    def field(self, title: TagChild, control: Tag, help: str | None = None) -> Tag:
        place = str(control.attrs["data-control"]), json.loads(str(control.attrs["data-key"]))
        return labelled(title, control, self.room(place), hint(help) if help else None)

    def option(
        self,
        control: str,
        kind: type[Request],
        name: str,
        typed: Mapping[str, str | bool],
        names: Iterable[str] | None = None,
    ) -> Tag:
        """A request's option. With `names`, it is a menu of those columns."""
        spec, place, value = options_of(kind)[name], (control, name), typed.get(name, "")
        title, help = spec.title, spec.help if spec.hint is None else spec.hint
        if spec.metavar is None:
            box = self.tick(place, title, bool(value), data_option=name)
            return tags.div(box, self.room(place), hint(help), class_="field")
        choices = (
            _menu_of(spec)
            if names is None
            else {"": "Work it out" if name == "sheet" else "None", **same(names)}
        )
        if choices:
            menu = self.menu(place, choices, str(value), data_option=name)
            return self.field(title, menu, None if names is None else help)
        made = self.field(title, self.text(place, str(value), data_option=name), help)
        offers = [button(place, offer, value=offer) for offer in spec.offers]
        made.append(tags.div(*offers, class_="offers") if offers else None)
        return made

    def show(self, refusal: SlopewiseError, places: Sequence[Place | None]) -> Place | None:
        """Put it beside the first of these controls that is on the screen, if any is."""
        place = next((place for place in places if place in self.rooms), None)
        if place is not None:
            room = self.rooms[place]
            room.children[:] = [HTML(message_html(refusal))]
            if place in self.placed:
                self.placed[place].attrs.update(
                    aria_invalid="true", aria_describedby=room.attrs["id"]
                )
        return place
