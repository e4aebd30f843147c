"""What to call the columns, and their units: from the user, or else from the file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from slopewise.request.base import Request
from slopewise.tables.source import Source


@dataclass(frozen=True)
class Naming:
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of(request: Request, source: Source, names: Iterable[str]) -> "Naming":
        return Naming(source.labels, source.units).told(request, names)

    def told(self, request: Request, names: Iterable[str]) -> "Naming":
        """With the request's --label and --unit, for those of `names` that they mention."""
        if not request.label and not request.unit:
            return self
        spelt = {name.casefold(): name for name in names}

        def matched(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
            exact = set(spelt.values())
            return {k if k in exact else spelt.get(k.casefold(), k): text for k, text in pairs}

        return Naming(
            {**self.labels, **matched(request.label)}, {**self.units, **matched(request.unit)}
        )

    def label(self, name: str) -> str:
        return self.labels.get(name) or name

    def unit(self, name: str) -> str:
        return self.units.get(name, "")

    def titled(self, name: str) -> str:
        """For an axis or a table: 'birth weight (g)'."""
        return f"{self.label(name)} ({unit})" if (unit := self.unit(name)) else self.label(name)
