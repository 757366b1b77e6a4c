"""A job that calls every function of the scene pack."""

from dataclasses import replace

import numpy as np

import meshport
from meshport.commands import inspect_file
from meshport.core.output import Output
from meshport.core.report import drain
from meshport.features.scene.format.pack.export import PackExport
from meshport.features.scene.options import SceneOptions
from meshport.snapshot import Domain, Morph, World
from meshport.snapshot.clip import Track
from tests.packaging.every_format import Pictures, noise, snapshot
from tests.snapshots import attribute


def write_pack(folder):
    path, report = folder / "pack/world.scenepack", meshport.Report()
    with Output() as output:
        drain(PackExport(path, _lively_scene(), SceneOptions(), output, report).write(Pictures()))
    inspect_file(path)


def _lively_scene():
    """The usual snapshot, with morphs, tracks of values and a sky."""
    scene = snapshot()
    (ground, *meshes), (node, *nodes), (clip,) = scene.meshes, scene.nodes, scene.clips
    moves = noise("moves", len(ground.positions), 3).astype(np.float32)
    morphs = Morph("Swell", moves, attribute(moves / 4, Domain.POINT)), Morph("Sink", -moves)
    frames = clip.frame_count
    tracks = (
        Track("node", 0, "morph_weights", noise("morphs", frames, 2)),
        Track("node", 1, "visible", np.arange(frames) // 2 % 2.0),
        Track("node", 5, "light.energy", 40 * noise("energy", frames)),
        Track("material", 0, "base_color", noise("tint", frames, 3)),
    )
    return replace(
        scene,
        meshes=(replace(ground, morphs=morphs), *meshes),
        nodes=(node._replace(morph_weights=(0.5, 0.0)), *nodes),
        clips=(clip._replace(tracks=clip.tracks + tracks),),
        world=World(
            name="Sky", color=(0.5, 0.5, 0.5), cube=noise("sky", 6, 4, 4, 3).astype(np.float32)
        ),
    )
