"""Adjusted means with Tukey contrasts, and simple slopes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from slopewise.effects.balanced import balanced_rows
from slopewise.effects.estimates import Estimates
from slopewise.effects.grids import (
    Settings,
    averaged_rows,
    compared_rows,
    is_straight,
    levels_of,
    means_of,
    predictor_named,
    typical_values,
)
from slopewise.effects.model import Fitted, MeanModel
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Node, names_in, spell
from slopewise.formula.values import number_label
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.numerics.tukey import range_quantile, range_upper
from slopewise.request.options import commas, number

MOST_CONTRASTED = 100


@dataclass(frozen=True, eq=False)
class Means:
    """Each contrast is a later level minus an earlier one."""

    factor: Node
    balanced: bool
    levels: tuple[str, ...]
    means: Estimates
    pairs: list[tuple[str, str]]
    contrasts: Estimates
    notes: tuple[Note, ...]


@dataclass(frozen=True, eq=False)
class Slopes:
    """`at` is where the slope was taken, if the model is curved in `of`."""

    of: Node
    by: Node
    levels: tuple[str, ...]
    slopes: Estimates
    at: float | None
    notes: tuple[Note, ...] = ()


def adjusted_means(model: MeanModel, factor: str, balanced: bool) -> Means:
    """The mean prediction if every row had each level in turn, or emmeans' if `balanced`."""
    fit = model.fit
    node = predictor_named(fit.design, factor, "means")
    if not (levels := levels_of(fit.design, node)):
        message = (
            f"{Mention('means')} needs a factor, and {factor} is a number. Fit it as "
            f"factor({factor})."
        )
        raise SlopewiseError(message, "means")
    if balanced:
        rows = balanced_rows(fit, {node: levels})
    else:
        rows = compared_rows(fit, {node: levels}, node)
        rows = rows - rows[:, :1] + averaged_rows(fit, {node: levels[:1]})
    means, notes = model.estimates(rows), []
    later, earlier = np.tril_indices(len(levels) if len(levels) <= MOST_CONTRASTED else 0, -1)
    if not len(later):
        notes.append(Note("no_contrasts", f"Over {MOST_CONTRASTED} levels are too many to pair."))
    if lacking := [x for x, mean in zip(levels, means.estimate, strict=True) if np.isnan(mean)]:
        message = (
            f"There is no adjusted mean for {listing(lacking)}: the data lacks cells it needs."
        )
        notes.append(Note("mean_not_estimable", message))
    index = fit.design.terms.variables.index(node)
    if any(index in term and len(term) > 1 for term in fit.design.terms.terms):
        message = f"{factor} is in an interaction, so the differences between its means vary."
        notes.append(Note("means_over_interaction", message))
    contrasts = model.estimates(rows[:, later] - rows[:, earlier])
    contrasts = _tukey(contrasts, len(levels), model.request.level)
    pairs = [(levels[one], levels[other]) for one, other in zip(later, earlier, strict=True)]
    return Means(node, balanced, levels, means, pairs, contrasts, tuple(notes))


def _tukey(contrasts: Estimates, groups: int, level: float) -> Estimates:
    """Tukey–Kramer p-values and intervals, which hold for all the pairs at once."""
    if groups == 2 or not len(contrasts):
        return contrasts
    distinct, which = np.unique(contrasts.df, return_inverse=True)
    half = np.array([range_quantile(level, groups, df) for df in distinct])[which] / np.sqrt(2)
    ranges = abs(contrasts.statistic) * np.sqrt(2)
    return replace(
        contrasts,
        p_value=np.array(
            [range_upper(q, groups, df) for q, df in zip(ranges, contrasts.df, strict=True)]
        ),
        conf_low=contrasts.estimate - half * contrasts.std_error,
        conf_high=contrasts.estimate + half * contrasts.std_error,
    )


def simple_slopes(model: MeanModel, of: str, by: str | None, balanced: bool) -> Slopes:
    """The slope of a number at each level of a factor, or at values of another number.

    Where the model is curved in that number, the slope is the tangent's at its mean.
    """
    fit = model.fit
    if by is None:
        raise SlopewiseError(
            f"{Mention('slopes')} needs {Mention('by')}: a factor, or a number such as "
            "age=20,30,40.",
            "by",
        )
    name, given = moderator_in(by)
    node, moderator = (
        predictor_named(fit.design, of, "slopes"),
        predictor_named(fit.design, name, "by"),
    )
    if node not in fit.tally.extents or levels_of(fit.design, node):
        raise SlopewiseError(
            f"{Mention('slopes')} needs a number, and {of} is a factor. Use {Mention('means')}.",
            "slopes",
        )
    if set(names_in(node)) & set(names_in(moderator)):
        raise SlopewiseError(
            f"{Mention('slopes')} and {Mention('by')} both name {spell(node)}.", "by"
        )
    values = _values(model, moderator, given)
    low, high = fit.tally.extents[node]
    straight = is_straight(fit, node)
    middle = (low + high) / 2 if straight else float(means_of(fit, [node])[0][0])
    step = (high - low) / 2 if straight else 1e-4 * min(middle - low, high - middle)
    ends = [middle - step, middle + step]
    settings: Settings = {node: ends * len(values), moderator: np.repeat(values, 2).tolist()}
    rows = balanced_rows(fit, settings) if balanced else compared_rows(fit, settings, node)
    slopes = model.estimates(
        (rows[:, 1::2] - rows[:, ::2]) * np.float64(1 / (ends[1] - ends[0] or np.nan))
    )
    labels = tuple(value if isinstance(value, str) else number_label(value) for value in values)
    notes = tuple(_one_slope(fit, node, moderator))
    return Slopes(node, moderator, labels, slopes, None if straight else middle, notes)


def _one_slope(fit: Fitted, node: Node, moderator: Node) -> Iterator[Note]:
    design = fit.design
    read = [
        set(names_in(*(v.node for v in design.layout.variables_of(term))))
        for term in range(len(design.terms.terms))
    ]
    if not any(names >= set(names_in(node, moderator)) for names in read):
        of, by = spell(node), spell(moderator)
        yield Note(
            "one_slope",
            f"The model has no interaction of {of} and {by}, so it forces one slope whatever {by} "
            f"is. That is no finding: to let the slopes differ, add {of}:{by} to the formula.",
        )


def moderator_in(by: str) -> tuple[str, str]:
    """The predictor's name in "age=20,30", and any values after it."""
    name, _, given = by.rpartition("=") if "=" in by and "(" not in by else (by, "", "")
    return name.strip(), given


def _values(model: MeanModel, moderator: Node, given: str) -> list[str] | list[float]:
    if levels := levels_of(model.fit.design, moderator):
        chosen = [level.strip() for level in given.split(",")] if given else list(levels)
        if unknown := [level for level in chosen if level not in levels]:
            raise SlopewiseError(
                f"'{unknown[0]}' is not among the levels: {listing(levels)}.", "by"
            )
        return chosen
    if moderator not in model.fit.tally.extents:
        raise SlopewiseError(f"{spell(moderator)} is not a factor or a number of the model.", "by")
    try:
        return list(commas(number)(given)) if given else typical_values(model.fit, moderator)
    except ValueError:
        raise SlopewiseError(
            f"{Mention('by')} takes numbers after the = sign, not '{given}'.", "by"
        ) from None
