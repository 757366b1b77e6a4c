"""Scenes with many things of one kind, to see how costs grow. Each replaces the open one."""

import bpy
import numpy as np

from tests.scenes import (
    add_action,
    add_cube,
    add_image,
    add_material,
    add_node,
    add_primitive,
    add_rig,
    add_textured_material,
    bind,
    feed,
    link,
    noise,
    principled,
    reset,
)

FRAMES = 1, 3


def _cubes(count):
    reset()
    bpy.context.scene.frame_end = FRAMES[-1]
    first = add_cube()
    others = (link(f"Cube{i}", first.data.copy(), location=(2 * i, 0, 0)) for i in range(1, count))
    return [first, *others]


def _key(owner, path, value):
    for frame in FRAMES:
        setattr(owner, path, np.multiply(value, frame / FRAMES[-1]))
        owner.keyframe_insert(path, frame=frame)


def _character(bones=2):
    (body,) = _cubes(1)
    rig = add_rig(parents=[None, *range(bones - 1)])
    bind(body, rig).parent = rig
    add_action(rig, "Walk", rig.pose.bones.keys(), FRAMES)
    return rig, body


def rigs(count, *, shared=False):
    """Each has a skinned cube, and an action of its own or the same one."""
    rig, body = _character()
    for _ in range(count - 1):
        copy, skin = rig.copy(), body.copy()
        skin.parent = skin.modifiers[0].object = copy
        if not shared:
            copy.animation_data.action = rig.animation_data.action.copy()
        for obj in (copy, skin):
            bpy.context.scene.collection.objects.link(obj)


def rig_instances(count):
    collection_objects = _character()
    collection = bpy.data.collections.new("Character")
    for obj in collection_objects:
        bpy.context.scene.collection.objects.unlink(obj)
        collection.objects.link(obj)
    for index in range(count):
        empty = link(f"Copy{index}", instance_type="COLLECTION", instance_collection=collection)
        empty.location.x = index


def bone_chain(count):
    """Every bone is keyed, and holds a cube."""
    rig, body = _character(count)
    for bone in rig.data.bones:
        link(bone.name, body.data, parent=rig, parent_type="BONE", parent_bone=bone.name)


def actions(count):
    """One rig has them all, each in a strip."""
    rig, _ = _character()
    for index in range(count - 1):
        action = add_action(rig, f"Move{index}", ["B0"], FRAMES, index)
        rig.animation_data.nla_tracks.new().strips.new(action.name, 1, action)


def keyed_objects(count, *, chained=False):
    cubes = _cubes(count)
    for parent, obj in zip([None, *cubes], cubes, strict=False):
        obj.parent = parent if chained else None
        _key(obj, "location", (1, 0, 0))


def driven_objects(count):
    leader, *others = _cubes(count)
    _key(leader, "location", (1, 0, 0))
    for obj in others:
        driver = obj.driver_add("location", 2).driver
        driver.type = "SUM"
        variable = driver.variables.new()
        variable.type, variable.targets[0].id = "TRANSFORMS", leader


def _add_shape_keys(obj, count):
    obj.shape_key_add()
    for index in range(count):
        key = obj.shape_key_add(from_mix=False)
        key.data[index % 8].co.z += 1 + index / count
        _key(key, "value", 1)


def shape_keys(count):
    """One sheet of 2,000 vertices has them all."""
    reset()
    arguments = {"x_subdivisions": 44, "y_subdivisions": 44}
    _add_shape_keys(add_primitive("grid", "Head", arguments=arguments), count)


def morphing_objects(count):
    for obj in _cubes(count):
        _add_shape_keys(obj, 1)


def keyed_lights(count):
    _cubes(1)
    for index in range(count):
        _key(link(f"Lamp{index}", bpy.data.lights.new("Lamp", "POINT")).data, "energy", 10)


def materials(count, kind="plain"):
    """Each cube has a material of its own: plain, keyed, textured or baked."""
    for index, obj in enumerate(_cubes(count)):
        name = f"Material{index}"
        if kind == "textured":
            material = add_textured_material(name, add_image(name, noise(8, 8, index)))
        else:
            material = add_material(name, Base_Color=(index / count, 0.5, 0.5, 1))
        color = principled(material).inputs["Base Color"]
        if kind == "keyed":
            _key(color, "default_value", (index / count, 1, 1, 1))
        elif kind == "baked":
            uv = add_node(material, "TexCoord").outputs["UV"]
            pattern = add_node(material, "TexNoise", ("Vector", uv), ("Scale", 1 + index / count))
            feed(material, color, pattern.outputs["Color"])
        obj.data.materials.append(material)


def shown_images(count, folder):
    """Each cube has an image file of its own, which Blender has loaded, as a viewport does."""
    materials(count, "textured")
    for image in bpy.data.images:
        image.filepath_raw = str(folder / f"{image.name}.png")
        image.save()
        image.reload()
        assert all(image.size)


def plants(count):
    """Each is a trunk with two branches."""
    cubes = _cubes(3 * count)
    for index, obj in enumerate(cubes):
        if index % 3:
            obj.parent, obj.location = cubes[index - index % 3], (0, index % 3, 1)
