"""The answers to questions such as --anova, --means and --test, and to compare."""

import math
from collections.abc import Iterator, Sequence

from slopewise.document.blocks import Block, Document, Heading, Paragraph, Table
from slopewise.document.numbers import brief, fixed, number, p_value
from slopewise.explain.labels import column_labels, label, term_label, titled
from slopewise.explain.predictions import prediction_blocks
from slopewise.explain.tables import estimate_table, f_phrase, level_name, notes_section
from slopewise.formula.logarithms import logarithm
from slopewise.inference.anova import AnovaRow
from slopewise.inference.answers import Answers
from slopewise.inference.comparison import Comparison
from slopewise.inference.effect_sizes import EffectSizes
from slopewise.inference.estimator import Estimator
from slopewise.inference.hypotheses import Hypothesis
from slopewise.inference.means import Means, Slopes
from slopewise.notes import listing

_ANOVA = {
    1: "Each term is tested after those above it.",
    2: "Each term is tested after all the others, except interactions that contain it.",
    3: "Each term is tested after all the others, averaged over the levels of other factors and "
    "at the means of other numbers.",
}


def asked_blocks(answers: Answers) -> Iterator[Block]:
    estimator = answers.estimator
    if answers.request.anova:
        yield from anova_blocks(estimator, answers.anova, answers.request.anova)
    if answers.means:
        yield from means_blocks(estimator, answers.means)
    if answers.slopes:
        yield from slopes_blocks(estimator, answers.slopes)
    if answers.hypothesis:
        yield from hypothesis_blocks(estimator, answers.hypothesis)
    if answers.effect_sizes:
        yield from effect_size_blocks(estimator, answers.effect_sizes, answers.anova)
    if answers.prediction:
        yield Heading("Prediction", 2)
        yield from prediction_blocks(answers.prediction)
    if answers.inverse:
        from slopewise.explain.inverse import inverse_blocks

        yield from inverse_blocks(answers.inverse)
    if answers.validation:
        from slopewise.explain.validation import validation_blocks

        yield from validation_blocks(answers.validation)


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


def means_blocks(estimator: Estimator, means: Means) -> Iterator[Block]:
    design, level = estimator.fit.design, estimator.request.level
    factor = label(means.factor, design.naming)
    how = (
        "Other factors' levels count equally, and numbers are at their means."
        if means.balanced
        else "Each is the mean prediction if every row of the sample had that level."
    )
    yield Heading(f"Adjusted mean {titled(design.terms.outcome, design.naming)} by {factor}", 2)
    yield estimate_table(factor, means.levels, means.means.rows(), level, tests=False, footnote=how)
    if means.pairs:
        tukey = "Intervals and p-values are Tukey-adjusted." if len(means.levels) > 2 else None
        names = [f"{later} − {earlier}" for later, earlier in means.pairs]
        yield estimate_table("Difference", names, means.contrasts.rows(), level, footnote=tukey)
    if log := logarithm(design.terms.outcome):
        names = [*means.levels, *(f"{later} ÷ {earlier}" for later, earlier in means.pairs)]
        rows = []
        for name, row in zip(names, [*means.means.rows(), *means.contrasts.rows()], strict=True):
            ends = (row.estimate, row.conf_low, row.conf_high)
            value, low, high = (number(log.base ** min(end, 300), 3) for end in ends)
            rows.append([name, value, f"{low} to {high}"])
        caption = f"Geometric mean {titled(log.inner, design.naming)}, and ratios"
        yield Table([factor, "Estimate", level_name(level)], rows, "lrr", caption)


def slopes_blocks(estimator: Estimator, slopes: Slopes) -> Iterator[Block]:
    naming = estimator.fit.design.naming
    of = label(slopes.of, naming)
    tangent = slopes.at is not None and (
        f"The model is curved in {of}, so these are the slopes at its mean, {brief(slopes.at)}."
    )
    yield Heading(
        f"Slope per unit of {titled(slopes.of, naming)}, by {label(slopes.by, naming)}", 2
    )
    yield estimate_table(
        titled(slopes.by, naming),
        slopes.levels,
        slopes.slopes.rows(),
        estimator.request.level,
        footnote=tangent or None,
    )


def hypothesis_blocks(estimator: Estimator, asked: Hypothesis) -> Iterator[Block]:
    test, level = asked.test, estimator.request.level
    subject = "it" if len(asked.equations) == 1 else "them, taken together"
    yield Heading("Hypothesis", 2)
    yield estimate_table("Left side minus right", asked.equations, asked.differences.rows(), level)
    if test.p_value >= 0:
        evidence = "evidence" if test.p_value < 1 - level else "no clear evidence"
        yield Paragraph(f"There is {evidence} against {subject}: {f_phrase(test)}.")
    else:
        yield Paragraph(f"These standard errors cannot test {subject}.")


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
        [name, fixed(beta, 3), fixed(shares[column], 3) if column in shares else ""]
        for column, name, beta in zip(columns, names, sizes.standardised, strict=True)
        if column
    ]
    yield Heading("Effect sizes", 2)
    yield Table(
        ["Term", "Standardised", "Partial η²"],
        rows,
        "lrr",
        footnote="A standardised coefficient is in SDs of the outcome per SD of its column. "
        "Partial η² is the whole term's share of the variation that the other terms leave.",
    )
    if sizes.press >= 0:
        yield Paragraph(
            f"Predicted R² = {fixed(sizes.predicted_r_squared, 3)}, when each row is predicted "
            f"from the others (PRESS = {number(sizes.press)})."
        )


def comparison_document(result: Comparison) -> Document:
    fits = [model.fit for model in result.models]
    rows = [
        [
            str(index),
            f"{fit.df_residual:,}",
            number(fit.rss),
            fixed(fit.adj_r_squared, 3),
            fixed(fit.aic, 1),
        ]
        + ([str(test.df), fixed(test.statistic, 2), p_value(test.p_value)] if test else [])
        for index, (fit, test) in enumerate(result.models, start=1)
    ]
    blocks: list[Block] = [
        Table(
            [], [[f"Model {k}", fit.request.formula or ""] for k, fit in enumerate(fits, 1)], "ll"
        ),
        Table(
            ["Model", "Residual df", "RSS", "Adjusted R²", "AIC", "df", "F", "p"],
            rows,
            "lrrrrrrr",
            footnote=f"Every model uses the same {fits[0].n:,} rows. Each F test is against the "
            f"model above.{_robust_tests(result)}",
        ),
        Paragraph(" ".join(_comparison_findings(result))),
    ]
    return Document("Comparison of models", [*blocks, *notes_section(result.notes)])


def _robust_tests(result: Comparison) -> str:
    request = result.request
    dfs = listing(dict.fromkeys(brief(test.df_residual, 3) for _, test in result.models if test))
    if not dfs or (
        request.se in (None, "classical") and not request.cluster and not request.sampling_weights
    ):
        return ""
    errors = f"errors clustered by {request.cluster}" if request.cluster else "robust errors"
    return f" It is a Wald test with {errors}, on {dfs} degrees of freedom, and not from the RSS."


def _comparison_findings(result: Comparison) -> Iterator[str]:
    fits = [model.fit for model in result.models]
    for index, (fit, test) in enumerate(result.models):
        if test and test.p_value >= 0:
            grew = fit.df_residual < fits[index - 1].df_residual
            larger, smaller = (index + 1, index) if grew else (index, index + 1)
            evidence = (
                "evidence" if test.p_value < 1 - result.request.level else "no clear evidence"
            )
            yield f"There is {evidence} that model {larger} fits better than model {smaller}."
    ranked = sorted((fit.aic, index) for index, fit in enumerate(fits, 1) if math.isfinite(fit.aic))
    if len(ranked) > 1:
        close = ranked[1][0] - ranked[0][0] < 2
        rival = f", though model {ranked[1][1]} is within 2 of it" if close else ""
        yield f"Model {ranked[0][1]} has the lowest (best) AIC{rival}."
