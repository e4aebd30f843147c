"""A design: a formula bound to data, with its levels, knots and centres learned.

It turns a block of rows into model columns, the same way for fitting and for predicting.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from slopewise.caching import cached_property
from slopewise.design.layout import Layout
from slopewise.design.naming import Naming
from slopewise.design.rows import Extent, Mask, Rows
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import names_in, spell
from slopewise.formula.terms import Terms
from slopewise.numerics.arrays import Floats
from slopewise.numerics.summary import Weighted


@dataclass(frozen=True)
class Design:
    """`ranges` has the least and greatest value of each numeric column that a predictor reads.

    Sums do not tell those, so their ranges are only `bounds`, beyond which no value can have lain.
    The outcome is `zero_or_one` if it is a number that has just those two values.
    """

    mask: Mask
    layout: Layout
    ranges: Mapping[str, Extent]
    naming: Naming
    bounds: bool = False
    zero_or_one: bool = False

    @property
    def terms(self) -> Terms:
        return self.layout.terms

    @property
    def outcome(self) -> str:
        return spell(self.terms.outcome)

    @cached_property
    def predictors(self) -> list[str]:
        """The columns, derived ones among them, that a prediction needs."""
        return names_in(*self.terms.variables, *self.terms.offsets)

    @property
    def has_precision_weights(self) -> bool:
        return self.mask.weighting is not None and self.mask.weighting.kind == "weights"

    @property
    def shown(self) -> slice:
        """The model columns that have coefficients: the constant only if there is an intercept."""
        return slice(0 if self.terms.intercept else 1, self.layout.width - 1)


def offset_of(terms: Terms, scope: Scope) -> Floats | float:
    return sum((scope.numbers(offset) for offset in terms.offsets), 0.0)


def outcome_of(terms: Terms, scope: Scope) -> Floats:
    """What the model's columns are to explain: the left side, less any offsets."""
    outcome = scope.numbers(terms.outcome)
    return outcome - offset_of(terms, scope) if terms.offsets else outcome


def weighted_blocks(layout: Layout, rows: Rows, exact: bool = False) -> Iterator[Weighted]:
    roots = None if rows.weights is None else np.sqrt(rows.weights)
    for part, matrix in layout.matrices(rows.scope, outcome_of(layout.terms, rows.scope), exact):
        yield matrix, None if roots is None else roots[part]
