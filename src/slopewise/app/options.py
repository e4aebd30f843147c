"""The requests' options as controls: how each is mentioned, and how its text becomes a keyword."""

import re
from collections.abc import Mapping
from typing import Any

from slopewise.analyses import registry
from slopewise.analyses.analysis import Analysis
from slopewise.document.blocks import Control
from slopewise.mentions import Mention
from slopewise.request.base import FILE, VALUES, Request
from slopewise.request.model import TYPED
from slopewise.request.options import Option, options_of
from slopewise.request.output import OUTPUT, Output

# Of two options with one name, the first analysis's has the say.
_MENTIONED = options_of(Output) | {
    name: spec
    for one in reversed([*registry.every()])
    for name, spec in one.request.options().items()
}

# A reference level has a menu beside its column.
READING = tuple(
    name
    for name, spec in Request.options().items()
    if spec.group in (FILE, VALUES) and not spec.column and name != "reference"
)


def keywords(kind: type[Request], typed: Mapping[str, str | bool]) -> dict[str, Any]:
    """An option that repeats has semicolons between its uses, which may each be in quotes."""
    found: dict[str, Any] = {}
    for name, value in typed.items():
        if value and (spec := options_of(kind).get(name)):
            found[name] = _uses(value) if spec.repeats and isinstance(value, str) else value
    return found


def _uses(text: str) -> list[str]:
    uses = filter(None, map(str.strip, text.split(";")))
    return [re.sub(r"""^(["'])(.*)\1$""", r"\2", use) for use in uses]


def as_control(mention: Mention) -> str | Control:
    """An option by the name of its control, leading there if it has one."""
    spec, value = _MENTIONED[mention.option], str(mention.value)
    is_placeholder = value == spec.metavar or value == "COLUMN"
    text = spec.title if is_placeholder else f"{spec.title} {value}".rstrip()
    return text if spec.group in (TYPED, OUTPUT) else Control(text, mention.option)


def form_options(analysis: Analysis) -> dict[str, Option]:
    """Those that its form has. The data, and the row to predict, have forms of their own."""
    return {
        name: spec
        for name, spec in analysis.request.options().items()
        if name not in (*Request.options(), "at") and spec.group != TYPED
    }


def text_for(request: Request, name: str) -> str | bool:
    """What an option's control holds when it makes this request."""
    if name not in request.chosen():
        return ""
    return "; ".join(request.uses(name)) if request.options()[name].metavar else True
