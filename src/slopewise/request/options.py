"""An option is declared once, as a request's field. That gives its flag, keyword and help."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

Reader = Callable[[Any], Any]

# As in a formula, a name in backticks may hold anything, commas and equals signs included.
_QUOTED = r"(?:[^`\\]|\\.)+"
_PART = re.compile(rf"(?:^|,)((?:\s*`{_QUOTED}`(?=\s*=))?[^,]*)")
_PAIR = re.compile(rf"(?:\s*`({_QUOTED})`\s*|([^=]*))=(.*)", re.DOTALL)


@dataclass(frozen=True)
class Option:
    """`read` takes command-line text or a Python value, and raises ValueError with what it wants.

    An option with no `metavar` is a switch. A `repeats` option gives one item for each use.
    """

    group: str
    metavar: str | None
    help: str
    read: Reader
    repeats: bool


def option(
    group: str,
    metavar: str | None,
    help: str,
    read: Reader | None = None,
    *,
    default: object = None,
    repeats: bool = False,
) -> Any:
    spec = Option(group, metavar, help, read or (text if metavar else switch), repeats)
    return field(default=default, metadata={"option": spec})


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("text, such as a column's name")
    return value


def switch(value: object) -> bool:
    if value not in (True, False):
        raise ValueError("True or False")
    return bool(value)


def number(value: Any) -> float:
    try:
        if math.isfinite(result := float(value)):
            return result
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError("a number")


def whole(value: Any) -> int:
    if (result := number(value)) < 1 or not result.is_integer():
        raise ValueError("a whole number from 1 up")
    return int(result)


def proportion(value: Any) -> float:
    if not 0.5 <= (result := number(value)) < 1:
        raise ValueError("a confidence level between 0.5 and 1, such as 0.95")
    return result


def one_of(*choices: object) -> Reader:
    """Any of `choices`, in any letter case."""
    spellings = {str(choice).casefold(): choice for choice in choices}

    def read(value: object) -> object:
        if str(value).casefold() not in spellings:
            raise ValueError("one of " + ", ".join(map(str, choices)))
        return spellings[str(value).casefold()]

    return read


def items(value: object) -> list[Any]:
    """A lone value as a list of one; any other collection as a list."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def each(read: Reader) -> Reader:
    """One value or several, as a tuple. Text is never split."""
    return lambda value: tuple(read(item) for item in items(value))


def commas(read: Reader) -> Reader:
    """'3,17', 3 or [3, 17], as a tuple."""
    return lambda value: each(read)(value.split(",") if isinstance(value, str) else value)


def pairs(read: Reader) -> Reader:
    """'a=1,b=2', several such texts or a mapping, as a tuple of (name, value) pairs.

    A comma starts a new pair only if an equals sign follows it, so values may hold commas.
    """

    def read_pairs(value: object) -> tuple[tuple[str, Any], ...]:
        found: list[Any] = []
        for item in value.items() if isinstance(value, Mapping) else items(value):
            found.extend(_split_pairs(item) if isinstance(item, str) else [item])
        if any(not isinstance(pair, tuple) or len(pair) != 2 for pair in found):
            raise ValueError("name=value pairs")
        if len({name for name, _ in found}) < len(found):
            raise ValueError("each name once")
        return tuple((text(name), read(given)) for name, given in found)

    return read_pairs


def pair_name(name: str) -> str:
    """The name as it must be typed for `pairs` to read it back."""
    if set(name) & set(",=`") or name != name.strip():
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"
    return name


def _split_pairs(typed: str) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    for part in _PART.findall(typed):
        if pair := _PAIR.fullmatch(part):
            quoted, bare, value = pair.groups()
            found.append((re.sub(r"\\(.)", r"\1", quoted) if quoted else bare.strip(), value))
        elif found:
            found[-1] = (found[-1][0], f"{found[-1][1]},{part}")
        else:
            raise ValueError("name=value pairs, separated by commas")
    return [(name, value.strip()) for name, value in found]
