# shellcheck shell=bash
# Packages from Debian or Ubuntu.

# The packages for each purpose named.
apt_packages() {
    local purpose
    for purpose; do
        case $purpose in
            build)
                printf '%s\n' g++ cmake ninja-build bison flex libfl-dev openmpi-bin libopenmpi-dev \
                    libhdf5-openmpi-dev libcli11-dev libfftw3-dev libfmt-dev libicu-dev \
                    librandom123-dev libtomlplusplus-dev nlohmann-json3-dev
                ;;
            plot) printf '%s\n' python3-numpy python3-h5py python3-matplotlib python3-xarray ;;
            test)
                printf '%s\n' libgtest-dev libgmock-dev gfortran procps python3-pytest \
                    python3-mpi4py python3-nbclient python3-ipykernel
                apt_packages plot
                ;;
            lint) printf '%s\n' git clang-format clang-tidy libomp-dev shellcheck python3-venv ;;
            pip) printf '%s\n' git python3-venv ;;
            mpich) printf '%s\n' mpich libmpich-dev libhdf5-mpich-dev ;;
            simgrid) printf '%s\n' libsimgrid-dev ;;
            fuzz) printf '%s\n' clang libclang-rt-dev libomp-dev ;;
            bundle) printf '%s\n' hdf5-tools patchelf xz-utils ;;
        esac
    done
}

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Asks for a password only of someone who may have one: clusters report failed attempts at sudo.
can_be_root() {
    ((EUID == 0)) && return
    command -v sudo >/dev/null || return
    sudo -n true 2>/dev/null && return
    [[ -t 0 && " $(id -Gn) " =~ \ (sudo|admin|wheel)\  ]] && sudo -v
}

# Installs what is missing for the purposes named. Says why, and fails, if apt can't be used.
apt_provide() {
    local package missing=()
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        say "This is not Debian or Ubuntu"
        return 1
    fi
    for package in $(apt_packages "$@"); do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ! can_be_root; then
        say "Without root, these can't be installed: ${missing[*]}"
        return 1
    fi

    say "Installing ${missing[*]}"
    as_root apt-get update -qq || say "Some package lists could not be refreshed"
    if ! apt-get install --simulate "${missing[@]}" >/dev/null; then
        say "This release doesn't offer them all"
        return 1
    fi
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "${missing[@]}" || fail "apt-get could not install ${missing[*]}"
}
