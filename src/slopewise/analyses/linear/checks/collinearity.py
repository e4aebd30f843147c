"""Generalised variance inflation factors (Fox and Monette, 1992)."""

import math
from collections.abc import Sequence

import numpy as np

from slopewise.analyses.linear.fit import LinearFit
from slopewise.effects.covariates import Covariate, predictors_of
from slopewise.formula.syntax import names_in
from slopewise.numerics.arrays import Floats
from slopewise.numerics.orthonormal import orthonormalise


def term_gvifs(fit: LinearFit) -> list[float]:
    """For each term as it is coded, as car's vif gives them."""
    spans, kept = fit.design.layout.spans, fit.solution.kept
    groups = [[column for column in span if kept[column]] for span in spans]
    root = fit.least_squares.root if fit.design.terms.intercept else None
    return [gvif for gvif, _ in _gvifs(fit, groups, root)]


def predictor_inflations(fit: LinearFit) -> list[tuple[float, Covariate]]:
    """GVIF^(1/df) among the predictors' main effects.

    A predictor's powers count as one, and products are left out. Their overlap with their own
    ingredients depends on the origin, and goes away on centring.
    """
    layout, kept, predictors = fit.design.layout, fit.solution.kept, predictors_of(fit)
    groups = [
        [
            c
            for t in predictor.terms
            if len(layout.terms.terms[t]) == 1
            for c in layout.spans[t]
            if kept[c]
        ]
        for predictor in predictors
    ]
    whole = fit.design.terms.intercept and sum(map(len, groups)) == fit.solution.rank - 1
    found = _gvifs(fit, groups, fit.least_squares.root if whole else None)
    return [(gvif ** (1 / df), p) for (gvif, df), p in zip(found, predictors, strict=True) if df]


def closest_to(fit: LinearFit, target: Covariate) -> Covariate | None:
    """The predictor whose estimates are most entangled with this one's, and that can go alone."""
    layout, root = fit.design.layout, fit.least_squares.root

    def directions(predictor: Covariate) -> Floats:
        alone = [term for term in predictor.terms if len(layout.terms.terms[term]) == 1]
        rows = root[[c for term in alone for c in layout.spans[term] if fit.solution.kept[c]]]
        return np.linalg.qr(rows.T).Q

    own, columns = directions(target), set(names_in(target.node))
    others = [one for one in predictors_of(fit) if columns.isdisjoint(names_in(one.node))]
    return max(others, key=lambda one: np.linalg.norm(own.T @ directions(one)), default=None)


def _gvifs(
    fit: LinearFit, groups: Sequence[list[int]], root: Floats | None
) -> list[tuple[float, int]]:
    """det(C) · det(V) over a group's columns, for centred cross-products C and their inverse V."""
    centred = fit.summary.centred()
    columns = sorted(column for group in groups for column in group)
    if root is None and columns:
        least = 1e-12 * fit.summary.products.diagonal()[columns]
        found = orthonormalise(centred[np.ix_(columns, columns)], least)
        root = np.zeros((len(centred), found.kept.sum()))
        root[columns] = found.basis[:, found.kept]
        groups = [[column for column in group if root[column].any()] for group in groups]
    gvifs = []
    for group in groups:
        if root is None or not group:
            gvifs.append((math.nan, 0))
        elif len(group) == root.shape[1] - (root is fit.least_squares.root):
            gvifs.append((1.0, len(group)))
        else:
            gvifs.append((_gvif(centred[np.ix_(group, group)], root[group]), len(group)))
    return gvifs


def _gvif(products: Floats, root: Floats) -> float:
    if len(root) == 1:
        return float(products[0, 0] * (root[0] @ root[0]))
    # The QR keeps the digits that forming V would square away, and the floor what C has lost.
    scales = np.sqrt(products.diagonal())
    own = np.log(np.linalg.eigvalsh(products / np.outer(scales, scales)).clip(1e-16)).sum()
    inverse = 2 * np.log(abs(np.linalg.qr(root.T * scales).R.diagonal())).sum()
    return math.exp(min(max(own + inverse, 0), 700))
