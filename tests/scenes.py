"""Small Blender scenes for tests, and a record by which to see that one did not change."""

import bpy
import numpy as np


def reset():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def link(name, data=None, **properties):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    for key, value in properties.items():
        setattr(obj, key, value)
    return obj


def add_primitive(kind, name, materials=(), arguments=None, **properties):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**(arguments or {}))
    obj = bpy.context.object
    obj.name = obj.data.name = name
    for material in materials:
        obj.data.materials.append(material)
    for key, value in properties.items():
        setattr(obj, key, value)
    return obj


def add_cube(name="Cube", size=1.0, materials=(), **properties):
    return add_primitive("cube", name, materials, {"size": size}, **properties)


def add_material(name, **inputs):
    """Keywords name the Principled BSDF's inputs, with underscores for spaces."""
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    for key, value in inputs.items():
        principled(material).inputs[key.replace("_", " ")].default_value = value
    return material


def principled(material):
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def add_node(tree, kind, *inputs, **properties):
    """`inputs` are (name or place, output socket or constant) pairs."""
    tree = getattr(tree, "node_tree", tree)
    node = tree.nodes.new(kind if kind.startswith("Node") else f"ShaderNode{kind}")
    for key, value in properties.items():
        setattr(node, key, value)
    for key, value in inputs:
        feed(tree, node.inputs[key], value)
    return node


def feed(tree, socket, value):
    if isinstance(value, bpy.types.NodeSocket):
        getattr(tree, "node_tree", tree).links.new(value, socket)
    else:
        socket.default_value = value


def add_image(name, rgba, **options):
    """`rgba` is (height, width, 4) bytes, top row first."""
    rgba = np.asarray(rgba)
    image = bpy.data.images.new(name, rgba.shape[1], rgba.shape[0], alpha=True, **options)
    image.pixels.foreach_set((rgba[::-1] / 255).astype(np.float32).ravel())
    return image


def add_textured_material(name, image, socket="Base Color", output="Color"):
    material = add_material(name)
    texture = add_node(material, "TexImage", image=image)
    feed(material, principled(material).inputs[socket], texture.outputs[output])
    return material


def noise(height=4, width=4, seed=0, opaque=True):
    rgba = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    rgba[..., 3] |= 255 * opaque
    return rgba


def scene_state():
    """What an export must leave as it found it."""
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    kinds = ("objects", "meshes", "materials", "images", "scenes", "actions", "collections")
    return {
        "frame": (scene.frame_current, scene.frame_subframe),
        "active": bpy.context.view_layer.objects.active,
        "data": {kind: getattr(bpy.data, kind).keys() for kind in kinds},
        "images": [(image.filepath, image.is_dirty) for image in bpy.data.images],
        "objects": {obj.name: _object_state(obj) for obj in scene.objects},
    }


def _object_state(obj):
    animation = obj.animation_data
    return (
        obj.mode,
        obj.select_get(),
        obj.hide_get(),
        obj.hide_viewport,
        np.array(obj.matrix_basis).tolist(),
        [(modifier.show_viewport, getattr(modifier, "levels", 0)) for modifier in obj.modifiers],
        [np.array(bone.matrix_basis).tolist() for bone in obj.pose.bones] if obj.pose else None,
        animation and (animation.action, animation.use_nla, [t.mute for t in animation.nla_tracks]),
        (len(obj.data.polygons), obj.data.attributes.keys()) if obj.type == "MESH" else None,
    )
