"""Pooled models as R scripts. R cannot repeat our draws, so it has slopewise write the copies."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from slopewise.analyses.effect.plan import Pair, Plan, Term
from slopewise.analyses.imputation.copies import products_of
from slopewise.analyses.imputation.model import PooledModel
from slopewise.analyses.imputation.request import PooledRequest
from slopewise.effects.estimates import FTest
from slopewise.formula.syntax import Call, Name, Node, Number, spell
from slopewise.formula.terms import Terms
from slopewise.prose.r.columns import r_numeric_references
from slopewise.prose.r.data import (
    r_data,
    r_export,
    r_prepared,
    r_read_export,
    r_weights,
    weighted_rows,
)
from slopewise.prose.r.learned import as_learned, selection_as_learned, terms_as_learned
from slopewise.prose.r.syntax import r_expression, r_name, r_preamble, r_script, r_terms

_WITHOUT_ORIGINAL = 'copies <- copies[!grepl("^(0|0[.]0|original.*)$", tolower(names(copies)))]'
_POOL = """pooled <- function(fits) summary(mice::pool(mice::as.mira(fits)), conf.int = TRUE, \
conf.level = level)"""
_POOL_ROBUST = """pooled <- function(fits) t(sapply(names(na.omit(coef(fits[[1]]))), function(k) {
  variances <- sapply(fits, function(fit) covariance(fit)[k, k])
  one <- mice::pool.scalar(sapply(fits, function(fit) coef(fit)[[k]]), variances, \
nobs(fits[[1]]), fits[[1]]$rank)
  estimate <- one$qbar; std_error <- sqrt(one$t)
  half <- qt((1 + level) / 2, one$df) * std_error
  p <- 2 * pt(-abs(estimate / std_error), one$df)
  c(estimate = estimate, std_error = std_error, p = p, low = estimate - half, \
high = estimate + half)
}))"""
_D1 = """d1 <- function(small, large) {  # the pooled test of what the small model lacks
  x <- model.matrix(large[[1]])[, !is.na(coef(large[[1]])), drop = FALSE]
  kept <- qr(qr.coef(qr(x), model.matrix(small[[1]])))
  h <- t(qr.Q(kept, complete = TRUE)[, -seq_len(kept$rank), drop = FALSE])
  rownames(h) <- paste0("h", seq_len(nrow(h)))
  mitml::testConstraints(
    qhat = lapply(large, function(fit) (h %*% na.omit(coef(fit)))[, 1]),
    uhat = lapply(large, function(fit) h %*% covariance(fit) %*% t(h)),
    constraints = rownames(h), df.com = df.residual(large[[1]]))$test
}"""


def pooled_script(model: PooledModel) -> str | None:
    """It leaves the fits in `fits`."""
    if not _can_pool(model):
        return None
    fits = f"fits <- {_fits(model, model.fit.design.terms)}"
    return r_script([*_functions(model), *_copies(model), fits, "pooled(fits)"])


def comparison_script(models: Sequence[PooledModel], tests: Sequence[FTest | None]) -> str | None:
    if not _can_pool(first := models[0]):
        return None
    names = {model: f"model{number}" for number, model in enumerate(models, 1)}
    lines = [*_functions(first), _D1, *_copies(first)]
    for model, name in names.items():
        lines += [f"{name} <- {_fits(model, model.fit.design.terms)}", f"pooled({name})"]
        lines.append(f"mice::pool.r.squared(mice::as.mira({name}))")
    for pair, test in zip(pairwise(models), tests[1:], strict=True):
        small, large = sorted(pair, key=lambda model: model.fit.rank)
        if test and small.fit.design.terms.offsets == large.fit.design.terms.offsets:
            lines.append(f"d1({names[small]}, {names[large]})")
    return r_script(lines)


def effects_script(plan: Plan, fitted: Sequence[tuple[Pair, PooledModel]]) -> str | None:
    """`fitted` has each model that has imputations of its own."""
    request = plan.request
    # No one fit has both a shape for the exposure, and arms by its values.
    is_shaped_trial = request.randomised and (request.groups or request.curve)
    if not fitted or not _can_pool(first := fitted[0][1]) or is_shaped_trial:
        return None
    lines = [*_functions(first), _D1]
    for number, (pair, model) in enumerate(fitted, 1):
        lines += ["", *_copies(model, f"imputed{number}.csv")]
        lines += _effects(pair, model, plan.per.get(pair.exposure))
    return r_script(lines)


def _can_pool(model: PooledModel) -> bool:
    """Not for clusters, surveys and series, or a file that holds its complete rows only once."""
    kind, request = model.covariance.kind, model.request
    is_plain = kind == "classical" or kind.startswith("HC")
    return is_plain and not (request.strata or request.cluster or model.copies.shares_rows)


def _functions(model: PooledModel) -> Iterator[str]:
    kind, weights = model.covariance.kind, r_weights(model.binding.mask)
    weighted = f", weights = quote({weights})" if weights else ""
    yield f"level <- {model.request.level!r}"
    yield "each_copy <- function(formula) lapply(unname(copies), function(copy)"
    yield f'  do.call("lm", list(formula, quote(copy){weighted})))'
    if kind == "classical":
        yield from ("covariance <- function(fit) vcov(fit, complete = FALSE)", _POOL)
    else:
        yield f'covariance <- function(fit) sandwich::vcovHC(fit, type = "{kind}")'
        yield _POOL_ROBUST


def _copies(model: PooledModel, file: str = "imputed.csv") -> Iterator[str]:
    """Statements that leave the completed copies in `copies`."""
    request, source, mask = model.request, model.binding.source, model.binding.mask
    assert isinstance(request, PooledRequest)
    assert model.fit.table is not None
    selection = selection_as_learned(mask.selection)
    yield from r_preamble(mask.needed, with_gaps=False)
    if request.imputations:
        yield from r_data(
            request, model.fit.table, source, selection, mask.only_labels, mask.needed
        )
    else:
        yield "# R cannot repeat these draws, so slopewise writes out its imputations."
        yield from r_export(request, _imputing(model, request), "rows().write_csv", file)
        yield from r_read_export(source)
        yield from r_prepared(source, replace(selection, where=None), (), mask.needed)
    yield from weighted_rows(mask, model.fit.tally.weightless > 0)
    yield from r_numeric_references(selection, mask.needed)
    if model.fit.tally.dropped_rows:
        needed = (as_learned(node, mask.learned) for node in mask.needed)
        listed = ", ".join(r_expression(node, selection.kinds) for node in needed)
        yield f"data <- subset(data, complete.cases({listed}))"
    column = r_name(request.imputations) if request.imputations else ".imp"
    yield f"copies <- split(data, data${column}, drop = TRUE)"
    if model.copies.original:
        yield _WITHOUT_ORIGINAL


def _imputing(model: PooledModel, request: PooledRequest) -> PooledRequest:
    """The one fit that draws the same imputations. Other models' terms are its auxiliary ones."""
    own, arms = products_of(model.binding.terms), model.copies.arms
    others = dict.fromkeys(tuple(one) for one in model.copies.products if one not in own)
    return replace(
        request,
        auxiliary=tuple(":".join(map(_as_term, product)) for product in others),
        exposure=request.exposure or (spell(arms) if arms else None),
    )


def _as_term(node: Node) -> str:
    """An offset may be arithmetic, which a formula would read as its own operators."""
    is_whole = isinstance(node, Name) or (isinstance(node, Call) and node.function[0].isalpha())
    return spell(node) if is_whole else f"I({spell(node)})"


def _fits(model: PooledModel, terms: Terms) -> str:
    mask = model.binding.mask
    return f"each_copy({r_terms(terms_as_learned(terms, mask.learned), mask.selection.kinds)})"


def _effects(pair: Pair, model: PooledModel, step: float | None) -> Iterator[str]:
    """The model's `own` terms are the exposure in some form, and any that are crossed with it."""
    terms, adjusters = model.fit.design.terms, pair.adjusters(pair.last)
    every = [tuple(terms.variables[index] for index in term) for term in terms.terms]
    own = [term for term in every if set(term) not in map(set, adjusters)]
    scaled = Call("I", (Call("/", (pair.exposure, Number(step))),)) if step else pair.exposure

    def fits(wanted: Iterable[Term]) -> str:
        chosen = [[scaled if node == pair.exposure else node for node in one] for one in wanted]
        variables = tuple(dict.fromkeys(node for term in chosen for node in term))
        places = tuple(tuple(map(variables.index, term)) for term in chosen)
        return _fits(model, replace(terms, variables=variables, terms=places))

    if own[1:]:
        yield f"d1({fits(term for term in every if term != own[-1])}, {fits(every)})"
        yield "# Without its own term, the exposure has a coefficient in each group."
        yield f"pooled({fits(term for term in every if term != (pair.exposure,))})"
    elif model.fit.design.layout.variables_of(every.index(own[0]))[0].role == "basis":
        yield f"curve <- {fits(every)}"
        yield f"d1({fits(adjusters)}, curve)"
        yield f"d1({fits([(pair.exposure,), *adjusters])}, curve)  # non-linearity"
    else:
        for number in range(pair.last + 1):
            yield f"fits <- {fits([*own, *pair.adjusters(number)])}"
            yield f"pooled(fits); d1({fits(pair.adjusters(number))}, fits)"
