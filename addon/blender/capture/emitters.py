"""Reads the nodes of a world or a lamp, as the light that they give."""

from typing import Any, NamedTuple

import bpy

from ...core.report import Report
from .images import ImageLibrary
from .materials.expression import ONE, ZERO, Value
from .materials.links import Socket
from .materials.shaders import ShaderReader
from .materials.values import ValueReader


class Emitted(NamedTuple):
    color: Value
    strength: Value


_DARK = Emitted(ONE, ZERO)


def has_nodes(owner: Any) -> bool:
    # From Blender 5 on a tree is always in use, and asking warns.
    return owner.node_tree is not None and (bpy.app.version >= (5, 0) or owner.use_nodes)


def renders_with_cycles() -> bool:
    return str(bpy.context.scene.render.engine) == "CYCLES"


def read_emitted(
    owner: Any, user: str, images: ImageLibrary, report: Report, target: str = "CYCLES"
) -> Emitted:
    """Returns what the nodes give, which is darkness if nothing is linked to their output.

    `user` names the owner in warnings, and `target` is the engine whose output is read.
    """
    output = owner.node_tree.get_output_node(target)
    if output is None:
        return _DARK
    if "Volume" in output.inputs and output.inputs["Volume"].is_linked:
        report.warn("INPUT_LEFT_OUT", f"{user}: its volume is left out")
    values = ValueReader(images, report, user, culled=True)
    shaders = ShaderReader(values, ("emission", "emission_strength"))
    shader = shaders.read(Socket(output.inputs["Surface"]))
    if shader is None:
        return _DARK
    return Emitted(
        shader.inputs.get("emission", ZERO), shader.inputs.get("emission_strength", ZERO)
    )
