"""When `make bench` fails, and how it renews the page. Nothing here is timed."""

import os
from pathlib import Path

import pytest

from tests.benchmarks.measure import Result, compared
from tests.benchmarks.record import figures
from tests.benchmarks.runner import check, renew, run_benchmark
from tests.paths import ROOT

PAGE = """# Figures

<!-- obj -->

| Job | Figure |
|---|---|
| cubes | 3.00x as fast (100 ms against 300 ms) |
| memory | 1,000 MB |
| quality | 40.0 dB |
| baked again | 0 maps |

Why it is so.

<!-- obj_import -->

| Job | Figure |
|---|---|
| cubes | 9.00x as fast (100 ms against 900 ms) |
"""
SLOW, USUAL = compared("cubes", 1, 1.9), compared("cubes", 1, 3)
LARGE = Result("memory", "1,600 MB")


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "page.md"
    path.write_text(PAGE)
    return path


def tries(*runs, finished=True):
    """Stands for a benchmark, which may be run no more often than there are runs."""
    remaining = iter(runs)
    return lambda _name: (next(remaining), finished)


@pytest.mark.parametrize(
    "result",
    [
        compared("cubes", 1, 2.1),
        compared("cubes", 1, 30),
        compared("cubes", 1, 3, target=100),
        Result("memory", "1,400 MB"),
        Result("memory", "10 MB"),
        Result("quality", "39.9 dB", more_is_better=True, tolerance=0.01),
        Result("baked again", "0 maps"),
        Result("new", "1,000,000 MB"),
        Result("NOT RUN", "no samples"),
    ],
    ids=str,
)
def test_noise_gains_and_missed_targets_pass_at_the_first_try(page, result):
    assert check("obj", page, tries([result])) == []


@pytest.mark.parametrize(
    "result",
    [
        SLOW,
        compared("cubes", 1, 1.9, target=1),
        LARGE,
        Result("quality", "39.0 dB", more_is_better=True, tolerance=0.01),
        Result("baked again", "1 maps"),
        Result("memory", "nan MB"),
    ],
    ids=str,
)
def test_a_figure_that_is_clearly_worse_twice_fails(page, result):
    (failure,) = check("obj", page, tries([result], [result]))
    assert result.figure in failure
    assert figures(PAGE, "obj")[result.label] in failure
    assert page.read_text() == PAGE


def test_figures_that_are_each_worse_once_pass(page):
    assert check("obj", page, tries([SLOW, Result("memory", "1,000 MB")], [USUAL, LARGE])) == []


def test_a_crash_fails_and_keeps_the_table(page):
    assert check("obj", page, tries([USUAL], finished=False))
    assert renew("obj", page, tries([USUAL], finished=False))
    assert renew("obj", page, tries([Result("NOT RUN", "no samples")]))
    assert page.read_text() == PAGE


def test_recording_replaces_only_the_rows_of_that_benchmark(page):
    assert renew("obj", page, tries([Result("new", r"2 MB \1", "1 MB", met=False), LARGE])) == []
    old_rows = PAGE[PAGE.index("| cubes") : PAGE.index("\nWhy")]
    new_rows = "| new | 2 MB \\1 |\n| memory | 1,600 MB |\n"
    assert page.read_text() == PAGE.replace(old_rows, new_rows)
    assert check("obj", page, tries([LARGE])) == []


def test_a_new_benchmark_gets_a_table(page):
    assert renew("scene", page, tries([LARGE])) == []
    assert page.read_text().startswith(PAGE)
    assert figures(page.read_text(), "scene") == {"memory": "1,600 MB"}


def test_a_label_may_not_stand_twice(page):
    assert renew("obj", page, tries([SLOW, USUAL]))


@pytest.mark.parametrize("ending", ["return", "raise OSError", "os.kill(os.getpid(), 9)"])
def test_results_outlive_their_process(tmp_path, monkeypatch, ending):
    (tmp_path / "made_up").mkdir()
    (tmp_path / "made_up" / "bench_one.py").write_text(
        "import os\n"
        "from tests.benchmarks.measure import Result\n"
        "def run(folder):\n"
        "    yield Result('memory', '1,600 MB')\n"
        f"    {ending}\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert run_benchmark("one", "made_up") == ([LARGE], ending == "return")


def test_the_manual_has_a_place_for_each_benchmark():
    text = (ROOT / "docs" / "performance.md").read_text("utf-8")
    for path in Path(__file__).parent.glob("bench_*.py"):
        assert f"<!-- {path.stem.removeprefix('bench_')} -->\n\n| Job | Figure |" in text
