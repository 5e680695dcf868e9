"""Lowering statements to actions: naming each, and chaining it to the one before.

Names share one flow-wide table, and a block takes its name after its children have taken theirs.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from dsl.expression.nodes import Call, Invalid, Literal, Node
from dsl.located import Members, Text, tree_of
from dsl.model import Binding
from dsl.source import Span
from dsl.typescript import syntax, variables
from dsl.typescript.action_calls import find_method, read_arguments
from dsl.typescript.actions import Given
from dsl.typescript.annotations import annotate
from dsl.typescript.conditions import automatic_name, spell_condition
from dsl.typescript.context import Local, Variable, reference
from dsl.typescript.scanner import Tokens
from dsl.typescript.tags import Tags, stray_tags
from dsl.typescript.unsupported import refusal, unsupported
from dsl.typescript.values import Values, expression_text

UNTIL_LIMIT = {"count": 60, "timeout": "PT1H"}


class Names:
    """Gives each action a name of its own, by numbering those that are taken: `Condition`, `Condition_2`."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._uses: Counter[str] = Counter()

    def first_free(self, wanted: str) -> str:
        name, number = wanted, self._uses.get(wanted, 1)
        while name in self._taken:
            number += 1
            name = f"{wanted}_{number}"
        return name

    def take(self, wanted: Text) -> Text:
        name = self.first_free(wanted)
        self._taken.add(name)
        if name == wanted:
            return wanted
        self._uses[wanted] += 1
        return Text(name, wanted.span)


class Statements:
    def __init__(self, tokens: Tokens, values: Values, loop_names: dict[int, str]) -> None:
        self.tokens, self.values, self.expressions, self.context = tokens, values, values.expressions, values.context
        self.loop_names = loop_names  # by offset; see `renamed_a_loop`
        self.renamed_a_loop = False  # its body has used the wrong name, so all must be lowered again
        self._names = Names()
        self._declared: set[str] = set()
        self._heeded: set[int] = set()  # where each comment starts whose tags were applied
        self._actions = Members()  # of the block being lowered
        self._block_end = 0

    def lower_body(self, body: syntax.Block) -> Members:
        self._hoist(body)
        actions = self._container(body.statements, body.span)
        if not self.tokens.diagnostics:  # else the statement that a tag belongs to may not have parsed
            for tag in stray_tags(self.tokens, body.span, self._heeded):
                hint = "Tags stand in one /** … */ directly before the statement of an action."
                self.context.warn("ignored-code", f"{tag.text} has no effect here", tag, hint)
        return actions

    def _hoist(self, body: syntax.Block) -> None:
        """Variables are flow-wide, so each is known from the start."""
        for statement in _walk(body):
            if isinstance(statement, syntax.Broken):
                self.context.unreadable.update(re.findall(r"[\w$]+", statement.span.text))
            elif isinstance(statement, syntax.Declaration) and statement.keyword != "const":
                original = Tags(self.tokens.gap_before(statement.span.start), []).get("originalName")
                for declarator in statement.declarators:
                    name, value = declarator.name, declarator.value
                    if not (value and _awaited(value)) and name.text not in self.context.variables:
                        variable = self.context.variables[name.text] = Variable(str(original or name.text), "")
                        meaning = reference("variables", variable.name, name.span)
                        self.context.bindings.append(Binding(name.text, meaning, body.span))
                    original = None

    def _container(self, statements: list[syntax.Statement], span: Span, in_case: bool = False) -> Members:
        outer, self._actions = self._actions, Members((), span)
        try:
            self._sequence(statements, span, in_case)
            return self._actions
        finally:
            self._actions = outer

    def _sequence(self, statements: list[syntax.Statement], span: Span, ends_case: bool = False) -> None:
        with self.context.block_scope():
            for statement in statements:
                self._block_end = span.end
                with self.context.reporting():
                    self._statement(statement, ends_case and statement is statements[-1])

    def _statement(self, statement: syntax.Statement, ends_case: bool) -> None:
        tags = self._tags(statement.span, heeded=not _is_alias(statement))
        if not isinstance(statement, syntax.Block) and _is_scope(tags):
            hint = "Put the statement in { … }."
            self.context.warn("ignored-code", "only a block can be a scope", tags.spans["type"], hint)
        try:
            if isinstance(statement, syntax.Block):
                self._block(statement, tags, ends_case)
            elif isinstance(statement, syntax.Jump):
                if not (ends_case and statement.keyword == "break"):
                    raise unsupported(statement.keyword, statement.span)
            elif not isinstance(statement, syntax.Broken):
                _LOWERINGS[type(statement)](self, statement, tags)
        except RecursionError:
            hint = "Split it over several actions."
            raise refusal("too-deep", "this statement is too deeply nested", statement.span, hint) from None

    def _tags(self, span: Span, heeded: bool = True) -> Tags:
        tags = Tags(self.tokens.gap_before(span.start), self.context.diagnostics)
        if tags.comment and heeded:
            self._heeded.add(tags.comment.start)
        return tags

    def _add(self, wanted: Text, keys: dict[str, Any], tags: Tags, span: Span, exact: bool = False) -> Text:
        name = self._names.take(wanted)
        if exact and wanted not in self._actions:
            name = wanted
        elif name != wanted and wanted in wanted.span.text:
            problem = f"the name {wanted} is taken, so this action is called {name}"
            self.context.warn("renamed-action", problem, wanted.span, "Give it a name of its own.")
        previous = next(reversed(self._actions), None)
        chained = {} if previous is None else {str(previous): ["Succeeded"]}
        action = Members(keys, span)
        action.setdefault("runAfter", chained if tags.run_after is None else tags.run_after)
        annotate(action, tags, self.context)
        self._actions[name] = self.context.actions[name] = action
        return name

    def _add_block(self, automatic: str, keys: dict[str, Any], tags: Tags, span: Span) -> Text:
        return self._add(tags.get("action") or _automatic(automatic, span), keys, tags, span)

    def _add_change(self, type_name: str, identifier: str, inputs: Any, tags: Tags, span: Span) -> None:
        self._add_block(
            f"{variables.NAME_PREFIXES[type_name]}_{identifier}", {"type": type_name, "inputs": inputs}, tags, span
        )

    def _evaluation(self, statement: syntax.Evaluation, tags: Tags) -> None:
        expression = syntax.ungrouped(statement.expression)
        if call := _awaited(expression):
            self._action_call(call, tags, statement.span)
        elif change := variables.read_change(expression, tags, self.values):
            self._add_change(change.type, change.identifier.text, change.inputs, tags, statement.span)
        else:
            known = len(self.context.diagnostics)
            self.expressions.whole(expression)
            if all(each.severity != "error" for each in self.context.diagnostics[known:]):
                hint = "Keep the value with const or await ctx.compose('Name', …). An action call needs await."
                raise refusal("unused-expression", "this expression does nothing", expression.span, hint)

    def _action_call(self, call: syntax.Invocation, tags: Tags, span: Span) -> Node:
        """Add the action, and return what its result is read with."""
        method = find_method(call)
        keys: dict[str, Any] = {"type": method.type}
        given = Given({}, call.span, self.context)
        with self.context.reporting():  # an action with a bad argument still exists, for those that refer to it
            read_arguments(method, call, self.values, given.values)
            keys |= method.build(given)
        if "variable" in given.values and "inputs" in keys:
            written = given.values["variable"]
            if written in self.context.variables:
                keys["inputs"]["name"] = Text(self.context.variables[written].name, written.span)
            self._add_change(method.type, written, keys["inputs"], tags, span)
        elif (wanted := given.values.get("name")) is not None:
            name = self._add(Text(wanted, wanted.span), keys, tags, span, exact=method.name == "rawAction")
            return reference("outputs" if method.type in ("Compose", "Http") else "body", name, call.span)
        return Literal(None, call.span)

    def _declaration(self, statement: syntax.Declaration, tags: Tags) -> None:
        combined: list[Members] = []
        for position, declarator in enumerate(statement.declarators):
            name, value = declarator.name, declarator.value
            span = statement.span if len(statement.declarators) == 1 else declarator.span
            own = tags.without("action", "originalName", "description") if position else tags
            visible = Span(span.source, declarator.span.end, self._block_end)
            with self.context.reporting():
                if value and (call := _awaited(value)):
                    self.context.bind(name.text, Local("result", self._action_call(call, own, span)), visible)
                elif statement.keyword == "const":
                    self.context.bind(name.text, self._alias(declarator), visible)
                elif tags.get("combine"):
                    combined.append(self._variable(declarator, own))
                else:
                    inputs = {"variables": [self._variable(declarator, own)]}
                    self._add_change("InitializeVariable", name.text, inputs, own, span)
        if combined:
            first = statement.declarators[0].name.text
            self._add_change("InitializeVariable", first, {"variables": combined}, tags, statement.span)

    def _variable(self, declarator: syntax.Declarator, tags: Tags) -> Members:
        name = declarator.name
        if name.text in self._declared:
            hint = "Variables are flow-wide. Choose another name, or assign without let."
            raise refusal("duplicate-declaration", f"{name.text} is already declared", name.span, hint)
        self._declared.add(name.text)
        return variables.declare(declarator, tags, self.values)

    def _alias(self, declarator: syntax.Declarator) -> Local:
        name, written = declarator.name, declarator.value
        if written is None:
            raise refusal("syntax-error", f"const {name.text} has no value", name.span, "Give it one, or write let.")
        if name.text in self.context.variables:
            raise refusal("duplicate-declaration", f"{name.text} is also a variable", name.span, "Choose another name.")
        written = syntax.ungrouped(written)
        other = self.context.locals.get(written.text) if isinstance(written, syntax.Name) else None
        if other and other.value is not None:
            return other
        if isinstance(written, syntax.Object | syntax.Array):
            value = self.values.lower(written)
            with self.context.reporting():
                return Local("alias", self.expressions.bounded(tree_of(value, written.span), written.span), value)
            return Local("alias", Literal(None, written.span))
        return Local("alias", self.expressions.whole(written))

    def _block(self, block: syntax.Block, tags: Tags, ends_case: bool) -> None:
        if _is_scope(tags):
            self._add_block(
                "Scope", {"type": "Scope", "actions": self._container(block.statements, block.span)}, tags, block.span
            )
            return
        if ignored := next((span for tag, span in tags.spans.items() if tag != "type"), None):
            self.context.warn(
                "ignored-code", "a plain block is no action, so its tags have no effect", ignored, "Add @type scope."
            )
        self._sequence(block.statements, block.span, ends_case)

    def _body(self, statement: syntax.Statement) -> Members:
        return self._container([statement], statement.span)

    def _literal_condition(self, condition: syntax.Expression) -> Any:
        """What `ctx.eval` holds, if it can only be passed on as it is: an object, or text that we cannot parse."""
        if isinstance(condition, syntax.Invocation) and condition.path == ["ctx", "eval"]:
            value = self.values.lower(condition)
            if isinstance(value, dict) or isinstance(tree_of(value), Invalid):
                return value
        return None

    def _branch(self, branch: syntax.Branch, tags: Tags) -> None:
        condition = self._literal_condition(branch.condition)
        if condition is None:
            node = self.expressions.whole(branch.condition)
            condition = spell_condition(node, tags.get("conditionFormat"), self.expressions)
        keys = {"type": "If", "expression": condition, "actions": self._body(branch.then)}
        if branch.otherwise:
            keys["else"] = Members({"actions": self._body(branch.otherwise)}, branch.otherwise.span)
        self._add_block(automatic_name(branch.condition.span.text), keys, tags, branch.span)

    def _for_of(self, loop: syntax.ForOf, tags: Tags) -> None:
        source = self.values.lower(loop.source)
        is_flat_array = isinstance(source, list) and not any(isinstance(item, dict | list) for item in source)
        if is_flat_array and not _is_plain(source):
            source = self.values.as_expression(source, loop.source.span)
        automatic = f"ForEach_{loop.variable.text}"
        expected = self.loop_names.get(loop.span.start) or self._names.first_free(tags.get("action", automatic))
        with self.context.block_scope():
            self.context.bind(
                loop.variable.text, Local("item", reference("items", expected, loop.variable.span)), loop.span
            )
            keys = {"type": "Foreach", "foreach": source, "actions": self._body(loop.body)}
        name = self.loop_names[loop.span.start] = self._add_block(automatic, keys, tags, loop.span)
        self.renamed_a_loop |= name != expected

    def _loop(self, loop: syntax.Loop, tags: Tags) -> None:
        if loop.keyword == "while":
            keyword = loop.span._replace(end=loop.span.start + len("while"))
            problem = "in a flow, the body of while runs once even when the condition is false"
            self.context.warn(
                "while-runs-once", problem, keyword, "Write do { … } while (…), inside an if where needed."
            )
        written = tags.get("limit", UNTIL_LIMIT)
        limit = Members(
            written if isinstance(written, dict) else {"count": written}, tags.spans.get("limit", loop.span)
        )
        limit.setdefault("timeout", UNTIL_LIMIT["timeout"])
        keys = {
            "type": "Until",
            "actions": self._body(loop.body),
            "expression": self._until(loop.condition),
            "limit": limit,
        }
        self._add_block("DoUntil", keys, tags, loop.span)

    def _until(self, condition: syntax.Expression) -> Any:
        match condition:
            case syntax.Unary(operator="!") if (literal := self._literal_condition(condition.operand)) is not None:
                return literal
        match node := self.expressions.whole(condition):
            case Call(name="not", arguments=[until]):
                return expression_text(until, condition.span)
        return expression_text(Call("not", [node], condition.span), condition.span)

    def _switch(self, switch: syntax.Switch, tags: Tags) -> None:
        keys = {"type": "Switch", "expression": self.values.lower(switch.subject), "cases": Members((), switch.span)}
        names = Names()
        for case in switch.cases:
            head = case.span._replace(end=case.value.span.end if case.value else case.span.start + len("default"))
            if case.value and not case.statements and case is not switch.cases[-1]:
                hint = "Repeat the actions in each case, or write break; if it is meant to be empty."
                self.context.warn("no-fall-through", "this case does nothing: a flow does not fall through", head, hint)
            branch = Members({"actions": self._container(case.statements, case.span, in_case=True)}, case.span)
            case_tags = self._tags(case.span)
            with self.context.reporting():
                if case.value:
                    value = self._case_value(case.value)
                    name = names.take(case_tags.get("action") or _automatic(f"Case_{value}", case.span))
                    keys["cases"][name] = Members({"case": value, **branch}, case.span)
                elif keys.setdefault("default", branch) is not branch:
                    raise refusal("syntax-error", "this switch already has a default", head, "Remove one.")
        keys.setdefault("default", {"actions": {}})
        self._add_block("Switch", keys, tags, switch.span)

    def _case_value(self, written: syntax.Expression) -> Any:
        value = self.values.lower(written)
        if isinstance(value, bool):
            return Text(str(value).lower(), written.span)
        if isinstance(value, int | float) or (
            isinstance(value, str) and (isinstance(written, syntax.String) or _is_plain(value))
        ):
            return value
        raise refusal(
            "literal-required", "a case must be a string or a number", written.span, "Use if for anything else."
        )


_LOWERINGS: dict[type, Callable[[Statements, Any, Tags], None]] = {
    syntax.Evaluation: Statements._evaluation,
    syntax.Declaration: Statements._declaration,
    syntax.Branch: Statements._branch,
    syntax.ForOf: Statements._for_of,
    syntax.Loop: Statements._loop,
    syntax.Switch: Statements._switch,
}


def _automatic(name: str, statement: Span) -> Text:
    """A name that is written nowhere stands, with no width, at the start of its statement."""
    return Text(name, Span(statement.source, statement.start, statement.start))


def _is_scope(tags: Tags) -> bool:
    return "type" in tags.values and tags.values["type"].lower() == "scope"


def _awaited(expression: syntax.Expression) -> syntax.Invocation | None:
    expression = syntax.ungrouped(expression)
    if type(expression) is syntax.Unary and expression.operator == "await":
        call = syntax.ungrouped(expression.operand)
        return call if isinstance(call, syntax.Invocation) else None
    return None


def _is_alias(statement: syntax.Statement) -> bool:
    if not isinstance(statement, syntax.Declaration) or statement.keyword != "const":
        return False
    return not any(each.value and _awaited(each.value) for each in statement.declarators)


def _is_plain(value: Any) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, list) else isinstance(tree_of(value), Literal)


def _walk(root: syntax.Statement) -> Iterator[syntax.Statement]:
    pending = [root]
    while pending:
        yield (statement := pending.pop())
        match statement:
            case syntax.Block():
                pending += reversed(statement.statements)
            case syntax.Branch():
                pending += filter(None, (statement.otherwise, statement.then))
            case syntax.ForOf() | syntax.Loop():
                pending.append(statement.body)
            case syntax.Switch():
                pending += reversed([inner for case in statement.cases for inner in case.statements])
