"""What a user may write as a mock, read into something that picks the answer to each execution.

The forms nest: a case of `$match` may hold `$each`, whose answers may be `$attempts`, whose answers may be `$fail`.
"""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from dsl.action_types import WORKFLOW
from dsl.model import Action, member
from flow_base.errors import UsageError
from flow_base.jsonc import json_default, parse_json
from flow_base.suggest import did_you_mean
from flow_engine.journal.records import ABSENT, AnsweredBy
from flow_engine.outside.regexes import is_found
from flow_engine.port.messages import Mock, NoReplyError, Reply
from flow_engine.port.statuses import status_number
from flow_engine.values import Value, equal, find_key, to_json, to_text


class Attempts(NamedTuple):
    """Replies as a service gives them, which the action's own policy then retries, polls or pages."""

    outcomes: list[Reply | NoReplyError]


Answer: TypeAlias = Mock | Attempts
Picker: TypeAlias = Callable[[Value], Answer | None]  # from an execution's inputs; None if no case fits them

_ONLY_IN_TESTS = ("$length", "$exactly", "$anyOrder")  # other keys with a $ may be real, as `$filter` is
_MATCH_HINT = 'Write {"$match": [{"when": {"id": 7}, "then": {"body": {}}}, {"then": {"statusCode": 404}}]}.'


def read_mock(name: str, mock: Value, action: Action) -> Picker:
    return _Reader(name, action).picker(mock)


class _Reader:
    def __init__(self, name: str, action: Action) -> None:
        self._name = name
        self._action = action

    def picker(self, mock: Value) -> Picker:
        if callable(mock):
            return lambda inputs: self._ask(mock, inputs)
        if _has(mock, "$match"):
            return self._by_inputs(mock["$match"])
        if _has(mock, "$each"):
            return self._in_turn([self._answer(each) for each in self._listed(mock, "$each")])
        answer = self._answer(mock)
        return lambda inputs: answer

    def _ask(self, function: Callable[[Value], Value], inputs: Value) -> Answer:
        """The engine shares its values, so a function gets a copy and its result is copied too."""
        result = function(None if inputs is ABSENT else copy.deepcopy(inputs))
        try:
            return self._answer(parse_json(json.dumps(result, default=json_default), self._name))
        except (TypeError, ValueError, RecursionError) as error:
            raise self._error(f"its result is not JSON: {error}", "Return the action's outputs as a dict.") from None

    def _by_inputs(self, cases: Value) -> Picker:
        if not (isinstance(cases, list) and cases and all(map(_is_case, cases))):
            raise self._error("$match must be a list of cases, each with `then` and perhaps `when`", _MATCH_HINT)
        for case in cases:
            self._check_when(case.get("when"))
        pickers = [(case.get("when", ABSENT), self.picker(case["then"])) for case in cases]
        return lambda inputs: next(
            (pick(inputs) for when, pick in pickers if when is ABSENT or fits(inputs, when)), None
        )

    def _check_when(self, pattern: Value) -> None:
        """A pattern that could never fit would pass every call on to the next case, unnoticed."""
        for key, part in pattern.items() if isinstance(pattern, dict) else ():
            if key in _ONLY_IN_TESTS:
                raise self._error(f"{key} cannot stand in `when`", "Use a value, $contains or $matches.")
            if key == "$matches":
                try:
                    re.compile(part)
                except (re.error, TypeError, OverflowError, RecursionError) as error:
                    raise self._error(f"$matches takes a regular expression: {error}", "Or use $contains.") from None
            self._check_when(part)

    def _in_turn(self, answers: list[Answer]) -> Picker:
        remaining = iter(answers)
        return lambda inputs: next(remaining, answers[-1])

    def _answer(self, answer: Value) -> Answer:
        if _has(answer, "$match"):
            raise self._error("$match cannot stand here", "Put $match outermost, with the other forms in its cases.")
        if _has(answer, "$attempts"):
            if not self._action.type.is_call or self._action.type is WORKFLOW:
                raise self._error("only an Http or connector action has $attempts", "Use $each for its executions.")
            return Attempts([self._attempt(each) for each in self._listed(answer, "$attempts")])
        if _has(answer, "$fail"):
            error = self._failure(answer)
            return Mock(AnsweredBy.MOCK, error=error, timed_out=str(error.get("status")).lower() == "timedout")
        if isinstance(answer, dict) and len(answer) == 1:
            [(key, part)] = answer.items()
            if key.startswith("$") and isinstance(part, list) and (near := did_you_mean(key, ("$match", "$attempts"))):
                raise self._error(f"there is no form {key}", near)
        return Mock(AnsweredBy.MOCK, answer)

    def _attempt(self, answer: Value) -> Reply | NoReplyError:
        if _has(answer, "$fail"):
            error = self._failure(answer)
            message = str(error.get("message") or "The attempt was made to fail.")
            return NoReplyError(str(error.get("code") or "ActionFailed"), message, transient=True)
        status, headers = status_number(member(answer, "statusCode") or 200), member(answer, "headers") or {}
        is_reply = isinstance(answer, dict) and {key.lower() for key in answer} <= {"statuscode", "headers", "body"}
        if not is_reply or status is None or not isinstance(headers, dict):
            hint = 'Write {"$attempts": [{"statusCode": 503}, {"statusCode": 200, "body": {}}]}.'
            raise self._error("each of $attempts is a $fail, or has only statusCode, headers and body", hint)
        return Reply(status, {name: to_text(value) for name, value in headers.items()}, member(answer, "body"))

    def _failure(self, answer: dict[str, Value]) -> dict[str, Value]:
        error = {"message": answer["$fail"]} if isinstance(answer["$fail"], str) else answer["$fail"]
        if not isinstance(error, dict):
            raise self._error("$fail must be an error", 'Write {"$fail": {"code": "Unavailable", "message": "…"}}.')
        return error

    def _listed(self, mock: dict[str, Value], form: str) -> list[Value]:
        answers = mock[form]
        if not (isinstance(answers, list) and answers):
            raise self._error(f"{form} must be a list of answers", f'Write {{"{form}": [first, second]}}.')
        return answers

    def _error(self, problem: str, hint: str) -> UsageError:
        return UsageError(f"the mock of {self._name}: {problem}", hint)


def fits(value: Value, pattern: Value) -> bool:
    """An object fits if the members that the pattern names do. Anything else must be equal."""
    if _has(pattern, "$contains"):
        piece = pattern["$contains"]
        if type(value) is list:
            return any(fits(item, piece) for item in value)
        return value is not ABSENT and to_text(piece) in (value if type(value) is str else to_json(value))
    if _has(pattern, "$matches"):
        return type(value) is str and is_found(pattern["$matches"], value)
    if isinstance(pattern, dict):
        return type(value) is dict and all(fits(_part(value, name), part) for name, part in pattern.items())
    if {type(value), type(pattern)} == {int, str}:  # an id is sent as either
        return str(value) == str(pattern)
    return equal(value, pattern)


def _part(members: dict[str, Value], name: str) -> Value:
    """A connector's `parameters` may be named as if they stood at the top."""
    key = find_key(members, name)
    return member(members, "parameters", name) if key is None else members[key]


def _has(mock: Value, form: str) -> bool:
    return isinstance(mock, dict) and form in mock


def _is_case(case: Value) -> bool:
    return _has(case, "then") and case.keys() <= {"when", "then"}
