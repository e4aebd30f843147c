"""How a curve was fitted, in the words of a paper's Methods."""

from slopewise.analyses.curve.model import Model
from slopewise.analyses.curve.request import CurveRequest
from slopewise.design.design import Design
from slopewise.document.numbers import brief
from slopewise.formula.syntax import spell, unwrapped
from slopewise.notes import listing
from slopewise.prose.labels import label


def modelling_clause(model: Model, design: Design) -> str:
    """'mean rate was modelled as a Michaelis–Menten function of conc, ..., by ...'"""
    kind = "a function"
    if model.whole:
        phrase = model.whole.curve.phrase
        kind = f"{'an' if phrase[0] in 'ae' else 'a'} {phrase} function"
    predictors = listing(map(design.naming.label, design.predictors))
    expression = spell(unwrapped(model.function.expression)).replace("`", "")
    return (
        f"mean {label(model.outcome, design.naming)} was modelled as {kind} of {predictors}, "
        f"{expression}, by non-linear least squares"
    )


def bounds_text(request: CurveRequest) -> str:
    bounds = [f"{name} ≥ {brief(value, 7)}" for name, value in request.lower]
    bounds += [f"{name} ≤ {brief(value, 7)}" for name, value in request.upper]
    return listing(bounds, most=len(bounds)) if bounds else ""


def interval_method(request: CurveRequest) -> str:
    return "the profile likelihood" if request.intervals == "profile" else "Wald's method"
