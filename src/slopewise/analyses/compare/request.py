"""A request to compare linear models."""

from dataclasses import dataclass

from slopewise.analyses.linear.request import FitRequest
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.base import REQUIRED_DATA
from slopewise.request.model import ErrorsRequest
from slopewise.request.options import Argument


@dataclass(frozen=True, kw_only=True)
class CompareRequest(ErrorsRequest):
    command = "compare"
    function = "compare"
    usage = (REQUIRED_DATA, Argument("formulas", "FORMULA FORMULA...", many=True))

    formulas: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.order and self.se != "HAC":
            raise SlopewiseError(
                f"compare runs no checks, so {Mention('order')} serves only "
                f"{Mention('se', 'HAC')}. Add that, or leave it out.",
                "order",
            )

    def fits(self) -> list[FitRequest]:
        return [self.as_kind(FitRequest, formula=formula) for formula in self.formulas]

    def python_arguments(self, data: str) -> list[str]:
        return [repr(list(self.formulas)), data]
