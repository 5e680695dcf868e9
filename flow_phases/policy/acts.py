"""The unit that a scope judges: one thing that a call would do."""

from __future__ import annotations

from typing import NamedTuple

from flow_base.strings import cut

# The classes of acts. A rule names one as `class:edit`.
READ = "read"
WEB = "web"
BOOKKEEPING = "bookkeeping"
AGENT = "agent"
DEBUG = "debug"
CASSETTE = "cassette"
WIKI = "wiki"
TEST = "test"
EDIT = "edit"
COMMIT = "commit"
PUBLISH = "publish"
UNKNOWN = "unknown"

DOING = {
    READ: "reads",
    WEB: "reads from the network",
    BOOKKEEPING: "is the host's bookkeeping",
    AGENT: "starts a subagent",
    DEBUG: "debugs a flow",
    CASSETTE: "records or replays calls",
    WIKI: "changes a wiki",
    TEST: "runs tests",
    EDIT: "changes files",
    COMMIT: "changes the git repository",
    PUBLISH: "changes something beyond this machine",
    UNKNOWN: "is not known to be harmless",
}

# Stand in a word for text that only the running shell will know.
SOME_NAME = "\ue000"  # a file's name or the like, which will not be an option
ANYTHING = "\ue001"


class Act(NamedTuple):
    kind: str
    spellings: tuple[str, ...] = ()  # what the pattern in `Tool(pattern)` is tried on; the first is shown
    writes: tuple[str, ...] = ()
    removes: tuple[str, ...] = ()  # paths that go with everything below them
    only_if_present: bool = False  # it happens only if a path of `removes` exists
    label: str | None = None  # of a new commit: its category, or the message that starts with it
    hidden: bool = False  # we cannot tell which command this is, so any rule might be meant for it
    tampers: bool = False  # it drives the guard itself


def unknown_if(is_doubtful: bool) -> list[Act]:
    return [Act(UNKNOWN)] if is_doubtful else []


def is_literal(word: str) -> bool:
    return SOME_NAME not in word and ANYTHING not in word


def shown(text: str) -> str:
    line = " ".join(text[:400].replace(SOME_NAME, "$…").replace(ANYTHING, "$…").split())
    return cut(line, 120)
