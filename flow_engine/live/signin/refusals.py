"""Entra's refusals, each with advice on what to do. Microsoft may change its codes, so they choose only a hint."""

from __future__ import annotations

import re

from flow_base.errors import FlowscopeError
from flow_base.strings import cut
from flow_engine.live.signin.settings import AZURE_CLI, BROWSER, DEVICE_CODE

_REDIRECT = "give the app the redirect URI http://localhost, for mobile and desktop applications"
_USE_BROWSER = f'set auth.method to "{BROWSER}", and {_REDIRECT}'
_OWN_APP = "register an app of your own, and give its id to `flowscope init --client-id`"
_CHECK_APP = "Check auth.clientId and auth.tenantId, that the app allows public client flows, and `flowscope scopes`."

# Codes, the sign-in method that the advice is for (None for any), and the advice. The first that fits is given.
_ADVICE: list[tuple[set[int], str | None, str]] = [
    ({530035, 53003, 530036}, DEVICE_CODE, f"Your tenant blocks device codes: {_USE_BROWSER}."),
    ({530035, 53000, 53003}, None, "A policy of your tenant blocks this. Ask an administrator what it allows."),
    ({65001, 65002, 50105}, AZURE_CLI, f"The Azure CLI may not use this service in your tenant: {_OWN_APP}."),
    ({65001, 90094}, None, "The app lacks consent. Give it as you sign in, or ask an administrator to."),
    ({50076, 50078, 50079, 50158}, None, "Sign in again, with your second factor."),
    ({50173, 70008, 70043, 700082}, None, "The sign-in has expired, so sign in again."),
    ({50011, 500113}, None, f"In the Entra admin center, {_REDIRECT}."),
    ({7000218}, None, "In the app's registration, turn on Allow public client flows."),
    ({50020, 90002, 500011}, None, "The account or the service is in another tenant. Check auth.tenantId."),
]
_OTHERWISE = {
    # A blocked device code may show its error only in the browser, and then simply expires here.
    DEVICE_CODE: f"{_CHECK_APP} If your tenant blocks device codes, {_USE_BROWSER}.",
    BROWSER: _CHECK_APP,
    AZURE_CLI: "",
}


class RefusedError(FlowscopeError):
    """Entra gave no token, and said why."""

    def __init__(self, said: str, method: str) -> None:
        found = re.search(r"AADSTS(\d+)[^\r\n]*", said)
        first_line = found[0] if found else said.strip().partition("\n")[0]
        self.reason = cut(first_line.partition(" Trace ID:")[0].strip(), 500) or "no reason was given"
        code = int(found[1]) if found else None
        fitting = (advice for codes, only, advice in _ADVICE if code in codes and only in (None, method))
        self.advice = next(fitting, "")
        super().__init__(f"the sign-in failed: {self.reason}", self.advice or _OTHERWISE[method])
