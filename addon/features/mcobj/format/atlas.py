"""Packs the textures of a scene's blocks into one image, for `textures="atlas"`."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F64, U8
from ....core.report import Error, Progress, Report, Steps, listed, quoted
from ....images.filtering import Filtering, Usage, resize
from ....images.plan import make_texture, plan_texture
from ....images.surface import WHITE, normal_map, split_light
from ....snapshot import Channel, ImageSource, Input, Material, Mesh, Scene, Texture, UvTransform
from ....snapshot.axes import scaling
from ..options import ObjOptions
from .atlas_images import MAX_SIDE, AddedImages, Layout, Tile, encode_atlas
from .atlas_meshes import Slots, face_slots, onto_atlas, with_changes, with_slots
from .materials import COLOR_MAPS, support

PADDING = 4  # texels around each tile

_SHARE_ON_GRID = 0.25
_GRID_TOLERANCE = 0.02  # of a sixteenth
_SAMPLE_SIZE = 1000  # vertices
_ABSENT, _REPEATS, _EXTENDS, _PLAIN = range(4)  # mp_tile_wrap
_USAGES: dict[str, Usage] = {"base_color": "color", "emission": "color", "normal": "normal"}
_FLAT = Material(name="").normal


class _Member(NamedTuple):
    """A material that goes into the atlas."""

    material: Material  # with its strengths applied to its emission and its normal map
    texture: Texture | None  # any of its textures, which all lie alike
    maps: dict[str, U8]  # its base colour with its alpha, and each other input that has a texture
    strength: float  # what its emission is multiplied by

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of its tile."""
        shapes = [rgba.shape for rgba in self.maps.values()]
        return max(shape[1] for shape in shapes), max(shape[0] for shape in shapes)

    @property
    def transparency(self) -> str:
        alpha = self.maps["base_color"][..., 3]
        if alpha.min() == 255:
            return "opaque"
        return "blended" if ((alpha > 0) & (alpha < 255)).any() else "cutout"


def pack_atlas(
    scene: Scene,
    source: ImageSource,
    to_blocks: F64,
    options: ObjOptions,
    imported: Container[str],
    report: Report,
) -> Steps[tuple[Scene, ImageSource] | None]:
    """Returns the scene with its blocks on an atlas, and its images. Without blocks, None.

    `imported` has the names of a world's own objects. They count as blocks even off the grid, as
    its plants, torches and levers are.
    """
    blocks = _block_nodes(scene, to_blocks, imported, report)
    used = {
        scene.nodes[index].materials[slot]: None
        for index, mesh in blocks.items()
        for slot in mesh.used_slots()
    }
    packer = _Packer(scene, source, options, report)
    for index in sorted(used, key=lambda index: scene.material(index).name):
        yield Progress(0.0, f"Packing {quoted(scene.material(index).name)}")
        packer.add(index)
    if not packer.members:
        return None
    layout = packer.lay_out()
    materials, shared = yield from packer.make_materials(layout)
    rows = {
        index: (_wrap(member), *_transform(member), *layout.box(tile))
        for (index, member), tile in zip(packer.members.items(), layout.tiles, strict=True)
    }
    done: dict[tuple[Mesh, Slots], tuple[Mesh, Slots]] = {}
    changes = {}
    for index, mesh in blocks.items():
        slots = scene.nodes[index].materials
        if (mesh, slots) not in done:
            tiles = np.array([rows.get(slot, (_ABSENT,) * 11) for slot in slots], np.float64)
            moved = onto_atlas(mesh, tiles, triangulate=options.triangulate)
            replacements = [shared.get(slot, slot) for slot in slots]
            done[mesh, slots] = with_slots(moved, face_slots(moved), replacements)
        changes[index] = done[mesh, slots]
    report.stats.update(atlas_size=[layout.width, layout.height], tiles=len(layout.tiles))
    changed = with_changes(scene, changes, materials)
    return replace(changed, images=tuple(packer.images.images)), packer.images


def _block_nodes(
    scene: Scene, to_blocks: F64, imported: Container[str], report: Report
) -> dict[int, Mesh]:
    """Returns the mesh of each node that is imported, or on the grid of sixteenths of a block."""
    to_grid = scaling(16.0) @ to_blocks
    blocks, others = {}, []
    for index, node in enumerate(scene.nodes):
        if node.mesh is not None and (mesh := scene.meshes[node.mesh]).face_count:
            matrix = to_grid @ node.matrix
            sample = mesh.positions[:: len(mesh.positions) // _SAMPLE_SIZE | 1]
            points = sample @ matrix[:3, :3].T + matrix[:3, 3]
            on_grid = (np.abs(points - points.round()) < _GRID_TOLERANCE).all(axis=1)
            if node.name in imported or on_grid.mean() >= _SHARE_ON_GRID:
                blocks[index] = mesh
            else:
                others.append(node.name)
    if others:
        report.warn(
            "NOT_IN_ATLAS",
            f"The atlas leaves out what is not on the block grid: {listed(others)}; "
            "if these are blocks, move them onto the grid, or set block_scale",
            len(others),
        )
    return blocks


def _wrap(member: _Member) -> int:
    if member.texture is None:
        return _PLAIN
    return _REPEATS if member.texture.wrap == "REPEAT" else _EXTENDS


def _transform(member: _Member) -> UvTransform:
    return member.texture.transform if member.texture else UvTransform()


class _Packer:
    """Collects materials, and then makes their images and the few materials that replace them."""

    def __init__(
        self, scene: Scene, source: ImageSource, options: ObjOptions, report: Report
    ) -> None:
        self.members: dict[int | None, _Member] = {}
        self.images = AddedImages(scene.images, source)
        self._scene = scene
        self._report = report
        held = support(options)
        self._kinds = [kind for kind in held.textured if kind != "alpha"]
        self._constants = held.constant
        self._area = 0

    def add(self, index: int | None) -> None:
        material = self._scene.material(index)
        emission, strength = self._light(material)
        normal = normal_map(material) if material.normal.texture else _FLAT
        material = replace(material, emission=emission, normal=normal)
        inputs: list[Input] = [getattr(material, kind) for kind in (*self._kinds, "alpha")]
        textures = [value.texture for value in inputs if value.texture]
        if len({(texture.transform, texture.wrap) for texture in textures}) > 1:
            self._report.warn(
                "NOT_IN_ATLAS",
                f"The atlas leaves out {quoted(material.name)}, whose maps lie differently; "
                "give them all the same Mapping node and extension",
            )
            return
        if not all(self.images.can_decode(texture.image) for texture in textures):
            return  # the source has warned
        kinds = [k for k in self._kinds if k == "base_color" or getattr(material, k).texture]
        maps = {kind: self._texels(material, kind) for kind in kinds}
        member = _Member(material, textures[0] if textures else None, maps, strength)
        self.members[index] = member
        width, height = member.size
        self._area += width * height
        if self._area > MAX_SIDE**2:
            raise self._too_large()

    def lay_out(self) -> Layout:
        """Returns a layout whose sides are powers of two, with a tile for each member."""
        members = list(self.members.values())
        sizes = np.array([member.size for member in members], np.int32) + 2 * PADDING
        order = np.lexsort((-sizes[:, 0], -sizes[:, 1]))
        width = 1 << int(sizes[:, 0].max() - 1).bit_length()
        while (shelves := _native.atlas_pack(sizes[order], width)).height > width:
            width *= 2
        if width > MAX_SIDE:
            raise self._too_large()
        places = (shelves.places[order.argsort()] + PADDING).tolist()
        tiles = (
            Tile(member.material.name, self._texture_name(member), x, y, *member.size)
            for member, (x, y) in zip(members, places, strict=True)
        )
        return Layout(width, 1 << (shelves.height - 1).bit_length(), tuple(tiles))

    def make_materials(self, layout: Layout) -> Steps[tuple[list[Material], dict[int | None, int]]]:
        """Returns the scene's materials followed by the new ones, and each member's new index."""
        groups: dict[tuple[str, tuple[Input, ...]], dict[int | None, _Member]] = defaultdict(dict)
        for index, member in self.members.items():
            constants = tuple(getattr(member.material, kind) for kind in self._constants)
            groups[member.transparency, constants][index] = member
        strength = max(member.strength for member in self.members.values())
        atlases: dict[str, Texture] = {}
        materials, shared = list(self._scene.materials), {}
        for (transparency, _), group in groups.items():
            inputs: dict[str, Input] = {}
            first = next(iter(group.values()))
            for kind in self._kinds:
                if _is_one_number(kind, list(group.values())):
                    own = first.strength / strength if kind == "emission" else 1.0
                    inputs[kind] = getattr(first.material, kind).scaled(own)
                    continue
                if kind not in atlases:
                    yield Progress(0.0, "Drawing the atlas")
                    atlases[kind] = self._draw(kind, layout, strength)
                inputs[kind] = Input(WHITE, texture=atlases[kind])
            mask = atlases["base_color"].with_channel(Channel.ALPHA)
            inputs["alpha"] = Input(WHITE, texture=None if transparency == "opaque" else mask)
            inputs.update((kind, getattr(first.material, kind)) for kind in self._constants)
            shared.update(dict.fromkeys(group, len(materials)))
            plain = Material(name=f"atlas_{transparency}", emission_strength=strength)
            materials.append(replace(plain, **inputs))  # type: ignore[arg-type]
        return materials, shared

    def _draw(self, kind: str, layout: Layout, strength: float) -> Texture:
        """Makes the atlas of one input. The padding shows what lay beyond each tile's edge."""
        atlas = np.zeros((layout.height, layout.width, 4), np.uint8)
        atlas[..., 3] = 255  # so that opaque tiles make an opaque image
        for member, tile in zip(self.members.values(), layout.tiles, strict=True):
            material, rgba = member.material, member.maps.get(kind)
            if kind == "emission" and member.strength != strength:
                dimmed = material.emission.scaled(member.strength / strength)
                material, rgba = replace(material, emission=dimmed), None
            rgba = self._texels(material, kind) if rgba is None else rgba
            texture = getattr(material, kind).texture or material.alpha.texture
            filtering = Filtering(_USAGES.get(kind, "data"), not texture or texture.closest)
            rgba = resize(rgba, tile.width, tile.height, filtering)
            margins = (PADDING, PADDING), (PADDING, PADDING), (0, 0)
            padded = np.pad(rgba, margins, "wrap" if _wrap(member) == _REPEATS else "edge")
            height, width, _ = padded.shape
            atlas[tile.y - PADDING :, tile.x - PADDING :][:height, :width] = padded
        index = self.images.add_png(
            "atlas" if kind == "base_color" else f"atlas_{kind}",
            encode_atlas(atlas, layout),
            is_color=_USAGES.get(kind) == "color",
        )
        channel = Channel.COLOR if kind in COLOR_MAPS else Channel.LUMINANCE
        return Texture(index, channel, closest=True)

    def _texels(self, material: Material, kind: str) -> U8:
        alpha = material.alpha if kind == "base_color" else None
        plan = plan_texture(getattr(material, kind), alpha, Filtering(_USAGES.get(kind, "data")))
        texels = make_texture(plan, self.images.images, self.images, compares=False)
        assert texels is not None  # `add` takes only materials whose images can be decoded
        return texels.rgba

    def _light(self, material: Material) -> tuple[Input, float]:
        """Returns the emission as a colour within 1, and a strength from 1 up."""
        if not material.emission_strength:
            return Input.of(0.0), 1.0
        light = material.emission.scaled(material.emission_strength)
        brightest = 1.0
        if light.texture and self.images.images[light.texture.image].is_hdr:
            pixels = self.images.load_pixels(light.texture.image)
            colors = pixels.texels[..., :3] if pixels else np.ones(1)
            brightest = float(colors.max(initial=1, where=np.isfinite(colors)))
        return split_light(light, brightest)

    def _texture_name(self, member: _Member) -> str:
        texture = member.material.base_color.texture
        return self.images.images[texture.image].name if texture else member.material.name

    def _too_large(self) -> Error:
        largest = max(self.members.values(), key=lambda member: member.size[0] * member.size[1])
        width, height = largest.size
        return Error(
            "TOO_LARGE",
            f"The textures do not fit an atlas of {MAX_SIDE} x {MAX_SIDE} texels; scale down the "
            f"largest, such as the {width} x {height} of {quoted(largest.material.name)}, or "
            "export the world in parts",
        )


def _is_one_number(kind: str, members: list[_Member]) -> bool:
    """Tells whether an input has the same constant in all these materials, and so needs no map."""
    if any(kind in member.maps for member in members):
        return False
    values = {
        (getattr(member.material, kind).constant, member.strength if kind == "emission" else 1.0)
        for member in members
    }
    return len(values) == 1
