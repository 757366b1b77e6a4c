"""TPL files, and conversions that keep a texture's settings."""

import struct

import numpy as np
import pytest
from PIL import Image

import meshport
from meshport.cli import main
from meshport.core.report import Error
from meshport.features.gamecube.format.tpl import inspect_tpl

IMAGE = struct.Struct(">HHIIIIIIfBBBB")
FIELDS = [
    "height",
    "width",
    "format",
    "data",
    "wrap_s",
    "wrap_t",
    "min",
    "mag",
    "bias",
    "edge",
    "min_lod",
    "max_lod",
    "unpacked",
]


def read_tpl(data):
    """Follows the offsets as libogc does: the table lies at 12, whatever the header says."""
    magic, count, table = struct.unpack_from(">III", data)
    assert (magic, count, table) == (2142000, 1, 12)
    image_at, palette_at = struct.unpack_from(">II", data, 12)
    image = dict(zip(FIELDS, IMAGE.unpack_from(data, image_at), strict=True))
    assert image_at % 4 == image["data"] % 32 == image["unpacked"] == len(data) % 32 == 0
    if palette_at:
        entries, _, image["palette_format"], start = struct.unpack_from(">HHII", data, palette_at)
        assert start % 32 == 0
        image["palette"] = data[start : start + 2 * entries]
    return image


def greys(*values, side=8, stored=32):
    """A TPL file with an I8 image for each value, and its table at an unusual place."""
    headers = 16 + 8 * len(values)
    start = -(-(headers + 36 * len(values)) // 32) * 32
    data = struct.pack(">IIII", 2142000, len(values), 16, 0)
    data += b"".join(struct.pack(">II", headers + 36 * i, 0) for i in range(len(values)))
    for value in values:
        at = start + stored * value
        data += IMAGE.pack(side // 2, side, 1, at, 0, 0, 1, 1, 0, 0, 0, 0, 0)
    texels = (bytes([value]) * stored for value in range(max(values) + 1))
    return data.ljust(start, b"\0") + b"".join(texels)


def pixels(path):
    with Image.open(path) as image:
        return np.array(image)


@pytest.fixture
def convert(tmp_path):
    def run(source, name, **options):
        run.report = meshport.convert_texture(tmp_path / source, tmp_path / name, **options)
        return (tmp_path / name).read_bytes()

    rgba = np.random.default_rng(0).integers(0, 256, (16, 24, 4), np.uint8)
    Image.fromarray(rgba).save(tmp_path / "a.png")
    return run


def test_other_encoders_files_keep_their_header_and_texels(samples, convert, tmp_path):
    paths = sorted((samples / "gamecube").glob("*64x32*.bti"))
    assert len(paths) == 12
    for path in paths:
        old = path.read_bytes()
        format, _, width, height, s, t, _, kind, entries, palette = struct.unpack_from(
            ">BBHHBBBBHI", old
        )
        new = convert(path, "a.bti")
        assert (new[:8], new[16:28], new[32 : len(old)]) == (old[:8], old[16:28], old[32:]), path

        data = convert(path, "a.tpl")
        image = read_tpl(data)
        expected = {"format": format, "width": width, "height": height, "wrap_s": s, "wrap_t": t}
        expected |= {"min": old[20], "mag": old[21], "max_lod": max(old[24], 1) - 1}
        if entries:
            expected |= {"palette_format": kind, "palette": old[palette : palette + 2 * entries]}
        assert expected.items() <= image.items()
        assert data[image["data"] :].startswith(old[32 : palette or None])
        convert("a.tpl", "back.png")
        drawn = path.parent / "expected" / f"{path.stem.replace('mips', 'mips_level0')}.png"
        assert np.array_equal(pixels(tmp_path / "back.png"), pixels(drawn))


@pytest.mark.parametrize("format", ["c8", "cmpr", "i4", "rgba8"])
def test_bti_and_tpl_convert_to_each_other_without_loss(convert, format):
    options = {"format": format, "wrap_s": "mirror", "wrap_t": "clamp", "mip_levels": 3}
    bti, tpl = convert("a.png", "a.bti", **options), convert("a.png", "a.tpl", **options)
    assert (bti[6], bti[7], bti[23], bti[24]) == (2, 0, 16, 3)
    assert {"wrap_s": 2, "wrap_t": 0, "max_lod": 2}.items() <= read_tpl(tpl).items()
    assert convert("a.tpl", "b.bti") == bti
    assert convert("a.bti", "b.tpl") == tpl


def test_only_what_is_asked_for_changes(convert, tmp_path):
    old = bytearray(convert("a.png", "a.bti", format="rgb5a3", wrap="mirror", mip_levels=3))
    old[1], old[17:23], old[26:28] = 0xCC, [1, 1, 2, 3, 0, 8], struct.pack(">h", -150)
    (tmp_path / "a.bti").write_bytes(old)
    assert convert("a.bti", "b.bti") == old
    assert convert("a.bti", "b.bti", wrap_t="clamp") == old[:7] + b"\0" + old[8:]
    assert convert("a.bti", "b.bti", format="cmpr")[2:32] == old[2:32]
    assert convert("a.bti", "b.bti", nearest=True)[20:22] == b"\2\0"
    assert convert("a.bti", "b.bti", mipmaps=True)[16:25] == bytes([1, 1, 1, 2, 3, 0, 8, 40, 6])
    single = convert("a.bti", "b.bti", mipmaps=False)
    assert single[16:25] == bytes([0, 1, 1, 2, 1, 0, 0, 0, 1])
    assert single[32:] == old[32 : 32 + 32 * 16 * 2]
    image = read_tpl(convert("a.bti", "b.tpl"))
    assert (image["bias"], image["edge"], image["min_lod"]) == (-1.5, 1, 1)


def test_only_a_side_that_repeats_must_be_a_power_of_two(convert):
    assert convert("a.png", "a.bti", wrap_s="clamp", mip_levels=1)[2:8] == b"\0\x18\0\x10\0\1"
    assert convert("a.bti", "b.bti", wrap_s="repeat")[2:8] == b"\0\x20\0\x10\1\1"
    assert [warning.code for warning in convert.report.warnings] == ["TEXTURE_RESIZED"]


@pytest.mark.parametrize(
    ("palette", "number", "lost"), [("ia8", 0, "COLOR"), ("rgb565", 1, "ALPHA"), ("rgb5a3", 2, "")]
)
def test_the_palette_format(convert, tmp_path, palette, number, lost):
    options = {"format": "c8", "palette_format": palette, "wrap": "clamp", "mipmaps": False}
    assert convert("a.png", "a.bti", **options)[9] == number
    codes = [warning.code for warning in convert.report.warnings]
    assert codes == [f"TEXTURE_{lost}_DROPPED"] * bool(lost)
    assert convert("a.bti", "b.bti", format="c4")[9] == number


def test_a_file_of_several_images(convert, tmp_path, capsys):
    (tmp_path / "a.tpl").write_bytes(greys(3, 7))
    assert main(["inspect", str(tmp_path / "a.tpl")]) == 0
    assert "Image 1: I8, 8 x 4, no mip maps, opaque, clamp x clamp" in capsys.readouterr().out
    for image in (None, 2):
        with pytest.raises(Error, match="holds 2 images; give the option image, from 0 to 1"):
            convert("a.tpl", "b.png", image=image)
    paths = [str(tmp_path / "a.tpl"), "-o", str(tmp_path / "b.png")]
    assert main(["texture", *paths, "--image", "1"]) == 0
    assert (pixels(tmp_path / "b.png") == 7).all()


def test_damaged_and_excessive_files_are_refused(convert, tmp_path):
    whole = convert("a.png", "a.tpl", format="c4", mip_levels=1)
    cases = [(whole[:size], "export it again as a TPL file") for size in range(0, len(whole), 5)]
    cases.append((greys(*[0] * 4097), "4097 images, and must have 1 to 4096"))
    cases.append((greys(*[0] * 200, side=1024, stored=1 << 19), "share more than the limit"))
    for data, message in cases:
        (tmp_path / "b.tpl").write_bytes(data)
        with pytest.raises(Error, match=message):
            inspect_tpl(tmp_path / "b.tpl")
