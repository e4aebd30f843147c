"""Linear regression and correlation for biostatistics.

import slopewise as sw

fit = sw.lm("bwt ~ age + race", "example:birthwt")
print(fit.check())
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from slopewise.version import VERSION

if TYPE_CHECKING:
    from slopewise.analyses.agreement.result import Agreement as Agreement
    from slopewise.analyses.agreement.result import agree as agree
    from slopewise.analyses.compare.result import Comparison as Comparison
    from slopewise.analyses.compare.result import compare as compare
    from slopewise.analyses.correlation.result import Correlations as Correlations
    from slopewise.analyses.correlation.result import corr as corr
    from slopewise.analyses.curve.result import CurveFit as CurveFit
    from slopewise.analyses.curve.result import curve as curve
    from slopewise.analyses.describe.result import Description as Description
    from slopewise.analyses.describe.result import describe as describe
    from slopewise.analyses.each.result import Each as Each
    from slopewise.analyses.effect.result import Effects as Effects
    from slopewise.analyses.effect.result import effect as effect
    from slopewise.analyses.imputation.comparison import PooledComparison as PooledComparison
    from slopewise.analyses.imputation.effects import PooledEffects as PooledEffects
    from slopewise.analyses.imputation.result import PooledFit as PooledFit
    from slopewise.analyses.linear.result import CheckedFit as CheckedFit
    from slopewise.analyses.linear.result import Fit as Fit
    from slopewise.analyses.linear.result import lm as lm
    from slopewise.analyses.penalised.result import PenalisedFit as PenalisedFit
    from slopewise.analyses.power.result import Power as Power
    from slopewise.analyses.power.result import power as power
    from slopewise.analyses.predict.loading import SavedModel as SavedModel
    from slopewise.analyses.predict.loading import load as load
    from slopewise.analyses.teaching.result import exercise as exercise
    from slopewise.analyses.teaching.result import simulate as simulate
    from slopewise.analyses.within.correlation.result import (
        WithinCorrelations as WithinCorrelations,
    )
    from slopewise.analyses.within.result import WithinFit as WithinFit
    from slopewise.errors import SlopewiseError as SlopewiseError
    from slopewise.notes import Note as Note
    from slopewise.study.adding import add_to_study as add_to_study
    from slopewise.study.result import StudyResult as StudyResult
    from slopewise.study.result import run as run
    from slopewise.study.study import Study as Study

__version__ = VERSION

_SHARED = {
    "Note": "slopewise.notes",
    "SlopewiseError": "slopewise.errors",
    "Study": "slopewise.study.study",
    "StudyResult": "slopewise.study.result",
    "add_to_study": "slopewise.study.adding",
    "run": "slopewise.study.result",
}


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, so that one analysis does not pay for the others."""
    from slopewise.analyses import registry
    from slopewise.analyses.signatures import spell_out

    if name in _SHARED:
        return getattr(import_module(_SHARED[name]), name)
    for analysis in () if name.startswith("_") else registry.every():
        if name in analysis.exports:
            globals()[name] = getattr(import_module(analysis.module), name)
            if name == analysis.request.function:
                spell_out(globals()[name], analysis.request.command)
            return globals()[name]
    raise AttributeError(f"module 'slopewise' has no attribute '{name}'")


def __dir__() -> list[str]:
    from slopewise.analyses import registry

    exports = (name for analysis in registry.every() for name in analysis.exports)
    return [*_SHARED, *exports]
