#!/usr/bin/env bash
# Runs a one-node cluster until standard input ends, then removes all of it.
# Usage: run.sh STATE PROGRAMS, with an empty folder and the folder of Kubernetes' programs.
set -euo pipefail

state=$1
group=$(basename "$state")
mapfile -t hierarchies < <(findmnt --noheadings --list --output TARGET --types cgroup,cgroup2)

clean_up() {
    cd /
    for hierarchy in "${hierarchies[@]}"; do
        # The kernel can take a moment to empty a group.
        for _ in {1..50}; do
            [[ -d $hierarchy/$group ]] || break
            find "$hierarchy/$group" -depth -type d -exec rmdir {} + || sleep 0.1
        done
    done
    rm -rf --one-file-system "$state"
}
trap clean_up EXIT

# Pods leave our own cgroup and its limits, so they get a group with a limit of its own.
for hierarchy in "${hierarchies[@]}"; do
    mkdir "$hierarchy/$group"
    for setting in cpuset.cpus cpuset.mems; do
        if [[ -f $hierarchy/$setting ]]; then
            cat "$hierarchy/$setting" >"$hierarchy/$group/$setting"
        fi
    done
    for limit in "$hierarchy/$group"/memory.{limit_in_bytes,max}; do
        if [[ -f $limit ]]; then
            echo 2G >"$limit"
        fi
    done
done

# Processes, mounts, interfaces and firewall rules all end with the first process of these namespaces.
cd "$state"
PATH=$2:$PATH unshare --net --mount --pid --uts --ipc --fork --kill-child --propagation private \
    "$(dirname "${BASH_SOURCE[0]}")/inside.sh" "$group"
