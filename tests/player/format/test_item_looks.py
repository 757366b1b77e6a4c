"""What decides how an item looks: UV sizes, frames, overlaps, and what is left out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshport.core.report import Error
from meshport.features.player.format.items.bbmodel import skin_of_project
from meshport.features.player.format.skin import guess_arms
from tests.items import box, embedded, faces_of, png, points_of, read, refusal, write, write_project
from tests.packs import painted


def uv_span(model):
    uvs = np.concatenate([face.uvs for face in faces_of(model)])
    return [*uvs.min(0), *uvs.max(0)]


@pytest.mark.parametrize(
    ("kind", "more", "share"),
    [
        ("figura", {}, 1 / 2),
        ("bedrock", {"multi_file_ruleset": "attachable"}, 1 / 2),
        ("bedrock", {}, 1 / 4),
        ("java_block", {}, 1 / 4),
    ],
)
def test_each_format_has_its_uv_size(tmp_path, kind, more, share):
    texture = embedded(png()) | {"uv_width": 32, "uv_height": 32}
    size = {"width": 64, "height": 64}
    path = write_project(tmp_path, [box()], [texture], kind, resolution=size, **more)
    assert uv_span(read(path)) == [0, 0, share, share]


@pytest.mark.parametrize(
    ("settings", "frames"),
    [
        ({"frame_time": 3}, [(0, 3), (1, 3), (2, 3), (3, 3)]),
        ({"frame_order_type": "backwards"}, [(3, 1), (2, 1), (1, 1), (0, 1)]),
        ({"frame_order_type": "back_and_forth"}, [(n, 1) for n in (0, 1, 2, 3, 2, 1)]),
        ({"frame_order_type": "custom", "frame_order": " 2:7 x 9\n0"}, [(2, 7), (0, 1)]),
    ],
)
def test_a_project_says_how_its_frames_play(tmp_path, settings, frames):
    model = read(write_project(tmp_path, [box()], [embedded(png(16, 64)) | settings]))
    assert model.scene.materials[0].base_color.texture.flipbook == (1, 4, tuple(frames))
    assert uv_span(model) == [0, frames[0][0] / 4, 1, (frames[0][0] + 1) / 4]


def test_a_flipbook_may_be_long(tmp_path):
    write(tmp_path / "a.png.mcmeta", {"animation": {}})
    model = read(write(tmp_path / "a.png", png(16, 16 * 600)))
    assert len(model.scene.materials[0].base_color.texture.flipbook.frames) == 600


def test_a_broken_mcmeta_leaves_the_top_frame(tmp_path):
    write(tmp_path / "a.png.mcmeta", b"{")
    model = read(write(tmp_path / "a.png", png(16, 32)), ["BAD_MCMETA"])
    assert uv_span(model) == [0, 0, 1, 0.5]


def test_a_sprite_has_the_faces_of_every_frame(tmp_path):
    write(tmp_path / "a.png.mcmeta", {"animation": {}})
    alpha = np.array([[255, 0], [0, 0], [255, 255], [0, 0]])
    model = read(write(tmp_path / "a.png", png(2, 4, alpha)))
    walls = {face.points[0, 0] for face in faces_of(model) if face.normal[0] > 0.5}
    assert walls == {8, 16}
    assert model.scene.materials[0].alpha.texture


def test_what_does_not_export_is_left_out(tmp_path):
    elements = [box(), box(end=[9] * 3, export=False), box(end=[7] * 3, uuid="b")]
    tree = [{"export": False, "children": [{"children": ["b"]}]}]
    assert points_of(read(write_project(tmp_path, elements, outliner=tree))).max() == 4


def test_the_later_of_two_faces_in_a_plane_is_lifted_across_groups(tmp_path):
    elements = [box(uuid="a"), box([1, 1, 0], [3, 3, 2], uuid="b")]
    tree = [{"children": ["a"]}, {"children": ["b"]}]
    model = read(write_project(tmp_path, elements, outliner=tree))
    first, second = model.scene.meshes
    assert first.face_lifts is None
    (lifted,) = np.flatnonzero(second.face_lifts)
    assert_allclose(faces_of(model)[6 + lifted].normal, [0, 0, -1])


@pytest.mark.parametrize("angles", [(0, 22.5, 0), (0, 0, -67.5), (30, 40, 10)])
def test_rescale_keeps_the_longest_extent_of_each_edge(tmp_path, angles):
    model = read(write_project(tmp_path, [box(rotation=angles, rescale=True)]))
    for face in faces_of(model):
        assert_allclose(np.abs(face.points - np.roll(face.points, 1, 0)).max(1), 4, atol=1e-5)


@pytest.mark.parametrize(
    ("wearer", "alpha", "arms"), [("alex.java", 255, "slim"), ("steve", 0, "classic")]
)
def test_a_skin_project_states_its_arms(tmp_path, wearer, alpha, arms):
    picture = png(64, 64, alpha)
    path = write_project(tmp_path, [], [embedded(picture)], skin_model=wearer)
    skin = skin_of_project(path)
    assert skin.texture == picture
    assert guess_arms(skin, np.full((64, 64, 4), (9, 9, 9, alpha), np.uint8)) == arms
    assert refusal(path).code == "SKIN_PROJECT"


def test_only_a_players_skin_project_has_a_skin(tmp_path):
    assert skin_of_project(write_project(tmp_path, [box()])) is None
    with pytest.raises(Error, match="of a mob"):
        skin_of_project(write_project(tmp_path, [], [embedded(png(64, 32))], skin_model="cow"))


@pytest.mark.parametrize(("frames", "ticks", "steps"), [(4, 300, 16), (100, 10, 5), (300, 2, 1)])
def test_fades_keep_the_time_and_fit_their_picture(tmp_path, frames, ticks, steps):
    write(tmp_path / "a.png.mcmeta", {"animation": {"frametime": ticks, "interpolate": True}})
    item = read(write(tmp_path / "a.png", painted(*[(9, 9, 9)] * frames, side=16)))
    played = item.scene.materials[0].base_color.texture.flipbook.frames
    assert (len(played), sum(time for _, time in played)) == (frames * steps, frames * ticks)
