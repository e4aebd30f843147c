"""What `lm`, `corr` and `curve` give with `each`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from slopewise.analyses.each import screen
from slopewise.analyses.each.apart import PLACE, Apart, placed, stacked
from slopewise.analyses.each.request import EachCorrRequest, EachFitRequest, EachRequest
from slopewise.caching import cached_property
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.values import number_label
from slopewise.notes import Note
from slopewise.results.output import Page, Presented
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.results.result import is_checkable
from slopewise.tables.source import Table


def run(request: EachRequest, table: Table | None = None) -> "Each":
    if isinstance(request, EachFitRequest):
        from slopewise.analyses.each.lines import fit_lines

        return Each(fit_lines(request, table))
    if isinstance(request, EachCorrRequest):
        from slopewise.analyses.each.correlations import correlate_each

        return Each(correlate_each(request, table))
    from slopewise.analyses.each.curves import fit_curves

    return Each(fit_curves(request, table))


@dataclass(frozen=True, eq=False, repr=False)
class Each(Presented):
    """Tables start with a `level` column, and `[level]` gives that level's own result."""

    apart: Apart
    checked: screen.Checked | None = None

    @property
    def request(self) -> EachRequest:
        return self.apart.request

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.apart.notes

    @property
    def finding(self) -> str:
        warning = screen.check_headline(self.checked)
        return f"{screen.finding(self.apart, warning)} {warning}".strip()

    @property
    def levels(self) -> list[str]:
        """Those that were fitted."""
        return [self.apart.levels.labels[place] for place in self.apart.places]

    @property
    def failures(self) -> dict[str, str]:
        """Why each of the other levels could not be fitted."""
        labels = self.apart.levels.labels
        return {labels[place]: str(why) for place, why in self.apart.failures.items()}

    def __iter__(self) -> Iterator[str]:
        return iter(self.levels)

    def __getitem__(self, level: object) -> Any:
        """The result that this level's rows give by themselves."""
        labels = self.apart.levels.labels
        text = str(level)
        if isinstance(level, bool | np.bool_):
            text = text.upper()
        elif isinstance(level, float) and text not in labels:
            text = number_label(level)
        if text not in labels:
            advice = suggestion(text, labels, "levels")
            raise SlopewiseError(f"{self.apart.levels.column} has no level '{text}'. {advice}")
        (found,) = self.apart.levels.results([labels.index(text)]).values()
        if isinstance(found, SlopewiseError):
            raise found
        return found

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        """Of lines or curves."""
        self._require_models("coefficients")
        return self.apart.by_level(self.apart.estimates.drop("label", "n"))

    @cached_property
    def model(self) -> pl.DataFrame:
        """Of lines or curves: each level's n, sigma, aic and so on."""
        return self.apart.by_level(self._require_models("model")())

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """Of correlations. Holm's adjustment is over all the levels' pairs."""
        if self.apart.models is not None:
            raise SlopewiseError("Only correlations have pairs. A fit has coefficients.")
        return self.apart.by_level(self.apart.estimates.drop("term", "label"))

    @property
    def same(self) -> pl.DataFrame:
        """For each term, the test that the levels share it."""
        return self.apart.same.tests

    @property
    def verdicts(self) -> dict[str, dict[str, str]]:
        """Of the checks, by level."""
        labels, checked = self.apart.levels.labels, self.check().checked or {}
        return {labels[place]: one.verdicts for place, one in checked.items()}

    def anova(self, kind: int | None = None) -> pl.DataFrame:
        return self._asking("anova", kind)

    def means(self, factor: str, *, balanced: bool = False) -> pl.DataFrame:
        """The factor's own levels are under its name."""
        return self._stacked(
            lambda one: one.means(factor, balanced=balanced).rename({"level": factor}), "means"
        )

    def contrasts(self, factor: str, *, balanced: bool = False) -> pl.DataFrame:
        return self._asking("contrasts", factor, balanced=balanced)

    def slopes(self, of: str, by: str, *, balanced: bool = False) -> pl.DataFrame:
        """The values of `by` are under "by"."""
        return self._stacked(
            lambda one: one.slopes(of, by, balanced=balanced).rename({"level": "by"}), "slopes"
        )

    def test(self, *hypotheses: str) -> pl.DataFrame:
        return self._stacked(lambda one: pl.DataFrame([one.test(*hypotheses)]), "test")

    def inverse(self, *outcomes: Any) -> pl.DataFrame:
        return self._asking("inverse", *outcomes)

    def predict(self, *new: Any, **options: Any) -> pl.DataFrame:
        """Every level's predictions for the same new rows."""
        return self._asking("predict", *new, **options)

    def rows(self) -> pl.DataFrame:
        """Each used row's fitted value, residual and influence, in its own level's fit."""
        return pl.concat(self.row_tables())

    def row_tables(self) -> Iterator[pl.DataFrame]:
        """Without DFBETAS, whose columns can differ between levels."""
        self._require_models("residuals")
        for place, one in self.apart.levels.fitted(self.apart.places).items():
            for table in one.row_tables():
                yield self.apart.by_level(placed(table.select(pl.exclude("^dfbetas_.*$")), place))

    def check(self) -> "Each":
        """Check each level's assumptions, unless the levels are too many."""
        apart = self.apart
        if self.checked is not None or apart.models is None:
            return self
        results = apart.levels.fitted(apart.places if apart.levels.are_few else ())
        checked = {at: one.check() for at, one in results.items() if is_checkable(one)}
        return replace(self, checked=checked)

    @property
    def has_steps(self) -> bool:
        from slopewise.analyses.each.steps import two_lines

        return bool(two_lines(self.apart))

    def steps(self, *, derivation: bool = False) -> Page:
        """The comparison of two slopes, worked. It has no derivation."""
        from slopewise.analyses.each.steps import steps_document

        return Page(steps_document(self.apart))

    def document(self) -> Document:
        return screen.each_document(self.apart, self.checked)

    def sections(self) -> Report:
        from slopewise.analyses.each.report import each_report

        return each_report(self.apart, self.checked)

    @cached_property
    def gallery(self) -> Gallery:
        from slopewise.analyses.each.figures import each_gallery

        return each_gallery(self.apart)

    def to_dict(self) -> dict[str, Any]:
        """What its command prints as JSON. Many levels each give just their tables."""
        apart = self.apart
        records = (
            self._in_full() if apart.levels.are_few or self.request.questions() else self._brief()
        )
        records |= {at: {"error": plain(why.text)} for at, why in apart.failures.items()}
        each = [{"level": label, **records[at]} for at, label in enumerate(apart.levels.labels)]
        rest = {"same": self.same, "finding": self.finding, "notes": self.notes}
        return {"column": apart.levels.column, "each": each, **plain(rest)}

    def _in_full(self) -> dict[int, dict[str, Any]]:
        records = {}
        for place, one in (self.checked or self.apart.levels.fitted(self.apart.places)).items():
            record = one.to_dict()
            own = [note for note in record["notes"] if note["code"] != "rows_filtered"]
            if "level" in record:  # that key names the group here
                record["confidence_level"] = record.pop("level")
            records[place] = record | {"notes": own}
        return self._brief() | records

    def _brief(self) -> dict[int, dict[str, Any]]:
        apart, records = self.apart, dict[int, dict[str, Any]]()
        key, table = ("coefficients", self.coefficients) if apart.models else ("pairs", self.pairs)
        for row in apart.models().to_dicts() if apart.models else ():
            place, n = row.pop(PLACE), row.pop("n")
            records[place] = {"n": n, key: [], "model": row}
        for place, row in zip(apart.estimates[PLACE], table.drop("level").to_dicts(), strict=True):
            records.setdefault(place, {key: []})[key].append(row)
        return records

    def _require_models(self, wanted: str) -> Callable[[], pl.DataFrame]:
        if self.apart.models is None:
            raise SlopewiseError(f"Correlations have no {wanted}. Their table is pairs.")
        return self.apart.models

    def _asking(self, question: str, /, *given: Any, **options: Any) -> pl.DataFrame:
        return self._stacked(lambda one: getattr(one, question)(*given, **options), question)

    def _stacked(self, ask: Callable[[Any], pl.DataFrame], question: str) -> pl.DataFrame:
        results = self.apart.levels.fitted(self.apart.places)
        if not all(hasattr(one, question) for one in results.values()):
            raise SlopewiseError(f"A {self.apart.kind.noun} has no {question}().")
        return self.apart.by_level(stacked([placed(ask(one), at) for at, one in results.items()]))
