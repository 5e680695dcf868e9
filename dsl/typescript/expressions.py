"""Lowering a TypeScript expression to the tree of a flow expression. Each node spans the code that it came from.

A mistake is recorded and stands as null, so that the rest of the expression is still checked.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

from dsl.diagnostics import CompileError
from dsl.expression.nodes import ArrayOf, Call, Interpolation, Literal, Node, ObjectOf, Select, children
from dsl.functions import find_function
from dsl.source import Span
from dsl.typescript import raw, syntax
from dsl.typescript.context import Context
from dsl.typescript.inference import type_of
from dsl.typescript.library import ENUMS, GLOBALS, METHODS, OPERATORS, VARIADIC, from_the_end, is_negative, lower_method
from dsl.typescript.unsupported import ADVICE, refusal, unsupported
from flow_base import limits
from flow_base.suggest import choices

KEYWORDS = {"true": True, "false": False, "null": None, "undefined": None}
CONSTANTS = {"atTrue": True, "atFalse": False, "null": None}
_TEXT_METHODS = frozenset({"toString", "toLowerCase", "toUpperCase", "trim", "substring", "slice"})
_MOST_NODES = 50_000  # aliases of aliases could otherwise double an expression on every line


class Expressions:
    def __init__(self, context: Context, action_methods: frozenset[str] = frozenset()) -> None:
        self.context = context
        self.action_methods = action_methods
        self.as_text: dict[Span, Interpolation] = {}  # how a conversion to text is spelled where `@{…}` is possible

    def whole(self, expression: syntax.Expression) -> Node:
        """Lower an expression that is no part of another."""
        node = self.lower(expression)
        span = expression.span
        if self.context.locals or span.end - span.start > limits.EXPRESSION_NESTING:  # only then can it be too deep
            with self.context.reporting():
                return self.bounded(node, span)
            return Literal(None, span)
        return node

    def bounded(self, node: Node, span: Span) -> Node:
        level, count = [node], 0
        for _ in range(limits.EXPRESSION_NESTING + 1):
            level = [child for parent in level for child in children(parent)]
            count += len(level)
            if not level:
                return node
            if count > _MOST_NODES:
                break
        raise refusal(
            "too-deep",
            "the expression is too large or too deeply nested",
            span,
            "Split it over several Compose actions.",
        )

    def lower(self, expression: syntax.Expression) -> Node:
        try:
            return _LOWERINGS[type(expression)](self, expression)
        except CompileError as error:
            self.context.diagnostics += error.diagnostics
            return Literal(None, expression.span)

    def _all(self, expressions: list[syntax.Expression]) -> list[Node]:
        return [self.lower(expression) for expression in expressions]

    def _name(self, name: syntax.Name) -> Node:
        if name.text in KEYWORDS:
            return Literal(KEYWORDS[name.text], name.span)
        node = self.context.resolve(name)
        if isinstance(node, ObjectOf | ArrayOf | Interpolation) and not self.context.in_console:
            return self.spliced(node, name.span)
        return node

    def spliced(self, node: Node, span: Span) -> Node:
        """Rewrite what only a whole value can spell."""
        match node:
            case ObjectOf(members=members):
                if members:
                    raise unsupported("{}", span)
                return _json("{}", span)
            case ArrayOf():
                return _array([self.spliced(item, span) for item in node.items], node.span)
            case Interpolation():
                parts = [Literal(part, node.span) if isinstance(part, str) else part for part in node.parts]
                self.as_text[node.span] = node
                return Call("concat" if len(parts) > 1 else "string", parts, node.span)
        return raw.valid(node)

    def _string(self, string: syntax.String) -> Node:
        return Literal(string.value, string.span)

    def _number(self, number: syntax.Number, sign: str = "", span: Span | None = None) -> Node:
        value = number_of(number)
        value = -value if sign else value
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise refusal("invalid-number", "the number does not fit in 64 bits", number.span, "Use ctx.decimal('…').")
        plain = type(value) is float and re.fullmatch(r"\d+\.\d+", number.text)
        return Literal(value, span or number.span, sign + number.text if plain else None)

    def _template(self, template: syntax.Template) -> Node:
        chunks = [raw.template_text(chunk, self.context) for chunk in template.chunks]
        if not template.values:
            return Literal(chunks[0], template.span)
        parts: list[str | Node] = [chunks[0]]
        for value, chunk in zip(template.values, chunks[1:], strict=True):
            parts += [self.lower(value), chunk]
        parts = [part for part in parts if part != ""]
        if len(parts) == 1 and not isinstance(parts[0], str):
            return parts[0]
        return self.spliced(Interpolation(parts, template.span), template.span)

    def _array(self, array: syntax.Array) -> Node:
        items = self._all(array.items)
        return ArrayOf(items, array.span) if self.context.in_console else _array(items, array.span)

    def _object(self, literal: syntax.Object) -> Node:
        if not self.context.in_console:
            if literal.members:
                raise unsupported("{}", literal.span)
            return _json("{}", literal.span)
        members = [(self.lower(key or value), self.lower(value)) for key, value in literal.members]
        return ObjectOf(members, literal.span)

    def _access(self, access: syntax.Access) -> Node:
        target, key, dotted, span = access.target, access.key, access.dotted, access.span
        if type(target) is syntax.Name and type(key) is syntax.String and target.text in ENUMS:
            members = ENUMS[target.text]
            if key.value not in members:
                raise refusal(
                    "unknown-identifier", f"{target.text} has no {key.value}", key.span, choices(key.value, members)
                )
            return Literal(members[key.value], span)
        if constant := self._constant(access):
            return constant if self.context.in_console else self.spliced(constant, span)
        owner = self.lower(target)
        if dotted and type(key) is syntax.String:
            if key.value == "length":
                return Call("length", [owner], span)
            dotted = type(owner) is not Literal and key.value[0] != "#"
        return Select(owner, self.lower(key), access.safe, dotted, span)

    def _constant(self, expression: syntax.Expression) -> Node | None:
        """`config.site`, where `config` is a const object. No expression can hold the object, but one can hold this."""
        if type(expression) is syntax.Name:
            local = self.context.locals.get(expression.text)
            return local.meaning if local and local.value is not None else None
        if self.context.locals and type(expression) is syntax.Access and type(key := expression.key) is syntax.String:
            owner = self._constant(expression.target)
            members = owner.members if isinstance(owner, ObjectOf) else ()
            return next((value for name, value in members if name == Literal(key.value)), None)
        return None

    def _group(self, group: syntax.Group) -> Node:
        return self.lower(group.inner)

    def _unary(self, unary: syntax.Unary) -> Node:
        operator, operand, span = unary.operator, unary.operand, unary.span
        if operator == "-" and type(operand) is syntax.Number:
            return self._number(operand, "-", span)
        if operator == "-":
            return Call("sub", [Literal(0, span), self.lower(operand)], span)
        if operator == "!":
            return Call("not", [self.lower(operand)], span)
        if operator == "+":
            return self.lower(operand)
        raise unsupported("=" if operator in ("++", "--") else operator, span)

    def _operation(self, operation: syntax.Operation) -> Node:
        operators, operands, span = operation.operators, operation.operands, operation.span
        nodes = self._all(operands)
        if operators[0] in VARIADIC:
            return Call(VARIADIC[operators[0]], nodes, span)
        left, left_syntax = nodes[0], operands[0]
        for operator, right, right_syntax in zip(operators, nodes[1:], operands[1:], strict=True):
            so_far = Span(span.source, span.start, right_syntax.span.end)
            if operator == "+" and self._joins_text((left, right), (left_syntax, right_syntax), so_far):
                left = Call("concat", [*_pieces(left, left_syntax), *_pieces(right, right_syntax)], so_far)
            elif operator in ("!=", "!=="):
                left = Call("not", [Call("equals", [left, right], so_far)], so_far)
            elif operator in OPERATORS:
                left = Call(OPERATORS[operator], [left, right], so_far)
            else:
                raise unsupported(operator, so_far)
            left_syntax = operation
        return left

    def _joins_text(self, nodes: tuple[Node, Node], written: tuple[syntax.Expression, ...], span: Span) -> bool:
        if any(map(_is_written_as_text, written)):
            return True
        if all(type_of(node, self.context) != "string" for node in nodes):
            return False
        problem = "this + joins text, but FlowForger would compile it to add(), which fails on text"
        self.context.warn_of_difference(problem, span, "Write a template, `${a}${b}`, or ctx.concat(a, b).")
        return True

    def _conditional(self, conditional: syntax.Conditional) -> Node:
        return Call("if", self._all([conditional.condition, conditional.then, conditional.otherwise]), conditional.span)

    def _invocation(self, invocation: syntax.Invocation) -> Node:
        path, arguments, span = invocation.path, invocation.arguments, invocation.span
        if len(path) == 2 and path[0] == "ctx":
            return self._context_call(path[1], arguments, span)
        if path[:2] == ["ctx", "odata"]:
            return self._filter(invocation)
        if path[:2] == ["ctx", "connectors"]:
            raise _not_awaited(span)
        if function := GLOBALS.get(".".join(path)):
            kept = arguments if path[0] == "Math" else self.context.at_most(1, arguments, ".".join(path))
            return Call(function, self._all(kept), span)
        if len(path) == 1 and self.context.in_console:
            return self._context_call(path[0], arguments, span)
        callee = invocation.callee
        if path and path[0] in ADVICE and path[0] not in self.context.variables and path[0] not in self.context.locals:
            raise unsupported(path[0], callee.span)
        if type(callee) is not syntax.Access or type(callee.key) is not syntax.String:
            hint = f"Write ctx.{path[0]}(…)." if path and find_function(path[0]) else ADVICE["function"][1]
            raise refusal("unsupported-syntax", "only the functions of ctx can be called", callee.span, hint)
        return self._method(callee.key, self.lower(callee.target), arguments, span)

    def _method(self, method: syntax.String, receiver: Node, arguments: list[syntax.Expression], span: Span) -> Node:
        name = method.value
        if f".{name}" in ADVICE:
            raise unsupported(f".{name}", method.span)
        if name not in METHODS:
            problem = f".{name}() has no equivalent in a flow"
            raise refusal("unsupported-syntax", problem, method.span, choices(name, METHODS))
        nodes = self._all(self.context.at_most(METHODS[name].arguments, arguments, f".{name}"))
        if name == "slice" and any(map(is_negative, nodes)):
            problem = "FlowForger would not count this index from the end"
            self.context.warn_of_difference(problem, span, "Count from the start, with .length.")
            nodes = [from_the_end(receiver, node) if is_negative(node) else node for node in nodes]
        return lower_method(name, receiver, nodes, span)

    def _context_call(self, name: str, arguments: list[syntax.Expression], span: Span) -> Node:
        if name in CONSTANTS and not arguments:
            return Literal(CONSTANTS[name], span)
        if name in ("eval", "braced", "atNumber", "atString"):
            argument = only_argument(name, arguments, span)
            if name == "eval":
                return self.spliced(raw.evaluated_tree(argument), span)
            node = self.lower(argument)
            return self.spliced(Interpolation([node], span), span) if name == "braced" else node
        if name in self.action_methods:
            raise _not_awaited(span)
        if not (name.isidentifier() or re.fullmatch(r"[A-Za-z_$][\w$-]*", name)):
            raise refusal("unsupported-syntax", f"{name!r} cannot be a function's name", span, "Write ctx.name(…).")
        nodes = self._all(arguments)
        first = nodes[0] if name == "variables" and nodes else None
        if isinstance(first, Literal) and first.value in self.context.variables:
            nodes[0] = Literal(str(self.context.variables[str(first.value)].name), first.span)
        return Call(name, nodes, span)

    def _filter(self, expression: syntax.Invocation | syntax.Tagged) -> Node:
        from dsl.typescript.odata import lower_filter

        return self.spliced(lower_filter(expression, self), expression.span)

    def _tagged(self, tagged: syntax.Tagged) -> Node:
        if syntax.path_of(tagged.tag) != ["ctx", "odata"]:
            raise unsupported("`", tagged.tag.span)
        return self._filter(tagged)

    def _assignment(self, assignment: syntax.Assignment) -> Node:
        raise unsupported("=", assignment.span)

    def _opaque(self, opaque: syntax.Opaque) -> Node:
        raise unsupported(opaque.construct, opaque.span)


_LOWERINGS: dict[type, Callable[[Expressions, Any], Node]] = {
    syntax.Name: Expressions._name,
    syntax.String: Expressions._string,
    syntax.Number: Expressions._number,
    syntax.Template: Expressions._template,
    syntax.Tagged: Expressions._tagged,
    syntax.Array: Expressions._array,
    syntax.Object: Expressions._object,
    syntax.Access: Expressions._access,
    syntax.Invocation: Expressions._invocation,
    syntax.ContextCall: Expressions._invocation,
    syntax.Group: Expressions._group,
    syntax.Unary: Expressions._unary,
    syntax.Operation: Expressions._operation,
    syntax.Conditional: Expressions._conditional,
    syntax.Assignment: Expressions._assignment,
    syntax.Opaque: Expressions._opaque,
}


def number_of(number: syntax.Number) -> int | float:
    text = number.text
    try:
        value = int(text, 0) if text[:2].lower() in ("0x", "0o", "0b") else float(text)
        if text.isascii() and math.isfinite(value):
            return int(text) if text.replace("_", "").isdigit() else value
    except (ValueError, OverflowError):
        pass
    raise refusal(
        "invalid-number", f"{text[:40]} is not a number that a flow can hold", number.span, "Write it like 12 or 1.5."
    )


def only_argument(function: str, arguments: list[syntax.Expression], span: Span) -> syntax.Expression:
    if len(arguments) != 1:
        raise refusal("wrong-arguments", f"ctx.{function} takes one argument", span, f"Write ctx.{function}(value).")
    return arguments[0]


def _not_awaited(span: Span) -> CompileError:
    hint = "Make it a statement of its own that starts with await, then read ctx.body('Name')."
    return refusal("missing-await", "this action is not awaited", span, hint)


def _json(text: str, span: Span) -> Call:
    return Call("json", [Literal(text, span)], span)


def _array(items: list[Node], span: Span) -> Call:
    return Call("createArray", items, span) if items else _json("[]", span)  # the cloud refuses createArray()


def _is_written_as_text(expression: syntax.Expression) -> bool:
    if isinstance(expression, syntax.Invocation) and type(callee := expression.callee) is syntax.Access:
        return type(callee.key) is syntax.String and callee.key.value in _TEXT_METHODS
    return type(expression) in (syntax.String, syntax.Template)


def _pieces(node: Node, written: syntax.Expression) -> list[Node]:
    """The operands of a concatenation that was written with + or as a template, or else the node itself."""
    merges = type(syntax.ungrouped(written)) in (syntax.Operation, syntax.Template)
    return node.arguments if merges and isinstance(node, Call) and node.name == "concat" else [node]
