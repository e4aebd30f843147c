"""A report's account of the rows that a model used."""

from collections.abc import Iterator

from slopewise.design.census import Numbers, census_of
from slopewise.document.blocks import (
    Block,
    Heading,
    Paragraph,
    Table,
)
from slopewise.effects.answers import Answers
from slopewise.effects.grids import has_two_values, levels_of
from slopewise.effects.model import Fitted, MeanModel
from slopewise.examples import example_named
from slopewise.formula.logarithms import before_log
from slopewise.formula.syntax import Name, Node, unwrapped
from slopewise.prose.labels import titled
from slopewise.prose.paper_results import sample_sentence
from slopewise.prose.table_one import number_cells, table_one

_MOST_CHARACTERISTICS = 40
_MOST_GROUPS = 4


def sample_table(fit: Fitted, by: Node | None = None) -> Table:
    """Table 1 of the predictors in the rows used, in their own units whatever the formula does."""
    nodes: list[Node] = []
    for variable in fit.design.layout.variables:
        nodes += [variable.node] if variable.role == "factor" else map(Name, variable.columns)
    nodes, remarks = list(dict.fromkeys(nodes)), []
    if len(nodes) > _MOST_CHARACTERISTICS:
        remarks.append(f"These are the first {_MOST_CHARACTERISTICS} of {len(nodes):,} variables.")
    if fit.design.has_precision_weights:
        remarks.append("The figures are not weighted.")
    census = census_of(fit.rows_for("Table 1"), nodes[:_MOST_CHARACTERISTICS], by)
    remarks += [note.text for note in census.notes]
    return table_one(
        census.tabulated(), fit.design.naming, "Characteristics of the sample", remarks
    )


def _credit(answers: Answers[MeanModel]) -> str:
    example = example_named(answers.request.data)
    return f" {example.credit}" if example and example.credit else ""


def _grouping(answers: Answers[MeanModel]) -> Node | None:
    if answers.exposure is None:
        return None
    fit, node = answers.model.fit, answers.exposure.adjusted.predictor.node
    few = 0 < len(levels_of(fit.design, node)) <= _MOST_GROUPS or has_two_values(fit, node)
    return node if few else None


def sample_blocks(answers: Answers[MeanModel]) -> Iterator[Block]:
    fit = answers.model.fit
    yield Heading("The sample")
    yield Paragraph(sample_sentence(fit) + _outcome_sentence(fit) + _credit(answers))
    if fit.sample and (table := sample_table(fit, _grouping(answers))).rows:
        yield table


def _outcome_sentence(fit: Fitted) -> str:
    """Table 1 describes who was studied, and so leaves the outcome out."""
    if fit.sample is None:
        return ""
    outcome = unwrapped(before_log(fit.design.terms.outcome))
    (column,) = census_of(fit.sample, [outcome], None).columns
    if not isinstance(column.overall, Numbers) or has_two_values(fit, fit.design.terms.outcome):
        return ""
    measure, (figures,) = number_cells(column, [column.overall])
    weighted = "weighted " if column.overall.unweighted else ""
    return f" The {weighted}{measure} of {titled(outcome, fit.design.naming)} was {figures}."
