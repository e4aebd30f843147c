"""Options that say something of one column: its codes, its levels, its name or one of its cells.

Each reads typed text or a Python mapping, and can write itself as text again. As in a formula,
backticks hold a name or a value that has a comma, a colon or an equals sign of its own.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from slopewise.request.options import items, whole

Names = tuple[tuple[str, str], ...]
Codes = tuple[tuple[str, tuple[str, ...]], ...]
Levels = tuple[tuple[str, Names], ...]
Corrections = tuple[tuple[str, tuple[tuple[int, str], ...]], ...]

_QUOTED = r"`(?:[^`\\]|\\.)*`"


def names(value: object) -> Names:
    """'race=white' or {"race": "white"}."""
    found = [(column, _word(given)) for column, given in _said(value, str.strip)]
    if not all(given for _, given in found):
        raise ValueError("a column, an equals sign and a name")
    return _once(found, "each column once")


def codes(value: object) -> Codes:
    """'smoke=8,9' or {"smoke": [8, 9]}. An empty code says that the other values are real."""
    found: dict[str, list[str]] = {}
    for column, given in _said(value, lambda typed: map(_unquoted, _split(typed, ","))):
        found.setdefault(column, []).extend([_word(code) for code in items(given)] or [""])
    return tuple((k, tuple(dict.fromkeys(v)) if any(v) else ()) for k, v in found.items())


def levels(value: object) -> Levels:
    """'smoke=1:never,2:former', 'stage=low,high', or the same as a mapping or a list."""
    found: dict[str, list[tuple[str, str]]] = {}
    for column, given in _said(value, lambda typed: map(_level, _split(typed, ","))):
        listed = given.items() if isinstance(given, Mapping) else items(given)
        pairs = [_pair(one) if isinstance(one, tuple) else (one, one) for one in listed]
        named = [(_word(code), _word(name)) for code, name in pairs]
        if not named or not all(code and name for code, name in named):
            raise ValueError("levels in order, as in stage=low,high or smoke=1:never,2:former")
        found.setdefault(column, []).extend(named)
    return tuple((column, _once(named, "each value once")) for column, named in found.items())


def corrections(value: object) -> Corrections:
    """'age:17=45' or {"age": {17: 45}}. Nothing, or `None`, makes the cell blank."""
    found: dict[str, list[tuple[int, str]]] = {}
    for item in value.items() if isinstance(value, Mapping) else items(value):
        column, cells = _correction(item) if isinstance(item, str) else _pair(item)
        if not isinstance(cells, Mapping | tuple):
            raise ValueError("a column, a row and its value, as in age:17=45")
        for row, given in cells.items() if isinstance(cells, Mapping) else map(_pair, cells):
            found.setdefault(_word(column), []).append((whole(row), _word(given)))
    return tuple((k, _once(cells, "each cell once")) for k, cells in found.items() if cells)


def typed_names(value: Names) -> list[str]:
    return [f"{_quoted(column, '=')}={name}" for column, name in value]


def typed_codes(value: Codes) -> list[str]:
    return [f"{_quoted(k, '=')}={','.join(_quoted(c, ',') for c in given)}" for k, given in value]


def typed_levels(value: Levels) -> list[str]:
    def level(code: str, name: str) -> str:
        return ":".join(_quoted(word, ",:") for word in dict.fromkeys([code, name]))

    return [f"{_quoted(k, '=')}={','.join(level(*one) for one in named)}" for k, named in value]


def typed_corrections(value: Corrections) -> list[str]:
    return [f"{_quoted(k, ':=')}:{row}={given}" for k, cells in value for row, given in cells]


def _said(value: object, read: Callable[[str], Any]) -> Iterator[tuple[str, Any]]:
    """Each column, and what is said of it. Text goes through `read`."""
    for item in value.items() if isinstance(value, Mapping) else items(value):
        if isinstance(item, str):
            column, typed = _pair(tuple(_split(item, "=", most=2)))
            yield _unquoted(column), read(typed)
        else:
            column, given = _pair(item)
            yield _word(column), read(given) if isinstance(given, str) else given


def _level(typed: str) -> tuple[str, str]:
    words = _split(typed, ":", most=2)
    return _unquoted(words[0]), _unquoted(words[-1])


def _correction(typed: str) -> tuple[str, object]:
    if found := re.fullmatch(rf"(\s*{_QUOTED}\s*|[^=]+):([^:=]+)=(.*)", typed, re.DOTALL):
        return _unquoted(found[1]), {found[2]: found[3]}
    return typed, None


def _pair(item: object) -> tuple[Any, Any]:
    if not isinstance(item, tuple) or len(item) != 2:
        raise ValueError("a column, an equals sign and what is to be said of it")
    return item


def _once(found: list[tuple[Any, str]], wanted: str) -> tuple[tuple[Any, str], ...]:
    if len(dict(found)) < len(set(found)):
        raise ValueError(wanted)
    return tuple(dict(found).items())


def _word(value: object) -> str:
    """One value as a cell would hold it."""
    if isinstance(value, list | tuple | set | Mapping) or bool(getattr(value, "ndim", None)):
        raise ValueError("single values")
    if value is None or value != value:
        return ""
    word = str(value).upper() if isinstance(value, bool) else str(value).strip()
    return word.removesuffix(".0") if isinstance(value, float) else word


def _split(typed: str, mark: str, most: int | None = None) -> list[str]:
    """At each `mark` that is not in backticks."""
    cuts = [m.start() for m in re.finditer(f"{_QUOTED}|{mark}", typed) if m[0] == mark]
    cuts = cuts[: most and most - 1]
    return [typed[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(typed)], strict=True)]


def _unquoted(typed: str) -> str:
    typed = typed.strip()
    return re.sub(r"\\(.)", r"\1", typed[1:-1]) if re.fullmatch(_QUOTED, typed) else typed


def _quoted(word: str, marks: str) -> str:
    if set(word) & set(marks + "`"):
        return "`" + word.replace("\\", "\\\\").replace("`", "\\`") + "`"
    return word
