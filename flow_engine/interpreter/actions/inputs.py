"""Reading an action's evaluated inputs. A wrong one is blamed on the expression that gave it."""

from __future__ import annotations

from dsl.durations import seconds_in
from dsl.model import member
from flow_engine.journal.errors import ActionError
from flow_engine.journal.moment import Moment
from flow_engine.values import Value, describe


def given(moment: Moment, name: str, *within: str) -> Value:
    inputs = moment.record.inputs
    value = inputs[name] if type(inputs) is dict and name in inputs else member(inputs, name)
    return member(value, *within) if within else value


def wrong_input(moment: Moment, name: str, wanted: str, code: str = "BadRequest") -> ActionError:
    action = moment.record.action
    message = f"The '{name}' of {action.name} must be {wanted}, but it is {describe(given(moment, name))}."
    return ActionError(message, code, node=action.input(name))


def given_text(moment: Moment, name: str) -> str:
    value = given(moment, name)
    if type(value) is not str:
        raise wrong_input(moment, name, "a string")
    return value


def seconds_of(duration: Value) -> float:
    if (seconds := seconds_in(duration)) is None:
        raise ActionError(f"A duration is written like PT30S or P1D, but this one is {describe(duration)}.")
    return seconds


def given_array(moment: Moment, name: str) -> list[Value]:
    value = given(moment, name)
    if type(value) is not list:
        raise wrong_input(moment, name, "an array")
    return value
