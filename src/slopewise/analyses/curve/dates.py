"""Curves over calendar dates. A date is a count of days from 1970, where no curve starts."""

import math
from collections.abc import Iterator

import numpy as np

from slopewise.analyses.curve.model import FirstDays, Model
from slopewise.analyses.curve.observations import Observations
from slopewise.formula.kinds import kind_of
from slopewise.formula.syntax import Node, names_in, spell, unwrapped
from slopewise.notes import Note
from slopewise.numerics.arrays import Floats


def is_date(node: Node, observations: Observations) -> bool:
    kinds = observations.sample.design.mask.selection.kinds
    return kinds.keys() >= set(names_in(node)) and kind_of(node, kinds) == "date"


def as_date(days: float) -> str:
    return str(np.datetime64(math.floor(days), "D"))


def first_days(model: Model, observations: Observations) -> FirstDays:
    known = observations.surface.known
    return tuple(
        (use.x, math.floor(np.min(known[unwrapped(use.x)])))
        for use in model.uses
        if use.curve.has_origin and is_date(use.x, observations)
    )


def date_notes(model: Model, observations: Observations, values: Floats) -> Iterator[Note]:
    """The dates that a named curve's days stand for."""
    said = []
    for use in (use for use in model.uses if is_date(use.x, observations)):
        if (day := use.first_day) is not None:
            said.append(
                f"The curve's time starts at day {day:,}, which is {as_date(day)}, the first "
                f"{spell(use.x)} in the fit."
            )
        for name in (name for name, slot in use.own.items() if slot.name == "xmid"):
            said.append(f"{name} falls on {as_date(values[model.parameters.index(name)])}.")
    return (Note("days_from", text) for text in dict.fromkeys(said))


def date_advice(model: Model, observations: Observations) -> str:
    """For a search that failed on a date as it stands."""
    for node in model.function.inputs:
        if is_date(node, observations):
            date = spell(node)
            return (
                f" {date} counts days from 1970. To count from its first date, write "
                f"({date} - min({date})) in its place."
            )
    return ""
