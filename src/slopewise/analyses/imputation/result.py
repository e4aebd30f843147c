"""What `lm` gives with `impute` or `imputations`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from slopewise.analyses.imputation import records
from slopewise.analyses.imputation.answers import PooledAnswers, tests_of
from slopewise.analyses.imputation.fitting import fit_pooled
from slopewise.analyses.imputation.model import PooledModel
from slopewise.analyses.imputation.predictor import PooledPredictor, pooled_to_json
from slopewise.analyses.imputation.request import PooledRequest
from slopewise.analyses.imputation.wording.screen import finding_parts, pooled_document
from slopewise.analyses.linear import records as linear_records
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.predict import unsaved
from slopewise.caching import cached_property
from slopewise.design.typed import opened
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.effects.answers import Answers, answer
from slopewise.effects.prediction import Predicted
from slopewise.notes import Note
from slopewise.results import asking, saving
from slopewise.results.labelled import by_term, by_terms
from slopewise.results.output import Presented
from slopewise.results.plain import plain
from slopewise.results.records import answers_record, model_record
from slopewise.results.report import Report
from slopewise.results.result import SavedParts
from slopewise.tables.source import Table


def run(request: PooledRequest, table: Table | None = None) -> "PooledFit":
    request, table = opened(request, None, None, table)
    (model,) = fit_pooled([request], table)
    return PooledFit(PooledAnswers(answer(model)))


@dataclass(frozen=True, eq=False, repr=False)
class PooledFit(Presented):
    """A linear model pooled over imputations. `check()` adds `checks`, of the first copy."""

    answers: PooledAnswers
    checks: Checks | None = None

    predict = saving.predict
    save = saving.save
    score = unsaved.score
    means = asking.means
    contrasts = asking.contrasts
    slopes = asking.slopes
    inverse = asking.inverse
    test = asking.test

    @property
    def estimator(self) -> PooledModel:
        return self.answers.model

    @property
    def request(self) -> PooledRequest:
        return self.answers.request

    @property
    def n(self) -> int:
        return self.estimator.fit.n

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.answers.notes

    @property
    def finding(self) -> str:
        return " ".join(finding_parts(self.answers, self.checks)).strip()

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        """With `fraction_missing`, `df` and `monte_carlo_error`."""
        return records.coefficients(self.estimator)

    @property
    def params(self) -> Any:
        """The estimates by term: a dict or, for pandas data, a Series."""
        return by_term(self.estimator.fit.table, self.coefficients)

    @property
    def covariance(self) -> Any:
        """The total, from within and between the imputations."""
        return by_terms(self.estimator.fit.table, self.estimator.terms, self.estimator.variances)

    @property
    def complete_rows(self) -> pl.DataFrame | None:
        """The coefficients from the rows with no gaps, if those can be fitted."""
        return records.complete_rows(self.estimator)

    @property
    def model(self) -> dict[str, Any]:
        """sigma, r_squared and the pooled F test. There is no likelihood, and so no AIC."""
        df = plain(self.estimator.overall.df_residual)
        return linear_records.model(self.estimator) | {"df_residual": df}

    @property
    def verdicts(self) -> dict[str, str]:
        return dict(records.verdicts(self.estimator.checks)["verdicts"])

    def anova(self, kind: int | None = None) -> pl.DataFrame:
        """Each term's pooled test."""
        asked = self.request.with_questions(anova=kind).anova if kind else None
        tests = tests_of(self.estimator, asked) if asked else self.answers.tests
        return pl.DataFrame(plain(tests), infer_schema_length=None)

    def rows(self) -> pl.DataFrame:
        """The completed copies, stacked and numbered in `.imp`. Copy 0 has the gaps."""
        return pl.concat(self.row_tables(), how="vertical_relaxed")

    def row_tables(self) -> Iterator[pl.DataFrame]:
        return records.stacked_copies(self.estimator)

    def check(self) -> "PooledFit":
        return replace(self, checks=self.estimator.checks)

    def asking(self, **questions: Any) -> Answers[PooledModel]:
        return answer(self.estimator.asking(self.request.with_questions(**questions)))

    @property
    def predictor(self) -> PooledPredictor:
        return self.estimator.predictor

    @property
    def prediction(self) -> Predicted | None:
        return self.answers.general.prediction

    def saved_parts(self) -> SavedParts:
        return SavedParts("pooled", pooled_to_json(self.predictor))

    def document(self) -> Document:
        return pooled_document(self.answers, self.checks)

    def sections(self) -> Report:
        from slopewise.analyses.imputation.wording.report import pooled_report

        return pooled_report(self.answers, self.checks)

    @cached_property
    def gallery(self) -> Gallery:
        from slopewise.analyses.imputation.figures import pooled_gallery

        return pooled_gallery(self.answers.general)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise fit --impute M --json` prints."""
        model, complete = self.estimator, self.estimator.complete
        record = {
            **model_record(model),
            "se": model.covariance.kind,
            "imputation": records.imputation(model, self.answers.doubt),
            "coefficients": self.coefficients,
            "complete_rows": complete and {"n": complete.fit.n, "coefficients": self.complete_rows},
            "model": self.model,
            "anova": self.answers.tests,
            **answers_record(self.answers.general),
        }
        record |= records.verdicts(self.checks) if self.checks else {}
        return dict(plain(record | {"finding": self.finding, "notes": self.notes}))
