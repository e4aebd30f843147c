"""Labelled controls, each with room beside it for a refusal.

The page's script sends an event for any element with `data-control`. Keys and menus' values are
JSON, so that a name comes back as it went, whatever characters it holds.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from zlib import crc32

from htmltools import HTML, Tag, TagAttrValue, TagChild, tags

from slopewise.app.forms import text_for
from slopewise.app.mentions import as_words
from slopewise.app.screens.documents import Voice
from slopewise.app.state import Place, Refused
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.options import Option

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
        wires["id"] = identifier((str(wires["id"]), str(value)))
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


def paused() -> Tag:
    again = button(("carry_on", "paused"), "Run it again", class_="primary")
    return prompt("Cancelled", "Your choices are kept. Change one, or run it again.", again)


def onward(screen: str, title: str) -> Tag:
    return button(("view", "screen"), title, value=screen, id="onward", class_="primary")


def download(kind: str, *label: TagChild, **attributes: TagAttrValue) -> Tag:
    return tags.button(*label, {"type": "button", "data-download": kind}, **attributes)


def chip(text: str, place: Place, value: object = None) -> Tag:
    """Something chosen, with a button that takes it away."""
    return tags.li(tags.code(text), button(place, "×", value=value, aria_label=f"Remove {text}"))


def draft(name: str, *, id: str, rows: int = 0, **attributes: TagAttrValue) -> Tag:
    """A form's field. The page keeps what is typed in it, until its `value` changes."""
    attributes |= {"id": id, "data-name": json.dumps(name), **_VERBATIM}
    return tags.textarea(attributes, rows=rows) if rows else tags.input(attributes, type="text")


def draft_menu(name: str, choices: Mapping[str, str], chosen: str, **more: TagAttrValue) -> Tag:
    return tags.select(_choices(choices, chosen), data_name=json.dumps(name), **more)


def labelled(title: TagChild, control: Tag, *after: TagChild) -> Tag:
    return tags.div(tags.label(title, for_=control.attrs["id"]), control, *after, class_="field")


def same(names: Iterable[str]) -> dict[str, str]:
    """A menu whose values are their own names."""
    return {name: name for name in names}


def help_of(spec: Option) -> str:
    """With no flag in it, whatever its declaration says."""
    help = spec.help if spec.hint is None else spec.hint
    return re.sub(r"--([a-z-]+)", lambda found: as_words(Mention(found[1].replace("-", "_"))), help)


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
    voice: Voice = field(default_factory=Voice)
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

    def adder(
        self, place: Place, title: str, choices: Mapping[str, str], **more: TagAttrValue
    ) -> Tag:
        """A menu that adds its choice to something, and then shows its title again."""
        first = tags.option(title, value="null", selected=True, disabled=True)
        return tags.select(wired(place), first, _choices(choices, None), data_adds=True, **more)

    def form(
        self, place: Place, verb: str, *fields: TagChild, style: str = "", **more: TagAttrValue
    ) -> Tag:
        """One with `data_eager` is sent before any other control, so no typing is passed over."""
        send = tags.button(verb, type="submit", class_="primary")
        return tags.form(
            wired(place),
            tags.div(*fields, send, class_=f"fields {style}"),
            self.room(place),
            **more,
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
        self, place: Place, spec: Option, value: object, choices: Mapping[str, str] | None = None
    ) -> Tag:
        """A request's option, whose name is the place's key. `choices` make it a menu of names."""
        name, text = place[1], text_for(spec, value)
        title, help = spec.title, help_of(spec)
        if spec.metavar is None:
            box = self.tick(place, title, bool(value), data_option=name)
            return tags.div(box, self.room(place), hint(help), class_="field")
        if offered := choices or _menu_of(spec):
            chosen = "" if text == str(spec.default) else text
            menu = self.menu(place, offered, chosen, data_option=name)
            return self.field(title, menu, help if choices else None)
        usual = text_for(spec, spec.default) or None
        made = self.field(title, self.text(place, text, data_option=name, placeholder=usual), help)
        offers = [button(place, offer, value=offer) for offer in spec.offers if offer != text]
        made.append(tags.div(*offers, class_="offers") if offers else None)
        return made

    def show(self, refusal: SlopewiseError, places: Sequence[Place | None]) -> Place | None:
        """Put it beside the first of these controls that is on the screen, if any is."""
        place = next((place for place in places if place in self.rooms), None)
        if place is not None:
            room = self.rooms[place]
            room.children[:] = [HTML(self.voice.message(refusal))]
            if place in self.placed:
                self.placed[place].attrs.update(
                    aria_invalid="true", aria_describedby=room.attrs["id"]
                )
        return place
