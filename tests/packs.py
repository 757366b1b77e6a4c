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
