"""Which token a call takes, and to which origin it may go: its service's configured one, else Microsoft's for it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING

from dsl.connectors.permissions import FORMER_SCOPES
from dsl.model import Action, Flow
from flow_base.config import Config
from flow_base.errors import FlowscopeError
from flow_base.hints import option
from flow_base.run_spec import Access
from flow_engine.live.signin.refusals import RefusedError
from flow_engine.live.signin.scopes import environment_needs, fewest, needs_of
from flow_engine.live.signin.settings import AZURE_CLI, EXAMPLES, SERVICES, AuthSettings, origin_of, read_settings

if TYPE_CHECKING:
    from flow_engine.live.signin.account import Account
    from flow_engine.live.signin.azure_cli import AzureCli

# The fields of `Access` that serve a connector, else a service; the first that is set wins.
_GIVEN = {
    "sharepoint": ("sp_token",),
    "dataverse": ("dv_token",),
    "graph": ("graph_token",),
    "flow": ("flow_token",),
    "wordonlinebusiness": ("word_token", "graph_token"),
    "excelonlinebusiness": ("excel_token", "graph_token"),
    "onedriveforbusiness": ("onedrive_token", "graph_token"),
}
_MICROSOFT = {
    "sharepoint": r"https://[a-z0-9-]+\.(sharepoint\.(com|us|cn|de)|sharepoint-mil\.us)",
    "dataverse": r"https://[a-z0-9-]+(\.api)?\.crm\d*\.(dynamics\.(com|cn)|microsoftdynamics\.(us|de)|appsplatform\.us)",
}


class UntrustedHostError(FlowscopeError):
    """A flow or a reply named a host that is not the service's."""


class Tokens:
    """`command` is what a user who cannot be asked here is told to run, so as to sign in."""

    def __init__(
        self, access: Access, config: Config, note_secret: Callable[[str], None], command: str = "run FLOW"
    ) -> None:
        self._access = access
        self._config = config
        self._note_secret = note_secret
        # Consent is given to a flow's scopes together, so its calls ask for them together.
        self._wanted: dict[str, set[str]] = defaultdict(set)
        self._command = command
        self._asking = Lock()

    @cached_property
    def settings(self) -> AuthSettings:
        return read_settings(self._config, self._access.dv_url)

    @property
    def reaches_dataverse(self) -> bool:
        return bool(self._access.dv_token or self._access.auth) and "dataverse" in self.settings.resources

    def sign_in(self, flows: Sequence[Flow], mocked: Container[Action]) -> str | None:
        """Returns the line that names the Azure CLI's account, if that was used, for a face that hides stderr."""
        if file := next((str(flow.file) for flow in flows[:1] if flow.file), None):
            self._command = f'run "{file}"' if " " in file else f"run {file}"
        for need in needs_of(flows, mocked) + (environment_needs(flows) if self.reaches_dataverse else []):
            if not self.given(need.service, need.connector):
                self._wanted[need.service].add(need.scope)
        origins = {service: self._configured(service) for service in self._wanted}
        for service, origin in origins.items():
            self._for_service(service, origin, (), may_ask=self._access.interactive)
        uses_azure_cli = "dataverse" in origins and self.settings.method == AZURE_CLI
        return self._azure_cli.notice if uses_azure_cli else None

    def for_audience(self, audience: str, scope: str, title: str) -> str:
        """The signed-in user's token for any service. It may prompt, and the caller checks where it is sent."""
        with self._asking:  # calls in parallel must not each prompt
            if self.settings.method == AZURE_CLI:
                return self._azure_cli.token(audience)
            resource = audience if scope == ".default" else audience.removesuffix("/")
            return self._from_app([f"{resource}/{scope}"], title, may_ask=self._access.interactive)

    def grant(self, connector: str, service: str, url: str | None, scopes: Iterable[str]) -> tuple[str, str]:
        """The origin to call and its token. `url` is the address that the flow names, if it names one."""
        token = self.given(service, connector)
        if not token and not self._access.auth:
            otherwise = option(_GIVEN[service][0])
            if service == "dataverse":
                otherwise += f" with {option('dv_url')}"
            hint = f"Give {option('auth')} or {otherwise}. Or mock it, or give {option('auto_mock')}."
            raise FlowscopeError(f"there is no token for {SERVICES[service]}", hint)
        configured = self.settings.resources.get(service) if token and url else self._configured(service)
        origin = origin_of(url) if url else configured
        microsoft = bool(origin and re.fullmatch(_MICROSOFT.get(service, ""), origin))
        if origin and token and (origin == configured or (microsoft and not configured)):
            return origin, token
        # Signing in gives a token that is made for the other host, so it may go there.
        related = microsoft and self._access.auth and (service == "dataverse" or _tenant(origin) == _tenant(configured))
        if origin is None or not (origin == configured or related):
            raise UntrustedHostError(
                f"{origin or url} is not {configured or 'an address of ' + SERVICES[service]}, so no token was sent",
                f"If it is yours, set auth.resources.{service} in {self.settings.where}.",
            )
        return origin, self._for_service(service, origin, scopes, may_ask=False)

    def given(self, service: str, connector: str = "") -> str | None:
        """The token that the user handed over, if any."""
        for field in _GIVEN.get(connector) or _GIVEN[service]:
            if token := re.sub(r"(?i)^bearer\s+", "", (getattr(self._access, field) or "").strip()):
                self._note_secret(token)
                if not re.fullmatch(r"[!-~]+", token):
                    problem = f"{option(field)} holds a space or a line break"
                    raise FlowscopeError(problem, "Copy the token again, whole.")
                return token
        return None

    def _for_service(self, service: str, origin: str, scopes: Iterable[str], *, may_ask: bool) -> str:
        # The Azure CLI's tokens for Graph and SharePoint lack the permissions that connectors need.
        if self.settings.method == AZURE_CLI and service == "dataverse":
            return self._azure_cli.token(origin)
        return self._from_app(self._scopes(service, origin, scopes), SERVICES[service], may_ask=may_ask)

    def _from_app(self, scopes: list[str], title: str, *, may_ask: bool) -> str:
        if not self.settings.client_id:
            raise FlowscopeError(
                f"{self.settings.where}: signing in to {title} needs auth.clientId",
                f"Set auth.clientId and auth.tenantId from your app registration, then run {self._sign_in_once}",
            )
        refusal: RefusedError | None = None
        earlier = _former_scopes(scopes)
        for wanted in [scopes] if earlier == scopes else [scopes, earlier]:
            try:
                if token := self._account.silent_token(wanted):
                    return token
            except RefusedError as error:
                refusal = refusal or error
        if may_ask:
            return self._account.ask(scopes, title)
        raise self._not_signed_in(title, refusal)

    def _configured(self, service: str) -> str:
        if service not in self.settings.resources:
            problem = f"the flow uses {SERVICES[service]}, and auth.resources.{service} is not set"
            otherwise = f", or give {option('dv_url')}" if service == "dataverse" else ""
            then = f" Then run {self._sign_in_once}" if self._access.auth else ""
            hint = f"Set it to an address like {EXAMPLES[service]}{otherwise}.{then}"
            raise FlowscopeError(f"{self.settings.where}: {problem}", hint)
        return self.settings.resources[service]

    def _scopes(self, service: str, origin: str, more: Iterable[str]) -> list[str]:
        names = fewest([*self._wanted.get(service, ()), *more, *self.settings.additional_scopes[service]])
        reserved = ("openid", "profile", "offline_access")  # MSAL adds these, and refuses to be given them
        return [name if "://" in name else f"{origin}/{name}" for name in names if name not in reserved]

    @cached_property
    def _account(self) -> Account:
        from flow_engine.live.signin.account import Account

        return Account(self.settings, self._note_secret)

    @cached_property
    def _azure_cli(self) -> AzureCli:
        from flow_engine.live.signin.azure_cli import AzureCli

        return AzureCli(self.settings, self._note_secret)

    @property
    def _sign_in_once(self) -> str:
        return f"`flowscope {self._command} --auth` once in a terminal."

    def _not_signed_in(self, title: str, refusal: RefusedError | None) -> FlowscopeError:
        from flow_engine.live.signin.account import NO_STORE

        hint = f"Run {self._sign_in_once}" + ("" if self._account.is_kept else f" {NO_STORE}")
        problem = f"not signed in to {title} with the permissions that the flow needs"
        if refusal:
            return FlowscopeError(f"{problem}: {refusal.reason}", f"{refusal.advice} {hint}".strip())
        return FlowscopeError(problem, hint)


def _former_scopes(scopes: list[str]) -> list[str]:
    """A user may have consented only to the wider scopes that earlier versions asked for."""
    parts = (scope.rpartition("/") for scope in scopes)
    return list(dict.fromkeys(f"{resource}/{FORMER_SCOPES.get(name, name)}" for resource, _, name in parts))


def _tenant(origin: str | None) -> str:
    """A tenant's sites, its users' OneDrives and its admin centre differ in a suffix."""
    return re.sub(r"-(my|admin)(?=\.sharepoint)", "", origin or "")
