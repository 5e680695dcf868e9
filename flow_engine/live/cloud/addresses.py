"""Naming a run, a flow or a place that has flows, from what people paste.

A pasted address only picks one of Microsoft's hosts from a table. It can never name the host that a token goes to.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import quote, unquote

from flow_base.errors import UsageError
from flow_base.strings import cut
from flow_engine.live.signin.settings import is_loopback, origin_of

POWER_AUTOMATE, CONSUMPTION, STANDARD = "power-automate", "consumption", "standard"
_LONGEST = 8_000


class Endpoint(NamedTuple):
    origin: str
    audience: str | None  # None if it takes no token


def _flow_api(host: str, audience: str) -> Endpoint:
    return Endpoint(f"https://{host}", f"https://{audience}/")


def _azure(host: str) -> Endpoint:
    return Endpoint(f"https://{host}", f"https://{host}/")


FLOW_API = _flow_api("api.flow.microsoft.com", "service.flow.microsoft.com")
AZURE = _azure("management.azure.com")
# Each cloud's API, with the hosts of its portals and its own.
_ENDPOINTS = {
    FLOW_API: r"(.+\.)?((powerautomate|powerapps)\.com|flow\.microsoft\.com)",
    _flow_api("gov.api.flow.microsoft.us", "gov.service.flow.microsoft.us"): (
        r"(.+\.)?gov\.((powerautomate|powerapps)\.us|(api\.)?flow\.microsoft\.us)"
    ),
    _flow_api("high.api.flow.microsoft.us", "high.service.flow.microsoft.us"): (
        r"(.+\.)?high\.((powerautomate|powerapps)\.us|(api\.)?flow\.microsoft\.us)"
    ),
    _flow_api("api.flow.appsplatform.us", "service.flow.appsplatform.us"): r".+\.appsplatform\.us",
    _flow_api("api.powerautomate.cn", "service.powerautomate.cn"): r".+\.(powerautomate|powerapps)\.cn",
    AZURE: r"(.+\.)?(portal|management)\.azure\.com",
    _azure("management.usgovcloudapi.net"): r"portal\.azure\.us|management\.usgovcloudapi\.net",
    _azure("management.chinacloudapi.cn"): r"portal\.azure\.cn|management\.chinacloudapi\.cn",
}

_NAME = r"[^/?#&]+"
_MANAGEMENT = "/runtime/webhooks/workflow/api/management/workflows"
_GROUP = rf"/subscriptions/(?P<subscription>{_NAME})(/resourceGroups/(?P<group>{_NAME}))?"
_SITE = rf"{_GROUP}/providers/Microsoft\.Web/sites/(?P<site>{_NAME})(/slots/(?P<slot>{_NAME}))?"
_STANDARD = rf"{_SITE}((/hostruntime{_MANAGEMENT}|/workflows)/(?P<flow>{_NAME}))?"
_CONSUMPTION = rf"{_GROUP}(/providers/Microsoft\.Logic/workflows(/(?P<flow>{_NAME}))?|(/overview)?/?$)"
_LOCAL = rf"{_MANAGEMENT}(/(?P<flow>{_NAME}))?"
_ENVIRONMENT = rf"/environments/(?P<environment>{_NAME})(.*?/(cloud)?flows(/shared)?(/(?P<flow>{_NAME}))?)?"
_GUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_WHAT_TO_GIVE = (
    "Give the address of a run or a flow from the Power Automate or Azure portal, an Azure resource id, "
    f"an environment's id, or http://localhost:7071{_MANAGEMENT}/NAME."
)


@dataclass(frozen=True)
class Address:
    """A run; or without `run` a flow; or without `flow` an environment, a resource group or an app."""

    service: str
    endpoint: Endpoint
    flows_path: str  # where the API lists the flows
    flow: str | None = None
    run: str | None = None
    environment: str | None = None

    @property
    def flow_path(self) -> str:
        assert self.flow
        return f"{self.flows_path}/{segment(self.flow)}"

    @property
    def run_path(self) -> str:
        assert self.run
        return f"{self.flow_path}/runs/{segment(self.run)}"

    def at(self, flow: str | None, run: str | None = None) -> Address:
        return replace(self, flow=flow, run=run)

    def __str__(self) -> str:
        """Text that `parse_address` reads back."""
        path = self.run_path if self.run else self.flow_path if self.flow else self.flows_path
        return self.endpoint.origin + path


def segment(name: str) -> str:
    """A name as one part of a path. Dots alone would be read as a step upward."""
    return quote(name, safe="", errors="replace") if name.strip(".") else name.replace(".", "%2E")


def endpoint_at(origin: str) -> Endpoint | None:
    """The API of the cloud that this host of Microsoft's belongs to."""
    return next((each for each, hosts in _ENDPOINTS.items() if re.fullmatch(f"https://({hosts})", origin)), None)


def in_environment(environment: str, endpoint: Endpoint = FLOW_API) -> Address:
    path = f"/providers/Microsoft.ProcessSimple/environments/{segment(environment)}/flows"
    return Address(POWER_AUTOMATE, endpoint, path, environment=environment)


def parse_address(text: str) -> Address:
    written = text.strip().strip("<>\"'").replace("\\", "/")
    written = re.sub(r"(?i)^(https?:)/(?!/)", r"\1//", written)  # as it is after passing for a file's path
    address = _read(written) if len(written) <= _LONGEST else None
    if address is None:
        shown = cut(written.partition("?")[0], 200)  # a query may hold a signature
        raise UsageError(f"{shown or 'an empty text'} is not the address of a flow or a run", _WHAT_TO_GIVE)
    return address


def _read(written: str) -> Address | None:
    if re.fullmatch(f"(?i)(default-)?{_GUID}", written):
        return in_environment(written)
    if written.lower().startswith("subscriptions/"):
        written = f"/{written}"
    origin = (
        AZURE.origin if written.startswith("/") else origin_of(written if "://" in written else f"https://{written}")
    )
    if origin is None:
        return None
    # The Azure portal puts whole resource ids, percent-encoded, after the #.
    path = unquote(written if "#" in written else written.partition("?")[0])
    if is_loopback(origin):
        address = _on_local_host(origin, path)
    elif endpoint := endpoint_at(origin):
        address = _in_azure(endpoint, path) if "//management." in endpoint.origin else _in_portal(endpoint, path)
    else:
        return None
    if address and address.flow and (run := _search(rf"/{re.escape(address.flow)}/runs/({_NAME})", path)):
        return replace(address, run=run[1])
    return address


def _on_local_host(origin: str, path: str) -> Address | None:
    found = _search(_LOCAL, path)
    if not found and not path.rstrip("/").lower().endswith(origin.partition("://")[2]):
        return None
    return Address(STANDARD, Endpoint(origin, None), _MANAGEMENT, found["flow"] if found else None)


def _in_portal(endpoint: Endpoint, path: str) -> Address | None:
    found = _search(_ENVIRONMENT, path)
    return in_environment(found["environment"], endpoint).at(found["flow"]) if found else None


def _in_azure(endpoint: Endpoint, path: str) -> Address | None:
    if found := _search(_STANDARD, path):
        slot = f"/slots/{segment(found['slot'])}" if found["slot"] else ""
        service, below = STANDARD, f"Microsoft.Web/sites/{segment(found['site'])}{slot}/hostruntime{_MANAGEMENT}"
    elif found := _search(_CONSUMPTION, path):
        service, below = CONSUMPTION, "Microsoft.Logic/workflows"
    else:
        return None
    group = f"/resourceGroups/{segment(found['group'])}" if found["group"] else ""
    flows_path = f"/subscriptions/{segment(found['subscription'])}{group}/providers/{below}"
    return Address(service, endpoint, flows_path, found["flow"])


def _search(pattern: str, path: str) -> re.Match[str] | None:
    return re.search(pattern, path, re.IGNORECASE)
