"""From a request to pooled models. Those that are to be compared share one set of imputations."""

from collections.abc import Sequence
from dataclasses import replace

from slopewise.analyses.imputation.copies import Copies, auxiliary_products, impute, products_of
from slopewise.analyses.imputation.model import PooledModel
from slopewise.analyses.imputation.request import PooledRequest
from slopewise.analyses.imputation.stacked import unstack
from slopewise.analyses.linear.robust import require_consistent
from slopewise.design.binding import Binding, bind, terms_of
from slopewise.design.design import Design
from slopewise.design.layout import Layout
from slopewise.effects.grids import predictor_named
from slopewise.formula.syntax import Node
from slopewise.tables.source import Table


def fit_pooled(
    requests: Sequence[PooledRequest],
    table: Table,
    shared: Sequence[Node] = (),
    arms: Node | None = None,
) -> list[PooledModel]:
    """The requests differ only in their formulas' right sides.

    Every model's rows have values for `shared` too, which are imputed along with the rest.
    """
    request = requests[0]
    require_consistent(request)
    every = [terms_of(one, table) for one in requests]
    outcome = every[0].outcome
    products = [product for terms in every for product in products_of(terms)]
    products += ([node] for node in shared if node != outcome)
    auxiliary = auxiliary_products(request, outcome, table)
    needed, helping = (
        list(dict.fromkeys(node for product in some for node in product))
        for some in (products, auxiliary)
    )
    bindings = [
        bind(one, table, terms, [*needed, *helping])
        for one, terms in zip(requests, every, strict=True)
    ]
    first = bindings[0]
    if request.imputations:
        copies = unstack(first.source, first.mask.selection, table, request.imputations)
    else:
        arms = arms or _randomised(request, first)
        copies = impute(request, first, products, auxiliary, arms)
    return [
        PooledModel.over(one, _for_copies(binding, len(helping), copies), copies, table)
        for one, binding in zip(requests, bindings, strict=True)
    ]


def _randomised(request: PooledRequest, binding: Binding) -> Node | None:
    if not request.randomised or not request.exposure:
        return None
    layout = Layout(binding.terms, binding.variables, ())
    design = Design(binding.mask, layout, {}, binding.naming)
    return predictor_named(design, request.exposure, "exposure")


def _for_copies(binding: Binding, helping: int, copies: Copies) -> Binding:
    """A row is complete without the auxiliary variables, which the mask needs last."""
    mask, source = binding.mask, binding.source
    if copies.drawn:  # its observed values were searched for codes, and a draw is none
        source = replace(source, vouched=list(source.schema))
    needed = mask.needed[: len(mask.needed) - helping]
    return replace(binding, source=source, mask=replace(mask, needed=needed))
