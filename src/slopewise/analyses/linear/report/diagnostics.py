"""What the checks found, as a paper says it: in the past tense, and with no row's number."""

from collections.abc import Iterator

from slopewise.analyses.linear.checks import departures as v
from slopewise.analyses.linear.checks.cautions import dropped_gaps
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.checks.masking import Masked
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.wording.departures import check_name, column_label, fold, shape_of
from slopewise.document.numbers import brief, fixed
from slopewise.formula.logarithms import before_log
from slopewise.notes import listing
from slopewise.prose.labels import label
from slopewise.prose.phrases import in_words
from slopewise.prose.tables import sentence
from slopewise.prose.wording import Wording


def verdict_sentences(checks: Checks) -> Iterator[str]:
    judgements, problems = checks.assessment.judgements, checks.assessment.problems
    unknown = [check_name(k).lower() for k, one in judgements.items() if one.detail == "few_rows"]
    details = (judgements[check].detail for check in problems)
    found = [
        _departure(checks.estimator, one)
        for one in details
        if one and not isinstance(one, str | v.Limited)  # a limited outcome has its own sentence
    ]
    if found:
        yield f"{sentence(_joined(found))}."
    elif not unknown and not problems:
        has_minor = any(one.verdict == "minor" for one in judgements.values())
        departure = "important departure" if has_minor else "evidence of departure"
        yield f"The residuals showed no {departure} from the model's assumptions."
    if unknown:
        yield f"There were too few observations to assess {listing(unknown)}."


def remaining_sentences(checks: Checks) -> Iterator[str]:
    """The problems that the last sensitivity analysis has of its own."""
    remedy = checks.sensitivities[-1].remedy if checks.sensitivities else None
    if remedy and remedy.refit and remedy.left:
        details = (remedy.left.judgements[check].detail for check in remedy.left.problems)
        found = [_departure(remedy.refit, x) for x in details if x and not isinstance(x, str)]
        if found:
            yield f"In that analysis, {_joined(found)}."


def dropped_sentences(checks: Checks) -> Iterator[str]:
    survey, naming = checks.assessment.inspection, checks.estimator.fit.design.naming
    if survey and any(note.code == "dropped_rows_differ" for note in checks.notes):
        gaps = (
            f"{label(before_log(node), naming)} was {fixed(abs(gap), 1)} SD "
            f"{'higher' if gap > 0 else 'lower'}"
            + ("" if before_log(node) == node else " on the logarithmic scale")
            for node, gap in dropped_gaps(survey).items()
        )
        yield (
            "Those left out for missing values differed from those analysed: on average, "
            f"{listing(gaps)}."
        )


def _joined(clauses: list[str]) -> str:
    subject = "the residuals "
    if len(clauses) == 2 and all(clause.startswith(subject) for clause in clauses):
        return f"{clauses[0]} and {clauses[1].removeprefix(subject)}"
    return ", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))


def _departure(estimator: Estimator, detail: v.Detail) -> str:
    name = Wording(estimator.fit.design, estimator.request.level).name
    match detail:
        case v.Misfit(axes):
            names = listing(name(axis.node) for axis in axes)
            what = "an interaction between" if axes[1:] else "a non-linear association with"
            return f"the residuals suggested {what} {names}"
        case v.Dependence(cluster, correlation):
            which = f"with the same {cluster}" if cluster else "that were consecutive"
            return f"observations {which} had correlated residuals (r = {fixed(correlation, 2)})"
        case v.Shape():
            return f"the residuals {shape_of(detail, 'were', 'had')}"
        case v.Limited():
            return "the outcome could not have normal errors"
        case v.Fan(along, ratio):
            where = "the fitted values" if along is None else name(along)
            change = f"{'rose' if ratio > 1 else 'fell'} {fold(max(ratio, 1 / ratio))}"
            return f"the residual SD {change} with {where}"
        case v.Patchy(factors, ratio):
            return f"the residual SD varied {fold(ratio)} with {listing(map(name, factors))}"
        case v.Miscalibrated(column, ratio):
            term = column_label(estimator, column)
            return f"the robust standard error of {term} was {fixed(ratio, 2)} times the usual one"
        case v.Outlier(row):
            size = brief(row.judged, 2) if row.judged < 1e4 else "over 10,000"
            return f"one observation was an outlier (studentised residual {size})"
        case Masked(rows):
            return f"{in_words(len(rows))} observations lay far from the fit of the rest"
        case v.Pinned(_, columns):
            terms = listing(column_label(estimator, column) for column in columns)
            return f"one observation alone determined the coefficient of {terms}"
        case v.Overlap(predictor, inflation):
            return (
                f"{name(predictor.node)} was collinear with other predictors (variance inflation "
                f"factor {brief(inflation, 2)})"
            )
