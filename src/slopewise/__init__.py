"""Linear regression and correlation for biostatistics.

import slopewise as sw

fit = sw.lm("bwt ~ age + race", "example:birthwt")
print(fit.check())
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from slopewise.errors import SlopewiseError as SlopewiseError
from slopewise.notes import Note as Note
from slopewise.version import VERSION

if TYPE_CHECKING:
    from slopewise.api.correlation import Correlations as Correlations
    from slopewise.api.correlation import corr as corr
    from slopewise.api.curves import CurveFit as CurveFit
    from slopewise.api.curves import curve as curve
    from slopewise.api.description import Description as Description
    from slopewise.api.description import describe as describe
    from slopewise.api.linear import CheckedFit as CheckedFit
    from slopewise.api.linear import Comparison as Comparison
    from slopewise.api.linear import Fit as Fit
    from slopewise.api.linear import compare as compare
    from slopewise.api.linear import lm as lm
    from slopewise.api.penalised import PenalisedFit as PenalisedFit
    from slopewise.api.saving import SavedModel as SavedModel
    from slopewise.api.saving import load as load
    from slopewise.api.teaching import exercise as exercise
    from slopewise.api.teaching import simulate as simulate

__version__ = VERSION

# Each is imported on first use, so that one command does not pay for the others.
_MODULES = {
    "linear": ("CheckedFit", "Comparison", "Fit", "compare", "lm"),
    "correlation": ("Correlations", "corr"),
    "curves": ("CurveFit", "curve"),
    "description": ("Description", "describe"),
    "penalised": ("PenalisedFit",),
    "saving": ("SavedModel", "load"),
    "teaching": ("exercise", "simulate"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"slopewise.api.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'slopewise' has no attribute '{name}'")


def __dir__() -> list[str]:
    return ["Note", "SlopewiseError", *(name for names in _MODULES.values() for name in names)]
