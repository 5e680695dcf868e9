"""From a definition as it is deployed back to the ARM template's own words. A `[…]` expression is never replaced."""

from __future__ import annotations

import json
from typing import Any

from dsl.located import span_of
from dsl.source import NOWHERE, Span
from flow_base.errors import FlowscopeError
from flow_base.json_editing import aligned
from flow_base.strings import cut

_HINT = "Nothing was written. Change the template's parameter or variable, or write a value in the expression's place."


def in_template_words(wanted: Any, written: Any, deployed: Any) -> Any:
    """What the template must say to deploy `wanted`, given that it says `written` and so deploys `deployed`."""
    return _TemplateWriter(written, deployed).words(wanted, written, deployed)


def computed_error(expression: str) -> FlowscopeError:
    problem = f"the edit changes what the template expression {cut(expression, 80)} computes"
    return FlowscopeError(f"{span_of(expression)}: {problem}", _HINT)


class _TemplateWriter:
    def __init__(self, written: Any, deployed: Any) -> None:
        self._objects: dict[Span, tuple[Any, Any]] = {}  # so that an action that moved is still found
        self._index(written, deployed)

    def _index(self, written: Any, deployed: Any) -> None:
        if isinstance(written, dict):
            self._objects[span_of(written)] = written, deployed
            for key, deployed_key in _keys(written, deployed):
                self._index(written[key], deployed[deployed_key])
        elif isinstance(written, list):
            for item, deployed_item in zip(written, deployed, strict=True):
                self._index(item, deployed_item)

    def words(self, wanted: Any, written: Any = None, deployed: Any = None) -> Any:
        if isinstance(wanted, dict) and span_of(wanted) is not NOWHERE and not _is_computed(written):
            written, deployed = self._objects.get(span_of(wanted), (written, deployed))
        if json.dumps(wanted, sort_keys=True) == json.dumps(deployed, sort_keys=True):
            return written
        if _is_computed(written):
            raise computed_error(written)
        if isinstance(wanted, dict):
            return self._members(wanted, *((written, deployed) if isinstance(written, dict) else ({}, {})))
        if isinstance(wanted, list):
            return self._items(wanted, *((written, deployed) if isinstance(written, list) else ([], [])))
        _refuse_if_any_is_computed(written)
        return _escaped(wanted)

    def _members(self, wanted: dict[str, Any], written: dict[str, Any], deployed: dict[str, Any]) -> dict[str, Any]:
        written_keys = {deployed_key: key for key, deployed_key in _keys(written, deployed)}
        members = {}
        for key, item in wanted.items():
            if key in written_keys:
                members[written_keys[key]] = self.words(item, written[written_keys[key]], deployed[key])
            else:
                members[_escaped(key)] = self.words(item)
        return members

    def _items(self, wanted: list[Any], written: list[Any], deployed: list[Any]) -> list[Any]:
        before, after = ([json.dumps(item, sort_keys=True) for item in side] for side in (deployed, wanted))
        items = []
        for at, item, text in zip(aligned(before, after), wanted, after, strict=True):
            has_moved = text in before and (at is None or before[at] != text)
            index = before.index(text) if has_moved else at
            items.append(self.words(item) if index is None else self.words(item, written[index], deployed[index]))
        return items


def _keys(written: dict[str, Any], deployed: dict[str, Any]) -> list[tuple[str, str]]:
    if len(written) != len(deployed):  # two keys come to the same text, so which is which cannot be told
        raise computed_error(next(key for key in written if key.startswith("[")))
    return list(zip(written, deployed, strict=True))


def _refuse_if_any_is_computed(written: Any) -> None:
    """An object that becomes one value, as a condition does when it is rewritten, would have its expressions fixed."""
    if _is_computed(written):
        raise computed_error(written)
    for item in written.values() if isinstance(written, dict) else written if isinstance(written, list) else ():
        _refuse_if_any_is_computed(item)


def _is_computed(written: Any) -> bool:
    return _is_bracketed(written) and not written.startswith("[[")


def _escaped(value: Any) -> Any:
    return f"[{value}" if _is_bracketed(value) else value


def _is_bracketed(value: Any) -> bool:
    return isinstance(value, str) and value.startswith("[") and value.endswith("]")
