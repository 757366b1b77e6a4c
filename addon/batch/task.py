"""One command on one file, as it travels to a worker, and what comes back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from ..commands import COMMANDS
from ..core.options import unknown_option
from ..core.report import escaped
from ..feature import Invocation
from .stamps import Stamp

GRACE_SECONDS = 2.0  # for a cancelled task to clear up by itself
WITHOUT_BLENDER = "MESHPORT_WITHOUT_BLENDER"  # in the environment of a worker that needs none


@dataclass(frozen=True)
class Task:
    command: str
    input: str | None  # paths are relative to `folder`, where they can be
    output: str | None
    options: Mapping[str, object]
    folder: str
    time_limit: float  # in seconds

    def __str__(self) -> str:
        return f"{self.command} {escaped(self.input or self.output)}"

    def key(self) -> str:
        """Returns a key that is equal for tasks that do the same, even after their folder moves."""
        return json.dumps([self.command, self.input, self.output, self.options], sort_keys=True)

    def invocation(self) -> Invocation:
        """Returns the task as its command takes it. Refuses a bad option."""
        command = COMMANDS[self.command]
        known = command.option_names()
        for name in self.options:
            if name not in known:
                raise unknown_option(name, known)
        source = Path(self.input) if self.input else None
        # What Blender prints goes to the worker's log.
        call = Invocation(
            input=source, output=self.output or "", options=self.options, verbose=True
        )
        command.check(call)
        return call


@dataclass(frozen=True)
class Outcome:
    status: Literal["done", "skipped", "failed", "stopped"]
    report: dict[str, Any] = field(default_factory=dict)  # as --json has it
    stamps: dict[str, Stamp] = field(default_factory=dict)  # of all that was read and written
    # For each search: the folder, the name or "" for all, and a hash of what was found.
    searches: Sequence[Sequence[str]] = ()
    blender: str = ""  # the version that ran it
    log: str = ""  # what Blender printed

    @classmethod
    def failure(cls, code: str, message: str, log: str = "") -> Self:
        return cls("failed", {"error": {"code": code, "message": message}}, log=log)


def as_line(message: Task | Outcome | Mapping[str, str]) -> bytes:
    fields = vars(message) if isinstance(message, Task | Outcome) else message
    return json.dumps(fields).encode() + b"\n"
