"""The answers to the questions that any model of a mean takes."""

from collections.abc import Iterator
from dataclasses import replace

from slopewise.document.blocks import Block, Heading, Paragraph, Table
from slopewise.document.numbers import brief, fixed, number, p_equals
from slopewise.effects.answers import Answers
from slopewise.effects.calibration import Calibration
from slopewise.effects.estimates import exists
from slopewise.effects.hypotheses import Hypothesis
from slopewise.effects.inverse import Inverse
from slopewise.effects.means import Means, Slopes
from slopewise.effects.model import MeanModel
from slopewise.effects.prediction import Predicted
from slopewise.formula.logarithms import logarithm
from slopewise.prose.calibration import calibration_blocks
from slopewise.prose.inverse import inverse_blocks
from slopewise.prose.labels import label, titled
from slopewise.prose.predictions import prediction_blocks
from slopewise.prose.sides import hypothesis_claim
from slopewise.prose.tables import estimate_table, f_phrase, level_name
from slopewise.prose.wording import Wording


def means_blocks(model: MeanModel, means: Means) -> Iterator[Block]:
    design, level = model.fit.design, model.request.level
    factor = label(means.factor, design.naming)
    how = (
        "Other factors' levels count equally, and numbers are at their means."
        if means.balanced
        else "Each is the mean prediction if every row of the sample had that level."
    )
    words, what = Wording(design, level), f"mean {titled(design.terms.outcome, design.naming)}"
    what = words.mean.removeprefix("the ") if words.is_probability else what
    yield Heading(f"Adjusted {what} by {factor}", 2)
    yield estimate_table(factor, means.levels, means.means.rows(), level, tests=False, footnote=how)
    if means.pairs:
        tukey = "Intervals and p-values are Tukey-adjusted." if len(means.levels) > 2 else None
        names = [f"{later} − {earlier}" for later, earlier in means.pairs]
        table = estimate_table("Difference", names, means.contrasts.rows(), level, footnote=tukey)
        yield replace(table, header=[*table.header[:-1], "Tukey p"]) if tukey else table
    if log := logarithm(design.terms.outcome):
        names = [*means.levels, *(f"{later} ÷ {earlier}" for later, earlier in means.pairs)]
        rows = []
        for name, row in zip(names, [*means.means.rows(), *means.contrasts.rows()], strict=True):
            ends = (row.estimate, row.conf_low, row.conf_high)
            value, low, high = (number(log.base ** min(end, 300), 3) for end in ends)
            rows.append([name, value, f"{low} to {high}"])
        caption = f"Geometric mean {titled(log.inner, design.naming)}, and ratios"
        yield Table([factor, "Estimate", level_name(level)], rows, "lrr", caption)


def slopes_blocks(model: MeanModel, slopes: Slopes) -> Iterator[Block]:
    naming = model.fit.design.naming
    of = label(slopes.of, naming)
    remarks = ["The model forces one slope: see the notes."] if slopes.notes else []
    if slopes.at is not None:
        remarks.append(
            f"The model is curved in {of}, so these are the slopes at its mean, {brief(slopes.at)}."
        )
    yield Heading(
        f"Slope per unit of {titled(slopes.of, naming)}, by {label(slopes.by, naming)}", 2
    )
    yield estimate_table(
        titled(slopes.by, naming),
        slopes.levels,
        slopes.slopes.rows(),
        model.request.level,
        footnote=" ".join(remarks) or None,
    )


def hypothesis_blocks(model: MeanModel, asked: Hypothesis) -> Iterator[Block]:
    test, level = asked.test, model.request.level
    subject = "it" if len(asked.equations) == 1 else "them, taken together"
    yield Heading("Hypothesis", 2)
    yield estimate_table("Left side minus right", asked.equations, asked.differences.rows(), level)
    if exists(test.p_value):
        evidence = "evidence" if test.p_value < 1 - level else "no clear evidence"
        claim = f"against {subject}: {f_phrase(test)}"
        if alternative := model.request.alternative:
            row = asked.differences[0]
            t = f"t({brief(row.df, 3)}) = {fixed(row.statistic, 2)}"
            claim = (
                f"that {hypothesis_claim(asked.equations[0], alternative)}: "
                f"{t}, one-sided {p_equals(test.p_value)}"
            )
        yield Paragraph(f"There is {evidence} {claim}.")
    else:
        yield Paragraph(f"These standard errors cannot test {subject}.")


def comparing_blocks(answers: Answers[MeanModel]) -> Iterator[Block]:
    """Adjusted means, simple slopes and a hypothesis, as far as they were asked for."""
    if answers.means:
        yield from means_blocks(answers.model, answers.means)
    if answers.slopes:
        yield from slopes_blocks(answers.model, answers.slopes)
    if answers.hypothesis:
        yield from hypothesis_blocks(answers.model, answers.hypothesis)


def predicting_blocks(
    prediction: Predicted | None,
    inverse: Inverse | None = None,
    calibration: Calibration | None = None,
) -> Iterator[Block]:
    if prediction:
        yield Heading("Prediction", 2, key="prediction")
        yield from prediction_blocks(prediction)
    if inverse:
        yield from inverse_blocks(inverse)
    if calibration:
        yield from calibration_blocks(calibration)
