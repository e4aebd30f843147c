"""A study's results as one document: the paper, then a supplement with checks and code."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from slopewise.document.blocks import (
    Block,
    Bullets,
    Code,
    Document,
    Heading,
    Paragraph,
    Status,
    Verbatim,
)
from slopewise.notes import Note
from slopewise.results.report import Report, appendix_blocks
from slopewise.results.result import Result, has_key
from slopewise.study.manuscript import manuscript_of
from slopewise.study.methods import analyses_named, methods_paragraphs, said_by
from slopewise.study.study import Study
from slopewise.version import VERSION


def report_document(
    study: Study,
    results: Mapping[int, Result],
    notes: Sequence[Note] = (),
    command: str | None = None,
) -> Document:
    """`results` are by index in the study. `notes` are its own, and `command` is what runs it."""
    count = len(study.analyses)
    parts = {at + 1: result.sections() for at, result in results.items()}
    parts = {n: replace(part, title=_title(study, n, part.title)) for n, part in parts.items()}
    requests = {at + 1: result.request for at, result in results.items()}
    paper = manuscript_of(parts, requests, with_titles=count > 1)
    methods = {number: part.methods for number, part in parts.items() if part.methods}
    described = methods_paragraphs(methods, count, _own_titles(study)) if methods else ()
    sections = (
        (Heading("Methods", key="methods"), [*_design(study), *described]),
        (Heading("Results", key="results"), paper.results),
        (Heading("Tables and figures", key="exhibits", new_page=True), paper.exhibits),
    )
    blocks: list[Block] = list(_warnings(notes))
    for heading, content in sections:
        blocks += [heading, *content] if content else []
    if paper.results:
        blocks.append(
            Heading("Supplement: findings, checks and code", key="supplement", new_page=True)
        )
    for number, part in parts.items():
        if left := paper.left[number]:
            blocks += [Heading(part.title, 2), *(_demoted(block, 2) for block in left)]
    blocks += _notes(study, results)
    blocks += _reproducing(study, results, parts, command)
    for part in parts.values():
        of = f" ({part.title})" if count > 1 else ""
        blocks += appendix_blocks(replace(one, title=one.title + of) for one in part.appendices)
    return Document(title_of(study), blocks)


def screen_document(study: Study, results: Mapping[int, Result], notes: Sequence[Note]) -> Document:
    """What each analysis's own command shows, one after another."""
    blocks: list[Block] = []
    for at, result in results.items():
        shown = result.document()
        blocks += [Heading(_title(study, at + 1, shown.title)), *map(_demoted, shown.blocks)]
    return Document(title_of(study), [*blocks, *_warnings(notes)])


def title_of(study: Study) -> str:
    file = study.data.get("file")
    return study.title or (f"Analyses of {file}" if file else "Analyses")


def _own_titles(study: Study) -> list[str]:
    """There are none unless every analysis has one of its own. Numbers are then not needed."""
    titles = [entry.get("title") or "" for entry in study.analyses]
    return titles if all(titles) and len(set(titles)) == len(titles) else []


def _title(study: Study, number: int, usual: str) -> str:
    title = study.analyses[number - 1].get("title") or usual
    return f"Analysis {number}. {title}" if study.analyses[1:] and not _own_titles(study) else title


def _design(study: Study) -> Iterator[Paragraph]:
    """A blank line starts a new paragraph."""
    texts = (" ".join(text.split()) for text in re.split(r"\n\s*\n", study.design or ""))
    return map(Paragraph, filter(None, texts))


def _warnings(notes: Iterable[Note]) -> Iterator[Paragraph]:
    return (Paragraph((Status("Note:", "warn"), f" {note.text}")) for note in notes)


def _demoted(block: Block, by: int = 1) -> Block:
    return replace(block, level=min(block.level + by, 3)) if isinstance(block, Heading) else block


def _notes(study: Study, results: Mapping[int, Result]) -> list[Block]:
    count, titles = len(study.analyses), _own_titles(study)
    said = said_by({at + 1: [note.text for note in one.notes] for at, one in results.items()})
    items = [
        text if len(numbers) == count else f"{analyses_named(numbers, count, titles)}: {text}"
        for text, numbers in said.items()
    ]
    return [Heading("Notes", key="notes"), Bullets(items)] if items else []


def _reproducing(
    study: Study, results: Mapping[int, Result], parts: Mapping[int, Report], command: str | None
) -> Iterator[Block]:
    yield Heading("Reproducing this study", key="code")
    yield Paragraph(f"Made with slopewise {VERSION}{', by:' if command else '.'}")
    if command:
        yield Code(command)
    for name, checksum in study.checksums.items():
        yield Paragraph((f"The SHA-256 checksum of {name} was ", Verbatim(checksum), "."))
    yield Paragraph("Each analysis can also be run by itself, from the study's folder.")
    for number, part in parts.items():
        if has_key(results[number - 1]):  # its command would let a student print the key
            continue
        yield Heading(part.title, 2)
        yield Code(results[number - 1].request.as_command())
        if part.r_code:
            yield from (Paragraph("In R:"), Code(part.r_code))
