"""Opening whatever holds flows: a `.ff.ts` file, an export, a zip or an unpacked folder.

Each front end is imported only when a file needs it.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from dsl.model import Flow
from dsl.source import Source, absolute
from flow_base.errors import FlowscopeError, UsageError
from flow_base.hints import option
from flow_base.suggest import did_you_mean
from flow_base.text import decode, read_bytes

_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_WHAT_OPENS = (
    "Give a .ff.ts file, a solution or package zip, a flow's JSON (it has triggers and actions), an ARM template, "
    "or a saved run."
)


def load_flows(path: Path, settings: dict[str, Any] | None = None, *, as_written: bool = False) -> list[Flow]:
    """Every flow at `path`; at least one.

    `as_written` is for reporting on a file: it is never reformatted, and a compiler's errors stay in `diagnostics`.
    """
    data = None if path.is_dir() else read_bytes(path)
    if data is None or is_zip(path, data):
        flows = _flows_in_bundle(path, data, settings, as_written=as_written)
    else:
        source = Source(str(path), decode(data, str(path)), absolute(path))
        del data  # or a big file would be held twice while it is read
        flows = _flows_in_source(source, settings, as_written=as_written)
    if not flows:
        raise FlowscopeError(f"{path}: holds no flow", _WHAT_OPENS)
    for flow in flows:
        flow.file = flow.file or absolute(path)
    return flows


def load_flow(path: Path, name: str | None = None, settings: dict[str, Any] | None = None) -> Flow:
    """The only flow at `path`, or the one with this name or id."""
    return pick_flow(load_flows(path, settings), name, path)


def pick_flow(flows: list[Flow], name: str | None, path: Path) -> Flow:
    """The flow that was meant may be one that could not be read, so a sole survivor is not picked unasked."""
    left_out = unreadable_beside(flows)
    if name is None and len(flows) == 1 and not left_out:
        return flows[0]
    for flow in flows:
        if name and name.lower() in (flow.name.lower(), (flow.workflow_id or "").lower()):
            return flow
    names = [flow.name for flow in flows]
    problem = f"holds {len(flows) + len(left_out)} flows" if name is None else f"has no flow named {name}; it holds"
    example = f"Pick one, as with {option('flow', names[0])}."
    hint = did_you_mean(name or "", names) or example
    raise UsageError("\n  ".join([f"{path}: {problem}:", *names, *(f"({each})" for each in left_out)]), hint)


def unreadable_beside(flows: list[Flow]) -> list[str]:
    """For each flow of their containers that could not be read, the reason."""
    found = (each.message for flow in flows for each in flow.diagnostics if each.code == "unreadable-flow")
    return list(dict.fromkeys(found))


def flows_in_text(source: Source, settings: dict[str, Any] | None = None) -> list[Flow]:
    """The flows in an editor's unsaved text, placed in that very text. JSON that holds no flow gives none."""
    return _flows_in_source(source, settings, as_written=True)


def holds_saved_run(source: Source) -> bool:
    """Its first words say so, even if it is torn. A tool that sorts keys moves them, so its name counts too."""
    searched = source.text if source.name.lower().endswith(".run.json") else source.text[:400]
    return '"flowscope-run"' in searched and not source.name.lower().endswith(".ts")


def is_zip(path: Path, data: bytes) -> bool:
    return data.startswith(_ZIP_SIGNATURES) or path.suffix.lower() == ".zip"


def _flows_in_bundle(
    path: Path, zipped: bytes | None, settings: dict[str, Any] | None, *, as_written: bool
) -> list[Flow]:
    from dsl.exports.bundles import Folder, Zip
    from dsl.exports.layouts import flows_in_bundle

    bundle = Folder(path) if zipped is None else Zip(str(path), zipped)
    flows = flows_in_bundle(bundle, settings, reformat=zipped is not None or not as_written)
    for source in bundle.sources("*.ff.ts"):
        flows = flows + _flows_in_source(source, settings, as_written=as_written)
    if not flows and (inner := bundle.find("*.zip")):
        raise FlowscopeError(f"{path}: holds no flow", f"Open the {inner[0]} inside it.")
    return flows


def _flows_in_source(source: Source, settings: dict[str, Any] | None, *, as_written: bool) -> list[Flow]:
    if source.name.lower().endswith(".ts"):
        from dsl.typescript.compiler import compile_leniently, compile_source

        return [(compile_leniently if as_written else compile_source)(source, settings)]
    if holds_saved_run(source):
        from dsl.exports.saved_runs import flows_in_saved_run

        return flows_in_saved_run(source, reformat=not as_written)
    from dsl.exports.layouts import flows_in_file

    return flows_in_file(source, settings, reformat=not as_written)
