"""Rows held in memory, for the few jobs that cannot stream. They share one budget."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slopewise.errors import SlopewiseError
from slopewise.tables import limits


class Need(NamedTuple):
    """For a refusal: the `job` that needs the rows, the `way_out`, and the `option` to change."""

    job: str
    way_out: str
    option: str


def budget() -> int:
    """In numbers of 8 bytes. Work on them takes several copies, so it is a share of the memory."""
    knows = hasattr(os, "sysconf")  # Windows raises MemoryError where others kill the process
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if knows else 16 * 2**30
    return int(memory * limits.HELD_SHARE / 8)


def require_room(numbers: float, need: Need) -> None:
    if numbers > budget():
        raise SlopewiseError(
            f"{need.job} needs {numbers:,.0f} numbers or more in memory, and this computer has "
            f"room for {budget():,}. {need.way_out}",
            need.option,
        )


def hold(blocks: Iterable[Sequence[NDArray[Any]]], need: Need) -> list[NDArray[Any]]:
    """Join each block's arrays to the other blocks', along their last axis, which is the rows'.

    It stops reading as soon as they pass the budget.
    """
    kept, numbers = [], 0
    for arrays in blocks:
        numbers += sum(array.size for array in arrays)
        require_room(numbers, need)
        kept.append(arrays)
    if len(kept) == 1:
        return list(kept[0])
    return [np.concatenate(parts, axis=-1) for parts in zip(*kept, strict=True)]
