"""A request to describe a table's columns."""

from dataclasses import dataclass, field
from typing import ClassVar

from slopewise.request.base import Request
from slopewise.request.options import option

TABLE_ONE = "Table 1"


@dataclass(frozen=True, kw_only=True)
class DescribeRequest(Request):
    """With no `columns`, all of them are described."""

    command: ClassVar[str] = "describe"
    function: ClassVar[str] = "describe"

    columns: tuple[str, ...] = field(default=())
    by: str | None = option(TABLE_ONE, "COLUMN", "Summarise each group of this column apart.")

    def arguments(self) -> list[str]:
        return list(self.columns)

    def python_arguments(self, data: str) -> list[str]:
        return [data, repr(list(self.columns))] if self.columns else [data]
