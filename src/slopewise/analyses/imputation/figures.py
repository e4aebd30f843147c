"""A pooled fit's pictures, and the imputed values beside the observed ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from slopewise.analyses.imputation.drawing.columns import in_order
from slopewise.analyses.imputation.model import PooledModel
from slopewise.analyses.linear.figures.residuals import check_figure
from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.document.plots import Axis, Bars, Layer, Line, Panel, Plot, Points
from slopewise.effects.answers import Answers
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Name
from slopewise.formula.values import Coded
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.prose.figures.forest import forest_figure
from slopewise.prose.figures.means import effect_courses, effects_figure
from slopewise.prose.labels import titled
from slopewise.prose.phrases import capitalised

_MOST_PANELS = 8
_MOST_COPIES = 20
_MOST_CATEGORIES = 12
# With fewer gaps, each copy's line is mere spikes, and only their mean is drawn.
_FEWEST_FOR_A_SHAPE = 10
_NEEDS = {
    "imputed": "gaps, and in a file that is imputed already, its copy 0",
    "forest": "a predictor",
    "effects": "a predictor that is a number or has at most 30 levels",
    "interaction": "an interaction",
}


def pooled_gallery(answers: Answers[PooledModel]) -> Gallery:
    model, fit = answers.model, answers.model.fit
    asked = [answers.exposure.adjusted] if answers.exposure else answers.associations
    pictures, courses = {}, effect_courses(fit, asked)
    effects = Picture("Effects", partial(effects_figure, model, courses))
    if len(courses) == 1 and len(asked) <= 1 + bool(courses[0].by):
        pictures["effects"] = effects
    if fit.design.terms.terms:
        pictures["forest"] = Picture("Forest plot", partial(forest_figure, answers))
    if courses:
        pictures["effects"] = effects
    if split := [course for course in effect_courses(fit, answers.associations) if course.by]:
        pictures["interaction"] = Picture("Interaction", partial(effects_figure, model, split))
    pictures |= imputed_pictures(model)
    if not model.is_exact:
        pictures["checks"] = Picture("Residual checks", partial(_first_residuals, model))
    first = next(iter(pictures.values()), None)
    return Gallery({"fit": Picture("", first.make), **pictures} if first else {}, _NEEDS)


def imputed_pictures(model: PooledModel) -> dict[str, Picture]:
    if not model.gaps or not model.gaps.counts:
        return {}
    return {"imputed": Picture("Imputed values", partial(imputed_figure, model))}


def _first_residuals(model: PooledModel) -> Figure:
    figure = check_figure(model.first_copy.fit)
    return replace(figure, caption=f"{figure.caption} They are of the first completed copy.")


def imputed_figure(model: PooledModel) -> Figure:
    assert model.gaps
    counts, shown = model.gaps.counts, min(len(model.copies), _MOST_COPIES)
    names = sorted(counts, key=lambda name: -counts[name])[:_MOST_PANELS]
    which = (
        "each imputation"
        if shown == len(model.copies)
        else f"each of the first {shown} imputations"
    )
    caption = (
        f"Observed values, and those drawn in {which}. They differ when the rows with gaps are "
        "unlike the others, which is no fault. Look for values that make no sense."
    )
    if len(names) < len(counts):
        caption += f" These are the {len(names)} of {len(counts):,} columns with most gaps."
    panels = [_Compared(model, name, counts[name]).panel(name == names[0]) for name in names]
    return Figure(Plot(panels), caption)


@dataclass(frozen=True)
class _Compared:
    """One column. A copy's imputed values are what it has beyond the observed, in any order."""

    model: PooledModel
    name: str
    gaps: int

    def panel(self, has_legend: bool) -> Panel:
        naming, value = self.model.fit.design.naming, self._original.column(self.name)
        is_factor = isinstance(value, Coded) or len(np.unique(value)) <= _MOST_CATEGORIES
        draw = self._by_level if is_factor else self._by_size
        layers, across = draw(*(("Observed", "Imputed") if has_legend else (None, None)))
        title = capitalised(titled(Name(self.name), naming), naming)
        across = replace(across, label=f"{title}, {self.gaps:,} imputed")
        return Panel(layers, across, Axis("% of values"))

    def _by_level(self, seen: str | None, filled: str | None) -> tuple[list[Layer], Axis]:
        coded = in_order(self._original.categories(Name(self.name)))
        sizes = np.bincount(coded.codes, minlength=len(coded.labels) + 1)[:-1]
        common = np.argsort(-sizes, kind="stable")[: min(_MOST_CATEGORIES, np.count_nonzero(sizes))]
        levels = {coded.labels[code]: place for place, code in enumerate(np.sort(common))}

        def count(scope: Scope) -> Indexes:
            codes = scope.categories(Name(self.name)).recoded(levels, len(levels))
            return np.bincount(codes, minlength=len(levels) + 1)[:-1]

        observed, imputed = self._shares(count)
        at = np.arange(len(levels))
        edges = np.add.outer(at, [-0.35, 0.35]).ravel()
        spread = np.add.outer(np.linspace(-0.2, 0.2, len(imputed)), at)
        layers: list[Layer] = [
            Bars(np.insert(observed, at[1:], 0), edges, "grey", seen),
            Points(spread.ravel(), imputed.ravel(), 1, filled),
        ]
        return layers, Axis(categories=list(levels))

    def _by_size(self, seen: str | None, filled: str | None) -> tuple[list[Layer], Axis]:
        node, drawn = Name(self.name), self.model.copies.drawn
        ends = [np.nanpercentile(scope.numbers(node), [0, 100]) for scope in self._copies()]
        is_logged = drawn is not None and self.name in drawn.logged
        space, bins = np.geomspace if is_logged else np.linspace, np.clip(self.gaps**0.5, 8, 24)
        stops = space(np.min(ends), np.max(ends), 2 * int(bins) + 1)
        edges, middles = stops[::2], stops[1::2]
        observed, imputed = self._shares(lambda scope: np.histogram(scope.numbers(node), edges)[0])
        layers: list[Layer] = [
            Bars(observed, edges, "grey", seen),
            Line(middles, imputed.mean(axis=0), 1, filled),
        ]
        if self.gaps >= _FEWEST_FOR_A_SHAPE:
            layers.insert(1, Line(middles, imputed, 1, weight="faint"))
        return layers, Axis(log=is_logged)

    def _shares(self, count: Callable[[Scope], Indexes]) -> tuple[Floats, Floats]:
        observed = count(self._original)
        imputed = np.array([count(scope) - observed for scope in self._copies()])
        return 100 * observed / observed.sum(), 100 * imputed / imputed.sum(axis=1)[:, None].clip(1)

    @property
    def _original(self) -> Scope:
        assert self.model.copies.original
        return self.model.binding.mask.selection.scope(self.model.copies.original, {})

    def _copies(self) -> Iterator[Scope]:
        selection = self.model.binding.mask.selection
        return (selection.scope(piece(), {}) for piece in self.model.copies.pieces[:_MOST_COPIES])
