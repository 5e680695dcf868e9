"""Serving tools over MCP, for both of our servers.

Every call of a tool is answered with one JSON text block. Whatever goes wrong becomes `{error, hint}` with `isError`,
so that a model always has something to act on; only an unknown tool is a protocol error, as the specification says.
Handlers are plain blocking functions, each call on a thread of its own.
"""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, NamedTuple

import anyio
import anyio.from_thread
import anyio.to_thread
import mcp.types as wire
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from flow_base import __version__
from flow_base.errors import FlowscopeError, crash_report
from flow_base.strings import digest
from flow_base.suggest import choices
from mcp_serving.arguments import Arguments, input_schema, parse_arguments

Finish = Callable[[Any], Any]

PROGRESS_SECONDS = 5.0  # OpenCode cancels a call that stays silent for a minute
_FIRST_PROTOCOL_WITHOUT_SERVER_REQUESTS = "2026-07-28"
_YES_OR_NO = {"type": "object", "properties": {}}

_log = logging.getLogger(__name__)
_request: ContextVar[tuple[ServerRequestContext[Any], wire.CallToolRequestParams]] = ContextVar("request")


class Tool(NamedTuple):
    name: str
    description: str
    arguments: type[Arguments]
    handler: Callable[[Any], Any]  # takes an instance of `arguments`, and returns what `json` can write
    read_only: bool = False
    destructive: bool = False
    idempotent: bool = False
    open_world: bool = False


class _InputNeededError(Exception):
    """Leaves a handler, which the client calls again once the person has answered."""

    def __init__(self, key: str, question: str) -> None:
        form = wire.ElicitRequestFormParams(message=question, requested_schema=_YES_OR_NO)
        self.result = wire.InputRequiredResult(input_requests={key: wire.ElicitRequest(params=form)})


def serve(name: str, tools: Iterable[Tool], *, instructions: str, finish: Finish | None = None) -> None:
    """Serve on stdio until the input ends. `finish` may rewrite each answer, failures too, before it is written."""
    server = build_server(name, tools, instructions=instructions, finish=finish)

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def build_server(name: str, tools: Iterable[Tool], *, instructions: str, finish: Finish | None = None) -> Server[Any]:
    by_name = {tool.name: tool for tool in tools}

    async def list_tools(_context: object, _params: object) -> wire.ListToolsResult:
        return wire.ListToolsResult(tools=[_declaration(tool) for tool in by_name.values()])

    async def call_tool(
        context: ServerRequestContext[Any], params: wire.CallToolRequestParams
    ) -> wire.CallToolResult | wire.InputRequiredResult:
        if params.name not in by_name:
            problem = f"There is no tool named {params.name[:100]}. {choices(params.name, by_name)}"
            raise MCPError(wire.INVALID_PARAMS, problem)
        _request.set((context, params))
        async with anyio.create_task_group() as group:
            group.start_soon(_report_progress, context)
            result = await anyio.to_thread.run_sync(
                _respond, by_name[params.name], params, finish, abandon_on_cancel=True
            )
            group.cancel_scope.cancel()
        return result

    return Server(
        name, version=__version__, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
    )


def compact(answer: Any) -> str:
    """The text that is sent for an answer. Half a surrogate pair, which UTF-8 cannot carry, is written as an escape."""
    return json.dumps(answer, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "backslashreplace").decode()


def request_meta() -> Mapping[str, Any]:
    """From a handler: the `_meta` that the client sent with this call."""
    return _request.get()[0].meta or {}


def ask_person(question: str) -> bool | None:
    """From a handler: put a yes-or-no question to the person. None says that the client cannot ask.

    Newer clients answer by calling the tool again, so a handler must change nothing before it asks.
    """
    context, params = _request.get()
    capabilities = context.session.client_capabilities
    offered = capabilities.elicitation if capabilities else None
    if offered is None or (offered.form is None and offered.url is not None):
        return None
    if context.protocol_version < _FIRST_PROTOCOL_WITHOUT_SERVER_REQUESTS:
        return anyio.from_thread.run(context.session.elicit_form, question, _YES_OR_NO).action == "accept"
    key = digest(compact(question))  # an answer counts for that question alone
    reply = (params.input_responses or {}).get(key)
    if not isinstance(reply, wire.ElicitResult):
        raise _InputNeededError(key, question)
    return reply.action == "accept"


def _declaration(tool: Tool) -> wire.Tool:
    hints = wire.ToolAnnotations(
        read_only_hint=tool.read_only,
        destructive_hint=tool.destructive,
        idempotent_hint=tool.idempotent,
        open_world_hint=tool.open_world,
    )
    schema = input_schema(tool.arguments)
    return wire.Tool(name=tool.name, description=tool.description, input_schema=schema, annotations=hints)


async def _report_progress(context: ServerRequestContext[Any]) -> None:
    waited = 0.0
    with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
        while True:
            await anyio.sleep(PROGRESS_SECONDS)
            waited += PROGRESS_SECONDS
            await context.session.report_progress(waited, message="Still working")


def _respond(
    tool: Tool, params: wire.CallToolRequestParams, finish: Finish | None
) -> wire.CallToolResult | wire.InputRequiredResult:
    def result(answer: Any, *, failed: bool) -> wire.CallToolResult:
        text = compact(finish(answer) if finish else answer)
        return wire.CallToolResult(content=[wire.TextContent(text=text)], is_error=failed)

    try:
        return result(tool.handler(parse_arguments(tool.arguments, params.arguments or {})), failed=False)
    except _InputNeededError as needed:
        return needed.result
    except FlowscopeError as error:
        return result({"error": error.message, "hint": error.hint or "Mend that, and call again."}, failed=True)
    except Exception as error:
        crash = crash_report(error, params.name)
        _log.error(crash.message)
        return result({"error": crash.message, "hint": f"{crash.hint} Other calls still work."}, failed=True)
