"""One Methods section from several. Each sentence comes once, under the analyses it is of."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from slopewise.document.blocks import Paragraph, Strong
from slopewise.prose.methods import SOFTWARE
from slopewise.results.passages import numbers_named


def methods_paragraphs(
    methods: Mapping[int, Sequence[str]], count: int, titles: Sequence[str] = ()
) -> Iterator[Paragraph]:
    """`methods` has each analysis's sentences by its number, of `count` analyses in all.

    With `titles`, analyses go by those and not by their numbers.
    """
    sentences = {number: list(_sentences(parts)) for number, parts in methods.items()}
    groups: dict[tuple[int, ...], list[str]] = {}
    for sentence, numbers in said_by(sentences).items():
        groups.setdefault(numbers, []).append(sentence)
    # A sentence such as "It included..." must follow the one that brings in its model. So each
    # analysis's own come in its turn, the more widely shared first, and what is left comes last.
    opening = {said[0] for said in sentences.values() if said}
    in_turn = [key for key, said in groups.items() if len(key) == 1 or opening & set(said)]
    order = sorted(in_turn, key=lambda numbers: (numbers[0], -len(numbers)))
    order += sorted((key for key in groups if key not in in_turn), key=len)
    ends_with_all = bool(order) and len(order[-1]) == count
    for numbers in order:
        text = " ".join(groups[numbers] + [SOFTWARE] * (ends_with_all and numbers == order[-1]))
        lead = Strong(f"{analyses_named(numbers, count, titles)}.")
        yield Paragraph((lead, f" {text}") if count > 1 else text)
    if not ends_with_all:
        yield Paragraph(SOFTWARE)


def said_by(texts: Mapping[int, Iterable[str]]) -> dict[str, tuple[int, ...]]:
    """Each text once, with the numbers of the analyses that have it."""
    found: dict[str, tuple[int, ...]] = {}
    for number, some in texts.items():
        for text in dict.fromkeys(some):
            found[text] = (*found.get(text, ()), number)
    return found


def analyses_named(numbers: Sequence[int], count: int, titles: Sequence[str] = ()) -> str:
    if len(numbers) == count:
        return "Both analyses" if count == 2 else "All analyses"
    if count > 3 and len(numbers) == count - 1:
        (other,) = set(range(1, count + 1)).difference(numbers)
        return f"All analyses but {f'“{titles[other - 1]}”' if titles else other}"
    if titles:
        return "; ".join(titles[number - 1] for number in numbers)
    return f"{'Analyses' if numbers[1:] else 'Analysis'} {numbers_named(numbers)}"


def _sentences(parts: Iterable[str]) -> Iterator[str]:
    """A sentence may come in parts. The one on the software is left for the end."""
    begun: list[str] = []
    for part in filter(None, (part.replace(SOFTWARE, "").strip() for part in parts)):
        begun.append(part)
        if part.endswith("."):
            yield " ".join(begun)
            begun = []
    if begun:
        yield " ".join(begun)
