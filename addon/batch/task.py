"""One command on one file, as it travels to a worker, and what comes back."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any, Literal, Self

from ..cli.commands import given_options
from ..cli.parser import build_parser
from ..core.options import specs, unknown_option
from ..core.report import Error, escaped
from .stamps import Stamp

GRACE_SECONDS = 2.0  # for a cancelled task to clear up by itself

# Those that no options class declares.
_PLAIN_FLAGS = ("pose", "hold", "hold_left", "scene", "view_layer")


@dataclass(frozen=True)
class Task:
    command: str
    input: str | None  # paths are relative to `folder`, where they can be
    output: str | None
    options: Mapping[str, Any]
    folder: str
    time_limit: float  # in seconds

    def __str__(self) -> str:
        return f"{self.command} {escaped(self.input or self.output)}"

    def key(self) -> str:
        """Equal for tasks that do the same, wherever their folder has moved to."""
        return json.dumps([self.command, self.input, self.output, self.options], sort_keys=True)

    def arguments(self) -> Namespace:
        """What the command line would have parsed. Refuses a bad option."""
        words = [self.command]
        if self.input and self.output:
            words.append(f"--output={self.output}")
        parsed = _parser().parse_args([*words, "--", self.input or self.output or ""])
        known = [p + spec.name for cls, p in parsed.option_sets for spec in specs(cls)]
        plain = [name for name in _PLAIN_FLAGS if name in parsed]
        for name, value in self.options.items():
            if name in plain:
                if not isinstance(value, str):
                    raise Error("BAD_OPTION", f"{name} is {value!r}; it must be text")
            elif name not in known:
                raise unknown_option(name, [*known, *plain])
            setattr(parsed, name, value)
        for options_class, prefix in parsed.option_sets:
            given_options(options_class, parsed, prefix)
        return parsed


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
    fields = asdict(message) if isinstance(message, Task | Outcome) else message
    return json.dumps(fields).encode() + b"\n"


@cache
def _parser() -> ArgumentParser:
    return build_parser(inside_blender=False)
