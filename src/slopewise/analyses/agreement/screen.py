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
    yield Bullets(wording.line_verdicts(compared))
    yield from filter(None, [with_figures.get("lines")])
    yield Heading("Keep in mind")
    yield Bullets(list(wording.remarks(compared)))


def _table(compared: Compared, rows: Mapping[str, Estimate], caption: str, footnote: str) -> Table:
    cells = [
        [name, wording.rounded(one.estimate, one), wording.interval(one)]
        for name, one in rows.items()
    ]
    header = ["Measure", "Estimate", level_name(compared.request.level)]
    return Table(header, cells, "lrr", caption, footnote=footnote)
