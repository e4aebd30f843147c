"""An assay's calibration: its tables, and its sentences for a Finding and for a paper."""

from collections.abc import Iterator
from typing import Any

from slopewise.document.blocks import Block, Heading, Paragraph, Table
from slopewise.document.numbers import ABSENT, brief, number, percent
from slopewise.effects.calibration import DETECTION, QUANTIFICATION, Calibration
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.formula.syntax import Name
from slopewise.mentions import Mention
from slopewise.notes import counted, listing
from slopewise.prose.intervals import lopsided_estimate, lopsided_limits
from slopewise.prose.labels import titled, unit
from slopewise.prose.phrases import MOST_LISTED
from slopewise.prose.predictions import MOST_ROWS
from slopewise.prose.tables import level_name, sentence
from slopewise.prose.wording import with_unit

# How far a standard may read from its nominal value, by ICH M10's rule for chromatography.
TOLERANCE = 0.15


def calibration_findings(found: Calibration) -> list[str]:
    """The one unknown, or else how many were read. The fuller wording adds the standards."""
    rows = found.unknowns.to_dicts() if found.unknowns is not None else []
    if len(rows) == 1:
        lead = _unknown_sentence(found, rows[0], "is")
    elif rows:
        read = sum(row["estimate"] is not None and not _remark(row) for row in rows)
        some = "none" if not read else "all" if read == len(rows) else f"{read:,}"
        lead = f"Of {len(rows):,} unknowns, {some} can be quantified within the standards' range."
    else:
        lead = _limits_sentence(found, "is")
    wordings = (f"{lead} {_recovery_sentence(found, 'read')}".strip(), lead)
    return [text for text in wordings if text]


def calibration_blocks(found: Calibration) -> Iterator[Block]:
    yield Heading("Calibration", 2, key="calibration")
    if found.unknowns is not None:
        yield _unknowns_table(found, found.unknowns.head(MOST_ROWS).to_dicts())
    yield _standards_table(found)
    if (
        max(found.standards.height, 0 if found.unknowns is None else found.unknowns.height)
        > MOST_ROWS
    ):
        yield Paragraph(f"Shown: the first {MOST_ROWS}. {Mention('json')} gives them all.")
    if limits := found.limits:
        yield Paragraph(
            f"{_limits_sentence(found, 'is')} These are {DETECTION} and {QUANTIFICATION} times "
            f"{_sd_name(found)} ({brief(limits.sd)}), over the slope ({brief(abs(limits.slope))}). "
            "Confirm them with samples near those amounts."
        )
    else:
        yield Paragraph(
            "There are no limits of detection and quantification here. They need a straight line, "
            "on untransformed scales, with a clear slope and some scatter."
        )


def calibration_methods(found: Calibration) -> Iterator[str]:
    yield (
        "Each standard's mean reading was read back off the fit, and its recovery was the amount "
        "found over its nominal amount."
    )
    if found.limits:
        yield (
            f"The limits of detection and quantification were {DETECTION} and {QUANTIFICATION} "
            f"times {_sd_name(found)}, divided by the slope (ICH Q2)."
        )
    if found.unknowns is not None:
        yield (
            f"Each unknown was read off the fit at the {_mean_name(found)} of its readings. Its "
            "interval was where the prediction band for a mean of that many readings held it, "
            "with the error estimated from the standards."
        )


def calibration_results(found: Calibration) -> Iterator[str]:
    yield from filter(
        None, [_recovery_sentence(found, "were read"), _limits_sentence(found, "was")]
    )
    rows = found.unknowns.to_dicts() if found.unknowns is not None else []
    yield from (_unknown_sentence(found, row, "was") for row in rows[:MOST_LISTED])
    if rest := len(rows[MOST_LISTED:]):
        yield f"The table has the other {counted(rest, 'unknown')}."


def _unknown_sentence(found: Calibration, row: dict[str, Any], verb: str) -> str:
    name = found.design.naming.label(found.trace.name)
    subject = f"In unknown {row['unknown']}, {name}"
    if row["estimate"] is None:
        return f"{subject} {verb} not readable from the fit."
    value, span = _estimate_cells(row)
    details = [f"{level_name(found.trace.model.level)} {span}"] if span != ABSENT else []
    details.append(counted(row["n"], "reading"))
    remark = f", which {verb} {remark}" if (remark := _remark(row)) else ""
    return f"{subject} {verb} {_amount(found, value)} ({'; '.join(details)}){remark}."


def _recovery_sentence(found: Calibration, verb: str) -> str:
    """Blanks have no recovery."""
    standards = found.standards.filter(found.standards["nominal"] > 0)
    shares, parts = standards["recovery"].drop_nulls().to_list(), []
    if shares:
        span = " to ".join(dict.fromkeys(percent(share) for share in (min(shares), max(shares))))
        parts.append(f"the standards {verb} back at {span} of their nominal amounts")
    if unread := standards.filter(standards["recovery"].is_null())["nominal"].to_list():
        parts.append(
            f"the fit gave no one amount for the standard at {listing(map(brief, unread), most=3)}"
        )
    return sentence(f"{', and '.join(parts)}.") if parts else ""


def _limits_sentence(found: Calibration, verb: str) -> str:
    if (limits := found.limits) is None:
        return ""
    lod, loq = (_amount(found, number(x, 3)) for x in (limits.detection, limits.quantification))
    return f"The limit of detection {verb} {lod}, and the limit of quantification {loq}."


def _unknowns_table(found: Calibration, rows: list[dict[str, Any]]) -> Table:
    header = ["Unknown", "n", _reading_name(found), found.design.naming.titled(found.trace.name)]
    header.append(level_name(found.trace.model.level))
    cells = [
        [
            row["unknown"],
            f"{row['n']:,}",
            number(row["reading"]),
            *_estimate_cells(row),
            _remark(row),
        ]
        for row in rows
    ]
    header += ["Remark"] if any(row[-1] for row in cells) else []
    return Table(
        header,
        [row[: len(header)] for row in cells],
        "lrrrrl"[: len(header)],
        "Unknowns",
        footnote="An interval allows for the error of the fit, and of the mean of n readings.",
    )


def _standards_table(found: Calibration) -> Table:
    rows, any_far = [], False
    for row in found.standards.head(MOST_ROWS).iter_rows(named=True):
        share = row["recovery"]
        is_far = share is not None and abs(share - 1) > TOLERANCE
        any_far |= is_far
        recovery = ABSENT if share is None else percent(share, 1) + ("*" if is_far else "")
        numbers = (number(row[name]) for name in ("reading", "found"))
        rows.append([brief(row["nominal"], 6), f"{row['n']:,}", *numbers, recovery])
    nominal = f"Nominal {found.design.naming.titled(found.trace.name)}"
    return Table(
        [nominal, "n", _reading_name(found), "Found", "Recovery"],
        rows,
        "rrrrr",
        "Standards, read back off the fit",
        footnote=f"* More than {percent(TOLERANCE)} from its nominal amount." if any_far else None,
    )


def _estimate_cells(row: dict[str, Any]) -> tuple[str, str]:
    if row["estimate"] is None:
        return "see the notes", ABSENT
    numbers = row["estimate"], row["conf_low"], row["conf_high"]
    has_limit = row["conf_low"] is not None or row["conf_high"] is not None
    return lopsided_estimate(*numbers), lopsided_limits(*numbers) if has_limit else ABSENT


def _remark(row: dict[str, Any]) -> str:
    if row["below"]:
        return f"below the limit of {row['below']}"
    return "outside the standards' range" if row["extrapolated"] else ""


def _amount(found: Calibration, shown: str) -> str:
    return with_unit(shown, unit(Name(found.trace.name), found.design.naming))


def _mean_name(found: Calibration) -> str:
    return "geometric mean" if logarithm(found.design.terms.outcome) else "mean"


def _reading_name(found: Calibration) -> str:
    design = found.design
    return sentence(
        f"{_mean_name(found)} {titled(before_log(design.terms.outcome), design.naming)}"
    )


def _sd_name(found: Calibration) -> str:
    where = " at the lowest standard" if found.design.has_precision_weights else ""
    return f"the residual SD{where}"
