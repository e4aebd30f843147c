"""Any two options of a command work together or are refused, and neither is ignored."""

import json
import re
from functools import cache

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.analyses import registry
from slopewise.analyses.signatures import keywords
from slopewise.request.base import Request
from slopewise.results.result import is_checkable

COMMANDS = {
    "fit": {"formula": "y ~ x * arm + z"},
    "compare": {"formulas": ["y ~ x", "y ~ x + arm + z"]},
    "effect": {"outcome": "y", "exposure": "x", "adjust": "z"},
    "corr": {"columns": ["y", "z"]},
    "curve": {"formula": "y ~ a + b * x^c", "start": "a=5,b=3,c=1.3"},
    "describe": {"columns": ["y", "arm"]},
    "agree": {"columns": ["y", "twin"]},
}
# A sample use of each option, with any other that it cannot do without.
USES = {
    "where": {"where": "x < 9"},
    "exclude": {"exclude": [2]},
    "weights": {"weights": "w"},
    "counts": {"counts": "copies"},
    "sampling_weights": {"sampling_weights": "w"},
    "level": {"level": 0.8},
    "se": {"se": "HC0"},
    "cluster": {"cluster": "site"},
    "strata": {"strata": "region"},
    "order": {"order": "day"},
    "at": {"at": "x=3,arm=drug,z=0"},
    "inverse": {"inverse": [14]},
    "calibrate": {"calibrate": True},
    "unknown": {"unknown": [14, 15], "calibrate": True},
    "alternative": {"alternative": "less"},
    "lack_of_fit": {"lack_of_fit": True, "formula": "y ~ x * arm"},
    "exposure": {"exposure": "x"},
    "randomised": {"randomised": True, "exposure": "arm"},
    "per": {"per": "x=2"},
    "expect": {"expect": "x=-"},
    "anova": {"anova": 1},
    "means": {"means": "arm"},
    "balanced": {"balanced": True, "means": "arm"},
    "slopes": {"slopes": "x", "by": "arm"},
    "by": {"by": "arm"},
    "test": {"test": "z = 1"},
    "effect_sizes": {"effect_sizes": True},
    "validate": {"validate": True},
    "folds": {"folds": 4, "validate": True},
    "impute": {"impute": 2},
    "auxiliary": {"auxiliary": "twin", "impute": 2},
    "seed": {"seed": 7, "impute": 2},
    "each": {"each": "region"},
    "within": {"within": "site"},
    "penalty": {"penalty": "ridge"},
    "lambda_": {"lambda_": 0.3, "penalty": "ridge"},
    "mix": {"mix": 0.3, "penalty": "elastic-net"},
    "unpenalised": {"unpenalised": "z", "penalty": "ridge"},
    "outcomes": {"outcomes": "tw*"},
    "exposures": {"exposures": "da*"},
    "adjust": {"adjust": "day"},
    "baseline": {"baseline": "twin"},
    "groups": {"groups": 3},
    "curve": {"curve": True},
    "subgroup": {"subgroup": "region"},
    "method": {"method": "spearman"},
    "rho": {"rho": 0.2},
    "lower": {"lower": "c=1.3"},
    "upper": {"upper": "a=5"},
    "intervals": {"intervals": "wald"},
    "scale": {"scale": "ratio"},
    "error_ratio": {"error_ratio": 3},
    "bias_at": {"bias_at": 5},
}
SPECIAL_USES = {
    ("fit", "calibrate"): {"calibrate": True, "formula": "y ~ x"},
    ("fit", "unknown"): {"unknown": [14, 15], "calibrate": True, "formula": "y ~ x"},
    ("fit", "alternative"): {"alternative": "less", "exposure": "z"},
    ("curve", "at"): {"at": "x=3"},
    ("compare", "order"): {"order": "day", "se": "HAC"},
}
# These take the place of the data, or need a file of their own kind.
OF_OTHER_INPUT = {"x", "y", "sums", "r", "n", "imputations"}


@cache
def people(kind):
    rng, n = np.random.default_rng(8), 72
    x, z = rng.uniform(1, 10, n).round(1), rng.normal(size=n)
    y = 8 + x + z + rng.normal(size=n)
    frame = pl.DataFrame(
        {
            "y": y,
            "twin": y + rng.normal(size=n),
            "x": x,
            "z": [None if row % 15 == 7 else value for row, value in enumerate(z)],
            "arm": np.tile(["drug", "placebo"], n // 2),
            "w": rng.uniform(0.2, 5, n),
            "copies": rng.integers(1, 4, n),
            "site": [f"s{row // 6}" for row in range(n)],
            "region": np.repeat(["north", "south"], n // 2),
            "day": rng.permutation(n),
        }
    )
    return {
        "usual": frame,
        "tiny": frame[[0, 1, 2, 3, 7, 40, 41]],
        "exact": frame.with_columns(y=2 * pl.col("x") + 1, z=pl.col("z") * 0 + pl.col("x")),
    }[kind]


def options(command):
    own = (name for name in keywords(command) if name not in Request.options())
    apart = OF_OTHER_INPUT | COMMANDS[command].keys()
    if command == "compare":
        apart.add("level")  # it only sets what counts as evidence, so it rarely shows
    return ["where", "exclude", *(name for name in own if name not in apart)]


def use(command, name):
    return SPECIAL_USES.get((command, name)) or USES[name]


def outcome(command, kind, given, checked=False):
    """All that a user would see, or None if it is refused."""
    try:
        result = registry.call(command, data=people(kind), **COMMANDS[command] | given)
        result = result.check() if checked and is_checkable(result) else result
        shown = repr(result) + json.dumps(result.to_dict(), allow_nan=False)
    except sw.SlopewiseError:
        return None
    assert not re.search(r"\b(nan|inf|None(?! of))\b", repr(result)), given
    return shown


@cache
def alone(command, name, checked):
    return outcome(command, "usual", use(command, name), checked)


EVERY_OPTION = [(command, name) for command in COMMANDS for name in options(command)]


def later_pairs(command, first):
    names, one = options(command), use(command, first)
    for second in names[names.index(first) + 1 :]:
        other = use(command, second)
        if one | other == other | one:
            yield second, one | other


@pytest.mark.parametrize(("command", "first"), EVERY_OPTION)
def test_neither_of_two_options_is_ignored(command, first):
    ignored = []
    for second, given in later_pairs(command, first):
        checked = "order" in given  # which only the checks use
        if shown := outcome(command, "usual", given, checked):
            ignored += [
                f"{name} with {other}"
                for name, other in ((first, second), (second, first))
                if given != use(command, other) and shown == alone(command, other, checked)
            ]
    assert ignored == []


@pytest.mark.parametrize(("command", "first"), EVERY_OPTION)
def test_two_options_on_degenerate_data_work_or_are_refused(command, first):
    for count, (_, given) in enumerate(later_pairs(command, first)):
        outcome(command, ("tiny", "exact")[count % 2], given, checked=True)
