"""`power`, and the result that it gives."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from slopewise.analyses import registry
from slopewise.analyses.power import report as pages
from slopewise.analyses.power import wording
from slopewise.analyses.power.planning import Plan, plan
from slopewise.analyses.power.request import PowerRequest
from slopewise.document.blocks import Block, Document, Heading, Paragraph
from slopewise.document.gallery import Gallery, Picture
from slopewise.notes import Note
from slopewise.prose.phrases import finding_paragraph
from slopewise.results.output import Presented
from slopewise.results.report import Report
from slopewise.tables.source import Table

if TYPE_CHECKING:
    from slopewise.analyses.keywords import PowerKeywords


def power(*finished: object, **options: "Unpack[PowerKeywords]") -> "Power":
    """Plan a study, such as `power(difference=5, sd=15)` or `power(r=0.3, n=60)`.

    Keywords take the names of the options of `slopewise power`. It takes no data, and no fit.
    """
    result: Power = registry.call("power", finished=finished, **options)
    return result


def run(request: PowerRequest, table: Table | None = None) -> "Power":
    return Power(plan(request))


@dataclass(frozen=True, eq=False, repr=False)
class Power(Presented):
    plan: Plan
    notes: tuple[Note, ...] = ()

    @property
    def request(self) -> PowerRequest:
        return self.plan.test.request

    @property
    def n(self) -> int:
        """How many to recruit, in all."""
        return sum(self.plan.recruited)

    @property
    def power(self) -> float:
        return self.plan.power

    @property
    def effect(self) -> float:
        """The difference, correlation, slope or R² change."""
        return self.plan.effect

    @property
    def finding(self) -> str:
        return wording.finding(self.plan)

    @property
    def paragraph(self) -> str:
        """For a protocol or a grant."""
        return " ".join(wording.application(self.plan))

    @property
    def gallery(self) -> Gallery:
        return Gallery({"power": Picture("Power curve", partial(pages.power_curve, self.plan))})

    def document(self) -> Document:
        blocks = [
            finding_paragraph(self.finding),
            Heading("For the application"),
            Paragraph(self.paragraph),
            *pages.closing_blocks(self.plan),
        ]
        return Document(self._title, blocks)

    def sections(self) -> Report:
        body: list[Block] = [finding_paragraph(self.finding), self.gallery.figure()]
        return Report(
            self._title,
            [*body, *pages.closing_blocks(self.plan)],
            methods=list(wording.application(self.plan)),
            r_code=pages.power_script(self.plan),
        )

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise power --json` prints."""
        return {
            "solved_for": self.plan.solved_for,
            "n": self.n,
            "power": self.power,
            self.plan.test.effect: self.effect,
            "alpha": self.request.alpha,
            "recruited": list(self.plan.recruited),
            "analysed": list(self.plan.analysed),
            "finding": self.finding,
            "paragraph": self.paragraph,
            "notes": [],
        }

    @property
    def _title(self) -> str:
        return f"Sample size and power for a {self.plan.test.noun}"
