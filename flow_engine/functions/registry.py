"""Finding a function's implementation, while importing only the module that holds it.

An implementation bears its function's name in snake case. It takes evaluated values, whose number the caller has
checked against the catalogue; a volatile one takes a `Chance` before them.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Protocol

from flow_engine.values import Value

OMITTED: Value = object()  # the default of an optional parameter, where null would be an argument like any other


class Chance(Protocol):
    """The only source of time and randomness, so that a run can be replayed."""

    def now(self) -> int:
        """Nanoseconds since 1970 began in UTC."""

    def random_bits(self) -> int:
        """128 random bits."""


_MODULES = {
    "arithmetic": "add div max min mod mul pow rand range sub",
    "collections": "chunk contains empty first intersection join last length reverse skip sort take union "
    "array createArray",
    "comparison": "equals greater greaterOrEquals less lessOrEquals strongEquals",
    "content": "base64 base64ToBinary base64ToJson base64ToString binary json string trimByteOrderMark",
    "dates": "addDays addHours addMinutes addSeconds addToTime convertFromUtc convertTimeZone convertToUtc "
    "dateDifference dayOfMonth dayOfWeek dayOfYear formatDateTime getFutureTime getPastTime parseDateTime startOfDay "
    "startOfHour startOfMonth subtractFromTime ticks utcNow",
    "number_formats": "formatNumber",
    "number_parsing": "bool decimal float int isFloat isInt",
    "objects": "addProperty mergeObjects removeProperty setProperty",
    "strings": "concat endsWith guid indexOf lastIndexOf nthIndexOf replace slice split startsWith substring toLower "
    "toUpper trim",
    "time_spans": "formatTimeSpan",
    "uris": "dataUri dataUriToBinary dataUriToString decodeDataUri uriComponent uriComponentToBinary "
    "uriComponentToString uriHost uriPath uriPathAndQuery uriPort uriQuery uriScheme",
    "xml_conversion": "decodeXmlName decodeXmlValue encodeXmlName encodeXmlValue xml",
    "xpath": "xpath",
}
_ALIASES = {
    "decodebase64": "base64tostring",
    "decodeuricomponent": "uricomponenttostring",
    "encodebase64": "base64",
    "encodeuricomponent": "uricomponent",
    "parse": "json",
}
_PLACES = {name.lower(): (module, name) for module, names in _MODULES.items() for name in names.split()}
# These are spelled with a final underscore, since Python or our own modules use the plain name.
_TAKEN = frozenset({"binary", "bool", "decimal", "float", "int", "max", "min", "pow", "range", "slice"})


@cache
def implementation(name: str) -> Callable[..., Value]:
    """Raises KeyError for a function that only the evaluator can supply: a lazy one, or one that reads the run."""
    module, spelling = _PLACES[_ALIASES.get(name.lower(), name.lower())]
    attribute = re.sub("(?=[A-Z])", "_", spelling).lower() + "_" * (spelling in _TAKEN)
    function: Callable[..., Value] = getattr(import_module(f"{__package__}.{module}"), attribute)
    return function
