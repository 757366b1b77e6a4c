"""What a jobs file means, and how a wrong one is refused before any work."""

import json

import pytest

from meshport.batch.jobs_file import read_jobs
from meshport.batch.plan import make_plan
from meshport.cli import main
from tests.batch.running import TEXTURES, names, paint


def planned(folder, text, encoding="utf-8"):
    (folder / "jobs.toml").write_bytes(text.encode(encoding))
    return make_plan(read_jobs(folder / "jobs.toml", 60), folder, ())


def test_globs_fill_in_stem_and_folder(tmp_path):
    for name in ("a.png", "deep/er/b [1].png", "c.jpg"):
        paint(tmp_path / "art" / name)
    assert [(task.input, task.output) for task in planned(tmp_path, TEXTURES).tasks] == [
        ("art/a.png", "out/a.dds"),
        ("art/deep/er/b [1].png", "out/deep/er/b [1].dds"),
    ]


def test_a_job_waits_for_the_one_that_writes_its_input(tmp_path):
    paint(tmp_path / "art/a.png")
    plan = planned(tmp_path, TEXTURES + '[[job]]\ncommand = "inspect"\ninput = "out/*.dds"')
    assert [str(task) for task in plan.tasks] == ["texture art/a.png", "inspect out/a.dds"]
    assert plan.waits_for == {1: 0}


def test_a_file_saved_on_windows_means_the_same(tmp_path):
    paint(tmp_path / "é/a.png")
    text = "[[Job]]\r\nCommand = 'Texture'\r\ninput = 'é\\*.png'\r\noutput = 'out\\{stem}.dds'\r\n"
    (task,) = planned(tmp_path, text + "options = { MipMaps = false }", "utf-8-sig").tasks
    assert (task.input, task.output, task.options) == ("é/a.png", "out/a.dds", {"mipmaps": False})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "has no jobs"),
        (TEXTURES.replace("[[job]]", "[job]"), "[[job]]"),
        (TEXTURES.replace("texture", "textur"), "did you mean texture?"),
        (TEXTURES.replace("texture", "batch"), "no command batch"),
        (TEXTURES.replace("output", "ouput"), "did you mean output?"),
        (TEXTURES.replace("{stem}", "{name}"), "no placeholder name"),
        (TEXTURES.replace("art/**/", "art\\new"), "backslash"),
        (TEXTURES.replace('"texture"', "\u201ctexture\u201d"), "Invalid value (at line"),
        (TEXTURES + "options = { mipmap = false }", "did you mean mipmaps?"),
        (TEXTURES + 'options = { format = "bc9" }', "bc9"),
        (TEXTURES + "timeout = 1,5", "column 12"),
        (TEXTURES + "timeout = -1", "seconds over 0"),
        (TEXTURES + "options = " + "[" * 5000, "nests too deeply"),
        (TEXTURES.replace("{stem}", "all"), "and so would texture art/a.png"),
        (TEXTURES + TEXTURES.replace("out/", "OUT/../Out/"), "and so would"),
        (TEXTURES.replace("out/{folder}/{stem}.dds", "art/{stem}.png"), "the input of"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_wrong_file_is_refused_before_any_work(tmp_path, capsys, text, words):
    paint(tmp_path / "art/a.png")
    paint(tmp_path / "art/b.png")
    (tmp_path / "jobs.toml").write_text(text, "utf-8")
    before = names(tmp_path)
    assert main(["batch", str(tmp_path / "jobs.toml"), "--json"]) == 2
    assert words in json.loads(capsys.readouterr().out)["error"]["message"]
    assert names(tmp_path) == before


def inputs_of(folder, pattern):
    plan = planned(folder, TEXTURES.replace("art/**/*.png", pattern))
    return [(task.input, task.output) for task in plan.tasks]


@pytest.mark.parametrize("pattern", ["*.png", "*.PNG", "**/?.[op]n[!x]", "[ab].pNg"])
def test_a_suffix_matches_in_any_case(tmp_path, pattern):
    for name in ("a.png", "b.PNG", "c.jpg"):
        paint(tmp_path / name)
    assert inputs_of(tmp_path, pattern) == [("a.png", "out/a.dds"), ("b.PNG", "out/b.dds")]


@pytest.mark.parametrize(
    ("pattern", "output"),
    [
        ("art/p [v2]/*.png", "out/a.dds"),
        ("art/p [v2]/a.png", "out/a.dds"),
        ("art/p [[]v2]/*.png", "out/p [v2]/a.dds"),
        ("**/p [v2]/a.png", "out/art/p [v2]/a.dds"),
    ],
)
def test_brackets_may_be_part_of_a_name(tmp_path, pattern, output):
    paint(tmp_path / "art/p [v2]/a.png")
    paint(tmp_path / "art/p 2/b.png")
    assert inputs_of(tmp_path, pattern) == [("art/p [v2]/a.png", output)]


def test_brackets_above_the_jobs_file_are_no_glob(tmp_path):
    paint(picture := tmp_path / "p [v2]/art/a.png")
    (tmp_path / "p [v2]/jobs").mkdir()
    assert inputs_of(tmp_path / "p [v2]/jobs", "../art/*.png") == [
        (picture.as_posix(), "out/a.dds")
    ]


def test_a_glob_reads_planned_files_as_it_reads_the_disk(tmp_path):
    paint(tmp_path / "art/a.png")
    jobs = TEXTURES.replace("out/", "p [v2]/") + TEXTURES.replace("out/", "p [v2]/.hidden/")
    plan = planned(tmp_path, jobs + '[[job]]\ncommand = "inspect"\ninput = "p [v2]/**/*.DDS"')
    assert [str(task) for task in plan.tasks[2:]] == ["inspect p [v2]/a.dds"]
