"""The parts of a zipped Excel workbook, and the links between them."""

import posixpath
from io import BytesIO
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        listed = self._links("").values() if "_rels/.rels" in self._names else ()
        usual = ("xl/workbook.xml", "xl/workbook.bin")
        books = [*(path for kind, path in listed if kind == "officeDocument"), *usual]
        self.book = next(path for path in books if path.lower() in self._names)
        self._parts = self._links(self.book)

    def read(self, path: str) -> bytes:
        return self._archive.read(self._names[path.lower()])

    def path(self, link: str) -> str:
        return self._parts[link][1]

    def styles(self) -> bytes | None:
        paths = (path for kind, path in self._parts.values() if kind == "styles")
        return next((self.read(path) for path in paths if path.lower() in self._names), None)

    def with_part(self, path: str, content: bytes) -> bytes:
        """The workbook with one part replaced."""
        with ZipFile(packed := BytesIO(), "w") as copy:
            for key, name in self._names.items():
                copy.writestr(name, content if key == path.lower() else self._archive.read(name))
        return packed.getvalue()

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and path of each part that this one names."""
        folder, name = posixpath.split(part)
        return {
            link.attrib["Id"]: (
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in fromstring(self.read(posixpath.join(folder, "_rels", f"{name}.rels")))
        }
