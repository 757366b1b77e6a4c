"""The CommonMCOBJ header: its twelve values, reading it, and writing it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ... import _native
from ...arrays import Int3, Vec3
from ...files import read_bytes
from ...names import one_line
from ...report import Error, quoted
from .problems import Problem, describe_quirk, find_value_problems

# Nearly every header is within the first block. None is looked for past the second.
_SEARCH_SIZES = (64 * 1024, 16 * 1024 * 1024)
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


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

    def values(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in KEYS}

    def lacks(self, key: str) -> bool:
        return any(
            problem.code == "MISSING_KEY" and problem.key == key for problem in self.problems
        )


KEYS = tuple(entry.name for entry in fields(Header) if entry.compare)


def read_header(path: Path) -> Header | None:
    for size in _SEARCH_SIZES:
        data = read_bytes(path, size)
        is_whole_file = len(data) < size
        problems = []
        if data.startswith(_UTF16_MARKS):
            data = data.decode("utf-16", "replace").encode()
            problems.append(describe_quirk("NOT_UTF8", 1, ""))
        if not is_whole_file:
            data = data[: max(data.rfind(b"\n"), data.rfind(b"\r")) + 1]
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
        key: _decode(raw) if isinstance(raw, bytes) else raw for key, raw in raw_values.items()
    }
    problems += [describe_quirk(code, line, _decode(key)) for code, line, key in quirks]
    problems += find_value_problems(values, KEYS)
    return Header(**values, problems=tuple(problems))


def _decode(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace")  # what Windows editors save


def spell(value: object) -> str:
    """A value in the one spelling that MCprep reads correctly."""
    if isinstance(value, tuple):
        return f"({', '.join(map(spell, value))})"
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(value + 0.0) if isinstance(value, float) else str(value)


def header_text(header: Header, own_lines: Iterable[str]) -> str:
    lines = [
        "COMMON_MC_OBJ_START",
        *(f"{key}: {spell(value)}" for key, value in header.values().items()),
        "COMMON_MC_OBJ_END",
        f"Exported by Meshport {_native.VERSION}",
        *(line.strip().removeprefix("#") for line in own_lines),
    ]
    return "".join(without_continuation(one_line(f"# {line}")) + "\n" for line in lines)


def without_continuation(text: str) -> str:
    """In OBJ, a backslash at the end joins the next line to this one."""
    return text[:-1] + "/" if text.endswith("\\") else text
