"""`effect`, and the result that it gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from slopewise.analyses import registry
from slopewise.analyses.effect import records
from slopewise.analyses.effect.checking import Checked, check_last_models
from slopewise.analyses.effect.plan import plan_of
from slopewise.analyses.effect.request import EffectRequest
from slopewise.analyses.effect.study import Study, named_notes, study_of
from slopewise.analyses.effect.wording.pages import Pages
from slopewise.analyses.effect.wording.voice import Voice
from slopewise.analyses.linear import records as linear_records
from slopewise.caching import cached_property
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.mentions import for_python
from slopewise.notes import Note, distinct
from slopewise.results.output import Presented
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables.source import Table

if TYPE_CHECKING:
    from slopewise.analyses.keywords import EffectKeywords


def effect(data: Any, **options: "Unpack[EffectKeywords]") -> "Effects":
    """An exposure's effect on an outcome, crude and adjusted, as a paper reports it.

    sw.effect(data, outcome="bwt", exposure="smoke", adjust=["age", "lwt + race"])
    """
    result: Effects = registry.call("effect", data=data, **options)
    return result


def run(request: EffectRequest, table: Table | None = None) -> "Effects":
    study = study_of(plan_of(request, table))
    return Effects(study, [Voice(study.plan, found) for found in study.pairs])


@dataclass(frozen=True, eq=False, repr=False)
class Effects(Presented):
    """`checked` is empty until `check()` is called. A `caution` closes the Finding."""

    study: Study
    voices: Sequence[Voice]
    checked: Checked = field(default_factory=dict)
    caution: str = ""

    @property
    def request(self) -> EffectRequest:
        return self.study.plan.request

    @property
    def notes(self) -> tuple[Note, ...]:
        cautions = {found: checks.notes for found, checks in self.checked.items()}
        return distinct(self.study.notes, named_notes(self.study.plan, cautions))

    @property
    def finding(self) -> str:
        return for_python(self._pages.finding.whole)

    @property
    def estimates(self) -> pl.DataFrame:
        """A line for each outcome, exposure, model, subgroup and contrast."""
        return self.study.estimates

    @property
    def tests(self) -> pl.DataFrame:
        """The F tests: overall, of trend, of a curve and of each interaction."""
        return self.study.tests

    @property
    def groups(self) -> pl.DataFrame:
        """Each quantile group's size, range and median."""
        return pl.DataFrame([x for v in self._tabulated for x in records.group_records(v.found)])

    @property
    def arms(self) -> pl.DataFrame:
        """A trial's numbers randomised, analysed and missing, with the outcome's mean and SD."""
        lines = [records.names_of(v.found) | a._asdict() for v in self._tabulated for a in v.arms]
        return pl.DataFrame(lines).fill_nan(None)

    def check(self) -> "Effects":
        """The same effects, with the checks of each last model."""
        return self if self.checked else self._with_checks

    def rows(self) -> pl.DataFrame:
        """What `--rows` writes: the estimates."""
        return self.estimates

    def row_tables(self) -> Iterator[pl.DataFrame]:
        yield self.estimates

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise effect --json` prints."""
        record: dict[str, Any] = {"finding": self._pages.finding.whole, "level": self.request.level}
        if is_alone := self.study.plan.size == 1:
            fit = self.study.pairs[0].model.fit
            record |= {"n": fit.n, "n_dropped": fit.tally.dropped}
        record |= {"estimates": self.estimates, "tests": self.tests}
        record |= {k: t for k, t in (("groups", self.groups), ("arms", self.arms)) if t.height}
        if checks := [
            self._check_record(voice) for voice in self.voices if voice.found in self.checked
        ]:
            record["checks"] = checks
            record |= {key: checks[0][key] for key in ("verdicts", "remedies") if is_alone}
        return dict(plain(record | {"notes": self.notes}))

    def document(self) -> Document:
        return self._pages.screen(self.notes)

    def sections(self) -> Report:
        from slopewise.analyses.effect.wording.report import effect_report

        return effect_report(self._pages)

    @property
    def gallery(self) -> Gallery:
        from slopewise.analyses.effect.figures import gallery_of

        return gallery_of(self.study, self.voices)

    @property
    def _tabulated(self) -> Sequence[Voice]:
        return () if self.study.plan.is_wide else self.voices

    @cached_property
    def _pages(self) -> Pages:
        return Pages(self.study, self.voices, self.checked, self.caution)

    @cached_property
    def _with_checks(self) -> "Effects":
        return replace(self, checked=check_last_models(self.study))

    def _check_record(self, voice: Voice) -> dict[str, Any]:
        checks = self.checked[voice.found]
        record = linear_records.checks(checks)
        for line, found in zip(record["remedies"], checks.sensitivities, strict=True):
            line["command"] = self._pages.remedy(found.remedy.request).as_command()
        return records.names_of(voice.found) | record
