"""Whether an effect depends on something else: a subgroup, or the outcome's baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import add

from slopewise.analyses.effect.contrasts import effect_rows, level_sizes, term_of
from slopewise.analyses.effect.fitting import Models
from slopewise.analyses.effect.plan import Plan, name_of
from slopewise.analyses.effect.shapes import quantiles_of
from slopewise.design.census import Categories
from slopewise.effects.estimates import Estimate, FTest
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name, Node, names_in, spell
from slopewise.tables.cells.text import use_of
from slopewise.tables.scan import scan
from slopewise.tables.source import Block

MOST_LEVELS = 30


@dataclass(frozen=True, eq=False)
class Subgroups:
    """Each level's size and effects, all from one model."""

    column: Node
    sizes: Mapping[str, int]
    estimates: Mapping[str, Sequence[Estimate]]
    interaction: FTest


@dataclass(frozen=True, eq=False)
class BaselineSlopes:
    """The test of equal slopes on the baseline, and the effects at its two outer quartiles."""

    test: FTest
    estimates: Mapping[float, Sequence[Estimate]]


def require_few_levels(plan: Plan) -> None:
    selection = plan.selection
    for column in (column for column in plan.subgroups if isinstance(column, Name)):

        def levels(block: Block, column: Node = column) -> Categories:
            scope = selection.scope(selection.chosen(block), {})
            return Categories.of(scope.categories(column), None)

        counts = scan(plan.source, levels, add).counts
        if counts is None or len(counts) > MOST_LEVELS:
            raise SlopewiseError(
                f"{name_of(column)} has over {MOST_LEVELS} different values, too many for "
                f"subgroups. Group them first: {use_of('subgroup', f'cut({spell(column)}, 3)')}.",
                "subgroup",
            )


def subgroups(models: Models, column: Node, step: float) -> Subgroups:
    pair, factor = models.pair, models.plan.as_factor(column)
    # The factor holds whatever an adjuster made of the same column alone.
    others = [
        term
        for term in pair.adjusters(pair.last)
        if not isinstance(column, Name) or names_in(*term) != [column.name]
    ]
    model = models.of([(pair.exposure,), (factor,), *others, (pair.exposure, factor)])
    sizes = level_sizes(model, factor)
    estimates = {
        level: model.estimates(effect_rows(model, pair.exposure, (factor, level)) * step).rows()
        for level in sizes
    }
    interaction = model.test_terms([term_of(model, pair.exposure, factor)])
    return Subgroups(column, sizes, estimates, interaction)


def baseline_slopes(models: Models, baseline: Node, step: float) -> BaselineSlopes:
    pair = models.pair
    model = models.of([(pair.exposure,), *pair.adjusters(pair.last), (pair.exposure, baseline)])
    at_zero = effect_rows(model, pair.exposure)
    per_unit = effect_rows(model, pair.exposure, (baseline, 0)) - at_zero
    quartiles = quantiles_of(model.fit.rows_for("A baseline"), baseline, [0.25, 0.75])
    estimates = {at: model.estimates((at_zero + at * per_unit) * step).rows() for at in quartiles}
    return BaselineSlopes(model.test_terms([term_of(model, pair.exposure, baseline)]), estimates)
