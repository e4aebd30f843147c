"""A problem in multiple regression: its questions, and their answers from sums of squares."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np

from slopewise.analyses.linear.answers import FitAnswers
from slopewise.analyses.linear.steps.lines import Quantity, estimate, line, statistic, total
from slopewise.analyses.linear.steps.sums import about_the_means
from slopewise.analyses.linear.steps.t_tests import f_tail
from slopewise.analyses.linear.steps.worked_fit import WorkedFit
from slopewise.analyses.teaching.exercises import Problem
from slopewise.document.blocks import Block, Equation, Heading, Paragraph
from slopewise.document.numbers import brief, fixed, percent
from slopewise.notes import listing
from slopewise.numerics.exact import Fractions
from slopewise.prose.meaning import association_text
from slopewise.prose.tables import f_phrase
from slopewise.prose.wording import Wording, with_unit

SUBSCRIPTS = str.maketrans("12", "₁₂")
# Each column's subscript, and its place in the totals.
_PLACES = {"1": 1, "2": 2, "y": -1}
_NAMES = {"1": "x_1", "2": "x_2", "y": "y"}
_PAIRS = list(combinations_with_replacement(_PLACES, 2))


def questions(problem: Problem) -> list[str]:
    x1, x2, y = problem.measures.values()
    at1, at2 = (with_unit(str(at), x.unit) for at, x in zip(problem.at, (x1, x2), strict=True))
    return [
        "Find the three means, and the six sums of squares and products about them.",
        "Solve the normal equations, and write down the least-squares equation.",
        f"Say what the coefficient of {x1.name} means, in the units of the problem.",
        "Find SSE, and estimate the SD of the errors. Find R² and adjusted R².",
        "Test, at the 5% level, whether both slopes are 0.",
        f"By a partial F test at the 5% level, does {x2.name} add to a model that has {x1.name}?",
        f"Predict {y.name} where {x1.name} is {at1} and {x2.name} is {at2}.",
    ]


def given_sums(problem: Problem) -> Equation:
    columns = np.array([[1] * len(problem.y), *problem.xs, problem.y], dtype=object)
    return Equation([one.stated() for one in _sums(columns @ columns.T).values()])


def short_answers(problem: Problem, found: FitAnswers) -> list[str]:
    estimator, answers, unit = found.estimator, found.general, problem.setting.y.unit
    fit, worked = estimator.fit, WorkedFit.of(estimator.fit)
    means = listing(brief(float(worked.totals.mean(at)), 10) for at in _PLACES.values())
    squares = ", ".join(
        f"SS{key.translate(SUBSCRIPTS)} = {ss.text()}" for key, ss in _squares(worked).items()
    )
    first, *slopes = map(float, worked.coefficients)
    terms = "".join(
        f" {'+' if slope > 0 else '−'} {brief(abs(slope), 10)}x{subscript}"
        for slope, subscript in zip(slopes, "₁₂", strict=True)
    )
    overall, added = estimator.overall, estimator.test_terms([1])
    meaning = association_text(Wording(fit.design, answers.request.level), answers.associations[0])
    assert answers.prediction is not None
    return [
        f"The means of x₁, x₂ and y are {means}. {squares}.",
        f"ŷ = {brief(first, 10)}{terms}",
        f"{meaning} That is with {problem.setting.second.name} held fixed.",
        f"SSE = {brief(float(worked.sse), 10)}, and s = {with_unit(brief(fit.sigma), unit)}. "
        f"R² = {fixed(fit.r_squared, 3)}, or {percent(fit.r_squared)} of the variation, and "
        f"adjusted R² = {fixed(fit.adj_r_squared, 3)}.",
        f"{f_phrase(overall)}. {verdict(overall.p_value)} the hypothesis that both are 0.",
        f"{f_phrase(added)}. {verdict(added.p_value)} the hypothesis that it adds nothing.",
        f"{with_unit(brief(answers.prediction.table['fit'][0], 8), unit)}.",
    ]


def verdict(p_value: float) -> str:
    return "Reject" if p_value < 0.05 else "Do not reject"


def working_blocks(found: FitAnswers) -> Iterator[Block]:
    """What the general worked solution, which uses matrices, does not show."""
    fit, added = WorkedFit.of(found.estimator.fit), found.estimator.test_terms([1])
    known = {f"s{key}": ss for key, ss in _squares(fit).items()}
    known |= {f"b{at}": estimate(f"hat(β)_{at}", b) for at, b in enumerate(fit.coefficients)}
    sums, worked = _sums(fit.totals.products), []
    for key, symbol in {"1": "bar(x)_1", "2": "bar(x)_2", "y": "bar(y)"}.items():
        known[f"m{key}"] = mean = estimate(symbol, fit.totals.mean(_PLACES[key]))
        worked.append(line(mean, "{a} / {n}", a=sums[key], n=sums["n"]))
    for (a, b), ss in zip(_PAIRS, _squares(fit).values(), strict=True):
        worked.append(about_the_means(ss, sums[a + b], sums[a], sums[b], sums["n"]))
    yield Heading("The means, and the sums of squares and products")
    yield Equation(worked)
    below = " / ({s11} * {s22} - {s12}^2)"
    yield Heading("The coefficients, from the sums of squares")
    yield Equation(
        [
            line(known["b1"], "({s22} * {s1y} - {s12} * {s2y})" + below, **known),
            line(known["b2"], "({s11} * {s2y} - {s12} * {s1y})" + below, **known),
            line(known["b0"], "{my} - {b1} * {m1} - {b2} * {m2}", **known),
        ]
    )
    alone = known["syy"].value - known["s1y"].value ** 2 / known["s11"].value
    reduced, full = estimate("SSE_1", alone), estimate("SSE", fit.sse)
    mse, f = estimate("MSE", fit.mse), statistic("F", (alone - fit.sse) / fit.mse)
    yield Heading("The partial F test")
    yield Paragraph("SSE₁ is the sum of squared errors of the line on x₁ alone.")
    yield Equation(
        [
            line(reduced, "{syy} - {s1y}^2 / {s11}", **known),
            line(full, "{syy} - {b1} * {s1y} - {b2} * {s2y}", **known),
            line(mse, "{sse} / ({n} - 3)", sse=full, n=sums["n"]),
            line(f, "({a} - {b}) / {mse}", a=reduced, b=full, mse=mse),
            f_tail(f, 1, fit.df_residual, added.p_value),
        ]
    )
    yield Paragraph("The full solution follows. It reaches the same coefficients by matrices.")


def _squares(fit: WorkedFit) -> dict[str, Quantity]:
    return {
        a + b: total(f'SS_"{a}{b}"', fit.totals.centred(_PLACES[a], _PLACES[b])) for a, b in _PAIRS
    }


def _sums(products: Fractions) -> dict[str, Quantity]:
    """n, then the columns' totals, then their squares' and products', by their subscripts."""
    sums = {"n": total("n", products[0, 0])}
    sums |= {key: total(f"Σ{_NAMES[key]}", products[0, at]) for key, at in _PLACES.items()}
    for a, b in _PAIRS:
        product = f"{_NAMES[a]}^2" if a == b else f"{_NAMES[a]} {_NAMES[b]}"
        sums[a + b] = total(f"Σ{product}", products[_PLACES[a], _PLACES[b]])
    return sums
