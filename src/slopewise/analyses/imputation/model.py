"""A pooled fit as a model of a mean, with the copies that it came from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from slopewise.analyses.imputation.copies import Copies
from slopewise.analyses.imputation.gaps import Gaps
from slopewise.analyses.imputation.pooling import StackedFit, fit_pieces, pool
from slopewise.analyses.imputation.predictor import PooledPredictor
from slopewise.analyses.imputation.rubin import PooledCovariance
from slopewise.analyses.imputation.wording.methods import pooling_note, pooling_sentences
from slopewise.analyses.linear.checks.assessment import assess
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.request import FitRequest
from slopewise.caching import cached_property
from slopewise.design.binding import Binding
from slopewise.design.sample import Sample
from slopewise.effects.estimates import Estimate
from slopewise.errors import SlopewiseError
from slopewise.tables.source import Block, Table, pieces_of


@dataclass(frozen=True, eq=False)
class PooledModel(Estimator):
    fit: StackedFit
    covariance: PooledCovariance
    sigma_df: float
    binding: Binding
    copies: Copies

    @staticmethod
    def over(
        request: FitRequest, binding: Binding, copies: Copies, table: Table | None
    ) -> "PooledModel":
        return PooledModel(*pool(request, binding, copies, table), binding, copies)

    @cached_property
    def gaps(self) -> Gaps | None:
        original = self.copies.original
        return None if original is None else Gaps.of(self.binding.mask, original, self.copies.drawn)

    @cached_property
    def complete(self) -> Estimator | None:
        """The same model of the rows with no gaps, if they can be fitted."""
        if (original := self.copies.original) is None:
            return None
        try:
            return self._fitted_to(original)
        except SlopewiseError:
            return None

    @property
    def fewer_rows(self) -> Estimator | None:
        """The fit to the complete rows, if they are not all the rows."""
        return self.complete if self.complete and self.complete.fit.n < self.fit.n else None

    @cached_property
    def complete_coefficients(self) -> dict[str, Estimate]:
        complete = self.complete
        if complete is None:
            return {}
        return dict(zip(complete.terms, complete.coefficients.rows(), strict=True))

    @property
    def observed(self) -> Sample | None:
        """Every row with its gaps, for describing."""
        if (original := self.copies.original) is None:
            return None
        sample = self.fit.rows_for("Table 1")
        design = replace(sample.design, mask=replace(sample.design.mask, needed=()))
        source = replace(sample.source, pieces=pieces_of(original))
        return replace(sample, source=source, design=design)

    @cached_property
    def first_copy(self) -> Estimator:
        return self._fitted_to(self.copies.pieces[0]())

    @cached_property
    def checks(self) -> Checks:
        """Of the first copy. A refit for each problem would need imputations of its own."""
        return Checks(self.first_copy, assess(self.first_copy), [], [], ())

    @cached_property
    def predictor(self) -> PooledPredictor:
        plain = Estimator(self.fit, self.covariance).predictor
        return replace(PooledPredictor(**vars(plain)), df_residual=self.sigma_df)

    @property
    def errors_note(self) -> str:
        return " ".join(filter(None, [pooling_note(self.copies), self.first_copy.errors_note]))

    def method_sentences(self) -> Iterator[str]:
        yield from pooling_sentences(self.copies, self.gaps, self.fit.design.naming)
        yield from self.first_copy.method_sentences()

    def asking(self, request: FitRequest) -> "PooledModel":
        return replace(self, fit=replace(self.fit, request=request))

    def with_terms(self, terms: tuple[tuple[int, ...], ...]) -> "PooledModel":
        fewer = replace(self.binding.terms, terms=terms, intercept=True)
        binding = replace(self.binding, terms=fewer)
        return PooledModel.over(self.request, binding, self.copies, self.fit.table)

    def _fitted_to(self, block: Block) -> Estimator:
        return Estimator.of(
            fit_pieces(self.request, self.binding, pieces_of(block), self.fit.table)
        )
