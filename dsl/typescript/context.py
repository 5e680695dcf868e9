"""What lowering knows as it goes: the names in scope, the variables, the settings, and all it has had to say."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dsl.diagnostics import CompileError, Diagnostic
from dsl.expression.nodes import Call, Literal, Node
from dsl.model import Binding
from dsl.source import Span
from dsl.typescript.syntax import Expression, Name
from dsl.typescript.unsupported import ADVICE, refusal, unsupported
from flow_base.strings import counted
from flow_base.suggest import nearest


class Variable:
    def __init__(self, name: str, type: str) -> None:
        self.name = name  # in the definition
        self.type = type  # empty until its declaration has been lowered


class Local:
    """A name that is visible only in its block: a loop's item, an action's result, or a `const`."""

    def __init__(self, kind: str, meaning: Node, value: Any = None) -> None:
        self.kind = kind  # "item", "result" or "alias"
        self.meaning = meaning
        self.value = value  # for an alias of an object or array literal: its JSON


class _Reporting:
    """Every value is lowered in one of these, and `contextmanager` would take five times as long."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        self._diagnostics = diagnostics

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, CompileError):
            return False
        self._diagnostics += error.diagnostics
        return True


class Context:
    in_console = False

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        self.settings = settings or {}
        self.diagnostics: list[Diagnostic] = []
        self._reporting = _Reporting(self.diagnostics)
        self.variables: dict[str, Variable] = {}  # by identifier
        self.locals: dict[str, Local] = {}
        self.bindings: list[Binding] = []
        self.unreadable: set[str] = set()  # names in statements that did not parse; using one is no new mistake
        self.parameters: dict[str, Any] = {}
        self.child_flows: dict[str, Any] = {}
        self.references: dict[str, Any] = {}  # the connection references that the source declares
        self.actions: dict[str, dict[str, Any]] = {}  # those lowered so far, by name
        self.connections: dict[str, tuple[str, str]] = {}  # each reference that a call uses -> its connector and apiId

    def warn(self, code: str, message: str, span: Span, hint: str) -> None:
        self.diagnostics.append(Diagnostic(code, message, span, hint, "warning"))

    def warn_of_difference(self, message: str, span: Span, hint: str) -> None:
        """FlowForger compiles this source to something else."""
        self.warn("flowforger-difference", message, span, hint)

    def at_most(self, count: int, arguments: list[Expression], callee: str) -> list[Expression]:
        """FlowForger deploys a call without its surplus arguments, so they are no error."""
        if surplus := arguments[count:]:
            taken = counted(count, "argument") if count else "no arguments"
            problem = f"in a flow, {callee}() takes {taken}, so this is left out"
            self.warn("ignored-code", problem, surplus[0].span._replace(end=surplus[-1].span.end), "Remove it.")
        return arguments[:count]

    def reporting(self) -> _Reporting:
        """Record a refusal and go on after the `with`."""
        return self._reporting

    @contextmanager
    def block_scope(self) -> Iterator[None]:
        outer = self.locals
        self.locals = dict(outer)
        try:
            yield
        finally:
            self.locals = outer

    def bind(self, identifier: str, local: Local, visible: Span) -> None:
        self.locals[identifier] = local
        self.bindings.append(Binding(identifier, local.meaning, visible))

    def resolve(self, name: Name) -> Node:
        local = self.locals.get(name.text)
        if name.text in self.variables and not (local and local.kind == "item"):
            return reference("variables", self.variables[name.text].name, name.span)
        if local is None:
            if name.text in self.unreadable:
                return Literal(None, name.span)
            raise self.unknown(name)
        if local.kind == "alias" or not isinstance(call := local.meaning, Call):
            return local.meaning
        owner = call.arguments[0].value if isinstance(call.arguments[0], Literal) else ""
        if local.kind == "result":
            problem = f"FlowForger cannot deploy a flow that reads the result of an action through {name.text}"
            self.warn_of_difference(problem, name.span, f"Write ctx.{call.name}('{owner}').")
        return reference(call.name, str(owner), name.span)

    def unknown(self, name: Name) -> CompileError:
        if name.text in ADVICE:
            return unsupported(name.text, name.span)
        meant = nearest(name.text, [*self.locals, *self.variables, "ctx"])
        hint = f"Did you mean {meant}?" if meant else "Declare it with let or const inside the @Action() method."
        if name.text == "ctx":
            return refusal(
                "unknown-identifier", "ctx is not a value", name.span, "Call one of its functions: ctx.body('A')."
            )
        return refusal("unknown-identifier", f"{name.text} is not declared", name.span, hint, meant)


def reference(function: str, name: str, span: Span) -> Call:
    return Call(function, [Literal(str(name), span)], span)
