"""Outcomes and coverage as lines for a person."""

from __future__ import annotations

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from dsl.source import Span
from flow_base.strings import counted
from flow_engine.results.explain.wording import evidence
from flow_engine.testing.cases import Case
from flow_engine.testing.coverage import PLURALS, Coverage, Part
from flow_engine.testing.unmet import Unmet
from flowscope.testing.running import Outcome

_MOST_MISSED = 30


def outcome_lines(outcome: Outcome) -> Iterator[str]:
    """Why the case did not pass."""
    for problem in outcome.problems:
        yield from problem.render().split("\n")
    for failure in outcome.failures:
        yield from failure_lines(outcome.case, failure)
    if outcome.failures:
        yield f"To debug it: {debug_command(outcome.case)}"


def failure_lines(case: Case, failure: Unmet) -> Iterator[str]:
    place = place_in_case(case, failure)
    yield f"{place.source.name}:{place.line}: {failure.message}"
    if failure.expected is not None:
        yield f"  expected: {failure.expected}"
    if failure.actual is not None:
        yield f"  actual:   {failure.actual}"
    why = failure.why or {"chain": []}
    cause = why.get("failure")
    said = f"{cause['message']} [{cause['code']}]" if cause else why.get("summary")
    if failure.span:
        yield f"  at {failure.span.source.name}:{failure.span.line}" + (f": {said}" if said else "")
    file = {"file": failure.span.source.name} if failure.span else {}
    yield from evidence(why if cause else {"warning": file, **why})
    if failure.hint:
        yield f"  hint: {failure.hint}"


def place_in_case(case: Case, failure: Unmet) -> Span:
    return case.suite.span((*case.keys, "expect", *failure.keys)) if failure.keys else case.span


def debug_command(case: Case) -> str:
    return f"flowscope debug {_quoted(str(case.suite.path))} --case {_quoted(case.name)}"


def _quoted(word: str) -> str:
    """Double quotes work in every shell, around text that has none of their special characters."""
    if re.fullmatch(r"[\w./:-]+", word):
        return word
    if os.name != "nt":
        return shlex.quote(word) if re.search(r'["$`!\\]', word) else f'"{word}"'
    return "'" + word.replace("'", "''") + "'" if re.search('["$`%“”„]', word) else f'"{word}"'  # for PowerShell


def summary(outcomes: Sequence[Outcome], unreadable: int, seconds: float) -> str:
    counts = Counter(outcome.verdict for outcome in outcomes)
    words = {"passed": "passed", "failed": "failed", "error": "could not run", "skipped": "skipped"}
    parts = [f"{counts[verdict]} {word}" for verdict, word in words.items() if counts[verdict]]  # type: ignore[index]
    if unreadable:
        parts.append(f"{counted(unreadable, 'file')} could not be read")
    return f"{', '.join(parts)} in {seconds:.2f} s"


def coverage_lines(coverage: Coverage) -> Iterator[str]:
    for flow, hits in coverage.by_flow().items():
        tallies = {plural: coverage.tally(kind, flow) for kind, plural in PLURALS.items()}
        figures = [f"{plural} {tally.covered}/{tally.total}" for plural, tally in tallies.items() if tally.total]
        yield f"{flow[1]}: {coverage.tally(None, flow).percent:g}%  {', '.join(figures)}"
        missed = [part for part, count in hits.items() if not count and _is_worth_listing(part, hits)]
        missed.sort(key=_line_of)
        for part in missed[:_MOST_MISSED]:
            yield f"  {part.file}:{_line_of(part)}: never ran: {part}"
        if len(missed) > _MOST_MISSED:
            yield f"  … and {len(missed) - _MOST_MISSED} more; --json and --report list them all"
    whole = coverage.tally()
    yield f"Coverage: {whole.percent:g}% ({whole.covered} of {whole.total})"


def _line_of(part: Part) -> int:
    return part.branch_line or part.line


def _is_worth_listing(part: Part, hits: dict[Part, int]) -> bool:
    """Of an action that never ran, it goes without saying that its branches did not."""
    if part.kind == "action":
        return part._replace(kind="handler") not in hits
    return part.kind == "handler" or bool(hits[part._replace(kind="action", branch="", branch_line=0)])
