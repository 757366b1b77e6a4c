#!/usr/bin/env bash
# Usage: [PYTHON=interpreter] [BPY=requirement] setup.sh VENV [EXTRA...]
# Installs what is missing for those extras of pyproject.toml: system packages, the virtual
# environment, and the Python packages in it. It prints nothing when nothing is missing.
source "$(dirname "$0")/common.sh"

venv=$1
extras=("${@:2}")
python=${PYTHON:-}
how_to_get="get one (say, micromamba create -p ~/py311 -c conda-forge python=3.11)"
how_to_get+=" and pass it as PYTHON=~/py311/bin/python"

if [[ -n $python ]]; then
    python=${python/#\~\//${HOME:-}/} # Not every shell expands a tilde after "PYTHON=".
    version=$(python_version "$python")
    [[ -n $version ]] || stop "PYTHON=$python does not run; bpy needs Python 3.11 or 3.13: $how_to_get"
    [[ $version == 3.1[13] ]] ||
        stop "PYTHON=$python is $version, but bpy needs Python 3.11 or 3.13: $how_to_get"
fi

# pip comes last into a new environment, so one without it was interrupted and is made again.
if [[ -e $venv/bin/pip ]]; then
    existing=$(python_version "$venv/bin/python")
    [[ $existing == 3.1[13] ]] || stop "$venv has no working Python 3.11 or 3.13; delete it and run again"
    [[ -z $python || $version == "$existing" ]] ||
        stop "$venv has Python $existing, but PYTHON=$python is $version; delete $venv to switch"
    bash scripts/system_packages.sh build "${extras[@]}"
else
    python=${python:-$(find_python 3.11 3.13)}
    debian_python=()
    if [[ -z $python ]]; then
        # Debian 12 has Python 3.11 and Debian 13 has 3.13.
        has apt-get && grep -qsE '^1[23]\.' /etc/debian_version ||
            stop "found no Python 3.11 or 3.13, which bpy needs: $how_to_get"
        python=/usr/bin/python3
        debian_python=(python3 python3-venv python3-dev)
    elif [[ $("$python" -c 'import sys; print(sys.base_prefix)') == /usr ]]; then
        version=$(python_version "$python")
        debian_python=("python$version-venv" "python$version-dev")
    fi
    bash scripts/system_packages.sh build "${extras[@]}" -- "${debian_python[@]}"
    echo "Creating $venv with Python $(python_version "$python") ($python)"
    "$python" -m venv "$venv"
fi

exec flock "$venv" "$venv/bin/python" -m scripts.python_packages ${BPY:+--bpy "$BPY"} "${extras[@]}"
