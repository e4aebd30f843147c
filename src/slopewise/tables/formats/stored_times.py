"""Dates and times as SPSS, Stata and SAS store them: counts whose format says of what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
import polars as pl

from slopewise.notes import Note
from slopewise.tables.cells.edits import Edits, what_codes_are
from slopewise.tables.cells.text import as_missing, first
from slopewise.tables.store import RowError

_DAY = 86_400
_UNIX, _SPSS, _SIXTY = date(1970, 1, 1), date(1582, 10, 14), date(1960, 1, 1)
_LIKE_A_CODE = r"^(-?99+[6-9]?|-?888+|-[1-9])$"
# Each began just after a leap second, which Stata's %tC counts.
_AFTER_LEAP = np.array(
    [
        "1972-07",
        "1973-01",
        "1974-01",
        "1975-01",
        "1976-01",
        "1977-01",
        "1978-01",
        "1979-01",
        "1980-01",
        "1981-07",
        "1982-07",
        "1983-07",
        "1985-07",
        "1988-01",
        "1990-01",
        "1991-01",
        "1992-07",
        "1993-07",
        "1994-07",
        "1996-01",
        "1997-07",
        "1999-01",
        "2006-01",
        "2009-01",
        "2012-07",
        "2015-07",
        "2017-01",
    ],
    "M8[s]",
)


@dataclass(frozen=True)
class Count:
    """A stored 1 is this many `seconds`, or else one of a year's `periods`, from `origin`."""

    gives: Literal["date", "moment", "hours", "days"]
    seconds: float = 1
    origin: date = _SIXTY
    periods: int = 0
    leaps: bool = False


# The first pattern that matches a format, without its width, decides.
_FORMATS = {
    "SPSS": {
        "[AEJS]?DATE|QYR|MOYR|WKYR": Count("date", origin=_SPSS),
        "DATETIME|YMDHMS": Count("moment", origin=_SPSS),
        "M?TIME": Count("hours", origin=_SPSS),
        "DTIME": Count("days", origin=_SPSS),
    },
    "Stata": {
        "%-?t?d.*": Count("date", _DAY),
        r"%-?t[cC](?:[Hh][Hh]|MM|mm|SS|ss|\.s+|[AaPp]\.?[Mm]\.?|[-_:.,+ ]|!.)+": Count(
            "hours", 1e-3
        ),
        "%-?tc.*": Count("moment", 1e-3),
        "%-?tC.*": Count("moment", 1e-3, leaps=True),
        "%-?tw.*": Count("date", periods=52),
        "%-?tm.*": Count("date", periods=12),
        "%-?tq.*": Count("date", periods=4),
        "%-?th.*": Count("date", periods=2),
    },
    "SAS": {
        "DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|WEEKV|YEAR|YYQC)|NLDATM.*|[A-Z]{3}DFDT"
        "|(?:[BE]|IS|ND)8601(?:D[NTXZ]|LX)": Count("moment"),
        "TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|NLTIM(?:E|AP)|(?:[BE]|IS|ND)8601(?:T[MXZ]|LZ)": Count(
            "hours"
        ),
        "DATE|DAY|DOWNAME|JULDAY|JULIAN|PDJUL[GI]|MONNAME|MONTH|MONYY|YYMON|YEAR|QTRR?|NENGO|MINGUO"
        "|HDATE|HEBDATE|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|YYQZ|(?:WEEK|WORD)DAT[EX]"
        "|WEEKDAY|(?:YY)?WEEK[UVW]|NLDATE.*|[A-Z]{3}DF(?:DD|DE|DN|DWN|MN|MY|WDX|WKX)"
        "|(?:[BE]|IS|ND)8601DA": Count("date", _DAY),
    },
}


def count_of(program: str, format: str | None) -> Count | None:
    name = format or ""
    name = name if program == "Stata" else re.sub(r"\d*\.?\d*$", "", name.upper())
    return next((c for names, c in _FORMATS[program].items() if re.fullmatch(names, name)), None)


def as_times(cells: pl.Series, count: Count, edits: Edits) -> tuple[pl.Series, list[Note]]:
    """Dates, or numbers of hours or days. A likely missing code is refused."""
    stored = cells.cast(pl.Float64).fill_nan(None)
    said = edits.codes or ()
    if not edits.rest_are_real:
        _refuse_codes(stored, count, said)
    seconds = _period_starts(stored, count.periods) if count.periods else stored * count.seconds
    # A format that shows only the time may be on a whole date.
    dated = count.gives in ("date", "moment") or (seconds.abs() > 1_000 * _DAY).mean() == 1
    if not dated:
        note = Note("time_as_number", f"{cells.name} holds times, counted in {count.gives}.")
        return seconds / (3_600 if count.gives == "hours" else _DAY), [note]
    seconds += (count.origin - _UNIX).days * _DAY
    if count.leaps:
        leaps = _AFTER_LEAP.astype(np.int64) + np.arange(1, len(_AFTER_LEAP) + 1)
        seconds -= pl.Series(np.searchsorted(leaps, seconds.to_numpy(), "right"))
    earliest, latest = ((day - _UNIX).days * _DAY for day in (date.min, date.max))
    if (beyond := (seconds < earliest) | (seconds > latest)).any():
        missing = as_missing(stored.name, [*said, _spelt(stored[first(beyond)])])
        raise _refusal(stored, beyond, "which is no date,", f"Give {missing} if it means missing.")
    moments = (seconds * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us"))
    whole_days = count.gives == "date" and (seconds % _DAY == 0).all()
    return moments.dt.date() if whole_days else moments, []


def _period_starts(stored: pl.Series, periods: int) -> pl.Series:
    """Seconds from 1960 to the start of each week, month, quarter or half-year."""
    years, within = np.divmod(stored.clip(-1e7, 1e7).fill_null(0).to_numpy().astype(int), periods)
    months, days = (0, 7 * within) if periods == 52 else (within * 12 // periods, 0)
    starts = (np.datetime64("1960-01") + 12 * years + months).astype("M8[D]") + days
    seconds = (starts - np.datetime64(_SIXTY)).astype(float) * _DAY
    return pl.Series(stored.name, seconds).set(stored.is_null(), None)


def _refuse_codes(stored: pl.Series, count: Count, said: Sequence[str]) -> None:
    """Once it is a date or a fraction of an hour, nobody could tell that it was 999."""
    distinct = stored.drop_nulls().unique()
    coded = distinct.cast(pl.String).str.strip_suffix(".0").str.contains(_LIKE_A_CODE)
    is_length = count.gives in ("hours", "days")
    if count.origin == _SPSS and not is_length:
        coded |= distinct == 0
    if len(rest := distinct.filter(~coded).to_numpy()) < 2:
        return
    low, high = rest.min(), rest.max()
    floor = (0 if low >= 0 else 2 * low - high) if is_length else 2 * low - high
    apart = distinct.filter(coded & ((distinct < floor) | (distinct > 2 * high - low)))
    if len(apart):
        wrong = stored.is_in(apart.to_list())
        codes = [_spelt(code) for code in apart.sort()]
        advice = what_codes_are(stored.name, codes, said)
        raise _refusal(stored, wrong, "far from its other times,", advice)


def _refusal(stored: pl.Series, wrong: pl.Series, why: str, advice: str) -> RowError:
    problem = f"Column '{stored.name}' stores {_spelt(stored[first(wrong)])}, {why}"
    return RowError(problem, first(wrong) + 1, None, advice, "missing")


def _spelt(code: float) -> str:
    return str(code).removesuffix(".0")
