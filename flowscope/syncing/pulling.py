"""Writing live flows to files, with FlowForger's names. No flow replaces another, and no edit is lost."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dsl.action_types import WORKFLOW
from dsl.children import reference_in
from dsl.generate.generator import Options, generate_source
from dsl.loading import load_flow
from dsl.model import Action, Flow, member
from flow_base.errors import FlowscopeError
from flow_base.files import is_device_name, write_atomically
from flow_base.overwriting import CLIENTDATA, FLOW_SOURCE, Existing, FileKind, check_overwrite
from flow_base.strings import counted, digest
from flow_base.suggest import listing
from flow_base.text import read_bytes
from flow_engine.live.cloud.dataverse import as_guid
from flowscope.syncing.ledger import Ledger
from flowscope.syncing.live_flows import LiveFlow, Place

_LONGEST_STEM = 200  # bytes; with an id and a suffix, it still fits a file's name
_NOT_IN_A_FILE_NAME = r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]'


def _is_pulled_json(file: Existing) -> bool:
    is_standard_workflow = file.members.keys() == {"definition", "kind"}
    return CLIENTDATA.matches(file) or is_standard_workflow


_PULLED_JSON = FileKind(CLIENTDATA.noun, _is_pulled_json)


@dataclass
class Pull:
    """Flows are added first and written last, so that each can name the files of its children."""

    place: Place
    folder: Path
    as_json: bool
    style: Options
    say: Callable[[str], None]
    warn: Callable[[str], None]
    flows: dict[str, tuple[LiveFlow, Path]] = field(default_factory=dict)  # by id, in lower case
    _called: dict[Action, str] = field(default_factory=dict)  # the id of the flow that an action was found to call

    def add(self, live: LiveFlow, path: Path | None = None) -> None:
        if live.id.lower() not in self.flows:
            self.flows[live.id.lower()] = live, path or self._path_for(live)

    def add_children(self, parent: LiveFlow) -> None:
        calls = _calls_in(parent.flow)
        for call in calls:
            if self._child_of(call):
                continue
            try:
                child = self.place.child_of(call)
                its_calls = _calls_in(child.flow)
            except FlowscopeError as error:
                self.warn(f"the child flow of {call.name} was not pulled: {error.message}")
                continue
            self._called[call] = child.id.lower()
            if child.id.lower() not in self.flows:
                self.add(child)
                calls += its_calls

    def write(self, live: LiveFlow, path: Path) -> None:
        self._save(live, path, self._text_for(live, path))

    def write_or_warn(self, live: LiveFlow, path: Path) -> bool:
        """One odd flow must not hold up the others. A disk that refuses is still an error."""
        try:
            text = self._text_for(live, path)
        except FlowscopeError as error:
            self.warn(f"'{live.name}' was not pulled: {error.message}")
            return False
        self._save(live, path, text)
        return True

    def _text_for(self, live: LiveFlow, path: Path) -> str:
        check_overwrite(path, _PULLED_JSON if self.as_json else FLOW_SOURCE)
        flow = live.flow  # even as JSON, only what holds a flow is written
        return live.clientdata if self.as_json else generate_source(self._linked(flow), self.style)

    def _save(self, live: LiveFlow, path: Path, text: str) -> None:
        flow, ledger = live.flow, Ledger(live)
        ledger.check()
        earlier = read_bytes(path) if path.is_file() else b""
        if earlier and earlier != text.encode(errors="backslashreplace"):
            if (other := _id_in(path)) and other.lower() != live.id.lower():
                self.warn(f"{path} held another flow, {other}")
            self.say(f"Kept the earlier {path} as {ledger.keep(earlier, 'pull', self._suffix)}")
        write_atomically(path, text)
        if live.row:
            ledger.note(path, live)
        self.say(f"Pulled '{live.name}' to {path} ({counted(len(flow.actions), 'action')})")
        outside = [name for name in flow.parameter_values if not name.startswith("$")]
        if outside and not self.as_json:
            self.warn(f"the values of {listing(outside)} lie outside the definition. Pull with --json to keep them.")

    @property
    def _suffix(self) -> str:
        return ".clientdata.json" if self.as_json else ".ff.ts"

    def _path_for(self, live: LiveFlow) -> Path:
        """The id is added to a name that another flow has taken, in this pull or an earlier one."""
        stem = _safe(live.name)
        path = self.folder / f"{stem}{self._suffix}"
        is_taken = any(other.name.lower() == path.name.lower() for _, other in self.flows.values())
        if _is_usable(stem) and not is_taken and (_id_in(path) or live.id).lower() == live.id.lower():
            return path
        return self.folder / f"{stem.strip('-') or 'flow'}-{as_guid(live.id) or digest(live.id)}{self._suffix}"

    def _child_of(self, call: Action) -> tuple[LiveFlow, Path] | None:
        reference = reference_in(call.setting("inputs")).strip("{}").lower()
        return self.flows.get(self._called.get(call, reference))

    def _linked(self, flow: Flow) -> Flow:
        children: dict[str, Any] = {}
        for call in _calls_in(flow):
            if found := self._child_of(call):
                child, path = found
                reference = reference_in(call.setting("inputs"))
                entry: dict[str, Any] = {"workflowId": reference, "dslPath": f"./{path.name}"}
                if parameters := dict(_button_inputs(child)):
                    entry["parameters"] = parameters
                children[_safe(path.name.partition(".")[0]).replace("-", "_")] = entry
        return replace(flow, child_flows=children)


def lone_path(live: LiveFlow, *, as_json: bool) -> Path | None:
    """The file for a flow that is pulled by itself, or None if its name makes no usable file name."""
    stem, suffix = _safe(live.name), ".ff.ts"
    if as_json:
        stem = re.sub(_NOT_IN_A_FILE_NAME, "", re.sub(r"\s+", "-", live.name)).lstrip(".")
        stem, suffix = stem.encode()[:_LONGEST_STEM].decode(errors="ignore"), ".clientdata.json"
    return Path(stem + suffix) if _is_usable(stem) else None


def _safe(name: str) -> str:
    return re.sub(" +", "-", re.sub(r"[^A-Za-z0-9_ -]", "", name))[:_LONGEST_STEM]


def _is_usable(stem: str) -> bool:
    return bool(stem.strip("-")) and not is_device_name(stem)


def _calls_in(flow: Flow) -> list[Action]:
    return [action for action in flow.actions if action.type is WORKFLOW]


def _button_inputs(child: LiveFlow) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        trigger = child.flow.start
    except FlowscopeError:  # it is reported when its own turn comes
        return
    inputs, required = (trigger.setting("inputs", "schema", key) for key in ("properties", "required"))
    if str(trigger.setting("kind")).lower() == "button" and isinstance(inputs, dict):
        for key, schema in inputs.items():
            title, kind = str(member(schema, "title") or key), str(member(schema, "type") or "string")
            yield str(key), {"title": title, "type": kind, "required": isinstance(required, list) and key in required}


def _id_in(path: Path) -> str | None:
    try:
        return load_flow(path).workflow_id if path.suffix == ".ts" else None
    except FlowscopeError:
        return None
