#!/bin/sh
# Runs a command where the cluster's services can start: with their programs installed under $CLUSTER_PREFIX, and in a
# network namespace that has only loopback. Each file under environments/ holds the arguments for one conda-forge install.
set -eu
cd "$(dirname "$0")/../.."
export CLUSTER_PREFIX="${CLUSTER_PREFIX:-$PWD/build/cluster}"

for list in tests/cluster/environments/*; do
    prefix=$CLUSTER_PREFIX/${list##*/}
    [ ! -s "$prefix/conda-meta/history" ] || continue
    if ! command -v micromamba >/dev/null; then
        echo "The cluster's programs come from conda-forge; install micromamba first" >&2
        exit 2
    fi
    echo "Installing $(cat "$list") into $prefix" >&2
    xargs micromamba create -q -y -p "$prefix" --override-channels -c conda-forge <"$list"
done

[ "$(id -u)" = 0 ] || as_root=--map-root-user
exec unshare --net ${as_root:-} sh -ec 'PATH=$PATH:/usr/sbin; ip link set lo up; exec "$@"' sh "$@"
