"""A request to compare linear models."""

from dataclasses import dataclass, field, fields, replace
from typing import ClassVar

from slopewise.request.fit import FitRequest, LinearRequest


@dataclass(frozen=True, kw_only=True)
class CompareRequest(LinearRequest):
    command: ClassVar[str] = "compare"
    function: ClassVar[str] = "compare"

    formulas: tuple[str, ...] = field(default=())

    def fits(self) -> list[FitRequest]:
        shared = {item.name: getattr(self, item.name) for item in fields(LinearRequest)}
        return [replace(FitRequest(**shared), formula=formula) for formula in self.formulas]

    def arguments(self) -> list[str]:
        return list(self.formulas)

    def python_arguments(self, data: str) -> list[str]:
        return [repr(list(self.formulas)), data]
