"""The table that a paper prints: crude and adjusted estimates, with reference levels shown."""

from collections.abc import Iterator, Sequence

from slopewise.document.blocks import Spanner, Table
from slopewise.document.numbers import p_value
from slopewise.effects.answers import Answers
from slopewise.effects.associations import Association, crude
from slopewise.effects.covariates import predictors_of
from slopewise.effects.grids import levels_of
from slopewise.effects.model import MeanModel
from slopewise.notes import listing
from slopewise.prose.effect_rows import effect_measure, effect_rows, effect_text
from slopewise.prose.phrases import capitalised, level_titles
from slopewise.prose.side_by_side import side_by_side
from slopewise.prose.tables import level_name, sentence
from slopewise.prose.wording import Wording


def estimates_table(answers: Answers[MeanModel]) -> Table | None:
    """With --exposure it has that alone, since the adjustments' estimates answer no question."""
    model, exposure = answers.model, answers.exposure
    words, total = (
        Wording(model.fit.design, answers.request.level),
        predictors_of(model.fit),
    )
    interval, notes, spanners = level_name(words.level), [], []
    if len(total) < 2:
        header, sides = [f"Estimate ({interval})", "p"], [[one] for one in answers.associations]
    else:
        header = [f"Estimate ({interval})", "p"] * 2
        spanners = [Spanner("Crude", 1, 2), Spanner("Adjusted", 3, 2)]
        others = listing(map(words.name, exposure.adjustments)) if exposure else "all the others"
        sides = [[exposure.crude, exposure.adjusted]] if exposure else _with_crude(answers)
        notes.append(
            f"Crude estimates allow for no other predictor, and adjusted ones for {others}. "
            f"Both use the same {model.fit.n:,} observations."
        )
        if not exposure and len(sides) < len(total):
            notes.append(f"These are the first {len(sides)} of {len(total):,} predictors.")
    if not any(found[-1].effects for found in sides):
        return None
    rows = [row for found in sides for row in _rows(words, found)]
    if any(found[-1].test.df > 1 for found in sides):
        notes.append("The p beside a predictor's name tests all its terms together.")
    if len(rows) > 1:
        notes.append("No p-value is adjusted for multiple comparisons.")
    if any(found[-1].side for found in sides):
        notes.append("Intervals and p-values are one-sided.")
    footnote = " ".join([*notes, model.errors_note or ""]).strip() or None
    align = "l" + "r" * len(header)
    caption = sentence(effect_measure(words))
    return Table(["Predictor", *header], rows, align, caption, footnote=footnote, spanners=spanners)


def _with_crude(answers: Answers[MeanModel]) -> list[list[Association]]:
    return [[crude(answers.model, found), found] for found in answers.associations]


def _rows(words: Wording, sides: Sequence[Association]) -> Iterator[list[str]]:
    """Effects that an interaction splits have lines of their own, below the crude ones."""

    def column(found: Association) -> dict[tuple[str, bool], list[str]]:
        return {
            (text, effect is None): [
                effect_text(words, effect, sides),
                p_value(effect.estimate.p_value) if effect else "",
            ]
            for text, effect in effect_rows(words, found)
        }

    node, lines = sides[-1].predictor.node, side_by_side([column(one) for one in sides], 2)
    name = capitalised(words.name(node), words.design.naming)
    if len(lines) == 1:
        (((text, _), cells),) = lines.items()
        yield [f"{name}, {text}", *cells]
        return
    if not lines and (levels := levels_of(words.design, node)):
        name += f" ({len(levels):,} levels)"
    whole = sides[-1].test.df > 1 or not lines
    tests = (("", p_value(found.test.p_value) if whole else "") for found in sides)
    yield [name, *(cell for pair in tests for cell in pair)]
    texts = [text for text, _ in lines]
    titles = level_titles(texts, node, words.design.naming) if sides[-1].form == "factor" else {}
    yield from ([f"  {titles.get(text, text)}", *cells] for (text, _), cells in lines.items())
