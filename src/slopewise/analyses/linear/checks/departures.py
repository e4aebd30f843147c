"""What a check can find, and the verdict that goes with it."""

from typing import Literal, NamedTuple, TypeAlias

from slopewise.analyses.linear.checks.evidence import Extreme
from slopewise.analyses.linear.checks.masking import Masked
from slopewise.analyses.linear.checks.probes import Direction
from slopewise.effects.covariates import Covariate
from slopewise.formula.syntax import Node

Verdict: TypeAlias = Literal["problem", "minor", "none found", "cannot tell"]


class Misfit(NamedTuple):
    """A bend in one axis, or an interaction of two. `share` is its partial R²."""

    axes: tuple[Direction, ...]
    share: float
    p_value: float


class Dependence(NamedTuple):
    """Within the groups of the column `cluster` or, if there is none, along the order."""

    cluster: str | None
    correlation: float
    p_value: float
    allowed_for: bool


class Shape(NamedTuple):
    skewness: float
    excess_kurtosis: float
    p_value: float


class Limited(NamedTuple):
    """An outcome whose errors cannot be normal. `zeros` is the share of it that is 0."""

    kind: Literal["two values", "count", "zeros"]
    zeros: float


class Patchy(NamedTuple):
    """The largest SD among the cells of `factors` is `ratio` times the smallest."""

    factors: tuple[Node, ...]
    ratio: float
    p_value: float
    allowed_for: bool


class Fan(NamedTuple):
    """The SD changes by `ratio` along a predictor or, if `along` is None, the fitted values."""

    along: Node | None
    ratio: float
    p_value: float
    allowed_for: bool


class Miscalibrated(NamedTuple):
    """A coefficient's HC3 error is `ratio` times its classical one."""

    column: int
    ratio: float
    p_value: float
    allowed_for: bool


class Outlier(NamedTuple):
    """It is `in_tail` if others come close behind it, and the fit does not turn on it."""

    extreme: Extreme
    p_value: float
    in_tail: bool


class Pinned(NamedTuple):
    """A row of leverage 1, and the slopes that rest on it alone."""

    row: int
    columns: tuple[int, ...]


class Overlap(NamedTuple):
    """It is `beside_the_point` if it is among adjustments, and spares the exposure."""

    predictor: Covariate
    inflation: float
    beside_the_point: bool = False


Detail: TypeAlias = (
    Misfit
    | Dependence
    | Shape
    | Limited
    | Fan
    | Patchy
    | Miscalibrated
    | Outlier
    | Masked
    | Pinned
    | Overlap
)
# Why nothing can be said.
Obstacle: TypeAlias = Literal[
    "few_rows", "no_order", "no_rows", "no_error", "no_cluster_test", "no_predictors", "two_values"
]


class Judgement(NamedTuple):
    verdict: Verdict
    detail: Detail | Obstacle | None = None
