"""All that was done about the gaps, for a paper's Methods and the foot of a table."""

from collections import defaultdict
from collections.abc import Iterator

from slopewise.analyses.imputation.copies import Copies
from slopewise.analyses.imputation.drawing.chain import Drawn
from slopewise.analyses.imputation.gaps import Gaps
from slopewise.design.naming import Naming
from slopewise.document.numbers import percent
from slopewise.notes import counted, listing
from slopewise.prose.labels import label
from slopewise.prose.phrases import MOST_LISTED

ASSUMPTION = "missing at random: that their being missing depended only on what was observed"
_MODELS = {
    "normal": "linear regression",
    "matched": "linear regression with matched residuals",
    "ordered": "ordered logistic regression",
    "nominal": "logistic regression",
}
COMPLETE_TOO = "For comparison, the analysis was repeated in the complete observations alone."
CHECKED = "The model's assumptions were assessed from the first imputed data set's residuals."
_RULES = (
    "The model was fitted to each imputed data set, and the results were pooled by Rubin's rules, "
    "with Barnard and Rubin's degrees of freedom. Several coefficients were tested together by "
    "the pooled Wald test (D1)."
)


def pooling_note(copies: Copies) -> str:
    return f"Pooled over {len(copies):,} imputations by Rubin's rules."


def model_name(drawn: Drawn, column: str) -> str:
    form = drawn.forms[column]
    is_multinomial = form == "nominal" and column in drawn.multinomial
    return f"multinomial {_MODELS[form]}" if is_multinomial else _MODELS[form]


def missing_share(count: int, rows: int) -> str:
    """A few gaps are never 0%."""
    return percent(count / rows) if 200 * count > rows else "<1%"


def gaps_sentence(gaps: Gaps, naming: Naming) -> str:
    if not gaps.counts:
        return f"None of the {counted(gaps.rows, 'observation')} had a missing value."
    each = (f"{naming.label(name)} in {count:,}" for name, count in gaps.counts.items())
    share = f"{gaps.incomplete:,} of {gaps.rows:,} observations"
    share += f" ({missing_share(gaps.incomplete, gaps.rows)})"
    if len(gaps.counts) == 1:
        return f"Values of {naming.label(next(iter(gaps.counts)))} were missing in {share}."
    return f"Values were missing in {share}: {listing(each, most=MOST_LISTED)}."


def pooling_sentences(copies: Copies, gaps: Gaps | None, naming: Naming) -> Iterator[str]:
    if gaps:
        yield gaps_sentence(gaps, naming)
    if copies.drawn is None:
        yield (
            f"The data came with {len(copies):,} imputations, made beforehand. Unless they were "
            f"made otherwise, the analysis assumed that values were {ASSUMPTION}."
        )
    elif not copies.drawn.forms:
        return
    else:
        yield f"We assumed that values were {ASSUMPTION}."
        yield from _drawing_sentences(copies, copies.drawn, naming)
        yield f"The random seed was {copies.drawn.seed}."
    yield _RULES


def _drawing_sentences(copies: Copies, drawn: Drawn, naming: Naming) -> Iterator[str]:
    within = ", separately within each randomised group" if copies.arms else ""
    yield (
        f"Missing values were imputed {len(copies):,} times by chained equations compatible with "
        f"the analysis model (Bartlett et al. 2015){within}, so that its outcome and all its terms "
        "informed each draw."
    )
    imputed = defaultdict[str, list[str]](list)
    for name in drawn.forms:
        scale = " (on the log scale)" if name in drawn.logged else ""
        imputed[model_name(drawn, name)].append(naming.label(name) + scale)
    each = (f"{listing(names, most=MOST_LISTED)} by {model}" for model, names in imputed.items())
    kept = (
        f"; and kept a data set every {drawn.spacing} iterations after the first {drawn.burn_in:,}"
    )
    yield f"We imputed {'; '.join(each)}{kept if drawn.spacing > 1 else ''}."
    if copies.auxiliary:
        names = listing((label(node, naming) for node in copies.auxiliary), most=MOST_LISTED)
        were = "variables were" if copies.auxiliary[1:] else "variable was"
        yield f"The imputation's auxiliary {were} {names}."
    if "ordered" in drawn.forms.values():
        yield (
            "Ordered logistic regression, for numbers that were not normal, was of adjacent "
            "categories, from which it drew observed values, with an exponential tail where a "
            "predictor's range was open."
        )
    if {"ordered", "nominal"} & set(drawn.forms.values()):
        yield "Logistic models were drawn by the Bayesian bootstrap, with weak normal priors."
    if "matched" in drawn.forms.values():
        yield "Residuals came from observations with a similar mean, by the Bayesian bootstrap."
    yield "Parameters were drawn afresh for each imputation."
