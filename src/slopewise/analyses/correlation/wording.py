"""What correlations say, in plain English: association, never cause."""

import math
from collections.abc import Iterator

import numpy as np

from slopewise.analyses.correlation.columns import Columns
from slopewise.analyses.correlation.correlating import Correlated
from slopewise.analyses.correlation.doubts import Curved, DecidingRow, doubts
from slopewise.analyses.correlation.request import CorrRequest
from slopewise.document.numbers import ABSENT, brief, fixed, p_equals, percent
from slopewise.mentions import Mention
from slopewise.notes import counted, listing
from slopewise.numerics.arrays import Indexes
from slopewise.prose.finding import fits
from slopewise.prose.labels import label
from slopewise.prose.survey import survey_sentence
from slopewise.prose.tables import level_name, sentence

SYMBOLS = {"pearson": "r", "spearman": "ρ", "kendall": "τ"}
_MOST_IN_A_PAPER = 3


def coefficient(value: float, decimals: int = 3) -> str:
    """With more places where rounding would pass 0.9996 off as 1."""
    if 0 < (short := 1 - abs(value)) < 10**-decimals:
        decimals = math.ceil(-math.log10(short))
    return fixed(value, decimals)


def limits(low: float, high: float, decimals: int = 3) -> str:
    if math.isnan(low):
        return ABSENT
    if min(abs(low), abs(high)) < 0.005:  # or a limit of 0.00 would hide which side it is on
        decimals = 3
    return f"{coefficient(low, decimals)} to {coefficient(high, decimals)}"


def interval_name(correlated: Correlated) -> str:
    return (
        f"{'one-sided ' if correlated.request.side else ''}{level_name(correlated.request.level)}"
    )


def against(correlated: Correlated, past: bool = False) -> str:
    """'is above 0', 'differs from 0.5'"""
    request = correlated.request
    verb = {0: f"{_differs(past)} from", 1: f"{_is(past)} above", -1: f"{_is(past)} below"}
    return f"{verb[request.side]} {brief(request.rho)}"


def _is(past: bool) -> str:
    return "was" if past else "is"


def _differs(past: bool) -> str:
    return "differed" if past else "differs"


def kind(correlated: Correlated) -> str:
    """'partial Spearman correlation'"""
    request = correlated.request
    plural = "s" if len(correlated.pairs.n) > 1 else ""
    return f"{'partial ' if request.adjust else ''}{request.method.title()} correlation{plural}"


def labels(correlated: Correlated) -> list[str]:
    return [label(node, correlated.naming) for node in correlated.nodes]


def group_label(correlated: Correlated) -> str:
    by = correlated.columns.by if correlated.columns else None
    return label(by, correlated.naming) if by else "group"


def group_phrase(correlated: Correlated, group: int) -> str:
    """'smoking = yes'"""
    level = correlated.groups[group]
    return f"{group_label(correlated)} = {level}" if correlated.columns else level


def adjustments(columns: Columns | None) -> str:
    if columns is None or columns.adjustment is None:
        return ""
    names = (label(node, columns.naming) for node in columns.adjustment.variables)
    return listing(dict.fromkeys(names), most=30)


def adjusted_for(columns: Columns) -> str:
    """A clause, if there are adjustments."""
    return f", adjusted for {held}" if (held := adjustments(columns)) else ""


def data_sentences(request: CorrRequest, columns: Columns) -> Iterator[str]:
    """For Methods: how the columns were made, and the rows chosen and weighted."""
    from slopewise.prose.methods import selection_sentences, weights_sentences

    yield from selection_sentences(request, columns.mask.selection, columns.naming)
    yield from weights_sentences(columns.mask.weighting, columns.naming)
    if columns.survey:
        yield survey_sentence(columns.survey, columns.naming)


def pair_phrase(correlated: Correlated, at: int) -> str:
    pairs, nodes = correlated.pairs, correlated.nodes
    return " and ".join(label(nodes[v], correlated.naming) for v in (pairs.x[at], pairs.y[at]))


def strongest(correlated: Correlated) -> Indexes:
    """The pairs, from the largest correlation in size down to those that have none."""
    return np.argsort(-abs(correlated.pairs.estimate), kind="stable")


def figures(correlated: Correlated, at: int, *, holm: bool = False, with_n: bool = False) -> str:
    """r = 0.90 (95% CI 0.11 to 0.99; p = 0.035)"""
    pairs, request = correlated.pairs, correlated.request
    if math.isnan(pairs.estimate[at]):
        return "no correlation can be worked out"
    details = []
    if not math.isnan(low := pairs.conf_low[at]):
        details.append(f"{interval_name(correlated)} {limits(low, pairs.conf_high[at], 2)}")
    if not math.isnan(p := (pairs.p_holm if holm else pairs.p_value)[at]):
        against = f" against {brief(request.rho)}" if request.rho and correlated.groups else ""
        details.append(("Holm-adjusted " if holm else "") + p_equals(p) + against)
    details += [f"n = {pairs.n[at]:,.0f}"] if with_n else []
    estimate = f"{SYMBOLS[request.method]} = {coefficient(pairs.estimate[at], 2)}"
    return f"{estimate} ({'; '.join(details)})" if details else estimate


def headline(correlated: Correlated) -> tuple[str, str]:
    """The Finding and any warning, less whatever detail would take them past four lines."""
    sentences, doubt = _sentences(correlated, past=False), warning(correlated)
    fullest, least = " ".join(sentences), " ".join(sentences[: 1 + (len(correlated.nodes) > 2)])
    gist = doubt and doubt.rpartition(": ")[0] + "."
    wordings = [(fullest, doubt), (least, doubt), (least, gist)]
    return next((one for one in wordings if fits(*one)), wordings[-1])


def for_a_paper(correlated: Correlated) -> str:
    return " ".join(_sentences(correlated, past=True))


def _sentences(correlated: Correlated, past: bool) -> list[str]:
    """Those in the `past` are for a paper, and spell out more pairs, each with its n."""
    if len(correlated.pairs.n) == 1:
        sentences = [_one_pair(correlated, past)]
    elif len(correlated.nodes) == 2:
        sentences = list(_one_pair_in_groups(correlated, past))
    else:
        sentences = list(_many_pairs(correlated, past))
    lead = f"Adjusted for {held}, " if (held := adjustments(correlated.columns)) else ""
    return list(map(sentence, [lead + sentences[0], *sentences[1:]]))


def warning(correlated: Correlated, past: bool = False) -> str:
    """To follow the finding, if one row or a curve makes its r. It reads the rows again."""
    found = next(doubts(correlated), None)
    if found is None:
        return ""
    where = ""
    if correlated.groups:
        where = f"for {group_phrase(correlated, correlated.pairs.group[found.at])}, "
    match found:
        case DecidingRow(_, row, r) if math.isnan(r):
            makes, varies = ("made", "varied") if past else ("makes", "varies")
            return f"But {where}row {row} alone {makes} r: without it, one variable never {varies}."
        case DecidingRow(_, row, r, p):
            without = f"r = {coefficient(round(r, 4), 2)} ({p_equals(p)})"
            turns = "turned" if past else "turns"
            return f"But {where}r {turns} on row {row}, an outlier: without it, {without}."
        case Curved(at, of, share):
            name, line = labels(correlated)[of], percent(correlated.pairs.estimate[at] ** 2)
            return (
                f"But {where}the relation {_is(past)} curved, which r misses: a curve "
                f"{'accounted' if past else 'accounts'} for {percent(share)} of the variation in "
                f"{name}, and a line for {line}."
            )


def _one_pair(correlated: Correlated, past: bool) -> str:
    request, (x, y) = correlated.request, labels(correlated)
    r, p = correlated.pairs.estimate[0], correlated.pairs.p_value[0]
    numbers, is_clear = figures(correlated, 0), p < 1 - request.level
    if math.isnan(p):
        return f"for {x} and {y}, {numbers}."
    if request.rho or (request.side and not is_clear):
        claim = f"the correlation of {x} and {y} {against(correlated, past)}"
        return f"{_evidence(is_clear, past)} that {claim}: {numbers}."
    if not is_clear:
        claim = f"{x} and {y} {'were' if past else 'are'} correlated"
        return f"{_evidence(is_clear, past)} that {claim}: {numbers}."
    way = "higher" if r > 0 else "lower"
    return f"higher {x} {'went' if past else 'goes'} with {way} {y}: {numbers}."


def _one_pair_in_groups(correlated: Correlated, past: bool) -> Iterator[str]:
    found, count = correlated.differences, len(correlated.groups)
    assert found is not None
    subject = f"the correlation of {pair_phrase(correlated, 0)}"
    if math.isnan(p := found.p_value[0]):
        cannot, have = ("could not", "had") if past else ("cannot", "have")
        yield f"{subject} {cannot} be compared between the groups, as too few {have} an interval."
    else:
        by = f"by {group_label(correlated)}" if correlated.columns else "between the groups"
        evidence = _evidence(p < 1 - correlated.request.level, past)
        yield f"{evidence} that {subject} {_differs(past)} {by} ({p_equals(p)})."
    for at in range(count if count <= 4 else 0):
        yield f"For {group_phrase(correlated, at)}, {figures(correlated, at, with_n=past)}."


def _many_pairs(correlated: Correlated, past: bool) -> Iterator[str]:
    pairs, request, alpha = correlated.pairs, correlated.request, 1 - correlated.request.level
    if tests := int((~np.isnan(pairs.p_holm)).sum()):
        clear = int((pairs.p_holm < alpha).sum())
        claim = f"differing from {brief(request.rho)}" if request.rho else "an association"
        claim = f"a value that {against(correlated, past)}" if request.side else claim
        yield (
            f"{_evidence(clear > 0, past)} of {claim} for {f'{clear:,}' if clear else 'any'} of "
            f"the {counted(tests, 'correlation')} tested, after Holm's adjustment."
        )
    first = strongest(correlated)[: _MOST_IN_A_PAPER if past else 1].tolist()
    phrases = [
        pair_phrase(correlated, at)
        + (f" for {group_phrase(correlated, pairs.group[at])}" if correlated.groups else "")
        + f", {figures(correlated, at, holm=True, with_n=past)}"
        for at in first
        if not math.isnan(pairs.estimate[at])
    ]
    verb = "were" if len(phrases) > 1 else _is(past)
    yield f"the strongest {verb} between {'; between '.join(phrases)}."
    found = correlated.differences
    if found and (compared := int((~np.isnan(found.p_holm)).sum())):
        differing = int((found.p_holm < alpha).sum())
        yield (
            f"{_evidence(differing > 0, past)} of a difference by {group_label(correlated)} for "
            f"{f'{differing:,}' if differing else 'any'} of the {counted(compared, 'pair')}."
        )


def _evidence(is_clear: bool, past: bool) -> str:
    return f"there {_is(past)} {'evidence' if is_clear else 'no clear evidence'}"


def disagreement(correlated: Correlated) -> str | None:
    """Why one pair's test and interval fall on different sides of the line, if they do."""
    pairs, request = correlated.pairs, correlated.request
    p, low, high = pairs.p_value[0], pairs.conf_low[0], pairs.conf_high[0]
    covers = low <= 0 <= high
    if len(pairs.n) > 1 or request.rho or math.isnan(p + low) or covers != (p < 1 - request.level):
        return None
    if request.method == "pearson":
        test = "The t test is exact for normal data"
    else:
        test = "The test uses how ranks behave when there is no association"
    return (
        f"The test gives {p_equals(p)}, yet the interval {'includes' if covers else 'excludes'} 0. "
        f"{test}, but the interval rests on Fisher's z, an approximation that is rough with few "
        f"pairs (here {pairs.n[0]:,.0f}). So near the boundary they can disagree. Go by the test "
        "for whether there is an association, and by the interval for how uncertain its size is."
    )


def remarks(correlated: Correlated, hints: bool) -> Iterator[str]:
    """What to keep in mind of this kind of coefficient. `hints` may mention options."""
    request, (x, y, *others) = correlated.request, labels(correlated)
    if reason := disagreement(correlated):
        yield reason
    if request.adjust:
        what = "each variable's ranks" if request.method == "spearman" else "each variable"
        yield (
            f"A partial correlation uses what is left of {what} after a regression on "
            f"{adjustments(correlated.columns)}."
        )
    elif request.method != "pearson":
        yield (
            f"{SYMBOLS[request.method]} uses only the order of the values. It measures any steady "
            "rise or fall, straight or curved, and an outlier has little pull on it."
        )
    if request.method == "pearson":
        yield (
            "r measures only straight-line association, and a curve or one outlier can give a high "
            "r. Look at the scatter plot"
            + (f", which {Mention('report')} draws." if hints else ".")
        )
    if correlated.line and not others:
        yield (
            f"Correlation takes both variables as random. If {x} was set by design, as doses are, "
            "r depends on the range chosen: report the slope."
        )
    if not others:
        yield f"None of this shows that {x} affects {y}, or the reverse."
