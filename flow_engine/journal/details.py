"""What an action decided or stored, where its outputs do not say. A record has at most one of these, as `detail`."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from dsl.expression.nodes import Node
from dsl.model import Block
from flow_engine.values import Value

if TYPE_CHECKING:
    from flow_engine.journal.records import Record
    from flow_engine.journal.variables import Version


class Skip:
    """Why an action did not run: the cloud's code, and the action that decided it."""

    __slots__ = ("code", "decided_by")

    def __init__(self, code: str, decided_by: Record | None) -> None:
        self.code = code
        self.decided_by = decided_by


class Matched:
    """What a Switch looked at, and the case that it took."""

    def __init__(self, value: Value, block: Block) -> None:
        self.value = value
        self.block = block


class Items:
    """What a Foreach goes through."""

    def __init__(self, items: list[Value]) -> None:
        self.items = items


class Initialized:
    """The first value of a variable, or of several by name."""

    def __init__(self, value: Value) -> None:
        self.value = value


class Responded:
    """What a Response sent to the flow's caller."""

    def __init__(self, status: int, headers: dict[str, str], body: Value) -> None:
        self.status = status
        self.headers = headers
        self.body = body


class ScriptRead:
    """What inline JavaScript read, as expressions, and whether it also read the clock or chance."""

    def __init__(self, reads: list[Node], drew: bool) -> None:
        self.reads = reads
        self.drew = drew


class FromClock:
    """The keys of a trigger's outputs that the clock gave."""

    def __init__(self, keys: list[str]) -> None:
        self.keys = keys


# A bool is the answer of an If or an Until. A `Version` is what an action made of a variable.
Detail: TypeAlias = "bool | Version | Skip | Matched | Items | Initialized | Responded | ScriptRead | FromClock"
