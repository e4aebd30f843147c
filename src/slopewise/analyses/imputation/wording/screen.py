"""A pooled fit as people read it: the gaps, then the four modelling steps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from slopewise.analyses.imputation.answers import PooledAnswers, TermTest
from slopewise.analyses.imputation.gaps import Gaps
from slopewise.analyses.imputation.model import PooledModel
from slopewise.analyses.imputation.precision import Doubt, monte_carlo_error
from slopewise.analyses.imputation.request import PoolingRequest
from slopewise.analyses.imputation.wording.methods import missing_share, model_name
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.wording.checks import verdict_table
from slopewise.analyses.linear.wording.meaning import error_text, fit_text
from slopewise.design.naming import Naming
from slopewise.document.blocks import (
    Action,
    Block,
    Document,
    Heading,
    Paragraph,
    Spanner,
    Table,
    Text,
)
from slopewise.document.numbers import brief, fixed, number, p_value, percent
from slopewise.effects.estimates import Estimate, exists
from slopewise.mentions import Mention
from slopewise.notes import counted, listing
from slopewise.prose.finding import finding_text
from slopewise.prose.intervals import matched
from slopewise.prose.labels import column_labels, term_label
from slopewise.prose.model import coefficient_table, equation_blocks, meaning_blocks
from slopewise.prose.phrases import finding_paragraph, model_title
from slopewise.prose.questions import comparing_blocks, predicting_blocks
from slopewise.prose.tables import notes_section

# An estimate's name, with its value when pooled and from the complete rows.
Line = tuple[str, Estimate, Estimate | None]

_MOST_PATTERNS = 8
_MOST_COLUMNS = 30


def pooled_document(found: PooledAnswers, checks: Checks | None) -> Document:
    answers, model = found.general, found.model
    finding, warning = finding_parts(found, checks)
    blocks: list[Block] = [
        finding_paragraph(finding, warning),
        Heading("Missing values"),
        *gap_blocks(model),
        Heading("1. The model for the mean"),
        *equation_blocks(model.fit.design, model.coefficients.estimate.tolist()),
        coefficient_table(model),
        imputation_table(model, coefficient_lines(model)),
        *precision_blocks(found.doubt, found.request, len(model.copies)),
        Heading("2. The error"),
        Paragraph(error_text(model, model.sigma_df)),
        Heading("3. The fit", key="checks"),
        *([Paragraph(text)] if (text := fit_text(model)) else []),
        *(check_blocks(found.request, checks) if checks else ()),
        Heading("4. Estimates and predictions"),
        *meaning_blocks(answers, finding),
        *asked_blocks(found),
        *notes_section(found.notes),
    ]
    title = model_title("Pooled linear regression", model.request.formula or "", model.fit.n)
    return Document(title, blocks)


def finding_parts(found: PooledAnswers, checks: Checks | None) -> tuple[str, str]:
    """The Finding, and the warning that follows it."""
    warning = warning_text(found.doubt, [checks] if checks else [])
    return finding_text(found.general, warning), warning


def warning_text(doubt: Doubt | None, checks: Sequence[Checks]) -> str:
    problems = dict.fromkeys(name for one in checks for name in one.assessment.problems)
    names = listing(problems, most=2).replace("_", " ")
    reasons = [f"the checks question {names}"] if problems else []
    reasons += ["more imputations could change a conclusion"] if doubt else []
    return f"But {', and '.join(reasons)}: see below." if reasons else ""


def gap_blocks(model: PooledModel) -> Iterator[Block]:
    copies, gaps, naming = model.copies, model.gaps, model.fit.design.naming
    if gaps is None:
        yield Paragraph(
            f"The data holds {len(copies):,} imputations and no copy 0, so it does not show where "
            "the gaps were."
        )
        return
    if not gaps.counts:
        yield Paragraph("No value is missing, so these are the results of the usual fit.")
        return
    filled = "They were filled" if copies.drawn else "The data has them filled"
    within = ", within each arm" if copies.arms else ""
    yield Paragraph(
        f"Of {gaps.rows:,} rows, {gaps.incomplete:,} ({missing_share(gaps.incomplete, gaps.rows)}) "
        f"have gaps. {filled} {len(copies):,} times{within}. The results assume that values are "
        "missing at random, given those observed. The data cannot test that."
    )
    drawn = copies.drawn
    models = {name: [model_name(drawn, name)] for name in drawn.forms} if drawn else {}
    rows: list[list[Text]] = [
        [naming.label(name), f"{count:,}", missing_share(count, gaps.rows), *models.get(name, ())]
        for name, count in gaps.counts.items()
    ]
    header = ["Column", "Missing", "Share", "Imputed by"][: len(rows[0])]
    rest = f"And {len(rows) - _MOST_COLUMNS:,} more columns." if rows[_MOST_COLUMNS:] else None
    yield Table(header, rows[:_MOST_COLUMNS], "lrrl"[: len(header)], footnote=rest)
    if len(gaps.counts) > 1:
        yield _patterns(gaps, naming)


def _patterns(gaps: Gaps, naming: Naming) -> Table:
    rows: list[list[Text]] = [
        [listing(map(naming.label, missing)) or "nothing", f"{n:,}"]
        for missing, n in gaps.patterns[:_MOST_PATTERNS]
    ]
    if rest := gaps.patterns[_MOST_PATTERNS:]:
        rows.append([counted(len(rest), "other pattern"), f"{sum(one.n for one in rest):,}"])
    return Table(["Missing together", "Rows"], rows, "lr")


def coefficient_lines(model: PooledModel) -> list[Line]:
    complete = map(model.complete_coefficients.get, model.terms)
    names = column_labels(model.fit.design)
    return list(zip(names, model.coefficients.rows(), complete, strict=True))


def imputation_table(model: PooledModel, lines: Iterable[Line], of: str = "") -> Table:
    """What the gaps did to each estimate. `of` ends the caption."""
    rows: list[list[Text]] = []
    for name, pooled, complete in lines:
        cells = [*_cells(pooled), *(_cells(complete) if model.complete else ())]
        share = percent(pooled.fraction_missing) if exists(pooled.fraction_missing) else "–"
        rows.append([name, *cells, share, number(monte_carlo_error(pooled, len(model.copies)), 2)])
    header = ["Term", *["Estimate", "SE"] * (2 if model.complete else 1), "FMI", "MC error"]
    spanners = [Spanner(f"Pooled, n = {model.fit.n:,}", 1, 2)]
    caption, remark = "What the gaps cost", ""
    if model.complete:
        caption = "Estimates after imputation, and from the complete rows"
        spanners.append(Spanner(f"Complete, n = {model.complete.fit.n:,}", 3, 2))
    elif model.gaps:
        remark = " The complete rows are too few to fit by themselves."
    return Table(
        header,
        rows,
        "l" + "r" * (len(header) - 1),
        caption + of,
        footnote="FMI is the fraction of information that is missing. MC error is the SD of the "
        f"estimate from one set of imputations to another.{remark}",
        spanners=spanners,
    )


def _cells(one: Estimate | None) -> Sequence[str]:
    return matched(one.estimate, one.std_error, error=one.std_error) if one else ("–", "–")


def precision_blocks(doubt: Doubt | None, request: PoolingRequest, count: int) -> Iterator[Block]:
    if doubt is None:
        return
    text = (
        f"With {count:,} imputations, Monte Carlo error could move p across "
        f"{brief(1 - request.level)} for {listing(doubt.names)}."
    )
    if doubt.better is None:
        yield Paragraph(f"{text} More would hardly help: the evidence is borderline.")
    elif request.impute:
        yield Paragraph(f"{text} Use {Mention('impute', doubt.better)}:")
        yield Action.of(replace(request, impute=doubt.better))
    else:
        yield Paragraph(f"{text} Make {doubt.better:,}, in the program that made these.")


def check_blocks(request: PoolingRequest, checks: Checks) -> Iterator[Block]:
    yield Paragraph(
        "These checks are of the first completed copy. Imputed values follow the model, so they "
        "can make a problem look smaller than it is."
    )
    yield verdict_table(checks)
    if "equal_variance" in checks.assessment.problems and not checks.estimator.errors_note:
        yield Paragraph("Robust standard errors allow for unequal variance:")
        yield Action.of(replace(request, se="HC3"))


def asked_blocks(found: PooledAnswers) -> Iterator[Block]:
    answers = found.general
    if kind := found.request.anova:
        yield Heading(f"Tests of the terms, type {kind}", 2)
        yield _tests_table(found.model, found.tests)
    yield from comparing_blocks(answers)
    yield from predicting_blocks(answers.prediction, answers.inverse)


def _tests_table(model: PooledModel, tests: list[TermTest]) -> Table:
    rows: list[list[Text]] = [
        [
            term_label(model.fit.design, term),
            f"{test.df:,}",
            brief(test.df_residual, 3),
            fixed(test.statistic, 2),
            p_value(test.p_value),
        ]
        for term, test in enumerate(tests)
    ]
    footnote = "Each F is a pooled Wald test (D1). Sums of squares are not pooled."
    return Table(["Source", "df", "Residual df", "F", "p"], rows, "lrrrr", footnote=footnote)
