#!/usr/bin/env bash
# Makes, once, a tree of Debian 13 that holds the Blender program (4.3), and prints where it is.
# The bpy module has no command line and no window, so tests/program runs this one.
# Nothing stays mounted in the tree: it is safe to delete.
source "$(dirname "$0")/common.sh"

tree=$(realpath -m "${MESHPORT_BLENDER_TREE:-build/debian-13}")
packages="blender python3-numpy python3-requests libgl1-mesa-dri libglx-mesa0"

make_tree() {
    has debootstrap || stop "debootstrap is missing; install it with apt-get"
    mirror=$(debian_mirror)
    [ -n "$mirror" ] || stop "apt knows no Debian mirror; run apt-get update, on Debian"
    if [ -e "$tree/.started" ]; then
        rm -rf --one-file-system "$tree"
    elif [ -n "$(ls -A "$tree" 2>/dev/null)" ]; then
        stop "$tree holds other files; set MESHPORT_BLENDER_TREE to an empty folder"
    fi
    mkdir -p "$tree"
    touch "$tree/.started"
    echo "Installing Debian 13 and Blender in $tree. This takes a few minutes." >&2
    # What debootstrap mounts goes away with the namespace, even when it is interrupted.
    unshare --mount debootstrap --variant=minbase trixie "$tree" "$mirror" >&2
    apt-config dump | grep -i '^Acquire::.*proxy' >"$tree/etc/apt/apt.conf.d/proxy" || true
    cp /etc/hosts "$tree/etc/hosts"
    DEBIAN_FRONTEND=noninteractive LC_ALL=C unshare --mount --root "$tree" sh -ec "
        apt-get update
        apt-get -o Dpkg::Options::=--force-unsafe-io install -y --no-install-recommends $packages
        apt-get clean" >&2
    mv "$tree/.started" "$tree/.complete"
}

if [ ! -e "$tree/.complete" ]; then
    [ "$(id -u)" = 0 ] || stop "only root can make the Blender tree in $tree; run this with sudo"
    mkdir -p "$(dirname "$tree")"
    exec 9>"$tree.lock"
    flock 9
    [ -e "$tree/.complete" ] || make_tree
fi
echo "$tree"
