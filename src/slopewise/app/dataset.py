"""A study's data as it is read: its table, and what each column holds."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import add
from pathlib import Path
from typing import NamedTuple

from slopewise.app.forms import READING
from slopewise.app.grid import Grid
from slopewise.app.memo import Memo
from slopewise.app.refusals import attempt, sound
from slopewise.app.remembered import Remembered
from slopewise.app.uploads import PASTED, file_name
from slopewise.caching import cached_property
from slopewise.design.binding import terms_of
from slopewise.design.census import Count
from slopewise.design.inventory import Described, describe
from slopewise.design.naming import Naming
from slopewise.design.selection import definitions, require_columns
from slopewise.design.sums import Sums
from slopewise.design.typed import typed_frame, with_example_sums
from slopewise.errors import SlopewiseError
from slopewise.examples import PREFIX, Example, example_named
from slopewise.formula.derivatives import substituted
from slopewise.formula.kinds import Kind
from slopewise.formula.syntax import Call, Name, Node, names_in, spell_name
from slopewise.formula.terms import Terms, expand
from slopewise.prose.columns import columns_of, summary_text, type_name
from slopewise.request.base import Request
from slopewise.request.model import MeanRequest
from slopewise.study.settings import OF_COLUMN
from slopewise.study.study import Study
from slopewise.tables.opening import open_table
from slopewise.tables.scan import scan
from slopewise.tables.source import CELLS_PER_PIECE, Block, Table

MOST_CATEGORIES = 500
ROW_CHOICES = ("where", "exclude")
_WORDING = ("label", "unit", "reference")  # these change no cell
_WORKED_OUT = ("where", "derive")  # from the table, once it has been read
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
    """Each stage of reading is remembered by just the settings that bear on it."""

    study: Study
    folder: Path | None
    memo: Memo

    @property
    def file(self) -> str | None:
        return self.study.data.get("file")

    @property
    def exists(self) -> bool:
        return bool(self.file) or self.study.is_typed

    @property
    def example(self) -> Example | None:
        return example_named(self.file)

    @property
    def is_file(self) -> bool:
        return bool(self.file) and not self.example

    @property
    def has_rows(self) -> bool:
        has_sums = "sums" in self.study.data or (self.example and self.example.sums)
        return self.exists and not has_sums

    @property
    def is_table(self) -> bool:
        """Whether it is more than typed numbers or sums, which only a few analyses take."""
        return self.has_rows and not self.study.is_typed

    @property
    def is_small(self) -> bool:
        """Too small for threads to repay the cost of waking them."""
        rows = self.whole.census.n if isinstance(self.whole, Described) else 0
        return rows * len(self.columns) <= CELLS_PER_PIECE

    @property
    def title(self) -> str:
        if not self.file:
            return "Typed numbers" if self.has_rows else "Typed sums"
        if self.example:
            return f"Example: {self.file.removeprefix(PREFIX)}"
        return PASTED.capitalize() if self.file == PASTED else self.file

    @property
    def stem(self) -> str:
        """To begin the names of downloads."""
        if self.file in (None, PASTED):
            return "slopewise"
        return file_name(Path(str(self.file).removeprefix(PREFIX)).stem)[:50]

    @cached_property
    def settings(self) -> Request:
        """All that the analyses share, but for the choice of rows, which may be wrong."""
        return self._without(ROW_CHOICES).data_request(self.folder)

    @cached_property
    def derived(self) -> Mapping[str, Node]:
        return definitions(Request.make(derive=self.study.data.get("derive")))

    @cached_property
    def whole(self) -> Described | SlopewiseError | None:
        """Every row. Sums have none."""
        return self._described(ROW_CHOICES)

    @cached_property
    def chosen(self) -> Described | SlopewiseError | None:
        """The rows that the analyses use."""
        return self._described(())

    @property
    def refusal(self) -> SlopewiseError | None:
        """Why the data as a whole cannot be read."""
        return self.whole if isinstance(self.whole, SlopewiseError) else None

    @property
    def table(self) -> Table | None:
        """For the analyses, which then need not open it again."""
        if not self.is_table or not isinstance(self.chosen, Described):
            return None
        stamp = self.folder, self._without((*_WORDING, *_WORKED_OUT))
        return Remembered(self.chosen.table, stamp, self.memo)

    @cached_property
    def bare(self) -> "Dataset":
        """As the file has it, with nothing said of its rows or columns."""
        return replace(self, study=self._without((*ROW_CHOICES, "derive", *OF_COLUMN)))

    @cached_property
    def unedited(self) -> "Dataset":
        """The file's own cells, under the user's names for its columns."""
        edits = (name for name in OF_COLUMN if name != "rename")
        return replace(self, study=self._without((*ROW_CHOICES, "derive", *edits)))

    @property
    def own_naming(self) -> Naming:
        """The labels and units that came with the data."""
        if isinstance(self.whole, Described):
            return self.whole.selected.naming
        request = with_example_sums(MeanRequest(data=self.file))
        return Naming(dict(request.label), dict(request.unit))

    @cached_property
    def naming(self) -> Naming:
        return self.own_naming.told(self.settings, self.columns)

    @cached_property
    def columns(self) -> Mapping[str, Column]:
        """Summed up over the rows in use."""
        if self.whole is None:
            return dict.fromkeys("xy" if self.exists else "", Column("number", "number"))
        shown = self.chosen if isinstance(self.chosen, Described) else self.whole
        if isinstance(shown, SlopewiseError):
            return {}
        return self.memo.recall("columns", self.stamp, lambda: _columns(shown))

    def names(self, *kinds: Kind) -> list[str]:
        """The columns of these kinds, or all that could be read."""
        columns = self.columns.items()
        return [name for name, (kind, *_) in columns if kind and (kind in kinds or not kinds)]

    def key_of(self, name: str) -> str:
        """Where the study keeps a column's settings: under its name in the file."""
        renamed = (old for old, said in self.study.columns.items() if said.get("rename") == name)
        return next(renamed, name)

    def named_levels(self, name: str) -> dict[str, str]:
        """Each value that the column holds, in order, with the name of its level."""
        if named := dict(self.settings.levels).get(name):
            return dict(named)
        found = dict(columns_of(self._every_row())).get(name)
        return {level: level for level in found.levels} if found else {}

    def values_of(self, name: str) -> list[str]:
        """The levels that a numeric column has when it is taken as categories."""
        source, selection, _ = self._every_row().selected
        nodes = [Call("factor", (Name(name),))]

        def count(block: Block) -> Count:
            return Count.of(selection.scope(block, {}), nodes, None)

        levels = scan(source, count, add).census(nodes, selection).columns[0].levels
        if not 0 < len(levels) <= MOST_CATEGORIES:
            raise SlopewiseError(
                f"{name} must have from 1 to {MOST_CATEGORIES} different values to be taken as "
                f"categories. To band it, add a column such as cut({spell_name(name)}, 4)."
            )
        return list(levels)

    @property
    def stamp(self) -> object:
        """It changes whenever a cell or the choice of rows does."""
        return self.folder, self._without(_WORDING)

    @property
    def grid(self) -> Grid:
        chosen = self.chosen if isinstance(self.chosen, Described) else self._every_row()
        return self.memo.recall(
            "grid", self.stamp, lambda: Grid.of(self._every_row(), chosen.request)
        )

    @property
    def sheets(self) -> list[str] | None:
        """A workbook's sheets, once the reader has found it fit to open."""
        path, refusal = Path(self.folder or "", self.file or ""), self.refusal
        was_opened = refusal is None or refusal.option in READING or "sheet" in self.study.data
        if not was_opened or path.suffix.lower() not in _WORKBOOKS:
            return None
        return self.memo.recall("sheets", path, lambda: _sheets_in(path))

    def terms(self, formula: str) -> Terms:
        """A formula's terms, with each column spelt as the data spells it."""
        if not isinstance(self.whole, Described):
            return expand(formula)
        table = self.whole.table
        model = terms_of(self.settings.as_kind(MeanRequest, formula=formula), table)
        nodes = model.outcome, *model.variables
        require_columns(nodes, table, self.derived)
        own = {name: Name(table.find(name) or name) for name in names_in(*nodes)}
        outcome, *variables = (substituted(node, own) for node in nodes)
        return replace(model, outcome=outcome, variables=tuple(variables))

    def _every_row(self) -> Described:
        if self.whole is None:
            raise SlopewiseError("There are no rows.")
        return sound(self.whole)

    def _without(self, names: Collection[str]) -> Study:
        columns = {
            column: kept
            for column, said in self.study.columns.items()
            if (kept := {name: value for name, value in said.items() if name not in names})
        }
        return Study({k: v for k, v in self.study.data.items() if k not in names}, columns)

    def _described(self, ignored: Collection[str]) -> Described | SlopewiseError | None:
        study = self._without((*ignored, *_WORDING))
        unopened = self._without((*ignored, *_WORDING, *_WORKED_OUT))

        def read() -> Described | None:
            request = _with_rows(study.data_request(self.folder))
            if request is None:
                return None
            key = self.folder, unopened
            table = self.memo.recall("table", key, lambda: open_table(request), 3)
            return describe(request, table=table)

        if not self.exists:
            return None
        return self.memo.recall("described", (self.folder, study), lambda: attempt(read), 3)


def _with_rows(request: Request) -> Request | None:
    """With any typed numbers as its table. Sums are only checked."""
    typed = with_example_sums(request.as_kind(MeanRequest))
    if typed.sums is not None:
        Sums.of(dict(typed.sums))
        return None
    return request if request.data else request.as_kind(Request, data=typed_frame(typed.x, typed.y))


def _columns(described: Described) -> dict[str, Column]:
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


def _sheets_in(path: Path) -> list[str] | None:
    import fastexcel

    with suppress(fastexcel.FastExcelError):
        return fastexcel.read_excel(path).sheet_names
    return None
