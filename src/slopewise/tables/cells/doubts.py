"""Cells that could be read, but may well mean something else. The user is asked."""

import re
from collections.abc import Collection, Sequence

import polars as pl

from slopewise.mentions import Mention
from slopewise.request.recoding import typed_levels
from slopewise.tables.cells.numbers import is_number
from slopewise.tables.cells.text import PADDING, CellError, as_missing, first, quoted, use_of

_MOST_DOSES = 12  # '5 mg' and '10 mg' are categories, but dozens of such values are not
_MOST_BOXES = 20
_WITH_UNIT = (
    r"[<>≤≥~$€£¥]? ?[-+]?[0-9][0-9.,:]*(?:[%€°]|[km]?g|[cm]m|mmHg|m[lL]| [^0-9]{1,8}[23]?)?"
)
_TWO_NUMBERS = r"([0-9]+(?:[.,][0-9]+)?) ?/ ?([0-9]+(?:[.,][0-9]+)?)(?: ?mm ?Hg)?"
_SPREADSHEET_ERROR = r"#(?:NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|SPILL!|CALC!)"


def are_few(words: Collection[str], cells: pl.Series) -> bool:
    """Whether these values are few and recur, as the doses of a trial do."""
    return len(words) <= min(_MOST_DOSES, max(2, cells.count() / 2))


def refuse_measurements(cells: pl.Series, words: Sequence[str]) -> None:
    """'72 kg', '45%' and '120/80' would otherwise be fitted as one category for each value."""
    as_text = f"If they are categories, give {Mention('as_text', quoted(cells.name))}."
    measured = [word for word in words if re.fullmatch(_WITH_UNIT, word)]
    if len(measured) > len(words) / 2 and not are_few(measured, cells):
        advice = f"If they are measurements, leave only the number in each cell. {as_text}"
        raise _like(cells, [word for word in measured if not is_number(word)], advice)
    pairs = {word: found for word in words if (found := re.fullmatch(_TWO_NUMBERS, word))}
    pressures = all(_is_pressure(*found.groups()) for found in pairs.values())
    if len(pairs) > len(words) / 2 and (pressures or not are_few(pairs, cells)):
        advice = (
            "If each holds two measurements, as a blood pressure does, give each its own column. "
        )
        raise _like(cells, list(pairs), advice + as_text)


def refuse_ticked_boxes(cells: pl.Series, words: Sequence[str]) -> None:
    """A form writes 1,2 for the first and second box. They rise, and each is chosen elsewhere."""
    if not any("," in word for word in words):
        return
    if not all(re.fullmatch("[0-9]{1,2}(?:,[1-9][0-9]?)*", word) for word in words):
        return
    ticks = [list(map(int, word.split(","))) for word in words]
    several = [boxes for boxes in ticks if boxes[1:]]
    leading, later = {boxes[0] for boxes in ticks}, {box for boxes in several for box in boxes[1:]}
    if (
        all(boxes == sorted(set(boxes)) for boxes in several)
        and all(boxes[0] for boxes in several)
        and (len(several) < len(words) < cells.count() or 3 * len(words) <= cells.count())
        and later != {5}  # halves
        and max(later) <= min(_MOST_BOXES, max(leading) + 3)
    ):
        advice = (
            f"If they are boxes that were ticked together, give "
            f"{Mention('as_text', quoted(cells.name))}. If they are decimals, give "
            f"{Mention('decimal', ',')}"
        )
        raise _like(cells, [word for word in words if "," in word], advice)


def spreadsheet_error(name: str, words: Sequence[str]) -> tuple[str, CellError] | None:
    """The word that a spreadsheet left for a failed formula, and its refusal."""
    for word in words:
        if word.startswith("#") and re.fullmatch(_SPREADSHEET_ERROR, word):
            advice = f"Correct the cell, or give {as_missing(name, [word])} to count it as missing."
            problem = f"Column '{name}' has the spreadsheet error {quoted(word)}"
            return word, CellError(problem, 0, advice, "missing")
    return None


def abbreviation(name: str, words: Sequence[str]) -> tuple[str, CellError] | None:
    """A letter that seems to stand for another level, as F does for Female, and its refusal."""
    letters = sorted(word for word in words if len(word) == 1 and word.isalpha())
    if not letters or len(words) > _MOST_DOSES:
        return None
    full = [word for word in words if _is_spelt_out(word)]
    meant = {}
    for letter in letters:
        if len(alike := [word for word in full if word[0].casefold() == letter.casefold()]) == 1:
            meant[letter] = alike[0]
    if not meant or 2 * len(meant) < len(letters):  # as with arms A, B, C and Control
        return None
    merged = tuple(
        (word, meant.get(word, word)) for word in sorted(words) if word not in meant.values()
    )
    letter = next(iter(meant))
    advice = (
        f"Give {use_of('levels', *typed_levels(((name, merged),)))} if they are one level, or "
        f"{Mention('as_text', quoted(name))} if they are different levels."
    )
    problem = f"Column '{name}' has {quoted(meant[letter])}, and also {quoted(letter)}"
    return letter, CellError(problem, 0, advice, "levels")


def _is_spelt_out(word: str) -> bool:
    """Not a code such as AB, NW or III."""
    is_code = word.isupper() and len(word) <= 4 and word not in ("YES", "NO", "MALE", "TRUE")
    return (
        len(word) > 1
        and word.isalpha()
        and not is_code
        and not re.fullmatch("[ivx]+[abc]?", word.lower())
    )


def _is_pressure(upper: str, lower: str) -> bool:
    return upper.isdecimal() and lower.isdecimal() and 30 <= float(lower) < float(upper) <= 300


def _like(cells: pl.Series, odd: Sequence[str], advice: str) -> CellError:
    index = first(cells.str.strip_chars(PADDING).str.normalize("NFC").is_in(odd))
    problem = f"Column '{cells.name}' has values like {quoted(cells[index])}"
    return CellError(problem, index, advice, "as_text")
