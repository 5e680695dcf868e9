"""The tree of a value: JSON whose strings may be expressions. Trees are equal whatever their spans and spelling.

The nodes are plain classes, because every run defines them, and a dataclass takes ten times as long.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

from dsl.source import NOWHERE, Span


class _Node:
    __slots__ = ("span",)
    __match_args__: tuple[str, ...] = ()  # the fields that carry its meaning
    span: Span

    def _meaning(self) -> list[object]:
        return [getattr(self, name) for name in self.__match_args__]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._meaning() == other._meaning()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._meaning()))})"


class Literal(_Node):
    """Text, a number, a boolean or null."""

    __slots__ = ("spelling", "value")
    __match_args__ = ("value",)

    def __init__(self, value: str | float | bool | None, span: Span = NOWHERE, spelling: str | None = None) -> None:
        self.value = value
        self.span = span
        self.spelling = spelling  # a number as it was written


class Call(_Node):
    """`name(arguments)`. The name is as it was written, in any case."""

    __slots__ = ("arguments", "name")
    __match_args__ = ("name", "arguments")

    def __init__(self, name: str, arguments: list[Node], span: Span = NOWHERE) -> None:
        self.name = name
        self.arguments = arguments
        self.span = span


class Select(_Node):
    """`target[key]`, or `target.key` when dotted. A safe selection (`?`) gives null where the other fails."""

    __slots__ = ("dotted", "key", "safe", "target")
    __match_args__ = ("target", "key", "safe")

    def __init__(self, target: Node, key: Node, safe: bool = False, dotted: bool = False, span: Span = NOWHERE) -> None:
        self.target = target
        self.key = key
        self.safe = safe
        self.dotted = dotted
        self.span = span


class Interpolation(_Node):
    """Text with `@{…}` in it. The parts that are plain text are strings."""

    __slots__ = ("parts",)
    __match_args__ = ("parts",)

    def __init__(self, parts: list[str | Node], span: Span = NOWHERE) -> None:
        self.parts = parts
        self.span = span

    def nodes(self) -> list[Node]:
        """The parts, with each plain text as a literal."""
        return [Literal(part) if isinstance(part, str) else part for part in self.parts]


class ObjectOf(_Node):
    """An object in a definition. Its keys may be expressions too."""

    __slots__ = ("members",)
    __match_args__ = ("members",)

    def __init__(self, members: list[tuple[Node, Node]], span: Span = NOWHERE) -> None:
        self.members = members
        self.span = span


class ArrayOf(_Node):
    """An array in a definition."""

    __slots__ = ("items",)
    __match_args__ = ("items",)

    def __init__(self, items: list[Node], span: Span = NOWHERE) -> None:
        self.items = items
        self.span = span


class Invalid(_Node):
    """A string that does not parse. The flow still loads; the action fails when it is reached."""

    __slots__ = ("hint", "problem", "text")
    __match_args__ = ("text", "problem", "hint")

    def __init__(self, text: str, problem: str, hint: str, span: Span = NOWHERE) -> None:
        self.text = text
        self.problem = problem
        self.hint = hint
        self.span = span


Node: TypeAlias = Literal | Call | Select | Interpolation | ObjectOf | ArrayOf | Invalid


def children(node: Node) -> list[Node]:
    match node:
        case Call():
            return node.arguments
        case Select():
            return [node.target, node.key]
        case Interpolation():
            return [part for part in node.parts if not isinstance(part, str)]
        case ObjectOf():
            return [part for member in node.members for part in member]
        case ArrayOf():
            return node.items
    return []


def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """A copy with each child changed. An object keeps its keys."""
    match node:
        case Call():
            return Call(node.name, [*map(change, node.arguments)], node.span)
        case Select():
            return Select(change(node.target), change(node.key), node.safe, node.dotted, node.span)
        case Interpolation():
            return Interpolation([part if isinstance(part, str) else change(part) for part in node.parts], node.span)
        case ObjectOf():
            return ObjectOf([(key, change(value)) for key, value in node.members], node.span)
        case ArrayOf():
            return ArrayOf([*map(change, node.items)], node.span)
    return node


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, in reading order."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending.extend(reversed(children(current)))


def joined_text(parts: list[str | Node]) -> list[str | Node]:
    """The parts of an interpolation, with no empty text, and no two texts side by side."""
    joined: list[str | Node] = []
    for part in parts:
        if isinstance(part, str) and joined and isinstance(last := joined[-1], str):
            joined[-1] = last + part
        elif part != "":
            joined.append(part)
    return joined


def member_node(node: Node, name: str) -> Node | None:
    """The value of an object's member, whose name is matched ignoring case."""
    for key, value in node.members if isinstance(node, ObjectOf) else ():
        if isinstance(key, Literal) and str(key.value).lower() == name.lower():
            return value
    return None


def named_argument(call: Call) -> str | None:
    """The `A` of `body('A')`, unless it is computed."""
    first = call.arguments[0] if call.arguments else None
    return first.value if isinstance(first, Literal) and isinstance(first.value, str) else None
