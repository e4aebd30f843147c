"""Predictions for a file of new rows, by the same command as for a saved model."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from slopewise.analyses import registry
from slopewise.app.refusals import attempt
from slopewise.app.work import Work
from slopewise.document.blocks import Document
from slopewise.errors import SlopewiseError
from slopewise.results.result import Result, predicts
from slopewise.results.saving import save

FIGURE = "new-rows"


def for_new_rows(work: Work) -> Result:
    result, path = work.answer.result, work.new_rows
    if path is None or not predicts(result):
        raise SlopewiseError("Fit a model, and open a file of new rows, first.")
    kind = registry.serving("predict")[0].request
    with TemporaryDirectory(dir=path.parent) as folder:
        save(result, model := Path(folder, "model.json"))
        given: dict[str, Any] = {"model": str(model), "data": path.name, "folder": str(path.parent)}
        return registry.run(kind(**given))


def shown_for(work: Work) -> tuple[Result, Document] | SlopewiseError:
    def shown() -> tuple[Result, Document]:
        return (result := for_new_rows(work)), result.document()

    return work.memo.recall("new rows", (work.stamp(), work.new_rows), lambda: attempt(shown))
