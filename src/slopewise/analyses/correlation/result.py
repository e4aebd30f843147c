"""`corr`, and the result that it gives."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import polars as pl

from slopewise.analyses import registry
from slopewise.analyses.correlation.correlating import Correlated, correlate
from slopewise.analyses.correlation.request import CorrRequest
from slopewise.analyses.correlation.screen import correlation_document
from slopewise.analyses.correlation.wording import headline
from slopewise.caching import cached_property
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.notes import Note
from slopewise.numerics.arrays import Floats
from slopewise.request.options import items
from slopewise.results.output import Page, Presented
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables.source import Table

if TYPE_CHECKING:
    from slopewise.analyses.keywords import CorrKeywords

_TESTED = ("estimate", "statistic", "p_value", "conf_low", "conf_high", "p_holm")


def corr(
    data: Any = None, *columns: str | Iterable[str], **options: "Unpack[CorrKeywords]"
) -> "Correlations":
    """Correlate columns, such as `corr("example:birthwt", "lwt", "bwt")`, or all numeric ones.

    `data` is a path, a polars, pandas or Arrow table, or a dict of sequences. Keywords take the
    names of the options of `slopewise corr`: `method`, `adjust`, `by`, `rho`, `r`, `n` and so on.
    """
    others = dict(options)
    names = tuple(name for some in (*columns, others.pop("columns", ())) for name in items(some))
    result: Correlations = registry.call("corr", data=data, columns=names, **others)
    return result


def run(request: CorrRequest, table: Table | None = None) -> "Correlations":
    return Correlations(correlate(request, table))


@dataclass(frozen=True, eq=False, repr=False)
class Correlations(Presented):
    """Tables are polars frames, with null where a value does not exist."""

    correlated: Correlated

    @property
    def request(self) -> CorrRequest:
        return self.correlated.request

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.correlated.notes

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """A row for each pair of variables, and with `by` for each group."""
        pairs, groups = self.correlated.pairs, self.correlated.groups
        labels = [pl.Series("group", groups).gather(pairs.group)] if groups else []
        labels += [*self._names(len(pairs.n)), pl.Series("n", pairs.n.astype(np.int64))]
        return _frame(labels, {name: getattr(pairs, name) for name in _TESTED})

    @cached_property
    def differences(self) -> pl.DataFrame | None:
        """With groups, each pair's test that they have the same correlation."""
        if (found := self.correlated.differences) is None:
            return None
        return _frame(self._names(len(found.df)), found._asdict()).cast({"df": pl.Int64})

    @cached_property
    def matrix(self) -> pl.DataFrame:
        """The coefficients as a square, after a column of names. Groups' squares are stacked."""
        names, groups = self.correlated.names, self.correlated.groups
        values = np.vstack([self.correlated.correlations(at) for at in range(len(groups) or 1)])
        labels = {"group": np.repeat(groups, len(names)).tolist()} if groups else {}
        labels["variable"] = names * (len(groups) or 1)
        series = [pl.Series(_unused(key, names), column) for key, column in labels.items()]
        return _frame(series, dict(zip(names, values.T, strict=True)))

    @property
    def has_steps(self) -> bool:
        from slopewise.analyses.correlation.steps.page import obstacle

        return obstacle(self.correlated) is None

    def steps(self, *, derivation: bool = False) -> Page:
        """The worked solution, for Pearson's or Spearman's coefficient. It has no derivation."""
        from slopewise.analyses.correlation.steps.page import steps_document

        return Page(steps_document(self.correlated))

    @cached_property
    def finding(self) -> str:
        return " ".join(headline(self.correlated)).strip()

    @property
    def gallery(self) -> Gallery:
        from slopewise.analyses.correlation.figures import correlation_gallery

        return correlation_gallery(self.correlated)

    def sections(self) -> Report:
        from slopewise.analyses.correlation.report import correlation_report

        return correlation_report(self.correlated)

    def document(self) -> Document:
        return correlation_document(self.correlated)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise corr --json` prints."""
        return {
            key: value.to_dicts() if isinstance(value, pl.DataFrame) else value
            for key, value in self.framed_record().items()
        }

    def framed_record(self) -> dict[str, Any]:
        """`to_dict()`, but with its tables left as polars frames."""
        record = {"method": self.request.method, "pairs": self.pairs}
        if alternative := self.request.alternative:
            record["alternative"] = alternative
        if self.differences is not None:
            record["differences"] = self.differences
        line = self.correlated.line
        extra: dict[str, Any] = (
            {"line": {"intercept": line.intercept, "slope": line.slope}} if line else {}
        )
        return {**record, **plain(extra | {"finding": self.finding, "notes": self.notes})}

    def _names(self, count: int) -> list[pl.Series]:
        names, pairs = pl.Series(self.correlated.names), self.correlated.pairs
        return [names.gather(pairs.x[:count]).alias("x"), names.gather(pairs.y[:count]).alias("y")]


def _frame(labels: Sequence[pl.Series], numbers: Mapping[str, Floats]) -> pl.DataFrame:
    series = (pl.Series(name, values, nan_to_null=True) for name, values in numbers.items())
    return pl.DataFrame([*labels, *series])


def _unused(name: str, taken: Sequence[str]) -> str:
    return _unused(name + "_", taken) if name in taken else name
