"""What is placed where."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..arrays import F64
from .material import Image, Material
from .mesh import Mesh


class Node(NamedTuple):
    """An object, or one instance of an object. A tuple, as scenes hold them by the thousand."""

    name: str
    matrix: F64  # (4, 4), from the node's space to the world
    mesh: int | None = None
    materials: tuple[int | None, ...] = (None,)  # for each slot of the mesh; None if it is empty
    parent: int | None = None


@dataclass(frozen=True, kw_only=True)
class Scene:
    name: str
    nodes: tuple[Node, ...]  # parents first, then by name
    meshes: tuple[Mesh, ...]
    materials: tuple[Material, ...] = ()
    images: tuple[Image, ...] = ()

    def source_files(self) -> list[Path]:
        return [image.source_path for image in self.images if image.source_path]
