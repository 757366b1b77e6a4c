"""Reads what a node has besides its mesh and transform: a skin, a light, properties and so on."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import Object

from ...core.report import Report, quoted
from ...snapshot.request import CaptureRequest
from ..actions import assigned_takes
from .custom_properties import read_properties
from .lights_cameras import read_camera, read_light
from .rigs import RigLibrary


class ExtrasReader:
    """`skinned` maps objects to their Armature modifiers, which are switched off."""

    def __init__(
        self, rigs: RigLibrary, skinned: Mapping[Object, Any], needs: CaptureRequest, report: Report
    ) -> None:
        self._rigs = rigs
        self._skinned = skinned
        self._needs = needs
        self._report = report
        self._active_camera = bpy.context.scene.camera

    def read(
        self, obj: Object, item: bpy.types.DepsgraphObjectInstance, is_instance: bool
    ) -> tuple[dict[str, Any], tuple[int, ...] | None]:
        """Returns fields for the object's Node, and for a skin the bone of each vertex group."""
        needs, original, kind = self._needs, obj.original, obj.type
        fields: dict[str, Any] = {}
        group_bones = None
        if kind == "MESH" and original in self._skinned:
            fields["skin"], group_bones = self._rigs.skin(
                obj, self._skinned[original], item.matrix_world
            )
        elif kind == "ARMATURE" and needs.skeletons:
            fields["skeleton"] = self._rigs.index(original)
        elif kind == "LIGHT" and needs.lights:
            fields["light"] = read_light(obj)
        elif kind == "CAMERA" and needs.cameras:
            fields["camera"] = read_camera(obj, self._report)
            fields["is_active_camera"] = original == self._active_camera and not is_instance
        if needs.skeletons and not is_instance and original.parent_type == "BONE":
            parent = original.parent
            if parent and parent.type == "ARMATURE":
                fields["parent_bone"] = self._rigs.bone(parent, original.parent_bone)
        if needs.properties:
            fields["properties"] = read_properties(original, self._report)
        if needs.clips != "none":
            self._warn_of_animation(original, kind)
        return fields, group_bones

    def _warn_of_animation(self, obj: Any, kind: str) -> None:
        if not self._needs.motions and any(take.moves_object() for take in assigned_takes(obj)):
            self._report.warn(
                "OBJECT_ANIMATION",
                f"{quoted(obj.name)}: its own motion is left out, because only bones move; "
                "animate a bone that holds it",
            )
        keys = obj.data.shape_keys if kind == "MESH" else None
        if keys and keys.animation_data and (keys.animation_data.drivers or assigned_takes(keys)):
            self._report.warn(
                "SHAPE_KEY_ANIMATION",
                f"{quoted(obj.name)}: its shape keys are exported as they stand, without motion",
            )
