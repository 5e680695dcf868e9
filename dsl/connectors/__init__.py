"""The catalogue of connector operations. Each connector's table is a module, loaded when it is first asked for."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from dsl.model import Action, Flow, member

if TYPE_CHECKING:
    from dsl.connectors.operation import Connector, Operation

# The name after `ctx.connectors.` -> the API's name.
CONNECTORS = {
    "sharepoint": "sharepointonline",
    "dataverse": "commondataserviceforapps",
    "commondataservice": "commondataservice",
    "office365": "office365",
    "office365users": "office365users",
    "office365groups": "office365groups",
    "teams": "teams",
    "onedriveforbusiness": "onedriveforbusiness",
    "onedrive": "onedriveforbusiness",
    "excelonline": "excelonlinebusiness",
    "excelonlinebusiness": "excelonlinebusiness",
    "wordonline": "wordonlinebusiness",
    "wordonlinebusiness": "wordonlinebusiness",
}
# The API's name -> its module, both here and in `flow_engine.live.connectors`.
MODULES = {
    "sharepointonline": "sharepoint",
    "commondataserviceforapps": "dataverse",
    "commondataservice": "legacy_dataverse",
    "office365": "outlook",
    "office365users": "users",
    "office365groups": "groups",
    "teams": "teams",
    "onedriveforbusiness": "onedrive",
    "excelonlinebusiness": "excel",
    "wordonlinebusiness": "word",
}


def api_named(connector: str) -> str:
    """The API that a name stands for. Azure ignores the case of resource names, and so does this."""
    return CONNECTORS.get(connector.lower(), connector.lower())


def module_of(connector: str) -> str | None:
    return MODULES.get(api_named(connector))


@cache
def table_of(connector: str) -> Connector | None:
    """The table for an API's name, or for a name in `CONNECTORS`."""
    module = module_of(connector)
    return import_module(f"{__name__}.{module}").TABLE if module else None


def operations_of(connector: str) -> list[Operation]:
    table = table_of(connector)
    return table.operations if table else []


def writes(connector: str, operation: str, inputs: dict[str, Any]) -> bool:
    """Whether a call may change something. One that we do not know does, unless its method only reads."""
    from dsl.connectors.binding import bind

    call = bind(connector, operation, inputs)
    if call and call.operation.writes is not None:
        return call.operation.writes
    arguments = call.arguments if call else inputs
    method = member(arguments, "method") or member(arguments, "parameters", "method")
    if not method:
        return call is None  # the operations that take a method default to GET
    return str(method).upper() not in ("GET", "HEAD")


def connection_of(action: Action) -> str:
    """The name by which the flow knows the connection in an action's `host`. Empty if it has none."""
    host = action.setting("inputs", "host")
    connection = member(host, "connection")
    return _connection_key(
        member(host, "connectionName")
        or member(connection, "referenceName")
        or member(connection, "name")
        or member(host, "connectionReferenceName")
        or connection
    )


def connector_of(action: Action, flow: Flow) -> str:
    """The name of the API that an action calls, such as `sharepointonline`. Nothing is evaluated."""
    host, key = action.setting("inputs", "host"), connection_of(action)
    reference = member(flow.connection_references, key)
    deployed = member(flow.parameter_values, "$connections") or member(flow.parameters, "$connections", "defaultValue")
    candidates = (
        member(host, "apiId"),
        member(reference, "api", "name"),
        member(reference, "api", "id"),
        member(reference, "id"),
        member(reference, "apiName"),
        member(deployed, key, "id"),
        member(host, "api", "runtimeUrl"),
        key,
        action.setting("inputs", "serviceProviderConfiguration", "serviceProviderId"),
    )
    return next(filter(None, map(_api_name, candidates)), "unknown")


def _connection_key(name: Any) -> str:
    """`sql` itself, or the `sql` of `@parameters('$connections')['sql']['connectionId']`."""
    if not isinstance(name, str):
        return ""
    indexed = re.search(r"\$connections'[)\]]\??(?:\['([^']+)'\]|\.(\w+))", name, re.IGNORECASE)
    return (indexed[1] or indexed[2]) if indexed else name


def _api_name(text: Any) -> str:
    """`sql` for `…/apis/shared_sql`, and for `sql_1`, a second connection to it. Empty if the id is computed."""
    last = text.strip().rstrip("/").rpartition("/")[2] if isinstance(text, str) else ""
    name = re.sub(r"^shared_|(?:[_-](?:\d+|#\w+#))+$", "", last, flags=re.IGNORECASE)
    if module_of(name):
        return name.lower()
    return name if re.fullmatch(r"[\w.%-]+", name) else ""
