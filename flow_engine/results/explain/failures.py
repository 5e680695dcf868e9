"""A failure's innermost cause: the action, the iteration, the sub-expression and its operands."""

from __future__ import annotations

import re

from dsl.action_types import EXPRESSION, PARSE_JSON
from dsl.expression.nodes import ArrayOf, Call, Interpolation, Literal, Node, ObjectOf, Select, children, walk
from dsl.expression.printer import format_expression
from dsl.functions import has_trait
from flow_base.result_json import OperandJson, ProblemJson
from flow_engine.expressions.evaluation import evaluate
from flow_engine.interpreter.actions.data import EXPRESSION_KINDS
from flow_engine.journal.errors import ActionError
from flow_engine.journal.moment import Moment
from flow_engine.journal.records import Record
from flow_engine.results.places import describe_problem
from flow_engine.results.redactor import Redactor, is_hidden, shown_part, shown_result
from flow_engine.values import Value, to_text

_LONGEST_EXPRESSION = 200
_LONGEST_MESSAGE = 600
_LONGEST_VALUE = 120
_MOST_OPERANDS = 5
_MOST_SCHEMA_ERRORS = 10
_JSON_OBJECT = re.compile(r'("\w+"\s*:\s*)?\{')  # a member's span begins at its key


def innermost(record: Record) -> Record:
    while record.cause:
        record = record.cause
    return record


def describe_failure(record: Record) -> ProblemJson:
    record = innermost(record)
    error, redactor = record.failure, Redactor.at(record)
    if error is None:  # a Terminate that nothing else led to
        asked = record.frame.instance.error or {}
        code, message = to_text(asked.get("code")) or "Terminated", to_text(asked.get("message")) or "It ended the run."
    else:
        code, message = error.error_code, error.message
    span = error.node.span if error and error.node else record.action.span
    described = describe_problem(code, redactor.text(message, _LONGEST_MESSAGE), span, record)
    if record.frame.instance.caller:
        described["flow"] = record.frame.instance.flow.name
    if error and error.node and error.moment:
        add_expression(described, as_written(error.node, record), error.moment)
    if len(errors := schema_errors(record)) > 1 and not is_hidden(record, "outputs"):
        listed = errors[:_MOST_SCHEMA_ERRORS]
        lines = [f"{each['path'] or 'the top'}: {each['message']}" for each in listed]
        described["schemaErrors"] = [redactor.text(line, _LONGEST_VALUE) for line in lines]
        if len(errors) > len(listed):
            described["schemaErrorsLeftOut"] = len(errors) - len(listed)
    return redactor.report(described)


def schema_errors(record: Record) -> list[dict[str, Value]]:
    """All that a Parse JSON found wrong with its content."""
    is_own_verdict = record.action.type is PARSE_JSON and record.code == "ValidationFailed" and not record.answered_by
    return list(record.outputs["errors"]) if is_own_verdict and type(record.outputs) is dict else []


def as_written(node: Node, record: Record) -> Node:
    """An Expression action calls a function with its evaluated inputs. This puts the inputs' expressions back."""
    action = record.action
    if action.type is not EXPRESSION or not isinstance(node, Call) or node.span != action.span:
        return node
    names = next((names for function, names in EXPRESSION_KINDS.values() if function == node.name), None)
    if names is None or not all(isinstance(argument, Literal) for argument in node.arguments):
        return node
    return Call(node.name, [action.input(name) for name in names[: len(node.arguments)]], node.span)


def add_expression(problem: ProblemJson, node: Node, moment: Moment) -> None:
    problem["expression"], problem["operands"] = spelling(node, moment), describe_operands(node, moment)
    if moment.row_index >= 0:
        problem["row"] = {"index": moment.row_index, "item": shown_part_of(moment.record, "inputs", moment.row)}


def describe_operands(node: Node, moment: Moment) -> list[OperandJson]:
    """A constant is left out, since its value would only repeat its spelling."""
    operands = [each for each in operands_of(node) if not _is_constant(each)][:_MOST_OPERANDS]
    return [{"expression": spelling(each, moment), "value": shown_value(each, moment)} for each in operands]


def _is_constant(node: Node) -> bool:
    return not any(isinstance(part, Call) for part in walk(node))


def tests_in(node: Node) -> list[Node]:
    """What and(), or() and not() combine."""
    if isinstance(node, Call) and has_trait(node.name, "logical"):
        return [test for argument in node.arguments for test in tests_in(argument)]
    return [node]


def operands_of(node: Node) -> list[Node]:
    """What an expression works on. A bare reference has no parts worth showing, so it is its own operand."""
    operands: list[Node] = []
    for test in tests_in(node):
        parts = children(test) if isinstance(test, Call | Select | Interpolation) else []
        operands += [part for part in parts if not isinstance(part, Literal)] or [test]
    return operands


def spelling(node: Node, moment: Moment) -> str:
    """The expression as its author wrote it, if that can be cut out of the file, and otherwise in the @ language."""
    text = node.span.text
    is_whole_action = node.span == moment.record.action.span or len(text) > 4 * _LONGEST_EXPRESSION
    is_json_operator = _JSON_OBJECT.match(text) and not isinstance(node, ObjectOf | ArrayOf)
    if not text or is_whole_action or is_json_operator:
        text = format_expression(node)
    return Redactor.at(moment).text(" ".join(text.split()), _LONGEST_EXPRESSION)


def shown_value(node: Node, moment: Moment) -> str:
    try:
        value = evaluate(node, moment)
    except ActionError:
        return "(fails)"
    return _in_a_line(value, shown_result(node, moment, value), moment)


def shown_part_of(record: Record, side: str, part: Value) -> str:
    return _in_a_line(part, shown_part(record, side, part), record)


def _in_a_line(real: Value, visible: Value, place: Record | Moment) -> str:
    """The mask of a hidden value stands without quotes."""
    return shown(visible, place) if visible is real else str(visible)


def shown(value: Value, place: Record | Moment) -> str:
    return Redactor.at(place).summary(value, _LONGEST_VALUE)
