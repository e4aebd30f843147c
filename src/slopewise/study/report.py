"""A study's results as one document: Methods, Results, each analysis, then notes and code."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from slopewise.document.blocks import (
    Block,
    Bullets,
    Code,
    Document,
    Figure,
    Heading,
    Paragraph,
    Status,
    Strong,
    Table,
    Verbatim,
)
from slopewise.notes import Note
from slopewise.render.pages import numbered
from slopewise.results.report import Report, appendix_blocks
from slopewise.results.result import Result
from slopewise.study.methods import analyses_named, methods_paragraphs, numbers_named, said_by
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
    bodies, exhibits = _bodies(parts)
    blocks: list[Block] = list(_warnings(notes))
    if methods := {number: part.methods for number, part in parts.items() if part.methods}:
        blocks += [Heading("Methods", key="methods"), *methods_paragraphs(methods, count)]
    if any(part.results for part in parts.values()):
        blocks.append(Heading("Results", key="results"))
        blocks += (_results(part, exhibits[n]) for n, part in parts.items() if part.results)
    for number, part in parts.items():
        blocks += [Heading(part.title), *map(_demoted, bodies[number])]
    blocks += _notes(results, count)
    blocks += _reproducing(study, results, parts, command)
    for number, part in parts.items():
        of = f" (analysis {number})" if count > 1 else ""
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


def _title(study: Study, number: int, usual: str) -> str:
    title = study.analyses[number - 1].get("title") or usual
    return f"Analysis {number}. {title}" if study.analyses[1:] else title


def _warnings(notes: Iterable[Note]) -> Iterator[Paragraph]:
    return (Paragraph((Status("Note:", "warn"), f" {note.text}")) for note in notes)


def _demoted(block: Block) -> Block:
    return replace(block, level=block.level + 1) if isinstance(block, Heading) else block


def _bodies(parts: Mapping[int, Report]) -> tuple[dict[int, list[Block]], dict[int, str]]:
    """Each analysis's blocks, and a phrase for its tables and figures. No table comes twice."""
    bodies: dict[int, list[Block]] = {}
    exhibits: dict[int, str] = {}
    shown: list[Block] = []
    for number, part in parts.items():
        tables = [(block, n) for block, n in numbered(shown) if n and isinstance(block, Table)]
        bodies[number], start = [_once(block, tables) for block in part.body], len(shown)
        shown += bodies[number]
        own = numbered(shown)[start:]
        phrases = [
            f"{kind.__name__}{'s' if found[1:] else ''} {numbers_named(found)}"
            for kind in (Table, Figure)
            if (found := [n for block, n in own if n and isinstance(block, kind)])
        ]
        exhibits[number] = "; ".join(phrases)
    return bodies, exhibits


def _once(block: Block, tables: Iterable[tuple[Table, int]]) -> Block:
    for table, number in tables:
        if block == table:
            return Paragraph(f"{table.caption}: as in Table {number}.")
    return block


def _results(part: Report, exhibits: str) -> Paragraph:
    text = " ".join(filter(None, part.results))
    return Paragraph((Strong(part.title), f" ({exhibits}). {text}" if exhibits else f". {text}"))


def _notes(results: Mapping[int, Result], count: int) -> list[Block]:
    said = said_by({at + 1: [note.text for note in one.notes] for at, one in results.items()})
    items = [
        text if len(numbers) == count else f"{analyses_named(numbers, count)}: {text}"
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
        yield Heading(part.title, 2)
        yield Code(results[number - 1].request.as_command())
        if part.r_code:
            yield from (Paragraph("In R:"), Code(part.r_code))
