"""Cuts Mineways' atlases and our own into named tiles, for `textures="tiles"`."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F64, I32
from ....core.report import Progress, Report, Steps, listed, quoted
from ....images.filtering import Filtering
from ....images.plan import plan_texture
from ....images.recipes import to_rgba8
from ....snapshot import ImageSource, Input, Material, Mesh, Pixels, Scene, UvTransform
from .atlas_images import AddedImages, Layout, Tile, read_layout
from .atlas_meshes import Slots, face_slots, with_changes, with_slots, with_uvs
from .materials import MAPS
from .mineways_atlas import mineways_layouts, name_tiles

_MINEWAYS_IMAGE = re.compile(r"-RGBA?(\.png)?(\.\d+)?$")
_FLAT_NORMAL = (128, 128, 255)


class _Atlas(NamedTuple):
    """A layout in the form in which C looks faces up."""

    layout: Layout
    texel_tiles: I32  # (height, width), bottom row first
    boxes: F64

    @classmethod
    def of(cls, layout: Layout) -> "_Atlas":
        texel_tiles = np.full((layout.height, layout.width), -1, np.int32)
        for index, (_, _, x, y, width, height) in enumerate(layout.tiles):
            # One texel more, for the faces whose UVs all lie on the tile's edge.
            rows = slice(max(y - 1, 0), y + height + 1)
            texel_tiles[::-1][rows, max(x - 1, 0) : x + width + 1] = index
        return cls(layout, texel_tiles, np.array([layout.box(tile) for tile in layout.tiles]))

    def find(self, mesh: Mesh) -> "_native.FoundTiles":
        return _native.atlas_find_tiles(mesh.handle, self.texel_tiles, self.boxes)


class CutScene(NamedTuple):
    scene: Scene
    source: ImageSource
    is_complete: bool  # no face is left on an atlas


def cut_tiles(
    scene: Scene, source: ImageSource, report: Report, *, from_mineways: bool
) -> Steps[CutScene | None]:
    """Gives each tile of the scene's atlases a material. Returns None if it finds no atlas.

    With `from_mineways`, materials are cut even if their image is missing or has been renamed.
    """
    users = {
        index: (scene.meshes[node.mesh], node.materials)
        for index, node in enumerate(scene.nodes)
        if node.mesh is not None and scene.meshes[node.mesh].uv_sets
    }
    cutter = _TileCutter(scene, source, report)
    distinct = list(dict.fromkeys(users.values()))
    yield from cutter.find_atlases(distinct, from_mineways=from_mineways)
    if not cutter.atlases:
        return None
    done = {}
    for mesh, slots in distinct:
        if not cutter.atlases.keys().isdisjoint(slots):
            yield Progress(0.0, f"Cutting the tiles of {quoted(mesh.name)}")
            done[mesh, slots] = cutter.cut(mesh, slots)
    if cutter.uncut:
        report.warn(
            "ATLAS_KEPT",
            f"Some faces of {listed(cutter.uncut)} do not lie within one tile, so they keep the "
            "whole atlas; move their UVs into a tile",
            len(cutter.uncut),
        )
    report.stats["tiles"] = len(cutter.materials) - len(scene.materials)
    changes = {index: done[user] for index, user in users.items() if user in done}
    changed = with_changes(scene, changes, cutter.materials)
    changed = replace(changed, images=tuple(cutter.images.images))
    return CutScene(changed, cutter.images, not cutter.uncut)


class _TileCutter:
    def __init__(self, scene: Scene, source: ImageSource, report: Report) -> None:
        self.atlases: dict[int | None, _Atlas] = {}  # by material
        self.materials = list(scene.materials)
        self.images = AddedImages(scene.images, source)
        self.uncut: dict[str, None] = {}
        self._report = report
        self._indices: dict[Material, int] = {}
        self._pixels = cache(source.load_pixels)
        self._tile_material = cache(self._make_tile_material)

    def find_atlases(self, users: list[tuple[Mesh, Slots]], *, from_mineways: bool) -> Steps[None]:
        """Notes the atlas of each material that has one."""
        by_image: dict[int | None, set[int]] = defaultdict(set)
        for index in {index for _, slots in users for index in slots if index is not None}:
            material = self.materials[index]
            if all(texture.transform == UvTransform() for texture in material.textures()):
                texture = material.base_color.texture
                by_image[texture.image if texture else None].add(index)
        sizes: dict[tuple[int, int] | None, set[int]] = defaultdict(set)
        for number, materials in by_image.items():
            yield Progress(0.0, "Looking for atlases")
            if number is None:
                if from_mineways:
                    sizes[None] |= materials
                continue
            image = self.images.images[number]
            if layout := image.suffix == ".png" and read_layout(self.images.read_file(number)):
                self.atlases.update(dict.fromkeys(materials, _Atlas.of(layout)))
                continue
            may_be_atlas = from_mineways or _MINEWAYS_IMAGE.search(image.name)
            if may_be_atlas and (pixels := self._pixels(number)):
                sizes[pixels.texels.shape[1], pixels.texels.shape[0]] |= materials
        for size, materials in sizes.items():
            self._find_mineways(users, materials, size)

    def _find_mineways(
        self, users: list[tuple[Mesh, Slots]], materials: set[int], size: tuple[int, int] | None
    ) -> None:
        """Takes the layout that the most materials fit, and names its tiles."""
        atlases = [_Atlas.of(layout) for layout in mineways_layouts(size)]
        fits = [(atlas, _tiles_of(materials, users, atlas)) for atlas in atlases]
        if fits:
            atlas, tiles = max(fits, key=lambda fit: len(fit[1]))
            blocks = [(self.materials[index].name, tiles[index]) for index in sorted(tiles)]
            named = atlas._replace(layout=name_tiles(atlas.layout, blocks, self._report))
            self.atlases.update(dict.fromkeys(tiles, named))

    def cut(self, mesh: Mesh, slots: Slots) -> tuple[Mesh, Slots]:
        """Moves each face from its atlas to its tile. Returns the mesh and its slots."""
        uvs = mesh.per_corner(mesh.uv_sets[0]).copy()
        choices = face_slots(mesh).copy()
        materials = list(slots)
        moved = np.zeros(mesh.face_count, np.intp)  # 1 + the place in `found` of its atlas
        found: dict[int, tuple[int, _native.FoundTiles]] = {}
        for slot, faces in mesh.faces_by_slot().items():
            index = slots[slot]
            if index is None or not (atlas := self.atlases.get(index)):
                continue
            if id(atlas) not in found:
                found[id(atlas)] = len(found) + 1, atlas.find(mesh)
            place, result = found[id(atlas)]
            inside = faces[result.tiles[faces] >= 0]
            if len(inside) < len(faces):
                self.uncut[self.materials[index].name] = None
            tiles, numbers = np.unique(result.tiles[inside], return_inverse=True)
            choices[inside], moved[inside] = len(materials) + numbers, place
            materials += [self._tile_material(index, tile) for tile in tiles.tolist()]
        for place, result in found.values():
            np.copyto(uvs, result.uvs, where=(moved == place)[mesh.corner_faces(), None])
        used, numbers = np.unique(choices, return_inverse=True)
        kept = [materials[choice] for choice in used] or [None]
        return with_slots(with_uvs(mesh, uvs), numbers.astype(np.int32), kept)

    def _make_tile_material(self, index: int, number: int) -> int:
        """Returns the index of a material like this one that shows only one tile."""
        whole, layout = self.materials[index], self.atlases[index].layout
        tile = layout.tiles[number]
        inputs = {kind: self._tile_input(whole, kind, layout, tile) for kind in MAPS}
        material = replace(whole, name=tile.material, blender_name="", **inputs)  # type: ignore[arg-type]
        if material not in self._indices:
            self._indices[material] = len(self.materials)
            self.materials.append(material)
        return self._indices[material]

    def _tile_input(self, whole: Material, kind: str, layout: Layout, tile: Tile) -> Input:
        value: Input = getattr(whole, kind)
        if not (value.texture and (pixels := self._pixels(value.texture.image))):
            return value
        part = _crop(pixels, layout, tile)
        if constant := _as_constant(value, kind, part):
            return constant
        color = whole.base_color.texture
        is_color = color and color.image == value.texture.image
        name = tile.texture if is_color else f"{tile.texture}_{kind}"
        image = self.images.add_part(name, value.texture.image, part)
        return replace(value, texture=replace(value.texture, image=image, wrap="REPEAT"))


def _tiles_of(
    materials: set[int], users: list[tuple[Mesh, Slots]], atlas: _Atlas
) -> dict[int, list[int]]:
    """Returns the tiles of each of these materials that has most of its faces within tiles."""
    found: dict[int, list[I32]] = defaultdict(list)
    for mesh, slots in users:
        if not materials.isdisjoint(slots):
            tiles = atlas.find(mesh).tiles
            for slot, faces in mesh.faces_by_slot().items():
                if (index := slots[slot]) is not None and index in materials:
                    found[index].append(tiles[faces])
    joined = {index: np.concatenate(parts) for index, parts in found.items()}
    return {
        index: np.unique(tiles[tiles >= 0]).tolist()
        for index, tiles in joined.items()
        if (tiles >= 0).mean() > 0.5
    }


def _crop(pixels: Pixels, layout: Layout, tile: Tile) -> Pixels:
    """Returns a tile's part of an image, which may be a larger or smaller copy of the atlas."""
    height, width, _ = pixels.texels.shape
    left, right = (x * width // layout.width for x in (tile.x, tile.x + tile.width))
    top, bottom = (y * height // layout.height for y in (tile.y, tile.y + tile.height))
    part = pixels.texels[::-1][top : max(bottom, top + 1), left : max(right, left + 1)]
    return pixels._replace(texels=part[::-1].copy())


def _as_constant(value: Input, kind: str, part: Pixels) -> Input | None:
    """Returns a constant for an input whose tile says no more than that."""
    if kind == "base_color":
        return None
    rgb = to_rgba8(part, plan_texture(value, None, Filtering()).recipes, srgb=kind == "emission")
    first = tuple(rgb[0, 0, :3].tolist())
    if (rgb[..., :3] != first).any():
        return None
    if kind == "normal":
        return Material.normal if first == _FLAT_NORMAL else None
    if kind == "emission":
        return None if any(first) else Input.of(0.0)
    if kind == "alpha" and first[0] < 255:
        return None  # Blender darkens a colour map whose alpha is not in use
    return Input.of(first[0] / 255)
