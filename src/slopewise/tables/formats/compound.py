"""Microsoft's compound file (MS-CFB), which holds the records of an .xls workbook."""

from collections.abc import Collection, Sequence
from struct import iter_unpack, unpack_from

_LAST_SECTOR = 0xFFFFFFFA  # higher numbers mark the end of a chain, or a free sector
_ENTRY_BYTES, _SMALL_SECTOR_BYTES = 128, 64


def stream(data: bytes, names: Sequence[str]) -> bytes:
    """The first of these streams that the file has."""
    size = 1 << unpack_from("<H", data, 30)[0]
    directory, _, small_below, small_table, _, more = unpack_from("<6I", data, 48)
    body = memoryview(data)[size:]
    listed = _numbers(data[76:512])
    for _ in range(len(data) // size):  # a large file lists more of its table's sectors elsewhere
        if more > _LAST_SECTOR:
            break
        *others, more = _numbers(_joined(body, size, [more]))
        listed += others
    table = _numbers(_joined(body, size, dict.fromkeys(n for n in listed if n <= _LAST_SECTOR)))

    def read(start: int) -> bytes:
        return _joined(body, size, _chain(table, start))

    entries = read(directory)
    found: dict[str, tuple[int, int]] = {}
    for at in range(0, len(entries) - _ENTRY_BYTES + 1, _ENTRY_BYTES):
        name = entries[at : at + 64].decode("utf-16-le", "replace").partition("\0")[0]
        found.setdefault(name.lower(), unpack_from("<II", entries, at + 116))
    start, length = next(found[name] for name in names if name in found)
    if length >= small_below:
        return read(start)[:length]
    small = memoryview(read(unpack_from("<I", entries, 116)[0]))
    return _joined(small, _SMALL_SECTOR_BYTES, _chain(_numbers(read(small_table)), start))[:length]


def _chain(table: Sequence[int], sector: int) -> list[int]:
    sectors: list[int] = []
    while sector <= _LAST_SECTOR:
        if len(sectors) > len(table):
            raise ValueError("the sectors form a loop")
        sectors.append(sector)
        sector = table[sector]
    return sectors


def _joined(body: memoryview, size: int, sectors: Collection[int]) -> bytes:
    return b"".join(body[sector * size : (sector + 1) * size] for sector in sectors)


def _numbers(data: bytes) -> list[int]:
    return [number for (number,) in iter_unpack("<I", data[: len(data) // 4 * 4])]
