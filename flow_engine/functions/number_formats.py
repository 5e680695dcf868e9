""".NET's numeric format strings: one letter with a precision, or a custom picture such as `#,##0.00`.

A standard format rounds a float's exact binary value, ties to even. A picture first cuts a float to 15 digits and then
rounds ties away from zero, as every format does for integers and decimals.
"""

from __future__ import annotations

import math
import re
from decimal import MAX_PREC, ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from flow_engine.functions.cultures import Culture, need_culture
from flow_engine.functions.errors import FunctionError, need_number, need_string
from flow_engine.values import Value, to_text

_STANDARD = re.compile(r"([A-Za-z])([0-9]*)")
_TOKEN = re.compile(r"""'[^']*'?|"[^"]*"?|\\.?|[eE][+-]?0+|.""", re.DOTALL)
_LONGEST_FORMAT = 10_000
_UNBOUNDED = Context(prec=MAX_PREC)
_SCALES = {"%": 2, "‰": 3}


def format_number(number: Value, form: Value, locale: Value = "en-US") -> str:
    need_number(number, 0)
    if len(need_string(form, 1)) > _LONGEST_FORMAT:
        raise FunctionError(f"must be at most {_LONGEST_FORMAT} characters long", 1)
    culture = need_culture(locale, 2)
    if type(number) is float and not math.isfinite(number):
        return to_text(number).replace("Infinity", culture.infinity)
    standard = _STANDARD.fullmatch(form or "G")
    if standard is None:
        return _custom(number, form, culture)
    if len(standard[2]) > 3:
        raise FunctionError("must have a precision below 1000", 1)
    return _standard(number, standard[1], int(standard[2]) if standard[2] else None, culture)


def _standard(number: Value, letter: str, precision: int | None, culture: Culture) -> str:
    kind = letter.upper()
    if kind in "BDX":
        return _integer(number, letter, precision or 0)
    if kind in "CFNP":
        return _fixed_point(number, kind, precision, culture)
    if kind not in "EGR":
        problem = "must be a .NET number format: B, C, D, E, F, G, N, P, R, X, or a picture such as '0.00'"
        raise FunctionError(problem, 1)
    if kind == "G" and precision == 0 and type(number) is Decimal:
        precision = 29  # all of its digits, but without the trailing zeros
    if kind == "R" or (kind == "G" and not precision):
        text = to_text(number)
    else:
        exact = Decimal(number)
        write = _scientific if kind == "E" else _general
        sign = "-" if exact.is_signed() else ""
        text = sign + write(exact.copy_abs(), precision, _rounding_of(number))
    if letter.islower():
        text = text.replace("E", "e")
    return text.replace(".", culture.point)


def _fixed_point(number: Value, kind: str, places: int | None, culture: Culture) -> str:
    """The formats for currency (C), plain digits (F), grouped digits (N) and a percentage (P)."""
    exact = Decimal(number)
    magnitude = exact.copy_abs()
    if kind == "P":
        magnitude = magnitude.scaleb(2, _UNBOUNDED)
    if places is None:
        places = culture.currency_places if kind == "C" else 2
    rounded = _round(magnitude, places, _rounding_of(number))
    whole, _, fraction = f"{rounded:f}".partition(".")
    digits = whole if kind == "F" else "".join(_grouped(whole, culture))
    if fraction:
        digits += culture.point + fraction
    positive, negative = {"C": culture.currency_patterns, "P": culture.percent_patterns}.get(kind, ("#", "-#"))
    pattern = negative if exact.is_signed() and _keeps_sign(number, rounded) else positive
    return pattern.replace("¤", culture.currency_symbol).replace("#", digits)


def _rounding_of(number: Value) -> str:
    return ROUND_HALF_EVEN if type(number) is float else ROUND_HALF_UP


def _keeps_sign(number: Value, rounded: Decimal) -> bool:
    """Only a float has a negative zero."""
    return bool(rounded) or type(number) is float


def _integer(number: Value, letter: str, width: int) -> str:
    if type(number) is not int:
        raise FunctionError(f"must be an integer for the format {letter}", 0)
    if letter in "dD":
        sign = "-" if number < 0 else ""
        return sign + str(abs(number)).zfill(width)
    return format(number % 2**64, "b" if letter == "B" else letter).zfill(width)


def _round(magnitude: Decimal, places: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    return magnitude.quantize(Decimal(1).scaleb(-places), rounding, _UNBOUNDED)


def _significant(magnitude: Decimal, digits: int, rounding: str = ROUND_HALF_UP) -> tuple[Decimal, int]:
    """The mantissa, from 1 to below 10, and the exponent."""
    rounded = Context(max(digits, 1), rounding).plus(magnitude)
    exponent = rounded.adjusted() if rounded else 0
    return rounded.scaleb(-exponent, _UNBOUNDED), exponent


def _scientific(magnitude: Decimal, precision: int | None, rounding: str) -> str:
    places = 6 if precision is None else precision
    mantissa, exponent = _significant(magnitude, places + 1, rounding)
    return f"{mantissa:.{places}f}E{exponent:+04}"


def _general(magnitude: Decimal, precision: int | None, rounding: str) -> str:
    mantissa, exponent = _significant(magnitude, precision or 1, rounding)
    if -5 < exponent < (precision or 1):
        return f"{mantissa.scaleb(exponent, _UNBOUNDED).normalize(_UNBOUNDED):f}"
    return f"{mantissa.normalize(_UNBOUNDED):f}E{exponent:+03}"


def _grouped(whole: str, culture: Culture) -> list[str]:
    """Each digit, with the separator after those that end a group."""
    digits = list(whole)
    nearest, further = culture.group_sizes
    for position in range(len(digits) - nearest - 1, -1, -further):
        digits[position] += culture.group_separator
    return digits


class _Picture(NamedTuple):
    """One section of a custom format."""

    tokens: list[str]
    whole_places: int
    fraction_places: int
    least_whole: int  # digits that are written even when they are zero
    least_fraction: int
    grouped: bool
    scale: int  # a power of ten: each % adds 2, and each comma just before the point takes 3
    scientific: bool


@lru_cache(maxsize=256)
def _pictures(form: str) -> tuple[_Picture, _Picture, _Picture]:
    """For a positive number, a negative one and zero. The first stands in for a section that is missing or empty."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(form):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    sections += [[], []]
    positive = _picture(sections[0])
    negative, zero = (_picture(tokens) if tokens else positive for tokens in sections[1:3])
    return positive, negative, zero


def _picture(tokens: list[str]) -> _Picture:
    whole, _, fraction = "".join(token for token in tokens if token in "0#,.").partition(".")
    whole, fraction = whole.lstrip(","), re.sub("[,.]", "", fraction)
    inner = whole.rstrip(",")
    places = inner.replace(",", "")
    return _Picture(
        tokens=tokens,
        whole_places=len(places),
        fraction_places=len(fraction),
        least_whole=len(places.lstrip("#")),
        least_fraction=len(fraction.rstrip("#")),
        grouped="," in inner,
        scale=sum(_SCALES.get(token, 0) for token in tokens) - 3 * (len(whole) - len(inner)),
        scientific=any(map(_is_exponent, tokens)),
    )


def _is_exponent(token: str) -> bool:
    return len(token) > 1 and token[0] in "eE"


def _custom(number: Value, form: str, culture: Culture) -> str:
    exact = Decimal(f"{number:.15g}" if type(number) is float else number)
    positive, negative, zero = _pictures(form)
    picture = negative if exact < 0 else positive
    magnitude, exponent = _fit_picture(exact.copy_abs(), picture)
    if not magnitude:
        picture = zero
    text = _fill_picture(magnitude, exponent, picture, culture)
    signed = exact.is_signed() and picture is positive and _keeps_sign(number, magnitude)
    return "-" + text if signed and text else text


def _fit_picture(magnitude: Decimal, picture: _Picture) -> tuple[Decimal, int]:
    magnitude = magnitude.scaleb(picture.scale, _UNBOUNDED)
    if not (picture.scientific and magnitude):
        return _round(magnitude, picture.fraction_places), 0
    mantissa, exponent = _significant(magnitude, picture.whole_places + picture.fraction_places)
    return mantissa.scaleb(picture.whole_places - 1, _UNBOUNDED), exponent - picture.whole_places + 1


def _fill_picture(magnitude: Decimal, exponent: int, picture: _Picture, culture: Culture) -> str:
    whole, _, fraction = f"{magnitude:f}".partition(".")
    whole = whole.lstrip("0").zfill(picture.least_whole)
    fraction = fraction.rstrip("0").ljust(picture.least_fraction, "0")
    digits = _grouped(whole, culture) if picture.grouped else list(whole)
    # Digits for which the picture has no place go before its first place, or before its point.
    spare = max(len(digits) - picture.whole_places, 0)
    overflow = "".join(digits[:spare])
    places = iter([""] * (picture.whole_places - len(digits)) + digits[spare:] + list(fraction))
    point = culture.point if fraction else ""
    pieces = []
    for token in picture.tokens:
        if token in "0#":
            pieces += [overflow, next(places, "")]
            overflow = ""
        elif token == ".":
            pieces += [overflow, point]
            overflow = point = ""
        elif _is_exponent(token):
            plus = "+" if token[1] == "+" else ""
            sign = "-" if exponent < 0 else plus
            pieces.append(token[0] + sign + str(abs(exponent)).zfill(token.count("0")))
        elif token[0] == "\\":
            pieces.append(token[1:])
        elif token[0] in "'\"":
            pieces.append(token[1:].removesuffix(token[0]))
        elif token != ",":
            pieces.append(token)
    return "".join(pieces)
