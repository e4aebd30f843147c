"""All that was done about the gaps, for a paper's Methods and the foot of a table."""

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
MODELS = {
    "normal": "linear regression",
    "matched": "linear regression with matched residuals",
    "ordered": "ordered logistic regression",
    "nominal": "logistic regression",
}
CHECKED = "The model's assumptions were assessed from the first imputed data set's residuals."
_RULES = (
    "The model was fitted to each imputed data set, and the results were pooled by Rubin's rules, "
    "with Barnard and Rubin's degrees of freedom. Several coefficients were tested together by "
    "the pooled Wald test (D1)."
)


def pooling_note(copies: Copies) -> str:
    return f"Pooled over {len(copies):,} imputations by Rubin's rules."


def gaps_sentence(gaps: Gaps, naming: Naming) -> str:
    if not gaps.counts:
        return f"None of the {counted(gaps.rows, 'observation')} had a missing value."
    each = (f"{naming.label(name)} in {count:,}" for name, count in gaps.counts.items())
    share = f"{gaps.incomplete:,} of {gaps.rows:,} observations"
    share += f" ({percent(gaps.incomplete / gaps.rows)})"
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
        f"They were imputed {len(copies):,} times by chained equations compatible with the "
        f"analysis model (Bartlett et al. 2015){within}, so that its outcome and all its terms "
        "informed each draw."
    )
    if copies.auxiliary:
        names = listing((label(node, naming) for node in copies.auxiliary), most=MOST_LISTED)
        were = "variables were" if copies.auxiliary[1:] else "variable was"
        yield f"The auxiliary {were} {names}."
    for form, model in MODELS.items():
        imputed = (
            naming.label(name) + (" (on the log scale)" if name in drawn.logged else "")
            for name, own in drawn.forms.items()
            if own == form
        )
        if names := listing(imputed, most=MOST_LISTED):
            yield f"We imputed {names} by {model}."
    if "ordered" in drawn.forms.values():
        yield (
            "The ordered models were of adjacent categories, from which they drew observed values, "
            "with an exponential tail where a predictor's range was open."
        )
    if {"ordered", "nominal"} & set(drawn.forms.values()):
        yield "Logistic models were drawn by the Bayesian bootstrap, with weak normal priors."
    if "matched" in drawn.forms.values():
        yield "Residuals came from observations with a similar mean, by the Bayesian bootstrap."
    chain = ""
    if drawn.spacing > 1:
        chain = (
            f" After {drawn.burn_in:,} iterations, one data set was kept in every {drawn.spacing}."
        )
    yield f"Parameters were drawn afresh for each imputation.{chain}"
