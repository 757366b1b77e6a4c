"""The colours that the game multiplies grey textures by, as packed RGB."""

import re
from collections.abc import Sequence

import numpy as np

from ..document import JsonValue
from .assets import Assets

WHITE = 0xFFFFFF

_GRASS = 0x7CBD6B
_GRASS_MAP = "minecraft:colormap/grass"
# The colours that the game has in its code, for blocks and for items without a definition.
_BY_NAME = {
    r"(potted_)?((short_|tall_)?grass|(large_)?fern)(_block|_top|_bottom)?": _GRASS,
    r"spruce_leaves": 0x619961,
    r"birch_leaves": 0x80A755,
    r"(oak|jungle|acacia|dark_oak|mangrove)_leaves|vine": 0x48B518,
    r"lily_pad": 0x208030,
    r"water(_cauldron)?": 0x3F76E4,
    r"leather_(helmet|chestplate|leggings|boots|horse_armor)(_\w+_trim)?": 0xA06540,
}


def tints_by_name(item: str, assets: Assets) -> Sequence[int]:
    """Returns the tints of one of the game's own ids. A mod's are in its code, and unknown."""
    for pattern, color in _BY_NAME.items():
        if re.fullmatch(f"minecraft:(block/|item/)?(?:{pattern})", item):
            return [_grass(assets, 0.5, 1) if color == _GRASS else color]
    return []


def read_tint(source: JsonValue, assets: Assets) -> int:
    """Reads an entry of an item definition's `tints`, for an item that nobody has dyed."""
    if source.get("type").text().removeprefix("minecraft:") == "grass":
        climate = source.get("temperature").number(0.5), source.get("downfall").number(1)
        return _grass(assets, *np.clip(climate, 0, 1))
    color = source.either("value", "default")
    if isinstance(color.raw, list):
        return int.from_bytes(round(255 * min(max(part, 0), 1)) for part in color.numbers(3))
    if color.given and type(color.raw) is not int:
        raise color.error("must be a whole number, or a list of 3 numbers")
    return int(color.raw) & WHITE if color.given else WHITE


def _grass(assets: Assets, temperature: float, downfall: float) -> int:
    rgba = assets.sheet(_GRASS_MAP).rgba if assets.has_texture(_GRASS_MAP) else None
    if rgba is None:
        return _GRASS
    height, width, _ = rgba.shape
    row, column = (1 - downfall * temperature) * (height - 1), (1 - temperature) * (width - 1)
    return int.from_bytes(rgba[int(row), int(column), :3].tobytes())
