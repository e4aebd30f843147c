"""Open a saved model of any kind."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from slopewise.analyses import registry
from slopewise.design.design import Design
from slopewise.design.saved import design_from_json, number, require
from slopewise.effects.prediction import Predictor
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.results.noted import NotedFrame
from slopewise.results.output import PathLike
from slopewise.results.saving import VERSION, predictions_from
from slopewise.tables.overwriting import MODEL_FORMAT

if TYPE_CHECKING:
    from slopewise.analyses.predict.result import PredictionResult


@dataclass(frozen=True)
class SavedModel:
    """What `load` gives: a model that can predict."""

    predictor: Predictor
    path: PathLike

    def predict(self, new: Any = None, **options: Any) -> NotedFrame:
        """As `Fit.predict`."""
        return predictions_from(self.predictor, new, options)

    def score(self, new: Any, **options: Any) -> "PredictionResult":
        """How well it predicts a table that has the outcome. The result has `scores` and `plot`."""
        from slopewise.analyses.predict.result import scored_result

        return scored_result(self.predictor, str(self.path), new, options)

    def __repr__(self) -> str:
        return f"<saved slopewise model: {self.predictor.design.terms.spelt()[:200]}>"


def load(path: PathLike) -> SavedModel:
    """Open a model that `save` or --save wrote."""
    try:
        saved = json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise SlopewiseError(f"Cannot read the model {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        saved = None
    if not isinstance(saved, dict) or saved.get("format") != MODEL_FORMAT:
        raise SlopewiseError(
            f"{path} is not a whole saved model. Make one with {Mention('save', 'FILE.json')}."
        )
    analysis = registry.named(str(saved.get("kind")))
    if saved.get("version") != VERSION or analysis is None or analysis.reader is None:
        raise SlopewiseError(f"{path} was saved by a later slopewise. Upgrade to open it.")
    reader: Callable[[Design, Any], Predictor] = resolve_name(analysis.reader)
    try:
        json.dumps(saved, allow_nan=False, ensure_ascii=False).encode()  # as `save` would insist
        predictor = reader(design_from_json(saved["design"]), saved["model"])
        require(0.5 <= predictor.level < 1, "its confidence level is impossible")
        number(predictor.smearing)
    except (ArithmeticError, LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise SlopewiseError(f"The model {path} is damaged. Fit and save it again.") from None
    return SavedModel(predictor, path)
