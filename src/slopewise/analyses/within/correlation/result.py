"""What `corr` gives with `within`."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from slopewise.analyses.within.correlation import report as words
from slopewise.analyses.within.correlation.correlating import WithinCorrelated, correlate_within
from slopewise.analyses.within.request import WithinCorrRequest
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery, Picture
from slopewise.notes import Note
from slopewise.prose.tables import notes_section
from slopewise.results.output import Presented
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables.source import Table


def run(request: WithinCorrRequest, table: Table | None = None) -> "WithinCorrelations":
    return WithinCorrelations(correlate_within(request, table))


@dataclass(frozen=True, eq=False, repr=False)
class WithinCorrelations(Presented):
    correlated: WithinCorrelated

    @property
    def request(self) -> WithinCorrRequest:
        return self.correlated.request

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.correlated.notes

    @property
    def pairs(self) -> pl.DataFrame:
        """A row for each pair, which adds its `levels`, `df` and the common `slope` of y on x."""
        return self.correlated.pairs

    @property
    def finding(self) -> str:
        return words.finding(self.correlated)

    @property
    def gallery(self) -> Gallery:
        figure = partial(words.strongest_figure, self.correlated)
        return Gallery({"levels": Picture("Each level's line", figure)})

    def document(self) -> Document:
        found = self.correlated
        return Document(words.title(found), [*words.blocks(found), *notes_section(self.notes)])

    def sections(self) -> Report:
        from slopewise.analyses.within.correlation.r_code import within_correlation_script
        from slopewise.prose.methods import closing_sentence

        found = self.correlated
        lead, *rest = words.blocks(found)
        return Report(
            words.title(found),
            [lead, self.gallery.figure(), *rest],
            [*words.methods(found), closing_sentence(self.request.level)],
            list(words.results(found)),
            within_correlation_script(found),
        )

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise corr --within COLUMN --json` prints."""
        record = {"method": "pearson", "within": {"column": self.request.within}}
        return dict(
            plain(record | {"pairs": self.pairs, "finding": self.finding, "notes": self.notes})
        )
