"""What makes a bake work in Godot: import settings, shaders and ready scenes.

One folder serves Godot 3 and 4. Each ignores the other's import keys, and has its own shaders and
scenes.
"""

from pathlib import Path
from string import Template
from typing import NamedTuple

from ....core.ownership import OwnedFiles
from ....core.report import Report, Steps, scale_progress
from ....images.store import TextureFiles
from ....snapshot import Material
from ..wind_options import LEVELS, TEXTURES
from .bake import MODEL_NODE, Bake
from .channels import parse_pairing
from .godot_scene import SceneFile, Value
from .godot_surfaces import Surface, Variant, write_surface

_SHADERS = Path(__file__).with_name("shaders")

# Godot fills in what import settings leave out.
_IMPORT_HEAD = b'[remap]\n\nimporter="texture"\ntype="StreamTexture"\n\n[params]\n'
# Its defaults would recolour texels of low alpha, and compress.
_DATA_IMPORT = b"""
compress/mode=0
process/fix_alpha_border=false
process/premult_alpha=false
flags/repeat=0
flags/filter=false
flags/mipmaps=false
flags/anisotropic=false
flags/srgb=0
process/HDR_as_SRGB=false
detect_3d=false
mipmaps/generate=false
process/hdr_as_srgb=false
process/size_limit=0
detect_3d/compress_to=0
"""
_MAP_IMPORT = b"""
flags/repeat=1
flags/mipmaps=true
mipmaps/generate=true
"""


class _Version(NamedTuple):
    name: str
    shader_suffix: str
    words: dict[str, str]  # for the $placeholders in the shaders
    texture_type: str
    parameter_key: str
    material_key: str


_VERSIONS = (
    _Version(
        "godot3",
        ".shader",
        {
            "color": "hint_color",
            "picture": "hint_albedo",
            "numbers": "hint_white",
            "data": "",
            "model": "WORLD_MATRIX",
            "prepass": "depth_draw_alpha_prepass",
        },
        "Texture",
        "shader_param",
        "material",
    ),
    _Version(
        "godot4",
        ".gdshader",
        {
            "color": "source_color",
            "picture": "source_color, filter_linear_mipmap, repeat_enable",
            "numbers": "hint_default_white, filter_linear_mipmap, repeat_enable",
            "data": " : filter_nearest, repeat_disable",
            "model": "MODEL_MATRIX",
            "prepass": "depth_prepass_alpha",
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


def write_godot_files(
    files: OwnedFiles, bake: Bake, textures: TextureFiles, report: Report
) -> Steps[None]:
    # Godot rewrites import settings, and keeps a file's identity in them.
    for file in bake.files.values():
        files.write_if_missing(f"{file}.import", _IMPORT_HEAD + _DATA_IMPORT)
    effects = _effects(bake)
    if not effects:
        return
    _warn_of_limits(bake, effects, report)
    surfaces = []
    for done, material in enumerate(bake.materials if bake.model else []):
        steps = write_surface(material or Material(name="Default"), bake.stem, textures)
        start, end = (count / len(bake.materials) for count in (done, done + 1))
        surfaces.append((yield from scale_progress(steps, start, end)))
    for file in dict.fromkeys(file for surface in surfaces for file in surface.textures.values()):
        files.write_if_missing(f"{file}.import", _IMPORT_HEAD + _MAP_IMPORT)
    for effect in effects:
        for version in _VERSIONS:
            shaders = {}
            for variant in sorted({surface.variant for surface in surfaces} or {Variant()}):
                name, text = _shader(effect, version, variant)
                shaders[variant] = files.write_editable(name, text, is_exact=False)
            if bake.model:
                name = f"{bake.stem}_{effect.name}_{version.name}.tscn"
                text = _scene(bake, shaders, effect, version, surfaces)
                files.write_editable(name, text, is_exact=True)


def _effects(bake: Bake) -> list[_Effect]:
    """Returns the effects whose textures were all baked."""
    wind = {sampler: bake.files.get(parse_pairing(text), "") for sampler, text in TEXTURES.items()}
    effects = [_Effect("wind", wind, {})] if all(wind.values()) else []
    if order := bake.files.get(parse_pairing("PivotPoint+SelectionOrder")):
        last = float(bake.last_order)
        effects.append(_Effect("build_up", {"pivot_order": order}, {"last_order": last}))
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
    modes = "cull_back" if variant.culled else "cull_disabled"
    code = Template(common.replace("$effect", body)).substitute(
        version.words,
        # With the prepass, the solid texels of leaves hide each other in the right order.
        modes=f"{modes}, {version.words['prepass']}" if variant.blended else modes,
        blending="\n\tALPHA = alpha;" * variant.blended,
        levels=LEVELS,
    )
    ending = "_culled" * variant.culled + "_blended" * variant.blended
    return f"pivot_{effect.name}{ending}_{version.name}{version.shader_suffix}", code.encode()


def _scene(
    bake: Bake,
    shaders: dict[Variant, str],
    effect: _Effect,
    version: _Version,
    surfaces: list[Surface],
) -> bytes:
    """Returns a .tscn file that inherits from the model, and gives its mesh the materials."""
    assert bake.model
    file = SceneFile()
    base = file.external(bake.model, "PackedScene")
    mesh: dict[str, Value] = {"extra_cull_margin": bake.radius / 2}
    for index, surface in enumerate(surfaces):
        textures = effect.textures | surface.textures
        parameters = surface.parameters | effect.parameters
        for sampler, name in textures.items():
            parameters[sampler] = file.external(name, version.texture_type)
        mesh[f"{version.material_key}/{index}"] = file.internal(
            "ShaderMaterial",
            {
                "resource_name": surface.name,
                "shader": file.external(shaders[surface.variant], "Shader"),
                **{f"{version.parameter_key}/{key}": value for key, value in parameters.items()},
            },
        )
    file.node({"name": bake.stem.replace(".", "_"), "instance": base}, {})
    file.node({"name": MODEL_NODE, "parent": "."}, mesh)
    return file.to_bytes()
