"""What `tomllib` leaves out: the line of a key, and writing. An edit keeps every other byte."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

# The way to a value: ("analysis", 0, "formula").
Key: TypeAlias = tuple[str | int, ...]

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*"'''
    r"""|'''.*?'{3,5}|'[^']*'|#[^\n]*|[\[\]{}\n]|\Z""",
    re.DOTALL,
)
_WIDTH = 100


class Statement(NamedTuple):
    """A table's header, or a key with its value. `stop` is past its last line."""

    key: Key
    line: int
    start: int
    stop: int
    is_header: bool


def statements(text: str) -> Iterator[Statement]:
    """Those of valid TOML, in order."""
    table: Key = ()
    seen: Counter[Key] = Counter()
    line = 1
    for start, stop in _spans(text):
        part = text[start:stop]
        if found := tomllib.loads(part):
            if part.lstrip().startswith("["):
                table = _only_key(found)
                if part.lstrip().startswith("[["):
                    seen[table] += 1
                    table = (*table, seen[table] - 1)
                elif seen[table[:1]]:  # a part of the latest table in an array
                    table = (table[0], seen[table[:1]] - 1, *table[1:])
                yield Statement(table, line, start, stop, is_header=True)
            else:
                yield Statement((*table, *_only_key(found)), line, start, stop, is_header=False)
        line += part.count("\n")


def line_of(text: str, key: Key) -> int | None:
    """The first line that shares the most with `key`."""
    found = list(statements(text))
    for length in range(len(key), 0, -1):
        for statement in found:
            if statement.key[:length] == key[:length]:
                return statement.line
    return None


def table_text(key: Key, values: Mapping[str, Any]) -> str:
    """A header and its lines. A key that ends in a number is of a table in an array."""
    name = ".".join(name_text(part) for part in key if isinstance(part, str))
    header = "" if not key else f"[[{name}]]\n" if isinstance(key[-1], int) else f"[{name}]\n"
    return header + "".join(_line(k, value) for k, value in values.items() if value is not None)


def name_text(name: object) -> str:
    return str(name) if re.fullmatch(r"[A-Za-z0-9_-]+", str(name)) else value_text(str(name))


def value_text(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = [f"{name_text(k)} = {value_text(v)}" for k, v in value.items()]
        return "{ " + ", ".join(pairs) + " }" if pairs else "{}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(value_text, value)) + "]"
    if isinstance(value, bool | int | float):
        return str(value).lower()
    text = "" if value is None else str(value)
    if set(text) & set('"\\') and "'" not in text and text.isprintable():
        return f"'{text}'"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def with_table(text: str, key: Key, values: Mapping[str, Any], comment: str = "") -> str:
    """With a table added: after the others of its array, or else at the end."""
    at = len(text)
    for one, following in pairwise(statements(text)):
        if following.key[0] == key[0]:
            at = len(text)
        elif one.key[0] == key[0]:  # comments above the last blank line stay where they belong
            blanks = re.finditer(r"(?m)^[ \t\r]*\n", text[one.stop : following.start])
            at = one.stop + max((blank.start() for blank in blanks), default=0)
    added = f"\n# {comment}\n" if comment else "\n"
    return _spliced(text, at, at, added + table_text(key, values))


def with_value(text: str, table: Key, name: str, value: object) -> str:
    """With a value changed in a table that has a header, or added after its last."""
    at = None
    for one in statements(text):
        if one.is_header and at is not None:
            break
        if at is not None and one.key == (*table, name):
            last = text[one.start : one.stop]
            comment = "".join(f"  {t.rstrip()}" for t in _TOKEN.findall(last) if t[:1] == "#")
            return _spliced(text, one.start, one.stop, f"{_line(name, value)[:-1]}{comment}\n")
        if at is not None or (one.is_header and one.key == table):
            at = one.stop
    if at is None:
        return with_table(text, table, {name: value})
    return _spliced(text, at, at, _line(name, value))


def _spliced(text: str, start: int, stop: int, lines: str) -> str:
    if start and text[start - 1] != "\n":
        lines = "\n" + lines
    return text[:start] + (lines.replace("\n", "\r\n") if "\r\n" in text else lines) + text[stop:]


def _line(name: str, value: object) -> str:
    line = f"{name_text(name)} = {value_text(value)}\n"
    if len(line) > _WIDTH and isinstance(value, list | tuple):
        items = "".join(f"    {value_text(item)},\n" for item in value)
        return f"{name_text(name)} = [\n{items}]\n"
    return line


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """A statement ends at a line's end that is outside every string and bracket."""
    start = depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] in ("\n", "") and not depth:
            yield start, token.end()
            start = token.end()


def _only_key(found: object) -> Key:
    """As far as the way down does not fork."""
    if not isinstance(found, dict) or len(found) != 1:
        return ()
    [(name, inner)] = found.items()
    return (name, *_only_key(inner))
