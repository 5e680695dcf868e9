"""What the connectors over Microsoft Graph have in common."""

from __future__ import annotations

from dsl.model import member
from flow_engine.live.connectors.arguments import Arguments
from flow_engine.live.connectors.call import OperationCall
from flow_engine.live.connectors.urls import invalid
from flow_engine.live.connectors.wire import Answer
from flow_engine.live.signin.settings import GRAPH, origin_of
from flow_engine.port.messages import Reply
from flow_engine.values import Value, to_text


def pass_on(call: OperationCall) -> Reply:
    """The HttpRequest operations. A flow names the global Graph even where the config names another cloud's."""
    url = call.text("Uri").strip()
    if origin_of(url) == GRAPH:
        url = call.origin + "/" + url.split("/", 3)[-1]
    elif "://" not in url.partition("?")[0]:
        path = "/" + url.lstrip("/")
        url = (call.origin if path.startswith(("/v1.0/", "/beta/")) else call.base) + path
    headers = {"Content-Type": call.text("ContentType", "application/json")} if call.get("Body") is not None else {}
    for number in range(1, 6):
        if line := call.text(f"CustomHeader{number}"):
            name, colon, value = line.partition(":")
            if not colon:
                raise invalid(f"'CustomHeader{number}' must be written as Name: value.")
            headers[name.strip()] = value.strip()
    answer = call.wire.exchange(call.text("Method", "GET").upper(), url, headers, call.get("Body"))
    return Reply(answer.status, body=call.paged(answer.body(), headers))


def wrapped_error(call: OperationCall, answer: Answer) -> Reply:
    """The operations that the cloud passes straight to Graph keep Graph's error. The others restate it."""
    body = answer.body()
    if all("/codeless/" in route for route in call.operation.routes[:1]):
        return Reply(answer.status, body=body)
    message = to_text(member(body, "error", "message") or body)
    error = {"message": message}
    if answer.url and (code := member(body, "error", "code")):  # what the connector refuses by itself has no code
        error |= {"code": code, "originalMessage": message}
    traced = message + answer.request_ids("request-id")
    source = call.origin.partition("://")[2]
    return Reply(answer.status, body={"status": answer.status, "message": traced, "error": error, "source": source})


def recipients(fields: Arguments, name: str) -> list[Value]:
    return [{"emailAddress": {"address": address}} for address in fields.names(name)]


def address_of(recipient: Value) -> str | None:
    address: str | None = ((recipient or {}).get("emailAddress") or {}).get("address")
    return address


def joined(people: list[Value] | None) -> str:
    return ";".join(filter(None, map(address_of, people or [])))


def picked(item: dict[str, Value], names: str) -> dict[str, Value]:
    return {name: item[name] for name in names.split() if name in item}
