"""`corr`, and the result that it gives."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from slopewise.api.output import Page, PathLike, as_html, as_text, plain, write_report
from slopewise.document.blocks import Document
from slopewise.explain.correlation.screen import correlation_document
from slopewise.models.correlation.analysis import Analysis, correlate
from slopewise.notes import Note
from slopewise.numerics.arrays import Floats
from slopewise.render.formats import check_format
from slopewise.request.corr import CorrRequest
from slopewise.request.options import items

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TESTED = ("estimate", "statistic", "p_value", "conf_low", "conf_high", "p_holm")


def corr(data: Any = None, *columns: str | Iterable[str], **options: Any) -> "Correlations":
    """Correlate columns, such as `corr("example:birthwt", "lwt", "bwt")`, or all numeric ones.

    `data` is a path, a polars, pandas or Arrow table, or a dict of sequences. Keywords take the
    names of the options of `slopewise corr`: `method`, `adjust`, `by`, `rho`, `r`, `n` and so on.
    """
    given = (*columns, options.pop("columns", ()))
    names = tuple(name for some in given for name in items(some))
    return run_corr(CorrRequest.make(data=data, columns=names, **options))


def run_corr(request: CorrRequest) -> "Correlations":
    return Correlations(correlate(request))


@dataclass(frozen=True, eq=False, repr=False)
class Correlations:
    """Tables are polars frames, with null where a value does not exist."""

    analysis: Analysis

    __repr__ = as_text
    _repr_html_ = as_html

    @property
    def request(self) -> CorrRequest:
        return self.analysis.request

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.analysis.notes

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """A row for each pair of variables, and with `by` for each group."""
        pairs, groups = self.analysis.pairs, self.analysis.groups
        labels = [pl.Series("group", groups).gather(pairs.group)] if groups else []
        labels += [*self._names(len(pairs.n)), pl.Series("n", pairs.n.astype(np.int64))]
        return _frame(labels, {name: getattr(pairs, name) for name in _TESTED})

    @cached_property
    def differences(self) -> pl.DataFrame | None:
        """With groups, each pair's test that they have the same correlation."""
        if (found := self.analysis.differences) is None:
            return None
        return _frame(self._names(len(found.df)), found._asdict()).cast({"df": pl.Int64})

    @cached_property
    def matrix(self) -> pl.DataFrame:
        """The coefficients as a square, after a column of names. Groups' squares are stacked."""
        names, groups = self.analysis.names, self.analysis.groups
        values = np.vstack([self.analysis.correlations(at) for at in range(len(groups) or 1)])
        labels = {"group": np.repeat(groups, len(names)).tolist()} if groups else {}
        labels["variable"] = names * (len(groups) or 1)
        series = [pl.Series(_unused(key, names), column) for key, column in labels.items()]
        return _frame(series, dict(zip(names, values.T, strict=True)))

    def steps(self) -> Page:
        """The worked solution, for Pearson's r of two variables."""
        from slopewise.explain.correlation.steps import steps_document

        return Page(steps_document(self.analysis))

    def plot(self, name: str | None = None) -> "Figure":
        """A matplotlib figure: "scatter", "heatmap" or "intervals"."""
        from slopewise.explain.correlation.figures import correlation_figure
        from slopewise.render.figures import draw

        return draw(correlation_figure(self.analysis, name).plot)

    def report(self, path: PathLike, *, appendices: Sequence[Page] = ()) -> None:
        """Write a report as .html, .docx, .pdf, .md or .tex, with `steps()` if that is appended."""
        from slopewise.explain.correlation.report import correlation_report

        check_format(Path(path))
        document = correlation_report(self.analysis, [page.document() for page in appendices])
        write_report(document, path, [self.request.data])

    def document(self) -> Document:
        return correlation_document(self.analysis)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise corr --json` prints."""
        record = {"method": self.request.method, "pairs": self.pairs.to_dicts()}
        if self.differences is not None:
            record["differences"] = self.differences.to_dicts()
        line = self.analysis.line
        extra = {"line": {"intercept": line.intercept, "slope": line.slope}} if line else {}
        return {**record, **plain(extra), "notes": plain(self.notes)}

    def _names(self, count: int) -> list[pl.Series]:
        names, pairs = pl.Series(self.analysis.names), self.analysis.pairs
        return [names[pairs.x[:count]].alias("x"), names[pairs.y[:count]].alias("y")]


def _frame(labels: Sequence[pl.Series], numbers: Mapping[str, Floats]) -> pl.DataFrame:
    series = (pl.Series(name, values, nan_to_null=True) for name, values in numbers.items())
    return pl.DataFrame([*labels, *series])


def _unused(name: str, taken: Sequence[str]) -> str:
    return _unused(name + "_", taken) if name in taken else name
