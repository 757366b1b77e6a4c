"""The largest file of each kind that is read. docs/limits.md has these and the other limits."""

from pathlib import Path
from typing import NamedTuple

from .report import Error, quoted

_MIB, _GIB = 1 << 20, 1 << 30


class Limit(NamedTuple):
    kind: str
    size: int  # in bytes
    code: str = "FILE_TOO_LARGE"
    cure: str = "check that it is the right file"
    values: int = 10_000_000  # in JSON, where one byte of text may take 80 of memory

    def refusal(self, path: Path, amount: str = "") -> Error:
        """Returns the error for a file with too many bytes, or with more than another `amount`."""
        size = f"{self.size // _GIB} GiB" if self.size >= _GIB else f"{self.size // _MIB} MiB"
        cause = f"holds more than {amount or size}, the limit for {self.kind}"
        return Error(self.code, f"{quoted(path)} {cause}; {self.cure}")


OBJ = Limit("an OBJ", 64 * _GIB, cure="export the world in parts")
MTL = Limit("an MTL", 32 * _MIB, "BAD_FILE", "check the OBJ's mtllib line, or split the file")
MCMETA = Limit("an .mcmeta", _MIB)
CONFIG = Limit("a config.txt", 4 * _MIB)
JOBS = Limit("a jobs file", 16 * _MIB, "BAD_OPTION", "use globs, or split it")
POSE = Limit("a pose", 4 * _MIB)
ITEM = Limit("an item's file", 64 * _MIB, "TOO_LARGE", "simplify the model")
IMAGE = Limit("an image", 4 * _GIB, cure="scale it down")
VMD = Limit("a VMD", 2 * _GIB)
SCENE_PART = Limit("a file of a scene", 4 * _GIB, cure="split the mesh or the clip")
SCENE_JSON = Limit("a JSON file of a scene", 2 * _GIB, values=200_000_000)
SCENE_PACK = Limit("a scene pack", 4 * _GIB, cure="export the level in parts")
RECORD = Limit("an export's record", 256 * _MIB)
STREAM = Limit("a pipe or a device", 64 * _MIB, cure="save it as a file")
