"""A linear fit as a report: the finding first, then the evidence, then words for a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from slopewise.diagnostics.checks import Checks
from slopewise.document.blocks import (
    Block,
    Bullets,
    Document,
    Heading,
    Paragraph,
    Table,
    plain_text,
)
from slopewise.examples import example_named
from slopewise.explain.checks import check_blocks
from slopewise.explain.figures import best_figure, figure_names, fit_figure
from slopewise.explain.linear import coefficient_table, equation_blocks, lead_blocks
from slopewise.explain.meaning import association_text, error_text, fit_text, intercept_text
from slopewise.explain.phrases import capitalised
from slopewise.explain.questions import asked_blocks
from slopewise.explain.report.estimates import estimates_table
from slopewise.explain.report.paper import (
    method_sentences,
    refits,
    result_sentences,
    sample_sentence,
)
from slopewise.explain.report.r_linear import fit_script
from slopewise.explain.report.sections import appendix_blocks, closing_blocks, paper_blocks
from slopewise.explain.table_one import table_one
from slopewise.explain.wording import Wording
from slopewise.formula.logarithms import before_log
from slopewise.formula.syntax import Name, Node, unwrapped
from slopewise.inference.answers import Answers
from slopewise.inference.effects import predictors_of
from slopewise.inference.estimator import Estimator
from slopewise.inference.grids import has_two_values, levels_of
from slopewise.models.census import census_of
from slopewise.models.linear import LinearFit
from slopewise.notes import counted, listing

_MOST_IN_TITLE = 4
_MOST_CHARACTERISTICS = 40
_MOST_GROUPS = 4
_LONGEST_IN_TEXT = 40  # coefficients; a longer table goes to the end


def fit_report(
    answers: Answers, checks: Checks | None = None, appendices: Sequence[Document] = ()
) -> Document:
    estimator, fit = answers.estimator, answers.estimator.fit
    coefficients = _coefficients(estimator, "Coefficients")
    is_long = len(coefficients.rows) > _LONGEST_IN_TEXT
    estimates = estimates_table(answers)
    with_crude = estimates is not None and len(predictors_of(fit)) > 1
    methods = method_sentences(answers, checks, with_crude)
    notes = answers.notes + (checks.notes if checks else ())
    blocks: list[Block] = [
        *lead_blocks(answers, checks),
        fit_figure(answers),
        Heading("The sample"),
        Paragraph(sample_sentence(fit) + _credit(answers)),
        *([sample_table(fit, _grouping(answers))] if fit.sample else []),
        Heading("Estimates"),
        *([estimates] if estimates else []),
        *_shapes(answers),
        Heading("The model", 2),
        *equation_blocks(fit.design, estimator.coefficients.estimate.tolist()),
        Paragraph("The coefficients are in an appendix.") if is_long else coefficients,
        Bullets([text for text in _model_notes(answers) if text]),
        *asked_blocks(answers),
        *(_checks(answers, checks) if checks else ()),
        *paper_blocks(methods, result_sentences(answers, checks)),
        *closing_blocks(notes, answers.request, fit_script(estimator)),
    ]
    if is_long:
        appendices = [Document("Coefficients", [coefficients]), *appendices]
    return Document(_title(answers), [*blocks, *appendix_blocks(appendices)])


def sample_table(fit: LinearFit, by: Node | None = None) -> Table:
    """Table 1 of the rows used, in the columns' own units whatever the formula does to them."""
    outcome = fit.design.terms.outcome
    nodes = [unwrapped(before_log(outcome))]
    for variable in fit.design.layout.variables:
        nodes += [variable.node] if variable.role == "factor" else map(Name, variable.columns)
    nodes, remarks = list(dict.fromkeys(nodes)), []
    if len(nodes) > _MOST_CHARACTERISTICS:
        remarks.append(f"These are the first {_MOST_CHARACTERISTICS} of {len(nodes):,} variables.")
    if fit.request.residual_weights:
        remarks.append("The figures are not weighted.")
    census = census_of(fit, nodes[:_MOST_CHARACTERISTICS], by)
    remarks += [note.message for note in census.notes]
    return table_one(
        census.tabulated(), fit.design.naming, "Characteristics of the sample", remarks
    )


def _coefficients(estimator: Estimator, caption: str) -> Table:
    table = coefficient_table(estimator)
    rows = [[capitalised(plain_text(name)), *cells] for name, *cells in table.rows]
    return replace(table, rows=rows, caption=caption)


def _credit(answers: Answers) -> str:
    example = example_named(answers.request.data)
    return f" {example.credit}" if example and example.credit else ""


def _title(answers: Answers) -> str:
    fit = answers.estimator.fit
    words = Wording(fit.design, answers.request.level)
    predictors = [answers.exposure.adjusted.predictor] if answers.exposure else predictors_of(fit)
    names = listing(words.name(predictor.node) for predictor in predictors)
    if len(predictors) > _MOST_IN_TITLE:
        names = counted(len(predictors), "predictor")
    return f"Linear regression of {words.outcome} on {names}" if names else f"Mean {words.outcome}"


def _grouping(answers: Answers) -> Node | None:
    if answers.exposure is None:
        return None
    fit, node = answers.estimator.fit, answers.exposure.adjusted.predictor.node
    few = 0 < len(levels_of(fit.design, node)) <= _MOST_GROUPS or has_two_values(fit, node)
    return node if few else None


def _shapes(answers: Answers) -> Iterator[Block]:
    """A picture of what one number cannot describe, unless the first figure showed it."""
    found = [answers.exposure.adjusted] if answers.exposure else answers.associations
    is_shaped = any(one.form in ("curve", "log") or one.interaction for one in found)
    if is_shaped and best_figure(answers) == "forest" and "effects" in figure_names(answers):
        yield fit_figure(answers, "effects")


def _model_notes(answers: Answers) -> Iterator[str]:
    estimator, found = answers.estimator, answers.associations
    yield from (fit_text(estimator), error_text(estimator))
    if found and not answers.exposure:
        yield intercept_text(estimator)
    if found[1:]:
        words = Wording(estimator.fit.design, answers.request.level)
        yield from (association_text(words, one) for one in found if one.expected)
    if found:
        yield "The estimates are associations, and do not by themselves show a cause."


def _checks(answers: Answers, checks: Checks) -> Iterator[Block]:
    names, problems = figure_names(answers), checks.assessment.problems
    yield Heading("Checks of the model")
    yield from check_blocks(checks)
    for change, _, refit in refits(checks):
        if len(refit.terms) <= _LONGEST_IN_TEXT:
            yield _coefficients(refit, f"Sensitivity analysis: coefficients {change}")
    wanted = ["checks"]
    if best_figure(answers) != "scatter":  # which shows a bend or a stray row by itself
        wanted += ["partial-residual"] * ("linearity" in problems)
        wanted += ["added-variable"] * ("outliers" in problems)
    yield from (fit_figure(answers, name) for name in wanted if name in names)
