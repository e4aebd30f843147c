"""Where every model comes from. The rest of the analysis knows one only as a `MeanModel`."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from slopewise.analyses.effect.plan import Pair, Plan, Term
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import fit_sample
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.robust import require_consistent
from slopewise.design.binding import bind, terms_of
from slopewise.design.learning import learn
from slopewise.design.rows import Mask
from slopewise.design.sample import draw_sample
from slopewise.effects.model import MeanModel
from slopewise.formula.scope import Learned, Scope
from slopewise.formula.syntax import Node
from slopewise.numerics.arrays import Floats
from slopewise.tables.source import Block, Source, Table, TableView


def fit_model(request: FitRequest, table: Table, shared: Sequence[Node]) -> MeanModel:
    """The model of `request.formula`, on the rows that have values for `shared` too."""
    require_consistent(request)
    binding = bind(request, table, terms_of(request, table), shared)
    mask = relearned(binding.mask, binding.source, shared)
    return Estimator.of(fit_sample(request, draw_sample(replace(binding, mask=mask)), table))


def relearned(mask: Mask, source: Source, shared: Sequence[Node]) -> Mask:
    """With knots and centres from the shared rows alone, so that an SD is the paper's own."""
    if not mask.learned or not shared:
        return mask
    weights = [mask.weighting.node] if mask.weighting else []
    sharing = replace(mask, needed=(*shared, *weights))

    def lessons(block: Block, learned: Learned) -> tuple[Scope, Floats | None]:
        return mask.lessons(sharing.rows(block).block, learned)

    return replace(mask, learned=learn(mask.needed, source, lessons))


@dataclass(frozen=True, eq=False)
class Models:
    """The models of one pair. They share the rows that have all of `shared`."""

    plan: Plan
    pair: Pair
    shared: Sequence[Node]

    @staticmethod
    def of_pair(plan: Plan, pair: Pair) -> "Models":
        """Thousands of models share their knots and centres, though each has its own rows."""
        own = pair.outcome if plan.has_more_outcomes else pair.exposure
        return Models(plan, pair, [v for v in pair.variables if v != own or not plan.is_wide])

    @property
    def table(self) -> Table:
        plan = self.plan
        return plan.table if plan.source.streamed else _ReadOnce(plan.table, plan.source)

    def request(self, terms: Iterable[Term], exposure: str | None = None) -> FitRequest:
        formula = self.pair.formula(terms)
        return self.plan.request.as_kind(FitRequest, formula=formula, exposure=exposure, per=())

    def of(self, terms: Iterable[Term], exposure: str | None = None) -> MeanModel:
        request, fitter = self.request(terms, exposure), self.plan.fitter
        return fitter(self.pair, request) if fitter else fit_model(request, self.table, self.shared)

    def last(self, exposure: Node, named: str | None = None) -> MeanModel:
        """The last model, with the exposure in this form."""
        return self.of([(exposure,), *self.pair.adjusters(self.pair.last)], named)

    def series(self, last: MeanModel, exposure: Node) -> list[MeanModel]:
        """Each model from the crude one to `last`."""
        terms, found = last.fit.design.terms, []
        for model in range(self.pair.last):
            wanted = {frozenset(term) for term in [(exposure,), *self.pair.adjusters(model)]}
            kept = (t for t in terms.terms if frozenset(terms.variables[k] for k in t) in wanted)
            found.append(last.with_terms(tuple(kept)))
        return [*found, last]


@dataclass(frozen=True, eq=False)
class _ReadOnce(TableView):
    """A table whose columns are in memory already, so that each model need not parse the file."""

    source: Source

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> Source:
        schema = self.source.schema
        if not all(name in schema for name in names):
            return self.table.select(names, as_labels)
        source = replace(self.source, schema={name: schema[name] for name in names})
        return source.mapped(lambda block: Block(block.frame[list(names)], block.rows))
