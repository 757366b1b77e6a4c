import json
import struct

import numpy as np
import pytest
from PIL import Image

import meshport
from meshport import _native
from meshport.cli import main
from meshport.core.report import Error, Report, drain
from meshport.features.gamecube.format.bti import (
    TEXTURE_FORMATS,
    decode_bti,
    inspect_bti,
)
from meshport.features.gamecube.format.bti_encoding import encode_bti
from meshport.images.filtering import Filtering, mip_levels

FORMATS = list(TEXTURE_FORMATS)[1:]
FLAT = {"wrap": "clamp", "mipmaps": False}
SMOOTH = Filtering()
RED, BLUE, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (9, 9, 9, 0)


def encode(rgba, filtering=SMOOTH, **options):
    report = Report()
    bti = drain(encode_bti(np.ascontiguousarray(rgba, np.uint8), filtering, report, "a", **options))
    return bti, [warning.code for warning in report.warnings]


def round_trip(rgba, filtering=SMOOTH, **options):
    return decode_bti(encode(rgba, filtering, **FLAT, **options)[0].data, "a")


def noise(width, height, alpha=None):
    rgba = np.random.default_rng(width).integers(0, 256, (height, width, 4), np.uint8)
    if alpha is not None:
        rgba[..., 3] = alpha
    return rgba


def scattered(colors, width=32, height=32):
    picks = np.random.default_rng(1).permutation(width * height) % len(colors)
    return np.array(colors, np.uint8)[picks.reshape(height, width)]


def pixels(path):
    with Image.open(path) as image:
        return np.array(image.convert("RGBA"))


def psnr(a, b):
    return 10 * np.log10(255**2 / np.mean((a[..., :3].astype(float) - b[..., :3]) ** 2))


def test_files_of_other_encoders_decode_as_dolphin_draws_them(samples):
    paths = sorted((samples / "gamecube").glob("*.bti"))
    assert len(paths) >= 2 * len(FORMATS)
    for path in paths:
        levels = inspect_bti(path).report.stats["levels"]
        for level in range(levels):
            name = f"{path.stem}_level{level}" if levels > 1 else path.stem
            expected = pixels(path.parent / "expected" / f"{name}.png")
            assert np.array_equal(decode_bti(path.read_bytes(), path, level), expected), name


@pytest.mark.parametrize("size", [(1, 1), (13, 7), (3, 70), (32, 32)])
@pytest.mark.parametrize("format", FORMATS)
def test_what_a_format_holds_survives_a_round_trip(format, size):
    if format == "cmpr":
        held = scattered([RED, BLUE], *size)
    else:
        held = round_trip(noise(*size), format=format)
    assert held.shape == (size[1], size[0], 4)
    assert np.array_equal(round_trip(held, Filtering("data"), format=format), held)


@pytest.mark.parametrize(
    ("format", "color_error", "alpha_error"),
    [
        ("i4", 8, None),
        ("i8", 0, None),
        ("ia4", 8, 8),
        ("ia8", 0, 0),
        ("rgb565", 4, None),
        ("rgb5a3", 8, 18),
        ("rgba8", 0, 0),
        ("c14x2", 8, 18),
    ],
)
def test_values_are_rounded_to_the_nearest_step(format, color_error, alpha_error):
    rgba = noise(61, 47)
    if format.startswith("i"):
        rgba[..., :3] = rgba[..., :1]
    error = abs(round_trip(rgba, Filtering("data"), format=format).astype(int) - rgba)
    assert error[..., :3].max() == color_error
    assert alpha_error is None or error[..., 3].max() == alpha_error


@pytest.mark.parametrize("format", ["c4", "c8", "cmpr"])
def test_a_photograph_is_closer_than_other_encoders_get_it(samples, format):
    rgba = pixels(samples / "gamecube/source_64x32.png")
    theirs = pixels(samples / f"gamecube/expected/{format}_64x32.png")
    shown = rgba[..., 3] >= 128
    if format == "c4":  # Their palette has no alpha.
        rgba[..., 3] = 255
    ours = round_trip(rgba, format=format)
    assert psnr(ours[shown], rgba[shown]) > psnr(theirs[shown], rgba[shown])


def test_a_full_palette_keeps_level_0_exact_beside_its_mip_levels():
    rgba = scattered([(17 * i, 255 - 17 * i, 0, 255) for i in range(15)] + [CLEAR])
    bti, _ = encode(rgba)
    decoded, shown = decode_bti(bti.data, "a"), rgba[..., 3] > 0
    assert bti.format == "c4"
    assert np.array_equal(decoded[shown], rgba[shown])
    assert not decoded[~shown, 3].any()


def test_a_palette_keeps_even_one_hidden_texel_and_all_opaque_ones():
    rgba = noise(128, 128, 255)
    rgba[5, 5, 3] = 0
    assert np.array_equal(round_trip(rgba, format="c4")[..., 3], rgba[..., 3])


def test_more_colours_than_the_largest_palette_holds():
    rgba = noise(256, 128, 255)
    assert psnr(round_trip(rgba, format="c14x2"), rgba) > 35


@pytest.mark.parametrize(("cutoff", "threshold"), [(None, 128), (0.25, 64), (0, 0), (1, 255)])
def test_cmpr_cuts_alpha_at_the_cutoff(cutoff, threshold):
    rgba = noise(64, 64)
    decoded = round_trip(rgba, Filtering(cutoff=cutoff), format="cmpr")
    assert np.array_equal(decoded[..., 3], 255 * (rgba[..., 3] >= threshold))


def test_cmpr_is_fitted_to_blends_in_eighths():
    block = scattered([RED, BLUE, (159, 0, 95, 255), (95, 0, 159, 255)], 4, 4)
    rgba = np.tile(block, (40, 40, 1))  # more repeats than the encoder copies at once
    assert np.array_equal(round_trip(rgba, format="cmpr"), rgba)


def test_flat_cmpr_blocks_are_opaque_and_finer_than_rgb565():
    rgba = noise(64, 64, 255).repeat(4, 0).repeat(4, 1)
    decoded = round_trip(rgba, format="cmpr")
    assert decoded[..., 3].min() == 255
    assert psnr(decoded, rgba) > psnr(round_trip(rgba, format="rgb565"), rgba) + 6


@pytest.mark.parametrize(
    ("rgba", "cutoff", "format", "alpha"),
    [
        (scattered([(v, v, v, 255) for v in range(0, 256, 17)]), None, "i4", "opaque"),
        (scattered([(v, v, v, 255) for v in range(256)]), None, "i8", "opaque"),
        (
            scattered([(v // 16 * 17,) * 3 + (v % 16 * 17,) for v in range(256)]),
            None,
            "ia4",
            "blended",
        ),
        (noise(32, 32)[..., [0, 0, 0, 3]], None, "ia8", "blended"),
        (scattered([RED, BLUE, CLEAR]), None, "c4", "cutout"),
        (scattered([(v // 8 * 17, v % 8 * 17, 0, 255) for v in range(99)]), None, "c8", "opaque"),
        (noise(32, 32, 255), None, "cmpr", "opaque"),
        (noise(32, 32), None, "rgb5a3", "blended"),
        (noise(32, 32), 0.5, "cmpr", "cutout"),
    ],
)
def test_the_automatic_format(rgba, cutoff, format, alpha):
    bti, warnings = encode(rgba, Filtering(cutoff=cutoff))
    assert (bti.format, bti.alpha, warnings) == (format, alpha, [])


def inexact_colors(count):
    return [(1 + v % 16 * 16, 1 + v // 16 * 15, 3, 255) for v in range(count)]


@pytest.mark.parametrize(
    ("count", "format"), [(2, "c4"), (16, "c4"), (17, "c8"), (256, "c8"), (257, "cmpr")]
)
def test_pixel_art_gets_a_palette_even_if_that_rounds_its_colours(count, format):
    rgba = scattered(inexact_colors(count))
    assert encode(rgba)[0].format == "cmpr"
    bti, warnings = encode(rgba, Filtering(closest=True))
    assert (bti.format, warnings) == (format, [])
    if format != "cmpr":
        assert np.abs(decode_bti(bti.data, "a") - rgba.astype(int)).max() <= 4


@pytest.mark.parametrize(("usage", "format"), [("color", "c4"), ("data", "c8")])
def test_the_hidden_texels_of_pixel_art_are_one_colour(usage, format):
    rgba = scattered(inexact_colors(15) + [(v, 0, 0, 0) for v in range(9)])
    bti, _ = encode(rgba, Filtering(usage, closest=True))
    assert (bti.format, bti.alpha) == (format, "cutout")
    assert np.array_equal(decode_bti(bti.data, "a")[..., 3], rgba[..., 3])


@pytest.mark.parametrize(
    ("format", "alpha", "lost"),
    [
        ("i8", "opaque", ["COLOR", "ALPHA"]),
        ("ia4", "blended", ["COLOR"]),
        ("rgb565", "opaque", ["ALPHA"]),
        ("cmpr", "cutout", ["ALPHA"]),
        ("c4", "blended", []),
    ],
)
def test_a_stated_format_warns_of_what_it_drops(format, alpha, lost):
    bti, warnings = encode(noise(8, 8), format=format)
    assert (bti.alpha, warnings) == (alpha, [f"TEXTURE_{what}_DROPPED" for what in lost])


@pytest.mark.parametrize(
    ("size", "options", "expected"),
    [
        ((13, 9), FLAT, (13, 9)),
        ((13, 9), {"wrap": "clamp"}, (16, 8)),
        ((13, 9), {"wrap": "mirror", "mipmaps": False}, (16, 8)),
        ((13, 9), {"filtering": Filtering(closest=True)}, (16, 16)),
        ((3000, 3), FLAT, (1024, 3)),
        ((1, 1), {}, (1, 1)),
    ],
)
def test_sizes_follow_the_rules(size, options, expected):
    bti, warnings = encode(noise(*size), **options)
    assert (bti.width, bti.height) == struct.unpack_from(">HH", bti.data, 2) == expected
    assert warnings == ["TEXTURE_RESIZED"] * (size != expected)


def test_the_header_byte_for_byte():
    data = encode(scattered([RED, BLUE], 16, 8), format="c4", wrap="mirror")[0].data
    assert data[:32] == bytes.fromhex(
        "08 00 0010 0008 02 02  01 01 0010 000000e0  01000000 03 01 00 20  05 00 0000 00000020"
    )
    assert len(data) == 0xE0 + 32


@pytest.mark.parametrize(
    ("format", "closest", "mipmaps", "filters"),
    [
        ("cmpr", False, True, (5, 1)),
        ("cmpr", True, True, (4, 0)),
        ("c8", True, True, (2, 0)),
        ("c8", False, False, (1, 1)),
    ],
)
def test_filters(format, closest, mipmaps, filters):
    bti, _ = encode(noise(8, 8), Filtering(closest=closest), format=format, mipmaps=mipmaps)
    assert tuple(bti.data[0x14:0x16]) == filters


def test_every_mip_level_is_stored():
    rgba = noise(16, 128)
    data = encode(rgba, format="rgba8")[0].data
    assert _native.bti_read(data).levels == 8
    for level, expected in enumerate(mip_levels(rgba, SMOOTH)):
        assert np.array_equal(decode_bti(data, "a", level), expected)


@pytest.mark.parametrize("format", ["c4", "c14x2", "rgba8", "cmpr"])
def test_damage_gives_an_error_or_an_image(format):
    data = encode(noise(8, 4), format=format)[0].data
    for size in range(len(data)):
        with pytest.raises(Error, match="Cannot read"):
            decode_bti(data[:size], "a")
    outcomes = set()
    for place in range(40):
        for value in (0, 1, 7, 9, 0x80, 0xFF):
            damaged = data[:place] + bytes([value]) + data[place + 1 :]
            try:
                decode_bti(damaged, "a")
                outcomes.add(decode_bti(damaged, "a", _native.bti_read(damaged).levels - 1).ndim)
            except Error as error:
                outcomes.add(error.code)
    assert outcomes == {3, "BAD_FILE"}


def test_inspect_finds_broken_rules_and_indices_past_the_palette(tmp_path):
    path = tmp_path / "a.bti"
    data = bytearray(encode(noise(13, 7), format="c8", **FLAT)[0].data)
    data[6], data[0x14] = 1, 5
    path.write_bytes(data)
    assert [warning.code for warning in inspect_bti(path).report.warnings] == ["HARDWARE_RULE"] * 2
    data[32] = 255
    path.write_bytes(data)
    with pytest.raises(Error, match="entry 255"):
        inspect_bti(path)


def test_bindings_refuse_wrong_arguments():
    rgba = noise(4, 4)
    for call in (
        lambda: _native.gx_encode(rgba, 7, 0, 0, None),
        lambda: _native.gx_encode(rgba, 8, 0, 4, np.zeros(9, np.uint16)),
        lambda: _native.gx_palette_fit(rgba[0], 5, 8, 4, 16),
        lambda: _native.gx_palette_fit(rgba[0], 4, 14, 4, 16),
        lambda: decode_bti(encode(rgba)[0].data, "a", 3),
    ):
        with pytest.raises(ValueError, match="must"):
            call()


def test_the_commands(tmp_path, capsys):
    source, bti, back = (tmp_path / name for name in ("a.png", "a.bti", "b.png"))
    Image.fromarray(scattered([RED, BLUE])).save(source)
    assert meshport.convert_texture(source, bti).stats["format"] == "c4"
    options = ["--format", "rgb565", "--wrap", "clamp", "--no-mipmaps"]
    assert main(["texture", str(source), "-o", str(bti), *options]) == 0
    assert main(["texture", str(bti), "-o", str(back)]) == 0
    assert np.array_equal(pixels(back), pixels(source))
    capsys.readouterr()
    assert main(["inspect", str(bti), "--json"]) == 0
    stats = json.loads(capsys.readouterr().out)["stats"]
    assert stats["wrap"] == ["clamp", "clamp"]
    assert stats["bytes"] == {"header": 32, "image": 2048, "palette": 0, "unused": 0}
