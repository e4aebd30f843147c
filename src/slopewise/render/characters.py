"""Making any text safe to show, and spelling it in a narrow encoding."""

import re
import unicodedata

from slopewise.mentions import as_flag, has_mention, worded

# Controls, the marks that reorder text, and what XML or UTF-8 cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
HAT, BAR = "\u0302", "\u0304"
SUBSCRIPTS = dict(zip("0123456789ijk", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖ", strict=True))
SUPERSCRIPTS = dict(zip("0123456789−T", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ", strict=True))

_WIDTHS = {
    **dict.fromkeys(" .,:;!|'iljI", 0.56),
    **dict.fromkeys("()[]-tfr", 0.75),
    **dict.fromkeys("−+=<>×±≤≥", 1.3),
    **dict.fromkeys("mwMW%&@", 1.65),
}

_SIGNS = {
    "−": "-", "–": "-", "—": "--", "─": "-", "═": "=", "•": "*", "×": "*", "·": "*", "÷": "/",
    "±": "+/-", "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~=", "∼": "~", "→": "->", "⇒": "=>",
    "∞": "Inf", "∂": "d", "‘": "'", "’": "'", "′": "'", "“": '"', "”": '"',
    "⋮": ":", "⋯": "...", "‖": "||", "°": "deg", "µ": "u", "ß": "ss", "ø": "o", "Ø": "O",
    "æ": "ae", "Æ": "AE", "ł": "l", "Ł": "L", "ı": "i", "ᵀ": "'", "ᵢ": "_i", "ⱼ": "_j", "ₖ": "_k",
    "✓": "ok", "✗": "x", "†": "+", "⎡": "[", "⎢": "[", "⎣": "[", "⎤": "]", "⎥": "]", "⎦": "]",
}  # fmt: skip
_WORDS = {
    "β" + HAT: "b", "ŷ": "yhat", "Ŷ": "Yhat", "ȳ": "ybar", "Ȳ": "Ybar", "Σ": "sum", "λ": "lambda",
    "√": "sqrt",
}  # fmt: skip
_SYMBOL = rf"(?P<symbol>[Α-ωŷŶȳȲ√][{HAT}{BAR}]?|[A-Za-z][{HAT}{BAR}])(?P<index>[₀-₉ᵢⱼₖ]*)"
_SPELT = rf"(?P<word>[Ά-ώ]{{3,}})|{_SYMBOL}|(?P<power>[⁻⁰¹²³⁴-⁹]+)|[^\x00-\x7f]"


def harmless(text: str) -> str:
    """One line of text, with invisible commands to the display written out as `\\x1b` is."""
    if has_mention(text):  # one that no shell has worded
        text = worded(text, as_flag)
    return _UNSAFE.sub(lambda found: " " if found[0] in "\t\n\r" else escaped(found[0]), text)


def harmless_lines(text: str) -> list[str]:
    return [harmless(line.expandtabs()) for line in re.split(r"\r?\n", text.rstrip("\r\n"))]


def escaped(text: str) -> str:
    return text.encode("unicode_escape").decode()


def columns(text: str) -> int:
    """How many columns of a terminal the text fills."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def printed_width(text: str) -> float:
    """About how wide the text is in a book face, in digits."""
    return sum(_WIDTHS.get(c) or (1.35 if c.isupper() else columns(c)) for c in text)


def transliterate(text: str, encoding: str) -> str:
    """Respell what the encoding lacks, as people type it: R^2, b0, yhat, sum x."""

    def respell(found: re.Match[str]) -> str:
        if found[0].encode(encoding, "replace").decode(encoding) == found[0]:
            return found[0]
        if found["word"]:
            return escaped(found[0])
        if found["power"]:
            return "^" + _in_ascii(found[0])
        if not found["symbol"]:
            return _in_ascii(found[0])
        spelt = _symbol_name(found["symbol"]) + _in_ascii(found["index"])
        before, after = text[found.start() - 1 : found.start()], text[found.end() :][:1]
        # A space goes after a name; one goes before it unless the symbol before left its own.
        lead = " " if before.isascii() and before.isalnum() else ""
        return lead + spelt + (" " if after.isalpha() else "")

    return text if text.isascii() else re.sub(_SPELT, respell, text)


def _symbol_name(symbol: str) -> str:
    if symbol in _WORDS:
        return _WORDS[symbol]
    letter = symbol[0]
    name = letter if letter.isascii() else unicodedata.name(letter, "?").split()[-1].lower()
    return _WORDS.get(letter, name) + {HAT: "hat", BAR: "bar", "": ""}[symbol[1:]]


def _in_ascii(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", "".join(_SIGNS.get(c, c) for c in text))
    bare = "".join(_SIGNS.get(c, c) for c in decomposed if not unicodedata.combining(c))
    return bare if bare.isascii() else escaped(text)
