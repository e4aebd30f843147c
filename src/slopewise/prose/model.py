"""The parts of a page that any model of a mean has: its equation, table and meaning."""

import math
from collections.abc import Iterator, Sequence

from slopewise.design.design import Design
from slopewise.design.naming import Naming
from slopewise.document.blocks import (
    Block,
    Bullets,
    Equation,
    Paragraph,
    Table,
)
from slopewise.document.maths import maths, signed_sum
from slopewise.document.numbers import brief
from slopewise.effects.answers import Answers
from slopewise.effects.covariates import predictors_of
from slopewise.effects.model import MeanModel
from slopewise.formula.syntax import names_in, spell
from slopewise.notes import counted, listing
from slopewise.prose.labels import column_labels, equation_terms, label
from slopewise.prose.meaning import (
    MOST_IN_A_SENTENCE,
    association_text,
    effects_table,
    exposure_text,
    finding,
    intercept_text,
)
from slopewise.prose.predictions import at_example
from slopewise.prose.tables import estimate_table
from slopewise.prose.wording import Wording

_MOST_IN_TITLE = 4

_LONGEST_EQUATION = 16


def equation_blocks(design: Design, coefficients: Sequence[float]) -> Iterator[Block]:
    """Nothing for a long model, whose table says it better."""
    pairs = [
        (b, x)
        for b, x in zip(coefficients, equation_terms(design), strict=True)
        if not math.isnan(b)
    ]
    if len(pairs) <= _LONGEST_EQUATION:
        digits = _digits_needed(design)
        terms = [(brief(value, digits), name) for value, name in pairs]
        terms += [("1", spell(offset)) for offset in design.terms.offsets]
        outcome = label(design.terms.outcome, Naming())
        yield Equation([maths("hat({y}) = {line}", y=outcome, line=signed_sum(terms))])


def _digits_needed(design: Design) -> int:
    """Terms that cancel, as a year's and the intercept do, need more figures to stay usable."""
    offsets = [max(-low, high) / (high - low) for low, high in design.ranges.values() if high > low]
    degree = max((sum(p.values()) for p in design.layout.rounding(()).powers), default=1)
    return min(15, 4 + round(degree * math.log10(max([1, *offsets])) - 0.49))


def coefficient_table(model: MeanModel) -> Table:
    names, level = column_labels(model.fit.design), model.request.level
    return estimate_table(
        "Term", names, model.coefficients.rows(), level, footnote=model.errors_note
    )


def meaning_blocks(answers: Answers[MeanModel]) -> Iterator[Block]:
    """Each predictor that the finding did not already spell out, and the intercept."""
    model = answers.model
    words, found = Wording(model.fit.design, answers.request.level), answers.associations
    items = []
    if answers.exposure and answers.exposure.adjustments:
        others = listing(map(words.name, answers.exposure.adjustments))
        items.append(
            f"The other terms ({others}) are adjustments. Their coefficients answer no question of "
            "their own, since each would need its own adjustments."
        )
        asked = {name.casefold() for name, _ in (*answers.request.per, *answers.request.expect)}
        found = [
            one for one in found if asked & set(map(str.casefold, names_in(one.predictor.node)))
        ]
        found = [one for one in found if one.predictor != answers.exposure.adjusted.predictor]
        items += [association_text(words, one) for one in found]
    elif len(found) > 1:
        yield Paragraph(
            "Each comparison holds the other predictors fixed. These are associations, not causes."
        )
        items += [association_text(words, one) for one in found]
    if found and not answers.exposure and (intercept := intercept_text(model)):
        items.append(intercept)
    if len(answers.associations) <= 1 and not answers.prediction:
        example = at_example(model.fit.design)
        items.append(
            f"To predict, add {example}" if example.value else "The intercept is the mean."
        )
    if items:
        yield Bullets(items)
    tabled = [(one, "") for one in found if one.moderator or one.form == "curve"]
    if answers.exposure and answers.exposure.adjustments:
        tabled = [
            (answers.exposure.adjusted, ", adjusted"),
            (answers.exposure.crude, ", crude"),
            *tabled,
        ]
    for one, kind in tabled:
        if len(one.effects) > MOST_IN_A_SENTENCE:
            yield effects_table(words, one, f"By {words.name(one.predictor.node)}{kind}")


def finding_text(answers: Answers[MeanModel]) -> str:
    model = answers.model
    if answers.exposure:
        return exposure_text(Wording(model.fit.design, answers.request.level), answers.exposure)
    return finding(model, answers.associations, len(predictors_of(model.fit)))


def report_title(answers: Answers[MeanModel]) -> str:
    fit = answers.model.fit
    words = Wording(fit.design, answers.request.level)
    predictors = [answers.exposure.adjusted.predictor] if answers.exposure else predictors_of(fit)
    names = listing(words.name(predictor.node) for predictor in predictors)
    if len(predictors) > _MOST_IN_TITLE:
        names = counted(len(predictors), "predictor")
    return f"Linear regression of {words.outcome} on {names}" if names else f"Mean {words.outcome}"
