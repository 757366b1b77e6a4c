"""Reads and checks a jobs file. Its globs are left as they are."""

import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..commands import COMMANDS
from ..core import limits
from ..core.files import read_text
from ..core.options import unknown_option
from ..core.report import Error, quoted
from .task import Task

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")

_KEYS = ("command", "input", "output", "options", "timeout")
_PLACEHOLDERS = ("stem", "folder")
# A key of over 32 dotted parts. tomllib's time and memory grow with the square of their number.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")


class Job(NamedTuple):
    """One [[job]] table. The plan makes a Task of it for each input file."""

    number: int  # from 1
    patterns: list[str]
    template: Task  # its input is still to be chosen, and its output to be filled in


def read_jobs(path: Path, time_limit: float) -> list[Job]:
    tables = _job_tables(path)
    jobs = []
    for number, table in enumerate(tables, 1):
        try:
            jobs.append(_job(number, table, path.parent, time_limit))
        except Error as error:
            raise Error("BAD_OPTION", f"{quoted(path)}, job {number}: {error}") from None
    return jobs


def _job_tables(path: Path) -> list[dict[str, Any]]:
    def refusal(reason: str) -> Error:
        return Error("BAD_OPTION", f"{quoted(path)} {reason}")

    text = read_text(path, limits.JOBS)
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise refusal(f"nests too deeply at line {line}; a job is one flat table")
    try:
        document = _normalized(tomllib.loads(text))
    except ValueError as error:
        raise refusal(f"is not valid TOML: {error}") from None
    except RecursionError:
        raise refusal("nests too deeply; a job is one flat table") from None
    tables = document.pop("job", None)
    if not tables or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        raise refusal("has no jobs; start each with a line [[job]]")
    if document:
        raise refusal(f"has {quoted(next(iter(document)))} outside any job; move it under [[job]]")
    return tables


def _normalized(table: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the table with its keys in one spelling, so that `--Z-Up` means `z_up`."""
    result = {key.lower().lstrip("-").replace("-", "_"): value for key, value in table.items()}
    if len(result) < len(table):
        raise Error("BAD_OPTION", f"two of {', '.join(table)} are the same key; remove one")
    return result


def _job(number: int, table: Mapping[str, Any], folder: Path, time_limit: float) -> Job:
    table = _normalized(table)
    for key in table:
        _check_known(key, _KEYS, "key")
    command = _text(table, "command").strip().lower()
    _check_known(command, COMMANDS, "command")
    takes = {"input": COMMANDS[command].input, "output": COMMANDS[command].output}
    for key, argument in takes.items():
        if key in table and argument is None:
            raise Error("BAD_OPTION", f"{command} takes no {key}; remove it")

    patterns = []
    if takes["input"]:
        given = table.get("input")
        items = given if isinstance(given, list) and given else [given]
        patterns = [_path(_text({"input": item}, "input")) for item in items]
    output = _path(_text(table, "output")) if takes["output"] else None
    for name in PLACEHOLDER.findall(output or ""):
        _check_known(name.lower(), _PLACEHOLDERS if patterns else (), "placeholder")
    options = table.get("options", {})
    if not isinstance(options, dict):
        raise Error("BAD_OPTION", "options must be a table, such as { z_up = true }")
    seconds = table.get("timeout", time_limit)
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds < 1e9:
        raise Error("BAD_OPTION", f"timeout is {seconds!r}; it must be a number of seconds over 0")

    first = patterns[0] if patterns else None
    template = Task(command, first, output, _normalized(options), str(folder), float(seconds))
    template.invocation()
    return Job(number, patterns, template)


def _text(table: Mapping[str, Any], key: str) -> str:
    value = table.get(key)
    if not isinstance(value, str) or not value.strip():
        found = "is missing" if value is None else f"is {value!r}"
        raise Error("BAD_OPTION", f'{key} {found}; write {key} = "..."')
    return value


def _path(text: str) -> str:
    """Returns a path with forward slashes, so that a jobs file from Windows works everywhere."""
    if any(character < " " for character in text):
        cause = "in double quotes a backslash starts an escape"
        raise Error("BAD_OPTION", f"{quoted(text)} is no path, as {cause}; write it with /")
    return text.replace("\\", "/")


def _check_known(word: str, known: Collection[str], kind: str) -> None:
    if word not in known:
        raise unknown_option(word, known, kind)
