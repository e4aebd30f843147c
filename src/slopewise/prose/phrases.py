"""Words that every kind of result uses."""

import re

from slopewise.document.blocks import Paragraph, Strong
from slopewise.document.numbers import brief
from slopewise.prose.tables import sentence

# In a sentence for a paper.
MOST_LISTED = 15

_LONGEST_FORMULA = 200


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


def capitalised(name: str) -> str:
    """For an axis or a table. A name such as pH, x or log(dose) stays as it is."""
    first = re.split(r"[ ,:]", name)[0].replace("'", "").replace("-", "")
    return sentence(name) if len(first) > 1 and first.isalpha() and first.islower() else name
