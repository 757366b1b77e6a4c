"""Has Cycles work out the world, and the lamps whose nodes are not constant."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.arrays import F32, Vec3
from ...core.report import Report, Steps, quoted, scale_progress
from ...images.cube_map import BRIGHTEST
from ...snapshot import Light, Scene, World
from ...snapshot.request import CaptureRequest
from ..capture.emitters import has_nodes, read_emitted, renders_with_cycles
from ..capture.images import ImageLibrary
from ..capture.materials.dependencies import dependencies
from ..capture.materials.expression import ONE, ZERO, Operation, Value, walk
from ..capture.materials.operations import multiply, rewritten
from ..capture.materials.plain import nearest_input
from .baker import Baker
from .cycles import BakingScene
from .jobs import Job, Plane, Sky

_PROCEDURAL_SIDE = 256
_AUTO_SIDES = 16, 1024
_FOR_A_MEAN = Plane((32, 32))


def bake_lighting(scene: Scene, needs: CaptureRequest, report: Report, bake: bool) -> Steps[Scene]:
    """Returns the snapshot with its world, if that is needed, and with its lamps' nodes applied."""
    world = bpy.context.scene.world if needs.world else None
    lamps = dict.fromkeys(n.light.unbaked for n in scene.nodes if n.light and n.light.unbaked)
    if world is None and not lamps:
        return scene
    images = ImageLibrary(report)
    with BakingScene(images.blender_image) as cycles:
        lighting = _Lighting(
            images, Baker(images, cycles, "" if bake else "the option bake is off"), report
        )
        factors = {}
        for key in lamps:
            factors[key] = yield from scale_progress(lighting.lamp(bpy.data.lights[key]), 0, 0)
        if world:
            scene = replace(scene, world=(yield from lighting.world(world, needs.sky_size)))
    return _with_factors(scene, factors) if factors else scene


class _Lighting:
    def __init__(self, images: ImageLibrary, baker: Baker, report: Report) -> None:
        self._images = images
        self._baker = baker
        self._report = report

    def lamp(self, light: Any) -> Steps[tuple[Vec3, float]]:
        """Returns the colour and the strength of a lamp's nodes, but 1 for one that is constant."""
        user = f"The light {quoted(light.name)}"
        emitted = read_emitted(light, user, self._images, self._report)
        if any(map(_varies, emitted)):
            self._report.warn(
                "INPUT_APPROXIMATED", f"{user}: its nodes cast a pattern, and it shines evenly"
            )
        factors = []
        for value in rewritten(dict(enumerate(emitted)), _without_profile).values():
            factor = ONE
            if isinstance(value, Operation):
                job = Job(value, _FOR_A_MEAN if _varies(value) else Plane(), "samples")
                texels = yield from self._bake(job, user)
                factor = _stand_in(value) if texels is None else _color(texels.mean(axis=(0, 1)))
            factors.append(factor)
        return factors[0], factors[1][0]

    def world(self, world: Any, side: int | None) -> Steps[World]:
        name, user = world.name, f"The world {quoted(world.name)}"
        if not has_nodes(world):
            return World(name=name, color=_color(world.color))
        engine = "CYCLES" if renders_with_cycles() else "EEVEE"
        emitted = read_emitted(world, user, self._images, self._report, engine)
        value = multiply(*emitted) if emitted.strength != ZERO else ZERO
        if not isinstance(value, Operation):
            return World(name=name, color=_color(value))
        side = _side(value, self._images.size, side)
        texels = yield from self._bake(Job(value, Sky(side), "samples"), user)
        if texels is None:
            return World(name=name, color=_stand_in(value))
        cube = texels.reshape(6, side, side, 3)
        if (cube == cube[0, 0, 0]).all():
            return World(name=name, color=_color(cube[0, 0, 0]))
        if (peak := cube.max()) > BRIGHTEST:
            self._report.warn(
                "SKY_CLIPPED",
                f"{user}: its brightest spot is {peak:,.0f}, and a cube map holds {BRIGHTEST:,.0f}"
                ", so its sun gives less light; lower its strength, or use a sun lamp",
            )
        return World(name=name, color=_mean_light(cube), cube=cube.clip(0, BRIGHTEST))

    def _bake(self, job: Job, user: str) -> Steps[F32 | None]:
        """Returns the job's colours, or None after a warning."""
        yield from self._baker.run({job: "the lighting"})
        key, baked = self._baker.keys[job], self._baker.result(job)
        if baked is None:
            reason = self._baker.failures.get(key, "its map has vanished from the cache")
            self._report.warn(
                "NOT_BAKED", f"{user}: it gets a plain colour. It was not baked, because {reason}"
            )
            return None
        self._report.count("maps_baked", key in self._baker.fresh)
        return baked.texels[..., :3]


def _varies(value: Value) -> bool:
    """Tells whether a value can differ from one direction to another."""
    return any(e.kind.startswith("Tex") or e.kind == "NewGeometry" for e in walk([value]))


def _without_profile(operation: Operation) -> Value | None:
    """Replaces an IES profile, which a surface cannot show, by its strength.

    The result stays an operation, since constants have been applied by the capture.
    """
    if operation.kind != "TexIES":
        return None
    inputs = {"Value": operation.inputs["Strength"], "Value_001": ZERO}
    return Operation("Math", "Value", inputs, {"operation": "ADD"})


def _side(
    value: Value, size_of: Callable[[int], tuple[int, int] | None], chosen: int | None
) -> int:
    """Returns the side of a face, a power of two. A panorama's width spans four faces."""
    if not _varies(value):
        return 1
    found = dependencies({"": value})
    widths = [(size_of(image.settings["image"]) or (1, 1))[0] for image in found.images]
    wanted = max(widths) / 4 if widths else _PROCEDURAL_SIDE
    wanted = max(wanted, _PROCEDURAL_SIDE * found.is_procedural)
    least, most = _AUTO_SIDES
    return 1 << round(math.log2(chosen or min(max(wanted, least), most)))


def _mean_light(cube: F32) -> Vec3:
    """Returns the mean over all directions. A texel near a corner covers fewer of them."""
    squares = ((np.arange(cube.shape[1]) + 0.5) * 2 / cube.shape[1] - 1) ** 2
    weights = (1 + squares + squares[:, None]) ** -1.5
    return _color(np.einsum("yxc,yx->c", cube.mean(axis=0), weights / weights.sum()))


def _color(values: Any) -> Vec3:
    red, green, blue = (max(float(value), 0.0) for value in values)
    return red, green, blue


def _stand_in(value: Value) -> Vec3:
    nearest = nearest_input(value, is_color=True)
    return nearest.constant if nearest else ONE


def _with_factors(scene: Scene, factors: dict[Any, tuple[Vec3, float]]) -> Scene:
    """Multiplies the lamps' colours and powers, in their nodes and in the clips."""

    def lit(light: Light) -> Light:
        color, strength = factors[light.unbaked]
        tinted = _color(np.multiply(light.color, color))
        return replace(light, color=tinted, energy=light.energy * strength, unbaked=None)

    nodes = list(scene.nodes)
    of_tracks: dict[tuple[int, str], Any] = {}
    for index, node in enumerate(nodes):
        if node.light and node.light.unbaked:
            nodes[index] = node._replace(light=lit(node.light))
            keys = (index, "light.color"), (index, "light.energy")
            of_tracks.update(zip(keys, factors[node.light.unbaked], strict=True))
    clips = []
    for clip in scene.clips:
        tracks = list(clip.tracks)
        for place, track in enumerate(tracks):
            if (factor := of_tracks.get((track.item, track.property))) is not None:
                tracks[place] = track._replace(values=np.multiply(track.values, factor))
        clips.append(clip._replace(tracks=tuple(tracks)))
    return replace(scene, nodes=tuple(nodes), clips=tuple(clips))
