"""What a comparison of methods says. Whether they agree well enough is left to the reader."""

import math
from collections.abc import Iterator

from slopewise.analyses.agreement.comparing import Compared
from slopewise.analyses.agreement.limits import Limits
from slopewise.analyses.agreement.lines import MethodLine
from slopewise.analyses.correlation.wording import coefficient
from slopewise.document.numbers import ABSENT, brief, fixed, number
from slopewise.effects.estimates import Estimate, exists
from slopewise.formula.values import number_label
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.prose.labels import label, unit
from slopewise.prose.methods import closing_sentence, selection_sentences
from slopewise.prose.tables import level_name
from slopewise.prose.wording import with_unit

_WAYS = {1: "rises", -1: "falls"}
_VERDICTS = {
    (True, True): "evidence of both proportional and constant bias",
    (True, False): "evidence of proportional bias, but no clear evidence of constant bias",
    (False, True): "evidence of constant bias, but no clear evidence of proportional bias",
    (False, False): "no clear evidence of proportional or constant bias",
}


def names(compared: Compared) -> list[str]:
    return [label(node, compared.readings.naming) for node in compared.readings.mask.needed]


def units(compared: Compared) -> str:
    first, second = (unit(node, compared.readings.naming) for node in compared.readings.mask.needed)
    return first or second


def rounded(value: float, estimate: Estimate) -> str:
    """To two figures of the interval's width."""
    width = estimate.conf_high - estimate.conf_low
    if not 1e-9 < width < 1e12:
        return brief(value)
    return fixed(value, max(0, 1 - math.floor(math.log10(width / 2))))


def interval(estimate: Estimate, rounded_as: Estimate | None = None) -> str:
    if not exists(estimate.conf_low):
        return ABSENT
    ends = estimate.conf_low, estimate.conf_high
    return " to ".join(rounded(end, rounded_as or estimate) for end in ends)


def stated(compared: Compared, estimate: Estimate, units: str = "") -> str:
    """'2.1 l/min (95% CI −17.8 to 22.0)'"""
    value = with_unit(rounded(estimate.estimate, estimate), units)
    if not exists(estimate.conf_low) or estimate.std_error == 0:
        return value
    return f"{value} ({level_name(compared.request.level)} {interval(estimate)})"


def _span(compared: Compared, limits: Limits) -> str:
    """'−74 to 78 l/min'"""
    low, high = (rounded(one.estimate, one) for one in (limits.lower, limits.upper))
    return f"{low} to {with_unit(high, '' if compared.on_ratios else units(compared))}"


def finding(compared: Compared) -> str:
    (a, b), limits = names(compared), compared.limits()
    if compared.on_ratios:
        bias = f"On average, {b} reads {stated(compared, limits.bias)} times as high as {a}."
    else:
        bias = f"On average, {b} minus {a} is {stated(compared, limits.bias, units(compared))}."
    what = "ratio" if compared.on_ratios else "difference"
    if not limits.width:
        return f"{bias} The {what} is the same in every pair."
    return f"{bias} For 95% of pairs, expect a {what} from {_span(compared, limits)}."


def warning(compared: Compared) -> str:
    """What puts the limits in doubt, if anything does."""
    if (at := compared.stray) is not None:
        row = int(compared.readings.rows[at])
        return f"Without row {row}, the limits are {_span(compared, compared.limits(row))}."
    if compared.r <= 0:
        return "The readings do not rise together, so they may not measure the same thing."
    if compared.drift:
        what, way = "ratio" if compared.on_ratios else "difference", _WAYS[compared.drift]
        return f"But the {what} {way} with size, so no one pair of limits suits all readings."
    if compared.spread_grows and not compared.on_ratios:
        return "The spread grows with size, so these limits are too narrow for large readings."
    return ""


def _verdict(compared: Compared, line: MethodLine) -> str:
    """What a line says of proportional and constant bias, if it has intervals."""
    if not exists(line.slope.conf_low):
        return ""
    # An exact line's limits are off by rounding.
    proportional = not line.slope.conf_low - 1e-9 <= 1 <= line.slope.conf_high + 1e-9
    slack = 1e-9 * compared.readings.b.std()
    constant = not line.intercept.conf_low - slack <= 0 <= line.intercept.conf_high + slack
    return _VERDICTS[proportional, constant]


def line_verdicts(compared: Compared, in_full: bool) -> Iterator[str]:
    """`in_full` is for a paper's text, which has the figures too."""
    for name, line in compared.lines.items():
        verdict = _verdict(compared, line)
        if not exists(line.slope.estimate):
            yield f"There is no {name} line, as the readings do not rise together closely enough."
        elif in_full:
            ending = f": {verdict}" if verdict else ", with too few distinct points for intervals"
            yield (
                f"The {name} line had slope {stated(compared, line.slope)} and intercept "
                f"{stated(compared, line.intercept, units(compared))}{ending}."
            )
        else:
            yield f"{name}: {verdict or 'too few distinct points for intervals'}."


def advice_on_lines(compared: Compared) -> Iterator[str]:
    verdicts = {_verdict(compared, line) for line in compared.lines.values()} - {""}
    if len(verdicts) > 1:
        size = "" if compared.request.bias_at else f", which {Mention('bias_at')} gives"
        yield (
            "The verdicts differ, since a slope trades off against an intercept and stray pairs "
            f"pull Deming's line more. Go by the bias where decisions are made{size}."
        )


def readings_of_interest(compared: Compared) -> list[str]:
    return [with_unit(number_label(at), units(compared)) for at in compared.request.bias_at]


def remarks(compared: Compared) -> Iterator[str]:
    a, b = names(compared)
    yield (
        "Whether the limits are narrow enough is a clinical question, and no test can answer it. "
        "Decide beforehand what difference would matter."
    )
    yield (
        f"Pearson's r is {coefficient(compared.r)}, but a high r is not agreement: it would be "
        f"the same if {b} read twice as high. It also rises with the range of the people measured, "
        "as concordance and the ICC do."
    )
    yield f"Each row must be a different person or specimen. Neither {a} nor {b} is taken as true."


def notes(compared: Compared) -> Iterator[Note]:
    readings = compared.readings
    if (at := compared.stray) is not None:
        a, b = names(compared)
        yield Note(
            "stray_pair",
            f"In row {readings.rows[at]}, {a} is {brief(readings.a[at], 8)} and {b} is "
            f"{brief(readings.b[at], 8)}, which differ unlike any other pair. Check them. "
            f"If one is a mistake, correct it or add {Mention('exclude', int(readings.rows[at]))}.",
        )
    if published := compared.passing_bablok.published:
        yield Note(
            "intercept_widened",
            "For readings this near 0, Passing and Bablok's own interval for the intercept "
            f"({interval(published, compared.passing_bablok.intercept)}), which other programs "
            "print, can be too narrow. This one adds the error of the median residual.",
        )
    if compared.on_ratios and not compared.request.scale:
        yield Note(
            "ratio_scale",
            "The differences spread out as the readings grow, so the limits are on ratios. "
            f"{Mention('scale', 'difference')} keeps them on differences.",
        )


def methods(compared: Compared) -> Iterator[str]:
    readings, request, (a, b) = compared.readings, compared.request, names(compared)
    yield from selection_sentences(request, readings.mask.selection, readings.naming)
    yield (
        f"We compared {b} with {a} by the method of Bland and Altman, with 95% limits of agreement "
        "at 1.96 standard deviations either side of the mean difference."
    )
    if compared.on_ratios:
        why = "" if request.scale else ", because their spread grew with the size of the readings"
        yield f"Differences were taken between logarithms and are given as ratios{why}."
    variances = "equal error variances"
    if request.error_ratio != 1:
        variances = f"a ratio of error variances ({b} to {a}) of {number(request.error_ratio, 3)}"
    yield (
        "Constant and proportional bias were assessed by Passing–Bablok regression, and by Deming "
        f"regression with {variances} and jackknife standard errors."
    )
    if compared.passing_bablok.published:
        yield (
            "As the readings came near 0, the Passing–Bablok intercept's interval was widened to "
            "allow for the error of the median residual."
        )
    if request.bias_at:
        values = listing(readings_of_interest(compared), most=len(request.bias_at))
        yield f"The bias at {values} was estimated from the Deming line."
    yield (
        "We also calculated Lin's concordance coefficient and the two-way, single-measure "
        "intraclass correlation (ICC) for absolute agreement."
    )
    yield closing_sentence(request.level)


def results(compared: Compared) -> Iterator[str]:
    (a, b), dropped = names(compared), compared.readings.dropped
    lost = f", after leaving out {dropped:,} that lacked one" if dropped else ""
    least, most = (brief(end) for end in (compared.readings.a.min(), compared.readings.a.max()))
    yield (
        f"There were {compared.n:,} pairs of readings{lost}, with {a} from {least} to "
        f"{with_unit(most, units(compared))}."
    )
    suffix = "" if compared.on_ratios else units(compared)
    bias, lower, upper = (stated(compared, one, suffix) for one in compared.limits())
    what = f"mean difference, {b} minus {a},"
    if compared.on_ratios:
        what = f"geometric mean ratio of {b} to {a}"
    yield f"The {what} was {bias}. The limits of agreement were {lower} and {upper}."
    yield from filter(None, [warning(compared)])
    yield from line_verdicts(compared, in_full=True)
    if compared.request.bias_at and exists(compared.deming.slope.estimate):
        each = zip(compared.deming.biases, readings_of_interest(compared), strict=True)
        biases = [f"{stated(compared, bias, units(compared))} at {at}" for bias, at in each]
        yield f"By the Deming line, the bias was {listing(biases, most=len(biases))}."
    yield (
        f"Concordance was {stated(compared, compared.concordance)}, and the ICC "
        f"{stated(compared, compared.icc)}."
    )
