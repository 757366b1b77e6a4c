"""The CMPR encoder beside libsquish's cluster fit, each on one thread, in the console's blend."""

import ctypes
import ctypes.util
import os
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image

from meshport.core.report import Report, drain
from meshport.features.gamecube.format.bti import decode_bti
from meshport.features.gamecube.format.bti_encoding import encode_bti
from meshport.images.filtering import Filtering

from .measure import Result, alternate, compared

ALLOWANCE = 0.05  # dB
SPEED_UP = 5
LARGEST_SIDE = 1024
DXT1_CLUSTER_FIT = 1 | 1 << 5  # squish::kDxt1 | squish::kColourClusterFit


def run(_folder):
    samples = os.environ.get("MESHPORT_SAMPLES")
    paths = sorted(Path(samples, "scene", "textures").glob("*")) if samples else []
    library = ctypes.util.find_library("squish")
    if not paths or not library:
        lack = "libsquish is not installed" if paths else "MESHPORT_SAMPLES has no scene/textures/"
        yield Result("NOT RUN", lack)
        return
    squish = ctypes.CDLL(library)
    for path in paths:
        with Image.open(path) as image:
            rgba = np.array(image.convert("RGBA"))
        if rgba[..., 3].min() == 255:
            height, width = (min(side // 8 * 8, LARGEST_SIDE) for side in rgba.shape[:2])
            yield from measure(path.name, np.ascontiguousarray(rgba[:height, :width]), squish)


def measure(name, rgba, squish):
    height, width, _ = rgba.shape
    blocks = np.empty((height // 4, width // 4, 8), np.uint8)
    # squish::CompressImage(rgba, width, height, blocks, flags, metric); no metric is uniform.
    compress = squish["_ZN6squish13CompressImageEPKhiiPviPf"]
    if hasattr(squish, "omp_set_num_threads"):  # OMP_NUM_THREADS is read too early to set it here
        squish.omp_set_num_threads(1)

    def ours():
        options = {"format": "cmpr", "wrap": "clamp", "mipmaps": False}
        return drain(encode_bti(rgba, Filtering(), Report(), name, **options)).data

    def theirs():
        compress(rgba.ctypes, width, height, blocks.ctypes, DXT1_CLUSTER_FIT, None)

    def psnr(file):
        difference = decode_bti(file, name)[..., :3] - rgba[..., :3].astype(float)
        return 10 * np.log10(255**2 / np.mean(difference**2))

    rounds = 1 if width * height > 256**2 else 25  # libsquish takes seconds for a large image
    with mock.patch.dict(os.environ, MESHPORT_THREADS="1"):
        our_time, their_time = alternate(ours, theirs, rounds=rounds)
    file = ours()
    our_psnr, their_psnr = psnr(file), psnr(file[:32] + as_cmpr(blocks))
    label = f"{name}, {width} x {height}"
    yield compared(label, our_time, their_time, SPEED_UP)
    yield Result(
        f"{label}, PSNR",
        f"{our_psnr:.2f} dB against {their_psnr:.2f} dB",
        f"{their_psnr - ALLOWANCE:.2f} dB",
        our_psnr >= their_psnr - ALLOWANCE,
        more_is_better=True,
        tolerance=0.003,
    )


def as_cmpr(dxt1):
    """The same blocks with big-endian colours, the left texel in the top bits, and in tiles."""
    rows = dxt1[..., 4:]
    mirrored = rows << 6 | (rows & 0x0C) << 2 | rows >> 2 & 0x0C | rows >> 6
    blocks = np.concatenate([dxt1[..., [1, 0, 3, 2]], mirrored], axis=-1)
    return blocks.reshape(len(dxt1) // 2, 2, -1, 2, 8).swapaxes(1, 2).tobytes()
