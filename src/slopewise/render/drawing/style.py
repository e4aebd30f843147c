"""The one look of every figure. Sizes are in points."""

import textwrap
from functools import cache
from typing import Any

from matplotlib.colors import LinearSegmentedColormap
from matplotlib.font_manager import fontManager

from slopewise.document.plots import Colour
from slopewise.render.characters import harmless, printed_width

INK, GREY = "#1f2933", "#77808a"
SMALL, NORMAL, TITLE = 8.0, 9.0, 10.0
LEADING = 1.25

# Okabe and Ito's colours, which people with any common colour blindness can tell apart, then
# Paul Tol's wine in place of their yellow, which is lost on white.
_GROUPS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#333333")
_ROLES = {"ink": INK, "grey": GREY, "alert": "#d55e00"}
_MARKERS = "o^sDvPX"

COUNTS = LinearSegmentedColormap.from_list("counts", ["#c4dcee", "#6fb0d8", "#1679b5"])
SIGNED = LinearSegmentedColormap.from_list(
    "signed", ["#a84400", "#eda56c", "#f7f7f7", "#7ab5da", "#005a8f"]
)

_FACES = ("Arial", "Liberation Sans")
_OTHER_SCRIPTS = (
    "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Arial Unicode MS", "Noto Sans CJK JP",
    "Droid Sans Fallback",
)  # fmt: skip


def colour(which: Colour) -> str:
    return _ROLES[which] if isinstance(which, str) else _GROUPS[which % len(_GROUPS)]


def marker(which: Colour) -> str:
    return "o" if isinstance(which, str) else _MARKERS[which % len(_MARKERS)]


@cache
def families() -> list[str]:
    """Arial, which journals ask for, and then fonts for the letters that it lacks."""
    installed = {font.name for font in fontManager.ttflist}
    faces = [name for name in _FACES if name in installed][:1]
    return [*faces, "DejaVu Sans", *(name for name in _OTHER_SCRIPTS if name in installed)]


def lettering(size: float, color: str = INK) -> dict[str, Any]:
    """Keywords for text that is shown as it is written, dollar signs and all."""
    return {
        "fontsize": size, "color": color, "fontfamily": families(),
        "parse_math": False, "usetex": False,
    }  # fmt: skip


def text_width(text: str, size: float) -> float:
    """Estimated, since asking matplotlib to lay text out twice doubles the cost of a figure."""
    digit = 0.64 if families()[0] == "DejaVu Sans" else 0.556
    return max(map(printed_width, text.split("\n"))) * digit * size


def text_height(text: str, size: float) -> float:
    return (text.count("\n") + 1) * size * LEADING if text else 0


def fitted(text: str, size: float, room: float, lines: int = 2) -> str:
    """Wrap text to a width. If it is still too long, cut its middle: names differ at the end."""
    text = harmless(text)
    if (width := text_width(text, size)) <= room:
        return text
    letters = max(4, int(len(text) * room / width * 0.96))
    wrapped = textwrap.wrap(text, letters)
    if len(wrapped) > lines:
        keep = letters // 2
        rest = " ".join(wrapped[lines - 1 :])
        wrapped[lines - 1 :] = [rest[: letters - keep - 1] + "…" + text[-keep:]]
    return "\n".join(wrapped)
