"""Write connector-operations.md from the catalogue in dsl/connectors/."""

from __future__ import annotations

from pathlib import Path

from dsl.connectors import CONNECTORS, MODULES, table_of
from dsl.connectors.operation import Connector, Operation, Parameter

PAGE = Path(__file__).with_name("connector-operations.md")
OPENING = """\
<!-- Written by make_connectors.py from dsl/connectors/. Edit those tables instead. -->

# Connector operations

These are the operations that flowscope knows. [Connectors](connectors.md) says how they run, and how far that was
tested. In a `.ff.ts` file, the first one is called like this:

```ts
await ctx.connectors.sharepoint.GetItems('Get_tasks', { dataset: site, table: 'Tasks', $top: 10 });
```

- A name in brackets is another name for the same operation.
- `?` marks an optional parameter, a type follows a colon, and `item/*` takes any member.
- "Permissions" are the delegated permissions that a live call needs.
- "Older style" is the method and path of the same operation in the older call style.
"""


def section(connector: str, table: Connector) -> str:
    names = " or ".join(f"`ctx.connectors.{name}`" for name, api in CONNECTORS.items() if api == connector)
    return (
        f"\n## {table.title}\n\n`shared_{connector}`, written {names}.\n\n"
        "| Operation | What it does | Parameters | Writes | Permissions | Older style |\n|---|---|---|---|---|---|\n"
    ) + "".join(row(entry, table) for entry in table.operations)


def row(entry: Operation, table: Connector) -> str:
    others = (*entry.other_ids, *entry.aliases)
    cells = (
        f"**{entry.name}**" + (f" ({', '.join(others)})" if others else ""),
        entry.summary + caveat(entry),
        " ".join(parameter_text(parameter, entry, table) for parameter in entry.parameters),
        {True: "yes", False: "no", None: "by method"}[entry.writes],
        ", ".join(entry.scopes or table.scopes) if entry.live else "",
        ", ".join(f"`{route}`" for route in entry.routes),
    )
    return f"| {' | '.join(cells)} |\n"


def parameter_text(parameter: Parameter, entry: Operation, table: Connector) -> str:
    name, kind = parameter.name, table.type_of(entry, parameter.name)
    mark = "" if parameter.required or name.endswith("*") else "?"
    return f"`{name}{mark}: {kind}`" if kind else f"`{name}{mark}`"


def caveat(entry: Operation) -> str:
    if entry.local:
        return " **The cloud does not have it.**"
    return "" if entry.live else " **Mock it: only the cloud can do this.**"


def render() -> str:
    sections = [section(connector, table) for connector in MODULES if (table := table_of(connector))]
    return OPENING + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8", newline="\n")
