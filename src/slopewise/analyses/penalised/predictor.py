"""Predictions from a penalised fit, live or saved."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from slopewise.design.design import Design, offset_of
from slopewise.design.layout import Layout, layout_of
from slopewise.design.new_rows import NewBlock
from slopewise.design.rows import Rows
from slopewise.design.saved import array
from slopewise.effects.prediction import COLUMNS
from slopewise.effects.smearing import smearing
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import names_in
from slopewise.notes import Note
from slopewise.numerics.arrays import Floats
from slopewise.numerics.twofold import rounded

if TYPE_CHECKING:
    from slopewise.analyses.penalised.fitting import PenalisedModel

_NO_INTERVALS = Note(
    "no_intervals",
    "A penalised model's predictions have no intervals, since its coefficients have no valid "
    "standard errors. Its cross-validated RMSE is the typical size of their error.",
)


@dataclass(frozen=True, eq=False)
class PenalisedPredictor:
    """`design` has only the terms that the fit kept, so new rows need not have the others.

    `coefficients` apply to its columns less `origin`, and give the outcome less its origin.
    """

    design: Design
    coefficients: Floats
    origin: Floats
    level: float = 0.95
    smearing: float | None = None
    notes: tuple[Note, ...] = (_NO_INTERVALS,)

    @staticmethod
    def of(model: "PenalisedModel") -> "PenalisedPredictor":
        """With Duan's factor for a logged outcome, as for a linear model. That reads the rows."""
        predictor, outcome = PenalisedPredictor.unsmeared(model), model.design.terms.outcome

        def residuals(rows: Rows) -> Floats:
            return rows.scope.numbers(outcome) - predictor.fitted(rows.scope)

        return replace(predictor, smearing=smearing(model.sample, residuals))

    @staticmethod
    def unsmeared(model: "PenalisedModel") -> "PenalisedPredictor":
        whole, shifted = model.design.layout, np.zeros(model.design.layout.width)
        shifted[model.path.columns] = model.path.coefficients[model.chosen]
        terms = _terms_needed(whole, shifted)
        layout = _with_terms(whole, terms)
        coefficients, origin = np.zeros((2, layout.width))
        coefficients[0], origin[-1] = shifted[0], model.data.origin[-1]
        for term, span in zip(terms, layout.spans, strict=True):
            if (values := shifted[whole.spans[term]]).any():
                coefficients[span], origin[span] = values, model.data.origin[whole.spans[term]]
        # Indicators cannot be shifted, so their origin goes into the constant.
        fixed = ~layout.movable
        fixed[-1] = False
        coefficients[0] -= coefficients[fixed] @ origin[fixed]
        origin[fixed] = 0
        read = set(names_in(*layout.terms.variables))
        ranges = {name: ends for name, ends in model.design.ranges.items() if name in read}
        design = replace(model.design, layout=layout, ranges=ranges)
        return PenalisedPredictor(design, coefficients, origin)

    def fitted(self, scope: Scope) -> Floats:
        fit = np.zeros(scope.height)
        for part, matrix in self.design.layout.matrices(scope, None):
            fit[part] = rounded(matrix.shifted(self.origin).times(self.coefficients[:, None]))[0]
        fit += self.origin[-1] + offset_of(self.design.terms, scope)
        return fit

    def predict(self, rows: NewBlock, level: float) -> Mapping[str, Floats]:
        fit = self.fitted(rows.scope)
        return dict.fromkeys(COLUMNS, np.full(len(fit), math.nan)) | {"fit": fit}


def penalised_to_json(model: "PenalisedModel", predictor: PenalisedPredictor) -> dict[str, Any]:
    """`unused` lets --at name a predictor that the penalty dropped."""
    kinds, used = model.design.mask.selection.kinds, set(predictor.design.predictors)
    return {
        "penalty": model.request.penalty,
        "mix": model.penalty.mix,
        "lambda": float(model.lambdas[model.chosen]),
        "coefficients": predictor.coefficients.tolist(),
        "origin": predictor.origin.tolist(),
        "smearing": predictor.smearing,
        "unused": {name: kinds[name] for name in model.design.predictors if name not in used},
    }


def penalised_from_json(design: Design, saved: Mapping[str, Any]) -> PenalisedPredictor:
    """Raises ValueError, KeyError or TypeError if the parts do not fit together."""
    selection, width = design.mask.selection, design.layout.width
    selection = replace(selection, kinds={**saved["unused"], **selection.kinds})
    design = replace(design, mask=replace(design.mask, selection=selection))
    coefficients, origin = array(saved["coefficients"], width), array(saved["origin"], width)
    factor = None if saved["smearing"] is None else float(saved["smearing"])
    return PenalisedPredictor(design, coefficients, origin, smearing=factor)


def _terms_needed(layout: Layout, coefficients: Floats) -> list[int]:
    """Those with a coefficient, and any that decide how the factors in those are coded."""
    terms = layout.terms.terms
    nonzero = np.concatenate([[0], np.cumsum(coefficients != 0)]).tolist()
    needed = {k for k, span in enumerate(layout.spans) if nonzero[span.stop] > nonzero[span.start]}
    margins = {
        frozenset(terms[k]) - {factor}
        for k in needed
        for factor, drops in layout.dropped[k].items()
        if drops
    }
    for margin in margins - {frozenset()}:
        needed.add(next(k for k, term in enumerate(terms) if margin.issubset(term)))
    if not layout.terms.intercept:  # the first factor stands in for it
        needed.update([k for k, drops in enumerate(layout.dropped) if drops][:1])
    return sorted(needed)


def _with_terms(layout: Layout, chosen: list[int]) -> Layout:
    used = sorted({index for term in chosen for index in layout.terms.terms[term]})
    place = {index: at for at, index in enumerate(used)}
    terms = replace(
        layout.terms,
        variables=tuple(layout.terms.variables[index] for index in used),
        terms=tuple(tuple(place[index] for index in layout.terms.terms[term]) for term in chosen),
    )
    variables = tuple(layout.variables[index] for index in used)
    return layout_of(terms, variables, tuple(layout.levels[index] for index in used))
