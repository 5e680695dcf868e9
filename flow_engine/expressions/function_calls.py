"""Compiling a call of a function: how its arguments are evaluated, and which of them is blamed when it fails."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import eq, ge, gt, le, lt

from dsl.expression.nodes import Call, Literal, Node
from dsl.functions import FUNCTIONS, Function
from dsl.located import plain
from flow_base.strings import counted
from flow_base.suggest import did_you_mean
from flow_engine.expressions.comparisons import check_comparison
from flow_engine.expressions.references import REFERENCES, peek_variable
from flow_engine.functions.errors import FunctionError
from flow_engine.functions.registry import implementation
from flow_engine.journal.errors import EvaluationError
from flow_engine.journal.moment import Evaluator, Moment
from flow_engine.values import MalformedContentError, Value, describe

_FAILURES = (FunctionError, MalformedContentError)
_OPERATORS: dict[tuple[str, type], Callable[[Value, Value], bool]] = {
    ("equals", str): eq,
    ("equals", int): eq,
    ("equals", bool): eq,
    ("greater", int): gt,
    ("greaterOrEquals", int): ge,
    ("less", int): lt,
    ("lessOrEquals", int): le,
}


def misuse_of(node: Call) -> str | None:
    """Why this call can never work, if it cannot."""
    function, count = FUNCTIONS.get(node.name.lower()), len(node.arguments)
    if function is None:
        hint = did_you_mean(node.name, [known.name for known in FUNCTIONS.values()]) or ""
        return f"There is no function named '{node.name}'. {hint}".strip()
    if count < function.fewest or (function.most is not None and count > function.most):
        return f"{function.name}() cannot take {counted(count, 'argument')}: it is {function.signature}."
    return None


def compile_call(node: Call, compile_node: Callable[[Node], Evaluator]) -> Evaluator:
    name = node.name.lower()
    function = FUNCTIONS[name]
    if name in REFERENCES:
        return _compile_read(node, function, REFERENCES[name], compile_node)
    arguments = [compile_node(argument) for argument in node.arguments]
    if name in _LOGIC:
        return _LOGIC[name](node, function, arguments)
    if "peeks" in function.traits and isinstance(first := node.arguments[0], Call) and _reads_variable(first):
        # A growing variable need not be copied for a function that keeps no hold on it.
        arguments[0] = _compile_read(first, FUNCTIONS["variables"], peek_variable, compile_node)
    if name in ("contains", "union", "intersection"):
        from flow_engine.expressions.indexing import INDEXED

        return _compile_reference(node, function, partial(INDEXED[name], object()), arguments)  # a place of its own
    apply = implementation(name)
    if "volatile" in function.traits:
        return _compile_draw(node, function, apply, arguments)
    if "respells" in function.traits or "cuts" in function.traits:
        return _compile_respelling(node, function, apply, arguments)
    if len(arguments) == 1:
        return _compile_unary(node, function, apply, *arguments)
    if len(arguments) == 2:
        compile_pair = _compile_comparison if "compares" in function.traits else _compile_binary
        return compile_pair(node, function, apply, *arguments)
    return _compile_application(node, function, apply, arguments)


def _compile_read(
    node: Call, function: Function, read: Callable[..., Value], compile_node: Callable[[Node], Evaluator]
) -> Evaluator:
    if len(node.arguments) == 1 and type(name := node.arguments[0]) is Literal:  # as nearly all are: body('Get')
        return _compile_named_reference(node, function, read, plain(name.value))
    return _compile_reference(node, function, read, [compile_node(argument) for argument in node.arguments])


def _reads_variable(node: Call) -> bool:
    return node.name.lower() == "variables" and len(node.arguments) == 1


def _compile_unary(node: Call, function: Function, apply: Callable[..., Value], argument: Evaluator) -> Evaluator:
    def apply_to_one(moment: Moment) -> Value:
        value = argument(moment)
        try:
            return apply(value)
        except _FAILURES as error:
            raise _blame(error, node, function, [value]) from None

    return apply_to_one


def _compile_binary(
    node: Call, function: Function, apply: Callable[..., Value], first: Evaluator, second: Evaluator
) -> Evaluator:
    def apply_to_two(moment: Moment) -> Value:
        one, other = first(moment), second(moment)
        try:
            return apply(one, other)
        except _FAILURES as error:
            raise _blame(error, node, function, [one, other]) from None

    return apply_to_two


def _compile_application(
    node: Call, function: Function, apply: Callable[..., Value], arguments: list[Evaluator]
) -> Evaluator:
    def apply_to_many(moment: Moment) -> Value:
        values = []
        for argument in arguments:  # a comprehension would cost a second call
            values.append(argument(moment))
        try:
            return apply(*values)
        except _FAILURES as error:
            raise _blame(error, node, function, values) from None

    return apply_to_many


def _compile_reference(
    node: Call, function: Function, read: Callable[..., Value], arguments: list[Evaluator]
) -> Evaluator:
    def refer(moment: Moment) -> Value:
        values = [argument(moment) for argument in arguments] if arguments else []
        try:
            return read(moment, *values)
        except _FAILURES as error:
            raise _blame(error, node, function, values) from None
        except EvaluationError as error:
            error.node = node
            raise

    return refer


def _compile_named_reference(node: Call, function: Function, read: Callable[..., Value], name: Value) -> Evaluator:
    def refer_by_name(moment: Moment) -> Value:
        try:
            return read(moment, name)
        except _FAILURES as error:
            raise _blame(error, node, function, [name]) from None
        except EvaluationError as error:
            error.node = node
            raise

    return refer_by_name


def _compile_draw(node: Call, function: Function, apply: Callable[..., Value], arguments: list[Evaluator]) -> Evaluator:
    return _compile_reference(node, function, lambda moment, *values: moment.draw(node, apply, [*values]), arguments)


def _compile_comparison(
    node: Call, function: Function, compare: Callable[..., Value], left_of: Evaluator, right_of: Evaluator
) -> Evaluator:
    is_equality = function.name == "equals"

    def check(moment: Moment, left: Value, right: Value) -> Value:
        try:
            answer = compare(left, right)
        except FunctionError as error:
            raise _blame(error, node, function, [left, right]) from None
        may_surprise = type(left) is not type(right) if is_equality else type(left) is str
        if may_surprise:
            check_comparison(moment, node, left, right)
        return answer

    # Most conditions compare with a constant of the same type, and there Python's own operator gives the answer.
    written = node.arguments[1]
    constant = plain(written.value) if type(written) is Literal else None
    kind = type(constant)
    operator = _OPERATORS.get((function.name, kind))
    if operator is None:
        return lambda moment: check(moment, left_of(moment), right_of(moment))

    def compare_with_constant(moment: Moment) -> Value:
        left = left_of(moment)
        return operator(left, constant) if type(left) is kind else check(moment, left, constant)

    return compare_with_constant


def _compile_respelling(
    node: Call, function: Function, apply: Callable[..., Value], arguments: list[Evaluator]
) -> Evaluator:
    def respell(moment: Moment) -> Value:
        text = first(moment)
        try:
            result = apply(text)
        except _FAILURES as error:
            raise _blame(error, node, function, [text]) from None
        if moment.frame.instance.journal.secrets.known:
            _learn_respelling(moment, function, text, result)
        return result

    def respell_with_options(moment: Moment) -> Value:
        values = []
        for argument in arguments:
            values.append(argument(moment))
        try:
            result = apply(*values)
        except _FAILURES as error:
            raise _blame(error, node, function, values) from None
        if moment.frame.instance.journal.secrets.known:
            _learn_respelling(moment, function, values[0], result)
        return result

    first = arguments[0]
    return respell if len(arguments) == 1 else respell_with_options


def _learn_respelling(moment: Moment, function: Function, text: Value, result: Value) -> None:
    """What the function made of a secret is a secret too."""
    if type(text) is not str:
        return
    journal = moment.frame.instance.journal
    for secrets in (journal.credentials, journal.secrets):
        if "cuts" in function.traits:
            secrets.add_pieces(result, of=text)
        elif secrets.mask_text(text) != text:
            secrets.add(result["$content"] if type(result) is dict else result)


def _blame(
    error: FunctionError | MalformedContentError, node: Call, function: Function, values: list[Value]
) -> EvaluationError:
    index = error.argument if isinstance(error, FunctionError) else None
    if index is None or index >= len(values):
        return EvaluationError(f"{function.name}(): {error.problem}.", node)
    parameter = function.parameters[min(index, len(function.parameters) - 1)]
    message = f"{function.name}(): argument {index + 1} ({parameter}) {error.problem}"
    return EvaluationError(f"{message}, but it is {describe(values[index])}.", node, node.arguments[index])


def _not_boolean(node: Call, function: Function, index: int, value: Value) -> EvaluationError:
    return _blame(FunctionError("must be a boolean", index), node, function, [value] * (index + 1))


def _compile_if(node: Call, function: Function, arguments: list[Evaluator]) -> Evaluator:
    condition, when_true, when_false = arguments

    def choose(moment: Moment) -> Value:
        answer = condition(moment)
        if type(answer) is not bool:
            raise _not_boolean(node, function, 0, answer)
        return when_true(moment) if answer else when_false(moment)

    return choose


def _compile_not(node: Call, function: Function, arguments: list[Evaluator]) -> Evaluator:
    [condition] = arguments

    def negate(moment: Moment) -> Value:
        answer = condition(moment)
        if type(answer) is not bool:
            raise _not_boolean(node, function, 0, answer)
        return not answer

    return negate


def _compile_junction(node: Call, function: Function, arguments: list[Evaluator]) -> Evaluator:
    decisive, indecisive = function.name == "or", function.name == "and"

    def decide(moment: Moment) -> Value:
        for argument in arguments:
            answer = argument(moment)
            if answer is decisive:
                return answer
            if answer is not indecisive:
                raise _not_boolean(node, function, arguments.index(argument), answer)
        return indecisive

    return decide


def _compile_coalesce(node: Call, function: Function, arguments: list[Evaluator]) -> Evaluator:
    def first_present(moment: Moment) -> Value:
        for argument in arguments:
            if (value := argument(moment)) is not None:
                return value
        return None

    return first_present


# These look at each argument as it comes, and may leave the rest unevaluated.
_LOGIC = {
    "if": _compile_if,
    "not": _compile_not,
    "and": _compile_junction,
    "or": _compile_junction,
    "coalesce": _compile_coalesce,
}
