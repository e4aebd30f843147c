"""A comparison of models as people read it."""

import math
from collections.abc import Iterator, Sequence

from slopewise.analyses.compare.nesting import ComparedModels
from slopewise.analyses.compare.request import CompareRequest
from slopewise.analyses.linear.fit import LinearFit
from slopewise.document.blocks import Block, Document, Paragraph, Table
from slopewise.document.numbers import brief, fixed, number, p_value
from slopewise.effects.estimates import FTest, exists
from slopewise.notes import listing
from slopewise.prose.finding import basis_of
from slopewise.prose.tables import notes_section

UNRANKED = "These models cannot be ranked."


def comparison_document(result: ComparedModels) -> Document:
    blocks: list[Block] = [
        formula_table(result.request),
        fit_table(result),
        Paragraph(comparison_finding(result)),
    ]
    return Document("Comparison of models", [*blocks, *notes_section(result.notes)])


def comparison_finding(result: ComparedModels) -> str:
    fits, tests = zip(*result.models, strict=True)
    found = [*test_findings(fits, tests, result.request.level), *aic_sentence(fits, "has", "is")]
    basis = basis_of(result.request, fits[0].tally)[0]
    return " ".join([*(found or [UNRANKED]), basis]).strip()


def formula_table(request: CompareRequest) -> Table:
    formulas = enumerate(request.formulas, 1)
    return Table([], [[f"Model {number}", formula] for number, formula in formulas], "ll")


def fit_table(result: ComparedModels) -> Table:
    fits, changes = [model.fit for model in result.models], result.r_squared_changes
    rows = [
        [
            str(index),
            f"{fit.df_residual:,}",
            number(fit.rss),
            fixed(fit.r_squared, 3),
            fixed(changes[index - 1], 3) if index > 1 else "",
            fixed(fit.adj_r_squared, 3),
            fixed(fit.aic, 1),
        ]
        + ([str(test.df), fixed(test.statistic, 2), p_value(test.p_value)] if test else [])
        for index, (fit, test) in enumerate(result.models, start=1)
    ]
    return Table(
        ["Model", "Resid. df", "RSS", "R²", "ΔR²", "Adj. R²", "AIC", "df", "F", "p"],
        rows,
        "lrrrrrrrrr",
        footnote=f"{fit_note(fits[0], changes)} Each F test is against that model."
        + _robust_tests(result),
    )


def fit_note(first: LinearFit, changes: Sequence[float]) -> str:
    unlike = ""
    if any(map(math.isnan, changes[1:])) and exists(first.r_squared):
        unlike = (
            "An offset, or no intercept, makes R² a share of another total, so it has no change. "
        )
    return (
        f"Every model uses the same {first.n:,} rows. {unlike}ΔR² is the change in R² from the "
        "model above."
    )


def _robust_tests(result: ComparedModels) -> str:
    request = result.request
    dfs = listing(dict.fromkeys(brief(test.df_residual, 3) for _, test in result.models if test))
    if not dfs or (
        request.se in (None, "classical")
        and not request.label_columns
        and not request.sampling_weights
    ):
        return ""
    errors = f"errors clustered by {request.cluster}" if request.cluster else "robust errors"
    errors = "the survey's errors" if request.strata else errors
    return f" It is a Wald test with {errors}, on {dfs} degrees of freedom, and not from the RSS."


def test_findings(
    fits: Sequence[LinearFit], tests: Sequence[FTest | None], level: float
) -> Iterator[str]:
    for evidence, larger, smaller, _ in verdicts(fits, tests, level):
        yield f"There is {evidence} that model {larger} fits better than model {smaller}."


def verdicts(
    fits: Sequence[LinearFit], tests: Sequence[FTest | None], level: float
) -> Iterator[tuple[str, int, int, FTest]]:
    """The evidence in each test, with the numbers of its larger and its smaller model."""
    for index, (fit, test) in enumerate(zip(fits, tests, strict=True)):
        if test and exists(test.p_value):
            grew = fit.df_residual < fits[index - 1].df_residual
            larger, smaller = (index + 1, index) if grew else (index, index + 1)
            evidence = "evidence" if test.p_value < 1 - level else "no clear evidence"
            yield evidence, larger, smaller, test


def aic_sentence(fits: Sequence[LinearFit], has: str, is_: str) -> Iterator[str]:
    """`has` and `is_` give the tense."""
    ranked = sorted((fit.aic, index) for index, fit in enumerate(fits, 1) if math.isfinite(fit.aic))
    if len(ranked) > 1:
        close = ranked[1][0] - ranked[0][0] < 2
        rival = f", though model {ranked[1][1]} {is_} within 2 of it" if close else ""
        yield f"Model {ranked[0][1]} {has} the lowest (best) AIC{rival}."
