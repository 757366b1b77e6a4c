"""Runs Cycles in a temporary scene, so that the user's own settings are never touched."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import F32, F64
from ...core.parallel import thread_count
from ...core.terminal import blender_output
from ...snapshot import Attribute, Domain, Mesh
from ...snapshot.world import CUBE_FACES
from .. import arrays
from ..build.geometry import add_attribute
from ..build.meshes import fill_mesh
from ..capture.bake_sources import DEFORMING
from ..capture.materials.expression import ZERO
from ..context.simulations import caches_held
from .jobs import MAIN_UV, Job, PlacedLayout, Plane, Sky
from .node_trees import fill_material, fill_world

_TARGET_UV = "target"
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float64)


class CannotBake(Exception):
    """Its text is the reason, as a warning gives it."""


class Band(NamedTuple):
    """Some rows of a job's texture, from the bottom. A large one is baked in several bands."""

    job: Job
    rows: range

    @property
    def size(self) -> tuple[int, int]:
        return self.job.target.size[0], len(self.rows)

    def placed(self, uvs: F32 | F64) -> F32:
        """Returns the UVs that make this band fill an image."""
        height, count = self.job.target.size[1], len(self.rows)
        return (uvs * (1, height / count) - (0, self.rows.start / count)).astype(np.float32)


class BakingScene(ExitStack):
    """The scene is made on first use, and removed on closing."""

    def __init__(self, image_at: Callable[[int], bpy.types.Image]) -> None:
        super().__init__()
        self._image_at = image_at
        self._scene: Any = None

    def bake(self, bands: Sequence[Band]) -> list[F32]:
        """Bakes one band of a mesh, or any number of planes, all normals or none.

        Returns their pixels, bottom row first, with an alpha of 0 where no face lies.
        """
        scene = self._open_with_cycles()
        target, is_normal = bands[0].job.target, bands[0].job.encoding == "normal"
        _configure(scene, 1 if isinstance(target, Plane) else target.samples)
        made: list[Any] = []
        try:
            if isinstance(target, Plane):
                obj = self._add_object(_planes(bands), np.eye(4), made)
            elif isinstance(target, Sky):
                obj = self._add_sky(bands[0], made)
                bands = [bands[0]._replace(job=bands[0].job._replace(value=ZERO))]  # for the cube
            else:
                obj = self._add_layout(target, bands[0], made)
            images = [self._add_material(obj.data, band, made) for band in bands]
            kind = "ENVIRONMENT" if isinstance(target, Sky) else "NORMAL" if is_normal else "EMIT"
            _call_cycles(scene, obj, kind, on_plane=isinstance(target, Plane))
            return [_pixels(image) for image in images]
        finally:
            bpy.data.batch_remove(made)

    def for_light(self, samples: int) -> Any:
        """Sets the scene up for `bake_light`, and returns it for the caller to fill."""
        scene = self._open_with_cycles()
        _configure(scene, samples)
        scene.render.bake.use_pass_color = False
        return scene

    def bake_light(self, squares: F32) -> F32:
        """Returns the diffuse light on each of (n, 4, 3) squares. They cast no shadows."""
        count = len(squares)
        side = math.isqrt(count - 1) + 1
        cells = np.column_stack(np.divmod(np.arange(count), side)[::-1])
        uvs = ((cells[:, None] + _SQUARE) / side).reshape(-1, 2).astype(np.float32)
        mesh = Mesh(
            "Meshport",
            squares.reshape(-1, 3),
            np.arange(4 * count, dtype=np.int32),
            np.arange(0, 4 * count + 1, 4, dtype=np.uint32),
            uv_sets=(Attribute(uvs, Domain.CORNER),),
            uv_names=(_TARGET_UV,),
        )
        made: list[Any] = []
        try:
            obj = self._add_object(mesh, np.eye(4), made)
            obj.visible_shadow = obj.visible_diffuse = False
            obj.visible_glossy = obj.visible_transmission = obj.visible_volume_scatter = False
            band = Band(Job(ZERO, Plane((side, side)), "samples"), range(side))
            image = self._add_material(obj.data, band, made)
            tree = obj.data.materials[0].node_tree
            target, matt = tree.nodes.active, tree.nodes.new("ShaderNodeBsdfDiffuse")
            matt.inputs["Color"].default_value = 1, 1, 1, 1
            tree.links.new(matt.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
            tree.nodes.active = target
            _call_cycles(self._scene, obj, "DIFFUSE", on_plane=False)
            return _pixels(image).reshape(-1, 4)[:count, :3]
        finally:
            bpy.data.batch_remove(made)

    def undeformed_positions(self, original: bpy.types.Object) -> F32:
        """Returns the evaluated vertices of an object without its shape keys and deformations."""
        scene = self._open()
        obj: Any = original.copy()
        obj.data = data = obj.data.copy()
        try:
            obj.shape_key_clear()
            obj.animation_data_clear()
            obj.hide_viewport = False
            for modifier in obj.modifiers[:]:
                if modifier.type in DEFORMING:
                    obj.modifiers.remove(modifier)
            scene.collection.objects.link(obj)
            layer = scene.view_layers[0]
            layer.update()
            vertices = obj.evaluated_get(layer.depsgraph).data.vertices
            return arrays.floats(vertices, "co", 3 * len(vertices)).reshape(-1, 3)
        finally:
            bpy.data.batch_remove([obj, data])

    def _open(self) -> Any:
        if self._scene is None:
            self.enter_context(caches_held())
            self._scene = bpy.data.scenes.new("Meshport")
            self.callback(bpy.data.scenes.remove, self._scene)
            self._scene.frame_current = bpy.context.scene.frame_current  # for image sequences
        return self._scene

    def _open_with_cycles(self) -> Any:
        scene = self._open()
        try:
            scene.render.engine = "CYCLES"
        except TypeError:
            raise CannotBake("Cycles is switched off; enable it in Preferences > Add-ons") from None
        return scene

    def _add_object(self, mesh: Mesh, matrix: F64, made: list[Any], **more: Any) -> Any:
        made.append(data := bpy.data.meshes.new("Meshport"))
        fill_mesh(data, mesh, **more)
        made.append(obj := bpy.data.objects.new("Meshport", data))
        obj.matrix_world = matrix.T.tolist()
        # Blender would split a sheared matrix into a rotation and a scale, but not a parent's.
        if not np.allclose(np.array(obj.matrix_basis), matrix, rtol=1e-4, atol=1e-6):
            made.append(parent := bpy.data.objects.new("Meshport", None))
            obj.parent, obj.matrix_basis = parent, np.eye(4).tolist()
            obj.matrix_parent_inverse = matrix.T.tolist()
        self._scene.collection.objects.link(obj)
        return obj

    def _add_layout(self, target: PlacedLayout, band: Band, made: list[Any]) -> Any:
        layout, mesh = target.layout, target.layout.mesh
        mesh = replace(
            mesh,
            uv_sets=(Attribute(band.placed(layout.uvs), Domain.CORNER), *mesh.uv_sets),
            uv_names=(_TARGET_UV, *mesh.uv_names),
        )
        obj = self._add_object(mesh, target.matrix, made, edges=layout.edges)
        for name, (values, domain) in layout.attributes.items():
            add_attribute(obj.data, name, "FLOAT_COLOR", domain.name, values)
        for other, matrix in target.neighbours:
            bare = Mesh(other.name, other.positions, other.corner_vertices, other.face_starts)
            self._add_object(bare, matrix, made)
        return obj

    def _add_sky(self, band: Band, made: list[Any]) -> Any:
        """Adds the world, and a cube. Cycles bakes the world as seen through each of its points."""
        made.append(world := bpy.data.worlds.new("Meshport"))
        fill_world(world, band.job.value, self._image_at)
        self._scene.world = world
        steps = np.column_stack([np.ones(4), 2 * _SQUARE[:, 0] - 1, 1 - 2 * _SQUARE[:, 1]])
        uvs = np.concatenate([(_SQUARE + np.array([0, 5 - face])) / (1, 6) for face in range(6)])
        cube = Mesh(
            "Meshport",
            (steps @ CUBE_FACES).reshape(-1, 3).astype(np.float32),
            np.arange(24, dtype=np.int32),
            np.arange(0, 25, 4, dtype=np.uint32),
            uv_sets=(Attribute(band.placed(uvs), Domain.CORNER),),
            uv_names=(_TARGET_UV,),
        )
        return self._add_object(cube, np.eye(4), made)

    def _add_material(self, data: bpy.types.Mesh, band: Band, made: list[Any]) -> bpy.types.Image:
        image = bpy.data.images.new(
            "Meshport", *band.size, alpha=True, float_buffer=True, is_data=True
        )
        made.append(image)
        image.generated_color = 0, 0, 0, 0
        made.append(material := bpy.data.materials.new("Meshport"))
        is_normal = band.job.encoding == "normal"
        fill_material(material, band.job.value, image, self._image_at, is_normal=is_normal)
        data.materials.append(material)
        return image


def _configure(scene: Any, samples: int) -> None:
    cycles = scene.cycles
    cycles.device, cycles.samples, cycles.max_bounces = "CPU", samples, 0
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    scene.render.threads_mode, scene.render.threads = "FIXED", thread_count()


def _call_cycles(scene: Any, obj: bpy.types.Object, kind: Any, *, on_plane: bool) -> None:
    context: dict[str, Any] = {"scene": scene, "view_layer": scene.view_layers[0]}
    context |= dict.fromkeys(("object", "active_object"), obj)
    context |= {"selected_objects": [obj], "selected_editable_objects": [obj]}
    try:
        with (
            bpy.context.temp_override(**context),
            blender_output(shown=False),
        ):
            result: Any = bpy.ops.object.bake(
                type=kind,
                # A plane lies along its exported UVs, so its own space is their tangent space.
                normal_space="OBJECT" if on_plane else "TANGENT",
                uv_layer=_TARGET_UV,
                margin=0,
                use_clear=False,
            )
    except RuntimeError as error:
        raise CannotBake(
            f"Cycles refused it ({str(error).strip().removeprefix('Error: ')})"
        ) from None
    if "FINISHED" not in result:
        raise CannotBake("Cycles stopped")


def _planes(bands: Sequence[Band]) -> Mesh:
    """Returns a mesh with a quad for each band, each with a material slot of its own."""
    positions, sources, targets = [], [], []
    for band in bands:
        plane = band.job.target
        assert isinstance(plane, Plane)
        matrix = np.reshape(plane.transform, (2, 3))
        is_mirrored = np.linalg.det(matrix[:, :2]) < 0 and not plane.moves_uvs
        target = _SQUARE[::-1] if is_mirrored else _SQUARE
        source = np.linalg.solve(matrix[:, :2], (target - matrix[:, 2]).T).T
        positions.append((target if plane.moves_uvs else source) * plane.lengths)
        sources.append(source)
        targets.append(band.placed(target))
    count = 4 * len(bands)
    return Mesh(
        "Meshport",
        np.pad(np.concatenate(positions), ((0, 0), (0, 1))).astype(np.float32, order="C"),
        np.arange(count, dtype=np.int32),
        np.arange(0, count + 1, 4, dtype=np.uint32),
        np.arange(len(bands), dtype=np.int32),
        uv_sets=tuple(
            Attribute(np.concatenate(uvs).astype(np.float32, order="C"), Domain.CORNER)
            for uvs in (targets, sources)
        ),
        uv_names=(_TARGET_UV, MAIN_UV),
    )


def _pixels(image: Any) -> F32:
    width, height = image.size
    pixels = np.empty((height, width, 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels
