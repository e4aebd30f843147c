"""From a study's keys to a request's options. The keys come from the options' declarations."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from slopewise.analyses import registry
from slopewise.design.selection import definitions
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.base import Request, field_name, is_given, read_option
from slopewise.request.model import TYPED, MeanRequest
from slopewise.request.options import Option, items, options_of
from slopewise.study.mistakes import StudyError, blaming, unknown_key
from slopewise.study.toml_text import Key

Options = Mapping[str, Any]

# What every analysis of the data can be told. No study may say where its data is to be sent.
SHARED = {name: spec for name, spec in options_of(Request).items() if name != "scheduler"}
# Those that name a column, and perhaps say something of it, can stand in [columns.NAME].
OF_COLUMN = {
    name: spec for name, spec in SHARED.items() if str(spec.metavar).startswith(("COLUMN", "OLD="))
}
# Typed numbers or their sums, which may stand in [data] in place of a file.
IN_PLACE_OF_FILE = {k: spec for k, spec in options_of(MeanRequest).items() if spec.group == TYPED}
_NO_ADDRESS = "A study reads nothing from a network. Keep the data beside the study file."


class Setting(NamedTuple):
    """An option's value as a request holds it, and where the study says it."""

    name: str
    value: Any
    key: Key


def data_settings(data: Options) -> Iterator[Setting | StudyError]:
    for name, value in data.items():
        if name == "file":
            if not isinstance(value, str | None):
                yield StudyError("The file's name goes in quotes.", ("data", name))
            elif value and _is_address(value):
                yield StudyError(_NO_ADDRESS, ("data", name))
        elif (spec := SHARED.get(name) or IN_PLACE_OF_FILE.get(name)) is None:
            yield unknown_key(name, ["file", *SHARED], ("data",))
        elif name in IN_PLACE_OF_FILE and value is not None and data.get("file"):
            yield StudyError("Give a file or typed numbers, and not both.", ("data", name))
        elif value is not None:
            yield _setting(name, spec, value, ("data", name))


def column_settings(column: str, said: Options) -> Iterator[Setting | StudyError]:
    """Those of a renamed column go by its new name."""
    renamed = said.get("rename")
    for name, value in said.items():
        key = ("columns", column, name)
        subject = renamed if isinstance(renamed, str) and name != "rename" else column
        if name not in OF_COLUMN:
            yield unknown_key(name, OF_COLUMN, key[:-1])
        elif value is None:
            continue
        elif takes_pairs(OF_COLUMN[name]):
            yield _setting(name, OF_COLUMN[name], {subject: value}, key)
        elif not isinstance(value, bool):
            yield StudyError(f"{Mention(name)} is true or false here.", key)
        elif value:
            yield _setting(name, OF_COLUMN[name], subject, key)


def takes_pairs(spec: Option) -> bool:
    return "=" in str(spec.metavar)


def kind_of(entry: Options, at: Key) -> type[Request]:
    """The kind of request that an analysis's keys call for."""
    if not isinstance(command := entry.get("command"), str):
        example = f'command = "{registry.COMMANDS[0]}"'
        raise StudyError(f"Each analysis needs a command, such as {example}.", (*at, "command"))
    with blaming((*at, "command")):
        registry.serving(command)
    try:
        return registry.choose(command, entry)[0].request
    except SlopewiseError as error:
        raise StudyError(error.text, key_for(error, entry, at)) from None


def own_settings(entry: Options, at: Key) -> Iterator[Setting | StudyError]:
    """An analysis's arguments and options, each read by itself so that every mistake is found."""
    kind = kind_of(entry, at)
    arguments = {one.name: one for one in kind.usage}
    specs = {name: spec for name, spec in kind.options().items() if name != "scheduler"}
    siblings = {name for one in registry.serving(kind.command) for name in one.request.options()}
    for keyword, value in entry.items():
        name, key = field_name(keyword), (*at, keyword)
        if value is None or name == "command":
            continue
        if name in specs:
            yield _setting(name, specs[name], value, key)
        elif name in arguments or name == "title":
            many = name in arguments and arguments[name].many
            if not all(isinstance(item, str) for item in (items(value) if many else [value])):
                yield StudyError(f"This takes {'a list of ' if many else ''}text in quotes.", key)
            elif name in arguments and not many and _is_address(value):
                yield StudyError(_NO_ADDRESS, key)
            elif name in arguments:
                yield Setting(name, tuple(items(value)) if many else value, key)
        elif name in kind.refused:
            if is_given(value):
                yield StudyError(f"{Mention(name)} {kind.refused[name]}", key)
        elif name not in siblings or is_given(value):
            yield unknown_key(keyword, ["command", "title", *arguments, *specs], at)
    for name, argument in arguments.items():
        if argument.required and name != "data" and not entry.get(name):
            yield lacking(kind, name, at)


def lacking(kind: type[Request], name: str, at: Key) -> StudyError:
    return StudyError(f"The command {kind.command} needs the key '{name}'.", (*at, name))


def takes_data(kind: type[Request]) -> bool:
    """Whether data is what it is of. New rows to predict, say, are not the study's data."""
    return bool(kind.usage) and kind.usage[0].name == "data"


def shares_data(kind: type[Request], entry: Options) -> bool:
    """Whether an analysis is of the study's data, and not of its own file or typed numbers."""
    own = ["data", *(name for name, spec in kind.options().items() if spec.group == TYPED)]
    return takes_data(kind) and not any(is_given(entry.get(name)) for name in own)


def merged(settings: list[Setting]) -> dict[str, Any]:
    """Conditions, lists and settings of different columns add up. Otherwise the later wins."""
    values: dict[str, Any] = {}
    for name, value, _ in settings:
        spec, earlier = SHARED.get(name), values.get(name)
        if spec is None or not earlier or earlier == value:
            values[name] = value
        elif name == "correct":
            cells = {k: dict(dict(earlier).get(k, ())) | dict(own) for k, own in value}
            values[name] = spec.read(dict(earlier) | cells)
        elif name in OF_COLUMN and takes_pairs(spec):
            values[name] = tuple((dict(earlier) | dict(value)).items())
        elif spec.default == ():
            values[name] = tuple(dict.fromkeys((*earlier, *value)))
        elif spec.combine is None:
            values[name] = value
        elif value:
            values[name] = spec.combine([earlier, value])
    return values


def derived_in(options: Options) -> set[str]:
    """The names of the columns that these options add, if they can be read."""
    with suppress(SlopewiseError):
        return set(definitions(Request.make(derive=options.get("derive"))))
    return set()


def key_for(error: SlopewiseError, entry: Options, at: Key) -> Key:
    """The key of an analysis that a refusal is about: the one that it underlines, or names."""
    lines = error.text.split("\n  ")
    for name, value in entry.items() if len(lines) == 3 else ():
        if any(isinstance(text, str) and lines[1] in text for text in items(value)):
            return (*at, name)
    name = (error.option or "").rstrip("_")
    return (*at, name) if name in entry else at


def _is_address(name: str) -> bool:
    """Windows signs in to a server as soon as it is asked whether a file there exists."""
    return re.match(r"[/\\]{2}|[/\\]\?\?|\w+://", name) is not None


def _setting(name: str, spec: Option, value: object, key: Key) -> Setting | StudyError:
    if spec.combine and isinstance(value, list | tuple) and all(isinstance(v, str) for v in value):
        if not value:
            return Setting(name, spec.default, key)
        value = spec.combine(value) if value[1:] else value[0]
    if isinstance(value, bool) and spec.metavar is not None:
        return StudyError(f"{Mention(name)} takes a value, not true or false.", key)
    try:
        return Setting(name, read_option(name, spec, value), key)
    except SlopewiseError as error:
        return StudyError(error.text, key)
    except TypeError:  # a list or a table, deep in a value that has no place for one
        return StudyError(f"{Mention(name)} cannot take this value. {spec.help}", key)
