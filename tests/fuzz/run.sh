#!/bin/sh
# run.sh FUZZER FOLDER SECONDS [TARGET...]: runs each target on the seeds in FOLDER/TARGET, or all of them.
# What it learns stays in FOLDER/TARGET/corpus for the next time, and a finding in FOLDER/TARGET beside the log.
set -eu
fuzzer=$1 folder=$(realpath "$2") seconds=$3
shift 3
# shellcheck disable=SC2046
[ $# -gt 0 ] || set -- $(ls "$folder")

# Sessions sync their files, which takes no time in memory.
TMPDIR=$(mktemp -d /dev/shm/penstock-fuzz-XXXXXX)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT

status=0
for target; do
    own=$folder/$target
    mkdir -p "$own/corpus"
    if PENSTOCK_FUZZ_TARGET=$target PENSTOCK_FUZZ_JOBS=$own/jobs "$fuzzer" -max_total_time="$seconds" -timeout=25 \
        -print_final_stats=1 -artifact_prefix="$own/" "$own/corpus" "$own/seeds" 2>"$own/log"; then
        echo "$target: no finding. $(grep '^Done' "$own/log")"
    else
        echo "$target: a finding; see $own/log"
        status=1
    fi
done
exit $status
