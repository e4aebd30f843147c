"""A row of units below the column names."""

import re
from collections.abc import Sequence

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
    # A lone letter may be a slip, and N/D means "not done".
    telling = [word for word in units.values() if not re.fullmatch(r"\w|\w/\w", word)]
    return units if telling and 2 * len(units) >= len(words) else {}
