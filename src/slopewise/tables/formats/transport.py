"""A SAS transport file's data sets. pyreadstat would read on from the first into the second."""

from slopewise.tables.formats.content import Content, damaged

_RECORD = 80
_BATCH = _RECORD << 14
_LIBRARY_HEADER = 3 * _RECORD
_MEMBER = b"HEADER RECORD*******MEMB"


def data_sets(content: Content) -> dict[str, Content]:
    """Each data set by its name, as a file of its own."""
    if content.size % _RECORD:  # the format has no row count to check
        raise damaged(content, "SAS file")
    starts = []
    for offset in range(0, content.size, _BATCH):
        batch, at = content.read(offset, offset + _BATCH), -1
        while (at := batch.find(_MEMBER, at + 1)) >= 0:
            if at % _RECORD == 0:
                starts.append(offset + at)
    if len(starts) < 2:
        return {_name(content.read(_LIBRARY_HEADER, 2 * _LIBRARY_HEADER)): content}
    library = content.read(0, _LIBRARY_HEADER)
    found: dict[str, Content] = {}
    for start, stop in zip(starts, [*starts[1:], content.size], strict=True):
        member = content.read(start, stop)
        name = _name(member)
        name = f"{name} ({len(found) + 1})" if name in found else name
        title = f"data set {name} of {content.title}"
        found[name] = Content(title, library + member, len(library) + len(member))
    return found


def _name(member: bytes) -> str:
    start, length = 2 * _RECORD + 8, 32 if member.startswith(_MEMBER + b"V8") else 8
    name = member[start : start + length].decode("latin-1")
    return "".join(letter for letter in name if letter.isprintable()).strip()
