"""The saved model: versioned JSON that predicts without the data."""

import json
from collections.abc import Callable, Iterable, Mapping, Sized
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from slopewise.api.output import PathLike
from slopewise.design.design import Design
from slopewise.design.saved import design_from_json, design_to_json
from slopewise.errors import SlopewiseError
from slopewise.inference.prediction import Predictor, predicted
from slopewise.request.predict import PredictRequest
from slopewise.tables.writing import replacing

FORMAT = "slopewise-model"
VERSION = 1
# For each kind of model, the module and function that read it.
_READERS = {
    "linear": ("slopewise.inference.saved", "linear_from_json"),
    "penalised": ("slopewise.inference.penalised.predictor", "penalised_from_json"),
    "curve": ("slopewise.inference.curve.predictor", "curve_from_json"),
}


@dataclass(frozen=True)
class SavedModel:
    """What `load` gives: a model that can predict."""

    predictor: Predictor

    def predict(self, new: Any = None, **options: Any) -> pl.DataFrame:
        """As `Fit.predict`."""
        return predict(self.predictor, new, options)

    def __repr__(self) -> str:
        return f"<saved slopewise model: {self.predictor.design.terms.spelt()[:200]}>"


def predict(predictor: Predictor, new: Any, options: Mapping[str, Any]) -> pl.DataFrame:
    if getattr(new, "ndim", 0) == 1 and hasattr(new, "index"):  # one row of a pandas frame
        new = dict(new.items())
    if isinstance(new, Mapping):
        lone = {
            k for k, value in new.items() if isinstance(value, str) or not isinstance(value, Sized)
        }
        height = max((len(value) for name, value in new.items() if name not in lone), default=1)
        new = {name: [value] * height if name in lone else value for name, value in new.items()}
    return predicted(predictor, PredictRequest.make(data=new, **options)).table


def save(
    path: PathLike, kind: str, design: Design, model: Mapping[str, Any], inputs: Iterable[object]
) -> None:
    saved = {"format": FORMAT, "version": VERSION, "kind": kind}
    text = json.dumps(saved | {"design": design_to_json(design), "model": model}, allow_nan=False)
    with replacing(path, inputs) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")


def load(path: PathLike) -> SavedModel:
    """Open a model that `save` or --save wrote."""
    try:
        saved = json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise SlopewiseError(f"Cannot read the model {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        saved = None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise SlopewiseError(f"{path} is not a whole saved model. Make one with --save FILE.json.")
    if saved.get("version") != VERSION or str(saved.get("kind")) not in _READERS:
        raise SlopewiseError(f"{path} was saved by a later slopewise. Upgrade to open it.")
    module, function = _READERS[saved["kind"]]
    reader: Callable[[Design, Any], Predictor] = getattr(import_module(module), function)
    try:
        return SavedModel(reader(design_from_json(saved["design"]), saved["model"]))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise SlopewiseError(
            f"The model {path} is damaged ({error}). Fit and save it again."
        ) from None
