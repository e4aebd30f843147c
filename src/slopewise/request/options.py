"""An option is declared once, as a request's field. That gives its flag, keyword and help."""

import math
import re
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from decimal import Decimal, InvalidOperation
from typing import Any, Literal, NamedTuple

Reader = Callable[[Any], Any]
# A "number" may be an expression too. "terms" are several columns, joined by +.
ColumnKind = Literal["any", "number", "time", "predictor", "terms"]

# As in a formula, a name in backticks may hold anything, commas and equals signs included.
_QUOTED = r"(?:[^`\\]|\\.)+"
_PART = re.compile(rf"(?:^|,)((?:\s*`{_QUOTED}`(?=\s*=))?[^,]*)")
_PAIR = re.compile(rf"(?:\s*`({_QUOTED})`\s*|([^=]*))=(.*)", re.DOTALL)


class Argument(NamedTuple):
    """A request's field that the command line takes by position."""

    name: str
    metavar: str
    required: bool = False
    many: bool = False


@dataclass(frozen=True)
class Option:
    """`read` takes command-line text or a Python value, and raises ValueError with what it wants.

    An option with no `metavar` is a switch. A `repeats` option gives one item for each use, and
    one that can `combine` its uses makes one value of them. A `question` asks something of a
    result, and leaves the model as it is. `write` gives its uses as text, if it has its own syntax.

    The rest is for forms. `choices` names each value, and under `None` the absence of one. `column`
    is the kind that the option names. `hint` stands in for a `help` that speaks of the command
    line, and `offers` are common values.
    """

    title: str
    group: str
    metavar: str | None
    help: str
    read: Reader
    default: object = None
    repeats: bool = False
    combine: Callable[[Sequence[str]], str] | None = None
    write: Callable[[Any], list[str]] | None = None
    question: bool = False
    needs_rows: bool = False
    choices: Mapping[Any, str] | None = None
    column: ColumnKind | None = None
    hint: str | None = None
    offers: tuple[str, ...] = ()


def option(
    title: str, group: str, metavar: str | None, help: str, read: Reader | None = None, **more: Any
) -> Any:
    """A request's field. Unless told how to `read`, it takes its choices, or text, or a switch."""
    if read is None and "choices" in more:
        read = one_of(*(choice for choice in more["choices"] if choice is not None))
    if metavar is None:
        more["default"] = False
    spec = Option(title, group, metavar, help, read or (text if metavar else switch), **more)
    return field(default=spec.default, metadata={"option": spec})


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


def records(value: object) -> tuple[tuple[str, str], ...]:
    """As `pairs`, for several people in a row: see `split_records`."""
    found: list[tuple[str, str]] = []
    for item in [value] if isinstance(value, Mapping) else items(value):
        found += (
            _split_pairs(item)
            if isinstance(item, str)
            else pairs(str)(item if isinstance(item, Mapping) else [item])
        )
    return tuple(found)


def split_records(values: Iterable[tuple[str, Any]]) -> list[dict[str, Any]]:
    """A name that comes again starts the next one."""
    found: list[dict[str, Any]] = []
    for name, value in values:
        if not found or name in found[-1]:
            found.append({})
        found[-1][name] = value
    return found


def typed_records(values: Iterable[tuple[str, str]]) -> list[str]:
    return [
        ",".join(f"{pair_name(name)}={value}" for name, value in one.items())
        for one in split_records(values)
    ]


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


_OPTIONS: dict[type, dict[str, Option]] = {}


def options_of(kind: type) -> dict[str, Option]:
    """By field name. Positional arguments are not among them."""
    if kind not in _OPTIONS:
        declared = (item for item in fields(kind) if item.metadata)
        _OPTIONS[kind] = {item.name: item.metadata["option"] for item in declared}
    return _OPTIONS[kind]


def decimal(value: Any) -> Decimal:
    """Exactly the number typed: 0.1 is one tenth."""
    try:
        exact = Decimal(str(value).strip().replace("−", "-"))
    except InvalidOperation:
        raise ValueError("plain numbers, such as 1234.5") from None
    if not exact.is_finite() or (exact and not -100 < exact.adjusted() < 100):
        raise ValueError("numbers between 1e-99 and 1e99 in size")
    return exact


def decimals(value: Any) -> tuple[Decimal, ...]:
    """Numbers separated by commas, or else by spaces or semicolons."""
    if isinstance(value, str):
        _refuse_commas_in_numbers(value)
        parts = (
            value.strip().strip(",").split(",") if "," in value else value.replace(";", " ").split()
        )
        if any(len(part.split()) > 1 or ";" in part for part in parts):
            raise ValueError("numbers with a decimal point and commas between them, like 1.5,2,3")
        value = parts
    return tuple(decimal(item) for item in items(value))


def _refuse_commas_in_numbers(typed: str) -> None:
    """'1,200, 1,500' and '1,5, 2,5' are two numbers each, which commas would make four."""
    groups = re.split(r",\s+", typed.strip().strip(","))
    joined = [one for one in groups if re.fullmatch(r"[-−]?\d{1,3}(,\d{3})+(\.\d*)?", one)]
    if all(re.fullmatch(r"[-−]?\d+(,\d+)?", one) for one in groups):
        joined += [one for one in groups if "," in one]
    joined = joined if groups[1:] else []
    if joined := joined or re.findall(r"(?<![\d.])\d{1,3},0\d\d(?!\d)", typed):
        raise ValueError(
            f"numbers with no comma inside them, since {joined[0]:.30} could be one number or two. "
            "Write them like 1200, 1.5"
        )


def seed_number(value: Any) -> int:
    if not str(value).isdecimal() or len(str(value)) > 20:
        raise ValueError("a whole number from 0 up, of at most 20 digits")
    return int(value)


def fresh_seed() -> int:
    """Short enough to copy from a screen."""
    return secrets.randbelow(1_000_000)
