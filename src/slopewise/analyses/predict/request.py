"""A request for predictions from a saved model."""

from dataclasses import dataclass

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

    @property
    def inputs(self) -> list[object]:
        return [*super().inputs, named_from(self.folder, self.model)]

    def python_call(self, arguments: str) -> str:
        return f"sw.load({str(self.model)!r}).predict({arguments})"
