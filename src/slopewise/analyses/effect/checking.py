"""The checks of each pair's last model, where that is a least-squares fit."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

from slopewise.analyses.effect.estimating import Estimated
from slopewise.analyses.effect.plan import underlying
from slopewise.analyses.effect.study import Study
from slopewise.analyses.linear.checks.checking import Checks, check
from slopewise.analyses.linear.estimator import Estimator
from slopewise.formula.syntax import Node

Checked: TypeAlias = Mapping[Estimated, Checks]


def for_a_paper(checked: Checked) -> Checked:
    """Without a refit that the paper has already, as its own curve or test of interaction."""
    kept = dict(checked)
    for found, checks in checked.items():
        remedies = (one.remedy for one in checks.sensitivities)
        fitted = [(one.kind, set(one.subjects)) for one in remedies if one.refit is not one.before]
        if len(fitted) == 1 and fitted[0] in _reported(found):
            kept[found] = replace(checks, sensitivities=[])
    return kept


def _reported(found: Estimated) -> Iterator[tuple[str, set[Node]]]:
    exposure, baseline = found.pair.exposure, found.pair.baseline
    if found.curve:
        yield "curve", {exposure}
    if found.slopes and baseline:
        yield "interaction", {exposure, underlying(baseline)}
    for split in found.subgroups:
        yield "interaction", {exposure, split.column}


def check_last_models(study: Study) -> Checked:
    """Of thousands, only the model with the least p-value is checked."""
    models = ((found, found.model) for found in study.pairs)
    return {found: check(model) for found, model in models if isinstance(model, Estimator)}
