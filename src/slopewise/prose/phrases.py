"""Words that every kind of result uses."""

import re

from slopewise.design.naming import Naming
from slopewise.document.blocks import Paragraph, Strong
from slopewise.document.numbers import brief
from slopewise.prose.tables import sentence

# In a sentence for a paper.
MOST_LISTED = 15

_LONGEST_FORMULA = 200
# Other labels this short are taken for abbreviations.
_SHORT_WORDS = ("age", "arm", "day", "sex")


def model_title(kind: str, formula: str, n: int) -> str:
    """'Lasso: bwt ~ age + lwt (n = 189)'"""
    formula = " ".join(formula.split())
    if len(formula) > _LONGEST_FORMULA:
        formula = formula[:_LONGEST_FORMULA] + "…"
    return f"{kind}: {formula} (n = {n:,})"


def finding_paragraph(text: str, warning: str = "") -> Paragraph:
    """What opens a page. `warning` is for checks that put the finding in doubt."""
    doubt = (" ", Strong(warning)) if warning else ()
    return Paragraph((Strong("Finding: "), text, *doubt))


def level_percent(level: float) -> str:
    """'95%', '97.5%'"""
    return f"{brief(100 * level, 6)}%"


def capitalised(text: str, naming: Naming) -> str:
    """For an axis or a table, if it starts with a label that is plain words.

    A column's own name keeps its case, as bmi and pH must.
    """
    first = re.split(r"[ ,:]", text)[0].replace("'", "").replace("-", "")
    is_word = first in _SHORT_WORDS or (len(first) > 3 and first.isalpha() and first.islower())
    is_label = text.startswith(tuple(label for label in naming.labels.values() if label))
    return sentence(text) if is_word and is_label else text
