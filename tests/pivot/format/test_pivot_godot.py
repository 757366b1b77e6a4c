"""The files for Godot, as text. The tests in tests/pivot/engine have Godot run them."""

import configparser
import json
import re
import struct

import pytest

from meshport.core.output import Output
from meshport.core.ownership import OwnedFiles
from meshport.core.report import Report, drain
from meshport.features.pivot.format.bake import Bake
from meshport.features.pivot.format.channels import PRESETS, parse_pairing
from meshport.features.pivot.format.godot import GodotFiles, SavedModel, has_wind
from meshport.images.store import TextureFiles
from meshport.snapshot import Input, Material

BOTH = (*PRESETS["foliage"], *PRESETS["build-up"])


def triangle_glb(count):
    """A file with that many primitives, which all are one triangle."""
    data = struct.pack("<24f3I", *[0, 0, 0, 1, 0, 0, 0, 1, 0], *[0, 0, 1] * 3, *[0] * 6, 0, 1, 2)
    arrays = [(0, "VEC3", 5126), (36, "VEC3", 5126), (72, "VEC2", 5126), (96, "SCALAR", 5125)]
    primitive = {"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3}
    document = {
        "meshes": [{"primitives": [primitive] * count}],
        "bufferViews": [{}],
        "accessors": [
            {"bufferView": 0, "byteOffset": at, "count": 3, "type": shape, "componentType": kind}
            for at, shape, kind in arrays
        ],
    }
    text = json.dumps(document).encode()
    return struct.pack("<12xI4x", len(text)) + text + bytes(8) + data


def write(folder, textures=PRESETS["foliage"], materials=(None,), **fields):
    files = {pair: pair.file_name("Oak", 1) for pair in map(parse_pairing, textures)}
    defaults = {"uv_layer": 1, "deepest_level": 0, "model": "Oak.glb"}
    bake = Bake(
        stem="Oak",
        target="godot",
        width=1,
        height=1,
        names=["Oak"],
        parents=[0],
        last_order=7,
        radius=3.0,
        files=files,
        wind_parts="Oak_wind_parts.exr" if has_wind(files) else None,
        **defaults | fields,
    )
    report = Report()
    with Output() as output:
        files = OwnedFiles(folder / ".record", "tree", output, report)
        godot = GodotFiles(files, "Oak", TextureFiles((), None, files), report)
        surfaces = drain(godot.write_surfaces(materials))
        model = SavedModel(bake.model, triangle_glb(len(surfaces)), surfaces)
        godot.write(files, bake, [model] if bake.model else [])
        godot.finish()
        files.finish()
    return [warning.code for warning in report.warnings]


def names(folder, pattern):
    return sorted(path.name for path in folder.glob(pattern))


@pytest.mark.parametrize(
    ("textures", "effects"),
    [
        (PRESETS["foliage"], ["wind"]),
        (PRESETS["build-up"], ["build_up"]),
        (BOTH, ["build_up", "wind"]),
        (["PivotPoint+Index", "Yaxis+Yextent"], []),
    ],
)
def test_an_effect_comes_with_its_textures(tmp_path, textures, effects):
    assert write(tmp_path, textures) == []
    assert len(names(tmp_path, "*_UV_*.import")) == len(textures)
    assert names(tmp_path, "*.shader") == [f"pivot_{name}_godot3.shader" for name in effects]
    assert names(tmp_path, "*.tscn") == [f"Oak_{e}_godot{v}.tscn" for e in effects for v in (3, 4)]


def test_without_a_model_there_are_shaders_but_no_scene(tmp_path):
    write(tmp_path, model=None)
    assert len(names(tmp_path, "*shader")) == 2
    assert names(tmp_path, "*.tscn") == []


def test_import_settings_serve_both_versions_and_are_never_replaced(tmp_path):
    write(tmp_path)
    first, second = tmp_path.glob("*_UV_*.import")
    first.write_text("mine")
    second.unlink()
    write(tmp_path)
    settings = configparser.ConfigParser()
    settings.optionxform = str  # two keys differ only in case
    settings.read(second)
    assert first.read_text() == "mine"
    assert settings["params"]["detect_3d"] == "false"
    assert settings["params"]["detect_3d/compress_to"] == "0"


@pytest.mark.parametrize("version", [3, 4])
@pytest.mark.parametrize("effect", ["wind", "build_up"])
def test_a_material_sets_only_uniforms_that_its_shader_has(tmp_path, effect, version):
    write(tmp_path, BOTH, materials=[Material(name="Bark", double_sided=False)])
    file = f"Oak_{effect}_godot3.tscn" if version == 3 else f"Oak_Bark_{effect}_godot4.tres"
    scene = (tmp_path / file).read_text()
    (shader,) = re.findall(r'path="([^/"]*)" type="Shader"', scene)
    code = (tmp_path / shader).read_text()
    prefix = "shader_param" if version == 3 else "shader_parameter"
    used = set(re.findall(rf"^{prefix}/(\w+)", scene, re.MULTILINE))
    assert {"albedo", "roughness"} < used <= set(re.findall(r"uniform \w+ (\w+)", code))
    assert code.startswith("// SPDX-License-Identifier: MIT\n")
    assert "render_mode cull_back;" in code
    foreign = "source_color|MODEL_MATRIX" if version == 3 else "hint_color|hint_albedo|WORLD_MATRIX"
    assert not re.search(foreign, code)


def test_only_a_blended_material_gets_a_shader_that_writes_alpha(tmp_path):
    assert write(tmp_path, materials=[None, Material(name="Glass", alpha=Input.of(0.3))]) == []
    blends = {path.name: "ALPHA" in path.read_text() for path in tmp_path.glob("*.shader")}
    assert blends == {"pivot_wind_godot3.shader": False, "pivot_wind_blended_godot3.shader": True}


def test_a_name_stays_inside_its_string(tmp_path):
    write(tmp_path, materials=[Material(name='a"\n[node b\\')])
    lines = (tmp_path / "Oak_wind_godot3.tscn").read_text().splitlines()
    assert r'resource_name = "a\" [node b\\"' in lines


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"uv_layer": 2}, "GODOT_UV_LAYER"),
        ({"deepest_level": 32}, "GODOT_TOO_DEEP"),
    ],
)
def test_what_the_shaders_cannot_do_is_a_warning(tmp_path, fields, code):
    assert write(tmp_path, **fields) == [code]


@pytest.mark.parametrize(
    ("project", "versions", "has_mesh"),
    [
        (b"config_version=4\n", {"3"}, False),
        (b"; A comment\r\n\r\nconfig_version=5\r\n", {"4"}, True),
        (b"\xef\xbb\xbfconfig_version = 5", {"4"}, True),
        (b'config_version=5\nconfig/features=PackedStringArray("4.2", "Mobile")', {"4"}, False),
        (b'config_version=5\nconfig/features=PackedStringArray("4.10")', {"4"}, True),
        (b";config_version=4\n\xff", {"3", "4"}, True),
    ],
)
def test_a_project_gets_the_files_of_its_version(tmp_path, project, versions, has_mesh):
    (tmp_path / "project.godot").write_bytes(project)
    folder = tmp_path / "plants" / "oak"
    write(folder)
    assert set(re.findall(r"_godot(\d)", " ".join(names(folder, "*")))) == versions
    assert bool(names(folder, "*_mesh.tres")) == has_mesh
    if not has_mesh:
        assert "extra_cull_margin = " in next(folder.glob("*.tscn")).read_text()
