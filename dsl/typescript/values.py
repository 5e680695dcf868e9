"""Lowering an argument to located JSON. Literals stay JSON, and strings are live: `'@utcNow()'` is evaluated."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import Any

from dsl.expression.nodes import ArrayOf, Interpolation, Invalid, Literal, Node, ObjectOf
from dsl.expression.printer import format_expression, format_value
from dsl.located import Members, Text, tree_of
from dsl.source import Span
from dsl.typescript import raw, syntax
from dsl.typescript.expressions import CONSTANTS, Expressions, number_of, only_argument

_STRAY_AT = r"@(?!@|-\d|\s*[\w{])"


class Escaping(Enum):
    """Where a leading @ that cannot start an expression is taken for text, and doubled."""

    NOWHERE = auto()
    KEYS = auto()
    KEYS_AND_STRINGS = auto()


class Verbatim(Members):
    """An object written as `ctx.eval({ … })`: no flattening, renaming or default may touch it."""

    __slots__ = ()


class Values:
    def __init__(self, expressions: Expressions) -> None:
        self.expressions = expressions
        self.context = expressions.context

    def lower(self, expression: syntax.Expression, *, escaping: Escaping = Escaping.KEYS) -> Any:
        value, known = None, len(self.context.diagnostics)
        with self.context.reporting():
            value = self._lower(syntax.ungrouped(expression), escaping)
        if value is None and len(self.context.diagnostics) > known:  # no later check should find the value missing
            return expression_text(Literal(None, expression.span), expression.span)
        return value

    def as_expression(self, array: list[Any], span: Span) -> Text:
        """A lowered array literal, spelled as one call of `createArray`."""
        return expression_text(self.expressions.spliced(tree_of(array, span), span), span)

    def _lower(self, expression: syntax.Expression, escaping: Escaping) -> Any:
        match expression:
            case syntax.String():
                return _string(expression.value, expression.span, escaping)
            case syntax.Object():
                return self._object(expression, Members((), expression.span), escaping)
            case syntax.Array():
                return [self.lower(item, escaping=escaping) for item in expression.items]
            case syntax.Number():
                return number_of(expression)
            case syntax.Unary(operator="-", operand=syntax.Number() as number):
                return -number_of(number)
            case syntax.Template():
                return self._template(expression, escaping)
            case syntax.Name() if (local := self.context.locals.get(expression.text)) and local.value is not None:
                return local.value
            case syntax.Invocation() | syntax.Tagged() if (spelled := self._spelled(expression)) is not None:
                return spelled
        return json_of(self.expressions.whole(expression), expression.span)

    def _object(self, literal: syntax.Object, members: Members, escaping: Escaping) -> Members:
        for key, value in literal.members:
            lowered = self.lower(value, escaping=escaping)
            if key is None or syntax.is_undefined(value):
                continue
            if key.value in members:
                self.context.warn(
                    "duplicate-key", f"{key.value} is given twice; the last wins", key.span, "Remove one."
                )
            members[self._key(key, escaping)] = lowered
        return members

    def _key(self, key: syntax.String, escaping: Escaping) -> Text:
        text = _string(key.value, key.span, escaping)
        if escaping is Escaping.NOWHERE or not (isinstance(text.tree, Invalid) and re.fullmatch(r"@[\w.:-]+", text)):
            return text
        problem = f"FlowForger would leave the key {text} unescaped, and the cloud would read it as an expression"
        self.context.warn_of_difference(problem, key.span, f"Write '@{text}'.")
        return _string(f"@{text}", key.span, escaping)

    def _template(self, template: syntax.Template, escaping: Escaping) -> Text:
        if not template.values:
            text = raw.template_text(template.chunks[0], self.context)
            return _string(text, template.span, escaping)
        parts = self._live_text(template.chunks[0], opens=True)
        for value, chunk in zip(template.values, template.chunks[1:], strict=True):
            parts += [self.expressions.whole(value), *self._live_text(chunk)]
        return _text(Interpolation(parts, template.span), template.span)

    def _live_text(self, chunk: Span, opens: bool = False) -> list[str | Node]:
        """A template's own text, in which `@{…}` is as live as in a string."""
        text = raw.template_text(chunk, self.context)
        if opens and text.startswith("@@") and not text.startswith("@@{"):
            text, chunk = text[1:], chunk._replace(start=chunk.start + 1)
        if "@{" not in text:
            return [text] if text else []
        tree = raw.valid(raw.parse_at(" " + text, chunk, added=1))  # the space keeps a leading @ plain
        first, *rest = tree.parts if isinstance(tree, Interpolation) else [getattr(tree, "value", "")]
        return [part for part in (str(first)[1:], *rest) if part != ""]

    def _spelled(self, call: syntax.Invocation | syntax.Tagged) -> Any:
        """The calls that choose how a whole value is spelled. None for all others."""
        path = syntax.path_of(call.tag) if isinstance(call, syntax.Tagged) else call.path
        if path[:2] == ["ctx", "odata"]:
            from dsl.typescript.odata import lower_filter

            return _text(lower_filter(call, self.expressions), call.span)
        if len(path) != 2 or path[0] != "ctx" or isinstance(call, syntax.Tagged):
            return None
        name = path[1]
        if name == "eval":
            argument = only_argument(name, call.arguments, call.span)
            if isinstance(argument, syntax.Object):
                return self._object(argument, Verbatim((), argument.span), escaping=Escaping.NOWHERE)
            return raw.evaluated_text(argument)
        if name == "braced":
            inner = self.expressions.whole(only_argument(name, call.arguments, call.span))
            return _text(self.expressions.as_text.get(inner.span) or Interpolation([inner], call.span), call.span)
        if name in CONSTANTS or name in ("atNumber", "atString"):
            return expression_text(self.expressions.whole(call), call.span)
        return None


def expression_text(node: Node, span: Span) -> Text:
    return Text("@" + format_expression(node), span, node)


def json_of(node: Node, span: Span) -> Any:
    """A literal as plain JSON, and anything else as an expression."""
    assert not isinstance(node, ObjectOf | ArrayOf)
    if isinstance(node, Literal) and not isinstance(node.value, str):
        return node.value
    return _text(node, span)


def _text(node: Node, span: Span) -> Text:
    return Text(format_value(node), span, node)


def _string(value: str, span: Span, escaping: Escaping) -> Text:
    if "@" not in value:
        return Text(value, span)
    text = Text("@" + value if escaping is Escaping.KEYS_AND_STRINGS and re.match(_STRAY_AT, value) else value, span)
    tree_of(text)
    return text
