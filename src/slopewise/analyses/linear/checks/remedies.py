"""For each problem, the changed request that would mend it, with its refit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from slopewise.analyses.linear.checks.assessment import Assessment, assess
from slopewise.analyses.linear.checks.collinearity import closest_to
from slopewise.analyses.linear.checks.departures import (
    Dependence,
    Detail,
    Limited,
    Misfit,
    Obstacle,
    Outlier,
    Overlap,
    Pinned,
    Shape,
)
from slopewise.analyses.linear.checks.masking import Masked
from slopewise.analyses.linear.checks.probes import Direction
from slopewise.analyses.linear.checks.scales import logged_formulas, swapped
from slopewise.analyses.linear.checks.subjects import by_subject
from slopewise.analyses.linear.checks.thinning import Thinned, Without
from slopewise.analyses.linear.checks.verdicts import outliers
from slopewise.analyses.linear.estimator import Estimator, estimate
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.request import FitRequest
from slopewise.design.sample import THINNED_ROWS
from slopewise.effects.grids import predictor_named
from slopewise.effects.hypotheses import columns_tested
from slopewise.effects.means import moderator_in
from slopewise.effects.sides import sided_predictor
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Call, Node, Number, names_in

Kind = Literal["log", "exclude", "curve", "interaction", "robust", "serial", "cluster", "drop"]

# One fault trips several checks. This is the order in which they point to its cause.
_PRIORITY = ("independence", "linearity", "equal_variance", "normality", "outliers", "collinearity")
_OF_SCALE = {"linearity", "equal_variance", "normality", "outliers"}


@dataclass(frozen=True, eq=False)
class Remedy:
    """`checks` are the problems that it answers. There is no `refit` if the data cannot bear it.

    `before` is the fit that it changes, and `subjects` are the predictors whose form it changes.
    `cause` is the departure that called for it, and `left` has the checks of its own fit.
    """

    kind: Kind
    checks: tuple[str, ...]
    before: Estimator
    request: FitRequest
    refit: Estimator | None
    subjects: tuple[Node, ...] = ()
    cause: Detail | Obstacle | None = None
    left: Assessment | None = None

    @property
    def rows(self) -> tuple[int, ...]:
        """Those that it leaves out."""
        return self.request.exclude[len(self.before.request.exclude) :]


def remedies(estimator: Estimator, assessment: Assessment) -> list[Remedy]:
    """The leading remedy first. Each builds on the last, and answers all the problems it clears."""
    waiting = [check for check in _PRIORITY if check in assessment.problems]
    found: list[Remedy] = []
    while waiting:
        may_lead = not any(one.kind == "log" for one in found)
        remedy = _leading(estimator, assessment, waiting) if may_lead else None
        remedy = remedy or _bent_enough(_checked(_remedy(estimator, waiting[0], assessment)))
        # A misfit can hide how alike a subject's rows are.
        if assessment.subject and remedy.left and remedy.refit and remedy.kind != "cluster":
            remedy = replace(remedy, left=assess(remedy.refit, by_subject(remedy.refit.fit)))
        cleared = [check for check in waiting if remedy.left and check not in remedy.left.problems]
        if remedy.kind == "robust":  # the same refit answers them all
            cleared = [check for check in waiting if _calls_for_robust(assessment, check)]
        checks = tuple(dict.fromkeys([*remedy.checks, *cleared]))
        is_skewed = (
            remedy.kind == "log" and _skewness(assessment) > 0.75 and "linearity" not in checks
        )
        cause = assessment.judgements["normality" if is_skewed else checks[0]].detail
        found.append(replace(remedy, checks=checks, cause=cause))
        waiting = [check for check in waiting if check not in checks]
        if remedy.refit and remedy.refit.fit.mean_square > 0:
            estimator, assessment = remedy.refit, remedy.left or assessment
    return found


def _calls_for_robust(assessment: Assessment, check: str) -> bool:
    detail = assessment.judgements[check].detail
    in_tail = isinstance(detail, Outlier) and detail.in_tail
    return check in ("equal_variance", "normality") or in_tail


def _leading(estimator: Estimator, assessment: Assessment, waiting: Sequence[str]) -> Remedy | None:
    """Rows lead only if they are outliers on the log scale too, and no others take their place.

    Otherwise a logarithm leads if it leaves fewer problems: skewed data needs that, not deletions.
    """
    problems, detail = set(waiting), assessment.judgements["outliers"].detail
    if not problems & _OF_SCALE or (assessment.subject and "independence" in problems):
        return None
    if "normality" in problems and isinstance(assessment.judgements["normality"].detail, Limited):
        return _remedy(estimator, "normality", assessment)
    if "outliers" in problems and isinstance(detail, Pinned):
        return _checked(_remedy(estimator, "outliers", assessment))
    rows = set(stray_rows(assessment) if "outliers" in problems else ())
    best = _best_logarithm(estimator, None if rows else assessment)
    logged = best if best and best.left and _is_better_scale(best.left, assessment) else None
    if logged and logged.left and problems <= set(logged.left.problems):
        logged = None  # it mends only what an earlier remedy has answered
    # Rows that hide one another can do so on the log scale too, so it must earn its say on them.
    if best and best.left and (logged or not isinstance(detail, Masked)):
        rows &= set(_far_rows(best.left))
    if rows and _suffices(
        without := _checked(_remedy(estimator, "outliers", assessment)), assessment
    ):
        return without
    return logged


def _is_better_scale(left: Assessment, before: Assessment) -> bool:
    """It must bring no new problem, and ease the skew or the bend if there was one."""
    had, has = set(before.problems) & _OF_SCALE, set(left.problems) & _OF_SCALE
    if "linearity" in has and _skewness(before) < 1:
        return False  # the bend remains, and was itself enough to make so slight a skew
    of_form = had & {"linearity", "normality"}
    is_eased = bool(of_form - has) or abs(_skewness(left)) < abs(_skewness(before)) / 2
    return has < had and (is_eased or not of_form)


def _skewness(assessment: Assessment) -> float:
    shape = assessment.judgements["normality"].detail
    return shape.skewness if isinstance(shape, Shape) else 0


def _far_rows(assessment: Assessment) -> list[int]:
    """All that are too far out for chance, whether they matter or not."""
    singly = outliers(assessment.inspection) if assessment.inspection else ()
    return [*stray_rows(assessment), *(found.extreme.row for _, found in singly)]


def stray_rows(assessment: Assessment) -> list[int]:
    """Those worth refitting without. The end of a long tail is not."""
    detail, inspection = assessment.judgements["outliers"].detail, assessment.inspection
    if isinstance(detail, Masked):
        return list(detail.rows)
    singly = outliers(inspection) if inspection else ()
    return sorted(found.extreme.row for _, found in singly if not found.in_tail)


def _suffices(without: Remedy, assessment: Assessment) -> bool:
    """Not if the rows were only the furthest out in a long tail, or along a curve."""
    left, gone = without.left, assessment.judgements["outliers"].detail
    if left is None or without.refit is None:
        return False
    if isinstance(gone, Outlier):
        extremes = left.inspection.evidence.extremes if left.inspection else []
        is_rivalled = any(one.judged > gone.extreme.judged / 3 for one in extremes)
        return not (is_rivalled and {"normality", "outliers"} & set(left.problems))
    if isinstance(gone, Masked) and gone.distance < 10 and "outliers" in left.problems:
        return False
    if "linearity" not in assessment.problems:
        return True
    curved = _remedy(without.before, "linearity", assessment).refit
    return curved is None or curved.fit.sigma > 0.85 * without.refit.fit.sigma


def _bent_enough(remedy: Remedy) -> Remedy:
    """A curve that the rows still stray from gets one more chance, with more freedom."""
    if remedy.kind != "curve" or not (remedy.refit and remedy.left):
        return remedy
    verdict, misfit = remedy.left.judgements["linearity"]
    if verdict != "problem" or not isinstance(misfit, Misfit):
        return remedy
    if tuple(axis.predictor.node for axis in misfit.axes) != remedy.subjects:
        return remedy
    freer = _checked(_remedy(remedy.refit, "linearity", remedy.left))
    return replace(freer, before=remedy.before) if freer.refit else remedy


def _badness(assessment: Assessment | None) -> tuple[int, int]:
    assert assessment is not None
    verdicts = [assessment.judgements[check].verdict for check in _OF_SCALE]
    return verdicts.count("problem"), verdicts.count("minor")


def _checked(remedy: Remedy) -> Remedy:
    """Other standard errors leave the residuals as they were, so there is nothing new to check."""
    if remedy.refit is None or remedy.kind in ("robust", "serial"):
        return remedy
    return replace(remedy, left=assess(remedy.refit))


def _best_logarithm(estimator: Estimator, to_beat: Assessment | None) -> Remedy | None:
    """In large data, a share of the rows chooses among them, and rules out any that is no help."""
    fit = estimator.fit

    def best(on: Estimator, formulas: Sequence[tuple[str, tuple[Node, ...]]]) -> Remedy | None:
        tried = (
            _checked(_refitted(on, "log", (), nodes, formula=text)) for text, nodes in formulas
        )
        return min(
            (one for one in tried if one.left), key=lambda one: _badness(one.left), default=None
        )

    formulas = list(logged_formulas(fit))
    if (formulas[1:] or to_beat) and fit.table and fit.tally.rows > 2 * THINNED_ROWS:
        few = replace(fit, table=Thinned(fit.table, THINNED_ROWS / fit.tally.rows))
        if chosen := best(replace(estimator, fit=few), formulas):
            if to_beat and chosen.left and not _is_better_scale(chosen.left, to_beat):
                return None
            formulas = [(str(chosen.request.formula), chosen.subjects)]
    return best(estimator, formulas)


def _remedy(estimator: Estimator, check: str, assessment: Assessment) -> Remedy:
    request, terms, checks = estimator.request, estimator.fit.design.terms, (check,)
    match assessment.judgements[check].detail:
        case Pinned(row):
            return _refitted(estimator, "exclude", checks, exclude=(*request.exclude, row))
        case Outlier() | Masked() if rows := stray_rows(assessment):
            return _refitted(estimator, "exclude", checks, exclude=(*request.exclude, *rows))
        case Misfit((axis,)):
            curve = _curve(estimator.fit, axis)
            swaps = {terms.variables[index]: curve for index in axis.predictor.variables}
            formula = swapped(terms, swaps).spelt()
            return _refitted(estimator, "curve", checks, (axis.predictor.node,), formula=formula)
        case Misfit(axes):
            crossed = tuple(sorted(min(axis.predictor.variables) for axis in axes))
            formula = replace(terms, terms=(*terms.terms, crossed)).spelt()
            subjects = tuple(axis.predictor.node for axis in axes)
            return _refitted(estimator, "interaction", checks, subjects, formula=formula)
        case Dependence(cluster) if cluster:
            return _refitted(estimator, "cluster", checks, cluster=cluster, se=None)
        case Dependence():
            return _refitted(estimator, "serial", checks, se="HAC")
        case Overlap(predictor):
            spare = closest_to(estimator.fit, predictor) if request.exposure else predictor
            if spare is None:
                return Remedy("drop", checks, estimator, request, None)
            rest = tuple(term for k, term in enumerate(terms.terms) if k not in spare.terms)
            formula = replace(terms, terms=rest).spelt()
            return _refitted(estimator, "drop", checks, (spare.node,), formula=formula)
    if estimator.covariance.meat is not None:
        return Remedy("robust", checks, estimator, request, estimator)
    return _refitted(estimator, "robust", checks, se="HC3")


def _curve(fit: LinearFit, axis: Direction) -> Call:
    """More flexible than the model's own, as far as the rows and the predictor's values allow."""
    width = sum(fit.design.layout.variables[index].width for index in axis.predictor.variables)
    distinct = len(np.unique(fit.rows_for("A curve").thinned.scope.numbers(axis.node)))
    if fit.df_residual >= 40 and distinct > 2 * (width + 3):
        return Call("ns", (axis.node, Number(width + 3)))
    return Call("poly", (axis.node, Number(width + 1)))


def _refitted(
    estimator: Estimator,
    kind: Kind,
    checks: tuple[str, ...],
    subjects: tuple[Node, ...] = (),
    **changes: Any,
) -> Remedy:
    fit = estimator.fit
    if kind == "drop":
        changes |= _questions_without(estimator, set(names_in(*subjects)))
    elif "formula" in changes:  # these name coefficients or values, which now mean something else
        changes |= {"test": (), "inverse": ()}
    sided = sided_predictor(fit, fit.request)
    reshaped = kind in ("curve", "interaction") and sided and sided.node in subjects
    if reshaped or changes.get("test", fit.request.test) != fit.request.test:
        changes["alternative"] = None  # the estimate that had a direction is gone
    # The refit may have errors, or so many terms, that the test of lack of fit would be refused.
    request, table = replace(fit.request, **changes, lack_of_fit=False), fit.table
    if kind == "exclude" and table is not None:
        table = Without(table, request.exclude[len(fit.request.exclude) :])
    try:
        same_fit = kind in ("robust", "serial")
        refit = (
            Estimator.of(replace(fit, request=request)) if same_fit else estimate(request, table)
        )
    except SlopewiseError:
        return Remedy(kind, checks, estimator, request, None, subjects)
    return Remedy(kind, checks, estimator, request, refit, subjects)


def _questions_without(estimator: Estimator, dropped: set[str]) -> dict[str, Any]:
    """The request's questions, less any that name a dropped column."""
    request, design = estimator.request, estimator.fit.design

    def stays(name: str | None) -> bool:
        return not name or dropped.isdisjoint(names_in(predictor_named(design, name, "formula")))

    means = request.means if stays(request.means) else None
    has_slopes = stays(request.slopes) and stays(request.by and moderator_in(request.by)[0])
    inputs = {name.casefold() for name in (*dropped, *design.mask.selection.inputs(dropped))}
    others = (name for name in design.predictors if name not in dropped)
    inputs -= {name.casefold() for name in design.mask.selection.inputs(others)}
    return {
        "per": tuple(pair for pair in request.per if stays(pair[0])),
        "expect": tuple(pair for pair in request.expect if stays(pair[0])),
        "at": tuple(pair for pair in request.at if pair[0].casefold() not in inputs),
        "means": means,
        "slopes": request.slopes if has_slopes else None,
        "by": request.by if has_slopes else None,
        "balanced": request.balanced and bool(means or (has_slopes and request.slopes)),
        "test": tuple(
            one for one in request.test if dropped.isdisjoint(columns_tested(design, one))
        ),
    }
