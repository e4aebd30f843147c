"""A result's figures by name. None is made until it is asked for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from slopewise.document.blocks import Figure
from slopewise.errors import SlopewiseError


class Picture(NamedTuple):
    """One with no `title` is left off menus: it is a part of another, or the same as the first."""

    title: str
    make: Callable[[], Figure]


@dataclass(frozen=True)
class Gallery:
    """The first picture is the best single one. `needs` has what absent ones would have needed."""

    pictures: Mapping[str, Picture] = field(default_factory=dict)
    needs: Mapping[str, str] = field(default_factory=dict)

    @property
    def menu(self) -> dict[str, str]:
        return {name: one.title for name, one in self.pictures.items() if one.title}

    def leads_with(self, name: str) -> bool:
        """Whether the first picture is this one, under any name."""
        first = next(iter(self.pictures.values()))
        return name in self.pictures and self.pictures[name].make is first.make

    def figure(self, name: str | None = None) -> Figure:
        """By its name, however that was typed, or else the first."""
        name = name or next(iter(self.pictures or self.needs), None)
        if name is None:
            raise SlopewiseError("This result has no figures.")
        key = str(name).casefold().replace("_", "-").replace(" ", "-")
        if key in self.pictures:
            return self.pictures[key].make()
        need = self.needs.get(key)
        why = f"The figure '{key}' needs {need}." if need else f"There is no figure '{name}'."
        others = f" The figures are: {', '.join(self.pictures)}." if self.pictures else ""
        raise SlopewiseError(why + others)
