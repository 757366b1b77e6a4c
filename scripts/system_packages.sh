#!/usr/bin/env bash
# Usage: system_packages.sh GROUP... [-- PACKAGE...]
# Installs whatever is missing of those groups of system-packages.txt and those Debian packages.
source "$(dirname "$0")/common.sh"

groups=" "
while (($#)) && [[ $1 != -- ]]; do
    groups+="$1 "
    shift
done
wanted="${*:2}"
while read -r group packages; do
    if [[ -n $group && $groups == *" $group "* ]]; then
        wanted+=" $packages"
    fi
done <scripts/system-packages.txt

# Other systems name their packages differently; docs/install.md says what they need.
has dpkg-query && has apt-get || exit 0

# Provided names count, as Debian renames libraries between releases.
present=$(dpkg-query --show --showformat='${db:Status-Status} ${Package} ${Provides} \n' |
    grep '^installed ' | tr ',\n' '  ')
missing=()
for package in $wanted; do
    [[ $present == *" $package "* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
if [[ $(id -u) != 0 ]]; then
    has sudo || stop "system packages are missing; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
fi
# Two runs take turns, as apt-get waits for dpkg's lock but not for that of its downloads.
exec 9<scripts/system-packages.txt
flock 9
echo "Installing system packages${as_root:+ with sudo}: ${missing[*]}"
apt_get=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
# One unreachable third-party source fails the update, though Debian's own lists arrived.
"${apt_get[@]}" update || true
"${apt_get[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
    stop "apt-get could not install: ${missing[*]}"
