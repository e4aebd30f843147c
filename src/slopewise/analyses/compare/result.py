"""`compare`, and the result that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from slopewise.analyses import registry
from slopewise.analyses.compare.nesting import ComparedModels, compare_models
from slopewise.analyses.compare.request import CompareRequest
from slopewise.analyses.compare.screen import comparison_document, comparison_finding
from slopewise.analyses.linear.result import Fit
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention, for_python
from slopewise.notes import Note
from slopewise.results.output import Page, Presented
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables.source import Table

if TYPE_CHECKING:
    from slopewise.analyses.keywords import CompareKeywords


def compare(
    formulas: Sequence[str | Fit] | Fit,
    data: Any = None,
    *more: Fit,
    **options: "Unpack[CompareKeywords]",
) -> "Comparison":
    """Compare models of one outcome, on the rows that they can all use.

    Give formulas and their data, or fits: `compare(small, large)`. Fits bring their own options.
    """
    models: Sequence[object] = [formulas, *([] if data is None else [data]), *more]
    if not isinstance(formulas, Presented):
        models = formulas
    if isinstance(models, str) or all(isinstance(model, str) for model in models):
        result: Comparison = registry.call("compare", formulas=formulas, data=data, **options)
        return result
    if options or (data is not None and not isinstance(formulas, Presented)):
        raise SlopewiseError("Fits bring their own data and options. Give compare just the fits.")
    return run(*_as_one_request(models))


def run(request: CompareRequest, table: Table | None = None) -> "Comparison":
    return Comparison(compare_models(request, table))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Presented):
    compared: ComparedModels

    gallery = Gallery()

    @property
    def request(self) -> CompareRequest:
        return self.compared.request

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.compared.notes

    @property
    def finding(self) -> str:
        return for_python(comparison_finding(self.compared))

    @property
    def models(self) -> pl.DataFrame:
        return pl.DataFrame(self.to_dict()["models"], infer_schema_length=None)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise compare --json` prints."""
        of_fits = ("df_residual", "rss", "r_squared", "adj_r_squared", "aic", "bic")
        models = [
            {
                "formula": fit.request.formula,
                **{name: getattr(fit, name) for name in of_fits},
                "r_squared_change": change,
                **{name: test and getattr(test, name) for name in ("df", "statistic", "p_value")},
            }
            for (fit, test), change in zip(
                self.compared.models, self.compared.r_squared_changes, strict=True
            )
        ]
        tally = self.compared.models[0].fit.tally
        record = {"n": tally.n, "n_dropped": tally.dropped, "models": models, "notes": self.notes}
        return dict(plain(record | {"finding": comparison_finding(self.compared)}))

    @property
    def has_steps(self) -> bool:
        from slopewise.analyses.compare.steps import obstacle

        return obstacle(self.compared) is None

    def steps(self, *, derivation: bool = False) -> Page:
        """The partial F test, worked. It has no derivation."""
        from slopewise.analyses.compare.steps import steps_document

        return Page(steps_document(self.compared))

    def summary(self, style: str = "r", *, explain: bool = False) -> Page:
        """In the layout of "r", "sas" or "spss". `explain` says what each number is."""
        from slopewise.analyses.compare.styles import styled_comparison

        return Page(styled_comparison(self.compared, style, explain))

    def document(self) -> Document:
        return comparison_document(self.compared)

    def sections(self) -> Report:
        from slopewise.analyses.compare.report import comparison_report

        return comparison_report(self.compared)


def _as_one_request(models: Sequence[object]) -> tuple[CompareRequest, Table | None]:
    fits = [model.estimator.fit for model in models if isinstance(model, Fit)]
    if len(fits) < len(models):
        raise SlopewiseError(
            "compare takes least-squares fits from lm, or else formulas and data. Pooled models "
            f"must share their imputations, so give their formulas, with {Mention('impute', 20)}."
        )
    formulas = tuple(fit.request.formula or "" for fit in fits)
    first, *others = (
        fit.request.as_kind(
            CompareRequest,
            formula=None,
            formulas=formulas,
            order=fit.request.order if fit.request.se == "HAC" else None,
        )
        for fit in fits
    )
    for other in others:
        if differing := dict(first.chosen().items() ^ other.chosen().items()):
            raise SlopewiseError(
                f"These fits differ in {Mention(next(iter(differing)))}. To be compared, they can "
                "differ only in their formulas."
            )
        is_equal = hasattr(first.data, "equals") and first.data.equals(other.data)
        is_same_file = first.data_name is not None and first.located == other.located
        if not (first.data is other.data or is_same_file or is_equal):
            raise SlopewiseError("These fits have different data, so they cannot be compared.")
    return first, fits[-1].table
