"""Dolphin as the judge: it replays a FIFO log, and we read the frames that it drew.

frames = replay(log, tmp_path)  # uint8 (480, 640, 3) each, top row first
levels = draw_textures([bti_bytes], tmp_path)[0]  # uint8 (height, width, 4) for each mip level

To see a model as the loader draws it (the names are from tests.gamecube.core_calls and preview.py):

    frame = Frame(
        orthographic(height=4, near=1, far=20),  # or perspective(angle, near, far)
        look_at(eye=(0, 0, 10), target=(0, 0, 0)),  # in the file's space: Y is up
        background=(255, 0, 255),
        lights=[Sun(toward=(0, 0, 1))],  # in the camera's space; none leaves only the ambient
        pose={"Arm": Transform(rotation=(0, 0, 0.6, 0.8))},  # in the parent's space
    )
    (picture,) = draw_model(vmd_bytes, [frame], tmp_path)
"""

import os
import shutil
import struct
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from meshport.features.gamecube.format.preview import record
from tests.conftest import unavailable
from tests.gamecube.core_calls import record_posed

from ...screenless import run_without_screen
from .texture_log import TextureLog

_SETTINGS = {
    "Dolphin.ini": {
        "Analytics": {"Enabled": False, "PermissionAsked": True},
        "AutoUpdate": {"UpdateTrack": ""},
        "General": {"UseDiscordPresence": False},
        "Interface": {"UsePanicHandlers": False, "OnScreenDisplayMessages": False},
        "Core": {"CPUThread": False, "EmulationSpeed": 0},
        "DSP": {"Backend": "No Audio Output"},
        "FifoPlayer": {"LoopReplay": False},
        "Movie": {"DumpFrames": True, "DumpFramesSilent": True},
    },
    "GFX.ini": {
        "Settings": {
            "DumpFramesAsImages": True,
            "InternalResolutionFrameDumps": True,
            "AspectRatio": 3,
            "PNGCompressionLevel": 1,
            "SafeTextureCacheColorSamples": 0,  # or a slightly changed texture stays stale
        },
        "Hacks": {"ImmediateXFBEnable": True, "SkipDuplicateXFBs": False},
    },
    "Logger.ini": {
        "Options": {"WriteToConsole": True, "Verbosity": 2},
        "Logs": {"Video": True, "MASTER": True},
    },
}


def replay(log, folder, *, backend="OGL"):
    """The RGB frames of a log, without its first, which only clears the screen.

    OGL gives exact colours. "Software Renderer" blurs them, but wraps textures as the console does.
    """
    user = Path(tempfile.mkdtemp(prefix="dolphin-", dir=folder))
    _configure(user / "Config")
    (user / "log.dff").write_bytes(log)
    output = _run([_program(), "-u", user, "-p", "x11", "-v", backend, "-e", user / "log.dff"])
    # Dolphin exits with 0 whatever went wrong.
    faults = [line for line in output.splitlines() if line.strip() and "SwapInterval" not in line]
    assert not faults, "Dolphin logged:\n" + "\n".join(faults[:20])
    (count,) = struct.unpack_from("<I", log, 68)
    dumps = user / "Dump" / "Frames"
    drawn = len(list(dumps.glob("*.png")))
    assert drawn == count, f"Dolphin drew {drawn} of {count} frames"
    return [_read(dumps / f"framedump_{number}.png") for number in range(2, count + 1)]


def draw_model(file, frames, folder, *, backend="OGL"):
    """A picture for each Frame of a .vmd file (a path or its bytes)."""
    is_posed = any(getattr(frame, "pose", None) for frame in frames)
    log = (record_posed if is_posed else record)(_bytes(file), frames)
    return replay(log, folder, backend=backend)


def draw_textures(files, folder):
    """For each .bti file (a path or its bytes), the RGBA texels of each of its mip levels."""
    log = TextureLog([_bytes(file) for file in files])
    return log.texels(replay(log.to_bytes(), folder))


def _bytes(file):
    return file.read_bytes() if isinstance(file, Path) else bytes(file)


def _program():
    search = os.pathsep.join([os.environ.get("PATH", ""), "/usr/games"])
    program = shutil.which("dolphin-emu-nogui", path=search)
    if not program or not shutil.which("xvfb-run"):
        unavailable("Dolphin needs Debian's dolphin-emu and xvfb")
    return program


def _configure(folder):
    folder.mkdir()
    for name, sections in _SETTINGS.items():
        lines = []
        for section, values in sections.items():
            lines += [f"[{section}]", *(f"{key} = {value}" for key, value in values.items())]
        (folder / name).write_text("\n".join(lines) + "\n")


def _run(command):
    status, output = run_without_screen(command)
    assert status == 0, f"Dolphin ended with {status}:\n{output[-2000:]}"
    return output


def _read(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))
