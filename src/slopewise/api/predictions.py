"""Predictions as a result to show, streamed so that new data of any size will do."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from slopewise.api.output import PathLike, as_html, as_text, plain
from slopewise.document.blocks import Document
from slopewise.explain.predictions import MOST_ROWS, prediction_document
from slopewise.inference.prediction import Predicted, Predictions, Predictor
from slopewise.request.predict import PredictRequest
from slopewise.tables.writing import write_rows


@dataclass(frozen=True, eq=False, repr=False)
class PredictionResult:
    predicted: Predicted

    __repr__ = as_text
    _repr_html_ = as_html

    def document(self) -> Document:
        return prediction_document(self.predicted)

    def to_dict(self) -> dict[str, Any]:
        found = self.predicted
        record = {"n": found.count, "level": found.level, "predictions": found.table}
        return dict(plain(record | {"notes": found.notes}))


def predictions(
    model: Predictor,
    request: PredictRequest,
    path: PathLike | None = None,
    inputs: Iterable[object] = (),
    keep_all: bool = False,
) -> PredictionResult:
    """Writes every row to `path`, if there is one. Unless `keep_all`, it keeps enough to show."""
    stream, kept, count = Predictions(model, request), [], 0

    def counting() -> Iterator[pl.DataFrame]:
        nonlocal count
        for table in stream:
            if keep_all or count < MOST_ROWS:
                kept.append(table if keep_all else table.head(MOST_ROWS - count))
            count += table.height
            yield table

    if path is None:
        deque(counting(), maxlen=0)
    else:
        write_rows(path, counting(), [request.data, *inputs])
    table = pl.concat(kept, how="vertical_relaxed")
    return PredictionResult(Predicted(model.design, stream.level, table, count, stream.notes))
