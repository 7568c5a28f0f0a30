# shellcheck shell=bash
# What all the scripts share: where things are, messages, and how many jobs to run at once.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)

absolute() { if [[ $1 == /* ]]; then echo "$1"; else echo "$PWD/$1"; fi; }
build_dir=$(absolute "${LARMOR_BUILD_DIR:-$root/build}")

say() { printf '==> %s\n' "$*" >&2; }

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

refuse() {
    printf 'error: %s; see %s --help\n' "$*" "$0" >&2
    exit 2
}

# Prints the comment at the top of the running script.
show_help() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
    exit 0
}

# The value of an entry in the build folder's CMake cache.
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build_dir/CMakeCache.txt"; }

# One job a core, but no more than have 1.5 GiB each, which the largest unit needs to compile.
job_count() {
    local jobs bytes limit
    jobs=$(env -u OMP_NUM_THREADS nproc)
    bytes=$(($(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo) * 1024))
    limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
    if [[ $limit =~ ^[0-9]+$ ]] && ((limit < bytes)); then bytes=$limit; fi
    if ((bytes / (1536 << 20) < jobs)); then jobs=$((bytes / (1536 << 20))); fi
    echo "${LARMOR_JOBS:-$((jobs > 0 ? jobs : 1))}"
}
