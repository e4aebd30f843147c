"""The partial F test worked by hand, for each model against the one before."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from slopewise.analyses.compare.nesting import ComparedModels
from slopewise.analyses.compare.screen import formula_table
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.steps.lines import Quantity, estimate, line, statistic, total
from slopewise.analyses.linear.steps.sums import CHECKABLE
from slopewise.analyses.linear.steps.t_tests import f_tail
from slopewise.document.blocks import Block, Document, Equation, Heading, Paragraph, Table
from slopewise.document.maths import maths
from slopewise.document.numbers import p_equals
from slopewise.effects.estimates import FTest, exists
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.prose.tables import notes_section


class _Model(NamedTuple):
    number: int
    fit: LinearFit

    @property
    def sse(self) -> Quantity:
        return estimate(f"SSE_{self.number}", _without_dust(self.fit.rss))

    @property
    def df(self) -> Quantity:
        return total(f"df_{self.number}", self.fit.df_residual)

    @property
    def mse(self) -> Quantity:
        return estimate(f"MSE_{self.number}", self.sse.value / self.df.value)


def obstacle(comparison: ComparedModels) -> str | None:
    """Why there is no partial F test to work."""
    request = comparison.request
    robust = [name for name in ("cluster", "strata", "sampling_weights") if getattr(request, name)]
    if robust := robust + ["se"] * (request.se not in (None, "classical")):
        return (
            f"With {Mention(robust[0])} the test is Wald's, which does not come from sums of "
            "squares. Leave out one or the other."
        )
    if not any(test for _, test in comparison.models):
        return "No model here lies within its neighbour. Give one model, then one with more terms."
    if not any(test and exists(test.p_value) for _, test in comparison.models):
        return "The largest model fits exactly, so there is no error to test against."
    return None


def steps_document(comparison: ComparedModels) -> Document:
    if why := obstacle(comparison):
        raise SlopewiseError(f"{Mention('steps')} works out the partial F test. {why}")
    models = [_Model(number, fit) for number, (fit, _) in enumerate(comparison.models, 1)]
    largest = min(models, key=lambda model: model.fit.df_residual)
    blocks: list[Block] = [Paragraph(CHECKABLE), *_model_blocks(comparison, models, largest)]
    for at, (_, test) in enumerate(comparison.models):
        if test and exists(test.p_value):
            reduced, full = sorted(models[at - 1 : at + 1], key=lambda model: model.fit.rank)
            blocks += _test_blocks(reduced, full, largest, test, comparison.request.level)
            if exists(comparison.r_squared_changes[at]):
                blocks += _change_blocks(reduced, full)
    title = f"Worked solution: the partial F test (n = {largest.fit.n:,})"
    return Document(title, [*blocks, *notes_section(comparison.notes)])


def _model_blocks(
    comparison: ComparedModels, models: list[_Model], largest: _Model
) -> Iterator[Block]:
    weighted = "weighted " if comparison.request.weights else ""
    yield Heading("The models")
    yield formula_table(comparison.request)
    yield Paragraph(
        f"Each is fitted to the same {largest.fit.n:,} observations. Its SSE is the {weighted}sum "
        "of its squared residuals, and its df is n less its number of coefficients."
    )
    rows = [[str(m.number), f"{m.fit.rank:,}", m.df.text(), m.sse.text()] for m in models]
    yield Table(["Model", "Coefficients", "df", "SSE"], rows, "lrrr")
    yield Paragraph(
        f"Model {largest.number} has the most coefficients, so its mean square is the estimate of "
        "the errors' variance."
    )
    yield Equation([line(largest.mse, "{sse} / {df}", sse=largest.sse, df=largest.df)])


def _test_blocks(
    reduced: _Model, full: _Model, largest: _Model, test: FTest, level: float
) -> Iterator[Block]:
    extra, count = _extra(reduced, full), total("q", test.df)
    each = estimate("MS_extra", extra.value / test.df)
    f = statistic("F", each.value / largest.mse.value)
    yield Heading(f"Model {full.number} against model {reduced.number}")
    yield Paragraph(
        f"Model {reduced.number} is the reduced model, and model {full.number} the full one. The "
        "null hypothesis is that the reduced one is enough. The extra sum of squares is how far "
        "SSE falls with the full model's q further coefficients."
    )
    yield Equation(
        [
            line(extra, "{a} - {b}", a=reduced.sse, b=full.sse),
            line(count, "{a} - {b}", a=reduced.df, b=full.df),
            line(each, "{extra} / {q}", extra=extra, q=count),
            line(f, "{each} / {mse}", each=each, mse=largest.mse),
            f_tail(f, test.df, largest.fit.df_residual, test.p_value),
        ]
    )
    evidence = "evidence" if test.p_value < 1 - level else "no clear evidence"
    is_t = full is largest and _adds_one_column(reduced.fit, full.fit)
    yield Paragraph(
        f"With {p_equals(test.p_value)}, there is {evidence} that model {full.number} fits better "
        f"than model {reduced.number}."
        + (" With q = 1, F is the square of that coefficient's t." if is_t else "")
    )


def _adds_one_column(reduced: LinearFit, full: LinearFit) -> bool:
    few, more = (set(fit.design.layout.names[fit.design.shown]) for fit in (reduced, full))
    same_offset = reduced.design.terms.offsets == full.design.terms.offsets
    return few < more and len(more - few) == 1 and same_offset


def _change_blocks(reduced: _Model, full: _Model) -> Iterator[Block]:
    extra, sst = _extra(reduced, full), _without_dust(full.fit.model_squares + full.fit.rss)
    whole = estimate("SST", sst)
    change = estimate(maths("ΔR^2"), extra.value / sst)
    partial = estimate('"partial" R^2', extra.value / reduced.sse.value)
    yield Paragraph(
        "The extra sum of squares is a share of the total, SST, which gives the gain in R². It is "
        "also a share of what the reduced model left."
    )
    yield Equation(
        [
            line(change, "{extra} / {sst}", extra=extra, sst=whole),
            line(partial, "{extra} / {sse}", extra=extra, sse=reduced.sse),
        ]
    )


def _extra(reduced: _Model, full: _Model) -> Quantity:
    return estimate("SS_extra", max(reduced.sse.value - full.sse.value, Fraction(0)))


def _without_dust(value: float) -> Fraction:
    """A sum of squares that is exactly 1.1 comes from the solver a bit or two away."""
    return Fraction(f"{value:.13g}")
