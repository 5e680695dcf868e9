""".NET's date and time format strings. Each is compiled once to a list of literal texts and field writers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from flow_engine.functions.cultures import ENGLISH, INVARIANT, Culture
from flow_engine.functions.errors import FunctionError, need_string
from flow_engine.functions.timestamps import Timestamp
from flow_engine.values import Value

_Writer: TypeAlias = Callable[[Timestamp], str]

_PIECE = (
    r"""(?s)(?P<quoted>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")|\\(?P<escaped>.)|%(?P<single>[^%'"\\])"""
    r"""|(?P<run>K|([dfFghHmMstyz])\5*+|[^%'"\\])"""
)
_FIELD_LETTERS = "dfFghHKmMstyzZ/:"
_FIXED_PATTERNS = {
    **dict.fromkeys("oO", "yyyy-MM-ddTHH:mm:ss.fffffffK"),
    **dict.fromkeys("rR", "ddd, dd MMM yyyy HH:mm:ss 'GMT'"),
    "s": "yyyy-MM-ddTHH:mm:ss",
    "u": "yyyy-MM-dd HH:mm:ss'Z'",
}
_CULTURE_PATTERNS = {
    "d": "{short_date}",
    "D": "{long_date}",
    "f": "{long_date} {short_time}",
    "g": "{short_date} {short_time}",
    "t": "{short_time}",
    "T": "{long_time}",
    **dict.fromkeys("FU", "{long_date} {long_time}"),
    **dict.fromkeys(("G", ""), "{short_date} {long_time}"),
    **dict.fromkeys("mM", "{month_day}"),
    **dict.fromkeys("yY", "{year_month}"),
}
_NUMBERS: dict[str, Callable[[Timestamp], int]] = {
    "d": lambda time: time.date().day,
    "M": lambda time: time.date().month,
    "H": lambda time: time.moment.hour,
    "h": lambda time: time.moment.hour % 12 or 12,
    "m": lambda time: time.moment.minute,
    "s": lambda time: time.moment.second,
}


class Field(NamedTuple):
    letter: str
    width: int


def format_timestamp(timestamp: Timestamp, form: Value, argument: int, culture: Culture = ENGLISH) -> str:
    if form == "o":
        return timestamp.round_trip()
    if form == "yyyy-MM-dd" and timestamp.dated:  # by far the commonest, and alike in every culture
        return timestamp.moment.date().isoformat()
    try:
        # Hashing a whole culture would cost more than the formatting.
        writers = _compile(need_string(form, argument), None if culture is ENGLISH else culture)
    except ValueError as error:
        raise FunctionError(f"must be a .NET date format ({error})", argument) from None
    return "".join([writer if isinstance(writer, str) else writer(timestamp) for writer in writers])


def expand(form: str, culture: Culture) -> tuple[list[str | Field], Culture]:
    """The pieces of a standard or custom format, and the culture that they obey. Raises ValueError."""
    if form in _FIXED_PATTERNS:
        form, culture = _FIXED_PATTERNS[form], INVARIANT
    elif form in _CULTURE_PATTERNS:
        form = _CULTURE_PATTERNS[form].format_map(culture._asdict())
    elif len(form) == 1:
        raise ValueError(f"one letter alone is a standard format; a single field is written %{form}")
    separators = {Field("/", 1): culture.date_separator, Field(":", 1): culture.time_separator}
    pieces = split_format(form, _FIELD_LETTERS)
    return [separators.get(piece, piece) if isinstance(piece, Field) else piece for piece in pieces], culture


def split_format(form: str, letters: str | None = None) -> Iterator[str | Field]:
    """Literal texts and fields. Without `letters`, whatever is not quoted or escaped counts as a field."""
    position = 0
    while position < len(form):
        found = re.compile(_PIECE).match(form, position)
        if found is None:
            raise ValueError(f"the {form[position]} at position {position + 1} is not completed")
        position = found.end()
        run = found["run"] or found["single"]
        if run is None:
            yield found["escaped"] or re.sub(r"\\(.)", r"\1", found["quoted"][1:-1], flags=re.DOTALL)
        elif run[0] in "fF" and len(run) > 7:
            raise ValueError("a second has at most seven decimal places")
        else:
            yield Field(run[0], len(run)) if letters is None or run[0] in letters else run


def fraction_text(ticks: int, field: Field) -> str:
    """The decimal places of a second, cut and not rounded. `F` drops the trailing zeros."""
    digits = f"{ticks:07}"[: field.width]
    return digits if field.letter == "f" else digits.rstrip("0")


@lru_cache(maxsize=512)
def _compile(form: str, chosen: Culture | None) -> list[str | _Writer]:
    pieces, culture = expand(form, chosen or ENGLISH)
    if Field("d", 1) in pieces or Field("d", 2) in pieces:
        culture = culture._replace(months=culture.genitive_months)
    writers: list[str | _Writer] = []
    for piece in pieces:
        if isinstance(piece, str):
            writers.append(piece)
        elif piece.letter == "F" and writers and isinstance(before := writers[-1], str) and before.endswith("."):
            writers[-1:] = [before[:-1], _fraction_with_point(piece)]
        else:
            writers.append(_writer(piece, culture))
    return writers


def _fraction_with_point(field: Field) -> _Writer:
    return lambda time: f".{fraction_text(time.fraction, field)}".rstrip(".")


def _writer(field: Field, culture: Culture) -> str | _Writer:
    letter, width = field
    if letter == "d" and width > 2:
        days = culture.short_days if width == 3 else culture.days
        return lambda time: days[time.date().weekday()]
    if letter == "M" and width > 2:
        months = culture.short_months if width == 3 else culture.months
        return lambda time: months[time.date().month - 1]
    if letter in _NUMBERS:
        number, digits = _NUMBERS[letter], min(width, 2)
        return lambda time: str(number(time)).zfill(digits)
    writers: dict[str, str | _Writer] = {
        "y": lambda time: str(time.date().year % (100 if width <= 2 else 10_000)).zfill(width),
        "f": lambda time: fraction_text(time.fraction, field),
        "F": lambda time: fraction_text(time.fraction, field),
        "t": lambda time: culture.day_halves[time.moment.hour // 12][: 1 if width == 1 else None],
        "K": lambda time: time.suffix,
        "z": {1: "+0", 2: "+00"}.get(width, "+00:00"),  # the server's offset, whatever zone the time is in
        "Z": "Z",  # a field only to a reader, for whom it means UTC unless it is quoted
        "g": culture.era,
    }
    return writers[letter]
