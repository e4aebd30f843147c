"""The saved model: versioned JSON that predicts without the data."""

import json
from collections.abc import Mapping, Sized
from typing import Any

from slopewise.design.saved import design_to_json
from slopewise.effects.prediction import Predictor, predicted
from slopewise.request.predict import PredictRequest
from slopewise.results.noted import NotedFrame, noted
from slopewise.results.output import PathLike
from slopewise.results.result import Predicting
from slopewise.tables.overwriting import MODEL_FORMAT
from slopewise.tables.writing import replacing

VERSION = 1


def predict(result: Predicting, new: Any = None, **options: Any) -> NotedFrame:
    """Predictions with their intervals, for a table or for one row such as {"age": 30}."""
    return predictions_from(result.predictor, new, options)


def save(result: Predicting, path: PathLike) -> None:
    """Write the model as JSON, for `load` and `slopewise predict`."""
    kind, model = result.saved_parts()
    design = design_to_json(result.predictor.design)
    saved = {
        "format": MODEL_FORMAT,
        "version": VERSION,
        "kind": kind,
        "design": design,
        "model": model,
    }
    text = json.dumps(saved, allow_nan=False)
    with replacing(path, result.request.inputs, model=True) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")


def predictions_from(predictor: Predictor, new: Any, options: Mapping[str, Any]) -> NotedFrame:
    if getattr(new, "ndim", 0) == 1 and hasattr(new, "index"):  # one row of a pandas frame
        new = dict(new.items())
    if isinstance(new, Mapping):
        lone = {
            k for k, value in new.items() if isinstance(value, str) or not isinstance(value, Sized)
        }
        height = max((len(value) for name, value in new.items() if name not in lone), default=1)
        new = {name: [value] * height if name in lone else value for name, value in new.items()}
    found = predicted(predictor, PredictRequest.make(data=new, **options))
    return noted(found.table, found.notes)
