"""Most of a small run's time goes to importing, so it imports only what it uses."""

import subprocess
import sys

from tests.support.running import compose, write_flow

LIBRARIES = """
    asyncio babel concurrent cryptography html http httpx lxml mcp msal multiprocessing py_mini_racer pydantic rich
    socket ssl subprocess yaml zipfile zoneinfo
"""
OURS = """
    dap dsl.connectors dsl.generate dsl.samples dsl.typescript flow_engine.explore flow_engine.live.transport
    flow_engine.outside.mock_cases flow_engine.outside.recorder flow_engine.outside.replay flow_engine.outside.tables
    flow_engine.results.explain flow_phases flowscope.api flowscope.report
"""
LISTING_MODULES = """
import atexit, sys
already = set(sys.modules)  # coverage brings its own
atexit.register(lambda: print(*sys.modules.keys() - already, file=sys.stderr))
from flowscope.__main__ import main
main()
"""


def test_a_plain_run_of_an_export_imports_nothing_heavy(tmp_path):
    flow = write_flow(tmp_path, {"Greet": compose("@toUpper('hello')")})
    command = [sys.executable, "-c", LISTING_MODULES, "run", flow]
    imported = set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())
    assert "flow_engine.runner" in imported
    assert imported & {*LIBRARIES.split(), *OURS.split()} == set()
