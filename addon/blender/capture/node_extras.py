"""Reads what a node has besides its mesh and transform: a skin, a light, properties and so on."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import Object

from ...core.report import Report
from ...snapshot.request import CaptureRequest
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
        return fields, group_bones
