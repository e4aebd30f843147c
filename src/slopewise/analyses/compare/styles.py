"""Compared models in another program's layout. SPSS has one for models entered in blocks."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from slopewise.analyses.compare.nesting import ComparedModels, wald_test
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.styles.meanings import how_often
from slopewise.analyses.linear.styles.page import SPSS, departures, explanation, layout, style_named
from slopewise.analyses.linear.styles.spss_layout import Change, spss_tables
from slopewise.document.blocks import Block, Document, Heading, Paragraph, Table
from slopewise.document.numbers import fixed, number
from slopewise.effects.estimates import exists
from slopewise.notes import distinct
from slopewise.prose.tables import notes_section


def styled_comparison(comparison: ComparedModels, name: str, explain: bool) -> Document:
    style, last = style_named(name), len(comparison.models)
    models = [Estimator.of(model.fit) for model in comparison.models]
    changes = list(_changes(comparison, models)) if style is SPSS else []
    blocks: list[Block] = []
    if changes:
        blocks += spss_tables(models, changes)
    else:
        for at, model in enumerate(models, 1):
            blocks += [Heading(f"Model {at}"), *layout(model, style)]
    remarks = [remark for model in models for remark in departures(model, style)]
    if changes and last > 2 and not models[0].errors_note:
        remarks.append(
            "As in SPSS, each F Change divides by the mean square error of the larger of its own "
            "two models. The usual table of this comparison uses the largest model's throughout."
        )
    blocks += map(Paragraph, dict.fromkeys(remarks))
    if explain:
        blocks += [
            Heading(f"What each number means, for model {last}"),
            *(_change_meanings(changes[-1], last) if changes else ()),
            *explanation(models[-1], style),
        ]
    notes = distinct(comparison.notes, *(model.notes for model in models))
    return Document(style.title, [*blocks, *notes_section(notes)])


def _changes(comparison: ComparedModels, models: Sequence[Estimator]) -> Iterator[Change]:
    """The first model's is from one with no predictors."""
    yield Change(models[0].r_squared, models[0].overall if models[0].fit.df_model else None)
    for pair, change in zip(pairwise(models), comparison.r_squared_changes[1:], strict=True):
        small, large = sorted(pair, key=lambda model: model.fit.rank)
        test = wald_test(small.fit, large)
        yield Change(change, test if test and test.df else None)


def _change_meanings(change: Change, last: int) -> Iterator[Block]:
    rows, test = [], change.test
    if not math.isnan(change.r_squared):
        difference = f"{fixed(change.r_squared, 3)} is model {last}'s R² less model {last - 1}'s."
        rows.append(("R Square Change", difference))
    if test and exists(test.p_value):
        rows += [
            ("F Change", f"{number(test.statistic)} tests the terms that only one of the two has."),
            ("df1", f"The number of coefficients tested: {test.df:,}."),
            ("df2", "The degrees of freedom of the error that they are tested against."),
            (
                "Sig. F Change",
                f"If those terms added nothing, {how_often(test.p_value)} would give an F this "
                "large.",
            ),
        ]
    if rows:
        yield Heading("Change Statistics", 2)
        yield Table([], rows, "ll")
