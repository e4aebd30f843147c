"""The checks of each pair's last model, where that is a least-squares fit."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

from slopewise.analyses.effect.estimating import Estimated
from slopewise.analyses.effect.study import Study
from slopewise.analyses.linear.checks.checking import Checks, check
from slopewise.analyses.linear.estimator import Estimator

Checked: TypeAlias = Mapping[Estimated, Checks]


def for_a_paper(checked: Checked) -> Checked:
    """Without a refit that only bends the exposure, where the paper has its own curve for that."""
    kept = dict(checked)
    for found, checks in checked.items():
        fitted = [
            one.remedy for one in checks.sensitivities if one.remedy.refit is not one.remedy.before
        ]
        if found.curve and [(x.kind, *x.subjects) for x in fitted] == [
            ("curve", found.pair.exposure)
        ]:
            kept[found] = replace(checks, sensitivities=[])
    return kept


def check_last_models(study: Study) -> Checked:
    """Of thousands, only the model with the least p-value is checked."""
    models = ((found, found.model) for found in study.pairs)
    return {found: check(model) for found, model in models if isinstance(model, Estimator)}
