#!/usr/bin/env bash
# Unpacks, once, Godot 4 and all that it needs from Debian's unstable suite into .venvs/godot4.
# Nothing is installed, and root is not needed. It prints nothing when the folder is complete.
source "$(dirname "$0")/common.sh"

tree=$PWD/.venvs/godot4
packages="godot mesa-vulkan-drivers libvulkan1 libgl1 libglx-mesa0 libgl1-mesa-dri"
packages+=" libxcursor1 libxinerama1 libxi6 libxrandr2 libxkbcommon0"
keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# With an empty status file, apt fetches every dependency.
download() {
    local state=$1 mirror
    mirror=$(debian_mirror)
    [[ -n $mirror ]] || stop "apt knows no Debian mirror to take Godot 4 from; run apt-get update"
    mkdir -p "$state"/{parts,lists/partial,cache/archives/partial}
    touch "$state/status"
    echo "deb [signed-by=$keyring target=Packages] $mirror sid main" >"$state/sources.list"
    local apt_get=(
        apt-get -qq -o Acquire::Retries=3 -o APT::Sandbox::User="$(id -un)"
        -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts="$state/parts"
        -o Dir::State="$state" -o Dir::State::lists="$state/lists"
        -o Dir::State::status="$state/status" -o Dir::Cache="$state/cache"
    )
    "${apt_get[@]}" update &&
        "${apt_get[@]}" install --yes --download-only --no-install-recommends $packages ||
        stop "apt-get could not download Godot 4 from $mirror"
}

# The program needs its own suite's dynamic loader and libraries.
write_launcher() {
    cat >"$1" <<'END'
#!/bin/sh
root=$(dirname "$(realpath "$0")")
lib=$(dirname "$root"/usr/lib/*/libc.so.6)
export LIBGL_ALWAYS_SOFTWARE=1 LIBGL_DRIVERS_PATH="$lib/dri"
export VK_DRIVER_FILES="$(ls "$root"/usr/share/vulkan/icd.d/lvp_icd*.json)"
exec "$lib"/ld-linux-*.so.? --library-path "$lib:$lib/pulseaudio" "$root/usr/bin/godot" "$@"
END
    chmod +x "$1"
}

[[ ! -x $tree/godot ]] || exit 0
# On other systems the tests look for `godot4` on the PATH.
has apt-get && [[ -e $keyring ]] && grep -qs '^ID=debian' /etc/os-release || exit 0

mkdir -p .venvs
exec 9>"$tree.lock"
flock 9
[[ ! -x $tree/godot ]] || exit 0
echo "Unpacking Godot 4 into .venvs/godot4"
draft=$tree.partial
rm -rf "$tree" "$draft"
download "$draft/apt"
# The largest come first, so that the cores finish together.
ls -S "$draft"/apt/cache/archives/*.deb |
    xargs -d '\n' -P "$(nproc)" -I '{}' dpkg-deb --extract '{}' "$draft"
rm -rf "$draft/apt"
write_launcher "$draft/godot"
"$draft/godot" --version | grep -q '^4\.' || stop "the Godot in $draft does not run as version 4"
mv "$draft" "$tree"
