"""Attaching. A client starts its own adapter as always, and that one passes messages to and from the session's host."""

from __future__ import annotations

from dap.adapter import sharing
from dap.adapter.arguments import Attach
from dap.adapter.peer import Peer
from dap.protocol.framing import Malformed, Message


class Relay:
    def __init__(self, client: Peer, listen: sharing.Listen) -> None:
        self.host: Peer | None = None
        self._client = client
        self._listen = listen
        self._earlier: list[Message] = []
        self._unanswered: dict[int, Message] = {}

    def takes(self, request: Message) -> bool:
        """Pass the request on if it is the host's to answer."""
        command = request["command"]
        if command == "attach" and self.host is None:
            self.host, messages = sharing.join(Attach.model_validate(request.get("arguments") or {}).id)
            self._listen(self.host, messages)
            for earlier in self._earlier:
                self.host.send(earlier)
        if self.host and command == "disconnect":
            self.host.close()  # now, or the host would keep our breakpoints until this process is gone
        if self.host is None or command == "disconnect":
            if command == "initialize" or command.endswith("Breakpoints"):
                self._earlier.append(request)
            return False
        self._unanswered[self.host.send(request)] = request
        return True

    def pass_down(self, message: Message | Malformed) -> None:
        if isinstance(message, Malformed) or message.get("event") == "initialized":
            return
        if message["type"] != "response":
            self._client.send(message)
        elif request := self._unanswered.pop(message["request_seq"], None):
            self._client.send({**message, "request_seq": request["seq"]})

    def lose_host(self) -> None:
        self.host = None
        for request in self._unanswered.values():
            self._client.refuse(request, "The session has ended.")
        self._unanswered.clear()
        self._client.event("output", category="console", output="The session has ended.\n")
        self._client.event("terminated")
