"""Separate fits as people read them: the finding, then the levels side by side for each term."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from slopewise.analyses.each.apart import Apart
from slopewise.analyses.each.levels import MOST_IN_FULL
from slopewise.analyses.within.correlation.report import decimals_for
from slopewise.document.blocks import (
    Action,
    Block,
    Bullets,
    Document,
    Heading,
    Paragraph,
    Status,
    Strong,
    Table,
    Text,
)
from slopewise.document.numbers import ABSENT, fixed, number, p_equals, p_value
from slopewise.mentions import Mention
from slopewise.notes import counted, listing
from slopewise.numerics.distributions import chi_squared_upper
from slopewise.prose.finding import bare_finding, fits
from slopewise.prose.intervals import lopsided_estimate, lopsided_limits
from slopewise.prose.phrases import finding_paragraph
from slopewise.prose.tables import level_name, notes_section, sentence

# Each level's checked result, by its place. Empty if there are too many levels to check.
Checked = Mapping[int, Any]

_MOST_IN_A_SENTENCE = 4
_MOST_SIDE_BY_SIDE = 12
_MOST_TERMS = 30
_MOST_ON_SCREEN = 100
_FIRST_FEW = 10
_THE_REST = f"{Mention('json')} has all of every level's results, as do the tables in Python."
_CLEAR = Status("No problem found", "good")
_TOO_FEW = Status("Too few rows to tell", "plain")


def each_document(apart: Apart, checked: Checked | None) -> Document:
    blocks = [
        lead_block(apart, checked),
        *estimate_blocks(apart, _MOST_ON_SCREEN),
        *later_blocks(apart, checked),
        *notes_section(apart.notes),
    ]
    return Document(apart.title, blocks)


def lead_block(apart: Apart, checked: Checked | None) -> Paragraph:
    warning = check_headline(checked)
    return finding_paragraph(finding(apart, warning), warning)


def finding(apart: Apart, warning: str = "") -> str:
    """The fullest wording that leaves room for the `warning`."""
    ending = [difference_text(apart, apart.lead, "is")]
    alpha, others = 1 - apart.request.level, [k for k in apart.labels if k != apart.lead]
    differing = [
        k for k in others if (p := apart.p_same(k)) is not None and p * len(others) < alpha
    ]
    if differing and apart.request.command == "curve":
        ending.append(f"There is evidence of a difference in {listing(differing, most=3)}.")
    if failed := len(apart.failures):
        ending.append(f"{counted(failed, 'level')} could not be fitted.")
    wordings = [" ".join(filter(None, [text, *ending])) for text in estimate_texts(apart, "is")]
    wordings.append(" ".join(ending).strip() or wordings[-1])
    return next((text for text in wordings if fits(text, warning)), wordings[-1])


def estimate_texts(apart: Apart, verb: str) -> Iterator[str]:
    """The leading term's estimates, from the fullest wording to the briefest."""
    table = apart.of_label(apart.lead).drop_nulls("estimate").sort("estimate", maintain_order=True)
    subject, interval = apart.kind.subject_of(apart.lead), level_name(apart.request.level)
    lead = f"By {apart.unit}, {subject}"
    if table.is_empty():
        yield f"No level has an estimate of {subject}."
        return
    if table.height <= _MOST_IN_A_SENTENCE:
        rows = apart.of_label(apart.lead).drop_nulls("estimate").to_dicts()
        parts = [
            f"{_value(row)} ({'' if at else f'{interval} '}{_limits(row)}) for {row['level']}"
            for at, row in enumerate(rows)
        ]
        if all(_limits(row) != ABSENT for row in rows):
            yield f"{lead} {verb} {listing(parts)}."
        yield f"{lead} {verb} " + listing(f"{_value(row)} for {row['level']}" for row in rows) + "."
    if table.height > 1:
        low, high = table.row(0, named=True), table.row(-1, named=True)
        runs, middle = "runs" if verb == "is" else "ran", number(table["estimate"].median(), 3)  # type: ignore[arg-type]
        over = f"Over {table.height:,} levels of {apart.unit}, {subject} {runs} from"
        yield (
            f"{over} {_value(low)} (for {low['level']}) to {_value(high)} (for {high['level']}), "
            f"with median {middle}."
        )
        yield f"{over} {_value(low)} to {_value(high)}."


def difference_text(apart: Apart, label: str, verb: str) -> str:
    if (p := apart.p_same(label)) is None:
        return ""
    evidence = "evidence" if p < 1 - apart.request.level else "no clear evidence"
    subject, differs = apart.kind.subject_of(label), "differs" if verb == "is" else "differed"
    return f"There {verb} {evidence} that {subject} {differs} by {apart.unit} ({p_equals(p)})."


def check_headline(checked: Checked | None) -> str:
    count = sum(bool(problems_of(one)) for one in (checked or {}).values())
    return f"The checks found a problem in {counted(count, 'level')}: see below." if count else ""


def problems_of(result: Any) -> list[str]:
    verdicts = getattr(result, "verdicts", {}).items()
    return [name.replace("_", " ") for name, verdict in verdicts if verdict == "problem"]


def estimate_blocks(apart: Apart, most_listed: int) -> Iterator[Block]:
    if len(apart.places) <= _MOST_SIDE_BY_SIDE:
        yield _side_by_side(apart)
    else:
        yield _summary(apart)
        yield _list(apart, most_listed)
    if apart.same.tests.height:
        yield _tests(apart)
    else:
        yield Paragraph(apart.same.method)
        yield from [apart.same.remedy] if apart.same.remedy else []
    if apart.models is not None and len(apart.places) <= _MOST_SIDE_BY_SIDE:
        yield _models(apart, apart.by_level(apart.models()))


def later_blocks(apart: Apart, checked: Checked | None) -> Iterator[Block]:
    """The checks, and the answers to any questions."""
    if checked is not None:
        yield Heading("Checks", key="checks")
        yield from _check_blocks(apart, checked)
    if apart.request.questions():
        shown = apart.levels.fitted(apart.places[:MOST_IN_FULL])
        for place, result in shown.items():
            yield Heading(f"For {apart.unit} {apart.levels.labels[place]}")
            yield from _answers(result)
        if len(apart.places) > len(shown):
            yield Paragraph(f"These are the first {len(shown)}. {_THE_REST}")


def _answers(result: Any) -> Iterator[Block]:
    from slopewise.analyses.curve import screen as curve
    from slopewise.analyses.curve.result import CurveFit
    from slopewise.analyses.linear.wording import questions as line

    if isinstance(result, CurveFit):
        yield from (Paragraph(result.finding), *curve.asked_blocks(result.answers))
    else:
        yield Paragraph(bare_finding(result.answers.general))
        yield from line.asked_blocks(result.answers)


def _value(row: Mapping[str, Any]) -> str:
    if row["estimate"] is None:
        return ABSENT
    if "x" in row:  # a correlation
        return fixed(row["estimate"], decimals_for(row))
    return lopsided_estimate(row["estimate"], row["conf_low"], row["conf_high"])


def _limits(row: Mapping[str, Any]) -> str:
    ends = row["conf_low"], row["conf_high"]
    if row["estimate"] is None or (ends == (None, None) and not row.get("std_error")):
        return ABSENT
    if "x" in row:
        return " to ".join(fixed(end, decimals_for(row)) for end in ends)
    return ABSENT if ends[0] == ends[1] is not None else lopsided_limits(row["estimate"], *ends)


def _header(apart: Apart, first: str) -> list[str]:
    tested = ["p"] if apart.kind.tests_zero else []
    return [first, "n", "Estimate", level_name(apart.request.level), *tested]


def _cells(apart: Apart, row: Mapping[str, Any]) -> list[str]:
    tested = [p_value(row["p_value"])] if apart.kind.tests_zero else []
    return [f"{row['n']:,}", _value(row), _limits(row), *tested]


def _side_by_side(apart: Apart) -> Table:
    header, rows = _header(apart, f"{apart.kind.term}, by {apart.unit}"), list[list[Text]]()
    for label in apart.labels[:_MOST_TERMS]:
        rows.append([Strong(label), *[""] * len(header[1:])])
        own = apart.of_label(label).to_dicts()
        rows += [[f"  {row['level']}", *_cells(apart, row)] for row in own]
    remarks = []
    if apart.kind.tests_zero:
        remarks.append("A p is for that level alone, and says nothing of how the levels differ.")
    if len(apart.labels) > _MOST_TERMS:
        remarks.append(f"These are the first {_MOST_TERMS} of {len(apart.labels):,} terms.")
    caption = f"Estimates for each level of {apart.unit}"
    return Table(
        header, rows, "l" + "r" * len(header[1:]), caption, None, " ".join(remarks) or None
    )


def _summary(apart: Apart) -> Table:
    rows = []
    for label in apart.labels[:_MOST_TERMS]:
        values = apart.of_label(label)["estimate"].drop_nulls()
        shares = (0, 0.25, 0.5, 0.75, 1)
        cells = (number(values.quantile(share, "linear"), 3) for share in shares)
        rows.append([label, f"{len(values):,}", *cells])
    return Table(
        [apart.kind.term, "Levels", "Least", "25%", "Median", "75%", "Greatest"],
        rows,
        "lrrrrrr",
        f"How the estimates are spread over the levels of {apart.unit}",
        footnote="Estimates spread more widely than the true values, since each has its own error.",
    )


def _list(apart: Apart, most: int) -> Table:
    table, header = apart.of_label(apart.lead), _header(apart, apart.unit)
    shown = table if table.height <= most else table.head(_FIRST_FEW)
    rows = [[row["level"], *_cells(apart, row)] for row in shown.to_dicts()]
    subject = apart.kind.subject_of(apart.lead)
    caption = sentence(subject) if subject != apart.lead else subject
    footnote = _THE_REST
    if shown.height < table.height:
        footnote = f"These are the first {shown.height} of {table.height:,} levels. {footnote}"
    return Table(header, rows, "l" + "r" * len(header[1:]), caption, footnote=footnote)


def _tests(apart: Apart) -> Table:
    tests = sorted(apart.tests.items(), key=lambda item: item[0] != apart.lead)[:_MOST_TERMS]
    is_f = apart.same.tests["df_residual"][0] is not None
    rows = [
        [
            label,
            fixed(test["statistic"], 2),
            f"{test['df']:,} and {test['df_residual']:,}" if is_f else f"{test['df']:,}",
            p_value(test["p_value"]),
        ]
        for label, test in tests
    ]
    header = [apart.kind.term, "F" if is_f else "χ²", "df", "p"]
    caption = f"Tests that the levels of {apart.unit} share the same value"
    footnote = f"Each is {apart.same.method}."
    return Table(header, rows, "lrrr", caption, footnote=footnote + _unequal_spread(apart))


def _unequal_spread(apart: Apart) -> str:
    """It takes Bartlett's test, and a ratio between the 10th and 90th centiles that matters."""
    if apart.models is None:
        return ""
    models = apart.models().filter(pl.col("sigma") > 0)
    sigma, df = models["sigma"].to_numpy(), models["df_residual"].to_numpy()
    squares = df @ np.log(np.average(sigma**2, weights=df) / sigma**2)
    squares /= 1 + ((1 / df).sum() - 1 / df.sum()) / (3 * max(len(df) - 1, 1))
    low, high = np.quantile(sigma, [0.1, 0.9], method="inverted_cdf")
    if chi_squared_upper(squares, len(df) - 1) < 0.01 and high > 1.5 * low:
        return " Here they differ, so it is only a rough guide."
    return ""


def _models(apart: Apart, models: pl.DataFrame) -> Table:
    shares = ["R²"] if "r_squared" in models.columns else []
    rows = [
        [row["level"], f"{row['n']:,}", number(row["sigma"], 3), f"{row['df_residual']:,}"]
        + [fixed(row["r_squared"], 3) for _ in shares]
        for row in models.to_dicts()
    ]
    header = [apart.unit, "n", "Residual SD", "df", *shares]
    return Table(header, rows, "l" + "r" * len(header[1:]), "How closely each fits")


def _check_blocks(apart: Apart, checked: Checked) -> Iterator[Block]:
    if not checked:
        yield Paragraph(
            f"With over {MOST_IN_FULL} levels the fits are not checked. To check one, choose it "
            f"with {Mention('where')} in place of {Mention('each')}."
        )
        return
    labels, by_verdict = apart.levels.labels, {_CLEAR: list[str](), _TOO_FEW: list[str]()}
    troubled = {place: found for place, one in checked.items() if (found := problems_of(one))}
    for place in sorted(checked.keys() - troubled.keys()):
        verdicts = getattr(checked[place], "verdicts", {})
        unknown = [k for k, v in verdicts.items() if v == "cannot tell" and k != "independence"]
        by_verdict[_TOO_FEW if unknown else _CLEAR].append(labels[place])
    items: list[Text] = [
        (Status("Problem", "bad"), f" for {labels[place]}: {listing(found)}.")
        for place, found in troubled.items()
    ]
    items += [(status, f" for {listing(some)}.") for status, some in by_verdict.items() if some]
    yield Bullets(items)
    if troubled:
        yield Paragraph("A level's own page says whether a problem matters, and what to do:")
        yield Action.of(apart.levels.request(min(troubled)))
