"""A straight line from its sums alone, worked in exact fractions."""

import math
from fractions import Fraction

import numpy as np

from slopewise.analyses.linear.fit import LinearFit, exactness_notes
from slopewise.analyses.linear.request import FitRequest
from slopewise.design.design import Design
from slopewise.design.layout import layout_of
from slopewise.design.naming import Naming
from slopewise.design.rows import Mask
from slopewise.design.selection import Selection
from slopewise.design.sums import Sums
from slopewise.design.tally import Tally
from slopewise.design.variables import Variable
from slopewise.errors import SlopewiseError
from slopewise.formula.terms import expand
from slopewise.notes import Note
from slopewise.numerics.arrays import Floats
from slopewise.numerics.solve import solve
from slopewise.numerics.summary import Summary
from slopewise.numerics.twofold import Twofold, balanced_product


def fit_sums(request: FitRequest, naming: Naming) -> LinearFit:
    sums = Sums.of(dict(request.sums or ()))
    terms = expand("y ~ x")
    layout = layout_of(terms, (Variable(terms.variables[0], "number"),), ((),))
    mask = Mask(
        Selection({"x": "number", "y": "number"}, {}), {}, (terms.outcome, *terms.variables)
    )
    origin = np.array([0, float(sums.mean_x), float(sums.mean_y)])
    products = _products(sums, origin)

    def rescan(basis: Twofold | None) -> Twofold:
        if basis is None:
            return products
        lengths = products.high.diagonal() ** 0.5
        inner = balanced_product(products, basis, lengths)
        return Twofold.of(balanced_product(inner.T, basis, lengths))

    summary = Summary(products.high, origin)
    least_squares = solve(summary, True, layout.rounding(()), sums.n, rescan)
    if not least_squares.solution.kept[1]:
        raise SlopewiseError(
            "x varies too little beside its mean. Subtract a constant from it first.", "sums"
        )
    notes = tuple(exactness_notes(least_squares, sums.n))
    if sums.ss_yy is None:
        message = "Without yy (the sum of y²) there is a line, but no standard errors, tests or R²."
        notes = (Note("no_error", message),)
    # Samuelson's inequality: no value lies more than √(n − 1) SDs from the mean.
    reach = math.sqrt(sums.ss_xx * (sums.n - 1) / sums.n) * (1 + 1e-12)
    design = Design(
        mask,
        layout,
        {"x": (float(sums.mean_x) - reach, float(sums.mean_x) + reach)},
        naming,
        bounds=True,
    )
    known = sums.ss_yy is not None
    return LinearFit(
        request, design, Tally(sums.n, 0), summary, least_squares, notes, error_known=known
    )


def _products(sums: Sums, origin: Floats) -> Twofold:
    """Without Σy², any value that the other sums allow gives the same line."""
    ss_yy = sums.ss_yy or 2 * sums.ss_xy**2 / sums.ss_xx or Fraction(1)
    centred: list[list[Fraction | int]] = [
        [0, 0, 0],
        [0, sums.ss_xx, sums.ss_xy],
        [0, sums.ss_xy, ss_yy],
    ]
    offsets = [Fraction(1), sums.mean_x - Fraction(origin[1]), sums.mean_y - Fraction(origin[2])]
    return Twofold.of_fractions(
        [[centred[i][j] + sums.n * offsets[i] * offsets[j] for j in range(3)] for i in range(3)]
    )
