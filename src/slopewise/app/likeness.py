"""Whether new data is a corrected copy of the old, and which settings still hold for it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from statistics import fmean

from slopewise.app.dataset import Dataset
from slopewise.app.forms import READING, excluded, rows_text
from slopewise.app.refusals import attempt
from slopewise.app.work import Work, changed
from slopewise.errors import SlopewiseError
from slopewise.request.base import Request
from slopewise.study.settings import Options

_ROWS_COMPARED, _COLUMNS_COMPARED = 200, 20
_ALIKE = 0.8
_MOST_SLIPS = 2


def on_data_of(old: Work, new: Work, can_compare: bool) -> Work | None:
    """The old settings on the new data, if that has the columns for them.

    What is said of a row is kept only if the app `can_compare` it with the old one.
    """
    data = {k: v for k, v in old.study.data.items() if k not in ("file", "x", "y", "sums")}
    if _source(old) != _source(new) or old.dataset.refusal:
        return None
    if _suffix(old) != _suffix(new):
        data = {name: value for name, value in data.items() if name not in READING}
    study = replace(old.study, data=data | dict(new.study.data), checksums={})
    moved = replace(old, study=study, folder=new.folder, other_sheets=new.other_sheets)
    before, after = old.dataset.unedited, moved.dataset.unedited
    if after.refusal or not before.columns.keys() <= after.columns.keys():
        return None
    names, rows = list(before.columns), numbered_rows(moved) if can_compare else ()
    same = {n for n in rows if before.grid.row(n, names) == after.grid.row(n, names)}
    moved = _with_only_rows(moved, same)
    return None if moved.dataset.refusal else moved


def is_copy(old: Dataset, new: Dataset) -> bool:
    """Whether all but a few values are the same."""
    if not old.has_rows:
        was, now = (dict(getattr(one.settings, "sums", None) or ()) for one in (old, new))
        return sum(was.get(name) != value for name, value in now.items()) <= _MOST_SLIPS
    names = list(old.unedited.columns)[:_COLUMNS_COMPARED]
    pairs = zip(_first_cells(old, names), _first_cells(new, names), strict=False)
    shares = [SequenceMatcher(None, a, b, autojunk=False).ratio() for a, b in pairs]
    return bool(shares) and fmean(shares) >= _ALIKE


def numbered_rows(work: Work) -> set[int]:
    """Those that are left out or corrected, for the whole study or for one analysis."""
    rows = {row for _, cells in work.dataset.settings.correct for row, _ in cells}
    return rows.union(excluded(work.study.data), *map(_own_rows, work.study.analyses))


def _own_rows(entry: Options) -> list[int]:
    return [*excluded(entry), *(row for cells in _corrections(entry).values() for row in cells)]


def _corrections(entry: Options) -> dict[str, dict[int, str]]:
    with suppress(SlopewiseError):
        return {k: dict(cells) for k, cells in Request.make(correct=entry.get("correct")).correct}
    return {}


def _source(work: Work) -> tuple[bool, bool]:
    return work.dataset.is_file, work.dataset.has_rows


def _suffix(work: Work) -> str:
    return str(work.dataset.file).rpartition(".")[2].lower()


def _first_cells(dataset: Dataset, names: Sequence[str]) -> list[tuple[str, ...]]:
    rows = attempt(lambda: dataset.unedited.grid.rows(0, _ROWS_COMPARED, names))
    if isinstance(rows, SlopewiseError):
        return []
    return list(zip(*(row.cells for row in rows), strict=True))


def _with_only_rows(work: Work, same: set[int]) -> Work:
    """A row's number may now be another person's, and a corrected cell may have been mended."""
    if same == numbered_rows(work):
        return work

    def still_excluded(settings: Options) -> str | None:
        return rows_text(row for row in excluded(settings) if row in same)

    def still_corrected(cells: Mapping[int, str]) -> dict[str, str] | None:
        return {str(row): value for row, value in cells.items() if row in same} or None

    def own(entry: Options) -> Options:
        cells = {name: still_corrected(said) for name, said in _corrections(entry).items()}
        kept = {"exclude": still_excluded(entry), "correct": changed({}, cells) or None}
        return changed(entry, kept)

    for name, cells in work.dataset.settings.correct:
        work = work.with_column(name, correct=still_corrected(dict(cells)))
    work = work.with_data(exclude=still_excluded(work.study.data))
    return work.with_analyses(tuple(map(own, work.study.analyses)))
