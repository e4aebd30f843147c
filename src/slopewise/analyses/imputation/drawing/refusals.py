"""What cannot be imputed soundly, and why. `where` names the arm, if the rows are one arm's."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from slopewise.analyses.imputation.drawing.columns import Column
from slopewise.analyses.imputation.drawing.completion import Completion
from slopewise.analyses.imputation.drawing.regressions import independent
from slopewise.analyses.imputation.drawing.target import Target, has_value
from slopewise.design.rows import LARGEST, unusable
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import spell
from slopewise.mentions import Mention
from slopewise.notes import counted, listing
from slopewise.tables import limits
from slopewise.tables.holding import Need, require_room
from slopewise.tables.source import Block

MOST_COLUMNS = 500
MOST_LOGIT_SLOPES = 1_000
# Fewer residual degrees of freedom leave a variance whose posterior has no mean.
_SPARE_ROWS = 3

_FEWER_TERMS = f"Use fewer terms, in the formula or in {Mention('auxiliary')}."
_MERGE = f"Merge levels with {Mention('levels')}, or leave such rows out with {Mention('where')}."
HELD = Need("Imputation", f"Choose fewer rows with {Mention('where')}.", "impute")


def require_few_rows(rows: int) -> None:
    if rows > limits.IMPUTED_ROWS:
        raise SlopewiseError(
            f"{Mention('impute')} takes up to {limits.IMPUTED_ROWS:,} rows, and the data has more. "
            + HELD.way_out,
            "impute",
        )


def require_values(columns: Sequence[Column], where: str = "") -> None:
    for column in columns:
        if not len(column.observed):
            raise SlopewiseError(
                f"{column.name} has no values{where}, so there is nothing to impute it from. "
                "Leave it out.",
                "formula",
            )
    for one, other in combinations((column for column in columns if len(column.gaps)), 2):
        if np.isnan(one.values + other.values).all():
            raise SlopewiseError(
                f"No row{where} has both {one.name} and {other.name}, so the data cannot tell how "
                "they go together. Leave out one of them.",
                "formula",
            )


def require_no_indicators(target: Target, columns: Sequence[Column]) -> None:
    tested = target.read_by("is.na")
    for name in (column.name for column in columns if len(column.gaps) and column.name in tested):
        raise SlopewiseError(
            f"The model asks where {name} is missing, with is.na(), and imputation leaves it "
            f"missing nowhere. Leave out is.na(), or {Mention('impute')}.",
            "formula",
        )


def require_modest_models(columns: Sequence[Column]) -> None:
    """Of the predictors, for one another."""
    width, widest = sum(one.width for one in columns), max(columns, key=lambda one: one.width)
    if width > MOST_COLUMNS:
        most = f" {widest.name} alone makes {widest.width:,}." if widest.width > 1 else ""
        raise SlopewiseError(
            f"An imputation model can have {MOST_COLUMNS:,} columns, and this one has {width:,}."
            f"{most} {_FEWER_TERMS}",
            "formula",
        )
    for column in (column for column in columns if len(column.gaps)):
        if (slopes := column.width * (width - column.width + 1)) > MOST_LOGIT_SLOPES:
            raise SlopewiseError(
                f"Imputing the {column.width + 1:,} levels of {column.name} takes {slopes:,} "
                f"coefficients, and the limit is {MOST_LOGIT_SLOPES:,}. Merge some with "
                f"{Mention('levels')}, or use fewer terms.",
                "formula",
            )


def require_no_sums(predictors: Sequence[Column]) -> None:
    """Draws would break a total's tie to its parts, and the model would then fit their noise."""
    numbers = [column for column in predictors if column.form != "nominal"]
    if not any(len(column.gaps) for column in numbers):
        return
    values = np.vstack([column.as_predictors(column.values) for column in numbers])
    values = values[:, ~np.isnan(values).any(axis=0)]
    if values.shape[1] < 2 * (len(numbers) + _SPARE_ROWS):
        return
    values -= values.mean(axis=1, keepdims=True)
    _, sizes, axes = np.linalg.svd(values @ values.T)
    is_tied = (abs(axes[sizes < 1e-10 * sizes[0]]) > 1e-4).any(axis=0) & values.any(axis=1)
    tied = [column for column, flag in zip(numbers, is_tied, strict=True) if flag]
    if tied[1:] and any(len(column.gaps) for column in tied):
        raise SlopewiseError(
            f"In the complete rows, {listing(column.name for column in tied)} determine one "
            "another exactly, and imputed values would not. Leave one out, or compute it from the "
            f"others with {Mention('derive')}.",
            "formula",
        )


def require_outcomes_at_each_level(state: Completion, where: str) -> None:
    layout, scope = state.layout, state.scope(state.everyone)
    for variable in (one for one in layout.variables if one.role == "factor"):
        coded = scope.categories(variable.node)
        for code in np.setdiff1d(coded.codes, coded.codes[state.has_outcome]):
            raise SlopewiseError(
                f"{state.response.name} has no values{where} in the rows where {variable.name} is "
                f"'{coded.labels[code]}', so nothing tells what to impute there. {_MERGE}",
                "formula",
            )


def require_defined_terms(state: Completion, block: Block) -> None:
    """No imputation mends the logarithm of an observed 0."""
    scope = state.scope(state.everyone)
    for node in state.target.nodes:
        value = scope.value(node)
        is_vast = isinstance(value, np.ndarray) and abs(value).max() >= LARGEST
        if is_vast or not has_value(scope, node).all():
            raise unusable(node, scope, block)


def require_enough_rows(state: Completion, where: str) -> None:
    response, layout = state.response, state.layout
    if layout.width - 2 > MOST_COLUMNS:
        message = f"An imputation model can have {MOST_COLUMNS:,} columns, and this one has"
        raise SlopewiseError(f"{message} {layout.width - 2:,}. {_FEWER_TERMS}", "formula")
    others = [column for column in state.columns.values() if column is not response]
    width = sum(column.width for column in others)
    require_room(len(state.everyone) * (len(others) + width + layout.width), HELD)
    known, every = (
        independent(state.summary(rows).products)[:-1]
        for rows in (np.flatnonzero(state.has_outcome), state.everyone)
    )
    sizes = {column: width for column in others if len(column.gaps) and column.form == "normal"}
    rank = int(every.sum()) if layout.width < len(state.everyone) else layout.width - 1
    for column, size in {response: rank, **sizes}.items():
        if len(column.observed) < size + _SPARE_ROWS:
            raise SlopewiseError(
                f"Too few rows to impute from: {column.name} has "
                f"{counted(len(column.observed), 'value')}{where}, and its model needs "
                f"{size + _SPARE_ROWS:,} or more, for {counted(size, 'coefficient')} and an "
                f"error. {_FEWER_TERMS}",
                "formula",
            )
    if known.sum() < every.sum():
        terms = listing(layout.names[at] for at in np.flatnonzero(every & ~known))
        raise SlopewiseError(
            f"The rows{where} that have {spell(layout.terms.outcome)} cannot estimate {terms}, so "
            "it cannot be imputed in the rows that need that. " + _MERGE,
            "formula",
        )


def too_little_observed(column: Column, where: str) -> SlopewiseError:
    """The chain would not settle, and its results would come from the imputation model alone."""
    return SlopewiseError(
        f"The rows{where} that have {column.name} hold under 1% of the information on its terms, "
        "so imputed values would decide them. That happens when nearly all of a long tail is "
        "missing, or nearly all of one group's values. Take the logarithm of a skewed number, "
        f"merge small groups with {Mention('levels')}, or give {column.name} fewer terms.",
        "formula",
    )
