"""Numbers that come after the rows from which a streamed column was typed."""

from dataclasses import dataclass, replace

import polars as pl

from slopewise.mentions import Mention
from slopewise.tables.cells.columns import Role, choose
from slopewise.tables.cells.numbers import Numbers, UnforeseenError
from slopewise.tables.cells.text import CellError, quoted

_REMEMBERED = 100


@dataclass(frozen=True, eq=False)
class LaterNumbers:
    """A piece with anything but plain numbers is judged beside some `earlier` cells.

    So 3,5 is refused after 1.5 and read after 1 and 2, just as if the column were held whole.
    """

    reading: Numbers
    earlier: pl.Series
    role: Role

    @staticmethod
    def after(sample: pl.Series, reading: Numbers, role: Role) -> "LaterNumbers":
        distinct = sample.drop_nulls().unique(maintain_order=True)
        return LaterNumbers(reading, distinct.gather_every(len(distinct) // _REMEMBERED + 1), role)

    def read(self, cells: pl.Series) -> pl.Series:
        try:
            return replace(self.reading, provisional=True).read(cells)
        except UnforeseenError as error:
            odd = error.index
        both = pl.concat([cells, self.earlier, self.earlier])  # in a long file, values recur
        try:
            reading = choose(both, self.reading.conventions, self.role, whole=False).reading
            if not isinstance(reading, Numbers):
                return self.reading.read(cells)
            values = reading.read(both)
            if values.tail(len(self.earlier)).equals(self.reading.read(self.earlier)):
                return values.head(len(cells))
        except CellError as error:
            if error.index < len(cells):
                raise
        raise CellError(
            f"Column '{cells.name}' has {quoted(cells[odd])}, written unlike its earlier numbers,",
            odd,
            f"Correct the cell, or say which is the decimal mark: {Mention('decimal', '.')} or "
            f"{Mention('decimal', ',')}",
            "decimal",
        )
