"""The files that the user takes away."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from slopewise.app.study import Study
from slopewise.app.uploads import PASTED
from slopewise.errors import SlopewiseError
from slopewise.render.formats import SUFFIXES
from slopewise.results.output import report_document, write_report
from slopewise.results.result import is_checkable, predicts
from slopewise.results.saving import save


class Download(NamedTuple):
    name: str
    content: bytes


def make(study: Study, kind: str, with_steps: bool, parent: Path) -> Download:
    """`kind` is a report's suffix, "model" or "pasted". Several files come as a zip."""
    dataset = study.dataset
    if kind == "pasted" and dataset.folder and dataset.pasted:
        return Download(PASTED, (dataset.folder / PASTED).read_bytes())
    result = study.result
    with TemporaryDirectory(dir=parent) as name, dataset.at_hand():
        folder = Path(name)
        if kind == "model" and predicts(result):
            save(result, folder / f"{dataset.stem}-model.json")
        elif kind in SUFFIXES:
            steps = [study.steps(derivation=False)] if with_steps and study.has_steps else []
            document = report_document(result.check() if is_checkable(result) else result, steps)
            write_report(document, folder / f"{dataset.stem}-report{kind}", result.request.inputs)
        else:
            raise SlopewiseError("This analysis has no such file.")
        files = sorted(folder.iterdir())
        if len(files) == 1:
            return Download(files[0].name, files[0].read_bytes())
        return Download(f"{dataset.stem}-report-{kind[1:]}.zip", _zipped(files))


def _zipped(files: list[Path]) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.name)
    return content.getvalue()
