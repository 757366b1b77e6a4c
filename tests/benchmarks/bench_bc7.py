"""The BC7 encoder beside etcpak and ispc-texcomp, each on one thread. Pillow decodes for all."""

import importlib.util
import os
import statistics
from functools import partial
from pathlib import Path
from unittest import mock

import etcpak
import ispc_texcomp
import numpy as np
from archspec.cpu import host
from PIL import Image

from meshport.images.bc7 import bc7_encoder, encode_strips

from .measure import Result, alternate

# Our quality, the peer, by how many dB it may be better, and the least and the mean speed-up.
RACES = (
    ("fast", "etcpak", 0.1, 4, 8),
    ("fast", "ispc-texcomp veryfast", 1.2, 4, 8),
    ("best", "ispc-texcomp basic", 0, 10, 10),
)
ETCPAK_BUILDS = {"avx2": {"avx2"}, "avx512": {"avx512bw", "avx512vl"}}  # and what each needs


def run(_folder):
    samples = os.environ.get("MESHPORT_SAMPLES")
    paths = sorted(Path(samples, "scene", "textures").glob("*")) if samples else []
    if not paths:
        reason = f"{samples} has no scene/textures/" if samples else "MESHPORT_SAMPLES is not set"
        yield Result("NOT RUN", f"{reason}, so there are no images to encode")
        return
    for quality, peer, allowance, least, least_mean in RACES:
        ratios = []
        for path in paths:
            (our_rate, our_psnr), (rate, psnr) = measure(path, quality, peer)
            ratios.append(ratio := our_rate / rate)
            yield Result(
                f"{path.name}, {quality}, speed beside {peer}",
                f"{ratio:.1f}x ({our_rate:.1f} against {rate:.2f} Mpixel/s)",
                f"{least}x",
                ratio >= least,
                more_is_better=True,
            )
            yield Result(
                f"{path.name}, {quality}, PSNR beside {peer}",
                f"{our_psnr:.2f} against {psnr:.2f} dB",
                f"{psnr - allowance:.2f} dB",
                our_psnr >= psnr - allowance,
                more_is_better=True,
                tolerance=0.003,
            )
        mean = statistics.geometric_mean(ratios)
        label = f"geometric mean, {quality}, speed beside {peer}"
        yield Result(
            label, f"{mean:.1f}x", f"{least_mean}x", mean >= least_mean, more_is_better=True
        )


def etcpak_builds():
    """Those with vector instructions. Its wheel names them so that only Python 3.7 finds them."""
    builds = []
    for name, features in ETCPAK_BUILDS.items():
        if features <= set(host().features):
            for path in Path(etcpak.__file__).parent.glob(f"_etcpak_{name}.*"):
                spec = importlib.util.spec_from_file_location(f"etcpak._etcpak_{name}", path)
                builds.append(importlib.util.module_from_spec(spec))
                spec.loader.exec_module(builds[-1])
    return builds or [etcpak]


def peer_encoders(peer, rgba, opaque):
    """A call for each of the peer's builds. ispc-texcomp chooses its own."""
    height, width, _ = rgba.shape
    data = rgba.tobytes()
    if peer == "etcpak":
        return [partial(build.compress_bc7, data, width, height) for build in etcpak_builds()]
    profile = ("" if opaque else "alpha_") + peer.split()[1]
    surface = ispc_texcomp.RGBASurface(data, width, height, 4 * width)
    settings = ispc_texcomp.BC7EncSettings.from_profile(profile)
    return [partial(ispc_texcomp.compress_blocks_bc7, surface, settings)]


def measure(path, quality, peer):
    """(Mpixel/s, PSNR) for Meshport and the peer's fastest build. Alpha counts if there is any."""
    with Image.open(path) as image:
        rgba = np.array(image.convert("RGBA"))
    height, width, _ = rgba.shape
    opaque = rgba[..., 3].min() == 255
    encoders = [
        lambda: b"".join(encode_strips(rgba, bc7_encoder(quality))),
        *peer_encoders(peer, rgba, opaque),
    ]
    written = {}

    def keep(encode):
        written[encode] = encode()

    def psnr(blocks):
        decoded = np.array(Image.frombytes("RGBA", (width, height), blocks, "bcn", 7), float)
        return 10 * np.log10(255**2 / np.mean((decoded - rgba)[..., : 3 if opaque else 4] ** 2))

    rounds = 1 if quality == "best" else 3  # that peer takes seconds for an image
    with mock.patch.dict(os.environ, MESHPORT_THREADS="1"):
        times = alternate(*(partial(keep, encode) for encode in encoders), rounds=rounds)
    ours, *builds = (
        (width * height / seconds / 1e6, psnr(written[encode]))
        for seconds, encode in zip(times, encoders, strict=True)
    )
    return ours, max(builds)
