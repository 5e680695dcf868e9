"""`flowscope run`, as a whole process, in units of `python -c "import lark"`."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks import workloads
from benchmarks.measuring import FLOWSCOPE, UNIT, Figure, expect, medians, run_process

# Units, and MiB. The memory is the first release's, rounded up.
TARGETS = {"hello": (1.8, 28), "wide": (3, 35), "loop": (3.6, 40), "data": (5.8, 85), "export": (3, 34)}
GROWTH_TARGET = 12


def measure(scratch: Path) -> Iterator[Figure]:
    for workload in (workloads.hello(), workloads.wide(1), workloads.loop(1), workloads.data(1)):
        yield from _figures(workload.name, checked_command(workload, scratch))
    yield from _figures("export", checked_command(workloads.wide(1), scratch / "export", as_export=True))

    small, big = (checked_command(workloads.loop(scale), scratch / f"x{scale}") for scale in (1, 10))
    for form in ("--pretty", "--json"):
        once, tenfold = medians([*small, form], [*big, form], rounds=3)
        name = f"loop at ten times the size, {form}"
        yield Figure(name, tenfold.seconds / once.seconds, "times", GROWTH_TARGET, f"{tenfold.seconds:.2f} s")
        memory = tenfold.mebibytes / once.mebibytes
        yield Figure(f"{name}, memory", memory, "times", GROWTH_TARGET, f"{tenfold.mebibytes:.0f} MiB")


def _figures(name: str, command: list[object]) -> Iterator[Figure]:
    unit, usage = medians(UNIT, [*command, "--pretty"], rounds=21)
    units, mebibytes = TARGETS[name]
    detail = f"{usage.seconds * 1000:.0f} ms; a unit is {unit.seconds * 1000:.0f} ms"
    yield Figure(f"run {name}", usage.seconds / unit.seconds, "units", units, detail)
    yield Figure(f"run {name}, memory", usage.mebibytes, "MiB", mebibytes)


def checked_command(workload: workloads.Workload, folder: Path, *, as_export: bool = False) -> list[object]:
    """With `as_export`, the flow is run from the JSON that Power Automate keeps, as most people's flows are."""
    folder.mkdir(exist_ok=True)
    workloads.write(workload, folder)
    flow = folder / f"{workload.name}.ff.ts"
    if as_export:
        source, flow = flow, folder / f"{workload.name}.json"
        run_process([FLOWSCOPE, "compile", source, "--out", flow])
    command = [FLOWSCOPE, "run", flow, "--in", folder / f"{workload.name}.input.json"]
    expect(json.loads(run_process([*command, "--json"]).output)["trace"][-1]["outputs"], workload.expected)
    return command
