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


def add_rig(name="Rig", parents=(None, 0, 1), **properties):
    """Bones B0, B1 and so on, which zigzag up the Z axis. `parents` are their indices."""
    rig = link(name, bpy.data.armatures.new(name), **properties)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for index, parent in enumerate(parents):
        bone = bones.new(f"B{index}")
        bone.head, bone.tail = ((0.2 * (i % 2), 0.1 * (i % 3), i) for i in (index, index + 1))
        bone.roll = 0.3 * index
        bone.parent = None if parent is None else bones[f"B{parent}"]
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def bind(obj, rig, influences=2):
    """Weights every vertex to some bones in a row. The weights do not sum to 1."""
    groups = [obj.vertex_groups.new(name=bone.name) for bone in reversed(rig.data.bones)]
    for index in range(len(obj.data.vertices)):
        for rank in range(influences):
            groups[(index + rank) % len(groups)].add([index], 0.9 / (1 + rank), "REPLACE")
    obj.modifiers.new("Deform", "ARMATURE").object = rig
    return obj


def add_action(rig, name, bones, frames=(1, 5), seed=0):
    """Keys random poses in a new action, which is left active."""
    random = np.random.default_rng(seed)
    rig.animation_data_create().action = None
    for frame in frames:
        for bone in (rig.pose.bones[key] for key in bones):
            bone.location = random.uniform(-0.3, 0.3, 3)
            bone.rotation_quaternion = random.uniform(-1, 1, 4)
            bone.keyframe_insert("location", frame=frame)
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    action = rig.animation_data.action
    action.name, action.use_fake_user = name, True
    return action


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
        [np.array(bone.matrix).round(5).tolist() for bone in obj.pose.bones] if obj.pose else None,
        obj.pose and obj.data.pose_position,
        animation and _animation_state(animation),
        (len(obj.data.polygons), obj.data.attributes.keys()) if obj.type == "MESH" else None,
    )


def _animation_state(animation):
    slot = getattr(animation, "action_slot", None)
    return (
        animation.action,
        slot and slot.identifier,
        (animation.action_influence, animation.action_blend_type, animation.action_extrapolation),
        (animation.use_nla, animation.use_tweak_mode),
        [(track.mute, track.is_solo, track.strips.keys()) for track in animation.nla_tracks],
    )
