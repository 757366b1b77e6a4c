"""Writes the world: a colour, and a cube map where it varies."""

from ....core.report import Steps
from ....images.cube_map import encode_cube_dds
from ....snapshot import World
from ....snapshot.axes import AXES
from ..options import SceneOptions
from . import text
from .layout import Layout


def world_fields(
    world: World | None, options: SceneOptions, layout: Layout
) -> Steps[dict[str, object]]:
    """Writes the cube map, if there is one. Returns the world's keys of the .scene."""
    if world is None:
        return {}
    fields: dict[str, object] = {"WorldColor": text.vector(*world.color, 1)}
    if world.cube is not None:
        data = yield from encode_cube_dds(world.faces(AXES[options.axes]), mipmaps=options.mipmaps)
        name = layout.claim(f"{world.name}_skybox", ".dds")
        layout.write(name, data)
        fields["Skybox"] = layout.from_scene(name)
    return fields
