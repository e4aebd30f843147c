"""Words for a one-sided test."""

from slopewise.effects.model import MeanModel
from slopewise.effects.sides import sided_place
from slopewise.prose.labels import column_labels


def alternative_claim(model: MeanModel) -> str:
    """'the coefficient of age is above 0'. Empty if every test is two-sided."""
    request = model.request
    if not request.alternative:
        return ""
    if (place := sided_place(model.fit, request)) is None:
        return hypothesis_claim(request.test[0], request.alternative)
    way = "above" if request.alternative == "greater" else "below"
    return f"the coefficient of {column_labels(model.fit.design)[place]} is {way} 0"


def hypothesis_claim(equation: str, alternative: str) -> str:
    """'the left side of age = 2 is greater than the right'"""
    if "=" not in equation:
        return f"{equation} is {alternative} than 0"
    return f"the left side of {equation} is {alternative} than the right"


def sides_note(model: MeanModel) -> str:
    """For the foot of a table that has the one-sided coefficient or its effect."""
    if sided_place(model.fit, model.request) is None:
        return ""
    return (
        f"The test that {alternative_claim(model)} is one-sided, as is its interval. "
        "All others are two-sided, as are F tests and the bands in figures."
    )
