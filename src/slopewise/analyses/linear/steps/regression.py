"""A linear fit's worked solution, in the order of the four modelling steps."""

from collections.abc import Iterator, Sequence

from slopewise.analyses.linear.answers import FitAnswers
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.steps.derivation import derivation_blocks
from slopewise.analyses.linear.steps.evaluation import (
    anova_blocks,
    r_squared_blocks,
    residual_blocks,
    sd_blocks,
    test_blocks,
)
from slopewise.analyses.linear.steps.prediction import worked_prediction_blocks
from slopewise.analyses.linear.steps.sheet import Sheet
from slopewise.analyses.linear.steps.solution import line_blocks, matrix_blocks
from slopewise.analyses.linear.steps.sums import CHECKABLE
from slopewise.analyses.linear.steps.two_slopes import interaction_blocks
from slopewise.analyses.linear.steps.worked_fit import WHOLE_TABLE, X, Y
from slopewise.analyses.linear.steps.working import Working
from slopewise.analyses.linear.wording.meaning import error_text
from slopewise.analyses.linear.wording.questions import asked_blocks
from slopewise.analyses.linear.wording.screen import title
from slopewise.design.naming import Naming
from slopewise.document import plots
from slopewise.document.blocks import (
    Block,
    Bullets,
    Document,
    Equation,
    Figure,
    Heading,
    InlineMaths,
    Paragraph,
    Table,
    Text,
)
from slopewise.document.maths import Maths, Operator, Symbol, maths, row
from slopewise.effects.answers import Answers
from slopewise.formula.syntax import spell
from slopewise.notes import listing
from slopewise.prose.labels import column_labels, titled
from slopewise.prose.meaning import association_text, intercept_text
from slopewise.prose.phrases import capitalised
from slopewise.prose.predictions import at_example
from slopewise.prose.tables import notes_section
from slopewise.prose.wording import Wording
from slopewise.request.model import MeanRequest

_WEIGHTS = {
    "weights": ("w", "the row's precision weight"),
    "sampling_weights": ("w", "the row's sampling weight"),
    "counts": ("f", "how many times the row occurred"),
}


def steps_document(found: FitAnswers, derivation: bool) -> Document:
    answers = found.general
    estimator = answers.model
    working = Working.of(estimator)
    sheet = Sheet(working.fit, weight_letter(answers.request))
    labels = column_labels(estimator.fit.design)
    names = [labels[at] for at in working.kept]
    typed = dict(answers.request.sums or ())
    blocks: list[Block] = [
        Paragraph(CHECKABLE),
        Heading("1. The model for the mean"),
        *_model_blocks(sheet, working, labels),
        *(derivation_blocks(sheet) if derivation else ()),
        *(line_blocks(sheet, typed) if sheet.fit.is_line else matrix_blocks(sheet)),
        Heading("2. The error"),
        *_error_blocks(sheet, working, names),
        Heading("3. The fit"),
        *_fit_blocks(sheet, working, names),
        Heading("4. Estimates and predictions"),
        *_meaning_blocks(answers),
        *worked_prediction_blocks(sheet, working, answers),
        *interaction_blocks(sheet, working),
        *asked_blocks(found, with_prediction=False),
        *notes_section(found.notes),
    ]
    return Document(f"Worked solution: {title(estimator).partition(': ')[2]}", blocks)


def weight_letter(request: MeanRequest) -> str:
    return _WEIGHTS[request.weight_kind][0] if request.weight_kind else ""


def _outcome_name(working: Working) -> str:
    design = working.estimator.fit.design
    name = titled(design.terms.outcome, design.naming)
    offsets = " + ".join(map(spell, design.terms.offsets))
    return f"{name}, less the offset {offsets}" if offsets else name


def _model_blocks(sheet: Sheet, working: Working, labels: Sequence[str]) -> Iterator[Block]:
    request, layout = working.estimator.request, working.estimator.fit.design.layout
    terms: list[Maths] = []
    key: list[tuple[Maths, str]] = [(Symbol("y"), _outcome_name(working))]
    for index, at in zip(sheet.indexes, working.kept, strict=True):
        factors = [sheet.predictor(index)] if index else []
        terms += [row(maths(f"β_{index}"), *factors), Operator("+")]
        key += [(factor, labels[at]) for factor in factors]
    if kind := request.weight_kind:
        letter, meaning = _WEIGHTS[kind]
        key.append((Symbol(letter), f"{getattr(request, kind)}: {meaning}"))
    key += [(maths("n = Σf"), f"{sheet.fit.n:,} observations")] if kind == "counts" else []
    yield Equation([maths("y = {}", row(*terms, Symbol("ε")))])
    if any(name != getattr(symbol, "text", None) for symbol, name in key):
        rows: list[list[Text]] = [[InlineMaths(symbol), name] for symbol, name in key]
        yield Table(["Symbol", "Stands for"], rows, "ll")
    if any(layout.levels):
        yield Paragraph("A category is coded 1 in the rows that belong to it, and 0 in the others.")
    if aliased := [name for at, name in enumerate(labels) if at not in working.kept]:
        yield Paragraph(
            f"The working leaves out {listing(aliased)}, which the other columns determine."
        )


def _error_blocks(sheet: Sheet, working: Working, names: Sequence[str]) -> Iterator[Block]:
    if not working.estimator.fit.error_known:
        yield Paragraph("Estimating the error needs the sum of y². Add yy= to the sums.")
        return
    yield from residual_blocks(sheet)
    if working.has_error:
        if sheet.fit.is_line and not sheet.weight and 0 < sheet.fit.totals.rows <= WHOLE_TABLE:
            yield _squares_figure(
                sheet, names[X], _outcome_name(working), working.estimator.fit.design.naming
            )
        yield from sd_blocks(sheet, working)
        yield Paragraph(error_text(working.estimator))
    elif sheet.fit.df_residual:
        yield Paragraph("Every residual is 0: the fit is exact, and s = 0.")
    else:
        yield Paragraph("The coefficients use up every degree of freedom, so there is no s.")


def _fit_blocks(sheet: Sheet, working: Working, names: Sequence[str]) -> Iterator[Block]:
    fit = sheet.fit
    if working.has_error:
        headings = ["Testing the intercept", "Testing the slope"]
        if not fit.is_line:
            headings = [
                f"Testing coefficient {i}: {x}" for i, x in zip(sheet.indexes, names, strict=True)
            ]
        yield from test_blocks(sheet, working, headings)
        yield from anova_blocks(sheet, working) if fit.df_model else ()
    else:
        yield Paragraph("With no error to measure them against, the coefficients have no tests.")
    if working.estimator.fit.error_known and fit.df_model and fit.sst > 0:
        yield from r_squared_blocks(sheet, working)


def _meaning_blocks(answers: Answers[Estimator]) -> Iterator[Block]:
    design = answers.model.fit.design
    words = Wording(design, answers.request.level)
    texts = [association_text(words, found) for found in answers.associations]
    if len(texts) > 1:
        yield Paragraph("Each comparison holds the other predictors fixed.")
    texts.append(intercept_text(answers.model))
    if design.predictors and not answers.prediction:
        example = at_example(design)
        texts.append(f"To work a prediction, add {example}")
    yield Bullets([text for text in texts if text])


def _squares_figure(sheet: Sheet, x_name: str, y_name: str, naming: Naming) -> Figure:
    rows = sorted(sheet.fit.totals.shown, key=lambda one: one.values[X])
    x, y = ([float(one.values[at]) for one in rows] for at in (X, Y))
    fitted = [float(sheet.fit.fitted(one.values)) for one in rows]
    layers = (plots.Squares(x, y, fitted), plots.Line(x, fitted), plots.Points(x, y))
    panel = plots.Panel(
        layers, plots.Axis(capitalised(x_name, naming)), plots.Axis(capitalised(y_name, naming))
    )
    caption = "Each residual is the side of a square. No other line gives them less area in all."
    return Figure(plots.Plot([panel]), caption)
