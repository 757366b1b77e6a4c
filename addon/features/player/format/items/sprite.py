"""Sprites, made one pixel thick as the game makes them."""

from pathlib import Path

import numpy as np

from ..... import _native
from .....core import limits
from .....core.arrays import U8
from .....core.files import read_whole
from .....core.report import Report
from .....images.png import read_png_size
from ..model import Model
from ..space import TO_BLENDER
from .builder import ElementMesh, ItemBuilder
from .grip import built_in_chain, with_grips
from .textures import ItemTexture, Sheet, decode_texture, find_inside

_LAYER_GAP = 0.01  # pixels
_SLAB = np.full((1, 1, 4), 255, np.uint8)


def read_sprite(path: Path, report: Report) -> Model:
    png = read_whole(path, limits.ITEM)
    read_png_size(png, path)
    rgba = decode_texture(png, path.stem, path, report)
    builder = ItemBuilder(path)
    add_layer(builder, path.stem, png, rgba, count_frames(path, rgba))
    return with_grips(builder.finish(), built_in_chain("item/handheld", path))


def count_frames(path: Path | None, rgba: U8 | None) -> int:
    """Counts a texture's frames. With a .mcmeta file beside it, it is a column of squares."""
    if path is None or rgba is None or not find_inside(path.parent, [f"{path.name}.mcmeta"]):
        return 1
    height, width, _ = rgba.shape
    return 1 if height % width else int(height // width)


def add_layer(
    builder: ItemBuilder, name: str, png: bytes | None, rgba: U8 | None, frames: int, layer: int = 0
) -> None:
    """Extrudes one layer. A missing texture becomes a full slab, which shows the placeholder."""
    frame = _SLAB if rgba is None else rgba[: len(rgba) // frames]
    max_quads = builder.triangles_left // 2
    geometry = _native.item_sprite(frame, frames, layer * _LAYER_GAP, TO_BLENDER, max_quads)
    if geometry is None:
        raise builder.too_many_triangles()
    alpha = frame[..., 3]
    blends = bool(((alpha > 0) & (alpha < 255)).any())
    # The back of an opaque solid is never seen, so its material needs no alpha to hide it.
    sheet = ItemTexture(name, None if rgba is None else png, (1, 1), not blends, blends)
    count = len(geometry.corners) // 4
    builder.add(ElementMesh(geometry, [4] * count, [sheet] * count))


def add_sprite(builder: ItemBuilder, sheet: Sheet, layer: int = 0) -> None:
    """Extrudes one layer. A missing texture becomes a full slab, which shows the placeholder."""
    add_layer(builder, sheet.name, sheet.png, sheet.rgba, 1, layer)
