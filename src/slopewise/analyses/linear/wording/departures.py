"""Each verdict, and the reason for it, in words."""

import math
from collections.abc import Mapping
from typing import Literal

from slopewise.analyses.linear.checks import departures as v
from slopewise.analyses.linear.checks.additions import Test
from slopewise.analyses.linear.checks.masking import Masked
from slopewise.analyses.linear.estimator import Estimator
from slopewise.document.blocks import Status
from slopewise.document.numbers import brief, fixed, p_equals, percent
from slopewise.effects.estimates import exists
from slopewise.mentions import Mention
from slopewise.notes import listing
from slopewise.prose.labels import column_labels
from slopewise.prose.wording import Wording

_TONES: Mapping[str, Literal["good", "warn", "bad", "plain"]] = {
    "problem": "bad",
    "minor": "warn",
    "none found": "good",
    "cannot tell": "plain",
}
_OBSTACLES = {
    "few_rows": "too few rows to show a fault",
    "no_order": f"judge from the design, or give {Mention('order')} or {Mention('cluster')}",
    "no_cluster_test": "the clusters are single rows, or terms of the model",
    "no_predictors": "the prediction is the same for every row",
    "two_values": "the outcome has only two values",
    "no_rows": "needs the rows",
    "no_error": "an exact fit leaves no residuals",
}
_TESTS = {
    "reset": "RESET",
    "durbin_watson": "Durbin–Watson",
    "shapiro_wilk": "Shapiro–Wilk",
    "breusch_pagan": "Breusch–Pagan",
    "outlier": "Bonferroni outlier",
}
USUAL_MODELS = {
    "two values": "logistic regression",
    "count": "negative binomial regression",
    "zeros": "a two-part model",
}


def check_name(check: str) -> str:
    return check.replace("_", " ").capitalize()


def verdict_status(verdict: str) -> Status:
    """Beside the name of an assumption, "none found" would read backwards."""
    return Status("no problem found" if verdict == "none found" else verdict, _TONES[verdict])


def tests_text(tests: Mapping[str, Test]) -> str:
    shown = [
        f"{name} {p_equals(tests[key].p_value)}"
        for key, name in _TESTS.items()
        if key in tests and exists(tests[key].p_value)
    ]
    return f"Classical tests: {'; '.join(shown)}." if shown else ""


def detail_text(estimator: Estimator, judgement: v.Judgement) -> str:
    detail = judgement.detail
    if detail is None or isinstance(detail, str):
        return _OBSTACLES.get(detail or "", "")
    text = _departure(estimator, detail)
    if isinstance(detail, v.Dependence | v.Fan | v.Patchy | v.Miscalibrated) and detail.allowed_for:
        text += f"; {estimator.covariance.kind} errors allow for it"
        if not isinstance(detail, v.Dependence):
            text += ", but an individual's prediction interval does not"
    if isinstance(detail, v.Limited) and judgement.verdict == "minor":
        text += f"; {estimator.covariance.kind} errors allow for it"
    if isinstance(detail, v.Overlap) and detail.beside_the_point:
        text += ", but that is only an adjustment"
    return text


def limit_phrase(limit: v.Limited) -> str:
    """To follow the outcome's name."""
    if limit.kind == "two values":
        return "has two values"
    return f"{'is a count with' if limit.kind == 'count' else 'has'} {percent(limit.zeros)} zeros"


def _departure(estimator: Estimator, detail: v.Detail) -> str:
    name = Wording(estimator.fit.design, estimator.request.level).name
    match detail:
        case v.Misfit(axes, share):
            names = listing(name(axis.node) for axis in axes)
            what = f"curved in {names}" if len(axes) == 1 else f"{names} interact"
            return f"{what} ({percent(share, 0 if share > 0.02 else 1)} of the residual variation)"
        case v.Dependence(cluster, correlation):
            which = f"among rows with the same {cluster}" if cluster else "from one row to the next"
            return f"residuals correlate {fixed(correlation, 2)} {which}"
        case v.Shape():
            return f"residuals {shape_of(detail, 'are', 'have')}"
        case v.Limited():
            return f"the outcome {limit_phrase(detail)}"
        case v.Fan(along, ratio):
            size = fold(max(ratio, 1 / ratio))
            where = "the fitted value" if along is None else name(along)
            return f"the SD {'grows' if ratio > 1 else 'shrinks'} {size} with {where}"
        case v.Patchy(factors, ratio):
            groups = "combinations" if factors[1:] else "levels"
            return f"the SD differs {fold(ratio)} between {groups} of {listing(map(name, factors))}"
        case v.Miscalibrated(column, ratio):
            term = column_label(estimator, column)
            return f"the robust SE of {term} is {fixed(ratio, 2)} times the classical one"
        case v.Outlier(row):
            size = brief(row.judged, 2) if row.judged < 1e4 else "over 10,000"
            return (
                f"row {row.row} is {brief(row.observed)} where {brief(row.fitted, 3)} is predicted "
                f"(studentised residual {size}, Cook's distance {brief(row.cooks_distance, 2)})"
            )
        case Masked(rows, distance):
            far = f"{math.floor(min(distance, 100))} SDs or more"
            named = listing(rows, most=len(rows))
            return f"rows {named} lie {far} from the fit of the rest, and hide one another"
        case v.Pinned(number, columns):
            terms = listing(column_label(estimator, column) for column in columns)
            return f"row {number} alone decides the slope of {terms}"
        case v.Overlap(predictor, inflation):
            times = brief(math.sqrt(inflation), 2)
            return f"overlap with the others multiplies the SE of {name(predictor.node)} by {times}"


def shape_of(shape: v.Shape, are: str, have: str) -> str:
    """To follow "residuals", with the two verbs in the tense that is wanted."""
    skewness, kurtosis = shape.skewness, shape.excess_kurtosis
    if abs(skewness) > 0.75 or (kurtosis < 2 and 4 * skewness**2 > kurtosis**2):
        side = "right" if skewness > 0 else "left"
        return f"{are} skewed to the {side} (skewness {fixed(skewness, 2)})"
    tails = "heavy" if kurtosis > 0 else "light"
    return f"{have} {tails} tails (excess kurtosis {fixed(kurtosis, 1)})"


def fold(ratio: float) -> str:
    return "more than 10-fold" if ratio > 10 else f"{fixed(ratio, 1)}-fold"


def column_label(estimator: Estimator, column: int) -> str:
    design = estimator.fit.design
    return column_labels(design)[column - int(design.shown.start)]
