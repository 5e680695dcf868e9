"""Reading dates that are not in the common ISO form: freely, as `DateTime.Parse` does, or in an exact format.

Both ways collect the same `_Parts`, and raise ValueError or OverflowError on text that is no date.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from flow_engine.functions.cultures import ENGLISH, Culture
from flow_engine.functions.date_formats import Field, expand
from flow_engine.functions.timestamps import TICKS_PER_SECOND, Timestamp

_LONGEST_TEXT = 200
_LAST_SHORT_YEAR = 2049
_ANY_LEAP_YEAR = 2000
_OFFSET = r"[+-][0-9]{1,2}(?::?[0-9]{2})?"
_ZONE = rf"z(?![^\W\d])|gmt|{_OFFSET}"
_DATE_UNITS = "年月日년월일"
_TIME_IN_UNITS = re.compile(r"([0-9]{1,2})[時时시] ?([0-9]{1,2})[分분](?: ?([0-9]{1,2})[秒초])?")
# Only a date that starts with its year may have a T before its time, or an offset without one.
_ISO_FORM = re.compile(
    rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?)(?: ?t ?(\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)? ?(z|{_OFFSET})?", re.ASCII
)
_LOOSE_SEPARATOR = re.compile(r"[/-] *(?:[/-]|$)")
_ATTRIBUTES = {"y": "year", "M": "month", "d": "day", "H": "hour", "h": "hour", "m": "minute", "s": "second"}


@dataclass
class _Parts:
    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    hour: int = 0
    minute: int = 0
    second: int = 0
    fraction: str = ""
    afternoon: bool | None = None
    zone: str = ""

    def timestamp(self) -> Timestamp:
        year = _ANY_LEAP_YEAR if self.year is None else self.year
        month, day = (1 if number is None else number for number in (self.month, self.day))
        moment = datetime(year, month, day, self._hour(), self.minute, self.second)
        if self.year is not None and self.weekday not in (None, moment.weekday()):
            raise ValueError("the day's name does not match the date")
        ticks = (int(self.fraction[:8].ljust(8, "0")) + 5) // 10  # seven digits, rounded by the eighth
        carry, fraction = divmod(ticks, TICKS_PER_SECOND)
        offset, suffix = _read_zone(self.zone)
        return Timestamp(moment + timedelta(seconds=carry) - offset, fraction, suffix, self.year is not None)

    def _hour(self) -> int:
        if self.afternoon is None:
            return self.hour
        if self.hour > (23 if self.afternoon else 12):
            raise ValueError("the hour is not in that half of the day")
        return self.hour % 12 + 12 * self.afternoon


def _read_zone(zone: str) -> tuple[timedelta, str]:
    if zone in ("", "z", "gmt"):
        return timedelta(), "Z" if zone else ""
    offset = zone.replace(":", "")
    hours, minutes = divmod(int(offset[1:]), 100) if len(offset) > 3 else (int(offset[1:]), 0)
    if minutes > 59 or hours * 60 + minutes > 14 * 60:
        raise ValueError("no zone has that offset")
    return timedelta(hours=hours, minutes=minutes) * (-1 if offset[0] == "-" else 1), "+00:00"


def _year(digits: str) -> int:
    if len(digits) > 2:
        return int(digits)
    year = 2000 + int(digits)
    return year if year <= _LAST_SHORT_YEAR else year - 100


def _numbered(*name_lists: Iterable[str], start: int = 0) -> dict[str, int]:
    """Each name in lower case, with its place in its list. Later lists win."""
    return {name.lower(): number for names in name_lists for number, name in enumerate(names, start) if name}


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


def parse_freely(text: str, culture: Culture) -> Timestamp:
    if len(text) > _LONGEST_TEXT:
        raise ValueError("too long for a date")
    text = " ".join(text.lower().split())
    if iso := _ISO_FORM.fullmatch(text):
        year, month, day, hour, minute, second = map(int, iso.groups("0")[:6])
        fraction, zone = iso.groups("")[6:]
        parts = _Parts(year, month, day, hour=hour, minute=minute, second=second, fraction=fraction, zone=zone)
        return parts.timestamp()
    with_colons = _TIME_IN_UNITS.sub(lambda time: ":".join(time.groups("0")), text)
    return _free_reader(culture).read(with_colons)


def _date_words(culture: Culture) -> dict[str, tuple[str, int] | None]:
    """Each word that a date may hold, with the part that it sets and its value. A filler, such as `de`, has None."""
    words: dict[str, tuple[str, int] | None] = {}
    for literal in expand("D", culture)[0] + expand("Y", culture)[0]:
        if isinstance(literal, str):
            words |= dict.fromkeys(re.findall(r"[^\W\d]+", literal.lower()))
    both = (ENGLISH, culture)  # English names are understood everywhere
    days = [names for each in both for names in (each.days, each.short_days)]
    months = [names for each in both for names in (each.months, each.genitive_months, each.short_months)]
    for part, numbers in (("weekday", _numbered(*days)), ("month", _numbered(*months, start=1))):
        for name, number in numbers.items():
            if not name[0].isdigit() and name not in _DATE_UNITS:
                words[name.rstrip(".")] = (part, number)
    return words


class _FreeReader:
    """Takes out the time and zone, then the words, and lets the culture's order place the numbers that remain."""

    def __init__(self, culture: Culture) -> None:
        self.words = _date_words(culture)
        self.halves = _numbered(ENGLISH.day_halves, culture.day_halves)
        self.order = "".join(sorted("yMd", key=culture.short_date.find))
        half = _any_of(self.halves)
        # A time written with points would be taken for a date, unless a space sets it off at the end.
        colon = r"[:.]" if culture.time_separator == "." else ":"
        dotted = r"(?:(?<= )|(?=[0-9]+:))" if culture.time_separator == "." else ""
        self.time = re.compile(
            rf"(?<![0-9.:])(?:(?P<before>{half}) ?)?{dotted}(?P<hour>[0-9]{{1,2}})"
            rf"(?:{colon}(?P<minute>[0-9]{{1,2}})(?:{colon}(?P<second>[0-9]{{1,2}})(?:[.,](?P<fraction>[0-9]+))?)?"
            rf"|(?= ?(?:{half})(?!\w)))(?![0-9])(?: ?(?P<after>{half})(?!\w))?(?: ?(?P<zone>{_ZONE})(?![0-9]))?"
        )
        self.token = re.compile(rf"([0-9]+)|({_any_of(self.words)})(?![a-z])|[ ,./{_DATE_UNITS}-]|(z$|gmt$)|(.)")

    def read(self, text: str) -> Timestamp:
        parts = _Parts()
        if time := self.time.search(text):
            parts.hour, parts.minute, parts.second = (int(time[name] or 0) for name in ("hour", "minute", "second"))
            parts.fraction, parts.zone = time["fraction"] or "", time["zone"] or ""
            if half := time["before"] or time["after"]:
                parts.afternoon = bool(self.halves[half])
            before, after = text[: time.start()], text[time.end() :]
            if re.search("[0-9]", before) and re.search("[0-9]", after):
                raise ValueError("the time stands inside the date")
            text = f"{before} {after}"
        numbers = self._read_words(text, parts)
        if numbers or parts.month or not time:
            self._place(numbers, parts)
        return parts.timestamp()

    def _read_words(self, text: str, parts: _Parts) -> list[str]:
        if _LOOSE_SEPARATOR.search(text):
            raise ValueError("a separator has nothing after it")
        numbers = []
        for number, word, zone, stray in self.token.findall(text):
            meaning = self.words.get(word)
            is_repeated = (zone and parts.zone) or (meaning and getattr(parts, meaning[0]) is not None)
            if stray or is_repeated:
                raise ValueError("not part of a date")
            if meaning:
                setattr(parts, *meaning)
            if number:
                numbers.append(number)
            parts.zone = zone or parts.zone
        return numbers

    def _place(self, numbers: list[str], parts: _Parts) -> None:
        """Decide which number is the year, the month and the day. Either the year or the day may be missing."""
        years = [position for position, number in enumerate(numbers) if len(number) > 2]
        wanted = self.order if parts.month is None else self.order.replace("M", "")
        if len(years) > 1 or len(numbers) not in (len(wanted), len(wanted) - 1):
            raise ValueError("too few or too many numbers for a date")
        if len(numbers) < len(wanted):
            wanted = wanted.replace("d" if years else "y", "")
        if years:
            parts.year = int(numbers.pop(years[0]))
            wanted = wanted.replace("y", "")
            if years[0] == 0:
                wanted = "".join(sorted(wanted))  # after a leading year, the month precedes the day everywhere
        for letter, number in zip(wanted, numbers, strict=True):
            setattr(parts, _ATTRIBUTES[letter], _year(number) if letter == "y" else int(number))


_free_reader = lru_cache(maxsize=32)(_FreeReader)


class ExactReader:
    """Reads one format. Making it raises ValueError if the format is not valid."""

    def __init__(self, form: str, culture: Culture) -> None:
        pieces, self.culture = expand(form, culture)
        self.fields = [piece for piece in pieces if isinstance(piece, Field)]
        self.zone = "z" if form == "U" else ""
        pattern = ""
        for piece in pieces:
            if isinstance(piece, str):
                pattern += re.escape(piece.lower())
            else:
                optional_point = "?" if piece.letter == "F" and pattern.endswith("\\.") else ""
                pattern += f"{optional_point}((?>{self._pattern(piece)}))"
        self.pattern = re.compile(pattern)

    def read(self, text: str) -> Timestamp:
        found = self.pattern.fullmatch(text.lower())
        if found is None:
            raise ValueError("the text does not match the format")
        parts = _Parts(zone=self.zone)
        for field, matched in zip(self.fields, found.groups(), strict=True):
            self._store(field, matched, parts)
        if any(field.letter == "h" for field in self.fields):
            if parts.hour > 12:
                raise ValueError("the hour is not on a 12-hour clock")
            parts.afternoon = bool(parts.afternoon)
        elif parts.afternoon not in (None, parts.hour >= 12):
            raise ValueError("the hour is not in that half of the day")
        return parts.timestamp()

    def _names(self, field: Field) -> dict[str, int]:
        culture = self.culture
        if field.letter == "t":
            return _numbered([half[: 1 if field.width == 1 else None] for half in culture.day_halves])
        if field.letter == "d" and field.width > 2:
            return _numbered(culture.short_days if field.width == 3 else culture.days)
        if field.letter == "M" and field.width > 2:
            lists = [culture.short_months] if field.width == 3 else [culture.months, culture.genitive_months]
            return _numbered(*lists, start=1)
        return {}

    def _pattern(self, field: Field) -> str:
        letter, width = field
        if (names := self._names(field)) or letter == "t":
            return _any_of(names)
        special = {
            "F": f"[0-9]{{0,{width}}}",
            "z": "[+-][0-9]{1,2}" if width < 3 else "[+-][0-9]{1,2}:?[0-9]{2}",
            "Z": "z",
            "K": f"z|{_OFFSET}|",
            "g": re.escape(self.culture.era.lower()),
        }
        if letter in special:
            return special[letter]
        if letter != "f" and width == 1:
            return "[0-9]{1,2}"
        return f"[0-9]{{{width if letter in 'fy' else 2}}}"

    def _store(self, field: Field, matched: str, parts: _Parts) -> None:
        letter, names = field.letter, self._names(field)
        if letter == "t":
            parts.afternoon = bool(names[matched]) if matched else parts.afternoon
        elif names:
            setattr(parts, "weekday" if letter == "d" else "month", names[matched])
        elif letter in "fF":
            parts.fraction = matched
        elif letter in "zZK":
            parts.zone = matched
        elif letter in _ATTRIBUTES:
            setattr(parts, _ATTRIBUTES[letter], _year(matched) if letter == "y" else int(matched))


exact_reader = lru_cache(maxsize=128)(ExactReader)
