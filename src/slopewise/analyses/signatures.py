"""Spell out a Python function's keywords, for `help` and for a notebook's completion."""

import inspect
import textwrap
from keyword import iskeyword
from typing import Any

from slopewise.analyses import registry
from slopewise.request.options import Option


def keywords(command: str) -> dict[str, Option]:
    """The options of every analysis that shares the command."""
    options = (one.request.options().items() for one in registry.serving(command))
    return {name + "_" * iskeyword(name): spec for some in options for name, spec in some}


def spell_out(function: Any, command: str) -> None:
    signature = inspect.signature(function)
    own = [one for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
    options = {k: spec for k, spec in keywords(command).items() if k not in signature.parameters}
    if not options:
        return
    named = (
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=spec.default)
        for name, spec in options.items()
    )
    lines = (f"{name}: {spec.help}" for name, spec in options.items())
    listed = textwrap.indent("\n".join(lines), "    ")
    function.__signature__ = signature.replace(parameters=[*own, *named])
    function.__doc__ = f"{inspect.getdoc(function)}\n\nKeywords:\n{listed}"
