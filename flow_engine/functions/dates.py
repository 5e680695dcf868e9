"""The date and time functions. Timestamps are strings, and a result keeps its input's suffix."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from flow_engine.functions.cultures import need_culture
from flow_engine.functions.date_formats import format_timestamp
from flow_engine.functions.errors import FunctionError, need_integer, need_string
from flow_engine.functions.registry import OMITTED, Chance
from flow_engine.functions.time_zones import convert, need_zone
from flow_engine.functions.timestamps import Timestamp, from_nanoseconds, need_timestamp, out_of_range
from flow_engine.values import Value

_SECONDS_IN = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MONTHS_IN = {"month": 1, "year": 12}


def _need_unit(unit: Value, argument: int) -> str:
    lowered = need_string(unit, argument).lower()
    if lowered not in _SECONDS_IN and lowered not in _MONTHS_IN:
        raise FunctionError("must be 'Second', 'Minute', 'Hour', 'Day', 'Week', 'Month' or 'Year'", argument)
    return lowered


def _shift(timestamp: Timestamp, count: int, unit: str, argument: int) -> Timestamp:
    """`argument` is the count's position."""
    moment = timestamp.moment
    try:
        if unit in _SECONDS_IN:
            moment += timedelta(0, count * _SECONDS_IN[unit])
        else:
            moment = _add_months(moment, count * _MONTHS_IN[unit])
    except (OverflowError, ValueError):
        raise out_of_range(argument) from None
    return Timestamp(moment, timestamp.fraction, timestamp.suffix, timestamp.dated)


def _add_months(moment: datetime, months: int) -> datetime:
    from calendar import monthrange

    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    first = moment.replace(year, month + 1, 1)
    return first.replace(day=min(moment.day, monthrange(first.year, first.month)[1]))


def _adding(unit: str) -> Callable[..., str]:
    def add(text: Value, count: Value, form: Value = "o") -> str:
        return format_timestamp(_shift(need_timestamp(text, 0), need_integer(count, 1), unit, 1), form, 2)

    return add


def _moving(direction: int) -> Callable[..., str]:
    def move(text: Value, count: Value, unit: Value, form: Value = "o") -> str:
        moved = _shift(need_timestamp(text, 0), direction * need_integer(count, 1), _need_unit(unit, 2), 1)
        return format_timestamp(moved, form, 3)

    return move


def _from_now(direction: int) -> Callable[..., str]:
    def move(chance: Chance, count: Value, unit: Value, form: Value = "o") -> str:
        moved = _shift(from_nanoseconds(chance.now()), direction * need_integer(count, 0), _need_unit(unit, 1), 0)
        return format_timestamp(moved, form, 2)

    return move


def _starting(**fields: Value) -> Callable[..., str]:
    def start(text: Value, form: Value = "o") -> str:
        given = need_timestamp(text, 0)
        moment = given.moment.replace(minute=0, second=0, **fields)
        return format_timestamp(Timestamp(moment, 0, given.suffix, given.dated), form, 1)

    return start


add_seconds, add_minutes, add_hours, add_days = map(_adding, ("second", "minute", "hour", "day"))
add_to_time, subtract_from_time = _moving(1), _moving(-1)
get_future_time, get_past_time = _from_now(1), _from_now(-1)
start_of_hour, start_of_day, start_of_month = _starting(), _starting(hour=0), _starting(hour=0, day=1)


def utc_now(chance: Chance, form: Value = "o") -> str:
    return format_timestamp(from_nanoseconds(chance.now()), form, 0)


def format_date_time(text: Value, form: Value = "o", locale: Value = "en-US") -> str:
    return format_timestamp(need_timestamp(text, 0), form, 1, need_culture(locale, 2))


def parse_date_time(text: Value, locale: Value = "en-US", form: Value = OMITTED) -> str:
    from flow_engine.functions.date_parsing import exact_reader

    culture = need_culture(locale, 1)
    if form is OMITTED:
        return need_timestamp(text, 0, culture).round_trip()
    try:
        reader = exact_reader(need_string(form, 2), culture)
    except ValueError as error:
        raise FunctionError(f"must be a .NET date format ({error})", 2) from None
    try:
        return reader.read(need_string(text, 0)).round_trip()
    except (ValueError, OverflowError):
        raise FunctionError("must be a valid date in exactly the given format", 0) from None


def convert_from_utc(text: Value, destination: Value, form: Value = "o") -> str:
    return format_timestamp(convert(need_timestamp(text, 0), UTC, need_zone(destination, 1)), form, 2)


def convert_to_utc(text: Value, source: Value, form: Value = "o") -> str:
    return format_timestamp(convert(need_timestamp(text, 0), need_zone(source, 1), UTC), form, 2)


def convert_time_zone(text: Value, source: Value, destination: Value, form: Value = "o") -> str:
    return format_timestamp(convert(need_timestamp(text, 0), need_zone(source, 1), need_zone(destination, 2)), form, 3)


def date_difference(start: Value, end: Value) -> str:
    from flow_engine.functions.time_spans import TimeSpan

    earlier, later = need_timestamp(start, 0), need_timestamp(end, 1)
    if not earlier.dated and not later.dated:  # whatever day it is, it is the same for both
        earlier.dated = later.dated = True
    return TimeSpan.of_ticks(later.ticks(1) - earlier.ticks(0)).constant()


def day_of_month(text: Value) -> int:
    return need_timestamp(text, 0).date().day


def day_of_week(text: Value) -> int:
    return need_timestamp(text, 0).date().isoweekday() % 7


def day_of_year(text: Value) -> int:
    return need_timestamp(text, 0).date().timetuple().tm_yday


def ticks(text: Value) -> int:
    return need_timestamp(text, 0).ticks()
