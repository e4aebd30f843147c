"""Where the rows of delimited text end, and how many fields each has.

polars pads a short row in silence, and loses rows after a stray quotation mark. So the structure
is checked here first, on bytes, at several gigabytes a second.
"""

import csv
import io
import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from slopewise.caching import cached_property
from slopewise.tables import limits

Positions = NDArray[np.intp]

_NEWLINE, _RETURN, _QUOTE, _SPACE = b'\n\r" '
_CACHED = 1 << 18  # bytes that stay in the processor's cache between two steps
_NOWHERE = np.empty(0, np.intp)


@dataclass(frozen=True)
class Records:
    """Whole rows. `data` begins with a newline, and row i lies between breaks i and i + 1.

    `opens` and `closes` are the marks around quoted fields. In `regular` text every quotation
    mark is one of those or is doubled, as polars requires.
    """

    data: bytes
    separator: str
    rows: int
    lines: int
    opens: Positions
    closes: Positions
    regular: bool
    known_breaks: Positions | None = None

    def __len__(self) -> int:
        return self.rows

    @cached_property
    def breaks(self) -> Positions:
        if self.known_breaks is not None:
            return self.known_breaks
        return np.flatnonzero(np.frombuffer(self.data, np.uint8) == _NEWLINE)

    def lines_before(self, index: int) -> int:
        return self.data.count(b"\n", 1, self.breaks[index] + 1)

    def cells(self, encoding: str, start: int = 0, stop: int | None = None) -> list[list[str]]:
        """Each row's fields, as a spreadsheet would split them. Slow, but not put off by quotes."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_BYTES))
        padding = "\r " if self.separator == " " else "\r"
        breaks = self.breaks[start : None if stop is None else stop + 1].tolist()
        texts = (self.data[a + 1 : b] for a, b in pairwise(breaks))
        lines = (text.decode(encoding, "replace").rstrip(padding) for text in texts)
        return list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True))

    def made_regular(self) -> "Records":
        """The same rows, quoted by the rules. Latin-1 carries any bytes through unchanged."""
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows(self.cells("latin-1"))
        return find_records(b"\n" + text.getvalue().encode("latin-1"), self.separator)

    def field_counts(self) -> Positions:
        separators = _Tally(np.frombuffer(self.data, np.uint8) == ord(self.separator))
        counts = separators.before(self.breaks)
        if len(self.closes):
            quoted = separators.between(self.opens, self.closes)
            if quoted.any():
                counts -= np.append(0, quoted.cumsum())[np.searchsorted(self.closes, self.breaks)]
        return np.diff(counts) + 1

    def empty_rows(self) -> list[int]:
        """The indices of rows that hold only separators, spaces and empty quotes."""
        filler = b'\n\r\t\0 "' + self.separator.encode()
        is_filler = np.zeros(256, bool)
        is_filler[list(filler)] = True
        codes, starts, ends = np.frombuffer(self.data, np.uint8), self.breaks[:-1], self.breaks[1:]
        maybe = np.flatnonzero(is_filler[codes[starts + 1]])
        for probe in (np.minimum(starts + 2, ends), (starts + ends) // 2) if len(maybe) else ():
            maybe = maybe[is_filler[codes[probe[maybe]]]]
        return [i for i in maybe.tolist() if not self.data[starts[i] : ends[i]].strip(filler)]

    def runaway_quote(self, width: int) -> int | None:
        """The index of a row whose stray opening quote has swallowed the rows below it.

        Such a field spans lines. It ends in mid-field, or it lies between two ditto marks and so
        has the separators of whole rows.
        """
        if self.lines == self.rows:
            return None
        codes, opens, closes = np.frombuffer(self.data, np.uint8), self.opens, self.closes
        edges = [ord(self.separator), _NEWLINE, _RETURN]
        lines = _Tally(codes == _NEWLINE).between(opens, closes)
        separators = _Tally(codes == edges[0]).between(opens, closes)
        broken = ~np.isin(codes[closes + 1], [*edges, _QUOTE, _SPACE])
        alone = np.isin(codes[[opens - 1, opens + 1, closes - 1, closes + 1]], edges).all(axis=0)
        ditto = alone & (separators == lines * (width - 1)) & (separators > 0)
        stray = opens[(lines > 0) & (broken | ditto)]
        return int(np.searchsorted(self.breaks, stray[0])) - 1 if len(stray) else None


def find_records(data: bytes, separator: str) -> Records:
    """The whole rows in `data`, which begins with a line end. What follows them is cut off."""
    data = without_lone_returns(data)
    codes = np.frombuffer(data, np.uint8)
    aligned = separator == " "  # there may be several spaces between columns
    if b'"' not in data:
        blocks = (codes[start : start + _CACHED] for start in range(0, len(codes), _CACHED))
        lines = sum(int(np.count_nonzero(block == _NEWLINE)) for block in blocks) - 1
        data = data[: data.rfind(b"\n") + 1]
        return Records(data, separator, lines, lines, _NOWHERE, _NOWHERE, not aligned)
    opens, closes, regular = _quoted_fields(data, separator)
    newlines = np.flatnonzero(codes == _NEWLINE)
    breaks = _outside(newlines, opens, closes)
    end, rows = breaks[-1], len(breaks) - 1
    lines, whole = int(np.searchsorted(newlines, end)), np.searchsorted(closes, end)
    quotes = opens[:whole], closes[:whole]
    regular = regular and not aligned
    return Records(data[: end + 1], separator, rows, lines, *quotes, regular, breaks)


def without_lone_returns(data: bytes) -> bytes:
    """A carriage return that no newline follows is a line end."""
    if b"\r" not in data:
        return data
    codes = np.frombuffer(data, np.uint8)
    returns = np.flatnonzero(codes[:-1] == _RETURN)
    if not (lone := returns[codes[returns + 1] != _NEWLINE]).size:
        return data
    codes = codes.copy()
    codes[lone] = _NEWLINE
    return codes.tobytes()


def _outside(positions: Positions, opens: Positions, closes: Positions) -> Positions:
    closed = closes.searchsorted(positions)
    next_opens = np.append(opens, np.iinfo(np.intp).max)[closed]
    outside: Positions = positions[next_opens >= positions]
    return outside


def _quoted_fields(data: bytes, separator: str) -> tuple[Positions, Positions, bool]:
    """Where quoted fields open and close. The last may be open still."""
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    opens, closes = quotes[::2], quotes[1::2]  # a doubled mark closes and opens again
    is_edge = np.zeros(256, bool)
    is_edge[[ord(separator), _NEWLINE, _RETURN, _QUOTE]] = True
    if is_edge[codes[opens - 1]].all() and is_edge[codes.take(closes + 1, mode="clip")].all():
        return opens, closes, True
    # As in a spreadsheet, a mark opens a field only at its start: 5'11" is plain text.
    field = b'[\n%b] *+(")(?:[^"]++|"")*+(")?' % re.escape(separator.encode())
    spans = np.array([(m.start(1), m.start(2)) for m in re.finditer(field, data)], np.intp)
    opens, closes = spans.reshape(-1, 2).T
    return opens, closes[closes >= 0], False


class _Tally:
    """Counts the true values before any position, from one bit for each and a running sum."""

    def __init__(self, mask: NDArray[np.bool_]) -> None:
        bits = np.packbits(mask, bitorder="little")
        self.words = np.append(bits, np.zeros(8 - len(bits) % 8, np.uint8)).view("<u8")
        self.sums = np.append(0, np.cumsum(np.bitwise_count(self.words), dtype=np.intp))

    def before(self, positions: Positions) -> Positions:
        word, bit = positions >> 6, (positions & 63).astype(np.uint64)
        lower = self.words[word] & ((np.uint64(1) << bit) - np.uint64(1))
        counts: Positions = self.sums[word] + np.bitwise_count(lower)
        return counts

    def between(self, starts: Positions, stops: Positions) -> Positions:
        return self.before(stops) - self.before(starts)
