"""Units: in a row below the column names, or at the end of a label."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from slopewise.tables.cells.text import MISSING
from slopewise.tables.formats.grid import Row, is_value, kinds_of

_MEASURE = (
    r"(?:[kcdmµμunpf]?(?:g|m|l|s|mol|eq|i?u|cal|j|pa|hz|v|w)[23²³]?|mm ?hg|cm ?h2o|bpm|%|‰|°[cf]?"
    r"|lbs?|oz|in|ft|(?:y(?:ea)?r|month|week|day|h(?:ou)?r|min(?:ute)?|sec(?:ond)?|point)s?|[ydh]"
    r"|jahren?|monate|tage|ans|mois|jours|años|meses|días)"
)
# Such as kg, mg/dL, beats/min, 10^9/L and mL/min/1.73 m2.
_UNIT = rf"{_MEASURE}|[^/]{{0,10}}/ ?{_MEASURE}(?:/.{{1,10}})?"


def units_in(rows: Sequence[Row]) -> dict[int, str]:
    """By column, if the first row has no values, and mostly units over the others' numbers."""
    if len(rows) < 2 or any(map(is_value, rows[0])):
        return {}
    cells = (re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell) for cell in rows[0])
    words = {
        at: cell
        for at, (cell, kind) in enumerate(zip(cells, kinds_of(rows[1:]), strict=False))
        if kind == "value" and cell not in MISSING and cell != "-"
    }
    units = {at: word for at, word in words.items() if re.fullmatch(_UNIT, word, re.IGNORECASE)}
    return units if any(map(_is_telling, units.values())) and 2 * len(units) >= len(words) else {}


def without_units(labels: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Labels and units by column: 'Weight (kg)' and 'Age in years' have one of each.

    A label stays whole if only its unit tells it from another.
    """
    ending = re.compile(r"(.+?),? (?:in (\S+)|\(([^()]+)\)|\[(.+)\])")
    parts = {
        name: (found[1], unit)
        for name, label in labels.items()
        if (found := ending.fullmatch(label))
        and _is_telling(unit := found[found.lastindex or 0])
        and not unit.isupper()  # MS and PM are no units
        and unit not in ("day", "week", "month", "year", "min")  # as in "Visits in year"
    }
    uses = Counter(parts[name][0] if name in parts else label for name, label in labels.items())
    parts = {name: (label, unit) for name, (label, unit) in parts.items() if uses[label] == 1}
    units = {name: unit for name, (_, unit) in parts.items()}
    return {**labels, **{name: label for name, (label, _) in parts.items()}}, units


def _is_telling(word: str) -> bool:
    """A lone letter may be anything, and N/D means "not done"."""
    return bool(re.fullmatch(_UNIT, word, re.IGNORECASE)) and not re.fullmatch(r"\w|\w/\w", word)
