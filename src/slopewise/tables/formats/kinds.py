"""Which kind of file some bytes are. A format's library is imported only when it is needed."""

import re
from collections.abc import Collection
from pathlib import PurePath

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.base import Request, is_given
from slopewise.tables.formats.content import Content, gunzipped
from slopewise.tables.store import Store

_SIGNATURES = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "sav": rb"\$FL[23]",
    "por": rb".{0,200}SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "parquet": rb"PAR1[^\w,;\t \r\n]",
    "arrow": rb"ARROW1\x00",
    "arrow stream": rb"\xff\xff\xff\xff",
    "json": rb'(?:\xef\xbb\xbf)?\s*\{\s*"',
    "other": rb"%PDF-|\x89PNG|\xff\xd8\xff|\{\\rtf|RD[AX][23]\n|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd"
    rb"|SQLite format|\s*<(?i:!doctype|html|table|\?xml)",
}
# For each kind, what it is called and the suffixes that promise it.
_NAMES = {
    "text": ("delimited text", ".csv .tsv .txt"),
    "workbook": ("a workbook", ".xlsx .xlsm .xlsb .xls .ods"),
    "sav": ("an SPSS file", ".sav .zsav"),
    "por": ("an SPSS portable file", ".por"),
    "dta": ("a Stata file", ".dta"),
    "sas7bdat": ("a SAS file", ".sas7bdat"),
    "xport": ("a SAS transport file", ".xpt"),
    "parquet": ("a Parquet file", ".parquet .pq"),
    "arrow": ("an Arrow file", ".arrow .feather .ipc"),
    "arrow stream": ("an Arrow file", ".arrows"),
    "json": ("JSON Lines", ".jsonl .ndjson .json"),
}
# Options that mean something to only some kinds.
_OPTIONS = {
    "separator": (("text",), "delimited text"),
    "header": (("text", "workbook"), "delimited text and workbooks"),
    "keep_rows": (("text", "workbook"), "delimited text and workbooks"),
    "sheet": (("workbook", "xport"), "workbooks and SAS transport files"),
    "encoding": (
        ("text", "sav", "dta", "sas7bdat", "xport"),
        "delimited text, .sav, Stata and SAS",
    ),
    "hidden": (("workbook",), "a workbook's hidden rows"),
    "file_weight": (("sav", "por"), "an SPSS file's weight"),
}


def file_store(content: Content, request: Request, needs: Collection[str]) -> Store:
    if content.read(0, 2) == b"\x1f\x8b":
        content = gunzipped(content)
    kind = _kind(content)
    refuse_idle_options(request, f"{content.title} is {_NAMES[kind][0]}", kind)
    if kind == "text":
        from slopewise.tables.formats.delimited import DelimitedStore

        return DelimitedStore(content, request, needs)
    if kind == "workbook":
        from slopewise.tables.formats.workbook import WorkbookStore

        return WorkbookStore(content, request, needs)
    if kind == "xport":
        from slopewise.tables.formats.statistical import transport_store

        return transport_store(content, request, needs)
    if kind in ("sav", "por", "dta", "sas7bdat"):
        from slopewise.tables.formats.statistical import StatisticalStore

        return StatisticalStore(content, kind, request)
    from slopewise.tables.formats import columnar

    if kind == "json":
        return columnar.JsonLinesStore(content)
    format: columnar.Kind = "Parquet" if kind == "parquet" else "Arrow"
    if kind != "arrow stream" and not columnar.is_annotated(content, format):
        return columnar.ColumnarStore(content, format)
    from slopewise.tables.formats import arrow_files

    if kind == "arrow stream":
        return arrow_files.stream_store(content)
    return arrow_files.AnnotatedStore(content, format)


def refuse_idle_options(request: Request, but: str, kind: str | None = None) -> None:
    """`but` says what the data is. A table in memory is of no `kind`."""
    for option, (kinds, what) in _OPTIONS.items():
        if kind not in kinds and is_given(getattr(request, option)):
            raise SlopewiseError(f"{Mention(option)} is for {what}, and {but}.", option)


def _kind(content: Content) -> str:
    """The kind that the first bytes show. The file's name must not promise another."""
    if not content.size:
        raise SlopewiseError(f"{content.title} is empty.", "data")
    start = content.read(0, 256)
    kind = next((k for k, mark in _SIGNATURES.items() if re.match(mark, start, re.DOTALL)), "text")
    if kind == "other":
        raise SlopewiseError(
            f"{content.title} is not a kind of file that slopewise reads. "
            "Save its table as CSV or .xlsx.",
            "data",
        )
    suffix = PurePath(content.title.lower().removesuffix(".gz")).suffix
    found, suffixes = _NAMES[kind]
    for promised, promising in _NAMES.values():
        if suffix in promising.split() and promised != found:
            actual = "does not begin like one" if kind == "text" else f"is {found}"
            raise SlopewiseError(
                f"{content.title} is named like {promised}, but {actual}: it is damaged, or its "
                f"name should end in {suffixes.split()[0]}.",
                "data",
            )
    return kind
