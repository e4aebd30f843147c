"""Several models as the columns of one table."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


def side_by_side(models: Sequence[Mapping[Key, Sequence[str]]], width: int) -> dict[Key, list[str]]:
    """Each row's cells across the models, in the order in which the rows first come.

    A model has `width` cells for each of its own rows, and is blank in the others.
    """
    keys = dict.fromkeys(key for model in models for key in model)
    blank = [""] * width
    return {key: [cell for model in models for cell in model.get(key, blank)] for key in keys}
