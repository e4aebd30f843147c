"""The words and figures for one outcome and one exposure, so that tables and text agree."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from slopewise.analyses.effect.cohort import Arm, arms_of, categories_of
from slopewise.analyses.effect.estimating import Estimated
from slopewise.analyses.effect.plan import Plan, Term, name_of, underlying
from slopewise.analyses.effect.shapes import unweighted_census
from slopewise.analyses.effect.subgroups import Subgroups
from slopewise.caching import cached_property
from slopewise.document.numbers import brief, p_equals
from slopewise.effects.estimates import Estimate, exists
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.formula.syntax import Call, Name, Node, names_in, unwrapped
from slopewise.formula.values import number_label
from slopewise.notes import listing
from slopewise.prose.conditions import two_sides
from slopewise.prose.effect_rows import unlogged
from slopewise.prose.intervals import estimate_text, rounded_ends
from slopewise.prose.labels import label, titled, unit
from slopewise.prose.phrases import MOST_LISTED, capitalised, level_titles
from slopewise.prose.tables import level_name, sentence
from slopewise.prose.wording import Wording, with_unit

_ANSWERS = {"yes", "no", "true", "false"}


class Rise(NamedTuple):
    """What a slope is given for, and how many `times` the estimate that is."""

    text: str
    times: float


class Split(NamedTuple):
    """A subgroup's name, and each of its levels for a table's cell and for a sentence."""

    name: str
    titles: Mapping[str, str]
    phrases: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Voice:
    plan: Plan
    found: Estimated

    @cached_property
    def words(self) -> Wording:
        return Wording(self.found.model.fit.design, self.plan.request.level)

    @cached_property
    def arms(self) -> list[Arm]:
        return arms_of(self.plan, self.found)

    @property
    def outcome(self) -> str:
        return self.words.outcome

    @property
    def exposure(self) -> str:
        return self.name(self.found.pair.exposure)

    @property
    def relation(self) -> str:
        return "effect" if self.plan.request.randomised else "association"

    @property
    def is_ratio(self) -> bool:
        return logarithm(self.found.pair.outcome) is not None

    @property
    def units(self) -> str:
        return "" if self.is_ratio else self.words.units

    @property
    def kind(self) -> str:
        """Of estimate, without the outcome's name."""
        if self.is_ratio:
            return "ratio of geometric means"
        return "difference in proportion" if self.words.is_probability else "mean difference"

    @property
    def measure(self) -> str:
        """'difference in mean birth weight'"""
        return f"{'ratio of' if self.is_ratio else 'difference in'} {self.words.mean}"

    @property
    def heading(self) -> str:
        """'Difference in mean birth weight, g'"""
        return sentence(f"{self.measure}, {self.units}" if self.units else self.measure)

    @property
    def titled_outcome(self) -> str:
        return titled(before_log(self.found.pair.outcome), self.plan.naming)

    @property
    def reference(self) -> str:
        return f"{int(self.is_ratio)} (reference)"

    def capitalised(self, text: str) -> str:
        return capitalised(text, self.plan.naming)

    def titles(self, levels: Iterable[str], node: Node | None = None) -> dict[str, str]:
        """For the cells of a table. The levels are the exposure's, unless `node` is given."""
        return level_titles(levels, node or self.found.pair.exposure, self.plan.naming)

    def is_clear(self, p_value: float) -> bool:
        return p_value < 1 - self.plan.request.level

    def name(self, node: Node) -> str:
        """A variable by its column's name, if it only changes the column's scale or shape."""
        return label(underlying(node), self.plan.naming)

    @cached_property
    def levels(self) -> list[str]:
        """A factor's, or the two values of a number that has no others. The reference is first."""
        fit, exposure = self.found.model.fit, self.found.pair.exposure
        if self.found.sizes or exposure in self.plan.per or categories_of(self.found) is None:
            return list(self.found.sizes)
        return [number_label(value) for value in fit.tally.extents[exposure]]

    @property
    def level_sizes(self) -> list[int]:
        found = self.found
        if found.sizes or not self.levels:
            return list(found.sizes.values())
        return list(unweighted_census(found.model, [], categories_of(found)).groups.values())

    @property
    def group_names(self) -> list[str]:
        """'Q1 (80 to 110)', with as many figures as tell neighbouring groups apart."""
        groups = self.found.grouped.groups if self.found.grouped else ()
        for digits in range(3, 10):
            ends = [
                [self.value(self.found.pair.exposure, x, False, digits) for x in (g.low, g.high)]
                for g in groups
            ]
            if all(below[1] != above[0] for below, above in pairwise(ends)):
                break
        ranges = (" to ".join(dict.fromkeys(both)) for both in ends)
        return [f"{group.name} ({text})" for group, text in zip(groups, ranges, strict=True)]

    @cached_property
    def rise(self) -> Rise:
        found, exposure = self.found, unwrapped(self.found.pair.exposure)
        if found.sizes:
            return Rise("", 1)
        low, high = found.model.fit.tally.extents[found.pair.exposure]
        if self.levels:
            return Rise("", high - low)
        asked, step = found.pair.exposure in self.plan.per, found.step
        if log := logarithm(exposure):
            if asked:
                return Rise(f"per {brief(log.base**step)}-fold rise", 1)
            return Rise("per doubling", math.log(2, log.base))
        if _is_standardised(exposure):
            return Rise("per SD" if step == 1 else f"per {brief(step)} SD", 1)
        if not asked and not 1 <= high - low < 1e4:
            step = 10.0 ** math.floor(math.log10((high - low) / 4))
        size = self.words.step(exposure, step)
        return Rise(f"per {size}", step / found.step)

    @property
    def comparisons(self) -> list[str]:
        """One for each of the exposure's estimates: 'yes vs no', 'per 10 years'."""
        return [f"{level} vs {self.levels[0]}" for level in self.levels[1:]] or [self.rise.text]

    def compared(self, contrast: int = 0, named: bool = True) -> str:
        """'for smoking (yes vs no)', 'per year of age'; or without the exposure's name."""
        comparison = self.comparisons[contrast]
        if not self.levels:
            return f"{comparison} of {self.exposure}" if named else comparison
        if named and not (self.plan.request.randomised and self.levels_speak):
            return f"for {self.exposure} ({comparison})"
        return f"for {comparison}"

    @property
    def levels_speak(self) -> bool:
        """Whether they make sense without the exposure's name, as 'placebo' does and '1' not."""
        return all(
            len(level) > 2 and level[0].isalpha() and level.casefold() not in _ANSWERS
            for level in self.levels
        )

    def arm(self, level: str) -> str:
        """'placebo', 'arm 2', 'treated = yes'"""
        if self.levels_speak:
            return level
        return f"{self.exposure} {level}" if level.isdecimal() else f"{self.exposure} = {level}"

    def split(self, subgroups: Subgroups) -> Split:
        """A condition such as age >= 65 goes by its column, and its levels are its two sides."""
        column, naming = subgroups.column, self.plan.naming
        if sides := two_sides(column, naming):
            name = naming.label(*names_in(column))
            titles = dict(zip(("FALSE", "TRUE"), sides, strict=True))
            return Split(name, titles, {level: f"{name} {side}" for level, side in titles.items()})
        name = self.name(column)
        phrases = {level: f"{name} = {level}" for level in subgroups.sizes}
        return Split(name, self.titles(subgroups.sizes, column), phrases)

    def value(self, node: Node, value: float, units: bool = True, digits: int = 3) -> str:
        """A variable's value, in its column's own units even if the model has its logarithm."""
        if log := logarithm(node):
            node, value = log.inner, log.base**value
        elif _is_standardised(unwrapped(node)):
            return with_unit(brief(value, digits), "SD" if units else "")
        is_date = isinstance(node, Name) and self.plan.selection.kinds[node.name] == "date"
        if is_date:
            return self.words.value(node, value)
        return with_unit(brief(value, digits), unit(node, self.plan.naming) if units else "")

    def shown(self, estimate: Estimate, times: float | None = None) -> Estimate:
        """As the reader gets it: for the exposure's `rise` unless told, and perhaps as a ratio."""
        times = self.rise.times if times is None else times
        times *= 100 if self.words.is_probability else 1
        ends = [times * end for end in (estimate.estimate, estimate.conf_low, estimate.conf_high)]
        value, low, high = unlogged(self.words, ends).tolist()
        return estimate._replace(estimate=value, conf_low=low, conf_high=high)

    def width(self, times: float | None = None) -> float | None:
        """Of a typical interval, which sets the decimals. `times` is 1 for groups and curves."""
        found = self.found
        estimates: Sequence[Estimate] = found.columns[-1].estimates
        if times and found.grouped:
            estimates = found.grouped.columns[-1].estimates
        elif times and found.curve:
            estimates = found.curve.at_knots.rows()
        shown = [self.shown(one, times) for one in estimates if one.std_error > 0]
        return median_high(one.conf_high - one.conf_low for one in shown) if shown else None

    def cell(self, estimate: Estimate, times: float | None = None) -> str:
        """'−402 (−617 to −186)'"""
        return estimate_text(self.shown(estimate, times), self.width(times))

    def phrase(
        self, estimate: Estimate, times: float | None = None, test: str | None = None
    ) -> str:
        """'−402 g (95% CI −617 to −186; p < 0.001)', or with another `test` or none."""
        if not exists(estimate.estimate):
            return "not estimable"
        shown = self.shown(estimate, times)
        if not estimate.std_error > 0:
            return with_unit(brief(shown.estimate), self.units)
        value, low, high = rounded_ends(shown, self.width(times))
        test = p_equals(estimate.p_value) if test is None else test
        details = f"{level_name(self.plan.request.level)} {low} to {high}"
        return f"{with_unit(value, self.units)} ({details}{f'; {test}' if test else ''})"

    def adjusted_for(self, model: int) -> list[str]:
        pair = self.found.pair
        names = self.names(term for term in pair.adjusters(model) if term != (pair.baseline,))
        return [*names, self.baseline] if pair.baseline else names

    def names(self, terms: Iterable[Term]) -> list[str]:
        return list({" × ".join(map(self.name, term)): None for term in terms})

    @property
    def baseline(self) -> str:
        assert self.found.pair.baseline is not None
        name = self.name(self.found.pair.baseline)
        return name if "baseline" in name.casefold() else f"baseline {name}"

    @property
    def title(self) -> str:
        """What tells it from the other pairs."""
        plan, pair = self.plan, self.found.pair
        outcome = self._among(pair.outcome, plan.outcomes)
        exposure = self._among(pair.exposure, plan.exposures)
        if len(plan.exposures) == 1:
            return outcome
        return exposure if len(plan.outcomes) == 1 else f"{outcome} by {exposure}"

    def _among(self, node: Node, others: Sequence[Node]) -> str:
        """As typed, if the same column is there in another form."""
        is_shared = not self.plan.is_wide and [*map(self.name, others)].count(self.name(node)) > 1
        return name_of(node) if is_shared else self.name(node)


def in_full(names: Iterable[str]) -> str:
    return listing(names, most=MOST_LISTED)


def _is_standardised(node: Node) -> bool:
    is_scaled = isinstance(node, Call) and node.function == "scale"
    return isinstance(node, Call) and is_scaled and len(node.arguments) == 1 and not node.keywords
