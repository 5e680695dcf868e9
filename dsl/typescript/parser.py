"""Feeding tokens to the LALR parser, and deciding what TypeScript leaves to context.

Types are erased, semicolons inserted and keywords taken as names only where the grammar refuses the token as it is.
A statement that still does not parse is reported and replaced by BROKEN, so one pass finds every mistake.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lark import UnexpectedToken

from dsl.diagnostics import CompileError
from dsl.grammars import load_parser
from dsl.source import Span
from dsl.typescript import syntax
from dsl.typescript.builder import PRECEDENCE, Builder, current_source
from dsl.typescript.erasure import after_type, after_type_arguments
from dsl.typescript.scanner import Token, Tokens
from dsl.typescript.unsupported import refusal, unsupported

_FAMILIES = {
    "OPERATOR": " ".join(PRECEDENCE),
    "SIGN": "+ -",
    "STEP": "++ --",
    "PREFIX": "! ~ ... await new typeof void delete",
    "UPDATE": "+= -= *= /= %= **= &&= ||= ??=",
    "DECLARE": "let const var",
    "RESERVED": "try catch throw continue function class enum",
}
_AMBIGUOUS = frozenset({"{", "<", "++", "--", "type", "interface"})
_MOST_ERRORS = 100

_GRAMMAR = Path(__file__).with_name("grammar.lark")
_PARSER = load_parser(
    _GRAMMAR, start=["block", "expression"], lexer="basic", keep_all_tokens=True, transformer=Builder()
)
_TERMINALS = {  # by the text of a word or a mark
    **{text: family for family, texts in _FAMILIES.items() for text in texts.split()},
    **{terminal.pattern.value: terminal.name for terminal in _PARSER.terminals},
}


def parse_block(tokens: Tokens, start: int) -> syntax.Block:
    """Parse the `{ … }` that opens at `start`. Mistakes go to the tokens' diagnostics."""
    reading = _Reading(tokens, "block", start, tokens.after(start))
    while True:
        try:
            block: syntax.Block = reading.finish()
        except CompileError as error:
            tokens.diagnostics += error.diagnostics * (tokens[reading.index].type != "UNCLOSED")
            if not reading.recover():
                return reading.salvage()
        else:
            return block


def parse_expression(tokens: Tokens, start: int, end: int) -> syntax.Expression:
    expression: syntax.Expression = _Reading(tokens, "expression", start, end).finish()
    return expression


class _Reading:
    def __init__(self, tokens: Tokens, rule: str, start: int, end: int) -> None:
        current_source.set(tokens.source)
        self.tokens, self.start, self.index, self.end = tokens, start, start, end
        self.state: Any = _PARSER.parse_interactive("", rule).parser_state
        self.mended = self.recovered = -1  # the last places where each was tried, so that neither repeats

    def finish(self) -> Any:
        tokens, feed = self.tokens, self.state.feed_token
        while self.index < self.end:
            token = fed = tokens[self.index]
            kind, text = token.type, token.text
            if kind == "ARROW" or text in _AMBIGUOUS:
                self._settle(token)
                continue
            if kind == "MARK":
                token.type = _TERMINALS.get(text, kind)
            elif kind == "NAME" and text in _TERMINALS and not self._is_property():
                # A keyword is fed as a copy: stepping over code relies on its being a NAME.
                fed = Token(_TERMINALS[text], text, token.start, token.end, token.depth)
            try:
                feed(fed)
            except UnexpectedToken:
                self._mend(token)
            else:
                self.index += 2 if kind == "CALLEE" else 1  # that terminal stands for its bracket too
        try:
            return feed(self._joined("$END", self.end - 1, self.end), True)
        except UnexpectedToken:
            hint = "Look for a missing value, or a bracket that is never closed."
            raise refusal("syntax-error", "the code ends too early", tokens.span(max(self.end - 1, 0)), hint) from None

    def _is_property(self) -> bool:
        before, after = self.tokens[self.index - 1].text, self.tokens[self.index + 1].text
        return before in (".", "?.") or (after == ":" and before in ("{", ",") and self._accepts("STRING"))

    def _accepts(self, terminal: str) -> bool:
        return terminal in self.state.parse_conf.states[self.state.position]

    def _joined(self, terminal: str, start: int, end: int) -> Token:
        first, last = self.tokens[start], self.tokens[end - 1]
        return Token(terminal, self.tokens.source.text[first.start : last.end], first.start, last.end, first.depth)

    def _offer(self, token: Token) -> bool:
        try:
            self.state.feed_token(token)
        except UnexpectedToken:
            return False
        return True

    def _take(self, terminal: str, end: int) -> bool:
        """Offer the tokens from here to `end` as one."""
        taken = self._offer(self._joined(terminal, self.index, end))
        if taken:
            self.index = end
        return taken

    def _settle(self, token: Token) -> None:
        tokens, index = self.tokens, self.index
        terminal, end = _TERMINALS.get(token.text, token.type), index + 1
        if token.type == "ARROW":
            terminal, end = "OPAQUE", tokens.end_of_statement(index, token.depth, (";", ","))
        elif token.text == "{" and self._accepts("BLOCK"):
            terminal = "BLOCK"
        elif (
            terminal == "NAME" == tokens[index + 1].type
            and not tokens.starts_line(index + 1)
            and self._starts_statement()
        ):
            self.index = tokens.end_of_statement(index + 1, token.depth)  # a local type or interface
            return
        elif terminal == "STEP" and tokens.starts_line(index) and self._insert_semicolon():
            return
        elif (after := after_type_arguments(tokens, index)) and (tokens[after].text == "(" or self._accepts("NAME")):
            self.index = after
            return
        if not self._take(terminal, min(end, self.end)):
            self._mend(token)

    def _starts_statement(self) -> bool:
        return self._accepts("BROKEN") or (self.tokens.starts_line(self.index) and self._insert_semicolon())

    def _mend(self, token: Token) -> None:
        """Read a refused token in another way, or raise."""
        tokens, index = self.tokens, self.index
        if self._accepts("TYPE") and (end := after_type(tokens, index)) and self._take("TYPE", end):
            return
        if token.text == "of" and self._take("NAME", index + 1):
            return
        if token.text in ("as", "satisfies") and (end := after_type(tokens, index + 1)):
            self.index = end
        elif token.text == "!" and not tokens.starts_line(index):
            self.index += 1
        elif not ((token.text == "}" or tokens.starts_line(index)) and self._insert_semicolon()):
            raise self._mistake(token)

    def _insert_semicolon(self) -> bool:
        if self.mended == self.index or self._accepts("BROKEN"):
            return False
        self.mended, end = self.index, self.tokens[self.index - 1].end
        return self._offer(Token(_TERMINALS[";"], "", end, end, 0))

    def _mistake(self, token: Token) -> CompileError:
        tokens, index = self.tokens, self.index
        before = [earlier.text for earlier in tokens[max(index - 4, 0) : index]]
        if token.text in ("{", "[") and before[-1:] in (["let"], ["const"], ["var"]):
            return unsupported("destructuring", tokens.span(index, tokens.after(index) - 1))
        if "for" in before:
            return unsupported("for", tokens.span(index - len(before) + before.index("for"), index))
        if _TERMINALS.get(token.text) == "RESERVED" or token.text == "=>":
            return unsupported(token.text, tokens.span(index))
        following = [later.text for later in tokens[index + 1 : index + 12]]
        if token.text == ":" and following[:1] in (["for"], ["while"], ["do"], ["switch"]):
            return unsupported("label:", tokens.span(index - 1, index))
        if token.text == ":" and "=>" in following:  # a return type hides an arrow function's parameters
            return unsupported("=>", tokens.span(index + 1 + following.index("=>")))
        opener = self._open_bracket() if token.text in (";", "}") else None
        line = tokens.span(index).line
        if opener and opener.line < line:  # the lines after a half-typed call are not to blame
            problem = f"this {opener.text} is still open at the {token.text} on line {line}"
            return refusal("syntax-error", problem, opener, "Close it before that, or delete it.")
        hint = "Look for a missing value, comma or bracket just before it."
        if token.text in tuple("‘’“”"):
            hint = "Use straight quotes: ' or \"."
        shown = token.text[:40] if token.text[:1].isprintable() else f"character U+{ord(token.text[0]):04X}"
        if token.type in ("TEMPLATE_MIDDLE", "TEMPLATE_TAIL"):
            shown = "}"
        return refusal("syntax-error", f"unexpected {shown}", tokens.span(index), hint)

    def _open_bracket(self) -> Span | None:
        """The innermost ( or [ that is open in the statement being read."""
        for part in reversed(self.state.value_stack):
            if type(part) is not Token:
                continue
            if part.type == "CALLEE":
                return Span(self.tokens.source, part.end, part.end + 1)
            if part.text in ("(", "["):
                return Span(self.tokens.source, part.start, part.end)
            if part.text in (")", "]", "{"):
                break
        return None

    def recover(self) -> bool:
        """Drop the statement being read, and go on after it. False if there is nothing to go on with."""
        tokens, state = self.tokens, self.state
        if self.index >= self.end or len(tokens.diagnostics) >= _MOST_ERRORS:
            return False
        broken = self._joined("BROKEN", self.index, self.index + 1)
        while not self._offer(broken):
            if len(state.value_stack) < 2:
                return False
            state.state_stack.pop()
            if type(dropped := state.value_stack.pop()) is Token:
                broken.start = dropped.start
        opener = next(part for part in reversed(state.value_stack) if type(part) is Token and part.type == "BLOCK")
        end = tokens.end_of_statement(self.index, opener.depth + 1)
        self.index = end + (tokens[end].text == ";" or end == self.recovered)
        self.recovered = end
        broken.end = max(broken.start, tokens[min(self.index, self.end) - 1].end)
        return True

    def salvage(self) -> syntax.Block:
        """The statements that were complete when reading was given up."""
        values = self.state.value_stack
        whole = self.tokens.span(self.start, self.end - 1)
        return syntax.Block(values[1] if len(values) > 1 and type(values[1]) is list else [], whole)
