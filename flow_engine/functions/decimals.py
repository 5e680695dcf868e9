""".NET's decimal: a 96-bit integer with up to 28 of its digits after the point. It remembers its trailing zeros."""

from __future__ import annotations

from decimal import Context, Decimal

from flow_engine.functions.errors import FunctionError

EXACT = Context(prec=100, traps=[])  # wide enough for the product of any two
_BOUND = 2**96
_MOST_PLACES = 28


def to_decimal(number: int | float | Decimal, argument: int) -> Decimal:
    """A float keeps only the 15 digits that it holds for certain."""
    try:
        return fit(Decimal(f"{number:.15g}" if type(number) is float else number))
    except OverflowError:
        raise FunctionError("must be within the range of a decimal", argument) from None


def fit(number: Decimal) -> Decimal:
    """Round away the places for which there is no room. Raises OverflowError if the whole part has none."""
    if number.is_finite() and number.copy_abs() < _BOUND:
        places = min(max(-int(number.as_tuple().exponent), 0), _MOST_PLACES)
        for kept in range(places, -1, -1):
            rounded = number.quantize(Decimal(1).scaleb(-kept), context=EXACT)
            if rounded.scaleb(kept, EXACT).copy_abs() < _BOUND:
                return rounded or rounded.copy_abs()  # a decimal has no negative zero
    raise OverflowError
