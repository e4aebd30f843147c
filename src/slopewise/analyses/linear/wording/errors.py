"""Which standard errors a fit has, in words."""

from collections.abc import Iterator

from slopewise.analyses.linear.covariance import Covariance
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.robust import newey_west_lags
from slopewise.design.naming import Naming
from slopewise.notes import counted
from slopewise.prose.survey import design_phrase, survey_sentence


def errors_note(fit: LinearFit, covariance: Covariance) -> str | None:
    """Which standard errors these are, unless they are the classical ones."""
    request = fit.request
    if covariance.survey:
        return (
            "Standard errors follow the survey's design: "
            f"{design_phrase(covariance.survey, Naming())}."
        )
    if covariance.clusters:
        df = "Satterthwaite's" if covariance.satterthwaite else f"{covariance.df:,.0f}"
        clusters = f"{covariance.clusters:,} clusters of {request.cluster}"
        return f"Standard errors allow for {clusters} ({covariance.kind}, {df} degrees of freedom)."
    if covariance.kind == "HAC":
        lags = counted(newey_west_lags(fit.n), "lag")
        return f"Standard errors are Newey–West, in order of {request.order}, with {lags}."
    return (
        None
        if covariance.meat is None
        else f"Standard errors allow for unequal variance ({covariance.kind})."
    )


def errors_sentences(fit: LinearFit, covariance: Covariance) -> Iterator[str]:
    request = fit.request
    name = fit.design.naming.label
    if covariance.survey:
        yield survey_sentence(covariance.survey, fit.design.naming)
        if fit.df_model > 1:
            yield "Joint tests were Wald tests, with Korn and Graubard's adjustment."
    elif request.cluster and covariance.clusters:
        df = "Satterthwaite" if covariance.satterthwaite else f"{covariance.df:,.0f}"
        yield (
            f"Standard errors were cluster-robust ({covariance.kind}, with {df} degrees of "
            f"freedom), for {covariance.clusters:,} clusters of {name(request.cluster)}."
        )
    elif request.order and covariance.kind == "HAC":
        lags = counted(newey_west_lags(fit.n), "lag")
        yield f"Standard errors were Newey–West, with {lags}, in order of {name(request.order)}."
    elif covariance.meat is not None:
        yield f"Standard errors were robust to unequal variance ({covariance.kind})."
