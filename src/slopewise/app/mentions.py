"""A message's options and rows in the app's words: each leads to its control or its cell."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from types import MappingProxyType

from slopewise.analyses import registry
from slopewise.document.blocks import Control, Span, Text
from slopewise.document.rewording import rewritten
from slopewise.mentions import Mention
from slopewise.request.model import TYPED
from slopewise.request.options import Option, options_of
from slopewise.request.output import Output
from slopewise.request.recoding import codes

# A mention of one of these names the column, so a click can make the change itself.
FOLLOWED = ("missing", "as_text", "as_number", "rename")

# Of two options with one name, the first analysis's has the say.
_OPTIONS = {
    name: spec
    for one in reversed([*registry.every()])
    for name, spec in one.request.options().items()
}
_OUTPUTS = {
    "steps": Control("Worked steps", "steps"),
    "derivation": Control("Worked steps", "steps"),
    "answers": Control("Answers", "answers"),
    "report": Control("the report", "report"),
    "key": Control("the key", "report"),
    "save": Control("the saved model", "report"),
    "rows": Control("CSV download", "report"),
    "json": Control("the code under Take away", "report"),
}
_ROWS = re.compile(r"\b[Rr]ows? \d+(?:(?:, | and )\d+\b(?! more))*")


def as_control(
    mention: Mention,
    own: Mapping[str, Option] = MappingProxyType({}),
    settable: Collection[str] = (),
) -> str | Control:
    """`own` are the options of the analysis that made the mention.

    A click sets one that is `settable` to a choice or a number. Other values are only examples.
    """
    name, value = mention.option, str(mention.value)
    spec = own.get(name) or (None if name in _OUTPUTS else _OPTIONS.get(name))
    if spec is None:
        output = options_of(Output).get(name)
        return _OUTPUTS.get(name) or (output.title if output else name)
    if value in ("", spec.metavar, "COLUMN") or "..." in value:
        return spec.title if spec.group == TYPED else Control(spec.title, name)
    if name in FOLLOWED:
        return Control(_change(name, value, spec), f"{name}={value}")
    choices = {str(choice): title for choice, title in (spec.choices or {}).items()}
    text = f"{spec.title}: {choices.get(value, value)}"
    is_set = name in settable and (value in choices or value.replace(".", "").isdigit())
    return text if spec.group == TYPED else Control(text, f"{name}:={value}" if is_set else name)


def as_words(mention: Mention) -> str:
    """For a report, where nothing can be clicked."""
    found = as_control(mention)
    return found if isinstance(found, str) else f"“{found.text}”"


def _change(name: str, value: str, spec: Option) -> str:
    with suppress(ValueError):
        if name == "missing":
            ((_, given),) = codes(value)
            if not given or "" in given:
                return "no such code"
            return f"the missing-value code{'s' if given[1:] else ''} {', '.join(given)}"
    return f"{spec.title} {value}"


def with_rows_linked(text: Text, column: str = "") -> Text:
    """Each row that it numbers leads to that row of the table, and to the `column` there."""
    return rewritten(text, lambda words: _linked(words, column))


def _linked(words: str, column: str) -> Iterator[Span]:
    start = 0
    for found in _ROWS.finditer(words):
        for number in re.finditer(r"(?:[Rr]ows? )?(\d+)", found[0]):
            yield words[start : found.start() + number.start()]
            yield Control(number[0], f"row:{number[1]}:{column}")
            start = found.start() + number.end()
    yield words[start:]
