"""The materials of items."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from .....snapshot import Input, Material
from ..model import Picture, pixel_material
from .frames import from_first_frame
from .textures import ItemTexture

_HOLES_BELOW = 0.01


class Look(NamedTuple):
    """All that decides the material of a face."""

    texture: ItemTexture | None
    double_sided: bool
    is_outline: bool


def item_material(name: str, look: Look, add_picture: Callable[[Picture], int]) -> Material:
    texture, double_sided, is_outline = look
    has_alpha = texture is not None and texture.has_alpha
    picture = None if texture is None else add_picture(Picture(name, texture.png))
    material = pixel_material(
        name, picture, double_sided=double_sided, holes_below=_HOLES_BELOW if has_alpha else None
    )
    material = replace(material, hides_backs=not double_sided, lets_light_through=is_outline)
    if is_outline:
        material = replace(material, name=f"{name} outline")
    elif not double_sided and (texture is None or texture.double_sided):
        material = replace(material, name=f"{name} front")
    if texture is None:
        return material
    color = material.base_color
    if texture.additive:
        black = Input.of(0.0)
        material = replace(
            material, base_color=black, emission=color, emission_strength=1.0, additive=True
        )
    elif texture.glow and color.texture:
        glow = replace(color.texture, image=add_picture(Picture(f"{name} glow", texture.glow)))
        material = replace(material, emission=replace(color, texture=glow), emission_strength=1.0)
    if texture.flipbook is None:
        return material
    transform = from_first_frame(texture.flipbook)
    inputs: dict[str, Any] = {
        key: replace(value, texture=replace(still, flipbook=texture.flipbook, transform=transform))
        for key, value in material.textured_inputs().items()
        if (still := value.texture)
    }
    return replace(material, **inputs)
