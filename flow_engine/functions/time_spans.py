"""Durations as .NET writes and reads them: `[-][d.]hh:mm:ss[.fffffff]` and the other TimeSpan formats."""

from __future__ import annotations

import re
from typing import NamedTuple

from flow_engine.functions.cultures import need_culture
from flow_engine.functions.date_formats import Field, fraction_text, split_format
from flow_engine.functions.errors import FunctionError, need_string
from flow_engine.functions.timestamps import TICKS_PER_SECOND
from flow_engine.values import Value

_MOST_DAYS = 10_675_199
_DAYS_ALONE = re.compile(r"(-?)(\d{1,8})()()()()", re.ASCII)  # with the same groups as the next
_WITH_TIME = re.compile(
    r"(-?)(?:(\d{1,8})(?:\.|:(?=\d+:\d+:)))?(\d{1,8}):(\d{1,2})(?::(\d{1,2})(?:[.,](\d{1,7}))?)?", re.ASCII
)
_WIDEST = {"d": 8, "h": 2, "m": 2, "s": 2}


class TimeSpan(NamedTuple):
    sign: str
    days: int
    hours: int
    minutes: int
    seconds: int
    fraction: int

    @classmethod
    def of_ticks(cls, ticks: int) -> TimeSpan:
        seconds, fraction = divmod(abs(ticks), TICKS_PER_SECOND)
        minutes, seconds = divmod(seconds, 60)
        hours, minutes = divmod(minutes, 60)
        return cls("-" if ticks < 0 else "", *divmod(hours, 24), minutes, seconds, fraction)

    def constant(self) -> str:
        days = f"{self.days}." if self.days else ""
        fraction = f".{self.fraction:07}" if self.fraction else ""
        return f"{self.sign}{days}{self.hours:02}:{self.minutes:02}:{self.seconds:02}{fraction}"


def format_time_span(text: Value, form: Value, locale: Value = "") -> str:
    span = _read(need_string(text, 0))
    point = need_culture(locale, 2).point
    if need_string(form, 1) in ("", "c", "t", "T"):
        return span.constant()
    clock = f"{span.minutes:02}:{span.seconds:02}{point}{span.fraction:07}"
    if form == "G":
        return f"{span.sign}{span.days}:{span.hours:02}:{clock}"
    if form == "g":
        days = f"{span.days}:" if span.days else ""
        return f"{span.sign}{days}{span.hours}:{clock.rstrip('0').removesuffix(point)}"
    try:
        if len(form) == 1:
            raise ValueError("the standard formats are c, g and G; a single field is written with %, as in %d")
        return "".join(piece if isinstance(piece, str) else _field_text(span, piece) for piece in split_format(form))
    except ValueError as error:
        raise FunctionError(f"must be a .NET time span format ({error})", 1) from None


def _field_text(span: TimeSpan, field: Field) -> str:
    if field.letter in "fF":
        return fraction_text(span.fraction, field)
    if field.width > _WIDEST.get(field.letter, 0):
        raise ValueError(f"{field.letter * field.width} is no field; put \\ before a literal character")
    number = {"d": span.days, "h": span.hours, "m": span.minutes, "s": span.seconds}[field.letter]
    return str(number).zfill(field.width)


def _read(text: str) -> TimeSpan:
    found = _DAYS_ALONE.fullmatch(text.strip()) or _WITH_TIME.fullmatch(text.strip())
    if found:
        minus, *fields, fraction = found.groups("")
        days, hours, minutes, seconds = (int(digits or 0) for digits in fields)
        is_three_numbers = sum(map(bool, fields)) == 3 and not fields[0] and not fraction
        if hours > 23 and is_three_numbers:
            days, hours, minutes, seconds = hours, minutes, seconds, 0  # .NET reads 36:10:05 as days:hours:minutes
        if days <= _MOST_DAYS and hours < 24 and minutes < 60 and seconds < 60:
            ticks = (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * TICKS_PER_SECOND
            ticks += int(fraction.ljust(7, "0"))
            return TimeSpan.of_ticks(-ticks if minus else ticks)
    raise FunctionError("must be a time span, such as '1.02:30:00'", 0)
