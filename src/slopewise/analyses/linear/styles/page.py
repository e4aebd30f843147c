"""A fit as R, SAS or SPSS prints it, with that program's names for the numbers there."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from slopewise.analyses.linear.effect_sizes import standardised
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.styles import meanings
from slopewise.analyses.linear.styles.r_layout import r_summary
from slopewise.analyses.linear.styles.sas_layout import sas_listing, total_name
from slopewise.analyses.linear.styles.spss_layout import CONSTANT, spss_tables
from slopewise.document.blocks import Block, Code, Document, Heading, Paragraph, Table
from slopewise.effects.estimates import exists
from slopewise.errors import SlopewiseError, suggestion
from slopewise.prose.tables import notes_section

_MOST_EXPLAINED = 20


class Style(NamedTuple):
    """`columns` are its names for the estimate, its standard error, t and p.

    `whole` has its names for the numbers of the model as a whole, by the keys of `model_meanings`.
    """

    program: str
    title: str
    intercept: str
    columns: tuple[str, str, str, str]
    whole: Mapping[str, str]


R = Style(
    "R",
    "In the layout of R's summary(lm())",
    "(Intercept)",
    ("Estimate", "Std. Error", "t value", "Pr(>|t|)"),
    {
        "stars": "Signif. codes", "sigma": "Residual standard error",
        "df_residual": "degrees of freedom", "r_squared": "Multiple R-squared",
        "adjusted": "Adjusted R-squared", "f": "F-statistic", "p": "p-value",
    },
)  # fmt: skip
SAS = Style(
    "SAS",
    "In the layout of SAS's PROC REG",
    "Intercept",
    ("Parameter Estimate", "Standard Error", "t Value", "Pr > |t|"),
    {
        "model": "Model", "error": "Error", "total": "Corrected Total", "df": "DF",
        "mean_square": "Mean Square", "f": "F Value", "p": "Pr > F", "sigma": "Root MSE",
        "mean": "Dependent Mean", "variation": "Coeff Var", "r_squared": "R-Square",
        "adjusted": "Adj R-Sq",
    },
)  # fmt: skip
SPSS = Style(
    "SPSS",
    "In the layout of SPSS's REGRESSION",
    CONSTANT,
    ("B", "Std. Error", "t", "Sig."),
    {
        "r": "R", "r_squared": "R Square", "adjusted": "Adjusted R Square",
        "sigma": "Std. Error of the Estimate", "model": "Regression", "error": "Residual",
        "total": "Total", "df": "df", "mean_square": "Mean Square", "f": "F", "p": "Sig.",
    },
)  # fmt: skip
_STYLES = {style.program.casefold(): style for style in (R, SAS, SPSS)}


def style_named(name: str) -> Style:
    if (key := str(name).casefold()) not in _STYLES:
        advice = suggestion(key, _STYLES, "styles")
        raise SlopewiseError(f"There is no style '{name}'. {advice}", "style")
    return _STYLES[key]


def styled_document(estimator: Estimator, name: str, explain: bool) -> Document:
    """The numbers are the fit's own, even where that program would give others."""
    style = style_named(name)
    blocks = [*layout(estimator, style), *map(Paragraph, departures(estimator, style))]
    if explain:
        blocks += [Heading("What each number means"), *explanation(estimator, style)]
    return Document(style.title, [*blocks, *notes_section(estimator.notes)])


def layout(estimator: Estimator, style: Style) -> list[Block]:
    if style is SPSS:
        return list(spss_tables([estimator]))
    if style is SAS:
        return [Code(sas_listing(estimator, _names(estimator, style)))]
    return [Code(r_summary(estimator))]


def departures(estimator: Estimator, style: Style) -> Iterator[str]:
    """Where these numbers are not what that program prints by default."""
    fit, program = estimator.fit, style.program
    has_intercept = fit.design.terms.intercept
    if robust := estimator.errors_note:
        yield f"{robust} The tests use them. By default, {program} prints classical ones."
        if style is not R and exists(estimator.overall.statistic):
            yield "F is Wald's, and not the ratio of the mean squares."
    if style is R and fit.sample is None:
        yield "R would list the residuals too, but they cannot be had from sums."
    if fit.request.counts:
        yield f"This is what {program} prints for the rows repeated as {fit.request.counts} says."
    if fit.request.sampling_weights:
        scaled = "residual standard error is" if style is R else "sums of squares are"
        yield f"The {scaled} for weights scaled to average 1."
    if fit.spans_constant and not has_intercept:
        yield (
            f"R-squared and F are about the mean, as the columns span a constant. {program} uses 0."
        )
    if style is SPSS and not has_intercept:
        yield "Beta uses SDs about the means. With no constant, SPSS takes them about 0."
    if fit.design.terms.offsets and fit.df_model:
        what = "R-squared and F are" if style is R else "Every number here is"
        yield f"{what} for the outcome less the offset."


def explanation(estimator: Estimator, style: Style) -> Iterator[Block]:
    """In the order that the program prints them."""
    if style is not R:
        yield from _whole_model(estimator, style)
    elif estimator.fit.sample is not None and estimator.fit.df_residual:
        yield Paragraph(meanings.residuals_text(estimator))
    yield from _each_coefficient(estimator, style)
    if style is R:
        yield from _whole_model(estimator, style)


def _names(estimator: Estimator, style: Style) -> list[str]:
    intercept = estimator.fit.design.terms.intercept
    return [style.intercept] * intercept + estimator.terms[intercept:]


def _whole_model(estimator: Estimator, style: Style) -> Iterator[Block]:
    found = meanings.model_meanings(estimator)
    names = {**style.whole, "total": total_name(estimator.fit)} if style is SAS else style.whole
    if rows := [(name, found[key]) for key, name in names.items() if key in found]:
        yield Heading("The model as a whole", 2)
        yield Table([], rows, "ll")


def _each_coefficient(estimator: Estimator, style: Style) -> Iterator[Block]:
    names, betas = _names(estimator, style), standardised(estimator)
    for at, name in enumerate(names[:_MOST_EXPLAINED]):
        row = estimator.coefficients[at]
        texts = [meanings.estimate_text(estimator, at), *meanings.error_texts(row)]
        rows = list(zip(style.columns, texts, strict=False))
        if style is SPSS and exists(betas[at]):
            rows.insert(2, ("Beta", meanings.beta_text(betas[at])))
        if style is SAS and not at:
            rows.insert(0, ("DF", "1 for a coefficient that was estimated, and 0 for any other."))
        yield Heading(name, 2)
        yield Table([], rows, "ll")
    if (others := len(names) - _MOST_EXPLAINED) > 0:
        yield Paragraph(f"The other {others:,} rows are read in the same way.")
