"""Words to paste into a terminal: a POSIX shell, PowerShell or cmd.

Nearly every word has one spelling that all three read alike. The rest, such as a formula with
backticks, are spelt for the shells of the computer that prints them.
"""

import os
import re
import shlex
from collections.abc import Iterable

ON_WINDOWS = os.name == "nt"
# cmd knows only double quotes, and PowerShell acts on $ and ` between them. No spelling of those
# suits both, so on Windows such a word is written "esc:\x60birth weight\x60" and read back by us.
_ESCAPED = "esc:"

# PowerShell splits a word such as -1.5x at its dot. It hands a program 6,16,26 as it stands.
_BARE = re.compile(r"[\w./][\w./:=+-]*|\d+(,\d+)+|--?[a-z][a-z0-9-]*|--?|-\d+(\.\d+)?", re.ASCII)
# What a shell acts on between double quotes. PowerShell takes curly quotes for straight ones.
_SPECIAL = '"“”„$`'
_ACTIVE_ON_POSIX = re.compile(rf"[{_SPECIAL}]|\\(\\|$)|!(?![= ])")
_ACTIVE_ON_WINDOWS = re.compile(rf"[{_SPECIAL}\r\n]|\\$|^$")  # PowerShell 5 drops ""
_TO_ESCAPE = re.compile(rf"[{_SPECIAL}\r\n\\!%]")
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4}))")


def shell_words(words: Iterable[str]) -> str:
    return " ".join(map(_spelt, words))


def unescaped(word: str) -> str:
    """What a word of the command line stands for."""
    if not word.startswith(_ESCAPED):
        return word
    return _ESCAPE.sub(lambda code: chr(int(code[1] or code[2], 16)), word.removeprefix(_ESCAPED))


def _spelt(word: str) -> str:
    if word.startswith(_ESCAPED) or (ON_WINDOWS and _ACTIVE_ON_WINDOWS.search(word)):
        return f'"{_ESCAPED}{_TO_ESCAPE.sub(_escape, word)}"'
    if _BARE.fullmatch(word):
        return word
    return shlex.quote(word) if not ON_WINDOWS and _ACTIVE_ON_POSIX.search(word) else f'"{word}"'


def _escape(letter: re.Match[str]) -> str:
    code = ord(letter[0])
    return rf"\x{code:02x}" if code < 0x100 else rf"\u{code:04x}"
