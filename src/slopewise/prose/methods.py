"""A paper's Methods, in the past tense, as far as models share them."""

from collections.abc import Iterator

from slopewise.design.naming import Naming
from slopewise.design.rows import Weighting
from slopewise.design.selection import Selection
from slopewise.effects.answers import Answers
from slopewise.effects.covariates import predictors_of
from slopewise.effects.model import Fitted, MeanModel, Sampled
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.formula.syntax import Name, spell, unwrapped
from slopewise.notes import listing, rows_named
from slopewise.prose.conditions import condition_text
from slopewise.prose.edits import edit_sentences
from slopewise.prose.labels import basis_phrases, label, term_label, titled
from slopewise.prose.phrases import MOST_LISTED, level_percent
from slopewise.prose.tables import sentence
from slopewise.prose.wording import Wording
from slopewise.request.base import Request
from slopewise.version import VERSION

SOFTWARE = f"The analysis used slopewise {VERSION}."

_WEIGHTS = {
    "weights": "Observations were weighted by {}, taken as the inverse of their variance.",
    "counts": "Each row of the data stood for the number of observations in {}.",
    "sampling_weights": "Observations were weighted by the sampling weights in {}.",
}


def closing_sentence(level: float, alternative: str = "") -> str:
    """`alternative` is what a one-sided test looked for."""
    intervals = f"{level_percent(level)} confidence intervals (CI)"
    if alternative:
        return (
            f"The test that {alternative} was one-sided, as was its interval. Other tests were "
            f"two-sided, with {intervals}. {SOFTWARE}"
        )
    return f"Tests were two-sided, with {intervals}. {SOFTWARE}"


def selection_sentences(request: Request, selection: Selection, naming: Naming) -> Iterator[str]:
    """Every analysis says these alike, so that a study need say them only once."""
    yield from edit_sentences(request, naming)
    if weight := selection.counting.file_weight:
        yield _WEIGHTS["counts"].format(f"{weight}, the SPSS file's weight")
    for name, (node, _) in selection.derived.items():
        yield f"The variable {naming.label(name)} was computed as {spell(node)}."
    if selection.where:
        condition = condition_text(selection.where[0], naming)
        yield f"The analysis was restricted to observations with {condition}."
    if rows := selection.counting.excluded(request.exclude):
        yield f"{sentence(rows_named(rows))} of the data {'were' if rows[1:] else 'was'} excluded."


def data_sentences(fit: Sampled) -> Iterator[str]:
    """How the columns were made and the rows chosen."""
    request, mask = fit.request, fit.design.mask
    if fit.sample is None:
        yield "The line was computed from summary statistics."
    yield from selection_sentences(request, mask.selection, fit.design.naming)
    if fit.tally.dropped:
        yield "Observations with a missing value were left out (a complete-case analysis)."
    yield from weights_sentences(mask.weighting, fit.design.naming)


def weights_sentences(weighting: Weighting | None, naming: Naming) -> Iterator[str]:
    if weighting:
        yield _WEIGHTS[weighting.kind].format(label(weighting.node, naming))


def model_sentences(answers: Answers[MeanModel]) -> Iterator[str]:
    fit = answers.model.fit
    design, words = fit.design, Wording(fit.design, answers.request.level)
    log, naming = logarithm(design.terms.outcome), design.naming
    outcome = titled(before_log(design.terms.outcome), naming)
    outcome = f"the logarithm of {outcome}" if log else outcome
    nodes = [predictor.node for predictor in predictors_of(fit)]
    names = listing((titled(node, naming) for node in nodes), most=MOST_LISTED)
    kind = "multiple" if nodes[1:] else "simple" if fit.rank == 2 else "least-squares"
    if exposure := answers.exposure:
        others = listing((titled(node, naming) for node in exposure.adjustments), most=MOST_LISTED)
        names = titled(exposure.adjusted.predictor.node, naming)
        names += f", with adjustment for {others}" if others else ""
    if nodes:
        yield f"We modelled {outcome} by {kind} linear regression on {names}."
    else:
        yield f"We modelled {outcome} by its mean alone."
    if log:
        yield "Estimates were transformed back, and compare geometric means."
    if words.is_probability:
        yield "The outcome was coded 0 or 1, which makes this a linear probability model."
    if not design.terms.intercept and not fit.spans_constant:
        yield "The model had no intercept."
    for offset in design.terms.offsets:
        yield f"The model had {label(offset, naming)} as an offset."


def coding_sentences(fit: Fitted) -> Iterator[str]:
    design, layout, shapes = fit.design, fit.design.layout, list(basis_phrases(fit.design))
    for variable in layout.variables:
        node = unwrapped(variable.node)
        if log := logarithm(node):
            shapes.append(f"{label(log.inner, design.naming)} as its logarithm")
        elif (
            variable.role == "number" and not isinstance(node, Name) and len(variable.columns) == 1
        ):
            shapes.append(f"{design.naming.label(variable.columns[0])} as {spell(node)}")
    if shapes:
        yield f"The model took {listing(shapes, most=MOST_LISTED)}."
    crossed = [term_label(design, k) for k, term in enumerate(design.terms.terms) if term[1:]]
    if crossed := list(dict.fromkeys(crossed)):
        noun = "interaction" if len(crossed) == 1 else "interactions"
        yield f"It included the {noun} {listing(crossed)}."
    references = [
        f"“{levels[0]}” for {label(variable.node, design.naming)}"
        for variable, levels in zip(layout.variables, layout.levels, strict=True)
        if levels
    ]
    if references:
        were = "categories were" if references[1:] else "category was"
        yield f"The reference {were} {listing(references, most=MOST_LISTED)}."


def fitting_sentences(answers: Answers[MeanModel], with_crude: bool) -> Iterator[str]:
    """The model, its rows and errors, and the comparisons that were made."""
    yield from model_sentences(answers)
    yield from coding_sentences(answers.model.fit)
    yield from data_sentences(answers.model.fit)
    yield from answers.model.method_sentences()
    if answers.exposure and answers.exposure.adjusted.randomised:
        name = label(answers.exposure.adjusted.predictor.node, answers.model.fit.design.naming)
        yield f"The exposure, {name}, was assigned at random."
    if any(
        one.bend
        for one in ([answers.exposure.adjusted] if answers.exposure else answers.associations)
    ):
        yield "Non-linearity was tested by comparing each curve with a straight line."
    if with_crude:
        yield "Crude estimates came from each predictor alone, in the same observations."
    if answers.means:
        how = "with other factors' levels weighted equally" if answers.means.balanced else ""
        tukey = ", and compared by Tukey's method" if len(answers.means.levels) > 2 else ""
        yield f"Adjusted means were estimated {how or 'by averaging over the sample'}{tukey}."
    is_tukey = answers.means and len(answers.means.levels) > 2
    if is_tukey or sum(one.test.df for one in answers.associations) > 1:
        others = "Other p-values" if is_tukey else "P-values"
        yield f"{others} were not adjusted for multiple comparisons."
