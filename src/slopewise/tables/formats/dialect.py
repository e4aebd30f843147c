"""How a text file is written: its encoding, separator and decimal mark."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note
from slopewise.tables import limits
from slopewise.tables.cells.numbers import marks_shown
from slopewise.tables.cells.text import Mark, quoted
from slopewise.tables.formats.content import Content, spooled
from slopewise.tables.formats.grid import COLUMNS_JUDGED, Row, is_value

UTF8 = "utf-8"
# A table has too few words to tell more apart: offered others, chardet takes 'µg' for Korean and
# 'Hélène' for Russian.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_CHUNK_BYTES = 1 << 17
_SEPARATORS = "\t;|,"
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_LINES_LOOKED_AT = 120
_CHARACTERS_LOOKED_AT = 200_000


def byte_text(content: Content, given: str | None) -> tuple[Content, str, list[Note]]:
    """The content with one byte for each separator and line end, and its encoding."""
    encoding, notes = (given, []) if given is not None else _detected(content)
    try:
        if b',"\n'.decode(encoding, "replace") == ',"\n':
            return content, codecs.lookup(encoding).name.removesuffix("-sig"), notes
    except (LookupError, ValueError):
        message = f"There is no encoding {quoted(encoding)}. Give one like cp1252 or utf-16."
        raise SlopewiseError(message, "encoding") from None
    try:
        text = codecs.iterdecode(content.chunks(), encoding)
        return spooled((part.encode() for part in text), content.title), UTF8, notes
    except UnicodeError:
        message = f"{content.title} is not {encoding} text, or it is cut short."
        raise SlopewiseError(message, "encoding") from None


def _detected(content: Content) -> tuple[str, list[Note]]:
    """What chardet makes of the first stretch that is not plain ASCII."""
    starts = range(0, min(content.size, limits.ENCODING_BYTES), _CHUNK_BYTES)
    chunks = (content.read(start, start + _CHUNK_BYTES) for start in starts)
    sample = next(
        (chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk.rstrip(b"\0")), None
    )
    if sample is None:
        return UTF8, []
    import chardet

    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if encoding is None:
        message = f"{content.title} is not text, nor any kind of data file that slopewise reads."
        raise SlopewiseError(message, "data")
    if encoding.startswith("utf"):
        return encoding, []
    words = (found[0] for found in re.finditer(rb'[^\s,;|"]+', sample))
    if not (word := next((w.decode(encoding, "replace") for w in words if not w.isascii()), "")):
        return UTF8, []
    message = (
        f"Read {content.title} as Western European text, in which one word is {quoted(word)}. If "
        f"that looks wrong, name the encoding, as in {Mention('encoding', 'cp1250')} for Central "
        "European or cp1251 for Cyrillic."
    )
    return encoding, [Note("encoding", message)]


def separator_given(typed: str) -> str:
    separator = _NAMED_SEPARATORS.get(typed.lower(), typed)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise SlopewiseError(
            f"{Mention('separator')} takes one character, such as ; or |, or the word tab or "
            f"space, not {quoted(typed)}.",
            "separator",
        )
    return separator


def separator_of(text: str) -> str:
    """The only separator that splits every line evenly, or else the one with the cleanest cells."""
    text = text[: max(_CHARACTERS_LOOKED_AT, text.find("\n", _CHARACTERS_LOOKED_AT))]
    lines = [line for line in re.split("[\r\n]", text) if line.strip()][:_LINES_LOOKED_AT]
    sample = "\n".join(lines)
    if declared := re.match(r'"?sep=([ -~\t])"?\n', sample):
        return declared[1]
    tables = {mark: _split(lines, mark) for mark in _SEPARATORS if mark in sample}
    even = [mark for mark, rows in tables.items() if _is_even(rows)]
    if len(even) == 1:
        return even[0]
    if not even and "\t" not in tables:
        spaced = _split([line.strip() for line in lines], " ")
        is_cleanest = all(_cleanness(spaced) > _cleanness(rows) for rows in tables.values())
        if _is_even(spaced) or (is_cleanest and _is_table_of_values(spaced)):
            return " "
    return max(even or tables, key=lambda mark: _cleanness(tables[mark]), default=",")


def _split(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


def _is_even(rows: list[list[str]]) -> bool:
    widths = set(map(len, rows))
    return len(widths) == 1 and widths != {1}


def _is_table_of_values(rows: list[list[str]]) -> bool:
    """Whether spaces make columns after all, below a title or a header that is one name short."""
    if len(rows) < 3:
        return False
    [(width, count)] = Counter(map(len, rows)).most_common(1)
    usual = [row for row in rows if len(row) == width]
    values = sum(map(is_value, usual[-1][:COLUMNS_JUDGED]))
    # '72 kg' below 'weight' is one column, and so is 'Ward 7' below 'ward'.
    has_values = values > 1 or (values == 1 and is_value(usual[-1][-1]) and len(rows[0]) > 1)
    return width > 1 and 2 * count > len(rows) and has_values


def _cleanness(rows: list[list[str]]) -> float:
    """Over the rows as wide as a neighbour, the shares of cells that hold no other separator."""

    def is_clean(cell: str) -> bool:
        return not re.search(r'[\t;|"]|,(?! )', cell) or is_value(cell.strip())

    widths = [0, *map(len, rows), 0]
    steady = (
        row[:20]
        for at, row in enumerate(rows)
        if len(row) > 1 and len(row) in widths[at : at + 3 : 2]
    )
    return sum(0.1 + sum(map(is_clean, row)) / len(row) for row in steady)


def mark_of(rows: Sequence[Row], separator: str) -> Mark:
    """The file's decimal mark, for columns whose own values, like 1,234, leave it open."""
    shown = marks_shown(islice(zip_longest(*rows[:50], fillvalue=""), COLUMNS_JUDGED))
    if shown == {"."} or (shown == {","} and separator != ","):
        return Mark(shown.pop(), sure=True)
    return Mark(None if shown or separator == ";" else ".")
