"""The CommonMCOBJ header: its twelve values, and the calls into its C parser and writer."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from .... import _native
from ....core.arrays import Int3, Vec3
from ....core.files import decode_text, read_bytes
from ....core.names import one_line, valid_text
from ....core.report import Error, quoted
from .files import SIGNATURE
from .obj_lines import without_no_break_spaces
from .problems import Problem, describe_quirk, find_value_problems

# Nearly every header is within the first block. None is looked for past the second.
SEARCH_SIZES = (64 * 1024, 16 * 1024 * 1024)


class Extras(NamedTuple):
    """Keys and sections that version 1 does not have, as whole lines of the file."""

    inside: tuple[str, ...] = ()  # before the end marker
    after: tuple[str, ...] = ()  # after it


@dataclass(frozen=True, kw_only=True)
class Header:
    """A file's header. A missing key has the default shown here, and is listed in `problems`."""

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
    extras: Extras = field(default=Extras(), compare=False, repr=False)

    def values(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in KEYS}

    def lacks(self, key: str) -> bool:
        return any(
            problem.code == "MISSING_KEY" and problem.key == key for problem in self.problems
        )


KEYS = tuple(entry.name for entry in fields(Header) if entry.compare)


def read_header(path: Path) -> Header | None:
    """Reads an OBJ file's header. Returns None if it has none."""
    parsed = _find_header(path)
    if parsed is None:
        return None
    values: dict[str, Any] = {
        key: _text(raw) if isinstance(raw, bytes) else raw for key, raw in parsed.values.items()
    }
    problems = [describe_quirk(each.code, each.line, _text(each.key)) for each in parsed.quirks]
    problems += find_value_problems(values, KEYS)
    blocks = parsed.extras_inside, parsed.extras_after
    extras = Extras(*(tuple(map(_text, block.splitlines())) for block in blocks))
    return Header(**values, problems=tuple(problems), extras=extras)


def _find_header(path: Path) -> "_native.ParsedHeader | None":
    if os.path.exists(path) and not (path.is_file() or path.is_dir()):  # noqa: PTH110
        cause = "is a pipe or a device, and an OBJ is read more than once"
        raise Error("CANNOT_READ", f"{quoted(path)} {cause}; save it as a file")
    parsed, searched = None, 0
    for size in SEARCH_SIZES:
        data = read_bytes(path, size)
        is_whole_file = len(data) < size
        data = without_no_break_spaces(data)
        if parsed is None and data.find(b"#", searched) < 0 and (searched or is_whole_file):
            return None  # there is no comment, so the lines need not be parsed
        if not is_whole_file:  # drop the line that was cut
            data = data[: max(data.rfind(b"\n"), data.rfind(b"\r")) + 1]
        searched = len(data)
        try:
            parsed = _native.parse_header(data)
        except _native.Fault as fault:
            raise Error("BAD_HEADER", f"{quoted(path)}, {fault.args[1]}") from None
        if is_whole_file or (parsed and parsed.complete):
            break
    return parsed


def _text(raw: bytes) -> str:
    return valid_text(decode_text(raw))


def header_text(header: Header, own_lines: Iterable[str]) -> bytes:
    """Returns the comments that start an OBJ file: the header, our signature and `own_lines`."""
    own = (one_line(f"# {line.strip().removeprefix('#')}") for line in own_lines)
    text = _native.header_text(header.values(), _comments(header.extras.inside)).tobytes()
    return text + _comments([*header.extras.after, f"{SIGNATURE} {_native.VERSION}", *own])


def _comments(lines: Iterable[str]) -> bytes:
    """Writes each text as exactly one comment line. Users may have edited it in Blender."""
    flat = (without_continuation(" ".join(valid_text(line).splitlines())) for line in lines)
    return "".join(f"{line}\n" if line.startswith("#") else f"# {line}\n" for line in flat).encode()


def without_continuation(text: str) -> str:
    """Replaces a final backslash, which in OBJ would join the next line to this one."""
    return text[:-1] + "/" if text.endswith("\\") else text
