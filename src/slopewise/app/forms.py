"""Forms from the registry: which analyses are offered, and which options each one's form has."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from slopewise.analyses import registry
from slopewise.analyses.analysis import Analysis, Form
from slopewise.errors import SlopewiseError
from slopewise.request.base import FILE, Request, field_name, is_given
from slopewise.request.model import CHECKS, MODEL, QUESTIONS, TYPED
from slopewise.request.options import Argument, Option, items, pair_name
from slopewise.study.settings import SHARED, Options, takes_data

# The options of reading that are not of one column.
READING = tuple(name for name, spec in SHARED.items() if spec.group == FILE and not spec.column)


def _is_offered(analysis: Analysis) -> bool:
    """One that an option chooses is reached by that option. One that reads a model has a card."""
    request = analysis.request
    reads_other_data = not takes_data(request) and any(a.name == "data" for a in request.usage)
    return not reads_other_data and (analysis.form is not None or not analysis.chosen_by)


ANALYSES = {analysis.name: analysis for analysis in registry.every() if _is_offered(analysis)}


def offered_as(entry: Options) -> Analysis:
    """The analysis that the menu shows for a study's entry."""
    command = entry.get("command")
    serving = [one for one in ANALYSES.values() if one.request.command == command]
    if not serving:
        raise SlopewiseError(f"The app has no form for the command '{command!s:.40}'.")
    called = (one for one in serving if any(is_given(entry.get(name)) for name in one.chosen_by))
    return next(called, serving[0])


def arguments_of(analysis: Analysis) -> list[Argument]:
    """Those that the user gives, but for the data."""
    return [one for one in analysis.request.usage if one.name != "data" and one.metavar.strip()]


def form_of(analysis: Analysis) -> Form:
    """If none is declared, the options of its first own group lead."""
    if analysis.form:
        return analysis.form
    own = {k: spec.group for k, spec in _own_options(analysis.request).items()}
    groups = [group for group in own.values() if group not in (MODEL, QUESTIONS, CHECKS)]
    return Form("options", tuple(name for name, group in own.items() if group in groups[:1]))


def options_for(entry: Options) -> dict[str, Option]:
    """Those of its form: its own, those that choose a variant of it, and any others it has."""
    offered = offered_as(entry)
    family = registry.serving(offered.request.command)
    variants = [one for one in family if one.name not in ANALYSES and not offered.chosen_by]
    called = (one for one in variants if any(is_given(entry.get(k)) for k in one.chosen_by))
    found = dict(_own_options(next(called, offered).request))
    for one in family:
        wanted = {*map(field_name, entry), *(one.chosen_by if one in variants else ())}
        specs = _own_options(one.request).items()
        found |= {name: spec for name, spec in specs if name in wanted and name not in found}
    return found


def key_for(name: str) -> str:
    """An option's key in a study: `lambda_` is lambda."""
    return name.rstrip("_")


def _own_options(kind: type[Request]) -> Mapping[str, Option]:
    specs = kind.options().items()
    return {k: spec for k, spec in specs if k not in Request.options() and spec.group != TYPED}


def value_from(spec: Option, typed: str | bool) -> Any:
    """An option that repeats has semicolons between its uses, which may each be in quotes."""
    if isinstance(typed, bool):
        return typed or None
    if not spec.repeats:
        return typed.strip() or None
    uses = filter(None, map(str.strip, typed.split(";")))
    return [re.sub(r"""^(["'])([^"']*)\1$""", r"\2", use) for use in uses] or None


def text_for(spec: Option, value: object) -> str:
    """What an option's box holds, for a value from the study."""
    if value is None:
        return ""
    if isinstance(value, Mapping):
        return ", ".join(f"{pair_name(name)}={given}" for name, given in value.items())
    if spec.combine and isinstance(value, list) and all(isinstance(v, str) for v in value):
        return spec.combine(value) if value[1:] else "".join(value)
    return ("; " if spec.repeats else ", ").join(str(one) or '""' for one in items(value))


def rows_text(rows: Iterable[int]) -> str | None:
    """Rows to leave out, as their box holds them."""
    return ", ".join(map(str, rows)) or None


def excluded(settings: Options) -> tuple[int, ...]:
    """The rows that a study's data, or one analysis, leaves out."""
    with suppress(SlopewiseError):
        return Request.make(exclude=settings.get("exclude")).exclude
    return ()
