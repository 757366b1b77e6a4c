"""The scene pack's loader, compiled as a game compiles it, against Blender."""

import ctypes
import re
import struct
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest

import meshport
from tests import scenes
from tests.blender.clip_frames import distance, playing, points_on
from tests.blender.surfaces import open_sample
from tests.paths import ROOT
from tests.readers.scene import AXES
from tests.scene.engine import pack_scenes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="compiles with Linux's tools")

HERE, RUNTIME = Path(__file__).parent, ROOT / "native/runtime"
SEED = ROOT / "tests/fuzz/seeds/scenepack/workshop.scenepack"
NODES, MESHES, INDICES, CLIPS, NONE = 1, 5, 8, 19, -1


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("loader") / "loader.so"
    sources = [HERE / "drawn_points.c", RUNTIME / "scenepack.c"]
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-I{RUNTIME}", *sources, "-lm", "-o", path], check=True
    )
    library = ctypes.CDLL(str(path))
    library.tolerance.restype = ctypes.c_float
    return library


class Loaded:
    """A pack and one pose of it. ctypes' buffers are aligned as malloc's are."""

    def __init__(self, library, path):
        self.library = library
        data = path.read_bytes()
        self.file = ctypes.create_string_buffer(data, len(data))
        self.pack, self.pose = (ctypes.create_string_buffer(library.pack_size()) for _ in range(2))
        assert library.scenepack_open(self.pack, self.file, ctypes.c_size_t(len(data)), None) & 1
        self.memory = ctypes.create_string_buffer(library.scenepack_pose_size(self.pack))
        size = ctypes.c_size_t(len(self.memory))
        assert library.scenepack_pose_init(self.pose, self.pack, self.memory, size) & 1
        self.tolerance = library.tolerance(self.pack)

    def find(self, section, name):
        return self.library.scenepack_find(self.pack, section, name.encode())

    def points(self):
        self.library.scenepack_update(self.pose)
        points = np.zeros((self.library.drawn_points(self.pose, None), 3), np.float32)
        assert self.library.drawn_points(self.pose, points.ctypes) == len(points), "out of bounds"
        return points

    def on_frame(self, frame):
        self.library.show_frame(self.pose, ctypes.c_float(frame))
        return self.points()

    def blend(self, clip, seconds, *, loop=False, weight=1):
        seconds, weight = ctypes.c_float(seconds), ctypes.c_float(weight)
        self.library.scenepack_blend(self.pose, self.find(CLIPS, clip), seconds, loop, weight)
        return self.points()


def exported(library, folder, axes="blender", **options):
    meshport.export_scene(folder / "a.scenepack", axes=axes, bake=False, **options)
    return Loaded(library, folder / "a.scenepack")


def keys_bones(action):
    strips = [strip for layer in getattr(action, "layers", ()) for strip in layer.strips]
    holders = [bag for strip in strips for bag in strip.channelbags] or [action]
    curves = (curve for holder in holders for curve in getattr(holder, "fcurves", ()))
    return any(curve.data_path.startswith("pose") for curve in curves)


def assert_plays(loaded, label, axes="blender"):
    """The timeline, and each action of bones, is within the pack's tolerance of Blender."""

    def check(points, frame):
        expected = points_on(frame) @ AXES[axes]
        assert distance(points, expected) <= loaded.tolerance, (label, frame)
        assert loaded.tolerance <= 1e-3 * np.ptp(expected, axis=0).max(), label

    scene = bpy.context.scene
    check(loaded.points(), scene.frame_current)
    for action in bpy.data.actions:
        if keys_bones(action) and loaded.find(CLIPS, "Timeline") == NONE:
            loaded.library.scenepack_rest(loaded.pose)
            with playing(action.name) as frames:
                for frame in frames:
                    seconds = (frame - frames.start) / scene.render.fps * scene.render.fps_base
                    check(loaded.blend(action.name, seconds), frame)
    for frame in range(scene.frame_start, scene.frame_end + 1) if bpy.data.actions else ():
        check(loaded.on_frame(frame), frame)


def test_every_sample_moves_as_in_blender(library, samples, tmp_path):
    files = [*samples.glob("scene/blend/*.blend"), *samples.glob("scene/gltf/**/*.gl*")]
    files = [path for path in files if not path.name.startswith("32_")]  # which has no faces
    assert len(files) > 12
    for path in sorted(files):
        open_sample(path)
        assert_plays(exported(library, tmp_path), path.name)


@pytest.mark.parametrize("axes", AXES)
@pytest.mark.parametrize("flatten", [False, True])
def test_shear_morphs_visibility_and_a_bones_child_move_as_in_blender(
    library, tmp_path, axes, flatten
):
    pack_scenes.workshop()
    assert_plays(exported(library, tmp_path, axes, flatten=flatten), axes, axes)


def test_names_are_found_in_their_own_section(library):
    loaded = Loaded(library, SEED)
    assert 0 <= loaded.find(NODES, "Rig") < loaded.find(NODES, "B1") < loaded.find(NODES, "Held")
    assert loaded.find(CLIPS, "Bend") != NONE
    for section, name in ((NODES, "Bend"), (NODES, "rig"), (MESHES, "Rig"), (0, ""), (99, "Rig")):
        assert loaded.find(section, name) == NONE


@pytest.fixture
def swinging(library, tmp_path):
    """Gives the angle in degrees of a bone that clips of one second turn from rest."""
    scenes.reset()
    rig = scenes.add_rig(parents=(None,))
    scenes.bind(scenes.add_cube(), rig, influences=1)
    bone = rig.pose.bones[0]
    bone.rotation_mode = "XYZ"
    for name, degrees in {"Left": 170, "Right": -150}.items():
        rig.animation_data_create().action = None
        turns = {frame: (np.radians(degrees * frame / 24), 0, 0) for frame in range(25)}
        pack_scenes.key(bone, "rotation_euler", turns)
        rig.animation_data.action.name, rig.animation_data.action.use_fake_user = name, True
    loaded = exported(library, tmp_path)
    rest = loaded.blend("Left", 0)

    def angle(*arguments, **options):
        turn = np.linalg.lstsq(rest, loaded.blend(*arguments, **options), rcond=None)[0].T
        axis = np.array(bone.bone.x_axis)
        sine = (turn - turn.T)[(2, 0, 1), (1, 2, 0)] @ axis / 2
        return pytest.approx(np.degrees(np.arctan2(sine, (np.trace(turn) - 1) / 2)), abs=0.1)

    return angle


def test_a_time_outside_a_clip_wraps_or_holds(swinging):
    for seconds, held, looped in ((0.3, 51, 51), (2.5, 170, 85), (-0.25, 0, 127.5)):
        assert swinging("Left", seconds) == held
        assert swinging("Left", seconds, loop=True) == looped
    assert swinging("Left", np.nan) == 0
    assert swinging("Left", np.inf, loop=True) == 0


def test_a_blend_takes_the_shorter_way(swinging):
    assert swinging("Left", 1) == 170
    assert swinging("Right", 1, weight=0) == 170
    assert swinging("No such clip", 1) == 170
    assert swinging("Right", 1, weight=0.5) == -170
    assert swinging("Right", 1, weight=7) == -150


@pytest.mark.parametrize(("code", "index_type"), [("<H", 0x1403), ("<I", 0x1405)])
def test_an_index_one_past_the_vertices_is_refused(library, tmp_path, code, index_type):
    scenes.reset()
    scenes.add_primitive("grid", "Grid")
    loaded = exported(library, tmp_path)
    count, file, width = len(loaded.points()), loaded.file, struct.calcsize(code)
    table = np.frombuffer(file, "<u4", 3 * struct.unpack_from("<I", file, 16)[0], offset=76)
    sections = {kind: place for kind, *place in table.reshape(-1, 3).tolist()}
    start, size = sections[INDICES]
    struct.pack_into("<II", file, sections[MESHES][0] + 20, size // width, index_type)
    for place in (start, start + size - width):
        file[start : start + size] = bytes(size)
        for index, reason in (count - 1, None), (count, b"an index is past the mesh's last vertex"):
            fault = (ctypes.c_char_p * 2)()
            struct.pack_into(code, file, place, index)
            library.scenepack_open(loaded.pack, file, ctypes.c_size_t(len(file)), fault)
            assert fault[0] == reason


def test_no_damage_leads_the_loader_out_of_its_memory(tmp_path):
    sources = HERE / "damage_pack.c", ROOT / "tests/fuzz/fuzz_scenepack.c", RUNTIME / "scenepack.c"
    flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-I{RUNTIME.parent}"]
    program = tmp_path / "damage"
    subprocess.run(["cc", *flags, *sources, "-lm", "-o", program], check=True)
    result = subprocess.run([program], input=SEED.read_bytes(), capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()
    assert min(map(int, result.stdout.split())) > 2000


@pytest.mark.parametrize("compiler", ["cc -std=c99", "g++ -std=c++11 -x c++"])
def test_the_loader_and_the_manuals_example_are_strict_and_allocate_nothing(compiler, tmp_path):
    (example,) = re.findall(
        r"```c\n(.*?)```", (ROOT / "docs/scenepack.md").read_text("utf-8"), re.S
    )
    (tmp_path / "example.c").write_text(example)
    flags = ["-pedantic-errors", "-Wall", "-Wextra", "-Werror", f"-I{RUNTIME}", "-c"]
    command = [*compiler.split(), *flags, "example.c", RUNTIME / "scenepack.c"]
    subprocess.run(command, cwd=tmp_path, check=True)
    symbols = subprocess.check_output(["nm", "-u", "scenepack.o"], cwd=tmp_path, text=True)
    called = {name for name in symbols.split() if name != "U" and not name.startswith("_")}
    assert called <= {"memcmp", "memcpy", "memset", "strcmp", "sqrtf", "fmodf", "fminf", "fmaxf"}
