"""The vertex weights of the armatures in a Blockbench project."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from ..document import JsonValue
from .builder import Weights
from .outliner import Outliner

_BONES_A_VERTEX = 4
_UUID_PREFIX = 6


class VertexWeights:
    def __init__(self, elements: Mapping[str, JsonValue], outliner: Outliner) -> None:
        # By armature and key, the weight of each joint.
        self._weights: dict[tuple[int, str], dict[int, float]] = defaultdict(dict)
        for uuid, joint in outliner.joint_ids.items():
            armature = outliner.places[uuid].armature if uuid in elements else None
            if armature is None:
                continue
            for key, value in elements[uuid].get("vertex_weights").members().items():
                if (weight := value.number(0)) > 0:
                    self._weights[armature, key][joint] = weight

    def of_mesh(self, armature: int, uuid: str, vertices: Collection[str]) -> Weights:
        """Returns the strongest bones of each vertex. One without any follows the armature."""
        bones = np.zeros((len(vertices), _BONES_A_VERTEX), np.int32)
        shares = np.zeros(bones.shape)
        for row, vertex in enumerate(vertices):
            keys = vertex, f"{uuid[:_UUID_PREFIX]}:{vertex}"
            bare, own = (self._weights.get((armature, key), {}) for key in keys)
            found = bare | own or {armature: 1.0}
            strongest = heapq.nlargest(_BONES_A_VERTEX, found, found.__getitem__)
            bones[row, : len(strongest)] = strongest
            shares[row, : len(strongest)] = [found[joint] for joint in strongest]
        return Weights(bones, (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32))
