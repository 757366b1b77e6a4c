"""Adds clips to a snapshot: finds what can change, has it sampled, and names what is left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import bpy
import numpy as np

from ....core.arrays import F64
from ....core.report import Report, listed
from ....snapshot import Clip, ImageSource, Scene, Skeleton
from ....snapshot.axes import is_singular
from ....snapshot.request import CaptureRequest
from ... import arrays
from ...actions import drives_object
from ...context.simulations import sparing_caches
from ...context.temporary_settings import override
from ..hierarchy import Origin
from ..lights_cameras import read_camera, read_light
from ..shape_keys import current_weights
from .channel import Channel
from .influences import (
    Influences,
    animated_paths,
    is_animated,
    is_on_path,
    is_simulated,
    node_trees,
)
from .looks import FrameImages, MaterialLooks, plays_sequence
from .motions import Follower, Placement, Pose, Scatter
from .sampler import Sampler
from .values import MaterialValues, NodeValues, Visibility

MAX_SCATTERED = 1_000_000  # matrices of instances that are followed one by one, over all frames


@contextmanager
def keyed_objects_shown(switch: str | None) -> Iterator[set[Any]]:
    """Shows the objects that an animated `switch` hides on this frame, and yields them."""
    objects = bpy.data.objects[:] if switch else []
    hidden = {o for o in objects if o.hide_viewport and switch in animated_paths(o)}
    with ExitStack() as stack:
        if hidden:
            with sparing_caches(stack):
                for obj in hidden:
                    if driver := obj.animation_data.drivers.find("hide_viewport"):
                        override(stack, driver, "mute", True)
                    override(stack, obj, "hide_viewport", False)
        yield hidden


class ClipCapture:
    """`origins` has an entry for each node, and `armatures` one for each skeleton."""

    def __init__(
        self,
        scene: Scene,
        images: ImageSource,
        origins: Sequence[Origin],
        armatures: Sequence[Any],
        needs: CaptureRequest,
        report: Report,
    ) -> None:
        self._scene, self._origins, self._armatures = scene, origins, armatures
        self._needs, self._report = needs, report
        self._frames = FrameImages(images, len(scene.images))
        self.images = self._frames if needs.look_clips else images  # of the scene with clips
        self._influences = Influences(needs)
        self._nodes: dict[Any, list[int]] = defaultdict(list)  # of each object, with its copies
        self._instances: dict[Any, list[int]] = defaultdict(list)  # of each instancer
        for index, (obj, instancer, _) in enumerate(origins):
            if instancer:
                self._instances[instancer].append(index)
            if obj != instancer:
                self._nodes[obj].append(index)

    def with_clips(self, skinned: Mapping[Any, Any], switch: str, hidden: set[Any]) -> Scene:
        """Returns the scene with its clips. `switch` and `hidden` are as in keyed_objects_shown."""
        if hidden:
            nodes = zip(self._scene.nodes, self._origins, strict=True)
            marked = (n._replace(hidden=not hidden.isdisjoint(origin[:2])) for n, origin in nodes)
            self._scene = replace(self._scene, nodes=tuple(marked))
        channels = [*self._poses(), *self._placements()]
        if self._needs.level_clips:
            channels += [*self._values(), *self._visibilities(switch, hidden), *self._materials()]
            channels += self._scatters()
        elif self._needs.look_clips:
            channels += [*self._visibilities(switch, hidden), *self._materials()]
        self._warn_of_the_rest(skinned)
        clips = Sampler(self._influences, self._needs, self._report).sample(channels)
        if any(track.property == "images" for clip in clips for track in clip.tracks):
            self._frames.library.warn_in(self._report)
            images = *self._scene.images, *self._frames.library.images
            self._scene = replace(self._scene, images=images)
        return replace(self._scene, clips=tuple(clips), skeletons=self._skeletons(clips))

    def _skeletons(self, clips: list[Clip]) -> tuple[Skeleton, ...]:
        """Gives each skeleton the clip of its active action, or else of its first one."""
        own: dict[int, dict[str, int]] = defaultdict(dict)
        for index, clip in enumerate(clips):
            for track in clip.tracks:
                if track.property == "poses" and not clip.is_timeline:
                    own[track.item][clip.name] = index
        skeletons = list(self._scene.skeletons)
        for index, places in own.items():
            first = self._influences.bone_takes(self._armatures[index])[0].action.name
            skeletons[index] = replace(
                skeletons[index], first_clip=places.get(first, min(places.values()))
            )
        return tuple(skeletons)

    def _can_change(self, channel: Channel) -> bool:
        timed = map(self._influences.is_timed, channel.owners)
        return any(channel.cues(self._influences)) or any(timed)

    def _poses(self) -> Iterator[Channel]:
        for index, armature in enumerate(self._armatures):
            skeleton = self._scene.skeletons[index]
            if skeleton.bones:
                takes = self._influences.bone_takes(armature)
                owners = (
                    self._influences.of_pose(armature) if self._needs.level_clips else [armature]
                )
                if takes or any(is_animated(o) or self._influences.is_timed(o) for o in owners):
                    yield Pose(armature, index, skeleton, takes, owners)

    def _placements(self) -> Iterator[Channel]:
        scene, depsgraph = self._scene, bpy.context.evaluated_depsgraph_get()
        wanted: dict[tuple[Any, Any, str], list[Follower]] = defaultdict(list)
        for index, (obj, instancer, _) in enumerate(self._origins):
            parent = scene.nodes[index].parent
            if instancer is None and (parent is not None or _might_move(obj)):
                bone = scene.holding_bone(index)
                name = scene.skeletons[bone.skeleton].bones[bone.bone].name if bone else ""
                holder = None if parent is None else self._origins[parent].obj
                is_lost = is_singular(scene.parent_space(index))
                if is_lost or _might_move(obj, holder) or (obj.parent_type == "BONE" and not bone):
                    present = None if is_lost else scene.local_matrix(index)
                    wanted[obj, holder, name].append(Follower("node", index, present))
            elif instancer and instancer.instance_type == "COLLECTION":
                if obj == instancer or not (_might_move(obj) and self._influences.moves(obj)):
                    continue
                local = scene.local_matrix(index)
                offset = _offset(local, _world(obj, depsgraph), instancer)
                wanted[obj, None, ""].append(Follower("node", index, local, offset))
        for index, armature in enumerate(self._armatures):
            if all(self._origins[node].instancer for node in self._nodes.get(armature, ())):
                world = _world(armature, depsgraph)
                wanted[armature, None, ""].append(Follower("skeleton", index, world))
        channels = (Placement(*key, own, self._influences) for key, own in wanted.items())
        return filter(self._can_change, channels)

    def _scatters(self) -> Iterator[Channel]:
        frames, total = bpy.context.scene.frame_end - bpy.context.scene.frame_start + 1, 0
        for instancer, indices in self._instances.items():
            sources = {self._origins[index].obj for index in indices} - {instancer}
            if instancer.instance_type == "COLLECTION":
                sources = {source for source in sources if source.is_instancer}  # nested ones
            reshapes = map(self._influences.reshapes, (instancer, *sources))
            emits = any(p.settings.type == "EMITTER" for p in instancer.particle_systems)
            if emits or any(reshapes) or any(map(self._influences.moves, sources)):
                total += frames * len(indices)
                if total > MAX_SCATTERED:
                    self._warn(
                        [instancer.name],
                        f"The instances of {{}} stand still, because clips hold {MAX_SCATTERED:,} "
                        "places of scattered instances; shorten the scene's frame range",
                    )
                    continue
                nodes = {self._origins[index].persistent_id: index for index in indices}
                yield Scatter(instancer, nodes, self._scene, self._report)

    def _values(self) -> Iterator[Channel]:
        for obj, indices in self._nodes.items():
            node = self._scene.nodes[indices[0]]
            if node.light:
                roots = [obj.data, *node_trees(obj.data.node_tree)]
                reader, present = partial(_light, obj), _fields("light", node.light)
            elif node.camera:
                roots = [obj.data]
                reader, present = partial(_camera, obj), _fields("camera", node.camera)
            elif node.morph_weights and node.mesh is not None:
                roots = [obj.data.shape_keys]
                names = [morph.name for morph in self._scene.meshes[node.mesh].morphs]
                reader, present = (
                    partial(_weights, obj, names),
                    {"morph_weights": node.morph_weights},
                )
            else:
                continue
            if owners := self._owners(roots):
                yield NodeValues(obj, owners, indices, reader, present, self._report)

    def _visibilities(self, switch: str, hidden: set[Any]) -> Iterator[Channel]:
        for obj in {**self._nodes, **self._instances}:
            if switch in animated_paths(obj):
                nodes = [*self._nodes.get(obj, ()), *self._instances.get(obj, ())]
                yield Visibility(obj, switch, nodes, obj in hidden, self._influences, self._needs)

    def _materials(self) -> Iterator[Channel]:
        users = {
            index: origin.instancer or origin.obj
            for node, origin in zip(self._scene.nodes, self._origins, strict=True)
            for index in node.materials
        }
        indices = defaultdict(list)
        for index, read in enumerate(self._scene.materials):
            if index in users:
                indices[read.blender_name, read.library].append(index)
        for material in bpy.data.materials[:]:
            own = indices.get(
                (material.name, material.library.filepath if material.library else "")
            )
            if not own:
                continue
            user, needs, report = users[own[0]], self._needs, self._report
            owners = self._owners([material, *node_trees(material.node_tree)])
            if needs.look_clips and (owners or plays_sequence(material)):
                owners = owners or [material]
                yield MaterialLooks(material, user, owners, own, needs, report, self._frames)
            elif owners:
                yield MaterialValues(material, user, owners, own, needs, report)

    def _owners(self, roots: list[Any]) -> list[Any]:
        animated = [root for root in roots if is_animated(root)]
        return list(dict.fromkeys([*animated, *self._influences.of_values(animated)]))

    def _warn_of_the_rest(self, skinned: Mapping[Any, Any]) -> None:
        influences, nodes = self._influences, self._scene.nodes
        skins = (obj for obj in self._nodes if obj in skinned)
        self._warn(
            [o.name for o in skins if influences.movers(o) != influences.movers(skinned[o].object)],
            "Skinned meshes go only where their armatures go, so {} will move differently; "
            "parent each to its armature, and animate that",
        )
        meshes = (obj for obj in self._nodes if obj.type == "MESH")
        fixed = (obj for obj in meshes if not nodes[self._nodes[obj][0]].morph_weights)
        self._warn(
            [obj.name for obj in fixed if is_animated(obj.data.shape_keys)],
            "The shape keys of {} are exported as they stand, without motion",
            "SHAPE_KEY_ANIMATION",
        )
        if not self._needs.level_clips:
            self._warn_of_missing_timeline()
            return
        drawn = {
            o.obj for o, node in zip(self._origins, nodes, strict=True) if node.mesh is not None
        }
        self._warn(
            [obj.name for obj in drawn if influences.reshapes(obj)],
            "Clips hold no change that modifiers or simulations make to a mesh, so those of {} "
            "keep their present shape; use bones or shape keys",
            "MESH_ANIMATION",
        )
        world = bpy.context.scene.world
        if self._needs.world and world and self._owners([world, *node_trees(world.node_tree)]):
            text = "The world {} stays as on the current frame, because no clip can hold it"
            self._warn([world.name], text, "VALUE_ANIMATION")

    def _warn_of_missing_timeline(self) -> None:
        influences, still, unplayed = self._influences, [], []
        for obj, instancer in dict.fromkeys(origin[:2] for origin in self._origins):
            is_copied = instancer is None or instancer.instance_type == "COLLECTION"
            is_nested = instancer and obj.is_instancer
            if obj != instancer and (is_nested or not is_copied) and influences.movers(obj):
                still.append(obj.name)
            if is_copied and _might_move(obj):
                is_driven = drives_object(obj)
                is_driven = is_driven and not any(
                    map(influences.takes, influences.of_transform(obj))
                )
                if is_driven or is_simulated(obj) or is_on_path(obj):
                    unplayed.append(obj.name)
        self._warn(
            still, "The instances of {} stand still; use Object > Apply > Make Instances Real"
        )
        self._warn(
            unplayed,
            "Only actions become clips, so the drivers, paths or physics of {} are left out; "
            "use Object > Animation > Bake Action",
        )

    def _warn(self, names: Iterable[str], text: str, code: str = "OBJECT_ANIMATION") -> None:
        if names := sorted(set(names)):
            self._report.warn(code, text.format(listed(names)), len(names))


def _might_move(obj: Any, parent: Any = None) -> bool:
    """Tells quickly whether the object might move relative to `parent`, or else to the world."""
    if obj.animation_data or obj.constraints or obj.rigid_body or obj.parent != parent:
        return True
    return bool(parent) and (obj.parent_type.startswith("VERTEX") or parent.type == "CURVE")


def _world(obj: Any, depsgraph: Any) -> F64:
    return arrays.snapped(obj.evaluated_get(depsgraph).matrix_world)


def _offset(local: F64, source: F64, instancer: Any) -> F64:
    """Returns what leads from an object's world matrix to the local matrix of its instance."""
    if not is_singular(source):
        return local @ np.linalg.inv(source)
    offset = np.eye(4)
    offset[:3, 3] = -instancer.instance_collection.instance_offset
    return offset


def _fields(kind: str, values: Any) -> dict[str, Any]:
    return {f"{kind}.{name}": value for name, value in vars(values).items()}


def _light(obj: Any, depsgraph: Any) -> dict[str, Any]:
    return _fields("light", read_light(obj.evaluated_get(depsgraph)))


def _camera(obj: Any, depsgraph: Any) -> dict[str, Any]:
    return _fields("camera", read_camera(obj.evaluated_get(depsgraph), Report()))


def _weights(obj: Any, names: list[str], depsgraph: Any) -> dict[str, Any]:
    weights = current_weights(obj, depsgraph)
    return {"morph_weights": [weights.get(name, 0.0) for name in names]}
