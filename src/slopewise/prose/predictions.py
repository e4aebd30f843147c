"""Predictions, for a model of any kind."""

from collections.abc import Iterator
from datetime import datetime

import polars as pl

from slopewise.design.design import Design
from slopewise.document.blocks import Block, Document, Paragraph, Table
from slopewise.document.numbers import ABSENT, brief, number
from slopewise.effects.prediction import Predicted
from slopewise.formula.logarithms import logarithm
from slopewise.mentions import Mention
from slopewise.prose.intervals import matched
from slopewise.prose.labels import label, titled
from slopewise.prose.phrases import level_percent
from slopewise.prose.tables import notes_section

MOST_ROWS = 50
_MOST_PREDICTORS = 4


def prediction_document(result: Predicted) -> Document:
    title = f"Predicted {titled(result.design.terms.outcome, result.design.naming)}"
    return Document(title, [*prediction_blocks(result), *notes_section(result.notes)])


def prediction_blocks(result: Predicted, most: int = MOST_ROWS) -> Iterator[Block]:
    table, design = result.table.head(most), result.design
    given = table.columns[1 : table.columns.index("fit")]
    given = given if len(given) <= _MOST_PREDICTORS and design.predictors else []
    level = level_percent(result.level)
    with_intervals = table["conf_low"].is_not_null().any()
    header = ["Row", *given, "Predicted"]
    header += [f"Mean: {level} CI", f"One individual: {level} PI"] if with_intervals else []
    rows = []
    for row in table.iter_rows(named=True):
        cells = [f"{row['row']}{'*' if row['extrapolated'] else ''}"]
        cells += [given_text(row[name]) for name in given]
        rows.append([*cells, *_numbers(row)][: len(header)])
    align = "l" + "".join("r" if table[name].dtype.is_numeric() else "l" for name in given)
    footnote = "* Outside the fitted data." if table["extrapolated"].any() else None
    yield Table(header, rows, align.ljust(len(header), "r"), footnote=footnote)
    if result.count > most:
        yield Paragraph(
            f"Shown: {most} of {result.count:,} rows. {Mention('rows', 'FILE.csv')} writes "
            "them all."
        )
    if with_intervals:
        yield Paragraph(
            "The confidence interval (CI) is for the mean of everyone with these values. The wider "
            "prediction interval (PI) is for one new individual."
        )
    if log := logarithm(design.terms.outcome):
        yield _original_scale(table, label(log.inner, design.naming), log.base)


def given_text(value: object) -> str:
    if isinstance(value, float):
        return brief(value, 6)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return (
        ABSENT if value is None else str(value).upper() if isinstance(value, bool) else str(value)
    )


def _numbers(row: dict[str, float | None]) -> list[str]:
    def pair(low: float | None, high: float | None) -> str:
        return (
            ABSENT if low is None or high is None else " to ".join(matched(low, high, error=error))
        )

    fit, error = row["fit"], row["std_error"] or 0.0
    shown = ABSENT if fit is None else matched(fit, error=error)[0] if error else number(fit)
    return [shown, pair(row["conf_low"], row["conf_high"]), pair(row["pred_low"], row["pred_high"])]


def _original_scale(table: pl.DataFrame, name: str, base: float) -> Table:
    """Columns that the model has nothing for are left out."""

    def back(*ends: str) -> list[str]:
        def shown(values: tuple[float | None, ...]) -> str:
            known = [number(base ** min(x, 300), 3) for x in values if x is not None]
            return " to ".join(known) or ABSENT

        return [shown(values) for values in table.select(ends).iter_rows()]

    columns = {
        "Row": [str(row) for row in table["row"]],
        "Geometric mean": back("fit"),
        "Its CI": back("conf_low", "conf_high"),
        "One individual": back("pred_low", "pred_high"),
        "Arithmetic mean": [number(value, 3) for value in table["arithmetic_mean"]],
    }
    columns = {title: cells for title, cells in columns.items() if set(cells) != {ABSENT}}
    smeared = "The arithmetic mean uses Duan's smearing factor."
    return Table(
        list(columns),
        list(zip(*columns.values(), strict=True)),
        "l".ljust(len(columns), "r"),
        caption=f"Back on the scale of {name}",
        footnote=smeared if "Arithmetic mean" in columns else None,
    )


def at_example(design: Design) -> Mention:
    """How to ask for a prediction."""
    return Mention("at", ",".join(f"{name}=..." for name in design.predictors))
