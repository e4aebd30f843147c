"""How a text file is written: its encoding, separator and decimal mark."""

import codecs
import csv
import re
from collections.abc import Sequence
from itertools import islice, zip_longest

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.tables.cells.numbers import marks_shown
from slopewise.tables.cells.text import Mark, quoted
from slopewise.tables.formats.content import Content, spooled
from slopewise.tables.formats.layout import Row

UTF8 = "utf-8"
_SEPARATORS = ",;\t|"
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_LINES_LOOKED_AT = 60


def encoding_of(data: bytes) -> str | None:
    """The encoding of some whole lines, or None while they are all ASCII."""
    if data.isascii():
        return None
    try:
        data.decode(UTF8)
    except UnicodeDecodeError:
        # A few place names cannot tell Latin code pages apart: chardet takes 'µg' for Korean.
        words = re.findall(rb"[^\x00-\x2f;]+", data) if re.search(rb"[\x80-\xff]{4}", data) else []
        return _detected(b" ".join(word for word in words if not word.isascii())) or "cp1252"
    return UTF8


def _detected(data: bytes) -> str | None:
    if not data:
        return None
    import chardet

    name = chardet.detect(data, prefer_superset=True)["encoding"]
    return name and codecs.lookup(name).name


def byte_text(content: Content, encoding: str | None) -> tuple[Content, str | None]:
    """The content with one byte for each separator and line end, and its encoding if known."""
    start = content.read(0, 4096)
    if encoding is not None:
        try:
            plain = b',"\n'.decode(encoding, "replace") == ',"\n'
        except (LookupError, ValueError):
            message = f"There is no encoding {quoted(encoding)}. Give one like cp1252 or utf-16."
            raise SlopewiseError(message, "encoding") from None
        if plain:
            return content, codecs.lookup(encoding).name.removesuffix("-sig")
    elif start.startswith(codecs.BOM_UTF8):
        return content, UTF8
    elif b"\0" not in start:
        return content, None
    elif not (encoding := _detected(start) or "").startswith(("utf-16", "utf-32")):
        if re.search(rb"[\x01-\x08\x0e-\x19]", start) or not start.strip(b"\0"):
            raise SlopewiseError(
                f"{content.title} is not text, nor any kind of data file that slopewise reads.",
                "data",
            )
        return content, None
    try:
        text = codecs.iterdecode(content.chunks(), encoding)
        return spooled((part.encode() for part in text), content.title), UTF8
    except UnicodeError:
        message = f"{content.title} is not {encoding} text, or it is cut short."
        raise SlopewiseError(message, "encoding") from None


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
    """A file that splits evenly in just one way does not pay for importing clevercsv."""
    lines = [line for line in re.split("[\r\n]", text) if line.strip()][:_LINES_LOOKED_AT]
    sample = "\n".join(lines)
    if declared := re.match(r'"?sep=([ -~\t])"?\n', sample):
        return declared[1]
    present = [separator for separator in _SEPARATORS if separator in sample]
    if len(even := [s for s in present if _splits_evenly(lines, s)]) == 1:
        return even[0]
    if not even and _splits_evenly([line.strip() for line in lines], " ") and "\t" not in present:
        return " "
    if len(present) < 2:
        return "".join(present) or ","
    from clevercsv import Detector

    sample = sample[:50_000].replace("\0", "")
    dialect = Detector().detect(sample, delimiters=present, method="consistency")
    return str(dialect.delimiter) if dialect and dialect.delimiter else present[0]


def _splits_evenly(lines: list[str], separator: str) -> bool:
    try:
        widths = set(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return False
    return len(widths) == 1 and widths != {1}


def mark_of(rows: Sequence[Row], separator: str) -> Mark:
    """The file's decimal mark, for columns whose own values, like 1,234, leave it open."""
    shown = marks_shown(islice(zip_longest(*rows[:50], fillvalue=""), 1_000))
    if shown == {"."} or (shown == {","} and separator != ","):
        return Mark(shown.pop(), sure=True)
    return Mark(None if shown or separator == ";" else ".")
