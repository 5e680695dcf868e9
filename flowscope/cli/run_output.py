"""Printing a finished run: as JSON, or for a person as a tree of what ran, then what went wrong and what to try."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

import click

from dsl.action_types import COMPOSE, FOREACH, IF, SCOPE, WORKFLOW
from dsl.diagnostics import excerpt
from dsl.model import Action
from flow_base.jsonc import dump_json
from flow_base.strings import cut
from flow_engine.interpreter.run import Run
from flow_engine.journal.records import ABSENT, SKIPPED, SUCCEEDED, AnsweredBy, Frame, Journal, Record
from flow_engine.results.redactor import Redactor, shown_child, shown_outputs, shown_part
from flow_engine.values import Value
from flowscope.cli.terminal import print_error, printable, say_on_stderr, status_colour, status_mark, styled, warn

_DIM = click.style("{}", dim=True)  # styling each line anew would take half the time of printing
_ITERATIONS_SHOWN = 3
_ITEMS_AT_ONCE = 200
_LONG_LIST_DEPTH = 3  # as in an entry's outputs.body.value


def print_json(run: Run) -> None:
    """A piece at a time, so that the whole text is never in memory."""
    from flow_engine.results.trace import result_of

    result = result_of(run)
    trace = result.pop("trace")
    sys.stdout.write(dump_json(result).removesuffix("}") + ', "trace": [')
    for number, entry in enumerate(trace):
        sys.stdout.write(", " if number else "")
        sys.stdout.writelines(_json_pieces(entry))
    print("]}", flush=True)


def _json_pieces(value: Value) -> Iterator[str]:
    if not _has_long_list(value, _LONG_LIST_DEPTH):
        yield dump_json(value)
    elif type(value) is list:
        for start in range(0, len(value), _ITEMS_AT_ONCE):
            yield (", " if start else "[") + dump_json(value[start : start + _ITEMS_AT_ONCE])[1:-1]
        yield "]"
    else:
        for number, (key, item) in enumerate(value.items()):
            yield f"{', ' if number else '{'}{dump_json(key)}: "
            yield from _json_pieces(item)
        yield "}"


def _has_long_list(value: Value, depth: int) -> bool:
    if type(value) is dict:
        return depth > 0 and any(_has_long_list(item, depth - 1) for item in value.values())
    return type(value) is list and len(value) > _ITEMS_AT_ONCE


def print_tree(run: Run, verbose: bool) -> None:
    root, steps = run.root, len(run.journal.steps)
    lines = [styled(run.flow.name, bold=True), *_Tree(run, verbose).block(root.frame, None, "")]
    status = styled(root.status, fg=status_colour(root.status), bold=True)
    lines += ["", f"{status} after {steps:,} action{'s' * (steps != 1)}"]
    if root.response and root.responded:
        body = Redactor.of(run.journal).summary(shown_outputs(root.response), 2000 if verbose else 300)
        lines.append(printable(f"Response {root.responded.status}: {body}"))
    if run.journal.tables:
        from flow_engine.results.tables import table_lines

        lines += map(printable, table_lines(run.journal, verbose))
    if root.cause and not run.refusal:
        lines += ["", *_failure(root.cause)]
    elif run.journal.failures:
        lines += _handled(run.journal)
    if run.past:
        from flow_engine.results.replaying import replay_lines

        lines += ["", *map(printable, replay_lines(run))]
    click.echo("\n".join(lines))


def print_notes(run: Run) -> None:
    """Warnings, and why the run was cut short. They go to stderr, whatever form the result takes."""
    redactor = Redactor.of(run.journal)
    for warning in run.journal.warnings.values():
        warn(redactor.text(f"{warning.span}: {warning.message} [{warning.code}]"))
    if run.refusal:
        print_error(redactor.text(str(run.refusal)))
    if run.stopped:
        from flow_engine.results.explain.stops import explain_stop

        say_on_stderr("\n".join(explain_stop(run.stopped)))


def _failure(cause: Record) -> Iterator[str]:
    from flow_engine.results.explain.causes import failures_leading_to
    from flow_engine.results.explain.why import why_root
    from flow_engine.results.explain.wording import evidence, headline, related

    record, why = failures_leading_to(cause)[0], why_root(cause)
    failure, error = why["failure"], record.failure
    span = error.node.span if error and error.node else record.action.span
    yield styled(f"{span}: {headline(failure) if error else why['summary']}", fg="red", bold=True)
    yield printable(f"  {failure['message']} [{failure['code']}]")
    source, _, underline = printable(Redactor.at(record).text(excerpt(span))).partition("\n")
    yield f"{source}\n{underline.replace('^', styled('^', fg='red'))}"
    yield from map(printable, [*evidence(why), *related(why)])


def _handled(journal: Journal) -> Iterator[str]:
    from flow_engine.results.explain.handled import describe_handled
    from flow_engine.results.explain.wording import headline

    for failure in describe_handled(journal):
        times = f" ({failure['count']:,} times)" if failure["count"] > 1 else ""
        place = f"{failure['file']}:{failure['line']}"
        yield printable(f"Handled: {headline(failure)}{times} {cut(failure['message'], 200)}  ({place})")


def _records_by_owner(frame: Frame) -> dict[Action | None, list[Record]]:
    records = defaultdict(list)
    for action, record in frame.results.items():
        records[action.parent.owner].append(record)
    return records


def _source_of(record: Record) -> str:
    is_plain = record.answered_by in (None, AnsweredBy.NETWORK, AnsweredBy.LOCAL)
    return "" if is_plain else f" ({record.answered_by})"


class _Tree:
    def __init__(self, run: Run, verbose: bool) -> None:
        self._redactor = Redactor.of(run.journal)
        self._verbose = verbose
        self._records_by_owner = cache(_records_by_owner)

    def block(self, frame: Frame, owner: Action | None, indent: str) -> Iterator[str]:
        for record in self._records_by_owner(frame)[owner]:
            mark = status_mark(record.status)
            name, detail = printable(record.action.name), printable(self._detail(record))
            if not record.failed:
                detail = (detail + _source_of(record)).strip()
                detail = detail and _DIM.format(detail)
            if record.status == SKIPPED:
                name = _DIM.format(name)
            yield f"{indent}{mark} {name}  {detail}" if detail else f"{indent}{mark} {name}"
            if record.inner:
                yield from self._inner(record, record.inner, indent + "  ")
            elif record.action.blocks and (record.status != SKIPPED or self._verbose):
                yield from self.block(frame, record.action, indent + "  ")

    def _inner(self, record: Record, frames: list[Frame], indent: str) -> Iterator[str]:
        if record.action.type is WORKFLOW:
            if child := shown_child(record):
                yield from self.block(child, None, indent)
            return
        shown = frames
        if not self._verbose and len(frames) > _ITERATIONS_SHOWN:
            shown = [frame for frame in frames if frame.status != SUCCEEDED][:_ITERATIONS_SHOWN] or frames[:1]
        for frame in shown:
            item = self._summary(shown_part(record, "inputs", frame.item)) if record.action.type is FOREACH else ""
            yield indent + styled(f"#{frame.index + 1} {item}", dim=True)
            yield from self.block(frame, record.action, indent + "  ")
        if len(shown) < len(frames):
            yield indent + styled(f"… {len(frames) - len(shown):,} more; --verbose shows them", dim=True)

    def _detail(self, record: Record) -> str:
        if record.status == SKIPPED:
            return "skipped"
        if record.inner and record.action.type is not WORKFLOW:
            counts = Counter(frame.status.lower() for frame in record.inner)
            return "iterations: " + ", ".join(f"{count:,} {status}" for status, count in counts.items())
        if record.failure:
            message = self._redactor.text(record.failure.message).partition("\n")[0]
            if record.cause and record.action.blocks:
                return ""
            return message[:2000] if self._verbose else cut(message, 100)
        outputs = shown_outputs(record)
        if outputs is ABSENT or record.action.type is SCOPE:
            return ""
        if record.action.type is IF and record.detail is not None:
            return str(record.detail).lower()
        if record.action.type is not COMPOSE and isinstance(outputs, dict) and outputs.keys() & {"body", "statusCode"}:
            body = self._summary(outputs["body"]) if "body" in outputs else ""
            return f"{outputs.get('statusCode', '')} {body}"
        return self._summary(outputs)

    def _summary(self, value: object) -> str:
        return self._redactor.summary(value, 2000 if self._verbose else 60)
