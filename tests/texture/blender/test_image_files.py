"""`convert_texture` on the files that Blender decodes."""

import json
import struct

import bpy
import numpy as np
import pytest
from PIL import Image

from meshport import Error
from meshport.features.texture.api import convert_texture
from tests.command_line import run_meshport

RGBA = np.random.default_rng(1).integers(0, 256, (8, 12, 4), np.uint8)


def converted(source, **options):
    report = convert_texture(source, source.with_name("out.png"), **options)
    return np.array(Image.open(report.files[0])), [warning.code for warning in report.warnings]


@pytest.mark.parametrize("usage", ["color", "normal", "data"])
def test_bytes_arrive_as_stored_and_the_users_images_stay(tmp_path, usage):
    Image.fromarray(RGBA).save(tmp_path / "a.tga")
    own = bpy.data.images.load(str(tmp_path / "a.tga"))
    rgba, warnings = converted(tmp_path / "a.tga", usage=usage)
    assert np.array_equal(rgba, RGBA)
    assert not warnings
    assert bpy.data.images[:] == [own]
    assert own.colorspace_settings.name == "sRGB"


@pytest.mark.parametrize(("usage", "quarter"), [("color", 137), ("data", 64)])
def test_floats_are_encoded_for_their_usage_and_clamped(tmp_path, usage, quarter):
    image = bpy.data.images.new("light", 1, 1, float_buffer=True, is_data=True)
    image.pixels = (0.25, 0, 4, 1)
    image.file_format = "OPEN_EXR"
    image.save(filepath=str(tmp_path / "a.exr"))
    rgba, warnings = converted(tmp_path / "a.exr", usage=usage)
    assert rgba.tolist() == [[[quarter, 0, 255, 255]]]
    assert warnings == ["TEXTURE_CLAMPED"]


def test_a_file_that_is_no_image(tmp_path):
    (tmp_path / "a.jpg").write_text("no image")
    with pytest.raises(Error, match=r"cannot decode .*a\.jpg"):
        converted(tmp_path / "a.jpg")
    assert not bpy.data.images


@pytest.mark.parametrize(
    ("mode", "pixel_format"),
    [("RGB", None), ("RGBA", None), ("RGBA", "DXT1"), ("RGBA", "DXT3"), ("RGBA", "DXT5")],
)
def test_an_older_dds_is_read_unless_it_is_cut_short(tmp_path, mode, pixel_format):
    path = tmp_path / "a.dds"
    Image.fromarray(RGBA[:7, :10]).convert(mode).save(path, pixel_format=pixel_format)
    rgba, warnings = converted(path)
    assert np.abs(rgba - np.array(Image.open(path).convert("RGBA"), int)).max() <= 1
    assert not warnings
    whole = path.read_bytes()
    path.write_bytes(whole[:-1])
    with pytest.raises(Error, match=rf"a\.dds.*ends after {len(whole) - 1} of its {len(whole)} "):
        converted(path)


def test_a_dds_with_the_newer_header_but_not_bc7(tmp_path):
    path = tmp_path / "a.dds"
    Image.fromarray(RGBA).save(path, pixel_format="DXT1")
    expected, old = np.array(Image.open(path), int), path.read_bytes()
    bc1 = struct.pack("<5I", 71, 3, 0, 1, 0)
    new = old[:84] + b"DX10" + old[88:128] + bc1 + old[128:]
    path.write_bytes(new)
    assert np.abs(converted(path)[0] - expected).max() <= 1
    path.write_bytes(new[:-1])
    with pytest.raises(Error, match="ends after"):
        converted(path)


@pytest.mark.parametrize(
    ("offset", "word", "reason"), [(84, b"ABCD", "cannot decode"), (112, b"\0\xfe\0\0", "cube map")]
)
def test_an_older_dds_that_is_no_plain_picture(tmp_path, offset, word, reason):
    path = tmp_path / "a.dds"
    Image.fromarray(RGBA).save(path, pixel_format="DXT1")
    data = path.read_bytes()
    path.write_bytes(data[:offset] + word + data[offset + 4 :])
    with pytest.raises(Error, match=reason):
        converted(path)


def test_paths_relative_to_the_blend_file(tmp_path):
    Image.fromarray(RGBA).save(tmp_path / "a.png")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert convert_texture("//a.png", "//a.dds").files == [tmp_path / "a.dds"]


def test_the_command_compresses_a_jpeg(samples, tmp_path):
    source = samples / "scene/textures/stone_albedo.jpg"
    result = run_meshport("texture", source, "-o", tmp_path / "a.dds", "--json")
    assert json.loads(result.stdout)["ok"]
    decoded = np.array(Image.open(tmp_path / "a.dds"), int)
    assert np.abs(decoded[..., :3] - Image.open(source).convert("RGB")).mean() < 2
    assert (decoded[..., 3] == 255).all()
