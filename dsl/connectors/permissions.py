"""The delegated permissions of one call: its operation's, and those that its arguments add."""

from __future__ import annotations

import re

from dsl.connectors.binding import BoundCall
from dsl.model import member

# A scope that reads -> the scope that earlier versions asked for in its place, which users may have consented to.
FORMER_SCOPES = {
    "AllSites.Read": "AllSites.Write",
    "Files.Read": "Files.ReadWrite",
    "TeamworkTag.Read": "TeamworkTag.ReadWrite",
    "User.ReadBasic.All": "User.Read.All",
}
# A scope -> the next one that includes it.
WIDER = {**FORMER_SCOPES, "AllSites.Write": "AllSites.FullControl"}

_SHARED_WITH_ME = ("Mail.Read", "Mail.ReadWrite", "Mail.Send")
_CHANGES_PERMISSIONS = re.compile(r"/(break|reset)roleinheritance|/(add|remove)roleassignment", re.IGNORECASE)
_MENTIONS = {"<at>": "User.ReadBasic.All", "<atTag>": "TeamworkTag.Read"}


def scopes_of(call: BoundCall) -> list[str]:
    scopes, arguments = list(call.operation.scopes or call.table.scopes), call.arguments
    if member(arguments, "mailboxAddress") or member(arguments, "emailMessage", "From"):
        return [f"{scope}.Shared" if scope in _SHARED_WITH_ME else scope for scope in scopes]
    if call.connector == "sharepointonline" and call.operation.name == "HttpRequest":
        if _CHANGES_PERMISSIONS.search(str(member(arguments, "parameters", "uri"))):
            return ["AllSites.FullControl"]
        if str(member(arguments, "parameters", "method")).upper() == "GET":
            return ["AllSites.Read"]
    if call.connector == "teams" and "Message" in call.operation.name:  # each mention is looked up
        text = str(member(arguments, "body", "messageBody"))
        return scopes + [scope for mark, scope in _MENTIONS.items() if mark in text]
    return scopes
