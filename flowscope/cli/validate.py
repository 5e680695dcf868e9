"""`flowscope validate`: what the cloud would refuse, and likely mistakes, for every file in one pass.

A terminal gets the source with each place underlined. A pipe gets what FlowForger's scripts expect: a line for each
issue, or a JSON report when every file is an export.
"""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from dsl.diagnostics import CompileError, Diagnostic, excerpt
from flow_base.config import load_config
from flow_base.errors import FlowscopeError
from flow_base.patterns import expand
from flow_base.strings import counted
from flow_engine.testing import is_test_file
from flowscope.cli.foreign import ignoring_foreign_options
from flowscope.cli.options import PATH

if TYPE_CHECKING:
    from dsl.model import Action, Flow

_PHASE_WORKFLOWS = (".yaml", ".yml")
_ERRORS_THAT_WERE_WARNINGS = ("variable-type",)  # in a release, so scripts pass them to --ignore
_COLOURS = {"error": "red", "warning": "yellow", "info": "blue", "hint": "blue"}


class _Issue(NamedTuple):
    level: str
    code: str
    message: str
    file: str
    line: int
    column: int
    hint: str | None
    extras: dict[str, Any]  # for the JSON report
    excerpt: str = ""


@ignoring_foreign_options
@click.command("validate")
@click.argument("patterns", metavar="FILES...", nargs=-1, required=True, type=PATH)
@click.option("--flow", "name", metavar="NAME", help="Check only this flow of a file that holds several.")
@click.option("--config", type=PATH, help="The settings that a .ff.ts file is compiled with.")
@click.option("--ignore", multiple=True, metavar="CODE[,CODE]", help="Leave out warnings with these codes.")
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@click.option("--json", "as_json", is_flag=True, help="Print {ok, issues}, for programs.")
@click.option("--pretty", is_flag=True, help="Show the source, as on a terminal.")
def command(
    patterns: tuple[Path, ...],
    name: str | None,
    config: Path | None,
    ignore: tuple[str, ...],
    strict: bool,
    as_json: bool,
    pretty: bool,
) -> None:
    """Report what the cloud would refuse, and likely mistakes.

    \b
    Examples:
      flowscope validate Orders.zip
      flowscope validate *.ff.ts --strict
    """
    settings = load_config(config).settings
    ignored = {code.strip() for codes in ignore for code in codes.split(",")}
    files, found = _expanded(patterns)
    found += (issue for file in files for issue in _issues_in(file, name, settings))
    issues = [issue for issue in found if not (issue.code in ignored and _can_be_ignored(issue))]
    ok = not any(issue.level == "error" or (strict and issue.level == "warning") for issue in issues)
    pretty = pretty or sys.stdout.isatty()
    only_exports = not any(file.suffix.lower() in (".ts", *_PHASE_WORKFLOWS) for file in (*patterns, *files))
    if as_json or (only_exports and not pretty):
        click.echo(json.dumps({"ok": ok, "issues": list(map(_as_json, issues))}, indent=2, ensure_ascii=False))
    else:
        click.echo("\n".join([*map(_as_paragraph if pretty else _as_line, issues), _summary(issues)]))
    sys.exit(0 if ok else 1)


def _expanded(patterns: tuple[Path, ...]) -> tuple[list[Path], list[_Issue]]:
    """The files, and an issue for each pattern that matches none."""
    files: list[Path] = []
    issues = []
    for pattern in patterns:
        try:
            files += map(Path, expand(str(pattern)))
        except FlowscopeError as error:
            issues.append(_unreadable(pattern, error))
    return files, issues


def _can_be_ignored(issue: _Issue) -> bool:
    return issue.level != "error" or issue.code in _ERRORS_THAT_WERE_WARNINGS


def _issues_in(file: Path, name: str | None, settings: dict[str, Any]) -> list[_Issue]:
    try:
        if is_test_file(file):
            from flowscope.testing.running import check_file

            return [_issue(diagnostic) for diagnostic in check_file(file)]
        if file.suffix.lower() in _PHASE_WORKFLOWS:
            return list(_phase_workflow_issues(file))
        return list(_flow_issues(file, name, settings))
    except CompileError as error:
        return [_issue(diagnostic) for diagnostic in error.diagnostics]
    except FlowscopeError as error:
        if error.exit_code != FlowscopeError.exit_code:
            raise
        return [_unreadable(file, error)]


def _phase_workflow_issues(file: Path) -> Iterator[_Issue]:
    from flow_phases.definitions import check_file

    for problem in check_file(file):
        yield _Issue("error", problem.code, problem.message, str(file), problem.line, problem.column, problem.hint, {})


def _flow_issues(file: Path, name: str | None, settings: dict[str, Any]) -> Iterator[_Issue]:
    from dsl.checks import check_flow
    from dsl.loading import load_flows, pick_flow

    flows = load_flows(file, settings, as_written=True)
    for flow in flows if name is None else [pick_flow(flows, name, file)]:
        for diagnostic in check_flow(flow):
            if diagnostic.code != "unreadable-flow" or name is not None:
                yield _issue(diagnostic, flow=flow.name, path=_json_path(flow, diagnostic))
            elif flow is flows[0]:  # all flows were asked about, so one that cannot be read is an error, once
                reason = diagnostic.message.partition(": ")[2]
                yield _unreadable(file, FlowscopeError(reason, diagnostic.hint))


def _issue(diagnostic: Diagnostic, **extras: str | None) -> _Issue:
    code, message, span, hint, level, replacement = diagnostic
    end_line, end_column = span.source.position(span.end)
    more = {"endLine": end_line, "endColumn": end_column, "replacement": replacement, **extras}
    return _Issue(level, code, message, span.source.name, span.line, span.column, hint, more, excerpt(span))


def _unreadable(file: Path, error: FlowscopeError) -> _Issue:
    placed = re.fullmatch(rf"({re.escape(str(file))}.*?)(?::(\d+))?(?::(\d+))?: (.*)", error.message, re.DOTALL)
    name, line, column, message = placed.groups() if placed else (str(file), None, None, error.message)
    return _Issue("error", "unreadable-file", message, name, int(line or 1), int(column or 1), error.hint, {})


def _json_path(flow: Flow, diagnostic: Diagnostic) -> str | None:
    """The innermost action or trigger that the diagnostic is about, as a path from the definition."""
    for action in reversed(flow.actions):
        if action.span.covers(diagnostic.span):
            return ".".join(map(_step, reversed([action, *action.enclosing()])))
    return next((f"triggers.{each.name}" for each in flow.triggers if each.span.covers(diagnostic.span)), None)


def _step(action: Action) -> str:
    block = action.parent
    branch = "" if block.role == "actions" else f"{block.role}s.{block.name}." if block.name else f"{block.role}."
    return f"{branch}actions.{action.name}"


def _as_json(issue: _Issue) -> dict[str, Any]:
    fields = {**issue._asdict(), **issue.extras, "extras": None, "excerpt": None}
    return {key: value for key, value in fields.items() if value is not None}


def _as_line(issue: _Issue) -> str:
    said = " ".join(f"{issue.message}. {issue.hint}".split()) if issue.hint else issue.message
    return f"{issue.file}:{issue.line}:{issue.column} {issue.level.upper()} [{issue.code}] {said}"


def _as_paragraph(issue: _Issue) -> str:
    heading = click.style(f"{issue.level}[{issue.code}]", fg=_COLOURS[issue.level], bold=True)
    lines = [
        f"{heading}: {click.style(issue.message, bold=True)}",
        f"  {issue.file}:{issue.line}:{issue.column}",
        issue.excerpt,
        issue.hint and f"  {click.style('hint:', fg='cyan')} {issue.hint}",
    ]
    return "\n".join(filter(None, lines)) + "\n"


def _summary(issues: list[_Issue]) -> str:
    counts = Counter(issue.level for issue in issues)
    parts = [counted(counts[level], level) for level in _COLOURS if counts[level]]
    return ", ".join(parts) or "✓ No issues found."
