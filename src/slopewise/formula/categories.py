"""The functions that make or compare categories: factor, cut and ifelse."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from slopewise.formula.syntax import Call
from slopewise.formula.values import Coded, number_label
from slopewise.numerics.arrays import Floats, Indexes

Settings = Sequence[float | str] | None

_INFINITIES = {-np.inf: "-Inf", np.inf: " Inf"}  # as R pads them in a level's name


def label(setting: float | str) -> str:
    return setting if isinstance(setting, str) else number_label(setting)


def shared_codes(values: Sequence[Any]) -> tuple[list[Indexes], list[str]]:
    """Codes for each value, into one list of labels. The only number allowed is a lone NA."""
    absent = Coded(np.zeros((), dtype=np.intp), [])
    coded = [value if isinstance(value, Coded) else absent for value in values]
    labels = list({name: None for value in coded for name in value.labels})
    index = {name: code for code, name in enumerate(labels)}
    return [value.recoded(index, len(labels)) for value in coded], labels


def chosen(test: Floats, yes: Any, no: Any) -> Floats | Coded:
    if not isinstance(yes, Coded) and not isinstance(no, Coded):
        return np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no))
    (first, second), labels = shared_codes([yes, no])
    return Coded(np.where(np.isnan(test), len(labels), np.where(test != 0, first, second)), labels)


def with_levels(value: Coded, levels: Settings, labels: Settings, call: Call) -> Coded:
    """Values that are not among `levels` become missing."""
    if levels is None:
        if labels is not None:
            raise call.span.refusal(
                "Give the levels too: levels = c(0, 1), labels = c('no', 'yes')."
            )
        return value
    names = [label(level) for level in levels]
    if len(set(names)) < len(names):
        raise call.span.refusal("A level is listed twice.")
    codes = value.recoded({name: code for code, name in enumerate(names)}, len(names))
    return _labelled(codes, names, labels, call)


def cut(
    x: Floats, breaks: Sequence[float], labels: Settings, right: bool, lowest: bool, call: Call
) -> Coded:
    """Intervals between `breaks`, closed on the `right` or left. Values outside become missing."""
    count = len(breaks) - 1
    codes = np.searchsorted(breaks, x, side="left" if right else "right") - 1
    digits = next((d for d in range(3, 17) if len({f"{b:.{d}g}" for b in breaks}) > count), 17)
    edges = [_INFINITIES.get(edge) or f"{edge + 0:.{digits}g}" for edge in breaks]
    names = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in pairwise(edges)]
    if lowest and right:
        codes[x == breaks[0]], names[0] = 0, "[" + names[0][1:]
    elif lowest:
        codes[x == breaks[-1]], names[-1] = count - 1, names[-1][:-1] + "]"
    codes[codes < 0] = count
    return _labelled(codes, names, labels, call)


def _labelled(codes: Indexes, names: list[str], labels: Settings, call: Call) -> Coded:
    if labels is not None and len(labels) != len(names):
        raise call.span.refusal(f"This has {len(names)} levels but {len(labels)} labels.")
    shown = names if labels is None else [label(text) for text in labels]
    return Coded(
        codes, shown, [shown.index(text) for text in shown] if labels else range(len(shown))
    )
