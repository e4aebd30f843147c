"""A paper's Results, in the past tense, as far as models share them."""

import math
from collections.abc import Iterator, Sequence

from slopewise.document.numbers import brief, p_equals
from slopewise.effects.answers import Answers
from slopewise.effects.associations import Association
from slopewise.effects.covariates import predictors_of
from slopewise.effects.estimates import Estimate, exists
from slopewise.effects.means import Means
from slopewise.effects.model import MeanModel, Sampled
from slopewise.effects.prediction import Predicted
from slopewise.formula.logarithms import before_log
from slopewise.formula.syntax import Node
from slopewise.notes import counted, listing
from slopewise.prose.effect_rows import unlogged
from slopewise.prose.intervals import matched, rounded_ends
from slopewise.prose.labels import unit
from slopewise.prose.meaning import (
    MOST_IN_A_SENTENCE,
    apart_sentences,
    effects_text,
    intercept_text,
    is_short,
    shape_sentences,
)
from slopewise.prose.phrases import MOST_LISTED, level_percent
from slopewise.prose.predictions import given_text
from slopewise.prose.tables import level_name, sentence
from slopewise.prose.wording import Wording, with_unit


def sample_sentence(fit: Sampled) -> str:
    """Every row is accounted for, in the order in which it left."""
    counting = fit.design.mask.selection.counting
    excluded = len(counting.excluded(fit.request.exclude))
    if excluded and counting.file_weight:  # such a row was any number of observations
        rest = _accounted_for(fit, 0)
        return f"Without the {counted(excluded, 'excluded row')}, {rest[0].lower()}{rest[1:]}"
    return _accounted_for(fit, excluded)


def _accounted_for(fit: Sampled, excluded: int) -> str:
    tally, lost = fit.tally, []
    if excluded:
        lost.append(f"{excluded:,} {'was' if excluded == 1 else 'were'} excluded")
    if tally.unchosen:
        lost.append(f"{tally.unchosen:,} did not meet the condition for inclusion")
    if tally.weightless:
        lost.append(
            f"{tally.weightless:,} had a {'count' if fit.request.counts else 'weight'} of 0"
        )
    if tally.dropped_rows:
        gaps = (f"{fit.design.naming.label(name)} in {n:,}" for name, n in tally.gaps.most_common())
        which = "" if fit.request.counts else f" ({listing(gaps, most=MOST_LISTED)})"
        if which and len(tally.gaps) == 1:
            which = f" of {fit.design.naming.label(next(iter(tally.gaps)))}"
        lost.append(f"{tally.dropped_rows:,} had missing values{which}")
    if not lost:
        complete = "" if fit.sample is None else ", with no missing values"
        complete = ", with any missing values imputed" if tally.imputations else complete
        return f"The analysis included {counted(fit.n, 'observation')}{complete}."
    total = tally.rows + excluded + tally.unchosen + tally.weightless + tally.dropped_rows
    if fit.request.counts:
        return f"Of {total:,} rows, {listing(lost)}, leaving {counted(fit.n, 'observation')}."
    return f"Of {total:,} observations, {listing(lost)}, leaving {fit.n:,} for analysis."


def association_sentences(words: Wording, found: Sequence[Association], lead: str) -> Iterator[str]:
    """`lead` opens the first sentence. An interaction's test is given once."""
    told: set[frozenset[Node]] = set()
    for one in found:
        partners = [node for node in (one.moderator, *one.averaged_over) if node]
        name, p, clauses = words.name(one.predictor.node), one.test.p_value, []
        link = f"effect of {name}" if one.randomised else f"association with {name}"
        if not one.test.df:
            clauses.append(f"the data could not tell {name} apart from the other predictors.")
        elif is_short(one):
            clauses.append(effects_text(words, one, "was"))
        if exists(p) and (not is_short(one) or one.test.df > 1):
            where = "; the table has the estimates" if one.effects and not is_short(one) else ""
            clauses.append(
                f"there was {words.evidence(p)} of an {link} overall ({p_equals(p)}{where})."
            )
        if one.bend and exists(p := one.bend.p_value):
            clauses.append(f"there was {words.evidence(p)} of non-linearity ({p_equals(p)}).")
        pair = frozenset([one.predictor.node, *partners])
        if one.interaction and exists(p := one.interaction.p_value) and pair not in told:
            told.add(pair)
            by = listing(map(words.name, partners))
            by = f"at least one of {by}" if len(partners) > 1 else by
            clauses.append(
                f"there was {words.evidence(p)} that the {link} differed by {by} ({p_equals(p)})."
            )
        for clause in clauses:
            yield sentence(lead + clause)
            lead = ""
        yield from shape_sentences(words, one, "was")
        yield from apart_sentences(words, one, "was")


def _mean_sentences(words: Wording, means: Means) -> Iterator[str]:
    name, mean = words.name(means.factor), words.mean.removeprefix("the ")
    if len(means.levels) > MOST_LISTED:
        yield f"The table has the adjusted {mean} at each level of {name}."
        return
    parts = []
    units = unit(before_log(words.design.terms.outcome), words.design.naming)
    for level, row in zip(means.levels, means.means.rows(), strict=True):
        value, low, high = unlogged(words, [row.estimate, row.conf_low, row.conf_high])
        shown = row._replace(estimate=value, conf_low=low, conf_high=high)
        parts.append(f"{estimate_phrase(words, shown, units)} for {level}")
    yield f"By {name}, the adjusted {mean} was {listing(parts, most=MOST_LISTED)}."


def _prediction_sentences(words: Wording, found: Predicted) -> Iterator[str]:
    """For each person that was described, in the outcome's own units."""
    design, given = words.design, found.table.columns[1 : found.table.columns.index("fit")]
    naming, subject = design.naming, words.mean.removeprefix("the ")
    units = unit(before_log(design.terms.outcome), naming)
    for row in found.table.drop_nulls("fit").head(MOST_IN_A_SENTENCE).iter_rows(named=True):
        keys = ("fit", "conf_low", "conf_high", "pred_low", "pred_high")
        values = unlogged(words, [math.nan if row[key] is None else row[key] for key in keys])
        value, low, high, least, most = matched(*values, error=5 * (values[2] - values[1]))
        spans = [f"{level_name(words.level)} {low} to {high}"] if exists(values[1]) else []
        if exists(values[3]) and not words.is_probability:
            spans.append(f"{level_percent(words.level)} prediction interval {least} to {most}")
        spans += ["an extrapolation"] if row["extrapolated"] else []
        person = (
            f"{naming.label(name)} = {with_unit(given_text(row[name]), naming.unit(name))}"
            for name in given
        )
        details = f" ({'; '.join(spans)})" if spans else ""
        yield (
            f"For {listing(person, most=MOST_LISTED)}, the predicted {subject} was "
            f"{with_unit(value, units)}{details}."
        )


def estimate_phrase(words: Wording, row: Estimate, units: str = "", tested: bool = False) -> str:
    """'3.2 kg (95% CI 2.9 to 3.5)'"""
    if math.isnan(row.estimate):
        return "not estimable"
    if not row.std_error > 0:
        return with_unit(brief(row.estimate), units)
    value, low, high = rounded_ends(row)
    test = f"; {p_equals(row.p_value)}" if tested else ""
    kind = "one-sided " if row.side else ""
    return f"{with_unit(value, units)} ({kind}{level_name(words.level)} {low} to {high}{test})"


def finding_sentences(answers: Answers[MeanModel]) -> Iterator[str]:
    """The sample, each association, and any adjusted means and predictions."""
    model, fit = answers.model, answers.model.fit
    words, exposure = Wording(fit.design, answers.request.level), answers.exposure
    yield sample_sentence(fit)
    if exposure and exposure.adjustments:
        others = listing(map(words.name, exposure.adjustments), most=MOST_LISTED)
        yield from association_sentences(words, [exposure.crude], "Before adjustment, ")
        yield from association_sentences(
            words, [exposure.adjusted], f"After adjustment for {others}, "
        )
    elif found := answers.associations:
        lead = "With the other predictors held fixed, " if found[1:] else ""
        yield from association_sentences(words, found[:MOST_LISTED], lead)
        if rest := len(predictors_of(fit)[MOST_LISTED:]):
            yield f"The table of coefficients has the other {counted(rest, 'predictor')}."
    else:
        yield intercept_text(model)
    if answers.means:
        yield from _mean_sentences(words, answers.means)
    if answers.prediction:
        yield from _prediction_sentences(words, answers.prediction)
