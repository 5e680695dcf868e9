"""Every operation, over real HTTP, in both call styles. The cases are model-written, from Microsoft's documentation.

A file in cases/ has a `connector`, the `root` of its REST paths, `inputs` that all its cases share, and `cases`:

  do         the operation, or `METHOD /path` for a call in the older style
  with       its parameters, or the older style's other inputs
  wire       each request in order: `ask` (unescaped, `~` being the root), `headers` and `send` are expected of it;
             `give` (or `zip`), `status` and `reply headers` answer it; an `anonymous` one must carry no token
  status     the connector's status, if not 200
  get        the connector's body; `same` for the last one given, and left out for none
  at least   the pagination policy's count
  fails      instead, the code of a call that ends without a reply

`HOST` is the stand-in's origin. In what is expected, `...` stands for any text, and as a key, for any other members.
"""

import json
import re
from pathlib import Path
from urllib.parse import quote

import pytest
import yaml

from dsl.connectors import MODULES, operations_of, writes
from dsl.connectors.binding import bind
from flow_engine.port.messages import NoReplyError
from tests.support.microsoft import TOKENS, StandIn, answer, serving, zipped

FILES = [yaml.safe_load(path.read_text("utf-8")) for path in sorted(Path(__file__).with_name("cases").glob("*.yaml"))]
CASES = [{**file, "cases": None, "shared": None, **case} for file in FILES for case in file["cases"]]
TOKEN_OF = {"sharepoint": TOKENS["sp_token"], "dataverse": TOKENS["dv_token"], "graph": TOKENS["graph_token"]}
# As in Microsoft's generated clients (Azure/Connectors-NET-SDK).
ENCODED_TWICE = {
    "sharepointonline": ("dataset", "table"),
    "sharepointonline UpdateFile": ("dataset", "id"),
    "commondataservice": ("dataset", "table", "id"),
    "office365": ("table", "calendar", "folder", "id", "event"),
    "office365groups": ("event",),
    "onedriveforbusiness": ("id",),
    "excelonlinebusiness": ("file", "table", "id"),
}


def call_of(case):
    if " " not in case["do"]:
        return case["do"], {**case.get("inputs", {}), **case.get("with", {})}
    method, path = case["do"].split(" ", 1)
    return "", {"method": method.lower(), "path": path, **case.get("with", {})}


def bound(case):
    return bind(case["connector"], *call_of(case))


def has_older_style(case):
    call = bound(case)
    return call and call.operation.routes and case["do"] == call.operation.name and case.get("note") != "other names"


def in_older_style(case):
    """The same call as the designer would write it with a method and a path."""
    method, path = bound(case).operation.routes[0].split(" ", 1)
    given = {**case.get("inputs", {}), **case.get("with", {})}
    nested = bound(case).arguments
    twice = ENCODED_TWICE.get(f"{case['connector']} {case['do']}") or ENCODED_TWICE.get(case["connector"], ())

    def segment(slot):
        text = quote(str(given.pop(slot[1], "v1.0" if slot[1] == "version" else "") or ""), safe="")
        return quote(text, safe="") if slot[1] in twice else text

    path = re.sub(r"\{([^}]+)\}", segment, path)
    carrier = next((name.split("/")[0] for name in given if "/" in name or name in ("item", "body", "Body")), None)
    queries = {name: value for name, value in given.items() if name.split("/")[0] != carrier}
    return "", {"method": method.lower(), "path": path, "queries": queries, "body": nested.get(carrier)}


def like(expected, actual):
    """`actual`, with the parts that `expected` leaves open made equal to it, so that pytest shows what differs."""
    if isinstance(expected, str) and isinstance(actual, str):
        return (
            expected
            if re.fullmatch(".*".join(map(re.escape, re.split(r"\.{3}(?!\.)", expected))), actual, re.S)
            else actual
        )
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return list(map(like, expected, actual))
    if isinstance(expected, dict) and isinstance(actual, dict):
        kept = {
            key: like(expected.get(key), value)
            for key, value in actual.items()
            if key in expected or "..." not in expected
        }
        return kept | ({"...": None} if "..." in expected else {})
    return actual if isinstance(expected, bool) == isinstance(actual, bool) else repr(actual)


@pytest.fixture(scope="module")
def stand_in():
    with serving(StandIn()) as server:
        yield server


def check(case, style, service):
    case = json.loads(json.dumps(case).replace("HOST", service.origin))
    wire = case.get("wire", [])
    service.seen.clear()
    service.script = [
        answer(
            zipped(step["zip"]) if "zip" in step else step.get("give"), step.get("status"), step.get("reply headers")
        )
        for step in wire
    ]
    try:
        reply = service.call(case["connector"], *style(case), minimum_items=case.get("at least"))
        outcome = {"status": reply.status, "headers": reply.headers, "body": reply.body}
    except NoReplyError as error:
        outcome = {"fails": error.code, "message": error.message}

    expected = [
        {"ask": step["ask"].replace(" ~", f" {case['root']}", 1), "send": step.get("send"), **step.get("headers", {})}
        for step in wire
    ]
    sent = [
        {"ask": seen.line, "send": seen.body, **{name: seen.headers[name] for name in step.get("headers", {})}}
        for seen, step in zip(service.seen, [*wire, *[{}] * len(service.seen)], strict=False)
    ]
    assert like(expected, sent) == expected, outcome
    for seen, step in zip(service.seen, wire, strict=True):
        token = None if step.get("anonymous") else f"Bearer {TOKEN_OF[bound(case).table.service]}"
        assert seen.headers["Authorization"] == token
    if "fails" in case:
        wanted = {"fails": case["fails"], "message": case.get("message", "...")}
    else:
        wanted = {
            "status": case.get("status", 200),
            "body": wire[-1]["give"] if case.get("get") == "same" else case.get("get"),
        }
        wanted["headers"] = {**case.get("headers", {}), "...": None}
    assert like(wanted, outcome) == wanted


def title(case):
    return f"{case['connector']} {case['do']} {case.get('note', '')}".strip()


@pytest.mark.parametrize("case", CASES, ids=title)
def test_as_written(case, stand_in):
    check(case, call_of, stand_in)


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if has_older_style(case)],
    ids=title,
)
def test_by_method_and_path(case, stand_in):
    check(case, in_older_style, stand_in)


def test_every_live_operation_has_a_case_that_succeeds():
    succeeding = [case for case in CASES if "fails" not in case and case.get("status", 200) < 400]
    covered = {(bound(case).connector, bound(case).operation.name) for case in succeeding}
    live = {(connector, entry.name) for connector in MODULES for entry in operations_of(connector) if entry.live}
    assert live - covered - {("wordonlinebusiness", "CreateFileItem")} == set()  # that one has test_word.py


def test_a_call_that_is_said_not_to_write_sends_only_reads_and_searches():
    reading = [case for case in CASES if not writes(case["connector"], *call_of(case))]
    others = {
        step["ask"].rpartition("/")[2] for case in reading for step in case.get("wire", []) if step["ask"][:3] != "GET"
    }
    assert others == {"ensureuser", "query", "findMeetingTimes", "checkMemberGroups"}
