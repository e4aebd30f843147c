"""Fit a linear model from whatever the request gives: data, typed numbers or sums."""

from slopewise.analyses.linear.fit import LinearFit, fit_linear
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.sums import fit_sums
from slopewise.design.naming import Naming
from slopewise.design.typed import opened, with_example_sums
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.tables.source import Table


def fit(request: FitRequest, table: Table | None = None) -> LinearFit:
    request = with_example_sums(request)
    typed = request.x is not None or request.y is not None
    if (request.data is not None) + typed + (request.sums is not None) > 1:
        raise SlopewiseError(
            f"Give just one of: a file and formula, {Mention('x')} and {Mention('y')}, or "
            f"{Mention('sums')}.",
            "data",
        )
    if request.sums is not None:
        if request.formula and "".join(request.formula.split()) != "y~x":
            raise SlopewiseError("Sums can fit only the straight line y ~ x.", "formula")
        request.require_no_rows("sums")
        return fit_sums(request, Naming().told(request, ("x", "y")))
    return fit_linear(*opened(request, request.x, request.y, table))
