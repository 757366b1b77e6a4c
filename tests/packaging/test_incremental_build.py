"""scripts/native.mk, on a C module of two sources and a header."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.packaging.sandbox import attempt, copy_build_files, run

# The set-up is switched off, and the running environment stands in for the checkout's own.
BUILD = ("make", "build", "SETUP=true", "VIEWER=true")
EXPORTED = '__attribute__((visibility("default")))'
LOGGING_COMPILER = """#!/bin/sh
printf '%s\\n' "$@" | grep '[.]c$' >>compiled.log
cc "$@" && eval "$AFTER_COMPILING"
"""


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    folder = tmp_path / "a checkout"
    copy_build_files(folder)
    (folder / ".venv").symlink_to(sys.prefix)
    (folder / "cc").write_text(LOGGING_COMPILER)
    (folder / "cc").chmod(0o755)
    monkeypatch.setenv("CC", "./cc")
    (folder / "addon").mkdir()
    native = folder / "native"
    native.mkdir()
    (native / "answer.h").write_text("#define ANSWER 1\n")
    (native / "answer.c").write_text(
        f'#include "answer.h"\n{EXPORTED} int answer(void) {{ return ANSWER; }}\n'
    )
    (native / "other.c").write_text(f"{EXPORTED} int other(void) {{ return 0; }}\n")
    assert len(run(*BUILD, cwd=folder).splitlines()) == 2
    (folder / "compiled.log").write_text("")
    return folder


def compiled(checkout):
    return sorted((checkout / "compiled.log").read_text().split())


def evaluate(checkout, expression):
    code = f"import ctypes; module = ctypes.CDLL('addon/_native.abi3.so'); print({expression})"
    return run(sys.executable, "-c", code, cwd=checkout).strip()


def test_nothing_changed_means_nothing_done(checkout):
    assert run(*BUILD, cwd=checkout) == ""
    assert compiled(checkout) == []


def test_a_header_recompiles_only_the_files_that_include_it(checkout):
    (checkout / "native" / "answer.h").write_text("#define ANSWER 2\n")
    run(*BUILD, cwd=checkout)
    assert compiled(checkout) == ["native/answer.c"]
    assert evaluate(checkout, "module.answer()") == "2"


def test_a_header_that_is_saved_during_the_build_is_seen_by_the_next(checkout):
    (checkout / "native" / "answer.c").touch()
    save = "echo '#define ANSWER 2' >native/answer.h"
    run(*BUILD, cwd=checkout, AFTER_COMPILING=save)
    run(*BUILD, cwd=checkout)
    assert evaluate(checkout, "module.answer()") == "2"


def test_other_flags_recompile_everything(checkout):
    run(*BUILD, "CFLAGS=-Danswer=renamed", cwd=checkout)
    assert compiled(checkout) == ["native/answer.c", "native/other.c"]
    assert evaluate(checkout, "module.renamed()") == "1"
    run(*BUILD, cwd=checkout)
    assert evaluate(checkout, "module.answer()") == "1"


def test_a_deleted_source_leaves_the_module(checkout):
    assert evaluate(checkout, "hasattr(module, 'other')") == "True"
    (checkout / "native" / "other.c").unlink()
    run(*BUILD, cwd=checkout)
    assert evaluate(checkout, "hasattr(module, 'other')") == "False"


@pytest.mark.parametrize("text", ["#error broken\n", '#include "absent.h"\n'])
def test_a_failed_build_keeps_failing_and_keeps_the_old_module(checkout, text):
    (checkout / "native" / "answer.h").write_text(text)
    assert [attempt(*BUILD, cwd=checkout).returncode for _ in range(2)] == [2, 2]
    assert evaluate(checkout, "module.answer()") == "1"


def test_a_loaded_module_is_never_written_to(checkout):
    with (checkout / "addon" / "_native.abi3.so").open("rb", buffering=0) as loaded:
        before = loaded.read()
        (checkout / "native" / "answer.h").write_text("#define ANSWER 2\n")
        run(*BUILD, cwd=checkout)
        loaded.seek(0)
        assert loaded.read() == before


def test_simultaneous_builds_do_the_work_once(checkout):
    (checkout / "native" / "answer.h").write_text("#define ANSWER 2\n")
    with ThreadPoolExecutor(3) as pool:  # The pause makes sure that the builds overlap.
        list(pool.map(lambda _: run(*BUILD, cwd=checkout, AFTER_COMPILING="sleep 0.5"), range(3)))
    assert compiled(checkout) == ["native/answer.c"]
    assert evaluate(checkout, "module.answer()") == "2"


def test_stb_image_comes_from_the_named_folder_or_a_line_says_what_to_install(checkout, tmp_path):
    result = attempt(*BUILD, cwd=checkout, STB_INCLUDE_DIR=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert "install libstb-dev, or set STB_INCLUDE_DIR" in result.stderr.splitlines()[0]

    (tmp_path / "stb_image.h").write_text("#define ANSWER 3\n")
    (checkout / "native" / "answer.h").write_text("#include <stb_image.h>\n")
    run(*BUILD, cwd=checkout, STB_INCLUDE_DIR=tmp_path)
    assert evaluate(checkout, "module.answer()") == "3"
