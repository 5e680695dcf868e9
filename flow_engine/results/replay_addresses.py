"""A run's address in place of a file: the run is fetched into the state folder, and replayed from there."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from flow_base import limits
from flow_base.addresses import address_in
from flow_base.config import load_config
from flow_base.run_spec import RunSpec
from flow_base.state import state_folder
from flow_base.strings import digest
from flow_engine.live.cloud.fetching import OnProgress
from flow_engine.live.cloud.one_shot import fetch_address
from flow_engine.outside.saved_run import SavedRun
from flow_engine.outside.saved_run_file import SUFFIX, write_saved_run


def with_runs_fetched(spec: RunSpec, log: Callable[[str], None], on_progress: OnProgress | None = None) -> RunSpec:
    def file_for(name: Path) -> Path:
        address = address_in(name)
        if address is None:
            return name
        run = fetch_address(address, spec.with_environment(), load_config(spec.config), on_progress=on_progress)
        return keep(run, log)

    return replace(spec, file=file_for(spec.file), replay=spec.replay and file_for(spec.replay))


def keep(run: SavedRun, log: Callable[[str], None]) -> Path:
    """Only the latest few stay, since they hold real data."""
    folder = state_folder("runs")
    path = folder / f"{digest(f'{run.flow.id}/{run.id}')[:16]}{SUFFIX}"
    write_saved_run(path, run)
    with suppress(OSError):  # another process may be doing the same
        for old in sorted(folder.glob(f"*{SUFFIX}"), key=lambda each: each.stat().st_mtime)[: -limits.FETCHED_RUNS]:
            old.unlink()
    log(f"Fetched the run {run.id} to {path}.")
    return path
