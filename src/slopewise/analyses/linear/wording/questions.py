"""The answers to questions such as --anova, --means and --test."""

from collections.abc import Iterator, Sequence

from slopewise.analyses.linear.anova import AnovaRow
from slopewise.analyses.linear.answers import FitAnswers
from slopewise.analyses.linear.effect_sizes import EffectSizes
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.wording.lack_of_fit import lack_of_fit_blocks
from slopewise.document.blocks import Block, Heading, Paragraph, Table
from slopewise.document.numbers import fixed, number, p_value
from slopewise.effects.estimates import exists
from slopewise.prose.labels import column_labels, term_label
from slopewise.prose.questions import comparing_blocks, predicting_blocks

_ANOVA = {
    1: "Each term is tested after those above it.",
    2: "Each term is tested after all the others, except interactions that contain it.",
    3: "Each term is tested after all the others, averaged over the levels of other factors and "
    "at the means of other numbers.",
}


def asked_blocks(found: FitAnswers, with_prediction: bool = True) -> Iterator[Block]:
    answers, estimator = found.general, found.estimator
    if answers.request.anova:
        yield from anova_blocks(estimator, found.anova, answers.request.anova)
    if found.lack_of_fit:
        yield from lack_of_fit_blocks(estimator.fit, found.lack_of_fit)
    yield from comparing_blocks(answers)
    if found.effect_sizes:
        yield from effect_size_blocks(estimator, found.effect_sizes, found.anova)
    yield from predicting_blocks(
        answers.prediction if with_prediction else None, answers.inverse, answers.calibration
    )
    if found.validation:
        from slopewise.analyses.linear.wording.validation import validation_blocks

        yield from validation_blocks(found.validation)


def anova_blocks(estimator: Estimator, rows: Sequence[AnovaRow], kind: int) -> Iterator[Block]:
    design = estimator.fit.design
    names = [term_label(design, term) for term in range(len(rows) - 1)]
    cells = [
        [name, f"{row.df:,}", number(row.sum_sq), number(row.sum_sq / row.df if row.df else None)]
        + ([fixed(row.statistic, 2), p_value(row.p_value)] if row is not rows[-1] else [])
        for name, row in zip([*names, "Residuals"], rows, strict=True)
    ]
    errors = estimator.covariance.kind
    robust = "" if errors == "classical" else f" F is a Wald test with {errors} errors."
    yield Heading(f"Analysis of variance, type {kind}", 2)
    header = ["Source", "df", "Sum of squares", "Mean square", "F", "p"]
    yield Table(header, cells, "lrrrrr", footnote=_ANOVA[kind] + robust)


def effect_size_blocks(
    estimator: Estimator, sizes: EffectSizes, anova: Sequence[AnovaRow]
) -> Iterator[Block]:
    design = estimator.fit.design
    names = column_labels(design)
    shares = {
        span.start: row.partial_eta_squared
        for span, row in zip(design.layout.spans, anova, strict=False)
    }
    columns = range(design.layout.width)[design.shown]
    rows = [
        [name, fixed(beta, 3), fixed(part, 3), fixed(shares[column], 3) if column in shares else ""]
        for column, name, beta, part in zip(
            columns, names, sizes.standardised, sizes.semi_partial, strict=True
        )
        if column
    ]
    yield Heading("Effect sizes", 2)
    yield Table(
        ["Term", "Standardised", "Semi-partial r", "Partial η²"],
        rows,
        "lrrr",
        footnote="A standardised coefficient is in SDs of the outcome per SD of its column. "
        "The square of a semi-partial correlation is what R² would lose without that column. "
        "Partial η² is the whole term's share of the variation that the other terms leave.",
    )
    if exists(sizes.press):
        yield Paragraph(
            f"Predicted R² = {fixed(sizes.predicted_r_squared, 3)}, when each row is predicted "
            f"from the others (PRESS = {number(sizes.press)})."
        )
