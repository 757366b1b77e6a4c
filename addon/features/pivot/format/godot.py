"""What makes a bake work in Godot: import settings, shaders, materials, meshes and ready scenes.

Godot 3 and 4 each have their own files. A folder outside any project gets both.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from string import Template
from typing import NamedTuple

import numpy as np

from ....core.names import FileNames
from ....core.ownership import OwnedFiles
from ....core.report import Report, Steps
from ....images.store import TextureFiles
from ....snapshot import Material
from ..wind_options import LEVELS, TEXTURES
from . import godot_project
from .bake import MESH_ENDING, MODEL_NODE, Bake, lod_ending
from .channels import Pairing, parse_pairing
from .godot_mesh import bounds_of, mesh_resource, read_primitives
from .godot_scene import SceneFile, Value
from .godot_surfaces import Surface, Variant, shader_words, write_surface
from .wind import SHADER_WORDS, cull_margin
from .wind_texture import SAMPLER

_SHADERS = Path(__file__).with_name("shaders")
_FIRST_SWITCH = 6  # in sizes of the model; each later level reaches twice as far
_DYNAMIC_GI = 2  # a lightmap would take the lookup for its own UVs


class _Version(NamedTuple):
    number: int
    shader_suffix: str
    words: dict[str, str]  # for the $placeholders in the shaders
    texture_type: str
    parameter_key: str
    material_key: str

    @property
    def name(self) -> str:
        return f"godot{self.number}"


_VERSIONS = (
    _Version(
        3,
        ".shader",
        {
            "data": "",
            "model": "WORLD_MATRIX",
        },
        "Texture",
        "shader_param",
        "material",
    ),
    _Version(
        4,
        ".gdshader",
        {
            "data": " : filter_nearest, repeat_disable",
            "model": "MODEL_MATRIX",
        },
        "Texture2D",
        "shader_parameter",
        "surface_material_override",
    ),
)


class _Effect(NamedTuple):
    name: str
    textures: dict[str, str]  # a file for each sampler
    parameters: dict[str, Value]
    margin: float  # how far it may move a vertex, in metres


class SavedModel(NamedTuple):
    """One level of detail, as a .glb."""

    file: str
    content: bytes
    surfaces: list[Surface]


class GodotFiles:
    """Writes bakes that share shaders and maps. Those go to `shared`, and start with `stem`."""

    def __init__(self, shared: OwnedFiles, stem: str, maps: TextureFiles, report: Report) -> None:
        self._shared, self._stem, self._maps, self._report = shared, stem, maps, report
        numbers = godot_project.project_versions(shared.folder)
        self.versions = [version for version in _VERSIONS if version.number in numbers]
        self._has_meshes = godot_project.reads_meshes(shared.folder)
        self._shaders: dict[str, str] = {}
        self._map_settings: dict[str, bytes] = {}

    def write_surfaces(self, materials: Sequence[Material | None]) -> Steps[list[Surface]]:
        surfaces = []
        for material in materials:
            shown = material or Material(name="Default")
            surface = yield from write_surface(shown, self._stem, self._maps)
            for file in surface.textures.values():
                self._map_settings.setdefault(file, godot_project.MAP_IMPORT)
                if surface.parameters.get("pixelated"):
                    self._map_settings[file] = godot_project.PIXEL_ART_IMPORT
            surfaces.append(surface)
        return surfaces

    def write(self, files: OwnedFiles, bake: Bake, models: Sequence[SavedModel]) -> None:
        """Writes one bake's own files. `models` has the finest level first."""
        # Godot rewrites import settings, and keeps a file's identity in them.
        for file in filter(None, [*bake.files.values(), bake.wind_parts]):
            files.write_if_missing(f"{file}.import", godot_project.DATA_IMPORT)
        for model in models:
            files.write_if_missing(f"{model.file}.import", godot_project.MODEL_IMPORT)
        effects = _effects(bake)
        if effects:
            _warn_of_limits(bake, effects, self._report)
        for effect in effects:
            for version in self.versions:
                if not models:
                    self._write_shader(effect, version, Variant())
                    continue
                if version.number == 4 and self._has_meshes:
                    scene = self._scene_of_meshes(files, bake, models, effect, version)
                else:
                    scene = self._inherited_scene(bake, models[0], effect, version)
                name = f"{bake.stem}_{effect.name}_{version.name}.tscn"
                files.write_editable(name, scene.to_bytes(), is_exact=True)

    def finish(self) -> None:
        for file, settings in self._map_settings.items():
            self._shared.write_if_missing(f"{file}.import", settings)

    def _write_shader(self, effect: _Effect, version: _Version, variant: Variant) -> str:
        name, text = _shader(effect, version, variant)
        if name not in self._shaders:
            self._shaders[name] = self._shared.write_editable(name, text, is_exact=False)
        return self._shaders[name]

    def _material(
        self, file: SceneFile, surface: Surface, effect: _Effect, version: _Version
    ) -> dict[str, Value]:
        """Returns the properties of a ShaderMaterial in that file."""
        parameters = surface.parameters | effect.parameters
        for sampler, name in (effect.textures | surface.textures).items():
            parameters[sampler] = file.external(name, version.texture_type)
        return {
            "resource_name": surface.name,
            "shader": file.external(self._write_shader(effect, version, surface.variant), "Shader"),
            **{f"{version.parameter_key}/{key}": value for key, value in parameters.items()},
        }

    def _inherited_scene(
        self, bake: Bake, model: SavedModel, effect: _Effect, version: _Version
    ) -> SceneFile:
        """Returns a scene that inherits from the model, and overrides its materials."""
        file = SceneFile()
        base = file.external(model.file, "PackedScene")
        mesh: dict[str, Value] = {"extra_cull_margin": effect.margin}
        for index, surface in enumerate(model.surfaces):
            material = self._material(file, surface, effect, version)
            mesh[f"{version.material_key}/{index}"] = file.internal("ShaderMaterial", material)
        file.node({"name": _root_name(bake), "instance": base}, {})
        file.node({"name": MODEL_NODE, "parent": "."}, mesh)
        return file

    def _write_materials(
        self,
        files: OwnedFiles,
        stem: str,
        models: Sequence[SavedModel],
        effect: _Effect,
        version: _Version,
    ) -> list[list[str]]:
        """Writes each material once. Returns for each level the files of its surfaces."""
        names = FileNames()
        places: dict[str, str] = {}
        for surface in (surface for model in models for surface in model.surfaces):
            if repr(surface) not in places:
                file = SceneFile()
                material = self._material(file, surface, effect, version)
                name = names.claim(f"{stem}_{surface.name}", f"_{effect.name}_{version.name}.tres")
                text = file.to_resource("ShaderMaterial", material)
                places[repr(surface)] = files.write_editable(name, text, is_exact=False)
        return [[places[repr(surface)] for surface in model.surfaces] for model in models]

    def _scene_of_meshes(
        self,
        files: OwnedFiles,
        bake: Bake,
        models: Sequence[SavedModel],
        effect: _Effect,
        version: _Version,
    ) -> SceneFile:
        """Writes a mesh for each level, and returns a scene that shows one of them at a time."""
        materials = self._write_materials(files, bake.stem, models, effect, version)
        meshes = [read_primitives(model.content) for model in models]
        # Godot measures distance to the middle of the bounds, so all levels need the same ones.
        bounds = bounds_of([primitive for mesh in meshes for primitive in mesh])
        first_switch = _FIRST_SWITCH * float(np.ptp(bounds, axis=0).max())
        ranges = [0.0, *(first_switch * 2**level for level in range(len(models) - 1)), 0.0]
        bounds += [[-effect.margin], [effect.margin]]
        scene = SceneFile()
        scene.node({"name": _root_name(bake), "type": "Node3D"}, {})
        for level, (mesh, own) in enumerate(zip(meshes, materials, strict=True)):
            place = files.claim_exact(f"{bake.stem}{lod_ending(level)}_{effect.name}{MESH_ENDING}")
            files.write(place, mesh_resource(mesh, own, bounds))
            node: dict[str, Value] = {
                "gi_mode": _DYNAMIC_GI,
                "visibility_range_begin": ranges[level],
                "visibility_range_end": ranges[level + 1],
                "mesh": scene.external(place, "ArrayMesh"),
            }
            for index, material in enumerate(own):  # for scripts that ask the node
                node[f"{version.material_key}/{index}"] = scene.external(material, "Material")
            name = MODEL_NODE + lod_ending(level)
            scene.node({"name": name, "type": "MeshInstance3D", "parent": "."}, node)
        return scene


def _root_name(bake: Bake) -> str:
    return bake.stem.replace(".", "_")


def has_wind(pairings: Collection[Pairing]) -> bool:
    return all(parse_pairing(text) in pairings for text in TEXTURES.values())


def _effects(bake: Bake) -> list[_Effect]:
    """Returns the effects whose textures were all baked."""
    effects, margin = [], cull_margin(bake.radius)
    if bake.wind_parts:
        wind = {sampler: bake.files[parse_pairing(text)] for sampler, text in TEXTURES.items()}
        effects.append(_Effect("wind", wind | {SAMPLER: bake.wind_parts}, {}, margin))
    if order := bake.files.get(parse_pairing("PivotPoint+SelectionOrder")):
        last = float(bake.last_order)
        effects.append(_Effect("build_up", {"pivot_order": order}, {"last_order": last}, margin))
    return effects


def _warn_of_limits(bake: Bake, effects: list[_Effect], report: Report) -> None:
    if bake.uv_layer != 1:
        report.warn(
            "GODOT_UV_LAYER",
            f"The Godot shaders read UV2, which is UV layer 1, but the lookup is in layer "
            f"{bake.uv_layer}; bake with layer 1, or adapt the shaders",
        )
    if bake.deepest_level >= LEVELS and any(effect.name == "wind" for effect in effects):
        report.warn(
            "GODOT_TOO_DEEP",
            f"The wind shader follows {LEVELS} levels and the parts have "
            f"{bake.deepest_level + 1}, so the deepest will come loose; join some of them",
        )


def _shader(effect: _Effect, version: _Version, variant: Variant) -> tuple[str, bytes]:
    """Returns a shader's file name and its code."""
    common, own = (
        (_SHADERS / f"{name}.shader").read_text("utf-8") for name in ("common", effect.name)
    )
    _licence, _, body = own.partition("\n")
    words = version.words | SHADER_WORDS | shader_words(version.name, variant)
    code = Template(common.replace("$effect", body)).substitute(words)
    name = f"pivot_{effect.name}{variant.ending}_{version.name}{version.shader_suffix}"
    return name, code.encode()
