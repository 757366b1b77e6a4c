"""The parts of a bake, in the order of their texels."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from .... import _native
from ....core.arrays import F32, F64, Vec3
from ....core.names import unique_names
from ....core.report import Error, listed
from ....core.trees import parents_first
from ....snapshot import Mesh, Node, Scene
from ..options import ORDER_KEY

MAX_PARTS = _native.MAX_PIVOT_PARTS
UNREAL_LEVELS = 4  # how many levels Unreal's foliage shader follows


@dataclass(frozen=True, kw_only=True, eq=False)
class Parts:
    names: list[str]
    nodes: list[Node]
    meshes: list[Mesh]
    parents: list[int]  # a root has its own index
    levels: list[int]
    stored_orders: list[object]  # an instance without one has its instancer's
    matrices: F64
    instancers: Mapping[int, Node] = field(default_factory=dict)  # of the parts that are instances

    def properties(self, index: int) -> Mapping[str, object]:
        """Returns a part's custom properties. An instance adds its own to its instancer's."""
        own = self.nodes[index].properties or {}
        instancer = self.instancers.get(index)
        return {**instancer.properties, **own} if instancer and instancer.properties else own

    @property
    def size(self) -> tuple[int, int]:
        """The textures' width and height.

        The width is a power of two, because Unreal's float32 finds the wrong row for many others.
        """
        width = 1
        while width * width < len(self.names):
            width *= 2
        return width, -(-len(self.names) // width)

    def lookup_uvs(self) -> F32:
        """Returns the centre of each part's texel. Row 0 is the top one."""
        width, height = self.size
        rows, columns = np.divmod(np.arange(len(self.names)), width)
        return np.column_stack([(columns + 0.5) / width, 1 - (rows + 0.5) / height]).astype(
            np.float32
        )

    def named(self, flags: ArrayLike) -> str:
        return listed(self.names[index] for index in np.flatnonzero(flags))


def find_parts(scene: Scene) -> Parts:
    """Lists the scene's parts depth first, with roots and siblings sorted by name."""
    nodes = scene.nodes
    meshes = {i: scene.meshes[n.mesh] for i, n in enumerate(nodes) if n.mesh is not None}
    # Objects keep their names, and instances are numbered.
    members = [index for index, mesh in meshes.items() if len(mesh.positions)]
    members.sort(key=lambda index: nodes[index].instance is not None)
    _check_count(
        [nodes[index].name for index in members], any(m.face_count for m in meshes.values())
    )
    names = dict(zip(members, unique_names([nodes[i].name for i in members]), strict=True))

    above = _parent_nodes(nodes)
    parent_parts: dict[int, int | None] = {}
    for index in sorted(members, key=names.__getitem__):
        parent = above[index]
        while parent is not None and parent not in names:
            parent = above[parent]
        parent_parts[index] = parent

    order = parents_first(parent_parts)
    places: dict[int | None, int] = {index: place for place, index in enumerate(order)}
    # A root is its own parent.
    parents = [places.get(parent_parts[index], places[index]) for index in order]
    levels: list[int] = []
    for place, parent in enumerate(parents):
        levels.append(0 if parent == place else levels[parent] + 1)
    return Parts(
        names=[names[index] for index in order],
        nodes=[nodes[index] for index in order],
        meshes=[meshes[index] for index in order],
        parents=parents,
        levels=levels,
        stored_orders=[_stored_order(nodes, nodes[index]) for index in order],
        matrices=np.array([nodes[index].matrix for index in order]),
        instancers={
            place: nodes[owner]
            for place, index in enumerate(order)
            if nodes[index].instance and (owner := nodes[index].parent) is not None
        },
    )


def selection_orders(parts: Parts, by: str, cursor: Vec3) -> list[int]:
    """Numbers the parts from 1 by a rule. Parts that tie share a number."""
    if by == "stored":
        return _checked_orders(parts)
    pivots = parts.matrices[:, :3, 3]
    keys = {
        "height": pivots[:, 2].round(5),
        "distance": np.linalg.norm(pivots - cursor, axis=1).round(5),
        "level": np.array(parts.levels),
        "name": np.array(parts.names, object),
    }
    ranks: list[int] = (np.unique(keys[by], return_inverse=True)[1] + 1).tolist()
    return ranks


def _check_count(names: list[str], has_faces: bool) -> None:
    if not has_faces:
        raise Error(
            "NOTHING_TO_EXPORT",
            "Nothing to bake: no chosen, visible object has faces; select or unhide the parts",
        )
    if len(names) > MAX_PARTS:
        commonest = Counter(names).most_common(3)
        culprits = listed([name for name, count in commonest if count > 1] or names[:3])
        raise Error(
            "OUT_OF_RANGE",
            f"There are {len(names):,} parts, such as {culprits}, and a bake holds "
            f"{MAX_PARTS:,}; join small ones, or bake in several groups",
        )


def _parent_nodes(nodes: tuple[Node, ...]) -> list[int | None]:
    """Returns each node's parent, restoring the hierarchy inside instanced collections."""
    by_path: dict[object, int] = {}
    by_source: dict[object, int | None] = {}
    for index, node in enumerate(nodes):
        if own := node.instance:
            by_path[own.instancer, own.path] = index
            key = own.instancer, own.path[1:], own.lineage[0]
            by_source[key] = None if key in by_source else index  # None for a scattered object

    def parent(node: Node) -> int | None:
        if (own := node.instance) is None:
            return node.parent
        # Geometry Nodes add a step to the path that has no node of its own.
        outer = (by_path.get((own.instancer, own.path[cut:])) for cut in range(1, len(own.path)))
        around = next((index for index in outer if index is not None), node.parent)
        kin = (by_source.get((own.instancer, own.path[1:], up)) for up in own.lineage[1:])
        return next((index for index in kin if index is not None), around)

    return [parent(node) for node in nodes]


def _stored_order(nodes: tuple[Node, ...], node: Node) -> object:
    own = (node.properties or {}).get(ORDER_KEY)
    if own is None and node.instance and node.parent is not None:
        return (nodes[node.parent].properties or {}).get(ORDER_KEY)
    return own


def _order_number(stored: object) -> int:
    """Returns a stored order as an integer, or 0 if it is not valid."""
    if isinstance(stored, bool) or not isinstance(stored, int | float):
        return 0
    return int(stored) if 1 <= stored < MAX_PARTS and stored % 1 == 0 else 0


def _checked_orders(parts: Parts) -> list[int]:
    orders = [_order_number(stored) for stored in parts.stored_orders]
    if not all(orders):
        raise Error(
            "NO_ORDER",
            f"These have no {ORDER_KEY} from 1 to {MAX_PARTS - 1}: "
            f"{parts.named(np.equal(orders, 0))}; number them in the Pivot Painter panel, or bake "
            "with order set to height, distance, level or name",
        )
    return orders
