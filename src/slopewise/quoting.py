"""Words to paste into a terminal: a POSIX shell, PowerShell or cmd.

Nearly every word has one spelling that all three read alike. The rest, such as a formula with
backticks, are spelt for the shells of the computer that prints them.
"""

import os
import re
import shlex
from collections.abc import Iterable

ON_WINDOWS = os.name == "nt"
# PowerShell passes on what follows this as cmd would. cmd passes it to slopewise, which drops it.
AS_IN_CMD = "--%"

# PowerShell takes a comma for a list, and splits a word such as -1.5x at its dot.
_BARE = re.compile(r"[\w./][\w./:=+-]*|--?[a-z][a-z0-9-]*|--?|-\d+(\.\d+)?", re.ASCII)
# What some shell acts on between double quotes. PowerShell takes curly quotes for straight ones.
_ACTIVE = re.compile(r'["“”„$`]|\\(\\|$)|!(?![= ])')


def shell_words(words: Iterable[str]) -> str:
    spelt: list[str] = []
    for word in words:
        if _BARE.fullmatch(word):
            spelt.append(word)
        elif ON_WINDOWS and (not word or _ACTIVE.search(word)):  # PowerShell 5 drops ""
            spelt += [*([] if AS_IN_CMD in spelt else [AS_IN_CMD]), _for_cmd(word)]
        else:
            spelt.append(shlex.quote(word) if _ACTIVE.search(word) else f'"{word}"')
    return " ".join(spelt)


def _for_cmd(word: str) -> str:
    """A quote is doubled. With a backslash before it, cmd would take what follows as unquoted."""
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
