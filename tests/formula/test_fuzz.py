"""Seeded nonsense for each parser: it gives the right value or a refusal, and never crashes."""

import random
from contextlib import suppress
from datetime import date, datetime, timedelta

import polars as pl
import pytest

import slopewise as sw
from slopewise.formula.parser import parse_expression
from slopewise.formula.syntax import spell
from slopewise.request import spelling
from slopewise.request.base import Request
from slopewise.tables.cells.columns import choose
from slopewise.tables.cells.numbers import number_in
from slopewise.tables.cells.text import Conventions

PIECES = [
    *"x z g day y . 0 1 2 0.5 1e999 900000000000000001 NA TRUE 'a' '02' '2024-01-05' `x` `".split(),  # noqa: SIM905
    *"+ - * / ^ : ~ | & ! == < %in% = , ( ) c( I( log( factor( cut( ns( poly( round(".split(),  # noqa: SIM905
    *["ifelse(", "relevel(", "scale(", "offset(", "é", "\0", '"'],
]
LETTERS = "0123456789" * 2 + ".,-+/: eE−'%<TZapm٣\0"
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d%b%Y"]
TIMES = ["", " %H:%M:%S", " %I:%M:%S %p"]
DATA = pl.DataFrame(
    {
        "y": [3.0, 1, 4, 1, 5, 9, 2, 6],
        "x": [1.0, 2, 3, 4, 5, 6, 7, None],
        "z": pl.Series([0.3, 0.1, 0.7, 0.3, 0.2, 0.9, 0.4, 0.1], dtype=pl.Float32),
        "g": list("abababab"),
        "day": [date(2024, 1, k) for k in range(1, 9)],
    }
)


def read(cells, **said):
    cells = pl.Series("x", cells, pl.String)
    return choose(cells, Conventions(**said), None, whole=True).reading.read(cells).to_list()


def damaged(text, chance, letters=LETTERS):
    at = chance.randrange(len(text))
    return text[:at] + chance.choice(["", *letters]) + text[at + chance.randrange(2) :]


def expression(chance, depth):
    if not depth:
        return chance.choice(PIECES[:17])
    left, right = expression(chance, depth - 1), expression(chance, chance.randrange(depth))
    piece = chance.choice(PIECES[19:-3])
    if piece.endswith("("):
        return f"{piece}{left}{chance.choice(['', f', {right}'])})"
    return f"{left} {piece} {right}"


def test_any_formula_is_fitted_or_refused():
    chance, fitted = random.Random(1), 0
    for _ in range(1200):
        text = expression(chance, chance.randrange(1, 4))
        text = damaged(text, chance, PIECES) if chance.random() < 0.2 else text
        with suppress(sw.SlopewiseError):
            node = parse_expression(text)
            assert parse_expression(spell(node)) == node, text
        with suppress(sw.SlopewiseError):
            sw.lm("y ~ x", DATA, where=text)
        with suppress(sw.SlopewiseError):
            fitted += bool(sw.lm(f"y ~ {text}", DATA))
    assert fitted > 30


@pytest.mark.parametrize(("thousands", "decimal"), [("", "."), (",", "."), (".", ","), (" ", ",")])
def test_numbers_are_read_as_they_were_written(thousands, decimal):
    chance, marks = random.Random(2), {44: thousands, 46: decimal}
    for _ in range(60):
        places = chance.choice([1, 2, 4])
        values = [round(chance.gauss(0, 10 ** chance.randrange(7)), places) for _ in range(8)]
        cells = [f"{value:,.{places}f}".translate(marks) for value in values]
        assert read(cells, decimal=decimal) == values
        odd = damaged(cells[0], chance)
        with suppress(sw.SlopewiseError):
            first, *rest = read([odd, *cells[1:]])
            assert rest == values[1:], odd
            assert first == number_in(odd.strip(" \0"), decimal), odd


@pytest.mark.parametrize("form", DATES)
def test_dates_are_read_as_they_were_written(form):
    chance = random.Random(3)
    for _ in range(6):
        time = chance.choice(TIMES)
        steps = (
            timedelta(chance.randrange(9000), bool(time) * chance.randrange(86_400))
            for _ in range(5)
        )
        moments = [datetime(1999, 1, 20), datetime(1999, 2, 27)]
        moments += [datetime(1990, 1, 1) + step for step in steps]
        cells = [moment.strftime(form + time) for moment in moments]
        assert read(cells, latest_year=2030) == moments
        with suppress(sw.SlopewiseError):
            assert read([*cells, damaged(cells[-1], chance)], latest_year=2030)[:-1] == moments


def test_any_cells_are_read_or_refused():
    chance = random.Random(4)
    for _ in range(250):
        model = chance.choice(["1,2", "12:30:15", "1:05 pm", "120/80", "3+", "-1e5", "1" * 19])
        with suppress(sw.SlopewiseError):
            assert len(read([model, *(damaged(model, chance) for _ in range(3))])) == 4


@pytest.mark.parametrize("option", ["missing", "levels", "reference", "rename", "correct"])
def test_any_text_for_a_column_option_is_taken_or_refused(option):
    chance = random.Random(5)
    for _ in range(400):
        text = "".join(chance.choices(["a", "1", "=", ":", ",", "`", "\\", " ", "a:1="], k=7))
        with suppress(sw.SlopewiseError):
            request = Request.make(**{option: text})
            uses = spelling.uses(request, option)
            assert getattr(Request.make(**{option: uses}), option) == getattr(request, option), text
