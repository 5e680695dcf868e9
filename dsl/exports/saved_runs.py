"""The flows in a saved run. Its executions and contents are the engine's to read (docs/saved-run-format.md)."""

from __future__ import annotations

from dsl.exports.documents import flows_in_document, is_definition, text_at
from dsl.exports.reader import read_document
from dsl.exports.saved_run_format import check_format, damaged, parse_saved_run
from dsl.model import Flow, member
from dsl.source import Source


def flows_in_saved_run(source: Source, *, reformat: bool) -> list[Flow]:
    """The flow that ran. Its child flows are its neighbours."""
    document = read_document(_without_runs(source), reformat=reformat)
    check_format(document.value, source.name)
    listed = member(document.value, "flows")
    definitions = [member(each, "definition") for each in listed] if isinstance(listed, list) else []
    if not definitions or not all(map(is_definition, definitions)):
        raise damaged(source.name, "a flow's definition is missing")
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
    parse_saved_run(text, source.name)
    return source
