"""`agree`, and the result that it gives."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from slopewise.analyses import registry
from slopewise.analyses.agreement import screen, wording
from slopewise.analyses.agreement.comparing import Compared, compare_methods
from slopewise.analyses.agreement.figures import agreement_gallery
from slopewise.analyses.agreement.r_code import agreement_script
from slopewise.analyses.agreement.request import AgreeRequest
from slopewise.caching import cached_property
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.notes import Note
from slopewise.prose.tables import notes_section
from slopewise.results.output import Presented
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables.source import Table

if TYPE_CHECKING:
    from slopewise.analyses.keywords import AgreeKeywords


def agree(data: Any, a: str, b: str, **options: "Unpack[AgreeKeywords]") -> "Agreement":
    """Compare method `b` with method `a`, such as `agree("example:peakflow", "wright", "mini")`.

    Keywords take the names of the options of `slopewise agree`: `scale`, `error_ratio` and so on.
    """
    result: Agreement = registry.call("agree", data=data, columns=(a, b), **options)
    return result


def run(request: AgreeRequest, table: Table | None = None) -> "Agreement":
    return Agreement(compare_methods(request, table))


@dataclass(frozen=True, eq=False, repr=False)
class Agreement(Presented):
    compared: Compared

    @property
    def request(self) -> AgreeRequest:
        return self.compared.request

    @property
    def n(self) -> int:
        return self.compared.n

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return (*self.compared.readings.notes, *wording.notes(self.compared))

    @cached_property
    def estimates(self) -> pl.DataFrame:
        """A row for each term, with null where a value does not exist."""
        rows = [{"term": term, **one._asdict()} for term, one in self.compared.terms()]
        return pl.DataFrame(rows).drop("df").fill_nan(None)

    @property
    def finding(self) -> str:
        return f"{wording.finding(self.compared)} {wording.warning(self.compared)}".strip()

    @property
    def gallery(self) -> Gallery:
        return agreement_gallery(self.compared)

    def document(self) -> Document:
        blocks = [*screen.blocks(self.compared, {}), *notes_section(self.notes)]
        return Document(screen.title(self.compared), blocks)

    def sections(self) -> Report:
        compared = self.compared
        figures = {name: self.gallery.figure(name) for name in self.gallery.pictures}
        return Report(
            screen.title(compared),
            list(screen.blocks(compared, figures)),
            list(wording.methods(compared)),
            list(wording.results(compared)),
            agreement_script(compared),
        )

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise agree --json` prints."""
        return {
            "n": self.n,
            "scale": "ratio" if self.compared.on_ratios else "difference",
            "estimates": self.estimates.to_dicts(),
            **plain({"r": self.compared.r, "finding": self.finding, "notes": self.notes}),
        }
