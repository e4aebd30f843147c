"""The worked solution of a correlation, where there is one to work by hand."""

from slopewise.document.blocks import Document
from slopewise.errors import SlopewiseError
from slopewise.explain.correlation.prose import labels
from slopewise.explain.steps import correlation_steps, correlation_steps_from_sums
from slopewise.models.correlation.analysis import Analysis
from slopewise.request.base import flag


def steps_document(analysis: Analysis) -> Document:
    request, names = analysis.request, labels(analysis)
    beyond = [flag(name) for name in ("adjust", "by", "rho", "r") if getattr(request, name)]
    beyond += [f"--method {request.method}"] if request.method != "pearson" else []
    if beyond or len(names) > 2:
        way_out = f"Leave out {' and '.join(beyond)}." if beyond else "Name just two columns."
        raise SlopewiseError(
            f"--steps works out Pearson's r for two variables, from their rows or sums. {way_out}"
        )
    if analysis.columns is None:
        return correlation_steps_from_sums(dict(request.sums or ()), names, request.level)
    x, y = analysis.columns.held()[1]
    return correlation_steps(x, y, names, request.level)
