"""R code that leaves in `data` the columns and rows that an analysis used."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from operator import or_
from pathlib import Path

import polars as pl

from slopewise.design.rows import Mask
from slopewise.design.sample import Sample
from slopewise.design.selection import Selection
from slopewise.examples import EXAMPLES, example_named
from slopewise.formula.syntax import Node
from slopewise.prose.r import plain_reading
from slopewise.prose.r.columns import (
    long_identifiers,
    r_numeric_references,
    r_reference,
    r_single_precision,
)
from slopewise.prose.r.syntax import r_expression, r_name, r_preamble, r_string, r_strings
from slopewise.request.base import FILE, VALUES, Request
from slopewise.request.describe import DescribeRequest
from slopewise.request.options import items, options_of
from slopewise.tables.paths import files_named
from slopewise.tables.scan import each_block, scan
from slopewise.tables.source import Source, Table, level_order

_MOST_LISTED = 30
_BIRTHWT = """data <- transform(MASS::birthwt,
  race = c("white", "black", "other")[race], smoke = c("no", "yes")[smoke + 1])"""
_HAVEN = {"sav": "read_sav", "dta": "read_dta", "sas7bdat": "read_sas", "xport": "read_xpt"}


def r_data(
    request: Request,
    table: Table,
    source: Source,
    selection: Selection,
    as_labels: Collection[str] = (),
    nodes: Sequence[Node] = (),
) -> Iterator[str]:
    """Statements that read and type the source's columns, then apply --derive and --where.

    Columns in `as_labels` stay as text. Their values may identify people, so none is shown.
    `nodes` are the analysis's own expressions.
    """
    spelt = {name: table.find(name) or name for name in source.schema}
    files = files_named(request.located)
    path = files[0] if len(files) == 1 else None
    as_labels = {*as_labels, *long_identifiers(source, selection, nodes)}
    if example_named(request.data) is EXAMPLES["birthwt"] and not request.edits_columns:
        yield from [_BIRTHWT, *_chosen(request, table, spelt)]
    elif request.data is None or example_named(request.data):
        yield _listed(source)
    elif path and plain_reading.reads_plainly(path, request, source, spelt):
        yield from _read(path, request)
        yield from _chosen(request, table, spelt)
        if path.suffix.lower() in plain_reading.LABELLED:
            yield from _unlabelled(request, source)
    else:
        yield from _exported(request, source, as_labels)
    yield from r_prepared(source, selection, as_labels, nodes)


def r_prepared(
    source: Source, selection: Selection, as_labels: Collection[str], nodes: Sequence[Node]
) -> Iterator[str]:
    """What follows the reading: the types, the reference levels, --derive and --where."""
    yield from _typed(source, as_labels)
    yield from r_single_precision(source, selection, nodes)
    for name in source.schema:
        yield from r_reference(name, selection)
    for name, (node, _) in selection.derived.items():
        yield f"data${r_name(name)} <- with(data, {r_expression(node, selection.kinds)})"
        yield from r_reference(name, selection)
    if selection.where:
        yield f"data <- subset(data, {r_expression(selection.where[0], selection.kinds)})"


def r_sample(request: Request, table: Table, sample: Sample) -> Iterator[str]:
    """All that R needs before it fits a model to the same rows."""
    mask, tally = sample.design.mask, sample.tally
    yield from r_preamble(mask.needed, with_gaps=tally.dropped_rows > 0)
    yield from r_data(request, table, sample.source, mask.selection, mask.only_labels, mask.needed)
    yield from weighted_rows(mask, tally.weightless > 0)
    yield from r_numeric_references(mask.selection, mask.needed)


def r_weights(mask: Mask) -> str | None:
    """What to weight the fit by. Counts need nothing, since `r_sample` repeats their rows."""
    if mask.weighting is None or mask.weighting.kind == "counts":
        return None
    return r_expression(mask.weighting.node, mask.selection.kinds)


def weighted_rows(mask: Mask, any_weightless: bool) -> Iterator[str]:
    """Repeat rows by their counts, or drop those of no weight, before transforms learn."""
    if mask.weighting is None:
        return
    weight = r_expression(mask.weighting.node, mask.selection.kinds)
    if mask.weighting.kind == "counts":
        times = f"with(data, pmax({weight}, 0, na.rm = TRUE))"
        yield f"data <- data[rep(seq_len(nrow(data)), {times}), , drop = FALSE]"
    elif any_weightless:
        yield f"data <- subset(data, !({weight}) %in% 0)"


def _listed(source: Source) -> str:
    """Only for numbers that the command shows anyway: a report never holds a file's rows."""

    def item(value: object) -> str:
        if isinstance(value, str):
            return r_string(value)
        return "NA" if value is None else str(value).removesuffix(".0")

    frame = pl.concat(each_block(source, lambda block: block.frame))
    columns = (f"{r_name(c.name)} = c({', '.join(map(item, c))})" for c in frame)
    return f"data <- data.frame({', '.join(columns)})"


def _read(path: Path, request: Request) -> Iterator[str]:
    if path.is_relative_to(request.folder) and not Path(request.data_name or "").is_absolute():
        path = path.relative_to(request.folder)  # as the user named it
    suffix, name = path.suffix.lower(), r_string(path.as_posix())
    missing = r_strings(plain_reading.missing_marks(request))
    if suffix in plain_reading.SEPARATORS:
        function = "read.csv" if suffix == ".csv" else "read.delim"
        blanks = ", blank.lines.skip = FALSE" if request.exclude else ""
        yield (
            f'data <- {function}({name}, colClasses = "character", check.names = FALSE, '
            f"na.strings = {missing}{blanks})"
        )
    elif suffix in plain_reading.WORKBOOKS:
        sheet = f", sheet = {r_string(request.sheet)}" if request.sheet else ""
        options = f'{sheet}, col_types = "text", na = {missing}, trim_ws = FALSE'
        yield f"data <- as.data.frame(readxl::read_excel({name}{options}))"
    else:
        yield f"data <- as.data.frame(haven::{_HAVEN[plain_reading.LABELLED[suffix]]}({name}))"


def _chosen(request: Request, table: Table, spelt: Mapping[str, str]) -> Iterator[str]:
    """The columns under the names that were typed, without --exclude's rows."""
    renamed = any(typed != name for typed, name in spelt.items())
    if renamed or len(spelt) < len(table.names):
        yield f"data <- data[{r_strings(spelt.values())}]"
    if renamed:
        yield f"names(data) <- {r_strings(spelt)}"
    if request.exclude:
        yield f"data <- data[-c({', '.join(map(str, request.exclude))}), , drop = FALSE]"


def _unlabelled(request: Request, source: Source) -> Iterator[str]:
    if texts := [name for name, dtype in source.schema.items() if not dtype.is_numeric()]:
        yield f"for (name in {r_strings(texts)}) {{"
        yield "  text <- as.character(haven::as_factor(data[[name]]))"
        missing = r_strings(plain_reading.missing_marks(request))
        yield f"  data[[name]] <- replace(text, text %in% {missing}, NA)\n}}"


def _exported(request: Request, source: Source, as_labels: Collection[str]) -> Iterator[str]:
    """slopewise writes the columns as it read them, for data that R would read differently."""
    specs = options_of(type(request))
    reading = {
        name: value
        for name, value in request.chosen().items()
        if name == "exclude" or specs[name].group in (FILE, VALUES)
    }
    reading.pop("reference", None)
    if any(note.code == "file_weight_replaced" for note in source.notes):
        reading["file_weight"] = "ignore"
    export = DescribeRequest(data=request.data, columns=tuple(source.schema), **reading)
    yield "# R might not read this data as slopewise did, so slopewise makes a plain copy."
    yield from r_export(request, export, "write_rows", "data.csv")
    yield from r_read_export(source, as_labels)


def r_export(request: Request, export: Request, method: str, file: str) -> Iterator[str]:
    """Statements that leave in `copy` the name of a file, with the rows that `export` writes.

    `export` is of the same data as `request`, and `method` is what writes its rows in Python.
    Data that is in no file must be written to `file` beforehand.
    """
    if files_named(request.located):
        _, command, *words = export.as_words()
        count = sum(len(items(value)) for value in export.positional().values())
        listed = ", ".join(map(r_string, [*words[count:], "--", *words[:count]]))
        yield 'copy <- tempfile(fileext = ".csv")'
        yield f'words <- c({r_string(command)}, "--rows", copy, {listed})'
        yield 'system2("slopewise", shQuote(words), stdout = FALSE)'
    else:
        piped = f"{export.as_command()} --rows {file}"
        how = piped if request.data_name else f"{export.as_python()}.{method}({file!r})"
        yield "# First run:"
        yield "# " + "".join(letter if letter.isprintable() else " " for letter in how)
        yield f"copy <- {r_string(file)}"


def r_read_export(source: Source, as_labels: Collection[str] = ()) -> Iterator[str]:
    """Into `data`, as text."""
    options_in_r = 'colClasses = "character", check.names = FALSE, na.strings = ""'
    yield f"data <- read.csv(copy, {options_in_r}, blank.lines.skip = FALSE)"
    texts = [k for k, dtype in source.schema.items() if dtype in (pl.String, pl.Enum)]
    levels = (level for name in texts if name not in as_labels for level in _levels(source, name))
    if any(text.lstrip().startswith(tuple("=+-@")) for text in chain(source.schema, levels)):
        yield "# The copy has an apostrophe before any text that a spreadsheet would run."
        yield r"""unquoted <- function(x) sub("^'(\\s*[-=+@])", "\\1", x)"""
        yield "data <- setNames(list2DF(lapply(data, unquoted)), unquoted(names(data)))"


def _typed(source: Source, as_labels: Collection[str]) -> Iterator[str]:
    schema = {name: dtype for name, dtype in source.schema.items() if name not in as_labels}
    numbers = [name for name, dtype in schema.items() if dtype.is_numeric()]
    if len(numbers) == len(source.schema):
        yield "data[] <- lapply(data, as.numeric)"
    elif numbers:
        others = r_strings(name for name in source.schema if name not in set(numbers))
        many = len(numbers) > _MOST_LISTED
        yield f"numbers <- {f'setdiff(names(data), {others})' if many else r_strings(numbers)}"
        yield "data[numbers] <- lapply(data[numbers], as.numeric)"
    for name, dtype in schema.items():
        column = f"data${r_name(name)}"
        if dtype == pl.Boolean:
            yield f"{column} <- as.logical(toupper({column}))"
        elif dtype == pl.Date:
            yield f"{column} <- as.numeric(as.Date({column}))"
        elif dtype == pl.Datetime:
            moments = f'as.POSIXct(sub("T", " ", {column}), tz = "UTC")'
            yield f"{column} <- as.numeric({moments}) / 86400"
        elif not dtype.is_numeric():
            yield f"{column} <- {_factor(column, _levels(source, name))}"


def _levels(source: Source, name: str) -> list[str]:
    if isinstance(dtype := source.schema[name], pl.Enum):
        return dtype.categories.to_list()
    found: set[str] = scan(source, lambda block: set(block.frame[name].drop_nulls().unique()), or_)
    return sorted(found, key=level_order)


def _factor(column: str, levels: list[str]) -> str:
    in_r = sorted(levels, key=lambda level: (level.lower(), level.swapcase()))
    if len(levels) > _MOST_LISTED and levels == in_r:
        return f"alphabetical({column})"
    return f"factor({column}, levels = {r_strings(levels)})"
