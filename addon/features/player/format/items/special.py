"""Items whose shapes are in the game's code, and in no pack."""

from typing import Any

from .....core.report import Error, quoted
from ..document import JsonValue
from .assets import Assets

_SHIELDS = [f"minecraft:entity/{folder}shield_base_nopattern" for folder in ("", "shield/")]
_UV_PER_TEXEL = 16 / 64


def special_model(kind: str, assets: Assets) -> JsonValue:
    """Returns the shield as a Java model, and refuses the other kinds."""
    if kind != "shield":
        raise Error(
            "CODED_MODEL",
            f"{quoted(assets.file)} is drawn by the game's or a mod's code, as chests, beds and "
            "heads are, so no pack has its shape; use a Blockbench model of it",
        )
    texture = next(filter(assets.has_texture, _SHIELDS), _SHIELDS[0])
    boxes = [_box([-6, -11, -2], (12, 22, 1), 0), _box([-1, -3, -1], (2, 6, 6), 26)]
    return JsonValue({"textures": {"shield": texture}, "elements": boxes}, assets.file)


def _box(start: list[int], size: tuple[int, int, int], u: int) -> dict[str, Any]:
    """Makes an element whose faces are laid out as in a skin, and turns it to face south."""
    w, h, d = size
    rects = {
        "east": (0, d, d, d + h),
        "north": (d, d, d + w, d + h),
        "west": (d + w, d, 2 * d + w, d + h),
        "south": (2 * d + w, d, 2 * (d + w), d + h),
        "up": (d + w, d, d, 0),
        "down": (d + 2 * w, 0, d + w, d),
    }
    faces = {
        side: {"texture": "#shield", "uv": [n * _UV_PER_TEXEL for n in (u + u0, v0, u + u1, v1)]}
        for side, (u0, v0, u1, v1) in rects.items()
    }
    end = [corner + length for corner, length in zip(start, size, strict=True)]
    return {"from": start, "to": end, "faces": faces, "rotation": {"origin": [0, 0, 0], "y": 180}}
