"""A comparison of methods as blocks of a page."""

from collections.abc import Iterator, Mapping

from slopewise.analyses.agreement import wording
from slopewise.analyses.agreement.comparing import Compared
from slopewise.document.blocks import Block, Bullets, Heading, Table
from slopewise.effects.estimates import Estimate
from slopewise.prose.phrases import finding_paragraph
from slopewise.prose.tables import level_name


def title(compared: Compared) -> str:
    a, b = wording.names(compared)
    return f"Agreement: {b} against {a} (n = {compared.n:,})"


def blocks(compared: Compared, with_figures: Mapping[str, Block]) -> Iterator[Block]:
    """Each of `with_figures` follows the section that it illustrates."""
    (a, b), limits, units = wording.names(compared), compared.limits(), wording.units(compared)
    yield finding_paragraph(wording.finding(compared), wording.warning(compared))
    yield Heading("Limits of agreement")
    mean, scale = "Mean difference (bias)", f"Differences are {b} minus {a}"
    scale += f", in {units}." if units else "."
    if compared.on_ratios:
        mean, scale = "Geometric mean ratio", f"Ratios are {b} over {a}."
    rows = {
        mean: limits.bias,
        "Lower limit of agreement": limits.lower,
        "Upper limit of agreement": limits.upper,
        "Lin's concordance": compared.concordance,
        "Intraclass correlation": compared.icc,
    }
    yield _table(compared, rows, f"Agreement of {b} with {a}", scale)
    yield from filter(None, [with_figures.get("bland-altman")])
    yield Heading("Constant and proportional bias")
    yield _lines_table(compared)
    yield Bullets(
        [*wording.line_verdicts(compared, in_full=False), *wording.advice_on_lines(compared)]
    )
    yield from filter(None, [with_figures.get("lines")])
    yield Heading("Keep in mind")
    yield Bullets(list(wording.remarks(compared)))


def _lines_table(compared: Compared) -> Table:
    (a, b), units = wording.names(compared), wording.units(compared)
    rows: dict[str, Estimate] = {}
    for name, line in compared.lines.items():
        rows |= {f"{name} slope": line.slope, f"{name} intercept": line.intercept}
    each = zip(wording.readings_of_interest(compared), compared.deming.biases, strict=True)
    rows |= {f"Deming bias at {at}": bias for at, bias in each}
    footnote = "With no bias, the slope is 1 and the intercept 0."
    footnote += f" All but the slopes are in {units}." if units else ""
    return _table(compared, rows, f"Lines that give {b} from {a}", footnote)


def _table(compared: Compared, rows: Mapping[str, Estimate], caption: str, footnote: str) -> Table:
    cells = [
        [name, wording.rounded(one.estimate, one), wording.interval(one)]
        for name, one in rows.items()
    ]
    header = ["Measure", "Estimate", level_name(compared.request.level)]
    return Table(header, cells, "lrr", caption, footnote=footnote)
