"""What `effect` gives with `impute` or `imputations`.

Each model with a shape of its own, such as a curve or a subgroup's product, has imputations that
are compatible with it. Those that differ only in their adjustment share the fullest one's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from slopewise.analyses.effect.contrasts import column_of, level_sizes
from slopewise.analyses.effect.estimating import Estimated
from slopewise.analyses.effect.fitting import Models
from slopewise.analyses.effect.plan import Pair, Plan, plan_of
from slopewise.analyses.effect.records import names_of
from slopewise.analyses.effect.result import Effects
from slopewise.analyses.effect.study import study_of
from slopewise.analyses.effect.wording.voice import Voice
from slopewise.analyses.imputation import records
from slopewise.analyses.imputation.fitting import fit_pooled
from slopewise.analyses.imputation.model import PooledModel
from slopewise.analyses.imputation.precision import Claim, Doubt, doubt_of
from slopewise.analyses.imputation.r_code import effects_script
from slopewise.analyses.imputation.request import PooledEffectRequest, PooledRequest
from slopewise.analyses.imputation.stacked import unstack
from slopewise.analyses.imputation.wording import screen
from slopewise.analyses.imputation.wording.methods import CHECKED, COMPLETE_TOO
from slopewise.analyses.linear.request import FitRequest
from slopewise.caching import cached_property
from slopewise.document.blocks import Block, Document, Heading
from slopewise.document.gallery import Gallery
from slopewise.effects.estimates import Estimate
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.prose.meaning import MOST_IN_A_SENTENCE
from slopewise.prose.tables import notes_section
from slopewise.results.output import Presented
from slopewise.results.passages import NEW_PARAGRAPH
from slopewise.results.plain import ESTIMATE_COLUMNS, plain
from slopewise.results.report import Report
from slopewise.tables.source import Table, pieces_of

MOST_PAIRS = 500


def run(request: PooledEffectRequest, table: Table | None = None) -> "PooledEffects":
    whole = plan_of(request, table)
    if whole.size > MOST_PAIRS:
        raise SlopewiseError(
            f"Each of the {whole.size:,} pairs of outcome and exposure needs its own pooled "
            f"models, and the limit is {MOST_PAIRS:,}. Screen them on their complete rows, then "
            f"name the few that matter with {Mention('outcome')} or {Mention('exposure')}.",
            "outcomes",
        )
    fitted: list[tuple[Pair, PooledModel]] = []
    plan = replace(whole, fitter=partial(_fit, whole, fitted))
    if request.imputations:  # Table 1 and the arms count each person once
        copies = unstack(whole.source, whole.selection, whole.table, request.imputations)
        one = pieces_of(copies.original or copies.pieces[0]())
        plan = replace(plan, source=replace(whole.source, pieces=one))
    study = study_of(plan)
    return PooledEffects(Effects(study, [Voice(plan, found) for found in study.pairs]), fitted)


def _fit(
    plan: Plan, fitted: list[tuple[Pair, PooledModel]], pair: Pair, request: FitRequest
) -> PooledModel:
    """`fitted` gains the model, for the R code, unless there are too many pairs to list."""
    own = {"formula": request.formula, "exposure": request.exposure, "per": ()}
    pooled, table = plan.request.as_kind(PooledRequest, **own), Models.of_pair(plan, pair).table
    arms = pair.exposure if plan.request.randomised else None
    (model,) = fit_pooled([pooled], table, pair.variables, arms)
    if not plan.is_wide:
        fitted.append((pair, model))
    return model


@dataclass(frozen=True, eq=False, repr=False)
class PooledEffects(Presented):
    """As `Effects`, with an account of the gaps. `check()` checks each last model's first copy."""

    plain_effects: Effects
    fitted: Sequence[tuple[Pair, PooledModel]]
    is_checked: bool = False

    @cached_property
    def effects(self) -> Effects:
        checks = [model.checks for _, model in self._models] if self.is_checked else []
        return replace(self.plain_effects, caution=screen.warning_text(self._doubt, checks))

    @property
    def request(self) -> PooledEffectRequest:
        request = self.plain_effects.request
        assert isinstance(request, PooledEffectRequest)
        return request

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.effects.notes

    @property
    def finding(self) -> str:
        return self.effects.finding

    @cached_property
    def estimates(self) -> pl.DataFrame:
        """With `fraction_missing`."""
        return self.effects.estimates

    @property
    def tests(self) -> pl.DataFrame:
        return self.effects.tests

    @property
    def groups(self) -> pl.DataFrame:
        return self.effects.groups

    @property
    def arms(self) -> pl.DataFrame:
        return self.effects.arms

    @property
    def complete_rows(self) -> pl.DataFrame:
        """Each last model's estimates from the rows with no gaps."""
        lines = [
            names_of(voice.found)
            | {"contrast": contrast, "n": complete.fit.n}
            | {key: getattr(one, key) for key in ESTIMATE_COLUMNS}
            for voice, model in self._models
            if (complete := model.complete)
            for contrast, one in _complete_estimates(voice.found, model).items()
        ]
        return pl.DataFrame(lines).fill_nan(None)

    def rows(self) -> pl.DataFrame:
        return self.estimates

    def row_tables(self) -> Iterator[pl.DataFrame]:
        return self.effects.row_tables()

    def check(self) -> "PooledEffects":
        return replace(self, is_checked=True)

    @property
    def gallery(self) -> Gallery:
        from slopewise.analyses.imputation.figures import imputed_pictures

        own = self.effects.gallery
        return replace(own, pictures={**own.pictures, **imputed_pictures(self._models[0][1])})

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise effect --impute M --json` prints."""
        each = [
            names_of(voice.found) | records.imputation(model, self._doubt)
            for voice, model in self._models
        ]
        record: dict[str, Any] = {"imputation": each, "complete_rows": self.complete_rows}
        if self.is_checked:
            verdicts = [records.verdicts(model.checks) for _, model in self._models]
            pairs = zip(self._models, verdicts, strict=True)
            record["checks"] = [names_of(voice.found) | own for (voice, _), own in pairs]
            record |= verdicts[0] if self.effects.study.plan.size == 1 else {}
        return self.effects.to_dict() | dict(plain(record))

    def document(self) -> Document:
        page, notes = self.effects.document(), notes_section(self.notes)
        own = page.blocks[: len(page.blocks) - len(notes)]
        return replace(page, blocks=[*own, *self._gap_blocks(), *self._check_blocks(), *notes])

    def sections(self) -> Report:
        report, pictures = self.effects.sections(), self.gallery.pictures
        figure = [pictures["imputed"].make()] if "imputed" in pictures else []
        body = [*report.body, *self._gap_blocks(), *figure, *self._check_blocks()]
        methods = list(self._methods(report.methods))
        script = effects_script(self.effects.study.plan, self.fitted)
        results = [*report.results, NEW_PARAGRAPH, *self._complete_sentences()]
        return replace(report, body=body, methods=methods, results=results, r_code=script)

    @cached_property
    def _models(self) -> list[tuple[Voice, PooledModel]]:
        every = ((voice, voice.found.model) for voice in self.plain_effects.voices)
        return [(voice, model) for voice, model in every if isinstance(model, PooledModel)]

    @cached_property
    def _doubt(self) -> Doubt | None:
        claims = (claim for voice, _ in self._models for claim in _claims(voice))
        return doubt_of(claims, len(self._models[0][1].copies), self.request.level)

    def _heading(self, text: str, voice: Voice, key: str = "") -> Heading:
        return Heading(f"{text} for {voice.title}" if voice.plan.size > 1 else text, key=key)

    def _gap_blocks(self) -> Iterator[Block]:
        for voice, model in self._models:
            found, complete = voice.found, _complete_estimates(voice.found, model)
            lines = [
                (
                    f"{name} vs {next(iter(found.sizes))}" if name else voice.exposure,
                    one,
                    complete.get(name),
                )
                for name, one in zip(found.contrasts, found.columns[-1].estimates, strict=True)
            ]
            yield self._heading("Missing values", voice)
            yield from screen.gap_blocks(model)
            yield screen.imputation_table(
                model, lines, f": {voice.title}" if voice.plan.size > 1 else ""
            )
        count = len(self._models[0][1].copies)
        yield from screen.precision_blocks(self._doubt, self.request, count)

    def _complete_sentences(self) -> Iterator[str]:
        for voice, model in self._models:
            estimates = _complete_estimates(voice.found, model)
            if not (complete := model.fewer_rows) or not 0 < len(estimates) <= MOST_IN_A_SENTENCE:
                continue
            each = [
                f"{voice.phrase(one)} {voice.compared(voice.found.contrasts.index(level), at == 0)}"
                for at, (level, one) in enumerate(estimates.items())
            ]
            adjusted = "adjusted " if voice.adjusted_for(voice.found.pair.last) else ""
            yield (
                f"In the {complete.fit.n:,} complete observations alone, the {adjusted}"
                f"{voice.measure} was {listing(each)}."
            )

    def _check_blocks(self) -> Iterator[Block]:
        for voice, model in self._models if self.is_checked else ():
            yield self._heading("Checks of the last model", voice, "checks")
            yield from screen.check_blocks(self.request, model.checks)

    def _methods(self, sentences: Sequence[str]) -> Iterator[str]:
        """The effects' own tell of the first pair's gaps alone."""
        each = {voice.title: list(model.method_sentences()) for voice, model in self._models}
        first, *others = each.values()
        for sentence in sentences[:-1]:
            if sentence not in first or all(sentence in own for own in others):
                yield sentence
        for title, own in each.items():
            if apart := [text for text in own if not all(text in some for some in each.values())]:
                is_named = apart[0].startswith(f"Values of {title} were")
                yield apart[0] if is_named else f"For {title}, {apart[0][0].lower()}{apart[0][1:]}"
                yield from apart[1:]
        request, leading = self.request, self._models[0][0]
        if leading.plan.is_wide:
            yield f"Those details are for {leading.title}. Each of the others was treated alike."
        if request.impute and (request.groups or request.curve or request.subgroup):
            yield "Each model with groups, a spline or an interaction had its own imputations."
        if any(model.fewer_rows for _, model in self._models):
            yield COMPLETE_TOO
        if self.is_checked:
            yield CHECKED
        yield sentences[-1]


def _complete_estimates(found: Estimated, model: PooledModel) -> dict[str | None, Estimate]:
    """None, if the complete rows lack the reference level."""
    if (complete := model.complete) is None:
        return {}
    levels = list(level_sizes(complete, found.pair.exposure))
    if levels[:1] != list(found.sizes)[:1]:
        return {}
    contrasts: Sequence[str | None] = levels[1:] or [None]
    estimates = column_of(complete, found.pair.exposure, found.step).estimates
    return dict(zip(contrasts, estimates, strict=True))


def _claims(voice: Voice) -> Iterator[Claim]:
    found = voice.found
    estimates = found.columns[-1].estimates
    worst = max(one.fraction_missing for one in estimates)
    yield from (Claim(voice.title, one.p_value, one.fraction_missing) for one in estimates)
    yield Claim(voice.title, found.p_value, worst)
    if found.grouped and (trend := found.grouped.columns[-1].test):
        yield Claim("the trend", trend.p_value, worst)
    if found.curve:
        yield Claim("non-linearity", found.curve.nonlinearity.p_value, worst)
    for split in found.subgroups:
        most = max(one.fraction_missing for some in split.estimates.values() for one in some)
        yield Claim(
            f"the interaction with {voice.name(split.column)}", split.interaction.p_value, most
        )
