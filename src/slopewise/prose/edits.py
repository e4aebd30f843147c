"""What the user said of the columns, as sentences for Methods."""

from collections import defaultdict
from collections.abc import Iterator

from slopewise.design.naming import Naming
from slopewise.notes import listing
from slopewise.request.base import Request
from slopewise.tables.cells.edits import corrections_in_words


def edit_sentences(request: Request, naming: Naming) -> Iterator[str]:
    if request.hidden == "skip":
        yield "Any rows hidden in the spreadsheet were left out."
    if request.correct:
        yield f"We corrected {corrections_in_words(request)}."
    codes = [f"{listing(filter(None, said))} in {name}" for name, said in request.missing if said]
    if codes:
        yield f"These codes were read as missing: {'; '.join(codes)}."
    for name, named in request.levels:
        values = defaultdict[str, list[str]](list)
        for value, level in named:
            values[level] += [] if value == level else [value]
        if any(values.values()):
            levels = (f"“{k}” ({', '.join(v)})" if v else f"“{k}”" for k, v in values.items())
            categories = listing(levels, most=len(values))
            yield f"The categories of {naming.label(name)} were {categories}."
