#!/usr/bin/env bash
# Usage: test_versions.sh [--quick | --install] VENV [SERIES...]
# Repeats the tests that need Blender on each supported bpy, except the one that VENV has.
# Every version loads the same C module from addon/, just as every version installs the same zip.
# --quick leaves out the tests in quick-versions.txt. --install only makes the environments.
source "$(dirname "$0")/common.sh"

declare -A python_for=([4.2]=3.11 [4.5]=3.11 [5]=3.13)

obtain_python() {
    local prefix=$PWD/.venvs/python-$1 found
    found=$(PATH=$prefix/bin:$PATH find_python "$1")
    if [[ -z $found ]]; then
        has micromamba || stop "found no Python $1: put one on PATH, or install micromamba" \
            "(see the Mamba project's manual), which then gets it from conda-forge"
        echo "Installing Python $1 from conda-forge into .venvs/python-$1" >&2
        micromamba create --quiet --yes --prefix "$prefix" --override-channels \
            --channel conda-forge "python=$1" >&2 || stop "micromamba could not install Python $1"
        found=$prefix/bin/python
    fi
    echo "$found"
}

mode=
if [[ $1 == --quick || $1 == --install ]]; then
    mode=$1
    shift
fi
left_out=()
if [[ $mode == --quick ]]; then
    mapfile -t left_out < <(sed -n 's|^tests/|--deselect=&|p' scripts/quick-versions.txt)
fi

already_tested=$("$1/bin/python" -c 'import importlib.metadata as m; print(m.version("bpy"))')
shift
if (($#)); then
    already_tested=
else
    set -- 4.2 4.5 5
fi

failed=()
for series in "$@"; do
    [[ -v python_for[$series] ]] || stop "no bpy series '$series'; choose from 4.2, 4.5 and 5"
    if [[ $already_tested == "$series".* ]]; then
        echo "== bpy $series is the one that make test runs"
        continue
    fi
    echo "== bpy $series"
    venv=.venvs/bpy-$series
    python=$(obtain_python "${python_for[$series]}")
    PYTHON=$python BPY="bpy==$series.*" bash scripts/setup.sh "$venv" bpy test
    [[ $mode != --install ]] || continue
    "$venv/bin/python" -m compileall -qq addon || true # as in the Makefile
    "$venv/bin/python" -m pytest -n auto --dist loadfile "${left_out[@]}" \
        tests/blender tests/*/blender tests/packaging/test_{enabling,extension_zip}.py ||
        failed+=("$series")
done
((${#failed[@]} == 0)) || stop "tests failed on bpy ${failed[*]}"
