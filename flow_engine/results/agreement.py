"""How a replay compares with its record: as JSON, for a person, and as a report that holds none of the user's data."""

from __future__ import annotations

from collections.abc import Iterator

from dsl.expression.nodes import ArrayOf, Call, Interpolation, Literal, Node, ObjectOf, Select
from dsl.expression.printer import format_expression
from dsl.functions import FUNCTIONS
from flow_base.hints import option
from flow_base.jsonc import dump_json
from flow_base.result_json import AgreementJson, DifferenceJson
from flow_base.strings import counted, cut
from flow_engine.journal.records import STATUSES, Record
from flow_engine.outside.replay.findings import Difference, Findings
from flow_engine.outside.saved_run import SavedRun
from flow_engine.port.statuses import status_number
from flow_engine.results.redactor import Redactor, is_hidden, shown_part
from flow_engine.values import Value, type_name

_MOST_LISTED = 5
_LONGEST_VALUE = 2000
_LONGEST_LINE = 300
# Any other code may be the user's own, from a Terminate or a service.
_KNOWN_CODES = ("Action", "Expression", "Invalid", "NotSpecified", "Terminated", "ValidationFailed")


def agreement_of(findings: Findings, saved: SavedRun) -> AgreementJson:
    found = list(findings.differences.values())
    differences = [_describe(each) for each in found]
    if missed := findings.unreached:
        indexes = [index for _, index in missed.loops]
        differences.append(
            {"action": missed.action, "iteration": indexes, "what": "status", "cloud": missed.status, "local": None}
        )
    agreement: AgreementJson = {
        "compared": len(findings.compared) + bool(missed),
        "differences": differences,
        "unverified": len(findings.unverified - findings.differences.keys()),
    }
    if differences:
        from importlib.metadata import version

        lines = dict.fromkeys(map(_anonymous, found)) or ["An action that ran there was not reached here."]
        heading = f"flowscope {version('flowscope')} differs from a run of the service '{saved.service}':"
        agreement["report"] = "\n".join([heading, *list(lines)[:_MOST_LISTED]])
    return agreement


def agreement_lines(agreement: AgreementJson, saved: SavedRun, *, is_whole: bool) -> Iterator[str]:
    """The first line is the verdict."""
    compared, differences = agreement["compared"], agreement["differences"]
    other, there = ("the saved run", "saved") if saved.service == "local" else ("the cloud", "cloud")
    verdict = f"Agrees with {other} on {max(compared - len(differences), 0):,} of {counted(compared, 'action')}"
    if not is_whole:
        verdict += ", as far as the replay got"
    if unverified := agreement["unverified"]:
        verdict += f"; in {unverified:,} of them a value could only be taken from the record"
    yield f"{verdict}."
    for each in differences[:_MOST_LISTED]:
        place = each["action"] + "".join(f" #{index + 1}" for index in each["iteration"])
        part = ".".join(map(str, [each["what"], *each.get("path", ())]))
        cloud, local = (cut(dump_json(value), 80) for value in (each["cloud"], each["local"]))
        yield f"  {place}: {part} is {cloud} ({there}), and {local} here"
    if len(differences) > _MOST_LISTED:
        yield f"  … and {len(differences) - _MOST_LISTED:,} more; the JSON result lists them"
    if differences and saved.edited:
        yield "The replay went on with the record's values. The file was edited, which may be the cause."
        yield f"To try a change to the flow, run the changed flow's own file with {option('replay')}."
    elif differences:
        yield "The replay went on with the record's values. A difference is a bug in flowscope."
        yield "Please report it with this text, which holds none of your names or data:"
        yield from (f"  {line}" for line in agreement["report"].splitlines())


def _describe(difference: Difference) -> DifferenceJson:
    record, what, (path, local, cloud), _ = difference
    instance, redactor = record.frame.instance, Redactor.at(record)
    described: DifferenceJson = {
        "action": str(instance.flow.name) if record is instance.trigger else record.action.name,
        "iteration": _indexes(record),
        "what": what,
        "cloud": _bounded(redactor, shown_part(record, what, cloud)),
        "local": _bounded(redactor, shown_part(record, what, local)),
    }
    if path and not is_hidden(record, what):
        described["path"] = redactor.value(list(path))
    if instance.caller:
        described["flow"] = str(instance.flow.name)
    return described


def _bounded(redactor: Redactor, value: Value) -> Value:
    text = redactor.json_text(value, _LONGEST_VALUE)
    return text if text.endswith("…") else redactor.value(value)


def _indexes(record: Record) -> list[int]:
    indexes, frame = [], record.frame
    while frame.parent:
        indexes.append(frame.index)
        frame = frame.parent
    return indexes[::-1]


def _anonymous(difference: Difference) -> str:
    """Only our own words: the action's type, the names of functions, and the types of values."""
    record, what, (_, local, cloud), node = difference
    kind = record.action.type
    spell = _known_word if what in ("status", "code") else _shape
    line = (
        f"{kind.name if kind.is_local or kind.is_call else 'Other'}: {what} {spell(cloud)} there, {spell(local)} here"
    )
    return cut(f"{line}, from {format_expression(_skeleton(node))}" if node else line, _LONGEST_LINE)


def _known_word(word: Value) -> str:
    is_known = str(word).lower() in STATUSES or status_number(word) or str(word).startswith(_KNOWN_CODES)
    return str(word) if is_known and str(word).isalnum() else "another"


def _shape(value: Value) -> str:
    return f"{type_name(value)}({len(value)})" if isinstance(value, str | list | dict) else type_name(value)


def _skeleton(node: Node) -> Node:
    match node:
        case Call() if node.name.lower() in FUNCTIONS:
            return Call(node.name, [_skeleton(each) for each in node.arguments])
        case Select():
            return Select(_skeleton(node.target), _skeleton(node.key), node.safe)
        case Interpolation():
            return Call(
                "concat", [Literal("string") if isinstance(each, str) else _skeleton(each) for each in node.parts]
            )
        case Literal():
            return Literal("string" if isinstance(node.value, str) else type_name(node.value))
        case ObjectOf() | ArrayOf():
            return Literal("object" if isinstance(node, ObjectOf) else "array")
    return Literal("unknown")
