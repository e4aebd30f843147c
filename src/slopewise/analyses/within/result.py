"""What `lm` gives with `within`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from slopewise.analyses.linear import records
from slopewise.analyses.linear.anova import AnovaRow, anova
from slopewise.analyses.linear.checks.influence import row_tables
from slopewise.analyses.within.answers import WithinAnswers
from slopewise.analyses.within.model import WithinModel, estimate_within
from slopewise.analyses.within.request import WithinRequest
from slopewise.analyses.within.screen import within_document, within_finding
from slopewise.analyses.within.sensitivity import WithinChecks, check_within
from slopewise.caching import cached_property
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note
from slopewise.results import asking
from slopewise.results.labelled import by_row, by_term, by_terms
from slopewise.results.output import Presented
from slopewise.results.plain import estimate_frame, plain
from slopewise.results.records import answers_record, model_record
from slopewise.results.report import Report
from slopewise.tables.source import Table

# The centred fit gives this to a row that is alone in its level, whose leverage is really 1.
_NO_LEVERAGE = 1e-20


def run(request: WithinRequest, table: Table | None = None) -> "WithinFit":
    model = estimate_within(request, table)
    return WithinFit(
        WithinAnswers.of(model), _anova(model, request.anova) if request.anova else None
    )


def _anova(model: WithinModel, kind: int) -> list[AnovaRow]:
    layout, flat = model.fit.design.layout, set(model.fit.absorption.flat.tolist())
    terms = [set(term) for term in layout.terms.terms]
    for name, term, span in zip(layout.term_names, terms, layout.spans, strict=True):
        if kind == 3 and flat.issuperset(span) and any(term < other for other in terms):
            raise SlopewiseError(
                f"Type 3 sums of squares need the effect of {name}, which the intercepts absorb. "
                f"{Mention('anova', 2)} tests its interaction.",
                "anova",
            )
    return anova(model, kind)


@dataclass(frozen=True, eq=False, repr=False)
class WithinFit(Presented):
    """A linear model with an absorbed intercept for each level. `check()` adds `checks`."""

    answers: WithinAnswers
    asked_anova: list[AnovaRow] | None = None
    checks: WithinChecks | None = None

    means = asking.means
    contrasts = asking.contrasts
    slopes = asking.slopes
    test = asking.test

    @property
    def estimator(self) -> WithinModel:
        return self.answers.model

    @property
    def request(self) -> WithinRequest:
        request = self.estimator.request
        assert isinstance(request, WithinRequest)
        return request

    @property
    def n(self) -> int:
        return self.estimator.fit.n

    @property
    def levels(self) -> int:
        """How many intercepts were absorbed."""
        return self.estimator.fit.absorption.levels

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.answers.notes

    @property
    def finding(self) -> str:
        headline = self.checks.headline if self.checks else ""
        return f"{within_finding(self.answers, headline)} {headline}".strip()

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        return estimate_frame("term", self.estimator.terms[1:], self.estimator.slopes)

    @property
    def model(self) -> dict[str, Any]:
        """As for any fit. R² and the F test are of the variation within levels."""
        return records.model(self.estimator)

    @property
    def verdicts(self) -> dict[str, str]:
        return {name: one.verdict for name, one in self._checks.judgements.items()}

    def anova(self, kind: int | None = None) -> pl.DataFrame:
        asked = self.request.with_questions(anova=kind).anova if kind else self.request.anova
        return pl.DataFrame(plain(_anova(self.estimator, asked or 2)), infer_schema_length=None)

    @property
    def params(self) -> Any:
        return by_term(self.estimator.fit.table, self.coefficients)

    @property
    def covariance(self) -> Any:
        return by_terms(
            self.estimator.fit.table, self.estimator.terms[1:], self.estimator.variances[1:, 1:]
        )

    @property
    def fitted(self) -> Any:
        return by_row(self.estimator.fit.table, self.row_tables(), "fitted")

    @property
    def residuals(self) -> Any:
        return by_row(self.estimator.fit.table, self.row_tables(), "residual")

    def rows(self) -> pl.DataFrame:
        """Each used row's fitted value, residual and influence."""
        return pl.concat(self.row_tables())

    def row_tables(self) -> Iterator[pl.DataFrame]:
        fit = self.estimator.fit
        lone = pl.col("leverage") < _NO_LEVERAGE
        measures = pl.exclude("row", "fitted", "residual", "leverage")
        for table in row_tables(fit.levered):
            yield (
                table.drop("dfbetas_(Intercept)")
                .with_columns(pl.col("cooks_distance") * fit.rank / (fit.n - fit.df_residual))
                .with_columns(
                    pl.when(~lone).then(measures),
                    leverage=pl.when(lone).then(1.0).otherwise("leverage"),
                )
            )

    def check(self) -> "WithinFit":
        """Check the assumptions, and refit to see whether each problem matters."""
        return replace(self, checks=self._checks)

    def asking(self, **questions: Any) -> WithinAnswers:
        return WithinAnswers.of(self.estimator.asking(self.request.with_questions(**questions)))

    def document(self) -> Document:
        return within_document(self.answers, self.asked_anova, self.checks)

    def sections(self) -> Report:
        from slopewise.analyses.within.report import within_report

        return within_report(self.answers, self.asked_anova, self.checks)

    @cached_property
    def gallery(self) -> Gallery:
        from slopewise.analyses.within.figures import within_gallery

        return within_gallery(self.answers)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise fit --within COLUMN --json` prints."""
        record = {
            **model_record(self.estimator),
            "within": {"column": self.request.within, "levels": self.levels},
            "se": self.estimator.covariance.kind,
            "coefficients": self.coefficients,
            "model": self.model,
            "anova": self.anova(),
            **answers_record(self.answers),
            **(_checks_record(self.checks) if self.checks else {}),
        }
        return dict(plain(record | {"finding": self.finding, "notes": self.notes}))

    @cached_property
    def _checks(self) -> WithinChecks:
        return self.checks or check_within(self.answers, self.request)


def _checks_record(checks: WithinChecks) -> dict[str, Any]:
    remedies = [
        {
            "kind": remedy.kind,
            "checks": remedy.checks,
            "changes_conclusion": bool(remedy.changes),
            "message": remedy.message,
            "command": remedy.request.as_command(),
        }
        for remedy in checks.remedies
    ]
    return {
        "verdicts": {name: one.verdict for name, one in checks.judgements.items()},
        "reasons": {name: one.reason or None for name, one in checks.judgements.items()},
        "remedies": remedies,
    }
