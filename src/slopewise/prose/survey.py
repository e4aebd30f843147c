"""A survey's design, in words and in R."""

from collections.abc import Iterator
from dataclasses import replace

from slopewise.design.naming import Naming
from slopewise.design.rows import Mask
from slopewise.design.survey import SurveyDesign
from slopewise.notes import counted
from slopewise.prose.r.data import r_data, r_weights
from slopewise.prose.r.syntax import r_expression, r_name, r_preamble, r_strings
from slopewise.request.base import Request
from slopewise.tables.source import Source, Table


def design_phrase(survey: SurveyDesign, naming: Naming) -> str:
    """'30 primary sampling units (psu) in 15 strata (stratum), on 15 degrees of freedom'"""
    units = "individuals"
    if survey.cluster:
        kind = "primary sampling units" if survey.strata else "clusters"
        units = f"{kind} ({naming.label(survey.cluster)})"
    within = ""
    if survey.strata:
        within = (
            f" in {counted(len(survey.sizes), 'stratum', 'strata')} ({naming.label(survey.strata)})"
        )
    return f"{survey.units:,} {units}{within}, on {survey.df:,} degrees of freedom"


def survey_sentence(survey: SurveyDesign, naming: Naming) -> str:
    whole = "the whole survey's design of" if survey.strata else "all"
    return (
        f"Standard errors were found by Taylor linearisation for {whole} "
        f"{design_phrase(survey, naming)}; any subgroup was analysed as a domain."
    )


def r_survey(
    request: Request, table: Table, source: Source, mask: Mask, survey: SurveyDesign
) -> Iterator[str]:
    """Statements that leave the domain's `design`, and the whole design's degrees of freedom."""
    selection, labels = mask.selection, [name for name in (survey.strata, survey.cluster) if name]
    yield from r_preamble(mask.needed, with_gaps=True)
    yield from r_data(request, table, source, replace(selection, where=None), mask.only_labels)
    if labels:
        yield f"data <- data[complete.cases(data[{r_strings(labels)}]), ]"
    yield f"data$.weight <- with(data, pmax({r_weights(mask) or 1}, 0, na.rm = TRUE))"
    parts = [f"ids = ~{r_name(survey.cluster) if survey.cluster else 1}"]
    parts += [f"strata = ~{r_name(survey.strata)}", "nest = TRUE"] if survey.strata else []
    yield f"design <- survey::svydesign({', '.join(parts)}, weights = ~.weight, data = data)"
    yield f"degrees <- {survey.df}  # units less strata"
    kept = [
        ".weight > 0",
        *([f"({r_expression(selection.where[0], selection.kinds)})"] if selection.where else []),
    ]
    yield f"design <- subset(design, {' & '.join(kept)})"
