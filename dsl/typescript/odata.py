"""Lowering `ctx.odata` to the text of a filter, with `@{…}` where a value is only known at run time."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, TypeAlias

from dsl.expression.nodes import Call, Interpolation, Literal, Node, joined_text, named_argument, walk
from dsl.expression.printer import format_expression
from dsl.located import tree_of
from dsl.model import member
from dsl.odata import may_hold_quote, replaces_quotes, with_quotes_doubled
from dsl.source import Span
from dsl.typescript import raw, syntax
from dsl.typescript.builder import unquote
from dsl.typescript.context import Context
from dsl.typescript.unsupported import refusal
from flow_base.suggest import choices

if TYPE_CHECKING:
    from dsl.typescript.expressions import Expressions

Parts: TypeAlias = list[str | Node]

_COMPARISONS = {"==": "eq", "===": "eq", "!=": "ne", "!==": "ne", ">": "gt", ">=": "ge", "<": "lt", "<=": "le"}
# builder -> its text; {0} is the field and {1} the value
BUILDERS = {
    **{name: f"{{0}} {name} {{1}}" for name in _COMPARISONS.values()},
    **{name: f"{name.lower()}({{0}}, {{1}})" for name in ("contains", "startsWith", "endsWith")},
    "isNull": "{0} eq null",
    "isNotNull": "{0} ne null",
    "raw": "{0}",
    "not": "not ({0})",
    "and": "{0} and {1}",
    "or": "{0} or {1}",
}
_HOLE = "\0"  # stands for a ${…} while the tagged form is read
_TOKEN = re.compile(r"""[=!]==?|[<>]=?|&&|\|\||'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\w\0$@:./-]+|\S""")


def lower_filter(expression: syntax.Invocation | syntax.Tagged, expressions: Expressions) -> Node:
    merged = joined_text(_filter(expression, expressions))
    if all(isinstance(part, str) for part in merged):
        return Literal("".join(map(str, merged)), expression.span)
    return Interpolation(merged, expression.span)


def _builder(expression: syntax.Expression) -> str | None:
    path = expression.path if isinstance(expression, syntax.Invocation) else []
    return ".".join(path[2:]) if path[:2] == ["ctx", "odata"] else None


def _filter(expression: syntax.Expression, expressions: Expressions) -> Parts:
    if isinstance(expression, syntax.Tagged) and syntax.path_of(expression.tag) == ["ctx", "odata"]:
        return _TaggedFilter(expression.template, expressions).read()
    name = _builder(expression)
    if name is None or not isinstance(expression, syntax.Invocation):
        return _text(expression, expressions)
    if name not in BUILDERS:
        raise refusal(
            "unsupported-syntax", f"ctx.odata has no {name}()", expression.callee.span, choices(name, BUILDERS)
        )
    arguments = expression.arguments
    if name in ("and", "or") and arguments:
        parts: Parts = []
        for argument in arguments:
            inner = _filter(argument, expressions)
            mixed = _builder(argument) in {"and", "or"} - {name} or isinstance(argument, syntax.Tagged)
            parts += [f" {name} ", *(["(", *inner, ")"] if mixed else inner)]
        return parts[1:]
    if name in ("and", "or"):
        hint = f"Write it like ctx.odata.{name}(ctx.odata.eq('A', 1), ctx.odata.eq('B', 2))."
        raise refusal("wrong-arguments", f"ctx.odata.{name} needs filters to join", expression.span, hint)
    before, between, *after = re.split(r"\{\d\}", BUILDERS[name])
    if len(arguments) != 1 + len(after):
        problem = f"ctx.odata.{name} takes {'two arguments' if after else 'one argument'}"
        raise refusal("wrong-arguments", problem, expression.span, "Write it like ctx.odata.eq('Status', 'Open').")
    value = _value(arguments[1], expressions) if after else []
    return [before, *_filter(arguments[0], expressions), between, *value, *after]


def _text(expression: syntax.Expression, expressions: Expressions) -> Parts:
    """The expression as part of the filter's own text. `@{…}` in a literal is live."""
    parts: Parts = []
    if isinstance(expression, syntax.Template):
        for chunk, value in zip(expression.chunks, [*expression.values, None], strict=True):
            parts += _live(raw.template_text(chunk, expressions.context), chunk)
            parts += [expressions.whole(value)] if value else []
    elif isinstance(node := expressions.whole(expression), Literal) and isinstance(node.value, str):
        parts = _live(node.value, node.span)
    else:
        parts = list(expressions.as_text[node.span].parts) if node.span in expressions.as_text else [node]
    return parts


def _quoted(parts: Parts, expressions: Expressions) -> Parts:
    """The parts as one text of the filter, which no value can end early."""

    def escaped(part: str | Node) -> str | Node:
        if isinstance(part, str):
            return part.replace("'", "''")
        is_risky = may_hold_quote(part, lambda node: _needs_no_escape(node, expressions.context))
        return with_quotes_doubled(part) if is_risky else part

    return ["'", *map(escaped, parts), "'"]


def _needs_no_escape(node: Node, context: Context) -> bool:
    """Whether it reads a number or a Boolean, or a variable or a Compose in which the author has escaped the quotes."""
    if not isinstance(node, Call) or (name := named_argument(node)) is None:
        return False
    if node.name == "outputs":
        stored = [member(context.actions.get(name), "inputs")]
    elif node.name == "variables":
        types = {variable.type for variable in context.variables.values() if variable.name == name}
        if types & {"integer", "float", "boolean"}:
            return True
        stored = _values_given_to(name, context)
    else:
        return False
    last = tree_of(stored[-1] if stored else None)
    return any(map(replaces_quotes, walk(last))) and not may_hold_quote(last)


def _values_given_to(variable: str, context: Context) -> list[Any]:
    all_inputs = [action.get("inputs") for action in context.actions.values() if "Variable" in str(action.get("type"))]
    holders: list[Any] = []
    for inputs in all_inputs:
        declared = member(inputs, "variables")
        holders += declared if isinstance(declared, list) else [inputs]
    return [member(holder, "value") for holder in holders if member(holder, "name") == variable]


def _live(text: str, span: Span) -> Parts:
    tree = raw.valid(raw.parse_at(" " + text, span, added=1)) if "@{" in text else None
    return [str(tree.parts[0])[1:], *tree.parts[1:]] if isinstance(tree, Interpolation) else [text]


def _value(expression: syntax.Expression, expressions: Expressions) -> Parts:
    expression = syntax.ungrouped(expression)
    if isinstance(expression, syntax.String | syntax.Template):
        return _quoted(_text(expression, expressions), expressions)
    node = expressions.whole(expression)
    if isinstance(node, Literal):
        return [format_expression(node)]
    while (text := expressions.as_text.get(node.span)) and len(text.parts) == 1 and not isinstance(text.parts[0], str):
        if text.parts[0].span == node.span:
            break
        node = text.parts[0]  # ctx.braced(x) is already what a filter does with x
    return [node]


class _TaggedFilter:
    """Reads ctx.odata`a == 1 && !(b > ${v})` by recursive descent."""

    def __init__(self, template: syntax.Template, expressions: Expressions) -> None:
        self.expressions, self.span = expressions, template.span
        self.values = list(reversed(template.values))
        text = _HOLE.join(chunk.text.replace(_HOLE, " ") for chunk in template.chunks)
        self.tokens = ["", *reversed(_TOKEN.findall(text))]

    def read(self) -> Parts:
        parts = self._joined("||")[0]
        self._expect("")
        return parts

    def _joined(self, operator: str) -> tuple[Parts, bool]:
        """The filter, and whether it is an `and` or an `or`, which needs brackets inside another."""

        def operand() -> tuple[Parts, bool]:
            return self._joined("&&") if operator == "||" else self._term()

        left = operand()
        while self.tokens[-1] == operator:
            self.tokens.pop()
            left = [*_bracketed(*left), " or " if operator == "||" else " and ", *_bracketed(*operand())], True
        return left

    def _term(self) -> tuple[Parts, bool]:
        if self.tokens[-1] == "!":
            self.tokens.pop()
            return ["not (", *self._term()[0], ")"], False
        if self.tokens[-1] == "(":
            self.tokens.pop()
            inner = self._joined("||")
            self._expect(")")
            return inner
        left = self._operand()
        if self.tokens[-1] not in _COMPARISONS:
            return left, False
        return [*left, f" {_COMPARISONS[self.tokens.pop()]} ", *self._operand()], False

    def _operand(self) -> Parts:
        token = self.tokens[-1]
        quoted = len(token) > 1 and token[0] in "'\""
        if not (quoted or re.match(r"[\w\0$@-]", token)):
            self._expect("a field or a value")
        self.tokens.pop()
        if token == _HOLE:
            return _value(self.values.pop(), self.expressions)
        parts: Parts = []
        for position, piece in enumerate((token[1:-1] if quoted else token).split(_HOLE)):
            parts += [self.expressions.whole(self.values.pop())] if position else []
            parts.append(unquote(f"'{piece}'"))
        return _quoted(parts, self.expressions) if quoted else parts

    def _expect(self, wanted: str) -> None:
        if self.tokens[-1] != wanted:
            found = self.tokens[-1].replace(_HOLE, "${…}") or "its end"
            hint = "Write comparisons joined by && and ||, or give OData text to ctx.odata.raw('…')."
            raise refusal(
                "invalid-filter", f"the filter has {found} where {wanted or 'its end'} should be", self.span, hint
            )
        self.tokens.pop()


def _bracketed(parts: Parts, compound: bool) -> Parts:
    return ["(", *parts, ")"] if compound else parts
