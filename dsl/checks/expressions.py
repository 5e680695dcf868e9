"""Rules on expressions and conditions: they parse, and call known functions with the right number of arguments."""

from __future__ import annotations

from dsl.action_types import IF, SWITCH, UNTIL
from dsl.checks.reporting import Findings, Rule, is_literal, misspelt, place
from dsl.checks.survey import Survey
from dsl.conditions import operations
from dsl.diagnostics import Diagnostic
from dsl.expression.nodes import Interpolation, Invalid
from dsl.expression.printer import format_expression
from dsl.functions import FUNCTIONS, Function
from dsl.located import span_of
from dsl.source import Span

_EXPRESSION_LENGTH = 8192
# The cloud knows these inside agent loops, which can only be mocked here.
_AGENT_FUNCTIONS = frozenset({"agentparameters", "assistantmessage", "channeltriggerbody"})
_INSTEAD = {
    "abs": "Use max(x, mul(x, -1)).",
    "round": "Use float(formatNumber(x, '0.00')).",
    "floor": "Use int(first(split(string(x), '.'))) for a positive number.",
    "ceil": "Use div(add(a, sub(b, 1)), b) to divide integers and round up.",
    "ge": "Use greaterOrEquals().",
    "le": "Use lessOrEquals().",
    "gt": "Use greater().",
    "lt": "Use less().",
    "eq": "Use equals().",
    "now": "Use utcNow().",
}


def _syntax(survey: Survey) -> Findings:
    for _, _, text, tree in survey.expressions:
        if isinstance(tree, Invalid):
            yield Diagnostic("invalid-expression", tree.problem, tree.span, tree.hint)
        elif len(text) > _EXPRESSION_LENGTH:
            for part in tree.parts if isinstance(tree, Interpolation) else [tree] if text[0] == "@" else []:
                if not isinstance(part, str) and (size := len(format_expression(part))) > _EXPRESSION_LENGTH:
                    problem = f"this expression has {size} characters, and the cloud allows {_EXPRESSION_LENGTH}"
                    yield Diagnostic("expression-too-long", problem, part.span, "Split it over Compose actions.")


def _calls(survey: Survey) -> Findings:
    for name, uses in survey.calls.items():
        for use in uses if name not in _AGENT_FUNCTIONS else ():
            call = use.call
            if found := _call_problem(call.name, len(call.arguments), call.span):
                yield found


def _call_problem(name: str, count: int, span: Span) -> Diagnostic | None:
    function = FUNCTIONS.get(name.lower())
    if function is None:
        instead = _INSTEAD.get(name.lower())
        hint = instead or "The function reference lists all that there are."
        found = Diagnostic("unknown-function", f"there is no function named {name}", span, hint)
        return misspelt(found, name, [] if instead else [known.name for known in FUNCTIONS.values()])
    if count < function.fewest or (function.most is not None and count > function.most):
        problem = f"{function.name} takes {_arity(function)}, but is given {count}"
        return Diagnostic("argument-count", problem, span, f"Write {function.signature}.")
    return None


def _arity(function: Function) -> str:
    fewest, most = function.fewest, function.most
    amount = f"at least {fewest}" if most is None else str(most) if most == fewest else f"{fewest} to {most}"
    return f"{amount} argument{'' if (fewest if most is None else most) == 1 else 's'}"


def _conditions(survey: Survey) -> Findings:
    for action in survey.of_type(IF, UNTIL):
        condition = action.setting("expression")
        if isinstance(condition, str) and is_literal(condition):
            problem = f"the condition of {action.name} is plain text"
            yield Diagnostic("invalid-condition", problem, place(action, "expression"), "Start an expression with @.")
        for operation in operations(condition):
            operator = operation.operator
            span = span_of(operator, action.name_span)
            if operator.lower() == "not" and isinstance(operation.written, str):
                hint = 'Write "@not(…)", or {"not": {"equals": ["@…", true]}}.'
                yield Diagnostic("invalid-condition", "not takes a condition object, and is given text", span, hint)
            elif not operation.is_logical and (found := _call_problem(operator, len(operation.operands), span)):
                yield found


def _switches(survey: Survey) -> Findings:
    for switch in survey.of_type(SWITCH):
        value = switch.setting("expression")
        if value is not None and not (isinstance(value, str) and (value.startswith("@") or "@{" in value)):
            hint = "Switch on something that can vary, such as a variable."
            yield Diagnostic("constant-switch", "a Switch needs an expression", place(switch, "expression"), hint)
        taken: dict[str, str] = {}
        for case in switch.blocks:
            written = case.definition.get("case")
            if case.role == "case" and (first := taken.setdefault(repr(written), case.name)) != case.name:
                span = span_of(written, place(switch, "cases", case.name))
                yield Diagnostic("duplicate-case", f"{first} already matches {written}", span, "Merge the two cases.")


RULES: tuple[Rule, ...] = (_syntax, _calls, _conditions, _switches)
