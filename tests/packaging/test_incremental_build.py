"""`make build`'s script, on a C module of two sources and a header."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.packaging.sandbox import attempt, copy_build_files, run

BUILD = (sys.executable, "-m", "scripts.build_native")
EXPORTED = '__attribute__((visibility("default")))'


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "a checkout"
    copy_build_files(folder)
    (folder / "addon").mkdir()
    native = folder / "native"
    native.mkdir()
    (native / "the answer.h").write_text("#define ANSWER 1\n")
    (native / "answer.c").write_text(
        f'#include "the answer.h"\n{EXPORTED} int answer(void) {{ return ANSWER; }}\n'
    )
    (native / "other.c").write_text(f"{EXPORTED} int other(void) {{ return 0; }}\n")
    run(*BUILD, cwd=folder)
    return folder


def compiled(output):
    return sorted(line.split()[1] for line in output.splitlines() if line.startswith("Compiling"))


def evaluate(checkout, expression):
    code = f"import ctypes; module = ctypes.CDLL('addon/_native.abi3.so'); print({expression})"
    return run(sys.executable, "-c", code, cwd=checkout).strip()


def test_nothing_changed_means_nothing_done(checkout):
    assert run(*BUILD, cwd=checkout) == ""


def test_a_header_recompiles_only_the_files_that_include_it(checkout):
    (checkout / "native" / "the answer.h").write_text("#define ANSWER 2\n")
    assert compiled(run(*BUILD, cwd=checkout)) == ["native/answer.c"]
    assert evaluate(checkout, "module.answer()") == "2"


def test_other_flags_recompile_everything(checkout):
    output = run(*BUILD, cwd=checkout, CFLAGS="-Danswer=renamed")
    assert compiled(output) == ["native/answer.c", "native/other.c"]
    assert evaluate(checkout, "module.renamed()") == "1"
    run(*BUILD, cwd=checkout)
    assert evaluate(checkout, "module.answer()") == "1"


def test_a_deleted_source_leaves_the_module(checkout):
    assert evaluate(checkout, "hasattr(module, 'other')") == "True"
    (checkout / "native" / "other.c").unlink()
    run(*BUILD, cwd=checkout)
    assert evaluate(checkout, "hasattr(module, 'other')") == "False"


def test_a_failed_build_keeps_failing_and_keeps_the_old_module(checkout):
    (checkout / "native" / "the answer.h").write_text("#error broken\n")
    assert [attempt(*BUILD, cwd=checkout).returncode for _ in range(2)] == [1, 1]
    assert evaluate(checkout, "module.answer()") == "1"


def test_a_loaded_module_is_never_written_to(checkout):
    with (checkout / "addon" / "_native.abi3.so").open("rb", buffering=0) as loaded:
        before = loaded.read()
        (checkout / "native" / "the answer.h").write_text("#define ANSWER 2\n")
        run(*BUILD, cwd=checkout)
        loaded.seek(0)
        assert loaded.read() == before


def test_simultaneous_builds_do_the_work_once(checkout):
    (checkout / "native" / "the answer.h").write_text("#define ANSWER 2\n")
    slow_compiler = """sh -c 'sleep 0.5; exec cc "$@"' cc"""  # so that the runs surely overlap
    with ThreadPoolExecutor(3) as pool:
        outputs = pool.map(lambda _: run(*BUILD, cwd=checkout, CC=slow_compiler), range(3))
    assert compiled("".join(outputs)) == ["native/answer.c", "native/other.c"]
    assert evaluate(checkout, "module.answer()") == "2"


def test_stb_image_comes_from_the_named_folder_or_one_line_says_what_to_install(checkout, tmp_path):
    result = attempt(*BUILD, cwd=checkout, STB_INCLUDE_DIR=tmp_path)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert "libstb-dev" in line
    assert "STB_INCLUDE_DIR" in line

    (tmp_path / "stb_image.h").write_text("#define ANSWER 3\n")
    (checkout / "native" / "the answer.h").write_text("#include <stb_image.h>\n")
    run(*BUILD, cwd=checkout, STB_INCLUDE_DIR=tmp_path)
    assert evaluate(checkout, "module.answer()") == "3"
