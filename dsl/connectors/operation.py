"""One entry of the catalogue. Running, sign-in, the editor and the docs all read it, so they cannot disagree.

`parameters`  The cloud's names. Slashes nest, `?` marks an optional one, and `item/*` takes any member.
`aliases`     Names that only FlowForger and flowscope know. `other_ids` has the cloud's other ids for the same call.
`routes`      The connector's own method and path in the older call style; ` | ` separates several.
`rest`        The service's method and path. `{name}` is a parameter, escaped; `<name>` is a place that the
              connector works out, such as a list. In the query, a bare name passes that parameter on if it is given.
`send`        The request's body: a parameter's name, `bytes:` and a name for an upload, or JSON in which `"{name}"`
              stands for a parameter's value. `{name|20}` has a default, written as JSON.
`reply`       `json` (as received), `none`, `binary`, or the name of one of the connector's own shapes.

An operation that takes more than one plain request has a handler in `flow_engine.live.connectors`; its `rest` names the
request that matters most. One without `rest` has no public equivalent, and can only be mocked.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

ParameterType: TypeAlias = Literal["integer", "boolean", "array", "email", "date-time"]


class Parameter(NamedTuple):
    name: str
    required: bool


@dataclass(frozen=True)
class Operation:
    """One action of a connector. The tables make it with `operation`, from the notation that is described above."""

    name: str
    summary: str
    parameters: tuple[Parameter, ...]
    rest: str
    routes: tuple[str, ...]
    aliases: tuple[str, ...]
    scopes: tuple[str, ...]
    writes: bool | None  # None when the call's own method decides
    send: Any
    reply: str
    status: int | None  # the connector's, where it is not the service's
    other_ids: tuple[str, ...]
    local: bool  # whether the cloud lacks it, so that a flow which calls it cannot be saved
    superseded: bool  # whether it is a first version, such as SendEmail, whose id without a suffix could mean V2
    types: Mapping[str, ParameterType]  # in addition to `Connector.types`
    encoded_twice: tuple[str, ...]  # in addition to `Connector.encoded_twice`
    needs_one_of: tuple[str, ...]  # the connector itself answers 400 if all of these are blank

    @property
    def live(self) -> bool:
        return bool(self.rest)


def operation(
    name: str,
    summary: str,
    parameters: str = "",
    rest: str = "",
    *,
    routes: str = "",
    aliases: str = "",
    scopes: str = "",
    writes: bool | None = None,
    send: Any = None,
    reply: str = "json",
    status: int | None = None,
    other_ids: str = "",
    local: bool = False,
    superseded: bool = False,
    types: Mapping[str, ParameterType] | None = None,
    encoded_twice: str = "",
    needs_one_of: str = "",
) -> Operation:
    """Unless `writes` says otherwise, every method but GET writes, and `ANY` leaves it to the call."""
    if writes is None and not rest.startswith("ANY "):
        writes = not rest.startswith("GET ")
    return Operation(
        name=name,
        summary=summary,
        parameters=tuple(map(_parameter, parameters.split())),
        rest=rest,
        routes=tuple(routes.split(" | ")) if routes else (),
        aliases=tuple(aliases.split()),
        scopes=tuple(scopes.split()),
        writes=writes,
        send=send,
        reply=reply,
        status=status,
        other_ids=tuple(other_ids.split()),
        local=local,
        superseded=superseded,
        types=types or {},
        encoded_twice=tuple(encoded_twice.split()),
        needs_one_of=tuple(needs_one_of.split()),
    )


def _parameter(notation: str) -> Parameter:
    return Parameter(notation.removesuffix("?"), required=not notation.endswith(("?", "*")))


class Connector(NamedTuple):
    """One connector's table: its operations, and what holds for all of them."""

    title: str
    service: str  # whose token it takes: "sharepoint", "dataverse" or "graph"
    operations: list[Operation]
    scopes: tuple[str, ...] = ()  # for operations that name none of their own
    synonyms: Mapping[str, str] = {}  # the cloud's name of a parameter -> other names that `.ff.ts` files give it
    sibling: str = ""  # an API over the same service, whose operations flows also call under this one's name
    types: Mapping[str, ParameterType] = {}  # by the last part of a parameter's name; any other takes any value
    encoded_twice: tuple[str, ...] = ("dataset", "table")  # what the designer encodes twice in a route
    lists_all_parameters: bool = False  # whether the entries were compared with Microsoft's generated client
    other_operations: tuple[str, ...] | None = None  # all the cloud's other actions, less their versions, if known

    def type_of(self, entry: Operation, parameter: str) -> ParameterType | None:
        name = parameter.rpartition("/")[2]
        return entry.types.get(name) or self.types.get(name)


def of_type(kind: ParameterType, names: str) -> dict[str, ParameterType]:
    return dict.fromkeys(names.split(), kind)


def under(prefix: str, names: str) -> str:
    """Spell the members of one nested parameter: `under("item", "a b?")` is `item/a item/b?`."""
    return " ".join(f"{prefix}/{name}" for name in names.split())


def graph_request(routes: str, other_ids: str = "") -> Operation:
    """Several connectors pass a request on to Microsoft Graph as it is written."""
    headers = " ".join(f"CustomHeader{number}?" for number in range(1, 6))
    parameters = f"Uri Method? Body? ContentType? {headers}"
    summary = "Send any request to Microsoft Graph."
    return operation(
        "HttpRequest", summary, parameters, "ANY {Uri}", routes=routes, other_ids=other_ids, scopes="User.Read"
    )
