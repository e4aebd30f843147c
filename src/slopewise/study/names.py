"""The columns and functions that a request names, as far as its declaration shows."""

from collections.abc import Iterable

from slopewise.analyses import registry
from slopewise.design.selection import definitions, require_columns
from slopewise.errors import SlopewiseError
from slopewise.formula.functions import arguments
from slopewise.formula.parser import parse_expression, parse_formula
from slopewise.formula.syntax import CONSTANTS, Call, Name, Node, names_in, walk
from slopewise.formula.terms import DOT, mentioned
from slopewise.request.base import Request
from slopewise.request.options import items, options_of
from slopewise.study import settings
from slopewise.study.settings import OF_COLUMN, Setting
from slopewise.study.study import file_arguments
from slopewise.tables.source import Table


def require_names(request: Request, setting: Setting, table: Table) -> None:
    """Refuse a column or a function that does not exist."""
    nodes = expressions_of(request, setting, table)
    require_columns(nodes, table, definitions(request))
    _require_functions([*nodes, *_formulas(request, setting)])


def expressions_of(request: Request, setting: Setting, table: Table | None = None) -> list[Node]:
    """What an option's declaration shows it to say of columns."""
    name, value, _ = setting
    spec = options_of(type(request)).get(name)
    if spec is None or not value:
        return []
    if name == "where":
        return [parse_expression(value)]
    if name == "derive":
        return list(definitions(Request(derive=value)).values())
    if name in OF_COLUMN:
        named = dict(value) if settings.takes_pairs(spec) else value
        return [Name(column) for column in named if column not in dict(request.rename)]
    if str(spec.metavar).startswith("COLUMN="):
        value = list(dict(value))
    elif not spec.column:
        return []
    if table is None:
        return []
    derived = definitions(request)
    computed = (
        text for text in map(str, items(value)) if not (table.find(text) or text in derived)
    )
    return [node for text in computed for node in _parsed(text)]


def _formulas(request: Request, setting: Setting) -> list[Node]:
    """Their two sides. One that is an expression has names and functions of its own."""
    form = registry.serving(request.command)[0].form  # a variant has the command's own
    named = (one.name for one in request.usage if "FORMULA" in one.metavar)
    if setting.name not in named or (form and form.asks_for == "expression"):
        return []
    formulas = map(parse_formula, items(setting.value))
    return [side for formula in formulas for side in (formula.outcome, formula.predictors)]


def _require_functions(nodes: Iterable[Node]) -> None:
    for call in (inner for node in nodes for inner in walk(node) if isinstance(inner, Call)):
        if call.function[0].isalpha() and call.function not in ("c", *CONSTANTS):
            arguments(call)


def _parsed(text: str) -> list[Node]:
    """What is no plain expression is left for its analysis to judge."""
    try:
        node = parse_expression(text)
    except SlopewiseError:
        return []
    return [] if DOT in names_in(node) else [node]


def names_mentioned(request: Request) -> list[str]:
    """They help to find a sheet and its header, so a name too many does no harm."""
    specs, files = options_of(type(request)), file_arguments(request)
    given = [value for name, value in request.positional().items() if name not in files]
    options = [value for name, value in request.chosen().items() if specs[name].column]
    names: list[str] = []
    for text in (str(item) for value in (*given, *options) for item in items(value)):
        try:
            names += mentioned(text) if "~" in text else names_in(parse_expression(text))
        except SlopewiseError:
            names.append(text)
    return [name for name in names if name != DOT]
