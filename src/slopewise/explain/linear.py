"""A linear fit as people read it, in the order of the four modelling steps."""

import math
from collections.abc import Iterator, Sequence

from slopewise.design.design import Design
from slopewise.design.naming import Naming
from slopewise.diagnostics.checks import Checks
from slopewise.document.blocks import (
    Block,
    Bullets,
    Document,
    Equation,
    Heading,
    Paragraph,
    Table,
)
from slopewise.document.maths import maths, signed_sum
from slopewise.document.numbers import brief
from slopewise.explain.checks import check_blocks, check_headline
from slopewise.explain.labels import column_labels, equation_terms, label
from slopewise.explain.meaning import (
    MOST_IN_A_SENTENCE,
    association_text,
    effects_table,
    error_text,
    exposure_text,
    finding,
    fit_text,
    intercept_text,
)
from slopewise.explain.phrases import finding_paragraph, model_title
from slopewise.explain.questions import asked_blocks
from slopewise.explain.tables import estimate_table, notes_section
from slopewise.explain.wording import Wording
from slopewise.formula.syntax import names_in, spell
from slopewise.inference.answers import Answers
from slopewise.inference.effects import predictors_of
from slopewise.inference.estimator import Estimator
from slopewise.inference.robust import newey_west_lags
from slopewise.notes import counted, listing

_LONGEST_EQUATION = 16


def fit_document(answers: Answers, checks: Checks | None = None) -> Document:
    estimator = answers.estimator
    blocks: list[Block] = [
        *lead_blocks(answers, checks),
        Heading("1. The model for the mean"),
        *equation_blocks(estimator.fit.design, estimator.coefficients.estimate.tolist()),
        coefficient_table(estimator),
        Heading("2. The error"),
        Paragraph(error_text(estimator)),
    ]
    evaluation = [Paragraph(text)] if (text := fit_text(estimator)) else []
    if evaluation or checks:
        blocks += [Heading("3. The fit"), *evaluation, *(check_blocks(checks) if checks else ())]
    blocks += [
        Heading("4. Estimates and predictions"),
        *meaning_blocks(answers),
        *asked_blocks(answers),
    ]
    notes = answers.notes + (checks.notes if checks else ())
    return Document(title(estimator), [*blocks, *notes_section(notes)])


def title(estimator: Estimator) -> str:
    return model_title("Linear regression", estimator.request.formula or "y ~ x", estimator.fit.n)


def lead_blocks(answers: Answers, checks: Checks | None) -> Iterator[Block]:
    """The finding, and whether the checks put it in doubt."""
    estimator = answers.estimator
    if answers.exposure:
        text = exposure_text(Wording(estimator.fit.design, answers.request.level), answers.exposure)
    else:
        text = finding(estimator, answers.associations, len(predictors_of(estimator.fit)))
    yield finding_paragraph(text, check_headline(checks) if checks else "")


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


def coefficient_table(estimator: Estimator) -> Table:
    names, level = column_labels(estimator.fit.design), estimator.request.level
    return estimate_table(
        "Term", names, estimator.coefficients.rows(), level, footnote=errors_text(estimator)
    )


def errors_text(estimator: Estimator) -> str | None:
    """Which standard errors these are, unless they are the classical ones."""
    covariance, request = estimator.covariance, estimator.request
    if covariance.clusters:
        df = "Satterthwaite's" if covariance.satterthwaite else f"{covariance.df:,.0f}"
        clusters = f"{covariance.clusters:,} clusters of {request.cluster}"
        return f"Standard errors allow for {clusters} ({covariance.kind}, {df} degrees of freedom)."
    if covariance.kind == "HAC":
        lags = counted(newey_west_lags(estimator.fit.n), "lag")
        return f"Standard errors are Newey–West, in order of {request.order}, with {lags}."
    return (
        None
        if covariance.meat is None
        else f"Standard errors allow for unequal variance ({covariance.kind})."
    )


def meaning_blocks(answers: Answers) -> Iterator[Block]:
    """Each predictor that the finding did not already spell out, and the intercept."""
    estimator = answers.estimator
    words, found = Wording(estimator.fit.design, answers.request.level), answers.associations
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
    if found and not answers.exposure and (intercept := intercept_text(estimator)):
        items.append(intercept)
    if len(answers.associations) <= 1 and not answers.prediction:
        example = ",".join(f"{name}=..." for name in estimator.fit.design.predictors)
        items.append(f"To predict, add --at {example}" if example else "The intercept is the mean.")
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
