"""The studies that practice problems pretend to come from."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple


class Measure(NamedTuple):
    """It is recorded in multiples of `step`. `low` and `high` are typical ends of its range."""

    name: str
    unit: str
    step: str
    low: float
    high: float

    @property
    def ends(self) -> tuple[int, int]:
        """In steps."""
        return round(self.low / float(self.step)), round(self.high / float(self.step))

    def values(self, steps: Iterable[int]) -> tuple[Decimal, ...]:
        return tuple(count * Decimal(self.step) for count in steps)


class Setting(NamedTuple):
    """The mean of `y` runs from its `low` to its `high` as `x` does. A fall has them reversed.

    `second` is another predictor. Its ends are reversed if `y` falls as it rises.
    """

    subjects: str
    x: Measure
    y: Measure
    second: Measure


SETTINGS = (
    Setting("newborn babies", Measure("age", "days", "1", 1, 12),
            Measure("systolic pressure", "mmHg", "1", 66, 88),
            Measure("birthweight", "oz", "5", 90, 150)),
    Setting("adults at a screening clinic", Measure("age", "years", "5", 20, 75),
            Measure("systolic pressure", "mmHg", "1", 112, 146),
            Measure("body mass index", "kg/m²", "1", 20, 34)),
    Setting("office workers", Measure("exercise", "hours a week", "1", 0, 11),
            Measure("resting heart rate", "beats/min", "1", 82, 60),
            Measure("coffee intake", "cups a day", "1", 0, 7)),
    Setting("newborn babies", Measure("gestation", "weeks", "1", 31, 42),
            Measure("birthweight", "kg", "0.1", 1.8, 3.8),
            Measure("mother's smoking", "cigarettes a day", "2", 20, 0)),
    Setting("schoolchildren", Measure("age", "years", "1", 5, 16),
            Measure("forced expiratory volume", "L", "0.1", 1.3, 3.7),
            Measure("exercise", "hours a week", "1", 0, 10)),
    Setting("patients in a dose-finding trial", Measure("dose", "mg", "5", 5, 60),
            Measure("fall in blood pressure", "mmHg", "1", 5, 24),
            Measure("salt intake", "g/day", "1", 14, 4)),
    Setting("patients after knee surgery", Measure("time since surgery", "days", "1", 1, 14),
            Measure("pain score", "points", "1", 68, 24),
            Measure("analgesic dose", "mg", "5", 45, 5)),
    Setting("pregnant women", Measure("iron treatment", "weeks", "1", 1, 12),
            Measure("haemoglobin", "g/dL", "0.1", 9.6, 12.2),
            Measure("tea intake", "cups a day", "1", 7, 0)),
    Setting("older adults", Measure("age", "years", "2", 60, 90),
            Measure("grip strength", "kg", "1", 36, 20),
            Measure("exercise", "hours a week", "1", 0, 10)),
    Setting("adults in a diet survey", Measure("fibre intake", "g/day", "2", 10, 40),
            Measure("LDL cholesterol", "mmol/L", "0.1", 4.2, 2.6),
            Measure("saturated fat intake", "g/day", "2", 16, 40)),
    Setting("infants", Measure("age", "months", "1", 1, 12),
            Measure("weight", "kg", "0.1", 4.8, 10.0),
            Measure("length at birth", "cm", "1", 46, 55)),
    Setting("adults with diabetes", Measure("fasting glucose", "mmol/L", "1", 5, 16),
            Measure("HbA1c", "mmol/mol", "1", 42, 90),
            Measure("time since diagnosis", "years", "1", 1, 14)),
)  # fmt: skip
