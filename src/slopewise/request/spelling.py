"""A request written out: as the words of a command, as a Python call, or as plain values."""

import os
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from slopewise.mentions import flag
from slopewise.request.options import Option, items, options_of, pair_name, split_records

if TYPE_CHECKING:
    from slopewise.request.base import Request


def as_words(request: "Request") -> list[str]:
    words = ["slopewise", request.command]
    for name, value in request.positional().items():
        words += [request.data_name or "DATA"] if name == "data" else map(str, items(value))
    for name in request.chosen():
        if options_of(type(request))[name].metavar is None:
            words.append(flag(name))
        else:
            words += [word for use in uses(request, name) for word in (flag(name), use)]
    return words


def uses(request: "Request", name: str) -> list[str]:
    """An option's value as it would be typed, once for each use."""
    spec, value = options_of(type(request))[name], getattr(request, name)
    if spec.write:
        return spec.write(value)
    return [_typed(use, spec) for use in (value if spec.repeats else [value])]


def as_python(request: "Request") -> str:
    if request.data_name:
        data = repr(request.data_name)
    else:
        data = "None" if request.data is None else "data"
    keywords = [f"{name}={_plain(value)!r}" for name, value in request.chosen().items()]
    return request.python_call(", ".join([*request.python_arguments(data), *keywords]))


def as_dict(request: "Request") -> dict[str, Any]:
    values = {name.rstrip("_"): _plain(value) for name, value in request.chosen().items()}
    arguments = {name: _plain(value) for name, value in request.positional().items()}
    return {"command": request.command, **arguments, **values}


def _typed(value: object, spec: Option) -> str:
    if isinstance(value, tuple) and spec.repeats:
        return f"{pair_name(value[0])}={_typed(value[1], spec)}"
    if isinstance(value, tuple):
        parts = (
            f"{pair_name(v[0])}={v[1]}" if isinstance(v, tuple) else _typed(v, spec) for v in value
        )
        return ",".join(parts)
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        if value == int(value):
            return int(value)
        return float(value) if Decimal(repr(float(value))) == value else str(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if not isinstance(value, tuple):
        return value
    if value and isinstance(value[0], tuple):
        found = split_records((name, _plain(item)) for name, item in value)
        return found if found[1:] else found[0]
    return [_plain(item) for item in value]
