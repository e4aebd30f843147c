"""How every result is shown, written and turned into plain data."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
import polars as pl

from slopewise.document.blocks import Document
from slopewise.inference.covariance import Estimates
from slopewise.notes import Note
from slopewise.render import terminal
from slopewise.render.formats import files_for
from slopewise.tables.writing import replacing

PathLike: TypeAlias = str | os.PathLike[str]
ESTIMATE_COLUMNS = ("estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high")


class Result(Protocol):
    def document(self) -> Document: ...

    def to_dict(self) -> dict[str, Any]: ...


class Documented(Protocol):
    def document(self) -> Document: ...


def as_text(result: Documented) -> str:
    return terminal.render(result.document())


def as_html(result: Documented) -> str:
    from slopewise.render.html import fragment

    return fragment(result.document())


@dataclass(frozen=True, eq=False, repr=False)
class Page:
    """Something to read, such as a worked solution, that has no numbers to hand out."""

    content: Document

    __repr__ = as_text
    _repr_html_ = as_html

    def document(self) -> Document:
        return self.content

    def report(self, path: PathLike) -> None:
        write_report(self.content, path, ())


def write_report(document: Document, path: PathLike, inputs: Iterable[object]) -> None:
    """The report and any pictures beside it: all of them, or none."""
    inputs = list(inputs)
    with ExitStack() as stack:
        for target, content in files_for(document, Path(path)).items():
            stack.enter_context(replacing(target, inputs)).write_bytes(content)


def plain(value: Any) -> Any:
    """As JSON holds it: no numpy, no named tuples, and `None` for a number that does not exist."""
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, pl.DataFrame):
        return plain(value.to_dicts())
    if isinstance(value, Note):
        return {"code": value.code, "message": value.message}
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if value is None or isinstance(value, str | int) else str(value)


def estimate_frame(name: str, labels: Sequence[str], estimates: Estimates) -> pl.DataFrame:
    """A label column, then the columns that every table of estimates has."""
    columns = [pl.Series(name, labels, pl.String)]
    columns += [
        pl.Series(key, getattr(estimates, key), nan_to_null=True) for key in ESTIMATE_COLUMNS
    ]
    return pl.DataFrame(columns)
