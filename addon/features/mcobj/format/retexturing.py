"""The two steps of the option `textures`, each of which keeps the header true."""

from dataclasses import replace

from ....core.report import Report, Steps
from ....snapshot import ImageSource, Scene
from ..options import ObjOptions
from .atlas import pack_atlas
from .placement import Placement
from .tiles import cut_tiles
from .world import World

Textured = tuple[Scene, ImageSource, Placement]


def as_tiles(
    scene: Scene, images: ImageSource, placement: Placement, world: World | None, report: Report
) -> Steps[Textured]:
    stored = world.stored if world else {}
    had_atlas = stored.get("texture_type") == "ATLAS"
    from_mineways = had_atlas and str(stored.get("exporter")).startswith("mineways")
    cut = yield from cut_tiles(scene, images, report, from_mineways=from_mineways)
    if cut is None:
        if had_atlas:
            report.warn(
                "ATLAS_KEPT",
                "The world's atlas was not cut, because its tiles are not where Mineways puts them "
                "and it is no PNG as Meshport wrote it; export the world again with tiles",
            )
        return scene, images, _with_header(placement, "ATLAS") if had_atlas else placement
    texture_type = "INDIVIDUAL_TILES" if cut.is_complete else "ATLAS"
    return cut.scene, cut.source, _with_header(placement, texture_type)


def as_atlas(
    scene: Scene,
    images: ImageSource,
    placement: Placement,
    world: World | None,
    options: ObjOptions,
    report: Report,
) -> Steps[Textured]:
    # An atlas in the scene is cut first, so that only the tiles in use are packed, by name.
    scene, images, placement = yield from as_tiles(scene, images, placement, world, Report())
    imported = world.block_types if world else {}
    packed = yield from pack_atlas(scene, images, placement.to_blocks, options, imported, report)
    if packed is None:
        return scene, images, placement
    header = replace(placement.header, texture_type="ATLAS", has_split_blocks=False)
    return *packed, replace(placement, header=header)


def _with_header(placement: Placement, texture_type: str) -> Placement:
    return replace(placement, header=replace(placement.header, texture_type=texture_type))
