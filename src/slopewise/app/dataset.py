"""The data of a tab: where it came from, how to read it, and what its columns hold."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, chdir, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from slopewise.app.options import READING, keywords
from slopewise.app.refusals import attempt
from slopewise.app.uploads import PASTED, file_name
from slopewise.design.binding import terms_of
from slopewise.design.census import Count
from slopewise.design.inventory import Described, describe, tables_of
from slopewise.design.naming import Naming
from slopewise.design.selection import require_columns
from slopewise.design.sums import Sums
from slopewise.design.typed import typed_frame, with_example_sums
from slopewise.errors import SlopewiseError
from slopewise.examples import PREFIX, Example, example_named
from slopewise.formula.derivatives import substituted
from slopewise.formula.kinds import Kind
from slopewise.formula.syntax import Call, Name, names_in, spell_name
from slopewise.formula.terms import Terms, expand
from slopewise.prose.columns import columns_of, summary_text, type_name
from slopewise.request.base import Request
from slopewise.request.model import MeanRequest
from slopewise.tables.opening import open_table
from slopewise.tables.scan import scan
from slopewise.tables.source import Block, Table

MOST_CATEGORIES = 500
_PREVIEWED_ROWS = 8
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Column(NamedTuple):
    """One that could not be read has no `kind`, and has a `refusal`."""

    kind: Kind | None
    type_name: str = ""
    summary: str = ""
    missing: int = 0
    levels: tuple[str, ...] = ()
    refusal: SlopewiseError | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """`origin` has a request's `data`, its `x` and `y`, or its `sums`. `folder` holds an upload.

    `options` are as typed. `derived` has each new column's expression. `roles` says which columns
    are read "as_text" or "as_number".
    """

    title: str
    origin: Mapping[str, Any]
    folder: Path | None = None
    options: Mapping[str, str | bool] = field(default_factory=dict)
    derived: Mapping[str, str] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def named(data: str) -> "Dataset":
        title = f"Example: {data.removeprefix(PREFIX)}" if example_named(data) else data
        return Dataset(title, {"data": data})

    @staticmethod
    def uploaded(path: Path) -> "Dataset":
        title = "Pasted cells" if path.name == PASTED else path.name
        return Dataset(title, {"data": path.name}, path.parent)

    def at_hand(self) -> AbstractContextManager[object]:
        """Work in the upload's folder, so that every message, command and report names the file
        as the user does. Nothing is awaited meanwhile, so no other tab's work can see the change.
        """
        return chdir(self.folder) if self.folder else nullcontext()

    @property
    def keywords(self) -> dict[str, Any]:
        """Its part of any request."""
        derive = [f"{spell_name(name)} = {text}" for name, text in self.derived.items()]
        given = {**self.origin, **keywords(Request, self.options), "derive": derive}
        for name, role in self.roles.items():
            given.setdefault(role, []).append(name)
        return given

    @property
    def example(self) -> Example | None:
        return example_named(self.origin.get("data"))

    @property
    def is_file(self) -> bool:
        return "data" in self.origin and not self.example

    @property
    def pasted(self) -> bool:
        return bool(self.folder) and self.origin["data"] == PASTED

    @property
    def has_rows(self) -> bool:
        return "sums" not in self.origin and not (self.example and self.example.sums)

    @property
    def stem(self) -> str:
        """To begin the names of downloads."""
        name = self.origin.get("data", "slopewise").removeprefix(PREFIX)
        return file_name(Path(name).stem)[:50]

    @property
    def refusal(self) -> SlopewiseError | None:
        """Why the data as a whole cannot be read."""
        return self._read if isinstance(self._read, SlopewiseError) else None

    @property
    def description(self) -> Described | None:
        return self._read if isinstance(self._read, Described) else None

    @property
    def table(self) -> Table | None:
        return self.description.table if self.description else None

    @property
    def naming(self) -> Naming:
        """The labels and units that came with the data."""
        if self.description:
            return self.description.selected.naming
        request = with_example_sums(MeanRequest(data=self.origin.get("data")))
        return Naming(dict(request.label), dict(request.unit))

    @cached_property
    def columns(self) -> Mapping[str, Column]:
        if self.description is None:
            return {} if self.refusal else dict.fromkeys("xy", Column("number", "number"))
        described = self.description
        return {
            name: Column(None, refusal=described.refusals[name])
            if found is None
            else Column(
                found.kind,
                type_name(found),
                summary_text(found),
                found.overall.missing,
                tuple(found.levels),
            )
            for name, found in columns_of(described)
        }

    def names(self, *kinds: Kind) -> list[str]:
        """The columns of these kinds, or all that could be read."""
        columns = self.columns.items()
        return [name for name, (kind, *_) in columns if kind and (kind in kinds or not kinds)]

    @cached_property
    def sheets(self) -> list[str] | None:
        """A workbook's sheets, once the reader has found it fit to open."""
        import fastexcel

        path, refusal = Path(self.origin["data"]), self.refusal
        was_opened = refusal is None or refusal.option in READING or "sheet" in self.options
        if was_opened and path.suffix.lower() in _WORKBOOKS:
            with self.at_hand(), suppress(fastexcel.FastExcelError):
                return fastexcel.read_excel(path).sheet_names
        return None

    @cached_property
    def preview(self) -> pl.DataFrame | SlopewiseError:
        def first_rows() -> pl.DataFrame:
            assert self.description is not None
            with self.at_hand():
                frames = (frame for frame in tables_of(self.description) if len(frame))
                return next(frames, pl.DataFrame()).head(_PREVIEWED_ROWS)

        return attempt(first_rows)

    def terms(self, formula: str) -> Terms:
        """A formula's terms, with each column spelt as the data spells it."""
        if self.table is None:
            return expand(formula)
        model = terms_of(MeanRequest.make(formula=formula, **self.keywords), self.table)
        nodes = model.outcome, *model.variables
        require_columns(nodes, self.table, self.derived)
        own = {name: Name(self.table.find(name) or name) for name in names_in(*nodes)}
        outcome, *variables = (substituted(node, own) for node in nodes)
        return replace(model, outcome=outcome, variables=tuple(variables))

    def values_of(self, name: str) -> tuple[str, ...]:
        """The levels that a numeric column has when it is taken as categories."""
        assert self.description is not None
        source, selection, _ = self.description.selected
        nodes = [Call("factor", (Name(name),))]

        def count(block: Block) -> Count:
            return Count.of(selection.scope(selection.chosen(block), {}), nodes, None)

        with self.at_hand():
            levels = scan(source, count, add).census(nodes, selection).columns[0].levels
        if not 0 < len(levels) <= MOST_CATEGORIES:
            raise SlopewiseError(
                f"{name} must have from 1 to {MOST_CATEGORIES} different values to be taken as "
                f"categories. To band it, add a column such as cut({spell_name(name)}, 4)."
            )
        return tuple(levels)

    @cached_property
    def _read(self) -> Described | SlopewiseError | None:
        with self.at_hand():
            return attempt(self._describe)

    def _describe(self) -> Described | None:
        given, typed = self.keywords, with_example_sums(MeanRequest.make(**self.origin))
        if typed.sums is not None:
            Sums.of(dict(typed.sums))
            return None
        if typed.data is None:
            del given["x"], given["y"]
            given["data"] = typed_frame(typed.x, typed.y)
        request = Request.make(**given)
        return describe(request, table=open_table(request))
