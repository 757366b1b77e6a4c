"""Godot loads a bake in which everything has an awkward name."""

import pytest

import meshport
from tests.names import NAMES, build_named_scene
from tests.pivot.engine import godot
from tests.scenes import reset


@pytest.mark.release
def test_godot_draws_every_part(tmp_path):
    godot.program()
    reset()
    build_named_scene()
    meshport.bake_pivots(tmp_path / "bake", name="".join(NAMES))
    godot.import_project(tmp_path)
    (scene,) = tmp_path.glob("bake/*_wind_godot3.tscn")
    shot = godot.Shot(f"bake/{scene.name}", (len(NAMES) - 1, 0), 4, pixels=(1024, 64))
    covered = godot.draw(tmp_path, {"all": shot})["all"][32, :, 3] > 0
    assert (covered[1:] & ~covered[:-1]).sum() == len(NAMES)
