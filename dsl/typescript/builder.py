"""Building the syntax tree while Lark parses: one method for each rule of grammar.lark."""

from __future__ import annotations

import re
from contextvars import ContextVar
from typing import Any, TypeAlias

from dsl.source import Source, Span
from dsl.typescript import syntax
from dsl.typescript.scanner import Token

Parts: TypeAlias = list[Any]

# Loosest first.
_LEVELS = ("??", "||", "&&", "|", "^", "&", "== != === !==", "< > <= >= in instanceof", "+ -", "* / %", "**")
PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}
_ESCAPE = r"(?s)\\(?:u\{0*((?:10|[\da-fA-F])?[\da-fA-F]{1,4})\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(\r\n|.))"

current_source: ContextVar[Source] = ContextVar("current_source")  # the one builder serves every parse


def unquote(literal: str) -> str:
    """The text that a string literal stands for."""
    text = literal[1:-1]
    if "\\" not in text:
        return text

    def unescape(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2] or escape[3]
        return chr(int(code, 16)) if code else _ESCAPES.get(escape[4], escape[4])

    return re.sub(_ESCAPE, unescape, text).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _span(first: Any, last: Any) -> Span:
    start = first.start if type(first) is Token else first.span.start
    return Span(current_source.get(), start, last.end if type(last) is Token else last.span.end)


def _string_in(idiom: Token, source: Source) -> syntax.String:
    """The string that stands before an idiom's closing bracket. It has no escapes."""
    quote = idiom.text.index("'")
    return syntax.String(idiom.text[quote + 1 : -2], Span(source, idiom.start + quote, idiom.end - 1))


def _arguments(inside: Parts) -> Parts:
    """Those that a comma follows come as one list."""
    return inside[0] + inside[1:] if inside and type(inside[0]) is list else inside


def _nodes(parts: Parts) -> Parts:
    return [part for part in parts if type(part) is not Token]


def _grouped(parts: Parts) -> Any:
    """Split operands and operators at the loosest operator, and group what lies between."""
    if len(parts) == 1:
        return parts[0]
    loosest = min(PRECEDENCE[token.text] for token in parts[1::2])
    cuts = [at for at in range(1, len(parts), 2) if PRECEDENCE[parts[at].text] == loosest]
    operands = [_grouped(parts[start + 1 : end]) for start, end in zip([-1, *cuts], [*cuts, len(parts)], strict=True)]
    return syntax.Operation([parts[at].text for at in cuts], operands, _span(parts[0], parts[-1]))


class Builder:
    def same(self, parts: Parts) -> Any:
        return parts[0]

    def name(self, parts: Parts) -> syntax.Name:
        return syntax.Name(parts[0].text, _span(parts[0], parts[0]))

    def string(self, parts: Parts) -> syntax.String:
        token = parts[0]
        text = unquote(token.text) if token.type == "STRING" else token.text
        return syntax.String(text, Span(current_source.get(), token.start, token.end))

    def number(self, parts: Parts) -> syntax.Number:
        return syntax.Number(parts[0].text, _span(parts[0], parts[0]))

    def opaque(self, parts: Parts) -> syntax.Opaque:
        return syntax.Opaque("/" if parts[0].text[0] == "/" else "=>", _span(parts[0], parts[0]))

    def template(self, parts: Parts) -> syntax.Template:
        source = current_source.get()
        chunks = [Span(source, token.start + 1, token.end - 1 - (token is not parts[-1])) for token in parts[::2]]
        return syntax.Template(chunks, parts[1::2], _span(parts[0], parts[-1]))

    def tagged(self, parts: Parts) -> syntax.Tagged:
        return syntax.Tagged(parts[0], parts[1], _span(*parts))

    def group(self, parts: Parts) -> syntax.Group:
        return syntax.Group(parts[1], _span(parts[0], parts[2]))

    def array(self, parts: Parts) -> syntax.Array:
        return syntax.Array(parts[1:-1:2], _span(parts[0], parts[-1]))

    def object(self, parts: Parts) -> syntax.Object:
        return syntax.Object(parts[1:-1:2], _span(parts[0], parts[-1]))

    def member(self, parts: Parts) -> tuple[syntax.String, syntax.Expression]:
        return self.string(parts), parts[2]

    def shorthand(self, parts: Parts) -> tuple[syntax.String, syntax.Expression]:
        return self.string(parts), self.name(parts)

    def computed(self, parts: Parts) -> tuple[None, syntax.Expression]:
        return None, syntax.Opaque("[key]" if parts[0].text == "[" else "...", _span(parts[0], parts[-1]))

    def dotted(self, parts: Parts) -> syntax.Access:
        target, dot, name = parts
        return syntax.Access(
            target, syntax.String(name.text, _span(name, name)), dot.text != ".", True, _span(target, name)
        )

    def indexed(self, parts: Parts) -> syntax.Access:
        return syntax.Access(parts[0], parts[-2], len(parts) == 5, False, _span(parts[0], parts[-1]))

    def arguments(self, parts: Parts) -> Parts:
        earlier: Parts = parts[0] if len(parts) == 3 else []
        earlier.append(parts[-2])
        return earlier

    def invocation(self, parts: Parts) -> syntax.Invocation:
        return syntax.Invocation(parts[0], _arguments(parts[2:-1]), _span(parts[0], parts[-1]))

    def keyed(self, parts: Parts) -> syntax.Access:
        target, key = parts
        source, start, _ = target.span
        return syntax.Access(target, _string_in(key, source), True, False, Span(source, start, key.end))

    def context_call(self, parts: Parts) -> syntax.ContextCall:
        callee = parts[0]
        span = Span(current_source.get(), callee.start, parts[-1].end)
        return syntax.ContextCall(callee.text.removeprefix("ctx."), _arguments(parts[1:-1]), span)

    def reference(self, parts: Parts) -> syntax.ContextCall:
        token, source = parts[0], current_source.get()
        name = token.text[len("ctx.") : token.text.index("(")]
        return syntax.ContextCall(name, [_string_in(token, source)], Span(source, token.start, token.end))

    def prefixed(self, parts: Parts) -> syntax.Unary:
        return syntax.Unary(parts[0].text, parts[1], _span(*parts))

    def stepped(self, parts: Parts) -> syntax.Unary:
        return syntax.Unary(parts[1].text, parts[0], _span(*parts))

    def operation(self, parts: Parts) -> Any:
        return _grouped(parts)

    def conditional(self, parts: Parts) -> syntax.Conditional:
        return syntax.Conditional(parts[0], parts[2], parts[4], _span(parts[0], parts[4]))

    def assignment(self, parts: Parts) -> syntax.Assignment:
        return syntax.Assignment(parts[1].text, parts[0], parts[2], _span(parts[0], parts[2]))

    def statements(self, parts: Parts) -> Any:
        if not parts:
            return []
        earlier, statement = parts
        if type(statement) is not syntax.Block or statement.span.text != ";":
            earlier.append(statement)
        return earlier

    def block(self, parts: Parts) -> syntax.Block:
        return syntax.Block(parts[1], _span(parts[0], parts[2]))

    def empty(self, parts: Parts) -> syntax.Block:
        return syntax.Block([], _span(parts[0], parts[0]))

    def evaluation(self, parts: Parts) -> syntax.Evaluation:
        return syntax.Evaluation(parts[0], _span(*parts))

    def declarator(self, parts: Parts) -> syntax.Declarator:
        name, _, annotation, _, value = parts
        span = _span(name, value or annotation or name)
        return syntax.Declarator(self.name(parts), annotation.text if annotation else "", value, span)

    def declaration(self, parts: Parts) -> syntax.Declaration:
        return syntax.Declaration(parts[0].text, parts[1::2], _span(parts[0], parts[-1]))

    def branch(self, parts: Parts) -> syntax.Branch:
        return syntax.Branch(parts[2], parts[4], parts[6] if len(parts) > 5 else None, _span(parts[0], parts[-1]))

    def for_of(self, parts: Parts) -> syntax.ForOf:
        return syntax.ForOf(self.name(parts[3:]), parts[5], parts[7], _span(parts[0], parts[-1]))

    def while_loop(self, parts: Parts) -> syntax.Loop:
        return syntax.Loop("while", parts[2], parts[4], _span(parts[0], parts[-1]))

    def do_loop(self, parts: Parts) -> syntax.Loop:
        return syntax.Loop("do", parts[4], parts[1], _span(parts[0], parts[-1]))

    def switch(self, parts: Parts) -> syntax.Switch:
        subject, *cases = _nodes(parts)
        return syntax.Switch(subject, cases, _span(parts[0], parts[-1]))

    def case(self, parts: Parts) -> syntax.Case:
        statements = parts[-1]
        span = _span(parts[0], statements[-1] if statements else parts[-2])
        return syntax.Case(parts[1] if len(parts) == 4 else None, statements, span)

    def jump(self, parts: Parts) -> syntax.Jump:
        return syntax.Jump(parts[0].text, _span(parts[0], parts[0]))

    def broken(self, parts: Parts) -> syntax.Broken:
        return syntax.Broken(_span(parts[0], parts[0]))
