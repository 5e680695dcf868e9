"""The report of `compare_runs`, as lines for a person to read."""

from __future__ import annotations

from flow_base.strings import counted
from flow_engine.results.places import Json

_CALL_CHANGES = {"added": ("+", "is now made"), "removed": ("-", "is no longer made"), "changed": ("~", "now sends:")}


def comparison_lines(report: Json) -> list[str]:
    before, after = report["status"]["before"], report["status"]["after"]
    if report["identical"]:
        return [f"Both runs do the same, and end as {after}."]
    lines = [
        f"Both runs end as {after}." if before == after else f"The run ended as {before}, and now ends as {after}."
    ]
    if first := report["firstDifference"]:
        lines += [f"They first differ at {_title(first)}:", *_indented(_first_difference_lines(first))]
    if report["outcomes"]:
        lines.append("Actions that end differently:")
        for outcome in report["outcomes"]:
            lines += _indented([f"{_title(outcome)}: {_change(outcome)}", *_indented(_error_lines(outcome))])
    lines.append("Calls that differ:" if report["calls"] else "No call differs.")
    for call in report["calls"]:
        mark, wording = _CALL_CHANGES[call["change"]]
        lines += _indented([f"{mark} {_title(call)} {wording}", *_indented(_difference_lines(call), 4)])
    return lines


def _title(entry: Json) -> str:
    name = f"{entry['flow']}/{entry['action']}" if "flow" in entry else entry["action"]
    notes = ["line " + " → ".join(str(line) for line in entry["lines"].values())]
    if current := entry.get("iteration"):
        notes.append(f"iteration {current['index'] + 1} of {current['loop']}")
    if entry.get("count", 1) > 1:
        notes.append(f"and {counted(entry['count'] - 1, 'more time')}")
    return f"{name} ({', '.join(notes)})"


def _first_difference_lines(first: Json) -> list[str]:
    if "differences" in first:
        return [f"its {first['what']} differ", *_difference_lines(first)]
    lines = [f"it decides {_change(first)}" if first["what"] == "decision" else _change(first), *_error_lines(first)]
    tests = first.get("tests", {})
    for side, other in (("before", "after"), ("after", "before")):
        for test in tests.get(side, ()):
            if test not in tests[other]:
                lines.append(f"{side + ':':8}{test['expression']} is {test['value']}")
                operands = [each for each in test["operands"] if each["expression"] != test["expression"]]
                lines += _indented([f"{each['expression']} = {each['value']}" for each in operands], 10)
    return lines


def _change(entry: Json) -> str:
    return f"{entry.get('before', '(absent)')} → {entry.get('after', '(absent)')}"


def _error_lines(entry: Json) -> list[str]:
    return [entry["error"]] if "error" in entry else []


def _difference_lines(entry: Json) -> list[str]:
    differences = entry.get("differences", ())
    return [f"{each['path']}: {_change(each)}" if each["path"] else _change(each) for each in differences]


def _indented(lines: list[str], width: int = 2) -> list[str]:
    return [" " * width + line for line in lines]
