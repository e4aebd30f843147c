"""The checks of each pair's last model, where that is a least-squares fit."""

from collections.abc import Mapping
from typing import TypeAlias

from slopewise.analyses.effect.estimating import Estimated
from slopewise.analyses.effect.study import Study
from slopewise.analyses.linear.checks.checking import Checks, check
from slopewise.analyses.linear.estimator import Estimator

Checked: TypeAlias = Mapping[Estimated, Checks]


def check_last_models(study: Study) -> Checked:
    """Of thousands, only the model with the least p-value is checked."""
    models = ((found, found.model) for found in study.pairs)
    return {found: check(model) for found, model in models if isinstance(model, Estimator)}
