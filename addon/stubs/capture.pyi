from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeAlias, TypeVar, type_check_only

from ..core.arrays import F32, I32, U32
from .mesh import MeshHandle

_Shown = TypeVar("_Shown", bound=tuple[Any, ...])
_Fetch: TypeAlias = Callable[[Any, str, Any], None]

@type_check_only
class WalkedObjects(Generic[_Shown]):
    objects: dict[Any, tuple[str, int, _Shown]]  # Name, place among the items, what it shows.
    instances: dict[Any, list[tuple[str, int, _Shown]]]  # By instancer.
    count: int  # Of all items, with those that were left out.
    has_instances: bool

def walk_objects(
    items: Iterable[Any],
    chosen: set[Any] | None,
    skipped: set[Any],
    alike: dict[tuple[Any, ...], _Shown],
    address: Callable[[Any], int],
    read: Callable[[Any, Any, Any, str, int, Any, tuple[Any, ...]], _Shown],
    /,
) -> WalkedObjects[_Shown]: ...

# Returns Blender's `attributes`, the positions, each corner's vertex, the face starts, the UVs if
# there is just one map, the numbers of UV maps and of edges, and `normals_domain`.
def read_geometry(
    data: Any, fetch: _Fetch, wants_uvs: bool, wants_edges: bool, /
) -> tuple[Any, F32, I32, U32, F32 | None, int, int, str]: ...
def read_normals(data: Any, fetch: _Fetch, domain: int, /) -> F32: ...
def count_edges(mesh: MeshHandle, /) -> int: ...
