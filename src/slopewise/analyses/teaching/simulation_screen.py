"""What a simulation shows: the population, a sample from it, and what many samples do."""

import math
from collections.abc import Iterator

from slopewise.analyses.linear.wording.meaning import error_text
from slopewise.analyses.teaching.population import NEIGHBOURS, OUTLIER_SHARE, OUTLIER_SIZE, SD_RATIO
from slopewise.analyses.teaching.simulation import Performance, Simulated
from slopewise.analyses.teaching.simulation_figures import (
    leading_term,
    simulation_gallery,
)
from slopewise.document.blocks import (
    Action,
    Block,
    Bullets,
    Code,
    Document,
    Heading,
    Paragraph,
    Table,
)
from slopewise.document.numbers import brief, percent
from slopewise.formula.syntax import spell
from slopewise.mentions import Mention
from slopewise.notes import counted, listing
from slopewise.prose.intervals import matched
from slopewise.prose.labels import column_labels
from slopewise.prose.model import coefficient_table, equation_blocks
from slopewise.prose.phrases import level_percent
from slopewise.prose.tables import level_name, notes_section

_ROWS_SHOWN, _SAMPLES_SHOWN = 20, 5
_BROKEN = {
    "linearity": "the mean also bends with {x}, by about one error SD",
    "independence": f"rows that are neighbours in {{x}} have errors correlated {NEIGHBOURS}",
    "normality": "the errors are skewed to the right (exponential)",
    "equal-variance": f"the errors' SD grows {SD_RATIO}-fold from the least {{x}} to the greatest",
    "outliers": f"{percent(OUTLIER_SHARE)} of the errors are made {OUTLIER_SIZE} times as large",
}


def simulation_document(result: Simulated) -> Document:
    request = result.request
    figures = [picture.make() for picture in simulation_gallery(result).pictures.values()]
    blocks: list[Block] = [Heading("The population"), *_population_blocks(result)]
    if request.repeats == 1:
        blocks += [Heading("The sample"), *_sample_blocks(result), *figures]
    else:
        blocks += [Heading("The samples"), *_samples_blocks(result), *figures]
    blocks += [
        Heading("To draw it again"),
        Action.of(request),
        *notes_section(result.notes),
    ]
    size = f"{counted(request.repeats, 'sample')} of {request.n:,}"
    return Document(f"Simulated data: {size}", blocks)


def _population_blocks(result: Simulated) -> Iterator[Block]:
    population, request = result.population, result.request
    error = " + ε" if request.sd else ""
    lines = [f"{population.outcome} = {spell(population.expression)}{error}"]
    yield Code("\n".join([*lines, *(f"{k} = {v}" for k, v in population.sources.items())]))
    if not request.sd:
        yield Paragraph("There is no error: the model is deterministic.")
    elif request.violate:
        how = _BROKEN[request.violate].format(x=next(iter(population.sources)))
        yield Paragraph(
            f"The errors ε start as independent and normal, with mean 0 and SD "
            f"{brief(request.sd, 7)}. Then one assumption is broken: {how}."
        )
    else:
        yield Paragraph(
            f"The errors ε are independent and normal, with mean 0 and SD {brief(request.sd, 7)}."
        )
    if result.basis.misfit.any():
        yield Paragraph(
            f"The fitted model, {result.first.request.formula}, cannot follow this mean exactly. "
            "The true values below are the coefficients that come nearest to it over these rows. "
            f"{Mention('terms')} fits another model."
        )


def _sample_blocks(result: Simulated) -> Iterator[Block]:
    design, data = result.first.fit.design, result.data
    shown = data.head(_ROWS_SHOWN if data.height <= _ROWS_SHOWN else _ROWS_SHOWN // 2)
    rows = [[str(i), *(brief(x, 10) for x in row)] for i, row in enumerate(shown.iter_rows(), 1)]
    cut = (
        f"These are the first {len(rows)} of {data.height:,} rows. "
        if len(rows) < data.height
        else ""
    )
    yield Table(
        ["Row", *map(design.naming.titled, data.columns)],
        rows,
        "l" + "r" * data.width,
        footnote=f"{cut}{Mention('rows', 'FILE.csv')} writes the sample.",
    )
    yield Heading("Its fit")
    yield from equation_blocks(design, result.first.coefficients.estimate.tolist())
    table = coefficient_table(result.first)
    truths = [brief(value, 6) for value in result.true_values.tolist()]
    yield Table(
        ["Term", "True value", *table.header[1:4]],
        [[row[0], truth, *row[1:4]] for row, truth in zip(table.rows, truths, strict=True)],
        "lrrrr",
        footnote=table.footnote,
    )
    yield Paragraph(error_text(result.first))


def _samples_blocks(result: Simulated) -> Iterator[Block]:
    request, at = result.request, leading_term(result)
    names = column_labels(result.first.fit.design)
    errors = f" Standard errors are {request.se}." if request.se == "HC3" else ""
    yield Paragraph(
        f"Every sample has the same values of {listing(result.population.sources)} and new errors, "
        f"so each gives its own estimates.{errors}"
    )
    yield _first_samples(result, at, names[at])
    yield Heading("Over all the samples")
    header = ["Term", "True value", "Mean estimate", "SD of estimates", "Mean SE", "Coverage"]
    yield Table(
        [*header, f"p < {brief(1 - request.level)}"],
        [_performance_row(*pair) for pair in zip(names, result.performance, strict=True)],
        "lrrrrrr",
    )
    yield Bullets(list(_lessons(result, result.performance[at], names[at])))


def _first_samples(result: Simulated, at: int, name: str) -> Table:
    error = result.performance[at].mean_std_error
    rows = []
    for sample in range(min(_SAMPLES_SHOWN, result.request.repeats)):
        value, margin = result.estimates[sample, at], result.margins[sample, at]
        shown, *ends = matched(value, value - margin, value + margin, error=error)
        held = "yes" if result.covered[sample, at] else "no"
        rows.append([str(sample + 1), shown, " to ".join(ends), held])
    header = ["Sample", f"Estimate for {name}", level_name(result.request.level)]
    return Table([*header, f"Holds {brief(result.true_values[at], 6)}?"], rows, "lrrl")


def _performance_row(name: str, one: Performance) -> list[str]:
    spreads = one.mean_estimate, one.sd_of_estimates, one.mean_std_error
    shares = (percent(share, 1) for share in (one.coverage, one.rejection_rate))
    return [name, brief(one.true_value, 6), *matched(*spreads, error=one.sd_of_estimates), *shares]


def _lessons(result: Simulated, one: Performance, name: str) -> Iterator[str]:
    level, repeats = result.request.level, result.request.repeats
    mean, sd, error = matched(
        one.mean_estimate, one.sd_of_estimates, one.mean_std_error, error=one.sd_of_estimates
    )
    yield (
        f"Sampling distribution: the estimates for {name} average {mean}, against a true "
        f"{brief(one.true_value, 6)}. Their SD is {sd}. That is what a standard error estimates "
        f"from one sample, and those average {error}."
    )
    chance = 3 * math.sqrt(level * (1 - level) / repeats)
    if abs(one.coverage - level) <= chance:
        verdict = "in line with"
    else:
        verdict = "short of" if one.coverage < level else "more than"
    yield (
        f"Coverage: {percent(one.coverage, 1)} of the intervals hold the true value, {verdict} the "
        f"{level_percent(level)} promised. Chance alone can move that by up to "
        f"{brief(100 * chance, 2)} points either way."
    )
    found = f"{percent(one.rejection_rate, 1)} of the samples give p < {brief(1 - level)}"
    if one.true_value:
        yield f"Power: {found}, and so detect that the coefficient is not 0."
    else:
        yield f"Type I error: {found}, although the coefficient is truly 0."
    row = result.population.predictors.row(result.population.edge, named=True)
    where = listing(f"{key} is {brief(value, 6)}" for key, value in row.items())
    held_mean, held_one = result.fits.held_mean.mean(), result.fits.held_individual.mean()
    yield (
        f"Prediction: at the edge of the data, where {where}, {percent(held_mean, 1)} of the "
        f"confidence intervals hold the true mean, and {percent(held_one, 1)} of the prediction "
        "intervals hold a new individual."
    )
