"""BC7 blocks, with Pillow as the independent decoder."""

import hashlib

import numpy as np
import pytest
from PIL import Image

from meshport import _native
from meshport.images.bc7 import bc7_encoder, decode_bc7, encode_strips


def encode_bc7(rgba, quality="fast"):
    return encode_strips(rgba, bc7_encoder(quality))


def encode(rgba, quality="fast"):
    return np.concatenate(list(encode_bc7(rgba, quality)))


def pillow_decode(blocks, width, height):
    return np.array(Image.frombytes("RGBA", (width, height), blocks.tobytes(), "bcn", 7))


def round_trip(rgba, quality="fast"):
    return pillow_decode(encode(rgba, quality), rgba.shape[1], rgba.shape[0])


def psnr(one, other):
    return 10 * np.log10(255**2 / np.mean((one.astype(float) - other) ** 2))


def modes_of(blocks):
    return [(first & -first).bit_length() - 1 for first in blocks[::16].tolist()]


def column_of(blocks):
    """An image four texels wide, from (count, 16, 4) values."""
    return np.clip(np.rint(blocks), 0, 255).astype(np.uint8).reshape(-1, 4, 4)


def varied_image(count=6000):
    """Blocks from flat to pure noise; every other one, at random, is opaque."""
    random = np.random.default_rng(7)
    blocks = random.uniform(0, 255, (count, 1, 4))
    for shape in ((count, 16, 1), (count, 16, 1), (count, 16, 4)):
        strength = random.choice([0, 0, 1, 4, 20, 150], (count, 1, 1))
        blocks = blocks + strength * random.normal(size=(count, 1, 4)) * random.normal(size=shape)
    blocks[random.random(count) < 0.5, :, 3] = 255
    return column_of(blocks)


def random_blocks(mode, count):
    blocks = np.random.default_rng(mode).integers(0, 256, (count, 16), np.uint8)
    blocks[:, 0] = (blocks[:, 0] | 1) << mode
    return blocks.ravel()


@pytest.mark.parametrize("mode", range(8))
@pytest.mark.parametrize(("width", "height"), [(256, 256), (30, 18), (1, 1)])
def test_random_blocks_decode_as_in_pillow(mode, width, height):
    blocks = random_blocks(mode, -(-width // 4) * -(-height // 4))
    assert set(modes_of(blocks)) == {mode}
    assert np.array_equal(decode_bc7(blocks, width, height), pillow_decode(blocks, width, height))


def test_the_reserved_mode_is_transparent_black():
    assert not decode_bc7(np.array([0] + [255] * 15, np.uint8), 4, 4).any()


def test_blocks_of_one_colour_are_exact():
    colors = (np.arange(256)[:, None, None] + [0, 85, 170, 31]) % 256
    rgba = column_of(colors.repeat(16, axis=1))
    assert np.array_equal(round_trip(rgba), rgba)


def test_opaque_blocks_stay_opaque():
    rgba = varied_image()
    opaque = (rgba[..., 3].reshape(-1, 16) == 255).all(axis=1)
    assert set(np.array(modes_of(encode(rgba)))[opaque]) == {1, 2, 3, 4, 5, 6}
    assert (round_trip(rgba)[..., 3].reshape(-1, 16)[opaque] == 255).all()


def test_a_cut_out_keeps_its_outline():
    rgba = varied_image()
    rgba[..., 3] = np.random.default_rng(1).choice([0, 255], rgba.shape[:2])
    assert np.array_equal(round_trip(rgba)[..., 3] > 127, rgba[..., 3] > 127)


@pytest.mark.parametrize(("mode", "least"), list(enumerate([28, 32, 28, 31, 27, 27, 46, 26])))
def test_decoded_random_blocks_keep_their_quality(mode, least):
    rgba = pillow_decode(random_blocks(mode, 4096), 256, 256)
    assert psnr(round_trip(rgba), rgba) > least


def test_no_block_is_much_worse_than_its_mean_colour():
    rgba = varied_image()
    blocks = rgba.reshape(-1, 16, 4).astype(float)
    errors = ((round_trip(rgba).reshape(blocks.shape) - blocks) ** 2).mean(axis=(1, 2))
    assert (errors <= blocks.var(axis=1).mean(axis=1) + 1).all()


@pytest.mark.parametrize(("width", "height"), [(1, 1), (2, 7), (30, 18), (5, 4), (1027, 3)])
def test_partial_blocks_repeat_the_edge(width, height):
    rgba = np.random.default_rng(2).integers(0, 256, (height, width, 4), np.uint8)
    padded = np.pad(rgba, ((0, -height % 4), (0, -width % 4), (0, 0)), mode="edge")
    assert np.array_equal(encode(rgba), encode(padded))


def test_bytes_do_not_depend_on_the_instruction_set():
    rgba = varied_image(40_000)
    blocks = _native.bc7_encode(rgba)
    assert set(modes_of(blocks)) == {1, 2, 3, 4, 5, 6, 7}
    assert np.array_equal(blocks, _native.bc7_encode(rgba, True))


def test_bytes_do_not_depend_on_neighbouring_blocks():
    rgba = varied_image(1000)
    alone = [_native.bc7_encode(block) for block in rgba.reshape(-1, 4, 4, 4)]
    assert np.array_equal(np.concatenate(alone), encode(rgba))


@pytest.mark.parametrize("threads", ["1", "3"])
def test_bytes_do_not_depend_on_chunks_or_threads(threads, monkeypatch):
    monkeypatch.setenv("MESHPORT_THREADS", threads)
    rgba = np.resize(varied_image(), (1001, 701, 4))
    chunks = list(encode_bc7(rgba))
    assert len(chunks) > 2
    assert np.array_equal(np.concatenate(chunks), _native.bc7_encode(rgba))


def test_a_flipped_view_encodes_as_its_copy():
    rgba = varied_image(10)[::-1]
    assert np.array_equal(encode(rgba), encode(rgba.copy()))


@pytest.mark.parametrize(("width", "height"), [(0, 0), (0, 5), (5, 0)])
def test_an_empty_image_has_no_blocks(width, height):
    assert b"".join(encode_bc7(np.zeros((height, width, 4), np.uint8))) == b""
    assert decode_bc7(np.zeros(0, np.uint8), width, height).shape == (height, width, 4)


def test_wrong_arrays_and_sizes_are_refused():
    with pytest.raises(TypeError, match="uint8"):
        encode(np.zeros((4, 4, 4), np.float32))
    with pytest.raises(ValueError, match="shape"):
        encode(np.zeros((4, 4, 3), np.uint8))
    for size, width, height in [(15, 4, 4), (32, 4, 4), (16, 5, 4), (0, 2**31 - 1, 2**31 - 1)]:
        with pytest.raises(ValueError, match="shape"):
            decode_bc7(np.zeros(size, np.uint8), width, height)
    with pytest.raises(ValueError, match="negative"):
        decode_bc7(np.zeros(16, np.uint8), -4, -4)


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("foliage_alpha.png", 35.3),
        ("pixel_art.png", 39.2),
        ("ship_albedo.jpg", 46.6),
        ("ship_normal.jpg", 38.6),
        ("stone_albedo.jpg", 50.1),
    ],
)
def test_real_textures_keep_their_quality(samples, name, least):
    with Image.open(samples / "scene" / "textures" / name) as image:
        rgba = np.array(image.convert("RGBA"))
    channels = 3 if rgba[..., 3].min() == 255 else 4
    assert psnr(round_trip(rgba)[..., :channels], rgba[..., :channels]) > least
    assert np.array_equal(encode(rgba), _native.bc7_encode(rgba, True))


def test_the_best_quality_uses_every_mode_and_makes_no_block_worse():
    rgba = varied_image()
    fast, best = (
        ((round_trip(rgba, quality) - rgba.astype(int)) ** 2).reshape(-1, 64).sum(axis=1)
        for quality in ("fast", "best")
    )
    assert set(modes_of(encode(rgba, "best"))) == set(range(8))
    assert (best <= fast).all()
    assert best.sum() < 0.9 * fast.sum()


def test_the_best_quality_keeps_opaque_blocks_and_outlines():
    rgba = varied_image()
    opaque = (rgba[..., 3].reshape(-1, 16) == 255).all(axis=1)
    assert (round_trip(rgba, "best")[..., 3].reshape(-1, 16)[opaque] == 255).all()
    rgba[..., 3] = np.random.default_rng(1).choice([0, 255], rgba.shape[:2])
    assert np.array_equal(round_trip(rgba, "best")[..., 3] > 127, rgba[..., 3] > 127)


def test_the_best_bytes_depend_on_no_instruction_set_or_neighbour():
    rgba = varied_image()
    blocks = encode(rgba, "best")
    assert np.array_equal(blocks, _native.bc7_encode(rgba, True, True))
    alone = [encode(block, "best") for block in rgba.reshape(-1, 4, 4, 4)[:1500]]
    assert np.array_equal(np.concatenate(alone), blocks[: 16 * 1500])


@pytest.mark.parametrize(
    ("quality", "digest"), [("fast", "7232adc9a1d9fade"), ("best", "419742e0f82f883b")]
)
def test_every_platform_writes_these_bytes(quality, digest):
    noise = np.frombuffer(hashlib.shake_128(b"texels").digest(64 * 1024), np.uint8)
    blocks = noise.reshape(-1, 16, 4) >> (np.arange(1024) % 7).astype(np.uint8)[:, None, None]
    blocks[::2, :, 3] = 255
    assert hashlib.sha256(encode(column_of(blocks), quality)).hexdigest()[:16] == digest


@pytest.mark.parametrize(
    ("name", "of_ispc_basic"),
    [
        ("foliage_alpha.png", 35.891),
        ("pixel_art.png", 40.111),
        ("ship_albedo.jpg", 47.819),
        ("ship_normal.jpg", 40.088),
        ("stone_albedo.jpg", 50.826),
    ],
)
def test_real_textures_at_the_best_quality(samples, name, of_ispc_basic):
    with Image.open(samples / "scene" / "textures" / name) as image:
        rgba = np.array(image.convert("RGBA"))
    channels = 3 if rgba[..., 3].min() == 255 else 4
    assert psnr(round_trip(rgba, "best")[..., :channels], rgba[..., :channels]) >= of_ispc_basic
