"""A model's scores on new rows: the Finding, the table, and words for a paper."""

from collections.abc import Iterator

from slopewise.analyses.predict.scoring import Scored
from slopewise.document.blocks import Block, Paragraph, Table
from slopewise.document.numbers import ABSENT, brief, fixed, number, percent
from slopewise.effects.estimates import Estimate, exists
from slopewise.formula.syntax import Name
from slopewise.notes import counted, listing
from slopewise.prose.intervals import interval, matched, rounded_ends
from slopewise.prose.labels import label, titled, unit
from slopewise.prose.methods import SOFTWARE, selection_sentences, weights_sentences
from slopewise.prose.phrases import MOST_LISTED, level_percent
from slopewise.prose.tables import level_name
from slopewise.prose.wording import with_unit
from slopewise.request.base import Request

# Smaller departures go unremarked: of the slope from 1, or the mean error as a share of the RMSE.
_NOTABLE = 0.1


def title(scored: Scored) -> str:
    outcome = titled(scored.design.terms.outcome, scored.design.naming)
    return f"Predicted and observed {outcome} (n = {scored.n:,})"


def finding(scored: Scored) -> str:
    rmse = _amount(scored, brief(scored.rmse, 3))
    text = f"In these rows, the model's typical error (RMSE) is {rmse}"
    if scored.r_squared > 0:
        share = percent(scored.r_squared, 0 if 0.01 < scored.r_squared < 0.99 else 2)
        text += f", and it accounts for {share} of the variation"
    elif exists(scored.r_squared):
        text += ": it predicts no better than their own mean would"
    if faults := list(_faults(scored)):
        return f"{text}. Its predictions are {', and '.join(faults)}."
    if scored.calibration["calibration_slope"].std_error > 0 and not any(_departures(scored)):
        return f"{text}. There is no clear evidence that it is miscalibrated."
    return f"{text}."


def _departures(scored: Scored) -> tuple[bool, bool]:
    """Whether the mean error's interval excludes 0, and whether the slope's excludes 1."""
    bias, slope, _ = scored.calibration.values()
    return _excludes(bias, 0), _excludes(slope, 1)


def _excludes(row: Estimate, ideal: float) -> bool:
    return row.conf_low > ideal or row.conf_high < ideal


def _faults(scored: Scored) -> Iterator[str]:
    (bias, slope, _), (is_biased, is_tilted) = scored.calibration.values(), _departures(scored)
    if scored.r_squared > 1 - 1e-12:  # what is left is rounding
        return
    if is_biased and abs(bias.estimate) > _NOTABLE * scored.rmse:
        size = _amount(scored, brief(abs(bias.estimate), 3))
        yield f"{size} too {'low' if bias.estimate > 0 else 'high'} on average"
    if is_tilted and abs(slope.estimate - 1) > _NOTABLE:
        way = "too near the mean" if slope.estimate > 1 else "too extreme"
        way = "in the wrong direction" if slope.estimate < 0 else way
        yield f"{way} (calibration slope {fixed(slope.estimate, 2)})"


def score_blocks(scored: Scored) -> Iterator[Block]:
    def estimated(name: str, row: Estimate, ideal: str) -> list[str]:
        known = row.std_error > 0
        value = matched(row.estimate, error=row.std_error)[0] if known else number(row.estimate)
        return [name, value, interval(row), ideal]

    level, (bias, slope, intercept) = scored.scorer.level, scored.calibration.values()
    rows = [
        ["Root mean squared error (RMSE)", number(scored.rmse), ABSENT, "0"],
        ["Mean absolute error", number(scored.mae), ABSENT, "0"],
        ["R²", fixed(scored.r_squared, 3), ABSENT, "1"],
        estimated("Mean error", bias, "0"),
        estimated("Calibration slope", slope, "1"),
        estimated("Calibration intercept", intercept, "0"),
    ]
    if exists(scored.coverage):
        ideal = level_percent(level)
        rows.append([f"Inside the {ideal} PI", percent(scored.coverage, 1), ABSENT, ideal])
    yield Table(
        ["Measure", "Estimate", level_name(level), "Ideal"],
        rows,
        "lrrr",
        footnote="An error is observed minus predicted. The slope and intercept are those of the "
        "observed values' regression on the predicted. Intervals take the rows as independent.",
    )
    yield Paragraph(
        "These scores are a fair test only if the model was not fitted to any of these rows."
    )


def methods(scored: Scored, request: Request) -> Iterator[str]:
    design, naming = scored.design, scored.design.naming
    names = listing(map(naming.titled, design.predictors), most=MOST_LISTED)
    outcome = titled(design.terms.outcome, naming)
    yield (
        f"An equation that predicts {outcome}{f' from {names}' if names else ''} was applied to "
        "these data, with its coefficients unchanged."
    )
    yield from selection_sentences(request, scored.scorer.rows.mask.selection, naming)
    if scored.scorer.weighting:
        yield from weights_sentences(design.mask.weighting, naming)
    yield (
        "Its accuracy was measured by the root mean squared error (RMSE), and by R², as 1 minus "
        "the ratio of the squared errors to the squared deviations from these data's mean."
    )
    yield (
        "Calibration was assessed by the mean error (observed minus predicted), and by the slope "
        "and intercept of the linear regression of observed on predicted values."
    )
    yield SOFTWARE


def results(scored: Scored) -> Iterator[str]:
    outcome = label(scored.design.terms.outcome, scored.design.naming)
    lost = f", after {counted(scored.n_dropped, 'row')} could not be scored" * bool(
        scored.n_dropped
    )
    used = counted(scored.n, "observation")
    yield f"Predicted and observed {outcome} were compared in {used}{lost}."
    share = f" and R² was {fixed(scored.r_squared, 2)}" if exists(scored.r_squared) else ""
    yield f"The RMSE was {_amount(scored, brief(scored.rmse, 3))}{share}."
    bias, slope, intercept = scored.calibration.values()
    yield f"The mean error was {_phrase(scored, bias)}."
    if exists(slope.estimate):
        yield (
            f"The calibration slope was {_phrase(scored, slope, has_unit=False)}, and the "
            f"intercept {_phrase(scored, intercept)}."
        )
    if exists(scored.coverage):
        intervals = f"{level_percent(scored.scorer.level)} prediction intervals"
        yield f"The {intervals} held {percent(scored.coverage, 1)} of the observed values."


def _phrase(scored: Scored, row: Estimate, has_unit: bool = True) -> str:
    value, span = brief(row.estimate, 3), ""
    if row.std_error > 0:
        value, low, high = rounded_ends(row)
        span = f" ({level_name(scored.scorer.level)} {low} to {high})"
    return (_amount(scored, value) if has_unit else value) + span


def _amount(scored: Scored, shown: str) -> str:
    """A transformed outcome has no unit, and so its scale is named."""
    outcome, naming = scored.design.terms.outcome, scored.design.naming
    if isinstance(outcome, Name):
        return with_unit(shown, unit(outcome, naming))
    return f"{shown} in {label(outcome, naming)}"
