"""Predictions as a result to show, streamed so that new data of any size will do."""

import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from slopewise.analyses.predict.loading import SavedModel as SavedModel
from slopewise.analyses.predict.loading import load as load
from slopewise.analyses.predict.request import SavedModelRequest
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.effects.prediction import Predicted, Predictions
from slopewise.notes import Note
from slopewise.prose.predictions import MOST_ROWS, prediction_document
from slopewise.request.folders import named_from
from slopewise.results import output
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables.source import Table


def run(request: SavedModelRequest, table: Table | None = None) -> "PredictionResult":
    model = load(named_from(request.folder, request.model))
    return PredictionResult(request, Predictions(model.predictor, request))


@dataclass(eq=False, repr=False)
class PredictionResult:
    """The rows are read when first needed. Only those that will be shown are kept."""

    request: SavedModelRequest
    stream: Predictions
    _read: Predicted | None = None

    __repr__ = output.as_text
    _repr_html_ = output.as_html
    figures = property(output.figure_names)
    plot = output.plot
    report = output.report
    finding = None
    gallery = Gallery()

    @property
    def notes(self) -> tuple[Note, ...]:
        return self._predicted(MOST_ROWS).notes

    def row_tables(self) -> Iterator[pl.DataFrame]:
        return self._tables(MOST_ROWS)

    def document(self) -> Document:
        return prediction_document(self._predicted(MOST_ROWS))

    def sections(self) -> Report:
        return Report.of_handout(self.document())

    def to_dict(self) -> dict[str, Any]:
        """With every row, unless they have been read already: then with the first few."""
        found = self._predicted(sys.maxsize)
        record = {"n": found.count, "level": found.level, "predictions": found.table}
        return dict(plain(record | {"notes": found.notes}))

    def _predicted(self, most: int) -> Predicted:
        if self._read is None:
            deque(self._tables(most), maxlen=0)
        assert self._read is not None
        return self._read

    def _tables(self, most: int) -> Iterator[pl.DataFrame]:
        stream, kept, count = self.stream, [], 0
        for table in stream:
            if count < most:
                kept.append(table.head(min(most - count, table.height)))
            count += table.height
            yield table
        first = pl.concat(kept, how="vertical_relaxed")
        self._read = Predicted(stream.model.design, stream.level, first, count, stream.notes)
