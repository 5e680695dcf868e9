"""What a reply says to do next: try again, wait, or read another page. The interpreter and the connectors share it."""

from __future__ import annotations

from collections.abc import Mapping

from dsl.durations import DAY
from dsl.model import member
from flow_base import limits
from flow_base.errors import LimitError
from flow_engine.values import Value

_NEXT_LINKS = ("@odata.nextLink", "odata.nextLink", "nextLink")  # SharePoint leaves the @ off


def is_transient(status: int) -> bool:
    """Whether a request that got this status is worth sending again."""
    return status in (408, 429) or status >= 500


def retry_after(headers: Mapping[str, str], now: float, otherwise: float) -> float:
    """The seconds that Retry-After asks for, as a number or as a date, up to a day."""
    from email.utils import parsedate_to_datetime

    header = str(member(headers, "Retry-After")).strip()
    try:
        seconds = float(header) if header[:1].isdigit() else parsedate_to_datetime(header).timestamp() - now
    except (ValueError, OverflowError):
        return otherwise
    return min(max(seconds, 0), DAY)


def next_link(body: Value) -> str | None:
    links = [body.get(key) for key in _NEXT_LINKS] if type(body) is dict else []
    return next((link for link in links if link and type(link) is str), None)


def check_empty_pages(service: str, count: int) -> None:
    """Real services give some empty pages, so only a great many show that a list has no end."""
    if count > limits.EMPTY_PAGES:
        problem = f"{service} has not ended a list after {limits.EMPTY_PAGES:,} empty pages"
        raise LimitError(problem, "Narrow the query, or try again later.")


def inputs_for_link(inputs: dict[str, Value], link: str) -> dict[str, Value]:
    """The inputs of an Http action that follows a link. Credentials go only to the host that they were meant for."""
    from urllib.parse import urljoin, urlsplit

    first = str(member(inputs, "uri")).strip()
    try:
        uri = urljoin(first, link)
        same_origin = urlsplit(uri)[:2] == urlsplit(first)[:2]
    except ValueError:
        uri, same_origin = link, False
    kept = {name: value for name, value in inputs.items() if name.lower() in ("headers", "cookie", "authentication")}
    return {"method": "GET", "uri": uri, **(kept if same_origin else {})}


def without_policy(inputs: dict[str, Value]) -> dict[str, Value]:
    return {name: value for name, value in inputs.items() if name != "retryPolicy"}
