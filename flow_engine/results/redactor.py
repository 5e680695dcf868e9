"""The one place where secrets are kept out of what is shown. No view masks for itself.

A secret is hidden in two ways. By its place: the `shown_…` functions give the mask in place of what `secureData` or a
secure parameter covers. And by its text: a `Redactor` masks each known secret wherever it turns up. Each report passes
through `Redactor.report` on its way out, so a view calls the other methods only to cut text, which must come second.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice
from json.encoder import encode_basestring
from typing import TypeVar, cast

from dsl.action_types import SCOPE, UNTIL
from dsl.expression.nodes import Call, Node, named_argument, walk
from dsl.model import Action, Flow
from flow_base import limits
from flow_base.jsonc import dump_json, json_default
from flow_base.strings import cut
from flow_engine.expressions.references import inputs_of
from flow_engine.journal.details import Initialized, Items, Matched
from flow_engine.journal.moment import Moment
from flow_engine.journal.records import ABSENT, SUCCEEDED, Frame, Instance, Journal, Record
from flow_engine.journal.secrets import MASK, Secrets
from flow_engine.journal.variables import Version
from flow_engine.values import Value

_Report = TypeVar("_Report")
# Under these keys a report has its own words, or names from the flow. A secret that spells one must not break it.
_LABELS = frozenset(
    """
    accessTypes action answeredBy areas breakMode category code completionTriggerCharacters dataId exceptionId file
    filter flow id loop mimeType mocks name nodeId path payload presentationHint reason runAfter severity state status
    type typeName values
    """.split()  # noqa: SIM905
)
_DATA = frozenset({"body", "headers", "inputs", "item", "outputs", "value"})  # the flow's own, where no key is a label
_encode = json.JSONEncoder(ensure_ascii=False, default=json_default).encode


class Redactor:
    def __init__(self, secrets: Secrets, credentials: Secrets) -> None:
        self._secrets = secrets
        self.value = secrets.mask
        # A trace is the run's product, so its data hides only credentials, and what the cloud's history would.
        self.trace_data = credentials.mask

    @classmethod
    def of(cls, journal: Journal) -> Redactor:
        return cls(journal.secrets, journal.credentials)

    @classmethod
    def knowing(cls, values: Value) -> Redactor:
        """For what is shown without a run: every string in `values` is a secret."""
        secrets = Secrets()
        secrets.add(values)
        return cls(secrets, secrets)

    @classmethod
    def at(cls, place: Record | Moment) -> Redactor:
        return cls.of(place.frame.instance.journal)

    @property
    def knows_secrets(self) -> bool:
        return bool(self._secrets)

    def text(self, text: str, length: int | None = None) -> str:
        masked = self._secrets.mask_text(text)
        return masked if length is None else cut(masked, length)

    def report(self, report: _Report) -> _Report:
        """JSON of our own making, with every string masked that is not a label."""
        return cast(_Report, self._masked(report)) if self._secrets else report

    def _masked(self, part: Value) -> Value:
        if isinstance(part, list):
            return [self._masked(item) for item in part]
        if not isinstance(part, dict):
            return self.value(part)
        return {key: self._masked_member(key, item) for key, item in part.items()}

    def _masked_member(self, key: str, item: Value) -> Value:
        if key in _LABELS:
            return item
        return self.value(item) if key in _DATA else self._masked(item)

    def summary(self, value: Value, room: int = 100) -> str:
        """One line of about that many characters. It reads no more of a big value than it shows."""
        if isinstance(value, str):
            text, room = self.text(value), max(room, 16)
            rest = f"… ({len(text)} characters)" if len(text) > room else ""
            return encode_basestring(text[:room]) + rest
        if type(value) is int:
            return str(value)
        if not isinstance(value, dict | list):
            return dump_json(value)
        is_object = isinstance(value, dict)
        parts: list[str] = []
        for item in islice(value, max(room, 0)):
            if room <= 0:
                break
            key = f"{self.text(item)[:40]}: " if is_object else ""
            parts.append(key + self.summary(value[item] if is_object else item, room - len(key) - 8))
            room -= len(parts[-1]) + 2
        if len(parts) < len(value):
            parts.append(f"… {len(value)} {'keys' if is_object else 'items'}")
        opener, closer = ("{", "}") if is_object else ("[", "]")
        return opener + ", ".join(parts) + closer

    def json_text(self, value: Value, room: int) -> str:
        """Reads no more of a big value than it shows. Text that was cut ends in an ellipsis, as JSON never does."""
        pieces: list[str] = []
        for piece in self._pieces(value):
            if len(piece) > room:
                return "".join([*pieces, piece[:room], "…"])
            pieces.append(piece)
            room -= len(piece)
        return "".join(pieces)

    def _pieces(self, value: Value) -> Iterator[str]:
        if not isinstance(value, dict | list):
            yield _encode(self.value(value))
            return
        is_object = isinstance(value, dict)
        yield "{" if is_object else "["
        for number, item in enumerate(value):
            if number:
                yield ","
            if is_object:
                yield f"{_encode(self.text(item))}:"
            yield from self._pieces(value[item] if is_object else item)
        yield "}" if is_object else "]"


def masks_in(value: Value) -> int:
    """For whatever stores a value that has been shown, and must not store a mask in the place of its secret."""
    return _encode(value).count(MASK)


def is_hidden(record: Record, side: str) -> bool:
    """For a view that must leave something out, where the mask would not do."""
    return record.hides(side)


def shown_part(record: Record, side: str, part: Value) -> Value:
    """A part of an action's "inputs" or "outputs". A loop's item and a row count as inputs."""
    flow = record.frame.instance.flow
    if part is ABSENT or not flow.secure_data.declared:
        return part
    return MASK if record.hides(side) else _without_secured_results(part, flow)


def shown_unless(is_secret: bool, value: Value) -> Value:
    """For a part of a definition, which has no record to say whether it is hidden."""
    return MASK if is_secret else value


def shown_inputs(record: Record) -> Value:
    return shown_part(record, "inputs", inputs_of(record))


def shown_outputs(record: Record) -> Value:
    """An action's outputs, or for one that has none in the cloud, what it decided."""
    return shown_part(record, "outputs", record.outputs if record.outputs is not ABSENT else _decision(record))


def shown_variable(version: Version, value: Value) -> Value:
    return shown_part(version.writer, "inputs", value) if version.writer else value


def shown_parameter(instance: Instance, name: str) -> Value:
    return MASK if name in instance.flow.secure_parameters else instance.parameters[name]


def shown_result(node: Node, moment: Moment, value: Value) -> Value:
    """An expression that reads a secret is hidden whole, since any part of its value may be a piece of the secret."""
    flow = moment.frame.instance.flow
    secret = {("parameters", name.lower()) for name in flow.secure_parameters}
    for variable, version in moment.variables():
        if version.writer and version.writer.hides("inputs"):
            secret.add(("variables", variable.name.lower()))
    read = {(call.name.lower(), (named_argument(call) or "").lower()) for call in walk(node) if isinstance(call, Call)}
    if value is not None and (read & secret or flow.secure_data.is_read_in(node)):
        return MASK
    return _without_secured_results(value, flow)


def shows_expression(flow: Flow, action: Action) -> bool:
    return not flow.secure_data.hidden(action)


def shown_child(call: Record) -> Frame | None:
    """The last attempt at a child flow, unless it lies deeper than JSON can nest."""
    return call.inner[-1] if call.inner and sum(1 for _ in call.enclosing()) < limits.TRACE_NESTING else None


def _without_secured_results(value: Value, flow: Flow) -> Value:
    """What `result()` gave, with the inputs and outputs of each secured action hidden in its entry."""
    if not flow.secure_data.listed_by_result or not isinstance(value, dict | list):
        return value
    shown: Value
    if isinstance(value, list):
        shown = [_without_secured_results(item, flow) for item in value]
    else:
        action = flow.action(str(value.get("name"))) if "trackingId" in value else None
        hidden = flow.secure_data.hidden(action) if action else frozenset()
        shown = {key: MASK if key in hidden else _without_secured_results(item, flow) for key, item in value.items()}
    return value if shown == value else shown


def _decision(record: Record) -> Value:
    if record.code in ("ActionSkipped", "Terminated") and not record.inner:
        return ABSENT
    if record.action.type is SCOPE:
        return {"scopeStatus": record.status}
    if record.action.type is UNTIL and record.inner:
        return {"iterations": len(record.inner), "conditionMet": record.inner[-1].item is True}
    match record.detail:
        case Version(value=value) | Initialized(value=value) if record.status == SUCCEEDED and not record.answered_by:
            return value
        case bool(answer):
            return {"conditionResult": answer, "branchTaken": "actions" if answer else "elseActions"}
        case Matched(value=value, block=block):
            shown = shown_part(record, "inputs", value)
            return {"matched": block.role == "case", "matchedCase": block.name or None, "value": shown}
        case Items(items=items):
            return {"itemCount": len(items)}
    return ABSENT
