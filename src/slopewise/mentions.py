"""Mentions of options in messages. Each shell words them its own way: --cluster id, cluster="id".

A mention goes into a sentence as any value does, by an f-string, and `split` gets it back. In
between it is fenced by noncharacters, which Unicode sets aside for such use inside a program.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from slopewise.quoting import shell_words

_OPEN, _GAP, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
_FENCES = re.compile(f"[{_OPEN}-{_CLOSE}]")
_FENCED = re.compile(f"{_OPEN}([a-z0-9_]+){_GAP}([^{_OPEN}-{_CLOSE}]*){_CLOSE}")

# What the command line has an option for, and Python a method.
_METHODS = {
    "json": ".to_dict()",
    "report": ".report()",
    "rows": ".rows()",
    "save": ".save()",
    "steps": ".steps()",
    "style": ".summary()",
}
_PLAIN_IN_PYTHON = re.compile(r"""-?\d+(\.\d+)?|COLUMN|'[^'\\]*'|"[^"\\]*\"""")


@dataclass(frozen=True)
class Mention:
    """`option` is a request's field. `value` may be in quotes, which each shell redoes its way."""

    option: str
    value: object = ""

    def __str__(self) -> str:
        return f"{_OPEN}{self.option}{_GAP}{_FENCES.sub('', str(self.value))}{_CLOSE}"


def flag(option: str) -> str:
    """The command-line spelling of a field: `lambda_` is --lambda."""
    return "--" + option.rstrip("_").replace("_", "-")


def as_flag(mention: Mention) -> str:
    value = str(mention.value)
    return shell_words([flag(mention.option), *([_unquoted(value)] if value else [])])


def as_keyword(mention: Mention) -> str:
    if mention.option in _METHODS:
        return _METHODS[mention.option]
    value = str(mention.value)
    needs_quotes = value and not _PLAIN_IN_PYTHON.fullmatch(value)
    return f"{mention.option}={repr(_unquoted(value)) if needs_quotes else value}"


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] in "'\"" else value


def split(text: str) -> list[str | Mention]:
    """The words and the mentions, in order."""
    parts: list[str | Mention] = []
    start = 0
    for found in _FENCED.finditer(text):
        parts += [text[start : found.start()], Mention(*found.groups())]
        start = found.end()
    return [part for part in (*parts, text[start:]) if part]


def has_mention(text: str) -> bool:
    return _OPEN in text


def for_python(text: str) -> str:
    """With keywords for its mentions."""
    return worded(text, as_keyword)


def worded(text: str, word: Callable[[Mention], str]) -> str:
    return _FENCED.sub(lambda found: word(Mention(*found.groups())), text)
