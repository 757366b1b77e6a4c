"""Reads the .mcmeta file that makes a Minecraft texture an animation."""

from pathlib import Path
from typing import Any

from ..core import limits
from ..core.files import read_text
from ..core.json_text import member, parse_json
from ..core.report import Error, quoted
from ..snapshot import Flipbook

MAX_FRAMES = 10_000
MAX_TICKS = 10_000_000  # of one loop; Blender's curves count exactly up to 2**24


def read_flipbook(path: Path, width: int, height: int) -> Flipbook | None:
    """Reads the .mcmeta of a picture of this size. Returns None if the picture is a still."""
    return parse_flipbook(read_text(path, limits.MCMETA), path, width, height)


def parse_flipbook(text: str, path: Path, width: int, height: int) -> Flipbook | None:
    """Parses the text of a .mcmeta, which errors call `path`.

    As in the game, a listed frame that the picture lacks is skipped.
    """
    content = parse_json(text, path, limits.MCMETA, "BAD_JSON")
    animation = member(_object(content, "the file", path), "animation")
    if animation is None:
        return None
    columns, rows = _grid(_object(animation, '"animation"', path), width, height, path)
    if columns * rows == 1:
        return None
    usual_time = _whole(member(animation, "frametime", 1), '"frametime"', 1, path)
    listed = member(animation, "frames") or range(columns * rows)
    if not isinstance(listed, list | range):
        raise _refusal(path, '"frames" must be a list in square brackets')
    if len(listed) > MAX_FRAMES:
        raise limits.MCMETA.refusal(path, f"{MAX_FRAMES:,} frames")
    frames = [_frame(entry, usual_time, path) for entry in listed]
    shown = tuple((cell, ticks) for cell, ticks in frames if cell < columns * rows)
    if not shown:
        raise _refusal(path, f'"frames" must count from 0 to {columns * rows - 1}')
    if sum(ticks for _, ticks in shown) > MAX_TICKS:
        raise limits.MCMETA.refusal(path, f"{MAX_TICKS:,} ticks")
    return Flipbook(columns, rows, shown)


def _grid(animation: dict[str, Any], width: int, height: int, path: Path) -> tuple[int, int]:
    """Returns the columns and the rows. Frames are squares, unless a side is stated."""
    is_stated = any(member(animation, key) is not None for key in ("width", "height"))
    across, down = (
        _whole(
            member(animation, key, side if is_stated else min(width, height)), f'"{key}"', 1, path
        )
        for key, side in (("width", width), ("height", height))
    )
    if width % across or height % down:
        raise _refusal(
            path, f"frames of {across} x {down} must fill its {width} x {height} picture"
        )
    return width // across, height // down


def _frame(entry: object, usual_time: int, path: Path) -> tuple[int, int]:
    stated = entry if isinstance(entry, dict) else {"index": entry}
    return (
        _whole(member(stated, "index"), 'the "index" of a frame', 0, path),
        _whole(member(stated, "time", usual_time), 'the "time" of a frame', 1, path),
    )


def _whole(value: Any, name: str, least: int, path: Path) -> int:
    if type(value) not in (int, float) or not least <= value <= MAX_TICKS or value % 1:
        rule = f"a whole number from {least} to {MAX_TICKS:,}, without quotes"
        raise _refusal(path, f"{name} must be {rule}")
    return int(value)


def _object(value: object, name: str, path: Path) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _refusal(path, f"{name} must be an object in curly brackets")
    return value


def _refusal(path: Path, rule: str) -> Error:
    return Error("BAD_FILE", f"{quoted(path)}: {rule}")
