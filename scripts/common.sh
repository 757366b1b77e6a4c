# Sourced by the shell scripts, which are shell because a fresh machine has no Python yet.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

stop() {
    echo "meshport: $*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

# Prints a Python's version, or nothing if it does not run, as happens with a pyenv shim.
python_version() {
    "$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null </dev/null || true
}

# Prints the first Python on PATH that runs and has one of the versions, tried in the order given.
find_python() {
    local version candidate
    for version in "$@"; do
        while read -r candidate; do
            if [[ $(python_version "$candidate") == "$version" ]]; then
                echo "$candidate"
                return
            fi
        done < <(type -ap "python$version" python3)
    done
}

# Prints the Debian mirror that apt is configured with. Without apt's lists, the suite's name tells.
debian_mirror() {
    local list=(apt-get indextargets --format '$(REPO_URI)' 'Identifier: Packages')
    {
        "${list[@]}" 'Label: Debian'
        "${list[@]}" --no-release-info "Release: $(. /etc/os-release && echo "${VERSION_CODENAME:-}")"
    } | sed -n 1p
}
