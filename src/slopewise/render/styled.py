"""A terminal's text: measured and wrapped as plain words, and coloured only afterwards."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from slopewise.render.characters import columns

GLUE = "\x00"
"""A space at which a line does not break. Harmless text never holds this character."""


@dataclass(frozen=True)
class Styled:
    """`styles` holds a start, an end and an ANSI code for each coloured stretch."""

    text: str
    styles: tuple[tuple[int, int, str], ...] = ()

    @property
    def words(self) -> str:
        return self.text.replace(GLUE, " ")

    def wrapped(self, width: int) -> list[tuple[str, int]]:
        """Each line, with the number of columns that it fills."""
        words = self.words
        if (filled := columns(words)) <= width:
            return [(self._painted(words, 0, len(words)), filled)]
        indent = min(len(words) - len(words.lstrip(" ")), width // 2)
        room = width - indent
        ranges: list[tuple[int, int]] = []
        for start, end in self._unbroken(words, room):
            if ranges and columns(words[ranges[-1][0] : end]) <= room:
                start = ranges.pop()[0]
            ranges.append((start, end))
        return [
            (" " * indent + self._painted(words, start, end), indent + columns(words[start:end]))
            for start, end in ranges
        ] or [("", 0)]

    def _unbroken(self, words: str, width: int) -> Iterator[tuple[int, int]]:
        for phrase in re.finditer("[^ ]+", self.text):
            if columns(words[slice(*phrase.span())]) <= width:
                yield phrase.span()
                continue
            for word in re.compile("[^ ]+").finditer(words, *phrase.span()):
                yield from _cut(words, word.start(), word.end(), width)

    def _painted(self, words: str, start: int, end: int) -> str:
        parts = []
        for first, last, code in self.styles:
            first, last = max(first, start), min(last, end)
            if first < last:
                parts += [words[start:first], paint(words[first:last], code)]
                start = last
        return "".join(parts) + words[start:end]


def paint(text: str, code: str) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if text else ""


def _cut(words: str, start: int, end: int, width: int) -> Iterator[tuple[int, int]]:
    """Cut a word that is longer than a line, after punctuation if it has some."""
    if re.fullmatch(r"[\d.,e%()<−+-]+", words[start:end]):
        yield start, end
        return
    while start < end:
        stop = min(end, start + width)
        while stop > start + 1 and columns(words[start:stop]) > width:
            stop -= 1
        joint = max(words.rfind(mark, start, stop) for mark in "_:/") + 1
        if stop < end and joint > start + width // 2:
            stop = joint
        yield start, stop
        start = stop
