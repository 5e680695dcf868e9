"""One operation under way: its arguments, and the requests that the catalogue's notation stands for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import urljoin

from dsl.connectors.binding import BoundCall
from flow_base import limits
from flow_base.errors import LimitError
from flow_engine.live.connectors.arguments import Arguments
from flow_engine.live.connectors.metadata_cache import MetadataCache
from flow_engine.live.connectors.templates import expand
from flow_engine.live.connectors.urls import with_query
from flow_engine.live.connectors.wire import Answer, ServiceError, Wire
from flow_engine.port.following import check_empty_pages, next_link
from flow_engine.port.messages import Reply, Request
from flow_engine.values import Value

T = TypeVar("T")


@dataclass(frozen=True)
class Performer:
    """What a connector adds to its table in the catalogue."""

    root: Callable[[OperationCall], str] = lambda call: "/v1.0"  # what comes between the origin and a REST path
    address: Callable[[Arguments], str | None] = lambda arguments: None  # the URL that a call names, if any
    headers: Mapping[str, str] = field(default_factory=lambda: {"Accept": "application/json"})
    tunnelled: tuple[str, ...] = ()  # methods that are sent as a POST with X-HTTP-Method
    lock: AbstractContextManager[object] = field(default_factory=nullcontext)  # a real one if calls may not overlap
    places: Mapping[str, Callable[[OperationCall], str]] = field(default_factory=dict)  # those for a path come escaped
    shapes: Mapping[str, Callable[[OperationCall, Value], Value]] = field(default_factory=dict)
    handlers: Mapping[str, Callable[[OperationCall], Reply]] = field(default_factory=dict)
    error: Callable[[OperationCall, Answer], Reply] = lambda call, answer: Reply(answer.status, body=answer.body())


class OperationCall(Arguments):
    def __init__(
        self, request: Request, bound: BoundCall, performer: Performer, wire: Wire, metadata: MetadataCache
    ) -> None:
        super().__init__(bound.arguments)
        self.request = request
        self.operation = bound.operation
        self.performer = performer
        self.wire = wire
        self.metadata = metadata
        self.origin = wire.origin
        self.base = wire.origin + performer.root(self)

    def url(self, template: str = "") -> str:
        """The URL for a REST path in the catalogue's notation; by default, the operation's own."""
        path = expand(template or self.operation.rest.partition(" ")[2], self)
        return self.base + path if path.startswith("/") else path

    def send(
        self,
        method: str = "",
        template: str = "",
        *,
        query: Mapping[str, Value] | None = None,
        body: Value = None,
        headers: Mapping[str, str] | None = None,
        harmless: bool = False,
    ) -> Answer:
        """Make one request; by default, the operation's own. A harmless one may be repeated though it is no GET."""
        method = method or self.operation.rest.partition(" ")[0]
        headers = {**self.performer.headers, **(headers or {})}
        if method in self.performer.tunnelled:
            method, headers = "POST", {"X-HTTP-Method": method, "If-Match": "*", **headers}
        return self.wire.exchange(method, with_query(self.url(template), query or {}), headers, body, harmless=harmless)

    def read(self, template: str = "", query: Mapping[str, Value] | None = None) -> Value:
        return self.send("GET", template, query=query).body()

    def read_if_any(self, template: str = "", query: Mapping[str, Value] | None = None) -> Value:
        """None where the service answers 404."""
        try:
            return self.read(template, query)
        except ServiceError as error:
            if error.answer.status != 404:
                raise
            return None

    def read_all(self, template: str = "", query: Mapping[str, Value] | None = None) -> list[Value]:
        items: list[Value] = []
        for page in self.pages(self.read(template, query)):
            items += page["value"]
            if len(items) > limits.FETCHED_RECORDS:
                problem = f"{self.request.connector} has not ended a list after {limits.FETCHED_RECORDS:,} records"
                raise LimitError(problem, "Narrow the query, or try again later.")
        return items

    def pages(self, page: Value, headers: Mapping[str, str] | None = None) -> Iterator[Value]:
        """A page, then those after it, each fetched when it is asked for."""
        followed, empty = set(), 0
        yield page
        while (link := next_link(page)) and link not in followed:
            followed.add(link)
            empty += not page.get("value")
            check_empty_pages(self.request.connector, empty)
            every_header = {**self.performer.headers, **(headers or {})}
            yield (
                page := self.wire.exchange(
                    "GET", urljoin(self.base + "/", link), every_header, always_retry=True
                ).body()
            )

    def paged(self, first: Value, headers: Mapping[str, str] | None = None) -> Value:
        """One page; or, under a pagination policy, whole pages joined until they hold enough."""
        if not self.request.minimum_items or not isinstance(first, dict) or "value" not in first:
            return first
        items: list[Value] = []
        for page in self.pages(first, headers):
            items += page["value"]
            if len(items) >= min(self.request.minimum_items, limits.PAGED_ITEMS):
                break
        return {"value": items}

    def remember(self, what: str, find: Callable[[], T]) -> T:
        return self.metadata.get_or_find((self.base, what), find)
