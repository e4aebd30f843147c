"""Editors complete keywords from analyses/keywords.py. Run this file to write that one again."""

from pathlib import Path

import slopewise as sw
from slopewise.analyses import registry
from slopewise.analyses.signatures import keywords
from slopewise.request.base import Request

FILE = Path(sw.__file__).with_name("analyses") / "keywords.py"
HEAD = '''"""Each function's keywords, for editors, which cannot read the requests' declarations.

tests/notebook/test_keywords.py writes this file.
"""

from typing import Any, TypedDict
'''
# These are named in a function's own signature.
NAMED = {"penalty"}


def declared(name, base, fields):
    lines = (f"    {field}: Any\n" for field in fields if field not in NAMED)
    return f"\n\nclass {name}Keywords({base}, total=False):\n{''.join(lines)}"


def source():
    shared = Request.options()
    classes = [declared("Data", "TypedDict", shared)]
    for command in registry.COMMANDS:
        own = keywords(command)
        if own.keys() >= shared.keys():
            own = [name for name in own if name not in shared]
            classes.append(declared(command.title(), "DataKeywords", own))
        else:
            classes.append(declared(command.title(), "TypedDict", own))
    return HEAD + "".join(classes)


def test_editors_see_every_keyword():
    assert FILE.read_text("utf-8") == source()


if __name__ == "__main__":
    FILE.write_text(source(), "utf-8")
