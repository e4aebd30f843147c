"""Step 4: a prediction, with the interval for the mean and that for one individual."""

from collections.abc import Iterator

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.steps.lines import (
    Quantity,
    dot_product,
    estimate,
    line,
    matrix_line,
    numbers_line,
    rough,
    total,
)
from slopewise.analyses.linear.steps.sheet import Sheet
from slopewise.analyses.linear.steps.solution import MOST_WRITTEN_OUT, inverse_cells
from slopewise.analyses.linear.steps.t_tests import critical, critical_line, degrees, t_interval
from slopewise.analyses.linear.steps.working import WorkedPrediction, Working
from slopewise.document.blocks import Block, Equation, Heading, Paragraph
from slopewise.document.maths import Maths, maths, row
from slopewise.effects.answers import Answers
from slopewise.formula.logarithms import logarithm
from slopewise.notes import listing
from slopewise.prose.predictions import prediction_blocks
from slopewise.request.options import split_records


def worked_prediction_blocks(
    sheet: Sheet, working: Working, answers: Answers[Estimator]
) -> Iterator[Block]:
    if answers.prediction is None or (new := working.prediction(answers)) is None:
        return
    design = answers.prediction.design
    yield Heading("A prediction", 2)
    first, *others = split_records(answers.request.at)
    yield Paragraph(f"At {listing((f'{k} = {v}' for k, v in first.items()), most=20)}:")
    value = estimate("hat(y)_0", new.value)
    yield Equation(_value_lines(sheet, new, value, bool(design.terms.offsets)))
    if new.mean:
        error = rough("SE_mean", new.mean.error)
        lines = _error_lines(sheet, working, new, error, "")
        yield Paragraph(
            "The confidence interval (CI) is for the mean of everyone with these values."
        )
        yield Equation([*lines, critical_line(new.mean), t_interval("CI", new.mean, value, error)])
    if new.individual:
        error = rough("SE_one", new.individual.error)
        own = "1 / {w} + " if answers.request.weights else "1 + "
        lines = _error_lines(sheet, working, new, error, own)
        yield Paragraph(
            "The prediction interval (PI) is for one new individual. It is wider, since it adds "
            "that individual's own error."
        )
        yield Equation([*lines, t_interval("PI", new.individual, value, error)])
    if others or logarithm(design.terms.outcome):
        yield from prediction_blocks(answers.prediction)


def _value_lines(sheet: Sheet, new: WorkedPrediction, value: Quantity, offset: bool) -> list[Maths]:
    values = [total("x_0", cell) for cell in new.values[sheet.fit.predictors]]
    extra = {"offset": total("offset", new.offset)}
    ending = " + {offset}" if offset else ""
    if sheet.fit.is_line:
        a, b = sheet.coefficients
        return [line(value, "{a} + {b} * {x}" + ending, a=a, b=b, x=values[1], **extra)]
    template, operands = dot_product(sheet.coefficients, values)
    formula = maths("hat(y)_0 = x_0^T hat(β)" + ending, offset="offset")
    return [
        matrix_line(maths("x_0^T"), [values]),
        numbers_line(value.named(formula), template + ending, **operands, **extra),
    ]


def _error_lines(
    sheet: Sheet, working: Working, new: WorkedPrediction, error: Quantity, own: str
) -> list[Maths]:
    """`own` is the template of an individual's own variance, in units of s². A mean has none."""
    known = {"s": rough("s", working.s), "w": total("w_0", new.weight or 1)}
    if not working.classical:
        if not own or new.mean is None or new.own is None:
            return [error.named(maths("SE_mean = sqrt(x_0^T Var(hat(β)) x_0)")).stated()]
        lines, variance = [], "{s}^2"
        if new.own.df != new.mean.df:
            known |= {"own": critical(new.own).named("t_s"), "t": critical(new.mean)}
            entry = f"for the {degrees(new.own.df)} df of s"
            lines.append(known["own"].named(row(maths("t_s"), entry)).stated())
            variance = "({s} * {own} / {t})^2"
        template = "sqrt(" + variance + (" / {w}" if "{w}" in own else "") + " + {se}^2)"
        return [*lines, line(error, template, se=rough("SE_mean", new.mean.error), **known)]
    if sheet.fit.is_line:
        known |= {"x": total("x_0", new.values[1]), "mean": sheet.mean("x"), "xx": sheet.ss("xx")}
        template = "{s} * sqrt(" + own + "1 / {n} + ({x} - {mean})^2 / {xx})"
        return [line(error, template, n=sheet.size, **known)]
    h = rough("h", sheet.fit.leverage(new.values))
    result = line(error, "{s} * sqrt(" + own + "{h})", h=h, **known)
    return [result] if own else [*_leverage_lines(sheet, new, h), result]


def _leverage_lines(sheet: Sheet, new: WorkedPrediction, h: Quantity) -> Iterator[Maths]:
    """h = x₀ᵀCx₀, by way of u = Cx₀."""
    given = new.values[sheet.fit.predictors]
    values = [total("x_0", cell) for cell in given]
    pairs = zip(sheet.indexes, sheet.fit.inverse @ given, strict=True)
    u = [rough(f"u_{index}", cell, 6) for index, cell in pairs]
    yield matrix_line(maths("u = C x_0"), [[cell] for cell in u])
    if len(u) <= MOST_WRITTEN_OUT:
        for cell, cells in zip(u, inverse_cells(sheet), strict=True):
            template, operands = dot_product(cells, values)
            yield numbers_line(cell, template, **operands)
    template, operands = dot_product(u, values)
    yield numbers_line(h.named("h = x_0^T C x_0 = u^T x_0"), template, **operands)
