"""A fit as the game of beating least squares."""

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.effects.scatters import observed
from slopewise.formula.syntax import Name
from slopewise.prose.game import Game, StraightLine
from slopewise.prose.labels import titled
from slopewise.prose.phrases import capitalised

_MOST_POINTS = 200


def can_play(fit: LinearFit) -> bool:
    """It takes a plain straight line through few enough rows to see each one."""
    terms = fit.design.terms
    if fit.sample is None or fit.request.weight_kind or fit.tally.rows > _MOST_POINTS:
        return False
    if not terms.intercept or terms.offsets or len(terms.variables) != 1:
        return False
    (x,), kinds = terms.variables, fit.design.mask.selection.kinds
    return isinstance(x, Name) and kinds[x.name] == "number" and fit.solution.rank == 2


def game_of(estimator: Estimator) -> Game:
    design = estimator.fit.design
    nodes = design.terms.variables[0], design.terms.outcome
    rows = observed(estimator.fit, nodes[0], None)
    x_title, y_title = (capitalised(titled(node, design.naming), design.naming) for node in nodes)
    best = StraightLine(*estimator.coefficients.estimate.tolist())
    return Game(rows.x, rows.y, x_title, y_title, best)
