"""Methods and Results paragraphs, in the past tense and ready to paste into a paper."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from slopewise.diagnostics.checks import Checks
from slopewise.diagnostics.sensitivity import Sensitivity, Shift
from slopewise.document.numbers import brief, fixed, p_equals, percent
from slopewise.explain.checks import check_name, remedy_title
from slopewise.explain.comparisons import unlogged
from slopewise.explain.labels import column_labels, label, term_label, titled, unit
from slopewise.explain.meaning import MOST_IN_A_SENTENCE, effects_text, intercept_text
from slopewise.explain.phrases import capitalised, level_percent
from slopewise.explain.report.sections import SOFTWARE
from slopewise.explain.tables import level_name, matched, sentence
from slopewise.explain.wording import Wording, with_unit
from slopewise.formula.functions import arguments
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.formula.syntax import Call, Name, Node, spell, unwrapped
from slopewise.inference.answers import Answers
from slopewise.inference.covariance import Estimate
from slopewise.inference.effects import Association, predictors_of
from slopewise.inference.estimator import Estimator
from slopewise.inference.means import Means
from slopewise.inference.robust import newey_west_lags
from slopewise.models.linear import LinearFit
from slopewise.notes import counted, listing, rows_named

if TYPE_CHECKING:
    from slopewise.models.curve.fitting import FittedCurve
    from slopewise.models.penalised.fitting import PenalisedModel

_MOST_NAMED = 15
_MOST_CHANGES = 4
_SHAPES = {
    "ns": "a natural cubic spline with {} degrees of freedom",
    "bs": "a B-spline with {} degrees of freedom",
    "poly": "a polynomial of degree {}",
}
_WEIGHTS = {
    "weights": "Observations were weighted by {}, taken as the inverse of their variance.",
    "counts": "Each row of the data stood for the number of observations in {}.",
    "sampling_weights": "Observations were weighted by the sampling weights in {}.",
}


def method_sentences(answers: Answers, checks: Checks | None, with_crude: bool) -> Iterator[str]:
    yield from _model(answers)
    yield from _coding(answers.estimator.fit)
    yield from data_sentences(answers.estimator.fit)
    yield from errors_sentences(answers.estimator)
    if with_crude:
        yield "Crude estimates came from each predictor alone, in the same observations."
    if answers.means:
        how = "with other factors' levels weighted equally" if answers.means.balanced else ""
        tukey = ", and compared by Tukey's method" if len(answers.means.levels) > 2 else ""
        yield f"Adjusted means were estimated {how or 'by averaging over the sample'}{tukey}."
    if checks and checks.assessment.survey:
        yield "Linearity, normality, equal variance and outliers were assessed from the residuals."
        if any(refits(checks)):
            yield "Sensitivity analyses were chosen afterwards, for the problems found."
    yield closing_sentence(answers.request.level)


def closing_sentence(level: float) -> str:
    intervals = f"{level_percent(level)} confidence intervals (CI)"
    return f"Tests were two-sided, with {intervals}. {SOFTWARE}"


def data_sentences(fit: "LinearFit | PenalisedModel | FittedCurve") -> Iterator[str]:
    """How the columns were made and the rows chosen."""
    request, mask = fit.request, fit.design.mask
    if fit.sample is None:
        yield "The line was computed from summary statistics."
    for name, (node, _) in mask.selection.derived.items():
        yield f"{capitalised(fit.design.naming.label(name))} was computed as {spell(node)}."
    if mask.selection.where:
        yield f"The analysis was restricted to observations with {spell(mask.selection.where[0])}."
    if rows := sorted(set(request.exclude)):
        yield f"{sentence(rows_named(rows))} of the data {'were' if rows[1:] else 'was'} excluded."
    if fit.tally.dropped:
        yield "Observations with a missing value were left out (a complete-case analysis)."
    if mask.weighting:
        yield _WEIGHTS[mask.weighting.kind].format(label(mask.weighting.node, fit.design.naming))


def errors_sentences(estimator: Estimator) -> Iterator[str]:
    covariance, request = estimator.covariance, estimator.request
    name = estimator.fit.design.naming.label
    if request.cluster and covariance.clusters:
        df = "Satterthwaite" if covariance.satterthwaite else f"{covariance.df:,.0f}"
        yield (
            f"Standard errors were cluster-robust ({covariance.kind}, with {df} degrees of "
            f"freedom), for {covariance.clusters:,} clusters of {name(request.cluster)}."
        )
    elif request.order and covariance.kind == "HAC":
        lags = counted(newey_west_lags(estimator.fit.n), "lag")
        yield f"Standard errors were Newey–West, with {lags}, in order of {name(request.order)}."
    elif covariance.meat is not None:
        yield f"Standard errors were robust to unequal variance ({covariance.kind})."


def sample_sentence(fit: "LinearFit | PenalisedModel | FittedCurve") -> str:
    """Every row is accounted for, in the order in which it left."""
    tally, excluded = fit.tally, len(set(fit.request.exclude))
    lost = []
    if excluded:
        lost.append(f"{excluded:,} {'was' if excluded == 1 else 'were'} excluded")
    if tally.unchosen:
        lost.append(f"{tally.unchosen:,} did not meet the condition for inclusion")
    if tally.weightless:
        lost.append(
            f"{tally.weightless:,} had a {'count' if fit.request.counts else 'weight'} of 0"
        )
    if tally.dropped_rows:
        gaps = (f"{fit.design.naming.label(name)} in {n:,}" for name, n in tally.gaps.most_common())
        which = "" if fit.request.counts else f" ({listing(gaps, most=_MOST_NAMED)})"
        lost.append(f"{tally.dropped_rows:,} had missing values{which}")
    if not lost:
        complete = "" if fit.sample is None else ", with no missing values"
        return f"The analysis included {counted(fit.n, 'observation')}{complete}."
    total = tally.rows + excluded + tally.unchosen + tally.weightless + tally.dropped_rows
    if fit.request.counts:
        return f"Of {total:,} rows, {listing(lost)}, leaving {counted(fit.n, 'observation')}."
    return f"Of {total:,} observations, {listing(lost)}, leaving {fit.n:,} for analysis."


def result_sentences(answers: Answers, checks: Checks | None) -> Iterator[str]:
    estimator, fit = answers.estimator, answers.estimator.fit
    words, exposure = Wording(fit.design, answers.request.level), answers.exposure
    yield sample_sentence(fit)
    if exposure and exposure.adjustments:
        others = listing(map(words.name, exposure.adjustments), most=_MOST_NAMED)
        yield from _findings(words, [exposure.crude], "Before adjustment, ")
        yield from _findings(words, [exposure.adjusted], f"After adjustment for {others}, ")
    elif found := answers.associations:
        lead = "With the other predictors held fixed, " if found[1:] else ""
        yield from _findings(words, found[:_MOST_NAMED], lead)
        if rest := len(predictors_of(fit)[_MOST_NAMED:]):
            yield f"The table of coefficients has the other {counted(rest, 'predictor')}."
    else:
        yield intercept_text(estimator)
    if answers.means:
        yield from _adjusted_means(words, answers.means)
    about_the_mean = fit.solved.spans_constant and not fit.design.terms.offsets
    if fit.df_model and fit.sigma > 0 and about_the_mean:
        yield _variance_explained(fit)
    if checks:
        yield from _checked(checks)


def refits(checks: Checks) -> Iterator[tuple[str, Sensitivity, Estimator]]:
    """Each remedy that was fitted, with a phrase such as 'without row 17'."""
    for found in checks.sensitivities:
        before, refit = found.remedy.before, found.remedy.refit
        if refit is not None and refit is not before:
            title = remedy_title(Wording(before.fit.design, before.request.level), found)
            title += "" if before is checks.estimator else " as well"
            yield title[0].lower() + title[1:], found, refit


def _model(answers: Answers) -> Iterator[str]:
    fit = answers.estimator.fit
    design, words = fit.design, Wording(fit.design, answers.request.level)
    log, naming = logarithm(design.terms.outcome), design.naming
    outcome = titled(before_log(design.terms.outcome), naming)
    outcome = f"The logarithm of {outcome}" if log else capitalised(outcome)
    nodes = [predictor.node for predictor in predictors_of(fit)]
    names = listing((titled(node, naming) for node in nodes), most=_MOST_NAMED)
    kind = "multiple" if nodes[1:] else "simple" if fit.solution.rank == 2 else "least-squares"
    if exposure := answers.exposure:
        others = listing((titled(node, naming) for node in exposure.adjustments), most=_MOST_NAMED)
        names = titled(exposure.adjusted.predictor.node, naming)
        names += f", with adjustment for {others}" if others else ""
    if nodes:
        yield f"{outcome} was modelled by {kind} linear regression on {names}."
    else:
        yield f"{outcome} was modelled by its mean alone."
    if log:
        yield "Estimates were transformed back, and compare geometric means."
    if words.is_probability:
        yield "The outcome was coded 0 or 1, which makes this a linear probability model."
    if not design.terms.intercept and not fit.solved.spans_constant:
        yield "The model had no intercept."
    for offset in design.terms.offsets:
        yield f"The model had {label(offset, naming)} as an offset."


def _coding(fit: LinearFit) -> Iterator[str]:
    design, layout, shapes = fit.design, fit.design.layout, []
    for variable in layout.variables:
        node = unwrapped(variable.node)
        if variable.role == "basis" and isinstance(node, Call):
            name = label(arguments(node)["x"], design.naming)
            shapes.append(f"{name} as {_SHAPES[node.function].format(variable.width)}")
        elif log := logarithm(node):
            shapes.append(f"{label(log.inner, design.naming)} as its logarithm")
        elif (
            variable.role == "number" and not isinstance(node, Name) and len(variable.columns) == 1
        ):
            shapes.append(f"{design.naming.label(variable.columns[0])} as {spell(node)}")
    if shapes:
        yield f"The model took {listing(shapes, most=_MOST_NAMED)}."
    crossed = [term_label(design, k) for k, term in enumerate(design.terms.terms) if term[1:]]
    if crossed := list(dict.fromkeys(crossed)):
        yield f"It included the interaction{'s' * len(crossed[1:2])} {listing(crossed)}."
    references = [
        f"“{levels[0]}” for {label(variable.node, design.naming)}"
        for variable, levels in zip(layout.variables, layout.levels, strict=True)
        if levels
    ]
    if references:
        were = "categories were" if references[1:] else "category was"
        yield f"The reference {were} {listing(references, most=_MOST_NAMED)}."


def _findings(words: Wording, found: Sequence[Association], lead: str) -> Iterator[str]:
    """`lead` opens the first sentence. An interaction's test is given once."""
    told: set[frozenset[Node]] = set()
    for one in found:
        partners = [node for node in (one.moderator, *one.averaged_over) if node]
        pair = frozenset([one.predictor.node, *partners])
        name, p, clauses = words.name(one.predictor.node), one.test.p_value, []
        is_short = 0 < len(one.effects) <= MOST_IN_A_SENTENCE
        if not one.test.df:
            clauses.append(f"{name} could not be told apart from the other predictors.")
        elif is_short:
            clauses.append(effects_text(words, one, "was"))
        if p >= 0 and (not is_short or one.test.df > 1):
            evidence = f"{words.evidence(p)} of an association with {name}"
            where = "; the table has the estimates" if one.effects and not is_short else ""
            clauses.append(f"there was {evidence} overall ({p_equals(p)}{where}).")
        if one.interaction and (p := one.interaction.p_value) >= 0 and pair not in told:
            told.add(pair)
            by = "at least one of " * (len(partners) > 1) + listing(map(words.name, partners))
            differed = f"the association with {name} differed by {by}"
            clauses.append(f"there was {words.evidence(p)} that {differed} ({p_equals(p)}).")
        for clause in clauses:
            yield sentence(lead + clause)
            lead = ""


def _adjusted_means(words: Wording, means: Means) -> Iterator[str]:
    name, mean = words.name(means.factor), words.mean.removeprefix("the ")
    if len(means.levels) > _MOST_NAMED:
        yield f"The table has the adjusted {mean} at each level of {name}."
        return
    parts = []
    units = unit(before_log(words.design.terms.outcome), words.design.naming)
    for level, row in zip(means.levels, means.means.rows(), strict=True):
        value, low, high = unlogged(words, [row.estimate, row.conf_low, row.conf_high])
        shown = row._replace(estimate=value, conf_low=low, conf_high=high)
        parts.append(f"{_estimate(words, shown, units)} for {level}")
    yield f"By {name}, the adjusted {mean} was {listing(parts, most=_MOST_NAMED)}."


def _estimate(words: Wording, row: Estimate, units: str = "", tested: bool = False) -> str:
    """'3.2 kg (95% CI 2.9 to 3.5)'"""
    if math.isnan(row.estimate):
        return "not estimable"
    if not row.std_error > 0:
        return with_unit(brief(row.estimate), units)
    ends = row.estimate, row.conf_low, row.conf_high
    value, low, high = matched(*ends, error=5 * (row.conf_high - row.conf_low))
    test = f"; {p_equals(row.p_value)}" if tested else ""
    return f"{with_unit(value, units)} ({level_name(words.level)} {low} to {high}{test})"


def _variance_explained(fit: LinearFit) -> str:
    outcome, naming = fit.design.terms.outcome, fit.design.naming
    details = f"adjusted R² = {fixed(fit.adj_r_squared, 2)}"
    if not fit.request.weights:
        details += f"; residual SD {with_unit(brief(fit.sigma, 3), unit(outcome, naming))}"
    share = percent(fit.r_squared, 1)
    return (
        f"The model accounted for {share} of the variance in {label(outcome, naming)} ({details})."
    )


def _checked(checks: Checks) -> Iterator[str]:
    if checks.assessment.survey is None:
        return
    by_verdict: dict[str, list[str]] = {}
    for check, finding in checks.assessment.findings.items():
        by_verdict.setdefault(finding.verdict, []).append(check_name(check).lower())
    unknown = [name for name in by_verdict.get("cannot tell", ()) if name != "independence"]
    if problems := by_verdict.get("problem"):
        yield f"The checks of the model found a problem with {listing(problems)}."
    elif not unknown:
        yield f"The checks of the model found no {'serious ' * ('minor' in by_verdict)}problem."
    if unknown:
        yield f"There were too few observations to assess {listing(unknown)}."
    for change, found, refit in refits(checks):
        yield f"In a sensitivity analysis {change}, {_consequence(found)}."
        changes = list(_changes(found, Wording(refit.fit.design, refit.request.level)))
        yield from changes[:_MOST_CHANGES]
        if rest := len(changes[_MOST_CHANGES:]):
            yield f"{counted(rest, 'other result')} changed too."


def _changes(found: Sensitivity, words: Wording) -> Iterator[str]:
    """What `_consequence` refers to: the tests that changed sides, or else the form or sizes."""
    labels = column_labels(found.remedy.before.fit.design)
    for retest in (one for one in found.retests if one.overturned):
        name, p = words.name(retest.node), retest.after.test.p_value
        before = f"{p_equals(retest.p_before)} before"
        if p >= 0:
            evidence = f"{words.evidence(p)} of an association with {name}"
            yield f"There was then {evidence} ({p_equals(p)}, against {before})."
        else:
            yield f"There was then no test of {name} ({before})."
    if found.reshapes and not found.overturns:
        subjects = [one.after for one in found.retests if one.node in found.remedy.subjects]
        lead = "In that model, "
        for one in subjects or [one.after for one in found.retests]:
            if 0 < len(one.effects) <= MOST_IN_A_SENTENCE:
                yield sentence(lead + effects_text(words, one, "was"))
                lead = ""
    for shift in found.shifts:
        if shift.overturned if found.overturns else shift.distance > 1:
            yield _shifted(words, labels[shift.place], shift)


def _shifted(words: Wording, name: str, shift: Shift) -> str:
    before, after = (_estimate(words, row, tested=True) for row in (shift.before, shift.after))
    return f"The coefficient of {name} was then {after}, against {before} before."


def _consequence(found: Sensitivity) -> str:
    if found.overturns:
        return "the conclusions changed"
    if found.reshapes:
        return "the same predictors mattered, but the form of the association changed"
    if found.resizes:
        return "the conclusions held, but the size of the estimates changed"
    return "the conclusions held"
