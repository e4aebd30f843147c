"""Figures as data: a plot is a grid of panels, and a panel is a stack of layers.

Layers are drawn in order. Those that share a `label` share one entry of the panel's legend.
A coordinate that is not finite is left out.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

Colour: TypeAlias = int | Literal["ink", "grey", "alert"]
"""A group's number, from 0, which also picks its marker's shape; or a role."""


@dataclass(frozen=True, eq=False)
class Points:
    """Rows as dots, smaller and fainter the more there are. Use one layer for each group."""

    x: ArrayLike
    y: ArrayLike
    colour: Colour = 0
    label: str | None = None


@dataclass(frozen=True, eq=False)
class Labels:
    """Texts placed clear of each other beside notable rows or, unringed, the ends of lines.

    `colour=None` gives each its own colour, as it does for lines.
    """

    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]
    ringed: bool = True
    colour: Colour | None = "ink"


@dataclass(frozen=True, eq=False)
class Density:
    """Too many rows for dots, in the order that `numpy.histogram2d` returns them."""

    counts: ArrayLike
    x_edges: ArrayLike
    y_edges: ArrayLike


@dataclass(frozen=True, eq=False)
class Line:
    """A curve or, if `y` has two dimensions, one for each of its rows.

    `colour=None` gives each its own colour. A `faint` line is one of a crowd. A `guide`, such as
    a Cook's contour, is thin and does not stretch the axes.
    """

    x: ArrayLike
    y: ArrayLike
    colour: Colour | None = "ink"
    label: str | None = None
    dashed: bool = False
    weight: Literal["full", "faint", "guide"] = "full"


@dataclass(frozen=True)
class Rule:
    """A reference line across the panel: at `x`, at `y`, or through both with a `slope`."""

    x: float | None = None
    y: float | None = None
    slope: float | None = None
    colour: Colour = "grey"
    label: str | None = None
    dashed: bool = True


@dataclass(frozen=True, eq=False)
class Band:
    """A shaded range. Make the wider of two `faint`."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: Colour = 0
    label: str | None = None
    faint: bool = False


@dataclass(frozen=True, eq=False)
class Segments:
    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike
    colour: Colour = "grey"
    label: str | None = None


@dataclass(frozen=True, eq=False)
class Squares:
    """Each residual as the side of a square that looks square, whatever the axes' units."""

    x: ArrayLike
    y: ArrayLike
    fitted: ArrayLike
    colour: Colour = 1
    label: str | None = None


@dataclass(frozen=True, eq=False)
class Intervals:
    """Estimates at positions `at`. One without limits, such as a reference level, is hollow."""

    at: ArrayLike
    estimate: ArrayLike
    low: ArrayLike
    high: ArrayLike
    horizontal: bool = False
    colour: Colour = 0
    label: str | None = None


@dataclass(frozen=True, eq=False)
class Bars:
    """A histogram, in the order that `numpy.histogram` returns it."""

    heights: ArrayLike
    edges: ArrayLike
    colour: Colour = 0
    label: str | None = None


@dataclass(frozen=True, eq=False)
class HeatMap:
    """Signed values by y category, then x category. `texts` are shown where they fit."""

    values: ArrayLike
    texts: Sequence[Sequence[str]] = ()
    scale_label: str = ""
    limit: float = 1.0


Layer: TypeAlias = (
    Points | Labels | Density | Line | Rule | Band | Segments | Squares | Intervals | Bars | HeatMap
)


@dataclass(frozen=True)
class Axis:
    """`categories` stand at 0, 1, 2 and so on: left to right, or top to bottom.

    `headings` are the places of those that head the ones below them.
    """

    label: str = ""
    log: bool = False
    categories: Sequence[str] = ()
    limits: tuple[float, float] | None = None
    headings: Sequence[int] = ()


@dataclass(frozen=True)
class Panel:
    """`notes` run down the right edge, one for each y category, if the rows have room for them."""

    layers: Sequence[Layer]
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Plot:
    """Panels in reading order, `columns` to a row. For a `matrix`, see `scatter_matrix`."""

    panels: Sequence[Panel]
    columns: int = 2
    matrix: bool = False


def scatter_matrix(names: Sequence[str], cell: Callable[[int, int], Sequence[Layer]]) -> Plot:
    """The lower triangle of every variable against every other, on shared scales.

    `cell(y, x)` gives the layers for two indices into `names`: a histogram when they are equal.
    """
    panels = [
        Panel(cell(i, j) if j <= i else (), Axis(x), Axis(y))
        for i, y in enumerate(names)
        for j, x in enumerate(names)
    ]
    return Plot(panels, columns=len(names), matrix=True)
