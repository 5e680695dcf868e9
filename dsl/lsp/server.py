"""The protocol's side of the server. All runs on one event loop, and no work is done for a text that is already old.

An edit only stores the new text. Checks and requests wait for a short pause in the edits, and until all that has
arrived is read. They are dropped if another edit comes first, so a burst costs one compilation however long it is.
"""

from __future__ import annotations

import asyncio
import logging
import sys
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from threading import Event
from typing import Any, BinaryIO, TypeAlias

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcException
from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from dsl.lsp import completion
from dsl.lsp.diagnostics import diagnostics, quick_fixes
from dsl.lsp.document import Document
from dsl.lsp.hover import hover
from dsl.lsp.inbox import Inbox
from dsl.lsp.outline import outline
from dsl.lsp.rename_action import renamable_action_at, rename_action
from dsl.lsp.rename_identifier import identifier_at, rename_identifier
from dsl.lsp.signature_help import signature_help
from dsl.lsp.symbols import occurrences_of_symbol_at
from flow_base import __version__
from flow_base.errors import FlowscopeError, crash_report

_PAUSE_BEFORE_CHECKING = 0.05  # seconds
_PAUSE_BEFORE_ANSWERING = 0.02

Answer: TypeAlias = Callable[[Document, Any], Any]


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> Generator[Any, Any, None]:
        """Leave edits to `Document`: pygls also ends lines at U+2028 and form feeds, and so misplaces them."""
        yield self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE], (params,), None


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("flowscope", __version__, protocol_cls=_Protocol)
        self.documents: dict[str, Document] = {}
        self._published: set[str] = set()  # the files that we have published for
        self._checks: dict[str, asyncio.Task[None]] = {}  # the latest of each open file
        self._edited_at = 0.0

    def start_io(self, stdin: BinaryIO | None = None, stdout: BinaryIO | None = None) -> None:
        """pygls's own reads a line at a time, which would let us work on a text whose edits are still waiting."""
        self.protocol.set_writer(StdoutWriter(stdout or sys.stdout.buffer))
        with suppress(BrokenPipeError, EOFError, KeyboardInterrupt, SystemExit):
            asyncio.run(self._serve(stdin or sys.stdin.buffer))

    async def _serve(self, stdin: BinaryIO) -> None:
        self._inbox = Inbox(stdin)
        await run_async(Event(), self._inbox, self.protocol, error_handler=self.report_server_error)

    def store_document(self, document: Document) -> None:
        self.documents[document.uri] = document
        self._edited_at = time.monotonic()
        if outdated := self._checks.get(document.uri):
            outdated.cancel()
        self._checks[document.uri] = asyncio.create_task(self._check(document))

    async def document_after_pause(self, uri: str) -> Document | None:
        """The document, once the user pauses. If it is edited meanwhile, the request is refused as out of date."""
        document = self.documents.get(uri)
        await asyncio.sleep(self._edited_at + _PAUSE_BEFORE_ANSWERING - time.monotonic())
        if self.documents.get(uri) is document:
            await self._inbox.catch_up()
        if self.documents.get(uri) is not document:
            raise JsonRpcContentModified
        return document

    def drop_document(self, uri: str) -> None:
        self.documents.pop(uri, None)
        if check := self._checks.pop(uri, None):
            check.cancel()
        if uri in self._published:
            self._published.remove(uri)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    async def _check(self, document: Document) -> None:
        await asyncio.sleep(_PAUSE_BEFORE_CHECKING)
        await self._inbox.catch_up()
        uri = document.uri
        if not (document.is_flow or uri in self._published):
            return
        try:
            found = diagnostics(document)
        except Exception as error:
            found = []
            report = crash_report(error, "checking the flow")
            self.window_log_message(types.LogMessageParams(types.MessageType.Error, str(report)))
        self._published.add(uri)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, document.version))


server = Server()
# pygls would log a traceback for each request that we refuse on purpose.
logging.getLogger("pygls.protocol.json_rpc").addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))
)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    opened, encoding = params.text_document, types.PositionEncodingKind(server.workspace.position_encoding)
    server.store_document(Document(opened.uri, opened.text, opened.version, opened.language_id, encoding.value))


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    if document := server.documents.get(params.text_document.uri):
        for change in params.content_changes:
            document = document.changed(change, params.text_document.version)
        server.store_document(document)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    server.drop_document(params.text_document.uri)


def _answers(method: str, options: Any = None) -> Callable[[Answer], Answer]:
    """Register the answer to a request about one flow."""

    def register(answer: Answer) -> Answer:
        async def handle(params: Any) -> Any:
            document = await server.document_after_pause(params.text_document.uri)
            try:
                return answer(document, params) if document and document.is_flow else None
            except Exception as error:
                reported = error if isinstance(error, FlowscopeError) else crash_report(error, method)
                message = f"{reported.message}. {reported.hint or ''}".strip()
                raise JsonRpcException(message, types.LSPErrorCodes.RequestFailed.value) from None

        server.feature(method, options)(handle)
        return answer

    return register


@_answers(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def _code_actions(document: Document, params: types.CodeActionParams) -> list[types.CodeAction]:
    return quick_fixes(document, params.range)


@_answers(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(completion.TRIGGER_CHARACTERS))
def _completion(document: Document, params: types.CompletionParams) -> list[types.CompletionItem]:
    trigger = params.context.trigger_character if params.context else None
    return completion.complete(document, document.offset(params.position), trigger)


@_answers(types.TEXT_DOCUMENT_HOVER)
def _hover(document: Document, params: types.HoverParams) -> types.Hover | None:
    return hover(document, document.offset(params.position))


@_answers(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","], [")"]))
def _signature(document: Document, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    return signature_help(document, document.offset(params.position))


@_answers(types.TEXT_DOCUMENT_DEFINITION)
def _definition(document: Document, params: types.DefinitionParams) -> list[types.Location]:
    found = occurrences_of_symbol_at(document, document.offset(params.position))
    return [types.Location(document.uri, document.range(each.span)) for each in found if each.declares]


@_answers(types.TEXT_DOCUMENT_REFERENCES)
def _references(document: Document, params: types.ReferenceParams) -> list[types.Location]:
    found = occurrences_of_symbol_at(document, document.offset(params.position))
    wanted = [each for each in found if params.context.include_declaration or not each.declares]
    return [types.Location(document.uri, document.range(each.span)) for each in wanted]


@_answers(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, types.DocumentSymbolOptions(label="Flow"))
def _outline(document: Document, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    return outline(document)


@_answers(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(document: Document, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    offset = document.offset(params.position)
    if use := identifier_at(document, offset):
        return types.PrepareRenamePlaceholder(document.range(use.span), use.binding.identifier)
    occurrence = renamable_action_at(document, offset)
    return (
        types.PrepareRenamePlaceholder(document.range(occurrence.span), occurrence.symbol.name) if occurrence else None
    )


@_answers(types.TEXT_DOCUMENT_RENAME)
def _rename(document: Document, params: types.RenameParams) -> types.WorkspaceEdit | None:
    offset, name = document.offset(params.position), params.new_name
    use = identifier_at(document, offset)
    edits = rename_identifier(document, use, name) if use else rename_action(document, offset, name)
    changes = [types.TextEdit(document.range(span), text) for span, text in edits]
    return types.WorkspaceEdit({document.uri: changes}) if changes else None
