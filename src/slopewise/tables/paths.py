"""The files that a name stands for."""

import glob
import os
import re
from pathlib import Path

from slopewise.examples import example_named

STANDARD_INPUT = "-"
_LOCK_PREFIX = "~$"  # Excel keeps such a file beside a workbook that is open


def files_named(data: object) -> list[Path]:
    """The existing files that `data` names: a path, a glob's matches, an example's, or none."""
    if example := example_named(data):
        return [example.path] if example.path else []
    if not isinstance(data, str | os.PathLike) or data == STANDARD_INPUT:
        return []
    name = os.path.expanduser(os.fsdecode(data))  # noqa: PTH111  Path's raises on an unknown user
    if os.path.exists(name):  # noqa: PTH110  Path's raises on a name that is too long
        return [Path(name)]
    matches = glob.glob(name, recursive=True) if "\0" not in name else []  # noqa: PTH207
    paths = map(Path, sorted(matches, key=_as_counted))
    return [path for path in paths if path.is_file() and not path.name.startswith(_LOCK_PREFIX)]


def _as_counted(name: str) -> list[str]:
    """A sort key that puts part2 before part10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name]
