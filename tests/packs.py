"""Small resource packs, written from a mapping of names to bytes or JSON."""

import io
import json
import zipfile

import numpy as np
from PIL import Image

from tests.items import write


def folder_pack(path, files):
    for name, content in files.items():
        write(path / name, content)
    return path


def zip_pack(path, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return path


def painted(*colors, side=2):
    """A PNG with a square of each RGB colour, from the top down."""
    rows = np.repeat(np.array(colors, np.uint8), side, 0)
    stream = io.BytesIO()
    Image.fromarray(np.repeat(rows[:, None], side, 1)).save(stream, "PNG")
    return stream.getvalue()


def sprite(name, color, parent="item/handheld"):
    """The model and the texture of one of the game's items."""
    return {
        f"assets/minecraft/models/item/{name}.json": {
            "parent": parent,
            "textures": {"layer0": f"item/{name}"},
        },
        f"assets/minecraft/textures/item/{name}.png": painted(color),
    }


def write_game(path):
    """Stands in for the game's jar in the manual."""
    log = {"parent": "block/cube_column", "textures": {"end": "block/log", "side": "block/log"}}
    turns = {"axis=y": {}, "axis=x": {"x": 90, "y": 90}}
    variants = {state: {"model": "block/oak_log", **turn} for state, turn in turns.items()}
    files = {
        "assets/minecraft/blockstates/oak_log.json": {"variants": variants},
        "assets/minecraft/models/block/oak_log.json": log,
        "assets/minecraft/textures/block/log.png": painted((110, 80, 40)),
    }
    zip_pack(path, files | sprite("diamond_sword", (60, 220, 220)))


def write_retexture(path):
    zip_pack(path, {"assets/minecraft/textures/item/diamond_sword.png": painted((0, 90, 255))})
