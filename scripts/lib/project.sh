# shellcheck shell=bash
# Gets the dependencies, configures and compiles.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
source "$root/scripts/lib/apt.sh"
source "$root/scripts/lib/conda.sh"

conda_prefix=$(absolute "${LARMOR_CONDA_PREFIX:-$root/.conda/env}")
provider=        # apt, conda or system
cmake_options=()
arguments=()     # what read_options leaves for the script itself

read_options() {
    local option
    for option; do
        case $option in
            -h | --help) show_help ;;
            --apt | --conda | --system) provider=${option#--} ;;
            -D?*) cmake_options+=("$option") ;;
            *) arguments+=("$option") ;;
        esac
    done
}

expect_no_arguments() { ((${#arguments[@]} == 0)) || refuse "unknown argument '${arguments[0]}'"; }

previous_provider() { cat "$build_dir/provider" 2>/dev/null || true; }

# provide PURPOSE... installs what is missing. Unless told otherwise it stays with a build folder's
# conda or system packages, and else prefers apt.
provide() {
    if [[ " ${cmake_options[*]} " == *" -DLARMOR_SIMGRID=ON "* ]]; then set -- "$@" simgrid; fi
    if [[ -z $provider ]]; then
        provider=$(previous_provider)
        if [[ $provider == "" || $provider == apt ]]; then
            if apt_provide "$@"; then provider=apt; else provider=conda; fi
        fi
    elif [[ $provider == apt ]]; then
        apt_provide "$@" || fail "apt can't provide the dependencies; try --conda"
    fi

    case $provider in
        apt) PATH=/usr/bin:$PATH ;; # ahead of the HDF5 and MPI of an active conda environment
        conda)
            conda_provide "$conda_prefix" "$root/environment.yml"
            PATH=$conda_prefix/bin:$PATH
            export CC=$conda_prefix/bin/gcc CXX=$conda_prefix/bin/g++
            # With the run path, the programs need no activated environment.
            cmake_options=(-DCMAKE_PREFIX_PATH="$conda_prefix" -DCMAKE_BUILD_RPATH="$conda_prefix/lib"
                -DCMAKE_INSTALL_RPATH="$conda_prefix/lib" "${cmake_options[@]}")
            ;;
    esac
}

# configure [CMAKE OPTION...]. The user's own options come last, and win.
configure() {
    local previous log=$build_dir/configure.log
    previous=$(previous_provider)
    if [[ -n $previous && $previous != "$provider" ]]; then
        say "Changing $build_dir from $previous to $provider packages"
        rm -rf "$build_dir/CMakeCache.txt" "$build_dir/CMakeFiles"
    fi
    if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    mkdir -p "$build_dir"
    echo "$provider" >"$build_dir/provider"
    say "Configuring $build_dir with $provider packages"
    cmake -S "$root" -B "$build_dir" "$@" "${cmake_options[@]}" >"$log" ||
        fail "CMake could not configure the build; its output is in $log"
}

# compile TARGET...
compile() { cmake --build "$build_dir" --parallel "$(job_count)" --target "$@"; }

# The programs alone, unless this folder already builds the tests too.
build_programs() {
    provide build
    if [[ -f $build_dir/CMakeCache.txt ]]; then configure; else configure -DLARMOR_TESTS=OFF; fi
    compile all
}
