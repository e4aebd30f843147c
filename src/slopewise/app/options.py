"""The requests' options as controls: what each is called, and how its text becomes a keyword."""

import re
from collections.abc import Mapping
from typing import Any

from slopewise.request.base import FILE, Request, options_of
from slopewise.request.teaching import VIOLATIONS

_OF_THE_FILE = (name for name, spec in options_of(Request).items() if spec and spec.group == FILE)
READING = tuple(name for name in _OF_THE_FILE if name not in ("as_text", "as_number"))

TITLES = {
    "where": "Keep rows where",
    "exclude": "Leave out rows",
    "derive": "New column",
    "na": "Missing-value marks",
    "as_text": "the type “category” to",
    "as_number": "the type “number” to",
    "case": "Letter case",
    "date_format": "Date format",
    "decimal": "Decimal mark",
    "separator": "Separator",
    "encoding": "Encoding",
    "header": "Header line",
    "sheet": "Sheet",
    "level": "Confidence level",
    "se": "Standard errors",
    "weights": "Precision weights",
    "counts": "Counts",
    "sampling_weights": "Survey weights",
    "cluster": "Clusters",
    "order": "Time order",
    "exposure": "Main exposure",
    "per": "Effect per step",
    "anova": "ANOVA table",
    "means": "Adjusted means",
    "balanced": "Balanced means",
    "slopes": "Simple slopes",
    "by": "By group",
    "test": "Hypothesis",
    "inverse": "Inverse prediction",
    "effect_sizes": "Effect sizes",
    "validate": "Cross-validation",
    "method": "Method",
    "adjust": "Adjust for",
    "rho": "Test against",
    "penalty": "Penalty",
    "lambda_": "Strength, λ",
    "mix": "Share of lasso",
    "folds": "Folds",
    "unpenalised": "Unpenalised terms",
    "start": "Starting values",
    "lower": "Lower bounds",
    "upper": "Upper bounds",
    "intervals": "Intervals",
    "sd": "SD of the errors",
    "x": "Predictor",
    "n": "Rows in a sample",
    "repeats": "Samples",
    "violate": "Break an assumption",
}

# In place of an option's own help, where that speaks the shell's language or says nothing new.
HINTS = {
    "where": 'Such as: age >= 18 & smoke == "no"',
    "exclude": "Such as: 3, 17. Row 1 is the first below the headings.",
    "na": 'In place of NA, N/A, #N/A, NaN and a dot. Put ; between several, or "" for none.',
    "per": "Such as: age=10",
    "slopes": "This predictor's slope in each group, which you choose below.",
    "by": "",
    "test": "Such as: age - 2 * lwt = 0. Put ; between several for a joint test.",
    "unpenalised": "Put ; between several.",
    "start": "Such as: a=1, b=2. Named curves need none.",
    "x": "Its name = 1:10, c(2, 4, 8), uniform(20, 60), normal(50, 10) or binary(0.4)",
    **dict.fromkeys(("level", "sheet", "sd", "n", "repeats"), ""),
}

# Each menu's values with their names. The empty value leaves the option at its default.
MENUS = {
    "case": {"": "Ask", "merge": "Merge: one level", "keep": "Keep: different levels"},
    "decimal": {"": "Work it out", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"},
    "se": {
        "": "The usual kind",
        "classical": "Classical",
        **{kind: f"Robust ({kind})" for kind in ("HC0", "HC1", "HC2", "HC3")},
        "HAC": "Newey–West (HAC)",
        **{kind: f"Clustered ({kind})" for kind in ("CR1", "CR2")},
    },
    "level": {"0.8": "80%", "0.9": "90%", "": "95%", "0.99": "99%"},
    "anova": {"": "None", **{kind: f"Type {kind}" for kind in "123"}},
    "method": {"": "Pearson", "spearman": "Spearman", "kendall": "Kendall"},
    "penalty": {"lasso": "Lasso", "ridge": "Ridge", "elastic-net": "Elastic net"},
    "intervals": {"": "Profile", "wald": "Wald"},
    "violate": {"": "None", **{name: name.replace("-", " ").capitalize() for name in VIOLATIONS}},
}
SUGGESTIONS = {
    "date_format": ("day-first", "month-first"),
    "separator": (",", ";", "tab", "space"),
    "encoding": ("utf-8", "cp1252"),
}


def keywords(kind: type[Request], typed: Mapping[str, str | bool]) -> dict[str, Any]:
    """An option that repeats has semicolons between its uses, which may each be in quotes."""
    found: dict[str, Any] = {}
    for name, value in typed.items():
        if value and (spec := options_of(kind).get(name)):
            found[name] = _uses(value) if spec.repeats and isinstance(value, str) else value
    return found


def _uses(text: str) -> list[str]:
    uses = filter(None, map(str.strip, text.split(";")))
    return [re.sub(r"""^(["'])(.*)\1$""", r"\2", use) for use in uses]
