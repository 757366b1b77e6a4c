"""Builds the material that makes Cycles write one expression into an image."""

from collections.abc import Callable
from typing import Any

import bpy

from ..capture.images import Cell
from ..capture.materials.expression import ONE, Operation, Value, walk
from ..capture.materials.node_settings import apply_settings
from ..capture.materials.operations import vector_math

# Added to all that is emitted. Cycles silently draws black where it cannot compile a graph.
BIAS = 1.0


def fill_material(
    material: Any,
    value: Value,
    target: bpy.types.Image,
    image_at: Callable[[int], bpy.types.Image],
    *,
    is_normal: bool,
) -> None:
    """Makes the material emit the value plus BIAS, or has it bend its normal by the value."""
    if material.node_tree is None:
        material.use_nodes = True
    material.cycles.emission_sampling = "NONE"
    tree = material.node_tree
    tree.nodes.clear()
    output = tree.nodes.new("ShaderNodeOutputMaterial")
    shader = tree.nodes.new("ShaderNodeBsdfDiffuse" if is_normal else "ShaderNodeEmission")
    tree.links.new(shader.outputs[0], output.inputs["Surface"])
    if not is_normal:
        wanted = {shader.inputs["Color"]: vector_math("ADD", value, ONE)}
    elif isinstance(value, Operation) and value.kind == "Displaced":
        sockets = {"Normal": shader.inputs["Normal"], "Displacement": output.inputs["Displacement"]}
        wanted = {sockets[key]: each for key, each in value.inputs.items()}
    else:
        wanted = {shader.inputs["Normal"]: value}
    _feed_all(tree, wanted, image_at)
    tree.nodes.active = node = tree.nodes.new("ShaderNodeTexImage")
    node.image = target


def fill_world(world: Any, value: Value, image_at: Callable[[int], bpy.types.Image]) -> None:
    """Makes the world's light the value plus BIAS."""
    if world.node_tree is None:
        world.use_nodes = True
    world.cycles.sampling_method = "NONE"
    tree = world.node_tree
    tree.nodes.clear()
    shader = tree.nodes.new("ShaderNodeBackground")
    tree.links.new(shader.outputs[0], tree.nodes.new("ShaderNodeOutputWorld").inputs["Surface"])
    _feed_all(tree, {shader.inputs["Color"]: vector_math("ADD", value, ONE)}, image_at)


def _feed_all(
    tree: Any, wanted: dict[Any, Value], image_at: Callable[[int], bpy.types.Image]
) -> None:
    builder = _Builder(tree, image_at)
    for operation in walk(wanted.values()):
        builder.add(operation)
    for socket, each in wanted.items():
        builder.feed(socket, each)


class _Builder:
    def __init__(self, tree: Any, image_at: Callable[[int], bpy.types.Image]) -> None:
        self._tree = tree
        self._image_at = image_at
        self._outputs: dict[Value, Any] = {}

    def add(self, operation: Operation) -> None:
        """Adds the node of an operation whose inputs have theirs already."""
        node = self._tree.nodes.new(f"ShaderNode{operation.kind}")
        settings = operation.settings
        apply_settings(node, settings)
        if "image" in settings:
            node.image = self._image_at(settings["image"])
        sockets = {socket.identifier: socket for socket in node.inputs}
        if "cell" in settings:
            sockets["Vector"] = self._into_cell(sockets["Vector"], settings["cell"])
        for identifier, value in operation.inputs.items():
            self.feed(sockets[identifier], value)
        output = next(socket for socket in node.outputs if socket.identifier == operation.output)
        if operation.kind == "TexImage" and not settings["is_premultiplied"]:
            output = self._using_alpha(output, node.outputs["Alpha"])
        self._outputs[operation] = output

    def feed(self, socket: Any, value: Value) -> None:
        if isinstance(value, Operation):
            self._tree.links.new(self._outputs[value], socket)
            return
        if socket.type in ("RGBA", "VECTOR"):
            socket.default_value = (*value, 1.0)[: len(socket.default_value)]
            stored = socket.default_value[:3]
        else:
            socket.default_value = type(socket.default_value)(value[0])
            stored = (socket.default_value,)
        # A socket may refuse a value that a link can bring, or may not look at its own.
        if socket.hide_value or any(
            abs(a - b) > 1e-5 * abs(b) for a, b in zip(stored, value, strict=False)
        ):
            node = self._tree.nodes.new("ShaderNodeCombineXYZ")
            for own, part in zip(node.inputs, value, strict=True):
                own.default_value = part
            self._tree.links.new(node.outputs[0], socket)

    def _into_cell(self, socket: Any, cell: Cell) -> Any:
        """Makes an image node repeat one cell of its image. Returns the socket for the UVs."""
        repeat, move = (self._tree.nodes.new("ShaderNodeVectorMath") for _ in range(2))
        repeat.operation, move.operation = "FRACTION", "MULTIPLY_ADD"
        move.inputs[1].default_value = 1 / cell.columns, 1 / cell.rows, 1
        move.inputs[2].default_value = cell.column / cell.columns, cell.row / cell.rows, 0
        self._tree.links.new(repeat.outputs[0], move.inputs[0])
        self._tree.links.new(move.outputs[0], socket)
        return repeat.inputs[0]

    def _using_alpha(self, output: Any, alpha: Any) -> Any:
        """Adds a trace of the alpha, since Cycles darkens an image whose alpha nothing uses."""
        if output == alpha:
            return output
        node = self._tree.nodes.new("ShaderNodeVectorMath")
        node.operation = "MULTIPLY_ADD"
        node.inputs[1].default_value = (1e-20,) * 3
        self._tree.links.new(alpha, node.inputs[0])
        self._tree.links.new(output, node.inputs[2])
        return node.outputs[0]
