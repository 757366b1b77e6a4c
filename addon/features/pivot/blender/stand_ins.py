"""Plain Blender materials that show baked ones in the .glb, where glTF cannot say their nodes."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import bpy

from ....blender.build.materials import build_image, build_material
from ....blender.context.temporary_settings import override
from ....core.arrays import U8
from ....core.report import Report, Steps, drain
from ....images.png import encode_png
from ....images.store import TextureRequest, TextureStore
from ....images.surface import WHITE, pbr_surface
from ....snapshot import Channel, ImageSource, Input, Material, Scene


class StandIns(TextureStore[int]):
    """Builds materials and their images, which last as long as `stack`."""

    def __init__(self, scene: Scene, source: ImageSource, stack: ExitStack, report: Report) -> None:
        super().__init__(scene.images, source)
        self._stack = stack
        self._report = report
        self._built: dict[int, bpy.types.Image] = {}

    def build(self, material: Material) -> bpy.types.Material:
        surface = pbr_surface(material, self.brightest)
        maps = {}
        for role, plan in surface.plans.items():
            request = TextureRequest(plan, f"{material.name}_{role}", plan.filtering.usage)
            if surface.mapping and plan.layers and (image := drain(self.get(request))) is not None:
                texture = replace(surface.mapping, image=image, channel=Channel.COLOR)
                maps[role] = Input(WHITE, texture=texture)
        alpha = Input.of(surface.albedo[3])
        if surface.opacity.alpha.texture and "albedo" in maps and (own := maps["albedo"].texture):
            alpha = Input(WHITE, texture=replace(own, channel=Channel.ALPHA))
        plain = Material(
            name=material.name,
            base_color=maps.get("albedo", Input(surface.albedo[:3])),
            alpha=alpha,
            metallic=maps.get("metallic", Input.of(surface.metallic)),
            roughness=maps.get("roughness", Input.of(surface.roughness)),
            emission=maps.get("emission", Input(surface.emission)),
            emission_strength=surface.emission_strength,
            normal=maps.get("normal", Material.normal),
        )
        namesake: Any = bpy.data.materials.get((material.name, None))
        if namesake:
            override(self._stack, namesake, "name", f"{material.name} aside")
        result = build_material(plain, self._built)
        self._stack.callback(bpy.data.materials.remove, result)
        result.use_backface_culling = not material.double_sided
        return result

    def _write(self, request: TextureRequest, rgba: U8, inputs: str) -> Steps[int]:
        yield from ()
        image = build_image(request.name, encode_png(rgba).tobytes(), self._report)
        self._stack.callback(bpy.data.images.remove, image)
        if request.plan.filtering.usage != "color":
            image.colorspace_settings.is_data = True
        self._built[len(self._built)] = image
        return len(self._built) - 1
