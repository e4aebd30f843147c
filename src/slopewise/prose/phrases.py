"""Words that every kind of result uses."""

import re
from collections.abc import Iterable

from slopewise.design.naming import Naming
from slopewise.document.blocks import Paragraph, Strong
from slopewise.document.numbers import brief
from slopewise.formula.syntax import Node, names_in
from slopewise.prose.tables import sentence

# In a sentence for a paper.
MOST_LISTED = 15

_LONGEST_FORMULA = 200
# Other labels this short are taken for abbreviations.
_SHORT_WORDS = ("age", "arm", "day", "sex")
_SHORT_LEVELS = ("yes", "no", "not", "any", "low", "mid", "men", "old", "one", "two")
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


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


def in_words(count: int) -> str:
    """A count as journals print it in a sentence: 'two', '12'."""
    return _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"


def level_titles(levels: Iterable[str], node: Node, naming: Naming) -> dict[str, str]:
    """Each level as it starts a table's cell: capitalised, if a labelled column has only words."""

    def is_word(level: str) -> bool:
        first = re.split(r"[ ,-]", level)[0]
        is_plain = first in _SHORT_LEVELS or (
            len(first) > 3 and first.isalpha() and first.islower()
        )
        return is_plain or not level[:1].islower()

    titles = {level: sentence(level) if level else level for level in levels}
    is_labelled = any(naming.labels.get(name) for name in names_in(node))
    if is_labelled and all(map(is_word, titles)) and len(set(titles.values())) == len(titles):
        return titles
    return {level: level for level in titles}


def capitalised(text: str, naming: Naming) -> str:
    """For an axis or a table, if it starts with a label that is plain words.

    A column's own name keeps its case, as bmi and pH must.
    """
    first = re.split(r"[ ,:]", text)[0].replace("'", "").replace("-", "")
    is_word = first in _SHORT_WORDS or (len(first) > 3 and first.isalpha() and first.islower())
    is_label = text.startswith(tuple(label for label in naming.labels.values() if label))
    return sentence(text) if is_word and is_label else text
