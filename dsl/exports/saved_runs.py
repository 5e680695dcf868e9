"""The flows in a saved run. Its executions and contents are the engine's to read (docs/saved-run-format.md)."""

from __future__ import annotations

from dsl.exports.documents import flows_in_document, is_definition, text_at
from dsl.exports.reader import read_document
from dsl.model import Flow, member
from dsl.source import Source
from flow_base.errors import FlowscopeError, LimitError
from flow_base.jsonc import parse_json

_VERSION = 1
_SAVE_AGAIN = "The file was left as it is. Restore it, or fetch or save the run again."


def flows_in_saved_run(source: Source, *, reformat: bool) -> list[Flow]:
    """The flow that ran. Its child flows are its neighbours."""
    document = read_document(_without_runs(source), reformat=reformat)
    version, listed = member(document.value, "version"), member(document.value, "flows")
    if text_at(document.value, "format") != "flowscope-run":
        raise FlowscopeError(f"{source.name}: this is not a saved run", "Make one with `flowscope fetch ADDRESS`.")
    if type(version) is int and version > _VERSION:
        problem = f"this saved run has format version {version}, and this flowscope reads up to {_VERSION}"
        raise FlowscopeError(f"{source.name}: {problem}", "Upgrade flowscope. The file was left as it is.")
    definitions = [member(each, "definition") for each in listed] if isinstance(listed, list) else []
    if not definitions or not all(map(is_definition, definitions)):
        raise FlowscopeError(f"{source.name}: this saved run is damaged: a flow's definition is missing", _SAVE_AGAIN)
    flows = [flows_in_document(document._replace(value=each, diagnostics=[]))[0] for each in listed]
    for flow, each in zip(flows, listed, strict=True):
        flow.workflow_id = text_at(each, "workflowId") or text_at(each, "id")
        flow.file, flow.neighbours = source.path, flows
    return flows[:1]


def _without_runs(source: Source) -> Source:
    """As it is written, the file's flows come first. The rest may be huge, and needs no places."""
    text = source.text
    end = text.find('\n"runs": [')
    is_complete = text[-20:].split()[-1:] == ["]}"]
    if end > 0 and is_complete and '"flows"' in text[:end]:
        return Source(source.name, text[:end].rstrip().removesuffix(",") + "}", source.path)
    try:
        parse_json(text, source.name)
    except LimitError:
        raise
    except FlowscopeError as error:
        place = error.message.partition(": not valid JSON")[0]
        raise FlowscopeError(f"{place}: this saved run is cut short, or is not JSON", _SAVE_AGAIN) from None
    return source
