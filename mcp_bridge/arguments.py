"""The tools' arguments. A field's docstring is what the model reads about it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from dap.protocol.run_options import with_run_options
from mcp_serving.arguments import Arguments

DEFAULT_WAIT_MS = 30_000
Scope = Literal["variables", "actions", "trigger", "parameters", "tables", "all"]


class Breakpoint(Arguments):
    line: int | None = None
    node_id: str | None = None
    action: str | None = None
    variable: str | None = None
    """Pause when it changes."""
    condition: str | None = None
    hit_condition: str | None = None
    """3, >=3 or %3."""
    log_message: str | None = None
    """Log, with {expressions}, instead of pausing."""

    @model_validator(mode="before")
    @classmethod
    def _read_shorthand(cls, given: Any) -> Any:
        if isinstance(given, int | str):
            return {"line" if str(given).isdecimal() else "action": given}
        return given

    @model_validator(mode="after")
    def _needs_a_place(self) -> Self:
        if self.line is None and not (self.node_id or self.action or self.variable):
            raise ValueError("give a line, a nodeId, an action or a variable")
        return self


class Waiting(Arguments):
    timeout_ms: float = Field(DEFAULT_WAIT_MS, ge=0)
    """After this the answer is `running`, and the flow goes on. 0 polls."""


@with_run_options(per_server=False)
class Start(Waiting):
    hints: ClassVar[Mapping[str, str]] = {"offline": "To run offline, give live: []."}

    file: str
    """A .ff.ts file, an exported flow (.json or .zip), a saved run, a cloud run's address, or a .py script."""
    trigger_payload: Any = None
    """The trigger's body, or the path of a JSON file."""
    variables: dict[str, Any] | None = None
    parameters: dict[str, Any] | None = None
    breakpoints: list[Breakpoint] = Field(default_factory=list)
    stop_on_entry: bool = True
    mocks: dict[str, Any] | str | None = None
    """Action name to its outputs, such as {"statusCode": 200, "body": {}}; or a file of them."""
    live: list[str] | None = None
    """The only actions whose calls may go live; the run stops at any other. [] is offline."""
    pause_on: list[Literal["failure", "unhandled", "write"]] = Field(default_factory=list)
    stop_before: list[str] | None = None
    finding: int | None = None
    """Run on the inputs of this finding of debug_explore."""


class Continue(Waiting):
    reverse: bool = False


class Step(Waiting):
    into: bool = False
    """Enter a child flow."""
    out: bool = False
    """Leave the block or child flow."""
    back: bool = False
    thread: int | None = None


class SetBreakpoints(Arguments):
    file: str | None = None
    """The root flow, unless given."""
    breakpoints: list[Breakpoint]


class InFrame(Arguments):
    frame_index: NonNegativeInt = 0
    """From debug_call_stack."""


class GetVariables(InFrame):
    scope: Scope = "all"
    depth: NonNegativeInt = 1


class GetValue(InFrame):
    scope: Scope = "all"
    path: str = ""
    """Such as Get_items.body.value[0].Title or ["a.b"]."""
    depth: NonNegativeInt = 2
    offset: NonNegativeInt | None = None
    """Read on in a long string or list."""


class Evaluate(InFrame):
    expression: str


class Source(Arguments):
    file: str | None = None
    flow: str | None = None
    """Which flow, if the file or the session has several."""
    line: int | None = None
    offset: NonNegativeInt = 0
    """Read on in a long outline."""


class Goto(Arguments):
    step: int


class History(Arguments):
    action: str | None = None
    expression: str | None = None
    """Evaluated just after each execution."""
    status: str | None = None
    offset: NonNegativeInt = 0


class Why(InFrame):
    expression: str | None = None
    action: str | None = None


class SetValue(Arguments):
    name: str
    """A variable or an action, with a path if only a part changes."""
    value: Any


class Edit(Waiting):
    action: str
    op: Literal["set", "add", "remove"] = "set"
    path: str = ""
    """In the action's JSON, such as inputs.body.id or expression.and[0]. Leave out for the whole action."""
    value: Any = None
    after: str | None = None
    """Where an added action goes; or give before."""
    before: str | None = None
    flow: str | None = None


class Runs(Arguments):
    address: str
    """A flow's portal address or resource id. An environment's lists its flows."""
    status: str | None = None
    top: int = Field(10, ge=1, le=30)


class Attach(Arguments):
    id: str | None = None
    """Needed only if several sessions are open."""
