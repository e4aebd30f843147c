"""The answers of any model of a mean, under the keys of the JSON output."""

from typing import Any

import polars as pl

from slopewise.effects.answers import Answers
from slopewise.effects.associations import Association
from slopewise.effects.estimates import Estimate, exists
from slopewise.effects.model import MeanModel
from slopewise.formula.syntax import spell
from slopewise.prose.meaning import association_text
from slopewise.prose.wording import Wording
from slopewise.results.plain import estimate_frame, plain

Record = dict[str, Any]


def asked_frames(answers: Answers[MeanModel]) -> dict[str, pl.DataFrame]:
    """The tables that the request asked for."""
    found = {}
    if means := answers.means:
        found["means"] = estimate_frame("level", means.levels, means.means)
        names = [f"{later} - {earlier}" for later, earlier in means.pairs]
        found["contrasts"] = estimate_frame("contrast", names, means.contrasts)
    if slopes := answers.slopes:
        found["slopes"] = estimate_frame("level", slopes.levels, slopes.slopes)
    if answers.prediction:
        found["predictions"] = answers.prediction.table
    if answers.inverse:
        found["inverse"] = answers.inverse.table
    return found


def hypothesis_record(answers: Answers[MeanModel]) -> Record:
    return dict(plain(answers.hypothesis.test)) if answers.hypothesis else {}


def _estimate(estimate: Estimate) -> Record:
    record = estimate._asdict()
    if not exists(estimate.fraction_missing):
        del record["fraction_missing"]
    return record


def _association(model: MeanModel, found: Association) -> Record:
    words = Wording(model.fit.design, model.request.level)
    return {
        "predictor": spell(found.predictor.node),
        "form": found.form,
        "moderator": found.moderator and spell(found.moderator),
        "differences": [
            {
                "from": effect.start,
                "to": effect.end,
                "given": effect.given,
                **_estimate(effect.estimate),
            }
            for effect in found.effects
        ],
        "p_value": found.test.p_value,
        "p_interaction": found.interaction and found.interaction.p_value,
        "p_nonlinearity": found.bend and found.bend.p_value,
        "turning_points": found.shape.turns if found.shape else (),
        "message": association_text(words, found),
    }


def model_record(model: MeanModel) -> Record:
    """What was fitted."""
    return {
        "formula": model.request.formula or "y ~ x",
        "n": model.fit.n,
        "n_dropped": model.fit.tally.dropped,
        "level": model.request.level,
    }


def answers_record(answers: Answers[MeanModel]) -> Record:
    """Each predictor's effects, and all that the request asked for."""
    model = answers.model
    record: Record = {"effects": [_association(model, found) for found in answers.associations]}
    record |= asked_frames(answers)
    if answers.calibration:
        record["calibration"] = answers.calibration.record
    if answers.hypothesis:
        record["hypothesis"] = hypothesis_record(answers)
    if exposure := answers.exposure:
        record["exposure"] = {
            "adjusted": _association(model, exposure.adjusted),
            "crude": _association(model, exposure.crude),
            "adjustments": [spell(node) for node in exposure.adjustments],
        }
    return record
