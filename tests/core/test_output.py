import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

import meshport
from meshport.core.names import FileNames, safe_stem
from meshport.core.output import Output
from tests.files import contents, linked


def write_set(folder, text, inputs=()):
    with Output(inputs) as output:
        output.write(folder / "root", text, root=True)
        output.write(folder / "parts" / "a", text)
        output.write(folder / "parts" / "b", text)
    return output


def test_the_root_is_listed_first_and_renamed_last(tmp_path, monkeypatch):
    renamed = []
    rename = os.replace
    monkeypatch.setattr(os, "replace", lambda a, b: renamed.append(b.name) or rename(a, b))
    output = write_set(tmp_path / "new" / "folder", b"1")
    assert [path.name for path in output.files] == ["root", "a", "b"]
    assert renamed == ["a", "b", "root"]


def test_a_failure_leaves_no_file_and_no_folder(tmp_path):
    def fail_midway():
        with Output() as output:
            output.write(tmp_path / "new" / "folder" / "a", b"1")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_midway()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("locked", ["a", "b", "root"])
def test_a_failed_rename_brings_back_the_whole_earlier_set(
    tmp_path, monkeypatch, locked, has_links
):
    write_set(tmp_path, b"old")
    (tmp_path / "parts" / "a").unlink()
    before = contents(tmp_path)
    rename = os.replace

    def rename_unless_locked(source, target):
        if target.name == locked and source.endswith(".new"):
            raise PermissionError(errno.EACCES, "in use")
        return rename(source, target)

    def refuse_link(*_):
        raise OSError(errno.EPERM, "no links here")

    monkeypatch.setattr(os, "replace", rename_unless_locked)
    if not has_links:
        monkeypatch.setattr(os, "link", refuse_link)
    with pytest.raises(meshport.Error, match=f'{locked}": .*holds the file open'):
        write_set(tmp_path, b"new")
    assert contents(tmp_path) == before


@pytest.mark.skipif(sys.platform != "linux", reason="writes to /dev/full")
def test_a_full_disk_is_named(tmp_path):
    def write_to_a_full_disk():
        with (
            Output() as output,
            output.open(tmp_path / "a") as file,
            Path("/dev/full").open("wb") as full,
        ):
            os.dup2(full.fileno(), file.fileno())
            file.write(b"new")

    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(meshport.Error, match="the disk is full") as caught:
        write_to_a_full_disk()
    assert (caught.value.code, contents(tmp_path)) == ("DISK_FULL", {"a": b"old"})


def test_inputs_and_read_only_files_are_not_overwritten(tmp_path):
    write_set(tmp_path, b"old")
    if not linked(tmp_path / "alias", tmp_path / "root"):
        (tmp_path / "alias").hardlink_to(tmp_path / "root")
    with pytest.raises(meshport.Error, match="is an input"):
        write_set(tmp_path, b"new", inputs=[tmp_path / "alias"])
    (tmp_path / "parts" / "b").chmod(0o444)
    with pytest.raises(meshport.Error, match="read-only"):
        write_set(tmp_path, b"new")
    assert set(contents(tmp_path).values()) == {b"old"}


def test_an_unchanged_file_is_not_rewritten(tmp_path):
    write_set(tmp_path, b"1")
    inode = (tmp_path / "root").stat().st_ino
    assert write_set(tmp_path, b"1").unchanged == 3
    assert (tmp_path / "root").stat().st_ino == inode


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("Image.001", "Image.001"),
        ("../a/b", "_a_b"),
        ("con", "_con"),
        ("NUL.txt", "_NUL.txt"),
        ("console", "console"),
        ("..", "_"),
        ("a b\n🌲", "a_b__"),
        ("x" * 200, "x" * 80),
    ],
)
def test_safe_stems(name, stem):
    assert safe_stem(name) == stem


def test_file_names_differ_in_more_than_case_and_do_not_shift():
    def claim(*wanted):
        names = FileNames()
        return [names.claim(name, ".mesh") for name in wanted]

    claimed = claim("A", "a", "a/b", "a:b", "a?b", "a?b")
    assert len({name.lower() for name in claimed}) == 6
    assert claim("a/b", "a?b")[1] == claimed[4]


def test_the_next_export_clears_up_after_a_killed_one_but_spares_a_running_one(tmp_path):
    script = (
        "import os, pathlib, sys; from meshport.core.output import Output; output = Output();"
        "output.write(pathlib.Path(sys.argv[1]), b'half'); os._exit(9)"
    )
    with Output() as running:
        running.write(tmp_path / "slow", b"slow")
        subprocess.run([sys.executable, "-c", script, tmp_path / "killed"], check=False)
        assert len(list(tmp_path.glob("*.new"))) == 2
        with Output() as output:
            output.write(tmp_path / "next", b"next")
    assert contents(tmp_path) == {"slow": b"slow", "next": b"next"}
