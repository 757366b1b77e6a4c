"""Resizing and mip maps, against plain matrix arithmetic in doubles and against Pillow."""

import numpy as np
import pytest
from PIL import Image

from meshport import _native
from meshport.images.filtering import Filtering, mip_levels, resize

COLOR, NORMAL, DATA = Filtering("color"), Filtering("normal"), Filtering("data")


def noise(width, height):
    return np.random.default_rng(width).integers(1, 256, (height, width, 4), np.uint8)


def box(old, new):
    """Cuts the axis into old x new slivers, and counts those that each pair of texels shares."""
    slivers = np.arange(old * new)
    weights = np.zeros((new, old))
    np.add.at(weights, (slivers // old, slivers // new), 1 / old)
    return weights


def shrink(values, width, height):
    rows, columns = box(values.shape[0], height), box(values.shape[1], width)
    return np.einsum("ay,bx,yxc->abc", rows, columns, values, optimize=True)


def averageable(rgba, usage):
    rgb, alpha = rgba[..., :3] / 255, rgba[..., 3:] / 255
    if usage == "color":
        rgb = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) * alpha
    return np.dstack([2 * rgb - 1 if usage == "normal" else rgb, alpha])


def unrounded_bytes(values, usage):
    rgb, alpha = values[..., :3], values[..., 3:]
    if usage == "color":
        rgb = rgb / alpha
        rgb = np.where(rgb <= 0.0031308, 12.92 * rgb, 1.055 * rgb ** (1 / 2.4) - 0.055)
    if usage == "normal":
        rgb = rgb / np.linalg.norm(rgb, axis=2, keepdims=True) / 2 + 0.5
    return 255 * np.dstack([rgb, alpha])


@pytest.mark.parametrize("usage", ["color", "normal", "data"])
@pytest.mark.parametrize("size", [(64, 64), (37, 23), (1, 9), (100, 3), (1, 1)])
def test_every_level_is_the_exact_result_rounded_once(usage, size):
    image = noise(*size)
    image[..., 2] |= 192  # so that normals never cancel
    top, *levels = mip_levels(image, Filtering(usage))
    assert np.array_equal(top, image)
    values = averageable(image, usage)
    width, height = size
    while (width, height) != (1, 1):
        width, height = max(1, width // 2), max(1, height // 2)
        values = shrink(values, width, height)
        assert np.abs(levels.pop(0) - unrounded_bytes(values, usage)).max() < 0.501
    assert not levels


@pytest.mark.parametrize("size", [(32, 16), (5, 3), (50, 7), (1, 1)])
def test_shrinking_weighs_by_area(size):
    image = noise(50, 31)
    expected = unrounded_bytes(shrink(averageable(image, "color"), *size), "color")
    assert np.abs(resize(image, *size, COLOR) - expected).max() < 0.501


def test_growing_interpolates_as_pillow_does():
    image = noise(13, 7)
    planes = [Image.fromarray(image[..., i].astype(np.float32)) for i in range(4)]
    expected = np.dstack([plane.resize((32, 8), Image.BILINEAR) for plane in planes])
    assert np.abs(resize(image, 32, 8, DATA) - expected).max() < 0.501


@pytest.mark.parametrize("size", [(16, 8), (4, 4), (26, 21)])
def test_closest_picks_the_texels_that_pillow_does(size):
    image = noise(13, 7)
    expected = Image.fromarray(image).resize(size, Image.NEAREST)
    assert np.array_equal(resize(image, *size, Filtering(closest=True)), expected)


def test_every_flat_colour_stays_as_it_is():
    ramp = np.arange(256, dtype=np.uint8).repeat(4).reshape(1, 256, 4)
    assert np.array_equal(resize(ramp.repeat(3, axis=0), 256, 1, COLOR), ramp)


@pytest.mark.parametrize(("filtering", "grey"), [(COLOR, 188), (DATA, 128)])
def test_a_checker_of_black_and_white(filtering, grey):
    image = np.full((2, 2, 4), 255, np.uint8)
    image[[0, 1], [0, 1], :3] = 0
    assert list(mip_levels(image, filtering))[1].tolist() == [[[grey, grey, grey, 255]]]


def test_opposed_normals_point_outwards():
    image = np.array([[[255, 128, 128, 255], [0, 128, 128, 255]]], np.uint8)
    assert list(mip_levels(image, NORMAL))[1].tolist() == [[[128, 128, 255, 255]]]


def test_hidden_colour_reaches_no_level():
    image = np.full((45, 70, 4), (255, 0, 255, 0), np.uint8)
    image[30:33, 11:13] = (10, 200, 30, 255)
    before = image.copy()
    levels = list(mip_levels(image, COLOR))
    assert all((level[..., :3] == (10, 200, 30)).all() for level in levels)
    assert np.array_equal(levels[0][..., 3], image[..., 3])
    assert np.array_equal(image, before)
    assert np.array_equal(next(mip_levels(image, DATA)), before)


def test_a_hidden_texel_takes_the_colour_beside_it():
    image = np.zeros((16, 16, 4), np.uint8)
    image[:, 0], image[:, 8] = (255, 0, 0, 255), (0, 0, 255, 9)
    top = next(mip_levels(image, COLOR))
    assert (top[:, 1] == (255, 0, 0, 0)).all()
    assert (top[:, [7, 9]] == (0, 0, 255, 0)).all()


def test_an_image_with_nothing_visible_keeps_its_colour():
    image = np.full((4, 4, 4), (9, 99, 199, 0), np.uint8)
    assert all((level == (9, 99, 199, 0)).all() for level in mip_levels(image, COLOR))


@pytest.mark.parametrize("cutoff", [0.25, 0.5, 0.9])
def test_a_cut_out_keeps_its_coverage(samples, cutoff):
    image = np.array(Image.open(samples / "scene/textures/foliage_alpha.png").convert("RGBA"))

    def drift(filtering):
        levels = [level for level in mip_levels(image, filtering) if level[..., 3].size >= 64]
        levels.append(resize(image, 24, 20, filtering))
        shares = np.array([(level[..., 3] / 255 >= cutoff).mean() for level in levels])
        return np.abs(shares - shares[0]).max()

    assert drift(Filtering(cutoff=cutoff)) < 0.012
    assert drift(COLOR) > 0.024


@pytest.mark.parametrize("cutoff", [None, 0.0, 0.5, 1.0])
def test_an_opaque_image_stays_opaque(cutoff):
    image = noise(37, 23)
    image[..., 3] = 255
    filtering = Filtering(cutoff=cutoff)
    results = [*mip_levels(image, filtering), resize(image, 40, 24, filtering)]
    assert all((result[..., 3] == 255).all() for result in results)


@pytest.mark.parametrize(
    ("image", "size", "usage", "message"),
    [
        (np.zeros((2, 2, 4)), (1, 1), 0, "uint8"),
        (noise(4, 4)[::2], (1, 1), 0, "contiguous"),
        (np.zeros((2, 2, 3), np.uint8), (1, 1), 0, "shape"),
        (noise(0, 2), (1, 1), 0, "empty"),
        (noise(2, 2), (0, 1), 0, "width"),
        (noise(2, 2), (1, 1), 3, "usage"),
    ],
)
def test_the_binding_refuses_wrong_arguments(image, size, usage, message):
    with pytest.raises((TypeError, ValueError), match=message):
        _native.image_resample(image, size, usage, False)
