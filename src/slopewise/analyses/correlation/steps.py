"""The worked solution of a correlation, where there is one to work by hand."""

from slopewise.analyses.correlation.correlating import Correlated
from slopewise.analyses.correlation.wording import labels
from slopewise.analyses.linear.steps.correlation import (
    correlation_steps,
    correlation_steps_from_sums,
)
from slopewise.document.blocks import Document
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention


def obstacle(correlated: Correlated) -> str | None:
    """What must change before there is a solution to work."""
    request = correlated.request
    beyond = [
        Mention(name)
        for name in ("adjust", "by", "rho", "alternative", "r", *request.design_options)
        if getattr(request, name)
    ]
    if request.method != "pearson":
        beyond.append(Mention("method", request.method))
    if beyond:
        return f"Leave out {' and '.join(map(str, beyond))}."
    return "Name just two columns." if len(correlated.nodes) > 2 else None


def steps_document(correlated: Correlated) -> Document:
    request, names = correlated.request, labels(correlated)
    if way_out := obstacle(correlated):
        raise SlopewiseError(
            f"{Mention('steps')} works out Pearson's r for two variables, from their rows or "
            f"sums. {way_out}"
        )
    if correlated.columns is None:
        return correlation_steps_from_sums(dict(request.sums or ()), names, request.level)
    x, y = correlated.columns.held()[1]
    return correlation_steps(x, y, names, request.level)
