"""Compiling a `.ff.ts` file to a `Flow`, with every mistake in it found in one pass."""

from __future__ import annotations

import gc
from collections.abc import Collection, Iterator
from typing import Any

from dsl.diagnostics import CompileError, Diagnostic
from dsl.located import Members, Text, plain, span_of
from dsl.model import Flow
from dsl.source import Source, Span
from dsl.typescript import constructor, syntax
from dsl.typescript.actions import ONLY_ACTIONS, Given, known_options
from dsl.typescript.annotations import annotate, apply_patch
from dsl.typescript.cloud_spelling import accept_cloud_spelling
from dsl.typescript.context import Context
from dsl.typescript.expressions import Expressions
from dsl.typescript.outline import Member, find_class, members_of, statements_of
from dsl.typescript.parser import parse_block, parse_expression
from dsl.typescript.scanner import Tokens
from dsl.typescript.statements import Statements
from dsl.typescript.tags import Tags, jsdoc_texts
from dsl.typescript.triggers import SHARED_OPTIONS, TRIGGER_DECORATORS
from dsl.typescript.unsupported import refusal
from dsl.typescript.values import Escaping, Values
from flow_base.suggest import choices, did_you_mean


def compile_source(source: Source, settings: dict[str, Any] | None = None) -> Flow:
    """Raises with all the errors. Warnings are left in `Flow.diagnostics`."""
    flow = compile_leniently(source, settings)
    if errors := [each for each in flow.diagnostics if each.severity == "error"]:
        raise CompileError(errors)
    return flow


def compile_leniently(source: Source, settings: dict[str, Any] | None = None) -> Flow:
    """Lower what can be lowered, and leave errors in `Flow.diagnostics`. Raises only if there is no flow at all."""
    collecting = gc.isenabled()
    gc.disable()  # the trees hold no cycles, and collecting while they grow costs as much as building them
    diagnostics: list[Diagnostic] = []
    try:
        return _compile(Tokens(source, diagnostics, join_idioms=True), settings)
    except CompileError as error:
        raise CompileError(_in_order([*diagnostics, *error.diagnostics])) from None
    except RecursionError:
        raise refusal("too-deep", "the flow is too deeply nested", Span(source, 0, 0), "Flatten it.") from None
    finally:
        if collecting:
            gc.enable()


def _compile(tokens: Tokens, settings: dict[str, Any] | None) -> Flow:
    spelling_warnings = accept_cloud_spelling(tokens)
    flow_class = find_class(tokens)
    members = list(members_of(tokens, flow_class.body or 0))
    method = next((each for each in members if "Action" in each.decorators and each.body), None)
    body = parse_block(tokens, method.body) if method and method.body else None
    loop_names: dict[int, str] = {}
    while True:  # twice at most: the second time, every loop knows its name
        lowering = _ClassLowering(tokens, flow_class, members, Context(settings))
        statements = Statements(tokens, lowering.values, loop_names)
        if body:
            actions = statements.lower_body(body)
        else:
            actions = lowering.report_missing("@Action()", "@Action() async run(ctx: FlowContext) { … }", ["Action"])
        if not statements.renamed_a_loop:
            lowering.context.diagnostics += spelling_warnings
            return lowering.flow(actions)


def _in_order(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return sorted(dict.fromkeys(diagnostics), key=lambda each: each.span.start)


class _ClassLowering:
    """Everything about the class but the statements of its body."""

    def __init__(self, tokens: Tokens, flow_class: Member, members: list[Member], context: Context) -> None:
        self.tokens, self.flow_class, self.members, self.context = tokens, flow_class, members, context
        self.values = Values(Expressions(context, ONLY_ACTIONS))
        self.declared = self._read_declarations()
        context.parameters = constructor.lower_parameters(self.declared.get("parameters", {}))
        context.child_flows = self.declared.get("childFlows", {})
        context.references = self.declared.get("connectionReferences", {})
        self.triggers = self._triggers()
        for later in [each for each in members if "Action" in each.decorators and each.body][1:]:
            span, hint = tokens.span(later.decorators["Action"].start), "Move its statements into the first."
            context.warn("ignored-code", "only the first @Action() method counts", span, hint)

    def flow(self, actions: Members) -> Flow:
        tokens, context, declared = self.tokens, self.context, self.declared
        options = self._flow_options()
        metadata = known_options(declared.get("metadata", {}), constructor.METADATA_KEYS, context)
        definition = Members((), tokens.span(self.flow_class.name))
        definition["$schema"] = metadata.get("$schema", constructor.DEFAULT_SCHEMA)
        definition["contentVersion"] = metadata.get("contentVersion", constructor.DEFAULT_VERSION)
        if description := options.get("description") or self._documentation():
            definition["description"] = description
        definition.update(parameters=context.parameters, triggers=self.triggers, actions=actions)
        definition.update({key: declared[name] for name, key in constructor.COPIED_KEYS.items() if name in declared})
        apply_patch(definition, declared.get("patch", {}))
        flow = Flow(
            name=str(options.get("name") or tokens[self.flow_class.name].text),
            source=tokens.source,
            definition=definition,
            file=tokens.source.path,
            workflow_id=plain(options.get("workflowId")),
            schema_version=str(metadata.get("schemaVersion", constructor.DEFAULT_VERSION)),
            connection_references=constructor.lower_references(context.references, context),
            child_flows=plain(context.child_flows),
            is_power_automate=True,
            bindings=context.bindings,
            diagnostics=_in_order([*tokens.diagnostics, *context.diagnostics]),
        )
        constructor.add_designer_ids(flow, declared.get("operationMetadataIds", {}))
        return flow

    def report_missing(self, what: str, example: str, decorators: Collection[str]) -> Members:
        if self.tokens.diagnostics:  # a stray bracket has most likely hidden it
            return Members()
        span, hint = self.tokens.span(self.flow_class.name), f"Add {example}."
        for name, place in (pair for member in self.members for pair in member.decorators.items()):
            if name not in decorators and (meant := did_you_mean(name, decorators)):
                span, hint = self.tokens.span(place.start), meant
        self.context.diagnostics.append(Diagnostic("missing-method", f"the class has no {what} method", span, hint))
        return Members()

    def _parse(self, where: range) -> syntax.Expression | None:
        with self.context.reporting():
            return parse_expression(self.tokens, where.start, where.stop)
        return None

    def _object(
        self, expression: syntax.Expression | None, what: str, escaping: Escaping = Escaping.NOWHERE
    ) -> Members:
        value = self.values.lower(expression, escaping=escaping) if expression else None
        if isinstance(value, Members):
            return value
        if expression:
            problem = f"{what} must be an object literal"
            self.context.diagnostics.append(
                Diagnostic("literal-required", problem, expression.span, "Write { … } in place.")
            )
        return Members()

    def _argument(self, decorator: range) -> syntax.Expression | None:
        call = self._parse(decorator)
        return call.arguments[0] if isinstance(call, syntax.Invocation) and call.arguments else None

    def _flow_options(self) -> dict[str, Any]:
        argument = self._argument(self.flow_class.decorators["Flow"])
        if isinstance(argument, syntax.String):
            return {"name": argument.value}
        options = known_options(
            self._object(argument, "@Flow's argument"), ("name", "description", "workflowId"), self.context
        )
        for key in [key for key, value in options.items() if not isinstance(value, str)]:
            problem = f"the {key} must be a string literal"
            self.context.diagnostics.append(Diagnostic("literal-required", problem, span_of(key), "Put it in quotes."))
            del options[key]
        return options

    def _documentation(self) -> str | None:
        above = [*jsdoc_texts(self.tokens.gap_before(self.tokens[self.flow_class.start].start))]
        return above[-1] if above else next(jsdoc_texts(self.tokens.gap_before(self.tokens[0].start)), None)

    def _read_declarations(self) -> dict[str, Members]:
        tokens, declared = self.tokens, {}
        for member in self.members:
            if member.value and (name := tokens[member.name].text) in constructor.CLASS_FIELDS:
                declared[name] = self._object(self._parse(member.value), name)
        method = next((each for each in self.members if tokens[each.name].text == "constructor"), None)
        for statement in statements_of(tokens, method.body) if method and method.body else ():
            assert method is not None
            match [token.text for token in tokens[statement.start : statement.start + 6]]:
                case [method.parameter, ".", "flow", ".", key, "="] if key in constructor.FLOW_KEYS:
                    declared[key] = self._object(self._parse(statement[6:]), f"ctx.flow.{key}")
                case [method.parameter, ".", "flow", ".", key, "="]:
                    span, hint = tokens.span(statement[4]), choices(key, constructor.FLOW_KEYS)
                    self.context.warn("unknown-option", f"there is no ctx.flow.{key}, so it is left out", span, hint)
                case _:
                    self._ignore(statement, "A constructor holds only ctx.flow.<key> = { … }.")
        return declared

    def _ignore(self, statement: range, hint: str) -> None:
        self.context.warn(
            "ignored-code", "this statement has no effect", self.tokens.span(statement[0], statement[-1]), hint
        )

    def _triggers(self) -> Members:
        found = [(member, name) for member in self.members for name in member.decorators if name in TRIGGER_DECORATORS]
        for member, name in found[1:]:
            span = self.tokens.span(member.decorators[name].start)
            self.context.warn("ignored-code", "only the first trigger counts", span, "Remove one.")
        if not found and "triggers" in self.declared.get("patch", {}):
            return Members()
        if not found:
            return self.report_missing("trigger", "@HttpTrigger() trigger(ctx: FlowContext) {}", TRIGGER_DECORATORS)
        with self.context.reporting():
            return self._trigger(*found[0])
        return Members()

    def _returned_objects(self, method: Member) -> Iterator[syntax.Expression]:
        hint = "A trigger method only returns its options, as an object literal."
        if method.value and any(self.tokens[index].text == "=>" for index in method.value):
            self._ignore(method.value, hint)
        for statement in statements_of(self.tokens, method.body) if method.body else ():
            if self.tokens[statement.start].text != "return":
                self._ignore(statement, hint)
            elif len(statement) > 1 and (returned := self._parse(statement[1:])):
                if isinstance(syntax.ungrouped(returned), syntax.Object):
                    yield returned
                elif returned.span.text not in ("null", "undefined"):
                    self._ignore(statement, hint)

    def _trigger(self, member: Member, decorator_name: str) -> Members:
        tokens, decorator = self.tokens, TRIGGER_DECORATORS[decorator_name]
        escaping = Escaping.KEYS if decorator.options else Escaping.NOWHERE
        options: dict[str, Any] = {
            **self._object(self._argument(member.decorators[decorator_name]), "the trigger's options", escaping)
        }
        for returned in self._returned_objects(member):
            options |= self._object(returned, "the trigger's options", escaping)
        if decorator.options:
            options = known_options(options, decorator.options + SHARED_OPTIONS, self.context)
        span = tokens.span(member.start, tokens.after(member.body) - 1 if member.body else member.name)
        given = Given(options, span, self.context)
        trigger = Members(decorator.build(given) | given.pick(*SHARED_OPTIONS), span)
        tags = Tags(tokens.gap_before(span.start), self.context.diagnostics)
        if not tags.spans:  # they may stand below the decorator as well
            below = Tags(
                tokens.gap_before(tokens[member.decorators[decorator_name].stop].start), self.context.diagnostics
            )
            tags = below if below.spans else tags
        annotate(trigger, tags, self.context)
        name = tags.get("trigger") or Text(
            decorator.default_name or options["operation"], span._replace(end=span.start)
        )
        return Members({name: trigger}, span)
