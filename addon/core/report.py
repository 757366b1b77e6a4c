"""What an export or import tells its caller: progress, and then a Report or an Error."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from .. import _native

T = TypeVar("T")


class Error(Exception):
    """A failure that the user can mend. The message names the thing, the rule and the cure."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def out_of_memory() -> Error:
    """Returns the Error that commands and operators show for a MemoryError."""
    return Error(
        "OUT_OF_MEMORY",
        "There is not enough memory; close other programs, or use fewer objects or smaller images",
    )


@contextmanager
def faults_of(name: object) -> Iterator[None]:
    """Turns a fault that C finds into an Error about the thing of that name."""
    try:
        yield
    except _native.Fault as fault:
        raise Error(fault.args[0], f"{quoted(name)}: {fault.args[1]}") from None


@dataclass
class Notice:
    """Something that was skipped or approximated, and how many times."""

    code: str
    message: str
    count: int = 1


@dataclass
class Report:
    files: list[Path] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    stats: dict[str, Any] = field(default_factory=dict)
    _by_message: dict[str, Notice] = field(default_factory=dict, repr=False, compare=False)

    def warn(self, code: str, message: str, count: int = 1) -> None:
        """Adds a warning. One that was given before is only counted."""
        if message in self._by_message:
            self._by_message[message].count += count
        else:
            self._by_message[message] = Notice(code, message, count)
            self.warnings.append(self._by_message[message])

    def count(self, name: str, amount: int = 1) -> None:
        self.stats[name] = self.stats.get(name, 0) + amount

    def as_json(self) -> dict[str, Any]:
        return {
            "files": [str(path) for path in self.files],
            "warnings": [asdict(warning) for warning in self.warnings],
            "stats": self.stats,
        }


@contextmanager
def reporting(report: Report | None) -> Iterator[Report]:
    """Yields the caller's report. If there is none, its warnings become Python warnings."""
    own = Report() if report is None else report
    yield own
    for notice in own.warnings if report is None else ():
        warnings.warn(notice.message, stacklevel=4)


class Inspection(NamedTuple):
    """What is in a file: as data in the report, and as lines for a person."""

    report: Report
    lines: list[str]
    valid: bool = True
    interrupted: bool = False


class Progress(NamedTuple):
    fraction: float
    label: str


# Long work is a generator, so that its caller may redraw between steps, or cancel by closing it.
Steps: TypeAlias = Generator[Progress, None, T]


def drain(steps: Steps[T], on_progress: Callable[[Progress], None] | None = None) -> T:
    """Runs the steps to their end, and returns their result."""
    with closing(steps):
        while True:
            try:
                progress = next(steps)
            except StopIteration as stop:
                result: T = stop.value
                return result
            if on_progress:
                on_progress(progress)


def scale_progress(steps: Steps[T], start: float, end: float) -> Steps[T]:
    """Runs `steps`, and maps their progress onto the range from `start` to `end`."""
    with closing(steps):
        while True:
            try:
                fraction, label = next(steps)
            except StopIteration as stop:
                result: T = stop.value
                return result
            yield Progress(start + fraction * (end - start), label)


def escaped(name: object) -> str:
    """Returns the name with line breaks and other unprintable characters escaped."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(name))


def quoted(name: object) -> str:
    """Returns the name escaped and in quotes, as messages show it."""
    return f'"{escaped(name)}"'


def listed(names: Iterable[object], max_shown: int = 5) -> str:
    everything = list(names)
    shown = ", ".join(map(quoted, everything[:max_shown]))
    hidden = len(everything) - max_shown
    return f"{shown} and {hidden} more" if hidden > 0 else shown


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
