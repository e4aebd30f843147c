"""Numbers with value labels, as SPSS and Stata keep them: levels, measurements and codes."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import polars as pl

from slopewise.notes import Note, listing
from slopewise.request.base import Request
from slopewise.tables.cells.codes import labelled_apart
from slopewise.tables.cells.edits import Edits, edits_of, what_codes_are
from slopewise.tables.cells.numbers import missing_codes, number_in
from slopewise.tables.cells.text import Conventions, first, name_key, quoted
from slopewise.tables.store import RowError

_MEANS_MISSING = re.compile(
    r"\b(missing|unknown|refus\w+|declined|skipped|n/?a|d/?k|don['’]?t know|do not know"
    r"|no (answer|response|data)|inapplicable|not (asked|answered|applicable|ascertained"
    r"|available|done|known|measured|recorded|stated))\b",
    re.IGNORECASE,
)


def decoded(
    cells: pl.Series, labels: Mapping[Any, str], column: str, request: Request
) -> tuple[pl.Series, list[Note]]:
    """Levels in code order, unless only a few of a measurement's values have labels.

    `column` is the file's name for the cells.
    """
    text = cells.dtype == pl.String
    if not labels or not (text or cells.dtype.is_numeric()):
        return cells, []
    edits = edits_of(request, column)
    cells = cells if text else _with_corrected_codes(cells.fill_nan(None), labels, edits)
    cells, labels, notes = _without_said_codes(cells, labels, request, edits)
    if edits.levels and all(_is_code(value, labels, text) for value in edits.levels):
        return cells, notes  # the user's list names the codes anew
    codes = cells.drop_nulls().unique().sort().to_list()
    labelled = [code for code in codes if labels.get(code)]
    meaningful = [code for code in labelled if not _MEANS_MISSING.search(labels[code])]
    names = {column, *(new for old, new in request.rename if name_key(old) == name_key(column))}
    as_number = not set(map(name_key, names)).isdisjoint(map(name_key, request.as_number))
    categories = len(labelled) == len(codes) or 3 * len(meaningful) >= 2 * len(codes)
    as_levels = text or bool(categories and meaningful and not as_number)
    if not (text or edits.rest_are_real or edits.levels):
        _refuse_apart(cells, codes, labels, labelled if as_levels else meaningful, edits)
    if as_levels:
        return _as_levels(cells, codes, labels), notes
    if gaps := [code for code in labelled if code not in meaningful]:
        cells, notes = _blanked(cells, gaps), [*notes, _read_as_missing(cells.name, gaps, labels)]
    return cells, notes


def _is_code(value: str, labels: Mapping[Any, str], text: bool) -> bool:
    return value in labels if text else number_in(value, ".") is not None


def _with_corrected_codes(cells: pl.Series, labels: Mapping[Any, str], edits: Edits) -> pl.Series:
    """A cell that is to be corrected must not be taken for a code first."""
    by_label = {label: code for code, label in labels.items()}
    given = {row - 1: value for row, value in edits.cells.items() if row <= len(cells)}
    if not given:
        return cells
    values = [by_label.get(value, number_in(value, ".")) for value in given.values()]
    return cells.cast(pl.Float64).scatter(list(given), pl.Series(values, dtype=pl.Float64))


def _without_said_codes(
    cells: pl.Series, labels: Mapping[Any, str], request: Request, edits: Edits
) -> tuple[pl.Series, Mapping[Any, str], list[Note]]:
    """The user may give a code or its label."""
    said = Conventions(na=request.na, codes=edits.codes or ())
    gaps = [code for code, label in labels.items() if label and label in said.said_missing]
    if cells.dtype == pl.String:
        gaps += said.said_missing
        cells = _blanked(cells, [""])
    else:
        gaps += missing_codes(cells, said)
        gaps += [code for code in labels if _code(code) in said.said_missing]
    present = [code for code in dict.fromkeys(gaps) if (cells == code).any()]
    notes = [_read_as_missing(cells.name, present, labels)] if present else []
    return _blanked(cells, present), {k: v for k, v in labels.items() if k not in gaps}, notes


def _refuse_apart(
    cells: pl.Series, present: list[Any], labels: Mapping[Any, str], asked: list[Any], edits: Edits
) -> None:
    apart = labelled_apart(labels, [*present, *labels])
    if codes := [code for code in apart if code in asked]:
        named = listing(f"{_code(code)}, labelled {quoted(labels[code])}," for code in codes)
        raise RowError(
            f"Column '{cells.name}' has {named} apart from its other values,",
            first(cells.cast(pl.Float64).is_in(list(map(float, codes)))) + 1,
            None,
            what_codes_are(cells.name, list(map(_code, codes)), edits.codes or ()),
            "missing",
        )


def _as_levels(cells: pl.Series, present: list[Any], labels: Mapping[Any, str]) -> pl.Series:
    """A label that no row has is a level too, so that the files of one study agree."""
    codes = sorted({*present, *(c for c in labels if not _MEANS_MISSING.search(labels[c]))})
    names = {code: labels.get(code) or _code(code) for code in codes}
    uses = Counter(names.values())
    names = {c: name if uses[name] == 1 else f"{name} ({_code(c)})" for c, name in names.items()}
    old, new = pl.Series(present, dtype=cells.dtype), [names[code] for code in present]
    return cells.replace_strict(old, new, default=None, return_dtype=pl.Enum(list(names.values())))


def _blanked(cells: pl.Series, codes: list[Any]) -> pl.Series:
    found = cells.is_in(pl.Series(codes, strict=False).cast(cells.dtype).implode())
    return cells.set(found.fill_null(False), None) if codes else cells


def _read_as_missing(name: str, codes: list[Any], labels: Mapping[Any, str]) -> Note:
    named = (_code(c) + (f" ({quoted(labels[c])})" if labels.get(c) else "") for c in codes)
    return Note("labelled_missing", f"Read {listing(named)} as missing in {name}.")


def _code(code: object) -> str:
    return str(code).removesuffix(".0")
