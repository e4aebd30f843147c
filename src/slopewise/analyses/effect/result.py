"""`effect`, and the result that it gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from slopewise.analyses import registry
from slopewise.analyses.effect.plan import plan_of
from slopewise.analyses.effect.request import EffectRequest
from slopewise.analyses.effect.study import Study, study_of
from slopewise.document import blocks
from slopewise.document.gallery import Gallery
from slopewise.document.numbers import brief
from slopewise.notes import Note
from slopewise.prose.tables import notes_section
from slopewise.results import output
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables.source import Table


def effect(data: Any, **options: Any) -> "Effects":
    """An exposure's effect on an outcome, crude and adjusted, as a paper reports it."""
    result: Effects = registry.call("effect", data=data, **options)
    return result


def run(request: EffectRequest, table: Table | None = None) -> "Effects":
    return Effects(study_of(plan_of(request, table)))


@dataclass(frozen=True, eq=False, repr=False)
class Effects:
    study: Study

    __repr__ = output.as_text
    _repr_html_ = output.as_html
    figures = property(output.figure_names)
    plot = output.plot
    report = output.report
    gallery = Gallery()
    finding = None

    @property
    def request(self) -> EffectRequest:
        return self.study.plan.request

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.study.notes

    @property
    def estimates(self) -> pl.DataFrame:
        return self.study.estimates

    @property
    def tests(self) -> pl.DataFrame:
        return self.study.tests

    def row_tables(self) -> Iterator[pl.DataFrame]:
        yield self.estimates

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise effect --json` prints."""
        record = {"estimates": self.estimates, "tests": self.tests, "notes": self.notes}
        return dict(plain(record | {"finding": self.finding}))

    def document(self) -> blocks.Document:
        return blocks.Document("Effects", [self._table(), *notes_section(self.notes)])

    def sections(self) -> Report:
        return Report("Effects", [self._table()])

    def _table(self) -> blocks.Table:
        shown = self.estimates.drop("std_error", "statistic")
        rows = [
            [brief(x) if isinstance(x, float) else str(x or "") for x in r] for r in shown.rows()
        ]
        return blocks.Table(shown.columns, rows, "l" * shown.width)
