"""Changing someone's JSON file as they would: what keeps its value keeps its text, comments and layout included.

Only the objects and lists on the way to a change are taken apart, each into members that carry the space and the
comments around them. What is new is laid out like its neighbours.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, NamedTuple, TypeAlias

from flow_base.jsonc import blank_extras
from flow_base.strings import common_prefix_length

_DECODER = json.JSONDecoder(strict=False)  # ARM lets a string run over several lines
_BETWEEN = re.compile(r"[\s,:]*")
_COMMENT = r"//[^\r\n]*+|/\*[\s\S]*?\*/"
_COMMA = re.compile(rf"((?:\s|{_COMMENT})*+),")
_COMMENT_TO_LINE_END = re.compile(rf"(?:(?:[ \t]|{_COMMENT})++(?=[\r\n]))?")
_CHARACTER = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|\r\n|.", re.DOTALL)


class _Value(NamedTuple):
    value: Any
    start: int
    end: int


class _Member(NamedTuple):
    """A list's item or an object's member, as `lead key: value gap, tail`."""

    lead: str
    key: _Value | None
    value: _Value
    gap: str | None  # None if no comma follows
    tail: str


_Entry: TypeAlias = tuple[_Member | None, str | None, Any]


def rewritten(text: str, wanted: Any) -> str:
    """`text`, which is JSON with or without comments, changed so that it says `wanted`."""
    editor = _Editor(text)
    root = editor.value_at(0)
    return text[: root.start] + editor.edited(root, wanted, margin="") + text[root.end :]


def comments_of(text: str) -> list[str]:
    """The words of the comments."""
    plain = blank_extras(text, multiline_strings=True)
    if plain == text:
        return []
    extras = (old if old != new else " " for old, new in zip(text, plain, strict=True))
    return "".join(extras).replace(",", " ").split()


def aligned(old: Sequence[Any], new: Sequence[Any]) -> Iterator[int | None]:
    """For each new item, the index of the old one that it equals or takes the place of. None if it was inserted."""
    if len(old) == len(new) and sum(first != second for first, second in zip(old, new, strict=True)) < 2:
        yield from range(len(new))
        return
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        pairs = zip_longest(range(old_start, old_end), range(new_start, new_end))
        yield from (earlier for earlier, later in pairs if later is not None)


class _Editor:
    """A `margin` is the indentation of the line that a value starts on, or None where values share their line."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.plain = blank_extras(text, multiline_strings=True)
        self.step = _first(r'[\r\n]([ \t]+)"', text, otherwise="  ")
        self.line_end = _first(r"(\r\n?|\n)", text, otherwise="\n")
        self.colon = _first(r'"(: *)', self.plain, otherwise=": ")
        self.space = " " if self.colon.endswith(" ") else ""

    def edited(self, old: _Value, wanted: Any, margin: str | None) -> str:
        if json.dumps(old.value) == json.dumps(wanted):
            return self.text[old.start : old.end]
        if isinstance(old.value, str) and isinstance(wanted, str):
            return _edited_string(self.text[old.start : old.end], wanted)
        if old.value and wanted and isinstance(wanted, dict | list) and isinstance(wanted, type(old.value)):
            return self.edited_container(old, wanted)
        return self.written(wanted, margin)

    def edited_container(self, old: _Value, wanted: dict[str, Any] | list[Any]) -> str:
        opening, members, closing = self.taken_apart(old)
        usual_lead = self.usual_lead(members)
        has_trailing_comma = members[-1].gap is not None
        entries = _entries(members, wanted)
        text, ends_line = [opening], len(opening) > 1
        for position, (member, key, value) in enumerate(entries):
            lead = member.lead if member else usual_lead
            if lead in ("", " ") and (position == 0) != (member is members[0]):  # on one line, the first is special
                lead = usual_lead if position else _bare(members[0].lead)
            text += [self.on_new_line(lead) if ends_line else lead, self.entry(member, key, value, _margin_in(lead))]
            if position < len(entries) - 1 or has_trailing_comma:
                text.append(f"{member.gap or ''}," if member else ",")
            text.append(member.tail if member else "")
            ends_line = bool(text[-1])
        return "".join(text) + (self.on_new_line(closing) if ends_line else closing)

    def entry(self, member: _Member | None, key: str | None, value: Any, margin: str | None) -> str:
        if member is None:
            return ("" if key is None else _dumped(key) + self.colon) + self.written(value, margin)
        label = member.key and self.edited(member.key, key, None) + self.text[member.key.end : member.value.start]
        return (label or "") + self.edited(member.value, value, margin)

    def taken_apart(self, container: _Value) -> tuple[str, list[_Member], str]:
        """The opening bracket with the comment on its line, the members, and all that follows the last of them."""
        opening = self.text[container.start] + self.tail_at(container.start + 1)
        members, at = [], container.start + len(opening)
        while self.plain[start := self.skip(at)] not in "]}":
            key = self.value_at(start) if isinstance(container.value, dict) else None
            value = self.value_at(key.end if key else start)
            comma = _COMMA.match(self.text, value.end)
            end = comma.end() if comma else value.end
            members.append(_Member(self.text[at:start], key, value, comma[1] if comma else None, self.tail_at(end)))
            at = end + len(members[-1].tail)
        return opening, members, self.text[at : container.end]

    def usual_lead(self, members: list[_Member]) -> str:
        margin = _margin_in(members[-1].lead)
        if margin is not None:
            return self.line_end + margin
        return _bare(members[-1].lead) if len(members) > 1 else self.space

    def on_new_line(self, text: str) -> str:
        """Nothing may follow a `//` comment on its line."""
        return text if text.startswith(("\r", "\n")) else self.line_end + text

    def tail_at(self, at: int) -> str:
        tail = _COMMENT_TO_LINE_END.match(self.text, at)
        return tail[0] if tail else ""

    def value_at(self, at: int) -> _Value:
        start = self.skip(at)
        value, end = _DECODER.raw_decode(self.plain, start)
        if isinstance(value, str) and "\r" in self.plain[start:end]:  # a line end reads as \n on every system
            value = _DECODER.decode(re.sub(r"\r\n?", "\n", self.plain[start:end]))
        return _Value(value, start, end)

    def skip(self, at: int) -> int:
        between = _BETWEEN.match(self.plain, at)
        return between.end() if between else at

    def written(self, value: Any, margin: str | None) -> str:
        if margin is None:
            return _dumped(value, separators=("," + self.space, self.colon))
        return _dumped(value, indent=self.step, separators=(",", self.colon)).replace("\n", self.line_end + margin)


def _entries(members: list[_Member], wanted: Any) -> list[_Entry]:
    """What the container is to hold: each key and value, with the member whose text it starts from."""
    if isinstance(wanted, list):
        places = aligned([json.dumps(each.value.value) for each in members], [json.dumps(each) for each in wanted])
        return [(None if at is None else members[at], None, item) for at, item in zip(places, wanted, strict=True)]
    by_key = {member.key.value: member for member in members if member.key}
    if len(by_key) < len(members):  # of a key that is written twice only the last counts, so the others stay
        kept = [(member, member.key.value) for member in members if member.key and member.key.value in wanted]
        found = [(each, key, wanted[key] if by_key[key] is each else each.value.value) for each, key in kept]
        return [*found, *((None, key, value) for key, value in wanted.items() if key not in by_key)]
    keys = list(by_key)
    entries: list[_Entry] = []
    for at, (key, value) in zip(aligned(keys, list(wanted)), wanted.items(), strict=True):
        renamed = members[at] if at is not None and keys[at] not in wanted else None
        entries.append((by_key.get(key, renamed), key, value))
    return entries


def _edited_string(literal: str, wanted: str) -> str:
    """The characters before and after the change keep their escapes."""
    spellings = _CHARACTER.findall(literal[1:-1])
    old = "".join("\n" if each[0] == "\r" else _DECODER.decode(f'"{each}"') for each in spellings)
    same_start = common_prefix_length(old, wanted)
    same_end = common_prefix_length(old[same_start:][::-1], wanted[same_start:][::-1])
    middle = _dumped(wanted[same_start : len(wanted) - same_end])[1:-1]
    return "".join(['"', *spellings[:same_start], middle, *spellings[len(old) - same_end :], '"'])


def _dumped(value: Any, **options: Any) -> str:
    """Half of a surrogate pair can be saved only as an escape."""
    return json.dumps(value, ensure_ascii=False, **options).encode(errors="backslashreplace").decode()


def _margin_in(lead: str) -> str | None:
    margins = re.findall(r"[\r\n]([ \t]*)", lead)
    return str(margins[-1]) if margins else None


def _bare(lead: str) -> str:
    return " " if lead.strip() else lead


def _first(pattern: str, text: str, otherwise: str) -> str:
    found = re.search(pattern, text)
    return found[1] if found else otherwise
