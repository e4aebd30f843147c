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
from slopewise.effects.associations import Association, Exposure
from slopewise.effects.covariates import predictors_of
from slopewise.effects.estimates import exists
from slopewise.effects.model import MeanModel
from slopewise.formula.syntax import names_in, spell
from slopewise.notes import counted, listing
from slopewise.prose.labels import basis_phrases, column_labels, equation_terms, label
from slopewise.prose.meaning import (
    MOST_IN_A_SENTENCE,
    association_text,
    effects_table,
    intercept_text,
)
from slopewise.prose.predictions import at_example
from slopewise.prose.sides import sides_note
from slopewise.prose.tables import estimate_table
from slopewise.prose.wording import Wording

_MOST_IN_TITLE = 4

_LONGEST_EQUATION = 16


def equation_blocks(design: Design, coefficients: Sequence[float]) -> Iterator[Block]:
    """Nothing for a long model, whose table says it better. A basis is told of in words."""
    if bases := list(basis_phrases(design)):
        yield Paragraph(
            f"The model takes {listing(bases)}. Such a curve's coefficients mean nothing one by "
            "one, so there is no equation to read: go by its comparisons and its figure."
        )
        return
    names = equation_terms(design)
    pairs = [(b, x) for b, x in zip(coefficients, names, strict=True) if exists(b)]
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
    footnote = f"{sides_note(model)} {model.errors_note or ''}".strip() or None
    return estimate_table("Term", names, model.coefficients.rows(), level, footnote=footnote)


def meaning_blocks(answers: Answers[MeanModel], finding: str = "") -> Iterator[Block]:
    """Each predictor that the `finding` did not already spell out, and the intercept."""
    model, exposure = answers.model, answers.exposure
    words, found = Wording(model.fit.design, answers.request.level), answers.associations
    items, tabled = list[str](), []
    if exposure and exposure.adjustments:
        found = _asked_about(answers)
        items += _exposure_texts(words, exposure, finding)
        tabled += [(exposure.adjusted, ", adjusted"), (exposure.crude, ", crude")]
    elif len(found) > 1:
        yield Paragraph(
            "Each comparison holds the other predictors fixed. These are associations, not causes, "
            "and no p-value here is adjusted for multiple comparisons."
        )
    items += [text for one in found if (text := association_text(words, one)) not in finding]
    if found and not exposure and (intercept := intercept_text(model)):
        items.append(intercept)
    if len(answers.associations) <= 1 and not answers.prediction:
        example = at_example(model.fit.design)
        items.append(
            f"To predict, add {example}" if example.value else "The intercept is the mean."
        )
    if items:
        yield Bullets(items)
    # The table of coefficients has a factor's comparisons already, if they are its own rows.
    tabled += [
        (one, "") for one in found if one.moderator or one.averaged_over or one.form == "curve"
    ]
    for one, kind in tabled:
        if len(one.effects) > MOST_IN_A_SENTENCE:
            yield effects_table(words, one, f"By {words.name(one.predictor.node)}{kind}")


def report_title(answers: Answers[MeanModel]) -> str:
    fit = answers.model.fit
    words = Wording(fit.design, answers.request.level)
    predictors = [answers.exposure.adjusted.predictor] if answers.exposure else predictors_of(fit)
    names = listing(words.name(predictor.node) for predictor in predictors)
    if len(predictors) > _MOST_IN_TITLE:
        names = counted(len(predictors), "predictor")
    return f"Linear regression of {words.outcome} on {names}" if names else f"Mean {words.outcome}"


def _asked_about(answers: Answers[MeanModel]) -> list[Association]:
    """The adjustments that were given a step or an expected sign."""
    request, exposure = answers.request, answers.exposure
    asked = {name.casefold() for name, _ in (*request.per, *request.expect)}
    return [
        one
        for one in answers.associations
        if asked & set(map(str.casefold, names_in(one.predictor.node)))
        and not (exposure and one.predictor == exposure.adjusted.predictor)
    ]


def _exposure_texts(words: Wording, exposure: Exposure, finding: str) -> Iterator[str]:
    others = listing(map(words.name, exposure.adjustments))
    if (adjusted := association_text(words, exposure.adjusted))[1:] not in finding:
        yield f"Adjusted: {adjusted}"
    yield f"Crude, with no adjustment: {association_text(words, exposure.crude)}"
    yield (
        f"The other terms ({others}) are adjustments. Their coefficients answer no question of "
        "their own, since each would need its own adjustments."
    )
