"""The BC7 encoder beside etcpak and ispc-texcomp, each on one thread. Pillow decodes for all."""

import os
import statistics
from pathlib import Path
from unittest import mock

import etcpak
import ispc_texcomp
import numpy as np
from PIL import Image

from meshport.images.bc7 import encode_bc7

from .measure import Result, alternate

PEERS = {"etcpak": 0.1, "ispc-texcomp": 1.2}  # and by how many dB each may be better
LEAST_SPEED_UP = 4
MEAN_SPEED_UP = 8


def run(_folder):
    samples = os.environ.get("MESHPORT_SAMPLES")
    paths = sorted(Path(samples, "scene", "textures").glob("*")) if samples else []
    if not paths:
        reason = f"{samples} has no scene/textures/" if samples else "MESHPORT_SAMPLES is not set"
        yield Result("NOT RUN", f"{reason}, so there are no images to encode")
        return
    speed_ups = {peer: [] for peer in PEERS}
    for path in paths:
        (our_rate, our_psnr), *others = measure(path)
        for (peer, allowance), (rate, quality) in zip(PEERS.items(), others, strict=True):
            ratio = our_rate / rate
            speed_ups[peer].append(ratio)
            yield Result(
                f"{path.name}, {peer}",
                f"{ratio:.1f}x ({our_rate:.1f} against {rate:.2f} Mpixel/s), "
                f"{our_psnr:.2f} against {quality:.2f} dB",
                f"{LEAST_SPEED_UP}x and {quality - allowance:.2f} dB",
                ratio >= LEAST_SPEED_UP and our_psnr >= quality - allowance,
            )
    for peer, ratios in speed_ups.items():
        mean = statistics.geometric_mean(ratios)
        yield Result(
            f"geometric mean, {peer}", f"{mean:.1f}x", f"{MEAN_SPEED_UP}x", mean >= MEAN_SPEED_UP
        )


def measure(path):
    """(Mpixel/s, PSNR) for Meshport and then each peer. Alpha counts only if the image has any."""
    with Image.open(path) as image:
        rgba = np.array(image.convert("RGBA"))
    height, width, _ = rgba.shape
    opaque = rgba[..., 3].min() == 255
    data = rgba.tobytes()
    surface = ispc_texcomp.RGBASurface(data, width, height, 4 * width)
    settings = ispc_texcomp.BC7EncSettings.from_profile("veryfast" if opaque else "alpha_veryfast")
    encoders = (
        lambda: b"".join(encode_bc7(rgba)),
        lambda: etcpak.compress_bc7(data, width, height),
        lambda: ispc_texcomp.compress_blocks_bc7(surface, settings),
    )

    def psnr(blocks):
        decoded = np.array(Image.frombytes("RGBA", (width, height), blocks, "bcn", 7), float)
        return 10 * np.log10(255**2 / np.mean((decoded - rgba)[..., : 3 if opaque else 4] ** 2))

    with mock.patch.dict(os.environ, MESHPORT_THREADS="1"):
        times = alternate(*encoders, rounds=3)
    return [
        (width * height / seconds / 1e6, psnr(encode()))
        for seconds, encode in zip(times, encoders, strict=True)
    ]
