"""The options of an assay's calibration, which a line and a curve share."""

from collections.abc import Mapping
from numbers import Number
from typing import Any, TypeAlias

from slopewise.request.options import commas, items, number, option

# Each one's name, and its readings.
Unknowns: TypeAlias = tuple[tuple[str, tuple[float, ...]], ...]

CALIBRATION = "Calibration"


def calibrate_option() -> Any:
    return option(
        "Calibration", CALIBRATION, None,
        "The rows are standards: give each one's recovery, and a line's detection limit.",
        question=True, needs_rows=True,
    )  # fmt: skip


def unknown_option() -> Any:
    return option(
        "Unknown", CALIBRATION, "[NAME=]Y[,Y...]",
        "One sample's replicate readings, to read off the standards. Repeat it for others.",
        _unknowns, default=(), repeats=True, write=_typed, question=True, needs_rows=True,
        hint="One sample's readings, such as: A=0.52, 0.55. Put ; between samples.",
    )  # fmt: skip


def _unknowns(value: Any) -> Unknowns:
    """A mapping, texts or lists have one for each entry. Bare numbers are all of one sample."""
    given = list(value.items()) if isinstance(value, Mapping) else items(value)
    if given and all(isinstance(item, Number) for item in given):
        given = [given]
    found: dict[str, tuple[float, ...]] = {}
    for place, item in enumerate(given, 1):
        name, readings = _named(item, isinstance(value, Mapping))
        name, readings = str(name).strip() or str(place), commas(number)(readings)
        if name in found or not readings:
            raise ValueError("each sample once, with all of its readings")
        found[name] = readings
    return tuple(found.items())


def _named(item: Any, is_pair: bool) -> tuple[Any, Any]:
    if isinstance(item, str):
        name, _, readings = item.rpartition("=")
        return name, readings
    is_pair = is_pair or (isinstance(item, tuple) and isinstance(next(iter(item), None), str))
    return item if is_pair else ("", item)


def _typed(unknowns: Unknowns) -> list[str]:
    return [f"{name}={','.join(map(repr, readings))}" for name, readings in unknowns]
