"""Sprites, made one pixel thick as the game makes them."""

from pathlib import Path

import numpy as np

from ..... import _native
from .....core import limits
from .....core.files import read_whole
from .....core.report import Report
from .....images.png import read_png_size
from ..model import Model
from ..space import TO_BLENDER
from .builder import ElementMesh, ItemBuilder
from .frames import played_frames
from .grip import built_in_chain, with_grips
from .textures import ItemTexture, Sheet, load_sheet, read_mcmeta

_LAYER_GAP = 0.01  # pixels
_SLAB = np.full((1, 1, 1, 4), 255, np.uint8)


def read_sprite(path: Path, report: Report) -> Model:
    png = read_whole(path, limits.ITEM)
    read_png_size(png, path)
    builder = ItemBuilder(path)
    add_sprite(builder, load_sheet(path.stem, png, read_mcmeta(path), path, report))
    return with_grips(builder.finish(), built_in_chain("item/handheld", path))


def add_sprite(builder: ItemBuilder, sheet: Sheet, layer: int = 0) -> None:
    """Extrudes one layer. A missing texture becomes a full slab, which shows the placeholder."""
    frames = _SLAB if sheet.rgba is None else played_frames(sheet.rgba, sheet.flipbook)
    column = np.ascontiguousarray(frames).reshape(-1, *frames.shape[2:])
    max_quads = builder.triangles_left // 2
    geometry = _native.item_sprite(column, len(frames), layer * _LAYER_GAP, TO_BLENDER, max_quads)
    if geometry is None:
        raise builder.too_many_triangles()
    alpha = frames[..., 3]
    has_alpha = bool((alpha[:, alpha.any(axis=0)] < 255).any())
    # The back of an opaque solid is never seen, so its material need not hide it.
    texture = ItemTexture(sheet.name, sheet.png, (1, 1), not has_alpha, has_alpha, sheet.flipbook)
    count = len(geometry.corners) // 4
    builder.add(ElementMesh(geometry, [4] * count, [texture] * count))
