"""A table that brings its notes with it."""

from html import escape

import polars as pl

from slopewise.notes import Note
from slopewise.render.characters import harmless


class NotedFrame(pl.DataFrame):
    """A polars frame with `notes`, printed beneath it. Frames made from it have none."""

    notes: tuple[Note, ...] = ()

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self._lines()])

    def _repr_html_(self, *, _from_series: bool = False) -> str:
        notes = "".join(f"<p>{escape(line)}</p>" for line in self._lines())
        return super()._repr_html_(_from_series=_from_series) + notes

    def _lines(self) -> list[str]:
        return [f"Note: {harmless(note.message)}" for note in self.notes]


def noted(frame: pl.DataFrame, notes: tuple[Note, ...]) -> NotedFrame:
    table = NotedFrame(frame)
    table.notes = notes
    return table
