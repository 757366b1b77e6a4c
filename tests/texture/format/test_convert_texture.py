"""`convert_texture` and `meshport texture` on the files that need no Blender."""

import json
import os
import struct
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from meshport import Error
from meshport.cli import main
from meshport.features.texture.api import convert_texture, texture_steps
from tests.command_line import flags
from tests.files import linked


@pytest.fixture
def source(tmp_path):
    y, x = np.indices((18, 30))
    rgba = np.dstack([8 * x, 8 * x, 255 - 8 * x, (x + y) % 3 * 100]).astype(np.uint8)
    Image.fromarray(rgba).save(tmp_path / "leaf.png")
    return tmp_path / "leaf.png"


def pixels(path):
    with Image.open(path) as image:
        return np.array(image.convert("RGBA"), int)


def test_to_dds_and_back_without_blender(samples, tmp_path):
    original = samples / "scene/textures/foliage_alpha.png"
    program = """if True:
        import sys
        from meshport.cli import main
        assert main(["texture", sys.argv[1], "-o", "new/a.dds"]) == 0
        assert main(["texture", "new/a.dds", "-o", "a.png"]) == 0
        assert main(["inspect", "new/a.dds"]) == 0
        assert "bpy" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", program, original], cwd=tmp_path, check=True)
    before, after = pixels(original), pixels(tmp_path / "a.png")
    assert np.array_equal(after, pixels(tmp_path / "new/a.dds"))
    assert np.abs(after - before)[before[..., 3] > 0].mean() < 5


def test_png_to_png_keeps_every_byte_of_every_pixel(source, tmp_path):
    report = convert_texture(source, tmp_path / "out.PNG")
    assert report.files == [tmp_path / "out.PNG"]
    assert np.array_equal(pixels(report.files[0]), pixels(source))
    size = report.files[0].stat().st_size
    assert report.stats == {
        "format": "rgba8",
        "source_width": 30,
        "source_height": 18,
        "bytes": size,
    }


@pytest.mark.parametrize(
    ("options", "levels", "dxgi"),
    [
        ({"usage": "normal"}, 6, 98),
        ({"usage": "data", "format": "BC7"}, 6, 98),
        ({"mipmaps": False}, 1, 99),
        ({"alpha_cutoff": 0.7}, 6, 99),
        ({"nearest": True}, 6, 99),
    ],
)
def test_each_option_acts_alike_as_a_flag(source, tmp_path, capsys, options, levels, dxgi):
    plain, called, typed = (tmp_path / f"{name}.dds" for name in ("plain", "called", "typed"))
    convert_texture(source, plain)
    convert_texture(source, called, **options)
    assert (
        main(["texture", str(source), "-o", str(typed), "--json", *map(str, flags(options))]) == 0
    )
    assert typed.read_bytes() == called.read_bytes() != plain.read_bytes()
    assert struct.unpack_from("<28xI96xI", typed.read_bytes()) == (levels, dxgi)
    (warning,) = json.loads(capsys.readouterr().out)["warnings"]
    assert warning["code"] == "TEXTURE_RESIZED"


def test_the_input_is_never_overwritten(source, tmp_path):
    before = source.read_bytes()
    if not linked(tmp_path / "link.dds", source):
        (tmp_path / "link.dds").hardlink_to(source)
    for target in (source, tmp_path / "link.dds"):
        with pytest.raises(Error) as caught:
            convert_texture(source, target)
        assert caught.value.code == "OVERWRITES_INPUT"
    assert source.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        ("leaf.png -o out/a.jpg", 2, "BAD_OPTION"),
        ("leaf.png -o out/a.png --format bc7", 2, "BAD_OPTION"),
        ("leaf.png -o out/a.dds --alpha-cutoff 2", 2, "BAD_OPTION"),
        ("gone.png -o out/a.dds", 1, "NOT_FOUND"),
        ("gone.jpg -o out/a.dds", 1, "NOT_FOUND"),
        ("cut.png -o out/a.dds", 1, "BAD_PIXELS"),
        ("cut.dds -o out/a.png", 1, "BAD_FILE"),
    ],
)
def test_a_failure_writes_nothing(source, monkeypatch, capsys, arguments, status, code):
    monkeypatch.chdir(source.parent)
    for name in ("cut.png", "cut.dds"):
        source.with_name(name).write_bytes(source.read_bytes()[:60])
    assert main(["texture", *arguments.split(), "--json"]) == status
    assert json.loads(capsys.readouterr().out)["error"]["code"] == code
    assert not source.with_name("out").exists()


def test_cancelling_leaves_nothing(source, tmp_path):
    steps = texture_steps(source, tmp_path / "out/a.dds", {})
    next(steps)
    steps.close()
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps a folder that is in use")
def test_a_failure_of_the_system_is_in_the_json_too(tmp_path, monkeypatch, capfd):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    assert main(["texture", "in.png", "-o", "out.dds", "--json"]) == 1
    error = json.loads(capfd.readouterr().out)["error"]
    assert error["code"] == "CANNOT_READ"
    assert "current folder" in error["message"]


def test_the_best_quality_leaves_less_error(tmp_path):
    rgb = np.random.default_rng(1).integers(0, 256, (32, 32, 3), np.uint8)
    Image.fromarray(rgb).save(noise := tmp_path / "noise.png")
    convert_texture(noise, tmp_path / "fast.dds")
    convert_texture(noise, tmp_path / "best.dds", quality="best")
    main(["texture", str(noise), "-o", str(tmp_path / "command.dds"), "--quality", "best"])
    fast, best = (
        ((pixels(tmp_path / name)[..., :3] - rgb) ** 2).sum() for name in ("fast.dds", "best.dds")
    )
    assert best < 0.9 * fast
    assert (tmp_path / "command.dds").read_bytes() == (tmp_path / "best.dds").read_bytes()
