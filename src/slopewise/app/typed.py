"""Typed numbers and sums, as the text that a study holds. A refusal names the box and the value."""

import re
from collections.abc import Mapping

from slopewise.errors import SlopewiseError
from slopewise.notes import listing
from slopewise.request.options import decimal, decimals

SUMS = {
    "raw": {"n": "n", "x": "Σx", "y": "Σy", "xx": "Σx², or xx", "yy": "Σy², or yy", "xy": "Σxy"},
    "summary": {
        "n": "n",
        "mean_x": "Mean of x",
        "mean_y": "Mean of y",
        "sd_x": "SD of x",
        "sd_y": "SD of y",
        "r": "r",
    },
}
_TITLES = {name: title.partition(",")[0] for form in SUMS.values() for name, title in form.items()}
_OPTIONAL = "yy"
# Only where a comma cannot be a decimal mark: 57,250.93 and 1,234,567, but not 57,250.
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})(?![\d.]|,\d)")
_THOUSANDS = r"[-−]?[1-9]\d{0,2}(?:,\d{3})+"
_WITH_POINT = re.compile(rf"{_THOUSANDS}\.\d+")
_ONE_OR_SEVERAL = re.compile(rf"[-−]?\d+,\d+|{_THOUSANDS}(?:\.\d+)?")


def numbers(box: str, text: str) -> str:
    """With commas, spaces, semicolons or new lines between them, in any mixture."""
    words = [word.strip(",") for word in re.split(r"[\s;]+", text) if word.strip(",")]
    if not words:
        raise SlopewiseError("Give the values of both x and y.")
    if words[1:] and all(_WITH_POINT.fullmatch(word) for word in words if "," in word):
        words = list(map(_ungrouped, words))
    found: list[str] = []
    for word in words:
        # Among numbers that stand apart, one with a comma in it may be one number or several.
        if words[1:] and _ONE_OR_SEVERAL.fullmatch(word):
            raise SlopewiseError(
                f"In the box for {box}, {word:.40} could be one number or more. Write each number "
                "with no comma in it, and put a space after the commas between them."
            )
        try:
            found += map(str, decimals(word))
        except ValueError as wanted:
            raise SlopewiseError(f"The box for {box} takes {wanted}, not '{word:.40}'.") from None
    return ", ".join(found)


def sums(typed: Mapping[str, str]) -> dict[str, str]:
    given = {name: text.strip() for name, text in typed.items() if text.strip()}
    if lacking := [_TITLES[name] for name in typed if name not in (*given, _OPTIONAL)]:
        raise SlopewiseError(f"Give {listing(lacking)} too.")
    return {name: number(_TITLES[name], text) for name, text in given.items()}


def number(box: str, text: str) -> str:
    try:
        return str(decimal(_ungrouped(text)))
    except ValueError as wanted:
        raise SlopewiseError(f"The box for {box} takes {wanted}, not '{text:.40}'.") from None


def _ungrouped(text: str) -> str:
    return _GROUPED.sub(lambda found: found[0].replace(",", ""), text)
