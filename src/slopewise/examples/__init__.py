"""The data sets and studies that ship as `example:NAME`. A study's credit is in its file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from slopewise.errors import SlopewiseError, suggestion

PREFIX = "example:"
FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Example:
    """`columns` gives each column's label and unit. An example has a `file` or only `sums`."""

    about: str
    formula: str
    columns: Mapping[str, tuple[str, str]]
    file: str | None = None
    sums: str | None = None
    credit: str | None = None

    @property
    def path(self) -> Path | None:
        return FOLDER / self.file if self.file else None


EXAMPLES = {
    "estriol": Example(
        "Mother's estriol and her baby's birthweight, 5 pairs",
        "birthweight ~ estriol",
        {"estriol": ("estriol", "mg/24 h"), "birthweight": ("birthweight", "kg")},
        file="estriol.csv",
    ),
    "milk": Example(
        "Food and milk yield of 4 cows",
        "milk ~ food",
        {"food": ("food", "lb"), "milk": ("milk yield", "lb")},
        file="milk.csv",
    ),
    "calories": Example(
        "Calorie intake and mental ability of 10 pupils, as sums only",
        "y ~ x",
        {"x": ("calorie intake", "% of allowance"), "y": ("mental ability score", "points")},
        sums="n=10,x=737.5,y=502,xx=57250.93,yy=27936,xy=38278.9",
    ),
    "peakflow": Example(
        "Peak flow of 17 people, by two meters",
        "mini ~ wright",
        {"wright": ("Wright meter", "l/min"), "mini": ("mini meter", "l/min")},
        file="peakflow.csv",
        credit="The first reading on each meter, from Bland and Altman (1986), Statistical methods "
        "for assessing agreement between two methods of clinical measurement, The Lancet 327.",
    ),
    "birthwt": Example(
        "Risk factors for low birth weight, 189 births",
        "bwt ~ age + lwt + race + smoke",
        {
            "bwt": ("birth weight", "g"),
            "age": ("mother's age", "years"),
            "lwt": ("mother's weight", "lb"),
            "race": ("race", ""),
            "smoke": ("smoking", ""),
            "ptl": ("earlier premature labours", ""),
            "ht": ("hypertension", ""),
            "ui": ("uterine irritability", ""),
            "ftv": ("first-trimester visits", ""),
            "low": ("birth weight under 2.5 kg", ""),
        },
        file="birthwt.csv",
        credit="Collected at Baystate Medical Center, Springfield, Massachusetts, in 1986. From "
        "Hosmer and Lemeshow (1989), Applied Logistic Regression, by way of R's MASS package.",
    ),
}


def example_named(data: object) -> Example | None:
    """The example that `data` names, if it is of the form example:NAME."""
    if not isinstance(data, str) or not data.startswith(PREFIX):
        return None
    name = data.removeprefix(PREFIX)
    if name.casefold() in _studies():
        raise SlopewiseError(
            f"{data} is a whole study. Run it with `slopewise run {data}`, or get a copy of it and "
            f"its data with `slopewise example {name}`.",
            "data",
        )
    if name.casefold() not in EXAMPLES:
        advice = suggestion(name, EXAMPLES, "examples")
        raise SlopewiseError(f"There is no example '{name}'. {advice}", "data")
    return EXAMPLES[name.casefold()]


def study_named(name: str) -> Path:
    """The study file that example:NAME names, which is NAME.toml here, beside NAME.csv."""
    studies, name = _studies(), name.removeprefix(PREFIX)
    if name.casefold() not in studies:
        advice = suggestion(name, studies, "example studies")
        raise SlopewiseError(f"There is no example study '{name}'. {advice}")
    return studies[name.casefold()]


def _studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.toml"))}
