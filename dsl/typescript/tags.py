"""The comments above a statement: JSDoc tags that configure its action, and prose that describes it."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Container, Iterator
from typing import Any, Literal, NamedTuple

from dsl.diagnostics import Diagnostic
from dsl.located import Members, Text
from dsl.source import Span
from dsl.typescript.scanner import Tokens
from flow_base.errors import FlowscopeError
from flow_base.jsonc import check_nesting
from flow_base.suggest import nearest


class Tag(NamedTuple):
    name: str
    form: Literal["name", "word", "json", "prose", "flag"]
    example: str
    summary: str


TAGS = {
    tag.name: tag
    for tag in (
        Tag("action", "name", "Name", "Names a variable statement, a block or a case."),
        Tag("type", "word", "scope", "Makes a block a Scope. Other words are decoration."),
        Tag("runAfter", "name", "Name: Failed, TimedOut", "Runs after that sibling ends so; `first` starts a branch."),
        Tag("limit", "json", '{"count":10,"timeout":"PT5M"}', "Limits a do…while loop, or how long a call may take."),
        Tag("retryPolicy", "json", '{"type":"none"}', "How an outside call is retried."),
        Tag("runtimeConfig", "json", '{"concurrency":{"repetitions":1}}', "Concurrency, paging, secure data."),
        Tag("operationOptions", "name", '"DisableAsyncPattern"', "The action's operation options."),
        Tag("trackedProperties", "json", '{"id":"@action().name"}', "Values to record with the action."),
        Tag("metadata", "json", '{"owner":"sales"}', "The action's metadata."),
        Tag("description", "prose", "text", "The action's note. A plain comment above it does the same."),
        Tag("varType", "word", "float", "The variable's type: string, integer, float, boolean, array or object."),
        Tag("originalName", "name", '"Row count"', "The variable's name in the definition."),
        Tag("trigger", "name", "Name", "Names the trigger."),
        Tag(
            "conditionFormat", "word", "string", "Writes a condition as one `string`, or as an `object` with no `and`."
        ),
        Tag("valueArrayForm", "word", "createArrayString", "Writes a variable's array as `createArray(…)`."),
        Tag("varNameCase", "name", '"rowCount"', "The letter case of the variable's name in this action."),
        Tag("typeCase", "name", '"foreach"', "The letter case of the action's type."),
        Tag("paramsOmitted", "flag", "", "Leaves out a connector call's empty `parameters`."),
        Tag("combine", "flag", "", "Initialises all the variables of one `let` in one action (flowscope only)."),
        Tag("patch", "json", '{"kind":null}', "Merges JSON over the action; null removes a key (flowscope only)."),
    )
}
_COMMENT = re.compile(r"//[^\n]*|/\*[\s\S]*?\*/")
_TAG = re.compile(r"(?<!\S)@([A-Za-z]+)[ \t]*")
_OURS_ALONE = TAGS.keys() - {"type", "description"}  # those two are ordinary JSDoc as well
_OPENING_TAG = re.compile(r"(?://|/\*)[\s*]{0,200}+(@(?:type[ \t]+scope|([A-Za-z]+)))\b")
_TO_NEXT_TAG = r'(?:"(?:[^"\\\n]|\\.)*")?(?:(?!(?<!\S)@[A-Za-z])[^\n])*'
_QUOTED = r'"(?:[^"\\\n]|\\.)*"'


class Tags:
    """What the comments in the gap before a statement say."""

    def __init__(self, gap: Span, diagnostics: list[Diagnostic]) -> None:
        self.values: dict[str, Any] = {}
        self.spans: dict[str, Span] = {}
        self.run_after: Members | None = None
        self.comment: Span | None = None
        self._diagnostics = diagnostics
        if "/" not in gap.text:
            return
        comments = list(comments_in(gap))
        documentation = self.comment = next((comment for comment in reversed(comments) if is_jsdoc(comment)), None)
        if documentation:
            self._read(documentation)
        has_prose = comments != [documentation] and "description" not in self.values
        if has_prose and (prose := _prose_above(comments, documentation, gap.end)):
            self.values["description"] = prose

    def get(self, name: str, default: Any = None) -> Any:
        return self.values.get(name, default)

    def without(self, *names: str) -> Tags:
        rest = Tags.__new__(Tags)
        rest.values = {name: value for name, value in self.values.items() if name not in names}
        rest.spans, rest.run_after, rest._diagnostics = self.spans, None, self._diagnostics
        return rest

    def _read(self, comment: Span) -> None:
        # Blanking the comment's own marks leaves every offset where it was.
        text = f"   {comment.text[3:-2]}  "
        if "\n" in text:
            text = re.sub(r"(?m)(?<=\n)([ \t]*)\*", r"\1 ", text)

        def place(start: int, end: int) -> Span:
            return Span(comment.source, comment.start + start, comment.start + end)

        position = 0
        while found := _TAG.search(text, position):
            name, position, span = found[1], found.end(), place(found.start(), found.end(1))
            if name not in TAGS:
                if meant := nearest(name, TAGS):
                    self._warn("unknown-tag", f"there is no tag @{name}", span, f"Did you mean @{meant}?", f"@{meant}")
                continue
            if name == "type" and text.startswith("{", position):  # TypeScript's own tag
                continue
            self.spans[name] = span
            try:
                position += self._read_argument(TAGS[name], text[position:], place(position, len(text)))
            except (ValueError, RecursionError, FlowscopeError):
                hint = f"Write it like @{name} {TAGS[name].example}"
                if TAGS[name].form == "json":
                    hint += ", in strict JSON"
                self._warn("malformed-tag", f"@{name} cannot be read, so it is left out", span, hint + ".")

    def _read_argument(self, tag: Tag, text: str, rest: Span) -> int:
        """Store the argument that opens `text`, and return its length."""
        value: Any = True
        end = 0
        if tag.form == "json":
            start = len(text) - len(text.lstrip())
            value, end = json.JSONDecoder(parse_constant=int).raw_decode(text, start)
            check_nesting(value, tag.name)
            if not (isinstance(value, dict) or (tag.name == "limit" and type(value) is int)):
                raise ValueError
            value = _located(value, rest._replace(end=rest.start + end))
        elif tag.form == "prose":
            end = next((found.start() for found in _TAG.finditer(text) if found[1] in TAGS), len(text))
            value = Text("\n".join(line.strip() for line in text[:end].strip().split("\n")), rest)
        elif tag.form != "flag":
            found = re.match(_TO_NEXT_TAG if tag.form == "name" else r"\w*", text)
            end = len(found[0].rstrip()) if found else 0
            written = Span(rest.source, rest.start, rest.start + end)
            value = self._add_predecessor(written) if tag.name == "runAfter" else _name(written)
        self.values[tag.name] = value
        return end

    def _add_predecessor(self, written: Span) -> Members:
        run_after = Members(self.run_after or (), written)
        if written.text not in ("trigger", "first"):
            found = re.fullmatch(rf"({_QUOTED}|.*\S)\s*:([\w\s,]*)", written.text)
            if not found:
                raise ValueError
            source, start, _ = written
            statuses = re.compile(r"\w+").finditer(source.text, start + found.start(2), written.end)
            name = _name(Span(source, start, start + found.end(1)))
            run_after[name] = [*run_after.get(name, ()), *(_name(Span(source, *each.span())) for each in statuses)]
        self.run_after = run_after
        return run_after

    def _warn(self, code: str, message: str, span: Span, hint: str, replacement: str | None = None) -> None:
        self._diagnostics.append(Diagnostic(code, message, span, hint, "warning", replacement))


def is_jsdoc(comment: Span) -> bool:
    return comment.source.text.startswith("/**", comment.start) and comment.end - comment.start > len("/**/")


def jsdoc_texts(gap: Span) -> Iterator[str]:
    """The prose of each JSDoc in a gap."""
    return (_prose(comment) for comment in comments_in(gap) if is_jsdoc(comment))


def stray_tags(tokens: Tokens, within: Span, heeded: Container[int]) -> Iterator[Span]:
    """The tag that opens each comment which is not `heeded`: one of the wrong kind, or in the wrong place."""
    source = within.source
    for found in _OPENING_TAG.finditer(source.text, within.start, within.end):
        is_ours = found[2] is None or found[2] in _OURS_ALONE
        if not is_ours or found.start() in heeded:
            continue
        if any(comment.start == found.start() for comment in comments_in(tokens.gap_before(found.start()))):
            yield Span(source, *found.span(1))


def comments_in(gap: Span) -> Iterator[Span]:
    return (Span(gap.source, *found.span()) for found in _COMMENT.finditer(gap.source.text, gap.start, gap.end))


def _name(written: Span) -> Text:
    text = written.text
    if not text:
        raise ValueError
    return Text(json.loads(text) if text[0] == '"' and re.fullmatch(_QUOTED, text) else text, written)


def _located(value: Any, around: Span) -> Any:
    if isinstance(value, dict):
        return Members(((_located(key, around), _located(item, around)) for key, item in value.items()), around)
    if isinstance(value, list):
        return [_located(item, around) for item in value]
    if isinstance(value, str):
        written = json.dumps(value, ensure_ascii=False)
        start = around.source.text.find(written, around.start, around.end)
        return Text(value, around if start < 0 else Span(around.source, start, start + len(written)))
    if isinstance(value, float) and not math.isfinite(value):  # 1e999 is no JSON number
        raise ValueError
    return value


def _prose_above(comments: list[Span], documentation: Span | None, below: int) -> Text | None:
    """The unbroken run of plain comments that ends just above the statement, or above its JSDoc."""
    run: list[Span] = []
    for comment in reversed(comments):
        text = comment.source.text
        blank_line_follows = text.count("\n", comment.end, below) > 1
        line_start = text.rfind("\n", 0, comment.start) + 1
        follows_code = bool(text[line_start : comment.start].strip())
        if blank_line_follows or follows_code:
            break
        below = comment.start
        if not is_jsdoc(comment):
            run.insert(0, comment)
        elif run or comment != documentation:
            break
    prose = "\n".join(map(_prose, run)).strip()
    return Text(prose, run[0]._replace(end=run[-1].end)) if prose else None


def _prose(comment: Span) -> str:
    text = comment.text
    if text.startswith("//"):
        return text[2:].removeprefix(" ").rstrip()
    lines = text[2:-2].split("\n")
    return "\n".join(line.strip().removeprefix("*").removeprefix(" ") for line in lines).strip()
