"""What `lm` gives when it is asked for a penalty."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from slopewise.analyses.penalised.answers import PenalisedAnswers
from slopewise.analyses.penalised.fitting import fit_penalised
from slopewise.analyses.penalised.predictor import PenalisedPredictor, penalised_to_json
from slopewise.analyses.penalised.request import PenalisedRequest
from slopewise.analyses.penalised.screen import finding, penalised_document
from slopewise.analyses.predict import unsaved
from slopewise.caching import cached_property
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.effects.prediction import Predicted
from slopewise.notes import Note
from slopewise.results import saving
from slopewise.results.labelled import by_term
from slopewise.results.output import Presented
from slopewise.results.plain import ESTIMATE_COLUMNS, plain
from slopewise.results.report import Report
from slopewise.results.result import SavedParts
from slopewise.tables.source import Table


def run(request: PenalisedRequest, table: Table | None = None) -> "PenalisedFit":
    return PenalisedFit(PenalisedAnswers.of(fit_penalised(request, table)))


@dataclass(frozen=True, eq=False, repr=False)
class PenalisedFit(Presented):
    """A ridge, lasso or elastic-net fit. Tables are polars frames."""

    answers: PenalisedAnswers

    predict = saving.predict
    save = saving.save
    score = unsaved.score

    @property
    def request(self) -> PenalisedRequest:
        return self.answers.model.request

    @property
    def n(self) -> int:
        return self.answers.model.n

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.answers.notes

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        """At the chosen λ, in the data's units. Errors, tests and intervals are null."""
        model, shown = self.answers.model, self.answers.model.design.shown
        terms = pl.Series(model.design.layout.names[shown], dtype=pl.String)
        frame = pl.DataFrame({"term": terms, "estimate": model.coefficients(model.chosen)[shown]})
        return frame.with_columns(pl.lit(None, pl.Float64).alias(k) for k in ESTIMATE_COLUMNS[1:])

    @property
    def params(self) -> Any:
        return by_term(self.answers.model.table, self.coefficients)

    @property
    def penalty(self) -> dict[str, Any]:
        """The kind, mix and λ used, and cross-validation's lambda_min and lambda_1se."""
        model, curve = self.answers.model, self.answers.model.curve
        record = {
            "kind": self.request.penalty,
            "mix": model.penalty.mix,
            "lambda": model.lambdas[model.chosen],
            "lambda_min": curve and model.lambdas[curve.best],
            "lambda_1se": curve and model.lambdas[curve.within_one_se],
            "folds": curve and model.folds.count,
        }
        return dict(plain(record))

    @cached_property
    def path(self) -> pl.DataFrame:
        """lambda, term and estimate. Terms that are zero at every λ are left out."""
        model = self.answers.model
        wanted, columns = abs(model.estimates).max(axis=0) > 0, model.path.columns
        wanted[0] = model.penalty.intercept
        order = np.flatnonzero(wanted)[np.argsort(columns[wanted])]
        names = pl.Series(model.design.layout.names, dtype=pl.String)
        return pl.DataFrame(
            {
                "lambda": model.lambdas.repeat(len(order)),
                "term": names.gather(np.tile(columns[order], len(model.lambdas))),
                "estimate": model.estimates[:, order].ravel(),
            }
        )

    @cached_property
    def cv(self) -> pl.DataFrame:
        """lambda, mse, std_error and the columns kept. It is empty without cross-validation."""
        model = self.answers.model
        frame = pl.DataFrame({"lambda": model.lambdas, "kept": model.kept})
        errors = (model.curve.mse, model.curve.std_error) if model.curve else np.zeros((2, 1))
        frame = frame.select("lambda", mse=errors[0], std_error=errors[1], kept="kept")
        return frame if model.curve else frame.clear()

    @property
    def validation(self) -> pl.DataFrame | None:
        """With `validate=True`: this model's performance, and that of least squares."""
        return self.answers.validation.table if self.answers.validation else None

    @property
    def finding(self) -> str:
        return finding(self.answers)

    @property
    def gallery(self) -> Gallery:
        from slopewise.analyses.penalised.figures import penalised_gallery

        return penalised_gallery(self.answers.model)

    @property
    def prediction(self) -> Predicted | None:
        return self.answers.prediction

    def saved_parts(self) -> SavedParts:
        return SavedParts("penalised", penalised_to_json(self.answers.model, self.predictor))

    def sections(self) -> Report:
        from slopewise.analyses.penalised.report import penalised_report

        return penalised_report(self.answers)

    def document(self) -> Document:
        return penalised_document(self.answers)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise fit --penalty KIND --json` prints."""
        record = {
            "formula": self.request.formula,
            "n": self.n,
            "n_dropped": self.answers.model.tally.dropped,
            "coefficients": self.coefficients,
            "penalty": self.penalty | {"cv": self.cv},
        }
        if self.answers.validation:
            record["validation"] = self.validation
        if self.answers.prediction:
            record["predictions"] = self.answers.prediction.table
        return dict(plain(record | {"finding": self.finding, "notes": self.notes}))

    @cached_property
    def predictor(self) -> PenalisedPredictor:
        return PenalisedPredictor.of(self.answers.model)
