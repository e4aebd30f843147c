"""The lack-of-fit test: its table, and what it says."""

from collections.abc import Iterator

from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.lack_of_fit import LackOfFit
from slopewise.document.blocks import Block, Heading, Paragraph, Table
from slopewise.document.numbers import brief, fixed, number, p_value
from slopewise.effects.estimates import FTest
from slopewise.notes import listing
from slopewise.prose.labels import unit
from slopewise.prose.tables import f_phrase
from slopewise.prose.wording import Wording, with_unit

METHOD = "Lack of fit was tested against the pure error among replicates, by an F test."


def lack_of_fit_blocks(fit: LinearFit, found: LackOfFit) -> Iterator[Block]:
    def row(name: str, df: int, squares: float, *test: str) -> list[str]:
        return [name, f"{df:,}", number(squares), number(squares / df if df else None), *test]

    test = fixed(found.statistic, 2), p_value(found.p_value)
    rows = [
        row("Regression", fit.df_model, fit.model_squares),
        row("Residual", fit.df_residual, fit.rss),
        row("  Lack of fit", found.df, found.sum_sq, *test),
        row("  Pure error", found.df_residual, found.pure_error_sum_sq),
        ["Total", f"{fit.df_model + fit.df_residual:,}", number(fit.model_squares + fit.rss)],
    ]
    names = listing(map(fit.design.naming.label, fit.design.predictors))
    yield Heading("Lack of fit", 2)
    yield Table(
        ["Source", "df", "Sum of squares", "Mean square", "F", "p"],
        rows,
        "lrrrrr",
        footnote=f"Pure error is the spread among rows with the same {names}, at "
        f"{found.settings:,} settings. Lack of fit is how far their means lie from the model.",
    )
    yield Paragraph(f"{lack_of_fit_sentence(fit, found, 'is')} {_meaning(fit, found)}")


def lack_of_fit_sentence(fit: LinearFit, found: LackOfFit, verb: str) -> str:
    evidence = Wording(fit.design, fit.request.level).evidence(found.p_value)
    test = FTest(found.statistic, found.df, found.df_residual, found.p_value)
    return f"There {verb} {evidence} of lack of fit: {f_phrase(test)}."


def _meaning(fit: LinearFit, found: LackOfFit) -> str:
    if found.p_value >= 1 - fit.request.level:
        return "That does not prove the model's form: with few replicates the test is weak."
    units = unit(fit.design.terms.outcome, fit.design.naming)
    pure = (found.pure_error_sum_sq / found.df_residual) ** 0.5
    own, left = (with_unit(brief(sd, 3), units) for sd in (pure, fit.sigma))
    return (
        f"Replicates have an SD of {own}, and the model leaves {left}, so another form could fit "
        "better. Repeated readings of one sample are not true replicates, and exaggerate this."
    )
