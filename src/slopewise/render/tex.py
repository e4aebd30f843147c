"""Any text as ASCII that plain pdflatex prints as it was written."""

import re
import unicodedata

from slopewise.render.characters import BAR, HAT, harmless

_TEXT = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}", "`": r"\textasciigrave{}", "[": "{[}", "]": "{]}", "*": "{*}",
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    "–": r"\textendash{}", "—": r"\textemdash{}", "‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}",
    "…": r"\ldots{}", "•": r"\textbullet{}", "°": r"\textdegree{}", "µ": r"\textmu{}",
    "€": r"\texteuro{}", "£": r"\pounds{}", "§": r"\S{}", "†": r"\dag{}", "‡": r"\ddag{}",
    "‰": r"\textperthousand{}", "«": r"\guillemotleft{}", "»": r"\guillemotright{}", "\xa0": "~",
    "¿": r"\textquestiondown{}", "¡": r"\textexclamdown{}", "®": r"\textregistered{}", "⁄": "/",
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}",
    "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "đ": r"\dj{}", "Đ": r"\DJ{}", "ð": r"\dh{}",
    "Ð": r"\DH{}", "þ": r"\th{}", "Þ": r"\TH{}", "ı": r"\i{}", "─": "-",
}  # fmt: skip
_GREEK = """α alpha β beta γ gamma δ delta ε varepsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda
    μ mu ν nu ξ xi π pi ρ rho ς varsigma σ sigma τ tau υ upsilon φ varphi χ chi ψ psi ω omega
    Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi Ω Omega"""
_LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
SIGNS = {
    **{letter: rf"\{name} " for letter, name in re.findall(r"(\w) (\w+)", _GREEK)},
    **{letter: rf"\mathrm{{{latin}}}" for letter, latin in _LIKE_LATIN.items()},
    "−": "-", "×": r"\times ", "·": r"\cdot ", "÷": r"\div ", "±": r"\pm ", "≤": r"\le ",
    "≥": r"\ge ", "≠": r"\ne ", "≈": r"\approx ", "∼": r"\sim ", "→": r"\to ",
    "⇒": r"\Rightarrow ",
    "∞": r"\infty ", "∂": r"\partial ", "√": r"\surd ", "′": "'", "⋮": r"\vdots ", "⋯": r"\cdots ",
    "‖": r"\Vert ", "∑": r"\Sigma ", "✓": r"\checkmark ", "✗": r"\times ", "←": r"\gets ",
}  # fmt: skip
"""Characters that LaTeX has only in maths."""

_ACCENTS = {
    "\u0300": "`", "\u0301": "'", HAT: "^", "\u0303": "~", BAR: "=", "\u0306": "u", "\u0307": ".",
    "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0323": "d", "\u0327": "c",
    "\u0328": "k",
}  # fmt: skip
_MATHS_ACCENTS = {HAT: r"\hat", BAR: r"\bar", "\u0301": r"\acute", "\u0308": r"\ddot"}
# A letter with its accents, a character that is special, or the first half of a ligature.
_NEEDS_CARE = re.compile(r"(?s).[\u0300-\u036f]+|[^ A-Za-z0-9.,;:!?()/+=@-]|-(?=-)|,(?=,)")


def as_tex(text: str) -> str:
    return _NEEDS_CARE.sub(lambda found: _spelt(found[0]), harmless(text))


def _spelt(cluster: str) -> str:
    if cluster in _TEXT:
        return _TEXT[cluster]
    if cluster.isascii():
        return cluster + "{}"
    parts = cluster if cluster in SIGNS else unicodedata.normalize("NFD", cluster)
    letter, marks = parts[0], parts[1:]
    if letter in SIGNS:
        sign = SIGNS[letter].rstrip()
        for mark in marks:
            sign = _MATHS_ACCENTS.get(mark, "") + f"{{{sign}}}"
        return rf"\ensuremath{{{{{sign}}}}}"
    if marks and (letter.isascii() or letter in _TEXT):
        spelt = as_tex(letter)
        for mark in filter(_ACCENTS.__contains__, marks):
            spelt = rf"\{_ACCENTS[mark]}{{{spelt}}}"
        return spelt
    if (simple := unicodedata.normalize("NFKC", cluster)) != unicodedata.normalize("NFC", cluster):
        kind = unicodedata.decomposition(letter).partition(" ")[0]
        command = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}.get(kind, "")
        return f"{command}{{{as_tex(simple)}}}"
    # pdflatex has no font for other alphabets, so say which character stood here.
    return "".join(rf"{{[}}U+{ord(character):04X}{{]}}\allowbreak{{}}" for character in cluster)
