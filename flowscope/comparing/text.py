"""A diff for a person: `+` added, `-` removed, `~` changed, each with its line in either version."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from dsl.model import member
from flow_base.strings import common_prefix_length, counted, cut
from flow_base.suggest import listing
from flowscope.cli.terminal import printable, styled
from flowscope.comparing.report import Json

_MARKS = {"only-local": ("+", "green"), "only-live": ("-", "red"), "changed": ("~", "yellow")}
_SIDES = ("live", "local")
_WIDEST = 100  # of one side of a change
_SHARED = 30  # characters kept on either side of an edit in a long text


def report_lines(report: Json) -> Iterator[str]:
    return _solution_lines(report) if "flows" in report else _flow_lines(report)


def _solution_lines(report: Json) -> Iterator[str]:
    for flow in report["flows"]:
        former = f" (renamed from {flow['renamedFrom']})" if "renamedFrom" in flow else ""
        yield _marked(flow["status"], f"flow {flow['flowName']}{former}")
        if flow["status"] == "changed":
            yield from (f"  {line}" if line else "" for line in _flow_lines(flow))
            yield ""
    yield _summary(report["summary"], "flow")
    yield from (styled(f"Not compared: {problem}", fg="red") for problem in report["unreadable"])


def _flow_lines(report: Json) -> Iterator[str]:
    if not report["identical"]:
        yield styled(f"--- {report['liveFile']}", bold=True)
        yield styled(f"+++ {report['file']}", bold=True)
    for group, noun in (("parameters", "parameter "), ("triggers", "trigger "), ("actions", "")):
        for entry in report[group]:
            yield from _entry_lines(entry, noun)
    if report["flow"]:
        yield _marked("changed", "the flow's settings")
        yield from (f"    {line}" for change in report["flow"] for line in _change_lines(change))
    references = report["connectionReferences"]
    yield from (_marked("only-live", f"connection {name}") for name in references["onlyLive"])
    yield from (_marked("only-local", f"connection {name}") for name in references["onlyLocal"])
    if references["valueDifferences"]:
        yield printable(f"Not counted: other settings for the connections {listing(references['valueDifferences'])}.")
    yield "No change in meaning." if report["identical"] else _summary(report["summary"], "action")
    if "behaviour" in report:
        yield from ("", *map(printable, _behaviour_lines(report["behaviour"])))


def _summary(counts: Json, noun: str) -> str:
    words = {"changed": "changed", "onlyLocal": "added", "onlyLive": "removed"}
    found = ", ".join(f"{counts[key]} {word}" for key, word in words.items() if counts[key])
    return f"{counted(counts['compared'], noun)}: {found or 'none changed'}."


def _entry_lines(entry: Json, noun: str) -> Iterator[str]:
    notes = [list(entry["type"].values())[-1]] if "type" in entry else []
    containers = list(entry.get("container", {}).values())
    if containers and containers[-1] and "moved" not in entry["kinds"]:
        notes.append(f"in {containers[-1].rpartition('/')[2]}")
    yield _marked(entry["status"], noun + entry["name"]) + printable(f" ({', '.join([*notes, _lines(entry)])})")
    yield from _settings_lines(entry.get("settings", {}))
    for change in entry["changes"]:
        yield from (f"    {line}" for line in _change_lines(change))


def _settings_lines(settings: Json) -> Iterator[str]:
    """The gist of what was added or removed, since its file may lie inside a zip."""
    inputs = settings.get("inputs")
    if operation := member(inputs, "host", "operationId"):
        settings = {str(operation): member(inputs, "parameters")}
    for key, value in settings.items():
        if key not in ("type", "else", "default"):
            yield printable(f"    {key}: {cut(_json(value), _WIDEST)}")


def _change_lines(change: Json) -> Iterator[str]:
    path = change["path"]
    if path == "name":
        yield printable(f"renamed from {change['live']}")
    elif path == "container":
        yield printable("moved from {} to {}".format(*(change[side] or "the top" for side in _SIDES)))
    elif path == "runAfter":
        yield f"runs after: {_arrow(*(_predecessors(change[side]) for side in _SIDES))}"
    elif "parts" in change:
        yield printable(f"{path} ({_lines(change)}):")
        yield from (f"  {line}" for line in _parts_lines(change["parts"]))
    else:
        values = (_json(change[side]) if side in change else "(absent)" for side in _SIDES)
        yield printable(f"{path} ({_lines(change)}): ") + _arrow(*values)


def _parts_lines(parts: list[Json]) -> Iterator[str]:
    """Edits in one short call are shown as that call, since `true → 'yes'` alone says little."""
    lines = []
    for part in parts:
        around = [part["within"][side] for side in _SIDES]
        if max(map(len, around)) > _WIDEST:
            around = [part.get(side, "(nothing)") for side in _SIDES]
        lines.append(_arrow(*around))
        if "warning" in part:
            lines.append(styled(f"warning: {part['warning']}", fg="yellow"))
    return iter(dict.fromkeys(lines))


def _predecessors(run_after: Json) -> str:
    def worded(name: str, statuses: Any) -> str:
        listed = [str(status) for status in statuses] if isinstance(statuses, list) else [str(statuses)]
        return name if [status.lower() for status in listed] == ["succeeded"] else f"{name} ({' or '.join(listed)})"

    return ", ".join(worded(*pair) for pair in run_after.items()) or "nothing"


def _arrow(old: str, new: str) -> str:
    old, new = _narrowed(old, new)
    return f"{styled(old, fg='red')} → {styled(new, fg='green')}".replace("\n", "\\n")


def _narrowed(old: str, new: str) -> tuple[str, str]:
    """Long texts without most of what they share at either end."""
    if max(len(old), len(new)) <= _WIDEST:
        return old, new
    start = max(common_prefix_length(old, new) - _SHARED, 0)
    end = max(common_prefix_length(old[start:][::-1], new[start:][::-1]) - _SHARED, 0)

    def middle(text: str) -> str:
        kept = text[start : len(text) - end][: 2 * _WIDEST]
        return ("…" if start else "") + kept + ("…" if start + len(kept) < len(text) else "")

    return middle(old), middle(new)


def _behaviour_lines(behaviour: Json) -> Iterator[str]:
    from flow_engine.results.comparison_text import comparison_lines

    if "error" in behaviour:
        yield f"The versions could not be run: {behaviour['error']}"
        return
    made_up = behaviour["madeUp"]
    parts = ["the payload"] if "payload" in made_up else []
    parts += [counted(len(made_up["mocks"]), "mock")] if "mocks" in made_up else []
    parts += [f"{name} = {_json(value)}" for name, value in made_up.get("parameters", {}).items()]
    yield f"Ran both offline{', with made-up values for ' + listing(parts) if parts else ''}."
    yield from comparison_lines(behaviour)
    for side, action in behaviour["stoppedBefore"].items():
        yield f"The run {side} the change stopped at {action}, which has no answer. Give it a mock."
    if behaviour["notReached"]:
        yield f"No run reached the changes in {listing(behaviour['notReached'])}."


def _marked(status: str, text: str) -> str:
    mark, colour = _MARKS[status]
    return styled(f"{mark} {text}", fg=colour, bold=True)


def _lines(described: Json) -> str:
    return "line " + " → ".join(str(line) for line in described["line"].values())


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
