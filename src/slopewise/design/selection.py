"""The columns that an analysis can name and the rows it keeps: --derive and --where."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import polars as pl

from slopewise.design.learning import learn
from slopewise.design.naming import Naming
from slopewise.design.stacking import require_one_copy
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.kinds import Kind, Kinds, kind_of, kind_of_column, listed
from slopewise.formula.lookalikes import refuse_lookalikes
from slopewise.formula.parser import MOST_NESTING, parse_equation, parse_expression
from slopewise.formula.scope import Learned, Scope
from slopewise.formula.syntax import (
    Call,
    Name,
    Node,
    Quoted,
    Span,
    children,
    names_in,
    spell_name,
    walk,
)
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Flags, Indexes
from slopewise.request.base import Request
from slopewise.tables.opening import open_table
from slopewise.tables.source import Block, Counting, Source, Table

# What a saved model keeps, to read new rows as it read its own.
_OF_THE_FILE = ("na", "date_format", "latest_year", "decimal")
COLUMN_OPTIONS = ("missing", "levels", "rename")
KEPT_OPTIONS = (*_OF_THE_FILE, *COLUMN_OPTIONS)


@dataclass(frozen=True)
class Selection:
    """It holds no data, so a scan can send it to a worker. `kinds` includes derived columns.

    `reading` has the options on reading the file that should hold for new rows too.
    `references` has the reference level of each column that was given one.
    """

    kinds: Kinds
    derived: Mapping[str, tuple[Node, Learned]]
    where: tuple[Node, Learned] | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    references: Mapping[str, str] = field(default_factory=dict)
    counting: Counting = Counting()  # noqa: RUF009  frozen

    def scope(self, block: Block, learned: Learned) -> Scope:
        return Scope(block.frame, self.kinds, learned, self.derived)

    def chosen(self, block: Block) -> Block:
        """The rows where --where is true. As in R's subset(), that leaves out unknowns."""
        if self.where is None:
            return block
        condition, learned = self.where
        return self.kept(block, self.scope(block, learned).numbers(condition) == 1)

    def kept(self, block: Block, keep: Flags) -> Block:
        return block if keep.all() else self._narrowed(block).filter(keep)

    def taken(self, block: Block, at: Indexes) -> Block:
        """As `kept`, and quicker for a few rows."""
        return Block(self._narrowed(block).frame[at], block.row_numbers()[at])

    def _narrowed(self, block: Block) -> Block:
        used = [name for name in self.kinds if name not in self.derived]
        is_narrow = block.frame.width == len(used)
        return block if is_narrow else Block(block.frame.select(used), block.rows)

    def inputs(self, names: Iterable[str]) -> list[str]:
        """The table's own columns that these names come from."""
        return _inputs(names, {name: node for name, (node, _) in self.derived.items()})

    def resolved(self, node: Node) -> Node:
        """The expression behind a derived column's name."""
        while isinstance(node, Name) and node.name in self.derived:
            node = self.derived[node.name][0]
        return node


class Selected(NamedTuple):
    source: Source
    selection: Selection
    naming: Naming


def table_for(request: Request, names: Collection[str]) -> Table:
    """The request's table, found with the help of the names that the analysis mentions."""
    derived = definitions(request)
    where = names_in(parse_expression(request.where)) if request.where else []
    needs = _inputs([*names, *where, *derived], derived)
    stored = {new: old for old, new in request.rename}
    return open_table(request, [stored.get(name, name) for name in needs])


def reading_as(request: Request, fitted: Selection) -> Request:
    """A request for new rows, with the fit's way of reading wherever it has none of its own."""
    changes = {k: v for k, v in fitted.reading.items() if getattr(request, k) is None}
    inherited: set[str] = set()
    for option in COLUMN_OPTIONS:
        own, kept = dict(getattr(request, option)), dict(fitted.reading.get(option, ()))
        changes[option] = tuple((kept | own).items())
        inherited |= kept.keys() - own.keys()
    return replace(request, optional_columns=request.optional_columns | inherited, **changes)


def definitions(request: Request) -> dict[str, Node]:
    """The derived columns, each of which may use those before it."""
    found: dict[str, Node] = {}
    depths: dict[str, int] = {}
    for text in request.derive:
        left, right = parse_equation(text, "bmi = kg / m^2")
        if not isinstance(left, Name):
            raise left.span.refusal("The new column's name goes here.")
        if left.name in (*found, *names_in(right, *found.values())):
            raise left.span.refusal(f"'{left.name}' is in use. Give the new column another name.")
        found[left.name], depths[left.name] = right, _depth(right, depths)
        if depths[left.name] > MOST_NESTING:
            raise right.span.refusal(
                f"With the columns it uses, this nests over {MOST_NESTING} deep."
            )
    return found


def select(
    request: Request,
    table: Table,
    nodes: Sequence[Node],
    as_labels: Collection[str] = (),
    *,
    grouping: Sequence[str] = (),
) -> Selected:
    """Read just the columns that the expressions need, and check the expressions against them.

    Those in `as_labels` get no type. `grouping` are further columns, such as clusters, which get
    none unless an expression reads them.
    """
    if grouping:
        as_labels = {*as_labels, *set(grouping).difference(names_in(*nodes))}
        nodes = [*nodes, *map(Name, grouping)]
    derived = definitions(request)
    for name in derived:
        if name in table.names:
            message = f"The data has a column '{name}'. Give the derived one another name."
            raise SlopewiseError(message, "derive")
    where = parse_expression(request.where) if request.where else None
    every = [*nodes, *derived.values(), *([where] if where else [])]
    names = [name for name in names_in(*every) if name not in derived]
    require_columns(every, table, derived)
    computed: list[Node] = [node for node in every if not isinstance(node, Name)]
    for node in computed:
        refuse_lookalikes(node)
    require_one_copy(request, table, _inputs(names_in(where), derived) if where else ())
    for option in ("label", "unit", "reference"):
        for name, _ in getattr(request, option):
            if name not in derived and table.find(name) is None:
                advice = suggestion(name, [*table.names, *derived], "columns")
                raise SlopewiseError(
                    f"{Mention(option)} names no column '{name}'. {advice}", option
                )
    computed_from = names_in(*every[len(nodes) :])  # these need their types
    source = table.select(names, [name for name in as_labels if name not in computed_from])
    if request.data is None:  # whoever types a number means it
        source = replace(source, vouched=names)
    kinds: dict[str, Kind] = {name: kind_of_column(source.schema[name]) for name in names}
    reading = {name: said for name in _OF_THE_FILE if (said := getattr(request, name)) is not None}
    reading |= {name: said for name in COLUMN_OPTIONS if (said := getattr(request, name))}
    references = _references(request, table, [*names, *derived])
    selection = Selection(kinds, {}, None, reading, references, source.counting)
    for name, node in derived.items():
        kinds[name] = kind_of(node, kinds)
        if kinds[name] == "basis":
            raise node.span.refusal("This makes several columns. Put it in the formula.")
        defined = {**selection.derived, name: (node, _learn_from_all(node, source, selection))}
        selection = replace(selection, derived=defined)
    if where is not None:
        if kind_of(where, kinds) != "logical":
            raise where.span.refusal(f"{Mention('where')} needs a condition, such as 'age >= 18'.")
        selection = replace(selection, where=(where, _learn_from_all(where, source, selection)))
    for node in computed:
        _require_levels(node, source.schema)
    return Selected(source, selection, Naming.of(request, source, kinds))


def _references(request: Request, table: Table, names: Iterable[str]) -> dict[str, str]:
    """Under the names as they were typed."""
    if not request.reference:
        return {}
    said = {table.find(name) or name: level for name, level in request.reference}
    return {name: said[column] for name in names if (column := table.find(name) or name) in said}


def require_columns(nodes: Iterable[Node], table: Table, derived: Collection[str]) -> None:
    known = set(table.names)
    for node in nodes:
        for inner in walk(node):
            if not isinstance(inner, Name) or inner.name in known or inner.name in derived:
                continue
            if table.find(inner.name) is None:
                _refuse_bare_name(inner, table)
                advice = suggestion(inner.name, [*table.names, *derived], "columns")
                compared = isinstance(node, Call) and node.function in ("==", "!=")
                advice += " A value that is text needs quotes." if compared else ""
                raise inner.span.refusal(f"There is no column '{inner.name}'. {advice}")


def _refuse_bare_name(part: Name, table: Table) -> None:
    """Without backticks, the column Verbal-IQ reads as Verbal less IQ."""
    text, start, end = part.span
    for name in table.names:
        at = text.find(name, max(0, end - len(name)), start + len(name))
        if at >= 0 and len(name) > end - start:
            raise Span(text, at, at + len(name)).refusal(
                f"Put this column's name in backticks: {spell_name(name)}. At a Mac or Linux "
                "command line, put the whole in single quotes."
            )


def require_one_spelling(nodes: Iterable[Node], table: Table) -> None:
    """age and AGE would find one column, and then be taken for two predictors."""
    spellings: dict[str, str] = {}
    names = names_in(*nodes)
    for name in () if set(table.names).issuperset(names) else names:
        first = spellings.setdefault(table.find(name) or name, name)
        if first != name:
            raise SlopewiseError(f"{first} and {name} are one column. Spell it one way.", "formula")


def column_or_expression(text: str, table: Table) -> Node:
    """An option such as --weights names a column as it stands, or computes one: 1 / sd^2."""
    return Name(text) if table.find(text) is not None else parse_expression(text)


def _depth(node: Node, derived: Mapping[str, int]) -> int:
    if isinstance(node, Name):
        return derived.get(node.name, 0) + 1
    return 1 + max((_depth(child, derived) for child in children(node)), default=0)


def _inputs(names: Iterable[str], derived: Mapping[str, Node]) -> list[str]:
    found = dict.fromkeys(names)
    for name in reversed(list(derived)):
        if name in found:
            del found[name]
            found.update(dict.fromkeys(names_in(derived[name])))
    return list(found)


def _learn_from_all(node: Node, source: Source, selection: Selection) -> Learned:
    return learn([node], source, lambda block, learned: (selection.scope(block, learned), None))


def _require_levels(node: Node, schema: Mapping[str, pl.DataType]) -> None:
    """A misspelt level would make a comparison quietly false in every row."""
    for call in walk(node):
        if not isinstance(call, Call) or call.function not in ("==", "!=", "%in%"):
            continue
        column, values = call.arguments
        dtype = schema.get(column.name) if isinstance(column, Name) else None
        for value in listed(values):
            if not isinstance(dtype, pl.Enum) or not isinstance(value, Quoted):
                continue
            if value.value not in dtype.categories:
                advice = suggestion(value.value, dtype.categories.head(1000), "values")
                raise value.span.refusal(f"No row has the value '{value.value}'. {advice}")
