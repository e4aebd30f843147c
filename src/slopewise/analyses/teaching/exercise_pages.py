"""A practice problem, and its key."""

from slopewise.analyses.linear.answers import FitAnswers
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.steps.regression import steps_document
from slopewise.analyses.linear.steps.worked_fit import X, Y
from slopewise.analyses.linear.steps.working import Working
from slopewise.analyses.teaching import two_predictors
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
from slopewise.notes import listing
from slopewise.prose.intervals import matched
from slopewise.prose.meaning import association_text, intercept_text
from slopewise.prose.tables import sentence
from slopewise.prose.wording import Wording, with_unit

INVENTED = Paragraph((Strong("Invented data."), " These numbers come from no real study."))
_SUMS = {"n": "n", "x": "Σx", "y": "Σy", "xx": "Σx^2", "yy": "Σy^2", "xy": "Σxy"}


def subject(problem: Problem) -> str:
    *xs, y = problem.measures.values()
    return listing(one.name for one in (y, *xs))


def problem_document(seed: int | None, problem: Problem) -> Document:
    return Document(f"Exercise {seed}: {subject(problem)}", problem_blocks(problem, depth=1))


def key_document(seed: int | None, problem: Problem, found: FitAnswers) -> Document:
    answers: list[Block] = [INVENTED, Heading("Answers"), answer_table(problem, found)]
    return Document(f"Key to exercise {seed}", [*answers, *working_blocks(problem, found)])


def problem_blocks(problem: Problem, depth: int) -> list[Block]:
    """`depth` is the level of its heading."""
    recorded = listing(
        f"{one.name} ({name.translate(two_predictors.SUBSCRIPTS)}, in {one.unit})"
        for name, one in problem.measures.items()
    )
    story = f"A study records {recorded} for {len(problem.y)} {problem.setting.subjects}."
    questions = _questions(problem) if problem.is_line else two_predictors.questions(problem)
    return [
        INVENTED,
        Paragraph(story),
        _sums(problem) if problem.given == "sums" else _rows(problem),
        Heading("Questions", depth),
        _lettered(questions),
    ]


def answer_table(problem: Problem, found: FitAnswers) -> Table:
    if problem.is_line:
        return _lettered(_short_answers(problem, found.general))
    return _lettered(two_predictors.short_answers(problem, found))


def working_blocks(problem: Problem, found: FitAnswers) -> list[Block]:
    own = () if problem.is_line else two_predictors.working_blocks(found)
    return [*own, *steps_document(found, derivation=False).blocks]


def _questions(problem: Problem) -> list[str]:
    x, y = problem.measures.values()
    return [
        "Find the two means, and the sums of squares and products SSxx, SSyy and SSxy.",
        "Find the least-squares line.",
        "Say what the slope means, in the units of the problem. Does the intercept mean anything?",
        "Find SSE, and estimate the SD of the errors.",
        "Test, at the 5% level, whether the slope is 0. Give its 95% confidence interval.",
        "Find r and r², and say what r² means.",
        f"Predict {y.name} where {x.name} is {with_unit(str(problem.at[0]), x.unit)}. Give 95% "
        "intervals for the mean there, and for one individual.",
    ]


def _sums(problem: Problem) -> Equation:
    if not problem.is_line:
        return two_predictors.given_sums(problem)
    sums = problem.sums.items()
    return Equation([maths(_SUMS[key] + " = {}", brief(float(v), 12)) for key, v in sums])


def _rows(problem: Problem) -> Table:
    header = [f"{sentence(one.name)} ({one.unit})" for one in problem.measures.values()]
    rows = enumerate(zip(*problem.xs, problem.y, strict=True), 1)
    cells = [[str(at), *map(str, values)] for at, values in rows]
    return Table(["Row", *header], cells, "l" + "r" * len(header))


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
    new = answers.prediction.table.row(0, named=True)
    limits = (new[key] for key in ("conf_low", "conf_high", "pred_low", "pred_high"))
    mean_low, mean_high, one_low, one_high = matched(*limits, error=10 * new["std_error"])
    low, high = matched(slope.conf_low, slope.conf_high, error=10 * slope.std_error)
    sign = "+" if slope.estimate > 0 else "−"
    verdict = two_predictors.verdict(slope.p_value)
    return [
        f"Mean x = {mean_x}, mean y = {mean_y}, SSxx = {xx}, SSyy = {yy}, SSxy = {xy}.",
        f"ŷ = {brief(round(intercept.estimate, 8), 10)} {sign} {brief(abs(slope.estimate), 10)}x",
        f"{association_text(words, answers.associations[0])} {intercept_text(estimator)}",
        f"SSE = {brief(fit.rss, 10)}, and s = {with_unit(brief(fit.sigma), unit)}.",
        f"t = {fixed(slope.statistic, 2)} on {fit.df_residual} degrees of freedom, "
        f"{p_equals(slope.p_value)}. {verdict} a slope of 0. The interval is {low} to {high}.",
        f"r = {fixed(float(totals.r), 3)} and r² = {fixed(fit.r_squared, 3)}: the line accounts "
        f"for {percent(fit.r_squared)} of the variation in {problem.setting.y.name}.",
        f"{with_unit(brief(new['fit'], 8), unit)}. For the mean, {mean_low} to {mean_high}. "
        f"For one individual, {one_low} to {one_high}.",
    ]
