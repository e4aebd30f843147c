"""A relative path means the file that it meant when it was given, whatever os.chdir does later."""

import glob
import os
from pathlib import Path
from typing import Any


def current_folder() -> str:
    try:
        return os.getcwd()  # noqa: PTH109
    except OSError:  # it has been deleted
        return ""


def named_from(folder: str, data: Any) -> Any:
    """A path or glob that was given in `folder`, as it must be named now. Other data is itself."""
    if not isinstance(data, str | os.PathLike) or folder == current_folder():
        return data
    name = os.fsdecode(data)
    if name == "-" or name.startswith(("example:", "~")):
        return data
    path = Path(folder, name)
    return path if os.path.exists(path) else str(Path(glob.escape(folder), name))  # noqa: PTH110
