"""ARM's `[…]` expressions, as far as they can be known without deploying.

Their syntax is that of flow expressions, so the same parser reads them. What only a deployment knows becomes a
stand-in that cannot be mistaken for a value, such as `<tenantId>`.
"""

from __future__ import annotations

from typing import Any

from dsl.diagnostics import Diagnostic
from dsl.exports.arm_functions import FUNCTIONS, check_size
from dsl.exports.documents import text_at
from dsl.expression.nodes import Call, Invalid, Literal, Node, Select
from dsl.expression.parser import parse_string
from dsl.located import Members, Text, plain, span_of
from dsl.model import member, object_at
from dsl.source import NOWHERE, Span
from flow_base import limits
from flow_base.errors import LimitError
from flow_base.jsonc import check_nesting, too_deep

_STAND_INS: dict[str, Any] = {"int": 1, "bool": False, "array": [], "object": {}, "secureobject": {}}


class _UnresolvedError(Exception):
    pass


class Template:
    """The scope of one template: its parameters, the values given for them, and its variables."""

    def __init__(self, root: dict[str, Any], values: dict[str, Any]) -> None:
        self._root = root
        self._values = values
        self._resolving: list[tuple[str, str]] = []  # the parameters and variables under way, to detect a cycle
        self._expanded_size = 0
        self._place: Span = NOWHERE  # of the outermost expression under way
        self._problems: dict[str, Diagnostic] = {}
        self.parameters_read: dict[str, Span] = {}  # those that had a value, each with the first place that read it

    def resolve(self, value: Any) -> tuple[Any, list[Diagnostic]]:
        """The value as it would be deployed, and a warning for each thing that could not be known."""
        self._problems = {}
        name = span_of(self._root).source.name
        try:
            resolved = self._resolve(value)
            check_nesting(plain(resolved), name)
        except RecursionError:
            raise too_deep(name) from None
        except OverflowError:
            problem = f"{self._place}: the template expands to more than {limits.TEMPLATE_BYTES // limits.MEBIBYTE} MiB"
            raise LimitError(problem, "Look for variables that repeat one another.") from None
        return resolved, list(self._problems.values())

    def _resolve(self, value: Any) -> Any:
        if isinstance(value, dict):
            members = [(self._key(key), self._resolve(item)) for key, item in value.items()]
            return Members(members, span_of(value))
        if isinstance(value, list):
            return [self._resolve(item) for item in value]
        if not (isinstance(value, str) and value.startswith("[") and value.endswith("]")):
            return value
        if not self._resolving:
            self._place = span_of(value)
        resolved = value[1:] if value.startswith("[[") else self._expression(value)
        return Text(resolved, span_of(value)) if isinstance(resolved, str) else resolved

    def _key(self, key: str) -> str:
        resolved = self._resolve(key)
        return resolved if isinstance(resolved, str) else key

    def _expression(self, text: str) -> Any:
        try:
            return self._evaluate(parse_string("@" + text[1:-1]))
        except _UnresolvedError as error:
            self._warn(f"this template expression is left as text: {error}", "Write the value in its place.")
            return text

    def _evaluate(self, node: Node) -> Any:
        match node:
            case Literal():
                return node.value
            case Select():
                target, key = self._evaluate(node.target), self._evaluate(node.key)
                if isinstance(target, list) and isinstance(key, int) and 0 <= key < len(target):
                    return target[key]
                if isinstance(key, str) and (found := member(target, key)) is not None:
                    return found
                raise _UnresolvedError(f"{key} is not known before deployment")
            case Call():
                value = self._call(node.name, node.arguments)
                self._expanded_size += len(repr(value))
                check_size(self._expanded_size)
                return value
        raise _UnresolvedError(node.problem if isinstance(node, Invalid) else "it is not an expression")

    def _call(self, name: str, arguments: list[Node]) -> Any:
        key = name.lower()
        if key == "if" and len(arguments) == 3:
            return self._evaluate(arguments[1 if self._evaluate(arguments[0]) else 2])
        values = [self._evaluate(argument) for argument in arguments]
        if key == "parameters" and len(values) == 1:
            return self._parameter(str(values[0]))
        if key == "variables" and len(values) == 1:
            return self._variable(str(values[0]))
        if key not in FUNCTIONS:
            raise _UnresolvedError(f"flowscope does not evaluate {name}()")
        try:
            return FUNCTIONS[key](*values)
        except (TypeError, ValueError, LookupError, AttributeError, StopIteration, ZeroDivisionError):
            raise _UnresolvedError(f"{name}() cannot take these arguments") from None

    def _parameter(self, name: str) -> Any:
        declaration = self._declaration("parameters", name)
        given, default = member(self._values, name), member(declaration, "defaultValue")
        if given is None and default is None:
            hint = "Give it a defaultValue, or a value in <template>.parameters.json beside the template."
            self._warn(f"the template parameter {name} has no value, so a stand-in is used", hint)
            return _STAND_INS.get((text_at(declaration, "type") or "").lower(), f"<{name}>")
        self.parameters_read.setdefault(name, self._place)
        return given if given is not None else self._resolve_declared("parameters", name, default)

    def _variable(self, name: str) -> Any:
        return self._resolve_declared("variables", name, self._declaration("variables", name))

    def _declaration(self, section: str, name: str) -> Any:
        declaration = member(object_at(self._root, section), name)
        if declaration is None:
            raise _UnresolvedError(f"the template's {section} have no {name}")
        return declaration

    def _resolve_declared(self, section: str, name: str, value: Any) -> Any:
        key = (section, name.lower())
        if key in self._resolving:
            raise _UnresolvedError(f"{name} depends on itself")
        self._resolving.append(key)
        try:
            return self._resolve(value)
        finally:
            self._resolving.pop()

    def _warn(self, problem: str, hint: str) -> None:
        self._problems.setdefault(problem, Diagnostic("unresolved-template", problem, self._place, hint, "warning"))
