#!/bin/sh
# Tries the release on fresh Debian 12 roots, which lie under build/release while it runs. It needs root.
#
#   package   The .deb in build/ installs with its dependencies alone, and works.
#   clone     With only git and make, the README's first commands work in a clone of the last commit. Then it is
#             installed, and works with the clone gone. COMMANDS takes the place of the README's.
#
# Without an argument it does both. Packages come from this machine's source for Debian 12, or from MIRROR.
set -eu
cd "$(dirname "$0")/../.."
PATH=$PATH:/usr/sbin
suite=bookworm
root=$PWD/build/release

make_root() {
    rm -rf --one-file-system "$root"
    # shellcheck disable=SC2016
    mirror=${MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' "Origin: Debian" "Codename: $suite" | head -n 1)}
    unshare --mount debootstrap --variant=minbase "$suite" "$root" ${mirror:+"$mirror"} >"$root.log" 2>&1 ||
        { cat "$root.log" >&2; exit 1; }
    apt-config dump --no-empty Acquire::http Acquire::https Acquire::Check-Valid-Until Acquire::Check-Date \
        >"$root/etc/apt/apt.conf.d/90source"
    cp /etc/hosts "$root/etc/hosts"
    # The root shares this machine's network, so its packages must start no server.
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
    chmod +x "$root/usr/sbin/policy-rc.d"
    cp tests/release/installed.sh "$root/srv/"
}

# Runs a script in the root, from which this machine's files cannot be reached. Its mounts and processes end with it.
inside() {
    # shellcheck disable=SC2016
    unshare --mount --pid --kill-child sh -ec '
        mount --bind "$1" "$1"
        cd "$1"
        mount -t proc proc proc
        mount --rbind /dev dev
        mount --rbind /sys sys
        pivot_root . mnt
        umount --lazy /mnt
        cd /root
        env -i HOME=/root DEBIAN_FRONTEND=noninteractive PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin sh -exc "$2"
        exit' sh "$root" "$1"
}

try_package() {
    cp "build/penstock_$(build/penstock --version | cut -d' ' -f2)"_*.deb "$root/srv/penstock.deb"
    inside 'apt-get update -qq
        apt-get install -qq --no-install-recommends /srv/penstock.deb >/dev/null
        /srv/installed.sh /usr
        apt-get install -qq --no-install-recommends man-db zsh >/dev/null
        man penstock-run | grep -e --source-dir
        zsh -fc "autoload compinit; compinit -D; echo \$_comps[penstock] \$_comps[pmcmd]" | grep -x "_penstock _penstock"
        apt-get purge -qq penstock >/dev/null
        test ! -e /usr/bin/penstock'
}

try_clone() {
    git clone --quiet --bare --no-hardlinks . "$root/srv/penstock.git"
    # shellcheck disable=SC2016
    commands=${COMMANDS:-$(git show HEAD:README.md | awk '/^```/ { if (fences++) exit; next } fences')}
    inside "apt-get update -qq
        apt-get install -qq --no-install-recommends git make >/dev/null
        git clone --quiet file:///srv/penstock.git
        cd penstock
        $commands
        make install
        cd /
        rm -r /root/penstock /srv/penstock.git
        /srv/installed.sh /usr/local"
}

[ "$(id -u)" = 0 ] || { echo "debootstrap needs root" >&2; exit 2; }
[ $# -gt 0 ] || set -- package clone
for part; do
    case $part in
        package | clone) ;;
        *) echo "The parts are package and clone" >&2; exit 2 ;;
    esac
    echo "== $part: making a root in $root"
    make_root
    "try_$part"
    rm -rf --one-file-system "$root"
    echo "== $part: passed"
done
