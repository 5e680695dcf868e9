"""The syntax tree of a method's body: what was written, before any rule of flows is applied.

The nodes are plain classes, because every run defines them, and a named tuple or a dataclass takes ten times as long.
"""

from __future__ import annotations

from functools import cached_property
from typing import TypeAlias

from dsl.source import Span


class Name:
    def __init__(self, text: str, span: Span) -> None:
        self.text = text
        self.span = span


class String:
    def __init__(self, value: str, span: Span) -> None:
        self.value = value
        self.span = span


class Number:
    def __init__(self, text: str, span: Span) -> None:
        self.text = text
        self.span = span


class Template:
    def __init__(self, chunks: list[Span], values: list[Expression], span: Span) -> None:
        self.chunks = chunks  # the text before, between and after the values
        self.values = values
        self.span = span


class Tagged:
    def __init__(self, tag: Expression, template: Template, span: Span) -> None:
        self.tag = tag
        self.template = template
        self.span = span


class Array:
    def __init__(self, items: list[Expression], span: Span) -> None:
        self.items = items
        self.span = span


class Object:
    def __init__(self, members: list[tuple[String | None, Expression]], span: Span) -> None:
        self.members = members  # a spread or a computed key has no key
        self.span = span


class Access:
    def __init__(self, target: Expression, key: Expression, safe: bool, dotted: bool, span: Span) -> None:
        self.target = target
        self.key = key
        self.safe = safe
        self.dotted = dotted
        self.span = span


class Invocation:
    def __init__(self, callee: Expression, arguments: list[Expression], span: Span) -> None:
        self.callee = callee
        self.path = path_of(callee)
        self.arguments = arguments
        self.span = span


class ContextCall(Invocation):
    """`ctx.name(arguments)`. Most of a flow is these, and few need more of their callee than its path."""

    def __init__(self, name: str, arguments: list[Expression], span: Span) -> None:
        self.path = ["ctx", name]
        self.arguments = arguments
        self.span = span

    @cached_property
    def callee(self) -> Access:  # type: ignore[override]
        source, start, _ = self.span
        name, dot = self.path[1], start + len("ctx")
        key = String(name, Span(source, dot + 1, dot + 1 + len(name)))
        return Access(Name("ctx", Span(source, start, dot)), key, False, True, Span(source, start, key.span.end))


class Group:
    def __init__(self, inner: Expression, span: Span) -> None:
        self.inner = inner
        self.span = span


class Unary:
    def __init__(self, operator: str, operand: Expression, span: Span) -> None:
        self.operator = operator
        self.operand = operand
        self.span = span


class Operation:
    """Operands joined by operators of one precedence."""

    def __init__(self, operators: list[str], operands: list[Expression], span: Span) -> None:
        self.operators = operators
        self.operands = operands
        self.span = span


class Conditional:
    def __init__(self, condition: Expression, then: Expression, otherwise: Expression, span: Span) -> None:
        self.condition = condition
        self.then = then
        self.otherwise = otherwise
        self.span = span


class Assignment:
    def __init__(self, operator: str, target: Expression, value: Expression, span: Span) -> None:
        self.operator = operator
        self.target = target
        self.value = value
        self.span = span


class Opaque:
    """What no flow can hold, so its parts were not read. `construct` is a key of `unsupported.ADVICE`."""

    def __init__(self, construct: str, span: Span) -> None:
        self.construct = construct
        self.span = span


Expression: TypeAlias = (
    Name
    | String
    | Number
    | Template
    | Tagged
    | Array
    | Object
    | Access
    | Invocation
    | Group
    | Unary
    | Operation
    | Conditional
    | Assignment
    | Opaque
)


class Evaluation:
    def __init__(self, expression: Expression, span: Span) -> None:
        self.expression = expression
        self.span = span


class Declarator:
    def __init__(self, name: Name, annotation: str, value: Expression | None, span: Span) -> None:
        self.name = name
        self.annotation = annotation
        self.value = value
        self.span = span


class Declaration:
    def __init__(self, keyword: str, declarators: list[Declarator], span: Span) -> None:
        self.keyword = keyword
        self.declarators = declarators
        self.span = span


class Block:
    def __init__(self, statements: list[Statement], span: Span) -> None:
        self.statements = statements
        self.span = span


class Branch:
    def __init__(self, condition: Expression, then: Statement, otherwise: Statement | None, span: Span) -> None:
        self.condition = condition
        self.then = then
        self.otherwise = otherwise
        self.span = span


class ForOf:
    def __init__(self, variable: Name, source: Expression, body: Statement, span: Span) -> None:
        self.variable = variable
        self.source = source
        self.body = body
        self.span = span


class Loop:
    def __init__(self, keyword: str, condition: Expression, body: Statement, span: Span) -> None:
        self.keyword = keyword  # do or while
        self.condition = condition
        self.body = body
        self.span = span


class Case:
    def __init__(self, value: Expression | None, statements: list[Statement], span: Span) -> None:
        self.value = value  # None for default
        self.statements = statements
        self.span = span


class Switch:
    def __init__(self, subject: Expression, cases: list[Case], span: Span) -> None:
        self.subject = subject
        self.cases = cases
        self.span = span


class Jump:
    def __init__(self, keyword: str, span: Span) -> None:
        self.keyword = keyword  # return or break
        self.span = span


class Broken:
    """A statement that did not parse. It has been reported."""

    def __init__(self, span: Span) -> None:
        self.span = span


Statement: TypeAlias = Evaluation | Declaration | Block | Branch | ForOf | Loop | Switch | Jump | Broken


def ungrouped(expression: Expression) -> Expression:
    while type(expression) is Group:
        expression = expression.inner
    return expression


def path_of(expression: Expression) -> list[str]:
    """The names of `a.b['c']`. Empty for anything that is not such a path."""
    path: list[str] = []
    while type(expression) is Access and type(expression.key) is String:
        path.append(expression.key.value)
        expression = expression.target
    return [expression.text, *reversed(path)] if type(expression) is Name else []


def is_undefined(expression: Expression) -> bool:
    return type(expression) is Name and expression.text == "undefined"
