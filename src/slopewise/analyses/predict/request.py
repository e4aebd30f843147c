"""A request for predictions from a saved model."""

from dataclasses import dataclass, field

from slopewise.request.folders import named_from
from slopewise.request.options import Argument
from slopewise.request.predict import PredictRequest


@dataclass(frozen=True, kw_only=True)
class SavedModelRequest(PredictRequest):
    command = "predict"
    function = "load"
    usage = (Argument("model", "MODEL", required=True), Argument("data", "[NEW]"))
    lacks = frozenset({"label", "unit"})

    model: str = ""
    # Whether its rows turned out to have outcomes to score.
    is_scored: bool = field(default=False, compare=False, repr=False)

    @property
    def inputs(self) -> list[object]:
        return [*super().inputs, named_from(self.folder, self.model)]

    def python_call(self, arguments: str) -> str:
        method = "score" if self.is_scored else "predict"
        return f"sw.load({str(self.model)!r}).{method}({arguments})"
