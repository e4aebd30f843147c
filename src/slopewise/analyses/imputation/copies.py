"""The completed copies of the data, and how a request's own are made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from slopewise.analyses.imputation.drawing.chain import Drawn, draw_copies
from slopewise.analyses.imputation.drawing.columns import in_order
from slopewise.analyses.imputation.drawing.refusals import HELD, require_few_rows
from slopewise.analyses.imputation.drawing.target import Target
from slopewise.analyses.imputation.request import PoolingRequest
from slopewise.design.binding import Binding, terms_of
from slopewise.design.codes import measured, require_no_codes
from slopewise.design.rows import Mask
from slopewise.errors import SlopewiseError
from slopewise.formula.gaps import gaps
from slopewise.formula.syntax import Node, names_in, spell
from slopewise.formula.terms import Terms
from slopewise.formula.values import is_missing
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Flags
from slopewise.tables.holding import require_room
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block, Piece, Source, Table

Product = Sequence[Node]
# An exposure with more values than this is a dose, and makes no arms.
_MOST_ARMS = 10


@dataclass(frozen=True, eq=False)
class Copies:
    """`original` has the same rows with their gaps, if the data has those.

    Only copies that were `drawn` here have the `products` that they are compatible with, have
    `auxiliary` variables among those, or were imputed within `arms`.
    A file that `shares_rows` holds its complete rows once, for all the copies.
    """

    pieces: Sequence[Piece]
    original: Block | None
    unchosen: int
    drawn: Drawn | None = None
    products: Sequence[Product] = ()
    auxiliary: Sequence[Node] = ()
    arms: Node | None = None
    shares_rows: bool = False

    def __len__(self) -> int:
        return len(self.pieces)


def products_of(terms: Terms) -> list[Product]:
    """An offset is a term whose coefficient is known, so a model with that term has room for it."""
    every = [[terms.variables[index] for index in term] for term in terms.terms]
    return [*every, *([offset] for offset in terms.offsets)]


def auxiliary_products(request: PoolingRequest, outcome: Node, table: Table) -> list[Product]:
    """One of several outcomes may be auxiliary to the others. It informs its own gaps already."""
    formulas = (f"I({spell(outcome)}) ~ {text}" for text in request.auxiliary)
    every = (terms_of(replace(request, formula=formula), table) for formula in formulas)
    products = (product for terms in every for product in products_of(terms))
    return [one for one in products if not set(names_in(outcome)) <= set(names_in(*one))]


def impute(
    request: PoolingRequest,
    binding: Binding,
    products: Sequence[Product],
    auxiliary: Sequence[Product] = (),
    arms: Node | None = None,
) -> Copies:
    """Compatible with a model of all the `products`. The binding's mask needs every variable."""
    assert request.impute
    source, mask = binding.source, binding.mask
    require_no_codes(source, mask.selection, measured(mask.needed, mask.selection), {})
    every = [*products, *auxiliary]
    target = Target.of(mask, binding.terms.outcome, every)
    block, unchosen = _chosen_rows(source, mask)
    scope = mask.selection.scope(block, mask.learned)
    weights = np.ones(scope.height)
    if mask.weighting:
        weights = scope.numbers(mask.weighting.node)
    usable = weights > 0
    for node in target.nodes:  # a value outside the levels of cut() is no gap in a column
        for cause, rows in gaps(scope, node).items():
            usable &= ~rows | (cause in target.inputs)
    groups = _arms(mask, block, arms) if arms else None
    parts = {
        where: np.flatnonzero(usable & inside) for where, inside in (groups or {"": usable}).items()
    }
    drawn = draw_copies(target, block, parts, weights, request.impute, request.seed)
    own = {node for product in products for node in product}
    extra = dict.fromkeys(node for product in auxiliary for node in product if node not in own)
    return Copies(
        drawn.copies, block, unchosen, drawn, every, list(extra), arms if groups else None
    )


def _chosen_rows(source: Source, mask: Mask) -> tuple[Block, int]:
    """In one block, and how many others there were."""
    blocks, read, rows = [], 0, 0
    for block, height in each_block(source, lambda b: (mask.selection.chosen(b), len(b.rows))):
        blocks.append(block)
        read, rows = read + height, rows + len(block.rows)
        require_few_rows(rows)
        require_room(rows * len(source.schema), HELD)
    return joined(blocks, source), read - rows


def joined(blocks: Sequence[Block], source: Source) -> Block:
    frame = pl.concat([block.frame.select(list(source.schema)) for block in blocks], rechunk=True)
    return Block(frame, np.concatenate([block.row_numbers() for block in blocks]))


def _arms(mask: Mask, block: Block, exposure: Node) -> Mapping[str, Flags] | None:
    scope, name = mask.selection.scope(block, mask.learned), spell(exposure)
    if (unknown := is_missing(scope.value(exposure))).any():
        column = mask.selection.inputs(names_in(exposure))[0]
        raise SlopewiseError(
            f"{name} is missing in row {block.rows[int(unknown.argmax())]}, and what was "
            "randomised cannot be imputed. Leave out those who were never randomised, with "
            f"{Mention('where', f'!is.na({column})')}.",
            "where",
        )
    coded = in_order(scope.categories(exposure))
    if len(present := np.unique(coded.codes)) > _MOST_ARMS:
        return None
    return {f" where {name} is {coded.labels[code]}": coded.codes == code for code in present}
