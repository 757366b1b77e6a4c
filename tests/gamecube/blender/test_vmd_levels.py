"""What a level needs of the writer: shared textures, no unused data, and its memory."""

import numpy as np
import pytest

import meshport
from meshport import Error
from meshport.commands import inspect_file
from meshport.features.gamecube.api import decode_bti
from tests.gamecube.blender.vmd_files import codes, export
from tests.readers.vmd import Model
from tests.scenes import add_cube, add_image, add_textured_material, noise, reset


def add_prop(name, rgba):
    return add_cube(name, materials=[add_textured_material(name, add_image(name, rgba))])


def texels(model):
    return {texture.name: decode_bti(texture.bti, texture.name) for texture in model.textures}


def export_kit(folder, **options):
    """Exports a file with the textures "brick" and "moss", and empties the scene."""
    add_prop("brick", noise(64, 64, seed=1))
    add_prop("moss", noise(64, 64, seed=2))
    meshport.export_vmd(folder / "kit.vmd", **options)
    reset()
    return folder / "kit.vmd"


@pytest.mark.parametrize("texture_format", ["auto", "c8"])
def test_a_texture_of_the_set_is_left_out_and_takes_its_name(tmp_path, texture_format):
    kit = export_kit(tmp_path, texture_format=texture_format)
    add_prop("lawn", noise(64, 64, seed=2))
    add_prop("sign", noise(64, 64, seed=3))
    whole, _ = export(tmp_path, texture_format=texture_format)
    model, report = export(tmp_path, shared_textures=kit, texture_format=texture_format)
    wanted, own = texels(whole), texels(model)
    assert {name: rgba.shape[0] for name, rgba in own.items()} == {"moss": 4, "sign": 64}
    assert np.array_equal(texels(Model(kit))["moss"], wanted["lawn"])
    assert np.array_equal(own["sign"], wanted["sign"])
    assert len(model.data) < len(whole.data) - 64 * 64 // 2
    assert (report.stats["shared_textures"], codes(report)) == (1, set())
    files = len(model.data) + kit.stat().st_size
    assert report.stats["memory"] == files + report.stats["working_memory"]


def test_what_stands_in_for_a_shared_texture_has_its_colour(tmp_path):
    add_prop("clay", np.full((16, 16, 4), (200, 100, 50, 255), np.uint8))
    meshport.export_vmd(tmp_path / "kit.vmd")
    model, _ = export(tmp_path, shared_textures=tmp_path / "kit.vmd")
    assert texels(model)["clay"] == pytest.approx(np.full((4, 4, 4), (200, 100, 50, 255)), abs=8)


@pytest.mark.parametrize(("seed", "options"), [(9, {}), (1, {"mipmaps": False})])
def test_a_different_texture_of_the_same_name_is_kept_under_another(tmp_path, seed, options):
    kit = export_kit(tmp_path)
    add_prop("brick", noise(64, 64, seed=seed))
    model, report = export(tmp_path, shared_textures=kit, **options)
    assert [(t.name, t.size) for t in model.textures] == [("brick.001", (64, 64))]
    assert codes(report) == {"TEXTURE_NOT_SHARED"}


def test_the_set_must_be_another_sound_file(tmp_path):
    kit = export_kit(tmp_path)
    before = kit.read_bytes()
    add_prop("brick", noise(64, 64, seed=1))
    with pytest.raises(Error, match=r"kit\.vmd"):
        meshport.export_vmd(kit, shared_textures=kit)
    assert kit.read_bytes() == before
    kit.write_bytes(before[:200])
    with pytest.raises(Error, match=r"kit\.vmd") as raised:
        export(tmp_path, shared_textures=kit)
    assert raised.value.code == "BAD_FILE"


def test_without_extra_layers_a_mesh_has_only_what_its_material_reads(tmp_path):
    for cube in add_cube("bare"), add_prop("textured", noise()):
        cube.data.uv_layers.new(name="Spare")
        cube.data.color_attributes.new("Spare paint", "BYTE_COLOR", "CORNER")

    def attributes(**options):
        model, _ = export(tmp_path, **options)
        return [set(mesh.primitives[0].values) - {"position", "normal"} for mesh in model.meshes]

    assert attributes() == [{"color0", "texcoord0", "texcoord1"}] * 2
    assert attributes(extra_layers=False) == [set(), {"texcoord0"}]


@pytest.mark.parametrize(("count", "expected"), [(5, set()), (6, {"LARGER_THAN_CONSOLE"})])
def test_a_model_past_24_mib_is_warned_of(tmp_path, count, expected):
    for i in range(count):  # 4 MiB each
        add_prop(f"prop{i}", np.full((1024, 1024, 4), (i, 0, 0, 255), np.uint8))
    path = tmp_path / "a.vmd"
    report = meshport.export_vmd(path, texture_format="rgba8", mipmaps=False)
    inspected = inspect_file(path).report
    assert codes(report) == codes(inspected) == expected
    assert report.stats["memory"] == path.stat().st_size + inspected.stats["working_memory"]
