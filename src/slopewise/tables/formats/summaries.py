"""Rows of totals, means and the like among a table's rows.

A row is skipped only on the evidence of its numbers. How much it takes depends on the row's look:
'Median' below P01 to P30 needs little, and a row of bare numbers a great deal. Where the evidence
falls short, the user is asked.
"""

import re
from dataclasses import dataclass
from math import prod

import numpy as np
import polars as pl

from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.tables.formats.agreement import DEVIATION, MEAN, MEDIAN, SUM, Agreement, Columns
from slopewise.tables.formats.body import Body, Look

_FEWEST_ROWS = 3
_MOST_AT_FOOT: dict[Look, int] = {"apart": 20, "unsure": 8, "alike": 3}
_MOST_IN_A_GROUP = 4
_MOST_GROUPS_PROVEN = 200
# The chance below which a row is skipped, and that below which the user is asked.
_FOR_SUMS = {"apart": (0.1, 1.0), "unsure": (1e-3, 0.02), "alike": (1e-4, 2e-3)}
_FOR_OTHERS = {"apart": (0.02, 1.0), "unsure": (1e-5, 3e-4), "alike": (0.0, 1e-6)}
# A label that names a statistic only raises a doubt, or settles one that the numbers have raised.
_WORDS = {
    SUM: r"(?:sub)?total\w?|totaal|sum|summe|suma|somme|gesamt|(?-i:All)|overall|итого|合计|合計",
    MEAN: "means?|averages?|avg|overall|mittelwert|moyenne|promedio|gemiddelde",
    MEDIAN: r"m[eé]dian\w?",
    DEVIATION: r"s\.?d|st(?:an)?d\w*",
    "standard error": r"s\.?e|sem|error",
    "minimum": "min|minimum",
}
# A word that appears once among recurring categories is itself a reason to ask.
_FOR_NEW_CATEGORY = 0.01


@dataclass(frozen=True)
class Verdict:
    """`statistic` is what the row holds, if known. Unless that is `sure`, the user is asked."""

    statistic: str | None
    sure: bool


def find_summaries(body: Body) -> dict[int, Verdict]:
    """By their places in the body."""
    if len(body) <= _FEWEST_ROWS or "value" not in body.kinds:
        return {}
    with np.errstate(all="ignore"):
        labels = _Labels(body)
        found = _subtotals(body, labels, upward=False) or _subtotals(body, labels, upward=True)
        rest = np.ones(len(body), bool)
        rest[list(found)] = False
        found |= _at_foot(body, np.flatnonzero(rest).tolist())
        rest[list(found)] = False
        return found | _elsewhere(body, rest)


def suspects(body: Body, closely: bool) -> list[int]:
    """The rows that may be summaries, when the body holds only the two ends of a long table.

    To look `closely` is to suspect a last row that is at all unlike the others.
    """
    if len(body) <= _FEWEST_ROWS or "value" not in body.kinds:
        return []
    foot = range(max(1, len(body) - _MOST_AT_FOOT["unsure"]), len(body))
    with np.errstate(all="ignore"):
        others = Columns(body.numbers[1 : max(foot.start, 2)])

        def is_suspect(place: int) -> bool:
            look = body.look(place)
            if look == "apart" or others.exceeds_sum(body.written(place)):
                return True
            is_odd_last = closely and look == "unsure" and place == len(body) - 1
            return is_odd_last or _is_suggestive(body.label(place))

        subtotals = _subtotals(body, _Labels(body), upward=False)
        return sorted({*subtotals, *filter(is_suspect, (0, *foot))})


def _names(label: str, *statistics: str) -> bool:
    words = "|".join(_WORDS[statistic] for statistic in statistics if statistic in _WORDS)
    return bool(words and label and re.search(rf"(?i)\b(?:{words})\b", label[:80]))


def _is_suggestive(label: str) -> bool:
    return _names(label, SUM, MEAN, MEDIAN)


def _verdict(
    body: Body, place: int, others: Columns, agreement: Agreement | None, company: float = 1
) -> Verdict | None:
    """`company` is the chance that the rows below agree with statistics too, if they all do."""
    look, row, label = body.look(place), body.written(place), body.label(place)
    if not row.filled.any():
        return None
    is_named = _is_suggestive(label) and (look == "apart" or body.has_names)
    if agreement and (look != "alike" or agreement.complete):
        statistic, chance = agreement.statistic, agreement.chance * company
        skip_below, ask_below = (_FOR_SUMS if statistic == SUM else _FOR_OTHERS)[look]
        if is_named and statistic in (SUM, MEAN, MEDIAN):
            return Verdict(statistic, sure=True)
        if label and not body.has_names and statistic in (SUM, MEAN, MEDIAN, DEVIATION):
            ask_below = max(ask_below, _FOR_NEW_CATEGORY)
        if chance <= ask_below or _names(label, statistic):
            is_borne_out = look != "alike" or agreement.columns > 1
            return Verdict(statistic, sure=chance < skip_below and is_borne_out)
    if look == "alike":
        return None
    miss = others.distance_from_sum(row, look == "apart")
    if miss <= (0.1 if look == "apart" or is_named else 0.01):
        return Verdict(SUM, sure=look == "apart" and miss <= 0.005)
    if is_named and (look == "apart" or others.is_central(row)):
        return Verdict(None, sure=False)
    return None


def _at_foot(body: Body, places: list[int]) -> dict[int, Verdict]:
    """The last rows, each judged by all that come before them."""
    if len(places) <= _FEWEST_ROWS:
        return {}
    most = min(_MOST_AT_FOOT[body.look(places[-1])], len(places) - _FEWEST_ROWS)
    best: dict[int, Verdict] = {}
    best_score = (0, 0)
    for size in range(1, most + 1):
        foot = places[-size:]
        if size > _MOST_AT_FOOT["alike"] and body.look(foot[0]) == "alike":
            break
        verdicts = _judged_together(body, foot, Columns(body.numbers[places[:-size]]))
        score = (sum(v.sure for v in verdicts.values()), len(verdicts))
        if score > best_score:
            best, best_score = verdicts, score
    if not best:
        return best
    # Beside summaries, an odd row is more likely some other statistic than data.
    start = places.index(min(best))
    while start > _FEWEST_ROWS and body.look(places[start - 1]) == "apart":
        start -= 1
    odd = [place for place in places[start:] if body.look(place) != "alike"]
    is_caption = {
        place: sum(map(bool, body.row(place))) == 1 and bool(body.label(place)) for place in odd
    }
    return {p: Verdict(None, sure=is_caption[p] and best_score[0] > 0) for p in odd} | best


def _judged_together(body: Body, foot: list[int], others: Columns) -> dict[int, Verdict]:
    agreements = [others.agreement(body.written(p), body.look(p) == "apart") for p in foot]
    all_agree = None not in agreements
    verdicts: dict[int, Verdict] = {}
    for at, (place, agreement) in enumerate(zip(foot, agreements, strict=True)):
        look = body.look(place)
        if agreement and look != "alike" and any(v.sure for v in verdicts.values()):
            verdicts[place] = Verdict(agreement.statistic, sure=True)
            continue
        # Data below a row speaks against it, unless its agreement is beyond doubt.
        is_plain = look == "apart" or (agreement and agreement.chance < 1e-7)
        if at == len(foot) - 1 or all_agree or is_plain or _names(body.label(place), *_WORDS):
            # Only these statistics would change if the row were data after all.
            telling = (
                a for a in agreements[at + 1 :] if a and a.statistic in (SUM, MEAN, DEVIATION)
            )
            below = {a.statistic: a.chance for a in telling if all_agree}
            below.pop(agreement.statistic if agreement else "", None)
            if verdict := _verdict(body, place, others, agreement, prod(below.values())):
                verdicts[place] = verdict
    return verdicts


def _elsewhere(body: Body, rest: Flags) -> dict[int, Verdict]:
    """A summary that comes first, or a total that sorting or later rows have left in the middle."""
    places = np.flatnonzero(rest)
    if len(places) <= _FEWEST_ROWS + 1:
        return {}
    numbers = np.nan_to_num(body.numbers[places])
    running = np.cumsum(numbers, axis=0)

    def adding_up_to(totals: Floats) -> list[int]:
        agrees = (abs(2 * numbers - totals) <= 2e-3 * abs(numbers)) & (numbers != 0)
        most = 2 * agrees.sum(axis=1) >= np.maximum(1, np.count_nonzero(numbers, axis=1))
        return np.flatnonzero(most[:-1]).tolist()

    trials = [(at, np.delete(places, at)) for at in {0, *adding_up_to(running[-1])[:3]}]
    late = [at for at in adding_up_to(running) if at >= _FEWEST_ROWS]
    trials += [(at, places[:at]) for at in late[:3]]
    for at, rows in trials:
        place = int(places[at])
        look = body.look(place)
        if look == "alike" and not (body.numbers[place] > 0).sum() > 1:
            continue
        others = Columns(body.numbers[rows])
        agreement = others.agreement(body.written(place), look == "apart")
        # Every row had its turn to agree, and a first row such as 'Blank' is often unlike the rest.
        is_strong = agreement and agreement.chance * (len(places) if at else 10) < 0.02
        if (is_strong or _is_suggestive(body.label(place))) and (
            verdict := _verdict(body, place, others, agreement)
        ):
            return {place: verdict}
    return {}


class _Labels:
    """Finds the rows that share a word. Each column is searched once for each word."""

    def __init__(self, body: Body) -> None:
        self._columns = body.labels
        self._spread: dict[tuple[int, str], Flags | None] = {}

    def rows_like(self, place: int) -> Flags | None:
        """The fewest rows, spread through the table, that share a word or a blank with this one."""
        found = (
            self._holding(at, word)
            for at, cells in enumerate(self._columns)
            for word in _key_words(cells[place])
        )
        return min((rows for rows in found if rows is not None), key=np.count_nonzero, default=None)

    def _holding(self, at: int, word: str) -> Flags | None:
        if (at, word) not in self._spread:
            cells = self._columns[at]
            lowered = pl.first().str.to_lowercase()
            holds = lowered.str.contains(word, literal=True) if word else pl.first() == ""
            rows = cells.to_frame().select(holds).to_series().to_numpy()
            self._spread[at, word] = rows if _is_spread(np.flatnonzero(rows), len(rows)) else None
        return self._spread[at, word]


def _key_words(cell: str) -> list[str]:
    words = re.findall(r"[^\W\d_]{2,}", cell[:80].lower())
    return [*words[:2], *words[-1:]] if cell else [""]


def _subtotals(body: Body, labels: _Labels, upward: bool) -> dict[int, Verdict]:
    """Summaries below each group of rows, or `upward` above it. They share a word, or a blank."""
    order = np.arange(len(body))[::-1] if upward else np.arange(len(body))
    marked = np.zeros(len(body), bool)
    best: dict[int, Verdict] = {}
    for place in order[::-1][: _MOST_IN_A_GROUP + 1].tolist():
        if marked[place]:
            continue
        like = labels.rows_like(place)
        if like is None and place != order[-1]:
            break
        marked[place] = True  # the very last may be a grand total, with a label of its own
        if like is not None:
            marked |= like
            best = _proven_subtotals(body, order, marked[order]) or best
    return best


def _is_spread(places: Indexes, height: int) -> bool:
    apart = np.count_nonzero(np.diff(places) > 2)
    return bool(2 * len(places) <= height and apart >= max(1, (len(places) - 1) / 2))


def _proven_subtotals(body: Body, order: Indexes, marked: Flags) -> dict[int, Verdict]:
    """The marked rows, if nearly each is a statistic of the unmarked rows just before it."""
    at = np.flatnonzero(marked)
    is_first = np.diff(at, prepend=-2) > 1
    stops, starts = at[is_first], np.append(0, at[np.append(is_first[1:], False)] + 1)
    groups = np.cumsum(is_first) - 1
    sizes = np.bincount(groups)[:-1]  # the last group may have grand totals too
    if not len(sizes) or sizes.max() > _MOST_IN_A_GROUP:
        return {}
    everything: Columns | None = None
    seen = set()
    found: dict[int, Agreement | None] = {}
    for group, position in list(zip(groups, at, strict=True))[::-1][:_MOST_GROUPS_PROVEN]:
        place, rows = int(order[position]), order[starts[group] : stops[group]]
        if not len(rows):
            return {}
        row = body.written(place)
        found[place] = Columns(body.numbers[rows]).agreement(row, set_apart=True)
        is_grand = False
        if group == groups[-1] and position > stops[group]:
            everything = everything or Columns(body.numbers[order[~marked]])
            if overall := everything.agreement(row, set_apart=True):
                found[place], is_grand = overall, True
        if (agreement := found[place]) and (group, agreement.statistic, is_grand) in seen:
            found[place] = None  # a group has each statistic once
        elif agreement:
            seen.add((group, agreement.statistic, is_grand))
        proofs = [one for one in found.values() if one and one.chance < 0.3]
        if len(found) - len(proofs) > 1 + len(found) // 4:
            return {}
    chance = _chance_of_usual(proofs, len(set(groups[-_MOST_GROUPS_PROVEN:].tolist())))
    is_named = all(any(map(_is_suggestive, body.row(p)[:9])) for p in list(found)[:2])
    if chance > (0.02 if is_named else 1e-5):
        return {}
    unproven = Verdict(None, sure=len(proofs) == len(found))
    verdicts = {p: Verdict(one.statistic, sure=True) for p, one in found.items() if one}
    return dict.fromkeys(order[at].tolist(), unproven) | verdicts


def _chance_of_usual(proofs: list[Agreement], groups: int) -> float:
    """That of nearly every group having its sum, or its mean, or its median, by accident."""
    firm = [one for one in proofs if one.complete or one.statistic == SUM]
    each = ([one.chance for one in firm if one.statistic == name] for name in (SUM, MEAN, MEDIAN))
    return min(prod(chances) if len(chances) >= max(2, 0.75 * groups) else 1 for chances in each)
