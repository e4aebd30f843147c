"""What `compare` gives with `impute` or `imputations`: pooled Wald tests of nested models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from slopewise.analyses.compare.nesting import (
    nesting_notes,
    one_outcome,
    r_squared_changes,
    wald_test,
)
from slopewise.analyses.compare.report import (
    coefficients_table,
    model_sentences,
    outcome_of,
    result_sentences,
)
from slopewise.analyses.compare.screen import UNRANKED, fit_note, formula_table, test_findings
from slopewise.analyses.imputation import records
from slopewise.analyses.imputation.fitting import fit_pooled
from slopewise.analyses.imputation.model import PooledModel
from slopewise.analyses.imputation.precision import Claim, Doubt, doubt_of
from slopewise.analyses.imputation.r_code import comparison_script
from slopewise.analyses.imputation.request import PooledCompareRequest, PooledRequest
from slopewise.analyses.imputation.wording.methods import COMPLETE_TOO
from slopewise.analyses.imputation.wording.screen import gap_blocks, precision_blocks
from slopewise.analyses.linear.estimator import Estimator
from slopewise.caching import cached_property
from slopewise.document.blocks import Block, Document, Heading, Paragraph, Table, Text
from slopewise.document.gallery import Gallery
from slopewise.document.numbers import brief, fixed, p_equals, p_value
from slopewise.effects.estimates import FTest, exists
from slopewise.notes import Note, distinct, listing
from slopewise.prose.methods import closing_sentence, data_sentences
from slopewise.prose.phrases import finding_paragraph
from slopewise.prose.tables import notes_section
from slopewise.results.output import Presented
from slopewise.results.passages import Cite, Passage, caption_of
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables import source

_NO_AIC = "A pooled fit has no likelihood, and so no AIC. Compare each with a model that has both."


def run(request: PooledCompareRequest, table: source.Table | None = None) -> "PooledComparison":
    table, _ = one_outcome(request, table)
    requests = [request.as_kind(PooledRequest, formula=formula) for formula in request.formulas]
    models = fit_pooled(requests, table)
    tests = _tests(models)
    notes = distinct(*(model.notes for model in models), nesting_notes(tests, _NO_AIC))
    return PooledComparison(request, models, [t if t and t.df else None for t in tests], notes)


def _tests(models: Sequence[Estimator]) -> list[FTest | None]:
    pairs = (sorted(pair, key=lambda model: model.fit.rank) for pair in pairwise(models))
    return [None, *(wald_test(small.fit, large) for small, large in pairs)]


@dataclass(frozen=True, eq=False, repr=False)
class PooledComparison(Presented):
    """The models share imputations that suit them all. Each test is against the model before."""

    request: PooledCompareRequest
    pooled: Sequence[PooledModel]
    tests: Sequence[FTest | None]
    notes: tuple[Note, ...]

    @property
    def finding(self) -> str:
        fits = [model.fit for model in self.pooled]
        found = " ".join(test_findings(fits, self.tests, self.request.level))
        basis = f"This pools {len(self.pooled[0].copies):,} imputations."
        doubt = " More imputations could change this." if self._doubt else ""
        return f"{found} {basis}{doubt}" if found else UNRANKED

    @property
    def models(self) -> pl.DataFrame:
        return pl.DataFrame(self.to_dict()["models"], infer_schema_length=None)

    @property
    def gallery(self) -> Gallery:
        from slopewise.analyses.imputation.figures import imputed_pictures

        return Gallery(imputed_pictures(self.pooled[0]))

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise compare --impute M --json` prints."""
        models = [
            {
                "formula": model.request.formula,
                "r_squared": model.r_squared,
                "r_squared_change": change,
                "adj_r_squared": model.fit.adj_r_squared,
                **{name: test and getattr(test, name) for name in FTest._fields},
                "p_complete_rows": complete and complete.p_value,
                "coefficients": records.coefficients(model),
            }
            for model, change, test, complete in zip(
                self.pooled, self._changes, self.tests, self._complete_tests, strict=True
            )
        ]
        first = self.pooled[0]
        record = {"n": first.fit.n, "n_dropped": first.fit.tally.dropped, "models": models}
        record |= {"imputation": records.imputation(first, self._doubt)}
        return dict(plain(record | {"finding": self.finding, "notes": self.notes}))

    def document(self) -> Document:
        blocks = [
            formula_table(self.request),
            self._table(),
            Paragraph(self.finding),
            *self._gap_blocks(),
            *notes_section(self.notes),
        ]
        return Document("Comparison of pooled models", blocks)

    def sections(self) -> Report:
        first, fits = self.pooled[0], [model.fit for model in self.pooled]
        tables = [
            replace(self._table(), caption="Fit of each model"),
            coefficients_table(self.pooled),
        ]
        body: list[Block] = [
            finding_paragraph(self.finding),
            Heading("The models"),
            formula_table(self.request),
            *tables,
            *self._gap_blocks(),
            *(picture.make() for picture in self.gallery.pictures.values()),
        ]
        methods = [
            *model_sentences(fits),
            *data_sentences(first.fit),
            *first.method_sentences(),
            "The models shared one set of imputations, and nested ones were compared by D1.",
            "R² was pooled on Fisher's z scale.",
            *([COMPLETE_TOO] if self._complete_sentence else []),
            closing_sentence(self.request.level),
        ]
        results: Passage = [
            *result_sentences(fits, self._changes, self.tests, self.request.level),
            *filter(None, [self._complete_sentence]),
            Cite(list(map(caption_of, tables)), "The models are set out in"),
        ]
        title = f"Comparison of pooled models of {outcome_of(first.fit)}"
        return Report(title, body, methods, results, comparison_script(self.pooled, self.tests))

    @cached_property
    def _changes(self) -> list[float]:
        """One copy tells whether two models' R² are shares of the same total."""
        shares = [model.r_squared for model in self.pooled]
        return r_squared_changes(shares, [model.first_copy.fit for model in self.pooled])

    @property
    def _complete_sentence(self) -> str:
        complete = self.pooled[0].fewer_rows
        found = [
            p_equals(one.p_value) for one in self._complete_tests if one and exists(one.p_value)
        ]
        if not complete or not found:
            return ""
        tests = "the same tests" if found[1:] else "the same test"
        return (
            f"In the {complete.fit.n:,} complete observations alone, {tests} gave "
            f"{listing(found, most=len(found))}."
        )

    @cached_property
    def _complete_tests(self) -> list[FTest | None]:
        complete = [model.complete for model in self.pooled if model.complete]
        return _tests(complete) if len(complete) == len(self.pooled) else [None] * len(self.pooled)

    @cached_property
    def _doubt(self) -> Doubt | None:
        claims = []
        for at, test in enumerate(self.tests):
            fractions = [one.coefficients.fraction_missing for one in self.pooled[at - 1 : at + 1]]
            if test:
                worst = float(np.fmax.reduce(np.concatenate(fractions)))
                claims.append(Claim(f"model {at + 1} against model {at}", test.p_value, worst))
        return doubt_of(claims, len(self.pooled[0].copies), self.request.level)

    def _gap_blocks(self) -> Iterator[Block]:
        yield Heading("Missing values")
        yield from gap_blocks(self.pooled[0])
        yield from precision_blocks(self._doubt, self.request, len(self.pooled[0].copies))

    def _table(self) -> Table:
        rows: list[list[Text]] = []
        each = zip(self.pooled, self._changes, self.tests, self._complete_tests, strict=True)
        for number, (model, change, test, complete) in enumerate(each, 1):
            rows.append(
                [str(number), fixed(model.r_squared, 3), fixed(change, 3) if number > 1 else ""]
            )
            if test:
                rows[-1] += [str(test.df), brief(test.df_residual, 3), fixed(test.statistic, 2)]
                rows[-1] += [p_value(test.p_value), p_value(complete.p_value) if complete else "–"]
        first = self.pooled[0]
        complete_rows = (
            f" There are {first.complete.fit.n:,} complete rows." if first.complete else ""
        )
        return Table(
            ["Model", "R²", "ΔR²", "df", "Residual df", "F", "p", "p, complete rows"],
            rows,
            "lrrrrrrr",
            footnote=f"{fit_note(first.fit, self._changes)} Each F is a pooled Wald test (D1) "
            f"against that model. {first.errors_note}{complete_rows}",
        )
