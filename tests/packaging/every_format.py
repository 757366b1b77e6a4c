"""Writes every format that needs no Blender, from fixed inputs, so that builds can be compared.

Usage: python -m tests.packaging.every_format FOLDER

The inputs come from arithmetic alone: a library's sine may differ from one system to the next.
"""

import hashlib
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import meshport
from meshport.core.output import Output
from meshport.core.report import drain
from meshport.features.gamecube.format.export import VmdExport
from meshport.features.gamecube.options import VmdOptions
from meshport.features.gamecube.preview import preview_steps
from meshport.features.mcobj.format.export import ObjExport
from meshport.features.mcobj.options import ObjOptions
from meshport.features.pivot.format.channels import RGB, alphas_for
from meshport.features.pivot.format.parts import find_parts
from meshport.features.pivot.format.textures import encode_textures
from meshport.features.pivot.options import PivotOptions
from meshport.features.scene.format.export import SceneExport
from meshport.features.scene.options import SceneOptions
from meshport.features.texture.file_kinds import FILE_KINDS
from meshport.images.png import encode_png
from meshport.snapshot import Domain, Node, Scene
from meshport.snapshot.clip import Clip, Track
from meshport.snapshot.lights_cameras import Camera, Light
from meshport.snapshot.material import Image, Input, Material, Pixels, Texture
from meshport.snapshot.rig import Bone, Skeleton, SkinBinding
from tests.snapshots import attribute, cube, fan_triangles, matrix, mesh_of, scene_of

SIDE = 24  # of the terrain, in vertices


def noise(seed, *shape):
    """From 0 to 1."""
    data = hashlib.shake_128(seed.encode()).digest(4 * int(np.prod(shape)))
    return np.frombuffer(data, "<u4").reshape(shape) / 2**32


def picture(seed):
    """Gradients, grain and a transparent corner, from 0 to 1."""
    y, x = np.mgrid[:64, :128] / 128
    texels = np.stack([x, 2 * y, 1 - x * y, x + y], axis=-1) + noise(seed, 64, 128, 4) / 5 - 0.1
    return (texels * (1, 1, 1, 3)).clip(0, 1)


class Pictures:
    """A snapshot's ImageSource."""

    def digest(self, index):
        return f"{index:064}"

    def load_pixels(self, index):
        return Pixels(picture(str(index)).astype(np.float32), index == 0, False)


def placed(seed, turn):
    """Turned about Z by twice the arc tangent of `turn`."""
    cosine, sine = (1 - turn * turn) / (1 + turn * turn), 2 * turn / (1 + turn * turn)
    result = matrix(4 * noise(seed, 3))
    result[:2, :2] = [[cosine, -sine], [sine, cosine]]
    return result


def terrain():
    count = SIDE * SIDE
    rows, columns = np.divmod(np.arange(count), SIDE)
    positions = np.column_stack([columns / 7, rows / 7, noise("heights", count) / 3])
    starts = np.flatnonzero((rows < SIDE - 1) & (columns < SIDE - 1))
    normals = noise("normals", count, 3) + np.array([-0.5, -0.5, 1])
    normals /= np.sqrt((normals * normals).sum(axis=1, keepdims=True))
    mesh = mesh_of(
        positions,
        [(i, i + 1, i + SIDE + 1, i + SIDE) for i in starts],
        face_slots=(starts % 2).astype(np.int32),
        normals=attribute(normals, Domain.POINT),
        uv_sets=(attribute(positions[:, :2] / 3, Domain.POINT),),
        color_sets=(attribute(noise("colours", count, 4), Domain.POINT),),
        tangents=np.tile(np.float32([1, 0, 0, 1]), (4 * len(starts), 1)),
    )
    return replace(mesh, triangles=fan_triangles(mesh))


def snapshot():
    ground = terrain()
    count = len(ground.positions)
    weights = np.zeros((count, 4), np.float32)
    weights[:, 0] = 0.5 + noise("weights", count) / 2
    weights[:, 1] = 1 - weights[:, 0]
    cloth = replace(ground, bones=np.tile(np.int32([0, 1, 0, 0]), (count, 1)), weights=weights)
    box = cube(triangles=fan_triangles(cube()), tangents=ground.tangents[:24].copy())
    poses = np.array([[placed("a", frame / 9), placed("b", frame / 5)] for frame in range(6)])
    skeleton = Skeleton(
        name="Rig",
        bones=(Bone("Root", None), Bone("Tip", 0)),
        rest=poses[1],
        pose=poses[2],
        first_clip=0,
    )
    painted = Material(
        name="Gemälde",
        base_color=Input((0.9, 0.8, 0.7), texture=Texture(0), vertex_color=True),
        normal=Input((1.0, 1.0, 1.0), texture=Texture(1)),
    )
    lamp = Light(
        kind="SPOT", color=(1, 0.9, 0.7), energy=40, reach=9, outer_cone=0.8, inner_cone=0.3
    )
    return scene_of(
        Node("Grund 地面", placed("ground", 0.3), 0, (0, 1)),
        Node("Box", placed("box", 0.7), 1, (1,), parent=0),
        Node("Mirrored", matrix((1, 2, 3), (-1.5, 1, 0.1)), 1, (0,), parent=1),
        Node("Rig", matrix(), skeleton=0),
        Node("Cloth", matrix(), 2, (0, 1), parent=3, skin=SkinBinding(0, matrix(), matrix())),
        Node("Lamp", placed("lamp", 0.2), light=lamp),
        Node("Eye", placed("eye", 2.1), camera=Camera(vertical_angle=1, aspect=2, near=1, far=9)),
        meshes=[ground, box, cloth],
        materials=[painted, "Plain"],
        images=(Image(name="paint"), Image(name="bumps", is_data=True)),
        skeletons=(skeleton,),
        clips=(Clip("Wave", 24.0, len(poses), (Track("skeleton", 0, "poses", poses),)),),
    )


def write_models(folder: Path, scene: Scene):
    report = meshport.Report()
    with Output() as output:
        solid = replace(scene, nodes=scene.nodes[:3])
        obj = ObjExport(folder / "obj/wörld.obj", ObjOptions(colors=True), output, report)
        drain(obj.write(solid, Pictures(), None))
        obj.finish()
        path = folder / "scene/wörld.scene"
        drain(SceneExport(path, scene, SceneOptions(), output, report).write(Pictures()))
        vmd = VmdExport(scene, Pictures(), {}, VmdOptions(), report)
        output.write(folder / "vmd/wörld.vmd", drain(vmd.encode()))
    drain(preview_steps(folder / "vmd/wörld.vmd", folder / "vmd/wörld.dff", {"frames": 5}))
    drain(preview_steps(folder / "vmd/wörld.vmd", folder / "vmd/wörld.dol", {}))


def write_pivot_textures(folder, scene):
    nodes = tuple(node._replace(properties={"Heat": 0.3}) for node in scene.nodes)
    parts = find_parts(replace(scene, nodes=nodes))
    pairings = [f"{rgb.code}+{alpha.code}" for rgb in RGB.values() for alpha in alphas_for(rgb)]
    pairings += ["Quaternion", "Quaternionhdr", "Property:Heat", "PivotPoint+Propertyhdr:Heat"]
    orders = list(range(len(parts.names)))
    with Output() as output:
        for target in ("godot", "unreal"):
            options = PivotOptions(target=target, textures=tuple(pairings))
            textures = encode_textures(parts, orders, 1.0, options, meshport.Report())
            for pairing, data in textures.items():
                output.write(folder / pairing.file_name(target, 1), data)


def write_textures(folder):
    source = folder / "source.png"
    with Output() as output:
        output.write(source, encode_png((picture("source") * 255).astype(np.uint8)))
    for suffix, kind in FILE_KINDS.items():
        for name in kind.formats:
            for usage in ("color", "normal", "data"):
                path = folder / f"{name}-{usage}{suffix}"
                meshport.convert_texture(source, path, format=name, usage=usage)


def main(folder):
    scene = snapshot()
    write_models(folder, scene)
    write_pivot_textures(folder / "pivot", scene)
    write_textures(folder / "textures")
    print(Path(meshport.__file__).resolve().parent.as_uri())


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
