"""Compiling a tree to a closure. A closure takes a `Moment` and gives a value or raises `EvaluationError`.

A mistake that the cloud finds only when it runs the expression (an unknown function, say) compiles to a closure
that raises, so it does no harm in a branch that is not taken.
"""

from __future__ import annotations

from dsl.expression.nodes import ArrayOf, Call, Interpolation, Invalid, Literal, Node, ObjectOf, Select
from dsl.located import plain
from flow_engine.expressions.function_calls import compile_call, misuse_of
from flow_engine.journal.errors import ActionError, EvaluationError
from flow_engine.journal.moment import Evaluator, Moment
from flow_engine.values import MalformedContentError, Value, join_texts, to_text
from flow_engine.values.selection import MissingError, UnselectableError, locate


def evaluate(node: Node, moment: Moment) -> Value:
    return compile_node(node)(moment)


def evaluate_or_none(node: Node, moment: Moment) -> Value:
    """For looking into a run, where an expression that fails is no error."""
    try:
        return evaluate(node, moment)
    except ActionError:
        return None


def compile_node(node: Node) -> Evaluator:
    match node:
        case Literal():
            return _constant(str(node.value) if isinstance(node.value, str) else node.value)
        case Call():
            return _failing(misuse, node) if (misuse := misuse_of(node)) else compile_call(node, compile_node)
        case Select():
            return _compile_select(node)
        case Interpolation():
            return _compile_interpolation(node)
        case ObjectOf():
            return _compile_object(node)
        case ArrayOf():
            return _compile_array(node)
        case Invalid():
            return _failing(f"The expression does not parse: {node.problem}. {node.hint}", node)


def _constant(value: Value) -> Evaluator:
    return lambda moment: value


def _compile_array(node: ArrayOf) -> Evaluator:
    items = [compile_node(item) for item in node.items]
    return lambda moment: [item(moment) for item in items]


def _failing(message: str, node: Node) -> Evaluator:
    def fail(moment: Moment) -> Value:
        raise EvaluationError(message, node)

    return fail


def _compile_object(node: ObjectOf) -> Evaluator:
    literals = [(key, value) for key, value in node.members if type(key) is Literal and type(value) is Literal]
    if len(literals) == len(node.members):
        constant = {str(key.value): plain(value.value) for key, value in literals}
        return _constant(constant)  # or the journal would keep a copy for each iteration of a loop
    members = [(key, compile_node(value)) for key, value in node.members]
    named = [(str(key.value), value) for key, value in members if isinstance(key, Literal)]

    def build(moment: Moment) -> Value:
        built = {}
        for name, value in named:  # a comprehension would cost a second call, for each row of a Select
            built[name] = value(moment)
        return built

    if len(named) == len(node.members):
        return build
    computed = [(compile_node(key), value) for key, value in members]
    return lambda moment: {to_text(key(moment)): value(moment) for key, value in computed}


def _compile_interpolation(node: Interpolation) -> Evaluator:
    parts = [compile_node(Literal(part) if isinstance(part, str) else part) for part in node.parts]

    def interpolate(moment: Moment) -> Value:
        try:
            return join_texts([part(moment) for part in parts])
        except MalformedContentError as error:
            raise EvaluationError(f"To be put into text, {error.problem}.", node) from None

    return interpolate


def _compile_select(node: Select) -> Evaluator:
    target_of = compile_node(node.target)
    if not (type(node.key) is Literal and isinstance(node.key.value, str)):
        key_of = compile_node(node.key)
        return lambda moment: _select(node, target_of(moment), key_of(moment))
    name = str(node.key.value)

    def select_by_name(moment: Moment) -> Value:
        target = target_of(moment)
        return target[name] if type(target) is dict and name in target else _select(node, target, name)

    # A field of the current row or item is what loops read most, so those two skip the call of their target.
    match node.target:
        case Call(name="item", arguments=[]):
            return _compile_row_field(name, select_by_name)
        case Call(name="items", arguments=[Literal(value=loop_name)]):
            return _compile_item_field(name, plain(loop_name), select_by_name)
    return select_by_name


def _compile_row_field(name: str, otherwise: Evaluator) -> Evaluator:
    def select_from_row(moment: Moment) -> Value:
        row = moment.row  # null outside Select, Query and Table
        return row[name] if type(row) is dict and name in row else otherwise(moment)

    return select_from_row


def _compile_item_field(name: str, loop_name: Value, otherwise: Evaluator) -> Evaluator:
    def select_from_item(moment: Moment) -> Value:
        item, loop = moment.frame.item, moment.frame.opener  # only a Foreach has an object as its item
        if type(item) is dict and name in item and loop and loop.action.name == loop_name and not loop.volatile:
            return item[name]
        return otherwise(moment)

    return select_from_item


def _select(node: Select, target: Value, key: Value) -> Value:
    try:
        return locate(target, key)[0]
    except MissingError as missing:
        if node.safe:
            return None
        raise EvaluationError(str(missing), node) from None
    except UnselectableError as error:
        raise EvaluationError(str(error), node, node.target) from None
