"""A pooled fit's answers: those of any model of a mean, and how far to trust them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from slopewise.analyses.imputation.model import PooledModel
from slopewise.analyses.imputation.precision import Doubt, claims_of, doubt_of
from slopewise.analyses.imputation.request import PooledRequest
from slopewise.analyses.linear.anova import term_tests
from slopewise.caching import cached_property
from slopewise.effects.answers import Answers
from slopewise.effects.estimates import exists
from slopewise.notes import Note, distinct, listing


class TermTest(NamedTuple):
    term: str
    df: int
    df_residual: float
    statistic: float
    p_value: float


@dataclass(frozen=True, eq=False)
class PooledAnswers:
    general: Answers[PooledModel]

    @property
    def model(self) -> PooledModel:
        return self.general.model

    @property
    def request(self) -> PooledRequest:
        request = self.model.request
        assert isinstance(request, PooledRequest)
        return request

    @cached_property
    def tests(self) -> list[TermTest]:
        return tests_of(self.model, self.request.anova or 2)

    @cached_property
    def doubt(self) -> Doubt | None:
        return doubt_of(claims_of(self.general), len(self.model.copies), self.request.level)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return distinct(self.general.notes, _unsupported(self.model))


def tests_of(model: PooledModel, kind: int) -> list[TermTest]:
    if kind == 3 and model.fit.spans_constant and not model.fit.design.terms.intercept:
        model = model.with_terms(model.fit.design.terms.terms)
    each = zip(model.fit.design.layout.term_names, term_tests(model, kind), strict=True)
    return [
        TermTest(name, test.df, test.df_residual, test.statistic, test.p_value)
        for name, (_, test) in each
    ]


def _unsupported(model: PooledModel) -> Iterator[Note]:
    complete = model.complete_coefficients
    pooled = zip(model.terms, model.coefficients.estimate, strict=True)
    lacking = [
        term
        for term, value in pooled
        if exists(value) and not (term in complete and exists(complete[term].estimate))
    ]
    if model.complete and lacking:
        message = (
            f"The complete rows cannot estimate {listing(lacking)}, so that rests heavily on the "
            "imputation model."
        )
        yield Note("only_imputed", message)
