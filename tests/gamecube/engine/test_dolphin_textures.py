"""Dolphin draws what our encoder writes exactly as our decoder reads it."""

import numpy as np

from meshport import _native
from meshport.core.report import Report, drain
from meshport.features.gamecube.format.bti import TEXTURE_FORMATS, decode_bti
from meshport.features.gamecube.format.bti_encoding import encode_bti
from meshport.images.filtering import Filtering
from tests.gamecube.engine.dolphin import draw_textures

SHAPES = [(64, 32, True), (13, 7, False), (1, 1, False)]  # width, height, mip maps


def images(width, height):
    """One for each palette format. Alpha gives CMPR its blocks of three colours."""
    rgba = np.random.default_rng(width).integers(0, 256, (height, width, 4), np.uint8)
    return {
        "grey": np.ascontiguousarray(rgba[..., [0, 0, 0, 3]]),
        "opaque": rgba | np.array([0, 0, 0, 255], np.uint8),
        "translucent": rgba,
    }


def test_every_format_palette_and_level_equals_our_decoder(tmp_path):
    files = {}
    for format in list(TEXTURE_FORMATS)[1:]:
        for width, height, mipmaps in SHAPES:
            for kind, rgba in images(width, height).items():
                name = f"{format}, {width} x {height}, {kind}"
                options = {"format": format, "wrap": "clamp", "mipmaps": mipmaps}
                files[name] = drain(encode_bti(rgba, Filtering(), Report(), name, **options)).data
    headers = [_native.bti_read(data) for data in files.values()]
    assert len({(header.format, header.palette_format) for header in headers}) == 8 + 3 * 3

    drawn = draw_textures(files.values(), tmp_path)
    for (name, data), header, levels in zip(files.items(), headers, drawn, strict=True):
        assert len(levels) == header.levels
        for level, texels in enumerate(levels):
            assert np.array_equal(texels, decode_bti(data, name, level)), f"{name}, level {level}"
