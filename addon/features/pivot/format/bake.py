"""The result of a bake, for the files that describe it."""

import json
from dataclasses import dataclass

from .channels import Pairing

UV_MAP = "PivotPainterMap"
MODEL_NODE = "PivotMesh"  # in the model file, where Godot's scenes look for it
MESH_ENDING = "_godot4_mesh.tres"


def lod_ending(level: int) -> str:
    return f"_LOD{level}" if level else ""


@dataclass(frozen=True, kw_only=True)
class Bake:
    stem: str  # how its files' names start
    target: str
    width: int
    height: int
    uv_layer: int
    names: list[str]  # of the parts, by index
    parents: list[int]  # a root has its own index
    deepest_level: int
    last_order: int  # the highest selection order, or 0 if none is baked
    radius: float  # in metres, of a sphere about the origin that holds the merged mesh, if any
    files: dict[Pairing, str]
    wind_parts: str | None = None  # the file of the wind shader's own texture
    model: str | None  # the model file's name
    lods: tuple[str, ...] = ()  # those of its coarser levels of detail

    def description(self) -> bytes:
        """Returns the content of pivots.json."""
        document = {
            "version": 1,
            "target": self.target,
            "width": self.width,
            "height": self.height,
            "uv_layer": self.uv_layer,
            "uv_map": UV_MAP,
            "model": self.model,
            **({"lods": self.lods} if self.lods else {}),
            "textures": [
                {"file": file, "rgb": pair.rgb.code, "alpha": pair.alpha and pair.alpha.code}
                for pair, file in self.files.items()
            ],
        }
        parts = zip(self.names, self.parents, strict=True)
        lines = ",\n".join(f'    {{"name": {json.dumps(n)}, "parent": {p}}}' for n, p in parts)
        start = json.dumps(document, indent=2).removesuffix("\n}")
        return f'{start},\n  "parts": [\n{lines}\n  ]\n}}\n'.encode()
