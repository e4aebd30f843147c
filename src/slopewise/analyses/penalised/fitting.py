"""Fit ridge, the lasso or the elastic net, as a request asks."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import numpy as np

from slopewise.analyses.linear.folds import Folds, folds_for
from slopewise.analyses.penalised.gathering import gather
from slopewise.analyses.penalised.paths import ErrorCurve, Path, Penalty, Training
from slopewise.analyses.penalised.request import PenalisedRequest
from slopewise.caching import cached_property
from slopewise.design.binding import bind, terms_of
from slopewise.design.design import Design
from slopewise.design.layout import Layout
from slopewise.design.sample import Sample
from slopewise.design.tally import Tally
from slopewise.design.typed import opened
from slopewise.errors import SlopewiseError, suggestion
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Flags, Floats
from slopewise.numerics.folded import Folded
from slopewise.numerics.orthonormal import orthonormalise
from slopewise.numerics.quadratics import Gram
from slopewise.numerics.threads import one_blas_thread
from slopewise.tables.source import Table

PATH_LENGTH = 100
# With less lasso than this, the usual path can end where the penalty is still strong.
_NEARLY_RIDGE = 0.1
_FEWEST_IDENTIFIED = 10


@dataclass(frozen=True, eq=False)
class PenalisedModel:
    """`scales` has each model column's SD. There is a `curve` if it was cross-validated."""

    request: PenalisedRequest
    table: Table
    sample: Sample
    folds: Folds
    data: Folded
    penalty: Penalty
    lambdas: Floats
    path: Path
    scales: Floats
    curve: ErrorCurve | None
    notes: tuple[Note, ...]

    @property
    def design(self) -> Design:
        return self.sample.design

    @property
    def tally(self) -> Tally:
        return self.sample.tally

    @property
    def n(self) -> int:
        return self.tally.n

    @property
    def chosen(self) -> int:
        """The place in `lambdas` of the coefficients that are reported."""
        return self.curve.best if self.curve else 0

    @property
    def outcome_sd(self) -> float:
        """About its mean, even without an intercept."""
        means, mean_squares = self.data.moments()
        return float(np.sqrt(max(mean_squares[-1] - means[-1] ** 2, 0)))

    @cached_property
    def estimates(self) -> Floats:
        """A row for each λ, of the coefficients of the path's columns in the data's own units."""
        estimates, origin = self.path.coefficients.copy(), self.data.origin
        estimates[:, 0] += origin[-1] - estimates @ origin[self.path.columns]
        return estimates + 0.0  # no negative zeros

    def coefficients(self, step: int) -> Floats:
        """Of every model column but the outcome, at the `step`th λ."""
        values = np.zeros(self.design.layout.width - 1)
        values[self.path.columns] = self.estimates[step]
        return values

    @cached_property
    def kept(self) -> list[int]:
        """For each λ, how many coefficients besides the intercept are not zero."""
        return [int(count) for count in np.count_nonzero(self.estimates[:, 1:], axis=1)]


def fit_penalised(request: PenalisedRequest, table: Table | None = None) -> PenalisedModel:
    request, table = opened(request, request.x, request.y, table)
    binding = bind(request, table, terms_of(request, table))
    one_lambda = len(set(request.lambda_ or ())) == 1
    crossed = not one_lambda or request.folds is not None or request.cluster or request.validate
    folds = folds_for(request, binding.source, binding.mask) if crossed else Folds(1)
    sample, data = gather(binding, folds)
    _refuse_identifiers(sample.tally)
    layout = sample.design.layout
    penalty = Penalty(
        request.lasso_share, _free(layout, request.unpenalised), layout.terms.intercept
    )

    def cross_validated(lambdas: Floats) -> ErrorCurve:
        tests = (
            data.squared(k, *fit_without([k], data, penalty, lambdas).errors(layout.width - 1))
            for k in range(folds.count)
        )
        return ErrorCurve.of(tests, sample.tally.n)

    with one_blas_thread():
        training = Training.of(data, penalty)
        lambdas = _lambdas(request, training, sample.tally.n)
        curve = cross_validated(lambdas) if crossed else None
        if curve and not request.lambda_ and penalty.mix < _NEARLY_RIDGE:
            lambdas, curve = _lengthened(lambdas, curve, cross_validated)
        path = training.path(lambdas)
    notes = (*sample.notes, *folds.notes, *_idle_notes(layout, training, path))
    notes += tuple(_end_notes(request, lambdas, curve))
    return PenalisedModel(
        request, table, sample, folds, data, penalty, lambdas, path, training.scales, curve, notes
    )


def fit_without(folds: Collection[int], data: Folded, penalty: Penalty, lambdas: Floats) -> Path:
    return Training.of(data, penalty, folds).path(lambdas)


def _refuse_identifiers(tally: Tally) -> None:
    """A penalty would fit one without complaint, as a dot brings in a column of names."""
    for variable, found in tally.levels.items():
        if len(found.counts) == tally.n >= _FEWEST_IDENTIFIED:
            raise SlopewiseError(
                f"{variable.name} has a different value in every row, so it can tell nothing of a "
                f"new one. Leave it out of the formula: after a dot, write - {variable.name}.",
                "formula",
            )


def _free(layout: Layout, typed: Collection[str]) -> Flags:
    """The columns of the named terms. If no term is called x, it means factor(x), ns(x, 3) etc."""
    free = np.zeros(layout.width, dtype=bool)
    for name in typed:
        terms = _terms_named(layout, name, str) or _terms_named(layout, name, str.casefold)
        if not terms:
            advice = suggestion(name, layout.term_names, "terms")
            raise SlopewiseError(f"The model has no term '{name}'. {advice}", "unpenalised")
        for term in terms:
            free[layout.spans[term]] = True
    if free[1:-1].all():
        raise SlopewiseError(
            "The model has no term left to penalise. Add predictors, or leave out "
            f"{Mention('penalty')}.",
            "unpenalised" if typed else "formula",
        )
    return free


def _terms_named(layout: Layout, name: str, spelling: Callable[[str], str]) -> list[int]:
    def parts(text: str) -> list[str]:
        return sorted(spelling("".join(text.split()).replace("`", "")).split(":"))

    wanted = parts(name)
    exact = [term for term, spelt in enumerate(layout.term_names) if parts(spelt) == wanted]
    return exact or [
        term
        for term in range(len(layout.spans))
        if {tuple(parts(c)) for v in layout.variables_of(term) for c in v.columns} == {(*wanted,)}
    ]


def _lambdas(request: PenalisedRequest, training: Training, n: int) -> Floats:
    """The user's values, or glmnet's: evenly spaced in log λ, down from the largest of any use."""
    if request.lambda_:
        if min(request.lambda_) == 0:
            _require_full_rank(training)
        return np.unique(request.lambda_)[::-1]
    if abs(training.problem.scores).max(initial=0) < 1e-13:
        raise SlopewiseError(
            "No penalised column is correlated with what there is to explain, so every λ gives "
            f"the same fit. Check the formula, or leave out {Mention('penalty')}.",
            "formula",
        )
    least = 0.01 if n < len(training.scales) - 2 else 1e-4
    return training.largest_lambda * np.geomspace(1, least, PATH_LENGTH)


def _lengthened(
    lambdas: Floats, curve: ErrorCurve, cross_validated: Callable[[Floats], ErrorCurve]
) -> tuple[Floats, ErrorCurve]:
    """A longer path, if this one ends at its best and a weaker penalty is better by over one SE."""
    if curve.best < len(lambdas) - 1:
        return lambdas, curve
    longer = np.geomspace(lambdas[0], lambdas[-1] / 10_000, PATH_LENGTH)
    further = cross_validated(longer)
    is_better = further.mse[further.best] + further.std_error[further.best] < curve.mse[-1]
    return (longer, further) if is_better else (lambdas, curve)


def _require_full_rank(training: Training) -> None:
    problem, least = training.problem, np.full(len(training.penalised), 1e-9)
    if not len(least) or (
        isinstance(problem, Gram) and orthonormalise(problem.products, least).kept.all()
    ):
        return
    raise SlopewiseError(
        "λ = 0 is no penalty, and without one these columns overlap too much to have a single "
        f"answer. Give a {Mention('lambda_')} above 0, or leave out {Mention('penalty')}.",
        "lambda_",
    )


def _idle_notes(layout: Layout, training: Training, path: Path) -> Iterator[Note]:
    if len(constant := 1 + np.flatnonzero(training.scales[1:-1] == 0)):
        names = listing(layout.names[column] for column in constant)
        yield Note("aliased", f"The coefficient is 0 for {names}: no variation in the rows used.")
    unused = ~path.coefficients[:, 1 : 1 + len(training.free)].any(axis=0)
    if len(repeated := training.free[unused]):
        names = listing(layout.names[column] for column in repeated)
        yield Note(
            "aliased",
            f"The coefficient is 0 for {names}: earlier unpenalised columns determine it.",
        )


def _end_notes(
    request: PenalisedRequest, lambdas: Floats, curve: ErrorCurve | None
) -> Iterator[Note]:
    if curve is None or len(lambdas) == 1:
        return
    if curve.best == len(lambdas) - 1 and lambdas[-1] > 0:
        yield Note(
            "lambda_at_end",
            "The best λ is the smallest that was tried, so a weaker penalty or none may predict "
            f"better. {Mention('lambda_')} takes other values, and {Mention('validate')} compares "
            "least squares.",
        )
    elif curve.best == 0 and request.lambda_:
        message = "The best λ is the largest that was given. A larger may do better."
        yield Note("lambda_at_end", message)
    elif curve.best == 0:
        yield Note(
            "lambda_at_end",
            "The best λ is the largest that was tried, where the penalised coefficients are 0 or "
            "nearly so. No penalised term improved the cross-validated error.",
        )
