"""A point in time as .NET holds it: to 100 nanoseconds, and knowing only whether it is UTC.

The cloud's servers keep UTC, so a time that came with an offset is moved to UTC and shown with `+00:00`.
"""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from flow_engine.functions.cultures import ENGLISH, Culture
from flow_engine.functions.errors import FunctionError
from flow_engine.values import Value

TICKS_PER_SECOND = 10_000_000
_EPOCH = datetime(1970, 1, 1)
_SECOND = timedelta(seconds=1)
_COMMON_FORM = re.compile(r"\d{4}-\d\d-\d\d(?:T(?!24)\d\d:\d\d:\d\d(?:\.\d{1,7})?Z?)?", re.ASCII).fullmatch


class Timestamp:
    def __init__(self, moment: datetime, fraction: int, suffix: str, dated: bool = True) -> None:
        self.moment = moment  # naive, in whole seconds
        self.fraction = fraction  # of a second, in ticks
        self.suffix = suffix  # "Z", "+00:00" or nothing
        self.dated = dated  # false where the text left out the date or the year

    def ticks(self, argument: int = 0) -> int:
        return (self.date(argument) - datetime.min) // _SECOND * TICKS_PER_SECOND + self.fraction

    def date(self, argument: int = 0) -> datetime:
        """The moment, for a use that depends on its date."""
        if not self.dated:
            raise FunctionError("must have a year (the cloud takes today's date, which flowscope does not)", argument)
        return self.moment

    def round_trip(self) -> str:
        return f"{self.date().isoformat()}.{self.fraction:07}{self.suffix}"


def from_nanoseconds(nanoseconds: int) -> Timestamp:
    seconds, fraction = divmod(nanoseconds // 100, TICKS_PER_SECOND)
    try:
        return Timestamp(_EPOCH + timedelta(seconds=seconds), fraction, "Z")
    except OverflowError:
        raise out_of_range() from None


def out_of_range(argument: int | None = None) -> FunctionError:
    if argument is None:
        return FunctionError("the time falls outside the years 1 to 9999")
    return FunctionError("must give a time within the years 1 to 9999", argument)


def need_timestamp(text: Value, argument: int, culture: Culture = ENGLISH) -> Timestamp:
    if type(text) is not str:
        raise FunctionError("must be a timestamp in a string", argument)
    try:
        if _COMMON_FORM(text):
            digits = text[20:].rstrip("Z")
            fraction = int(digits.ljust(7, "0")) if digits else 0
            return Timestamp(datetime.fromisoformat(text[:19]), fraction, "Z" if text[-1] == "Z" else "")
        from flow_engine.functions.date_parsing import parse_freely

        return parse_freely(text, culture)
    except (ValueError, OverflowError):
        raise FunctionError("must be a valid timestamp, such as '2030-01-31T09:00:00Z'", argument) from None


def format_instant(nanoseconds: int) -> str:
    """The cloud's spelling of a time given in nanoseconds since 1970."""
    return from_nanoseconds(nanoseconds).round_trip()


def parse_instant(text: str) -> int:
    """Nanoseconds since 1970. A timestamp without a zone counts as UTC."""
    timestamp = need_timestamp(text, 0)
    return ((timestamp.date() - _EPOCH) // _SECOND * TICKS_PER_SECOND + timestamp.fraction) * 100
