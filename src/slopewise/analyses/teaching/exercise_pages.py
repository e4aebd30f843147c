"""A practice problem, and its key."""

from slopewise.analyses.linear.answers import FitAnswers
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.steps.regression import steps_document
from slopewise.analyses.linear.steps.worked_fit import X, Y
from slopewise.analyses.linear.steps.working import Working
from slopewise.analyses.teaching.exercises import Problem
from slopewise.document.blocks import (
    Block,
    Document,
    Equation,
    Heading,
    Paragraph,
    Strong,
    Table,
    Text,
)
from slopewise.document.maths import maths
from slopewise.document.numbers import brief, fixed, p_equals, percent
from slopewise.effects.answers import Answers
from slopewise.prose.meaning import association_text, intercept_text
from slopewise.prose.tables import sentence
from slopewise.prose.wording import Wording, with_unit

_INVENTED = Paragraph((Strong("Invented data."), " These numbers come from no real study."))
_SUMS = {"n": "n", "x": "Σx", "y": "Σy", "xx": "Σx^2", "yy": "Σy^2", "xy": "Σxy"}


def problem_document(problem: Problem) -> Document:
    x, y = problem.setting.x, problem.setting.y
    story = (
        f"A study records {x.name} (x, in {x.unit}) and {y.name} (y, in {y.unit}) for "
        f"{len(problem.x)} {problem.setting.subjects}."
    )
    questions = [
        "Find the two means, and the sums of squares and products SSxx, SSyy and SSxy.",
        "Find the least-squares line.",
        "Say what the slope means, in the units of the problem. Does the intercept mean anything?",
        "Find SSE, and estimate the SD of the errors.",
        "Test, at the 5% level, whether the slope is 0. Give its 95% confidence interval.",
        "Find r and r², and say what r² means.",
        f"Predict {y.name} where {x.name} is {with_unit(str(problem.at), x.unit)}. Give 95% "
        "intervals for the mean there, and for one individual.",
    ]
    blocks = [
        _INVENTED,
        Paragraph(story),
        _data(problem),
        Heading("Questions"),
        _lettered(questions),
    ]
    return Document(f"Exercise {problem.request.seed}: {y.name} and {x.name}", blocks)


def key_document(problem: Problem, found: FitAnswers) -> Document:
    blocks = [
        _INVENTED,
        Heading("Answers"),
        _lettered(_short_answers(problem, found.general)),
        *steps_document(found, derivation=False).blocks,
    ]
    return Document(f"Key to exercise {problem.request.seed}", blocks)


def _data(problem: Problem) -> Block:
    if problem.request.given == "sums":
        sums = problem.sums.items()
        return Equation([maths(_SUMS[key] + " = {}", brief(float(v), 12)) for key, v in sums])
    header = [
        f"{sentence(one.name)} ({one.unit})" for one in (problem.setting.x, problem.setting.y)
    ]
    pairs = enumerate(zip(problem.x, problem.y, strict=True), 1)
    return Table(["Row", *header], [[str(at), str(x), str(y)] for at, (x, y) in pairs], "lrr")


def _lettered(items: list[str]) -> Table:
    rows: list[list[Text]] = [[f"({chr(ord('a') + at)})", item] for at, item in enumerate(items)]
    return Table([], rows, "ll")


def _short_answers(problem: Problem, answers: Answers[Estimator]) -> list[str]:
    estimator, unit = answers.model, problem.setting.y.unit
    totals, (intercept, slope) = Working.of(estimator).fit.totals, estimator.coefficients.rows()
    fit, words = estimator.fit, Wording(estimator.fit.design, answers.request.level)
    mean_x, mean_y = (brief(float(totals.mean(at)), 10) for at in (X, Y))
    xx, yy, xy = (brief(float(totals.centred(*at)), 10) for at in ((X, X), (Y, Y), (X, Y)))
    assert answers.prediction is not None
    new = {
        key: brief(value, 4)
        for key, value in answers.prediction.table[:, 2:8].row(0, named=True).items()
    }
    sign = "+" if slope.estimate > 0 else "−"
    verdict = "Reject" if slope.p_value < 0.05 else "Do not reject"
    return [
        f"Mean x = {mean_x}, mean y = {mean_y}, SSxx = {xx}, SSyy = {yy}, SSxy = {xy}.",
        f"ŷ = {brief(round(intercept.estimate, 8), 10)} {sign} {brief(abs(slope.estimate), 10)}x",
        f"{association_text(words, answers.associations[0])} {intercept_text(estimator)}",
        f"SSE = {brief(fit.rss, 10)}, and s = {with_unit(brief(fit.sigma), unit)}.",
        f"t = {fixed(slope.statistic, 2)} on {fit.df_residual} degrees of freedom, "
        f"{p_equals(slope.p_value)}. {verdict} a slope of 0. The interval is "
        f"{brief(slope.conf_low, 3)} to {brief(slope.conf_high, 3)}.",
        f"r = {fixed(float(totals.r), 3)} and r² = {fixed(fit.r_squared, 3)}: the line accounts "
        f"for {percent(fit.r_squared)} of the variation in {problem.setting.y.name}.",
        f"{with_unit(new['fit'], unit)}. For the mean, {new['conf_low']} to {new['conf_high']}. "
        f"For one individual, {new['pred_low']} to {new['pred_high']}.",
    ]
