"""Notes: what the user should know of how the input was treated. They reach every output."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from slopewise.mentions import for_python


@dataclass(frozen=True, repr=False)
class Note:
    """`code` is a stable snake_case name for programs. `text` may hold mentions of options."""

    code: str
    text: str

    @property
    def message(self) -> str:
        """For people, with any option as Python takes it."""
        return for_python(self.text)

    def __repr__(self) -> str:
        return f"Note(code={self.code!r}, message={self.message!r})"


def listing(items: Iterable[object], total: int | None = None, most: int = 8) -> str:
    """'a, b and c', cut to `most` items. `total` counts items that the caller never kept."""
    words = [str(item) for item in items]
    shown = words[:most]
    if rest := (total or len(words)) - len(shown):
        shown.append(f"{rest:,} more")
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def rows_named(rows: Sequence[int], total: int | None = None) -> str:
    """'row 3', 'rows 3, 17 and 20 more'."""
    return f"{'row' if (total or len(rows)) == 1 else 'rows'} {listing(rows, total)}"


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def distinct(*groups: Iterable[Note]) -> tuple[Note, ...]:
    """Each note once, where it first came."""
    return tuple(dict.fromkeys(note for notes in groups for note in notes))
