"""Predictions as a result to show, streamed so that new data of any size will do."""

import sys
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from slopewise.analyses.predict import wording
from slopewise.analyses.predict.loading import SavedModel as SavedModel
from slopewise.analyses.predict.loading import load as load
from slopewise.analyses.predict.r_code import scores_script
from slopewise.analyses.predict.request import SavedModelRequest
from slopewise.analyses.predict.scoring import Scored, has_outcome, score
from slopewise.caching import cached_property
from slopewise.document.blocks import Document, Heading, Paragraph
from slopewise.document.gallery import Gallery
from slopewise.effects.prediction import Predicted, Predictions, Predictor
from slopewise.errors import SlopewiseError
from slopewise.notes import Note, distinct
from slopewise.prose.phrases import finding_paragraph
from slopewise.prose.predictions import MOST_ROWS, prediction_blocks, prediction_document
from slopewise.prose.tables import notes_section
from slopewise.request.folders import named_from
from slopewise.results.output import Presented
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables.source import Table

_BESIDE_SCORES = 10  # rows
_UNSAVED = "model.json"


def run(request: SavedModelRequest, table: Table | None = None) -> "PredictionResult":
    model = load(named_from(request.folder, request.model))
    return PredictionResult(request, Predictions(model.predictor, request))


def scored_result(
    model: Predictor, path: str | None, new: Any, options: Mapping[str, Any]
) -> "PredictionResult":
    """As `run`, but it refuses rows that cannot be scored. `path` is a saved model's."""
    request = SavedModelRequest.make(model=path or _UNSAVED, data=new, **options)
    result = PredictionResult(request, Predictions(model, request), is_saved=path is not None)
    if result.scored is None:
        lacking = f"Scores need the outcome, {model.design.outcome}, which these rows do not have."
        raise SlopewiseError(result.unscored.text if result.unscored else lacking, "data")
    return result


@dataclass(eq=False, repr=False)
class PredictionResult(Presented):
    """The rows are read when first needed. Only those that will be shown are kept."""

    asked: SavedModelRequest
    stream: Predictions
    is_saved: bool = True
    _read: Predicted | None = None

    @cached_property
    def _scoring(self) -> Scored | Note | None:
        """A fault in the outcome costs the scores, and never the predictions."""
        model, table = self.stream.model, self.stream.table
        if self.asked.at or not has_outcome(model.design, self.asked, table):
            return None
        try:
            return score(model, self.asked, table)
        except SlopewiseError as why:
            return Note("not_scored", f"The model is not scored on these rows. {why.text}")

    @property
    def request(self) -> SavedModelRequest:
        return replace(self.asked, is_scored=self.scored is not None)

    @property
    def scored(self) -> Scored | None:
        return self._scoring if isinstance(self._scoring, Scored) else None

    @property
    def unscored(self) -> Note | None:
        """Why rows that have the outcome were not scored."""
        return self._scoring if isinstance(self._scoring, Note) else None

    @property
    def scores(self) -> dict[str, Any] | None:
        """RMSE, R², the calibration slope and intercept and so on, if the rows have the outcome."""
        if (scored := self.scored) is None:
            return None
        names = ("n", "n_dropped", "rmse", "mae", "r_squared", "coverage")
        record, rows = {name: getattr(scored, name) for name in names}, scored.calibration
        record |= {name: row.estimate for name, row in rows.items()}
        record["intervals"] = [
            {"term": name, "conf_low": row.conf_low, "conf_high": row.conf_high}
            for name, row in rows.items()
        ]
        return dict(plain(record))

    @property
    def finding(self) -> str | None:
        return wording.finding(self.scored) if self.scored else None

    @property
    def gallery(self) -> Gallery:
        from slopewise.analyses.predict.figures import scores_gallery

        return scores_gallery(self.scored)

    @property
    def notes(self) -> tuple[Note, ...]:
        of_predictions = self._predicted(MOST_ROWS).notes
        if scored := self.scored:
            return distinct(of_predictions, scored.source.notes, scored.notes)
        return distinct(of_predictions, [self.unscored] if self.unscored else [])

    def row_tables(self) -> Iterator[pl.DataFrame]:
        return self._tables(MOST_ROWS)

    def document(self) -> Document:
        predicted = replace(self._predicted(MOST_ROWS), notes=self.notes)
        if (scored := self.scored) is None:
            return prediction_document(predicted)
        blocks = [
            finding_paragraph(wording.finding(scored)),
            *wording.score_blocks(scored),
            Heading("Predictions", key="prediction"),
            *prediction_blocks(predicted, _BESIDE_SCORES),
            *notes_section(self.notes),
        ]
        return Document(wording.title(scored), blocks)

    def sections(self) -> Report:
        """Scores are for a paper, and so leave out the people's own rows."""
        if (scored := self.scored) is None:
            return Report.of_handout(self.document())
        lead = finding_paragraph(wording.finding(scored))
        unsaved = Paragraph(f"The code below needs the fit to be saved as {_UNSAVED}.")
        return Report(
            wording.title(scored),
            [
                lead,
                self.gallery.figure(),
                *wording.score_blocks(scored),
                *([] if self.is_saved else [unsaved]),
            ],
            list(wording.methods(scored, self.request)),
            list(wording.results(scored)),
            scores_script(scored, self.asked, self.stream.table),
        )

    def to_dict(self) -> dict[str, Any]:
        """With every row, unless they have been read already: then with the first few."""
        found = self._predicted(sys.maxsize)
        record = {"n": found.count, "level": found.level, "predictions": found.table}
        if self.scored:
            record |= {"scores": self.scores, "finding": self.finding}
        return dict(plain(record | {"notes": self.notes}))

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
