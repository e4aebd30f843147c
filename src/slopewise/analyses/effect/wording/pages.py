"""The effects on a screen, and as a report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

from slopewise.analyses.effect.checking import Checked
from slopewise.analyses.effect.study import Study
from slopewise.analyses.effect.wording import tables
from slopewise.analyses.effect.wording.finding import Finding, finding_of
from slopewise.analyses.effect.wording.leading import leading_table, where_the_rest_are
from slopewise.analyses.effect.wording.results import baseline_sentences, curve_sentences
from slopewise.analyses.effect.wording.voice import Voice
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.wording.checks import check_blocks
from slopewise.caching import cached_property
from slopewise.document.blocks import Action, Block, Document, Heading, Paragraph, Table
from slopewise.notes import Note
from slopewise.prose.phrases import finding_paragraph
from slopewise.prose.tables import notes_section, sentence
from slopewise.request.base import Request

_LEADING_ON_SCREEN = 10


@dataclass(frozen=True, eq=False)
class Pages:
    """What the screen and the report share."""

    study: Study
    voices: Sequence[Voice]
    checked: Checked
    caution: str = ""

    @cached_property
    def finding(self) -> Finding:
        return finding_of(self.study, self.voices, self.checked, self.caution)

    @property
    def title(self) -> str:
        return sentence(tables.subject_of(self.voices))

    @property
    def has_arms(self) -> bool:
        return not self.study.plan.is_wide and all(
            v.arms and v.levels and not v.found.grouped for v in self.voices
        )

    def main_tables(self, leading: int) -> Iterator[Table]:
        study, voices = self.study, self.voices
        if study.plan.is_wide:
            yield leading_table(study, voices[0], leading)
        elif not self.has_arms:
            yield tables.models_table(study, voices)
        else:
            for exposure in study.plan.exposures:
                own = [voice for voice in voices if voice.found.pair.exposure == exposure]
                yield tables.outcome_table(study, own)
            if study.plan.steps:
                by_model = tables.models_table(study, voices, with_tests=False)
                yield replace(by_model, caption=f"{by_model.caption}, in each model")

    def check_blocks(self) -> Iterator[Block]:
        for voice in (voice for voice in self.voices if voice.found in self.checked):
            model = "the last model" if self.study.plan.steps else "the model"
            which = f" for {voice.title}" if self.study.plan.size > 1 else ""
            yield Heading(f"Checks of {model}{which}", key="checks")
            for block in check_blocks(self.checked[voice.found]):
                yield Action.of(self.remedy(block.request)) if type(block) is Action else block

    def remedy(self, refit: Request) -> Request:
        """The whole table again, if the remedy changes only options, and else the one model."""
        request, last = self.study.plan.request, self.voices[0].found.model.request
        if self.study.plan.size > 1 or not isinstance(refit, FitRequest):
            return refit
        changed = {
            one.name: getattr(refit, one.name)
            for one in fields(refit)
            if one.compare and getattr(refit, one.name) != getattr(last, one.name)
        }
        shared = request.options().keys() - {"exposure", "per"}
        return replace(request, **changed) if changed.keys() <= shared else refit

    def screen(self, notes: Sequence[Note]) -> Document:
        plan, sizes = self.study.plan, {voice.found.n for voice in self.voices}
        blocks: list[Block] = [finding_paragraph(*self.finding)]
        blocks += (replace(t, caption=None) for t in self.main_tables(_LEADING_ON_SCREEN))
        if plan.is_wide:
            blocks.append(Paragraph(where_the_rest_are(self.study)))
        else:
            blocks += self._details()
        blocks += [*self.check_blocks(), *notes_section(notes)]
        size = f" (n = {sizes.pop():,})" if len(sizes) == 1 and not plan.is_wide else ""
        return Document(self.title + size, blocks)

    def _details(self) -> Iterator[Block]:
        several = len(self.voices) > 1
        for title, sentences in (("Curve", curve_sentences), ("Baseline", baseline_sentences)):
            texts = {v: text for v in self.voices if (text := " ".join(sentences(v)))}
            if texts:
                yield Heading(title)
            for voice, text in texts.items():
                yield Paragraph(f"{voice.capitalised(voice.title)}: {text}" if several else text)
        if self.study.plan.subgroups:
            yield Heading("Subgroups")
            yield from (replace(tables.subgroup_table(v), caption=None) for v in self.voices)
