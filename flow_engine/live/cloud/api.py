"""Talking to one of Microsoft's JSON APIs: its token, its pages, its throttling and its errors. Any thread may."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from threading import Event, Lock
from urllib.parse import quote, urlencode

import httpx

from dsl.model import member
from flow_base import limits
from flow_base.errors import FlowscopeError, LimitError
from flow_base.hints import option
from flow_base.jsonc import dump_json, parse_json
from flow_base.strings import cut
from flow_base.text import decode
from flow_engine.live.signin.settings import is_loopback, origin_of
from flow_engine.live.transport import RawReply, new_client, send
from flow_engine.port.following import check_empty_pages, next_link, retry_after
from flow_engine.port.messages import NoReplyError
from flow_engine.values import Value

_TIMEOUT = 120
_RETRIES = 3
_THROTTLED_RETRIES = 10
_LONGEST_WAIT = 300
_HINTS = {
    401: "The token was refused. Check that it is fresh, and made for this service and tenant.",
    403: "Check that this account may see it, and in which tenant you are signed in. A wrong id can look like this.",
    404: "Check the address. Power Automate keeps a run for 28 days, and Logic Apps for 90.",
    429: "The service is throttling. Try again in a few minutes.",
}


class CloudError(FlowscopeError):
    """The service refused, or could not be reached. `status` is None if there was no reply."""

    exit_code = 2

    def __init__(self, message: str, hint: str, status: int | None = None) -> None:
        super().__init__(message, hint)
        self.status = status

    @property
    def is_missing(self) -> bool:
        """These services often say "forbidden" of what does not exist."""
        return self.status in (403, 404)


class Connections:
    """Sends requests, and repeats those that may safely be repeated. When a host throttles, all threads wait."""

    def __init__(self) -> None:
        self._clients: dict[bool, httpx.Client] = {}
        self._resume_at: dict[str, float] = {}  # by origin
        self._lock = Lock()
        self._closing = Event()

    def send(self, method: str, url: str, headers: Mapping[str, str], content: bytes | None = None) -> RawReply:
        origin, attempt = origin_of(url) or "", 0
        while True:
            self._wait(self._resume_at.get(origin, 0) - time.monotonic())
            may_repeat, backoff = method == "GET" and attempt < _RETRIES, min(2.0**attempt / 4, 30)
            attempt += 1
            try:
                reply = send(self._client(origin), method, url, headers, content, _TIMEOUT)
            except NoReplyError as error:
                if not (error.transient and may_repeat):
                    hint = "Check the network and the proxy, or that the local host is running."
                    raise CloudError(f"cannot reach {origin}: {error.message}", hint) from None
                self._wait(backoff)
                continue
            wait = retry_after(reply.headers, time.time(), backoff)
            if reply.status == 429 and attempt <= _THROTTLED_RETRIES and wait <= _LONGEST_WAIT:
                with self._lock:
                    self._resume_at[origin] = max(self._resume_at.get(origin, 0), time.monotonic() + wait)
            elif reply.status >= 500 and may_repeat and wait <= _LONGEST_WAIT:
                self._wait(wait)
            else:
                return reply

    def close(self) -> None:
        self._closing.set()
        with self._lock:
            for client in self._clients.values():
                client.close()

    def _wait(self, seconds: float) -> None:
        if self._closing.wait(max(seconds, 0)):
            raise CloudError("the connection was closed", "Try again.")

    def _client(self, origin: str) -> httpx.Client:
        """A proxy would carry a token that is meant for this machine off it, unencrypted."""
        direct = origin.startswith("http:")
        with self._lock:
            if direct not in self._clients:
                unlimited = httpx.Limits(max_connections=None)
                self._clients[direct] = httpx.Client(trust_env=False, limits=unlimited) if direct else new_client()
            return self._clients[direct]


class Api:
    """One origin and its token. No path, next link or redirect can take the token elsewhere."""

    def __init__(
        self, connections: Connections, origin: str, token: Callable[[], str] | None, version: str | None = None
    ) -> None:
        self.origin = origin
        self._connections = connections
        self._token = token
        self._version = {"api-version": version} if version else {}

    def get(self, path: str, query: Mapping[str, str] | None = None) -> dict[str, Value]:
        return self._record(self._json(self.request("GET", path, query)))

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, str] | None = None,
        body: Value = None,
        headers: Mapping[str, str] | None = None,
    ) -> RawReply:
        """Raises `CloudError` unless the reply is a success. The names in `path` must be percent-encoded."""
        return self._exchange(method, self._url(path, query), body, headers or {})

    def items(self, path: str, query: Mapping[str, str] | None = None) -> Iterator[dict[str, Value]]:
        """The records of a list. A page is asked for only when it is reached."""
        url, seen = self._url(path, query), set()
        held = size = empty = 0
        for pages in count(1):
            reply = self._exchange("GET", url, None, {})
            page = self._json(reply)
            records = page if type(page) is list else self._record(page).get("value")
            if type(records) is not list:
                raise self._unexpected()
            held += len(records)
            empty += not records
            size += len(reply.content)
            if held > limits.FETCHED_RECORDS or pages > limits.FETCHED_PAGES or size > limits.FETCHED_LIST_BYTES:
                so_far = f"{pages:,} pages, {held:,} records and {size // limits.MEBIBYTE} MiB"
                raise LimitError(f"{self.origin} has not ended a list after {so_far}", "Ask for fewer.")
            yield from map(self._record, records)
            seen.add(url)
            if not (link := next_link(page)):
                return
            if link in seen:
                raise self._unexpected()
            check_empty_pages(self.origin, empty)
            url = link

    def content(self, link: str) -> RawReply | None:
        """Read a signed link, which takes no token. None if it is not one that this API could have given."""
        origin = origin_of(link) or ""
        allowed = is_loopback(self.origin) if is_loopback(origin) else origin.startswith("https:")
        return self._connections.send("GET", link, {}) if allowed else None

    def _url(self, path: str, query: Mapping[str, str] | None) -> str:
        pairs = urlencode({**self._version, **(query or {})}, safe="$/,@'()", quote_via=quote, errors="replace")
        return self.origin + path + (pairs and f"?{pairs}")

    def _exchange(self, method: str, url: str, body: Value, more_headers: Mapping[str, str]) -> RawReply:
        if origin_of(url) != self.origin:
            problem = f"{self.origin} has its next page at {origin_of(url) or 'an odd address'}, so no token was sent"
            raise CloudError(problem, f"If that host is the API's, give it as {option('flow_url')}.")
        headers = {"Accept": "application/json", **more_headers}
        token = self._token() if self._token else None
        if token:
            headers["Authorization"] = f"Bearer {token}"
        content = None
        if body is not None:
            content, headers["Content-Type"] = dump_json(body, ensure_ascii=True).encode(), "application/json"
        reply = self._connections.send(method, url, headers, content)
        if reply.status >= 300:
            raise refusal(self.origin, reply, token)
        return reply

    def _json(self, reply: RawReply) -> Value:
        try:
            return parse_json(decode(reply.content, self.origin), f"the reply of {self.origin}")
        except LimitError:
            raise
        except FlowscopeError:
            raise self._unexpected() from None

    def _record(self, value: Value) -> dict[str, Value]:
        if type(value) is not dict:
            raise self._unexpected()
        return value

    def _unexpected(self) -> CloudError:
        hint = f"Check the address, {option('flow_url')}, and that no proxy answers in its place."
        return CloudError(f"{self.origin} does not answer as Microsoft's API does", hint)


def refusal(origin: str, reply: RawReply, token: str | None = None) -> CloudError:
    said = ""
    with suppress(FlowscopeError):
        error = member(parse_json(decode(reply.content, origin), origin), "error")
        said = ": ".join(str(part) for name in ("code", "message") if (part := member(error, name)))
    said = "".join(filter(str.isprintable, said.replace(token, "…") if token else said))
    hint = _HINTS.get(reply.status, "Try again later." if reply.status >= 500 else "Check the address and options.")
    return CloudError(f"{origin} answered {reply.status} {cut(said, 500)}".strip(), hint, reply.status)
