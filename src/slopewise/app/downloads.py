"""The files that the user takes away."""

import io
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from slopewise.app import predicting, saving
from slopewise.app.mentions import as_words
from slopewise.app.state import State
from slopewise.document.blocks import Document
from slopewise.document.rewording import reworded
from slopewise.errors import SlopewiseError
from slopewise.render.formats import SUFFIXES
from slopewise.results import output
from slopewise.results.report import appendix_blocks
from slopewise.results.result import has_key, has_rows, is_worked, predicts
from slopewise.results.saving import save
from slopewise.study.report import report_document
from slopewise.tables.writing import write_rows


class Download(NamedTuple):
    name: str
    content: bytes


def make(state: State, kind: str, parent: Path) -> Download:
    """`kind` is a report's suffix, or names another file. Several files come as a zip."""
    if refusal := state.out_of_date:
        raise refusal
    stem = state.work.dataset.stem
    with TemporaryDirectory(dir=parent) as folder:
        _write(state, kind, Path(folder), stem)
        files = sorted(Path(folder).iterdir())
        if len(files) == 1:
            return Download(files[0].name, files[0].read_bytes())
        return Download(f"{stem}-report-{kind[1:]}.zip", _zipped(files))


def report(state: State) -> Document:
    """Of every analysis that has a result. One, with no design, has its command's report."""
    work, derivation = state.work, bool(state.view.get("derivation"))
    outcomes = map(work.outcome, range(len(work.study.analyses)))
    answers = [outcome.answer for outcome in outcomes if outcome.answer]
    if not answers:
        raise SlopewiseError("There are no results yet. Finish an analysis first.")
    steps = [
        answer.result.steps(derivation=derivation).document()
        for answer in (answers if has_steps_in_report(state) else ())
        if is_worked(answer.result) and answer.result.has_steps
    ]
    study = saving.finished(work)
    if not answers[1:] and not study.design:
        document = output.report_document(answers[0].checked, steps)
        return replace(document, title=study.title or study.analyses[0]["title"] or document.title)
    document = report_document(study, dict(enumerate(answer.checked for answer in answers)))
    return replace(document, blocks=[*document.blocks, *appendix_blocks(steps)])


def has_steps_in_report(state: State) -> bool:
    """Whoever ticks the derivation wants the steps, unless they have said otherwise."""
    return bool(state.view.get("with_steps", state.view.get("derivation")))


def _write(state: State, kind: str, folder: Path, stem: str) -> None:
    work = state.work
    if kind == "work":
        saving.save(work, folder / f"{stem}-study.zip", state.upload_megabytes, not state.paused)
    elif kind in SUFFIXES:
        output.write_report(reworded(report(state), as_words), folder / f"{stem}-report{kind}", ())
    elif kind == "predictions" and has_rows(predicted := predicting.for_new_rows(work)):
        write_rows(folder / f"{stem}-predictions.csv", predicted.row_tables())
    elif kind == "model" and predicts(model := work.answer.result):
        save(model, folder / f"{stem}-model.json")
    elif kind == "rows" and has_rows(rows := work.answer.result):
        write_rows(folder / f"{stem}-rows.csv", rows.row_tables())
    elif kind == "key" and has_key(problem := work.answer.result):
        output.write_report(problem.key().document(), folder / f"{stem}-key.docx", ())
    else:
        raise SlopewiseError("This analysis has no such file.")


def _zipped(files: list[Path]) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.name)
    return content.getvalue()
