"""Inputs that swell or never end are refused. Limits are lowered, so that reaching them is quick."""

import gzip
import struct
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest

import flowscope
from flow_base import limits
from flow_base.errors import LimitError
from flow_base.located_yaml import Dialect, Document, YamlError
from flow_engine.live.cloud.api import Api, Connections
from flow_engine.live.connectors.zips import unzip
from tests.flow_engine.test_maps import project, stylesheet, transform
from tests.support.flow_tests import outcomes_of, write_tests
from tests.support.microsoft import StandIn, answer, serving, zipped
from tests.support.running import compose, http, run_live, write_flow
from tests.support.tables import paginated, run_on_tables

ENDLESS_SEARCH, NEAR_MISS = "(a+)+$", "a" * 60 + "!"


@pytest.fixture
def service():
    with serving(StandIn()) as server:
        yield server


@pytest.fixture
def endless_list(server):
    numbers = count()
    server.routes["/list"] = lambda request: {
        "value": [{"name": "x" * 2000}],
        "nextLink": f"{server.url}/list?page={next(numbers)}",
    }
    return server


@pytest.mark.parametrize(
    ("limit", "most"), [("FETCHED_RECORDS", 3), ("FETCHED_PAGES", 3), ("FETCHED_LIST_BYTES", 7000)]
)
def test_a_list_of_the_clouds_that_never_ends(endless_list, monkeypatch, limit, most):
    monkeypatch.setattr(limits, limit, most)
    connections = Connections()
    with pytest.raises(LimitError, match="has not ended a list after 4 pages, 4 records"):
        list(Api(connections, endless_list.url, None).items("/list"))
    connections.close()


def empty_pages(origin, empty):
    """That many empty pages, and then one with a record."""
    pages = [{"value": [], "@odata.nextLink": f"{origin}/list?page={number}"} for number in range(empty)]
    return [answer(page) for page in (*pages, {"value": [{"id": "1", "name": "last"}]})]


def test_empty_pages_of_the_clouds(service, monkeypatch):
    monkeypatch.setattr(limits, "EMPTY_PAGES", 3)
    service.script = empty_pages(service.origin, 3) + empty_pages(service.origin, 4)
    with closing(Connections()) as connections:
        api = Api(connections, service.origin, None)
        assert [record["name"] for record in api.items("/list")] == ["last"]
        with pytest.raises(LimitError, match="has not ended a list after 3 empty pages"):
            list(api.items("/list"))


def test_empty_pages_of_a_connector(service, monkeypatch):
    monkeypatch.setattr(limits, "EMPTY_PAGES", 3)
    service.script = empty_pages(service.origin, 3) + empty_pages(service.origin, 4)
    assert [file["Name"] for file in service.call("onedriveforbusiness", "ListRootFolder", {}).body] == ["last"]
    with pytest.raises(LimitError, match="has not ended a list after 3 empty pages"):
        service.call("onedriveforbusiness", "ListRootFolder", {})


def test_a_folder_that_never_ends(service, monkeypatch):
    monkeypatch.setattr(limits, "FETCHED_RECORDS", 3)
    service.script = [answer({"value": [{}, {}], "@odata.nextLink": f"/list?page={page}"}) for page in range(9)]
    with pytest.raises(LimitError, match="has not ended a list after 3 records"):
        service.call("onedriveforbusiness", "ListRootFolder", {})


@pytest.mark.parametrize(
    ("empty", "items", "warnings"), [(3, 1, []), (9, 0, ["Get stopped reading a list after 3 empty pages"])]
)
def test_empty_pages_of_an_http_action(service, tmp_path, monkeypatch, empty, items, warnings):
    monkeypatch.setattr(limits, "EMPTY_PAGES", 3)
    service.script = empty_pages(service.origin, empty)
    result = run_live(write_flow(tmp_path, {"Get": http(service.origin, settings=paginated(2))}))
    assert (len(result["Get"].body["value"]), len(service.seen)) == (items, 4)
    assert [warning.message for warning in result.warnings] == warnings


def test_pages_that_outgrow_a_value(endless_list, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "VALUE_LENGTH", 7000)
    result = run_live(write_flow(tmp_path, {"Get": http(f"{endless_list.url}/list", settings=paginated(100))}))
    assert (result["Get"].code, len(endless_list.requests)) == ("LimitExceeded", 4)


@pytest.mark.parametrize("times", [1, 2])
def test_a_reply_that_inflates(server, tmp_path, monkeypatch, times):
    def fetched(body):
        for _ in range(times):
            body = gzip.compress(body)
        headers = {"Content-Type": "text/plain", "Content-Encoding": ", ".join(["gzip"] * times)}
        server.routes["/"] = (200, body, headers)
        return run_live(write_flow(tmp_path, {"Get": http(server.url)}))["Get"]

    monkeypatch.setattr(limits, "REPLY_BYTES", limits.MEBIBYTE)
    assert fetched(b"small").outputs["body"] == "small"
    assert "larger than 1 MiB" in fetched(bytes(2 * limits.MEBIBYTE)).error["message"]


@pytest.mark.parametrize(
    "text",
    ["[" + "1," * 300, "a: &a [1, 1, 1, 1, 1]\nb: &b [*a, *a, *a, *a, *a]\nc: [*b, *b, *b, *b, *b]"],
    ids=["before its end is read", "aliases that multiply"],
)
def test_yaml_with_too_many_values(text):
    with pytest.raises(YamlError) as raised:
        Document(text, Dialect("a file", most_values=100))
    assert raised.value.problem.code == "too-large"


@pytest.mark.parametrize(
    ("limit", "files", "said"),
    [
        ("TABLE_COLUMNS", {"T.csv": "a,b,c,d\n"}, "no more than 3 columns"),
        ("TABLE_COLUMNS", {"T.json": [{"a": 1, "b": 2}, {"c": 3, "d": 4}]}, "no more than 3 columns"),
        ("TABLE_CELLS", {"T.csv": "a,b\n1,2\n3,4\n"}, "or 3 cells"),
        ("TABLE_BLANK_ROWS", {"T.csv": "a,b\n\n,\n\n,\n"}, "T.csv:5: over 3 rows are blank"),
    ],
)
def test_a_table_that_is_too_big(tmp_path, monkeypatch, limit, files, said):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(LimitError, match=said):
        run_on_tables(tmp_path, {}, files)


def test_a_zip_that_a_connector_extracts(monkeypatch):
    content = zipped({"zeros": bytes(1000)})
    assert unzip(content) == {"zeros": bytes(1000)}
    monkeypatch.setattr(limits, "ZIP_UNPACKED_BYTES", 999)
    with pytest.raises(LimitError, match="unpacks to more than"):
        unzip(content)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_entry_that_understates_its_size(service, method):
    honest = {"text": b"some text" * 1000, "empty": b""}
    assert unzip(zipped(honest, method)) == honest
    content = bytearray(zipped({"zeros": bytes(32 * limits.MEBIBYTE)}, method))
    struct.pack_into("<I", content, content.rindex(b"PK\1\2") + 24, 10)
    service.script = [answer(bytes(content))]
    tracemalloc.start()
    try:
        reply = service.call("onedriveforbusiness", "ExtractFolderV2", {"source": "1", "destination": "/out"})
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (reply.status, "cannot be unpacked" in str(reply.body)) == (400, True)
    assert peak < 24 * limits.MEBIBYTE


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_damaged_zip_entry(service, method):
    content = bytearray(zipped({"a": b"some text" * 1000}, method))
    content[35:45] = b"\xff" * 10
    service.script = [answer(bytes(content))]
    reply = service.call("onedriveforbusiness", "ExtractFolderV2", {"source": "1", "destination": "/out"})
    assert (reply.status, "cannot be unpacked" in str(reply.body)) == (400, True)


def test_a_map_that_calls_itself(tmp_path):
    again = '<xsl:call-template name="again"/>'
    endless = stylesheet(again, f'<xsl:template name="again">{again}</xsl:template>')
    result = run_live(project(tmp_path, {"m.xslt": endless}, {"Map": transform("m.xslt")}))
    assert "m.xslt:3: A template calls itself too deeply" in result["Map"].error["message"]


def test_an_endless_search_fails_only_its_own_case(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "REGEX_SECONDS", 0.5)
    case = "- {name: %s, expect: {actions: {Text: {outputs: {$matches: '%s'}}}}}\n"
    cases = case % ("endless", ENDLESS_SEARCH) + case % ("in Python's dialect", r"(?P<first>a)(?P=first)++!\Z")
    tests = write_tests(tmp_path, cases, {"Text": compose(NEAR_MISS)}, "flow: flow.json\ncases:\n")
    endless, plain = outcomes_of(tests)
    assert "a regular expression did not finish within 0.5 seconds" in endless.problems[0].message
    assert plain.verdict == "passed"


def test_an_endless_search_in_a_mock_off_the_main_thread(tmp_path, monkeypatch):
    def run_with(pattern):
        mock = {"$match": [{"when": {"body": {"$matches": pattern}}, "then": {"body": "found"}}]}
        with ThreadPoolExecutor() as pool:
            return pool.submit(flowscope.run, flow, mocks={"Send": mock}).result()["Send"]

    monkeypatch.setattr(limits, "REGEX_SECONDS", 0.5)
    flow = write_flow(tmp_path, {"Send": http("http://127.0.0.1", "POST", body=NEAR_MISS)})
    assert run_with(ENDLESS_SEARCH).code == "LimitExceeded"
    assert run_with("(?i)A+!").body == "found"


def test_an_endless_search_for_files(service, monkeypatch):
    def find(query):
        service.script = [answer({"value": [{"id": "1", "name": NEAR_MISS, "file": {}}]})]
        inputs = {"path": "/", "query": query, "findMode": "Pattern"}
        return service.call("onedriveforbusiness", "FindFilesByPath", inputs)

    monkeypatch.setattr(limits, "REGEX_SECONDS", 0.5)
    assert [file["Name"] for file in find("A+!").body] == [NEAR_MISS]
    with pytest.raises(LimitError, match="a regular expression did not finish"):
        find(ENDLESS_SEARCH)
