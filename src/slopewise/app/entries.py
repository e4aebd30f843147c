"""A study's analyses as plain values: starting one, and following changes to the columns."""

import re
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from slopewise.analyses import registry
from slopewise.analyses.analysis import Analysis
from slopewise.app import picking
from slopewise.app.dataset import Dataset
from slopewise.app.forms import ANALYSES, arguments_of, form_of, key_for, offered_as, options_for
from slopewise.app.refusals import attempt
from slopewise.errors import SlopewiseError
from slopewise.formula.parser import parse_expression, parse_formula
from slopewise.formula.syntax import PLAIN_NAME, Call, Name, Node, Sum, names_in, spell, spell_name
from slopewise.request.base import field_name
from slopewise.request.options import Option, fresh_seed, items
from slopewise.study.settings import Options, takes_data

# Text in quotes, a number, or a name that is not a function's.
_TOKEN = re.compile(
    rf""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\d[\w.]*|(`(?:[^`\\]|\\.)*`|(?>{PLAIN_NAME})(?!\s*\())"""
)
_LONG_SEED = 10**14  # up to nine times this is exact in any reader of JSON
_WITHOUT_COLUMNS = ("command", "title")


class Shape(NamedTuple):
    """What a curve's menus show. `None` is something typed that they have no choice for."""

    y: str | None = ""
    x: str | None = ""
    curve: str | None = ""

    @staticmethod
    def of(formula: str, presets: Iterable[str]) -> "Shape":
        if not formula:
            return Shape()
        try:
            sides = parse_formula(formula)
        except SlopewiseError:
            return Shape(None, None, None)
        y = sides.outcome.name if isinstance(sides.outcome, Name) else None
        match sides.predictors:
            case Name(x):
                return Shape(y, x)
            case Call(curve, (x, *_)) if curve in presets:
                return Shape(y, x.name if isinstance(x, Name) else None, curve)
        return Shape(y) if spell(sides.predictors) == "1" else Shape(y, None, None)


def is_ready(entry: Options, dataset: Dataset) -> bool:
    """Whether enough has been chosen for there to be something to work out."""
    kind = offered_as(entry)
    form = form_of(kind)
    match form.asks_for:
        case "terms":
            return bool(entry.get("formula"))
        case "expression":
            return Shape.of(entry.get("formula", ""), form.presets).curve != ""
        case "columns":
            return len(listed(entry.get("columns"))) > 1 or not dataset.is_table
        case "formulas":
            return len(listed(entry.get("formulas"))) > 1
    return all(entry.get(one.name) for one in arguments_of(kind) if not one.many)


def listed(value: object) -> list[str]:
    return [] if value is None else [str(item) for item in items(value)]


def first_for(dataset: Dataset) -> Options:
    """The obvious model, if there is one."""
    kind, numbers = next(iter(ANALYSES.values())), dataset.names("number")
    entry = {"command": kind.request.command}
    if dataset.example:
        return entry | {"formula": dataset.example.formula}
    if len(numbers) == 2 == len(dataset.columns):
        x, y = reversed(numbers) if numbers[0] == "y" else numbers
        return entry | {"formula": f"{spell_name(y)} ~ {spell_name(x)}"}
    return entry


def as_kind(entry: Options, kind: Analysis, dataset: Dataset) -> Options:
    """Another kind of analysis, of the same columns and with the options that mean the same."""
    specs = kind.request.options()
    new: dict[str, Any] = {"command": kind.request.command}
    for name in kind.chosen_by[:1]:
        new[name] = next(iter(specs[name].choices or specs[name].offers))
    old, offered = options_for(entry), options_for(new)
    for key, value in entry.items():
        name = field_name(key)
        if name in old and _is_alike(old[name], offered.get(name)):
            new.setdefault(key, value)
    if not takes_data(kind.request):
        return seeded(new, afresh=True)
    return {key: value for key, value in (new | _stated(entry, kind, dataset)).items() if value}


def seeded(entry: Options, afresh: bool = False) -> Options:
    """One that makes its own data keeps a seed, so that its sheets and their key always match.

    The seed is short, unless the analysis wants one that nobody could guess. Another kind of
    analysis starts `afresh`, since it might print a seed that was secret.
    """
    request = offered_as(entry).request
    if takes_data(request) or "seed" not in request.options():
        return entry
    entry = {**entry, "seed": fresh_seed() if afresh else entry.get("seed", fresh_seed())}
    found = attempt(lambda: registry.request_from({k: v for k, v in entry.items() if k != "title"}))
    if isinstance(found, SlopewiseError) and found.option == "seed":
        return {**entry, "seed": _LONG_SEED + secrets.randbelow(8 * _LONG_SEED)}
    return entry


def _is_alike(one: Option, other: Option | None) -> bool:
    return other is not None and (one.title, one.help) == (other.title, other.help)


def _stated(entry: Options, kind: Analysis, dataset: Dataset) -> dict[str, Any]:
    """The formula or the columns of an analysis, as another kind asks for them."""
    was, wanted = form_of(offered_as(entry)).asks_for, form_of(kind).asks_for
    formulas = listed(entry.get("formula") or entry.get("formulas"))
    names = [name for text in formulas[-1:] for name in names_of(text)]
    names = names or [n for text in listed(entry.get("columns"))[::-1] for n in names_of(text)]
    names = [name for name in names if name in dataset.names("number")]
    formula = None
    if formulas and was in ("terms", "formulas") and wanted != "expression":
        formula = formulas[-1]
    elif len(names) == 2:
        formula = " ~ ".join(map(spell_name, names))
    match wanted:
        case "terms" | "expression":
            usual = first_for(dataset).get("formula") if wanted == "terms" else None
            return {"formula": formula or usual}
        case "formulas":
            return {"formulas": listed(formula)}
        case "columns" if dataset.is_table:
            return {"columns": [spell_name(name) for name in (*names[1:], *names[:1])]}
    return {}


def names_of(text: str) -> list[str]:
    """The names in a formula or an expression. Text that is neither may itself be a name."""
    with suppress(SlopewiseError):
        if "~" in re.sub(r"`(?:[^`\\]|\\.)*`", "", text):
            sides = parse_formula(text)
            return names_in(sides.outcome, sides.predictors)
        return names_in(parse_expression(text))
    return [text]


def parts_of(terms: str) -> list[str]:
    """'age + log(lwt)' is two."""
    with suppress(SlopewiseError):
        node = parse_expression(terms)
        if isinstance(node, Sum) and set(node.signs) == {"+"}:
            return [spell(part) for part in node.parts]
    return [terms] if terms else []


def with_name(text: str, old: str, new: str) -> str:
    """An expression with a column renamed, and all else as it was typed."""
    spellings = (spell_name(old), f"`{old}`")
    return _TOKEN.sub(lambda found: spell_name(new) if found[1] in spellings else found[0], text)


def renamed(entry: Options, old: str, new: str) -> Options:
    specs = {key_for(name): spec for name, spec in options_for(entry).items()}
    is_plain = form_of(offered_as(entry)).asks_for == "names"

    def rename(key: str, value: Any) -> Any:
        spec = specs.get(key)
        if key in _WITHOUT_COLUMNS or (spec and spec.choices):
            return value
        if isinstance(value, Mapping):
            return {new if name == old else name: given for name, given in value.items()}
        if isinstance(value, list):
            return [rename(key, item) for item in value]
        if not isinstance(value, str):
            return value
        takes_name = not takes_expression(spec) if spec else is_plain
        return new if takes_name and value == old else with_name(value, old, new)

    if not takes_data(offered_as(entry).request):
        return entry
    return {key: rename(key, value) for key, value in entry.items()}


def takes_expression(spec: Option) -> bool:
    """Whether a column's name must be spelt as in a formula."""
    return spec.column in ("number", "terms") or spec.metavar == "EXPR"


def without_column(entry: Options, name: str, dataset: Dataset) -> Options:
    """With the column out of its formulas and its lists, and no option that names it."""
    kind, specs = offered_as(entry), {key_for(k): v for k, v in options_for(entry).items()}

    def remaining(key: str, text: str) -> str:
        if key in specs and specs[key].column == "terms":
            return " + ".join(part for part in parts_of(text) if name not in names_of(part))
        if name not in (text, *names_of(text)):
            return text
        if key.startswith("formula") and form_of(kind).asks_for != "expression":
            with suppress(SlopewiseError):
                if name not in names_in((model := dataset.terms(text)).outcome):
                    return picking.without(model, name).spelt()
        return ""

    if not takes_data(kind.request):
        return entry
    kept = dict(entry)
    for key in {one.name for one in arguments_of(kind)} | {k for k in specs if specs[k].column}:
        if isinstance(value := kept.get(key), str | list):
            texts = list(filter(None, (remaining(key, text) for text in listed(value))))
            kept[key] = texts if isinstance(value, list) else "".join(texts)
    return with_own_values({key: value for key, value in kept.items() if value not in ("", [])})


def as_categories(entry: Options, name: str, dataset: Dataset) -> Options:
    """For a column that was numbers: it has no form, and cannot be correlated."""
    match form_of(offered_as(entry)).asks_for:
        case "columns":
            return {
                **entry,
                "columns": [c for c in listed(entry.get("columns")) if name not in names_of(c)],
            }
        case "terms" if entry.get("formula"):
            with suppress(SlopewiseError):
                model = dataset.terms(entry["formula"])
                if name in picking.readers(model):
                    plain: Node = Name(name)
                    return {**entry, "formula": picking.entering_as(model, name, plain).spelt()}
    return entry


def with_own_values(entry: Options) -> Options:
    """Its values to predict at are only of the columns that its formula has."""
    if not isinstance(at := entry.get("at"), Mapping):
        return entry
    formula = entry.get("formula", "")
    names = {name.casefold() for name in names_of(formula)}
    if "." in names or names == {formula.casefold()} - {""}:  # any column, or not understood
        return entry
    kept = {name: value for name, value in at.items() if name.casefold() in names}
    return {key: value for key, value in {**entry, "at": kept}.items() if value != {}}
