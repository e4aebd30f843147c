"""Dates and times, as people and programs write them."""

import re
from dataclasses import dataclass, replace
from datetime import date

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.tables.cells.text import (
    AmbiguousError,
    CellError,
    Conventions,
    as_missing,
    first,
    quoted,
    tidied,
)
from slopewise.tables.cells.times import TWO_PARTS

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: str(number)
    for number, month in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (month, month[:3], month.replace("tember", "t"))
}
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
_DAY = "(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = "(?P<year>[0-9]{4}|[0-9]{2})"
_TIME = (
    r"(?:[t ,:]+(?P<hour>[01]?[0-9]|2[0-4]):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-6][0-9](?:\.[0-9]+)?))? ?(?P<half>[ap]m)? ?"
    r"(?:z|utc|gmt|(?P<sign>[-+])(?P<zone_hour>[0-9]{2}):?(?P<zone_minute>[0-9]{2})?)?)?"
)


def _form(day: str) -> str:
    return f"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{day}{_TIME}$"


# In lower case. Python and polars read these patterns alike.
_IN_FIGURES = _form(f"{_DAY}[-/.] ?(?P<month>[0-9]{{1,2}})[-/.] ?{_YEAR}")
_FORMS = (
    _form(f"(?P<year>[0-9]{{4}})[-/.](?P<month>[0-9]{{1,2}}|{'|'.join(_MONTHS)})[-/.]{_DAY}"),
    _IN_FIGURES,
    _form(f"{_DAY}[-/. ]*{_MONTH}[-/., ]*{_YEAR}"),
    _form(f"{_MONTH}[-/. ]*{_DAY}[-/, ]+{_YEAR}"),
    _form(f"(?P<year>[0-9]{{4}}) {_MONTH}(?P<day>)"),  # a month stands for its first day
)
_ISO_TIME = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?$"
_ORDERS = ("day-first", "month-first")
# What --date-format can say of dates that a spreadsheet may have turned round.
_SWAPS = ("swap-back", "as-stored")
_STORED = r"^[0-9]{4}-(?P<month>[0-9]{2})-(?P<day>[0-9]{2})(?: [0-9:.]+)?$"
_MOMENT = pl.Datetime("us")


def is_date(cell: str) -> bool:
    if len(cell) < 6 or not any(map(str.isdigit, cell[-14:])):
        return False  # spares most runs the compiling of the patterns
    return any(re.match(form, cell.lower()) for form in _FORMS)


@dataclass(frozen=True)
class Dates:
    """Reads dates as Datetime. `format` is day-first, month-first, a strptime format or unknown.

    `swap_back` exchanges the day and month of those that a spreadsheet stored as dates.
    """

    conventions: Conventions
    format: str | None
    swap_back: bool = False

    def read(self, cells: pl.Series) -> pl.Series:
        text = tidied(cells, self.conventions.missing)
        if self.swap_back:
            text = text.str.replace(r"^([0-9]{4})-([0-9]{2})-([0-9]{2})", "${1}-${3}-${2}")
        distinct = text.drop_nulls().unique()
        moments = self._moments(distinct)
        if self.format is None:
            parts = _figures(distinct)
            either = (parts["day"] <= 12) & (parts["month"] <= 12)
            if (either := either & (parts["day"] != parts["month"])).any():
                index = first(text.is_in(distinct.filter(either).to_list()))
                raise AmbiguousError(
                    f"Column '{cells.name}' has {quoted(text[index])}",
                    index,
                    "Its dates could be day-first or month-first. Give "
                    f"{Mention('date_format', 'day-first')} or "
                    f"{Mention('date_format', 'month-first')}.",
                    "date_format",
                )
        values = text.replace_strict(distinct, moments, default=None, return_dtype=_MOMENT)
        if values.null_count() > text.null_count():
            index = first(values.is_null() & text.is_not_null())
            raise CellError(
                f"Column '{cells.name}' has {quoted(text[index])}, which is not a "
                f"{self.format + ' ' if self.format else ''}date,",
                index,
                f"Correct the cell, give {as_missing(cells.name, [text[index]])} if it means "
                f"missing, or give {Mention('date_format')}. If the column holds categories, give "
                f"{Mention('as_text', quoted(cells.name))}.",
                "date_format",
            )
        return values

    def _moments(self, text: pl.Series) -> pl.Series:
        if self.format and self.format not in _ORDERS:
            moments = _by_format(text, self.format)
            centuries = (latest_short_year(self.conventions) - moments.dt.year()) // 100
            if "%y" not in self.format:  # %Y takes 24 for the year 24
                centuries *= moments.dt.year() < 100
            return moments.dt.offset_by((100 * centuries).cast(pl.String) + "y")
        if text.str.contains(_ISO_TIME).all():
            return _by_format(text.str.replace("T", " "), "%Y-%m-%d %H:%M:%S%.f")
        lowered, latest = text.str.to_lowercase(), latest_short_year(self.conventions)
        moments = pl.repeat(None, len(text), dtype=_MOMENT, eager=True)
        for form in _FORMS:
            if lowered.str.contains(form).any():
                parts = lowered.str.extract_groups(form).struct.unnest()
                if form != _IN_FIGURES or self.format != "month-first":
                    moments = moments.fill_null(_assembled(parts, latest))
                if form == _IN_FIGURES and self.format != "day-first":
                    swapped = parts.rename({"day": "month", "month": "day"})
                    moments = moments.fill_null(_assembled(swapped, latest))
        return moments


def formatted_dates(words: list[str], conventions: Conventions) -> Dates | None:
    """The reading by the user's own --date-format, if most of `words` are written so."""
    format = conventions.date_format
    if format is None or format in (*_ORDERS, *_SWAPS, *TWO_PARTS):
        return None
    if _by_format(pl.Series(words, dtype=pl.String), format).null_count() * 2 < len(words):
        return Dates(conventions, format)
    return None


def dates_reading(cells: pl.Series, distinct: pl.Series, conventions: Conventions) -> Dates:
    """The user's order of day and month, or else the one that the column shows."""
    reading = _in_order(cells, distinct, conventions)
    if not _seem_half_swapped(tidied(distinct, conventions.missing).drop_nulls()):
        return reading
    if conventions.date_format in _SWAPS:
        return replace(reading, swap_back=conventions.date_format == "swap-back")
    stored = tidied(cells, conventions.missing).str.extract_groups(_STORED).struct.unnest()
    index = first(stored["day"] != stored["month"])
    raise AmbiguousError(
        f"Column '{cells.name}' has dates as text only where the day is over 12, and the rest "
        f"stored as dates, such as {quoted(cells[index].strip()[:10])}",
        index,
        "A spreadsheet that expects the other order does this, and swaps the day and month of "
        f"those that it stores. Give {Mention('date_format', 'swap-back')} to undo that, or "
        f"{Mention('date_format', 'as-stored')} if they are right.",
        "date_format",
    )


def could_prove_swapped(cells: pl.Series) -> bool:
    """Whether all are stored dates with a day up to 12, so that only other rows can tell."""
    if cells.dtype != pl.String or not cells.drop_nulls().head(1).str.contains(_STORED).any():
        return False
    days = cells.drop_nulls().unique().str.extract_groups(_STORED).struct.field("day")
    return not days.has_nulls() and not (days.cast(pl.Int32) > 12).any()


def _seem_half_swapped(text: pl.Series) -> bool:
    stored = text.str.extract_groups(_STORED).struct.unnest().drop_nulls().cast(pl.Int32)
    if not (stored["day"] != stored["month"]).any() or (stored["day"] > 12).any():
        return False
    typed = _figures(text).drop_nulls()
    return bool(typed.height and ((typed["day"] > 12) | (typed["month"] > 12)).all())


def _in_order(cells: pl.Series, distinct: pl.Series, conventions: Conventions) -> Dates:
    if conventions.date_format in _ORDERS:
        return Dates(conventions, conventions.date_format)
    parts = _figures(tidied(distinct, conventions.missing)).drop_nulls()
    day_first, month_first = (parts["day"] > 12).sum(), (parts["month"] > 12).sum()
    if day_first == month_first == 0:
        return Dates(conventions, None)
    if month_first > day_first:
        return Dates(conventions, "month-first")
    if (parts["year"] <= 31).all() and parts["year"].n_unique() > parts["day"].n_unique():
        index = first(_figures(tidied(cells, conventions.missing))["day"].is_not_null())
        raise AmbiguousError(
            f"Column '{cells.name}' has {quoted(cells[index])}",
            index,
            "Its dates could begin with the day or with the year. Give "
            f"{Mention('date_format', 'day-first')}, or a format such as "
            f"{Mention('date_format', '%y/%m/%d')}.",
            "date_format",
        )
    return Dates(conventions, "day-first")


def latest_short_year(conventions: Conventions) -> int:
    """Years in two digits are taken to be no later than this, since data looks back."""
    return conventions.latest_year or date.today().year + 1


def has_short_year(cell: str) -> bool:
    found = (re.match(form, cell.lower()) for form in _FORMS)
    return any(match and len(match["year"]) == 2 for match in found)


def _figures(text: pl.Series) -> pl.DataFrame:
    """The three numbers of dates like 01/02/2024, taken as day-first."""
    parts = text.str.to_lowercase().str.extract_groups(_IN_FIGURES).struct.unnest()
    return parts.select("day", "month", "year").cast(pl.Int32)


def _assembled(parts: pl.DataFrame, latest: int) -> pl.Series:
    """The moments that a form's groups spell, in UTC if they give a zone. 31 February is null."""

    def number(group: str) -> pl.Expr:
        return pl.col(group).cast(pl.Float64).fill_null(0)

    year = pl.col("year").cast(pl.Int32)
    short = pl.col("year").str.len_bytes() == 2
    year = pl.when(short).then(latest - (latest - year) % 100).otherwise(year)
    day = pl.format(
        "{}-{}-{}", year, pl.col("month").replace(_MONTHS), pl.col("day").replace("", "1")
    )
    afternoon = pl.col("half").eq("pm").cast(pl.Float64)
    hour = (number("hour") % 12 + 12 * afternoon).fill_null(number("hour"))
    zone = 60 * number("zone_hour") + number("zone_minute")
    minutes = 60 * hour + number("minute") + pl.when(sign="-").then(zone).otherwise(-zone)
    time = ((60 * minutes + number("second")) * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))
    return parts.select(day.str.to_date("%Y-%m-%d", strict=False).cast(_MOMENT) + time).to_series()


def _by_format(text: pl.Series, format: str) -> pl.Series:
    try:
        if "%" in format:
            moments = text.str.to_datetime(format, time_unit="us", strict=False)
            return moments.dt.replace_time_zone(None)
    except pl.exceptions.PolarsError:
        pass
    raise SlopewiseError(
        f"{Mention('date_format')} takes day-first, month-first or a format like %d/%m/%Y, not "
        f"{quoted(format)}.",
        "date_format",
    )
