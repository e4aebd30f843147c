"""Tables and phrases that several kinds of result share."""

from collections.abc import Iterable, Sequence

from slopewise.document.blocks import Block, Bullets, Heading, Table, Text
from slopewise.document.numbers import brief, fixed, number, p_equals, p_value
from slopewise.effects.estimates import Estimate, FTest
from slopewise.notes import Note
from slopewise.prose.intervals import interval, matched


def level_name(level: float) -> str:
    return f"{brief(100 * level, 6)}% CI"


def estimate_table(
    first: str,
    labels: Iterable[Text],
    estimates: Iterable[Estimate],
    level: float,
    *,
    tests: bool = True,
    caption: str | None = None,
    footnote: Text | None = None,
) -> Table:
    header = [first, "Estimate", "SE", level_name(level), "t", "p"][: 6 if tests else 4]
    rows = []
    for name, row in zip(labels, estimates, strict=True):
        value, error = matched(row.estimate, row.std_error, error=row.std_error)
        cells = [name, value, error, interval(row), fixed(row.statistic, 2), p_value(row.p_value)]
        rows.append(cells[: len(header)])
    return Table(header, rows, "l" + "r" * (len(header) - 1), caption, footnote=footnote)


def f_phrase(test: FTest) -> str:
    """F(2, 186) = 4.91, p = 0.008"""
    df = f"{test.df:,}, {brief(test.df_residual, 3)}"
    statistic = fixed(test.statistic, 2) if test.statistic < 1e6 else number(test.statistic)
    return f"F({df}) = {statistic}, {p_equals(test.p_value)}"


def notes_section(notes: Sequence[Note]) -> list[Block]:
    return [Heading("Notes", key="notes"), Bullets([note.text for note in notes])] if notes else []


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
