"""The CommonMCOBJ header: its twelve values, reading it, and writing it."""

import codecs
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from .... import _native
from ....core.arrays import Int3, Vec3
from ....core.files import decode_text, read_bytes, utf16_codec
from ....core.names import one_line, valid_text
from ....core.report import Error, quoted
from .obj_lines import without_no_break_spaces
from .problems import Problem, describe_quirk, find_value_problems

# Nearly every header is within the first block. None is looked for past the second.
_SEARCH_SIZES = (64 * 1024, 16 * 1024 * 1024)
_START, _END = "COMMON_MC_OBJ_START", "COMMON_MC_OBJ_END"
_START_LINE = re.compile(rf"#\s*{_START}\s*$".encode(), re.IGNORECASE | re.MULTILINE)


class Extras(NamedTuple):
    """Keys and sections that version 1 does not have, as whole lines of the file."""

    inside: tuple[str, ...] = ()
    after: tuple[str, ...] = ()  # the end marker


@dataclass(frozen=True, kw_only=True)
class Header:
    """A key that a file lacks has the default shown here, and is listed in `problems`."""

    version: int = 1
    exporter: str = ""
    world_name: str = ""
    world_path: str = ""
    export_bounds_min: Int3 = (0, 0, 0)
    export_bounds_max: Int3 = (0, 0, 0)
    export_offset: Vec3 = (0.0, 0.0, 0.0)
    block_scale: float = 1.0
    block_origin_offset: Vec3 = (0.0, 0.0, 0.0)
    z_up: bool = False
    texture_type: str = "ATLAS"
    has_split_blocks: bool = False
    problems: tuple[Problem, ...] = field(default=(), compare=False, repr=False)
    extras: Extras = field(default=Extras(), compare=False, repr=False)  # only an import has them

    def values(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in KEYS}

    def lacks(self, key: str) -> bool:
        return any(
            problem.code == "MISSING_KEY" and problem.key == key for problem in self.problems
        )


KEYS = tuple(entry.name for entry in fields(Header) if entry.compare)


def read_header(path: Path) -> Header | None:
    parsed, searched = None, 0
    for size in _SEARCH_SIZES:
        data, is_whole_file, is_utf16 = _beginning(path, size)
        if parsed is None and data.find(b"#", searched) < 0 and (searched or is_whole_file):
            return None  # which spares a plain file the parsing of every line
        if not is_whole_file:
            data = _whole_lines(data)
        searched = len(data)
        try:
            parsed = _native.parse_header(data)
        except _native.Fault as fault:
            raise Error("BAD_HEADER", f"{quoted(path)}, {fault.args[1]}") from None
        if is_whole_file or (parsed and parsed[2]):
            break
    if parsed is None:
        return None
    raw_values, quirks, _ = parsed
    values: dict[str, Any] = {
        key: decode_text(raw) if isinstance(raw, bytes) else raw for key, raw in raw_values.items()
    }
    problems = [describe_quirk("NOT_UTF8", 1, "")] if is_utf16 else []
    problems += [describe_quirk(code, line, decode_text(key)) for code, line, key in quirks]
    problems += find_value_problems(values, KEYS)
    return Header(**values, problems=tuple(problems))


def read_extras(path: Path) -> Extras:
    inside: list[str] = []
    after: list[str] = []
    kept, in_section = inside, False
    for line in _header_and_following_comments(path):
        text = _comment(line)
        key, colon, _ = text.partition(":")
        if text.upper() == _END:
            kept, in_section = after, False
        elif text.startswith("__") and (in_section or text.endswith("_START")):
            in_section = not in_section
            kept.append(line)
        elif in_section or (kept is inside and colon and key.strip().lower() not in KEYS):
            kept.append(line)
    return Extras(tuple(inside), tuple(after))


def first_comments(path: Path) -> list[str]:
    """The text of the comments before the file's first statement."""
    data, _, _ = _beginning(path, _SEARCH_SIZES[0])
    lines, _ = _comment_run(data.removeprefix(codecs.BOM_UTF8))
    return [_comment(line) for line in lines]


def _header_and_following_comments(path: Path) -> list[str]:
    lines: list[str] = []
    for size in _SEARCH_SIZES:
        data, is_whole_file, _ = _beginning(path, size)
        data = data if is_whole_file else _whole_lines(data)
        start = _START_LINE.search(data.replace(b"\r", b"\n"))
        lines, has_ended = _comment_run(data[start.end() :]) if start else ([], False)
        if has_ended or is_whole_file:
            break
    return lines


def _comment_run(data: bytes) -> tuple[list[str], bool]:
    """The comment lines at the start, and whether anything else follows them."""
    lines = data.splitlines()
    run = list(takewhile(lambda line: line.lstrip()[:1] in (b"", b"#"), lines))
    return [decode_text(line.lstrip()) for line in run if line.strip()], len(run) < len(lines)


def _comment(line: str) -> str:
    return line.removeprefix("#").strip()


def _beginning(path: Path, size: int) -> tuple[bytes, bool, bool]:
    """The first bytes, whether they are the whole file, and whether they were UTF-16."""
    if os.path.exists(path) and not (path.is_file() or path.is_dir()):  # noqa: PTH110
        cause = "is a pipe or a device, and an OBJ is read more than once"
        raise Error("CANNOT_READ", f"{quoted(path)} {cause}; save it as a file")
    data = read_bytes(path, size)
    is_utf16 = utf16_codec(data) is not None
    text = decode_text(data).encode() if is_utf16 else data
    return without_no_break_spaces(text), len(data) < size, is_utf16


def _whole_lines(data: bytes) -> bytes:
    return data[: max(data.rfind(b"\n"), data.rfind(b"\r")) + 1]


def spell(value: object) -> str:
    """A value in the one spelling that MCprep reads correctly."""
    if isinstance(value, tuple):
        return f"({', '.join(map(spell, value))})"
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(value + 0.0) if isinstance(value, float) else str(value)


def header_text(header: Header, own_lines: Iterable[str]) -> str:
    def as_comment(line: str) -> str:
        line = " ".join(valid_text(line).splitlines())  # it comes from a custom property
        return line if line.startswith("#") else f"# {line}"

    lines = [
        f"# {_START}",
        *(one_line(f"# {key}: {spell(value)}") for key, value in header.values().items()),
        *map(as_comment, header.extras.inside),
        f"# {_END}",
        *map(as_comment, header.extras.after),
        f"# Exported by Meshport {_native.VERSION}",
        *(one_line(f"# {line.strip().removeprefix('#')}") for line in own_lines),
    ]
    return "".join(without_continuation(line) + "\n" for line in lines)


def without_continuation(text: str) -> str:
    """In OBJ, a backslash at the end joins the next line to this one."""
    return text[:-1] + "/" if text.endswith("\\") else text
