"""A small resource pack of armour, painted here: steel in the new layout, leather in the old."""

import numpy as np

from tests.items import write
from tests.skins import encode

WORDS = {"head": "helmet", "chest": "chestplate", "legs": "leggings", "feet": "boots"}
GOLD = [(255 - 14 * step, 225 - 22 * step, 110 - 13 * step, 255) for step in range(8)]

# Rectangles of a sheet: (left, top, right, bottom).
_OUTER = [(8, 0, 16, 8), (0, 8, 32, 11), (0, 11, 9, 14), (15, 11, 32, 14), (20, 16, 28, 20)]
_OUTER += [(16, 20, 40, 29), (44, 16, 48, 20), (40, 20, 56, 25), (8, 16, 12, 20), (0, 28, 16, 32)]
_INNER = [(16, 28, 40, 32), (0, 20, 16, 29)]
_OUTER_EDGES = [(0, 10, 32, 11), (11, 0, 13, 11), (16, 28, 40, 29), (23, 22, 25, 26)]
_OUTER_EDGES += [(40, 24, 56, 25), (0, 28, 16, 29)]
_INNER_EDGES = [(16, 30, 40, 31), (5, 24, 7, 26)]


def sheet(rectangles, color, grain=0):
    rgba = np.zeros((32, 64, 4), np.uint8)
    shade = np.random.default_rng(1).integers(0, 3, (32, 64, 1)) * grain
    for left, top, right, bottom in rectangles:
        area = np.s_[top:bottom, left:right]
        rgba[area][..., :3], rgba[area][..., 3] = np.subtract(color, shade[area]), 255
    return rgba


def write_pack(folder):
    """It has steel, leather, the trim `band` and the trim material `gold`."""
    assets = folder / "assets/minecraft"
    pictures = {"trims/color_palettes/gold": np.array([GOLD], np.uint8)}
    layers = {}
    for number, layer, plates, edges in (
        (1, "humanoid", _OUTER, _OUTER_EDGES),
        (2, "humanoid_leggings", _INNER, _INNER_EDGES),
    ):
        layers[layer] = [{"texture": "steel"}]
        pictures |= {
            f"entity/equipment/{layer}/steel": sheet(plates, (200, 208, 222), 12),
            f"models/armor/leather_layer_{number}": sheet(plates, (255, 255, 255), 14),
            f"models/armor/leather_layer_{number}_overlay": sheet(edges, (96, 64, 44), 8),
            f"trims/entity/{layer}/band": sheet(edges, (0xE0, 0xE0, 0xE0), 0x20),
        }
    write(assets / "equipment/steel.json", {"layers": layers})
    for name, rgba in pictures.items():
        write(assets / f"textures/{name}.png", encode(rgba))
    return folder
