"""One Methods section from several. Each sentence comes once, under the analyses it is of."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from slopewise.document.blocks import Paragraph, Strong
from slopewise.notes import listing
from slopewise.prose.methods import SOFTWARE


def methods_paragraphs(methods: Mapping[int, Sequence[str]], count: int) -> Iterator[Paragraph]:
    """`methods` has each analysis's sentences by its number, of `count` analyses in all."""
    sentences = {number: list(_sentences(parts)) for number, parts in methods.items()}
    groups: dict[tuple[int, ...], list[str]] = {}
    for sentence, numbers in said_by(sentences).items():
        groups.setdefault(numbers, []).append(sentence)
    # A sentence such as "It included..." must follow the one that brings in its model.
    opening = {said[0] for said in sentences.values() if said}
    first = {numbers: numbers[0] for numbers, said in groups.items() if opening & set(said)}
    for numbers in sorted(groups, key=lambda numbers: first.get(numbers, numbers[-1] + 0.5)):
        text = " ".join(groups[numbers])
        yield Paragraph(
            (Strong(f"{analyses_named(numbers, count)}."), f" {text}") if count > 1 else text
        )
    yield Paragraph(SOFTWARE)


def said_by(texts: Mapping[int, Iterable[str]]) -> dict[str, tuple[int, ...]]:
    """Each text once, with the numbers of the analyses that have it."""
    found: dict[str, tuple[int, ...]] = {}
    for number, some in texts.items():
        for text in dict.fromkeys(some):
            found[text] = (*found.get(text, ()), number)
    return found


def analyses_named(numbers: Sequence[int], count: int) -> str:
    if len(numbers) == count:
        return "Both analyses" if count == 2 else "All analyses"
    return f"{'Analyses' if numbers[1:] else 'Analysis'} {numbers_named(numbers)}"


def numbers_named(numbers: Sequence[int]) -> str:
    """'2 and 5', or for a run of three or more '2 to 5'."""
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]} to {numbers[-1]}"
    return listing(numbers, most=len(numbers))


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
