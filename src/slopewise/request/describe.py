"""A request to describe a table's columns. R scripts use one too, to have a file copied plainly."""

from dataclasses import dataclass

from slopewise.request.base import REQUIRED_DATA, Request
from slopewise.request.model import (
    cluster_option,
    counts_option,
    sampling_weights_option,
    strata_option,
)
from slopewise.request.options import Argument, option

TABLE_ONE = "Table 1"


@dataclass(frozen=True, kw_only=True)
class DescribeRequest(Request):
    """With no `columns`, all of them are described."""

    command = "describe"
    function = "describe"
    usage = (REQUIRED_DATA, Argument("columns", "[COLUMN...]", many=True))

    columns: tuple[str, ...] = ()

    by: str | None = option(
        "By group", TABLE_ONE, "COLUMN", "Summarise each group of this column apart.", column="any"
    )

    counts: str | None = counts_option()
    sampling_weights: str | None = sampling_weights_option()
    # So that one description of a survey's design serves every command.
    cluster: str | None = cluster_option()
    strata: str | None = strata_option()

    def python_arguments(self, data: str) -> list[str]:
        return [data, repr(list(self.columns))] if self.columns else [data]
