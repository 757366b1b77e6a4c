"""Mobs in Blender: their bones on every frame, their actions, and their way out again."""

import base64
import json
import struct
import subprocess
import sys

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import meshport
from tests import items, mobs
from tests.files import codes
from tests.gamecube.blender import vmd_files
from tests.player.blender.players import (
    add_player,
    assert_close,
    assert_same_rows,
    points_of,
    refusal,
    to_pixels,
)
from tests.readers import scene_clips
from tests.scene.blender import scene_files
from tests.scenes import reset

AXES = np.array([[-1.0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
PROJECTS = ["derived_dancer", "possum", "quadrado", "scarecrow", "wings"]
SAMPLES = [f"{name}.bbmodel" for name in PROJECTS]
SAMPLES += [f"{name}.geo.json" for name in ("bat", "botarium", "gremlin")]
RUN, IDLE = "animation.fox.run", "animation.fox.idle"


@pytest.fixture
def fox(tmp_path):
    return mobs.write_fox(tmp_path / "fox.geo.json")


def load(path, warnings=(), **options):
    report = meshport.Report()
    mob = meshport.import_model(path, report=report, **options)
    assert sorted(set(codes(report))) == sorted(warnings)
    return mob


def go_to(frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)


def shown(mob, frame):
    """The bones' matrices in the model's axes and pixels."""
    go_to(frame)
    matrices = AXES @ np.array([bone.matrix for bone in mob.pose.bones])
    matrices[:, :3, 3] *= 16
    return dict(zip(mob.pose.bones.keys(), matrices, strict=True))


def assert_follows(mob, bones, clips):
    rate = bpy.context.scene.render.fps
    for name, clip in clips.items():
        end = meshport.play_clip(mob, name).frame_range[1]
        for frame in range(int(end) + 1):
            actual = shown(mob, frame)
            if {bone[0] for bone in bones} == actual.keys() and len(bones) == len(actual):
                actual = {bone[0]: actual[bone[0]] for bone in bones}
            assert_close(list(actual.values()), mobs.bone_frames(bones, clip, frame / rate), 1e-3)


def rules_of(path):
    if path.suffix == ".bbmodel":
        return mobs.project_rules(path)
    return mobs.bedrock_rules(path, path.with_name(path.name.replace(".geo", ".animation")))


def key(channel, time, *points, interpolation="linear", **more):
    data = [dict(zip("xyz", point, strict=True)) for point in points]
    kind = {"interpolation": interpolation}
    return {"channel": channel, "time": time, "data_points": data, **kind, **more}


def project(path, animators, version="5.0", rest=(20, -70, 35), **clip):
    faces = {side: {"uv": [0, 0, 16, 16], "texture": 0} for side in items.SIDES}
    hand = {"uuid": "h", "name": "hand", "origin": [1, 9, 2], "rotation": rest, "children": ["c"]}
    animation = {"name": "wave", "length": 1, "loop": "loop", "animators": animators, **clip}
    content = {
        "meta": {"format_version": version, "model_format": "free"},
        "elements": [{"uuid": "c", "from": [0, 0, 0], "to": [1, 12, 2], "faces": faces}],
        "textures": [items.embedded(items.png())],
        "outliner": [{"uuid": "a", "name": 'a"rm', "origin": [3, 2, 1], "children": [hand]}],
        "animations": [animation],
        "variable_placeholders": "v.size = 2 * variable.half\nvariable.half=4",
    }
    items.write(path / "mob.bbmodel", content)
    return path / "mob.bbmodel"


@pytest.mark.parametrize(("version", "rate"), [("4.5", 24), ("4.10", 30), ("5.0", 20)])
def test_every_kind_of_key(tmp_path, version, rate):
    bpy.context.scene.render.fps = rate
    handles = {"bezier_right_time": [0.05, 0.2, 3], "bezier_right_value": [30, -20, 5]}
    arm = [
        key("rotation", t, point, interpolation="catmullrom")
        for t, point in [(1, (0, 5, 0)), (0, (0, 5, 0)), (0.3, (400, 20, -30)), (0.55, (9, -95, 4))]
    ]
    arm += [key("scale", 0.1, (1, 0, 2), interpolation="step"), key("scale", 0.5, (1, 2, "0.5"))]
    arm += [key("position", 0, ("math.sin(q.anim_time * 360) * 3", "", 1))]
    hand = [key("rotation", 0, (0, 0, 0), interpolation="bezier", **handles)]
    hand += [key("rotation", 0.5, (50, -60, 0), (0, 200, 9)), key("rotation", 0.9, (1, 2, 3))]
    hand += [key("position", 0.2, (1, 2, 3)), key("position", 1, (-4, 0, 2), easing="easeOutBack")]
    path = project(tmp_path, {"a": {"keyframes": arm}, "h": {"keyframes": hand}}, version)
    assert_follows(load(path), *rules_of(path))


def test_a_turned_bone_goes_round_without_a_jump_between_frames(tmp_path):
    spin = [key("rotation", 0, (0, 0, 0)), key("rotation", 1, (0, 720, 0))]
    path = project(tmp_path, {"h": {"keyframes": spin}}, rest=(0, 30, 0))
    mob, (bones, clips) = load(path), rules_of(path)
    for frame in np.arange(0.5, 48):
        expected = mobs.bone_frames(bones, clips["wave"], frame % 24 / 24)[1]
        assert_close(shown(mob, frame)["hand"], expected, 1e-3)


def test_a_step_lasts_between_frames(tmp_path):
    steps = [key("position", t, (0, t * 6, 0), interpolation="step") for t in (0, 0.16667)]
    mob = load(project(tmp_path, {"a": {"keyframes": steps}}))
    assert_close([shown(mob, frame)['a"rm'][1, 3] for frame in (3.9, 4)], [2, 3])


def test_global_rotation_quaternions_placeholders_and_weight(tmp_path):
    arm = [key("rotation", 0, (0, 0, 340)), key("rotation", 1, (0, 0, -340))]
    arm += [key("position", 0, (0, "V.Size", 0))]
    animators = {"a": {"keyframes": arm, "quaternion_interpolation": True}}
    animators["h"] = {"rotation_global": True}
    bones = shown(load(project(tmp_path, animators, blend_weight="0.5")), 6)
    assert_close(bones['a"rm'], mobs.move((3, 6, 1)) @ mobs.turn((0, 0, 175)))
    assert_close(bones["hand"][:3, :3], mobs.turn((20, -70, 35))[:3, :3])


def test_bedrock_clips(fox):
    mob = load(fox)
    assert (mob.name, mob.animation_data.action.name) == ("fox", IDLE)
    assert tuple(bpy.data.actions[RUN].frame_range) == (0, 12)  # the period of its Molang
    assert_follows(mob, *rules_of(fox))


def test_a_mob_is_posed_and_holds_things(fox, tmp_path):
    mob = load(fox, clip="run")
    (tmp_path / "stick.png").write_bytes(items.png())
    stick = meshport.attach_model(mob, tmp_path / "stick.png", bone="snout", grip="origin")
    go_to(0)
    inside = np.linalg.inv(shown(mob, 0)["snout"]) @ [*points_of(stick)[0], 1]
    assert_close(shown(mob, 4)["snout"] @ inside, [*points_of(stick)[0], 1])
    pose = {"bones": [{"bone": "head", "rotation": [0, 40, 0]}]}
    assert meshport.pose_player(mob.children[0], pose) == []
    assert_close(shown(mob, 7)["head"], mobs.move((0, 10, -6)) @ mobs.turn((0, 40, 0)))
    assert meshport.play_clip(mob, None) is None
    assert_close(shown(mob, 8)["head"], mobs.move((0, 10, -6)))


def test_a_held_mob_is_at_rest(fox):
    report = meshport.Report()
    held = meshport.attach_model(add_player(), fox, report=report)
    assert (held.animation_data.action, codes(report)) == (None, [])


def test_the_panels_operators(fox, tmp_path):
    meshport.register()
    try:
        bpy.ops.meshport.import_model(filepath=str(fox))
        mob = bpy.context.object
        bpy.ops.meshport.play_clip(clip=RUN)
        assert mob.animation_data.action.name == RUN
        bpy.ops.meshport.play_clip(clip="")
        assert mob.animation_data.action is None
        mob.data.bones.active = mob.data.bones["snout"]
        bpy.ops.meshport.mob_hold(filepath=str(tmp_path / "fox.png"))
        assert [child.parent_bone for child in mob.children if child.parent_bone] == ["snout"]
    finally:
        meshport.unregister()


def test_refusals_leave_nothing(fox):
    assert RUN in refusal(meshport.import_model, fox, clip="fly").message
    clips = fox.with_name("fox.animation.json")
    assert "holds animations" in refusal(meshport.import_model, clips).message
    assert refusal(meshport.import_model, fox, texture=fox.with_name("no.png")).code == "NOT_FOUND"
    clips.write_text('{"animations": {"a": {"bones": {"head": {"scale": [1, 2]}}}}}')
    assert refusal(meshport.import_model, fox).code == "BAD_MODEL"
    assert not bpy.data.actions


def test_two_mobs_keep_their_own_clips_in_a_saved_file(fox, tmp_path):
    load(fox)
    other = tmp_path / "other.json"
    other.write_text('{"animations": {"sit": {"bones": {"body": {"rotation": [-30, 0, 0]}}}}}')
    load(fox, animations=[other], clip="none")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "two.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "two.blend"))
    scene, _ = scene_files.export(tmp_path / "out", textures="copy")
    clips = scene_clips.read_clips(scene, tmp_path / "out/Level.scene")
    (run,), (idle,), (sit,) = (clips[name].poses for name in (RUN, IDLE, "sit"))
    assert run == idle != sit
    model, _ = vmd_files.export(tmp_path)
    moved = {name: {track.node for track in clip.tracks} for name, clip in model.clips.items()}
    assert moved["sit"]
    assert not moved["sit"] & (moved[RUN] | moved[IDLE])
    assert meshport.play_clip(bpy.data.objects["fox"], "run").name == RUN


def moments(mob, names):
    """Yields a few frames of each clip, with the mob's points then."""
    for name in names:
        end = int(meshport.play_clip(mob, name).frame_range[1])
        for frame in sorted({0, end // 3, end * 3 // 4}):
            go_to(frame)
            parts = [part for part in mob.children if not part.hide_render]
            yield name, frame, np.concatenate([points_of(part) for part in parts])


def assert_exports(path, folder, warnings=()):
    mob = load(path, warnings)
    scene, report = scene_files.export(folder / "out", textures="copy")
    clips = scene_clips.read_clips(scene, folder / "out/Level.scene")
    model, _ = vmd_files.export(folder, formats="position float\n")
    assert ("BONE_SHEAR" in codes(report)) == (path.name == "botarium.geo.json")
    for name, frame, points in moments(mob, rules_of(path)[1]):
        if name != "botarium.deploy":  # its shear is more than a .scene holds
            assert_same_points(to_pixels(scene_clips.points(scene, clips[name], frame)), points)
        drawn = vmd_files.to_blender(model.corners(pose=model.pose(name, frame)))
        assert_same_points(to_pixels(drawn.reshape(-1, 3)), points)


def assert_same_points(*both):
    """The tolerance allows for faces in one plane, which stand apart in Blender alone."""
    assert_same_rows(*(np.unique(points.round(3), axis=0) for points in both), 0.06)


def assert_gltf(path, folder, warnings=()):
    mob = load(path, warnings)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "mob.blend"))
    program = """if True:
        import os, sys, bpy
        bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
        bpy.ops.export_scene.gltf(filepath=sys.argv[2], use_renderable=True)
        os._exit(0)  # bpy 4.2 crashes on exit after any glTF export
    """
    command = [sys.executable, "-c", program, folder / "mob.blend", folder / "mob.glb"]
    subprocess.run(command, check=True, capture_output=True)
    expected = list(moments(mob, rules_of(path)[1]))
    reset()
    bpy.ops.import_scene.gltf(filepath=str(folder / "mob.glb"))
    (rig,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    for name, frame, points in expected:
        strip = rig.animation_data.nla_tracks[name].strips[0]
        rig.animation_data.action = strip.action
        if hasattr(strip, "action_slot"):
            rig.animation_data.action_slot = strip.action_slot
        go_to(frame)
        assert_same_points(points_of(rig), points)


def test_clips_survive_scene_and_vmd(fox, tmp_path):
    assert_exports(fox, tmp_path)


def test_clips_survive_gltf(fox, tmp_path):
    assert_gltf(fox, tmp_path)


def warnings_of(name):
    known = {"gremlin.geo.json": ["CLIP_PART_SKIPPED"]}
    return known.get(name, [])


@pytest.mark.release
@pytest.mark.parametrize("name", SAMPLES)
def test_real_mobs_follow_the_formulas(samples, name):
    path = samples / "skins/mobs" / name
    assert_follows(load(path, warnings_of(name)), *rules_of(path))


@pytest.mark.release
@pytest.mark.parametrize("check", [assert_exports, assert_gltf])
@pytest.mark.parametrize("name", SAMPLES)
def test_real_mobs_survive_export(samples, tmp_path, name, check):
    check(samples / "skins/mobs" / name, tmp_path, warnings_of(name))


def test_real_bedrock_keys(samples, tmp_path):
    clips = samples / "skins/mobs/interpolation.animation.json"
    bones = [{"name": name, "pivot": [0, 1, 2]} for name in ("stepped", "linear", "smooth")]
    bones[0]["cubes"] = [{"size": [1, 1, 1]}]
    path = tmp_path / "keys.geo.json"
    path.write_text(json.dumps(mobs.geometry(bones)))
    mob = load(path, animations=[clips], texture=samples / "skins/mobs/bat.png")
    assert_follows(mob, *mobs.bedrock_rules(path, clips))


@pytest.mark.parametrize("name", ["quadrado.gltf", "scarecrow.glb"])
def test_bones_match_blockbenchs_own_export(samples, name):
    path = samples / "skins/mobs" / name
    data = path.read_bytes()
    if path.suffix == ".glb":
        size = struct.unpack_from("<I", data, 12)[0]
        document, buffer = json.loads(data[20 : 20 + size]), data[28 + size :]
    else:
        document = json.loads(data)
        buffer = base64.b64decode(document["buffers"][0]["uri"].partition(",")[2])

    def read(index):
        accessor = document["accessors"][index]
        start = document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}[accessor["type"]]
        return np.frombuffer(buffer, "<f4", accessor["count"] * width, start).reshape(-1, width)

    mob, compared = load(path.with_suffix(".bbmodel")), 0
    for clip in document["animations"]:
        end = meshport.play_clip(mob, clip["name"]).frame_range[1]
        for channel in clip["channels"]:
            sampler, target = clip["samplers"][channel["sampler"]], channel["target"]
            bone = mob.pose.bones[document["nodes"][target["node"]]["name"]]
            for (time,), value in zip(read(sampler["input"]), read(sampler["output"]), strict=True):
                go_to(min(round(float(time) * 24, 3), end))
                parent = bone.parent.matrix if bone.parent else Matrix(AXES.tolist())
                location, rotation, scale = (parent.inverted() @ bone.matrix).decompose()
                quaternion = np.roll(rotation, -1)
                actual = {"translation": location, "scale": scale}.get(target["path"], quaternion)
                sign = np.sign(quaternion @ value) if len(value) == 4 else 1
                assert_close(actual, value * sign, 1e-4)
                compared += 1
    assert compared > 50
